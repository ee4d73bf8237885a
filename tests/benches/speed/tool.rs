//! Whole runs of `isogloss-opt`, each beside one of LLVM's tools where that is installed.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::{Outcome, inputs};

/// With this in its environment, the benchmark's own program is `isogloss-opt`.
pub(crate) const BE_THE_TOOL: &str = "ISOGLOSS_BENCH_TOOL";

const PAIRS: usize = 3;
const GENERIC: &str = "--mlir-print-op-generic";
const BYTECODE: &str = "--emit-bytecode";
const LOWERING: [&str; 3] = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    write: fn(&mut dyn Write) -> io::Result<()>,
    flags: &'static [&'static str],
    /// The program to compare with, and its flags.
    peer: (&'static str, &'static [&'static str]),
}

const fn mlir(name: &'static str, write: fn(&mut dyn Write) -> io::Result<()>, flags: &'static [&str]) -> Workload {
    Workload { name, write, flags, peer: ("mlir-opt", flags) }
}

const fn llvm(name: &'static str, write: fn(&mut dyn Write) -> io::Result<()>) -> Workload {
    Workload { name, write, flags: &["--from=llvm", "--emit=llvm"], peer: ("opt", &["-S", "-passes=verify"]) }
}

pub(crate) const WORKLOADS: [Workload; 11] = [
    mlir("straight", inputs::straight, &[]),
    mlir("branching", inputs::branching::<2500>, &[]),
    mlir("generic", inputs::branching::<2500>, &[GENERIC]),
    mlir("passes", inputs::branching::<2500>, &["--canonicalize", "--cse"]),
    mlir("lowering", inputs::branching::<2500>, &LOWERING),
    mlir("bytecode", inputs::branching::<2500>, &[BYTECODE]),
    mlir("one-function", inputs::branching::<1>, &[]),
    mlir("attributes", inputs::attributed, &["--allow-unregistered-dialect"]),
    mlir("arrays", inputs::arrays, &[]),
    llvm("llvm", inputs::llvm::<90>),
    llvm("llvm-small", inputs::llvm::<1>),
];

fn our_tool() -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.env(BE_THE_TOOL, "1");
    Ok(command)
}

/// Wall seconds, CPU seconds and peak megabytes.
fn measure(mut command: Command, flags: &[&str], input: &Path, output: &Path) -> io::Result<[f64; 3]> {
    let start = Instant::now();
    let used = command.args(flags).arg(input).arg("-o").arg(output).spawn()?.wait4()?;
    if !used.status.success() {
        return Err(io::Error::other(format!("{command:?} ended with {}", used.status)));
    }
    let (wall, cpu) = (start.elapsed(), used.rusage.utime + used.rusage.stime);
    Ok([wall.as_secs_f64(), cpu.as_secs_f64(), used.rusage.maxrss as f64 / 1e6])
}

fn medians(rows: &[[f64; 3]]) -> [f64; 3] {
    std::array::from_fn(|column| {
        let mut figures: Vec<f64> = rows.iter().map(|row| row[column]).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    })
}

impl Workload {
    pub(crate) fn run(&self) -> Outcome {
        let folder = tempfile::tempdir()?;
        let [input, output] = ["input", "output"].map(|name| folder.path().join(name));
        let mut file = BufWriter::new(File::create(&input)?);
        (self.write)(&mut file).and_then(|()| file.flush())?;
        // These read the form that they write.
        if self.flags.contains(&GENERIC) || self.flags.contains(&BYTECODE) {
            measure(our_tool()?, self.flags, &input, &input)?;
        }
        let (peer, peer_flags) = self.peer;
        let has_peer = Command::new(peer).arg("--version").stdout(Stdio::null()).status().is_ok();
        let (mut figures, mut ratios) = (Vec::new(), Vec::new());
        // The two run in turn, so that a change in the machine's speed touches both.
        for _ in 0..PAIRS {
            let ours = measure(our_tool()?, self.flags, &input, &output)?;
            figures.push(ours);
            std::fs::remove_file(&output)?;
            if has_peer {
                let theirs = measure(Command::new(peer), peer_flags, &input, &output)?;
                ratios.push(std::array::from_fn(|column| theirs[column] / ours[column]));
                std::fs::remove_file(&output)?;
            }
        }
        let [wall, cpu, memory] = medians(&figures);
        print!("{:<13} wall {wall:5.2} s, CPU {cpu:5.2} s, {memory:4.0} MB; ", self.name);
        match has_peer.then(|| medians(&ratios)) {
            Some([wall, cpu, memory]) => println!("{peer} takes {wall:.1}x, {cpu:.1}x and {memory:.1}x that"),
            None => println!("{peer} is not on the PATH"),
        }
        Ok(())
    }
}
