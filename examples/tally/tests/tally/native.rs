//! Native programs print what the interpreter does.

use std::io::Write;
use std::process::Command;

use crate::generated::Generator;
use crate::{lowered, outcome, repository, sample, scratch};

fn execute(program: &str, arguments: &[&str]) {
    let run = Command::new(program).args(arguments).current_dir(repository()).output().unwrap();
    assert!(run.status.success(), "{program}: {}", String::from_utf8_lossy(&run.stderr));
}

#[test]
fn native_code_agrees_with_the_interpreter() {
    let works =
        |program, argument: &str| Command::new(program).arg(argument).output().is_ok_and(|it| it.status.success());
    if !works("llc", &scratch("probe.ll", "declare ptr @opaque()")) || !works("cc", "--version") {
        // The harness hides what `eprintln!` prints.
        return writeln!(std::io::stderr(), "native code is not tested: that needs `cc`, and `llc` 15 or later")
            .unwrap();
    }
    let [runtime, object, program] = ["runtime.o", "native.o", "native"].map(|name| scratch(name, ""));
    execute("cc", &["-Wall", "-Wextra", "-Werror", "-c", "examples/tally/runtime.c", "-o", &runtime]);
    let generated = [0, 2, 4].map(|seed| Generator::new(seed).text());
    for text in ["list", "tree", "overflow"].map(sample).into_iter().chain(generated) {
        let llvm = scratch("native.ll", tally::to_llvm(lowered(&text, true).unwrap()).unwrap());
        execute("llc", &["-relocation-model=pic", "-filetype=obj", &llvm, "-o", &object]);
        execute("cc", &[&object, &runtime, "-o", &program]);
        let run = Command::new(&program).current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
        let (printed, wanted) = (String::from_utf8([run.stdout, run.stderr].concat()).unwrap(), outcome(&text));
        assert_eq!(printed.trim_end().replace('\n', " "), wanted);
        assert_eq!(run.status.success(), !wanted.contains("error"));
    }
}

#[test]
fn native_code_has_line_tables() {
    let llvm = tally::to_llvm(lowered("fn main() {\n  print(6);\n}", true).unwrap()).unwrap();
    assert!(llvm.contains("!DISubprogram(name: \"tally_main\"") && llvm.contains("!DILocation(line: 2"), "{llvm}");
}
