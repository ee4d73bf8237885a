//! Moving a release from the head of a join to the ways into it, where most of those end in a retain of its object.

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Definition, EditError, InsertPoint, OpId, RegionId, Value, ValueId};
use isogloss_passes::Run;

use super::Optimize;
use super::edit::{imitate, recount};
use super::summary::Summaries;
use crate::interfaces::Influence;
use crate::passes::queries::{Counting, has_no_effect, is_null, root};
use crate::types::Object;

/// How far from the end of a block a retain is looked for.
const SEARCH_LIMIT: usize = 64;
/// How many releases may move out of one block at a time.
const RELEASE_LIMIT: usize = 8;

/// What becomes of the release on one way into its block.
enum Way {
    Meets(OpId),
    Stays(ValueId, InsertPoint),
    Null,
}

/// Returns whether anything changed.
pub(super) fn apply(run: &mut Run<'_>, summaries: &Summaries<'_>, region: RegionId) -> Result<bool, EditError> {
    let joins = run.region(region).blocks().filter(|block| block.incoming().nth(1).is_some());
    let mut hoisted = 0;
    for join in joins.map(Block::id).collect::<Vec<BlockId>>() {
        for _ in 0..RELEASE_LIMIT {
            let Some((release, ways)) = ways_into(run.block(join), summaries) else { break };
            for way in ways {
                match way {
                    Way::Meets(retain) => recount(run, retain, -1)?,
                    Way::Stays(object, point) => imitate(run, release, object, point),
                    Way::Null => {}
                }
            }
            recount(run, release, -1)?;
            hoisted += 1;
        }
    }
    run.count(Optimize::HOISTED, hoisted);
    Ok(hoisted > 0)
}

/// The release at the head of `join`, if moving it leaves fewer ops.
fn ways_into(join: Block<'_>, summaries: &Summaries<'_>) -> Option<(OpId, Vec<Way>)> {
    let release =
        Counting::of(join.ops().find(|&op| !has_no_effect(op))?).filter(|op| !op.is_retain && op.count == 1)?;
    let ways = join.incoming().map(|edge| {
        let branch =
            edge.op().cast::<BranchOp>().filter(|branch| branch.successors().len() == 1 && has_no_effect(**branch))?;
        let object = incoming_object(release, join, branch).filter(|_| branch.block() != Some(join))?;
        let earlier = std::iter::successors(branch.previous(), |op| op.previous()).take(SEARCH_LIMIT);
        let mut retains = earlier.take_while(|&op| summaries.influence(op) == Influence::None).filter_map(Counting::of);
        let is_match = |retain: &Counting<'_>| {
            retain.root() == root(object)
                && retain.family == release.family
                && retain.count == 1
                && !retain.op.is_used()
        };
        match retains.find(is_match) {
            Some(retain) => Some(Way::Meets(retain.op.id())),
            None if is_null(object) => Some(Way::Null),
            None => Object::accepts(object.ty()).then(|| Way::Stays(object.id(), InsertPoint::Before(branch.id()))),
        }
    });
    let ways: Vec<Way> = ways.collect::<Option<_>>()?;
    let met = ways.iter().filter(|way| matches!(way, Way::Meets(_))).count();
    let copied = ways.iter().filter(|way| matches!(way, Way::Stays(..))).count();
    (met >= copied.max(1)).then(|| (release.op.id(), ways))
}

/// The object of `release` as it is known at `branch`.
fn incoming_object<'a>(release: Counting<'a>, join: Block<'a>, branch: BranchOp<'a>) -> Option<Value<'a>> {
    let is_early = |value: &Value<'a>| value.block() != Some(join) && value.defining_op() != Some(*branch);
    match release.root().definition() {
        Definition::Argument(block, position) if block == join => {
            branch.forwarded(0).get(position.checked_sub(branch.produced(0))?)
        }
        _ => [release.op.operand(0), release.root()].into_iter().find(is_early),
    }
}
