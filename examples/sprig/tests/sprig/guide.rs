//! The commands in the guide print what it shows. The test `docs` of `isogloss-tests` checks the code that it quotes.

use crate::tool;

const CHAPTER: &str = include_str!("../../../../docs/guide/10-collector.md");

#[test]
fn each_command_prints_what_is_shown() {
    let sessions: Vec<_> = CHAPTER.split("```").filter_map(|block| block.strip_prefix("console\n")).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let (command, shown) = session.split_once('\n').unwrap();
        let arguments: Vec<_> = command.strip_prefix("$ cargo run -qp sprig -- ").unwrap().split(' ').collect();
        let run = tool(&arguments);
        let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
        // A line of three dots stands for output that the guide leaves out.
        let is_shown = if shown.contains("...\n") {
            shown.split("...\n").all(|piece| printed.contains(piece))
        } else {
            shown == printed
        };
        assert!(is_shown, "{command} prints:\n{printed}");
    }
}
