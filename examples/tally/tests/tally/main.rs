//! The language, its errors, generated programs, native code and the guide.

mod errors;
mod generated;
mod guide;
mod language;
mod native;
#[expect(dead_code, unreachable_pub)]
#[path = "../../../../tests/src/random.rs"]
mod random;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use isogloss::{Diagnostics, Ir, Source};

fn lowered(text: &str, optimizes: bool) -> Result<Ir, Diagnostics> {
    let mut ir = tally::compile(&Source::new("t", text))?;
    tally::lower(&mut ir)?;
    if optimizes {
        tally::optimize(&mut ir)?;
    }
    Ok(ir)
}

/// What a program prints, on one line, and then its first error or warning. The optimiser must change neither.
fn outcome(text: &str) -> String {
    let [plain, optimized] = [false, true].map(|optimizes| {
        let mut output = Vec::new();
        let found =
            lowered(text, optimizes).and_then(|ir| tally::interpret(&ir, &mut output)).unwrap_or_else(|errors| errors);
        let first = found.to_string().lines().next().unwrap_or_default().to_owned();
        (String::from_utf8(output).unwrap().replace('\n', " ") + &first).trim_end().to_owned()
    });
    assert_eq!(plain, optimized, "the optimiser changes this program:\n{text}");
    plain
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("examples/tally/programs/{name}.tally"))).unwrap()
}

fn scratch(name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, contents).unwrap();
    path
}

fn tool(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_tally")).args(arguments).current_dir(repository()).output().unwrap()
}
