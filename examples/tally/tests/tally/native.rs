//! Machine code prints what the interpreter does.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::process::Command;

use crate::generated::Generator;
use crate::{lowered, outcome, sample, scratch, tool};

fn programs() -> impl Iterator<Item = String> {
    let generated = [0, 2, 4].map(|seed| Generator::new(seed).text());
    ["list", "tree", "overflow"].map(sample).into_iter().chain(generated)
}

#[test]
fn the_jit_agrees_with_the_interpreter() {
    for text in programs() {
        let mut output = Vec::new();
        let errors = tally::run(lowered(&text, true).unwrap(), &mut output).err().unwrap_or_default().to_string();
        let printed = String::from_utf8(output).unwrap() + errors.lines().next().unwrap_or_default();
        assert_eq!(printed.trim_end().replace('\n', " "), outcome(&text));
    }
}

#[test]
fn a_built_program_agrees_with_the_interpreter() {
    let program = scratch("native", "");
    for text in programs() {
        tally::build(lowered(&text, true).unwrap(), program.as_ref()).unwrap();
        let run = Command::new(&program).current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
        let (printed, wanted) = (String::from_utf8([run.stdout, run.stderr].concat()).unwrap(), outcome(&text));
        assert_eq!(printed.trim_end().replace('\n', " "), wanted);
        assert_eq!(run.status.success(), !wanted.contains("error"));
    }
}

#[test]
fn the_executable_is_named_after_its_source() {
    let source = scratch("six.tally", "fn main() { print(6); }");
    assert!(tool(&["build", &source]).status.success());
    assert_eq!(Command::new(source.trim_end_matches(".tally")).output().unwrap().stdout, b"6\n");
}

#[test]
fn llvm_ir_has_line_tables() {
    let llvm = tally::to_llvm(lowered("fn main() {\n  print(6);\n}", true).unwrap()).unwrap();
    assert!(llvm.contains("!DISubprogram(name: \"tally_main\"") && llvm.contains("!DILocation(line: 2"), "{llvm}");
}
