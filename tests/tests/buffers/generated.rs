//! A program gives the same result before and after each pass, and however it is run.

use isogloss_tests::buffer_programs::program;
use isogloss_tests::in_repository;
use isogloss_tests::programs::seeds;

use crate::{opt, run_in_mlir};

/// Generated programs, one that has the ops which those lack, and one that mixes the dialects.
fn programs(usual: u64) -> impl Iterator<Item = String> {
    let paths = ["tests/mlir/memref/run.mlir", "tests/mlir/linalg/run_tiled.mlir"];
    seeds(usual).map(program).chain(paths.map(|path| std::fs::read_to_string(in_repository(path)).unwrap()))
}

fn interpreted(text: &str) -> String {
    opt(&["--run=main"], text)
}

#[test]
fn each_pass_keeps_the_result() {
    let pipelines: [&[&str]; 11] = [
        &["--canonicalize"],
        &["--cse", "--forward-stores", "--remove-dead-stores"],
        &["--mem2reg"],
        &["--canonicalize", "--sroa"],
        &["--loop-invariant-code-motion"],
        &["--inline"],
        &["--sccp"],
        &["--expand-realloc", "--memref-expand", "--expand-strided-metadata"],
        &["--expand-strided-metadata", "--optimize"],
        &["--convert-linalg-to-affine-loops", "--expand-strided-metadata", "--lower-affine"],
        &["--optimize"],
    ];
    for text in programs(6) {
        let wanted = interpreted(&text);
        for passes in pipelines {
            assert_eq!(interpreted(&opt(passes, &text)), wanted, "{passes:?}\n{text}");
        }
    }
}

const LOWERINGS: [&[&str]; 3] =
    [&["--lower-to-llvm"], &["--lower-to-llvm", "--optimize"], &["--optimize", "--lower-to-llvm"]];

#[test]
fn mlir_runs_the_lowered_program_to_the_same_result() {
    for text in programs(2) {
        let wanted = interpreted(&text);
        for passes in LOWERINGS {
            let Some(found) = run_in_mlir(&opt(passes, &text)) else { return };
            assert_eq!(found, wanted, "{passes:?}\n{text}");
        }
    }
}

#[test]
fn the_jit_gives_the_same_result() {
    for text in programs(3) {
        let wanted = interpreted(&text);
        for passes in LOWERINGS {
            assert_eq!(opt(&[passes, &["--jit=main"]].concat(), &text), wanted, "{passes:?}\n{text}");
        }
    }
}
