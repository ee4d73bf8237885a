//! What loops tell through `LoopLike`, and the builders of `affine`.

use isogloss::affine::ops::{Parallel, ParallelDimension, Yield};
use isogloss::affine::{AppliedMap, Role};
use isogloss::arith::attributes::AtomicRmwKind;
use isogloss::arith::ops::Constant;
use isogloss::passes::rewrite::constant_of;
use isogloss::passes::{LoopBound, LoopLikeOp};
use isogloss::{InsertPoint, Ir, Op, Type};
use isogloss_tests::{context, read};

#[test]
fn loops_of_each_dialect_give_their_counters_and_carried_values() {
    let ir = read(
        "func.func @f(%n: index, %x: f32, %go: i1) {
          %c2 = arith.constant 2 : index
          %c9 = arith.constant 9 : index
          scf.for %i = %c2 to %c9 step %c2 iter_args(%a = %x) -> f32 { scf.yield %a : f32 }
          scf.parallel (%i, %j) = (%c2, %n) to (%n, %n) step (%c2, %c2) {}
          scf.forall (%i, %j) in (3, %c9) {}
          scf.while (%a = %x) : (f32) -> () { scf.condition(%go) } do { scf.yield %x : f32 }
          affine.for %i = -1 to %c9 step 3 iter_args(%a = %x) -> f32 { affine.yield %x : f32 }
          affine.parallel (%i, %j) = (max(0, 1), 0) to (4, %n + 1) {}
          return
        }",
    );
    let loops: Vec<LoopLikeOp<'_>> = ir.root().walk().filter_map(Op::cast).collect();
    let summary =
        |op: &LoopLikeOp<'_>| (op.induction_variables().len(), op.carried_values().len(), op.trip_count(&constant_of));
    let wanted = [(1, 1, Some(4)), (2, 0, Some(0)), (2, 0, Some(27)), (0, 1, None), (1, 1, Some(4)), (2, 0, None)];
    assert_eq!(loops.iter().map(summary).collect::<Vec<_>>(), wanted);

    let carried = loops[4].carried_values()[0];
    assert_eq!((carried.next, carried.result), (Some(carried.initial), Some(loops[4].result(0))));
    let counters = loops[5].induction_variables();
    assert_eq!((counters[0].lower, counters[1].upper), (LoopBound::Constant(1), LoopBound::Computed));
}

#[test]
fn a_parallel_loop_is_built_from_the_bounds_of_each_counter() {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let [low, high] = [1, 8].map(|value| Constant::index(b, value));
    let dimensions = [
        ParallelDimension { lower: AppliedMap::constant(0), upper: AppliedMap::symbol(high), step: 2 },
        ParallelDimension { lower: AppliedMap::symbol(low), upper: AppliedMap::dimensions(&[low, high]), step: 1 },
    ];
    let (op, body) = Parallel::define(b, &dimensions, &[(AtomicRmwKind::AddF, Type::f32())]);
    let term = Constant::float(b.move_to(InsertPoint::End(body)), Type::f32(), 1.0);
    let end = Yield::build(b, &[term]);
    isogloss::verify(ir.root()).unwrap();
    let header = "= (0, symbol(%c1)) to (symbol(%c8), min(%c1, %c8)) step (2, 1) reduce (\"addf\") -> (f32)";
    assert!(ir.op(op).to_string().contains(header), "{ir}");

    let roles = [ir.value(low), ir.block(body).argument(0), ir.value(term)].map(|value| Role::of(value, ir.op(end)));
    assert_eq!(roles, [Role::Symbol, Role::Dimension, Role::Neither]);
}
