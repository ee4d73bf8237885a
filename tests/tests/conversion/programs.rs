//! Generated programs do the same after their values have been split. `PROGRAMS=5000` tries more.

use std::cell::RefCell;

use isogloss::passes::conversion::Conversion;
use isogloss::passes::interpreter::{Datum, Machine};
use isogloss::{Ir, Type};
use isogloss_tests::programs::{program, seeds};
use isogloss_tests::{context, read, run};

use crate::convert;
use crate::dialect::{NumberType, Unwrap, Wrap, add_patterns, add_types};

/// The program of `seed`, in which each `i64` is a `!wide.number` while it is passed around.
fn with_numbers(seed: u64) -> String {
    let number = Type::new(NumberType);
    let raising = Conversion::new()
        .types(move |ty| Some(if ty == Type::i64() { number } else { ty }))
        .casts(move |b, value, ty| Some(if ty == number { Wrap::build(b, value, ty) } else { Unwrap::build(b, value) }))
        .legal_dialect("arith")
        .legal_dialect("wide")
        .retype_others();
    convert(&raising, &mut read(&program(seed))).unwrap()
}

/// An `i64` from the one or two values that stand for it.
fn join(parts: &[Datum]) -> i64 {
    match parts {
        [whole] => whole.as_i64().unwrap(),
        [low, high] => high.as_i64().unwrap() << 32 | low.as_i64().unwrap() & 0xFFFF_FFFF,
        _ => panic!("{} values are no number", parts.len()),
    }
}

/// All that `@main` shows and returns, for a few arguments.
fn behaviour(ir: &Ir, is_split: bool) -> Vec<i64> {
    let trace = RefCell::new(Vec::new());
    let mut machine = Machine::new(ir.root()).with_step_limit(50_000_000);
    machine.supply("observe", |_, seen| {
        trace.borrow_mut().push(join(seen));
        Ok(Vec::new())
    });
    for (x, y) in [(0_i64, 0_i32), (-1, 3), (0x1234_5678_9abc_def1, i32::MIN + 6)] {
        let halves = vec![Datum::from(x as i32), Datum::from(x >> 32 & 0xFFFF_FFFF), Datum::from(y)];
        let results = machine.call("main", if is_split { halves } else { vec![Datum::from(x), Datum::from(y)] });
        trace.borrow_mut().push(join(&results.unwrap()));
    }
    drop(machine);
    trace.into_inner()
}

#[test]
fn splitting_keeps_what_a_program_does_in_any_order_and_on_any_threads() {
    let ops = || add_patterns(add_types(Conversion::new())).illegal_dialect("wide");
    let retyping = |dialect| add_types(Conversion::new()).retype_dialect(dialect);
    for seed in seeds(15) {
        let text = with_numbers(seed);
        let mut ir = read(&text);
        let wanted = convert(&ops().retype_others(), &mut ir).unwrap();
        assert!(!wanted.contains("wide") && !wanted.contains("unrealized"), "program {seed}");
        assert_eq!(behaviour(&ir, true), behaviour(&read(&program(seed)), false), "program {seed}");

        for threading in [false, true] {
            let mut ir = Ir::parse(&context().threading(threading), &text).unwrap();
            assert_eq!(convert(&ops().retype_others().in_parallel(), &mut ir).unwrap(), wanted, "program {seed}");
        }

        let mut steps = [ops(), retyping("func"), retyping("scf"), retyping("cf")];
        steps.rotate_left(seed as usize % 4);
        steps.swap(0, seed as usize / 4 % 4);
        let mut ir = read(&text);
        assert_eq!(steps.map(|step| convert(&step, &mut ir).unwrap())[3], wanted, "program {seed}");
    }
}

#[test]
fn any_order_of_passes_gives_the_same_llvm() {
    for seed in seeds(15).take(5) {
        let text = with_numbers(seed);
        let written = |flags: &[&str]| {
            let done = run(&[flags, &["--emit=llvm"]].concat(), &text);
            assert_eq!(done.errors, "", "program {seed} with {flags:?}");
            done.output
        };
        let wanted = written(&["--lower-to-llvm"]);
        assert_eq!(written(&["--convert-scf-to-cf", "--convert-to-llvm"]), wanted, "program {seed}");
        assert_eq!(written(&["--lower-to-llvm", "--mlir-disable-threading"]), wanted, "program {seed}");
        assert_eq!(written(&["--convert-to-llvm", "--lower-to-llvm"]).lines().count(), wanted.lines().count());
    }
}
