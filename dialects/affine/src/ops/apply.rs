//! The ops that compute an `index` from a map.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::constraints::Index;
use isogloss_ir::traits::NoEffects;
use isogloss_ir::{Attribute, Op, Parsed, Parser, Printer, ShortList, ValueName, Verdict, ensure, op};

use super::syntax::{parse_operands, parse_two_lists, print_operands};
use super::verify_input_count;
use crate::interfaces::{AppliesMaps, MapUse, OperandRule};

/// The one result of a map.
///
/// Its operands may be any values, except that a symbol must not follow the counter of an affine loop.
///
/// ```mlir
/// %tile = affine.apply affine_map<(d0)[s0] -> ((d0 + s0) floordiv 8)>(%i)[%offset]
/// ```
#[op(
    "affine.apply",
    traits(NoEffects),
    interfaces(AppliesMaps),
    syntax = "$map `` custom<Inputs>($inputs, ref($map)) attr-dict",
    verify = verify_apply
)]
pub struct Apply {
    map: Property<AffineMap>,
    inputs: Vec<Operand<Index>>,
    result: Output<Index>,
}

fn verify_apply(op: Apply<'_>) -> Verdict {
    let results = op.map().result_count();
    ensure!(op, results == 1, "needs a map with one result, not {results}");
    verify_input_count(*op, "map", op.map(), op.inputs().len())
}

impl<'a> AppliesMaps<'a> for Apply<'a> {
    fn map_uses(&self) -> ShortList<MapUse<'a>> {
        [MapUse::new(**self, "map", self.map(), 0)].into_iter().collect()
    }

    fn operand_rule(&self) -> OperandRule {
        OperandRule::NoDimensionAsSymbol
    }
}

fn parse_inputs<'s>(p: &mut Parser<'s>, map: Option<&Attribute>) -> Parsed<Vec<ValueName<'s>>> {
    let map = map.and_then(Attribute::get::<AffineMap>).ok_or_else(|| p.op_error("expected an affine map"))?;
    parse_operands(p, map.dimension_count(), map.symbol_count())
}

fn print_inputs(op: Apply<'_>, p: &mut Printer<'_>) {
    print_operands(p, op.inputs(), op.map().dimension_count());
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $view:ident = $name:tt;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(NoEffects),
            interfaces(AppliesMaps),
            syntax = "$map `` custom<AnyInputs>($inputs) attr-dict",
            verify = |op: $view<'_>| verify_extreme(*op, op.map())
        )]
        pub struct $view {
            map: Property<AffineMap>,
            inputs: Vec<Operand<Index>>,
            result: Output<Index>,
        }

        impl<'a> AppliesMaps<'a> for $view<'a> {
            fn map_uses(&self) -> ShortList<MapUse<'a>> {
                [MapUse::new(**self, "map", self.map(), 0)].into_iter().collect()
            }

            fn operand_rule(&self) -> OperandRule {
                OperandRule::Free
            }
        }
    )*};
}

extremes! {
    /// The least result of a map, whose operands may be any values.
    ///
    /// ```mlir
    /// %size = affine.min affine_map<(d0)[s0] -> (32, s0 - d0)>(%i)[%n]
    /// ```
    Min = "affine.min";
    /// The greatest result of a map, whose operands may be any values.
    Max = "affine.max";
}

fn verify_extreme(op: Op<'_>, map: &AffineMap) -> Verdict {
    ensure!(op, map.result_count() > 0, "needs a map with a result");
    verify_input_count(op, "map", map, op.operands().len())
}

/// As in MLIR, it does not matter here where the first list ends.
fn parse_any_inputs<'s>(p: &mut Parser<'s>) -> Parsed<Vec<ValueName<'s>>> {
    Ok(parse_two_lists(p)?.0)
}

fn print_any_inputs<'a>(op: impl AppliesMaps<'a>, p: &mut Printer<'_>) {
    let used = op.map_uses()[0];
    print_operands(p, used.operands(), used.dimension_count());
}
