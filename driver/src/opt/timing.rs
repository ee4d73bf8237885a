//! The report of `--mlir-timing`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

pub(super) fn write_title(out: &mut dyn Write, title: &str) -> io::Result<()> {
    let rule = format!("==={}===", "-".repeat(73));
    writeln!(out, "{rule}\n{title:^79}\n{rule}")
}

/// Adds up wall time by stage. Stages of one name share a row, and rows keep the order of their first use.
pub(super) struct Timer {
    start: Instant,
    stages: Vec<(String, Duration)>,
}

impl Timer {
    pub(super) fn start() -> Self {
        Self { start: Instant::now(), stages: Vec::new() }
    }

    /// Runs `work` and adds its time to `stage`.
    pub(super) fn time<R>(&mut self, stage: &str, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let outcome = work();
        self.add(stage, start.elapsed());
        outcome
    }

    pub(super) fn add(&mut self, stage: &str, time: Duration) {
        match self.stages.iter_mut().find(|(known, _)| known == stage) {
            Some((_, spent)) => *spent += time,
            None => self.stages.push((stage.to_owned(), time)),
        }
    }

    pub(super) fn report(&self, out: &mut dyn Write) -> io::Result<()> {
        let total = self.start.elapsed();
        let rest = total.saturating_sub(self.stages.iter().map(|(_, spent)| *spent).sum());
        write_title(out, "... Execution time report ...")?;
        writeln!(
            out,
            "  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----",
            total.as_secs_f64()
        )?;
        let mut write_row = |stage: &str, spent: Duration| {
            writeln!(out, "  {:8.4} ({:5.1}%)  {stage}", spent.as_secs_f64(), 100.0 * spent.div_duration_f64(total))
        };
        for (stage, spent) in &self.stages {
            write_row(stage, *spent)?;
        }
        write_row("Rest", rest)?;
        write_row("Total", total)
    }
}
