//! Which dialects are loaded from which files, and what the tool says of them.

use isogloss::ods::{Library, LoadTableGen};

use crate::{bare_context, context_with, library, read, td, tool_with};

fn names(context: &isogloss::Context) -> Vec<&str> {
    context.dialects().map(|dialect| dialect.name()).collect()
}

#[test]
fn a_folder_gives_only_what_the_input_names_and_more_as_that_changes() {
    let (library, mut context) = (library(), bare_context());
    assert_eq!(library.dialects().collect::<Vec<_>>(), ["func", "old", "toy"]);
    library.load_for(&mut context, b"// toy.add\nmodule {}").unwrap();
    assert_eq!(names(&context), ["builtin", "func"]);
    library.load_for(&mut context, b"func.func private @f(!toy.token)").unwrap();
    assert_eq!(names(&context), ["builtin", "func", "toy"]);
    assert!(context.op_name("toy.add").and(context.op_name("toy.fence.local")).is_some());
    library.load_for(&mut context, b"%0 = old.wait 1").unwrap();
    read(&context, "func.func @f() { %0 = old.wait 1  return }").unwrap();
}

#[test]
fn a_dialect_brings_those_whose_types_it_makes() {
    let mut context = bare_context();
    context.load_tablegen_for(td(""), &[td("include")], b"%0 = old.wait 1").unwrap();
    assert_eq!(names(&context), ["builtin", "func", "old", "toy"]);
}

#[test]
fn a_file_gives_only_its_own_ops() {
    let mut context = bare_context();
    context.load_tablegen(td("toy/ToyOps.td"), &[td("include"), td("")]).unwrap();
    assert!(context.op_name("toy.add").is_some() && context.op_name("toy.fence.local").is_none());
}

#[test]
fn several_files_add_to_one_dialect() {
    let more = format!("--dialects={}", td("toy/extra/MoreOps.td").display());
    let text = "%0 = toy.constant 1  toy.fence.local <{level = 1 : i32}>";
    assert!(tool_with(&td("toy/ToyOps.td"), &[&more], text).unwrap().contains("toy.fence.local <{level"));
}

#[test]
fn the_scan_of_a_folder_reads_files_as_the_evaluator_does() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "Base.td",
            "include \"Schema.td\"\n/* /* nested */ def Not : Dialect { let name = \"no\"; } */ def A : Dialect { let name = \"a\"; }",
        ),
        (
            "OPS.TD",
            "\u{feff}// One op.\rinclude \"Base.td\"\r\nmulticlass Both { def X : Op<A, NAME>; }\ndefm x : Both;",
        ),
        ("Computed.td", "include \"Schema.td\"\ndef B : Dialect { let name = !tolower(\"B\"); }\ndef : Op<B, \"y\">;"),
    ];
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    #[cfg(unix)]
    for (target, link) in [(".", "circle"), ("Base.td", "Again.td"), ("nothing", "Broken.td")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let mut library = Library::new([td("include")]);
    library.add(folder.path()).unwrap();
    assert_eq!(library.dialects().collect::<Vec<_>>(), ["a", "b"]);
    let context = context_with(&library);
    assert!(context.op_name("a.x").and(context.op_name("b.y")).is_some());
}

#[test]
fn the_report_says_what_is_not_understood() {
    let report = tool_with(&td(""), &["--show-dialects"], "").unwrap();
    let lines = [
        "Available Dialects: builtin,func,old,toy",
        "toy: 2 types, 3 attributes and 15 ops; 14 fully understood, 14 with their syntax, 14 with all constraints",
        "  no custom form (its syntax is written in C++): !toy.blob",
        "  no custom form (no hook supplies the directive `Percent`): share",
        "  constraint not fully checked (`isShareable`): share",
        "  not checked (its verifier is written in C++): share",
        "  effects not known (they are given in C++): share",
    ];
    for line in lines {
        assert!(report.lines().any(|found| found == line), "{line} is not in {report}");
    }
}

#[test]
fn mistakes_in_the_files_are_located() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.td");
    let head = "include \"toy/ToyBase.td\"\n";
    let cases = [
        ("def X : Toy_Op<\"x\"> { let arguments = (ins Missing:$a); }", "bad.td:2:"),
        (
            "def X : Toy_Op<\"x\"> { let arguments = (ins I1:$a, I1:$a); }",
            "bad.td:2:5: error: 'toy.x' cannot be defined: two fields",
        ),
        ("def X : Toy_Op<\"x\"> { let results = (outs 4:$a); }", "entry #0 of its `results` is no constraint"),
    ];
    for (source, message) in cases {
        std::fs::write(&path, format!("{head}{source}")).unwrap();
        let error = tool_with(&path, &[], "").unwrap_err();
        assert!(error.contains(message), "{source} gave: {error}");
    }
    assert!(tool_with(&td("include"), &[], "").unwrap_err().contains("defines a dialect"));
    assert!(tool_with(&td("nowhere.td"), &[], "").unwrap_err().contains("nowhere.td"));
}
