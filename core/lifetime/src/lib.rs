//! Ownership and lifetime checks for any dialect of isogloss.
//!
//! An op says how it uses its operands, and what its results own, through the interface [`Lifetime`]. [`verify`] then
//! checks each path through a function.
//!
//! ```
//! use isogloss_ir::constraints::AnyType;
//! use isogloss_ir::{Context, Ir, dialect, op};
//! use isogloss_lifetime::{Declaration, Lifetime, Ownership, Rules};
//!
//! #[dialect("file", ops(Open, Close))]
//! pub struct Files;
//!
//! #[op("file.open", interfaces(Lifetime), syntax = "attr-dict `:` type($file)")]
//! pub struct Open { file: Output<AnyType> }
//!
//! impl<'a> Lifetime<'a> for Open<'a> {
//!     fn declare(&self, this: &mut Declaration<'a>) {
//!         this.define(self.file(), Ownership::Owned);
//!     }
//! }
//!
//! #[op("file.close", interfaces(Lifetime), syntax = "$file attr-dict `:` type($file)")]
//! pub struct Close { file: Operand<AnyType> }
//!
//! impl<'a> Lifetime<'a> for Close<'a> {
//!     fn declare(&self, this: &mut Declaration<'a>) {
//!         this.consume(self.file());
//!     }
//! }
//!
//! struct Plain;
//! impl Rules<'_> for Plain {}
//!
//! let text = r#""t.function"() ({
//!     %f = file.open : i32
//!     file.close %f : i32
//!     file.close %f : i32
//!     "t.end"() : () -> ()
//! ^unused:
//!     "t.end"() : () -> ()
//! }) : () -> ()"#;
//! let ir = Ir::parse(&Context::new().with::<Files>()?.allow_unregistered(true), text)?;
//! let errors = isogloss_lifetime::verify(ir.root().children().next().unwrap(), &Plain).unwrap_err();
//! assert!(errors.to_string().starts_with("-:4:5: error: the value is consumed twice"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How it works
//!
//! Everything that has a lifetime, such as an owned value or a borrow, becomes a *resource*. One dataflow analysis then
//! finds which resources are alive at each point. [`Ownership`] and [`Declaration`] define the other terms.
//!
//! What cannot be followed is not checked, so the checker errs toward accepting. That holds for a value of unknown
//! ownership, and for memory whose address escapes. It also holds for what a nested region does to a value from outside
//! it: the op with that region counts as one use of the value, which [may end](Declaration::may_end) it.
//!
//! Each region is checked on its own, in these stages. Each is a module of this crate.
//!
//! | Stage | Does |
//! |---|---|
//! | `body` | Numbers the blocks, and collects the declarations of the ops |
//! | `memory` | Divides declared memory into the parts that ops address |
//! | `ownership` | Finds the ownership of each value, and checks that each use suits it |
//! | `needs` | Finds the lifetimes that must last wherever a value is used |
//! | `steps` | Reduces each op to steps that use, start or end lifetimes |
//! | `dataflow` | Follows the steps along all paths, to find uses after an end, and leaks |
//! | `report`, `trace` | Explain each of those with its cause and a path |
//! | `stack` | Checks that stack allocations are freed in order |

#![forbid(unsafe_code)]

mod body;
mod dataflow;
mod declaration;
mod ends;
mod memory;
mod needs;
mod ownership;
mod report;
mod sets;
mod stack;
mod steps;
mod trace;

pub use declaration::{Access, Declaration, Lifetime, LifetimeOp, Ownership, Rules};
use isogloss_ir::{Op, Verdict};

/// Checks the lifetimes in the regions of `function`, down to the isolated ops in them.
///
/// Structure and dominance must hold there, as they do when a dialect's
/// [`verify_body`](isogloss_ir::Registry::verify_body) hook runs. Blocks that cannot be reached, and graph regions, are
/// not checked.
pub fn verify<'a>(function: Op<'a>, rules: &dyn Rules<'a>) -> Verdict {
    let (regions, captures) = body::find_regions(function);
    let mut report = report::Report::new(rules);
    for region in regions.into_iter().filter(|region| !region.is_graph()) {
        let Some(body) = body::Body::collect(region, rules, &captures) else { continue };
        let mut problem = dataflow::Problem::default();
        let places = memory::Places::find(&body, rules, &mut problem);
        let values = ownership::Values::infer(&body, &places, &mut problem, &mut report);
        steps::write(&body, &values, &places, &mut problem);
        let outcome = problem.solve(&body);
        report.violations(&body, &mut problem, &outcome);
        stack::check(&body, &mut report);
    }
    report.finish()
}
