//! Printing the ops of a block on several threads.

use rayon::prelude::*;

use super::Printer;
use crate::ir::Home;
use crate::{Block, Op};

/// About how many ops one task prints.
const TASK_OPS: usize = 2048;
/// Tasks for each thread whose text is held at once.
const TASKS_PER_THREAD: usize = 8;

/// About how many ops `op` stands for: those of its bodies and of the bodies directly in them.
fn weight(op: Op<'_>) -> usize {
    let with_inner = |home: Home<'_>| {
        home.store.ops.len() + home.store.bodies().map(|inner| home.ir.home(inner).store.ops.len()).sum::<usize>()
    };
    1 + op.regions().filter_map(|region| region.data().body).map(|body| with_inner(op.ir().home(body))).sum::<usize>()
}

impl Printer<'_> {
    pub(super) fn should_fork(&self, block: Block<'_>) -> bool {
        let is_large = |op: Op<'_>| op.has_regions() && weight(op) > 1;
        self.may_fork
            && self.names.as_ref().is_some_and(|names| names.bodies.len() > 1)
            && block.ops().filter(|&op| is_large(op)).nth(1).is_some()
    }

    pub(super) fn print_in_parallel<'o>(&mut self, ops: impl Iterator<Item = Op<'o>>) {
        let (mut tasks, mut filled) = (Vec::<Vec<Op<'o>>>::new(), TASK_OPS);
        for op in ops {
            if filled >= TASK_OPS {
                filled = 0;
                tasks.push(Vec::new());
            }
            filled += weight(op);
            tasks.last_mut().expect("a task was just added").push(op);
        }
        if let [only] = &tasks[..] {
            return only.iter().for_each(|&op| self.op_line(op));
        }
        let Self { file, indent, depth, default_dialect, .. } = *self;
        let names = self.names.clone();
        let print = |task: &Vec<Op<'o>>| {
            let mut p = Printer { names: names.clone(), indent, depth, default_dialect, ..Printer::new(file) };
            p.out.reserve(64 * TASK_OPS);
            task.iter().for_each(|&op| p.op_line(op));
            p.out
        };
        // One window of tasks is written out while the next is printed.
        let mut printed = Vec::new();
        for window in tasks.chunks(TASKS_PER_THREAD * rayon::current_num_threads()).chain([&[][..]]) {
            let write = || printed.into_iter().for_each(|text: String| self.lines(&text));
            printed = rayon::join(write, || window.par_iter().with_max_len(1).map(print).collect()).1;
        }
    }

    fn lines(&mut self, text: &str) {
        self.flush();
        match &mut self.sink {
            Some(sink) => sink.write(text),
            None => self.out.push_str(text),
        }
    }
}
