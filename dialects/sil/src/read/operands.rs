//! Resolves the names of values in a body.
//!
//! A value may be used above its definition. Its first use then gets a *placeholder*, which is a `sil.undef` of an
//! unknown type, and the definition replaces that.
//!
//! Swift prints the type of a value, if at all, where it is used and not where it is defined. So a result starts with
//! the type that follows from its instruction, which may be a guess. The first use that prints a type settles the
//! guess. Those that are left at the end of the body go to [`inference`](super::inference).

use isogloss_ir::{Diagnostic, InsertPoint, Op, OpId, Parsed, Scanner, Type, ValueId};

use super::body::Body;
use crate::ops::Undef;
use crate::types::{self, may_equal};

/// What the name of a value stands for.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    id: ValueId,
    /// Set until the value is defined.
    pub(super) placeholder: Option<Placeholder>,
}

#[derive(Clone, Copy)]
pub(super) struct Placeholder {
    op: OpId,
    /// The offset of the first use.
    pub(super) first_use: usize,
}

/// `%name` or `undef` in the text, not yet resolved. The type that belongs to it may come later on the line.
#[derive(Clone, Copy)]
pub(super) struct ValueRef<'s> {
    start: usize,
    /// `None` for `undef`.
    name: Option<&'s str>,
}

impl<'s> Body<'_, 's> {
    /// Reads `%name`, and returns the name.
    pub(super) fn value_name(&mut self) -> Parsed<&'s str> {
        if self.reader.cursor.eat("%") {
            self.reader.cursor.name("the name of a value")
        } else {
            Err(self.reader.cursor.expected("a value"))
        }
    }

    /// Reads `%name` or `undef`.
    pub(super) fn value_ref(&mut self) -> Parsed<ValueRef<'s>> {
        let start = self.reader.cursor.offset;
        let name = if self.reader.cursor.eat("undef") { None } else { Some(self.value_name()?) };
        Ok(ValueRef { start, name })
    }

    /// Reads `%name` or `%name : $T`.
    pub(super) fn operand(&mut self) -> Parsed<ValueId> {
        let value = self.value_ref()?;
        self.resolve_with_optional_type(value)
    }

    /// Reads `: $T` if it is next, as the type of `value`, and resolves that value.
    pub(super) fn resolve_with_optional_type(&mut self, value: ValueRef<'s>) -> Parsed<ValueId> {
        if !self.reader.cursor.eat(":") {
            return self.resolve_untyped(value);
        }
        let ty = self.reader.sil_type()?;
        self.resolve_typed(value, ty)
    }

    /// Resolves a value that is printed without a type.
    pub(super) fn resolve_untyped(&mut self, value: ValueRef<'s>) -> Parsed<ValueId> {
        let id = self.binding(value).id;
        // The module prints the type at each use, although Swift's text does not.
        self.reader.charge_expansion(value.start, &[self.ir.value(id).ty()])?;
        Ok(id)
    }

    /// Resolves a value that is printed with the type `printed`. If its type was a guess, it takes that one.
    fn resolve_typed(&mut self, value: ValueRef<'s>, printed: Type) -> Parsed<ValueId> {
        let binding = self.binding(value);
        if !may_equal(self.ir.value(binding.id).ty(), printed) {
            return Err(self.type_mismatch(value, binding, printed));
        }
        if self.guesses.values.remove(&binding.id) {
            self.ir.set_type(binding.id, printed);
        }
        Ok(binding.id)
    }

    /// Binds `name`, which is at `start`, to the value `id`, and replaces its placeholder if it has one.
    pub(super) fn define(&mut self, start: usize, name: &'s str, id: ValueId) -> Parsed<()> {
        let Some(old) = self.values.insert(name, Binding { id, placeholder: None }) else { return Ok(()) };
        let Some(placeholder) = old.placeholder else {
            return Err(self.reader.cursor.error_at(start, format_args!("`%{name}` is defined twice")));
        };
        // If a use has printed a type, the placeholder has that type, and the real value must agree with it.
        let has_printed_type = !self.guesses.values.remove(&old.id);
        if has_printed_type {
            let first_use = ValueRef { start: placeholder.first_use, name: Some(name) };
            self.resolve_typed(first_use, self.ir.value(old.id).ty())?;
        }
        // The results of these ops were derived from the type of the placeholder, and may now be known better.
        self.guesses.users.extend(self.ir.value(old.id).users().map(Op::id));
        self.ir.replace_op(placeholder.op, &[id]).expect("a placeholder has one result");
        Ok(())
    }

    /// What `value` stands for. A name that is new gets a placeholder. So does each `undef`, which then keeps it.
    fn binding(&mut self, value: ValueRef<'s>) -> Binding {
        if let Some(&known) = value.name.and_then(|name| self.values.get(name)) {
            return known;
        }
        let mut state = self.reader.state::<Undef>(value.start);
        state.add_result(types::unknown());
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        let id = self.ir.op(op).result(0).id();
        let binding = Binding { id, placeholder: Some(Placeholder { op, first_use: value.start }) };
        self.guesses.values.insert(id);
        if let Some(name) = value.name {
            self.values.insert(name, binding);
        }
        binding
    }

    #[cold]
    fn type_mismatch(&self, reference: ValueRef<'s>, binding: Binding, printed: Type) -> Diagnostic {
        let value = self.ir.value(binding.id);
        let name = reference.name.unwrap_or_default();
        let error = self
            .reader
            .cursor
            .error_at(reference.start, format_args!("`%{name}` is a '{}', not a '{printed}'", value.ty()));
        let note = if binding.placeholder.is_some() { "it is first used here" } else { "it is defined here" };
        error.with_note(value.location().clone(), note)
    }
}
