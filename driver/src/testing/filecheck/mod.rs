//! FileCheck: matching a text against the `CHECK` lines of a test.
//!
//! The language is that of LLVM's program. [`directives`] finds the lines, [`pattern`] compiles and matches one of them,
//! and [`matching`] applies the rules of order between them.
//!
//! No crate was fit for this. `filecheck` has a language of its own. `litcheck-filecheck` has LLVM's, but brings a
//! parser generator, a lexer generator and a dozen more crates into the build of each dialect's tests.

mod directives;
mod matching;
mod numeric;
mod pattern;
mod posix;

use std::fmt;

/// The settings of a check of text against `CHECK` lines.
///
/// ```
/// use isogloss::testing::FileCheck;
///
/// let checks = "// CHECK: %[[X:.*]] = make\n// CHECK-NEXT: use %[[X]]{{$}}";
/// assert!(FileCheck::new().run(checks, "%a = make\nuse %a\n").is_ok());
/// assert!(FileCheck::new().run(checks, "%a = make\nuse %b\n").is_err());
/// ```
#[derive(Clone, Debug, Default)]
pub struct FileCheck {
    /// If these are empty, the defaults hold.
    prefixes: Vec<String>,
    comment_prefixes: Vec<String>,
    /// The texts of `-D`, as `NAME=value` or `#NAME=expression`.
    definitions: Vec<String>,
    implicit_nots: Vec<String>,
    allows_empty: bool,
    allows_unused_prefixes: bool,
    allows_dag_overlap: bool,
    has_variable_scopes: bool,
    ignores_case: bool,
    matches_full_lines: bool,
    has_strict_whitespace: bool,
}

/// Why a text fails its checks, or why the checks cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckError {
    line: usize,
    message: String,
    is_mismatch: bool,
}

impl CheckError {
    fn malformed(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), is_mismatch: false }
    }

    /// The line of the directive, counted from 1. It is 0 for an error that belongs to none.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the checks are sound, and the text does not meet them.
    pub fn is_mismatch(&self) -> bool {
        self.is_mismatch
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", self.line, self.message)
    }
}

impl std::error::Error for CheckError {}

/// The files on a command line. `-` is the standard input.
pub(super) struct Files {
    pub(super) checks: String,
    pub(super) input: String,
}

impl FileCheck {
    /// A check by the lines with the prefix `CHECK`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses the lines with `prefix`, and those with any other prefix that is given so, in place of `CHECK`.
    #[must_use]
    pub fn prefix(mut self, prefix: &str) -> Self {
        self.prefixes.push(prefix.to_owned());
        self
    }

    /// Defines the variable `name`.
    #[must_use]
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.definitions.push(format!("{name}={value}"));
        self
    }

    /// Checks `input` against the directives in `checks`.
    pub fn run(&self, checks: &str, input: &str) -> Result<(), CheckError> {
        let directives = directives::read(&self.canonical(checks), self)?;
        if input.is_empty() && !self.allows_empty {
            return Err(CheckError::malformed(0, "the input is empty; --allow-empty permits that"));
        }
        matching::run(&directives, &self.canonical(input), self)
    }

    pub(super) fn has_directives(&self, checks: &str) -> bool {
        checks.lines().any(|line| !matches!(directives::find(line, self), Ok(None)))
    }

    /// `text` with plain line ends, and with one space for each run of blanks unless those count.
    fn canonical(&self, text: &str) -> String {
        let mut canonical = String::with_capacity(text.len());
        for c in text.replace("\r\n", "\n").chars() {
            if self.has_strict_whitespace || !matches!(c, ' ' | '\t') {
                canonical.push(c);
            } else if !canonical.ends_with(' ') {
                canonical.push(' ');
            }
        }
        canonical
    }

    /// Reads a command line of LLVM's program. A flag may have one dash or two.
    pub(super) fn from_arguments(arguments: &[String]) -> Result<(Self, Files), String> {
        let mut check = Self::new();
        let (mut checks, mut input) = (None, "-".to_owned());
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let flag = argument.trim_start_matches('-');
            if flag.is_empty() || flag.len() == argument.len() {
                if checks.replace(argument.clone()).is_some() {
                    return Err("FileCheck takes one file of checks".into());
                }
                continue;
            }
            let (name, joined) = match (flag.strip_prefix('D'), flag.split_once('=')) {
                (Some(definition), _) => ("D", Some(definition).filter(|definition| !definition.is_empty())),
                (None, Some((name, value))) => (name, Some(value)),
                (None, None) => (flag, None),
            };
            let is_on = !matches!(joined, Some("false" | "0"));
            let mut value = || {
                let value = joined.or_else(|| arguments.next().map(String::as_str));
                value.map(str::to_owned).ok_or_else(|| format!("FileCheck's {argument} needs a value"))
            };
            match name {
                "check-prefix" | "check-prefixes" => check.prefixes.extend(value()?.split(',').map(str::to_owned)),
                "comment-prefixes" => check.comment_prefixes.extend(value()?.split(',').map(str::to_owned)),
                "D" => check.definitions.push(value()?),
                "implicit-check-not" => check.implicit_nots.push(value()?),
                "input-file" => input = value()?,
                "allow-empty" => check.allows_empty = is_on,
                "allow-unused-prefixes" => check.allows_unused_prefixes = is_on,
                "allow-deprecated-dag-overlap" => check.allows_dag_overlap = is_on,
                "enable-var-scope" => check.has_variable_scopes = is_on,
                "ignore-case" => check.ignores_case = is_on,
                "match-full-lines" => check.matches_full_lines = is_on,
                "strict-whitespace" => check.has_strict_whitespace = is_on,
                // These change only how a failure is shown.
                "dump-input" | "dump-input-context" | "dump-input-filter" => _ = value()?,
                "v" | "vv" | "color" => {}
                _ => return Err(format!("FileCheck has no flag {argument}")),
            }
        }
        Ok((check, Files { checks: checks.ok_or("FileCheck needs a file of checks, such as %s")?, input }))
    }
}
