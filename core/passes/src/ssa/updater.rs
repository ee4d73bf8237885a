//! SSA updating for a pass.
//!
//! Each original value is treated as a variable: its definitions are writes, and its uses are reads. They are sorted by
//! block and position, a use that follows a definition in its block takes that, and [`joins`](super::joins) answers the
//! rest.

use std::cmp::Ordering;

use isogloss_ir::cfg::NodeIndex;
use isogloss_ir::{Ir, Op, OpId, Region, RegionId, Value, ValueId};
use rustc_hash::FxHashMap;

use super::joins::{Def, Joins};
use super::{SsaError, Variable};
use crate::analysis::forest::Forest;

/// Gives values more definitions in one region, and makes each use there take the latest one.
///
/// A use in a nested region counts as a use by the op around it. Uses outside the region, and in blocks that cannot be
/// reached, stay as they are.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::ssa::SsaUpdater;
///
/// let text = r#"
///     "t.function"() ({
///     ^entry(%object: i64):
///       %moved = "t.relocate"(%object) : (i64) -> i64
///       "t.return"(%object) : (i64) -> ()
///     }) : () -> ()"#;
/// let mut ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let body = ir.root().children().next().unwrap().region(0);
/// let relocate = body.ops().next().unwrap();
/// let (moved, last) = (relocate.result(0).id(), relocate.next().unwrap().id());
///
/// let mut updater = SsaUpdater::new(body.id());
/// updater.define(relocate.operand(0).id(), moved);
/// updater.finish(&mut ir)?;
/// assert_eq!(ir.op(last).operand(0).id(), moved);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SsaUpdater {
    region: RegionId,
    variables: Vec<Redefined>,
    /// The position in `variables` of each original.
    numbers: FxHashMap<ValueId, usize>,
}

/// A value with its further definitions.
#[derive(Clone, Debug)]
struct Redefined {
    original: ValueId,
    definitions: Vec<ValueId>,
}

/// A use or a definition, at an op directly in a block of the region or at the start of that block.
#[derive(Clone, Copy)]
struct Access<'a> {
    block: NodeIndex,
    op: Option<Op<'a>>,
    kind: AccessKind,
}

#[derive(Clone, Copy)]
enum AccessKind {
    Use(OpId, usize),
    Definition(ValueId),
}

impl Access<'_> {
    /// The order of execution in a block. An op uses before it defines.
    fn compare(&self, other: &Self) -> Ordering {
        let by_op = match self.op.zip(other.op) {
            Some((first, second)) => second.is_before(first).cmp(&first.is_before(second)),
            None => self.op.is_some().cmp(&other.op.is_some()),
        };
        let defines = |access: &Self| matches!(access.kind, AccessKind::Definition(_));
        self.block.cmp(&other.block).then(by_op).then(defines(self).cmp(&defines(other)))
    }
}

impl SsaUpdater {
    /// An updater for the uses in `region`.
    pub fn new(region: RegionId) -> Self {
        Self { region, variables: Vec::new(), numbers: FxHashMap::default() }
    }

    /// Lets `definition` take over from `original` wherever it is the latest of their definitions to have run.
    ///
    /// `definition` is an argument of a block of the region, or a result of an op in one; that op's own operands see
    /// the definition before. `original` may be from outside the region, and need not dominate its uses any more.
    pub fn define(&mut self, original: ValueId, definition: ValueId) -> &mut Self {
        let number = *self.numbers.entry(original).or_insert_with(|| {
            self.variables.push(Redefined { original, definitions: Vec::new() });
            self.variables.len() - 1
        });
        self.variables[number].definitions.push(definition);
        self
    }

    /// Rewrites the uses, and returns the block arguments that this added, each with its original. If it fails, nothing
    /// has changed.
    ///
    /// # Panics
    /// If a definition has another type than its original, or is not directly in the region.
    #[track_caller]
    pub fn finish(self, ir: &mut Ir) -> Result<Vec<(ValueId, ValueId)>, SsaError> {
        let mut joins = Joins::new(self.region);
        let forest = joins.dominators(ir)?;
        // Each use as its op and position, and the definition that it is to take.
        let mut uses = Vec::new();
        let mut wanted = Vec::new();
        let mut defs = FxHashMap::default();
        for Redefined { original, definitions } in &self.variables {
            let variable = joins.declare(ir.value(*original).ty());
            let accesses = accesses(ir.region(self.region), &forest, ir.value(*original), definitions);
            for in_block in accesses.chunk_by(|a, b| a.block == b.block) {
                let block = forest.block(in_block[0].block);
                let mut at_start = None;
                let mut written = None;
                for access in in_block {
                    match access.kind {
                        AccessKind::Definition(value) => {
                            written = Some(*defs.entry(value).or_insert_with(|| joins.add(Def::Value(value))));
                        }
                        AccessKind::Use(op, position) => {
                            uses.push((op, position));
                            wanted.push(match written {
                                Some(def) => def,
                                None => *at_start.get_or_insert_with(|| joins.read(variable, block)),
                            });
                        }
                    }
                }
                if let Some(def) = written {
                    joins.write(variable, block, def);
                }
            }
        }
        let arguments = joins.materialize(ir, &forest, &wanted, None, |ir, read, value| {
            let (op, position) = uses[read];
            if ir.op(op).operand(position).id() != value {
                ir.set_operand(op, position, value);
            }
        })?;
        let original = |variable: Variable| self.variables[variable.0].original;
        Ok(arguments.into_iter().map(|(variable, argument)| (original(variable), argument)).collect())
    }
}

/// The definitions and uses of `original` in the reachable blocks of `region`, sorted.
#[track_caller]
fn accesses<'a>(region: Region<'a>, forest: &Forest, original: Value<'a>, definitions: &[ValueId]) -> Vec<Access<'a>> {
    let is_direct = |value: Value<'a>| value.block().and_then(|block| block.region()) == Some(region);
    let defined = |value: Value<'a>| {
        let block = forest.node(value.block()?.id())?;
        Some(Access { block, op: value.defining_op(), kind: AccessKind::Definition(value.id()) })
    };
    let mut accesses = Vec::new();
    if is_direct(original) {
        accesses.extend(defined(original));
    } else if let Some(entry) = forest.nodes().next() {
        // A value from outside counts as defined at the start of the entry block.
        accesses.push(Access { block: entry, op: None, kind: AccessKind::Definition(original.id()) });
    }
    for definition in definitions.iter().map(|&definition| region.ir().value(definition)) {
        assert!(is_direct(definition), "{definition:?} is not defined directly in the region that is updated");
        assert!(definition.ty() == original.ty(), "{definition:?} has another type than its original");
        accesses.extend(defined(definition));
    }
    for used in original.uses() {
        let mut outward = std::iter::once(used.op()).chain(used.op().ancestors());
        if let Some(op) = outward.find(|op| op.parent_region() == Some(region))
            && let Some(block) = op.block().and_then(|block| forest.node(block.id()))
        {
            accesses.push(Access { block, op: Some(op), kind: AccessKind::Use(used.op().id(), used.position()) });
        }
    }
    accesses.sort_by(Access::compare);
    accesses
}
