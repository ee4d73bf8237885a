//! Moving a release from the head of a join into its predecessors, where it cancels a retain.
//!
//! On each edge into the join, the release meets a retain of its object, turns out to be of null, or is copied. It
//! moves only if at least as many retains go as copies are made. It passes only ops without effects on its way out of
//! the join, and nothing that can release or test lies between a retain that it cancels and the branch.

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
    /// It cancels this retain.
    Meets(OpId),
    /// It is copied, to release this object there.
    Stays(ValueId, InsertPoint),
    /// Its object is null there, so it does nothing.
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
    let release = Counting::of(join.ops().find(|&op| !has_no_effect(op))?)?;
    if release.is_retain || release.count != 1 {
        return None;
    }
    let mut ways = Vec::new();
    for edge in join.incoming() {
        ways.push(way_through(edge.op().cast()?, release, join, summaries)?);
    }
    let met = ways.iter().filter(|way| matches!(way, Way::Meets(_))).count();
    let copied = ways.iter().filter(|way| matches!(way, Way::Stays(..))).count();
    (met >= copied.max(1)).then(|| (release.op.id(), ways))
}

/// What becomes of `release` if it moves before `branch`; `None` if it cannot.
fn way_through<'a>(
    branch: BranchOp<'a>,
    release: Counting<'a>,
    join: Block<'a>,
    summaries: &Summaries<'_>,
) -> Option<Way> {
    if branch.successors().len() != 1 || !has_no_effect(*branch) || branch.block() == Some(join) {
        return None;
    }
    let object = incoming_object(release, join, branch)?;
    for op in std::iter::successors(branch.previous(), |op| op.previous()).take(SEARCH_LIMIT) {
        if summaries.influence(op) != Influence::None {
            break;
        }
        // A release has an influence, so this can only be a retain.
        if let Some(retain) = Counting::of(op)
            && retain.root() == root(object)
            && retain.family == release.family
            && retain.count == 1
            && !op.is_used()
        {
            return Some(Way::Meets(op.id()));
        }
    }
    if is_null(object) {
        return Some(Way::Null);
    }
    Object::accepts(object.ty()).then(|| Way::Stays(object.id(), InsertPoint::Before(branch.id())))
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
