//! Running one test file.

use std::fs;
use std::path::Path;

use super::commands::{self, Output, first_difference};
use super::script::{Paths, RunLine, Script};
use super::{EXPECTED_EXTENSION, FileCheck, Suite, shell};

/// So narrow that the printer breaks most ops wherever it can.
const NARROW_LINES: &str = "--line-width=30";

/// How a test ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It passed, or failed as its `XFAIL:` line expects.
    Passed,
    /// It did not run, because of this `REQUIRES:` or `UNSUPPORTED:` line.
    Skipped(String),
    /// It failed, for this reason.
    Failed(String),
}

struct TestFile<'a> {
    suite: &'a Suite,
    paths: Paths<'a>,
    text: &'a str,
    has_expected_output: bool,
}

pub(super) fn run(suite: &Suite, path: &Path) -> Outcome {
    try_run(suite, path).unwrap_or_else(Outcome::Failed)
}

/// The error is for a test that cannot be started, which `XFAIL:` does not excuse.
fn try_run(suite: &Suite, path: &Path) -> Result<Outcome, String> {
    let bytes = fs::read(path).map_err(|why| format!("cannot read {path:?}: {why}"))?;
    let text = String::from_utf8_lossy(without_byte_order_mark(&bytes));
    let mut script = Script::read(&text, &suite.features)?;
    if let Some(why) = script.skipped {
        return Ok(Outcome::Skipped(why));
    }
    if script.runs.is_empty() {
        script.runs.push(RunLine { number: 1, command: String::new() });
    }
    let scratch = tempfile::tempdir().map_err(|why| format!("cannot make a temporary folder: {why}"))?;
    let paths = Paths { test: path, scratch: scratch.path() };
    let has_expected_output = path.with_extension(EXPECTED_EXTENSION).exists();
    let test = TestFile { suite, paths, text: &text, has_expected_output };
    Ok(match (test.run(&script), script.must_fail) {
        (Ok(()), false) | (Err(_), true) => Outcome::Passed,
        (Ok(()), true) => Outcome::Failed("it passes, but has an `XFAIL:` line".into()),
        (Err(why), false) => Outcome::Failed(why),
    })
}

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The standard output of a command that has succeeded.
fn require_success(ran: Output) -> Result<Vec<u8>, String> {
    if ran.code == 0 {
        return Ok(ran.output);
    }
    Err(format!("exit code {}\n{}", ran.code, String::from_utf8_lossy(&ran.errors)))
}

/// `text` without its empty lines and those that are only a comment.
fn without_comments(text: &str) -> String {
    let is_code = |line: &&str| {
        let line = line.trim_start();
        !line.is_empty() && !line.starts_with("//") && !line.starts_with(';')
    };
    text.lines().filter(is_code).flat_map(|line| [line, "\n"]).collect()
}

impl TestFile<'_> {
    fn run(&self, script: &Script) -> Result<(), String> {
        let mut printed = Vec::new();
        for line in &script.runs {
            let ran = if line.is_short() {
                self.run_short(&line.command)
            } else {
                shell::run(self.suite, &line.command, &self.paths).and_then(require_success)
            };
            let (path, RunLine { number, command }) = (self.paths.test.display(), line);
            printed.extend(ran.map_err(|why| format!("{path}:{number}: RUN: {command}\n{why}"))?);
        }
        if self.has_expected_output { self.compare_or_bless(&printed, script.must_fail) } else { Ok(()) }
    }

    /// Runs a line that has only `flags`, and returns what the tool printed.
    fn run_short(&self, flags: &str) -> Result<Vec<u8>, String> {
        let mut flags = shell::words(flags, &self.paths)?;
        flags.push("--verify-roundtrip".into());
        let tool = |flags: &[String]| require_success(commands::tool(self.suite, flags, self.text.as_bytes())?);
        let output = tool(&flags)?;
        let printed = String::from_utf8_lossy(&output);

        let expects_diagnostics =
            flags.iter().any(|flag| flag.trim_start_matches('-').starts_with("verify-diagnostics"));
        let check = FileCheck::new();
        if check.has_directives(self.text) {
            check.run(self.text, &printed).map_err(|error| format!("{}:{error}", self.paths.test.display()))?;
        } else if !self.has_expected_output && !expects_diagnostics {
            if let Some(difference) = first_difference(&without_comments(self.text), &without_comments(&printed)) {
                return Err(format!("the file does not print as itself, comments and empty lines aside: {difference}"));
            }
            flags.push(NARROW_LINES.into());
            tool(&flags)?;
        }
        Ok(output)
    }

    fn compare_or_bless(&self, printed: &[u8], must_fail: bool) -> Result<(), String> {
        let path = self.paths.test.with_extension(EXPECTED_EXTENSION);
        // The expected output of a test that is known to fail is what it should print one day.
        if self.suite.blesses && !must_fail {
            return fs::write(&path, printed).map_err(|why| format!("cannot write {path:?}: {why}"));
        }
        let wanted = fs::read(&path).map_err(|why| format!("cannot read {path:?}: {why}"))?;
        match first_difference(
            &String::from_utf8_lossy(without_byte_order_mark(&wanted)),
            &String::from_utf8_lossy(printed),
        ) {
            Some(difference) => {
                Err(format!("{}: {difference}Run the tests with BLESS=1 to write it anew.", path.display()))
            }
            None => Ok(()),
        }
    }
}
