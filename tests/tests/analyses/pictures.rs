//! What the file tests of `--emit=dot` cannot show.

use isogloss::passes::dot::control_flow;
use isogloss_tests::read;

#[test]
fn a_long_line_is_wrapped_and_kept_whole() {
    let picture = control_flow(read(&format!(r#""t.op"() {{text = "{}"}} : () -> ()"#, "Z".repeat(50_000))).root());
    assert_eq!(picture.matches('Z').count(), 50_000);
    assert!(picture.lines().all(|line| line.len() < 160));
}

#[test]
fn control_characters_are_spelled_out() {
    let picture = control_flow(read("\"t.op\"() {text = #t.raw<\"\u{1b}\té\">} : () -> ()").root());
    assert!(picture.contains(r#"\"\\1B\\09é\""#), "{picture}");
}
