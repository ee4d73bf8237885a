//! The fold of each op. If all operands are constants, the op is evaluated. Otherwise an algebraic identity may apply.

use isogloss_ir::Sign::{Signed, Unsigned};
use isogloss_ir::traits::Commutative;
use isogloss_ir::{BitInt, Op, Registry};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::{Fold, Folded, Known};

use super::constants::{all_present, fold_constants};
use super::identities;
use super::matching::Input;
use crate::evaluate::{Evaluate, Results};
use crate::ops::*;

impl<'a> Fold<'a> for Constant<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(self.value().clone().into())
    }
}

/// The operands of `op`. If it is commutative and one operand is a constant, that comes last, so the identities need to
/// look at only one order.
#[inline]
fn inputs<'a, const N: usize>(op: Op<'a>, known: Known<'_>) -> [Input<'a>; N] {
    let mut inputs: [_; N] = std::array::from_fn(|position| Input::new(op.operand(position), known));
    if inputs[0].constant().is_some() && inputs[N - 1].constant().is_none() && op.has_trait::<Commutative>() {
        inputs.reverse();
    }
    inputs
}

/// Implements [`Fold`], and defines the `register` that attaches it. Each line reads `Op(op, inputs...) => identity`.
/// With `if test`, the op is folded on constants only if `test` accepts the outcome.
macro_rules! folds {
    ($($view:ident($op:pat, $($input:pat),*) $(if $is_wanted:ident)? => $identity:expr;)*) => {
        $(impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                let inputs = inputs(**self, known);
                let $op = *self;
                let [$($input),*] = &inputs;
                let evaluate = |scalars: &[Datum]| {
                    self.evaluate(scalars).ok()$(.filter(|results| $is_wanted(scalars, results)))?
                };
                if let Some(constants) = all_present(inputs.each_ref().map(Input::constant))
                    && let Some(folded) = fold_constants(**self, &evaluate, constants)
                {
                    return Some(folded);
                }
                $identity
            }
        })*

        pub(super) fn register(registry: &mut Registry) {
            registry.attach::<dyn Fold, Constant>();
            $(registry.attach::<dyn Fold, $view>();)*
        }
    };
}

folds! {
    AddI(_, x, y) => identities::add(x, y);
    SubI(_, x, y) => identities::subtract(x, y);
    MulI(_, x, y) => identities::multiply(x, y);
    ShLI(_, x, y) => identities::shift(x, y);
    ShRUI(_, x, y) => identities::shift(x, y);
    ShRSI(_, x, y) => identities::shift(x, y);
    DivUI(_, x, y) => identities::divide(x, y, Unsigned);
    DivSI(_, x, y) => identities::divide(x, y, Signed);
    CeilDivUI(_, x, y) => identities::divide(x, y, Unsigned);
    CeilDivSI(_, x, y) => identities::divide(x, y, Signed);
    FloorDivSI(_, x, y) => identities::divide(x, y, Signed);
    RemUI(_, x, y) => identities::remainder(x, y, Unsigned);
    RemSI(_, x, y) => identities::remainder(x, y, Signed);
    AndI(_, x, y) => identities::and(x, y);
    OrI(_, x, y) => identities::or(x, y);
    XOrI(_, x, y) => identities::exclusive_or(x, y);
    MaxSI(_, x, y) => identities::idempotent::<MaxSI>(x, y, |width| BitInt::max_value(width, Signed));
    MaxUI(_, x, y) => identities::idempotent::<MaxUI>(x, y, |width| BitInt::max_value(width, Unsigned));
    MinSI(_, x, y) => identities::idempotent::<MinSI>(x, y, |width| BitInt::min_value(width, Signed));
    MinUI(_, x, y) => identities::idempotent::<MinUI>(x, y, |width| BitInt::min_value(width, Unsigned));
    AddUIExtended(op, x, y) => identities::add_extended(op, x, y);
    MulSIExtended(op, x, y) => identities::multiply_extended(op.high(), x, y, Signed);
    MulUIExtended(op, x, y) => identities::multiply_extended(op.high(), x, y, Unsigned);

    NegF(_, x) => identities::negate_float(x);
    AddF(op, x, y) => identities::add_zero(x, y, -0.0, op.fastmath());
    SubF(op, x, y) => identities::add_zero(x, y, 0.0, op.fastmath());
    MulF(op, x, y) => identities::multiply_floats(x, y, op.fastmath());
    DivF(_, x, y) => identities::divide_floats(x, y);
    RemF(_, _, _) => None;
    MaximumF(_, x, y) => identities::extreme_float(x, y, f64::NEG_INFINITY);
    MinimumF(_, x, y) => identities::extreme_float(x, y, f64::INFINITY);
    MaxNumF(_, x, y) => identities::extreme_number(x, y);
    MinNumF(_, x, y) => identities::extreme_number(x, y);

    CmpI(op, x, y) => identities::compare_integers(op, x, y);
    CmpF(op, x, y) => identities::compare_floats(op, x, y);
    Select(_, condition, x, y) => identities::select(condition, x, y);

    ExtUI(_, _) => None;
    ExtSI(_, _) => None;
    TruncI(op, x) => identities::truncate(op, x);
    IndexCast(op, x) => identities::index_round_trip(op.result(), x);
    IndexCastUI(op, x) => identities::index_round_trip(op.result(), x);
    UIToFP(_, _) => None;
    SIToFP(_, _) => None;
    FPToUI(_, _) => None;
    FPToSI(_, _) => None;
    ExtF(op, x) if is_lossless => identities::extend_float(op, x);
    TruncF(op, x) if is_lossless => identities::truncate_float(op, x);
    Bitcast(op, x) => identities::bitcast(op, x);
}

/// Whether a conversion between floats keeps the number. Targets differ in how they round to small formats.
fn is_lossless(inputs: &[Datum], results: &Results) -> bool {
    let floats = inputs[0].as_float().zip(results.first().as_float());
    floats.is_some_and(|(input, result)| result.convert(input.format()) == input)
}
