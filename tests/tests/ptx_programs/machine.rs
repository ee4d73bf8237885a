//! Runs one thread of PTX text that has one statement on each line. It shares nothing with the reader.

use std::collections::HashMap;

/// What others could see of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// A store to global memory.
    Store(u64),
    /// The barrier on this line.
    Barrier(usize),
}

pub(crate) struct Machine<'t> {
    /// The words of each line.
    lines: Vec<Vec<&'t str>>,
    thread: u64,
    stack: HashMap<u64, u64>,
    frames: u64,
    has_exited: bool,
    events: Vec<Event>,
}

/// Runs the kernel `k`.
pub(crate) fn run(text: &str, thread: u64) -> Vec<Event> {
    let words = |line| str::split(line, |c: char| " \t,;()[]".contains(c)).filter(|word| !word.is_empty()).collect();
    let lines = text.lines().map(words).collect();
    let mut machine =
        Machine { lines, thread, stack: HashMap::new(), frames: 0, has_exited: false, events: Vec::new() };
    machine.call("k", &[]);
    machine.events
}

impl<'t> Machine<'t> {
    /// The first line from `start` on that defines `label`.
    fn find(&self, start: usize, label: &str) -> usize {
        let defines = |line: &Vec<&str>| line.first().and_then(|word| word.strip_suffix(':')) == Some(label);
        start + self.lines[start..].iter().position(defines).unwrap_or_else(|| panic!("no label {label}"))
    }

    fn call(&mut self, name: &str, arguments: &[u64]) -> Vec<u64> {
        let is_head = |line: &Vec<&str>| line.contains(&name) && (line.contains(&".func") || line.contains(&".entry"));
        let start = self.lines.iter().rposition(is_head).unwrap();
        let names: Vec<&'t str> = self.lines[start].iter().copied().filter(|word| !word.starts_with('.')).collect();
        let (results, parameters) = names.split_at(names.iter().position(|word| *word == name).unwrap());
        let mut registers: HashMap<&str, u64> =
            parameters[1..].iter().copied().zip(arguments.iter().copied()).collect();
        self.frames += 1;
        registers.extend([("%tid.x", self.thread), ("%ctaid.x", 7), ("__local_depot", self.frames << 12)]);

        let mut next = start;
        while !self.has_exited {
            next += 1;
            let line = self.lines[next].clone();
            let value = |word: &str| -> u64 {
                let one = |term: &str| term.parse().unwrap_or_else(|_| registers.get(term).copied().unwrap_or(0xdead));
                word.split('+').map(one).sum()
            };
            let (opcode, operands) = match &line[..] {
                ["}"] => break,
                [guard, rest @ ..] if guard.starts_with('@') => {
                    if (value(guard.trim_start_matches(['@', '!'])) == 0) != guard.contains('!') {
                        continue;
                    }
                    (rest[0], &rest[1..])
                }
                [first, rest @ ..] if !first.starts_with(['.', '{']) && !first.ends_with(':') => (*first, rest),
                _ => continue,
            };
            let at = |position: usize| value(operands[position]);
            let result = match opcode.split('.').next().unwrap() {
                "mov" | "cvt" | "cvta" => at(1),
                "add" => (at(1) + at(2)) & 0xffff_ffff,
                "mad" => (at(1) * at(2) + at(3)) & 0xffff_ffff,
                "and" => at(1) & at(2),
                "rem" => at(1) % at(2),
                "setp" => u64::from(at(1) < at(2)),
                "selp" => at(if at(3) == 0 { 2 } else { 1 }),
                "ld" => self.stack.get(&at(1)).copied().unwrap_or_default(),
                "ret" => break,
                other => {
                    match other {
                        "st" if opcode.contains("global") => self.events.push(Event::Store(at(1))),
                        "st" => _ = self.stack.insert(at(0), at(1)),
                        "bar" | "barrier" => self.events.push(Event::Barrier(next + 1)),
                        "exit" => self.has_exited = true,
                        "bra" => next = self.find(start, operands[0]),
                        "brx" => next = self.find(start, self.lines[self.find(start, operands[1])][2 + at(0) as usize]),
                        "call" => {
                            let returned = self.call(operands[2], &(3..operands.len()).map(at).collect::<Vec<_>>());
                            registers.extend(operands.iter().copied().zip(returned));
                        }
                        _ => panic!("cannot run {opcode}"),
                    }
                    continue;
                }
            };
            registers.insert(operands[0], result);
        }
        results.iter().map(|name| registers.get(name).copied().unwrap_or_default()).collect()
    }
}
