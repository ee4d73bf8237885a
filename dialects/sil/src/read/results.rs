//! The types of the results of an instruction.

use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{Attribute, Invalid, Parsed, Scanner, Type};

use super::body::Body;
use super::instruction::Draft;
use super::library;
use crate::Typing;
use crate::attributes::{Component, DeclarationKind, IndexList};
use crate::ops::form::Gives;
use crate::ops::{closure_type, component_type, instantiated, yielded_types};
use crate::types::{
    self, AddressType, BoxType, Differentiability, FunctionType, MetatypeType, MoveOnlyType, Slot, TupleType, bare,
    make, object, unknown,
};

/// `ty`, which follows from a declaration or a substitution, unless that leaves open how a part of it is lowered.
pub(super) fn lowered_or_unknown(ty: Type) -> Type {
    let mut pending = vec![ty];
    while let Some(part) = pending.pop() {
        let function = part.get::<FunctionType>();
        if function.is_some_and(|it| !it.is_lowered())
            || part.get().is_some_and(|it: &MetatypeType| it.representation().is_none())
        {
            return if ty.is::<AddressType>() { types::address(unknown()) } else { unknown() };
        }
        pending.extend(function.into_iter().flat_map(FunctionType::slots).map(Slot::ty));
        if types::holds_values(part) {
            pending.extend(types::parts(part));
        }
    }
    ty
}

impl<'s> Body<'_, 's> {
    /// The types of the results, of which the text names `count`, and whether they are exact.
    pub(super) fn results(
        &self,
        draft: &Draft<'s>,
        gives: Gives,
        count: usize,
        start: usize,
    ) -> Parsed<(Vec<Type>, bool)> {
        let (written, is_lowered) = draft.written.unwrap_or((unknown(), false));
        let (types, is_exact) = match gives {
            Gives::NotRead | Gives::Nothing => (Vec::new(), true),
            Gives::WrittenOrNothing if draft.written.is_none() => (Vec::new(), true),
            Gives::Written | Gives::WrittenOrNothing | Gives::WrittenOrUnknown => (vec![written], is_lowered),
            Gives::TupleOfOperands | Gives::Extracted if is_lowered => (vec![written], true),
            Gives::AddressOfWritten => (vec![self.r.make(AddressType::new(object(written)))?], is_lowered),
            Gives::Fixed(make) => (vec![make()], true),
            Gives::Builtin(name) => (vec![types::builtin(name)], true),
            _ => {
                let derivation = Derivation {
                    typing: self.typing,
                    operand: &|position| self.ir.value(draft.operands[position]).ty(),
                    operand_count: draft.operands.len(),
                    property: &|name| draft.state.property(name),
                    result_count: count,
                };
                let types = self.r.c.made(start, derivation.results(gives))?.unwrap_or_default();
                let is_guess = |position: usize| self.guesses.values.contains(&draft.operands[position]);
                self.r.spend(start, &types)?;
                return Ok((types, exact_source(gives).is_some_and(|position| !is_guess(position))));
            }
        };
        self.r.spend(start, &types)?;
        Ok((if is_exact { types } else { types.into_iter().map(lowered_or_unknown).collect() }, is_exact))
    }
}

/// The position of the operand from whose type that of the last result follows exactly, as the verifier demands.
pub(super) fn exact_source(gives: Gives) -> Option<usize> {
    match gives {
        Gives::Same(position) => Some(position),
        Gives::Derived(..) | Gives::Uniqueness => Some(0),
        _ => None,
    }
}

/// What the types of an instruction's results follow from, be it an op already or not.
pub(super) struct Derivation<'d> {
    pub(super) typing: &'d Typing,
    /// The type of the operand at a position.
    pub(super) operand: &'d dyn Fn(usize) -> Type,
    pub(super) operand_count: usize,
    pub(super) property: &'d dyn Fn(&str) -> Option<&'d Attribute>,
    /// How many results there are, where the operands do not tell.
    pub(super) result_count: usize,
}

impl Derivation<'_> {
    /// The types of the results, or `None` if they do not depend on the operands.
    ///
    /// Where an operand has no type that fits, the result is unknown, and the verifier tells what is wrong.
    pub(super) fn results(&self, gives: Gives) -> Result<Option<Vec<Type>>, Invalid> {
        let operand = self.operand;
        let callee = || instantiated(operand(0), (self.property)("substitutions")).ok().flatten();
        let has = |flag| (self.property)(flag).is_some();
        let one = |ty: Option<Type>| vec![ty.unwrap_or_else(unknown)];
        let types = match gives {
            Gives::Same(position) => vec![operand(position)],
            Gives::Derived(derive, _) | Gives::Guessed(derive) => one(derive(operand(0))),
            Gives::Uniqueness => vec![Type::i1(), operand(0)],
            Gives::Part => one(self.part(operand(0))),
            Gives::AddressOfPart => {
                vec![make(AddressType::new(object(self.part(object(operand(0))).unwrap_or_else(unknown))))?]
            }
            Gives::Parts => self.parts(operand(0)).unwrap_or_else(|| vec![unknown(); self.result_count]),
            Gives::TupleOfOperands => vec![make(TupleType::of((0..self.operand_count).map(operand)))?],
            Gives::Returned => one(callee().map(|it| it.return_type())),
            Gives::Yielded => {
                let yielded = callee().map(|it| yielded_types(&it).collect());
                let mut types = yielded.unwrap_or_else(|| vec![unknown(); self.result_count.saturating_sub(1)]);
                types.push(types::builtin("SILToken"));
                types
            }
            Gives::Closure => {
                let bound = self.operand_count - 1;
                one(callee().and_then(|it| closure_type(&it, bound, has("callee_guaranteed"), has("on_stack"))))
            }
            Gives::Bundle(kind) => one(self.bundle(kind)),
            Gives::Extracted => {
                let component = (self.property)("component").and_then(Component::from_attribute);
                one(component.and_then(|component| component_type(operand(0), component)))
            }
            _ => return Ok(None),
        };
        let is_exact = exact_source(gives).is_some();
        Ok(Some(if is_exact { types } else { types.into_iter().map(lowered_or_unknown).collect() }))
    }

    /// The field, payload or element of `whole` that the instruction names.
    fn part(&self, whole: Type) -> Option<Type> {
        let Some(key) = ["field", "case", "index"].iter().find_map(|name| (self.property)(name)) else {
            return bare(whole).get().map(BoxType::field);
        };
        let part = match key.as_text() {
            Some(name) => library::field(self.typing, whole, name).or_else(|| self.typing.member_type(whole, name))?,
            None => plain_tuple(whole)?.element(key.as_i64()?.try_into().ok()?)?,
        };
        Some(self.wrapped_like(whole, part))
    }

    /// Each field or element of `whole`.
    fn parts(&self, whole: Type) -> Option<Vec<Type>> {
        let parts = plain_tuple(whole).map(|it| it.types().collect()).or_else(|| self.typing.field_types(whole))?;
        Some(parts.into_iter().map(|part| self.wrapped_like(whole, part)).collect())
    }

    /// The field of a struct that may not be copied may not be copied either. Swift does not pass that on to other
    /// parts.
    fn wrapped_like(&self, whole: Type, part: Type) -> Type {
        let is_inherited = whole.is::<MoveOnlyType>()
            && !part.is::<MoveOnlyType>()
            && !types::is_open(part)
            && self.typing.is_kind(whole, DeclarationKind::Struct) == Some(true)
            && !self.typing.declaration(part).is_some_and(|it| it.is_noncopyable());
        if is_inherited { make(MoveOnlyType::new(part)).unwrap_or(part) } else { part }
    }

    fn bundle(&self, kind: Differentiability) -> Option<Type> {
        let original: &FunctionType = bare((self.operand)(0)).get()?;
        // Swift may specialize the original alone, and the bundle then keeps a type that cannot be told.
        let jvp = (kind != Differentiability::Linear && self.operand_count > 1).then(|| (self.operand)(1));
        if jvp.zip(component_type((self.operand)(0), Component::Jvp)).is_some_and(|(a, b)| !types::may_equal(a, b)) {
            return None;
        }
        let indices = |name| (self.property)(name).and_then(IndexList::read);
        let results = indices("result_indices").unwrap_or_else(|| (0..original.results().len() as i64).collect());
        make(original.clone().with_differentiability(kind, &indices("parameter_indices")?, &results)).ok()
    }
}

/// The tuple that `ty` is, unless it has a pack in it.
fn plain_tuple(ty: Type) -> Option<&'static TupleType> {
    bare(ty).get().filter(|_| !types::is_open(bare(ty)))
}
