//! The commands in the guide print what it shows. The test `docs` of `isogloss-tests` checks the code that it quotes.

use std::process::Command;

const CHAPTERS: [&str; 5] = [
    include_str!("../../../docs/guide/02-first-dialect.md"),
    include_str!("../../../docs/guide/03-folds-and-patterns.md"),
    include_str!("../../../docs/guide/04-passes.md"),
    include_str!("../../../docs/guide/05-lowering.md"),
    include_str!("../../../docs/guide/06-running.md"),
];

#[test]
fn each_command_prints_what_is_shown() {
    for chapter in CHAPTERS {
        let sessions: Vec<_> = chapter.split("```").filter_map(|block| block.strip_prefix("console\n")).collect();
        assert!(!sessions.is_empty());
        for session in sessions {
            let (command, shown) = session.split_once('\n').unwrap();
            let arguments = command.strip_prefix("$ cargo run -q -- ").unwrap().split(' ');
            let run = Command::new(env!("CARGO_BIN_EXE_modint-opt")).args(arguments).output().unwrap();
            let printed = String::from_utf8([run.stderr, run.stdout].concat()).unwrap();
            assert_eq!(printed.trim_end(), shown.trim_end(), "{command}");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_reducer_prints_what_is_shown() {
    let chapter = include_str!("../../../docs/guide/07-testing.md");
    let session =
        chapter.split("```").find_map(|block| block.strip_prefix("console\n$ cargo run -q --bin modint-reduce -- "));
    let (arguments, shown) = session.unwrap().split_once('\n').unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_modint-reduce")).args(arguments.split(' ')).output().unwrap();
    assert_eq!(String::from_utf8(run.stdout).unwrap(), shown);
}
