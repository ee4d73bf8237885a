//! The benchmarks: `cargo bench -p isogloss-tests [-- WORD...]` runs those whose names hold one of the words.

mod api;
mod host;
mod inputs;
mod roots;
mod tool;
mod twins;

use std::process::ExitCode;
use std::time::{Duration, Instant};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Runs `work`, and lowers `best` to its time.
fn timed<R>(best: &mut Duration, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let outcome = work();
    *best = start.elapsed().min(*best);
    outcome
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    if std::env::var_os(tool::BE_THE_TOOL).is_some() {
        return Ok(isogloss::opt::main());
    }
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    // A child's peak memory starts at its parent's, so the tool runs before this process grows.
    tool::WORKLOADS.iter().filter(|workload| is_wanted(workload.name)).try_for_each(tool::Workload::run)?;
    // The first of these measures how the process grows, so it must not find memory that the others have freed.
    let others: [(_, fn() -> Outcome); 4] =
        [("host", host::run), ("api", api::run), ("roots", roots::run), ("twins", twins::run)];
    others.into_iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, run)| run())?;
    Ok(ExitCode::SUCCESS)
}
