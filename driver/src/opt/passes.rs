//! The flags that choose the passes, and say what to show of them.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use isogloss_ir::{Context, OpName, separated};
use isogloss_passes::{PassRegistry, Pipeline, PipelineError, Stage};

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

    /// If a pass fails or panics, save the input together with the pipeline in this file
    #[arg(long, value_name = "FILE")]
    pub(super) mlir_pass_pipeline_crash_reproducer: Option<PathBuf>,

    /// Run the pipeline that is saved in the input
    #[arg(long)]
    pub(super) run_reproducer: bool,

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

    /// The passes that were given as flags, in order.
    #[arg(skip)]
    chosen: Vec<ChosenPass>,
}

/// A flag such as `--canonicalize=max-iterations=2`.
struct ChosenPass {
    /// Its position on the command line.
    position: usize,
    name: &'static str,
    options: String,
}

/// Adds a flag for each pass to `command`. The error is the name of a pass that is a flag already.
pub(super) fn with_pass_flags(mut command: Command, passes: &PassRegistry) -> Result<Command, &'static str> {
    for pass in passes.iter() {
        let name = pass.name();
        let has_name = |flag: &Arg| flag.get_long() == Some(name) || flag.get_id() == name;
        // clap adds its own two flags only later.
        if ["help", "version"].contains(&name) || command.get_arguments().any(has_name) {
            return Err(name);
        }
        let flag = Arg::new(name)
            .long(name)
            .help(pass.summary())
            .help_heading("Passes")
            .action(ArgAction::Append)
            .value_name("OPTIONS")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("");
        command = command.arg(flag);
    }
    Ok(command)
}

impl PassFlags {
    /// Reads the flags that [`with_pass_flags`] added.
    pub(super) fn read_chosen(&mut self, matches: &ArgMatches, passes: &PassRegistry) {
        for name in passes.iter().map(|pass| pass.name()) {
            let Some(positions) = matches.indices_of(name) else { continue };
            let Some(options) = matches.get_many::<String>(name) else { continue };
            for (position, options) in positions.zip(options) {
                self.chosen.push(ChosenPass { position, name, options: options.clone() });
            }
        }
        // clap groups the occurrences by flag, but the passes must run in the order in which they were written.
        self.chosen.sort_by_key(|pass| pass.position);
    }

    pub(super) fn verifies_each(&self) -> bool {
        self.verify_each.unwrap_or(true)
    }

    /// The pipeline that the flags ask for, or a message about their wrong use.
    pub(super) fn pipeline(&self, context: &Context, passes: &PassRegistry) -> Result<Pipeline, String> {
        if self.pass_pipeline.is_some()
            && let Some(ChosenPass { name, .. }) = self.chosen.first()
        {
            return Err(format!("--pass-pipeline cannot be combined with the flag of a pass, such as --{name}"));
        }
        if self.run_reproducer && (self.pass_pipeline.is_some() || !self.chosen.is_empty()) {
            return Err("--run-reproducer takes its passes from the input, and cannot be combined with others".into());
        }
        let pipeline = self.build_pipeline(context, passes).map_err(|why| why.to_string())?;
        Ok(pipeline.verify_each(self.verifies_each()))
    }

    fn build_pipeline(&self, context: &Context, passes: &PassRegistry) -> Result<Pipeline, PipelineError> {
        let find = |name: &str| passes.get(name).ok_or_else(|| PipelineError::UnknownPass(name.into()));
        // A misspelt name in these flags would otherwise just print nothing.
        for name in self.mlir_print_ir_before.iter().chain(&self.mlir_print_ir_after) {
            find(name)?;
        }
        if let Some(text) = &self.pass_pipeline {
            return passes.parse_pipeline(context, text);
        }
        let mut pipeline = Pipeline::new();
        for pass in &self.chosen {
            pipeline = find(pass.name)?.add_to(pipeline, &pass.options)?;
        }
        Ok(pipeline)
    }

    /// The pipeline as `--pass-pipeline` would spell it, for IR whose outermost op is a `root`.
    pub(super) fn pipeline_text(&self, root: OpName) -> String {
        if let Some(text) = &self.pass_pipeline {
            return text.clone();
        }
        let spell = |ChosenPass { name, options, .. }: &ChosenPass| match options.as_str() {
            "" => (*name).to_owned(),
            _ => format!("{name}{{{options}}}"),
        };
        let anchor = if root.is_registered() { root.as_str() } else { "any" };
        format!("{anchor}({})", separated(self.chosen.iter().map(spell), ","))
    }

    /// Whether to print the IR before `pass`.
    pub(super) fn prints_before(&self, pass: &str) -> bool {
        self.mlir_print_ir_before_all || self.mlir_print_ir_before.iter().any(|name| name == pass)
    }

    /// Whether to print the IR after the pass of `stage`.
    pub(super) fn prints_after(&self, stage: &Stage) -> bool {
        if self.mlir_print_ir_after_failure {
            return stage.failed();
        }
        if self.mlir_print_ir_after_change && !stage.changed() && !stage.failed() {
            return false;
        }
        self.mlir_print_ir_after_all || self.mlir_print_ir_after.iter().any(|name| name == stage.pass())
    }
}
