//! Lowering or raising the ops of some dialects to those of others.
//!
//! A [`Conversion`] says which ops must go, what becomes of each type, and by which patterns. A pattern gets its op as
//! it was, and asks [`Converted`] for the operands and types as they will be. Where converted and unconverted ops meet,
//! the driver puts a `builtin.unrealized_conversion_cast`; those that cancel are erased at the end.
//!
//! A value may become none, one or several, which are called its *parts*. A dialect that offers a [`Lowering`] is taken by
//! the passes that lower whole programs.
//!
//! ```
//! use isogloss_ir::constraints::AnyType;
//! use isogloss_ir::traits::SameType;
//! use isogloss_ir::{Context, Ir, Type, dialect, op};
//! use isogloss_passes::conversion::{Conversion, Converted};
//! use isogloss_passes::rewrite::Rewrite;
//!
//! #[dialect("demo", ops(Double, Add))]
//! pub struct Demo;
//!
//! #[op("demo.double", traits(SameType), syntax = "$x attr-dict `:` type($result)")]
//! pub struct Double { x: Operand<AnyType>, result: Output<AnyType> }
//!
//! #[op("demo.add", traits(SameType), syntax = "$x `,` $y attr-dict `:` type($result)")]
//! pub struct Add { x: Operand<AnyType>, y: Operand<AnyType>, result: Output<AnyType> }
//!
//! fn lower_double(op: Double<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
//!     let x = converted.value(op.x());
//!     Rewrite::replace(move |b| Add::build(b, x, x))
//! }
//!
//! let conversion = Conversion::new()
//!     .types(|ty| Some(if ty == Type::index() { Type::i64() } else { ty }))
//!     .illegal::<Double>()
//!     .with(lower_double)
//!     .retype_dialect("t");
//!
//! let text = r#"
//!     %x = "t.in"() : () -> index
//!     %y = demo.double %x : index
//!     "t.out"(%y) : (index) -> ()"#;
//! let mut ir = Ir::parse(&Context::new().with::<Demo>()?.allow_unregistered(true), text)?;
//! let module = ir.root().id();
//! conversion.apply(&mut ir, module)?;
//! assert!(ir.to_string().contains("%1 = demo.add %0, %0 : i64\n  \"t.out\"(%1) : (i64) -> ()"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod casts;
mod converted;
mod declare;
mod driver;
mod editor;
mod groups;
mod lowering;
mod retype;
mod target;
mod types;

pub use casts::{ReconcileUnrealizedCasts, reconcile_casts};
pub use converted::Converted;
pub use lowering::Lowering;
pub use target::Conversion;
pub use types::{Refusal, TypeConverter};
