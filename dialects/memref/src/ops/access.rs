//! Reading and writing elements.

use isogloss_ir::constraints::{AnyMemRef, AnyType, Index};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::{Attribute, Parsed, Parser, Printer, Verdict, ensure, op};
use isogloss_shaped::have_compatible_shapes;

use super::{effects, verify_alignment, verify_indices, verify_same_element};
use crate::types::{RankedMemRef, element_of};

/// Reads the element at some indices, which must be within the sizes.
#[op(
    "memref.load",
    interfaces(MemoryEffects),
    syntax = "$memref `[` $indices `]` attr-dict `:` type($memref)",
    verify = verify_load
)]
pub struct Load {
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// A hint that the element will not be needed again soon.
    nontemporal: Option<Property<bool>>,
    /// A power of two, in bytes, that the address of the element is a multiple of.
    alignment: Option<Property<i64>>,
    #[infer(element_of(memref))]
    result: Output<AnyType>,
}

fn verify_load(op: Load<'_>) -> Verdict {
    verify_alignment(*op, op.alignment())?;
    verify_indices(*op, op.memref().ty(), op.indices())
}

/// Writes the element at some indices, which must be within the sizes.
#[op(
    "memref.store",
    interfaces(MemoryEffects),
    syntax = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
    verify = verify_store
)]
pub struct Store {
    #[infer(element_of(memref))]
    value: Operand<AnyType>,
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// A hint that the element will not be needed again soon.
    nontemporal: Option<Property<bool>>,
    /// A power of two, in bytes, that the address of the element is a multiple of.
    alignment: Option<Property<i64>>,
}

fn verify_store(op: Store<'_>) -> Verdict {
    verify_alignment(*op, op.alignment())?;
    verify_indices(*op, op.memref().ty(), op.indices())
}

/// Copies each element of one memref to the same indices of another. Their sizes must be equal, but their layouts may
/// differ. They must be the same elements, or have none in common.
#[op(
    "memref.copy",
    interfaces(MemoryEffects),
    syntax = "$source `,` $target attr-dict `:` type($source) `to` type($target)",
    verify = verify_copy
)]
pub struct Copy {
    source: Operand<AnyMemRef>,
    target: Operand<AnyMemRef>,
}

fn verify_copy(op: Copy<'_>) -> Verdict {
    let (source, target) = (op.source().ty(), op.target().ty());
    verify_same_element(*op, source, target)?;
    ensure!(op, have_compatible_shapes(source, target), "needs '{source}' and '{target}' to have one shape");
    Ok(())
}

/// Asks for an element to be brought into a cache. It changes no value.
///
/// ```mlir
/// memref.prefetch %matrix[%i, %j], read, locality<3>, data : memref<400x400xi32>
/// ```
#[op(
    "memref.prefetch",
    interfaces(MemoryEffects),
    syntax = "$memref `[` $indices `]` `,` custom<Direction>($is_write) `,` `locality` `<` $locality `>` `,`
              custom<Cache>($is_data_cache) attr-dict `:` type($memref)",
    verify = verify_prefetch
)]
pub struct Prefetch {
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Whether the element will be written (`write`), or only read (`read`).
    #[name = "isWrite"]
    is_write: Property<bool>,
    /// How long it should stay in the cache, from 0 for not at all to 3.
    #[name = "localityHint"]
    locality: Property<i32>,
    /// Whether the cache is that of data (`data`), or that of instructions (`instr`).
    #[name = "isDataCache"]
    is_data_cache: Property<bool>,
}

fn verify_prefetch(op: Prefetch<'_>) -> Verdict {
    ensure!(op, (0..=3).contains(&op.locality()), "needs a locality from 0 to 3, not {}", op.locality());
    verify_indices(*op, op.memref().ty(), op.indices())
}

/// Reads one of two keywords as `true` or `false`.
fn parse_choice(p: &mut Parser<'_>, yes: &str, no: &str) -> Parsed<Attribute> {
    let holds = p.eat(yes);
    if holds || p.eat(no) { Ok(holds.into()) } else { Err(p.expected(format_args!("'{yes}' or '{no}'"))) }
}

fn parse_direction(p: &mut Parser<'_>) -> Parsed<Attribute> {
    parse_choice(p, "write", "read")
}

fn print_direction(op: Prefetch<'_>, p: &mut Printer<'_>) {
    p.text(if op.is_write() { "write" } else { "read" });
}

fn parse_cache(p: &mut Parser<'_>) -> Parsed<Attribute> {
    parse_choice(p, "data", "instr")
}

fn print_cache(op: Prefetch<'_>, p: &mut Printer<'_>) {
    p.text(if op.is_data_cache() { "data" } else { "instr" });
}

effects! {
    Load: Read(memref);
    Store: Write(memref);
    Copy: Read(source), Write(target);
    // Without an effect, it would be erased as unused.
    Prefetch: Write(memref);
}
