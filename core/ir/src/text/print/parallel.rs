//! Printing a large [isolated body](crate::ir::store), such as a module or a function, on several threads.
//!
//! Once the names and aliases are known, the text of an op does not depend on the text before it. So the ops and block
//! headers of the body are cut into *tasks* of at least [`TASK_OPS`] ops. Each task is printed into a buffer by a
//! printer of its own, and the buffers are written in order. The text is the same as on one thread. No threads are used
//! for a listing, or where the text does [depend on the order](super::aliases::AliasGraph::depends_on_print_order) of
//! printing.
//!
//! A cut falls only between the ops directly in the body, and a task uses no further threads. So a huge function is
//! divided only if its module makes a single task. Otherwise one thread prints it, into one buffer.
//!
//! Holding all buffers would take as much memory as the whole output. So the tasks run in *windows* of a few for each
//! thread, and the calling thread writes out one window while the others print the next.
//!
//! Before any text is written, a *dry run* of the printer collects the types, attributes and locations that may get an
//! [alias](super::aliases). It is divided in the same way. Its tasks return these candidates, which are merged in
//! order.

use std::sync::{Mutex, PoisonError};

use super::Printer;
use super::aliases::AliasCandidates;
use super::region::Line;
use crate::ir::Region;
use crate::support::threads;

/// About how many ops one task prints.
const TASK_OPS: usize = 2048;
/// The assumed number of ops in a region that is not an isolated body, and so has not been counted.
const OPS_IN_A_REGION: usize = 8;
/// The size of a window, in tasks for each thread.
const TASKS_PER_THREAD: usize = 8;

/// What the printer of one task produced.
struct TaskOutput {
    text: String,
    /// Only set in the dry run.
    alias_candidates: Option<AliasCandidates>,
}

impl Printer<'_> {
    /// Whether `region` is an isolated body that is large enough to print in parallel.
    pub(super) fn is_worth_parallel(&self, region: Region<'_>) -> bool {
        self.may_use_threads && self.file.body_facts(region).is_some_and(|facts| facts.op_count > 2 * TASK_OPS)
    }

    /// Prints `lines`, which are the ops and block headers directly in one region.
    pub(super) fn print_in_parallel<'o>(&mut self, lines: impl Iterator<Item = Line<'o>>) {
        let tasks = self.cut_into_tasks(lines);
        if let [only] = &tasks[..] {
            // This printer may still use threads further in, such as for a single huge function in a module.
            for &line in only {
                self.line(line);
            }
            return;
        }

        let Self { file, indent, depth, default_dialect, .. } = *self;
        let names = self.names.clone();
        let is_dry_run = self.alias_candidates.is_some();
        // The buffers are reused, because the first write to fresh memory causes page faults.
        let pool: Mutex<Vec<String>> = Mutex::default();
        let spare_buffers = || pool.lock().unwrap_or_else(PoisonError::into_inner);
        let print_task = |task: &Vec<Line<'o>>| {
            let mut p = Printer { names: names.clone(), indent, depth, default_dialect, ..Printer::new(file) };
            if is_dry_run {
                p.alias_candidates = Some(AliasCandidates::default());
                p.layout = None;
            } else {
                p.out = spare_buffers().pop().unwrap_or_default();
            }
            for &line in task {
                p.line(line);
            }
            TaskOutput { text: p.out, alias_candidates: p.alias_candidates }
        };
        let mut write_window = |outputs: Vec<TaskOutput>| {
            for mut output in outputs {
                self.append_output(&mut output);
                output.text.clear();
                spare_buffers().push(output.text);
            }
        };

        let mut previous = Vec::new();
        for window in tasks.chunks(TASKS_PER_THREAD * threads::count()) {
            let mut write_previous = || write_window(std::mem::take(&mut previous));
            previous = threads::map(window.iter().collect(), print_task, &mut write_previous);
        }
        write_window(previous);
    }

    /// Groups consecutive lines, and ends a group once it has at least [`TASK_OPS`] ops.
    fn cut_into_tasks<'o>(&self, lines: impl Iterator<Item = Line<'o>>) -> Vec<Vec<Line<'o>>> {
        let mut tasks = Vec::new();
        let mut task = Vec::new();
        let mut task_ops = 0;
        for line in lines {
            task.push(line);
            task_ops += self.estimate_ops(line);
            if task_ops >= TASK_OPS {
                tasks.push(std::mem::take(&mut task));
                task_ops = 0;
            }
        }
        if !task.is_empty() {
            tasks.push(task);
        }
        tasks
    }

    /// About how many ops are printed for `line`, including nested ones.
    fn estimate_ops(&self, line: Line<'_>) -> usize {
        let Line::Op(op) = line else { return 1 };
        let ops_in = |region| self.file.body_facts(region).map_or(OPS_IN_A_REGION, |facts| facts.op_count);
        1 + op.regions().map(ops_in).sum::<usize>()
    }

    /// Adds the output of a task to that of this printer.
    fn append_output(&mut self, output: &mut TaskOutput) {
        self.flush();
        if let (Some(earlier), Some(later)) = (&mut self.alias_candidates, output.alias_candidates.take()) {
            earlier.append(later);
        } else if let Some(sink) = &mut self.sink {
            sink.write(&output.text);
        } else {
            self.out.push_str(&output.text);
        }
    }
}
