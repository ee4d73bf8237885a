//! Builds records: fields, inheritance, anonymous instances, and the last steps of a def.

use super::substitute::Substitution;
use crate::Evaluator;
use crate::error::Result;
use crate::store::{
    Check, ExprId, FieldData, Kind, Operands, Parameter, Position, RecordData, RecordId, RecordKind, Symbol, TypeId,
};

impl Evaluator {
    pub(crate) fn add_record(&mut self, data: RecordData) -> Result<RecordId> {
        self.spend(50 + 6 * (data.fields.len() + data.checks.len()) + data.superclasses.len())?;
        self.records.all.push(data);
        Ok(RecordId(self.records.all.len() as u32 - 1))
    }

    pub(crate) fn next_anonymous_name(&mut self) -> Symbol {
        self.anonymous_count += 1;
        self.records.symbols.intern(&format!("anonymous_{}", self.anonymous_count - 1))
    }

    pub(crate) fn find_field(&mut self, record: RecordId, name: Symbol) -> Result<Option<usize>> {
        self.spend(self.records.data(record).fields.len() / 16)?;
        Ok(self.records.data(record).field_index(name))
    }

    pub(super) fn describe_field(&self, record: RecordId, index: usize) -> String {
        let data = self.records.data(record);
        let name = self.records.symbols.text(data.fields[index].name);
        format!("the field `{name}` of {}", self.records.quote_name(data.name))
    }

    /// Gives a field a value, converted to the field's type.
    pub(super) fn store_field(&mut self, record: RecordId, index: usize, value: ExprId) -> Result<()> {
        let ty = self.records.data(record).fields[index].ty;
        let Some(converted) = self.cast_for_field(value, ty)? else {
            return self.fail_to_convert(&self.describe_field(record, index), ty, value);
        };
        self.records.data_mut(record).fields[index].value = converted;
        Ok(())
    }

    pub(crate) fn fail_to_convert<T>(&self, target: &str, ty: TypeId, value: ExprId) -> Result<T> {
        let records = &self.records;
        let (wanted, found) = (records.quote_type(ty), records.quote_type(self.type_of(value)));
        self.fail(format!("{target} has the type {wanted}, but {} has the type {found}", records.quote(value)))
    }

    /// Adds a field. If the record has one of that name, it keeps its type and takes the new value.
    pub(crate) fn declare_field(&mut self, record: RecordId, field: FieldData) -> Result<()> {
        match self.find_field(record, field.name)? {
            Some(index) => {
                self.records.data_mut(record).fields[index].position = field.position;
                self.store_field(record, index, field.value)
            }
            None => {
                self.records.data_mut(record).fields.push(field);
                Ok(())
            }
        }
    }

    /// The index of a field that a `let` names.
    pub(crate) fn assigned_field(&mut self, record: RecordId, name: Symbol) -> Result<usize> {
        match self.find_field(record, name)? {
            Some(index) => Ok(index),
            None => {
                let record = self.records.quote_name(self.records.data(record).name);
                self.fail(format!("{record} has no field `{}`", self.records.symbols.text(name)))
            }
        }
    }

    /// Carries out `let name = value` or, if `bits` has indices, `let name{bits} = value`.
    pub(crate) fn assign(&mut self, record: RecordId, name: Symbol, bits: &[u32], mut value: ExprId) -> Result<()> {
        let index = self.assigned_field(record, name)?;
        if !bits.is_empty() {
            value = self.replace_bits(record, index, bits, value)?;
        } else if self.kind(value) == Kind::Variable(name) {
            return self.fail(format!("{} cannot be its own value", self.describe_field(record, index)));
        }
        self.records.data_mut(record).fields[index].position = self.position;
        self.store_field(record, index, value)
    }

    fn replace_bits(&mut self, record: RecordId, field: usize, indices: &[u32], value: ExprId) -> Result<ExprId> {
        let Some(mut bits) = self.operands_of(Kind::Bits, self.records.data(record).fields[field].value)? else {
            return self.fail(format!("{} is not of a `bits` type", self.describe_field(record, field)));
        };
        let ty = self.records.types.intern(crate::store::TypeData::Bits(indices.len() as u32));
        let Some(source) = self.cast(value, ty)? else { return self.fail_to_convert("this range of bits", ty, value) };
        let mut is_set = vec![false; bits.len()];
        for (from, &to) in indices.iter().enumerate() {
            match is_set.get_mut(to as usize) {
                Some(is_set @ false) => *is_set = true,
                Some(_) => return self.fail(format!("bit {to} is set twice")),
                None => return self.fail(format!("{} has no bit {to}", self.describe_field(record, field))),
            }
            bits[to as usize] = self.bit_of(source, from as u32)?;
        }
        self.make_bits(&bits)
    }

    /// The value of each parameter: its argument, or else its default. The parser has checked that it has one.
    pub(crate) fn match_arguments(&self, parameters: &[Parameter], arguments: &[ExprId]) -> Operands {
        let mut values: Operands =
            parameters.iter().map(|parameter| parameter.default.unwrap_or(ExprId::UNSET)).collect();
        for (index, &argument) in arguments.iter().enumerate() {
            match self.kind(argument) {
                Kind::NamedArgument(index) => values[index as usize] = self.operands(argument)[0],
                _ => values[index] = argument,
            }
        }
        values
    }

    /// Makes `record` a subclass of `class<arguments>`.
    pub(crate) fn inherit(&mut self, record: RecordId, class: RecordId, arguments: &[ExprId]) -> Result<()> {
        let (heir, base) = (self.records.data(record), self.records.data(class));
        if record == class || base.superclasses.contains(&record) {
            return self.fail(format!("{} cannot derive from itself", self.records.quote_name(heir.name)));
        }
        if heir.superclasses.contains(&class) {
            let (heir, base) = (self.records.quote_name(heir.name), self.records.quote_name(base.name));
            return self.fail(format!("{heir} already derives from {base}"));
        }
        let superclass_steps = base.superclasses.len() * (1 + heir.superclasses.len() / 16);
        self.spend(6 * (base.fields.len() + base.checks.len()) + base.parameters.len() + superclass_steps)?;

        if self.records.data(record).fields.is_empty() {
            self.records.data_mut(record).fields = self.records.data(class).fields.clone();
        } else {
            for index in 0..self.records.data(class).fields.len() {
                self.declare_field(record, self.records.data(class).fields[index])?;
            }
        }
        let checks = self.records.data(class).checks.clone();
        self.records.data_mut(record).checks.extend(checks);

        let name = match self.records.data(record).name_variable {
            Some(variable) => self.make_variable(variable, TypeId::STRING)?,
            None => self.records.data(record).name,
        };
        let base = self.records.data(class);
        let mut substitution = Substitution::new(Some(record));
        for (parameter, value) in base.parameters.iter().zip(self.match_arguments(&base.parameters, arguments)) {
            substitution.bind(parameter.variable, value);
        }
        // As in LLVM, `NAME` has no value in the def that `Class<arguments>` makes.
        let is_instance = self.records.data(record).kind == RecordKind::AnonymousDef && self.is_concrete(name);
        if let Some(variable) = base.name_variable.filter(|_| !is_instance) {
            substitution.bind(variable, name);
        }
        self.substitute_record(record, &mut substitution)?;

        let mut superclasses = std::mem::take(&mut self.records.data_mut(record).superclasses);
        let inherited = &self.records.data(class).superclasses;
        let earlier_count = superclasses.len();
        superclasses.reserve_exact(inherited.len() + 1);
        for &superclass in inherited {
            if !superclasses[..earlier_count].contains(&superclass) {
                superclasses.push(superclass);
            }
        }
        superclasses.push(class);
        let data = self.records.data_mut(record);
        data.superclasses = superclasses;
        data.direct_superclasses.push(class);
        Ok(())
    }

    /// The value of `class<arguments>`: an anonymous def, unless the arguments still mention variables.
    pub(crate) fn instance(
        &mut self,
        class: RecordId,
        ty: TypeId,
        arguments: &[ExprId],
        position: Position,
    ) -> Result<ExprId> {
        let instance = self.make(Kind::Instance(class), ty, arguments)?;
        if self.records.expressions.node(instance).variables.has_variables() {
            self.instance_positions.entry(instance).or_insert(position);
            return Ok(instance);
        }
        if let Some(&def) = self.instances.get(&instance) {
            return Ok(def);
        }
        self.enter()?;
        let name = self.next_anonymous_name();
        let name_value = self.make_symbol(name)?;
        let record = self.add_record(RecordData::new(RecordKind::AnonymousDef, name_value, position))?;
        self.inherit(record, class, arguments)?;
        self.substitute_record(record, &mut Substitution::of_fields(record))?;
        self.run_checks(record)?;
        self.publish_def(record, name);
        let def = self.make(Kind::Def(record), ty, &[])?;
        self.instances.insert(instance, def);
        self.leave();
        Ok(def)
    }

    /// Evaluates the fields of a def that has a `def` statement, checks it, and makes it known by its name.
    pub(crate) fn finish_def(&mut self, record: RecordId) -> Result<()> {
        self.position = self.records.data(record).position;
        let mut substitution = Substitution::of_fields(record);
        // The name of an anonymous def is a variable until now, because each copy from a loop or a multiclass needs its own.
        if self.records.data(record).kind == RecordKind::AnonymousDef
            && let Some(variable) = self.variable_name(self.records.data(record).name)
        {
            let is_taken = self.records.def_by_name.contains_key(&variable);
            let name = if is_taken { self.next_anonymous_name() } else { variable };
            substitution.bind_known(variable, self.make_symbol(name)?);
        }
        self.substitute_record(record, &mut substitution)?;

        let name = self.records.data(record).name;
        let Kind::String { text, .. } = self.kind(name) else {
            return self.fail(format!("the name {} does not evaluate to a string", self.records.quote(name)));
        };
        if let Some(&earlier) = self.records.def_by_name.get(&text) {
            let error =
                self.error_at(self.position, format!("there is already a def {}", self.records.quote_name(name)));
            return Err(
                error.with_note(|| self.note(self.records.data(earlier).position, "it is defined here".to_owned()))
            );
        }
        self.check_fields_are_known(record)?;
        self.run_checks(record)?;
        for index in 0..self.defsets.len() {
            let def = self.make_def(record)?;
            let ty = self.defsets[index].element_type;
            if !self.records.is_subtype(self.type_of(def), ty) {
                return self.fail_to_convert("an element of this defset", ty, def);
            }
            self.defsets[index].defs.push(def);
        }
        self.publish_def(record, text);
        Ok(())
    }

    fn publish_def(&mut self, record: RecordId, name: Symbol) {
        self.records.defs.push(record);
        self.records.def_by_name.entry(name).or_insert(record);
    }

    fn check_fields_are_known(&self, record: RecordId) -> Result<()> {
        let data = self.records.data(record);
        let refers_to_field = |bit: ExprId| {
            let source = if let Kind::BitOf(_) = self.kind(bit) { self.operands(bit)[0] } else { bit };
            self.variable_name(source).is_some_and(|name| data.field(name).is_some())
        };
        for (index, field) in data.fields.iter().enumerate() {
            if field.may_stay_unresolved || self.is_concrete(field.value) {
                continue;
            }
            let bits = self.operands(field.value);
            if self.kind(field.value) == Kind::Bits
                && bits.iter().all(|&bit| self.is_concrete(bit) || refers_to_field(bit))
            {
                continue;
            }
            let (name, value) = (self.describe_field(record, index), self.records.quote(field.value));
            let error = self.error_at(self.position, format!("{name} cannot be evaluated further than {value}"));
            return Err(error.with_note(|| self.note(field.position, "it gets its value here".to_owned())));
        }
        Ok(())
    }

    fn run_checks(&mut self, record: RecordId) -> Result<()> {
        for check in std::mem::take(&mut self.records.data_mut(record).checks) {
            if let Err(error) = self.run_check(check) {
                let data = self.records.data(record);
                return Err(
                    error.with_note(|| self.note(data.position, format!("in {}", self.records.quote_name(data.name))))
                );
            }
        }
        Ok(())
    }

    pub(crate) fn run_check(&mut self, check: Check) -> Result<()> {
        let message = || match self.records.text(check.message) {
            Some(text) => text.to_owned(),
            None => self.records.show(check.message).to_string(),
        };
        let Some(condition) = check.condition else {
            let note = self.note(check.position, message());
            self.spend(note.message.len() / 4 + 100 * (1 + note.location.includes().count()))?;
            self.records.dumps.push(note);
            return Ok(());
        };
        let problem = match self.records.int(condition) {
            Some(0) => format!("assertion failed: {}", message()),
            Some(_) => return Ok(()),
            None => format!("the condition {} does not evaluate to a number", self.records.quote(condition)),
        };
        Err(self.error_at(check.position, problem))
    }
}
