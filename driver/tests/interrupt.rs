//! What only the real process shows: a signal leaves no file behind.

#![cfg(all(unix, feature = "opt", feature = "cf", feature = "func"))]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

#[test]
fn an_interrupted_run_leaves_its_folder_as_it_was() {
    const SIGINT: i32 = 2;
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("endless.mlir");
    fs::write(&input, "func.func @main() { cf.br ^again  ^again: cf.br ^again }").unwrap();
    let mut tool = Command::new(env!("CARGO_BIN_EXE_isogloss-opt"));
    let mut tool = tool.arg(&input).args(["--run=main", "-o"]).arg(folder.path().join("out")).spawn().unwrap();

    let files = || folder.path().read_dir().unwrap().count();
    while files() == 1 {
        assert_eq!(tool.try_wait().unwrap(), None, "the tool ended by itself");
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", tool.id())).status().unwrap().success());
    assert_eq!(tool.wait().unwrap().signal(), Some(SIGINT));
    assert_eq!(files(), 1);
}
