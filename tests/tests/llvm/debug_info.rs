//! Debug information from locations, and the records of variables in passes.

use std::io::Write;
use std::process::{Command, Stdio};

use isogloss::llvm::debug::{RecordKind, VariableRecord, is_debug_op};
use isogloss::{Op, Source};
use isogloss_tests::{context, run};

use crate::output;

const PROGRAM: &str = r#"
func.func private @square(%x: i64 loc(fused<#llvm.variable<name = "x", arg = 1>>["lib.src":1:11])) -> i64 {
  %y = arith.muli %x, %x : i64 loc(fused<#llvm.variable<name = "y">>["lib.src":2:9])
  return %y : i64 loc("lib.src":3:5)
} loc("lib.src":1:1)
func.func @area(%side: i64 loc(fused<#llvm.variable<name = "side", arg = 1>>["main.src":5:9])) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32 loc(fused<#llvm.variable<name = "total">>["main.src":6:9])
  %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr loc(fused<#llvm.variable<name = "total">>["main.src":6:9])
  %a = call @square(%side) : (i64) -> i64 loc("main.src":7:13)
  llvm.store volatile %a, %slot : i64, !llvm.ptr loc("included.src":20:3)
  return %a : i64 loc("main.src":8:5)
} loc("main.src":5:1)
"#;

fn compiled(passes: &str, text: &str) -> String {
    output(&passes.split(' ').chain(["--emit=llvm"]).collect::<Vec<_>>(), text)
}

#[test]
fn an_inlined_frame_has_the_best_name_that_is_known() {
    let early = compiled("--add-debug-info --inline --convert-to-llvm --add-debug-info", PROGRAM);
    assert!(!early.contains("@square") && early.contains("!DISubprogram(name: \"square\""), "{early}");
    assert!(early.contains("inlinedAt:") && early.matches("!DICompileUnit").count() == 1, "{early}");

    let late = |text: &str| compiled("--inline --convert-to-llvm --add-debug-info", text);
    assert!(late(PROGRAM).contains("!DISubprogram(name: \"<inlined>\""));
    assert!(
        late(&PROGRAM.replace("[\"lib.src\":2:9]", "[\"sq\"(\"lib.src\":2:9)]")).contains("!DISubprogram(name: \"sq\"")
    );
    assert_eq!(late(&PROGRAM.replace("private", "")).matches("!DISubprogram").count(), 2);
}

#[test]
fn each_variable_gets_one_record_however_often_the_pass_runs() {
    let once = compiled("--convert-to-llvm --add-debug-info", PROGRAM);
    assert_eq!((once.matches("#dbg_value").count(), once.matches("#dbg_declare").count()), (3, 1), "{once}");
    assert_eq!(compiled("--convert-to-llvm --add-debug-info --add-debug-info", PROGRAM), once);
    let module = output(&["--convert-to-llvm", "--add-debug-info", "--mlir-print-debuginfo"], PROGRAM);
    assert!(!module.contains("llvm.variable"), "{module}");
}

#[test]
fn a_c_interface_does_not_share_the_subprogram_of_its_function() {
    let text = "func.func @f() attributes {llvm.emit_c_interface} { return }";
    let written = compiled("--add-debug-info --convert-to-llvm", text);
    assert!(written.contains("@_mlir_ciface_f() {") && !written.contains("Left out"), "{written}");
}

#[test]
fn the_language_must_be_one_of_dwarf() {
    assert!(compiled("--convert-to-llvm --add-debug-info=language=DW_LANG_Rust", PROGRAM).contains("DW_LANG_Rust"));
    assert!(run(&["--add-debug-info=language=Rust"], PROGRAM).errors.contains("none of DWARF's languages"));
}

/// What `program` prints for `input`. `None` if it is not installed, or fails.
fn piped(program: &str, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
    let mut command = Command::new(program);
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    child.stdin.take()?.write_all(input).ok()?;
    child.wait_with_output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}

#[test]
fn llvm_dwarfdump_finds_lines_frames_and_variables() {
    // Debian gives each version a suffix. LLVM reads debug records since version 19.
    let probe = "define void @f() {\n#dbg_label(!0, !0)\nret void\n}\n!0 = !{}";
    let suffixes = (19..=23).rev().map(|version| format!("-{version}")).chain([String::new()]);
    let mut usable = suffixes.filter(|suffix| {
        piped(&format!("llc{suffix}"), &[], probe.as_bytes()).is_some()
            && piped(&format!("llvm-dwarfdump{suffix}"), &["--version"], b"").is_some()
    });
    let Some(suffix) = usable.next() else {
        // The harness hides what `eprintln!` prints.
        return writeln!(std::io::stderr(), "DWARF is not tested: that needs `llc` and `llvm-dwarfdump` 19 or later")
            .unwrap();
    };
    let text = compiled("--add-debug-info --inline --convert-to-llvm --add-debug-info", PROGRAM);
    let object = piped(&format!("llc{suffix}"), &["-O0", "-filetype=obj"], text.as_bytes()).expect("llc takes it");
    let dump = |option| piped(&format!("llvm-dwarfdump{suffix}"), &[option, "-"], &object).expect("the DWARF is valid");
    dump("--verify");
    let words = |option| String::from_utf8(dump(option)).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    let (entries, lines) = (words("--debug-info"), words("--debug-line"));
    for wanted in [
        "DW_TAG_inlined_subroutine",
        "\"square\"",
        "DW_AT_call_line (7)",
        "DW_AT_name (\"total\")",
        "DW_AT_name (\"side\")",
    ] {
        assert!(entries.contains(wanted), "{wanted}: {entries}");
    }
    for wanted in ["\"lib.src\"", "\"included.src\"", " 2 9 ", " 20 3 ", " 8 5 "] {
        assert!(lines.contains(wanted), "{wanted}: {lines}");
    }
}

#[test]
fn a_record_of_each_form_is_read_and_rebuilt_alike() {
    let modern = compiled("--convert-to-llvm --add-debug-info", PROGRAM);
    let in_table = modern.replace("runtimeVersion: 0", "runtimeVersion: 1");
    let as_call = |line: &str| match line.trim().strip_prefix("#dbg_").and_then(|record| record.split_once('(')) {
        Some((kind, fields)) => {
            let (arguments, location) = fields[..fields.len() - 1].rsplit_once(", ").unwrap();
            format!(
                "call void @llvm.dbg.{kind}(metadata {}), !dbg {location}\n",
                arguments.replace(", ", ", metadata ")
            )
        }
        None => format!("{line}\n"),
    };
    let old: String = modern.lines().map(as_call).collect();
    for (text, form) in [(modern, "llvm.intr.dbg.declare"), (in_table, "llvm.dbg_record"), (old, "llvm.call")] {
        let mut ir = isogloss::llvm::read(&context(), &Source::new("a.ll", text)).unwrap().into_ir();
        let slot = ir.root().walk().find(|op| op.name() == "llvm.alloca").unwrap().result(0);
        let stored = slot.block().unwrap().argument(0).id();
        let [(declare, record)] = &VariableRecord::all_of(slot)[..] else { panic!("{ir}") };
        let op: Op<'_> = ir.op(*declare);
        assert!(op.name() == form && is_debug_op(op) && record.kind() == RecordKind::Declare);

        let upper = record.for_part(32, 32).unwrap();
        assert!(upper.for_part(16, 32).is_none());
        upper.for_part(8, 8).unwrap().build_stored(&mut ir.builder_before(*declare), stored);
        record.build_unknown(&mut ir.builder_before(*declare));
        isogloss::verify(ir.root()).unwrap();
        let written = isogloss::llvm::write(ir.root()).unwrap();
        let is_part =
            |line: &str| line.contains("value(") && line.contains("i64 %0") && line.contains("fragment, 40, 8)");
        assert!(written.lines().any(is_part) && written.contains("i1 poison"), "{written}");
    }
}
