//! SSA construction and updating: along any path, a use must see what a variable in memory would hold.

use std::collections::{HashMap, HashSet};

use isogloss::interfaces::BranchOp;
use isogloss::passes::ssa::{SsaBuilder, SsaError, SsaUpdater};
use isogloss::{BlockId, Builder, InsertPoint, Ir, Op, OpId, OpName, OpState, Type, Value, ValueId};
use isogloss_tests::read;

use crate::graph::{Dice, Graph, cases, function};

fn define(builder: &mut Builder<'_>) -> ValueId {
    let mut state = OpState::new(OpName::unregistered("t.def"));
    state.add_result(Type::i32());
    let op = builder.insert(state);
    builder.op(op).result(0).id()
}

fn consume(builder: &mut Builder<'_>, value: ValueId) -> OpId {
    let mut state = OpState::new(OpName::unregistered("t.use"));
    state.add_operand(value);
    builder.insert(state)
}

fn at_end(ir: &mut Ir, block: BlockId) -> Builder<'_> {
    ir.builder_before(ir.block(block).last_op().unwrap().id())
}

/// What a block does to variables, by their numbers.
#[derive(Clone, Copy)]
enum Access {
    Write(usize, ValueId),
    Copy(usize, usize),
    Read(usize, OpId),
}

/// Takes random paths through `ir`, and compares each use with its variable. Each run of a definition gives a new number.
fn check_paths(ir: &Ir, accesses: &HashMap<BlockId, Vec<Access>>, dice: &mut Dice) {
    isogloss::verify(ir.root()).unwrap_or_else(|errors| panic!("{errors}\n{ir}"));
    for _ in 0..20 {
        let (mut variables, mut values) = (HashMap::new(), HashMap::<ValueId, Option<usize>>::new());
        let mut block = function(ir).region(0).entry().unwrap();
        for time in 0..30 {
            for (at, &access) in accesses[&block.id()].iter().enumerate() {
                let holds = |variable| variables.get(&variable).copied().flatten();
                match access {
                    Access::Write(variable, value) => {
                        variables.insert(variable, Some(100 * time + at));
                        values.insert(value, Some(100 * time + at));
                    }
                    Access::Copy(to, from) => _ = variables.insert(to, holds(from)),
                    Access::Read(variable, op) => {
                        assert_eq!(values.get(&ir.op(op).operand(0).id()).copied().flatten(), holds(variable), "{ir}");
                    }
                }
            }
            let Some(branch) = block.last_op().and_then(Op::cast::<BranchOp>) else { break };
            let (next, passed) = dice.pick(&branch.edges().collect::<Vec<_>>());
            let passed: Vec<_> = passed.map(|value| values.get(&value.id()).copied().flatten()).collect();
            values.extend(next.arguments().map(Value::id).zip(passed));
            block = next;
        }
    }
}

/// Checks that each of the `added` arguments leads to a real use, and that no other value is all that it can get.
fn check_minimal(ir: &Ir, added: &[ValueId]) {
    let inputs = |value: ValueId| -> Vec<ValueId> {
        let Some(block) = ir.value(value).block().filter(|_| added.contains(&value)) else { return Vec::new() };
        let position = block.arguments().position(|argument| argument.id() == value).unwrap();
        let passed = block.incoming().map(|edge| edge.op().cast::<BranchOp>().unwrap().forwarded(edge.position()));
        passed.map(|passed| passed.get(position).unwrap().id()).collect()
    };
    let sources = |starts: Vec<ValueId>, avoided: Option<ValueId>| {
        let (mut seen, mut pending) = (HashSet::new(), starts);
        while let Some(value) = pending.pop() {
            pending.extend((Some(value) != avoided && seen.insert(value)).then(|| inputs(value)).into_iter().flatten());
        }
        seen
    };
    let uses = ir.root().walk().filter(|op| op.name() == "t.use");
    let needed = sources(uses.map(|op| op.operand(0).id()).collect(), None);
    for &argument in added {
        assert!(needed.contains(&argument), "{argument:?} is not needed in {ir}");
        for other in sources(vec![argument], None).into_iter().filter(|&other| other != argument) {
            let bypasses = sources(vec![argument], Some(other)).iter().any(|value| !added.contains(value));
            assert!(bypasses, "{argument:?} is always {other:?} in {ir}");
        }
    }
}

#[test]
fn construction_is_right_and_minimal() {
    let mut arguments = 0;
    for mut dice in cases(800) {
        let (mut ir, blocks) = Graph::random(&mut dice, 10).function(|_| String::new());
        let mut ssa = SsaBuilder::new(function(&ir).region(0).id());
        let variables = [(); 3].map(|()| ssa.declare(Type::i32()));
        let mut accesses: HashMap<_, _> = blocks.iter().map(|&block| (block, Vec::new())).collect();
        for _ in 0..3 * blocks.len() {
            let (block, number, other) = (dice.pick(&blocks), dice.roll(3), dice.roll(3));
            let access = match dice.roll(3) {
                0 => {
                    let value = define(&mut at_end(&mut ir, block));
                    ssa.write(&ir, variables[number], block, value);
                    Access::Write(number, value)
                }
                1 => {
                    let value = ssa.read(&mut ir, variables[other], block);
                    ssa.write(&ir, variables[number], block, value);
                    Access::Copy(number, other)
                }
                _ => {
                    let value = ssa.read(&mut ir, variables[number], block);
                    Access::Read(number, consume(&mut at_end(&mut ir, block), value))
                }
            };
            accesses.get_mut(&block).unwrap().push(access);
        }
        let mut undefined = HashSet::new();
        let added = ssa.finish_with_undefined(&mut ir, |builder, variable, _| {
            assert!(undefined.insert(variable));
            define(builder)
        });
        let added: Vec<_> = added.unwrap().into_iter().map(|(_, argument)| argument).collect();
        check_paths(&ir, &accesses, &mut dice);
        check_minimal(&ir, &added);
        arguments += added.len();
    }
    assert!(arguments > 500, "only {arguments} arguments were needed");
}

#[test]
fn updating_is_right_and_minimal_or_finds_an_undefined_use() {
    let (mut failures, mut arguments) = (0, 0);
    for mut dice in cases(800) {
        let graph = Graph::random(&mut dice, 10);
        let (mut ir, blocks) = graph.function(|_| String::new());
        let mut updater = SsaUpdater::new(function(&ir).region(0).id());
        let mut accesses: HashMap<_, _> = blocks.iter().map(|&block| (block, Vec::new())).collect();
        let originals = [0, 1].map(|number| {
            let block = blocks[if dice.roll(4) == 0 { dice.roll(blocks.len()) } else { 0 }];
            let original = define(&mut at_end(&mut ir, block));
            accesses.get_mut(&block).unwrap().push(Access::Write(number, original));
            updater.define(original, original);
            original
        });
        for _ in 0..2 * blocks.len() {
            let (block, number) = (dice.pick(&blocks), dice.roll(2));
            let access = if dice.roll(2) == 0 {
                let value = define(&mut at_end(&mut ir, block));
                updater.define(originals[number], value);
                Access::Write(number, value)
            } else {
                Access::Read(number, consume(&mut at_end(&mut ir, block), originals[number]))
            };
            accesses.get_mut(&block).unwrap().push(access);
        }
        let may_be_undefined = |number: usize| {
            let is_own = |access: &&Access| matches!(access, Access::Write(n, _) | Access::Read(n, _) if *n == number);
            let first = |node: usize| accesses[&blocks[node]].iter().find(is_own);
            let untouched =
                graph.nodes().map(|node| if first(node).is_none() { graph.0[node].clone() } else { vec![] });
            Graph(untouched.collect()).reach([0], None).into_iter().any(|n| matches!(first(n), Some(Access::Read(..))))
        };
        let revision = ir.revision();
        match updater.finish(&mut ir) {
            Ok(added) => {
                assert!(!may_be_undefined(0) && !may_be_undefined(1), "{ir}");
                check_paths(&ir, &accesses, &mut dice);
                check_minimal(&ir, &Vec::from_iter(added.iter().map(|&(_, argument)| argument)));
                arguments += added.len();
            }
            Err(error) => {
                assert!(matches!(error, SsaError::Undefined { variable, .. } if may_be_undefined(variable.index())));
                assert_eq!(ir.revision(), revision);
                failures += 1;
            }
        }
    }
    assert!(failures > 20 && arguments > 200, "the generator gave {failures} and {arguments}");
}

/// Makes each `t.again` a further definition of its operand, in the region of the first one.
fn update(text: &str) -> Result<String, SsaError> {
    let mut ir = read(text);
    let again: Vec<_> = ir.root().walk().filter(|op| op.name() == "t.again").collect();
    let mut updater = SsaUpdater::new(again[0].parent_region().unwrap().id());
    again.iter().for_each(|op| _ = updater.define(op.operand(0).id(), op.result(0).id()));
    updater.finish(&mut ir)?;
    isogloss::verify(ir.root()).unwrap();
    Ok(ir.to_string())
}

#[test]
fn updating_reaches_branch_operands_and_nested_uses() {
    let found = update(
        r#"func.func @f(%x: i32, %c: i1) -> i32 {
          scf.execute_region {
            cf.br ^loop
          ^loop:
            %y = "t.again"(%x) : (i32) -> i32
            scf.if %c { "t.use"(%x) : (i32) -> () }
            cf.cond_br %c, ^loop, ^end(%x : i32)
          ^end(%last: i32):
            scf.yield
          }
          return %x : i32
        }"#,
    );
    let wanted = r#"func.func @f(%x: i32, %c: i1) -> i32 {
          scf.execute_region {
            cf.br ^loop(%x : i32)
          ^loop(%joined: i32):
            %y = "t.again"(%joined) : (i32) -> i32
            scf.if %c { "t.use"(%y) : (i32) -> () }
            cf.cond_br %c, ^loop(%y : i32), ^end(%y : i32)
          ^end(%last: i32):
            scf.yield
          }
          return %x : i32
        }"#;
    assert_eq!(found, Ok(read(wanted).to_string()));
}

#[test]
fn an_unknown_branch_is_refused_only_where_it_must_pass_a_value() {
    let text = |exit: &str| {
        format!(
            r#"func.func @f(%x: i32) -> i32 {{
              "t.branch"()[^then, ^{exit}] : () -> ()
            ^then:
              %y = "t.again"(%x) : (i32) -> i32
              cf.br ^join
            ^else:
              cf.br ^join
            ^join:
              return %x : i32
            }}"#
        )
    };
    assert!(matches!(update(&text("join")), Err(SsaError::CannotPass(_))));
    assert!(update(&text("else")).unwrap().contains("return %1 : i32"));
}

#[test]
fn a_read_before_a_write_is_an_error_only_where_it_can_run() {
    for (graph, is_error) in [(vec![vec![1, 2], vec![2], vec![]], true), (vec![vec![1], vec![], vec![]], false)] {
        let (mut ir, blocks) = Graph(graph).function(|_| String::new());
        let mut ssa = SsaBuilder::new(function(&ir).region(0).id());
        let (variable, value) = (ssa.declare(Type::i32()), define(&mut at_end(&mut ir, blocks[1])));
        ssa.write(&ir, variable, blocks[1], value);
        let value = ssa.read(&mut ir, variable, blocks[2]);
        consume(&mut at_end(&mut ir, blocks[2]), value);
        let undefined = ssa.finish(&mut ir).err().map(|error| match error {
            SsaError::Undefined { variable, block, .. } => (variable, block),
            other => panic!("{other}"),
        });
        assert_eq!(undefined, is_error.then_some((variable, blocks[2])));
        assert_eq!(isogloss::verify(ir.root()).is_err(), is_error);
    }
}

#[test]
fn a_branch_to_the_entry_is_refused() {
    let (mut ir, blocks) = Graph(vec![vec![1], vec![1]]).function(|_| String::new());
    let branch = ir.block(blocks[1]).last_op().unwrap().id();
    ir.set_successor(branch, 0, blocks[0]);
    let ssa = SsaBuilder::new(function(&ir).region(0).id());
    assert_eq!(ssa.finish(&mut ir), Err(SsaError::BranchToEntry(branch)));
}

/// One at a time, each variable would be carried over every block.
#[test]
fn many_variables_live_across_many_blocks() {
    const COUNT: usize = 20_000;
    let successors = |node| if node == COUNT { vec![] } else { vec![node + 1, COUNT.min(node + 2)] };
    let (mut ir, blocks) = Graph((0..=COUNT).map(successors).collect()).function(|_| String::new());
    let mut ssa = SsaBuilder::new(function(&ir).region(0).id());
    let mut pairs = Vec::new();
    for _ in 0..COUNT {
        let (variable, value) = (ssa.declare(Type::i32()), define(&mut ir.builder(InsertPoint::Start(blocks[0]))));
        ssa.write(&ir, variable, blocks[0], value);
        let read = ssa.read(&mut ir, variable, blocks[COUNT]);
        pairs.push((consume(&mut at_end(&mut ir, blocks[COUNT]), read), value));
    }
    assert_eq!(ssa.finish(&mut ir), Ok(vec![]));
    assert!(pairs.into_iter().all(|(op, value)| ir.op(op).operand(0).id() == value));
}

/// The iterated frontier of each block here is all that follows it, but each variable is live in only two blocks.
#[test]
fn short_lives_in_a_graph_with_large_frontiers() {
    const COUNT: usize = 2_000;
    let successors = |node| if node == COUNT { vec![] } else { vec![node + 1, COUNT.min(node + 2)] };
    let (mut ir, blocks) = Graph((0..=COUNT).map(successors).collect()).function(|_| String::new());
    let mut ssa = SsaBuilder::new(function(&ir).region(0).id()).with_limit(100 * COUNT);
    let mut accesses: HashMap<_, _> = blocks.iter().map(|&block| (block, Vec::new())).collect();
    for (number, window) in blocks.windows(4).enumerate() {
        let variable = ssa.declare(Type::i32());
        for &block in &window[..2] {
            let value = define(&mut at_end(&mut ir, block));
            ssa.write(&ir, variable, block, value);
            accesses.get_mut(&block).unwrap().push(Access::Write(number, value));
        }
        let value = ssa.read(&mut ir, variable, window[3]);
        let read = Access::Read(number, consume(&mut at_end(&mut ir, window[3]), value));
        accesses.get_mut(&window[3]).unwrap().push(read);
    }
    assert_eq!(ssa.finish(&mut ir).unwrap().len(), 2 * (COUNT - 2));
    for mut dice in cases(3) {
        check_paths(&ir, &accesses, &mut dice);
    }
}
