//! The flags that choose passes, and what is shown of a pipeline as it runs.

use std::io::{self, Write};

use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use isogloss_ir::{Context, Op, PrintOptions};
use isogloss_passes::{Observer, PassRegistry, Pipeline, PipelineError, Report, Stage};

use super::timing::write_title;

#[derive(Args)]
#[command(next_help_heading = "Pipeline")]
pub(super) struct PassFlags {
    /// The passes to run, as in 'builtin.module(func.func(cse, canonicalize{max-iterations=2}), inline)'
    #[arg(short, long, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,

    /// Verify the IR after each pass that changes it; with =false, only after the last
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    verify_each: Option<bool>,

    /// List the passes with their options and exit
    #[arg(long)]
    pub(super) list_passes: bool,

    /// Print the IR on standard error before each of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,

    /// Print the IR on standard error after each of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,

    /// Print the IR before every pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,

    /// Print the IR after every pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,

    /// Of the IR after passes, print only that of passes that change it
    #[arg(long)]
    mlir_print_ir_after_change: bool,

    /// Print the IR after a pass only if it fails
    #[arg(long)]
    mlir_print_ir_after_failure: bool,

    /// Report what each pass counted on standard error
    #[arg(long)]
    pub(super) mlir_pass_statistics: bool,

    /// The passes given as flags, in order, each with its options.
    #[arg(skip)]
    chosen: Vec<(&'static str, String)>,
}

/// `command` with a flag for each pass. The error is the name of a pass that is a flag already.
pub(super) fn with_pass_flags(command: Command, passes: &PassRegistry) -> Result<Command, &'static str> {
    passes.iter().try_fold(command, |command, pass| {
        let name = pass.name();
        let is_taken = |flag: &Arg| flag.get_long() == Some(name) || flag.get_id() == name;
        if ["help", "version"].contains(&name) || command.get_arguments().any(is_taken) {
            return Err(name);
        }
        let flag = Arg::new(name).long(name).help(pass.summary()).help_heading("Passes").action(ArgAction::Append);
        Ok(command.arg(flag.value_name("OPTIONS").num_args(0..=1).require_equals(true).default_missing_value("")))
    })
}

impl PassFlags {
    pub(super) fn read_chosen(&mut self, matches: &ArgMatches, passes: &PassRegistry) {
        let mut chosen = Vec::new();
        for name in passes.iter().map(|pass| pass.name()) {
            let (positions, options) = (matches.indices_of(name), matches.get_many::<String>(name));
            let given = positions.into_iter().flatten().zip(options.into_iter().flatten());
            chosen.extend(given.map(|(position, options)| (position, (name, options.clone()))));
        }
        chosen.sort_by_key(|&(position, _)| position);
        self.chosen = chosen.into_iter().map(|(_, pass)| pass).collect();
    }

    pub(super) fn verifies_each(&self) -> bool {
        self.verify_each.unwrap_or(true)
    }

    pub(super) fn pipeline(&self, context: &Context, passes: &PassRegistry) -> Result<Pipeline, String> {
        let find = |name: &str| passes.get(name).ok_or_else(|| PipelineError::UnknownPass(name.into()));
        let build = || {
            let mut shown = self.mlir_print_ir_before.iter().chain(&self.mlir_print_ir_after);
            shown.try_for_each(|name| find(name).map(drop))?;
            let add = |pipeline, (name, options): &(&str, String)| find(name)?.add_to(pipeline, options);
            match &self.pass_pipeline {
                Some(text) => passes.parse_pipeline(context, text),
                None => self.chosen.iter().try_fold(Pipeline::new(), add),
            }
        };
        if let (Some(_), Some((name, _))) = (&self.pass_pipeline, self.chosen.first()) {
            return Err(format!("--pass-pipeline cannot be combined with the flag of a pass, such as --{name}"));
        }
        build().map(|pipeline| pipeline.verify_each(self.verifies_each())).map_err(|why| why.to_string())
    }
}

/// Prints the IR around the passes that the flags name.
pub(super) struct Dumper<'a> {
    pub(super) flags: &'a PassFlags,
    pub(super) options: PrintOptions,
    pub(super) errors: &'a mut (dyn Write + Send),
}

impl Dumper<'_> {
    fn dump(&mut self, when: &str, pass: &str, outcome: &str, op: Op<'_>) {
        let options = if op.parent().is_some() { self.options.clone().local_scope(true) } else { self.options.clone() };
        let text = options.to_string(op);
        let text = format!("// -----// IR Dump {when} {pass}{outcome} ({pass}) //----- //\n{}\n\n", text.trim_end());
        // With standard error gone, there is nobody to tell.
        let _ = self.errors.write_all(text.as_bytes());
    }
}

impl Observer for Dumper<'_> {
    fn before_pass(&mut self, pass: &'static str, op: Op<'_>) {
        if self.flags.mlir_print_ir_before_all || self.flags.mlir_print_ir_before.iter().any(|name| name == pass) {
            self.dump("Before", pass, "", op);
        }
    }

    fn after_pass(&mut self, stage: &Stage, op: Op<'_>) {
        let flags = self.flags;
        let is_named =
            flags.mlir_print_ir_after_all || flags.mlir_print_ir_after.iter().any(|name| name == stage.pass());
        let is_shown = if flags.mlir_print_ir_after_failure {
            stage.failed()
        } else {
            is_named && (stage.changed() || stage.failed() || !flags.mlir_print_ir_after_change)
        };
        if is_shown {
            self.dump("After", stage.pass(), if stage.failed() { " Failed" } else { "" }, op);
        }
    }
}

pub(super) fn write_statistics(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_title(out, "... Pass statistics report ...")?;
    for stage in report.stages() {
        writeln!(out, "{}", stage.pass())?;
        let count_width = stage.statistics().map(|(_, count)| count.to_string().len()).max().unwrap_or_default();
        let name_width = stage.statistics().map(|(statistic, _)| statistic.name().len()).max().unwrap_or_default();
        for (statistic, count) in stage.statistics() {
            writeln!(out, "  (S) {count:count_width$} {:name_width$} - {}", statistic.name(), statistic.summary())?;
        }
    }
    writeln!(out)
}
