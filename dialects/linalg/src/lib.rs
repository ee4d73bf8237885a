//! MLIR's `linalg` dialect for isogloss: loop nests over whole arrays, such as matrix products and convolutions.
//!
//! ```
//! use isogloss_ir::{Context, Ir, Type};
//! use isogloss_linalg::LinalgDialect;
//! use isogloss_linalg::ops::{Named, NamedKind};
//! use isogloss_tensor::ops::Empty;
//!
//! let mut ir = Ir::new(&Context::new().with::<LinalgDialect>()?);
//! let b = &mut ir.builder_at_end();
//! let matrix = Empty::create(b, &[4.into(), 4.into()], Type::f32());
//! let vector = Empty::create(b, &[4.into()], Type::f32());
//! Named::builder(NamedKind::Matvec, &[matrix, vector], vector).try_build(b)?;
//! assert!(Named::builder(NamedKind::Matvec, &[vector, vector], vector).try_build(b).is_err());
//! assert!(ir.to_string().contains("%2 = linalg.matvec ins(%0, %1 : tensor<4x4xf32>, tensor<4xf32>) outs(%1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
mod formula;
mod interpret;
pub mod ops;
pub mod passes;
mod structured;
pub mod types;

use isogloss_ir::{Attribute, Identifier, Op, Registry, Verdict, ensure};
use ops::*;
pub use structured::{Structured, StructuredOp};

/// Loop nests over whole arrays, such as matrix products and convolutions.
///
/// Most ops are *structured*. Such an op runs its body once for each point of a nest of loops. An affine map for each
/// operand gives the indices of the element that the body gets, and the body yields a new element for each output. An
/// op writes memrefs in place. On tensors, it returns a new tensor for each output.
///
/// A *named* op stands for one formula, such as `matvec(A, x): y[m] += A[m, k] * x[k]`. Its custom form leaves out the
/// body. In a formula:
///
/// - The parentheses list the inputs. The output is on the left.
/// - Each index is a loop. Those that the output lacks are reductions. A formula without indices works element by
///   element at any rank, and an input of rank 0 stands for all elements.
/// - `+=`, `max=` and `min=` combine the right side with the old element. They first convert each input to the output's
///   element type, as `cast` does. `umax=` and `umin=` read integers as unsigned.
/// - `sd`, `sh` and `sw` are the entries of the property `strides`, and `dd`, `dh` and `dw` those of `dilations`.
/// - On `i1`, `+` is "or" and `*` is "and".
///
/// [Linear algebra](../reference/linalg.md) says how the ops are run, simplified and lowered.
#[isogloss_ir::dialect(
    "linalg",
    ops(
        Broadcast, Contract, Elementwise, Generic, Index, Map, Pack, Reduce, Softmax, Transpose, Unpack,
        WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform, Yield
    ),
    enums(
        attributes::BinaryFn, attributes::ElementwiseKind, attributes::IteratorType, attributes::TernaryFn,
        attributes::TypeFn, attributes::UnaryFn
    ),
    requires(
        isogloss_affine::AffineDialect,
        isogloss_arith::ArithDialect,
        isogloss_math::MathDialect,
        isogloss_memref::MemRefDialect,
        isogloss_scf::ScfDialect,
        isogloss_tensor::TensorDialect
    ),
    register = register
)]
pub struct LinalgDialect;

/// The attribute in which MLIR caches the maps of a named op, and which its generic form shows. It is never added here.
const CACHED_MAPS: &str = "linalg.memoized_indexing_maps";

fn register(registry: &mut Registry) {
    for kind in NamedKind::ALL {
        registry.op_named(kind.op_name());
    }
    registry.verify_attribute(verify_attribute).carry("complex");
    passes::register(registry);
}

fn verify_attribute(op: Op<'_>, name: Identifier, _: &Attribute) -> Verdict {
    ensure!(op, name.as_str() == CACHED_MAPS, "has the attribute `{name}`, which the dialect 'linalg' does not define");
    Ok(())
}
