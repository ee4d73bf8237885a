//! The lowering of ops on memrefs to loops, and the rewriting of named ops as generic ones.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_linalg::passes::ConvertLinalgToLoops;
//! use isogloss_passes::Pipeline;
//!
//! let text = "%m = memref.alloc() : memref<8xi32>
//!             %one = arith.constant 1 : i32
//!             linalg.fill ins(%one : i32) outs(%m : memref<8xi32>)";
//! let mut ir = Ir::parse(&Context::with_linked_dialects()?, text)?;
//! Pipeline::new().with(ConvertLinalgToLoops::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("memref.store %c1_i32, %alloc[%arg0] : memref<8xi32>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fold;
mod generalize;
mod loops;
mod patterns;
mod softmax;

pub use generalize::LinalgGeneralizeNamedOps;
use isogloss_ir::{OpDef, OpName, Registry};
use isogloss_passes::Inlining;
use isogloss_passes::conversion::Lowering;
use isogloss_passes::rewrite::{ConstantMaker, Patterns, make_constant};
pub use loops::{ConvertLinalgToAffineLoops, ConvertLinalgToLoops, ConvertLinalgToParallelLoops};

use crate::Structured;
use crate::ops::{Broadcast, Transpose};

pub(crate) fn register(registry: &mut Registry) {
    let structured: Vec<OpName> = registry.ops().filter(|name| name.interface::<dyn Structured>().is_some()).collect();
    let patterns = Patterns::new()
        .with_for_each(structured, patterns::simplify_structured)
        .with(patterns::transpose_of_transpose)
        .with(patterns::broadcast_of_broadcast)
        .with_for_each([Broadcast::op_name(), Transpose::op_name()], patterns::rearranged_fill)
        .with(patterns::extract_of_fill);
    registry.provide(patterns).provide(Inlining::all());
    registry.provide(ConstantMaker::new(|b, value, ty| make_constant(b, "arith", value, ty)));
    registry.provide(Lowering::new().with_pass(ConvertLinalgToLoops::default()));
}
