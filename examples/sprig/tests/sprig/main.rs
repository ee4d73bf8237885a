//! The language, its errors, the collector, generated programs and the guide.

mod collector;
mod errors;
mod generated;
mod guide;
mod language;
#[expect(dead_code, unreachable_pub)]
#[path = "../../../../tests/src/random.rs"]
mod random;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use isogloss::gc::attributes::Collector;
use isogloss::gc::roots::check_roots;
use isogloss::{Diagnostics, Source};
use sprig::{HeapOptions, Program, Stage};

fn first_line(errors: &Diagnostics) -> String {
    errors.to_string().lines().next().unwrap_or_default().to_owned()
}

/// What a program prints, on one line, and then its error. The checker must accept its roots.
fn outcome_with(text: &str, optimizes: bool, heap: HeapOptions) -> String {
    let mut program =
        Program::new(&Source::new("t", text), optimizes).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    program.lower_to(Stage::Roots).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    check_roots(program.ir().root(), Collector::Moving).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    let mut output = Vec::new();
    let error = program.run(heap, &mut output).err().as_ref().map(first_line).unwrap_or_default();
    (String::from_utf8(output).unwrap().replace('\n', " ") + &error).trim_end().to_owned()
}

fn stress() -> HeapOptions {
    HeapOptions { stress: true, ..HeapOptions::default() }
}

/// The outcome with a collection at every allocation. The optimiser must not change it.
fn outcome(text: &str) -> String {
    let [plain, optimized] = [false, true].map(|optimizes| outcome_with(text, optimizes, stress()));
    assert_eq!(plain, optimized, "the optimiser changes this program:\n{text}");
    plain
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("examples/sprig/programs/{name}.sprig"))).unwrap()
}

fn tool(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_sprig")).args(arguments).current_dir(repository()).output().unwrap()
}
