//! Keeping one of each constant, at the top of its function.
//!
//! A constant at the top of the entry block dominates all uses, so equal constants can share one op with no check of
//! dominance. "Its function" is the innermost op around it that may be isolated from above or has
//! [`KeepsConstants`], or else the scope of the rewrite.

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Attribute, BlockId, EditError, InsertPoint, Ir, Op, OpId, OpTrait, Type, ValueId};
use rustc_hash::FxHashMap;

use super::constants::value_of;
use super::make_constant;

/// The trait of an op out of whose regions no constant is hoisted, as suits one whose custom form implies them.
#[derive(Debug)]
pub enum KeepsConstants {}

impl OpTrait for KeepsConstants {}

/// Two constants with the same key can share one op.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The block to whose top it is hoisted.
    home: BlockId,
    dialect: &'static str,
    value: Attribute,
    ty: Type,
}

/// The constants that stand at the top of a block.
pub(crate) struct Constants {
    scope: OpId,
    hoisted: FxHashMap<Key, OpId>,
    /// For each block that has hoisted constants, the last of them.
    last: FxHashMap<BlockId, OpId>,
    /// The block that was last asked about, and where its constants go.
    recent: Option<(BlockId, BlockId)>,
}

impl Constants {
    pub(crate) fn new(scope: OpId) -> Self {
        Self { scope, hoisted: FxHashMap::default(), last: FxHashMap::default(), recent: None }
    }

    pub(super) fn clear(&mut self) {
        self.hoisted.clear();
        self.last.clear();
        self.forget_nesting();
    }

    /// Drops what is cached about the nesting of blocks. It must be called whenever blocks may have moved.
    pub(super) fn forget_nesting(&mut self) {
        self.recent = None;
    }

    /// The block to which constants for `op` are hoisted: the entry of the innermost region around it that may be
    /// isolated.
    fn home(&mut self, op: Op<'_>) -> Option<BlockId> {
        let block = op.block()?.id();
        if self.recent.is_none_or(|(known, _)| known != block) {
            let mut regions = std::iter::successors(op.parent_region(), |region| region.parent().parent_region());
            let is_closed = |op: Op<'_>| {
                op.id() == self.scope || op.might_have_trait::<IsolatedFromAbove>() || op.has_trait::<KeepsConstants>()
            };
            self.recent = Some((block, regions.find(|region| is_closed(region.parent()))?.entry()?.id()));
        }
        self.recent.map(|(_, home)| home)
    }

    /// Moves the constant `op` to the top or, if an equal one is there, replaces it by that. Returns whether it stays.
    pub(crate) fn hoist(&mut self, ir: &mut Ir, op: OpId) -> Result<bool, EditError> {
        let view = ir.op(op);
        let (Some(home), Some(value)) = (self.home(view), value_of(view)) else { return Ok(true) };
        if view.results().len() != 1 {
            return Ok(true);
        }
        let key = Key { home, dialect: view.name().dialect(), value, ty: view.result(0).ty() };
        let kept = *self.hoisted.entry(key).or_insert(op);
        if kept != op {
            ir.replace_op(op, &[ir.op(kept).result(0).id()])?;
            return Ok(false);
        }
        // One that follows the hoisted constants stays where it is, so that a second run edits nothing.
        let in_place = view.block().is_some_and(|block| block.id() == home)
            && view.previous().map(Op::id) == self.last.get(&home).copied();
        if in_place {
            self.last.insert(home, op);
        } else {
            self.last.entry(home).or_insert(op);
            ir.move_op(op, InsertPoint::Start(home))?;
        }
        Ok(true)
    }

    /// A constant for a result of `folded`: one at the top, or else a new one just before it.
    pub(super) fn provide(&mut self, ir: &mut Ir, folded: OpId, value: &Attribute, ty: Type) -> Option<ValueId> {
        let view = ir.op(folded);
        let (home, dialect) = (self.home(view)?, view.name().dialect());
        let known = self.hoisted.get(&Key { home, dialect, value: value.clone(), ty }).and_then(|&op| ir.try_op(op));
        // A pattern may have moved it since it was hoisted.
        let is_available = |known: &Op<'_>| known.block().is_some_and(|b| b.id() == home) && !view.is_before(*known);
        match known.filter(is_available) {
            Some(known) => Some(known.result(0).id()),
            None => make_constant(&mut ir.builder_before(folded), dialect, value, ty),
        }
    }
}
