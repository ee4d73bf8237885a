//! Tests of the `modint` dialect and its passes.

use std::error::Error;
use std::process::Command;

use isogloss::passes::Canonicalize;
use isogloss::passes::interpreter::Machine;
use isogloss::prelude::*;
use modint::expand::ExpandPow;
use modint::lower::ConvertModIntToArith;

const POLY: &str = include_str!("../programs/poly.mlir");

/// Runs `modint-opt`, requires that it succeeds, and returns its output.
fn opt(arguments: &[&str]) -> String {
    let run = Command::new(env!("CARGO_BIN_EXE_modint-opt")).args(arguments).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn the_verifier_reports_what_the_comments_expect() {
    opt(&["tests/errors.mlir", "--split-input-file", "--verify-diagnostics"]);
}

#[test]
fn each_op_reads_back_as_it_was_printed() {
    opt(&["programs/poly.mlir", "--verify-roundtrip"]);
}

#[test]
fn canonicalize_folds_constants_and_combines_powers() {
    let output = opt(&["programs/poly.mlir", "--canonicalize"]);
    assert!(!output.contains("modint.mul"), "{output}");
    assert!(output.contains(" to 6 : "), "{output}");
}

#[test]
fn the_passes_keep_the_meaning_of_a_program() -> Result<(), Box<dyn Error>> {
    let context = Context::with_linked_dialects()?;
    let original = Ir::parse(&context, POLY)?;
    verify(original.root())?;

    let mut lowered = Ir::parse(&context, POLY)?;
    let pipeline =
        Pipeline::new().with(Canonicalize::default()).with(ExpandPow::default()).with(ConvertModIntToArith::default());
    let report = pipeline.run(&mut lowered)?;
    assert_eq!(report.count(ExpandPow::EXPANDED), 1);
    assert!(!lowered.to_string().contains("modint"));

    for n in 0..30_i64 {
        let expected = (n.pow(6) + 12) % 11;
        for ir in [&original, &lowered] {
            let results = Machine::new(ir.root()).call("poly", [n.into()])?;
            assert_eq!(results, [expected.into()], "for {n}");
        }
    }
    Ok(())
}
