//! Printing a large body on several threads.

use std::sync::{Mutex, PoisonError};

use super::Printer;
use super::aliases::Sightings;
use super::region::Line;
use crate::ir::Region;
use crate::support::threads;

/// About how many ops one task prints.
const TASK_OPS: usize = 2048;
/// A guess for a region that is no isolated body, and so has not been counted.
const OPS_IN_A_REGION: usize = 8;
/// Tasks for each thread whose text is held at once.
const TASKS_PER_THREAD: usize = 8;

impl Printer<'_> {
    /// About how many ops `line` stands for.
    fn weight(&self, line: Line<'_>) -> usize {
        let Line::Op(op) = line else { return 1 };
        let of_region = |region| self.file.survey_of(region).map_or(OPS_IN_A_REGION, |survey| survey.weight);
        1 + op.regions().map(of_region).sum::<usize>()
    }

    /// Whether `region` is a large body.
    pub(super) fn is_worth_forking(&self, region: Region<'_>) -> bool {
        self.may_fork && self.file.survey_of(region).is_some_and(|survey| survey.weight > 2 * TASK_OPS)
    }

    pub(super) fn print_in_parallel<'o>(&mut self, lines: impl Iterator<Item = Line<'o>>) {
        let (mut tasks, mut filled) = (Vec::<Vec<Line<'o>>>::new(), TASK_OPS);
        for line in lines {
            if filled >= TASK_OPS {
                filled = 0;
                tasks.push(Vec::new());
            }
            filled += self.weight(line);
            tasks.last_mut().expect("a task was just added").push(line);
        }
        if let [only] = &tasks[..] {
            return only.iter().for_each(|&line| self.line(line));
        }
        let Self { file, indent, depth, default_dialect, .. } = *self;
        let (names, is_looking) = (self.names.clone(), self.sightings.is_some());
        // Fresh memory is slow to touch, so the buffers go round.
        let buffers: Mutex<Vec<String>> = Mutex::default();
        let spare = || buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let print = |task: &Vec<Line<'o>>| {
            let mut p = Printer { names: names.clone(), indent, depth, default_dialect, ..Printer::new(file) };
            if is_looking {
                (p.sightings, p.layout) = (Some(Sightings::default()), None);
            } else {
                p.out = spare().pop().unwrap_or_default();
            }
            task.iter().for_each(|&line| p.line(line));
            (p.out, p.sightings)
        };
        // One window of tasks is written out while the next is printed.
        let mut printed: Vec<(String, Option<Sightings>)> = Vec::new();
        for window in tasks.chunks(TASKS_PER_THREAD * threads::count()).chain([&[][..]]) {
            let mut write = || {
                for (mut text, sightings) in std::mem::take(&mut printed) {
                    self.join(&text, sightings);
                    text.clear();
                    spare().push(text);
                }
            };
            printed = threads::map(window.iter().collect(), print, &mut write);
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
