//! IR that a release wrote opens, whole, in every later one.

use isogloss::{Ir, ParseOptions, PrintOptions, Source};
use isogloss_tests::{compare, context, files_under, in_repository};

fn open(name: &str, text: &str) -> Ir {
    let reading = ParseOptions::new().parse(&context(), &Source::new(name, text)).expect("the file reads");
    let (ir, warnings) = reading.into_parts();
    assert!(warnings.is_empty(), "{warnings}");
    isogloss::verify(ir.root()).expect("the IR is valid");
    ir
}

fn stored_files(extension: &str) -> Vec<std::path::PathBuf> {
    let mut files = files_under(&in_repository("tests/released"));
    files.retain(|path| path.extension().is_some_and(|own| own == extension));
    files
}

#[test]
fn stored_bytecode_holds_the_ir_of_the_text_beside_it() {
    let files = stored_files("mlirbc");
    assert!(!files.is_empty());
    for path in files {
        let (context, name) = (context(), path.display().to_string());
        let source = Source::new(&name, std::fs::read(&path).unwrap());
        let ir = context.format("bytecode").unwrap().read(&context, &source).expect("the file reads").into_ir();
        let text = std::fs::read_to_string(path.with_extension("mlir")).unwrap();
        let (_, generic) = text.split_once("// -----\n").expect("the file has both forms");
        let found = PrintOptions::new().generic(true).to_string(ir.root());
        compare(generic.trim_end(), found.trim_end()).unwrap_or_else(|why| panic!("{name}: {why}"));
    }
}

#[test]
fn each_stored_file_opens_whole() {
    for path in stored_files("mlir") {
        let (name, text) = (path.display().to_string(), std::fs::read_to_string(&path).unwrap());
        let (custom, generic) = text.split_once("// -----\n").expect("the file has both forms");
        // Release 0.1 wrote this type without its prefix inside another type.
        let wanted = generic.replace(" ppc_fp128", " !llvm.ppc_fp128");
        for form in [custom, generic] {
            let found = PrintOptions::new().generic(true).to_string(open(&name, form).root());
            compare(wanted.trim_end(), found.trim_end()).unwrap_or_else(|why| panic!("{name}: {why}"));
        }
    }
}

#[test]
fn each_dialect_has_a_stored_file() {
    let stored = files_under(&in_repository("tests/released"));
    for dialect in context().dialects() {
        assert!(
            stored.iter().any(|path| path.file_stem().is_some_and(|stem| stem == dialect.name())),
            "{}",
            dialect.name()
        );
    }
}
