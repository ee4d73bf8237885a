//! What is shown of a pipeline on standard error: the IR around its passes, and their statistics.

use std::io::{self, Write};

use isogloss_ir::{Op, PrintOptions};
use isogloss_passes::{Observer, Report, Stage};

use super::passes::PassFlags;
use super::timing::write_title;

/// Prints the IR before and after the passes that the flags name.
pub(super) struct Dumper<'a> {
    pub(super) flags: &'a PassFlags,
    pub(super) options: PrintOptions,
    pub(super) errors: &'a mut (dyn Write + Send),
}

impl Dumper<'_> {
    fn dump(&mut self, when: &str, pass: &str, outcome: &str, op: Op<'_>) {
        // Aliases are defined at the top of a file, so a nested op is printed without them.
        let options = if op.parent().is_some() { self.options.clone().local_scope(true) } else { self.options.clone() };
        let text = options.to_string(op);
        let text = format!("// -----// IR Dump {when} {pass}{outcome} ({pass}) //----- //\n{}\n\n", text.trim_end());
        // If standard error cannot be written, there is nowhere to report that.
        let _ = self.errors.write_all(text.as_bytes());
    }
}

impl Observer for Dumper<'_> {
    fn before_pass(&mut self, pass: &'static str, op: Op<'_>) {
        if self.flags.prints_before(pass) {
            self.dump("Before", pass, "", op);
        }
    }

    fn after_pass(&mut self, stage: &Stage, op: Op<'_>) {
        if self.flags.prints_after(stage) {
            self.dump("After", stage.pass(), if stage.failed() { " Failed" } else { "" }, op);
        }
    }
}

/// Writes the report of `--mlir-pass-statistics`.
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
