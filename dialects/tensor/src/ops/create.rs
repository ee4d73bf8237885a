//! Ops that make a tensor from sizes, elements or other tensors.

use isogloss_ir::constraints::{AnyType, Index, RankedTensor};
use isogloss_ir::traits::{HasParent, Pure, RecursiveEffects, ReturnLike, Terminator};
use isogloss_ir::types::TensorType;
use isogloss_ir::{
    BlockId, Builder, Op, Parsed, Parser, Printer, ShortList, Type, ValueId, ValueName, Values, Verdict, bail, counted,
    ensure, op,
};
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::{
    Extent, MixedIndex, SplitIndices, dynamic_count, extent, have_compatible_shapes, rank_of, shape_of, sizes_of,
};

use super::{Pad, result_named, verify_element_body, verify_same_element};
use crate::types::{StaticTensor, element_of, with_sizes};

/// Checks that the op has one of `sizes` for each `?` in the type of its result.
fn verify_dynamic_sizes(op: Op<'_>, sizes: Values<'_>) -> Verdict {
    let ty = op.result(0).ty();
    let (needed, given) = (dynamic_count(ty), sizes.len());
    ensure!(op, needed == given, "needs {} for '{ty}', not {given}", counted(needed, "dynamic size"));
    Ok(())
}

/// The type of a tensor of these `sizes`, and the values among them.
fn sized_type(sizes: &[MixedIndex], element: Type) -> (Type, Vec<ValueId>) {
    let sizes = SplitIndices::new(sizes);
    (Type::new(TensorType::ranked(shape_of(sizes.extents()), element)), sizes.values)
}

/// A tensor whose elements are not specified. It serves as the destination of an op that writes all of it.
///
/// ```mlir
/// %t = tensor.empty(%rows) : tensor<?x8xf32>
/// ```
#[op(
    "tensor.empty",
    traits(Pure),
    syntax = "`(` $dynamic_sizes `)` attr-dict `:` type($result)",
    verify = verify_empty
)]
pub struct Empty {
    /// One for each `?` in the type.
    #[name = "dynamicSizes"]
    dynamic_sizes: Vec<Operand<Index>>,
    result: Output<RankedTensor>,
}

impl Empty<'_> {
    /// Makes a tensor of these `sizes`, which must not be negative.
    pub fn create(builder: &mut Builder<'_>, sizes: &[MixedIndex], element: Type) -> ValueId {
        let (ty, values) = sized_type(sizes, element);
        Self::build(builder, &values, ty)
    }
}

fn verify_empty(op: Empty<'_>) -> Verdict {
    verify_dynamic_sizes(*op, op.dynamic_sizes())
}

/// A tensor in which each element is `input`.
#[op(
    "tensor.splat",
    traits(Pure),
    interfaces(Fold),
    syntax = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)",
    verify = verify_splat,
    names = result_named("splat")
)]
pub struct Splat {
    #[infer(element_of(aggregate))]
    input: Operand<AnyType>,
    /// One for each `?` in the type.
    #[name = "dynamicSizes"]
    dynamic_sizes: Vec<Operand<Index>>,
    aggregate: Output<RankedTensor>,
}

impl Splat<'_> {
    /// Makes a tensor of these `sizes`, which must not be negative.
    pub fn create(builder: &mut Builder<'_>, input: ValueId, sizes: &[MixedIndex]) -> ValueId {
        let (ty, values) = sized_type(sizes, builder.value(input).ty());
        Self::build(builder, input, &values, ty)
    }
}

fn verify_splat(op: Splat<'_>) -> Verdict {
    verify_dynamic_sizes(*op, op.dynamic_sizes())
}

/// The tensor that has these elements, in row-major order.
#[op(
    "tensor.from_elements",
    traits(Pure),
    interfaces(Fold),
    syntax = "$elements attr-dict `:` custom<ElementsType>(ref($elements), type($elements), type($result))",
    verify = verify_from_elements,
    names = result_named("from_elements")
)]
pub struct FromElements {
    elements: Vec<Operand<AnyType>>,
    result: Output<StaticTensor>,
}

impl FromElements<'_> {
    /// Makes a tensor of rank 1.
    ///
    /// # Panics
    /// If there are no `elements`, since they give the element type.
    pub fn create(builder: &mut Builder<'_>, elements: &[ValueId]) -> ValueId {
        let ty = TensorType::ranked([elements.len() as u64], builder.value(elements[0]).ty());
        Self::build(builder, elements, Type::new(ty))
    }
}

/// Reads the type of the result. The number of operand types comes from the operands, since that of the type may be
/// huge.
fn parse_elements_type<'s>(p: &mut Parser<'s>, elements: &[ValueName<'s>]) -> Parsed<(Vec<Type>, Type)> {
    let ty = p.ty()?;
    Ok((vec![ty.element_or_self(); elements.len()], ty))
}

fn print_elements_type(op: FromElements<'_>, p: &mut Printer<'_>) {
    p.print(op.result().ty());
}

fn verify_from_elements(op: FromElements<'_>) -> Verdict {
    let (ty, given) = (op.result().ty(), op.elements().len());
    let fills = ty.shape().and_then(|shape| shape.element_count()) == Some(given as u64);
    ensure!(op, fills, "cannot make a '{ty}' of {}", counted(given, "element"));
    if let Some(other) = op.elements().types().find(|&element| element != ty.element_or_self()) {
        bail!(op, "cannot put a '{other}' in a '{ty}'");
    }
    Ok(())
}

/// A tensor whose body computes each element from its indices, in any order.
///
/// ```mlir
/// %iota = tensor.generate %n {
/// ^bb0(%i: index):
///   tensor.yield %i : index
/// } : tensor<?xindex>
/// ```
#[op(
    "tensor.generate",
    traits(RecursiveEffects),
    terminator = Yield,
    syntax = "$dynamic_sizes $body attr-dict `:` type($result)",
    verify = verify_generate,
    verify_regions = verify_generate_body,
    names = result_named("generated")
)]
pub struct Generate {
    /// One for each `?` in the type.
    #[name = "dynamicExtents"]
    dynamic_sizes: Vec<Operand<Index>>,
    result: Output<RankedTensor>,
    body: Region<OneBlock>,
}

impl Generate<'_> {
    /// Makes a tensor of these `sizes`. It returns that and the empty body, which takes the indices.
    pub fn define(builder: &mut Builder<'_>, sizes: &[MixedIndex], element: Type) -> (ValueId, BlockId) {
        let (ty, values) = sized_type(sizes, element);
        let op = Self::builder(&values, ty).build(builder);
        (op.result(), builder.add_block(op.body(), &vec![Type::index(); sizes.len()]))
    }
}

fn verify_generate(op: Generate<'_>) -> Verdict {
    verify_dynamic_sizes(*op, op.dynamic_sizes())
}

fn verify_generate_body(op: Generate<'_>) -> Verdict {
    verify_element_body(*op, op.body())
}

/// Gives the element that a body has computed.
#[op(
    "tensor.yield",
    traits(Pure, ReturnLike, Terminator, HasParent<(Generate, Pad)>),
    syntax = "$value attr-dict `:` type($value)"
)]
pub struct Yield {
    value: Operand<AnyType>,
}

/// Joins tensors end to end along the dimension `dim`. In each other dimension, they have one size.
///
/// ```mlir
/// %c = tensor.concat dim(0) %a, %b : (tensor<2x4xi8>, tensor<3x4xi8>) -> tensor<5x4xi8>
/// ```
#[op(
    "tensor.concat",
    traits(Pure),
    interfaces(Fold),
    syntax = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
    verify = verify_concat,
    names = result_named("concat")
)]
pub struct Concat {
    dim: Property<i64>,
    inputs: Vec<Operand<RankedTensor>>,
    result: Output<RankedTensor>,
}

impl Concat<'_> {
    /// Makes the op, with a type that states each size that the inputs determine.
    ///
    /// # Panics
    /// If there are no `inputs`, or their sizes do not fit together.
    pub fn create(builder: &mut Builder<'_>, dim: usize, inputs: &[ValueId]) -> ValueId {
        let types: Vec<Type> = inputs.iter().map(|&input| builder.value(input).ty()).collect();
        let sizes = joined_sizes(dim, &types).unwrap_or_else(|other| panic!("the sizes differ in dimension {other}"));
        Self::build(builder, dim as i64, inputs, with_sizes(types[0], sizes))
    }
}

/// The sizes of `types`, which have one rank, when they are joined along `dim`. The error is a dimension in which they
/// disagree.
fn joined_sizes(dim: usize, types: &[Type]) -> Result<ShortList<Extent>, usize> {
    let mut joined = sizes_of(types[0]);
    for &ty in &types[1..] {
        for (dimension, (total, size)) in joined.iter_mut().zip(sizes_of(ty)).enumerate() {
            if dimension == dim {
                *total = extent::sum(*total, size);
            } else if extent::are_compatible(*total, size) {
                *total = total.or(size);
            } else {
                return Err(dimension);
            }
        }
    }
    Ok(joined)
}

fn verify_concat(op: Concat<'_>) -> Verdict {
    let (types, result) = (op.inputs().types().collect::<ShortList<_>>(), op.result().ty());
    ensure!(op, !types.is_empty(), "needs at least one input");
    for &ty in &types {
        ensure!(op, rank_of(ty) == rank_of(result), "needs one rank in '{ty}' and '{result}'");
        verify_same_element(*op, ty, result)?;
    }
    let Some(dim) = usize::try_from(op.dim()).ok().filter(|&dim| Some(dim) < rank_of(result)) else {
        bail!(op, "joins along dimension {}, which '{result}' does not have", op.dim());
    };
    let joined = match joined_sizes(dim, &types) {
        Ok(sizes) => with_sizes(result, sizes),
        Err(dimension) => bail!(op, "needs its inputs to have one size in dimension {dimension}"),
    };
    ensure!(op, have_compatible_shapes(joined, result), "gives a '{joined}', not a '{result}'");
    Ok(())
}
