//! Running the ops, on scalars and on each element of vectors.

use isogloss_ir::traits::NoEffects;
use isogloss_ir::{BitInt, Op, Registry, Sign, Value};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap, TrapKind};

use crate::evaluate::{Evaluate, Fault, WIDTH_LIMIT, is_within_limit};
use crate::ops::*;

impl<'a> Interpret<'a> for Constant<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Datum::from_constant(self.value()).map(Step::result)
    }
}

impl<'a> Interpret<'a> for Select<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let choose = |machine: &Machine<'a>| {
            let chosen = if machine.boolean(self.condition())? { self.true_value() } else { self.false_value() };
            machine.get(chosen).map(Step::result)
        };
        if self.condition().ty().is_shaped() { machine.elementwise(*self, choose) } else { choose(machine) }
    }
}

/// Implements [`Interpret`] for these ops through [`Evaluate`], and defines the `register` that attaches it.
macro_rules! interpret_by_evaluation {
    ($($view:ident)*) => {
        $(impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                machine.elementwise(*self, |machine| run(**self, self, machine))
            }
        })*

        pub(crate) fn register(registry: &mut Registry) {
            registry.attach::<dyn Interpret, Constant>().attach::<dyn Interpret, Select>();
            $(registry.attach::<dyn Interpret, $view>();)*
        }
    };
}

interpret_by_evaluation! {
    AddI SubI MulI ShLI ShRUI ShRSI DivUI DivSI CeilDivUI CeilDivSI FloorDivSI RemUI RemSI AndI OrI XOrI MaxSI MaxUI
    MinSI MinUI AddUIExtended MulSIExtended MulUIExtended NegF AddF SubF MulF DivF RemF MaximumF MinimumF MaxNumF
    MinNumF CmpI CmpF ExtUI ExtSI IndexCastUI IndexCast TruncI UIToFP SIToFP FPToUI FPToSI ExtF TruncF
    ScalingExtF ScalingTruncF Bitcast
}

fn scalar<'a>(machine: &Machine<'a>, value: Value<'a>) -> Result<Datum, Trap> {
    let is_float = value.ty().element_or_self().is_float();
    if is_float { machine.float(value).map(Datum::from) } else { machine.integer(value).map(Datum::from) }
}

fn run<'a>(op: Op<'a>, semantics: &dyn Evaluate, machine: &Machine<'a>) -> Outcome<'a> {
    if !is_within_limit(op) {
        return Err(Trap::new(TrapKind::Limit, format_args!("passes the limit of {WIDTH_LIMIT} bits in an integer")));
    }
    // Only the divisions have this trait: they can be undefined, so they are not `Pure` as all other ops are.
    if op.has_trait::<NoEffects>() {
        check_poison_in_division(op, semantics, machine)?;
    }
    let first = scalar(machine, op.operand(0))?;
    let results = match op.operands().get(1) {
        Some(second) => semantics.evaluate(&[first, scalar(machine, second)?]),
        None => semantics.evaluate(&[first]),
    };
    match results {
        Ok(results) if results.violates_flag => outcome_of_fault(op, Fault::Poison),
        Ok(results) => Ok(Step::results(results.into_iter())),
        Err(fault) => outcome_of_fault(op, fault),
    }
}

/// Poison may become any value, so a division is undefined if some value in its place would make it so.
fn check_poison_in_division<'a>(op: Op<'a>, semantics: &dyn Evaluate, machine: &Machine<'a>) -> Result<(), Trap> {
    match (machine.get(op.operand(0))?, machine.get(op.operand(1))?) {
        (_, Datum::Poison(_)) => Err(Trap::undefined("divides by poison")),
        (Datum::Poison(_), Datum::Integer(divisor)) => {
            // No dividend is worse than the least integer: it fails for a divisor of zero, and for -1 too.
            let worst = BitInt::min_value(divisor.width(), Sign::Signed);
            match semantics.evaluate(&[worst.into(), divisor.clone().into()]) {
                Ok(_) => Ok(()),
                Err(_) => Err(Trap::undefined(format_args!("divides poison by {divisor}"))),
            }
        }
        _ => Ok(()),
    }
}

fn outcome_of_fault(op: Op<'_>, fault: Fault) -> Outcome<'_> {
    match fault {
        Fault::Poison => Ok(Step::result(Datum::Poison(op.id()))),
        Fault::DivisionByZero => Err(Trap::undefined("divides by zero")),
        Fault::QuotientOverflow => Err(Trap::undefined("divides the least integer by -1")),
        Fault::NotScalar => Err(Trap::unsupported("has semantics in the interpreter only for numbers")),
    }
}
