//! The parts of `isogloss::shaped` that no bundled op shows.

use isogloss::constraints::{AnyType, Index};
use isogloss::define::{Arity, OpDescription, TypeSet};
use isogloss::shaped::{
    DynamicIndexList, IndexListSyntax, ParenthesizedIndexList, Reassociation, Strides, canonical_layout,
    contiguous_rank,
};
use isogloss::{Context, Ir, Registry, Type, dialect, op};

#[dialect("lists", ops(Tile, Typed), register = add_run_time_op)]
struct Lists;

#[op(
    "lists.tile",
    directives(DynamicIndexList),
    syntax = "custom<DynamicIndexList>($sizes, $static_sizes, $scalable) attr-dict"
)]
pub struct Tile {
    sizes: Vec<Operand<Index>>,
    static_sizes: Property<Vec<i64>>,
    scalable: Property<Vec<bool>>,
}

#[op(
    "lists.typed",
    directives(ParenthesizedIndexList),
    syntax = "custom<ParenthesizedIndexList>($values, $statics, type($values)) attr-dict"
)]
pub struct Typed {
    values: Vec<Operand<AnyType>>,
    statics: Property<Vec<i64>>,
}

fn add_run_time_op(registry: &mut Registry) {
    let mut op = OpDescription::new("lists.angled");
    op.add_operand("values", Arity::Many, TypeSet::exactly(Type::index()));
    op.property::<Vec<i64>>("statics");
    op.directive("Angled", IndexListSyntax::between("<", ">").directive());
    op.syntax_string("custom<Angled>($values, $statics) attr-dict");
    registry.op_named(op.finish());
}

#[test]
fn index_lists_print_as_they_are_read() {
    let context = Context::new().with::<Lists>().unwrap().allow_unregistered(true);
    let parse = |line: &str| Ir::parse(&context, &format!("%0 = \"t.index\"() : () -> index\n{line}"));
    for line in
        ["lists.tile [2, [4], [%0], %0]", "lists.tile []", "lists.typed (%0 : index, -3)", "lists.angled <1, %0>"]
    {
        assert!(parse(line).unwrap().to_string().contains(line), "{line}");
    }
    for line in ["lists.angled <[4]>", "lists.typed (%0)", "lists.tile [x]", "lists.tile [[4]"] {
        assert!(parse(line).is_err(), "{line}");
    }
}

fn ty(text: &str) -> Type {
    Type::parse(&Context::new(), text).unwrap()
}

#[test]
fn strides_come_from_linear_maps_only() {
    let layout = Strides::of(ty("memref<2x3xi8, affine_map<(i, j)[s] -> ((i + 2) * 5 - j + i + s * 0)>>")).unwrap();
    assert_eq!((layout.offset, &*layout.strides), (Some(10), &[Some(6), Some(-1)][..]));
    assert_eq!(Strides::of(ty("memref<4xi8, affine_map<(i) -> (i floordiv 2)>>")), None);
    assert_eq!(Strides::of(ty("memref<4x4xi8, affine_map<(i, j) -> (j, i)>>")), None);
    assert_eq!(Strides::of(ty("memref<*xi8>")), None);
}

#[test]
fn a_dimension_of_size_one_makes_no_gap() {
    assert_eq!(contiguous_rank(ty("memref<2x1x4xi8, strided<[4, 99, 1]>>")), 3);
    assert_eq!(contiguous_rank(ty("memref<2x3x4xi8, strided<[13, 4, 1]>>")), 2);
    assert_eq!(contiguous_rank(ty("memref<2x?xi8, strided<[?, 1]>>")), 1);
    assert_eq!(contiguous_rank(ty("memref<4xi8, strided<[2]>>")), 0);
}

#[test]
fn only_a_layout_that_is_known_to_be_row_major_is_dropped() {
    assert_eq!(canonical_layout(ty("memref<?x4xi8, strided<[4, 1]>>")), ty("memref<?x4xi8>"));
    let unknown = ty("memref<4x?xi8, strided<[?, 1]>>");
    assert_eq!(canonical_layout(ty("memref<4x?xi8, affine_map<(i, j)[s] -> (i * s + j)>>")), unknown);
}

#[test]
fn reassociations_compose_and_merge() {
    let of = |lengths: &[usize]| Reassociation::from_lengths(lengths.iter().copied());
    assert_eq!(of(&[2, 1, 3]).compose(&of(&[2, 1])), Some(of(&[3, 3])));
    assert_eq!(of(&[2, 1, 3]).compose(&of(&[2])), None);
    assert_eq!(of(&[2, 1, 3]).merge_into(&of(&[3, 3])), Some(of(&[2, 1])));
    assert_eq!(of(&[2, 1, 3]).merge_into(&of(&[4, 2])), None);
}

#[test]
fn a_reassociation_is_found_between_static_shapes() {
    let between = |expanded: &[i64], collapsed: &[i64]| {
        let [expanded, collapsed] = [expanded, collapsed].map(|it| it.iter().copied().map(Some).collect::<Vec<_>>());
        Reassociation::between(&expanded, &collapsed)
    };
    assert_eq!(between(&[2, 3, 1, 4, 1], &[6, 4]), Some(Reassociation::from_lengths([2, 3])));
    assert_eq!(between(&[1, 1, 5], &[1, 5]), Some(Reassociation::from_lengths([1, 2])));
    assert_eq!(between(&[1, 1], &[]), Some(Reassociation::default()));
    assert_eq!(between(&[2, 3, 4], &[4, 6]), None);
    assert_eq!(between(&[2, 3, 4], &[6]), None);
    assert_eq!(between(&[6, 1], &[1, 6]), None);
    assert_eq!(between(&[0, 2], &[0]), None);
    assert_eq!(Reassociation::between(&[None, Some(2)], &[None]), None);
}
