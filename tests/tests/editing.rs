//! Reading and editing IR through the API.

use isogloss::func::ops::Func;
use isogloss::{
    BlockPoint, Change, Context, Dominance, EditError, InsertPoint, Ir, Mapping, Op, OpId, OpName, OpState, Type,
    verify,
};
use isogloss_tests::read;

const TWO_FUNCTIONS: &str = r#"
func.func @f(%a: i32) -> i32 {
  %0 = "t.first"(%a) : (i32) -> i32
  %1 = "t.outer"() ({
    "t.inner"(%0) : (i32) -> ()
  }) : () -> i32
  %2 = "t.last"(%0, %1) : (i32, i32) -> i32
  return %2 : i32
}
func.func @g(%b: i32) {
  "t.other"() : () -> ()
  return
}"#;

fn find(ir: &Ir, name: &str) -> OpId {
    ir.root().walk().find(|op| op.name() == name || op.symbol_name().is_some_and(|it| it == name)).unwrap().id()
}

fn names<'a>(ops: impl Iterator<Item = Op<'a>>) -> String {
    ops.map(|op| op.name().as_str().rsplit('.').next().unwrap()).collect::<Vec<_>>().join(" ")
}

fn state(name: &str) -> OpState {
    OpState::new(OpName::unregistered(name))
}

#[test]
fn ir_and_context_cross_threads() {
    fn on_another_thread<T: Send + Sync>(shared: &T, look: fn(&T) -> usize) -> usize {
        std::thread::scope(|scope| scope.spawn(|| look(shared)).join().unwrap())
    }
    assert_eq!(on_another_thread(&read(TWO_FUNCTIONS), |ir| ir.root().walk().count()), 10);
    assert_eq!(on_another_thread(&Context::new(), |context| context.dialects().len()), 1);
}

/// Losing `Send`, `Sync` or `Error` would break users, so it must not compile.
const _: () = {
    use isogloss::passes::{self, analysis, interpreter, rewrite, ssa};

    const fn is_shared<T: Send + Sync>() {}
    const fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

    is_shared::<(isogloss::Builder<'_>, isogloss::Op<'_>, isogloss::Value<'_>, isogloss::OpState, isogloss::Source)>();
    is_shared::<(isogloss::Dominance, isogloss::symbols::SymbolTables<'_>, ssa::SsaBuilder, interpreter::Datum)>();
    is_shared::<(passes::Pipeline, passes::PassRegistry, passes::Report, rewrite::Patterns)>();
    is_shared::<passes::conversion::Conversion<'_>>();
    is_shared::<(analysis::CallGraph, analysis::Divergence, analysis::Liveness, analysis::Loops)>();
    is_error::<isogloss::Diagnostics>();
    is_error::<isogloss::EditError>();
    is_error::<isogloss::Invalid>();
    is_error::<isogloss::RegistryError>();
    is_error::<passes::PipelineError>();
    is_error::<rewrite::RewriteError>();
    is_error::<ssa::SsaError>();
    is_error::<interpreter::RunError>();
    is_error::<interpreter::Trap>();
};

#[test]
fn walks_go_in_both_orders() {
    let ir = read(TWO_FUNCTIONS);
    let function = ir.op(find(&ir, "f"));
    assert_eq!(names(function.walk()), "func first outer inner last return");
    assert_eq!(names(function.walk_post_order()), "first inner outer last return func");
    assert_eq!(names(ir.op(find(&ir, "t.inner")).ancestors()), "outer func module");
}

#[test]
fn a_used_op_cannot_be_erased_but_can_be_replaced() {
    let mut ir = read(TWO_FUNCTIONS);
    let (first, before) = (find(&ir, "t.first"), ir.to_string());
    assert!(matches!(ir.erase_op(first), Err(EditError::StillUsed(_))));
    assert!(matches!(ir.replace_op(first, &[]), Err(EditError::CountMismatch { wanted: 1, given: 0, .. })));
    assert_eq!(ir.erase_op(ir.root().id()), Err(EditError::Root));
    assert_eq!(ir.to_string(), before);
    let argument = ir.op(first).operand(0).id();
    ir.replace_op(first, &[argument]).unwrap();
    assert!(ir.try_op(first).is_none());
    assert_eq!(names(ir.value(argument).users()), "inner last");
}

#[test]
#[should_panic(expected = "was erased")]
fn an_id_inside_an_erased_op_is_caught() {
    let mut ir = read(TWO_FUNCTIONS);
    let inner = find(&ir, "t.inner");
    ir.erase_op(find(&ir, "f")).unwrap();
    ir.op(inner);
}

#[test]
#[should_panic(expected = "another isolated body")]
fn a_value_of_another_function_is_caught() {
    let mut ir = read(TWO_FUNCTIONS);
    let foreign = ir.op(find(&ir, "g")).region(0).entry().unwrap().argument(0).id();
    ir.set_operand(find(&ir, "t.first"), 0, foreign);
}

#[test]
fn a_move_keeps_to_isolation_and_makes_no_cycle() {
    let mut ir = read(TWO_FUNCTIONS);
    let [outer, inner, other, g] = ["t.outer", "t.inner", "t.other", "g"].map(|name| find(&ir, name));
    assert_eq!(ir.move_op(outer, InsertPoint::Before(inner)), Err(EditError::IntoItself));
    assert_eq!(ir.move_op(inner, InsertPoint::Before(other)), Err(EditError::CrossesIsolation));
    assert_eq!(ir.move_op(inner, InsertPoint::After(outer)), Ok(inner));
    let moved = ir.move_op(g, InsertPoint::Before(outer)).unwrap();
    assert_eq!(ir.op(other).parent().unwrap().id(), moved);
    assert_eq!(names(ir.root().walk()), "module func first func other return outer inner last return");
}

#[test]
fn a_clone_goes_through_its_mapping() {
    let mut ir = read(TWO_FUNCTIONS);
    let [first, outer, other] = ["t.first", "t.outer", "t.other"].map(|name| find(&ir, name));
    let (point, before) = (InsertPoint::After(other), ir.to_string());
    let (mut mapping, argument) = (Mapping::new(), ir.op(other).block().unwrap().argument(0).id());
    assert_eq!(ir.clone_op(outer, point, &mut mapping), Err(EditError::CrossesIsolation));
    assert_eq!((ir.to_string(), ir.revision(), mapping.op(outer)), (before, 0, None));
    mapping.map_value(ir.op(first).result(0).id(), argument);
    let copy = ir.clone_op(outer, point, &mut mapping).unwrap();
    assert_eq!(ir.op(copy).to_string(), "%0 = \"t.outer\"() ({\n  \"t.inner\"(%arg0) : (i32) -> ()\n}) : () -> i32");

    let mut empty = Ir::new(ir.context());
    let end = empty.builder_at_end().point();
    ir.root().children().for_each(|op| _ = empty.import_op(op, end, &mut Mapping::new()).unwrap());
    assert_eq!(empty.to_string(), ir.to_string());
}

#[test]
fn a_body_passes_to_another_op_with_its_ids() {
    let mut ir = read(TWO_FUNCTIONS);
    let (old, last) = (find(&ir, "f"), find(&ir, "t.last"));
    let signature = ir.op(old).cast::<Func>().unwrap().function_type().clone();
    let new = Func::build(&mut ir.builder_at_end(), "h", signature);
    ir.move_blocks(ir.op(old).region(0).id(), BlockPoint::End(ir.op(new).region(0).id())).unwrap();
    ir.erase_op(old).unwrap();
    assert_eq!(ir.op(last).parent().unwrap().id(), new);
    verify(ir.root()).unwrap();
}

#[test]
fn the_tail_of_a_split_block_follows_once_it_is_branched_to() {
    let mut ir = read(TWO_FUNCTIONS);
    let (first, last) = (find(&ir, "t.first"), find(&ir, "t.last"));
    let (head, tail) = (ir.op(first).block().unwrap().id(), ir.split_block(last));
    assert_eq!(names(ir.block(tail).ops()), "last return");
    let dominates = |ir: &Ir, a, b| Dominance::new().properly_post_dominates(ir.op(a), ir.op(b));
    assert!(!dominates(&ir, last, first));
    isogloss::cf::ops::Br::build(&mut ir.builder(InsertPoint::End(head)), tail, &[]);
    assert!(dominates(&ir, last, first) && !dominates(&ir, first, last));
    verify(ir.root()).unwrap();
}

#[test]
fn a_successor_in_another_region_is_rejected() {
    let mut ir = read(TWO_FUNCTIONS);
    let (inner, first) = (find(&ir, "t.inner"), find(&ir, "t.first"));
    ir.set_successors(inner, &[ir.op(first).block().unwrap().id()]);
    assert!(verify(ir.op(inner)).unwrap_err().to_string().contains("not a block of its own region"));
}

#[test]
fn a_part_verifies_alone_attached_or_not() {
    let mut ir = read(TWO_FUNCTIONS);
    let [first, outer, last] = ["t.first", "t.outer", "t.last"].map(|name| find(&ir, name));
    ir.move_op(first, InsertPoint::After(last)).unwrap();
    assert_eq!(verify(ir.root()).unwrap_err().len(), 2);
    verify(ir.op(outer)).unwrap();
    ir.detach_op(outer);
    verify(ir.op(outer)).unwrap();
    assert!(verify(ir.root()).unwrap_err().to_string().contains("by an op that is in no block"));
}

#[test]
fn order_holds_after_many_insertions_at_one_place() {
    let mut ir = read(TWO_FUNCTIONS);
    let anchor = find(&ir, "t.other");
    for round in 0..3000 {
        ir.create_op(
            if round % 3 == 0 { InsertPoint::Before(anchor) } else { InsertPoint::After(anchor) },
            state("t.a"),
        );
    }
    let block = ir.op(anchor).block().unwrap();
    assert!(block.ops().zip(block.ops().skip(1)).all(|(a, b)| a.is_before(b) && !b.is_before(a)));
}

#[test]
fn nesting_far_past_the_limit_of_text_needs_no_stack() {
    const DEPTH: usize = 20_000;
    let mut ir = Ir::new(&Context::new());
    let mut point = ir.builder_at_end().point();
    for _ in 0..DEPTH {
        let mut nest = state("t.nest");
        nest.add_empty_regions(1);
        let op = ir.create_op(point, nest);
        point = InsertPoint::End(ir.create_block(BlockPoint::End(ir.op(op).region(0).id()), []));
    }
    let outermost = find(&ir, "t.nest");
    ir.clone_op(outermost, InsertPoint::After(outermost), &mut Mapping::new()).unwrap();
    verify(ir.root()).unwrap();
    ir.erase_op(outermost).unwrap();
    assert_eq!(ir.root().walk_post_order().count(), DEPTH + 1);
}

#[test]
fn each_edit_is_recorded() {
    let mut ir = read(TWO_FUNCTIONS);
    let (last, first) = (find(&ir, "t.last"), find(&ir, "t.first"));
    let (old, new) = (ir.op(last).operand(1).id(), ir.op(first).result(0).id());
    ir.record_changes(true);
    ir.set_operand(last, 1, new);
    let made = ir.create_op(InsertPoint::Before(last), state("t.a"));
    assert!(ir.drain_changes().eq([Change::UseDropped(old), Change::Modified(last), Change::Placed(made)]));
}

#[test]
fn functions_are_edited_apart_with_their_own_ids() {
    let mut ir = read(TWO_FUNCTIONS);
    let (functions, firsts) =
        (["f", "g"].map(|name| find(&ir, name)), ["t.first", "t.other"].map(|name| find(&ir, name)));
    let sizes = ir.edit_isolated(&functions, |position, part| {
        let mut marker = state("t.marker");
        marker.add_result(Type::i1());
        part.create_op(InsertPoint::Before(firsts[position]), marker);
        part.set_attribute(part.root().id(), "t.position", position as i64);
        part.root().walk().count()
    });
    assert_eq!(sizes, [7, 4]);
    assert_eq!(ir.op(functions[1]).attribute("t.position").unwrap().as_i64(), Some(1));
    assert_eq!(ir.op(firsts[1]).previous().unwrap().name(), "t.marker");
    verify(ir.root()).unwrap();
}

#[test]
fn an_op_cannot_move_into_one_that_was_detached_from_it() {
    let mut ir = read("module { module @outer { module @inner {} } }");
    let [outer, inner] = ["outer", "inner"].map(|name| find(&ir, name));
    let inside = InsertPoint::End(ir.op(inner).region(0).entry().unwrap().id());
    ir.detach_op(inner);
    assert_eq!(ir.move_op(outer, inside), Err(EditError::IntoItself));
    ir.set_root(inner).unwrap();
    assert_eq!(ir.to_string(), "module @inner {\n}\n");
}

#[test]
fn an_endless_loop_post_dominates_what_leads_to_it_in_any_layout() {
    let ir = read("func.func @f() { cf.br ^way  ^loop: cf.br ^loop  ^way: cf.br ^loop }");
    let blocks: Vec<_> = ir.op(find(&ir, "f")).region(0).blocks().collect();
    assert!(blocks.iter().all(|&block| Dominance::new().block_post_dominates(blocks[1], block)));
    assert!(!Dominance::new().block_post_dominates(blocks[2], blocks[1]));
}

#[test]
fn an_op_whose_block_lacks_its_terminator_prints_in_generic_form() {
    let text = r#"func.func @f(%n: index) {
        "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({ ^a(%i: index): }) : (index, index, index) -> ()
        return
    }"#;
    let ir = Ir::parse(&isogloss_tests::context(), text).unwrap();
    assert!(ir.to_string().contains("\"scf.parallel\"("));
}

#[test]
fn properties_are_set_and_cleared_in_any_order() {
    const NAMES: [&str; 6] = ["section", "partition", "garbageCollector", "sym_visibility", "target_cpu", "tune_cpu"];
    let mut ir = read("llvm.func @f()\nllvm.func @g()");
    let functions: Vec<_> = ir.root().children().map(|function| function.id()).collect();
    let (mut random, mut wanted) = (isogloss_tests::random::Random::new(1), [[None; NAMES.len()]; 2]);
    for step in 0..400i64 {
        let (function, name) = (random.below(2), random.below(NAMES.len()));
        wanted[function][name] = Some(step).filter(|_| !random.one_in(3));
        match wanted[function][name] {
            Some(value) => ir.set_attribute(functions[function], NAMES[name], value),
            None => ir.remove_attribute(functions[function], NAMES[name]),
        }
        let found = [0, 1].map(|at| NAMES.map(|name| ir.op(functions[at]).attribute(name)?.as_i64()));
        assert_eq!(found, wanted);
    }
}
