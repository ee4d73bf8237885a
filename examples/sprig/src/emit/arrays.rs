//! Arrays and slices. Bounds are compared as unsigned numbers, so that one test rejects the negative ones too.

use std::rc::Rc;

use isogloss::ValueId;
use isogloss::arith::attributes::CmpIPredicate;
use isogloss::arith::ops::{AndI, CmpI};
use isogloss::cf::ops::Br;
use isogloss::gc::ops::Null;

use super::{Emitted, Emitter, Ty, Typed};
use crate::ast::Expr;
use crate::checks::Fault;
use crate::dialect::layout::LONGEST_ARRAY;
use crate::dialect::ops::{Length, NewArray, SetElement, Subslice};
use crate::lexer::Token;
use crate::parser::check_depth;

/// The value of an expression that is a slice.
pub(super) struct TypedSlice<'a> {
    pub(super) value: ValueId,
    pub(super) element: Rc<Ty<'a>>,
}

fn element_hint<'h, 'a>(hint: Option<&'h Ty<'a>>) -> Option<&'h Ty<'a>> {
    if let Some(Ty::Slice(element)) = hint { Some(element) } else { None }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn slice(&mut self, expr: &'a Expr<'a>) -> Emitted<TypedSlice<'a>> {
        match self.expression(expr, None)? {
            Typed { value, ty: Ty::Slice(element) } => Ok(TypedSlice { value, element }),
            Typed { ty, .. } => Err(expr.token.error(format_args!("expected a slice, but this is {ty}"))),
        }
    }

    /// Emits a slice and an index, and checks that the index is in its bounds.
    pub(super) fn element(
        &mut self,
        bracket: Token<'_>,
        slice: &'a Expr<'a>,
        index: &'a Expr<'a>,
    ) -> Emitted<(TypedSlice<'a>, ValueId)> {
        let (slice, index) = (self.slice(slice)?, self.expect(index, &Ty::Int)?);
        let length = Length::build(self.at(bracket), slice.value);
        let is_inside = CmpI::build(&mut self.b, CmpIPredicate::Ult, index, length);
        self.check(is_inside, Fault::Index, &[index, length]);
        Ok((slice, index))
    }

    /// `slice[from..to]`
    pub(super) fn range(
        &mut self,
        bracket: Token<'_>,
        slice: &'a Expr<'a>,
        from: &'a Expr<'a>,
        to: &'a Expr<'a>,
    ) -> Emitted<Typed<'a>> {
        let slice = self.slice(slice)?;
        let (from, to) = (self.expect(from, &Ty::Int)?, self.expect(to, &Ty::Int)?);
        let length = Length::build(self.at(bracket), slice.value);
        let is_ordered = CmpI::build(&mut self.b, CmpIPredicate::Ule, from, to);
        let ends_inside = CmpI::build(&mut self.b, CmpIPredicate::Ule, to, length);
        let is_inside = AndI::build(&mut self.b, is_ordered, ends_inside);
        self.check(is_inside, Fault::Range, &[from, to, length]);
        Ok(Typed { value: Subslice::build(&mut self.b, slice.value, from, to), ty: Ty::Slice(slice.element) })
    }

    fn new_array(&mut self, bracket: Token<'_>, element: Ty<'a>, length: ValueId) -> Emitted<Typed<'a>> {
        let ty = Ty::Slice(Rc::new(element));
        // Through variables, a type can nest deeper than any that is written.
        check_depth(bracket, ty.slice_depth())?;
        self.at(bracket);
        let longest = self.integer(LONGEST_ARRAY);
        let is_possible = CmpI::build(&mut self.b, CmpIPredicate::Ule, length, longest);
        self.check(is_possible, Fault::Length, &[length]);
        let check = self.add_check(Fault::OutOfMemory);
        Ok(Typed { value: NewArray::build(&mut self.b, length, check, ty.in_ir()), ty })
    }

    /// `[a, b, c]`
    pub(super) fn list(
        &mut self,
        bracket: Token<'_>,
        elements: &'a [Expr<'a>],
        hint: Option<&Ty<'a>>,
    ) -> Emitted<Typed<'a>> {
        let Some((first, others)) = elements.split_first() else {
            return match hint {
                Some(ty @ Ty::Slice(_)) => Ok(Typed { value: Null::build(&mut self.b, ty.in_ir()), ty: ty.clone() }),
                Some(ty) => Err(bracket.error(format_args!("expected {ty}, but this is an empty slice"))),
                None => Err(bracket.error("the type of this empty slice is not known")),
            };
        };
        let first = self.expression(first, element_hint(hint))?;
        let mut values = vec![first.value];
        for other in others {
            values.push(self.expect(other, &first.ty)?);
        }
        let length = self.integer(values.len() as i64);
        let array = self.new_array(bracket, first.ty, length)?;
        for (position, value) in (0..).zip(values) {
            let index = self.integer(position);
            SetElement::build(&mut self.b, array.value, index, value);
        }
        Ok(array)
    }

    /// `[element; length]`
    pub(super) fn repeat(
        &mut self,
        bracket: Token<'_>,
        element: &'a Expr<'a>,
        length: &'a Expr<'a>,
        hint: Option<&Ty<'a>>,
    ) -> Emitted<Typed<'a>> {
        let (element, length) = (self.expression(element, element_hint(hint))?, self.expect(length, &Ty::Int)?);
        let array = self.new_array(bracket, element.ty, length)?;
        let zero = self.integer(0);
        let (index, filling) = self.start_counting(zero, length);
        SetElement::build(&mut self.b, array.value, index, element.value);
        Br::build(&mut self.b, filling.header, &[]);
        self.enter(filling.exit);
        Ok(array)
    }
}
