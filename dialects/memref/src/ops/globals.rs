//! Buffers that live as long as the program.

use isogloss_ir::attributes::{DenseElements, ResourceElements, SparseElements};
use isogloss_ir::define::{FlatSymbol, SymbolName};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{Mergeable, Pure, Symbol};
use isogloss_ir::types::{MemRefType, TensorType};
use isogloss_ir::{Attribute, Parsed, Parser, Printer, Text, Type, Verdict, bail, ensure, op};
use isogloss_shaped::{Strides, has_static_shape, is_contiguous, sizes_of};

use super::verify_alignment;
use crate::types::StaticMemRef;

/// Defines or declares a buffer that lives as long as the program.
///
/// ```mlir
/// memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>
/// memref.global @scratch : memref<64xf32> = uninitialized
/// memref.global @defined_elsewhere : memref<i64>
/// ```
#[op(
    "memref.global",
    traits(Symbol),
    syntax = "($sym_visibility^)? (`constant` $is_constant^)? $sym_name `:` custom<Contents>($ty, $initial_value)
              attr-dict",
    verify = verify_global
)]
pub struct Global {
    sym_name: Property<SymbolName>,
    sym_visibility: Option<Property<Text>>,
    /// A memref of static shape.
    #[name = "type"]
    ty: Property<Type>,
    /// The elements, as a tensor, or `unit` if they have no values at first. Without it, the op is a declaration.
    initial_value: Option<Property<Attribute>>,
    /// Whether the elements are never written.
    #[name = "constant"]
    is_constant: Flag,
    /// A power of two, in bytes, that the address of the buffer is a multiple of.
    alignment: Option<Property<i64>>,
}

/// The most bytes that sparse elements are expanded to.
const SPARSE_LIMIT: usize = 1 << 30;

impl Global<'_> {
    /// Whether its elements lie in row-major order from the start of the buffer. Only such a global can be run or lowered.
    pub(crate) fn is_row_major(self) -> bool {
        is_contiguous(self.ty()) && Strides::of(self.ty()).is_some_and(|layout| layout.offset == Some(0))
    }

    /// The initial value as dense elements, whichever way it is written. It is `None` if there is none, if it is of
    /// strings, if it names a resource that the file lacks, or if it is sparse and would fill more than 1 GiB.
    pub fn dense_value(self) -> Option<DenseElements> {
        let value = self.initial_value()?;
        if let Some(elements) = value.get::<ResourceElements>() {
            return DenseElements::from_le_bytes(value.ty()?, elements.resource().blob()?.bytes().to_vec()).ok();
        }
        match value.get::<SparseElements>() {
            Some(sparse) => densify(sparse, value.ty()?),
            None => value.get().cloned(),
        }
    }
}

fn densify(sparse: &SparseElements, ty: Type) -> Option<DenseElements> {
    let values = sparse.values().get::<DenseElements>()?;
    let stored = values.as_le_bytes();
    let element_size = if values.is_splat() { stored.len() } else { stored.len().checked_div(values.len() as usize)? };
    let count = usize::try_from(ty.shape()?.element_count()?).ok()?;
    let mut bytes = vec![0; count.checked_mul(element_size).filter(|&size| size <= SPARSE_LIMIT)?];
    let sizes = sizes_of(ty);
    let mut coordinates = sparse.indices().scalars();
    for value in stored.chunks(element_size.max(1)).cycle().take(values.len() as usize) {
        let mut position = 0;
        for &size in &sizes {
            position = position * size? + coordinates.next()?.as_i64()?;
        }
        let start = usize::try_from(position).ok()? * element_size;
        bytes.get_mut(start..start + element_size)?.copy_from_slice(value);
    }
    DenseElements::from_le_bytes(ty, bytes).ok()
}

/// The tensor type of the initial value of a global of type `ty`, if that is a memref of static shape.
fn contents_type(ty: Type) -> Option<Type> {
    let memref = ty.get::<MemRefType>().filter(|_| has_static_shape(ty))?;
    Type::try_new(TensorType::ranked(memref.shape()?.dimensions(), memref.element())).ok()
}

fn parse_contents(p: &mut Parser<'_>) -> Parsed<(Attribute, Option<Attribute>)> {
    let start = p.offset();
    let ty = p.ty()?;
    if !p.eat("=") {
        return Ok((ty.into(), None));
    }
    if p.eat("uninitialized") {
        return Ok((ty.into(), Some(Attribute::UNIT)));
    }
    let Some(tensor) = contents_type(ty) else {
        return Err(p.error_at(start, "expected a memref of static shape whose elements a tensor can hold"));
    };
    Ok((ty.into(), Some(p.attribute_of(tensor)?)))
}

fn print_contents(op: Global<'_>, p: &mut Printer<'_>) {
    p.print(op.ty());
    match op.initial_value() {
        Some(value) if value.is_unit() => p.text(" = uninitialized"),
        Some(value) => p.text(" = ").attribute_without_type(value),
        None => p,
    };
}

fn verify_global(op: Global<'_>) -> Verdict {
    let ty = op.ty();
    ensure!(op, ty.is::<MemRefType>() && has_static_shape(ty), "needs a memref of static shape, not '{ty}'");
    verify_alignment(*op, op.alignment())?;
    let Some(value) = op.initial_value().filter(|value| !value.is_unit()) else { return Ok(()) };
    // An attribute of a dialect may be elements too.
    let may_be_elements = value.is_elements() || value.dialect().is_some_and(|dialect| dialect != "builtin");
    ensure!(op, may_be_elements, "needs elements or `uninitialized` as its initial value, not {value}");
    if let Some(given) = value.ty().filter(|_| value.is_elements()) {
        let fits = given.is::<TensorType>() && given.shape() == ty.shape();
        ensure!(op, fits && given.element_or_self() == ty.element_or_self(), "cannot fill a '{ty}' with a '{given}'");
    }
    Ok(())
}

/// Gives the buffer of a `memref.global`.
#[op(
    "memref.get_global",
    traits(Mergeable, Pure),
    syntax = "$global `:` type($result) attr-dict",
    verify_symbols = verify_reference
)]
pub struct GetGlobal {
    #[name = "name"]
    global: Property<FlatSymbol>,
    result: Output<StaticMemRef>,
}

fn verify_reference<'a>(op: GetGlobal<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(symbol) = tables.require(*op, op.global())? else { return Ok(()) };
    if !symbol.is::<Global>() {
        bail!(op, "refers to {}, which is not a 'memref.global'", op.global());
    }
    let Some(global) = symbol.cast_checked::<Global>() else { return Ok(()) };
    let (given, declared) = (op.result().ty(), global.ty());
    ensure!(op, given == declared, "gives a '{given}', but {} is a '{declared}'", op.global());
    Ok(())
}
