//! The types of the results of an instruction.

use isogloss_ir::{Parsed, Scanner, Type};

use super::body::Body;
use super::instruction::Draft;
use crate::ops::form::Gives;
use crate::ops::{closure_type, instantiated};
use crate::types::{self, AddressType, BoxType, FunctionType, MetatypeType, Slot, TupleType, bare, object, unknown};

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
        let operand = |position: usize| self.ir.value(draft.operands[position]).ty();
        let address = |ty: Type| self.r.c.made(start, types::make(AddressType::new(object(ty))));
        let (written, is_lowered) = draft.written.unwrap_or((unknown(), false));
        let callee = || instantiated(operand(0), draft.state.property("substitutions")).ok().flatten();
        let has = |flag| draft.state.property(flag).is_some();
        // Where an operand has no type that fits, the result is unknown, and the verifier tells what is wrong.
        let (types, is_exact) = match gives {
            Gives::NotRead | Gives::Nothing => (Vec::new(), true),
            Gives::Written => (vec![written], is_lowered),
            Gives::AddressOfWritten => (vec![address(written)?], is_lowered),
            Gives::Same(position) => (vec![operand(position)], true),
            Gives::Derived(derive) => (vec![derive(operand(0)).unwrap_or_else(unknown)], true),
            Gives::Fixed(make) => (vec![make()], true),
            Gives::Builtin(name) => (vec![types::builtin(name)], true),
            Gives::Uniqueness => (vec![Type::i1(), operand(0)], true),
            Gives::Part => (vec![self.part(draft, operand(0)).unwrap_or_else(unknown)], false),
            Gives::AddressOfPart => {
                (vec![address(self.part(draft, object(operand(0))).unwrap_or_else(unknown))?], false)
            }
            Gives::Parts => {
                let whole = Some(bare(operand(0))).filter(|&ty| !types::is_open(ty));
                let elements = whole.and_then(Type::get).map(|it: &TupleType| it.types().collect());
                (elements.or_else(|| self.typing.field_types(whole?)).unwrap_or_else(|| vec![unknown(); count]), false)
            }
            Gives::TupleOfOperands if is_lowered => (vec![written], true),
            Gives::TupleOfOperands => {
                (vec![self.r.make(TupleType::of((0..draft.operands.len()).map(operand)))?], false)
            }
            Gives::Returned => (vec![callee().map_or_else(unknown, |it| it.return_type())], false),
            Gives::Yielded => {
                let yielded = callee().map(|it| it.yields().map(Slot::value_type).collect());
                let yielded = yielded.unwrap_or_else(|| vec![unknown(); count.saturating_sub(1)]);
                ([yielded, vec![types::builtin("SILToken")]].concat(), false)
            }
            Gives::Closure => {
                let bound = draft.operands.len() - 1;
                let closure =
                    callee().and_then(|it| closure_type(&it, bound, has("callee_guaranteed"), has("on_stack")));
                (vec![closure.unwrap_or_else(unknown)], false)
            }
        };
        self.r.spend(start, &types)?;
        Ok((if is_exact { types } else { types.into_iter().map(lowered_or_unknown).collect() }, is_exact))
    }

    /// The field, payload or element of `whole` that the instruction names.
    fn part(&self, draft: &Draft<'s>, whole: Type) -> Option<Type> {
        let Some(key) = ["field", "case", "index"].iter().find_map(|name| draft.state.property(name)) else {
            return bare(whole).get().map(BoxType::field);
        };
        match key.as_text() {
            Some(name) => self.typing.member_type(whole, name),
            None => Some(bare(whole))
                .filter(|&ty| !types::is_open(ty))?
                .get::<TupleType>()?
                .element(key.as_i64()?.try_into().ok()?),
        }
    }
}
