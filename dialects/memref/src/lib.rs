//! MLIR's `memref` dialect for isogloss: buffers of any rank, and views of them.
//!
//! ```
//! use isogloss_ir::{Context, Ir, Type};
//! use isogloss_memref::MemRefDialect;
//! use isogloss_memref::ops::{Alloc, SubView};
//! use isogloss_shaped::OwnedSlice;
//!
//! let context = Context::new().with::<MemRefDialect>()?;
//! let mut ir = Ir::new(&context);
//! let b = &mut ir.builder_at_end();
//! let matrix = Alloc::build(b, &[], &[], Type::parse(&context, "memref<4x8xf32>")?);
//! let corner = OwnedSlice {
//!     offsets: vec![2.into(), 4.into()],
//!     sizes: vec![2.into(), 4.into()],
//!     strides: vec![1.into(), 1.into()],
//! };
//! let view = SubView::infer(b, matrix, &corner).expect("the matrix has strides");
//! assert_eq!(ir.value(view).ty().to_string(), "memref<2x4xf32, strided<[8, 1], offset: 20>>");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod interpret;
pub mod ops;
pub mod passes;
pub mod types;

/// Buffers of any rank: allocating them, reading and writing their elements, and viewing them with other shapes.
#[isogloss_ir::dialect(
    "memref",
    ops(
        ops::Alloc, ops::Alloca, ops::AllocaScope, ops::AllocaScopeReturn, ops::AssumeAlignment, ops::AtomicRmw,
        ops::AtomicYield, ops::Cast, ops::CollapseShape, ops::Copy, ops::Dealloc, ops::Dim, ops::DistinctObjects,
        ops::DmaStart, ops::DmaWait, ops::ExpandShape, ops::ExtractAlignedPointerAsIndex, ops::ExtractStridedMetadata,
        ops::GenericAtomicRmw, ops::GetGlobal, ops::Global, ops::Load, ops::MemorySpaceCast, ops::Prefetch, ops::Rank,
        ops::Realloc, ops::ReinterpretCast, ops::Reshape, ops::Store, ops::SubView, ops::Transpose, ops::View
    ),
    requires(isogloss_arith::ArithDialect, isogloss_ub::UbDialect),
    register = register
)]
pub struct MemRefDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    interpret::register(registry);
    passes::register(registry);
}
