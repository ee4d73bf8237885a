//! What is written must do what was read, whatever was done to the IR in between.

use isogloss::passes::{Canonicalize, Cse, Pipeline};
use isogloss::ptx::attributes::Argument;
use isogloss::ptx::ops::{Func, Instruction};
use isogloss::ptx::write;
use isogloss::{BlockPoint, Ir, Op};

use crate::graph::{Dice, cases};
use crate::machine::{self, Event};
use crate::{programs, read};

/// Folds the moves away, so that values of one register overlap, and shuffles the blocks.
fn scramble(ir: &mut Ir, dice: &mut Dice) {
    let is_copy = |op: &Instruction<'_>| {
        let is_move = op.opcode().name() == "mov" && op.arguments().iter().eq(&[Argument::Write, Argument::Read]);
        is_move && op.guard().is_none() && op.operand(0).ty() == op.result(0).ty()
    };
    for copy in ir.root().walk().filter_map(Op::cast).filter(is_copy).map(|op| op.id()).collect::<Vec<_>>() {
        ir.replace_op(copy, &[ir.op(copy).operand(0).id()]).unwrap();
    }
    for function in ir.root().walk().filter(|op| op.is::<Func>()).map(Op::id).collect::<Vec<_>>() {
        let body = ir.op(function).region(0);
        for (block, end) in body.blocks().skip(1).map(|it| (it.id(), BlockPoint::End(body.id()))).collect::<Vec<_>>() {
            (dice.roll(3) == 0).then(|| ir.move_block(block, end).unwrap());
        }
    }
    if dice.roll(2) == 0 {
        Pipeline::new().with(Cse::default()).with(Canonicalize::default()).run(ir).unwrap();
    }
}

/// Lines change, so barriers are not told apart.
fn behaviour(text: &str) -> Vec<Vec<Option<u64>>> {
    let stored = |event| if let Event::Store(value) = event { Some(value) } else { None };
    (0..4).map(|thread| machine::run(text, thread).into_iter().map(stored).collect()).collect()
}

fn moves(text: &str) -> usize {
    text.matches("mov.").count()
}

#[test]
fn what_is_read_is_written_without_new_moves() {
    for mut dice in cases(40) {
        let text = programs::random(&mut dice);
        let written = write(read(&text).root()).unwrap();
        assert_eq!(behaviour(&written), behaviour(&text), "{text}\n{written}");
        assert_eq!(moves(&written), moves(&text), "{text}\n{written}");
    }
}

#[test]
fn changed_ir_is_written_with_the_copies_that_it_needs() {
    let mut copies = 0;
    for mut dice in cases(100) {
        let text = programs::random(&mut dice);
        let mut ir = read(&text);
        scramble(&mut ir, &mut dice);
        isogloss::verify(ir.root()).unwrap();
        let written = write(ir.root()).unwrap();
        assert_eq!(behaviour(&written), behaviour(&text), "{text}\n{ir}\n{written}");
        read(&written);
        copies += moves(&written).saturating_sub(ir.to_string().matches("ptx.mov").count());
    }
    assert!(copies > 250, "only {copies} copies were needed");
}
