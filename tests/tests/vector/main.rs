//! The `vector` dialect: generated programs give one result however they are transformed, and builders infer their types.

mod builders;
mod programs;

use isogloss::opt::Status;
use isogloss_tests::programs::seeds;
use isogloss_tests::random::Random;
use isogloss_tests::run;
use programs::program;

/// How many random steps a program takes.
const STEPS: usize = 8;

#[track_caller]
fn output(flags: &[&str], text: &str, seed: u64) -> String {
    let done = run(flags, text);
    assert_eq!(done.status, Status::Success, "seed {seed}, {flags:?}: {}", done.errors);
    done.output
}

#[test]
fn passes_keep_what_programs_print_and_return() {
    let passes = [
        "--canonicalize",
        "--cse",
        "--sccp",
        "--loop-invariant-code-motion",
        "--mem2reg",
        "--optimize",
        "--lower-vector-mask",
        "--lower-vector-multi-reduction",
        "--convert-vector-to-scf",
    ];
    for seed in seeds(20) {
        let text = program(seed, STEPS, true);
        let wanted = output(&["--run=main"], &text, seed);
        for pass in passes {
            assert_eq!(output(&[pass, "--run=main"], &text, seed), wanted, "seed {seed}, {pass}");
        }
    }
}

#[test]
fn lowered_programs_are_llvm_ir() {
    for seed in seeds(20) {
        let lowered = output(&["--lower-to-llvm", "--emit=llvm"], &program(seed, STEPS, true), seed);
        assert!(lowered.contains("define i64 @main()"), "seed {seed}");
    }
}

/// Compiled code prints to the output of the process, so here only the digests are compared.
#[test]
fn the_jit_agrees_with_the_interpreter() {
    for seed in seeds(30) {
        let text = program(seed, STEPS, false);
        let wanted = output(&["--run=main"], &text, seed);
        assert_eq!(output(&["--lower-to-llvm", "--jit=main"], &text, seed), wanted, "seed {seed}");
        let optimised = ["--optimize", "--lower-to-llvm", "--optimize", "--jit=main"];
        assert_eq!(output(&optimised, &text, seed), wanted, "seed {seed}, optimised");
    }
}
