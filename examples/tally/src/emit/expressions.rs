//! Expressions, with the checks that they need at run time.

use isogloss::sil::attributes::LoadKind;
use isogloss::sil::ops::{
    Apply, BeginBorrow, Br, Builtin, CondBr, CondFail, DestroyValue, EndBorrow, Enum, IntegerLiteral, Load,
    RefElementAddr, SelectEnum, UncheckedEnumData,
};
use isogloss::sil::types::{address, named};
use isogloss::{Builder, Text, Type, ValueId, counted};

use super::{Body, Emitted, Ty};
use crate::ast::{Expr, Kind};
use crate::lexer::Token;

/// A field of an object that has been evaluated.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    object: ValueId,
    class: &'a str,
    name: Token<'a>,
    pub(super) ty: Ty<'a>,
}

impl<'a> Body<'a, '_> {
    /// Emits an expression that must be a `wanted`.
    pub(super) fn expect(&mut self, expr: &Expr<'a>, wanted: Ty<'a>) -> Emitted<ValueId> {
        let found = match expr.kind {
            Kind::Nil if wanted.is_class() => return Ok(Enum::build(self.at(expr.token), "none", None, wanted.sil())),
            Kind::Nil => "nil".to_owned(),
            _ => match self.expression(expr)? {
                (value, ty) if ty == wanted => return Ok(value),
                (_, ty) => ty.to_string(),
            },
        };
        Err(expr.token.error(format_args!("expected {wanted}, but found {found}")))
    }

    /// Emits an expression, and returns its value and type. The caller owns the value.
    pub(super) fn expression(&mut self, expr: &Expr<'a>) -> Emitted<(ValueId, Ty<'a>)> {
        let token = expr.token;
        Ok(match expr.kind {
            Kind::Integer(value) => (integer(self.at(token), value), Ty::Int),
            Kind::Bool(value) => (boolean(self.at(token), value), Ty::Bool),
            Kind::Nil => return Err(token.error("the class of this nil is not known")),
            Kind::Variable => {
                let local = self.local(token)?;
                let load = Load::builder(local.slot).load_kind(local.ty.load(LoadKind::Copy));
                (load.build(self.at(token)).result(), local.ty)
            }
            Kind::Move(name) => {
                let local = self.local(name)?;
                if !local.ty.is_class() {
                    return Err(name.error(format_args!("only a reference can be moved, and {name} is {}", local.ty)));
                }
                (Load::builder(local.slot).load_kind(LoadKind::Take).build(self.at(token)).result(), local.ty)
            }
            Kind::Field(object) => {
                let field = self.field(object, token)?;
                let kind = field.ty.load(LoadKind::Copy);
                let value = self.access(field, |b, address| Load::builder(address).load_kind(kind).build(b).result());
                (value, field.ty)
            }
            Kind::Call(ref arguments) => self.call(token, arguments)?,
            Kind::Negate(operand) => {
                let zero = integer(self.at(token), 0);
                let value = self.expect(operand, Ty::Int)?;
                (checked(self.at(token), "ssub", zero, value), Ty::Int)
            }
            Kind::Not(operand) => {
                let false_value = boolean(self.at(token), false);
                let value = self.expect(operand, Ty::Bool)?;
                (compare(self.at(token), "eq", value, false_value), Ty::Bool)
            }
            Kind::Binary(left, right) => match token.text {
                "&&" | "||" => (self.short_circuit(left, token, right)?, Ty::Bool),
                "==" | "!=" => (self.equality(left, token, right)?, Ty::Bool),
                operator => {
                    let left = self.expect(left, Ty::Int)?;
                    let right = self.expect(right, Ty::Int)?;
                    arithmetic(self.at(token), operator, left, right)
                }
            },
        })
    }

    /// Consumes a value that nothing else uses.
    pub(super) fn discard(&mut self, value: ValueId, ty: Ty<'_>) {
        if ty.is_class() {
            DestroyValue::build(&mut self.b, value);
        }
    }

    fn call(&mut self, name: Token<'_>, arguments: &[&Expr<'a>]) -> Emitted<(ValueId, Ty<'a>)> {
        let Some(callee) = self.globals.callees.get(name.text) else {
            return Err(name.error(format_args!("there is no function or class {name}")));
        };
        if arguments.len() != callee.parameters.len() {
            let wanted = counted(callee.parameters.len(), "argument");
            return Err(name.error(format_args!("{name} takes {wanted}, but is given {}", arguments.len())));
        }
        let mut values = Vec::new();
        for (argument, &ty) in arguments.iter().zip(&callee.parameters) {
            values.push(self.expect(argument, ty)?);
        }
        Ok((Apply::direct(self.at(name), callee.op, &values), callee.result))
    }

    /// Evaluates `object`, and looks up its field `name`. The result must be passed to [`access`](Self::access).
    pub(super) fn field(&mut self, object: &Expr<'a>, name: Token<'a>) -> Emitted<Field<'a>> {
        let (object, ty) = self.expression(object)?;
        if let Ty::Class(class) = ty
            && let Some(field) = self.globals.classes[class].fields.iter().find(|it| it.name.text == name.text)
        {
            return Ok(Field { object, class, name, ty: self.globals.ty(field.ty)? });
        }
        Err(name.error(format_args!("there is no field {name} in {ty}")))
    }

    /// Checks for nil, calls `action` with the address of the field while the object is borrowed, and then destroys the
    /// reference to the object.
    pub(super) fn access<R>(&mut self, field: Field<'_>, action: impl FnOnce(&mut Builder<'_>, ValueId) -> R) -> R {
        let b = self.at(field.name);
        let fails = is_nil(b, field.object);
        fail_if(b, fails, "this reference is nil");
        let borrowed = BeginBorrow::build(b, field.object);
        let instance = UncheckedEnumData::build(b, borrowed, "some", named(field.class));
        let place = RefElementAddr::build(b, instance, field.name.text, address(field.ty.sil()));
        let result = action(b, place);
        EndBorrow::build(b, borrowed);
        DestroyValue::build(b, field.object);
        result
    }

    /// Emits `&&` or `||`. If the left operand decides the result, it goes straight to the join block as that result.
    fn short_circuit(&mut self, left: &Expr<'a>, operator: Token<'_>, right: &Expr<'a>) -> Emitted<ValueId> {
        let first = self.expect(left, Ty::Bool)?;
        let [rest, join] = self.new_blocks();
        match operator.text {
            "&&" => CondBr::build(self.at(operator), first, rest, &[], join, &[first]),
            _ => CondBr::build(self.at(operator), first, join, &[first], rest, &[]),
        };
        self.enter(rest);
        let second = self.expect(right, Ty::Bool)?;
        Br::build(self.at(operator), join, &[second]);
        self.enter(join);
        Ok(self.b.add_argument(join, Type::i1(), operator.location()))
    }

    fn equality(&mut self, left: &Expr<'a>, operator: Token<'_>, right: &Expr<'a>) -> Emitted<ValueId> {
        // `nil` has no type of its own, so it goes last.
        let (left, right) = if matches!(left.kind, Kind::Nil) { (right, left) } else { (left, right) };
        let (value, ty) = self.expression(left)?;
        let (first, second) = match ty {
            Ty::Int | Ty::Bool => (value, self.expect(right, ty)?),
            // `x == nil` becomes `is_nil(x) == true`.
            Ty::Class(_) if matches!(right.kind, Kind::Nil) => {
                let answer = is_nil(self.at(operator), value);
                self.discard(value, ty);
                (answer, boolean(&mut self.b, true))
            }
            _ => return Err(operator.error("only integers, booleans, or a reference and nil can be compared")),
        };
        Ok(compare(self.at(operator), if operator.text == "==" { "eq" } else { "ne" }, first, second))
    }
}

fn integer(b: &mut Builder<'_>, value: i64) -> ValueId {
    IntegerLiteral::of(b, Type::i64(), value)
}

fn boolean(b: &mut Builder<'_>, value: bool) -> ValueId {
    IntegerLiteral::of(b, Type::i1(), value.into())
}

fn is_nil(b: &mut Builder<'_>, reference: ValueId) -> ValueId {
    let choices = [boolean(b, true), boolean(b, false)];
    SelectEnum::build(b, reference, vec!["none".into(), "some".into()], &choices, Type::i1())
}

fn fail_if(b: &mut Builder<'_>, condition: ValueId, message: &str) {
    CondFail::builder(condition).message(Text::from(message)).build(b);
}

fn compare(b: &mut Builder<'_>, test: &str, left: ValueId, right: ValueId) -> ValueId {
    Builtin::on_integers(b, &format!("cmp_{test}"), left, right)
}

/// An arithmetic operation that stops the program if it overflows.
fn checked(b: &mut Builder<'_>, operation: &str, left: ValueId, right: ValueId) -> ValueId {
    let (result, overflows) = Builtin::with_overflow(b, operation, left, right);
    fail_if(b, overflows, "integer overflow");
    result
}

/// A division or remainder. It stops the program for a divisor of zero, and for the least integer divided by -1.
fn divide(b: &mut Builder<'_>, operation: &str, left: ValueId, right: ValueId) -> ValueId {
    let mut equals = |value, constant| {
        let constant = integer(b, constant);
        compare(b, "eq", value, constant)
    };
    let is_zero = equals(right, 0);
    let is_least = equals(left, i64::MIN);
    let is_minus_one = equals(right, -1);
    fail_if(b, is_zero, "division by zero");
    let overflows = Builtin::on_integers(b, "and", is_least, is_minus_one);
    fail_if(b, overflows, "integer overflow");
    Builtin::on_integers(b, operation, left, right)
}

fn arithmetic(b: &mut Builder<'_>, operator: &str, left: ValueId, right: ValueId) -> (ValueId, Ty<'static>) {
    match operator {
        "+" => (checked(b, "sadd", left, right), Ty::Int),
        "-" => (checked(b, "ssub", left, right), Ty::Int),
        "*" => (checked(b, "smul", left, right), Ty::Int),
        "/" => (divide(b, "sdiv", left, right), Ty::Int),
        "%" => (divide(b, "srem", left, right), Ty::Int),
        "<" => (compare(b, "slt", left, right), Ty::Bool),
        "<=" => (compare(b, "sle", left, right), Ty::Bool),
        ">" => (compare(b, "sgt", left, right), Ty::Bool),
        ">=" => (compare(b, "sge", left, right), Ty::Bool),
        _ => unreachable!("the parser knows no operator {operator}"),
    }
}
