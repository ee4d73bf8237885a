//! Tests as files, in the manner of LLVM's lit and FileCheck, under `cargo test`.
//!
//! Declare a test without Rust's own harness in `Cargo.toml`:
//!
//! ```toml
//! [[test]]
//! name = "files"
//! harness = false
//! ```
//!
//! and put this in `tests/files.rs`, with a `use my_dialect as _;` for each crate of dialects:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     isogloss::testing::main("tests/mlir")
//! }
//! ```
//!
//! Each `.mlir` file under that folder is then a test. Its `RUN:` lines say what to do:
//!
//! ```text
//! // RUN: mlir-opt %s --canonicalize | FileCheck %s
//! // CHECK-LABEL: func.func @f
//! ```
//!
//! A command whose name ends in `-opt` is [the tool](crate::opt) with all linked dialects and passes. It runs in the
//! process of the test, and so does [`FileCheck`]. With `BLESS=1` in the environment, each `NAME.out` beside a test is
//! rewritten with what the test prints.
//!
//! A `RUN:` line that has only flags is short for running the tool on the file, and a file without one runs with no
//! flags. Unless it has a `.out` file, `CHECK` lines or `--verify-diagnostics`, such a test must print itself.

mod commands;
mod filecheck;
mod script;
mod shell;
mod test_file;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fmt, io};

pub use commands::Output;
pub use filecheck::{CheckError, FileCheck};
use isogloss_ir::Context;
use libtest_mimic::{Arguments, Completion, Trial};
pub use test_file::Outcome;

/// The extension of the file that holds what a test must print.
const EXPECTED_EXTENSION: &str = "out";

/// A folder of this name holds files that tests read, and no tests.
const INPUTS_FOLDER: &str = "Inputs";

type Command = dyn Fn(&[String], &[u8]) -> Output + Send + Sync;
type ExtraTest = dyn Fn() -> Result<(), String> + Send + Sync;

/// Runs each `.mlir` file under `folder` as a test. `cargo test` starts in the folder of the package.
pub fn main(folder: impl Into<PathBuf>) -> ExitCode {
    Suite::new(folder).main()
}

/// A folder of tests, with the settings to run them by.
///
/// ```
/// use isogloss::testing::{Outcome, Output, Suite};
///
/// let folder = tempfile::tempdir()?;
/// let test = folder.path().join("shout.mlir");
/// std::fs::write(&test, "// RUN: my-opt %s | shout | FileCheck %s\n// CHECK: MODULE @M\nmodule @m {}")?;
///
/// let suite = Suite::new(folder.path()).command("shout", |_, input| Output::success(input.to_ascii_uppercase()));
/// assert_eq!(suite.run_file(&test), Outcome::Passed);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct Suite {
    folder: PathBuf,
    extensions: Vec<OsString>,
    context: Result<Context, String>,
    commands: BTreeMap<String, Arc<Command>>,
    features: Vec<String>,
    extra_tests: Vec<(String, Arc<ExtraTest>)>,
    blesses: bool,
}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suite").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl Suite {
    /// The `.mlir` files under `folder`, to be run with all linked dialects.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            extensions: vec!["mlir".into()],
            context: Context::with_linked_dialects().map_err(|why| why.to_string()),
            commands: BTreeMap::new(),
            features: Vec::new(),
            extra_tests: Vec::new(),
            blesses: std::env::var_os("BLESS").is_some_and(|value| !value.is_empty() && value != "0"),
        }
    }

    /// Takes the files with these extensions for tests.
    #[must_use]
    pub fn extensions(self, extensions: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { extensions: extensions.into_iter().map(Into::into).collect(), ..self }
    }

    /// Runs the tool with the dialects of `context`.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context: Ok(context), ..self }
    }

    /// Adds a command that `RUN:` lines can name. It is given its arguments and its standard input.
    #[must_use]
    pub fn command(mut self, name: &str, run: impl Fn(&[String], &[u8]) -> Output + Send + Sync + 'static) -> Self {
        self.commands.insert(name.to_owned(), Arc::new(run));
        self
    }

    /// Makes `name` hold in `REQUIRES:`, `UNSUPPORTED:` and `XFAIL:` lines.
    #[must_use]
    pub fn feature(mut self, name: &str) -> Self {
        self.features.push(name.to_owned());
        self
    }

    /// Adds a test that is no file.
    #[must_use]
    pub fn test(mut self, name: &str, run: impl Fn() -> Result<(), String> + Send + Sync + 'static) -> Self {
        self.extra_tests.push((name.to_owned(), Arc::new(run)));
        self
    }

    /// Whether to rewrite the `.out` files, and not compare with them. By default the variable `BLESS` decides.
    #[must_use]
    pub fn bless(self, blesses: bool) -> Self {
        Self { blesses, ..self }
    }

    /// The paths of the tests, in order.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let mut folders = vec![self.folder.clone()];
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir()? {
                let path = entry?.path();
                if path.is_dir() {
                    folders.extend((!path.ends_with(INPUTS_FOLDER)).then_some(path));
                } else if let Some(own) = path.extension()
                    && self.extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
                {
                    files.push(path);
                }
            }
        }
        files.sort();
        Ok(files)
    }

    /// Runs the test at `path`.
    pub fn run_file(&self, path: &Path) -> Outcome {
        test_file::run(self, path)
    }

    /// Runs the tests that the command line of the process selects, and reports as `cargo test` does.
    pub fn main(self) -> ExitCode {
        let files = match self.files() {
            Ok(files) if !files.is_empty() => files,
            // A wrong path must not look like success.
            none => {
                let why = none.err().map_or("it has no test files".to_owned(), |why| why.to_string());
                eprintln!("error: cannot run the tests in {:?}: {why}", self.folder);
                return ExitCode::FAILURE;
            }
        };
        let suite = Arc::new(self);
        let mut trials = Vec::new();
        for path in files {
            let name = path.strip_prefix(&suite.folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            let suite = Arc::clone(&suite);
            trials.push(Trial::ignorable_test(name, move || match suite.run_file(&path) {
                Outcome::Passed => Ok(Completion::Completed),
                Outcome::Skipped(why) => Ok(Completion::ignored_with(why)),
                Outcome::Failed(why) => Err(why.into()),
            }));
        }
        for (name, run) in suite.extra_tests.clone() {
            trials.push(Trial::test(name, move || Ok(run()?)));
        }
        libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
    }
}
