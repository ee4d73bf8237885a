//! How `isogloss-opt` chooses formats, and treats the files that it reads and writes.

use std::fs;

use isogloss::opt::Status;
use isogloss_tests::{Run, run};

const MLIR: &str = "module {\n}\n";
const LLVM: &str = "define void @f() {\n  ret void\n}\n";
const PTX: &str = "// A comment.\n.version 8.0\n.target sm_80\n.entry k() { ret; }\n";
const SIL: &str = "sil_stage raw\n\nimport Builtin\n";

/// Saves `text` under the name `input` in a new folder, and runs the tool with `-o output` there. Returns how that went, and
/// what the output file then holds.
fn convert(input: &str, text: &str, output: &str, flags: &[&str]) -> (Run, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join(input), folder.path().join(output));
    fs::write(&input, text).unwrap();
    let outcome = run(&[&[input.to_str().unwrap(), "-o", output.to_str().unwrap()], flags].concat(), "");
    (outcome, fs::read_to_string(output).ok())
}

fn written(input: &str, text: &str, output: &str, flags: &[&str]) -> String {
    let (outcome, written) = convert(input, text, output, flags);
    assert_eq!(outcome.errors, "");
    written.unwrap()
}

#[test]
fn the_output_has_the_format_of_its_ending() {
    assert!(written("a.ptx", PTX, "a.ptx", &["--cse"]).contains(".entry k"));
    assert!(written("a.ll", LLVM, "b.ll", &[]).contains("define void @f"));
    assert!(written("A.LL", LLVM, "B.LL", &[]).contains("define void @f"));
    assert!(written("a.ll", LLVM, "a.dot", &[]).starts_with("digraph"));
    for output in ["a.mlir", "a.txt", "a"] {
        assert!(written("a.ll", LLVM, output, &[]).contains("llvm.func @f"), "{output}");
    }
}

#[test]
fn emit_overrides_the_ending() {
    assert!(written("a.ll", LLVM, "b.ll", &["--emit=mlir"]).contains("llvm.func @f"));
    assert!(written("a.ll", LLVM, "a.mlir", &["--emit=llvm"]).contains("define void @f"));
}

#[test]
fn a_file_that_is_rewritten_in_place_keeps_its_format() {
    assert!(written("kernel.txt", PTX, "kernel.txt", &["--from=ptx"]).contains(".entry k"));
}

#[test]
fn an_ending_without_a_writer_is_an_error() {
    let (outcome, left) = convert("a.sil", SIL, "a.sil", &[]);
    assert_eq!((outcome.status, left.as_deref()), (Status::Failure, Some(SIL)));
    assert!(outcome.errors.contains("no writer for Swift's SIL text"), "{}", outcome.errors);
    let (outcome, left) = convert("a.ll", LLVM, "a.bc", &[]);
    assert_eq!((outcome.status, left), (Status::Failure, None));
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.mlir");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let outcome = run(&["-o", path.to_str().unwrap()], MLIR);
    assert!(outcome.status == Status::Failure && outcome.errors.contains("read-only"), "{}", outcome.errors);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[test]
fn an_input_that_is_not_text_is_named() {
    let wide = |to_bytes: fn(u16) -> [u8; 2], mark: &str| -> Vec<u8> {
        format!("{mark}{MLIR}").encode_utf16().flat_map(to_bytes).collect()
    };
    let inputs = [
        (b"BC\xC0\xDE\x35\x14".to_vec(), "LLVM bitcode"),
        (b"ML\xEFR\x0D".to_vec(), "MLIR bytecode"),
        (wide(u16::to_le_bytes, "\u{feff}"), "UTF-16"),
        (wide(u16::to_be_bytes, "\u{feff}"), "UTF-16"),
        (wide(u16::to_le_bytes, ""), "UTF-16"),
        (wide(u16::to_be_bytes, ""), "UTF-16"),
    ];
    for (input, cause) in inputs {
        for from in ["--from=mlir", "--from=llvm", "--from=ptx", "--from=sil"] {
            let outcome = run(&[from], &input);
            assert!(outcome.status == Status::Failure && outcome.errors.contains(cause), "{from}: {}", outcome.errors);
        }
    }
}

#[test]
fn an_input_in_another_format_is_named() {
    for (text, remedy) in [(LLVM, "--from=llvm"), (PTX, "--from=ptx"), (SIL, "--from=sil")] {
        assert!(run(&[], text).errors.contains(remedy), "{remedy}");
        assert_eq!(run(&[remedy], text).status, Status::Success);
    }
    assert!(run(&["--from=llvm"], MLIR).errors.contains("--from=mlir"));
    // A mistake in the right format is just that.
    assert!(!run(&[], "module { x }").errors.contains("--from"));
    assert!(!run(&["--from=llvm"], "define x").errors.contains("--from"));
}

#[test]
fn a_zero_byte_is_white_space() {
    assert_eq!(run(&[], "module\0{\0}\n\0"), run(&[], MLIR));
}
