//! Generated programs give the same results however they are run.

use isogloss::opt::Status;
use isogloss_tests::programs::{program, seeds};
use isogloss_tests::run;

use crate::generate::Program;
use crate::toolchain::{Toolchain, has};

const CASES: usize = 60;

#[track_caller]
fn output(flags: &[&str], text: &str) -> String {
    let outcome = run(flags, text);
    assert_eq!(outcome.status, Status::Success, "{}", outcome.errors);
    outcome.output
}

fn by_jit(program: &Program, flags: &[&str]) -> String {
    output(&[&["--from=llvm", "--jit=results"], flags].concat(), &program.whole())
}

/// Compares two outputs of `program`, and shows the cases in which they differ.
#[track_caller]
fn assert_agree(program: &Program, wanted: &str, found: &str, about: &str) {
    assert_eq!((wanted.lines().count(), found.lines().count()), (program.cases.len(), program.cases.len()), "{about}");
    let pairs = wanted.lines().zip(found.lines()).zip(&program.cases);
    let differing: String =
        pairs.filter(|((wanted, found), _)| wanted != found).map(|(_, case)| case.as_str()).collect();
    assert!(differing.is_empty(), "{about}:\n{differing}");
}

/// A program of `func`, `arith`, `cf` and `scf`, with a `@start` that takes nothing and returns all that was observed.
fn closed_program(seed: u64) -> String {
    let observe = "
        memref.global \"private\" @seen : memref<i64> = dense<0>
        func.func private @observe(%x: i64) {
          %seen = memref.get_global @seen : memref<i64>
          %old = memref.load %seen[] : memref<i64>
          %factor = arith.constant 1000003 : i64
          %scaled = arith.muli %old, %factor : i64
          %new = arith.addi %scaled, %x : i64
          memref.store %new, %seen[] : memref<i64>
          return
        }
        func.func @start() -> (i64, i64) {
          %first = arith.constant 12345 : i64
          %second = arith.constant -7 : i32
          %result = call @main(%first, %second) : (i64, i32) -> i64
          %seen = memref.get_global @seen : memref<i64>
          %all = memref.load %seen[] : memref<i64>
          return %result, %all : i64, i64
        }";
    let declaration = "func.func private @observe(i64)";
    let text = program(seed);
    assert!(text.contains(declaration));
    text.replace(declaration, observe)
}

#[test]
fn the_jit_agrees_with_the_interpreter() {
    for seed in seeds(12) {
        let text = closed_program(seed);
        let wanted = output(&["--run=start"], &text);
        assert_eq!(output(&["--lower-to-llvm", "--jit=start"], &text), wanted, "seed {seed}");
        assert_eq!(output(&["--lower-to-llvm", "--optimize", "--jit=start"], &text), wanted, "seed {seed}, optimised");
    }
}

/// The optimiser folds most cases, with arithmetic that shares nothing with the back end.
#[test]
fn the_jit_agrees_with_the_folds() {
    for seed in seeds(4) {
        let program = Program::of_operations(seed, CASES);
        assert_agree(&program, &by_jit(&program, &["--optimize"]), &by_jit(&program, &[]), &format!("seed {seed}"));
    }
}

#[test]
fn objects_agree_with_the_jit() {
    let toolchains = Toolchain::all();
    for seed in seeds(3) {
        let program = Program::of_operations(100 + seed, CASES);
        let wanted = by_jit(&program, &[]);
        for toolchain in &toolchains {
            let found = toolchain.link_and_run(&[&toolchain.compile("whole", &program.whole(), &[])], &[]);
            assert_agree(&program, &wanted, &found, &format!("seed {seed} on {}", toolchain.triple));
        }
    }
}

#[test]
fn the_jit_agrees_with_llvm() {
    let Some(host) = Toolchain::host().filter(|_| has(&["llc"])) else { return };
    for seed in seeds(4) {
        let program = Program::of_operations(200 + seed, CASES);
        let wanted = host.link_and_run(&[&host.compile_by_llvm("whole", &program.whole())], &[]);
        assert_agree(&program, &wanted, &by_jit(&program, &[]), &format!("seed {seed}"));
    }
}

#[test]
fn a_function_finds_self_where_swift_puts_it() {
    let callee = "define swiftcc i64 @method(i64 %x, double %unused, ptr swiftself %self) {
        %base = ptrtoint ptr %self to i64  %sum = add i64 %base, %x  ret i64 %sum
    }";
    let caller = "declare swiftcc i64 @method(i64, double, ptr swiftself)
        declare i32 @putchar(i32)
        define i32 @main() {
          %sum = call swiftcc i64 @method(i64 5, double 1.0, ptr swiftself inttoptr (i64 60 to ptr))
          %letter = trunc i64 %sum to i32
          call i32 @putchar(i32 %letter)
          ret i32 0
        }";
    for toolchain in Toolchain::all().into_iter().filter(|_| has(&["llc"])) {
        let objects = [toolchain.compile("callee", callee, &[]), toolchain.compile_by_llvm("caller", caller)];
        assert_eq!(toolchain.link_and_run(&[&objects[0], &objects[1]], &[]), "A");
    }
}

#[test]
fn our_code_and_that_of_llvm_call_each_other() {
    for toolchain in Toolchain::all().into_iter().filter(|_| has(&["llc"])) {
        for seed in seeds(2) {
            let program = Program::of_calls(seed, 30);
            let (wanted, about) = (by_jit(&program, &[]), format!("seed {seed} on {}", toolchain.triple));
            let (cases, callers) = (program.cases.concat(), program.without_cases());
            let (ours, theirs) =
                (toolchain.compile("cases", &cases, &[]), toolchain.compile_by_llvm("callers", &callers));
            assert_agree(
                &program,
                &wanted,
                &toolchain.link_and_run(&[&ours, &theirs], &[]),
                &format!("{about}, called"),
            );
            let (ours, theirs) =
                (toolchain.compile("callers", &callers, &[]), toolchain.compile_by_llvm("cases", &cases));
            assert_agree(
                &program,
                &wanted,
                &toolchain.link_and_run(&[&ours, &theirs], &[]),
                &format!("{about}, calling"),
            );
        }
    }
}

#[test]
fn pairs_of_registers_are_those_that_llvm_takes() {
    let callee = "define { i64, i128 } @pairs(i64 %first, [2 x i64] alignstack(16) %block, i128 %wide) {
        %last = extractvalue [2 x i64] %block, 1
        %sum = add i64 %first, %last
        %partial = insertvalue { i64, i128 } poison, i64 %sum, 0
        %whole = insertvalue { i64, i128 } %partial, i128 %wide, 1
        ret { i64, i128 } %whole
    }";
    let caller = "declare { i64, i128 } @pairs(i64, [2 x i64] alignstack(16), i128)
        declare i32 @putchar(i32)
        define i32 @main() {
          %both = call { i64, i128 } @pairs(i64 5, [2 x i64] alignstack(16) [i64 1, i64 60], i128 66)
          %sum = extractvalue { i64, i128 } %both, 0
          %wide = extractvalue { i64, i128 } %both, 1
          %a = trunc i64 %sum to i32
          %b = trunc i128 %wide to i32
          call i32 @putchar(i32 %a)
          call i32 @putchar(i32 %b)
          ret i32 0
        }";
    for toolchain in Toolchain::all().into_iter().filter(|_| has(&["llc"])) {
        for (ours, theirs) in [(callee, caller), (caller, callee)] {
            let objects = [toolchain.compile("ours", ours, &[]), toolchain.compile_by_llvm("theirs", theirs)];
            assert_eq!(toolchain.link_and_run(&[&objects[0], &objects[1]], &[]), "AB", "{}", toolchain.triple);
        }
    }
}
