//! The optimiser, and the pass that prepares its output for lowering. With the feature `llvm`, also raising from the
//! `llvm` dialect and lowering to it.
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
//!
//! ```
//! # #[cfg(feature = "llvm")] {
//! use isogloss_arc::passes::{ConvertArcToLlvm, ConvertLlvmToArc};
//! use isogloss_ir::{Context, Source};
//! use isogloss_passes::Pipeline;
//!
//! let text = "declare void @swift_release(ptr)
//!             define void @drop(ptr %x) { call void @swift_release(ptr %x)  ret void }";
//! let mut ir = isogloss_llvm::read(&Context::with_linked_dialects()?, &Source::new("drop.ll", text))?.into_ir();
//! Pipeline::new().with(ConvertLlvmToArc::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("arc.release %arg0"));
//! Pipeline::new().with(ConvertArcToLlvm::default()).run(&mut ir)?;
//! assert!(isogloss_llvm::write(ir.root())?.contains("call void @swift_release("));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod expand;
mod optimize;
mod queries;
mod return_three;

pub use expand::Expand;
pub use optimize::Optimize;

#[cfg(feature = "llvm")]
pub use crate::llvm::{ConvertArcToLlvm, ConvertLlvmToArc};
