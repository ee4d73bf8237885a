//! SSA construction for a front end.
//!
//! A read that follows a write in the same block gets the written value at once. Any other cannot be answered until all
//! branches exist, so it gets the result of a detached op as a placeholder. At the end, [`joins`](super::joins) finds
//! what each placeholder stands for.

use std::fmt;

use isogloss_ir::{BlockId, Builder, InsertPoint, Ir, OpId, OpName, OpState, RegionId, Type, ValueId};
use rustc_hash::FxHashMap;

use super::current::CurrentValues;
use super::joins::{Def, DefIndex, Joins};
use super::materialize::MakeUndefined;
use super::{SsaError, Variable};

/// Lets a front end read and write variables while it fills the blocks of one region.
///
/// The accesses in one block must come in their order. The blocks can be filled in any order, and branches can be
/// added at any time before [`finish`](Self::finish), with no operands for the variables.
///
/// ```
/// use isogloss_ir::constraints::AnyType;
/// use isogloss_ir::traits::Terminator;
/// use isogloss_ir::{Context, InsertPoint, Ir, Type, op};
/// use isogloss_passes::ssa::SsaBuilder;
///
/// #[op("demo.jump", traits(Terminator))]
/// pub struct Jump { #[operands(arguments)] target: Successor, arguments: Vec<Operand<AnyType>> }
///
/// let text = r#""t.function"() ({ ^entry(%x: i32): ^again: %y = "t.next"(%x) : (i32) -> i32 }) : () -> ()"#;
/// let mut ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let body = ir.root().children().next().unwrap().region(0);
/// let (entry, next) = (body.entry().unwrap().id(), body.ops().next().unwrap());
/// let (again, x, y, next) = (next.block().unwrap().id(), next.operand(0).id(), next.result(0).id(), next.id());
///
/// // v = x; loop { v = next(v) }
/// let mut ssa = SsaBuilder::new(body.id());
/// let v = ssa.declare(Type::i32());
/// ssa.write(&ir, v, entry, x);
/// Jump::build(&mut ir.builder(InsertPoint::End(entry)), again, &[]);
/// let current = ssa.read(&mut ir, v, again);
/// ir.set_operand(next, 0, current);
/// ssa.write(&ir, v, again, y);
/// Jump::build(&mut ir.builder(InsertPoint::End(again)), again, &[]);
/// ssa.finish(&mut ir)?;
/// assert_eq!(ir.op(next).operand(0), ir.block(again).argument(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SsaBuilder {
    joins: Joins,
    current: CurrentValues<ValueId>,
    /// The detached ops whose results stand for what blocks start with, and their definitions.
    placeholders: Vec<(OpId, DefIndex)>,
    defs: FxHashMap<ValueId, DefIndex>,
    placeholder_name: OpName,
}

impl SsaBuilder {
    /// A builder with no variables, for the blocks of `region`.
    pub fn new(region: RegionId) -> Self {
        Self {
            joins: Joins::new(region),
            current: CurrentValues::new(),
            placeholders: Vec::new(),
            defs: FxHashMap::default(),
            placeholder_name: OpName::unregistered("ssa.unfinished_read"),
        }
    }

    /// The same, but `finish` gives up once it has looked at `limit` joins and values that flow into them.
    ///
    /// A join has a value for each predecessor, so their number can be the square of the size of the code.
    #[must_use]
    pub fn with_limit(mut self, limit: usize) -> Self {
        self.joins.budget = limit;
        self
    }

    /// Makes a variable for values of type `ty`.
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.joins.declare(ty)
    }

    #[track_caller]
    fn check_block(&self, ir: &Ir, block: BlockId) {
        let region = ir.block(block).region().map(|region| region.id());
        assert!(region == Some(self.joins.region), "{block:?} is not directly in the region of the variables");
    }

    /// Makes `variable` hold `value` from here on in `block`.
    ///
    /// # Panics
    /// If the value has another type than the variable, or the block is not directly in the region.
    #[track_caller]
    pub fn write(&mut self, ir: &Ir, variable: Variable, block: BlockId, value: ValueId) {
        self.check_block(ir, block);
        let (given, declared) = (ir.value(value).ty(), self.joins.ty(variable));
        assert!(given == declared, "a variable of type '{declared}' cannot hold a value of type '{given}'");
        self.current.write(variable, block, value);
    }

    /// What `variable` holds at this point of `block`.
    ///
    /// If the block has not written it, this is a placeholder: use it like any value, but do not keep its id past
    /// [`finish`](Self::finish), which replaces it. Panics if the block is not directly in the region.
    #[track_caller]
    pub fn read(&mut self, ir: &mut Ir, variable: Variable, block: BlockId) -> ValueId {
        if let Some(value) = self.current.get(variable, block) {
            return value;
        }
        self.check_block(ir, block);
        let mut state = OpState::new(self.placeholder_name);
        state.add_results([self.joins.ty(variable)]);
        // It passes through the block to get into the same isolated body.
        let op = ir.create_op(InsertPoint::End(block), state);
        ir.detach_op(op);
        let value = ir.op(op).result(0).id();
        let def = self.joins.read(variable, block);
        self.placeholders.push((op, def));
        self.defs.insert(value, def);
        self.current.start_with(variable, block, value);
        value
    }

    /// Replaces the placeholders, and returns the block arguments that this added, after any that their blocks had.
    ///
    /// It fails if a variable may be read before it is written; the placeholders then stay, and the IR is not valid. A
    /// read in an unreachable block is no error, and becomes an argument of that block.
    pub fn finish(self, ir: &mut Ir) -> Result<Vec<(Variable, ValueId)>, SsaError> {
        self.replace_placeholders(ir, None)
    }

    /// Like [`finish`](Self::finish), but a variable starts out with what `undefined` makes at the start of the entry
    /// block. That is called once for each variable whose first value is used, and also serves unreachable blocks.
    pub fn finish_with_undefined(
        self,
        ir: &mut Ir,
        mut undefined: impl FnMut(&mut Builder<'_>, Variable, Type) -> ValueId,
    ) -> Result<Vec<(Variable, ValueId)>, SsaError> {
        self.replace_placeholders(ir, Some(&mut undefined))
    }

    fn replace_placeholders(
        mut self,
        ir: &mut Ir,
        undefined: Option<MakeUndefined<'_>>,
    ) -> Result<Vec<(Variable, ValueId)>, SsaError> {
        for (variable, block, value) in self.current.writes() {
            let def = *self.defs.entry(value).or_insert_with(|| self.joins.add(Def::Value(value)));
            self.joins.write(variable, block, def);
        }
        let (used, wanted): (Vec<OpId>, Vec<DefIndex>) =
            self.placeholders.iter().copied().filter(|&(op, _)| ir.op(op).is_used()).unzip();
        let forest = self.joins.dominators(ir)?;
        let arguments = self.joins.materialize(ir, &forest, &wanted, undefined, |ir, read, value| {
            ir.replace_all_uses(ir.op(used[read]).result(0).id(), value);
        })?;
        for (op, _) in self.placeholders {
            ir.erase_op(op).expect("a placeholder has no uses left");
        }
        Ok(arguments)
    }
}

impl fmt::Debug for SsaBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SsaBuilder").field("region", &self.joins.region).finish_non_exhaustive()
    }
}
