//! What the tests share: running the tool in this process, and comparing with stored text.

#![forbid(unsafe_code)]

pub mod buffer_programs;
pub mod fuzz;
#[cfg(doctest)]
mod manual;
pub mod programs;
pub mod random;

use std::path::{Path, PathBuf};

use isogloss::opt::{Status, Streams};
use isogloss::{Context, Ir};

/// All bundled dialects, and any others as unregistered ones.
pub fn context() -> Context {
    Context::with_linked_dialects().expect("the bundled dialects load").allow_unregistered(true)
}

/// The verified IR of `text`.
#[track_caller]
pub fn read(text: &str) -> Ir {
    let ir = Ir::parse(&context(), text).expect("the text reads");
    isogloss::verify(ir.root()).expect("the IR is valid");
    ir
}

/// What a run of the tool gave.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    /// How it ended.
    pub status: Status,
    /// Its standard output.
    pub output: String,
    /// Its standard error.
    pub errors: String,
}

/// Runs `isogloss-opt` with `flags`, and `input` on its standard input.
pub fn run(flags: &[&str], input: impl AsRef<[u8]>) -> Run {
    let (mut input, mut output, mut errors) = (input.as_ref(), Vec::new(), Vec::new());
    let arguments = ["isogloss-opt"].iter().chain(flags);
    let status = isogloss::opt::run(context(), arguments, Streams::new(&mut input, &mut output, &mut errors));
    let text = |bytes| String::from_utf8(bytes).expect("the tool writes UTF-8");
    Run { status, output: text(output), errors: text(errors) }
}

/// The words of the `RUN:` line of a test file. Single quotes keep spaces in a word.
pub fn run_flags(text: &str) -> Vec<String> {
    let line = text.lines().find_map(|line| line.split_once("RUN:")).map_or("", |(_, flags)| flags);
    let mut is_quoted = false;
    let words = line.split(|c: char| {
        is_quoted ^= c == '\'';
        c.is_whitespace() && !is_quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('\'', "")).collect()
}

/// The path of `relative` in the repository.
pub fn in_repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// The files under `folder`, at any depth, by name.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().expect("the folder exists").map(|entry| entry.expect("the folder reads").path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// `text` without its empty lines and those that are only a comment.
pub fn without_comments(text: &str) -> String {
    let is_code =
        |line: &&str| !line.trim().is_empty() && !["//", ";"].iter().any(|start| line.trim_start().starts_with(start));
    text.lines().filter(is_code).flat_map(|line| [line, "\n"]).collect()
}

/// The first line at which `found` is not `wanted`, in words. Spaces at the end of a line do not count, since editors
/// remove them.
pub fn compare(wanted: &str, found: &str) -> Result<(), String> {
    let padded = |text| str::lines(text).map(str::trim_end).map(Some).chain([None]);
    match padded(wanted).zip(padded(found)).enumerate().find(|(_, (wanted, found))| wanted != found) {
        Some((index, (wanted, found))) => {
            let [wanted, found] = [wanted, found].map(|line| line.unwrap_or("(the end)"));
            Err(format!("line {} differs\nwanted: {wanted}\n found: {found}", index + 1))
        }
        None => Ok(()),
    }
}

/// Compares `found` with the file at `path`. With `BLESS=1` in the environment, it writes that file instead.
pub fn compare_with_file(path: &Path, found: &str) -> Result<(), String> {
    let about = |why: String| format!("{}: {why}\nRun the tests with BLESS=1 to write it anew.", path.display());
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write(path, found).map_err(|why| why.to_string());
    }
    std::fs::read_to_string(path)
        .map_err(|why| why.to_string())
        .and_then(|wanted| compare(&wanted, found))
        .map_err(about)
}
