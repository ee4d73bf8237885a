//! Lowering to the `arc` dialect.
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
mod body;
mod builtins;
mod exclusivity;
mod layout;
mod memory;
mod module;

use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostic, Diagnostics, InsertPoint, Ir, Mapping, Op, OpId, Verdict};
use isogloss_passes::{Run, pass};

use crate::attributes::{CURRENT_RULES, STAGE};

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

/// Why an op has no counterpart.
#[derive(Clone)]
struct Refusal(String);

type Lowered<T = ()> = Result<T, Refusal>;

impl Refusal {
    fn at(self, op: Op<'_>) -> Diagnostic {
        op.error(format_args!("cannot be converted: {}", self.0))
    }
}

macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::passes::Refusal(format!($($message)*))) };
}
use refuse;

fn is_sil(op: Op<'_>) -> bool {
    op.name().as_str().starts_with("sil.")
}

fn convert(_: &ConvertSilToArc, run: &mut Run<'_>) -> Verdict {
    let (mut modules, mut errors, mut walk) = (Vec::new(), Diagnostics::new(), run.root().walk());
    while let Some(op) = walk.next() {
        if is_sil(op) {
            walk.skip_regions();
            if !op.parent().is_some_and(Op::has_trait::<SymbolTable>) {
                errors.push(Refusal("it stands neither in a module nor in a 'sil.func'".into()).at(op));
            }
        } else if op.has_trait::<SymbolTable>() {
            errors.record(module::lower(op).map(|lowered| modules.push((op.id(), lowered))));
        }
    }
    // Nothing changes unless all can.
    errors.into_verdict()?;
    for (module, lowered) in modules {
        run.count(ConvertSilToArc::PROMOTED_SLOTS, lowered.promoted_slots);
        run.count(ConvertSilToArc::UNUSED_FUNCTIONS, lowered.unused_functions);
        replace_contents(run, module, &lowered).map_err(|why| run.op(module).error(why))?;
    }
    Ok(())
}

fn replace_contents(ir: &mut Ir, module: OpId, lowered: &module::Output) -> Result<(), isogloss_ir::EditError> {
    let old: Vec<OpId> = ir.op(module).children().filter(|&op| is_sil(op)).map(Op::id).collect();
    for &(origin, function) in &lowered.functions {
        ir.import_op(lowered.ir.op(function), InsertPoint::Before(origin), &mut Mapping::new())?;
    }
    ir.remove_attribute(module, STAGE);
    ir.remove_attribute(module, CURRENT_RULES);
    ir.erase_ops(&old)
}
