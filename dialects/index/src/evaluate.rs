//! What each op computes, for the interpreter and for folds.
//!
//! A binary op is defined once, for integers of any width. The interpreter asks for 64 bits. A fold asks for 32 and for
//! 64, and gives up unless one constant can stand for both results.

use isogloss_ir::Sign::{self, Signed, Unsigned};
use isogloss_ir::{Attribute, BitInt, Op, Type, Value};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap};
use isogloss_passes::rewrite::{Fold, Folded, Known};

use crate::ops::*;

/// The widths that an `index` may have.
const NARROW: u32 = 32;
const WIDE: u32 = 64;

/// Why an op gives no number.
enum Fault {
    Poison,
    DivisionByZero,
    QuotientOverflow,
}

type Binary = fn(&BitInt, &BitInt) -> Result<BitInt, Fault>;

/// The right operand for which an op gives its left one, if there is such a number.
type Neutral = Option<i64>;

macro_rules! semantics {
    ($($view:ident($lhs:ident, $rhs:ident) => $result:expr, neutral = $neutral:expr;)*) => {$(
        impl $view<'_> {
            const COMPUTE: Binary = |$lhs, $rhs| $result;
        }

        impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                run_binary(**self, Self::COMPUTE, machine)
            }
        }

        impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                fold_binary(**self, Self::COMPUTE, $neutral, known)
            }
        }
    )*};
}

semantics! {
    Add(a, b) => Ok(a.wrapping_add(b)), neutral = Some(0);
    Sub(a, b) => Ok(a.wrapping_sub(b)), neutral = Some(0);
    Mul(a, b) => Ok(a.wrapping_mul(b)), neutral = Some(1);
    DivS(a, b) => Ok(divide(a, b, Signed)?.quotient), neutral = Some(1);
    DivU(a, b) => Ok(divide(a, b, Unsigned)?.quotient), neutral = Some(1);
    CeilDivS(a, b) => Ok(divide(a, b, Signed)?.rounded_up()), neutral = Some(1);
    CeilDivU(a, b) => Ok(divide(a, b, Unsigned)?.rounded_up()), neutral = Some(1);
    FloorDivS(a, b) => Ok(divide(a, b, Signed)?.rounded_down()), neutral = Some(1);
    RemS(a, b) => Ok(divide(a, b, Signed)?.remainder), neutral = None;
    RemU(a, b) => Ok(divide(a, b, Unsigned)?.remainder), neutral = None;
    MaxS(a, b) => Ok(if a.compare(b, Signed).is_gt() { a } else { b }.clone()), neutral = None;
    MaxU(a, b) => Ok(if a.compare(b, Unsigned).is_gt() { a } else { b }.clone()), neutral = Some(0);
    MinS(a, b) => Ok(if a.compare(b, Signed).is_lt() { a } else { b }.clone()), neutral = None;
    MinU(a, b) => Ok(if a.compare(b, Unsigned).is_lt() { a } else { b }.clone()), neutral = Some(-1);
    Shl(a, b) => Ok(a.shift_left(shift_count(b)?)), neutral = Some(0);
    ShrS(a, b) => Ok(a.shift_right(shift_count(b)?, Signed)), neutral = Some(0);
    ShrU(a, b) => Ok(a.shift_right(shift_count(b)?, Unsigned)), neutral = Some(0);
    And(a, b) => Ok(a & b), neutral = Some(-1);
    Or(a, b) => Ok(a | b), neutral = Some(0);
    XOr(a, b) => Ok(a ^ b), neutral = Some(0);
}

/// The outcome of a division that rounds toward zero.
struct Division {
    quotient: BitInt,
    remainder: BitInt,
    /// Whether the exact quotient is below zero, unless it is zero.
    is_negative: bool,
}

impl Division {
    fn rounded_up(&self) -> BitInt {
        self.stepped(i64::from(!self.is_negative))
    }

    fn rounded_down(&self) -> BitInt {
        self.stepped(-i64::from(self.is_negative))
    }

    /// The quotient, moved by `step` unless it is exact.
    fn stepped(&self, step: i64) -> BitInt {
        let step = if self.remainder.is_zero() { 0 } else { step };
        self.quotient.wrapping_add(&BitInt::new(self.quotient.width(), step))
    }
}

fn divide(a: &BitInt, b: &BitInt, sign: Sign) -> Result<Division, Fault> {
    let remainder = a.checked_rem(b, sign).ok_or(Fault::DivisionByZero)?;
    let quotient = a.checked_div(b, sign).ok_or(Fault::QuotientOverflow)?;
    Ok(Division { quotient, remainder, is_negative: sign == Signed && a.is_negative() != b.is_negative() })
}

fn shift_count(count: &BitInt) -> Result<u32, Fault> {
    let small = count.to_u64().and_then(|count| u32::try_from(count).ok());
    small.filter(|&small| small < count.width()).ok_or(Fault::Poison)
}

fn run_binary<'a>(op: Op<'a>, compute: Binary, machine: &Machine<'a>) -> Outcome<'a> {
    // Only the divisions are not `Pure`. Poison may become any divisor, and so also zero.
    let divides = !op.has_trait::<isogloss_ir::traits::Pure>();
    let rhs = match machine.get(op.operand(1))? {
        Datum::Poison(_) if divides => return Err(Trap::undefined("divides by poison")),
        _ => machine.integer(op.operand(1))?,
    };
    let lhs = match machine.get(op.operand(0))? {
        Datum::Poison(_) if divides && rhs.is_zero() => return Err(Trap::undefined("divides by zero")),
        _ => machine.integer(op.operand(0))?,
    };
    match compute(&lhs, &rhs) {
        Ok(result) => Ok(Step::result(result)),
        Err(Fault::Poison) => Ok(Step::result(Datum::Poison(op.id()))),
        Err(Fault::DivisionByZero) => Err(Trap::undefined("divides by zero")),
        Err(Fault::QuotientOverflow) => Err(Trap::undefined("divides the least integer by -1")),
    }
}

fn bits_of(value: Value<'_>, known: Known<'_>) -> Option<BitInt> {
    known.constant(value)?.as_integer()
}

/// What a target with a narrow `index` makes of a constant.
fn narrowed(index: &BitInt) -> BitInt {
    index.resize(NARROW, Signed)
}

fn fold_binary(op: Op<'_>, compute: Binary, neutral: Neutral, known: Known<'_>) -> Option<Folded> {
    let zero = || Some(Attribute::integer(Type::index(), 0).into());
    let (lhs, rhs) = (op.operand(0), op.operand(1));
    if lhs == rhs && (op.is::<Sub>() || op.is::<XOr>()) {
        return zero();
    }
    let right = bits_of(rhs, known)?;
    if neutral.is_some() && right.to_i64() == neutral {
        return Some(lhs.into());
    }
    if right.is_zero() && (op.is::<Mul>() || op.is::<And>()) {
        return zero();
    }
    let left = bits_of(lhs, known)?;
    let (wide, narrow) = (compute(&left, &right).ok()?, compute(&narrowed(&left), &narrowed(&right)).ok()?);
    (narrowed(&wide) == narrow).then(|| Attribute::from_bits(Type::index(), wide).into())
}

macro_rules! casts {
    ($($view:ident $sign:ident;)*) => {$(
        impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                let width = self.result().ty().integer_width().unwrap_or(WIDE);
                Ok(Step::result(machine.integer(self.input())?.resize(width, $sign)))
            }
        }

        impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                fold_cast(&bits_of(self.input(), known)?, self.result().ty(), $sign)
            }
        }
    )*};
}

casts! {
    CastS Signed;
    CastU Unsigned;
}

fn fold_cast(input: &BitInt, ty: Type, sign: Sign) -> Option<Folded> {
    // The low bits of a cast to `index` are the same for both widths.
    let result = input.resize(ty.integer_width().unwrap_or(WIDE), sign);
    let is_portable = ty.is_index() || narrowed(input).resize(result.width(), sign) == result;
    is_portable.then(|| Attribute::from_bits(ty, result).into())
}

impl<'a> Interpret<'a> for Cmp<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(self.predicate().holds(&machine.integer(self.lhs())?, &machine.integer(self.rhs())?)))
    }
}

impl<'a> Fold<'a> for Cmp<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let (lhs, rhs) = if self.lhs() == self.rhs() {
            // Any number will do, as long as it stands on both sides.
            (BitInt::new(WIDE, 0), BitInt::new(WIDE, 0))
        } else {
            (bits_of(self.lhs(), known)?, bits_of(self.rhs(), known)?)
        };
        let holds = self.predicate().holds(&lhs, &rhs);
        (holds == self.predicate().holds(&narrowed(&lhs), &narrowed(&rhs))).then(|| Attribute::from(holds).into())
    }
}

impl<'a> Interpret<'a> for SizeOf<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(i64::from(WIDE)))
    }
}

impl<'a> Interpret<'a> for Constant<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(self.value()))
    }
}

impl<'a> Interpret<'a> for BoolConstant<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(self.value()))
    }
}
