//! The passes that print what the analyses find.

use isogloss_ir::{Block, Op, OpId, Verdict};
use isogloss_passes::{Pass, Run, pass};

use super::{without_code, without_ptx};
use crate::analysis::{Barriers, Convergence, SideEffects, Uniformity};
use crate::ops::{Call, Func, Instruction, Special};

pass! {
    /// Prints the blocks that hold a barrier.
    pub struct PrintBarriers("ptx-print-barriers", Op("ptx.module"), print_barriers) {}
    without_target = |_, root| Some(without_ptx::<PrintBarriers>(root));
}

pass! {
    /// Prints the blocks that call a function which can observe side effects.
    pub struct PrintSideEffects("ptx-print-side-effects", Op("ptx.module"), print_side_effects) {}
    without_target = |_, root| Some(without_ptx::<PrintSideEffects>(root));
}

pass! {
    /// Prints which threads run each block, and which values and branches are the same for all of them.
    pub struct PrintUniformity("ptx-print-uniformity", Op("ptx.module"), print_uniformity) {}
    without_target = |_, root| Some(without_ptx::<PrintUniformity>(root));
}

fn print_barriers(_: &PrintBarriers, run: &mut Run<'_>) -> Verdict {
    let barriers = run.analysis::<Barriers>();
    print_blocks::<PrintBarriers>(run, |block| list(block, barriers.in_block(block.id())))
}

fn print_side_effects(_: &PrintSideEffects, run: &mut Run<'_>) -> Verdict {
    let effects = run.analysis::<SideEffects>();
    print_blocks::<PrintSideEffects>(run, |block| list(block, effects.in_block(block.id())))
}

fn print_uniformity(_: &PrintUniformity, run: &mut Run<'_>) -> Verdict {
    let uniformity = run.analysis::<Uniformity>();
    let word = |is_uniform: bool| if is_uniform { "uniform" } else { "divergent" };
    let words = |values: isogloss_ir::Values<'_>| {
        values.map(|value| word(uniformity.is_uniform(value.id()))).collect::<Vec<_>>().join(", ")
    };
    print_blocks::<PrintUniformity>(run, |block| {
        let mut lines = vec![String::from(match uniformity.convergence(block) {
            Convergence::Convergent => "convergent",
            Convergence::EarlyExit => "convergent but for early exits",
            Convergence::Divergent => "divergent",
        })];
        if !block.arguments().is_empty() {
            lines.push(format!("arguments: {}", words(block.arguments())));
        }
        for op in block.ops() {
            if !op.results().is_empty() {
                lines.push(format!("{}: {}", name(op), words(op.results())));
            } else if op.successors().len() > 1 {
                lines.push(format!("{}: {}", name(op), word(!uniformity.has_divergent_branch(block.id()))));
            }
        }
        Some(lines.join("\n  "))
    })
}

/// Prints `@function ^bb0: text` for each block that `describe` has a text for.
fn print_blocks<P: Pass>(run: &mut Run<'_>, describe: impl Fn(Block<'_>) -> Option<String>) -> Verdict {
    if let Some(warning) = without_code::<P>(run.root()) {
        run.report(warning);
    }
    let mut lines = Vec::new();
    for function in run.root().children().filter_map(Op::cast::<Func>) {
        for (number, block) in function.body().blocks().enumerate() {
            lines.extend(describe(block).map(|text| format!("@{} ^bb{number}: {text}", function.sym_name())));
        }
    }
    for line in lines {
        run.print(line);
    }
    Ok(())
}

/// The names of `ops`, which are in `block`. `None` if there are none.
fn list(block: Block<'_>, ops: impl Iterator<Item = OpId>) -> Option<String> {
    let ir = block.parent()?.ir();
    Some(ops.map(|op| name(ir.op(op))).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

/// A short name for `op`, with its line if it has one.
fn name(op: Op<'_>) -> String {
    let name = if let Some(instruction) = op.cast::<Instruction>() {
        format!("{}{}", instruction.opcode(), instruction.modifiers())
    } else if let Some(special) = op.cast::<Special>() {
        special.register().to_string()
    } else if let Some(callee) = op.cast::<Call>().and_then(Call::callee) {
        format!("call {callee}")
    } else {
        op.name().as_str().trim_start_matches("ptx.").to_owned()
    };
    match op.location().position() {
        Some(position) => format!("{name} (line {})", position.line()),
        None => name,
    }
}
