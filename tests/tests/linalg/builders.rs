//! The builders find result types and bodies.

use isogloss::linalg::attributes::{ElementwiseKind, TypeFn};
use isogloss::linalg::ops as linalg;
use isogloss::linalg::ops::{Named, NamedKind, Tiling};
use isogloss::shaped::{MixedIndex, OwnedSlice, Reassociation};
use isogloss::tensor::ops as tensor;
use isogloss::{Builder, InsertPoint, Ir, Type, ValueId, arith};
use isogloss_tests::context;

fn numbers(numbers: &[i64]) -> Vec<MixedIndex> {
    numbers.iter().map(|&number| number.into()).collect()
}

fn empty(b: &mut Builder<'_>, sizes: &[i64], element: Type) -> ValueId {
    tensor::Empty::create(b, &numbers(sizes), element)
}

#[test]
fn tensor_builders_infer_types() {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let (n, x) = (arith::ops::Constant::index(b, 5), arith::ops::Constant::float(b, Type::f32(), 1.0));
    let rows = tensor::Splat::create(b, x, &[n.into(), 6.into()]);
    let block = empty(b, &[2, 6], Type::f32());
    let picks = empty(b, &[7, 1], Type::index());
    let slice = OwnedSlice { offsets: numbers(&[0, 1]), sizes: vec![n.into(), 2.into()], strides: numbers(&[1, 2]) };
    let part = tensor::ExtractSlice::create(b, rows, &slice);
    let gathered = tensor::Gather::create(b, block, picks, &[0]);
    let sizes = tensor::Dim::all(b, rows);
    let (generated, body) = tensor::Generate::define(b, &sizes, Type::f32());
    tensor::Yield::build(&mut b.fork(InsertPoint::End(body)), x);
    let made = [
        (rows, "tensor<?x6xf32>"),
        (part, "tensor<?x2xf32>"),
        (gathered, "tensor<7x6xf32>"),
        (generated, "tensor<?x6xf32>"),
        (tensor::InsertSlice::create(b, part, rows, &slice), "tensor<?x6xf32>"),
        (tensor::Scatter::create(b, gathered, block, picks, &[0]), "tensor<2x6xf32>"),
        (tensor::Concat::create(b, 1, &[rows, block]), "tensor<2x12xf32>"),
        (tensor::FromElements::create(b, &[x, x]), "tensor<2xf32>"),
        (tensor::Pad::create(b, block, &numbers(&[1, 0]), &[2.into(), n.into()], x), "tensor<5x?xf32>"),
        (tensor::CollapseShape::create(b, block, Reassociation::from_lengths([2])), "tensor<12xf32>"),
        (
            tensor::ExpandShape::create(b, block, Reassociation::from_lengths([1, 2]), &numbers(&[2, 3, 2])),
            "tensor<2x3x2xf32>",
        ),
    ];
    for (value, ty) in made {
        assert_eq!(ir.value(value).ty().to_string(), ty);
    }
    isogloss::verify(ir.root()).unwrap();
}

#[test]
fn linalg_builders_make_valid_ops() {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let [wide, tall, square, row] = [&[2, 4][..], &[4, 2], &[2, 2], &[4]].map(|sizes| empty(b, sizes, Type::f32()));
    let [image, filter, features] = [[1, 5, 1], [2, 1, 1], [1, 2, 1]].map(|sizes| empty(b, &sizes, Type::i8()));
    Named::builder(NamedKind::Matmul, &[wide, tall], square).cast(TypeFn::CastUnsigned).build(b);
    Named::builder(NamedKind::Conv1dNwcWcf, &[image, filter], features).strides(&[2]).dilations(&[2]).build(b);
    let mut maps = NamedKind::Matmul.default_maps().unwrap();
    maps[1] = maps[1].select_results([1, 0]);
    Named::builder(NamedKind::Matmul, &[wide, wide], square).indexing_maps(maps.clone()).build(b);
    linalg::Contract::create(b, [wide, wide], square, maps, None).unwrap();
    linalg::Elementwise::create(b, ElementwiseKind::Tanh, &[wide], wide, None).unwrap();
    linalg::Transpose::create(b, wide, tall, &[1, 0]).unwrap();
    linalg::Broadcast::create(b, row, wide, &[0]).unwrap();
    linalg::Softmax::create(b, wide, wide, 1);
    for (_, body) in [linalg::Map::define(b, &[wide], wide), linalg::Reduce::define(b, &[wide], &[row], &[0])] {
        let elements = b.block(body).arguments().ids();
        linalg::Yield::build(&mut b.fork(InsertPoint::End(body)), &elements[..1]);
    }
    let tiling = Tiling { dimensions: vec![1], tiles: numbers(&[3]), outer_order: vec![1, 0] };
    let packed_type = tiling.packed_type(b.value(tall).ty());
    assert_eq!(packed_type.to_string(), "tensor<1x4x3xf32>");
    let (tiles, zero) = (tensor::Empty::build(b, &[], packed_type), arith::ops::Constant::float(b, Type::f32(), 0.0));
    let packed = linalg::Pack::create(b, tall, tiles, &tiling, Some(zero));
    linalg::Unpack::create(b, packed, tall, &tiling);
    isogloss::verify(ir.root()).unwrap();
    assert!(!ir.to_string().contains("\"linalg."), "each op has the body that its custom form implies:\n{ir}");
}

#[test]
fn an_invalid_op_is_not_built() {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let (floats, integers) = (empty(b, &[2], Type::f32()), empty(b, &[3], Type::i32()));
    let before = b.to_string();
    let attempts = [
        (Named::builder(NamedKind::Exp, &[integers], integers).try_build(b), "can apply `exp` only to floats"),
        (Named::builder(NamedKind::Add, &[floats], floats).try_build(b), "takes 2 inputs"),
        (Named::builder(NamedKind::Copy, &[floats], integers).try_build(b), "to have size 2"),
        (Named::builder(NamedKind::Copy, &[floats], floats).strides(&[1]).try_build(b), "has no property `strides`"),
        (linalg::Transpose::create(b, floats, floats, &[1]), "needs a permutation"),
    ];
    for (attempt, message) in attempts {
        let error = attempt.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(ir.to_string(), before);
}
