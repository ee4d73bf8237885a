//! The flags, which are mlir-opt's wherever it has one for the job.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command, CommandFactory, FromArgMatches, Parser, ValueEnum};
use isogloss_ir::PrintOptions;
use isogloss_passes::PassRegistry;

use super::dialects::DialectFlags;
use super::passes::{PassFlags, with_pass_flags};

const SPLIT_MARKER: &str = "// -----";

/// Which diagnostics `--verify-diagnostics` looks at.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Scope {
    /// Each must be expected
    All,
    /// Those that are not expected do not count
    OnlyExpected,
}

/// Reads MLIR text, verifies it, runs passes on it and prints it.
///
/// A long flag may also be written with one dash. The exit code is 0 for valid input, 1 for invalid input and 2 for
/// wrong usage.
#[derive(Parser)]
#[command(name = "isogloss-opt", version, args_override_self = true)]
pub(super) struct Flags {
    /// The file to read, or - for standard input
    #[arg(default_value = "-")]
    pub(super) input: PathBuf,

    /// The file to write, or - for standard output; a failed run leaves it untouched
    #[arg(short, value_name = "FILE", default_value = "-")]
    pub(super) output: PathBuf,

    /// The format of the input; by default it follows from the file's magic number or ending, or else is mlir
    #[arg(long, value_name = "FORMAT")]
    pub(super) from: Option<String>,

    /// The format of the output; by default it follows from the ending of the file to write, or else is mlir
    #[arg(long, value_name = "FORMAT")]
    pub(super) emit: Option<String>,

    #[cfg(feature = "bytecode")]
    #[command(flatten)]
    pub(super) bytecode: super::bytecode::BytecodeFlags,

    /// Run this function, which takes no arguments, after the passes, and print its results instead of the IR
    #[arg(long, value_name = "NAME", conflicts_with = "emit")]
    pub(super) run: Option<String>,

    #[cfg(feature = "machine")]
    #[command(flatten)]
    pub(super) machine: super::machine::MachineFlags,

    #[command(flatten)]
    pub(super) dialects: DialectFlags,

    /// Require one op at the top of the input, and do not put a module around it
    #[arg(long)]
    pub(super) no_implicit_module: bool,

    /// Handle each piece of the input between markers on its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER)]
    pub(super) split_input_file: Option<String>,

    /// The line that is printed between the pieces of a split input
    #[arg(long, value_name = "MARKER", default_value = SPLIT_MARKER, value_parser = NonEmptyStringValueParser::new())]
    pub(super) output_split_marker: String,

    /// Succeed only if the diagnostics are those that the input's expected-* comments name
    #[arg(long, value_name = "SCOPE", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub(super) verify_diagnostics: Option<Scope>,

    /// Check that the IR is the same after it is printed and read again
    #[arg(long)]
    pub(super) verify_roundtrip: bool,

    /// Print every op in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,

    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,

    /// Print without aliases and resources
    #[arg(long)]
    pub(super) mlir_print_local_scope: bool,

    /// Wrap long ops at this many columns
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    line_width: Option<u32>,

    /// Use one thread
    #[arg(long)]
    pub(super) mlir_disable_threading: bool,

    /// Report the time of each stage on standard error
    #[arg(long)]
    pub(super) mlir_timing: bool,

    /// List the dialects, say what is understood of those from TableGen, and exit
    #[arg(long)]
    pub(super) show_dialects: bool,

    /// Write this dialect from TableGen as Rust declarations, and exit
    #[arg(long, value_name = "NAME", hide = !cfg!(feature = "tablegen"))]
    pub(super) port_dialect: Option<String>,

    #[command(flatten)]
    pub(super) passes: PassFlags,
}

/// Lets a switch be written `--flag=false` too, as LLVM's tools do.
fn with_optional_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    flag.action(ArgAction::Set)
        .value_parser(BoolishValueParser::new())
        .value_name("BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_value("false")
        .default_missing_value("true")
        .hide_possible_values(true)
        .hide_default_value(true)
}

/// Gives a second dash to each long flag that has only one, as in `-cse`. LLVM's tools accept both forms, but clap does
/// not.
fn double_the_dashes(arguments: impl Iterator<Item = OsString>, command: &Command) -> Vec<OsString> {
    let mut fixed = Vec::new();
    // After `--`, everything is a file.
    let mut flags_have_ended = false;
    for (position, argument) in arguments.enumerate() {
        flags_have_ended |= argument == "--";
        let is_value = fixed.last().is_some_and(|flag: &OsString| takes_value_with_dash(flag, command));
        let is_program_name = position == 0;
        if !is_program_name && !flags_have_ended && !is_value && is_long_flag_with_one_dash(&argument, command) {
            let mut doubled = OsString::from("-");
            doubled.push(argument);
            fixed.push(doubled);
        } else {
            fixed.push(argument);
        }
    }
    fixed
}

fn takes_value_with_dash(argument: &OsStr, command: &Command) -> bool {
    let name = argument.to_str().and_then(|text| text.strip_prefix("--"));
    name.is_some()
        && command.get_arguments().any(|known| known.get_long() == name && known.is_allow_hyphen_values_set())
}

fn is_long_flag_with_one_dash(argument: &OsStr, command: &Command) -> bool {
    let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else { return false };
    let name = flag.split_once('=').map_or(flag, |(name, _)| name);
    let is_known = command.get_arguments().any(|known| known.get_long() == Some(name));
    // Any other word is taken for a misspelt long flag, so that the error can suggest the right one. The exceptions are -o
    // and -I with a path joined to them.
    is_known || (name.len() > 1 && !name.starts_with(['-', 'o', 'I']))
}

/// Parses the command line of another tool by the same conventions. After `--help` or a mistake, it ends the process.
#[cfg(any(feature = "lsp-binary", feature = "reduce"))]
pub(crate) fn read_flags<F: Parser>() -> F {
    let mut command = F::command().mut_args(with_optional_value);
    command.build();
    let arguments = double_the_dashes(std::env::args_os(), &command);
    F::from_arg_matches(&command.get_matches_from(arguments)).unwrap_or_else(|wrong| wrong.exit())
}

impl Flags {
    /// Parses the command line, on which each of `passes` is a flag too.
    pub(super) fn read(arguments: impl Iterator<Item = OsString>, passes: &PassRegistry) -> Result<Self, clap::Error> {
        let clash =
            |name| clap::Error::raw(ErrorKind::ArgumentConflict, format!("the pass '{name}' has the name of a flag\n"));
        let mut command = with_pass_flags(Self::command().mut_args(with_optional_value), passes).map_err(clash)?;
        // This adds `--help` and `--version`, which may have one dash too.
        command.build();
        let arguments = double_the_dashes(arguments, &command);
        let matches = command.try_get_matches_from(arguments)?;
        let mut flags = Self::from_arg_matches(&matches)?;
        flags.passes.read_chosen(&matches, passes);
        Ok(flags)
    }

    /// Whether the output is what a function returns, and no form of the IR.
    pub(super) fn prints_results(&self) -> bool {
        #[cfg(feature = "machine")]
        if self.machine.jit.is_some() {
            return true;
        }
        self.run.is_some()
    }

    pub(super) fn print_options(&self) -> PrintOptions {
        PrintOptions::new()
            .generic(self.mlir_print_op_generic)
            .debug_info(self.mlir_print_debuginfo)
            .local_scope(self.mlir_print_local_scope)
            .line_width(self.line_width.map(|width| width as usize))
    }
}
