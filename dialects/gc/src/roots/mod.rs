//! Placing roots and checking them, and how the ops of any dialect take part in that.
//!
//! The passes are in [`passes`](crate::passes). This module has the checker as a function, and the interface
//! [`PointerRole`].
//!
//! ```
//! use isogloss_gc::attributes::Collector;
//! use isogloss_gc::passes::PlaceRoots;
//! use isogloss_gc::roots::check_roots;
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//!
//! let text = "
//!     func.func @first(%object: !gc.ptr<tracked>) -> i64 {
//!       gc.safepoint
//!       %first = gc.load %object : !gc.ptr<tracked> -> i64
//!       return %first : i64
//!     }";
//! let context = Context::new().with::<isogloss_func::FuncDialect>()?.with::<isogloss_gc::GcDialect>()?;
//! let mut ir = Ir::parse(&context, text)?;
//! assert!(check_roots(ir.root(), Collector::Marking).is_ok());
//! assert!(check_roots(ir.root(), Collector::Moving).is_err());
//!
//! Pipeline::new().with(PlaceRoots::default().moving(true)).run(&mut ir)?;
//! assert!(check_roots(ir.root(), Collector::Moving).is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod barriers;
pub(crate) mod check;
mod epochs;
pub(crate) mod flow;
pub(crate) mod place;
mod role;
pub(crate) mod shapes;
pub(crate) mod survey;

pub use check::check_roots;
pub use role::{PointerRole, PointerRoleOp, Role};
