//! The ops that make masks, and `vector.mask`, which applies one to another op.

use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::traits::{Mergeable, NoRegionArguments, Pure, RecursiveEffects, ReturnLike, Terminator};
use isogloss_ir::{
    Builder, InsertPoint, Op, OpId, OpState, Parsed, Parser, Printer, RegionStyle, Type, ValueId, Verdict, bail,
    counted, ensure, interface, op,
};
use isogloss_passes::rewrite::PredicatedRegions;

use crate::types::{BoolVector, MaskVector, dimensions, is_scaled, rank, size};

/// The mask that is true in a block at the start: where each index is less than the bound for its dimension. A vector
/// without dimensions has one bound, and is true if that is positive.
///
/// ```mlir
/// %inside = vector.create_mask %remaining : vector<8xi1>
/// ```
#[op(
    "vector.create_mask",
    traits(Mergeable, Pure),
    syntax = "$bounds attr-dict `:` type($result)",
    verify = verify_create_mask
)]
pub struct CreateMask {
    bounds: Vec<Operand<Index>>,
    result: Output<BoolVector>,
}

fn check_bound_count(op: Op<'_>, given: usize) -> Verdict {
    let ty = op.result(0).ty();
    let needed = rank(ty).max(1);
    ensure!(op, given == needed, "needs {} for '{ty}', not {given}", counted(needed, "bound"));
    Ok(())
}

fn verify_create_mask(op: CreateMask<'_>) -> Verdict {
    check_bound_count(*op, op.bounds().len())
}

/// The same as `vector.create_mask`, with constant bounds from 0 to the size of their dimension. Either all are 0 or none
/// is. For a scalable dimension, the only other bound is its size, which stands for all of it.
///
/// ```mlir
/// %corner = vector.constant_mask [3, 2] : vector<4x4xi1>
/// ```
#[op(
    "vector.constant_mask",
    traits(Mergeable, Pure),
    syntax = "$bounds attr-dict `:` type($result)",
    verify = verify_constant_mask
)]
pub struct ConstantMask {
    #[name = "mask_dim_sizes"]
    bounds: Property<Vec<i64>>,
    result: Output<BoolVector>,
}

fn verify_constant_mask(op: ConstantMask<'_>) -> Verdict {
    check_bound_count(*op, op.bounds().len())?;
    let shape = dimensions(op.result().ty());
    for (position, bound) in op.bounds().integers().enumerate() {
        let dimension = shape.get(position).copied().unwrap_or(1.into());
        let size = size(dimension);
        ensure!(op, (0..=size).contains(&bound), "has the bound {bound} for a dimension of size {size}");
        let splits_scalable = is_scaled(dimension) && bound != 0 && bound != size;
        ensure!(op, !splits_scalable, "must set all or nothing of a scalable dimension");
    }
    let zeros = op.bounds().integers().filter(|&bound| bound == 0).count();
    ensure!(op, zeros == 0 || zeros == op.bounds().len(), "has a bound of 0, so all its bounds must be 0");
    Ok(())
}

/// An op that can stand in a [`Mask`].
#[interface]
pub trait Maskable<'a> {
    /// The type of the mask that it needs.
    fn mask_type(&self) -> Type;

    /// Whether another vector can supply the elements of its result that are masked off.
    fn allows_pass_through(&self) -> bool {
        false
    }
}

/// Runs one op for only those elements where a mask is true.
///
/// | Op | The mask has the shape of | Where it is false |
/// |---|---|---|
/// | `reduction`, `multi_reduction` | The source | The element is left out. |
/// | `contract` | The iteration space | The product is left out. |
/// | `outerproduct` | The result | The result is `acc`, or poison if there is none. |
/// | `transfer_read` | The op's own mask | The result is `passthru`, or the padding if there is none. |
/// | `transfer_write` | The op's own mask | Nothing is written. |
/// | `gather` | The result | The result is the op's `pass_thru`. |
///
/// The region may also hold only a `vector.yield`.
///
/// ```mlir
/// %sum = vector.mask %inside { vector.reduction <add>, %v : vector<8xi32> into i32 } : vector<8xi1> -> i32
/// ```
#[op(
    "vector.mask",
    traits(NoRegionArguments, PredicatedRegions, RecursiveEffects),
    terminator = Yield,
    parse = parse_mask,
    print = print_mask,
    verify_regions = verify_mask
)]
pub struct Mask {
    mask: Operand<MaskVector>,
    passthru: Option<Operand<AnyType>>,
    outputs: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

impl<'a> Mask<'a> {
    /// Makes a `vector.mask` around the op that `build` makes, which must be the only one, and returns it.
    ///
    /// # Panics
    /// If that op already has uses.
    pub fn around(
        builder: &mut Builder<'_>,
        mask: ValueId,
        passthru: Option<ValueId>,
        build: impl FnOnce(&mut Builder<'_>) -> OpId,
    ) -> OpId {
        let masked = build(builder);
        assert!(!builder.op(masked).is_used(), "an op that is used cannot move into a mask");
        let types: Vec<Type> = builder.op(masked).result_types().collect();
        let wrapper = Self::builder(mask, passthru, &types).build(builder);
        let end = InsertPoint::End(builder.add_block(wrapper.body(), &[]));
        let masked = builder.move_op(masked, end).expect("the op does not hold the new block");
        let results = builder.op(masked).results().ids();
        Yield::build(&mut builder.fork(end), &results);
        wrapper.id()
    }

    /// The `vector.mask` that applies to `op`.
    pub fn of(op: Op<'a>) -> Option<Self> {
        op.parent()?.cast()
    }

    /// The op that it applies to, unless there is only a terminator.
    pub fn masked_op(self) -> Option<Op<'a>> {
        self.children().next().filter(|op| op.next().is_some())
    }

    /// For a mask around no op: whether what it yields has the types of its results and, if there is a `passthru`, is one
    /// vector with the shape of the mask. MLIR's verifier does not check that.
    pub(crate) fn passes_values_on(self) -> bool {
        let fits_mask = |ty: Type| self.result_types().eq([ty]) && *dimensions(ty) == *dimensions(self.mask().ty());
        self.end().operand_types().eq(self.result_types()) && self.passthru().is_none_or(|it| fits_mask(it.ty()))
    }

    /// The terminator.
    pub fn end(self) -> Op<'a> {
        self.children().next_back().expect("a valid mask has a terminator")
    }
}

fn verify_mask(op: Mask<'_>) -> Verdict {
    let count = op.children().count();
    ensure!(op, count > 0, "must end its region with 'vector.yield'");
    ensure!(op, count <= 2, "can mask only one op");
    let (results, yielded) = (op.results().len(), op.end().operands());
    ensure!(op, yielded.len() == results, "has {}, but yields {}", counted(results, "result"), yielded.len());
    let Some(masked) = op.masked_op() else { return Ok(()) };
    ensure!(op, masked.results().eq(yielded), "must yield just the results of the op that it masks");
    ensure!(op, masked.result_types().eq(op.result_types()), "must have the result types of the op that it masks");

    // An op that is not registered may be maskable.
    if !masked.name().is_registered() {
        return Ok(());
    }
    let Some(maskable) = masked.cast::<MaskableOp>() else { bail!(op, "cannot mask '{}'", masked.name()) };
    let (needed, given) = (maskable.mask_type(), op.mask().ty());
    ensure!(op, needed == given, "needs a mask of type '{needed}' for its op, not '{given}'");
    if let Some(passthru) = op.passthru() {
        ensure!(op, maskable.allows_pass_through(), "cannot have a `passthru` for '{}'", masked.name());
        ensure!(op, op.result_types().eq([passthru.ty()]), "needs its `passthru` to have the type of its result");
    }
    Ok(())
}

fn parse_mask(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let mask = p.value_name()?;
    let passthru = if p.eat(",") { Some(p.value_name()?) } else { None };
    state.add_regions([p.wrapping_region()?]);
    p.attributes(state)?;
    p.expect(":")?;
    let mask_type = p.ty()?;
    state.add_operand(p.resolve(mask, mask_type)?);
    let mut results: Vec<Type> = Vec::new();
    if p.eat("->") {
        // MLIR prints several types without parentheses, but needs those to read them.
        results = if p.is_at("(") { p.result_types()?.to_vec() } else { p.separated(Parser::ty)? };
    }
    if let Some(passthru) = passthru {
        let &ty = results.first().ok_or_else(|| p.op_error("a mask with a `passthru` needs a result"))?;
        state.add_operand(p.resolve(passthru, ty)?);
    }
    state.add_results(results);
    Ok(())
}

fn print_mask(op: Mask<'_>, p: &mut Printer<'_>) {
    p.text(" ").list(op.operands());
    match op.masked_op() {
        // The short form has no place for the attributes of the terminator.
        Some(_) if !op.end().discardable_attributes().is_empty() => p.text(" ").region(op.body(), RegionStyle::new()),
        masked => p.text(" { ").wrapped_op(masked.unwrap_or(op.end())).text(" }"),
    };
    p.attributes(*op, &[]).soft_break().text(": ").print(op.mask().ty());
    if !op.results().is_empty() {
        p.text(" -> ").result_types(op.result_types());
    }
}

/// Ends the region of a `vector.mask`, and gives its results.
#[op("vector.yield", traits(Pure, ReturnLike, Terminator), syntax = "attr-dict ($values^ `:` type($values))?")]
pub struct Yield {
    values: Vec<Operand<AnyType>>,
}
