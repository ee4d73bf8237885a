//! The edges and builders of the control-flow dialects.

use isogloss::cf::ops::Switch;
use isogloss::func::ops::{Func, Return};
use isogloss::interfaces::RegionBranchOp;
use isogloss::passes::rewrite::constant_of;
use isogloss::scf::ops::{Condition, If, Parallel, Reduce, While, Yield};
use isogloss::types::FunctionType;
use isogloss::{BitInt, BlockPoint, InsertPoint, Ir, Op, Type};
use isogloss_tests::{context, read};

/// The edges of `op` under the constants in its text, as `source>target:number of values`.
fn edges(op: &str) -> String {
    let ir = read(&format!(
        r#"%n, %c = "t.in"() : () -> (index, i1)
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %two = arith.constant 2 : index
           %false = arith.constant false
           {op}"#
    ));
    let branch = ir.root().children().find_map(Op::cast::<RegionBranchOp>).unwrap();
    let sources = [*branch].into_iter().chain(branch.exits());
    let described = sources.flat_map(|source| branch.edges_from(source, &constant_of)).map(|edge| {
        let source = edge.source().parent_region().filter(|_| edge.source() != *branch);
        let [source, target] = [source, edge.target()].map(|end| end.map_or("op".into(), |r| r.position().to_string()));
        format!("{source}>{target}:{}", edge.operands().len())
    });
    described.collect::<Vec<_>>().join(" ")
}

#[test]
fn constants_narrow_the_edges_of_a_choice() {
    assert_eq!(edges("scf.if %c {}"), "op>0:0 op>op:0 0>op:0");
    assert_eq!(edges("scf.if %false {} else {}"), "op>1:0 0>op:0 1>op:0");
    assert_eq!(edges("scf.index_switch %n case 2 { scf.yield } default {}"), "op>0:0 op>1:0 0>op:0 1>op:0");
    assert_eq!(edges("scf.index_switch %two case 2 { scf.yield } default {}"), "op>1:0 0>op:0 1>op:0");
}

#[test]
fn constants_narrow_the_edges_of_a_loop() {
    let counted = |upper| {
        edges(&format!("scf.for %i = %zero to {upper} step %one iter_args(%a = %c) -> i1 {{ scf.yield %a : i1 }}"))
    };
    assert_eq!(counted("%n"), "op>0:1 op>op:1 0>0:1 0>op:1");
    assert_eq!(counted("%zero"), "op>op:1 0>op:1");
    assert_eq!(counted("%one"), "op>0:1 0>op:1");
    assert_eq!(counted("%two"), "op>0:1 0>0:1 0>op:1");

    let tested = |flag| {
        edges(&format!("scf.while (%a = %n) : (index) -> () {{ scf.condition({flag}) }} do {{ scf.yield %n : index }}"))
    };
    assert_eq!(tested("%c"), "op>0:1 0>1:0 0>op:0 1>0:1");
    assert_eq!(tested("%false"), "op>0:1 0>op:0 1>0:1");
}

#[test]
fn builders_make_valid_ops() {
    let mut ir = Ir::new(&context());
    let b = &mut ir.builder_at_end();
    let (function, entry) = Func::define(b, "f", FunctionType::new([Type::i1(), Type::index()], []));
    let [flag, size] = [0, 1].map(|position| b.block(entry).argument(position).id());

    let (_, before, after) = While::define(b.move_to(InsertPoint::End(entry)), &[size], &[Type::i1()]);
    Condition::build(&mut b.fork(InsertPoint::End(before)), flag, &[flag]);
    Yield::build(&mut b.fork(InsertPoint::End(after)), &[size]);
    let (_, then_block) = If::define_then(b, flag);
    Yield::build(&mut b.fork(InsertPoint::End(then_block)), &[]);
    let (_, body) = Parallel::define(b, &[size; 2], &[size; 2], &[size; 2], &[]);
    Reduce::build(&mut b.fork(InsertPoint::End(body)), &[], 0);

    let region = b.op(function).region(0).id();
    let end = b.create_block(BlockPoint::End(region), [Type::index()]);
    Switch::with_cases(b, flag, end, &[size], [(BitInt::new(1, 1), end, vec![size])]);
    Return::build(b.move_to(InsertPoint::End(end)), &[]);

    isogloss::verify(ir.root()).unwrap();
    let text = ir.to_string();
    assert!(text.contains("scf.while (%arg2 = %arg1) : (index) -> i1 {"), "{text}");
    assert!(text.contains("scf.parallel (%arg2, %arg3) = (%arg1, %arg1)"), "{text}");
    assert!(text.contains("1: ^bb1(%arg1 : index)"), "{text}");
}
