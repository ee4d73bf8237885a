//! The ops that multiply the elements of two vectors and accumulate the products.

use isogloss_ir::affine::{AffineExpr, AffineMap};
use isogloss_ir::attributes::Array;
use isogloss_ir::constraints::AnyType;
use isogloss_ir::define::Enumeration;
use isogloss_ir::traits::{Mergeable, Pure, SameType};
use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{
    Attribute, Dictionary, OpState, Parsed, Parser, Printer, ShortList, Type, Verdict, bail, counted, ensure, op,
};

use super::{Maskable, check_kind, check_same_elements};
use crate::attributes::{CombiningKind, IteratorType, IteratorTypes};
use crate::types::{
    FlatVector, FloatVector, NonScalarVector, dimensions, is_scalable, is_scaled, mask_of, rank, size, sizes, vector_of,
};

/// `lhs * rhs + acc` for each element, rounded once.
#[op("vector.fma", traits(Mergeable, Pure, SameType), syntax = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")]
pub struct Fma {
    lhs: Operand<FloatVector>,
    rhs: Operand<FloatVector>,
    acc: Operand<FloatVector>,
    result: Output<FloatVector>,
}

/// The product of each element of `lhs` with each element of `rhs`, which may be a scalar. If there is an `acc`, each product
/// is combined with its element. A sum of floats is then rounded once, as by `vector.fma`.
///
/// ```mlir
/// %table = vector.outerproduct %a, %b : vector<2xf32>, vector<4xf32>
/// %axpy = vector.outerproduct %x, %a, %y {kind = #vector.kind<add>} : vector<4xf32>, f32
/// ```
#[op(
    "vector.outerproduct",
    traits(Mergeable, Pure),
    interfaces(Maskable),
    same_type(result, acc),
    parse = parse_outer_product,
    print = print_outer_product,
    verify = verify_outer_product
)]
pub struct OuterProduct {
    lhs: Operand<FlatVector>,
    rhs: Operand<AnyType>,
    acc: Option<Operand<NonScalarVector>>,
    #[default(CombiningKind::Add)]
    kind: Property<CombiningKind>,
    #[infer(outer_product_type(lhs, rhs))]
    result: Output<NonScalarVector>,
}

impl<'a> Maskable<'a> for OuterProduct<'a> {
    fn mask_type(&self) -> Type {
        mask_of(&dimensions(self.result().ty()))
    }
}

fn outer_product_type(lhs: Type, rhs: Type) -> Option<Type> {
    let mut shape = dimensions(lhs);
    shape.extend(dimensions(rhs));
    vector_of(&shape, lhs.element_or_self())
}

fn verify_outer_product(op: OuterProduct<'_>) -> Verdict {
    let (lhs, rhs) = (op.lhs().ty(), op.rhs().ty());
    check_same_elements(*op, lhs, rhs)?;
    if rhs.is_shaped() {
        ensure!(op, rank(rhs) == 1, "needs `rhs` to be a scalar or a vector with one dimension, not '{rhs}'");
        ensure!(op, is_scalable(rhs) || !is_scalable(lhs), "needs `rhs` to be scalable, since `lhs` is");
    }
    check_kind(*op, op.kind(), lhs.element_or_self())
}

fn parse_outer_product(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let operands = p.value_names()?;
    p.attributes(state)?;
    p.expect(":")?;
    let lhs = p.ty()?;
    p.expect(",")?;
    let rhs = p.ty()?;
    if !(2..=3).contains(&operands.len()) {
        return Err(p.op_error(format_args!("an outer product has 2 or 3 operands, not {}", operands.len())));
    }
    let no_product = || p.op_error(format_args!("'{lhs}' and '{rhs}' have no outer product"));
    let result = outer_product_type(lhs, rhs).ok_or_else(no_product)?;
    p.add_operands(state.add_result(result), &operands, &[lhs, rhs, result][..operands.len()])
}

fn print_outer_product(op: OuterProduct<'_>, p: &mut Printer<'_>) {
    p.text(" ").list(op.operands());
    // MLIR prints the kind whenever there is an accumulator.
    if op.acc().is_some() {
        let mut all = op.discardable_attributes().clone();
        all.insert("kind", op.kind().to_attribute());
        p.soft_break().dictionary(all.iter());
    } else {
        p.attributes(*op, &[]);
    }
    p.soft_break().text(": ").print(op.lhs().ty()).text(", ").print(op.rhs().ty());
}

/// A sum of products, such as a dot product or a product of matrices.
///
/// The op runs through an iteration space that has a dimension for each iterator type. The three maps lead from a point of it
/// to an element of `lhs`, of `rhs` and of `acc`. The product of the first two is combined into the third. If the result has
/// wider elements, the factors are extended first, integers as signed ones.
///
/// ```mlir
/// %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
///                         iterator_types = ["reduction"]} %a, %b, %zero : vector<8xf32>, vector<8xf32> into f32
/// ```
#[op(
    "vector.contract",
    traits(Mergeable, Pure),
    interfaces(Maskable),
    same_type(acc, result),
    parse = parse_contract,
    print = print_contract,
    verify = verify_contract
)]
pub struct Contract {
    lhs: Operand<NonScalarVector>,
    rhs: Operand<NonScalarVector>,
    acc: Operand<AnyType>,
    /// An affine map for each operand, whose results are distinct dimensions.
    indexing_maps: Property<Array>,
    #[takes(Vec<IteratorType>)]
    iterator_types: Property<IteratorTypes>,
    #[default(CombiningKind::Add)]
    kind: Property<CombiningKind>,
    result: Output<AnyType>,
}

impl Contract<'_> {
    /// For each dimension of the operand at `position`, the dimension of the iteration space that runs along it.
    pub fn iterators_of(self, position: usize) -> ShortList<usize> {
        let map = self.indexing_maps().get(position).and_then(Attribute::get::<AffineMap>);
        map.into_iter().flat_map(AffineMap::results).filter_map(AffineExpr::as_dimension).collect()
    }

    /// The dimensions of the iteration space, as the factors give them. One that neither has is dynamic, in an op that is
    /// not valid.
    pub fn iteration_shape(self) -> ShortList<Dimension> {
        let mut shape: ShortList<_> = self.iterator_types().iter().map(|_| Dimension::Dynamic).collect();
        for factor in 0..2 {
            for (&iterator, &dimension) in self.iterators_of(factor).iter().zip(&dimensions(self.operand(factor).ty()))
            {
                if shape[iterator] == Dimension::Dynamic || is_scaled(dimension) {
                    shape[iterator] = dimension;
                }
            }
        }
        shape
    }
}

impl<'a> Maskable<'a> for Contract<'a> {
    fn mask_type(&self) -> Type {
        mask_of(&self.iteration_shape())
    }
}

fn verify_maps(op: Contract<'_>, iterators: usize) -> Verdict {
    let maps = op.indexing_maps();
    ensure!(op, maps.len() == 3, "needs 3 indexing maps, not {}", maps.len());
    for (position, (map, ty)) in maps.iter().zip(op.operand_types()).enumerate() {
        let Some(map) = map.get::<AffineMap>() else { bail!(op, "needs indexing map {position} to be an affine map") };
        let takes_iterators = map.dimension_count() == iterators && map.symbol_count() == 0;
        ensure!(op, takes_iterators, "needs indexing map {position} to take just {}", counted(iterators, "dimension"));
        let fits = map.result_count() == rank(ty);
        ensure!(op, fits, "needs indexing map {position} to have a result for each dimension of '{ty}'");
        ensure!(
            op,
            map.is_projected_permutation(),
            "needs the results of indexing map {position} to be distinct dimensions"
        );
    }
    Ok(())
}

fn verify_contract(op: Contract<'_>) -> Verdict {
    let (lhs, result) = (op.lhs().ty(), op.result().ty());
    check_same_elements(*op, lhs, op.rhs().ty())?;
    let factor = lhs.element_or_self();
    ensure!(op, factor.is_signless_integer() || !factor.is_integer(), "needs its integers to be signless");
    let iterator_types = op.iterator_types();
    verify_maps(op, iterator_types.len())?;

    let space = op.iteration_shape();
    if let Some(unused) = space.iter().position(|&dimension| dimension == Dimension::Dynamic) {
        bail!(op, "has the iterator {unused}, which runs along neither factor");
    }
    let iterators = [0, 1, 2].map(|position| op.iterators_of(position));
    for (iterators, ty) in iterators.iter().zip(op.operand_types()) {
        for (&iterator, &found) in iterators.iter().zip(&sizes(ty)) {
            let wanted = size(space[iterator]);
            ensure!(op, found == wanted, "gives the iterator {iterator} both the size {wanted} and the size {found}");
        }
    }

    let is_contracted =
        |iterator: &&usize| iterator_types[**iterator] == IteratorType::Reduction && iterators[1].contains(iterator);
    let contracted = iterators[0].iter().filter(is_contracted).count();
    ensure!(op, contracted > 0, "needs a reduction iterator that runs along both factors");
    if contracted == space.len() {
        ensure!(op, !result.is_shaped(), "contracts all dimensions, so it must give a scalar and not '{result}'");
    } else {
        ensure!(op, result.is::<VectorType>(), "leaves dimensions, so it must give a vector and not '{result}'");
    }
    check_kind(*op, op.kind(), result.element_or_self())
}

/// The iterator type that `attribute` is or, as a string, names.
fn named_iterator_type(attribute: &Attribute) -> Option<Attribute> {
    match attribute.as_text() {
        Some(name) => IteratorType::from_keyword(name.as_str()?).map(IteratorType::to_attribute),
        None => Some(attribute.clone()),
    }
}

fn parse_contract(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let start = p.offset();
    // This is often an alias, which many ops share.
    let Some(mut description) = p.attribute()?.get::<Dictionary>().cloned() else {
        return Err(p.error_at(start, "expected a dictionary with the indexing maps and iterator types"));
    };
    if let Some(names) = description.get("iterator_types").and_then(Attribute::get::<Array>) {
        let Some(types) = names.iter().map(named_iterator_type).collect::<Option<Array>>() else {
            return Err(p.error_at(start, "an iterator type is \"parallel\" or \"reduction\""));
        };
        description.insert("iterator_types", Attribute::new(types));
    }
    state.set_attributes(description);
    let operands = p.value_names()?;
    p.attributes(state)?;
    p.expect(":")?;
    let lhs = p.ty()?;
    p.expect(",")?;
    let rhs = p.ty()?;
    // MLIR reads any further types here, and ignores them.
    while p.eat(",") {
        p.ty()?;
    }
    p.expect("into")?;
    let result = p.ty()?;
    p.add_operands(state.add_result(result), &operands, &[lhs, rhs, result])
}

fn print_contract(op: Contract<'_>, p: &mut Printer<'_>) {
    p.text(" {indexing_maps = [").list(op.indexing_maps().iter()).text("],").soft_break();
    p.text("iterator_types = [").list_with(op.iterator_types(), |p, iterator| p.string(iterator.keyword()));
    p.text("],").soft_break().text("kind = ").print(&op.kind().to_attribute()).text("}");
    p.soft_break().list(op.operands()).attributes(*op, &["indexing_maps", "iterator_types", "kind"]);
    p.soft_break().text(": ").print(op.lhs().ty()).text(", ").print(op.rhs().ty());
    p.text(" into ").print(op.result().ty());
}
