//! Each kind of mistake in a declaration is one compile error, at the token that is wrong.
//!
//! The files under `mistakes` also use what they declare, to show that no other error follows.
//! `TRYBUILD=overwrite` writes the expected errors anew.

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
