//! The `arc` dialect: its heap, the soundness of its passes, and their behaviour on large inputs.

mod heap;
mod large;
mod programs;
mod soundness;

use isogloss::Ir;
use isogloss::passes::{PassRegistry, Report};

/// Runs `passes`, verifying after each.
#[track_caller]
fn transform(ir: &mut Ir, passes: &str) -> Report {
    let pipeline = PassRegistry::linked().unwrap().parse_pipeline(ir.context(), &format!("any({passes})")).unwrap();
    pipeline.run(ir).unwrap_or_else(|why| panic!("{passes}: {why}"))
}
