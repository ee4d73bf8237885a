//! The command line of `isogloss-opt`.

use std::io::{self, Write};

use isogloss::opt::{Status, Streams};
use isogloss::{Diagnostic, Location, NESTING_LIMIT, Renderer, Source, Type};
use isogloss_tests::{context, run};

const OPEN: &str = "--allow-unregistered-dialect";
const VALID: &str = "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n";
const INVALID: &str = "func.func @f(%a: i32) {\n\treturn %a : i32\n}\n";

#[test]
fn the_status_tells_valid_from_invalid_from_wrong_usage() {
    assert_eq!(run(&[], VALID).status, Status::Success);
    assert_eq!(run(&[], INVALID).status, Status::Failure);
    assert_eq!(run(&["no/such/file.mlir"], "").status, Status::Failure);
    for wrong in [&["--nonsense"][..], &["-nonsense"], &["--line-width=0"], &["--emit=nonsense"], &["a", "b"]] {
        assert_eq!(run(wrong, VALID).status, Status::Usage, "{wrong:?}");
    }
    assert!(run(&["--help"], "").output.contains("--line-width"));
}

#[test]
fn a_flag_takes_one_dash_or_two_and_perhaps_a_truth_value() {
    let generic = run(&["--mlir-print-op-generic"], VALID);
    assert!(generic.output.starts_with("\"builtin.module\"() ({\n"));
    assert_eq!(run(&["-mlir-print-op-generic", "-o", "-", "-"], VALID), generic);
    assert_eq!(run(&["-mlir-print-op-generic=false"], VALID), run(&[], VALID));
}

#[test]
fn unregistered_names_need_their_flag() {
    for text in [r#""t.a"() : () -> ()"#, "func.func private @f(!t.a)", "module attributes {t.a = #t.a} {}"] {
        assert!(run(&[], text).errors.contains(OPEN), "{text}");
        assert_eq!(run(&[OPEN], text).status, Status::Success);
    }
}

#[test]
fn a_diagnostic_shows_its_line_with_a_range_underlined() {
    let wanted = "<stdin>:2:2: error: 'func.return' op returns (i32), but @f returns ()\n\treturn %a : i32\n\t^~~~~~\n\
                  <stdin>:1:1: note: @f is declared here\nfunc.func @f(%a: i32) {\n^~~~~~~~~\n";
    assert_eq!(run(&[], INVALID).errors, wanted);
}

#[test]
fn a_diagnostic_has_color_on_request_and_never_the_escapes_of_its_input() {
    let source = Source::new("a.mlir", "é \x1b[2J x");
    let error = Diagnostic::error(Location::file("a.mlir", 1, 9), "bad \x07");
    let plain = Renderer::new().source(&source).render(&error);
    assert_eq!(plain, "a.mlir:1:9: error: bad \\u{7}\né \\u{1b}[2J x\n            ^\n");
    assert!(Renderer::new().color(true).render(&error).contains("\x1b[1;31merror: \x1b[0m"));
}

#[test]
fn only_a_successful_run_changes_the_output_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.mlir");
    let flags = ["--split-input-file", "-o", path.to_str().unwrap()];
    std::fs::write(&path, "old").unwrap();
    assert_eq!(run(&flags, format!("{VALID}// -----\n{INVALID}")).status, Status::Failure);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(run(&flags, VALID).status, Status::Success);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), run(&[], VALID).output);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn output_goes_through_a_link_even_to_a_file_that_is_not_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let (link, target) = (folder.path().join("link"), folder.path().join("target"));
    std::os::unix::fs::symlink("target", &link).unwrap();
    assert_eq!(run(&["-o", link.to_str().unwrap()], VALID).status, Status::Success);
    assert!(link.is_symlink() && std::fs::read_to_string(target).unwrap().contains("@f"));
}

#[test]
fn a_long_signature_is_not_quoted_whole() {
    let text = |result: &str| {
        let (types, values) = (["i1"; 19].join(", "), ["%a"; 20].join(", "));
        format!("func.func @f(%a: i1) -> ({types}{result}) {{ return {values} : {types}, i1 }}")
    };
    assert!(run(&[], text(", i8")).errors.contains("returns 'i1' as value #19, but @f returns 'i8'"));
    assert!(run(&[], text("")).errors.contains("returns 20 values, but @f returns 19"));
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    struct Failing(io::ErrorKind);
    impl Write for Failing {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(self.0.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    for (kind, wanted) in [(io::ErrorKind::BrokenPipe, Status::Success), (io::ErrorKind::StorageFull, Status::Failure)]
    {
        let (mut input, mut output, mut errors) = (VALID.as_bytes(), Failing(kind), Vec::new());
        assert_eq!(isogloss::opt::run(context(), ["opt"], Streams::new(&mut input, &mut output, &mut errors)), wanted);
        assert_eq!(errors.is_empty(), wanted == Status::Success);
    }
}

#[test]
fn split_pieces_stand_alone_and_keep_their_lines() {
    let split = run(&["--split-input-file"], format!("{VALID}// -----\n{INVALID}// -----\n{VALID}"));
    let alone = run(&[], VALID).output;
    assert_eq!(split.output, format!("{alone}// -----\n// -----\n{alone}"));
    assert!(split.errors.starts_with("<stdin>:6:2: error:"));
}

#[test]
fn expected_diagnostics_must_come_and_no_others() {
    let check = |comments: &str| run(&["--verify-diagnostics"], format!("{comments}\nmodule attributes {{bare}} {{}}"));
    assert_eq!(check("// expected-error @below {{`bare` lacks}}").status, Status::Success);
    assert_eq!(check("// expected-error-re @+1 {{which `{{b.*e}}` lacks}}").status, Status::Success);
    assert!(check("").errors.contains("unexpected error"));
    assert!(check("// expected-warning @+1 {{lacks}}").errors.contains("no warning with \"lacks\" came"));
    assert_eq!(check("// expected-error {{lacks}}").status, Status::Failure);
}

#[test]
fn without_an_implicit_module_there_is_one_op() {
    assert!(run(&["--no-implicit-module"], VALID).output.starts_with("func.func @f"));
    assert!(run(&["--no-implicit-module"], "module {} module {}").errors.contains("one op, not 2"));
}

#[test]
fn dialects_and_times_are_listed() {
    assert!(run(&["--show-dialects"], "").output.contains("builtin,cf,dlti,func"));
    let report = run(&["--mlir-timing"], VALID).errors;
    assert!(["Parser", "Verifier", "Output", "Total"].iter().all(|stage| report.contains(stage)));
}

#[test]
fn long_ops_wrap_and_read_back_the_same() {
    let list = |item: &str| [item; 12].join(", ");
    let text = format!(
        "%a = \"t.a\"() : () -> index\n\"t.b\"({}) {{k = [{}]}} : ({}) -> ()",
        list("%a"),
        list("7"),
        list("index")
    );
    let wrapped = run(&[OPEN, "--line-width=40"], &text).output;
    assert!(wrapped.lines().count() > 7 && wrapped.lines().all(|line| line.len() <= 40), "{wrapped}");
    assert_eq!(run(&[OPEN], wrapped), run(&[OPEN], text));
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let clean = "// note\nfunc.func private @f(!t.a<1,\n2>)\n".to_owned() + &VALID.replace("@f", "@g");
    let flags = [OPEN, "--mlir-print-debuginfo"];
    let wanted = run(&flags, &clean);
    assert!(wanted.output.contains("\"<stdin>\":5:3"));
    assert_eq!(run(&flags, format!("\u{feff}{clean}")), wanted);
    assert_eq!(run(&flags, clean.replace('\n', "\r\n")), wanted);
    assert_eq!(run(&flags, clean.replace("  ", "\t\t").trim()), wanted);
    assert_eq!(run(&flags, [clean.as_bytes(), b"// Latin-1: \xE9"].concat()), wanted);
}

#[test]
fn deep_nesting_works_up_to_the_limit() {
    fn nest(depth: usize, open: &str, core: &str, close: &str) -> String {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    }
    fn attribute(value: &str) -> String {
        format!("\"t.a\"() {{a = {value}}} : () -> ()")
    }
    let kinds: [fn(usize) -> String; 9] = [
        |depth| nest(depth, "\"t.a\"() ({\n", "", "}) : () -> ()\n"),
        |depth| nest(depth, "module {\n", "", "}\n"),
        |depth| attribute(&nest(depth, "tuple<", "i1", ">")),
        |depth| attribute(&nest(depth, "(", "i1", ") -> ()")),
        |depth| attribute(&nest(depth, "[", "affine_map<() -> ()>", "]")),
        |depth| attribute(&nest(depth, "{a = ", "1", "}")),
        |depth| attribute(&format!("loc({})", nest(depth, "\"n\"(", "\"a\"", ")"))),
        |depth| attribute(&format!("affine_map<(i)[n] -> (i{})>", " floordiv n".repeat(depth))),
        |depth| {
            let aliases: String = (0..depth).map(|level| format!("#a{} = #t.a<#a{level}>\n", level + 1)).collect();
            format!("#a0 = 0\n{aliases}{}", attribute(&format!("#a{depth}")))
        },
    ];
    assert_eq!(run(&[OPEN, "--verify-roundtrip"], kinds[0](NESTING_LIMIT)).errors, "");
    assert!(run(&[OPEN], kinds[0](NESTING_LIMIT + 1)).errors.contains("limit"));
    for (kind, text) in kinds.iter().enumerate() {
        assert_eq!(run(&[OPEN, "--verify-roundtrip"], text(NESTING_LIMIT - 4)).errors, "", "kind {kind}");
        let refused = run(&[OPEN], text(3 * NESTING_LIMIT)).errors;
        assert!(refused.contains("limit") && refused.len() < 1000, "kind {kind}: {refused}");
    }
}

#[test]
fn a_small_input_cannot_expand_without_bound() {
    let doubling: String = (0..60).map(|level| format!("!t{} = tuple<!t{level}, !t{level}>\n", level + 1)).collect();
    assert!(run(&[], format!("!t0 = i1\n{doubling}")).errors.contains("limit"));
    assert!(run(&[], format!("#a = {} : i16777215", "9".repeat(100_001))).errors.contains("limit"));
}

#[test]
fn no_result_depends_on_the_threads() {
    // Large enough to be read and printed in parallel, with braces that mislead the search for the end of a body.
    let function = |n: usize| {
        let ops: String = (0..8)
            .map(|i| format!("  %{i} = \"t.a\"(%a) {{m = affine_map<() -> ({})>}} : (i32) -> i32\n", n % 7))
            .collect();
        let trap = if n % 100 == 50 { "  \"t.a\"() {s = \"}\"} : () -> () // {\n" } else { "" };
        format!("func.func @f{n}(%a: i32 loc(#late)) -> i32 {{\n{ops}{trap}  return %7 : i32\n}}\n")
    };
    let valid = (0..600).map(function).collect::<String>() + "#late = loc(\"a.c\":1:1)";
    let invalid = valid.replace("9(%a: i32 loc(#late)) -> i32", "9(%a: i32) -> i64");
    let unreadable = valid.replace("f577(%a", "f577(%b");
    for (text, errors) in [(valid, 0), (invalid, 60), (unreadable, 8)] {
        for form in ["--mlir-print-op-generic", "--mlir-print-debuginfo"] {
            let threaded = run(&[OPEN, form], &text);
            assert_eq!(threaded.errors.matches("error:").count(), errors);
            assert!(threaded == run(&[OPEN, form, "--mlir-disable-threading"], &text));
        }
    }
}

#[test]
fn one_large_function_prints_the_same_on_any_number_of_threads() {
    let block = |n: usize| {
        let choice = format!("scf.if %c {{\n  \"t.a\"(%x{n}) {{m = affine_map<() -> ({})>}} : (i8) -> ()\n}}", n % 7);
        format!("^b{n}(%x{n}: i8):\n{choice}\n%k{n} = arith.constant 1 : i8\ncf.br ^b{}(%k{n} : i8)\n", n + 1)
    };
    let blocks: String = (0..1500).map(block).collect();
    let text = format!("func.func @f(%c: i1, %a: i8) {{\ncf.br ^b0(%a : i8)\n{blocks}^b1500(%z: i8):\nreturn\n}}");
    for form in ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--line-width=30"] {
        let threaded = run(&[OPEN, form], &text);
        assert_eq!(threaded.output.matches("\n  ^bb").count(), 1501 + usize::from(form.ends_with("generic")));
        assert!(threaded == run(&[OPEN, form, "--mlir-disable-threading"], &text));
    }
}

#[test]
fn a_huge_type_is_cut_off_in_messages_and_nowhere_else() {
    let aliases: String = (1..=16).map(|n| format!("!a{n} = tuple<!a{0}, !a{0}>\n", n - 1)).collect();
    let with = |rest: &str| run(&[], format!("!a0 = i1\n{aliases}{rest}"));
    // The first is the verifier's error, and the second the reader's.
    for wrong in ["func.func @f() -> !a16 { return }", "func.func @f(%x: !a16) { return %x : i1 }"] {
        let errors = with(wrong).errors;
        assert!(errors.contains("...") && errors.len() < 20_000, "{wrong}: {}", errors.len());
    }
    assert_eq!(with("func.func private @f(!a16)").output.matches("i1").count(), 1 << 16);
    let huge = (0..16).fold(isogloss::Type::i1(), |half, _| Type::new(isogloss::types::TupleType::new([half; 2])));
    assert_eq!(huge.to_string().matches("i1").count(), 1 << 16);
}

#[test]
fn a_type_that_a_message_has_cut_off_prints_whole_afterwards() {
    for (before, shown) in (1005..1030).map(|before| (before, format!("tuple<i{before}, vector<7xi{before}>, i4, i5>")))
    {
        let long = format!("tuple<{}{shown}>", "i1, ".repeat(before));
        let text = format!("func.func @f() -> {long} {{ return }}\n// -----\nfunc.func private @g({shown})");
        assert!(run(&["--split-input-file"], text).output.contains(&format!("@g({shown})")), "{shown}");
    }
}

#[test]
fn messages_are_cut_off_on_each_thread() {
    let aliases: String = (1..=12).map(|n| format!("!a{n} = tuple<!a{0}, !a{0}>\n", n - 1)).collect();
    let functions: String = (0..300).map(|n| format!("func.func @f{n}() -> !a12 {{ return }}\n")).collect();
    let errors = run(&[], format!("!a0 = i1\n{aliases}{functions}")).errors;
    assert_eq!(errors.lines().filter(|line| line.contains("error:") && line.len() < 5000).count(), 300);
}
