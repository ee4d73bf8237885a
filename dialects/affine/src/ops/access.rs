//! The ops that touch an element of a memref, or a vector of elements.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::types::VectorType;
use isogloss_ir::{
    Attribute, Op, Parsed, Parser, Printer, ShortList, Type, Value, Values, Verdict, counted, ensure, op,
    type_constraint,
};
use isogloss_memref::types::{RankedMemRef, element_of, memref_rank};

use super::syntax::{can_be_subscripts, parse_subscripts, print_subscripts_of};
use super::verify_input_count;
use crate::interfaces::{AppliesMaps, MapUse, OperandRule};

type_constraint! {
    /// A vector that is not of rank 0.
    pub AccessedVector = "a vector with at least one dimension",
        |ty| ty.get::<VectorType>().is_some_and(|vector| vector.shape().rank() > 0);
}

/// Reads the element of a memref whose indices are the results of a map.
///
/// ```mlir
/// %x = affine.load %matrix[%i + 1, symbol(%n) - %j] : memref<?x?xf32>
/// ```
#[op(
    "affine.load",
    interfaces(AppliesMaps, MemoryEffects),
    syntax = "$memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref)",
    custom_if = |op: Load<'_>| can_be_subscripts(op.subscripts()),
    verify = |op: Load<'_>| verify_subscripts(*op, op.memref(), op.inputs(), op.map())
)]
pub struct Load {
    memref: Operand<RankedMemRef>,
    inputs: Vec<Operand<Index>>,
    map: Property<AffineMap>,
    #[infer(element_of(memref))]
    result: Output<AnyType>,
}

/// Writes the element of a memref whose indices are the results of a map.
#[op(
    "affine.store",
    interfaces(AppliesMaps, MemoryEffects),
    syntax = "$value `,` $memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref)",
    custom_if = |op: Store<'_>| can_be_subscripts(op.subscripts()),
    verify = |op: Store<'_>| verify_subscripts(*op, op.memref(), op.inputs(), op.map())
)]
pub struct Store {
    #[infer(element_of(memref))]
    value: Operand<AnyType>,
    memref: Operand<RankedMemRef>,
    inputs: Vec<Operand<Index>>,
    map: Property<AffineMap>,
}

/// Reads a block of a memref into a vector. The map gives the indices of its first element, and the dimensions of the
/// vector run along the last ones of the memref.
///
/// ```mlir
/// %row = affine.vector_load %matrix[%i, %j * 8] : memref<?x?xf32>, vector<8xf32>
/// ```
#[op(
    "affine.vector_load",
    interfaces(AppliesMaps, MemoryEffects),
    syntax = "$memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref) `,` type($result)",
    custom_if = |op: VectorLoad<'_>| can_be_subscripts(op.subscripts()),
    verify = |op: VectorLoad<'_>| -> Verdict {
        verify_subscripts(*op, op.memref(), op.inputs(), op.map())?;
        verify_elements(*op, op.memref().ty(), op.result().ty())
    }
)]
pub struct VectorLoad {
    memref: Operand<RankedMemRef>,
    inputs: Vec<Operand<Index>>,
    map: Property<AffineMap>,
    result: Output<AccessedVector>,
}

/// Writes a vector to the block of a memref that an `affine.vector_load` would read.
#[op(
    "affine.vector_store",
    interfaces(AppliesMaps, MemoryEffects),
    syntax = "$value `,` $memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref) `,` type($value)",
    custom_if = |op: VectorStore<'_>| can_be_subscripts(op.subscripts()),
    verify = |op: VectorStore<'_>| -> Verdict {
        verify_subscripts(*op, op.memref(), op.inputs(), op.map())?;
        verify_elements(*op, op.memref().ty(), op.value().ty())
    }
)]
pub struct VectorStore {
    value: Operand<AccessedVector>,
    memref: Operand<RankedMemRef>,
    inputs: Vec<Operand<Index>>,
    map: Property<AffineMap>,
}

/// Hints that an element will soon be read or written. The element need not exist.
///
/// ```mlir
/// affine.prefetch %matrix[%i, %j + 16], read, locality<3>, data : memref<?x?xf32>
/// ```
#[op(
    "affine.prefetch",
    interfaces(AppliesMaps),
    syntax = "$memref `` custom<Subscripts>($inputs, $map) `,` custom<Intent>($is_write) `,` \
              `locality` `<` $locality `>` `,` custom<Cache>($is_data_cache) attr-dict `:` type($memref)",
    custom_if = |op: Prefetch<'_>| can_be_subscripts(op.subscripts()),
    verify = verify_prefetch
)]
pub struct Prefetch {
    memref: Operand<RankedMemRef>,
    inputs: Vec<Operand<Index>>,
    #[name = "isWrite"]
    is_write: Property<bool>,
    /// From 0, for an element that is used only once, to 3, for one that should stay in the cache.
    #[name = "localityHint"]
    locality: Property<i32>,
    /// Whether it is for the data cache, and not for that of instructions.
    #[name = "isDataCache"]
    is_data_cache: Property<bool>,
    map: Property<AffineMap>,
}

macro_rules! accesses {
    ($($view:ident, inputs from $first:literal, $rule:ident $(, $effect:ident)?;)*) => {$(
        impl<'a> $view<'a> {
            /// The map to the indices, with its operands.
            pub fn subscripts(self) -> MapUse<'a> {
                MapUse::new(*self, "map", self.map(), $first)
            }
        }

        impl<'a> AppliesMaps<'a> for $view<'a> {
            fn map_uses(&self) -> ShortList<MapUse<'a>> {
                [self.subscripts()].into_iter().collect()
            }

            fn operand_rule(&self) -> OperandRule {
                OperandRule::$rule
            }
        }

        $(impl<'a> MemoryEffects<'a> for $view<'a> {
            fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
                visit(Effect::on(EffectKind::$effect, self.memref()));
            }
        })?
    )*};
}

accesses! {
    Load, inputs from 1, DimensionsAndSymbols, Read;
    Store, inputs from 2, DimensionsAndSymbols, Write;
    VectorLoad, inputs from 1, DimensionsAndSymbols, Read;
    VectorStore, inputs from 2, DimensionsAndSymbols, Write;
    Prefetch, inputs from 1, Dimensions;
}

fn verify_subscripts(op: Op<'_>, memref: Value<'_>, inputs: Values<'_>, map: &AffineMap) -> Verdict {
    let (rank, given) = (memref_rank(memref.ty()).unwrap_or_default(), map.result_count());
    ensure!(op, rank == given, "needs a subscript for each of {}, not {given}", counted(rank, "dimension"));
    verify_input_count(op, "map", map, inputs.len())
}

fn verify_elements(op: Op<'_>, memref: Type, vector: Type) -> Verdict {
    let is_alike = element_of(memref) == Some(vector.element_or_self());
    ensure!(op, is_alike, "needs '{memref}' and '{vector}' to have one element type");
    Ok(())
}

fn verify_prefetch(op: Prefetch<'_>) -> Verdict {
    ensure!(op, (0..=3).contains(&op.locality()), "needs a locality from 0 to 3, not {}", op.locality());
    verify_subscripts(*op, op.memref(), op.inputs(), op.map())
}

fn print_subscripts<'a>(op: impl AppliesMaps<'a>, p: &mut Printer<'_>) {
    print_subscripts_of(p, op.map_uses()[0]);
}

/// Reads one of two keywords, as a boolean.
fn parse_either(p: &mut Parser<'_>, if_true: &str, if_false: &str) -> Parsed<Attribute> {
    let is_true = p.eat(if_true);
    if !is_true && !p.eat(if_false) {
        return Err(p.expected(format!("'{if_true}' or '{if_false}'")));
    }
    Ok(is_true.into())
}

fn parse_intent(p: &mut Parser<'_>) -> Parsed<Attribute> {
    parse_either(p, "write", "read")
}

fn print_intent(op: Prefetch<'_>, p: &mut Printer<'_>) {
    p.text(if op.is_write() { "write" } else { "read" });
}

fn parse_cache(p: &mut Parser<'_>) -> Parsed<Attribute> {
    parse_either(p, "data", "instr")
}

fn print_cache(op: Prefetch<'_>, p: &mut Printer<'_>) {
    p.text(if op.is_data_cache() { "data" } else { "instr" });
}
