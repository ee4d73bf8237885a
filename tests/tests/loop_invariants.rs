//! `--loop-invariant-code-motion` on generated programs with memory, on LLVM IR, and on deep loops.
//! `PROGRAMS=5000` tries more programs.

#![allow(missing_docs)]

use std::cell::RefCell;
use std::fmt::Write;

use isogloss::constraints::I64;
use isogloss::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss::passes::interpreter::{Interpret, Machine, Outcome, Step};
use isogloss::passes::memory::{Access, Address, Environment, MemoryAccess};
use isogloss::passes::{LoopInvariantCodeMotion, Pipeline};
use isogloss::{Ir, Op, dialect, op};
use isogloss_tests::programs::{behaviour, program, seeds};
use isogloss_tests::random::Random;
use isogloss_tests::{context, read, run};

#[dialect("cell", ops(Load, New, Store))]
pub struct CellDialect;

thread_local!(static CELLS: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) });

/// The number of a new cell, which holds 0.
#[op("cell.new", interfaces(Interpret, MemoryEffects), syntax = "attr-dict")]
pub struct New {
    cell: Output<I64>,
}

impl<'a> Interpret<'a> for New<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        CELLS.with_borrow_mut(|cells| {
            cells.push(0);
            Ok(Step::result(cells.len() as i64 - 1))
        })
    }
}

impl<'a> MemoryEffects<'a> for New<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Allocate, self.cell()));
    }
}

#[op("cell.load", interfaces(Interpret, MemoryAccess), syntax = "$cell attr-dict")]
pub struct Load {
    cell: Operand<I64>,
    value: Output<I64>,
}

impl<'a> Interpret<'a> for Load<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let cell = machine.i64(self.cell())? as usize;
        Ok(Step::result(CELLS.with_borrow(|cells| cells[cell])))
    }
}

impl<'a> MemoryAccess<'a> for Load<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        Some(Access::Load(Address::new(self.cell())))
    }
}

#[op("cell.store", interfaces(Interpret, MemoryAccess), syntax = "$value `,` $cell attr-dict")]
pub struct Store {
    value: Operand<I64>,
    cell: Operand<I64>,
}

impl<'a> Interpret<'a> for Store<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (value, cell) = (machine.i64(self.value())?, machine.i64(self.cell())? as usize);
        CELLS.with_borrow_mut(|cells| cells[cell] = value);
        Ok(Step::done())
    }
}

impl<'a> MemoryAccess<'a> for Store<'a> {
    fn access(&self, _: &Environment) -> Option<Access<'a>> {
        Some(Access::Store(Address::new(self.cell()), self.value()))
    }
}

/// The program of `seed` with three cells in each function. Many of its `i64` values pass through those.
fn with_cells(seed: u64) -> String {
    let mut random = Random::new(seed);
    let mut text = String::new();
    for line in program(seed).lines() {
        let cell = format!("%cell{}", random.below(3));
        let name = line.split(' ').next().unwrap();
        // The small constants are masks and parts of divisors, so they must stay.
        let constant = line.split_once("arith.constant ").and_then(|(_, rest)| rest.strip_suffix(" : i64"));
        if constant.is_some_and(|value| !["1", "7", "15"].contains(&value)) {
            writeln!(text, "{name} = cell.load {cell}").unwrap();
            continue;
        }
        writeln!(text, "{line}").unwrap();
        if line.starts_with("func.func") && line.ends_with('{') {
            text += "%cell0 = cell.new\n%cell1 = cell.new\n%cell2 = cell.new\n";
        } else if line.contains("= arith.addi") && line.ends_with(": i64") && random.one_in(3) {
            writeln!(text, "cell.store {name}, {cell}").unwrap();
        }
    }
    text
}

fn hoist(ir: &mut Ir) -> u64 {
    let report = Pipeline::new().with(LoopInvariantCodeMotion::default()).run(ir).unwrap();
    report.count(LoopInvariantCodeMotion::HOISTED)
}

#[test]
fn generated_programs_do_the_same() {
    let mut moved_loads = 0;
    for seed in seeds(25) {
        let structured = with_cells(seed);
        let wanted = behaviour(&read(&structured));
        for text in [run(&["--convert-scf-to-cf"], &structured).output, structured] {
            let original = read(&text);
            let mut ir = original.clone();
            hoist(&mut ir);
            assert_eq!(behaviour(&ir), wanted, "program {seed}");
            let has_moved = |load: &Op<'_>| ir.op(load.id()).block().unwrap().id() != load.block().unwrap().id();
            moved_loads += original.root().walk().filter(|op| op.is::<Load>()).filter(has_moved).count();

            let mut sequential = Ir::parse(&context().threading(false), &text).unwrap();
            hoist(&mut sequential);
            assert_eq!(sequential.to_string(), ir.to_string(), "program {seed}");
        }
    }
    assert!(moved_loads > 0);
}

#[test]
fn a_load_leaves_the_loops_that_are_sure_to_run_it_and_do_not_write_it() {
    // How many loops are left around the load.
    let depth = |outer_end: &str, before: &str, after: &str| {
        let mut ir = read(&format!(
            "func.func private @unknown()
             func.func @f(%n: index, %x: i64, %flag: i1) {{
               %a = cell.new  %b = cell.new  %0 = arith.constant 0 : index  %2 = arith.constant 2 : index
               scf.for %i = %0 to {outer_end} step %2 {{
                 scf.for %j = %0 to %2 step %2 {{ {before} %loaded = cell.load %a }}
                 {after}
               }}
               return
             }}"
        ));
        hoist(&mut ir);
        ir.root().walk().find(|op| op.is::<Load>()).unwrap().ancestors().count() - 2
    };
    assert_eq!(depth("%2", "cell.store %x, %b", ""), 0);
    assert_eq!(depth("%n", "", ""), 1);
    assert_eq!(depth("%2", "", "scf.if %flag { cell.store %x, %a }"), 1);
    assert_eq!(depth("%2", "", "func.call @unknown() : () -> ()"), 1);
    assert_eq!(depth("%2", "cell.store %x, %a", ""), 2);
    assert_eq!(depth("%2", "cf.assert %flag, \"the cell exists\"", ""), 2);
}

/// Whether `instruction` leaves a loop of LLVM IR in which it stands after `before`.
fn leaves(before: &str, instruction: &str) -> bool {
    let text = format!(
        "declare void @may_unwind()
         declare i32 @setjmp(ptr) returns_twice
         define void @f(ptr %p, ptr %q, i32 %x, <2 x i32> %v, i1 %flag) {{
         entry:
           %slot = alloca i32
           br label %loop
         loop:
           {before}
           %moved = {instruction}
           br i1 %flag, label %loop, label %end
         end:
           ret void
         }}"
    );
    let done = run(&["--from=llvm", "--loop-invariant-code-motion", "--emit=llvm"], text);
    assert_eq!(done.errors, "");
    let entry = done.output.split_once("alloca i32").unwrap().1.split_once("br label").unwrap().0;
    entry.contains(&format!("= {} ", instruction.split(' ').next().unwrap()))
}

#[test]
fn llvm_instructions_move_only_if_they_cannot_trap() {
    for (instruction, wanted) in [
        ("add nsw i32 %x, 1", true),
        ("sdiv i32 %x, 3", true),
        ("udiv i32 %x, -1", true),
        ("urem <2 x i32> %v, <i32 2, i32 3>", true),
        ("sdiv i32 %x, -1", false),
        ("srem i32 %x, -1", false),
        ("udiv i32 %x, 0", false),
        ("udiv i32 %x, undef", false),
        ("udiv i32 3, %x", false),
        ("urem <2 x i32> %v, <i32 2, i32 0>", false),
        ("urem <2 x i32> %v, <i32 2, i32 poison>", false),
        ("alloca i8", false),
        ("load volatile i32, ptr %p", false),
        ("load atomic i32, ptr %p monotonic, align 4", false),
    ] {
        assert_eq!(leaves("", instruction), wanted, "{instruction}");
    }
    assert!(leaves("call void @may_unwind()", "mul i32 %x, %x"));
}

#[test]
fn an_llvm_load_moves_only_past_what_can_neither_write_it_nor_skip_it() {
    for (before, address, wanted) in [
        ("", "%p", true),
        ("store i32 1, ptr %slot", "%p", true),
        ("store i32 1, ptr %q", "%slot", true),
        ("store i32 1, ptr %q", "%p", false),
        ("store volatile i32 1, ptr %slot", "%p", false),
        ("fence acquire", "%p", false),
        ("call void @may_unwind()", "%slot", false),
        ("br i1 %flag, label %guarded, label %end  guarded:", "%p", false),
    ] {
        assert_eq!(leaves(before, &format!("load i32, ptr {address}")), wanted, "{before}");
    }
    // No other code can reach the slot, but this function may change it and then come back into the loop by `longjmp`.
    assert!(!leaves("", "load i32, ptr %slot  call i32 @setjmp(ptr %p)"));
}

#[test]
fn a_block_is_made_before_an_llvm_loop_unless_an_invoke_enters_it() {
    let hoisted = |entry: &str| {
        let text = format!(
            "declare void @g()
             define i32 @f(i32 %x, i1 %flag) personality ptr @g {{
             entry: {entry}
             loop:
               %a = phi i32 [ %b, %loop ], [ 0, %entry ]
               %square = mul i32 %x, %x
               %b = add i32 %a, %square
               br i1 %flag, label %loop, label %end
             pad: landingpad i8 cleanup  ret i32 1
             end: ret i32 0
             }}"
        );
        let written = run(&["--from=llvm", "--loop-invariant-code-motion", "--emit=llvm"], text).output;
        assert_eq!(run(&["--from=llvm"], &written).errors, "");
        let (before, _) = written.rsplit_once("= phi i32").unwrap();
        before.contains("= mul i32")
    };
    assert!(hoisted("br i1 %flag, label %loop, label %end"));
    assert!(!hoisted("invoke void @g() to label %loop unwind label %pad"));
}

#[test]
fn loops_may_be_nested_very_deep() {
    // Each of the nested natural loops defines a value, which one op in the innermost uses.
    let depth = 5000;
    let mut text = String::from("func.func @f(%x: i32, %flag: i1) {\n");
    for level in 0..depth {
        writeln!(text, "cf.br ^head{level}(%x : i32)\n^head{level}(%a{level}: i32):").unwrap();
    }
    for level in 0..depth {
        writeln!(text, "%b{level} = arith.addi %a{level}, %x : i32").unwrap();
    }
    for level in (0..depth).rev() {
        writeln!(text, "cf.cond_br %flag, ^head{level}(%b{level} : i32), ^after{level}\n^after{level}:").unwrap();
    }
    let mut ir = read(&(text + "return\n}"));
    assert_eq!(hoist(&mut ir), depth - 1);
    assert!(ir.root().walk().filter(|op| op.name() == "arith.addi").all(|op| op.operand(0).block() == op.block()));
}
