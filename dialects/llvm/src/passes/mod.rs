//! Lowering other dialects to `llvm`.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//! use isogloss_llvm::passes::LowerToLlvm;
//!
//! let text = "func.func @twice(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }";
//! let mut ir = Ir::parse(&Context::with_linked_dialects()?, text)?;
//! Pipeline::new().with(LowerToLlvm::default()).run(&mut ir)?;
//! assert!(isogloss_llvm::write(ir.root())?.contains("add i8 %0, %0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arith;
mod assertions;
mod c_interface;
mod control;
mod descriptor;
mod floats;
mod functions;
pub mod heap;
mod integers;
mod library_calls;
mod lower;
mod math_library;
mod memref_calls;
pub mod patterns;
mod protocol;
mod special_ops;
mod types;

pub use c_interface::LlvmRequestCWrappers;
pub use descriptor::{Descriptor, DescriptorParts, DescriptorType, UnrankedType, build_index, build_offset};
pub use library_calls::{LibraryCalls, LibraryFunction};
pub use lower::{ConvertArithToLlvm, ConvertCfToLlvm, ConvertFuncToLlvm, ConvertToLlvm, LowerToLlvm};
pub use types::conversion_to_llvm;
