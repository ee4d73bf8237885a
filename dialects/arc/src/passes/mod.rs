//! The optimiser and its late inverse; with the feature `llvm`, raising from the `llvm` dialect and lowering to it.
//!
//! ```
//! use isogloss_arc::passes::{Expand, Optimize};
//! use isogloss_ir::Context;
//! use isogloss_passes::Pipeline;
//!
//! let pipeline = Pipeline::new().with(Optimize::default()).with(Expand::default().return_three(true));
//! let context = Context::new().with::<isogloss_arc::ArcDialect>()?;
//! let report = pipeline.run(&mut isogloss_ir::Ir::parse(&context, "arc.global @g 1")?)?;
//! assert_eq!(report.count(Optimize::NULLS), 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod expand;
mod optimize;
mod queries;

pub use expand::Expand;
pub use optimize::Optimize;

#[cfg(feature = "llvm")]
pub use crate::llvm::{ConvertArcToLlvm, ConvertLlvmToArc};
