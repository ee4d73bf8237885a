//! The builders that infer types, and those for masks and transfers.

use isogloss::types::VectorType;
use isogloss::vector::attributes::CombiningKind;
use isogloss::vector::ops::*;
use isogloss::{InsertPoint, Type};
use isogloss_tests::read;

#[test]
fn builders_infer_result_types() {
    let mut ir = read("func.func @f(%m: memref<?x?xf32>, %t: tensor<?xf32>, %i: index, %x: f32) { return }");
    let end = ir.root().children().next().unwrap().children().next().unwrap();
    let [memref, tensor, index, scalar] = end.block().unwrap().arguments().ids()[..] else { unreachable!() };
    let point = InsertPoint::Before(end.id());
    let b = &mut ir.builder(point);

    let matrix =
        TransferRead::padded(b, memref, &[index, index], scalar, Type::new(VectorType::new([2, 4], Type::f32())));
    let row = Extract::at(b, matrix, &[index.into()]);
    let updated = TransferWrite::clipped(b, row, tensor, &[index]);
    let mask = CreateMask::build(b, &[index], Type::new(VectorType::new([4], Type::i1())));
    let sum = Mask::around(b, mask, None, |b| Reduction::builder(CombiningKind::Add, row, None).build(b).id());
    let halves = Deinterleave::build(b, row);
    let built = [
        (Transpose::by(b, matrix, &[1, 0]), "vector<4x2xf32>"),
        (ExtractStridedSlice::at(b, matrix, &[1], &[1]), "vector<1x4xf32>"),
        (Insert::at(b, scalar, matrix, &[1.into(), index.into()]), "vector<2x4xf32>"),
        (Shuffle::build(b, row, row, [0, 7, 1]), "vector<3xf32>"),
        (Interleave::build(b, row, row), "vector<8xf32>"),
        (OuterProduct::build(b, row, row, None), "vector<4x4xf32>"),
        (b.op(halves).result(1).id(), "vector<2xf32>"),
        (b.op(updated).result(0).id(), "tensor<?xf32>"),
        (b.op(sum).result(0).id(), "f32"),
    ];
    for (value, ty) in built {
        assert_eq!(ir.value(value).ty().to_string(), ty);
    }
    isogloss::verify(ir.root()).unwrap();
}
