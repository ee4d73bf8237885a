//! Folds, patterns, and the drivers that apply them.
//!
//! A pattern is a function from the view of an op to an optional [`Rewrite`]. It reads the IR through views; the
//! rewrite keeps ids, and edits once the views are gone. So a pattern that does not match has changed nothing.
//!
//! ```
//! use isogloss_ir::constraints::SignlessInteger;
//! use isogloss_ir::traits::{Pure, SameType};
//! use isogloss_ir::{Context, Ir, Registry, dialect, op};
//! use isogloss_passes::rewrite::{Fold, Folded, Known, Patterns, Rewrite};
//! use isogloss_passes::{Canonicalize, Pipeline};
//!
//! #[dialect("demo", ops(Neg, Sub), register = register)]
//! pub struct Demo;
//!
//! fn register(registry: &mut Registry) {
//!     // The patterns that a dialect provides are those of `canonicalize`.
//!     registry.provide(Patterns::new().with(negated_difference));
//! }
//!
//! #[op("demo.neg", traits(Pure, SameType), interfaces(Fold), syntax = "$x attr-dict `:` type($result)")]
//! pub struct Neg { x: Operand<SignlessInteger>, result: Output<SignlessInteger> }
//!
//! #[op("demo.sub", traits(Pure, SameType), syntax = "$x `,` $y attr-dict `:` type($result)")]
//! pub struct Sub { x: Operand<SignlessInteger>, y: Operand<SignlessInteger>, result: Output<SignlessInteger> }
//!
//! /// -(-x) = x
//! impl<'a> Fold<'a> for Neg<'a> {
//!     fn fold(&self, _: Known<'_>) -> Option<Folded> {
//!         Some(self.x().defined_by::<Neg>()?.x().into())
//!     }
//! }
//!
//! /// -(x - y) = y - x
//! fn negated_difference(neg: Neg<'_>) -> Option<Rewrite> {
//!     let sub = neg.x().defined_by::<Sub>()?;
//!     let (x, y) = (sub.x().id(), sub.y().id());
//!     Rewrite::replace(move |b| Sub::build(b, y, x))
//! }
//!
//! let text = r#"
//!     %in:2 = "t.in"() : () -> (i32, i32)
//!     %d = demo.sub %in#0, %in#1 : i32
//!     %n = demo.neg %d : i32
//!     "t.out"(%n) : (i32) -> ()"#;
//! let mut ir = Ir::parse(&Context::new().with::<Demo>()?.allow_unregistered(true), text)?;
//! Pipeline::new().with(Canonicalize::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("%1 = demo.sub %0#1, %0#0 : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod branches;
mod carried;
mod constants;
mod dead;
mod driver;
mod edit;
mod equivalence;
mod fold;
mod hoist;
mod merge;
mod origin;
mod outline;
mod patterns;
mod predicated;
mod regions;
mod rewriter;

pub use constants::{ConstantMaker, checked_constant_of, constant_of, make_constant};
pub(crate) use dead::{EffectLevel, erase_unreachable_blocks, is_structural};
pub use dead::{is_dead, is_removable};
pub(crate) use edit::{Outcome, ValueIds};
pub use edit::{Replacement, Rewrite};
pub(crate) use equivalence::{are_equivalent, hash_op};
pub use fold::{Fold, FoldOp, FoldResult, Folded, Known, fold};
pub(crate) use hoist::Constants;
pub use hoist::KeepsConstants;
pub use origin::OriginAttributes;
pub(crate) use origin::{significant_attributes, with_origin_of};
pub use outline::{Outliner, outline_region};
pub use patterns::Patterns;
pub use predicated::PredicatedRegions;
pub use regions::{inline_block, is_defined_directly_in, rebuild, replace_each, uses_own_result};
pub use rewriter::{RegionSimplification, RewriteCounts, RewriteError, Rewriter};
