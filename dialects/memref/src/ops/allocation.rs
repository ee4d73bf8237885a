//! Making buffers, and ending their lives.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::StridedLayout;
use isogloss_ir::constraints::{AnyMemRef, AnyType, Index};
use isogloss_ir::interfaces::{KnownConstants, MemoryEffects, RegionBranch, RegionEdge};
use isogloss_ir::traits::{HasParent, NoRegionArguments, Pure, RecursiveEffects, ReturnLike, SymbolTable, Terminator};
use isogloss_ir::{Op, OpState, Parsed, Parser, Printer, RegionStyle, Type, Values, Verdict, counted, ensure, op};

use super::{
    effects, name_after_op, verify_alignment, verify_dynamic_sizes, verify_identity_layout, verify_same_element,
    verify_same_space,
};
use crate::types::{FlatMemRef, RankedMemRef, layout_of};

/// Allocates a buffer on the heap. Its elements have no values until they are written.
///
/// ```mlir
/// %matrix = memref.alloc(%rows) {alignment = 64} : memref<?x8xf32>
/// ```
#[op(
    "memref.alloc",
    interfaces(MemoryEffects),
    syntax = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)",
    verify = verify_alloc,
    names = name_after_op
)]
pub struct Alloc {
    /// The size of each dimension that is `?` in the type.
    dynamic_sizes: Vec<Operand<Index>>,
    /// The symbols of the layout. Those of `strided<..>` are the offset and the strides that are `?`, in that order.
    symbols: Vec<Operand<Index>>,
    /// A power of two, in bytes, that the address of the buffer is a multiple of.
    alignment: Option<Property<i64>>,
    memref: Output<RankedMemRef>,
}

fn verify_alloc(op: Alloc<'_>) -> Verdict {
    verify_alignment(*op, op.alignment())?;
    verify_operands(*op, op.memref().ty(), op.dynamic_sizes(), op.symbols())
}

/// Allocates a buffer on the stack. It lives until the innermost `memref.alloca_scope`, function, or iteration of a
/// structured loop around the op ends.
#[op(
    "memref.alloca",
    interfaces(MemoryEffects),
    syntax = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)",
    verify = verify_alloca,
    names = name_after_op
)]
pub struct Alloca {
    /// The size of each dimension that is `?` in the type.
    dynamic_sizes: Vec<Operand<Index>>,
    /// The symbols of the layout, as for `memref.alloc`.
    symbols: Vec<Operand<Index>>,
    /// A power of two, in bytes, that the address of the buffer is a multiple of.
    alignment: Option<Property<i64>>,
    memref: Output<RankedMemRef>,
}

fn verify_alloca(op: Alloca<'_>) -> Verdict {
    // Any op with regions but a module may have a stack frame.
    let has_frame = op.parent().is_none() || op.ancestors().any(|outer| !outer.has_trait::<SymbolTable>());
    ensure!(op, has_frame, "must be in a function, or in another op that ends the life of its buffer");
    verify_alignment(*op, op.alignment())?;
    verify_operands(*op, op.memref().ty(), op.dynamic_sizes(), op.symbols())
}

/// The number of symbols in the layout of `memref`; `None` for the layout of a dialect.
fn symbol_count(memref: Type) -> Option<usize> {
    let Some(layout) = layout_of(memref) else { return Some(0) };
    match layout.get::<StridedLayout>() {
        Some(strided) => Some(strided.strides().chain([strided.offset()]).filter(Option::is_none).count()),
        None => layout.get().map(AffineMap::symbol_count),
    }
}

fn verify_operands(op: Op<'_>, memref: Type, sizes: Values<'_>, symbols: Values<'_>) -> Verdict {
    verify_dynamic_sizes(op, memref, sizes.len())?;
    let given = symbols.len();
    let needed = symbol_count(memref).unwrap_or(given);
    ensure!(op, given == needed, "needs {} for the layout of '{memref}', not {given}", counted(needed, "symbol"));
    Ok(())
}

/// Frees a buffer of `memref.alloc`, and gives one of another size that starts with the same elements.
#[op(
    "memref.realloc",
    interfaces(MemoryEffects),
    syntax = "$source (`(` $dynamic_size^ `)`)? attr-dict `:` type($source) `to` type($result)",
    verify = verify_realloc
)]
pub struct Realloc {
    source: Operand<FlatMemRef>,
    /// The new size, if that is `?` in the type.
    dynamic_size: Option<Operand<Index>>,
    /// A power of two, in bytes, that the address of the new buffer is a multiple of.
    alignment: Option<Property<i64>>,
    result: Output<FlatMemRef>,
}

fn verify_realloc(op: Realloc<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    verify_alignment(*op, op.alignment())?;
    verify_identity_layout(*op, source)?;
    verify_identity_layout(*op, result)?;
    verify_same_space(*op, source, result)?;
    verify_same_element(*op, source, result)?;
    verify_dynamic_sizes(*op, result, usize::from(op.dynamic_size().is_some()))
}

/// Frees a buffer of `memref.alloc` or `memref.realloc`.
#[op("memref.dealloc", interfaces(MemoryEffects), syntax = "$memref attr-dict `:` type($memref)")]
pub struct Dealloc {
    memref: Operand<AnyMemRef>,
}

effects! {
    Alloc: Allocate(memref);
    Alloca: Allocate(memref);
    Realloc: Read(source), Free(source), Allocate(result);
    Dealloc: Free(memref);
}

/// Runs its body once, and then frees the buffers of the `memref.alloca` ops in it.
///
/// ```mlir
/// %sum = memref.alloca_scope -> (f32) {
///   %scratch = memref.alloca(%n) : memref<?xf32>
///   %total = func.call @work(%scratch) : (memref<?xf32>) -> f32
///   memref.alloca_scope.return %total : f32
/// }
/// ```
#[op(
    "memref.alloca_scope",
    traits(RecursiveEffects, NoRegionArguments),
    interfaces(RegionBranch),
    terminator = AllocaScopeReturn,
    parse = parse_scope,
    print = print_scope
)]
pub struct AllocaScope {
    returned: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

impl<'a> RegionBranch<'a> for AllocaScope<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        if source == **self {
            visit(RegionEdge::new(source, Some(self.body())));
        } else {
            visit(RegionEdge::new(source, None).forwarding(0, self.returned()));
        }
    }
}

fn parse_scope(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("->") {
        state.add_results(p.result_types()?.iter().copied());
    }
    state.add_regions([p.region(&[])?]);
    p.attributes(state)
}

fn print_scope(op: AllocaScope<'_>, p: &mut Printer<'_>) {
    // MLIR prints two spaces after the name.
    p.text(" ");
    if !op.returned().is_empty() {
        p.text(" -> (").list(op.returned().types()).text(")");
    }
    p.text(" ").region(op.body(), RegionStyle::new().hide_terminator()).attributes(*op, &[]);
}

/// Ends the body of a `memref.alloca_scope`, and gives its results.
#[op(
    "memref.alloca_scope.return",
    traits(Terminator, HasParent<AllocaScope>, ReturnLike, Pure),
    syntax = "attr-dict ($values^ `:` type($values))?"
)]
pub struct AllocaScopeReturn {
    values: Vec<Operand<AnyType>>,
}
