//! The commands in the guide print what it shows. The test `docs` of `isogloss-tests` checks the code that it quotes.

use crate::opt;

const CHAPTER: &str = include_str!("../../../../docs/guide/08-machine-dialect.md");

#[test]
fn each_command_prints_what_is_shown() {
    let sessions: Vec<_> = CHAPTER.split("```").filter_map(|block| block.strip_prefix("console\n")).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let (command, shown) = session.split_once('\n').unwrap();
        let arguments: Vec<_> = command.strip_prefix("$ cargo run -q -- ").unwrap().split(' ').collect();
        assert_eq!(opt(&arguments, "").unwrap_or_else(|errors| errors).trim_end(), shown.trim_end(), "{command}");
    }
}
