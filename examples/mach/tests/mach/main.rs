//! The dialect, its passes and the tutorial, through `mach-opt`.

mod passes;
mod rules;
mod tutorial;

use std::io::Write;
use std::process::{Command, Stdio};

/// What `mach-opt` prints with `arguments` and `input`: its output if it succeeds, and its errors if it exits with 1.
fn opt(arguments: &[&str], input: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mach-opt"));
    command.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR"));
    let mut tool = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    tool.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let run = tool.wait_with_output().unwrap();
    let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match run.status.code() {
        Some(0) => Ok(output),
        Some(1) => Err(errors),
        _ => panic!("{}: {errors}", run.status),
    }
}

/// A function of `%a` and `%b` of 64 bits, `%w` of 32 and `%h` of 16, whose ops are separated by `;` in `body`. There
/// `r64` and the like stand for register types. It can call `@g`, which takes nothing in registers.
fn program(body: &str) -> String {
    let text = format!(
        "func.func private @g()\nfunc.func @f(%a: r64, %b: r64, %w: r32, %h: r16) {{\n{}\nreturn\n}}",
        body.replace(';', "\n")
    );
    [8, 16, 32, 64].iter().fold(text, |text, bits| text.replace(&format!(" r{bits}"), &format!(" !mach.reg<{bits}>")))
}

#[test]
fn each_op_round_trips() {
    let text = include_str!("ops.mlir");
    let generic = opt(&["--mlir-print-op-generic"], text).unwrap();
    for form in [text, &generic] {
        assert_eq!(opt(&[], form).unwrap().trim_end(), text.trim_end());
    }
    let context = isogloss::Context::new().with::<mach::MachDialect>().unwrap();
    for name in context.dialect("mach").unwrap().ops() {
        assert!(generic.contains(&format!("\"{name}\"(")), "{name} has no round trip");
    }
}
