//! What is written must do what was read, whatever was done to the IR in between.

use isogloss::passes::{Canonicalize, Cse, Pipeline};
use isogloss::ptx::attributes::Argument;
use isogloss::ptx::ops::{Func, Instruction};
use isogloss::ptx::{FORMAT, write};
use isogloss::{BlockPoint, Ir, Op, WriteError};
use isogloss_tests::context;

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

/// A kernel that keeps the rules of `wgmma`, and fills its registers with few different constants.
fn random_products(dice: &mut Dice) -> String {
    const STAGES: usize = 5;
    let mut text = String::from(
        ".version 9.0 .target sm_90a .entry k() { .reg .pred p; .reg .b32 r<8>; .reg .b64 d;
         ld.b64 d, [d]; setp.eq.b64 p, d, 0;\n",
    );
    for stage in 0..STAGES {
        text += &format!("FILL{stage}:\n");
        for _ in 0..dice.roll(10) {
            let guard = if dice.roll(4) == 0 { "@p " } else { "" };
            text += &format!("{guard}mov.b32 r{}, {};\n", dice.roll(8), dice.roll(2));
        }
        text += &format!("wgmma.fence.sync.aligned;\nMULTIPLY{stage}:\n");
        for _ in 0..=dice.roll(2) {
            let sums = ["r0, r1", "r2, r3"][dice.roll(2)];
            text += "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 ";
            text += &format!("{{{sums}}}, {{r4, r5, r6, r7}}, d, 1, 1, 1, 0;\n");
        }
        text += &format!("wgmma.commit_group.sync.aligned; @p bra MULTIPLY{};\n", dice.roll(STAGES));
        text += &format!("wgmma.wait_group.sync.aligned 0; st.b32 [d], r{};\n", dice.roll(8));
        text += &format!("@p bra FILL{};\n", dice.roll(STAGES));
    }
    text + "}"
}

#[test]
fn the_generic_passes_make_no_moves_around_wgmma() {
    for mut dice in cases(60) {
        let text = random_products(&mut dice);
        let mut ir = read(&text);
        Pipeline::new().with(Cse::default()).with(Canonicalize::default()).with(Cse::default()).run(&mut ir).unwrap();
        let written = write(ir.root()).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
        assert_eq!(moves(&written), ir.to_string().matches("ptx.mov").count(), "{text}\n{written}");
        assert_eq!(written.matches("wgmma.fence").count(), text.matches("wgmma.fence").count(), "{text}\n{written}");
    }
}

/// A module with a kernel, and after it one that PTX cannot express.
const HALF_WRITABLE: &str = r#"
    ptx.module <"8.0", sm_80> {
      ptx.func kernel @first <()> { ptx.ret }
      ptx.func kernel @second <()> {
        %one = arith.constant 1 : i32
        ptx.ret
      }
    }"#;

#[test]
fn each_function_reaches_the_output_before_the_next_is_looked_at() {
    let ir = Ir::parse(&context(), HALF_WRITABLE).unwrap();
    let mut output = Vec::new();
    let outcome = FORMAT.write_to(ir.root(), &mut output);
    assert!(matches!(outcome, Err(WriteError::Refused(_))), "{outcome:?}");
    assert_eq!(String::from_utf8(output).unwrap(), ".version 8.0\n.target sm_80\n\n.entry first()\n{\n\tret;\n}\n");
}

#[test]
fn a_full_output_stops_the_writer() {
    let ir = Ir::parse(&context(), HALF_WRITABLE).unwrap();
    let mut output = [0; 32];
    let outcome = FORMAT.write_to(ir.root(), &mut output.as_mut_slice());
    assert!(matches!(outcome, Err(WriteError::Io(_))), "{outcome:?}");
}
