//! Outlining: moving the code of a region into a new function, and calling that in its place.
//!
//! The function takes the arguments of the region's entry block, and then the values that the region captures. Each
//! terminator that left the region becomes a return of its operands. The region is left with the call, and with one
//! such terminator, which passes the call's results on. So the op that holds the region does not change, whatever it
//! is.
//!
//! All checks come before the first edit. The cost is linear in the size of the region.

use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{
    Block, BlockId, BlockPoint, Builder, Diagnostic, EditError, InsertPoint, Ir, Mapping, Op, OpId, Region, RegionId,
    Type, ValueId,
};

/// How [`outline_region`] builds the function, return and call ops of some dialect.
pub trait Outliner {
    /// Builds a function of this signature, and returns its body, which must have no blocks yet.
    fn build_function(&mut self, builder: &mut Builder<'_>, inputs: &[Type], results: &[Type]) -> RegionId;

    /// Builds the terminator by which that function returns `values`.
    fn build_return(&mut self, builder: &mut Builder<'_>, values: &[ValueId]);

    /// Builds a call of `function`, and returns one value for each of `results`.
    ///
    /// A dialect whose functions have one result can pack several in [`build_return`](Self::build_return), and unpack
    /// them here.
    fn build_call(
        &mut self,
        builder: &mut Builder<'_>,
        function: OpId,
        arguments: &[ValueId],
        results: &[Type],
    ) -> Vec<ValueId>;

    /// Whether control never gets past `terminator`, as with `llvm.unreachable`. Such an op moves into the function as
    /// it is. Any other terminator without successors counts as leaving the region.
    fn never_returns(&self, _terminator: Op<'_>) -> bool {
        false
    }
}

/// Moves the code of `region` into a new function at `point`, leaves a call of it in the region, and returns the
/// function.
///
/// The function's parameters are the arguments of the entry block, and then the region's [captures](Region::captures).
/// Captured constants are copied instead of passed, since some ops need a constant operand. Its results are the
/// operands of the terminators that leave the region. The entry block and its arguments keep their ids.
///
/// The region must be valid, and its ops must mean the same in the function. It is for the caller to see that symbols
/// resolve alike at `point`, and that no stack memory of the region is used after the region ends.
///
/// # Errors
/// If the region is empty, may be a graph region, holds `point`, is never left, or is left by terminators that differ
/// in more than the values of their operands. The IR is then unchanged. It also fails, but with the region already
/// emptied, if `outliner` gives the wrong number of values for the call.
///
/// ```
/// use isogloss_ir::constraints::AnyType;
/// use isogloss_ir::traits::{IsolatedFromAbove, Terminator};
/// use isogloss_ir::{Builder, Context, InsertPoint, Ir, OpId, RegionId, Type, ValueId, dialect, op};
/// use isogloss_passes::rewrite::{Outliner, outline_region};
///
/// #[dialect("demo", ops(Task, Function, Call, Return))]
/// pub struct Demo;
///
/// #[op("demo.task", syntax = "$body attr-dict")]
/// pub struct Task { body: Region }
///
/// #[op("demo.function", traits(IsolatedFromAbove), syntax = "$body attr-dict")]
/// pub struct Function { body: Region }
///
/// #[op("demo.call")]
/// pub struct Call { arguments: Vec<Operand<AnyType>> }
///
/// #[op("demo.return", traits(Terminator), syntax = "attr-dict")]
/// pub struct Return {}
///
/// struct Procedures;
///
/// impl Outliner for Procedures {
///     fn build_function(&mut self, b: &mut Builder<'_>, _: &[Type], _: &[Type]) -> RegionId {
///         let function = Function::build(b);
///         b.op(function).region(0).id()
///     }
///
///     fn build_return(&mut self, b: &mut Builder<'_>, _: &[ValueId]) {
///         Return::build(b);
///     }
///
///     fn build_call(&mut self, b: &mut Builder<'_>, _: OpId, arguments: &[ValueId], _: &[Type]) -> Vec<ValueId> {
///         Call::build(b, arguments);
///         Vec::new()
///     }
/// }
///
/// let text = r#"
///     %x = "t.input"() : () -> i32
///     demo.task {
///       "t.print"(%x) : (i32) -> ()
///       demo.return
///     }"#;
/// let mut ir = Ir::parse(&Context::new().with::<Demo>()?.allow_unregistered(true), text)?;
/// let task = ir.root().children().last().unwrap();
/// let (body, point) = (task.region(0).id(), InsertPoint::After(task.id()));
/// let function = outline_region(&mut ir, body, point, &mut Procedures)?;
/// assert!(ir.op(function).children().map(|op| op.name().as_str()).eq(["t.print", "demo.return"]));
/// assert!(ir.region(body).ops().map(|op| op.name().as_str()).eq(["demo.call", "demo.return"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn outline_region(
    ir: &mut Ir,
    region: RegionId,
    point: InsertPoint,
    outliner: &mut dyn Outliner,
) -> Result<OpId, Diagnostic> {
    let destination = ir.builder(point).current_block();
    let plan = Plan::new(ir.region(region), ir.block(destination), outliner)?;
    let location = ir.region(region).parent().location().clone();
    let inputs: Vec<Type> = plan.arguments.iter().map(|&value| ir.value(value).ty()).collect();

    let body = outliner.build_function(ir.builder(point).at(location.clone()), &inputs, &plan.results);
    let function = ir.region(body).parent().id();
    plan.fill_function(ir, body, outliner)?;

    let exit = plan.exits.first().map(|&exit| ir.op(exit).header());
    plan.empty_region(ir)?;
    let mut builder = ir.builder(InsertPoint::End(plan.entry));
    let returned = outliner.build_call(builder.at(location), function, &plan.arguments, &plan.results);
    if returned.len() != plan.results.len() {
        let (given, wanted) = (isogloss_ir::counted(returned.len(), "value"), plan.results.len());
        return Err(ir.op(function).error(format_args!("was outlined with a call that gives {given}, not {wanted}")));
    }
    if let Some(mut exit) = exit {
        exit.add_operands(returned);
        ir.create_op(InsertPoint::End(plan.entry), exit);
    }
    Ok(function)
}

/// What is read from the region before anything is edited.
struct Plan {
    region: RegionId,
    entry: BlockId,
    /// What the call passes.
    arguments: Vec<ValueId>,
    /// The ops that define the captured constants.
    constants: Vec<OpId>,
    /// The terminators that leave the region. There are none if it is one block that needs no terminator.
    exits: Vec<OpId>,
    results: Vec<Type>,
}

impl Plan {
    fn new<'a>(region: Region<'a>, destination: Block<'a>, outliner: &dyn Outliner) -> Result<Self, Diagnostic> {
        let refuse = |why: &str| region.parent().error(format_args!("has a region that cannot be outlined: {why}"));
        let Some(entry) = region.entry() else { return Err(refuse("it is empty")) };
        if region.is_graph() {
            return Err(refuse("it may be a graph region, whose ops do not run in order"));
        }
        if destination.region() == Some(region) || destination.parent().is_some_and(|op| region.contains(op)) {
            return Err(refuse("the function would be inside it"));
        }

        let terminators = region.blocks().filter_map(Block::terminator);
        let exits: Vec<Op<'a>> =
            terminators.filter(|&op| op.successors().len() == 0 && !outliner.never_returns(op)).collect();
        if exits.is_empty() && entry.terminator().is_some() {
            return Err(refuse("it is never left, so no terminator can follow the call"));
        }
        for &exit in &exits {
            if exit.has_regions() || !exit.results().is_empty() {
                let error = refuse("it is left by a terminator that has regions or results");
                return Err(error.with_note(exit.location().clone(), "it is left here"));
            }
            if !are_alike(exit, exits[0]) {
                let error = refuse("it is left in different ways, which one return cannot tell apart");
                let error = error.with_note(exits[0].location().clone(), "this is one way");
                return Err(error.with_note(exit.location().clone(), "this is another"));
            }
        }

        let mut arguments = entry.arguments().ids();
        let mut constants = Vec::new();
        for value in region.captures() {
            match value.defining_op() {
                Some(op) if is_plain_constant(op) => constants.push(op.id()),
                _ => arguments.push(value.id()),
            }
        }
        let results = exits.first().map_or(Vec::new(), |exit| exit.operand_types().collect());
        let exits = exits.into_iter().map(Op::id).collect();
        Ok(Self { region: region.id(), entry: entry.id(), arguments, constants, exits, results })
    }

    /// Copies the region into `body`. It cannot be moved, since ids do not last from one isolated body to another.
    fn fill_function(&self, ir: &mut Ir, body: RegionId, outliner: &mut dyn Outliner) -> Result<(), EditError> {
        let entry = ir.create_block(BlockPoint::End(body), []);
        let mut mapping = Mapping::new();
        for &argument in &self.arguments {
            let (ty, location) = (ir.value(argument).ty(), ir.value(argument).location().clone());
            mapping.map_value(argument, ir.add_argument(entry, ty, location));
        }
        for &constant in &self.constants {
            ir.clone_op(constant, InsertPoint::End(entry), &mut mapping)?;
        }
        let copies = ir.clone_blocks(self.region, BlockPoint::After(entry), &mut mapping)?;

        // The copy of the region's entry has arguments of its own. Merge it into the function's entry.
        let parameters = ir.block(entry).arguments().ids();
        for (copied, parameter) in ir.block(copies[0]).arguments().ids().into_iter().zip(parameters) {
            ir.replace_all_uses(copied, parameter);
        }
        ir.move_ops(copies[0], InsertPoint::End(entry))?;
        ir.erase_blocks(&copies[..1])?;

        for exit in self.exits.iter().filter_map(|&exit| mapping.op(exit)) {
            let values = ir.op(exit).operands().ids();
            outliner.build_return(&mut ir.builder_before(exit), &values);
            ir.erase_op(exit)?;
        }
        if self.exits.is_empty() {
            let location = ir.region(body).parent().location().clone();
            outliner.build_return(ir.builder(InsertPoint::End(entry)).at(location), &[]);
        }
        Ok(())
    }

    /// Erases all of the region but its entry block and that block's arguments.
    fn empty_region(&self, ir: &mut Ir) -> Result<(), EditError> {
        let ops: Vec<OpId> = ir.region(self.region).ops().map(Op::id).collect();
        ir.erase_ops(&ops)?;
        let others: Vec<BlockId> = ir.region(self.region).blocks().skip(1).map(Block::id).collect();
        ir.erase_blocks(&others)
    }
}

/// Whether one terminator can stand for both, given the right operands.
fn are_alike(a: Op<'_>, b: Op<'_>) -> bool {
    a.name() == b.name() && a.has_same_attributes(b) && a.operand_types().eq(b.operand_types())
}

fn is_plain_constant(op: Op<'_>) -> bool {
    op.has_trait::<ConstantLike>() && op.operands().is_empty() && op.results().len() == 1 && !op.has_regions()
}
