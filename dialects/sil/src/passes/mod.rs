//! Lowering to the `arc` dialect.
//!
//! It is a conversion in which a value becomes a list of *words*: integers and references. The functions of a module are
//! lowered in parallel. Each first has its types completed, then one pattern runs on each instruction, and at last its
//! stack slots become SSA values.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//! use isogloss_sil::passes::ConvertSilToArc;
//!
//! let text = "
//! module attributes {sil.current_rules} {
//!   sil.declare class Node
//!   sil.func ossa @share : !sil.function<thin (guaranteed !sil.named<Node>) -> (owned !sil.named<Node>)> {
//!   ^bb0(%node: !sil.named<Node>):
//!     %copy = sil.copy_value %node : !sil.named<Node> -> !sil.named<Node>
//!     sil.return %copy : !sil.named<Node>
//!   }
//! }";
//! let mut ir = Ir::parse(&Context::with_linked_dialects()?, text)?;
//! Pipeline::new().with(ConvertSilToArc::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("arc.retain %arg0 : !arc.ref\n    return %arg0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aggregates;
mod builtins;
mod control;
mod exclusivity;
mod function;
mod layout;
mod memory;
mod module;
mod objects;
mod prepare;
mod slots;

use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostic, Diagnostics, Ir, Op, OpId, Verdict};
use isogloss_passes::conversion::{Lowering, Refusal};
use isogloss_passes::{Run, pass};

pass! {
    /// Lowers classes, structs, tuples, enums, integers, stack slots, direct calls and branches from the `sil` dialect
    /// to `arc`, `func`, `arith` and `cf`. Ownership becomes retains and releases.
    pub struct ConvertSilToArc("convert-sil-to-arc", SymbolTables, convert);
    statistics {
        /// Stack slots that became SSA values.
        PROMOTED_SLOTS = "num-promoted-slots",
        /// Functions that were left out, because only this module could use them and it does not.
        UNUSED_FUNCTIONS = "num-unused-functions",
    }
}

/// What `--lower-to-llvm` does with this dialect.
pub(crate) fn lowering() -> Lowering {
    Lowering::new().with_pass(ConvertSilToArc::default())
}

type Lowered<T = ()> = Result<T, Refusal>;

/// Returns a [`Refusal`] with this message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err(isogloss_passes::conversion::Refusal::new(format_args!($($message)*))) };
}
use refuse;

/// Whether `op` is one of these instructions.
macro_rules! is_any {
    ($op:expr, $($name:ident)|+) => { $($op.is::<crate::ops::$name>())||+ };
}
use is_any;

/// The error that the conversion itself would give for `op`.
fn refused(op: Op<'_>, why: impl std::fmt::Display) -> Diagnostic {
    op.error(format_args!("cannot be converted: {why}"))
}

fn is_sil(op: Op<'_>) -> bool {
    op.name().dialect() == "sil"
}

fn convert(_: &ConvertSilToArc, run: &mut Run<'_>) -> Verdict {
    let mut modules: Vec<OpId> = Vec::new();
    let mut errors = Diagnostics::new();
    let mut walk = run.root().walk();
    while let Some(op) = walk.next() {
        if is_sil(op) {
            walk.skip_regions();
            if !op.parent().is_some_and(Op::has_trait::<SymbolTable>) {
                errors.push(refused(op, "it stands neither in a module nor in a 'sil.func'"));
            }
        } else if op.has_trait::<SymbolTable>() {
            modules.push(op.id());
        }
    }
    // A conversion is never rolled back, so it works on a copy: nothing changes unless all can.
    let mut copy = Ir::clone(run);
    for module in modules {
        match module::lower(&mut copy, module) {
            Ok(counts) => {
                run.count(ConvertSilToArc::PROMOTED_SLOTS, counts.promoted_slots);
                run.count(ConvertSilToArc::UNUSED_FUNCTIONS, counts.unused_functions);
            }
            Err(found) => errors.extend(found),
        }
    }
    errors.into_verdict()?;
    **run = copy;
    Ok(())
}
