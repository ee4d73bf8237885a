//! MLIR's `vector` dialect for isogloss: values that hold several numbers, and their way to and from memory.
//!
//! ```
//! use isogloss_arith::ops::Constant;
//! use isogloss_ir::types::VectorType;
//! use isogloss_ir::{Context, Ir, Type};
//! use isogloss_vector::VectorDialect;
//! use isogloss_vector::attributes::CombiningKind;
//! use isogloss_vector::ops::{Broadcast, Extract, Reduction};
//!
//! let mut ir = Ir::new(&Context::new().with::<VectorDialect>()?);
//! let b = &mut ir.builder_at_end();
//! let one = Constant::integer(b, Type::i32(), 1);
//! let ones = Broadcast::build(b, one, Type::new(VectorType::new([2, 4], Type::i32())));
//! let row = Extract::at(b, ones, &[1.into()]);
//! Reduction::build(b, CombiningKind::Add, row, None);
//! assert!(ir.to_string().contains("%2 = vector.reduction <add>, %1 : vector<4xi32> into i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
mod interpret;
pub mod ops;
pub mod passes;
mod semantics;
pub mod types;

use ops::*;

/// Vectors of any number of dimensions: making them, reordering and combining their elements, and moving them to and from
/// memory. The ops of `arith` and `math` compute on them, element by element.
///
/// The page "Vectors" of the reference says how they are run, simplified and lowered.
#[isogloss_ir::dialect(
    "vector",
    ops(
        BitCast,
        Broadcast,
        CompressStore,
        ConstantMask,
        Contract,
        CreateMask,
        Deinterleave,
        ExpandLoad,
        Extract,
        ExtractStridedSlice,
        Fma,
        FromElements,
        Gather,
        Insert,
        InsertStridedSlice,
        Interleave,
        Load,
        Mask,
        MaskedLoad,
        MaskedStore,
        MultiReduction,
        OuterProduct,
        Print,
        Reduction,
        ScalableExtract,
        ScalableInsert,
        Scan,
        Scatter,
        ShapeCast,
        Shuffle,
        Step,
        Store,
        ToElements,
        TransferRead,
        TransferWrite,
        Transpose,
        TypeCast,
        VScale,
        Yield
    ),
    enums(attributes::CombiningKind, attributes::IteratorType, attributes::Punctuation),
    requires(
        isogloss_arith::ArithDialect,
        isogloss_memref::MemRefDialect,
        isogloss_scf::ScfDialect,
        isogloss_ub::UbDialect
    ),
    register = register
)]
pub struct VectorDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    interpret::register(registry);
    passes::register(registry);
}
