//! Printing the ops of a block on several threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::Printer;
use super::aliases::Sightings;
use crate::{Op, Region};

/// About how many ops one task prints.
const TASK_OPS: usize = 2048;
/// Tasks for each thread whose text is held at once.
const TASKS_PER_THREAD: usize = 8;

impl Printer<'_> {
    /// About how many ops `op` stands for.
    fn weight(&self, op: Op<'_>) -> usize {
        1 + op.regions().filter_map(|region| self.file.survey_of(region)).map(|survey| survey.weight).sum::<usize>()
    }

    /// Whether `region` is a large body, most of which is in the bodies of its ops.
    pub(super) fn is_worth_forking(&self, region: Region<'_>) -> bool {
        let Some(weight) = self.file.survey_of(region).map(|survey| survey.weight) else { return false };
        self.may_fork && weight > 2 * TASK_OPS && weight > region.contents().0.store.ops.len() * 3 / 2
    }

    pub(super) fn print_in_parallel<'o>(&mut self, ops: impl Iterator<Item = Op<'o>>) {
        let (mut tasks, mut filled) = (Vec::<Vec<Op<'o>>>::new(), TASK_OPS);
        for op in ops {
            if filled >= TASK_OPS {
                filled = 0;
                tasks.push(Vec::new());
            }
            filled += self.weight(op);
            tasks.last_mut().expect("a task was just added").push(op);
        }
        if let [only] = &tasks[..] {
            return only.iter().for_each(|&op| self.op_line(op));
        }
        let Self { file, indent, depth, default_dialect, .. } = *self;
        let (names, is_looking) = (self.names.clone(), self.sightings.is_some());
        // Fresh memory is slow to touch, so the buffers go round.
        let buffers: Mutex<Vec<String>> = Mutex::default();
        let spare = || buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let print = |task: &Vec<Op<'o>>| {
            let mut p = Printer { names: names.clone(), indent, depth, default_dialect, ..Printer::new(file) };
            if is_looking {
                (p.sightings, p.layout) = (Some(Sightings::default()), None);
            } else {
                p.out = spare().pop().unwrap_or_default();
            }
            task.iter().for_each(|&op| p.op_line(op));
            (p.out, p.sightings)
        };
        // One window of tasks is written out while the next is printed.
        let mut printed: Vec<(String, Option<Sightings>)> = Vec::new();
        for window in tasks.chunks(TASKS_PER_THREAD * rayon::current_num_threads()).chain([&[][..]]) {
            let write = || {
                for (mut text, sightings) in printed {
                    self.join(&text, sightings);
                    text.clear();
                    spare().push(text);
                }
            };
            printed = rayon::join(write, || window.par_iter().with_max_len(1).map(print).collect()).1;
        }
    }

    /// Takes what a task made.
    fn join(&mut self, text: &str, sightings: Option<Sightings>) {
        self.flush();
        match (&mut self.sink, self.sightings.as_mut().zip(sightings)) {
            (_, Some((earlier, later))) => earlier.append(later),
            (Some(sink), _) => sink.write(text),
            (None, _) => self.out.push_str(text),
        }
    }
}
