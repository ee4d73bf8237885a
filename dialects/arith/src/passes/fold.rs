//! Each op's fold: its value if all operands are constants, or else an identity.

use isogloss_ir::Sign::{Signed, Unsigned};
use isogloss_ir::traits::Commutative;
use isogloss_ir::{BitInt, Op, Registry};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::{Fold, Folded, Known};

use super::constants::{all, compute};
use super::identities::*;
use super::matching::Input;
use crate::evaluate::{Evaluate, Results};
use crate::ops::*;

impl<'a> Fold<'a> for Constant<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(self.value().clone().into())
    }
}

/// The operands of `op`. If their order does not matter, a lone constant comes last.
#[inline]
fn inputs<'a, const N: usize>(op: Op<'a>, known: Known<'_>) -> [Input<'a>; N] {
    let mut inputs: [_; N] = std::array::from_fn(|position| Input::new(op.operand(position), known));
    if inputs[0].constant().is_some() && inputs[N - 1].constant().is_none() && op.has_trait::<Commutative>() {
        inputs.reverse();
    }
    inputs
}

macro_rules! folds {
    ($($view:ident($op:pat, $($input:pat),*) $(if $is_wanted:ident)? => $identity:expr;)*) => {
        $(impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                let (inputs, $op) = (inputs(**self, known), *self);
                let [$($input),*] = &inputs;
                let constants = all(inputs.each_ref().map(Input::constant));
                let evaluate = |inputs: &[Datum]| self.evaluate(inputs).ok()$(.filter(|r| $is_wanted(inputs, r)))?;
                constants.and_then(|constants| compute(**self, &evaluate, constants)).or_else(|| $identity)
            }
        })*

        pub(super) fn register(registry: &mut Registry) {
            registry.attach::<dyn Fold, Constant>();
            $(registry.attach::<dyn Fold, $view>();)*
        }
    };
}

folds! {
    AddI(_, x, y) => add(x, y);
    SubI(_, x, y) => subtract(x, y);
    MulI(_, x, y) => when(y.is_zero(), y).or_else(|| when(y.is_one(), x));
    ShLI(_, x, y) => shift(x, y);
    ShRUI(_, x, y) => shift(x, y);
    ShRSI(_, x, y) => shift(x, y);
    DivUI(_, x, y) => divide(x, y, Unsigned);
    DivSI(_, x, y) => divide(x, y, Signed);
    CeilDivUI(_, x, y) => divide(x, y, Unsigned);
    CeilDivSI(_, x, y) => divide(x, y, Signed);
    FloorDivSI(_, x, y) => divide(x, y, Signed);
    RemUI(_, x, y) => integer_when(y.is_one(), x, 0);
    RemSI(_, x, y) => integer_when(y.is_one() || y.is_all_ones(), x, 0);
    AndI(_, x, y) => lattice::<AndI>(x, y, |width| BitInt::new(width, 0)).or_else(|| complements(x, y, 0));
    OrI(_, x, y) => lattice::<OrI>(x, y, |width| BitInt::new(width, -1)).or_else(|| complements(x, y, -1));
    XOrI(_, x, y) => exclusive_or(x, y);
    MaxSI(_, x, y) => lattice::<MaxSI>(x, y, |width| BitInt::max_value(width, Signed));
    MaxUI(_, x, y) => lattice::<MaxUI>(x, y, |width| BitInt::max_value(width, Unsigned));
    MinSI(_, x, y) => lattice::<MinSI>(x, y, |width| BitInt::min_value(width, Signed));
    MinUI(_, x, y) => lattice::<MinUI>(x, y, |width| BitInt::min_value(width, Unsigned));
    AddUIExtended(op, x, y) => with_zero_top(y.is_zero(), x, op.overflow());
    MulSIExtended(op, _, y) => with_zero_top(y.is_zero(), y, op.high());
    MulUIExtended(op, x, y) =>
        with_zero_top(y.is_zero(), y, op.high()).or_else(|| with_zero_top(y.is_one(), x, op.high()));

    NegF(_, x) => negate_float(x);
    AddF(op, x, y) => add_zero(x, y, -0.0, op.fastmath());
    SubF(op, x, y) => add_zero(x, y, 0.0, op.fastmath());
    MulF(op, x, y) => multiply_floats(x, y, op.fastmath());
    DivF(_, x, y) => when(y.is_float(1.0), x);
    RemF(_, _, _) => None;
    MaximumF(_, x, y) => when(**x == **y || y.is_float(f64::NEG_INFINITY), x);
    MinimumF(_, x, y) => when(**x == **y || y.is_float(f64::INFINITY), x);
    MaxNumF(_, x, y) => when(**x == **y || is_nan(y), x);
    MinNumF(_, x, y) => when(**x == **y || is_nan(y), x);

    CmpI(op, x, y) => compare_integers(op, x, y);
    CmpF(op, x, y) => compare_floats(op, x, y);
    Select(_, condition, x, y) => select(condition, x, y);

    ExtUI(_, _) => None;
    ExtSI(_, _) => None;
    TruncI(op, x) => truncate(op, x);
    IndexCast(op, x) => index_round_trip(op.result(), x);
    IndexCastUI(op, x) => index_round_trip(op.result(), x);
    UIToFP(_, _) => None;
    SIToFP(_, _) => None;
    FPToUI(_, _) => None;
    FPToSI(_, _) => None;
    ExtF(op, x) if is_lossless => extend_float(op, x);
    TruncF(op, x) if is_lossless => truncate_float(op, x);
    Bitcast(op, x) => when(x.ty() == op.result().ty(), x);
}

/// Whether a conversion between floats keeps the number. Targets differ in how they round to small formats.
fn is_lossless(inputs: &[Datum], results: &Results) -> bool {
    let floats = inputs[0].as_float().zip(results.first().as_float());
    floats.is_some_and(|(input, result)| result.convert(input.format()) == input)
}
