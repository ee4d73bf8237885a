//! The language, its errors and its limits.

use std::fs;

use isogloss_tablegen::{Evaluator, Records, Type, Value, limits};

const LANGUAGE: &str = include_str!("samples/language.td");

#[track_caller]
fn evaluate(text: impl AsRef<[u8]>) -> Records {
    let mut evaluator = Evaluator::new();
    evaluator.read_text("in.td", text).unwrap_or_else(|error| panic!("{error}"));
    evaluator.into_records()
}

#[track_caller]
fn error_of(text: impl AsRef<[u8]>) -> String {
    Evaluator::new().read_text("in.td", text).expect_err("the text is refused").to_string()
}

fn all_defs(records: &Records) -> Vec<String> {
    records.defs().map(|def| def.to_string()).collect()
}

#[test]
fn each_assertion_of_the_sample_holds() {
    let records = evaluate(LANGUAGE);
    assert_eq!(records.defs_of("Same").count(), LANGUAGE.matches("def : Same<").count());
    assert!(records.def("NotMade").is_none());
}

#[test]
fn records_can_be_inspected() {
    let records = evaluate(LANGUAGE);
    let tall = records.def("Tall").unwrap();
    assert_eq!(tall.superclasses().map(|class| class.name()).collect::<Vec<_>>(), ["Shape", "Box", "Red"]);
    assert_eq!((tall.int("area"), tall.bit("has_unit"), tall.def("itself")), (Some(27), Some(true), Some(tall)));
    assert_eq!(tall.field("sizes").unwrap().ty(), Type::List(Box::new(Type::Int)));
    assert!(tall.value("later").unwrap().is_unset() && tall.value("absent").is_none());
    let line = LANGUAGE.lines().position(|line| line.starts_with("def Tall")).unwrap() + 1;
    assert_eq!(tall.location().to_string(), format!("in.td:{line}:5"));
    assert_eq!(records.def("Open").unwrap().value("word").unwrap().to_string(), "{ 1, 0, 0, 1, 1, register{0}, 1, 0 }");

    let Some(Value::Dag(call)) = records.global("call") else { panic!("`call` is a dag") };
    assert_eq!((call.operator().as_def(), call.name()), (records.def("op"), Some("whole")));
    assert_eq!(call.arguments().map(|argument| argument.name).collect::<Vec<_>>(), [Some("a"), None, Some("c"), None]);
}

#[test]
fn anonymous_defs_are_shared_and_numbered_as_they_are_made() {
    let records = evaluate(
        "class A<int n, int m = 0>; class B<int n> { A a = A<n>; A fixed = A<9>; }
         def X { list<A> all = [B<1>.a, A<1>, A<1, 0>, A<n = 1>]; }
         foreach i = [1, 2] in def : A<i>;",
    );
    assert_eq!(
        records.def("X").unwrap().list("all").unwrap().to_string(),
        "[anonymous_2, anonymous_2, anonymous_3, anonymous_4]"
    );
    let names: Vec<_> = records.defs().map(|def| def.name()).collect();
    assert_eq!(names.join(" ").replace("anonymous_", ""), "0 2 1 3 4 X 5 6");
}

#[test]
fn a_dump_is_kept_with_its_place() {
    let records = evaluate("class A<int n> { dump \"n is \" # n; }\ndef : A<3>;");
    assert_eq!(
        records.dumps().iter().map(|it| format!("{} {}", it.location, it.message)).collect::<Vec<_>>(),
        ["in.td:1:23 n is 3"]
    );
}

#[test]
fn a_byte_order_mark_and_other_line_ends_change_nothing() {
    let text = format!("{LANGUAGE}def Code {{ code c = [{{a\nb}}]; }}");
    for variant in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r")] {
        assert_eq!(all_defs(&evaluate(variant)), all_defs(&evaluate(&text)));
    }
    assert!(evaluate(b"// caf\xE9\ndef A;").def("A").is_some());
    assert!(error_of(b"def A { string s = \"caf\xE9\"; }").contains("not valid UTF-8"));
    assert!(error_of(b"\xFF\xFEd\0").contains("UTF-16"));
}

#[test]
fn each_mistake_is_located_and_its_near_miss_accepted() {
    // The wrong text, the start of the error, and a replacement that mends the text.
    let cases = [
        ("def A; def A;", "1:12: error: there is already a def `A`", ("def A;", "def B;")),
        ("def A : B;", "1:9: error: there is no class `B`", ("def", "class B; def")),
        ("class A { int x; } class A;", "1:26: error: there is already a class", (" { int x; }", ";")),
        ("class A; class A : A;", "1:20: error: `A` cannot derive from itself", (" : A", "")),
        ("class A; def B : A, A;", "1:21: error: `B` already derives from `A`", (", A", "")),
        ("class A<int n>; def B : A;", "1:26: error: the template argument `n` is missing", ("int n", "int n = 0")),
        ("class A<int n>; def B : A<1, 2>;", "1:30: error: too many template arguments", (", 2", "")),
        ("class A<int n>; def B : A<1, n = 2>;", "1:30: error: the template argument `n` is given twice", ("1, ", "")),
        (
            "class A<int n>; def B : A<\"s\">;",
            "1:27: error: the template argument `n` has the type `int`",
            ("\"s\"", "1"),
        ),
        ("def A { let x = 1; }", "1:13: error: `A` has no field `x`", ("let", "int")),
        ("def A { int x = x; }", "1:13: error: the field `x` of `A` cannot be its own value", ("= x", "= 1")),
        (
            "def A { int x; int y = x; }",
            "1:5: error: the field `y` of `A` cannot be evaluated",
            ("int y", "field int y"),
        ),
        ("def A { bits<2> x = 4; }", "1:5: error: the field `x` of `A` cannot be evaluated", ("4", "3")),
        ("def A { bits<2> x; let x{2} = 1; }", "1:24: error: the field `x` of `A` has no bit 2", ("{2}", "{1}")),
        ("defvar a = [];", "1:12: error: the type of this list is not known", ("[]", "[]<int>")),
        ("defvar a = [1, \"s\"];", "1:12: error: values of the types `int` and `string`", ("\"s\"", "2")),
        ("defvar a = [1][1];", "1:15: error: the index 1 is outside", ("][1]", "][0]")),
        ("defvar a = !div(1, 0);", "1:12: error: 1 cannot be divided by 0", ("0", "2")),
        ("defvar a = !shl(1, 64);", "1:12: error: a shift by 64", ("64", "63")),
        ("defvar a = !add(1, \"s\");", "1:20: error: `!add` needs `int` here", ("\"s\"", "2")),
        ("defvar a = !cond(0: 1);", "1:12: error: no condition", ("0:", "1:")),
        ("defvar a = !substr(\"ab\", 3);", "1:12: error: the position 3 is outside", ("3", "2")),
        ("defvar a = !plus(1, 2);", "1:12: error: there is no operator `!plus`", ("plus", "add")),
        ("defvar a = 18446744073709551616;", "1:12: error: this number does not fit", ("616", "615")),
        ("def a; def b; defvar c = !con((a), (b));", "1:26: error: `!con` needs dags with the same", ("(b)", "(a)")),
        ("class C; def A { C c = !cast<C>(\"B\"); }", "1:14: error: there is no def `B`", ("def", "def B : C; def")),
        ("class A<int n> { assert n, \"zero\"; } def : A<0>;", "1:25: error: assertion failed: zero", ("<0>", "<1>")),
        ("multiclass M { def a; } def A : M;", "1:33: error: `M` is a multiclass", ("def A", "defm A")),
        ("foreach i = [1] in class A;", "1:20: error: `class` cannot stand in", ("class", "def")),
        ("def A { int x = 1 }", "1:19: error: expected `;`, but found `}`", ("1 ", "1; ")),
        ("def A { string s = \"a; }", "1:20: error: this string does not end", ("a;", "a\";")),
        ("/* /* */ def A;", "1:1: error: this comment has no end", ("*/", "*/ */")),
        ("#ifdef A\ndef B;", "1:1: error: this conditional has no `#endif`", ("B;", "B;\n#endif")),
        ("#else\n#endif", "1:1: error: this `#else` has no", ("#else", "#ifdef A\n#else")),
    ];
    for (text, wanted, (old, new)) in cases {
        let error = error_of(text);
        assert!(error.starts_with(&format!("in.td:{wanted}")), "{text}\n{error}");
        evaluate(text.replacen(old, new, 1));
    }
}

#[test]
fn an_error_has_its_chain_of_includes() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    fs::write(folder.path().join("lib/outer.td"), "\ninclude \"inner.td\"").unwrap();
    fs::write(folder.path().join("lib/inner.td"), "def A;\n\n  def A;").unwrap();
    let error =
        Evaluator::new().add_include_dir(folder.path()).read_text("in.td", "include \"lib/outer.td\"").unwrap_err();
    let shown = error.to_string().replace(&format!("{}/", folder.path().display()), "");
    let wanted = "lib/inner.td:3:7: error: there is already a def `A`
lib/outer.td:2:9: note: included from here
in.td:1:9: note: included from here
lib/inner.td:1:5: note: it is defined here";
    assert_eq!(shown, wanted);
    assert!(
        error_of("include \"absent.td\"").starts_with("in.td:1:9: error: cannot find the included file `absent.td`")
    );
}

#[test]
fn a_cycle_of_includes_needs_a_guard() {
    let folder = tempfile::tempdir().unwrap();
    let (open, guarded) = (folder.path().join("open.td"), folder.path().join("guarded.td"));
    fs::write(&open, "include \"open.td\"").unwrap();
    fs::write(&guarded, "#ifndef G\n#define G\ninclude \"guarded.td\"\ndef A;\n#endif").unwrap();
    assert!(
        Evaluator::new().read_file(open).unwrap_err().message().contains("`open.td` includes itself with no guard")
    );

    // The guard also lets several root files share what they include.
    let mut evaluator = Evaluator::new();
    assert!(!evaluator.has_read(&guarded));
    evaluator.read_file(&guarded).unwrap();
    let mut copy = evaluator.clone();
    copy.read_text(folder.path().join("second.td"), "include \"guarded.td\"\ndef B;").unwrap();
    assert!(copy.has_read(&guarded));
    assert_eq!((evaluator.records().defs().len(), copy.records().defs().len()), (1, 2));
}

#[test]
fn runaway_input_meets_a_limit() {
    let depth = 2 * limits::EVALUATION_DEPTH;
    let cases = [
        ("class A<int n> { int x = A<!add(n, 1)>.x; } def : A<0>;".to_owned(), "recurses deeper"),
        (format!("defvar a = {};", "!not(".repeat(depth)), "recurses deeper"),
        (format!("{} def A;", "let a = 1 in ".repeat(depth)), "recurses deeper"),
        (format!("deftype T = {}", "list<".repeat(depth)), "recurses deeper"),
        ("def a; defvar d = !foldl((a), !range(1000), d, i, (a d));".to_owned(), "nests deeper"),
        ("def a; defvar d = !foldl((a), !range(100), d, i, (a d, d));".to_owned(), "more parts"),
        ("defvar l = !range(9223372036854775807);".to_owned(), "more parts"),
        ("defvar l = !listsplat(!listsplat(1, 10000), 10000);".to_owned(), "more parts"),
        ("def A { bits<4000000000> b; }".to_owned(), "more parts"),
        ("defvar l = !listsplat(1, 20000); defvar m = !listremove(l, l);".to_owned(), "more steps"),
    ];
    for (text, cause) in cases {
        let error = error_of(&text);
        assert!(
            error.starts_with("in.td:1:") && error.contains(cause) && error.lines().count() < 10,
            "{text:.80}\n{error}"
        );
    }
    let deep = evaluate("class A<int n> { int x = !if(n, !add(A<!sub(n, 1)>.x, 1), 0); } def B : A<1000>;");
    assert_eq!(deep.def("B").unwrap().int("x"), Some(1000));
}
