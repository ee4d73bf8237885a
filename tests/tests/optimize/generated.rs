//! Generated programs in LLVM IR, before and after each pass.

use isogloss::{Ir, Source};
use isogloss_tests::context;

use crate::machine::trace;
use crate::programs::program;
use crate::{seeds, transform};

const PASSES: [&str; 14] = [
    "mem2reg",
    "sroa",
    "canonicalize",
    "canonicalize{single-round=true}",
    "simplify-cfg",
    "forward-stores",
    "inline{default-pipeline=}",
    "cse",
    "remove-dead-stores",
    "simplify-cfg{rotate-loops=true}",
    "sccp",
    "inline",
    "symbol-dce",
    "optimize",
];

fn read(text: &str) -> Ir {
    let ir = isogloss::llvm::read(&context(), &Source::new("generated.ll", text)).unwrap().into_ir();
    isogloss::verify(ir.root()).unwrap();
    ir
}

fn behaviour(ir: &Ir) -> Vec<Option<u128>> {
    [0, 2, u64::MAX, 0x1234_5678_9abc_def3].into_iter().flat_map(|argument| trace(ir, argument)).collect()
}

/// Where `wanted` has poison, `ir` may show anything.
#[track_caller]
fn assert_refines(ir: &Ir, wanted: &[Option<u128>], what: &str) {
    let found = behaviour(ir);
    let differs = wanted.iter().zip(&found).position(|(wanted, found)| wanted.is_some() && wanted != found);
    assert!(differs.is_none() && found.len() == wanted.len(), "{what} differs at {differs:?}");
}

#[test]
fn each_pass_keeps_what_a_program_does() {
    let mut changes = PASSES.map(|_| 0);
    for seed in seeds() {
        let original = read(&program(seed));
        let wanted = behaviour(&original);
        for (pass, changes) in PASSES.iter().zip(&mut changes) {
            let mut ir = original.clone();
            *changes += transform(&mut ir, pass).stages().filter(|stage| stage.changed()).count();
            assert_refines(&ir, &wanted, &format!("program {seed} after {pass}"));
        }
        // Then all of them on one program, starting with another each time.
        let mut ir = original;
        for pass in PASSES.iter().cycle().skip(seed as usize % PASSES.len()).take(PASSES.len()) {
            transform(&mut ir, pass);
            assert_refines(&ir, &wanted, &format!("program {seed} after the passes up to {pass}"));
        }
        let written = isogloss::llvm::write(ir.root()).unwrap();
        assert_refines(&read(&written), &wanted, &format!("the text of program {seed}"));
    }
    assert!(!changes.contains(&0), "a pass never had anything to do: {changes:?}");
}

#[test]
fn promotion_reaches_a_fixed_point() {
    for seed in seeds() {
        let mut ir = read(&program(seed));
        transform(&mut ir, "sroa,mem2reg");
        assert!(transform(&mut ir, "sroa,mem2reg").stages().all(|stage| !stage.changed()), "program {seed}");
    }
}
