//! Resolving the names of values and blocks.
//!
//! A value name is visible from its definition to the end of its region, including nested regions, and cannot be
//! shadowed. The names in scope are kept in [`Bindings`]. A block label is visible only in its own region, so each open
//! region has its own table.
//!
//! Both kinds of name may be used before they are defined, and one pass is still enough:
//!
//! - A label gets its block when it is first mentioned. The definition only fills that block and puts it into the
//!   region.
//! - A use of an unknown value name gets a *placeholder*, which is a value with the type of the use and no definition.
//!   When the name is defined, the types are compared and the placeholder's use moves to the real value.
//!
//! A label that is still undefined at the end of its region is an error, and so is a value name at the end of the file.
//!
//! A use of a value from another isolated body cannot be stored, since a use list stays within one store. It keeps its
//! placeholder, and the verifier reports it.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Binding, Bindings};
use super::{Parsed, Parser, ShortList};
use crate::diagnostics::Diagnostic;
use crate::ir::store::NONE;
use crate::ir::{BlockId, OpState, ValueId};
use crate::support::counted;
use crate::values::{Location, Type};

/// `%name` or `%name#1`, as it stands in the text. [`Parser::resolve`] finds its value once its type is known.
#[derive(Clone, Copy, Debug)]
pub struct ValueName<'s> {
    /// The name without its `%`, as a slice of the source.
    pub(super) name: &'s [u8],
    /// The number after the `#`, or 0.
    pub(super) member: u32,
    pub(super) offset: usize,
}

impl<'s> ValueName<'s> {
    /// The byte offset of its `%`.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// What two names have in common if they are spelled alike, wherever they stand. It can be the key of a map.
    pub fn spelling(&self) -> (&'s [u8], u32) {
        (self.name, self.member)
    }
}

impl fmt::Display for ValueName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.name.escape_ascii())?;
        if self.member > 0 { write!(f, "#{}", self.member) } else { Ok(()) }
    }
}

/// A use of a name that was not defined yet.
#[derive(Clone, Copy)]
struct ForwardUse<'s> {
    name: ValueName<'s>,
    ty: Type,
    placeholder: ValueId,
}

/// A block label that was mentioned in the current region.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) block: u32,
    /// Where it was first mentioned.
    offset: usize,
    is_defined: bool,
    /// Whether its definition had an error, and so may have been none.
    pub(super) may_be_defined_again: bool,
}

/// The names that are known at the cursor.
#[derive(Default)]
pub(super) struct Scope<'s> {
    pub(super) bindings: Bindings<'s>,
    /// The uses of each value name that is not defined yet.
    forward: FxHashMap<&'s [u8], Vec<ForwardUse<'s>>>,
    /// Uses that a parser which recovers has found to be out of reach of a later definition.
    out_of_reach: Vec<ForwardUse<'s>>,
    /// The labels of the innermost open region.
    pub(super) labels: FxHashMap<&'s [u8], Label>,
    /// Empty tables, kept so that a region seldom allocates one.
    spare_labels: Vec<FxHashMap<&'s [u8], Label>>,
}

/// The state of the scope around a region, which is restored when the region ends.
pub(super) struct OuterScope<'s> {
    binding_count: usize,
    labels: FxHashMap<&'s [u8], Label>,
}

/// Empties `table` in time proportional to its length. Clearing takes time proportional to the capacity, so a table
/// that one huge region has grown is replaced, or every later region would pay for it.
fn reset<K, V>(table: &mut FxHashMap<K, V>) {
    if table.capacity() > 8 * table.len().max(128) { *table = FxHashMap::default() } else { table.clear() }
}

impl<'s> Scope<'s> {
    /// Whether no value name is in scope or awaits its definition. A body that starts here shares no name with the text
    /// outside.
    pub(super) fn has_no_value_names(&self) -> bool {
        self.bindings.len() == 0 && self.forward.is_empty()
    }

    /// The labels of the innermost region that are not defined, in the order of the text.
    pub(super) fn undefined_labels(&self) -> Vec<(&'s [u8], Label)> {
        let undefined = self.labels.iter().filter(|(_, label)| !label.is_defined);
        let mut undefined: Vec<_> = undefined.map(|(&name, &label)| (name, label)).collect();
        undefined.sort_by_key(|(_, label)| label.offset);
        undefined
    }

    /// Opens the scope of a region. [`Parser::leave_scope`] closes it.
    pub(super) fn enter(&mut self) -> OuterScope<'s> {
        let labels = std::mem::replace(&mut self.labels, self.spare_labels.pop().unwrap_or_default());
        OuterScope { binding_count: self.bindings.len(), labels }
    }
}

impl<'s> Parser<'s> {
    /// Ends the scope of a region. Each block that was named in it must be defined.
    pub(super) fn leave_scope(&mut self, outer: OuterScope<'s>) -> Parsed<()> {
        self.scope.bindings.truncate(outer.binding_count);
        if !self.scope.labels.is_empty() {
            let undefined = self.scope.undefined_labels().into_iter();
            self.fail_with(undefined.map(|(name, label)| self.undefined_label(name, label)).collect())?;
            reset(&mut self.scope.labels);
        }
        let labels = std::mem::replace(&mut self.scope.labels, outer.labels);
        self.scope.spare_labels.push(labels);
        Ok(())
    }

    #[cold]
    pub(super) fn undefined_label(&self, name: &[u8], label: Label) -> Diagnostic {
        self.error_at(label.offset, format_args!("this region has no block `^{}`", name.escape_ascii()))
    }

    /// Fails if a value name was used and never defined.
    pub(super) fn check_forward_uses(&mut self) -> Parsed<()> {
        if self.scope.forward.is_empty() && self.scope.out_of_reach.is_empty() {
            return Ok(());
        }
        let mut undefined: Vec<ForwardUse<'s>> = self.scope.forward.drain().flat_map(|(_, uses)| uses).collect();
        undefined.append(&mut self.scope.out_of_reach);
        undefined.sort_by_key(|used| used.name.offset);
        let mut errors = Vec::new();
        let mut reported = FxHashSet::default();
        for ForwardUse { name, placeholder, .. } in undefined {
            if self.recovery.is_some() {
                self.abandon(name, placeholder);
                // One missing definition is one error, however many uses it has.
                let is_new = reported.insert((placeholder.stamp, name.name));
                if !is_new
                    || self.forgotten_at(name, placeholder.stamp).is_some()
                    || self.take_missing_name(placeholder.stamp)
                {
                    continue;
                }
            }
            errors.push(self.error_at(name.offset, format_args!("`{name}` is not defined here")));
        }
        self.fail_with(errors)
    }

    /// Fails with the last of `errors`, if there are any, and reports the others along with it. A parser that recovers
    /// only reports them.
    fn fail_with(&mut self, mut errors: Vec<Diagnostic>) -> Parsed<()> {
        if self.recovery.is_some() {
            return errors.into_iter().try_for_each(|error| self.tolerate(error));
        }
        let last = errors.pop();
        self.output.diagnostics.extend(errors);
        last.map_or(Ok(()), Err)
    }

    /// Reads `%name` or `%name#1`.
    #[inline]
    pub fn value_name(&mut self) -> Parsed<ValueName<'s>> {
        let offset = self.offset;
        let name = self.prefixed_name(b'%', "a value, such as `%0`")?;
        let mut member = 0;
        if let [b'#', b'0'..=b'9', ..] = self.rest() {
            self.offset += 1;
            member = self.integer()?;
        }
        Ok(ValueName { name, member, offset })
    }

    /// Reads any number of value names with commas between them.
    #[inline]
    pub fn value_names(&mut self) -> Parsed<ShortList<ValueName<'s>>> {
        if self.is_at("%") { self.separated(Self::value_name) } else { Ok(ShortList::default()) }
    }

    /// The value that `name` stands for, which must be of type `ty`. It may be defined further down.
    #[inline]
    pub fn resolve(&mut self, name: ValueName<'s>, ty: Type) -> Parsed<ValueId> {
        // The common case is a name that is already defined, in the same isolated body.
        if let Some(&Binding { first, count, .. }) = self.scope.bindings.get(name.name)
            && first.stamp == self.store.stamp
            && name.member < count
            && self.store.value(first.index + name.member).ty == ty
        {
            return Ok(ValueId { index: first.index + name.member, ..first });
        }
        self.resolve_slowly(name, ty)
    }

    /// The rest of [`resolve`](Self::resolve): a name that is undefined, is of another isolated body, has too large
    /// a `#`, or has another type.
    #[inline(never)]
    fn resolve_slowly(&mut self, name: ValueName<'s>, ty: Type) -> Parsed<ValueId> {
        match self.scope.bindings.get(name.name).copied() {
            Some(binding) if name.member >= binding.count => {
                self.reject_use(name, ty, self.no_such_member(name, binding.count))
            }
            Some(Binding { first, .. }) if first.stamp == self.store.stamp => {
                self.type_mismatch(name, ty, self.store.value(first.index + name.member).ty)
            }
            Some(_) => {
                // The placeholder stays. It has the location of the real definition, for the verifier's error.
                let location = self.location_at(self.definition_offset(name));
                Ok(self.add_placeholder(ty, location))
            }
            None => {
                let placeholder = self.add_placeholder(ty, Location::UNKNOWN);
                self.scope.forward.entry(name.name).or_default().push(ForwardUse { name, ty, placeholder });
                Ok(placeholder)
            }
        }
    }

    fn add_placeholder(&mut self, ty: Type, location: Location) -> ValueId {
        let index = self.store.add_argument(NONE, ty, location);
        self.store.value_id(index)
    }

    /// Resolves `names` with `types`, one for each, and appends them to the operands of `state`.
    #[inline]
    pub fn add_operands(&mut self, state: &mut OpState, names: &[ValueName<'s>], types: &[Type]) -> Parsed<()> {
        if names.len() != types.len() {
            let offset = names.first().map_or(self.previous_end, |name| name.offset);
            let (operands, types) = (counted(names.len(), "operand"), counted(types.len(), "type"));
            return Err(self.error_at(offset, format_args!("{operands} cannot have {types}")));
        }
        for (&name, &ty) in names.iter().zip(types) {
            state.add_operand(self.resolve(name, ty)?);
        }
        Ok(())
    }

    /// Resolves `names`, all of type `ty`, and appends them to the operands of `state`.
    #[inline]
    pub fn add_operands_of(&mut self, state: &mut OpState, names: &[ValueName<'s>], ty: Type) -> Parsed<()> {
        for &name in names {
            state.add_operand(self.resolve(name, ty)?);
        }
        Ok(())
    }

    /// Defines `name` as the `count` consecutive values of the current store that start at `first`.
    #[inline]
    pub(super) fn define(&mut self, name: ValueName<'s>, first: u32, count: u32) -> Parsed<()> {
        if !self.scope.bindings.insert(Binding { name: name.name, first: self.store.value_id(first), count }) {
            return self.defined_twice(name);
        }
        if self.scope.forward.is_empty() { Ok(()) } else { self.resolve_forward_uses(name, first, count) }
    }

    #[cold]
    fn defined_twice(&mut self, name: ValueName<'s>) -> Parsed<()> {
        let error = self.error_at(name.offset, format_args!("`{name}` is defined twice"));
        self.tolerate(error.with_note(self.location_at(self.definition_offset(name)), "first defined here"))?;
        self.forget_value(name);
        Ok(())
    }

    /// Redirects the earlier uses of the name `defined` from their placeholders to its values.
    fn resolve_forward_uses(&mut self, defined: ValueName<'s>, first: u32, count: u32) -> Parsed<()> {
        let mut has_failed = false;
        for used in self.scope.forward.remove(defined.name).unwrap_or_default() {
            let ForwardUse { name, ty, placeholder } = used;
            if self.forgotten_at(name, placeholder.stamp).is_some() {
                self.abandon(name, placeholder);
            } else if placeholder.stamp != self.store.stamp && self.has_recovered() {
                // Functions reuse names, so this is no definition of what an error has lost in another.
                self.scope.out_of_reach.push(used);
            } else if name.member >= count || self.store.value(first + name.member).ty != ty {
                if !std::mem::replace(&mut has_failed, true) {
                    self.tolerate(self.wrong_forward_use(used, defined, first, count))?;
                }
                self.abandon(name, placeholder);
            } else if placeholder.stamp == self.store.stamp {
                // A use in another isolated body keeps its placeholder.
                self.store.replace_uses(placeholder.index, first + name.member);
            }
        }
        Ok(())
    }

    #[cold]
    fn wrong_forward_use(&self, used: ForwardUse<'s>, defined: ValueName<'s>, first: u32, count: u32) -> Diagnostic {
        let ForwardUse { name, ty, .. } = used;
        if name.member >= count {
            return self.no_such_member(name, count);
        }
        let defined_type = self.store.value(first + name.member).ty;
        self.error_at(defined.offset, format_args!("`{name}` is defined as '{defined_type}', but was used as '{ty}'"))
            .with_note(self.location_at(name.offset), "used here")
    }

    /// The offset of the `%` at which `name` is defined.
    fn definition_offset(&self, name: ValueName<'s>) -> usize {
        self.scope.bindings.get(name.name).map_or(name.offset, |binding| binding.offset_in(self.text))
    }

    #[cold]
    fn type_mismatch(&mut self, name: ValueName<'s>, used: Type, defined: Type) -> Parsed<ValueId> {
        let error =
            self.error_at(name.offset, format_args!("`{name}` is used as '{used}', but has the type '{defined}'"));
        self.reject_use(name, used, error.with_note(self.location_at(self.definition_offset(name)), "defined here"))
    }

    /// Fails with `error`, unless an earlier error has put the definition of `name` in doubt.
    #[cold]
    fn reject_use(&mut self, name: ValueName<'s>, ty: Type, error: Diagnostic) -> Parsed<ValueId> {
        if self.forgotten_at(name, self.store.stamp).is_none_or(|offset| offset < self.definition_offset(name)) {
            return Err(error);
        }
        let placeholder = self.add_placeholder(ty, Location::UNKNOWN);
        self.abandon(name, placeholder);
        Ok(placeholder)
    }

    #[cold]
    fn no_such_member(&self, name: ValueName<'s>, count: u32) -> Diagnostic {
        self.error_at(
            name.offset,
            format_args!("`{name}` is past the {} of that name", counted(count as usize, "value")),
        )
    }

    /// Reads `^name`: a block of the region that the op stands in, which may be defined further down.
    pub fn successor(&mut self) -> Parsed<BlockId> {
        let block = self.label()?.block;
        Ok(self.store.block_id(block))
    }

    /// Reads the `^name` that starts a block.
    pub(super) fn define_label(&mut self) -> Parsed<u32> {
        let start = self.offset;
        let label = self.label()?;
        if std::mem::replace(&mut label.is_defined, true) {
            if std::mem::take(&mut label.may_be_defined_again) {
                return Ok(self.store.add_block());
            }
            return Err(self.error_at(start, "this region already has a block of this name"));
        }
        Ok(label.block)
    }

    /// Reads `^name`, and makes its block if this is the first mention.
    fn label(&mut self) -> Parsed<&mut Label> {
        let offset = self.offset;
        let name = self.prefixed_name(b'^', "a block, such as `^bb1`")?;
        let fresh = || Label { block: self.store.add_block(), offset, is_defined: false, may_be_defined_again: false };
        Ok(self.scope.labels.entry(name).or_insert_with(fresh))
    }
}
