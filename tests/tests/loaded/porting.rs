//! Writing a dialect as Rust. The output is kept in `ported.rs`, which is compiled as a part of this test.

use isogloss_tests::{compare_with_file, in_repository};

use crate::ported::ToyDialect;
use crate::{bare_context, context_with, in_function, library, read, td, tool_with};

#[test]
fn the_output_is_the_module_that_is_compiled_here() {
    let source = tool_with(&td(""), &["--port-dialect=toy"], "").unwrap();
    compare_with_file(&in_repository("tests/tests/loaded/ported.rs"), &source).unwrap_or_else(|why| panic!("{why}"));
    for piece in ["the directive `Percent`", "isShareable", "`verify`", "`MemoryEffects`", "`parse` and `print`"] {
        assert!(
            source.lines().any(|line| line.starts_with("// TODO(port)") && line.contains(piece)),
            "{piece} is not marked"
        );
    }
    assert!(tool_with(&td(""), &["--port-dialect=none"], "").unwrap_err().contains("defines the dialect 'none'"));
}

#[test]
fn the_ported_dialect_reads_and_prints_as_the_loaded_one_does() {
    let text = in_function(
        "%0 = toy.add %arg0, %arg0 with <fast|exact> : f32\n%1 = toy.compare eq %0, %0 : f32\n\
         %2 = toy.new : !toy.cell<i8, 2>\ntoy.scope {\n  %3 = add %0, %0 : f32\n}",
    );
    for context in [bare_context().with::<ToyDialect>().unwrap(), context_with(&library())] {
        assert_eq!(read(&context, &text).unwrap().to_string().trim_end(), text.trim_end());
    }
}
