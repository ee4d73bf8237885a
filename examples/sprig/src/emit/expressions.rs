//! Expressions, apart from those of arrays and functions.

use isogloss::arith::attributes::CmpIPredicate;
use isogloss::arith::ops::{AddI, CmpI, Constant, DivSI, MulI, OrI, RemSI, SubI, XOrI};
use isogloss::cf::ops::{Br, CondBr};
use isogloss::gc::ops::{Null, Same};
use isogloss::gc::types::Space;
use isogloss::{Type, ValueId};

use super::{Emitted, Emitter, Ty, Typed};
use crate::ast::{Expr, ExprKind};
use crate::checks::Fault;
use crate::dialect::ops::{Get, GetElement};
use crate::lexer::Token;

/// A field of an object that is not nil.
pub(super) struct Field<'a> {
    pub(super) object: ValueId,
    pub(super) offset: i64,
    pub(super) ty: Ty<'a>,
}

impl<'a> Emitter<'a, '_> {
    /// Emits an expression that must have the type `wanted`.
    pub(super) fn expect(&mut self, expr: &'a Expr<'a>, wanted: &Ty<'a>) -> Emitted<ValueId> {
        let Typed { value, ty } = self.expression(expr, Some(wanted))?;
        if ty != *wanted {
            return Err(expr.token.error(format_args!("expected {wanted}, but this is {ty}")));
        }
        Ok(value)
    }

    /// The `hint` is the type that the context wants, which `nil` and `[]` need.
    pub(super) fn expression(&mut self, expr: &'a Expr<'a>, hint: Option<&Ty<'a>>) -> Emitted<Typed<'a>> {
        let token = expr.token;
        self.at(token);
        match &*expr.kind {
            &ExprKind::Integer(value) => Ok(Typed { value: self.integer(value), ty: Ty::Int }),
            &ExprKind::Bool(value) => Ok(Typed { value: Constant::bool(&mut self.b, value), ty: Ty::Bool }),
            ExprKind::Nil => self.nil(token, hint),
            ExprKind::Name => self.name(token),
            ExprKind::Unary(operand) => self.unary(token, operand),
            ExprKind::Binary(left, right) => match token.text {
                "&&" | "||" => self.logic(token, left, right),
                "==" | "!=" => self.equality(token, left, right),
                _ => self.arithmetic(token, left, right),
            },
            ExprKind::Field(record) => {
                let Field { object, offset, ty } = self.field(record, token)?;
                Ok(Typed { value: Get::build(&mut self.b, object, offset, ty.in_ir()), ty })
            }
            ExprKind::Call { callee, arguments } => {
                self.call(callee, arguments)?.ok_or_else(|| token.error("this call gives no value"))
            }
            ExprKind::Closure(function) => self.closure(function),
            ExprKind::List(elements) => self.list(token, elements, hint),
            ExprKind::Repeat { element, length } => self.repeat(token, element, length, hint),
            ExprKind::Index { slice, index } => {
                let (slice, index) = self.element(token, slice, index)?;
                Ok(Typed { value: GetElement::build(&mut self.b, slice.value, index), ty: Ty::clone(&slice.element) })
            }
            ExprKind::Range { slice, from, to } => self.range(token, slice, from, to),
        }
    }

    fn nil(&mut self, token: Token<'_>, hint: Option<&Ty<'a>>) -> Emitted<Typed<'a>> {
        match hint {
            Some(ty) if ty.is_reference() => Ok(Typed { value: Null::build(&mut self.b, ty.in_ir()), ty: ty.clone() }),
            Some(ty) => Err(token.error(format_args!("expected {ty}, but this is nil"))),
            None => Err(token.error("the type of this nil is not known")),
        }
    }

    fn not(&mut self, value: ValueId) -> ValueId {
        let yes = Constant::bool(&mut self.b, true);
        XOrI::build(&mut self.b, value, yes)
    }

    pub(super) fn check_not_nil(&mut self, reference: ValueId) {
        let null = Null::build(&mut self.b, Space::Tracked.pointer());
        let is_nil = Same::build(&mut self.b, reference, null);
        let is_object = self.not(is_nil);
        self.check(is_object, Fault::Nil, &[]);
    }

    pub(super) fn field(&mut self, record: &'a Expr<'a>, name: Token<'a>) -> Emitted<Field<'a>> {
        let Typed { value: object, ty } = self.expression(record, None)?;
        let missing = || name.error(format_args!("{ty} has no field {name}"));
        let Ty::Record(record) = ty else { return Err(missing()) };
        let info = self.records[record].clone();
        let &position = info.positions.get(name.text).ok_or_else(missing)?;
        self.at(name);
        self.check_not_nil(object);
        Ok(Field { object, offset: info.offsets[position], ty: info.field_types[position].clone() })
    }

    fn unary(&mut self, operator: Token<'_>, operand: &'a Expr<'a>) -> Emitted<Typed<'a>> {
        let ty = if operator.text == "!" { Ty::Bool } else { Ty::Int };
        let operand = self.expect(operand, &ty)?;
        self.at(operator);
        if ty == Ty::Bool {
            return Ok(Typed { value: self.not(operand), ty });
        }
        let zero = self.integer(0);
        Ok(Typed { value: SubI::build(&mut self.b, zero, operand), ty })
    }

    /// `&&` or `||`, which evaluate their right operand only if the left does not decide.
    fn logic(&mut self, operator: Token<'_>, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Emitted<Typed<'a>> {
        let left = self.expect(left, &Ty::Bool)?;
        let join = self.new_block(&[Type::i1()]);
        let undecided = self.new_block(&[]);
        match operator.text {
            "&&" => CondBr::build(self.at(operator), left, undecided, &[], join, &[left]),
            _ => CondBr::build(self.at(operator), left, join, &[left], undecided, &[]),
        };
        self.enter(undecided);
        let right = self.expect(right, &Ty::Bool)?;
        Br::build(&mut self.b, join, &[right]);
        self.enter(join);
        Ok(Typed { value: self.b.block(join).argument(0).id(), ty: Ty::Bool })
    }

    fn equality(&mut self, operator: Token<'_>, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Emitted<Typed<'a>> {
        // `nil` takes its type from the other operand.
        let (first, second) = if let ExprKind::Nil = *left.kind { (right, left) } else { (left, right) };
        let Typed { value: first, ty } = self.expression(first, None)?;
        if let Ty::Slice(_) = ty {
            return Err(operator.error("slices cannot be compared"));
        }
        // Each mention of a function makes a new closure, so the function would not be equal to itself.
        if matches!(ty, Ty::Function(_)) && !matches!(*second.kind, ExprKind::Nil) {
            return Err(operator.error("a function can be compared only with nil"));
        }
        let second = self.expect(second, &ty)?;
        let are_equal = match ty.is_reference() {
            true => Same::build(self.at(operator), first, second),
            false => CmpI::build(self.at(operator), CmpIPredicate::Eq, first, second),
        };
        Ok(Typed { value: if operator.text == "==" { are_equal } else { self.not(are_equal) }, ty: Ty::Bool })
    }

    /// The operators on two integers.
    fn arithmetic(&mut self, operator: Token<'_>, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Emitted<Typed<'a>> {
        let (left, right) = (self.expect(left, &Ty::Int)?, self.expect(right, &Ty::Int)?);
        self.at(operator);
        if let "/" | "%" = operator.text {
            self.check_division(left, right);
        }
        let b = &mut self.b;
        let (value, ty) = match operator.text {
            "+" => (AddI::build(b, left, right), Ty::Int),
            "-" => (SubI::build(b, left, right), Ty::Int),
            "*" => (MulI::build(b, left, right), Ty::Int),
            "/" => (DivSI::build(b, left, right), Ty::Int),
            "%" => (RemSI::build(b, left, right), Ty::Int),
            "<" => (CmpI::build(b, CmpIPredicate::Slt, left, right), Ty::Bool),
            "<=" => (CmpI::build(b, CmpIPredicate::Sle, left, right), Ty::Bool),
            ">" => (CmpI::build(b, CmpIPredicate::Sgt, left, right), Ty::Bool),
            ">=" => (CmpI::build(b, CmpIPredicate::Sge, left, right), Ty::Bool),
            other => unreachable!("the parser has no operator {other}"),
        };
        Ok(Typed { value, ty })
    }

    fn differs(&mut self, value: ValueId, constant: i64) -> ValueId {
        let constant = self.integer(constant);
        CmpI::build(&mut self.b, CmpIPredicate::Ne, value, constant)
    }

    fn check_division(&mut self, dividend: ValueId, divisor: ValueId) {
        let is_not_zero = self.differs(divisor, 0);
        self.check(is_not_zero, Fault::DivisionByZero, &[]);
        let (is_not_least, is_not_minus_one) = (self.differs(dividend, i64::MIN), self.differs(divisor, -1));
        let fits = OrI::build(&mut self.b, is_not_least, is_not_minus_one);
        self.check(fits, Fault::DivisionOverflow, &[]);
    }
}
