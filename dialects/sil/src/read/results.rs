//! Works out the types of an instruction's results, which Swift does not print.
//!
//! Each instruction has a [`ResultRule`] that says where they come from: a type in the text, or the types of the
//! operands. A type is *exact* if it is sure to be the one that Swift means. Otherwise it is a guess, which a later use
//! or [`inference`](super::inference) may improve.

use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{Attribute, Invalid, Parsed, Scanner, Type};

use super::body::Body;
use super::instruction::{Draft, WrittenType};
use super::library;
use crate::Typing;
use crate::attributes::{Component, DeclarationKind, IndexList};
use crate::ops::spec::ResultRule;
use crate::ops::{closure_type, component_type, instantiated, yielded_types};
use crate::types::{
    self, AddressType, BoxType, Differentiability, FunctionType, MetatypeType, MoveOnlyType, Slot, TupleType, make,
    object, strip_wrappers, unknown,
};

/// The types of the results of an instruction.
pub(super) struct ResultTypes {
    pub(super) types: Vec<Type>,
    pub(super) are_exact: bool,
}

impl ResultTypes {
    pub(super) const NONE: Self = Self { types: Vec::new(), are_exact: true };

    fn one(ty: Type, is_exact: bool) -> Self {
        Self { types: vec![ty], are_exact: is_exact }
    }
}

/// `ty` if it can be the type of a value as it is, and otherwise an unknown type.
///
/// A type from a declaration or a generic argument is formal. Most formal types are their own lowering, but a function
/// or a metatype has several, and only a use tells which is meant.
pub(super) fn lowered_or_unknown(ty: Type) -> Type {
    let mut pending = vec![ty];
    while let Some(part) = pending.pop() {
        let function = part.get::<FunctionType>();
        let is_formal_function = function.is_some_and(|it| !it.is_lowered());
        let is_formal_metatype = part.get::<MetatypeType>().is_some_and(|it| it.representation().is_none());
        if is_formal_function || is_formal_metatype {
            return if ty.is::<AddressType>() { types::address(unknown()) } else { unknown() };
        }
        if let Some(function) = function {
            pending.extend(function.slots().map(Slot::ty));
        } else if types::has_lowered_parts(part) {
            pending.extend(types::parts(part));
        }
    }
    ty
}

impl<'s> Body<'_, 's> {
    /// The types of the results of `draft`, which starts at `start` and names `named_count` results.
    pub(super) fn results(
        &self,
        draft: &Draft<'s>,
        result_rule: ResultRule,
        named_count: usize,
        start: usize,
    ) -> Parsed<ResultTypes> {
        let WrittenType { ty: written, is_lowered } =
            draft.written.unwrap_or(WrittenType { ty: unknown(), is_lowered: false });
        let mut results = match result_rule {
            ResultRule::NotRead | ResultRule::Nothing => ResultTypes::NONE,
            ResultRule::WrittenOrNothing if draft.written.is_none() => ResultTypes::NONE,
            ResultRule::Written | ResultRule::WrittenOrNothing | ResultRule::WrittenOrUnknown => {
                ResultTypes::one(written, is_lowered)
            }
            ResultRule::TupleOfOperands | ResultRule::Extracted if is_lowered => ResultTypes::one(written, true),
            ResultRule::AddressOfWritten => {
                ResultTypes::one(self.reader.make(AddressType::new(object(written)))?, is_lowered)
            }
            ResultRule::Fixed(make) => ResultTypes::one(make(), true),
            ResultRule::Builtin(name) => ResultTypes::one(types::builtin(name), true),
            _ => return self.results_from_operands(draft, result_rule, named_count, start),
        };
        self.reader.charge_expansion(start, &results.types)?;
        if !results.are_exact {
            for ty in &mut results.types {
                *ty = lowered_or_unknown(*ty);
            }
        }
        Ok(results)
    }

    fn results_from_operands(
        &self,
        draft: &Draft<'s>,
        result_rule: ResultRule,
        named_count: usize,
        start: usize,
    ) -> Parsed<ResultTypes> {
        let derivation = Derivation {
            typing: self.typing,
            operand: &|position| self.ir.value(draft.operands[position]).ty(),
            operand_count: draft.operands.len(),
            property: &|name| draft.state.property(name),
            result_count: named_count,
        };
        let types = self.reader.cursor.made(start, derivation.results(result_rule))?.unwrap_or_default();
        self.reader.charge_expansion(start, &types)?;
        let are_exact =
            exact_source(result_rule).is_some_and(|source| !self.guesses.values.contains(&draft.operands[source]));
        Ok(ResultTypes { types, are_exact })
    }
}

/// The position of the operand whose type determines that of the last result. The verifier demands that very type.
pub(super) fn exact_source(result_rule: ResultRule) -> Option<usize> {
    match result_rule {
        ResultRule::Same(position) => Some(position),
        ResultRule::Derived(..) | ResultRule::Uniqueness => Some(0),
        _ => None,
    }
}

/// What the types of an instruction's results follow from. It is made of closures, so that it serves both a draft and,
/// during inference, a finished op.
pub(super) struct Derivation<'d> {
    pub(super) typing: &'d Typing,
    /// The type of the operand at a position.
    pub(super) operand: &'d dyn Fn(usize) -> Type,
    pub(super) operand_count: usize,
    pub(super) property: &'d dyn Fn(&str) -> Option<&'d Attribute>,
    /// How many results there are, for when the types of the operands do not tell.
    pub(super) result_count: usize,
}

impl Derivation<'_> {
    /// The types of the results, or `None` if they do not depend on the operands.
    ///
    /// Where an operand has no type that fits, the result is unknown, and the verifier tells what is wrong.
    pub(super) fn results(&self, result_rule: ResultRule) -> Result<Option<Vec<Type>>, Invalid> {
        let operand = self.operand;
        let callee = || instantiated(operand(0), (self.property)("substitutions")).ok().flatten();
        let has = |flag| (self.property)(flag).is_some();
        let one = |ty: Option<Type>| vec![ty.unwrap_or_else(unknown)];
        let types = match result_rule {
            ResultRule::Same(position) => vec![operand(position)],
            ResultRule::Derived(derive, _) | ResultRule::Guessed(derive) => one(derive(operand(0))),
            ResultRule::Uniqueness => vec![Type::i1(), operand(0)],
            ResultRule::Part => one(self.part(operand(0))),
            ResultRule::AddressOfPart => {
                let part = self.part(object(operand(0))).unwrap_or_else(unknown);
                vec![make(AddressType::new(object(part)))?]
            }
            ResultRule::Parts => self.parts(operand(0)).unwrap_or_else(|| vec![unknown(); self.result_count]),
            ResultRule::TupleOfOperands => vec![make(TupleType::of((0..self.operand_count).map(operand)))?],
            ResultRule::Returned => one(callee().map(|it| it.return_type())),
            ResultRule::Yielded => {
                let mut types = match callee() {
                    Some(callee) => yielded_types(&callee).collect(),
                    None => vec![unknown(); self.result_count.saturating_sub(1)],
                };
                types.push(types::builtin("SILToken"));
                types
            }
            ResultRule::Closure => {
                let bound = self.operand_count - 1;
                one(callee().and_then(|it| closure_type(&it, bound, has("callee_guaranteed"), has("on_stack"))))
            }
            ResultRule::Bundle(kind) => one(self.bundle(kind)),
            ResultRule::Extracted => {
                let component = (self.property)("component").and_then(Component::from_attribute);
                one(component.and_then(|component| component_type(operand(0), component)))
            }
            _ => return Ok(None),
        };
        let is_exact = exact_source(result_rule).is_some();
        Ok(Some(if is_exact { types } else { types.into_iter().map(lowered_or_unknown).collect() }))
    }

    /// The type of the field, payload or element of `whole` that the instruction names.
    fn part(&self, whole: Type) -> Option<Type> {
        let Some(key) = ["field", "case", "index"].iter().find_map(|name| (self.property)(name)) else {
            // Only a `project_box` names no part.
            return strip_wrappers(whole).get().map(BoxType::field);
        };
        let part = match key.as_text() {
            Some(name) => library::field(self.typing, whole, name).or_else(|| self.typing.member_type(whole, name))?,
            None => {
                let index = usize::try_from(key.as_i64()?).ok()?;
                plain_tuple(whole)?.element(index)?
            }
        };
        Some(self.inherit_move_only(whole, part))
    }

    /// The type of each field or element of `whole`.
    fn parts(&self, whole: Type) -> Option<Vec<Type>> {
        let parts = match plain_tuple(whole) {
            Some(tuple) => tuple.types().collect(),
            None => self.typing.field_types(whole)?,
        };
        Some(parts.into_iter().map(|part| self.inherit_move_only(whole, part)).collect())
    }

    /// Makes `part` `@moveOnly` if it is a field of a `@moveOnly` struct, as Swift does. Swift does not do so for the
    /// parts of other types, nor for a field that is noncopyable already.
    fn inherit_move_only(&self, whole: Type, part: Type) -> Type {
        let is_inherited = whole.is::<MoveOnlyType>()
            && !part.is::<MoveOnlyType>()
            && !types::is_wildcard(part)
            && self.typing.is_kind(whole, DeclarationKind::Struct) == Some(true)
            && !self.typing.declaration(part).is_some_and(|it| it.is_noncopyable());
        if is_inherited { make(MoveOnlyType::new(part)).unwrap_or(part) } else { part }
    }

    /// The type of the first operand, made differentiable at the parameters and results that the instruction lists.
    fn bundle(&self, kind: Differentiability) -> Option<Type> {
        let original_type = (self.operand)(0);
        let original: &FunctionType = strip_wrappers(original_type).get()?;
        // Swift may specialise the original without its derivatives. The bundle then keeps its earlier type, which
        // cannot be recovered from the operands.
        if kind != Differentiability::Linear
            && self.operand_count > 1
            && let Some(expected_jvp) = component_type(original_type, Component::Jvp)
            && !types::may_equal((self.operand)(1), expected_jvp)
        {
            return None;
        }
        let indices = |name| (self.property)(name).and_then(IndexList::read);
        let parameters = indices("parameter_indices")?;
        let results = indices("result_indices").unwrap_or_else(|| (0..original.results().len() as i64).collect());
        make(original.clone().with_differentiability(kind, &parameters, &results)).ok()
    }
}

/// `ty` as a tuple, unless it holds a pack expansion, which makes the positions of its elements unknown.
pub(super) fn plain_tuple(ty: Type) -> Option<&'static TupleType> {
    strip_wrappers(ty).get().filter(|_| !types::is_wildcard(strip_wrappers(ty)))
}
