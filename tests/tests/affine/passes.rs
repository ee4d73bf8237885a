//! Each pass leaves a generated program valid, and with the same result. `PROGRAMS=1000` tries more.

use isogloss::Ir;
use isogloss::passes::{PassRegistry, interpreter};
use isogloss_tests::programs::seeds;
use isogloss_tests::{context, read};

use crate::generator::program;

/// Runs `passes`, each followed by the verifier, and returns whether they changed anything.
#[track_caller]
fn transform(ir: &mut Ir, passes: &str, seed: u64) -> bool {
    let pipeline = PassRegistry::linked().unwrap().parse_pipeline(&context(), &format!("any({passes})")).unwrap();
    let report = pipeline.run(ir).unwrap_or_else(|errors| panic!("program {seed} after {passes}: {errors}"));
    assert!(report.diagnostics().is_empty(), "program {seed}: {}", report.diagnostics());
    report.stages().any(|stage| stage.changed())
}

fn result(ir: &Ir) -> Result<String, String> {
    interpreter::run(ir.root(), "main").map_err(|errors| errors.to_string())
}

#[test]
fn each_pass_keeps_the_result() {
    let passes = [
        "canonicalize{test-convergence=true}",
        "mem2reg",
        "forward-stores",
        "loop-invariant-code-motion",
        "sccp",
        "inline{default-pipeline=}",
        "optimize",
        "affine-expand-index-ops",
        "affine-expand-index-ops-as-affine",
        "scf-forall-to-for",
        "scf-forall-to-parallel,scf-parallel-for-to-nested-fors",
        "lower-affine,convert-scf-to-cf",
    ];
    let mut has_changed = passes.map(|_| false);
    for seed in seeds(12) {
        let original = read(&program(seed));
        let wanted = result(&original);
        assert!(wanted.is_ok(), "program {seed}: {wanted:?}");
        for (pass, has_changed) in passes.iter().zip(&mut has_changed) {
            let mut ir = original.clone();
            *has_changed |= transform(&mut ir, pass, seed);
            assert_eq!(result(&ir), wanted, "program {seed} after {pass}");
        }
        // Then all but the lowering on one program, starting with another each time, and then its text.
        let mut ir = original;
        let others = &passes[..passes.len() - 1];
        for pass in others.iter().rev().cycle().skip(seed as usize % others.len()).take(others.len()) {
            transform(&mut ir, pass, seed);
        }
        assert_eq!(result(&read(&ir.to_string())), wanted, "program {seed} after all passes");
    }
    assert!(!has_changed.contains(&false), "a pass never had anything to do: {has_changed:?}");
}

#[test]
fn canonicalize_reaches_a_fixed_point_and_the_result_can_be_lowered() {
    for seed in seeds(6) {
        let mut ir = read(&program(seed));
        assert!(transform(&mut ir, "canonicalize,canonicalize", seed));
        assert!(!transform(&mut ir, "canonicalize", seed), "program {seed}");
        transform(&mut ir, "lower-to-llvm", seed);
        isogloss::llvm::write(ir.root()).unwrap();
    }
}

#[test]
fn a_long_chain_of_symbols_is_verified_without_recursion() {
    let mut text = "func.func @f(%m: memref<?xf32>, %v0: index) { affine.for %i = 0 to 4 {\n".to_owned();
    for link in 1..=20_000 {
        text += &format!("%v{link} = arith.addi %v{0}, %v{0} : index\n", link - 1);
    }
    read(&(text + "affine.load %m[symbol(%v20000)] : memref<?xf32> } return }"));
}
