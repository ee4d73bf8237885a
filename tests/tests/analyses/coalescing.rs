//! Leaving SSA: along any path, a use must find its value in its variable.

use std::collections::HashMap;

use isogloss::interfaces::BranchOp;
use isogloss::passes::ssa::{Coalescer, Coalescing, SsaBuilder, sequence_copies};
use isogloss::{Op, OpName, OpState, Region, Type, Value, ValueId};

use crate::graph::{Dice, Graph, cases, function};

/// `t.tied` writes each result over the operand at its position.
fn ties(op: Op<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
    op.results().zip(op.operands()).filter(move |_| op.name() == "t.tied")
}

fn coalesce(body: Region<'_>, wishes: &[(ValueId, ValueId)]) -> Coalescing {
    let (mut coalescer, ir) = (Coalescer::new(body), body.parent().ir());
    body.ops().flat_map(ties).for_each(|(result, operand)| coalescer.tie(result, operand));
    body.ops().filter(|op| op.name() == "t.undefined").for_each(|op| coalescer.undefined(op.result(0)));
    wishes.iter().for_each(|&(first, second)| coalescer.prefer(ir.value(first), ir.value(second)));
    coalescer.finish()
}

/// Takes a random path, with values and with variables, and returns how many copies it made.
fn check_path(body: Region<'_>, coalescing: &Coalescing, dice: &mut Dice) -> usize {
    let home = |value: Value<'_>| coalescing.variable(value.id()).unwrap().index();
    let (mut values, mut variables) = (HashMap::new(), vec![0; coalescing.variables().len() + 1]);
    let (mut block, spare, mut clock, mut count) = (body.entry().unwrap(), variables.len() - 1, 1, 0);
    values.insert(block.argument(0).id(), Some(clock));
    variables[home(block.argument(0))] = clock;
    let mut copy = |variables: &mut Vec<usize>, copies: Vec<_>| {
        let numbers = copies.into_iter().map(|pair| <[_; 2]>::from(pair).map(isogloss::passes::ssa::Variable::index));
        for (to, from) in sequence_copies(numbers.map(<(_, _)>::from), |_| spare) {
            (variables[to], count) = (variables[from], count + 1);
        }
    };
    for _ in 0..30 {
        for op in block.ops().filter(|op| op.successors().len() == 0) {
            copy(&mut variables, ties(op).filter_map(|(to, from)| coalescing.copy(to.id(), from.id())).collect());
            for (place, value) in ties(op).chain(op.operands().skip(ties(op).count()).map(|value| (value, value))) {
                let is_there = values[&value.id()].is_none_or(|held| variables[home(place)] == held);
                assert!(is_there, "{op} in\n{}", body.parent());
            }
            for result in op.results() {
                clock += 1;
                let held = (op.name() != "t.undefined").then_some(clock);
                values.insert(result.id(), held);
                variables[home(result)] = held.unwrap_or(variables[home(result)]);
            }
        }
        let Some(branch) = block.last_op().and_then(Op::cast::<BranchOp>) else { break };
        let (next, passed) = dice.pick(&branch.edges().collect::<Vec<_>>());
        copy(&mut variables, coalescing.edge_copies(next, passed.clone()).collect());
        let passed: Vec<_> = passed.map(|value| values[&value.id()]).collect();
        values.extend(next.arguments().map(Value::id).zip(passed));
        block = next;
    }
    count
}

/// Coalesces programs on four variables. `folds_copies` makes their SSA form unconventional.
fn copies_in_random_programs(folds_copies: bool) -> usize {
    let mut count = 0;
    for mut dice in cases(400) {
        let (mut ir, blocks) = Graph::random(&mut dice, 9).function(|_| String::new());
        let mut ssa = SsaBuilder::new(function(&ir).region(0).id());
        let (variables, mut defined) = ([(); 4].map(|()| ssa.declare(Type::i32())), Vec::new());
        for &block in &blocks {
            for _ in 0..dice.roll(5) {
                let mut chosen = variables;
                chosen.rotate_left(dice.roll(4));
                let (name, reads, writes) =
                    dice.pick(&[("t.def", 1, 1), ("t.use", 2, 0), ("t.tied", 3, 2), ("", 2, 0)]);
                let operands: Vec<_> = chosen[..reads].iter().map(|&read| ssa.read(&mut ir, read, block)).collect();
                if name.is_empty() {
                    ssa.write(&ir, chosen[0], block, operands[usize::from(folds_copies)]);
                    continue;
                }
                let mut state = OpState::new(OpName::unregistered(name));
                operands.into_iter().for_each(|operand| _ = state.add_operand(operand));
                state.add_results(vec![Type::i32(); writes]);
                let op = ir.builder_before(ir.block(block).last_op().unwrap().id()).insert(state);
                for (variable, result) in chosen.into_iter().zip(ir.op(op).results().ids()) {
                    ssa.write(&ir, variable, block, result);
                    defined.push(result);
                }
            }
        }
        ssa.finish_with_undefined(&mut ir, |builder, _, ty| {
            let mut state = OpState::new(OpName::unregistered("t.undefined"));
            state.add_result(ty);
            let op = builder.insert(state);
            builder.op(op).result(0).id()
        })
        .unwrap();
        let wishes = defined.iter().take(if folds_copies { 3 } else { 0 }).map(|&first| (first, dice.pick(&defined)));
        let body = function(&ir).region(0);
        let coalescing = coalesce(body, &wishes.collect::<Vec<_>>());
        count += (0..10).map(|_| check_path(body, &coalescing, &mut dice)).sum::<usize>();
    }
    count
}

#[test]
fn each_use_finds_its_value() {
    assert!(copies_in_random_programs(true) > 1000, "the programs are too tame");
}

#[test]
fn conventional_ssa_needs_no_copies() {
    assert_eq!(copies_in_random_programs(false), 0);
}

#[test]
fn copies_in_turn_do_what_copies_at_once_do() {
    for mut dice in cases(500) {
        let sources: Vec<usize> = (0..6).map(|_| dice.roll(6)).collect();
        let mut places: Vec<usize> = (0..7).collect();
        let in_turn = sequence_copies(sources.iter().copied().enumerate(), |_| 6);
        in_turn.iter().for_each(|&(to, from)| places[to] = places[from]);
        assert_eq!(places[..6], sources);
        let needed = sources.iter().enumerate().filter(|&(to, &from)| to != from).count();
        assert_eq!(in_turn.iter().filter(|&&(to, _)| to != 6).count(), needed);
    }
}
