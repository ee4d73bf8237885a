//! The check of barriers, and the passes that print the [analyses](crate::analysis).
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//! use isogloss_ptx::passes::CheckBarriers;
//!
//! let text = r#"
//!     ptx.module <"8.0", sm_80> {
//!       ptx.func kernel @k <()> {
//!         %thread = ptx.special tid.x : i32
//!         %is_first = ptx.setp<eq.u32>(%thread, 0) : (i32) -> i1
//!         ptx.bar<sync>(0) if %is_first : () -> ()
//!         ptx.bar<sync>(0) : () -> ()
//!         ptx.ret
//!       }
//!     }"#;
//! let mut ir = Ir::parse(&Context::new().with::<isogloss_ptx::PtxDialect>()?, text)?;
//! let report = Pipeline::new().with(CheckBarriers::default()).run(&mut ir)?;
//! assert_eq!(report.count(CheckBarriers::DIVERGENT), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check_barriers;
mod print;
mod source_lines;

pub use check_barriers::CheckBarriers;
pub use print::{PrintBarriers, PrintSideEffects, PrintUniformity};
