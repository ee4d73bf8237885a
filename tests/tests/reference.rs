//! The reference pages under `docs/dialects` are those that the declarations give.

use isogloss_tests::{compare_with_file, context, in_repository};

#[test]
fn each_dialect_has_a_fresh_reference_page() {
    for dialect in context().dialects() {
        let path = in_repository(&format!("docs/dialects/{}.md", dialect.name()));
        compare_with_file(&path, &dialect.reference()).unwrap_or_else(|why| panic!("{why}"));
    }
}
