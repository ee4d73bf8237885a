//! The lifetime checker, through a small dialect of resources that lives in `func` and `cf`.

mod dialect;
mod paths;

/// Checks the `expected-error` and `expected-note` comments in each piece of `text`.
#[track_caller]
fn check(text: &str) {
    let flags = ["--split-input-file", "--verify-diagnostics", "--allow-unregistered-dialect"];
    let run = isogloss_tests::run(&flags, text);
    assert_eq!((run.status, run.errors.as_str()), (isogloss::opt::Status::Success, ""));
}

#[test]
fn owned_values() {
    check(include_str!("owned.mlir"));
}

#[test]
fn borrows() {
    check(include_str!("borrows.mlir"));
}

#[test]
fn memory_scopes_and_the_stack() {
    check(include_str!("memory.mlir"));
}

/// More values than a word of the sets holds, all alive across many blocks. One of them leaks.
#[test]
fn many_values_across_many_blocks() {
    let lines = |line: &dyn Fn(usize) -> String| (0..3000).map(line).collect::<String>();
    let text = format!(
        "func.func @f() {{\n{}{}{}return\n}}",
        lines(&|n| format!("%v{n} = res.make\n")),
        lines(&|n| format!("cf.br ^b{n}\n^b{n}: res.read %v{n}\n")),
        lines(&|n| if n == 1234 { String::new() } else { format!("res.drop %v{n}\n") }),
    );
    let ir = isogloss::Ir::parse(&isogloss_tests::context(), &text).unwrap();
    let errors = isogloss::verify(ir.root()).unwrap_err();
    let found: Vec<_> = errors.iter().map(|e| (e.location().position().unwrap().line(), e.message())).collect();
    assert_eq!(found, [(1236, "the value is never consumed")]);
}
