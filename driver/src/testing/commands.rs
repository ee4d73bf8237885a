//! The programs that a `RUN:` line can name. Those that tests mostly need are built in, and others come from the `PATH`.

use std::io::{self, Seek, Write};
use std::process::Command;

use super::{FileCheck, Suite};
use crate::opt::{self, Status, Streams};

/// What a command printed, and how it ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Its exit code, which is 0 for success.
    pub code: i32,
    /// Its standard output.
    pub output: Vec<u8>,
    /// Its standard error.
    pub errors: Vec<u8>,
}

impl Output {
    /// That of a command which succeeds and prints `output`.
    pub fn success(output: impl Into<Vec<u8>>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }

    /// That of a command which fails with `message`.
    pub fn failure(message: impl Into<Vec<u8>>) -> Self {
        Self { code: 1, output: Vec::new(), errors: message.into() }
    }
}

/// Runs the tool in this process.
pub(super) fn tool(suite: &Suite, arguments: &[String], mut input: &[u8]) -> Result<Output, String> {
    let mut ran = Output::default();
    let arguments = std::iter::once("opt").chain(arguments.iter().map(String::as_str));
    let streams = Streams::new(&mut input, &mut ran.output, &mut ran.errors);
    ran.code = match opt::run(suite.context.clone()?, arguments, streams) {
        Status::Success => 0,
        Status::Failure => 1,
        Status::Usage => 2,
    };
    Ok(ran)
}

/// Runs the command that `words` spell.
pub(super) fn run(suite: &Suite, words: &[String], input: &[u8]) -> Result<Output, String> {
    let (name, arguments) = words.split_first().ok_or("a command is missing")?;
    if let Some(command) = suite.commands.get(name) {
        return Ok(command(arguments, input));
    }
    let has_flags = arguments.iter().any(|argument| argument.len() > 1 && argument.starts_with('-'));
    match (name.as_str(), arguments) {
        ("not", _) => {
            let ran = run(suite, arguments, input)?;
            Ok(Output { code: i32::from(ran.code == 0), ..ran })
        }
        ("FileCheck", _) => file_check(arguments, input),
        ("true" | ":", _) => Ok(Output::default()),
        ("false", _) => Ok(Output::failure("")),
        ("count", [wanted]) => {
            let lines = input.iter().filter(|&&byte| byte == b'\n').count();
            let is_right = wanted.parse() == Ok(lines);
            Ok(if is_right {
                Output::default()
            } else {
                Output::failure(format!("expected {wanted} lines, not {lines}\n"))
            })
        }
        ("echo", _) if !has_flags => Ok(Output::success(arguments.join(" ") + "\n")),
        ("cat", []) => Ok(Output::success(input)),
        ("cat", _) if !has_flags => {
            let contents: Result<Vec<_>, _> = arguments.iter().map(|path| read(path, input)).collect();
            Ok(Output::success(contents?.concat()))
        }
        ("diff", [first, second]) if !has_flags => {
            let [first, second] = [read(first, input)?, read(second, input)?];
            let difference = first_difference(&String::from_utf8_lossy(&first), &String::from_utf8_lossy(&second));
            Ok(difference.map_or_else(Output::default, Output::failure))
        }
        _ if name.ends_with("-opt") && !name.contains(['/', '\\']) => tool(suite, arguments, input),
        _ => external(name, arguments, input).map_err(|why| format!("cannot run `{name}`: {why}")),
    }
}

/// The file at `path`, or `input` if that is `-`.
fn read(path: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    if path == "-" {
        return Ok(input.to_vec());
    }
    std::fs::read(path).map_err(|why| format!("cannot read {path:?}: {why}"))
}

fn file_check(arguments: &[String], input: &[u8]) -> Result<Output, String> {
    let (check, files) = FileCheck::from_arguments(arguments)?;
    let checks = read(&files.checks, input)?;
    let input = read(&files.input, input)?;
    Ok(match check.run(&String::from_utf8_lossy(&checks), &String::from_utf8_lossy(&input)) {
        Ok(()) => Output::default(),
        Err(error) => {
            let code = if error.is_mismatch() { 1 } else { 2 };
            Output { code, ..Output::failure(format!("{}:{error}\n", files.checks)) }
        }
    })
}

fn external(name: &str, arguments: &[String], input: &[u8]) -> io::Result<Output> {
    // A file cannot fill up and block, as a pipe can while the program's output is not yet read.
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let ran = Command::new(name).args(arguments).stdin(file).output()?;
    let code = ran.status.code().ok_or_else(|| io::Error::other(format!("it ended with {}", ran.status)))?;
    Ok(Output { code, output: ran.stdout, errors: ran.stderr })
}

/// The first line at which `found` is not `wanted`, in words. Spaces at the end of a line do not count, since editors
/// remove them.
pub(super) fn first_difference(wanted: &str, found: &str) -> Option<String> {
    let padded = |text| str::lines(text).map(str::trim_end).map(Some).chain([None]);
    let (index, (wanted, found)) =
        padded(wanted).zip(padded(found)).enumerate().find(|(_, (wanted, found))| wanted != found)?;
    let [wanted, found] = [wanted, found].map(|line| line.unwrap_or("(the end)"));
    Some(format!("line {} differs\nwanted: {wanted}\n found: {found}\n", index + 1))
}
