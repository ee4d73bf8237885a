//! `--simplify-cfg`: taking needless steps out of the control-flow graph.
//!
//! The pass is a fixed series of sweeps over each region, and each sweep takes linear time. Only branches that are
//! [`Mergeable`] are given other successors. The blocks that are left in a row are for `canonicalize` to merge.

mod arguments;
mod bypass;
mod conditions;
mod duplicate;
mod speculate;

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::Mergeable;
use isogloss_ir::{Op, RegionId, Verdict};

use crate::analysis::Loops;
use crate::memory::timeline::own_regions;
use crate::rewrite::{erase_unreachable_blocks, significant_attributes};
use crate::{Run, pass};

/// How often jumps are threaded. Each time, an edge gets past one more block.
const THREADING_ROUNDS: usize = 3;

pass! {
    /// Threads jumps past blocks that are empty or whose way out is known, decides tests that repeat an earlier one,
    /// replaces block arguments that always get one value, and hoists cheap ops out of short conditional arms.
    pub struct SimplifyCfg("simplify-cfg", Bodies, simplify_cfg) {
        /// Whether a short test at the top of a loop is copied before the loop, so that the loop ends with it.
        rotate_loops: bool = false,
    }
    statistics {
        /// Block arguments replaced.
        ARGUMENTS = "num-arguments",
        /// Edges that were led past a block, and branches that were decided.
        THREADED = "num-threaded",
    }
    replaces_values = true;
}

fn simplify_cfg(pass: &SimplifyCfg, run: &mut Run<'_>) -> Verdict {
    let regions = own_regions(run.root()).into_iter().filter(|region| region.blocks().nth(1).is_some());
    let regions: Vec<RegionId> = regions.map(Into::into).collect();
    let (mut replaced, mut threaded) = (0, 0);
    for &region in &regions {
        if run.try_region(region).is_none() {
            continue;
        }
        erase_unreachable_blocks(run, region)?;
        threaded += conditions::decide_repeated_tests(run, region)?;
        for _ in 0..THREADING_ROUNDS {
            replaced += arguments::replace_constant_arguments(run, region);
            threaded += bypass::bypass_empty_blocks(run, region)?;
            let count = duplicate::thread_jumps(run, region)?;
            threaded += count;
            if count == 0 {
                break;
            }
        }
        if speculate::hoist_short_arms(run, region)? > 0 {
            threaded += bypass::bypass_empty_blocks(run, region)?;
        }
    }
    if pass.rotate_loops && !regions.is_empty() {
        // A sweep changes only the blocks of its own region, so the loops of the others stay right.
        let loops = Loops::new(run.root());
        for region in regions {
            if run.try_region(region).is_some() {
                threaded += duplicate::rotate_loops(run, region, &loops)?;
            }
        }
    }
    run.count(SimplifyCfg::ARGUMENTS, replaced);
    run.count(SimplifyCfg::THREADED, threaded);
    Ok(())
}

/// `op` as a branch whose edges may be led elsewhere, with other operands.
fn as_plain_branch(op: Op<'_>) -> Option<BranchOp<'_>> {
    let branch = op.cast::<BranchOp>().filter(|op| op.has_trait::<Mergeable>() && op.results().is_empty())?;
    let only_passes = |position| branch.forwarding(position).is_some() && branch.produced(position) == 0;
    (0..op.successors().len()).all(only_passes).then_some(branch)
}

/// Whether `op` only goes to its one successor. One with an attribute may say how to compile a loop.
fn is_plain_jump(op: Op<'_>) -> bool {
    op.successors().len() == 1
        && significant_attributes(op).next().is_none()
        && op.explicit_properties().next().is_none()
        && as_plain_branch(op).is_some_and(|branch| branch.forwarded(0).len() == op.operands().len())
}
