//! The interface of the ops that apply affine maps to their operands.

use isogloss_ir::affine::{AffineMap, IntegerSet};
use isogloss_ir::{Attribute, Ir, Op, OpId, ShortList, Values, interface};

use crate::AppliedMap;

/// What the verifier asks of the operands of a map. See [`Role`](crate::Role).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperandRule {
    /// Any values will do.
    Free,
    /// Any values will do, except that a symbol must not be given a value that is only a valid dimension.
    NoDimensionAsSymbol,
    /// Each operand must be a valid dimension, even that of a symbol.
    Dimensions,
    /// Each dimension must be given a valid dimension, and each symbol a valid symbol.
    DimensionsAndSymbols,
}

/// An op that applies affine maps or integer sets to its operands.
#[interface]
pub trait AppliesMaps<'a> {
    /// Its maps, in the order of their operands.
    fn map_uses(&self) -> ShortList<MapUse<'a>>;

    /// What their operands must be.
    fn operand_rule(&self) -> OperandRule {
        OperandRule::DimensionsAndSymbols
    }
}

#[derive(Clone, Copy, Debug)]
enum Held<'a> {
    Map(&'a AffineMap),
    Set(&'a IntegerSet),
}

/// One map or set of a valid op, and the run of operands that it is applied to.
#[derive(Clone, Copy, Debug)]
pub struct MapUse<'a> {
    op: Op<'a>,
    name: &'static str,
    held: Held<'a>,
    first_operand: usize,
    /// The declared group that is just these operands, in an op that records the sizes of its groups.
    group: Option<usize>,
}

impl<'a> MapUse<'a> {
    /// `map`, which is the attribute `name` of `op`, applied to the operands from `first_operand` on.
    pub fn new(op: Op<'a>, name: &'static str, map: &'a AffineMap, first_operand: usize) -> Self {
        Self { op, name, held: Held::Map(map), first_operand, group: None }
    }

    /// The same for a set, which stands for the map to the expressions of its constraints.
    pub fn of_set(op: Op<'a>, name: &'static str, set: &'a IntegerSet, first_operand: usize) -> Self {
        Self { op, name, held: Held::Set(set), first_operand, group: None }
    }

    /// The same for a map whose operands are the declared `group` of an op that has `operandSegmentSizes`.
    pub fn of_group(op: Op<'a>, name: &'static str, map: &'a AffineMap, group: usize) -> Self {
        Self { group: Some(group), ..Self::new(op, name, map, op.operand_group_range(group).start) }
    }

    /// How many of the operands are dimensions. The others are symbols.
    pub fn dimension_count(self) -> usize {
        match self.held {
            Held::Map(map) => map.dimension_count(),
            Held::Set(set) => set.dimension_count(),
        }
    }

    /// The operands.
    pub fn operands(self) -> Values<'a> {
        let count = match self.held {
            Held::Map(map) => map.input_count(),
            Held::Set(set) => set.input_count(),
        };
        self.op.operands().slice(self.first_operand..self.first_operand + count)
    }

    /// The map, unless it is a set.
    pub fn map(self) -> Option<&'a AffineMap> {
        if let Held::Map(map) = self.held { Some(map) } else { None }
    }

    /// The map with its operands.
    pub fn applied(self) -> AppliedMap {
        let map = match self.held {
            Held::Map(map) => map.clone(),
            Held::Set(set) => set.expressions(),
        };
        AppliedMap::new(map, self.operands().ids())
    }
}

/// Replaces the map of `op` that is at `position` among its [`map_uses`](AppliesMaps::map_uses), and its operands.
///
/// # Panics
/// If `op` has no such map.
pub fn set_map(ir: &mut Ir, op: OpId, position: usize, new: AppliedMap) {
    let old = ir.op(op).cast::<AppliesMapsOp>().expect("the op applies maps").map_uses()[position];
    let attribute = match old.held {
        Held::Map(_) => Attribute::new(new.map),
        Held::Set(set) => Attribute::new(set.with_expressions(&new.map)),
    };
    let name = old.name;
    if let Some(group) = old.group {
        ir.set_operand_group(op, group, &new.operands);
    } else {
        let mut operands = old.op.operands().ids();
        operands.splice(old.first_operand..old.first_operand + old.operands().len(), new.operands);
        ir.set_operands(op, &operands);
    }
    ir.set_attribute(op, name, attribute);
}
