//! One operation, in generic or custom form.

use super::location::{LocationOwner, TrailingLocation};
use super::parallel::PendingLocation;
use super::{CurrentOp, Parsed, Parser, ShortList, ValueName};
use crate::definitions::OpName;
use crate::definitions::define::custom_form::CustomForm;
use crate::ir::OpState;
use crate::ir::properties::find;
use crate::ir::store::NONE;
use crate::support::brackets::string_length;
use crate::support::{Identifier, counted};
use crate::values::{Attribute, Dictionary};

impl<'s> Parser<'s> {
    /// Reads an op and appends it to `block`.
    pub(super) fn operation(&mut self, block: u32) -> Parsed<()> {
        let start = self.offset;
        let mut names = ShortList::default();
        if self.is_at("%") {
            self.separated::<(), ()>(|p| p.result_name().map(|name| names.push(name)))?;
            self.expect("=")?;
        }
        let location = self.position_at(self.offset);
        let is_custom = !self.is_at("\"");
        let name = if is_custom { self.custom_name()? } else { self.generic_name()? };
        let default_dialect = if is_custom { name.0.description.default_dialect } else { self.current.default_dialect };
        let outer = std::mem::replace(&mut self.current, CurrentOp { name, is_custom, default_dialect, location });
        let mut state = OpState::new(name);
        state.location = location.into();
        let outer_properties = self.dictionary_properties.len();
        let description = name.description();
        match description.custom.as_ref().filter(|_| is_custom) {
            Some(CustomForm::Syntax(compiled)) => self.by_syntax(description.program(compiled), &mut state)?,
            Some(CustomForm::Hooks { parse, .. }) => parse(self, &mut state)?,
            None => self.generic_parts(&mut state)?,
        }
        if self.dictionary_properties.len() > outer_properties {
            self.check_dictionary_properties(&state, outer_properties)?;
        }
        self.current = outer;

        let forward_alias = match self.trailing_location()? {
            TrailingLocation::Absent => None,
            TrailingLocation::ForwardAlias(alias) => Some(alias),
            TrailingLocation::Known(location) => {
                state.location = location;
                None
            }
        };
        let op = self.store.add_op(&mut state);
        self.store.insert_op(op, block, NONE);
        if let Some(alias_offset) = forward_alias {
            let owner = LocationOwner::Op(self.store.op_id(op));
            self.output.pending_locations.push(PendingLocation { owner, alias_offset });
        }
        self.name_results(op, &names, start)
    }

    /// Fails if the syntax after an attribute dictionary gave one of its properties another value. The entries of
    /// `dictionary_properties` from `first` on belong to this op, and are removed.
    fn check_dictionary_properties(&mut self, state: &OpState, first: usize) -> Parsed<()> {
        let overwritten =
            self.dictionary_properties.drain(first..).find(|(slot, value)| state.property_at(*slot) != Some(value));
        let Some((slot, _)) = overwritten else { return Ok(()) };
        let name = &state.name.0.description.properties[slot].name;
        Err(self.op_error(format_args!("`{name}` is given twice for this op")))
    }

    /// Reads `%name` or `%name:count`, and returns the name with the number of results that it stands for.
    #[inline]
    fn result_name(&mut self) -> Parsed<(ValueName<'s>, u32)> {
        let offset = self.offset;
        let name = self.prefixed_name(b'%', "the name of a result")?;
        let count = if self.eat(":") { self.integer()? } else { 1 };
        if count == 0 {
            return Err(self.error_at(offset, "a name must stand for at least one result"));
        }
        Ok((ValueName { name, member: 0, offset }, count))
    }

    /// Binds `names` to the results of `op`, whose text begins at `start`.
    #[inline]
    fn name_results(&mut self, op: u32, names: &[(ValueName<'s>, u32)], start: usize) -> Parsed<()> {
        let results = self.store.op(op).results;
        let named: usize = names.iter().map(|&(_, count)| count as usize).sum();
        if !names.is_empty() && named != results.len as usize {
            return self.wrong_result_count(results.len as usize, names, start);
        }
        let mut first = results.start;
        for &(name, count) in names {
            self.define(name, first, count)?;
            first += count;
        }
        Ok(())
    }

    #[cold]
    fn wrong_result_count(&mut self, results: usize, names: &[(ValueName<'s>, u32)], start: usize) -> Parsed<()> {
        let named: usize = names.iter().map(|&(_, count)| count as usize).sum();
        let results = counted(results, "result");
        self.tolerate(self.error_at(start, format_args!("this op has {results}, but there are names for {named}")))?;
        self.mark_wrong_results();
        for &(name, _) in names {
            self.forget_value(name);
        }
        Ok(())
    }

    /// Reads the quoted name of an op in generic form.
    #[inline]
    fn generic_name(&mut self) -> Parsed<OpName> {
        let spelled = &self.rest()[..string_length(self.rest()).unwrap_or(0)];
        if let Some(&known) = self.caches.generic_names.get(spelled) {
            self.advance(spelled.len());
            return Ok(known);
        }
        let (start, name) = (self.offset, self.name()?);
        if name.as_str().is_empty() || name.as_str().contains('\0') {
            return Err(self.error_at(start, "the name of an op cannot be empty or hold a zero byte"));
        }
        let found = match self.context().op_name(name.as_str()) {
            Some(registered) => registered,
            // This holds only in this place, so it is not cached.
            None if self.may_carry(name.namespace().unwrap_or_default()) => return Ok(OpName::unregistered(name)),
            None => {
                self.check_unknown(start, "op", name.namespace().unwrap_or_default(), name.as_str())?;
                OpName::unregistered(name)
            }
        };
        self.caches.generic_names.insert(spelled, found);
        Ok(found)
    }

    /// Whether the op that is being read may hold ops of `namespace`, which is not loaded, because its dialect
    /// [says so](crate::Registry::carry).
    pub fn may_carry(&self, namespace: &str) -> bool {
        let holder = self.context().dialect(self.current.name.dialect());
        holder.is_some_and(|dialect| dialect.carries(namespace)) && self.context().dialect(namespace).is_none()
    }

    /// Reads the bare name of an op in custom form.
    #[inline]
    fn custom_name(&mut self) -> Parsed<OpName> {
        let (spelled, default) = (self.peek_identifier(), self.current.default_dialect);
        let name = match self.caches.custom_names.get(spelled) {
            // A name without a dialect, such as `return`, can mean another op where the default dialect differs.
            Some(&(prefix, name)) if prefix.is_empty() || prefix == default => name,
            _ => self.find_custom_name(spelled)?,
        };
        self.advance(spelled.len());
        Ok(name)
    }

    /// Looks up a name that is not in the cache, and adds it there.
    fn find_custom_name(&mut self, spelled: &'s [u8]) -> Parsed<OpName> {
        if spelled.is_empty() {
            return Err(self.expected("an operation"));
        }
        let word = String::from_utf8_lossy(spelled);
        let prefix = if word.contains('.') { "" } else { self.current.default_dialect };
        let full = if prefix.is_empty() { word.to_string() } else { format!("{prefix}.{word}") };
        let why = match (self.context().op_name(&full), full.split_once('.')) {
            (Some(name), _) if name.0.description.custom.is_some() => {
                self.caches.custom_names.insert(spelled, (prefix, name));
                return Ok(name);
            }
            (Some(name), _) if let Some(why) = &name.0.description.missing_syntax => {
                format!("'{full}' can only be read in generic form: {why}")
            }
            (Some(_), _) => format!("'{full}' has no custom form; write it in generic form"),
            (None, Some((namespace, _))) if self.context().dialect(namespace).is_none() => {
                format!("the dialect '{namespace}' is not loaded, so '{word}' can only be read in generic form")
            }
            (None, _) if word.contains('.') => format!("there is no op '{word}'"),
            (None, _) => format!("there is no op '{word}' here; it may need the prefix of its dialect"),
        };
        Err(self.error(why))
    }

    /// Reads all that follows the name in the generic form.
    fn generic_parts(&mut self, state: &mut OpState) -> Parsed<()> {
        let mut operands = ShortList::default();
        self.delimited::<(), ()>("(", ")", |p| p.value_name().map(|name| operands.push(name)))?;
        if self.is_at("[") {
            let mut successor = |p: &mut Self| p.successor().map(|block| state.successors.push(block));
            self.enclosed("[", "]", |p| p.separated::<(), ()>(&mut successor))?;
        }
        if self.is_at("<") {
            self.properties(state)?;
        }
        if self.is_at("(") {
            let mut region = |p: &mut Self| p.region(&[]).map(|region| state.regions.push(region));
            self.enclosed("(", ")", |p| p.separated::<(), ()>(&mut region))?;
        }
        if self.is_at("{") {
            self.generic_attributes(state)?;
        }
        // As in MLIR, an op without operands need not state that each of its groups is empty.
        if operands.is_empty() && state.name.0.operand_sizes.is_some_and(|slot| state.property_at(slot).is_none()) {
            state.set_operand_sizes(&vec![0; state.name.description().operands.len()]);
        }
        self.expect(":")?;
        if !self.is_at("(") {
            let (inputs, results) = self.functional_type()?;
            return self.add_operands(state.add_results(results.iter().copied()), &operands, &inputs);
        }
        // The type is spelled out, as it nearly always is. Its results then go straight into `state`, without a list in
        // between.
        let mut inputs = ShortList::default();
        self.delimited::<(), ()>("(", ")", |p| p.ty().map(|ty| inputs.push(ty)))?;
        self.expect("->")?;
        let mut result = |p: &mut Self| p.ty().map(|ty| _ = state.add_result(ty));
        if self.is_at("(") {
            self.delimited::<(), ()>("(", ")", result)?
        } else {
            result(self)?
        }
        self.add_operands(state, &operands, &inputs)
    }

    /// Reads the `{...}` of the generic form, which may give properties too.
    fn generic_attributes(&mut self, state: &mut OpState) -> Parsed<()> {
        let (start, attributes) = (self.offset, self.dictionary()?);
        for (name, value) in attributes.iter() {
            let earlier = state.name.property_slot(name.as_str()).and_then(|slot| find(&state.properties, slot));
            if earlier.is_some_and(|earlier| earlier != value) {
                return Err(self.error_at(start, format_args!("`{name}` is given twice for this op")));
            }
        }
        state.set_attributes(attributes);
        Ok(())
    }

    /// Reads the `<{...}>` of a custom form, if it is next.
    pub fn property_dictionary(&mut self, state: &mut OpState) -> Parsed<()> {
        if !self.is_at("<") {
            return Ok(());
        }
        let start = self.offset;
        for (name, value) in self.enclosed("<", ">", Self::dictionary)?.iter() {
            let Some(slot) = state.name.property_slot(name.as_str()) else {
                return Err(self.error_at(start, format_args!("'{}' has no property `{name}`", state.name)));
            };
            state.set_property_at(slot, Some(value.clone()));
        }
        Ok(())
    }

    /// Reads `<{...}>`.
    fn properties(&mut self, state: &mut OpState) -> Parsed<()> {
        let (start, name) = (self.offset, state.name);
        if name.is_registered() && self.plain_properties(state)? {
            return Ok(());
        }
        let properties = self.cached_attribute(|p| p.enclosed("<", ">", Self::attribute))?;
        if !name.is_registered() {
            // An unregistered op keeps whatever it is given, as its only property.
            state.set_property_at(0, Some(properties));
            return Ok(());
        }
        let refusal = || self.error_at(start, format_args!("the properties of '{name}' must be a dictionary"));
        let given = properties.get::<Dictionary>().ok_or_else(refusal)?;
        if given.is_empty() && name.0.description.properties.is_empty() {
            return Err(self.error_at(start, format_args!("'{name}' has no properties")));
        }
        for (key, value) in given.iter() {
            match name.property_slot(key.as_str()) {
                Some(slot) => _ = state.set_property_at(slot, Some(value.clone())),
                None => return self.carry_with_unknown_property(state, key, properties.clone(), start),
            }
        }
        Ok(())
    }

    /// The fast path for properties as the printer writes them: all declared by the op, and sorted by name. They go
    /// straight into their slots, with no dictionary in between. For any other text it backtracks and returns false.
    fn plain_properties(&mut self, state: &mut OpState) -> Parsed<bool> {
        let start = self.checkpoint();
        if !self.eat("<{") {
            return Ok(false);
        }
        for (key, slot) in state.name.properties_by_name() {
            if !self.eat(key.as_str()) {
                continue;
            }
            let value = if self.eat("=") { self.attribute()? } else { Attribute::UNIT };
            state.set_property_at(slot, Some(value));
            if self.eat("}>") {
                return Ok(true);
            }
            if !self.eat(",") {
                break;
            }
        }
        self.backtrack(start);
        Ok(false)
    }

    /// A property that the op does not declare comes from another version of its dialect, and may change what the op
    /// means. So the op is carried whole as an unregistered one, which no pass looks into. MLIR drops the property in
    /// silence.
    #[cold]
    fn carry_with_unknown_property(
        &mut self,
        state: &mut OpState,
        key: Identifier,
        properties: Attribute,
        start: usize,
    ) -> Parsed<()> {
        let name = state.name;
        if !self.context().allows_unregistered() {
            let remedy = "--allow-unregistered-dialect carries it as an unknown op";
            return Err(self.error_at(start, format_args!("'{name}' has no property `{key}`; {remedy}")));
        }
        state.name = OpName::unregistered(name.identifier());
        state.properties.clear();
        state.set_property_at(0, Some(properties));
        self.current.name = state.name;
        Ok(())
    }
}
