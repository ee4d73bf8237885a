//! The kinds of edit, in the order in which they are tried, and where each applies.

use std::collections::HashSet;

use isogloss_ir::define::{Arity, FieldKind};
use isogloss_ir::traits::{ConstantLike, Terminator};
use isogloss_ir::{Block, Op, Region, Text};

use super::edits::Edit;
use super::signatures::function_type;
use super::values::Substitute;

pub(super) struct Step {
    pub(super) name: &'static str,
    /// Lists the edits under a root, in the order in which they are to be made.
    pub(super) list: fn(Op<'_>) -> Vec<Edit>,
}

/// Those that can remove most come first.
pub(super) const STEPS: [Step; 15] = [
    Step { name: "erasing functions", list: unused_symbols },
    Step { name: "erasing ops", list: |root| erasures(root, Substitute::Constant(0), |_| true) },
    Step { name: "erasing functions", list: unused_symbols },
    Step { name: "erasing blocks", list: blocks_without_predecessors },
    Step { name: "returning early", list: early_exits },
    Step { name: "merging blocks", list: edges },
    Step { name: "replacing ops by their regions", list: unwrappings },
    Step { name: "replacing values by arguments", list: |root| erasures(root, Substitute::Argument, Op::is_used) },
    Step { name: "replacing values by earlier ones", list: |root| erasures(root, Substitute::Earlier, Op::is_used) },
    Step {
        name: "replacing values by constants",
        list: |root| erasures(root, Substitute::Constant(1), is_used_computation),
    },
    Step {
        name: "replacing values by new arguments",
        list: |root| erasures(root, Substitute::NewArgument, is_used_computation),
    },
    Step { name: "emptying regions", list: regions },
    Step { name: "erasing operands and results", list: operands_and_results },
    Step { name: "erasing arguments", list: unused_arguments },
    Step { name: "erasing attributes", list: attributes },
];

fn is_used_computation(op: Op<'_>) -> bool {
    op.is_used() && !op.has_trait::<ConstantLike>()
}

fn blocks(root: Op<'_>) -> impl Iterator<Item = Block<'_>> {
    root.walk().flat_map(Op::regions).flat_map(Region::blocks)
}

fn unused_symbols(root: Op<'_>) -> Vec<Edit> {
    let mut used: HashSet<Text> = HashSet::new();
    for op in root.walk() {
        op.visit_symbol_refs(|symbol| used.extend(symbol.nested().chain([symbol.root()]).cloned()));
    }
    let unused = root.walk().skip(1).filter(|op| op.symbol_name().is_some_and(|name| !used.contains(name)));
    unused.map(|op| Edit::EraseOp(op.id(), Substitute::Constant(0))).collect()
}

fn erasures<'a>(root: Op<'a>, substitute: Substitute, is_wanted: fn(Op<'a>) -> bool) -> Vec<Edit> {
    let may_go = |op: Op<'_>| op.symbol_name().is_none() && !op.has_trait::<Terminator>() && op.successors().len() == 0;
    let ops = root.walk().skip(1).filter(|&op| may_go(op) && is_wanted(op));
    let mut edits: Vec<_> = ops.map(|op| Edit::EraseOp(op.id(), substitute)).collect();
    // With its users gone first, an op needs no substitute.
    edits.reverse();
    edits
}

fn blocks_without_predecessors(root: Op<'_>) -> Vec<Edit> {
    let unused = blocks(root).filter(|block| !block.is_entry() && block.incoming().next().is_none());
    unused.map(|block| Edit::EraseBlock(block.id())).collect()
}

fn early_exits(root: Op<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for region in root.walk().flat_map(Op::regions) {
        let last_ops = region.blocks().filter_map(Block::last_op);
        let is_exit = |op: &Op<'_>| op.successors().len() == 0 && op.results().is_empty() && !op.has_regions();
        let Some(exit) = last_ops.clone().find(is_exit) else { continue };
        let branches = last_ops.filter(|op| op.successors().len() > 0).rev();
        edits.extend(branches.map(|branch| Edit::ExitEarly { branch: branch.id(), exit: exit.id() }));
    }
    edits
}

fn edges(root: Op<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for branch in root.walk() {
        edits.extend((0..branch.successors().len()).map(|successor| Edit::TakeEdge { branch: branch.id(), successor }));
    }
    edits
}

fn unwrappings(root: Op<'_>) -> Vec<Edit> {
    let ops = root.walk().skip(1).filter(|&op| function_type(op).is_none());
    ops.flat_map(Op::regions).filter_map(Region::single_block).map(|block| Edit::Unwrap(block.id())).collect()
}

fn regions(root: Op<'_>) -> Vec<Edit> {
    let regions = root.walk().skip(1).flat_map(Op::regions).filter(|region| !region.is_empty());
    regions.map(|region| Edit::EmptyRegion(region.id())).collect()
}

fn operands_and_results(root: Op<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for op in root.walk() {
        // From the back, so that an edit does not change the positions in the next.
        if let Some(signature) = function_type(op) {
            edits.extend(
                (0..signature.results().len()).rev().map(|position| Edit::EraseResult { function: op.id(), position }),
            );
        }
        let mut fields = op.name().description().fields();
        let may_vary = fields.any(|field| matches!(field.kind(), FieldKind::Operand(_)) && field.arity() != Arity::One);
        if may_vary || !op.name().is_registered() {
            edits.extend((0..op.operands().len()).rev().map(|position| Edit::EraseOperand { op: op.id(), position }));
        }
    }
    edits
}

fn unused_arguments(root: Op<'_>) -> Vec<Edit> {
    let unused = blocks(root).flat_map(Block::arguments).filter(|argument| !argument.is_used());
    unused.map(|argument| Edit::EraseArgument(argument.id())).collect()
}

fn attributes(root: Op<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for op in root.walk() {
        for (name, _) in op.explicit_properties().chain(op.discardable_attributes().iter()) {
            edits.push(Edit::EraseAttribute(op.id(), name));
        }
        if !op.name().is_registered() && op.is_property_set(0) {
            edits.push(Edit::EraseProperties(op.id()));
        }
    }
    edits
}
