//! Lowering globals, to nested arrays.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::symbols::Visibility;
use isogloss_ir::{Attribute, Sign, Type};
use isogloss_llvm::attributes::{Linkage, Zero};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::DescriptorType;
use isogloss_llvm::types::{ArrayType, address_space};
use isogloss_passes::conversion::{Conversion, Converted, Refusal};
use isogloss_passes::rewrite::Rewrite;

use super::allocation::natural_bound;
use crate::ops::{GetGlobal, Global};

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(global).with(reference)
}

/// The initial value of `global`, for a global of LLVM whose elements have the type `element`.
fn lowered_value(global: Global<'_>, element: Type) -> Option<Attribute> {
    if global.initial_value()?.is_unit() || global.ty().shape()?.element_count() == Some(0) {
        return Some(Attribute::new(Zero));
    }
    let mut elements = global.dense_value()?;
    if elements.ty().element_or_self() != element {
        // An integer loses its signedness, and an index, which has 64 bits until now, may lose some of them.
        let width = element.integer_width()?;
        let narrow =
            |index: Attribute| Some(Attribute::from_bits(element, index.as_integer()?.resize(width, Sign::Signed)));
        let stored = if elements.is_splat() { 1 } else { usize::MAX };
        let narrowed: Vec<Attribute> = elements.scalars().take(stored).map(narrow).collect::<Option<_>>()?;
        elements = DenseElements::new(elements.ty().with_element(element).ok()?, narrowed).ok()?;
    }
    if global.ty().shape()?.rank() == 0 { elements.scalar(0) } else { Some(Attribute::new(elements)) }
}

fn global(op: Global<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let memref = DescriptorType::of(op.ty(), converted)?;
    if !op.is_row_major() {
        return converted.refuse("its elements are not in row-major order");
    }
    let mut ty = memref.element();
    for size in memref.static_sizes().iter().rev().flatten() {
        ty = converted.accept(Type::try_new(ArrayType::new(size.cast_unsigned(), ty)).map_err(Refusal::from))?;
    }
    let value = lowered_value(op, memref.element());
    if value.is_none() && op.initial_value().is_some() {
        return converted.refuse("its initial value cannot be read as numbers");
    }
    let is_local = value.is_some() && op.visibility() != Visibility::Public;
    let linkage = if is_local { Linkage::Private } else { Linkage::External };
    let alignment = op.alignment().map(|bytes| bytes.max(natural_bound(op.ty().element_or_self())));
    let (name, is_constant) = (op.sym_name().clone(), op.is_constant());
    let space = i32::try_from(address_space(memref.pointer())?).ok()?;
    Rewrite::replace(move |b| {
        let global = llvm::Global::declare(b, name, ty, linkage);
        llvm::Global::set_value(b, global, value);
        llvm::Global::set_is_constant(b, global, is_constant);
        llvm::Global::set_alignment(b, global, alignment);
        llvm::Global::set_addr_space(b, global, space);
        global
    })
}

fn reference(op: GetGlobal<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (ty, symbol) = (DescriptorType::of(op.result().ty(), converted)?, op.global().clone());
    Rewrite::replace(move |b| {
        let address = llvm::AddressOf::build(b, symbol, ty.pointer());
        super::views::row_major_view(b, &ty, [address; 2], &[])
    })
}
