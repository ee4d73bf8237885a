//! What holds of the passes for any program, tried on generated ones. `PROGRAMS=5000` tries more.

use isogloss::passes::{PassRegistry, Report};
use isogloss::{Ir, Op};
use isogloss_tests::programs::{behaviour, program, seeds};
use isogloss_tests::{context, read};

fn transform(ir: &mut Ir, passes: &str) -> Report {
    let pipeline = PassRegistry::linked().unwrap().parse_pipeline(&context(), &format!("any({passes})")).unwrap();
    let report = pipeline.run(ir).unwrap();
    assert!(report.diagnostics().is_empty(), "{}", report.diagnostics());
    report
}

fn size(ir: &Ir) -> usize {
    ir.root().walk().count()
}

#[test]
fn each_pass_keeps_what_a_program_does() {
    let passes = [
        "canonicalize",
        "canonicalize{region-simplify=aggressive top-down=false}",
        "cse",
        "sccp",
        "inline{default-pipeline=}",
        "inline",
        "symbol-dce",
        "loop-invariant-code-motion",
        "convert-scf-to-cf",
        "simplify-cfg{rotate-loops=true}",
        "optimize",
    ];
    let mut changes = passes.map(|_| 0);
    for seed in seeds(25) {
        let original = read(&program(seed));
        let wanted = behaviour(&original);
        for (pass, changes) in passes.iter().zip(&mut changes) {
            let mut ir = original.clone();
            *changes += transform(&mut ir, pass).stages().filter(|stage| stage.changed()).count();
            assert_eq!(behaviour(&ir), wanted, "program {seed} after {pass}");
        }
        // Then all of them on one program, starting with another each time.
        let mut ir = original;
        for pass in passes.iter().rev().cycle().skip(seed as usize % passes.len()).take(passes.len()) {
            transform(&mut ir, pass);
            assert_eq!(behaviour(&ir), wanted, "program {seed} after the passes up to {pass}");
        }
    }
    assert!(!changes.contains(&0), "a pass never had anything to do: {changes:?}");
}

#[test]
fn canonicalize_reaches_a_fixed_point() {
    for seed in seeds(25) {
        let mut ir = read(&program(seed));
        let before = size(&ir);
        transform(&mut ir, "canonicalize");
        assert!(size(&ir) < before, "program {seed}");
        assert!(transform(&mut ir, "canonicalize").stages().all(|stage| !stage.changed()), "program {seed}");
    }
}

#[test]
fn inlining_grows_a_module_within_its_limit() {
    // Each function calls the one before it twice, so inlining all would give 2^60 ops.
    let function = |n: usize| {
        let call = |from| format!("call @f{n}({from}) : (i64) -> i64");
        format!(
            "func.func @f{}(%x: i64) -> i64 {{\n%y = {}\n%z = {}\nreturn %z : i64\n}}\n",
            n + 1,
            call("%x"),
            call("%y")
        )
    };
    let square = "func.func @f0(%x: i64) -> i64 {\n%y = arith.muli %x, %x : i64\nreturn %y : i64\n}\n";
    let mut ir = read(&(square.to_owned() + &(0..60).map(function).collect::<String>()));
    transform(&mut ir, "inline{size-limit=1000000 growth-limit=1 default-pipeline=}");
    assert!((5_000..11_000).contains(&size(&ir)), "{}", size(&ir));
    assert!(ir.root().walk().map(Op::name).any(|name| name == "func.call"));
}
