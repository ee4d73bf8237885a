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
use isogloss_ir::{Diagnostic, Op};
use isogloss_passes::Pass;
pub use print::{PrintBarriers, PrintSideEffects, PrintUniformity};

use crate::ops::Func;

fn nothing_to_look_at<P: Pass>(op: Op<'_>, why: &str) -> Diagnostic {
    Diagnostic::warning(op.location().clone(), format_args!("'{}' has nothing to look at: {why}", P::NAME))
}

/// The warning for input in which the pass `P` finds no `ptx.module`.
fn without_ptx<P: Pass>(root: Op<'_>) -> Diagnostic {
    nothing_to_look_at::<P>(root, "it was given no PTX")
}

/// The warning for `module` if it has no code.
fn without_code<P: Pass>(module: Op<'_>) -> Option<Diagnostic> {
    let has_code = module.children().filter_map(Op::cast::<Func>).any(|function| !function.body().is_empty());
    (!has_code).then(|| nothing_to_look_at::<P>(module, "this PTX defines no kernel and no function"))
}
