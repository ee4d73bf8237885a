//! What the generic passes ask of the ops: their folds, where they may run, how loops count, and what accesses touch.

use isogloss_ir::affine::{AffineExpr, AffineExprKind, AffineOperator};
use isogloss_ir::{Attribute, Op, Registry, Sign, Type, Value};
use isogloss_memref::passes::{constant_address, constant_element};
use isogloss_passes::memory::{Access, Address, CarriesValues, Carrying, Environment, MemoryAccess};
use isogloss_passes::rewrite::{Fold, Folded, Known, constant_of};
use isogloss_passes::{CarriedValue, InductionVariable, LoopBound, LoopLike, Speculatable};

use crate::interfaces::{AppliesMaps, MapUse};
use crate::ops::*;

pub(super) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($interface:ident: $($op:ident)*;)*) => {$($(registry.attach::<dyn $interface, $op>();)*)*};
    }
    attach! {
        Fold: Apply Min Max DelinearizeIndex LinearizeIndex;
        Speculatable: Apply Min Max DelinearizeIndex;
        LoopLike: For Parallel;
        CarriesValues: For If;
        MemoryAccess: Load Store;
    }
}

pub(super) fn index_attribute(number: i64) -> Attribute {
    Attribute::integer(Type::index(), number)
}

/// The result of a map with one result that is a lone input, or else the number that `pick` takes from constant results.
fn fold_map(used: MapUse<'_>, known: Known<'_>, pick: fn(i64, i64) -> i64) -> Option<Folded> {
    let map = used.map()?;
    if let Some(variable) = map.result(0).as_variable().filter(|_| map.result_count() == 1) {
        return Some(used.operands().get(variable.input_position(map.dimension_count()))?.into());
    }
    let inputs: Vec<i64> = used.operands().map(|input| known.constant(input)?.as_i64()).collect::<Option<_>>()?;
    Some(index_attribute(map.evaluate(&inputs).ok()?.into_iter().reduce(pick)?).into())
}

/// Whether `expression` divides only by positive numbers.
fn is_total(expression: &AffineExpr) -> bool {
    expression.walk().all(|part| match part.kind() {
        AffineExprKind::Binary(AffineOperator::Add | AffineOperator::Mul, ..) => true,
        AffineExprKind::Binary(_, _, divisor) => divisor.as_constant().is_some_and(|divisor| divisor > 0),
        _ => true,
    })
}

macro_rules! computations {
    ($($view:ident => $pick:expr;)*) => {$(
        impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                fold_map(self.map_uses()[0], known, $pick)
            }
        }

        impl<'a> Speculatable<'a> for $view<'a> {
            fn is_speculatable(&self) -> bool {
                self.map().results().all(is_total)
            }
        }
    )*};
}

computations! {
    Apply => i64::min;
    Min => i64::min;
    Max => i64::max;
}

impl<'a> Speculatable<'a> for DelinearizeIndex<'a> {
    fn is_speculatable(&self) -> bool {
        self.radices().iter().all(|radix| radix.constant_in(self.ir()).is_some_and(|radix| radix > 0))
    }
}

/// The bound that `pick` takes from these results of the map `used`.
fn loop_bound<'a, 'e>(
    mut results: impl ExactSizeIterator<Item = &'e AffineExpr>,
    used: MapUse<'a>,
    pick: fn(i64, i64) -> i64,
) -> LoopBound<'a> {
    let single = |result: &AffineExpr| match (result.as_constant(), result.as_variable()) {
        (Some(number), _) => Some(LoopBound::Constant(number)),
        (_, variable) => used.operands().get(variable?.input_position(used.dimension_count())).map(LoopBound::Value),
    };
    let bound = if results.len() == 1 {
        results.next().and_then(single)
    } else {
        let numbers = results.map(AffineExpr::as_constant);
        numbers.reduce(|a, b| Some(pick(a?, b?))).flatten().map(LoopBound::Constant)
    };
    bound.unwrap_or(LoopBound::Computed)
}

impl<'a> LoopLike<'a> for For<'a> {
    fn induction_variables(&self) -> Vec<InductionVariable<'a>> {
        vec![InductionVariable {
            value: self.counter(),
            lower: loop_bound(self.lower_map().results(), self.lower_bound(), i64::max),
            upper: loop_bound(self.upper_map().results(), self.upper_bound(), i64::min),
            step: LoopBound::Constant(self.step()),
            sign: Sign::Signed,
        }]
    }

    fn carried_values(&self) -> Vec<CarriedValue<'a>> {
        let yielded = terminator_of(self.body()).operands();
        let carry = |(position, (initial, argument))| CarriedValue {
            initial,
            argument,
            next: yielded.get(position),
            result: self.results().get(position),
        };
        self.initial().zip(self.carried()).enumerate().map(carry).collect()
    }
}

impl<'a> LoopLike<'a> for Parallel<'a> {
    fn induction_variables(&self) -> Vec<InductionVariable<'a>> {
        let (lower, upper) = (self.lower_bounds(), self.upper_bounds());
        let bounds = lower.expressions().zip(upper.expressions());
        let mut counters = Vec::new();
        for ((value, step), (lower_group, upper_group)) in self.counters().zip(self.step_sizes()).zip(bounds) {
            counters.push(InductionVariable {
                value,
                lower: loop_bound(lower_group, lower.used, i64::max),
                upper: loop_bound(upper_group, upper.used, i64::min),
                step: LoopBound::Constant(step),
                sign: Sign::Signed,
            });
        }
        counters
    }
}

impl<'a> CarriesValues<'a> for For<'a> {
    fn carrying(&self) -> Option<Carrying> {
        Some(Carrying::Loop { initial_group: Self::INITIAL_GROUP })
    }
}

impl<'a> CarriesValues<'a> for If<'a> {
    fn carrying(&self) -> Option<Carrying> {
        Some(Carrying::Choice)
    }
}

fn address<'a>(op: Op<'a>, memref: Value<'a>, used: MapUse<'a>, environment: &Environment) -> Option<Address<'a>> {
    let map = used.map()?;
    let inputs: Option<Vec<i64>> = used.operands().map(|input| constant_of(input)?.as_i64()).collect();
    let indices = inputs.and_then(|inputs| map.evaluate(&inputs).ok());
    let index_at = |position| Some(indices.as_ref()?[position]);
    if let Some(address) = constant_address(memref, (0..map.result_count()).map(index_at), environment) {
        return Some(address);
    }
    // With the identity map, it is the same place as that of a `memref.load` with these indices.
    let address = Address::indexed(memref, used.operands());
    Some(if map.is_identity() && map.symbol_count() == 0 { address } else { address.mapped_by(op.attribute("map")?) })
}

impl<'a> MemoryAccess<'a> for Load<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        address(**self, self.memref(), self.subscripts(), environment).map(Access::Load)
    }

    fn read_constant(
        &self,
        contents: &Attribute,
        ty: Type,
        offset: u64,
        environment: &Environment,
    ) -> Option<Attribute> {
        constant_element(contents, ty, self.result().ty(), offset, environment)
    }
}

impl<'a> MemoryAccess<'a> for Store<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        Some(Access::Store(address(**self, self.memref(), self.subscripts(), environment)?, self.value()))
    }
}
