//! The tutorial shows this crate as it is.

use std::path::Path;

use crate::opt;

const TUTORIAL: &str = include_str!("../../../../docs/guide/08-machine-dialect.md");

/// Each fenced block: the text before it, its language, and its lines.
fn blocks() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let mut pieces = TUTORIAL.split("```");
    std::iter::from_fn(move || {
        let (before, (language, code)) = (pieces.next()?, pieces.next()?.split_once('\n')?);
        Some((before, language, code))
    })
}

#[test]
fn each_excerpt_is_in_the_file_that_is_named_last_before_it() {
    let (mut file, mut count) = (String::new(), 0);
    for (before, language, code) in blocks() {
        let paths = before.split('`').skip(1).step_by(2).map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
        if let Some(path) = paths.filter(|path| path.is_file()).last() {
            file = std::fs::read_to_string(path).unwrap();
        }
        assert!(language == "console" || file.contains(code), "this is not in the crate:\n{code}");
        count += 1;
    }
    assert_eq!(count, TUTORIAL.matches("```").count() / 2);
}

#[test]
fn each_command_prints_what_is_shown() {
    let sessions: Vec<_> = blocks().filter(|(_, language, _)| *language == "console").collect();
    assert!(!sessions.is_empty());
    for (_, _, session) in sessions {
        let (command, shown) = session.split_once('\n').unwrap();
        let arguments: Vec<_> = command.strip_prefix("$ cargo run -q -- ").unwrap().split(' ').collect();
        assert_eq!(opt(&arguments, "").unwrap_or_else(|errors| errors).trim_end(), shown.trim_end(), "{command}");
    }
}
