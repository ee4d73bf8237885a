//! A pass that fails or panics is named with its function, and can be replayed.

use std::process::Command;

use isogloss::opt::Status;
use isogloss::passes::{Pipeline, Run, pass};
use isogloss::{Verdict, bail};
use isogloss_tests::{read, run};

const INPUT: &str = "func.func @fine() { return }\nfunc.func @doomed() {\n  %0 = arith.constant 1 : i8\n  return\n}";

pass! {
    /// Fails or panics on the function `@doomed`.
    pub struct Doom("doom", Functions, doom) {
        /// Whether to panic.
        panics: bool = false,
    }
}

fn doom(doom: &Doom, run: &mut Run<'_>) -> Verdict {
    if run.root().symbol_name().is_some_and(|name| *name == *"doomed") {
        assert!(!doom.panics, "as was asked");
        bail!(run.root().children().last().unwrap(), "is doomed");
    }
    Ok(())
}

pass! {
    /// Refuses each constant of a module.
    pub struct NoConstants("no-constants", Anchor, no_constants);
}

fn no_constants(_: &NoConstants, run: &mut Run<'_>) -> Verdict {
    let constant = run.root().walk().find(|op| op.name() == "arith.constant");
    constant.map_or(Ok(()), |constant| Err(constant.error("is a constant").into()))
}

#[test]
fn a_failure_names_the_pass_and_the_function() {
    for (pipeline, name) in [
        (Pipeline::new().with(Doom::default()), "doom"),
        (Pipeline::new().with(NoConstants::default()), "no-constants"),
    ] {
        let errors = pipeline.run(&mut read(INPUT)).unwrap_err().to_string();
        assert!(errors.ends_with(&format!("-:2:1: note: the pass '{name}' failed on 'func.func' @doomed")), "{errors}");
    }
}

#[test]
fn a_reproducer_holds_the_input_and_replays_the_failure() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crash.mlir");
    let flag = format!("--mlir-pass-pipeline-crash-reproducer={}", path.display());

    assert_eq!(run(&["--cse", &flag], INPUT).status, Status::Success);
    assert!(!path.exists());

    let failed = run(&["--canonicalize=max-iterations=3", "--doom", &flag], INPUT);
    assert_eq!(failed.status, Status::Failure);
    let saved = std::fs::read_to_string(&path).unwrap();
    assert!(saved.contains("arith.constant"), "the first pass has erased it, but it was in the input");
    assert!(saved.contains("pipeline: \"builtin.module(canonicalize{max-iterations=3},doom)\""), "{saved}");

    let replayed = run(&["--run-reproducer"], &saved);
    assert_eq!(replayed.errors.lines().next(), failed.errors.lines().next());
    let mended = run(&["--run-reproducer"], saved.replace(",doom)", ")"));
    assert!(
        mended.status == Status::Success
            && !mended.output.contains("constant")
            && !mended.output.contains("mlir_reproducer")
    );
}

#[test]
fn what_is_no_reproducer_is_refused() {
    let with = |entries: &str| format!("{{-# external_resources: {{ mlir_reproducer: {{ {entries} }} }} #-}}");
    for (text, cause) in [
        (INPUT.to_owned(), "no reproducer"),
        (with("pipeline: \"any(gone)\""), "no pass called"),
        (with("pipeline: true"), "wrong kind"),
    ] {
        let ran = run(&["--run-reproducer"], text);
        assert!(ran.status == Status::Failure && ran.errors.contains(cause), "{}", ran.errors);
    }
    assert_eq!(run(&["--run-reproducer", "--cse"], "").status, Status::Usage);
}

/// A panic is reported on the standard error of the process, so this test runs itself in another.
#[test]
fn a_panic_names_the_pass_and_the_function_and_leaves_a_reproducer() {
    if let Ok(path) = std::env::var("REPRODUCER") {
        run(&["--doom=panics", "--mlir-pass-pipeline-crash-reproducer", &path], INPUT);
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crash.mlir");
    let mut child = Command::new(std::env::current_exe().unwrap());
    let ran = child.args(["failures::a_panic_names", "--nocapture"]).env("REPRODUCER", &path).output().unwrap();
    let errors = String::from_utf8_lossy(&ran.stderr);
    assert!(errors.contains("<stdin>:2:1: error: the pass 'doom' panicked on 'func.func' @doomed"), "{errors}");
    assert!(std::fs::read_to_string(path).unwrap().contains("doom{panics}"));
}
