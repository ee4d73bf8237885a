//! A fuzzing campaign: `fuzz READER MINUTES [FOLDER...]`, where the folders hold further samples.
//!
//! The smallest input of each kind of fault is saved under `target/fuzz/findings`. The input in hand is there too, in
//! case the process dies of it.

#![forbid(unsafe_code)]

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use isogloss_tests::fuzz::{Fault, Fuzzer, Input, READERS};
use isogloss_tests::in_repository;

/// An input that takes longer is a fault, and one that takes ten times as long ends the campaign.
const SLOW: Duration = Duration::from_secs(6);
const MOST_KILOBYTES: usize = 3 << 20;

static LAST_PANIC: Mutex<Option<Fault>> = Mutex::new(None);
static STARTED: Mutex<Option<Instant>> = Mutex::new(None);

/// The memory of this process, where the system tells.
fn resident_kilobytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}

fn watch(in_hand: PathBuf) {
    loop {
        std::thread::sleep(Duration::from_millis(200));
        let hangs = STARTED.lock().expect("no holder panics").is_some_and(|start| start.elapsed() > 10 * SLOW);
        if hangs || resident_kilobytes().is_some_and(|used| used > MOST_KILOBYTES) {
            eprintln!("{}: {}", if hangs { "a hang" } else { "runaway memory" }, in_hand.display());
            std::process::exit(1);
        }
    }
}

/// The text, with its passes in a last line. Bytecode has no place for them.
fn saved(input: &Input) -> Vec<u8> {
    if input.text.starts_with(b"ML\xEFR") {
        return input.text.clone();
    }
    let flags: String = input.passes.iter().map(|(name, options)| format!(" '--{name}={options}'")).collect();
    [&input.text[..], b"\n// RUN:", flags.as_bytes(), b"\n"].concat()
}

fn attempt(fuzzer: &mut Fuzzer, input: &Input) -> Result<bool, Fault> {
    let start = Instant::now();
    *STARTED.lock().expect("no holder panics") = Some(start);
    let outcome = catch_unwind(AssertUnwindSafe(|| fuzzer.run(input)));
    let is_valid =
        outcome.map_err(|_| LAST_PANIC.lock().expect("no holder panics").take().expect("a panic is noted"))??;
    let evidence = format!("{:?} for {} bytes", start.elapsed(), input.text.len());
    if start.elapsed() > SLOW { Err(Fault { kind: "slow".into(), evidence }) } else { Ok(is_valid) }
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let usage = || format!("usage: fuzz {} MINUTES [FOLDER...]", READERS.map(|(name, _)| name).join("|"));
    let mut arguments = std::env::args().skip(1);
    let (reader, minutes) = arguments.next().zip(arguments.next()).ok_or_else(usage)?;
    let length = Duration::try_from_secs_f64(60.0 * minutes.parse::<f64>()?)?;
    let seed = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let mut fuzzer = Fuzzer::new(&reader, seed).ok_or_else(usage)?;
    for folder in arguments {
        std::fs::read_dir(&folder).map_err(|error| format!("{folder}: {error}"))?;
        fuzzer.add_samples(folder.as_ref());
    }

    let folder = in_repository("target/fuzz/findings");
    std::fs::create_dir_all(&folder)?;
    let in_hand = folder.join(format!("{reader}-in-hand"));
    let mut hand = std::fs::File::create(&in_hand)?;
    std::thread::spawn({
        let in_hand = in_hand.clone();
        || watch(in_hand)
    });
    std::panic::set_hook(Box::new(|panic| {
        let kind = format!("a panic at {}", panic.location().map(ToString::to_string).unwrap_or_default());
        LAST_PANIC.lock().expect("no holder panics").get_or_insert(Fault { kind, evidence: panic.to_string() });
    }));

    let (start, mut runs, mut valid) = (Instant::now(), 0u64, 0u64);
    // The number of each kind of fault, and the length of its smallest input.
    let mut found: HashMap<String, (usize, usize)> = HashMap::new();
    while start.elapsed() < length {
        let input = fuzzer.next_input();
        // Making the file anew would take longer than most inputs do.
        let text = saved(&input);
        hand.rewind().and_then(|()| hand.write_all(&text)).and_then(|()| hand.set_len(text.len() as u64))?;
        runs += 1;
        match attempt(&mut fuzzer, &input) {
            Ok(is_valid) => valid += u64::from(is_valid),
            Err(Fault { kind, evidence }) => {
                let next = found.len();
                let (number, smallest) = found.entry(kind.clone()).or_insert_with(|| {
                    println!("{reader}-{next}: {kind}");
                    (next, usize::MAX)
                });
                if input.text.len() < *smallest {
                    *smallest = input.text.len();
                    std::fs::write(folder.join(format!("{reader}-{number}")), saved(&input))?;
                    std::fs::write(folder.join(format!("{reader}-{number}.txt")), format!("{kind}\n{evidence}\n"))?;
                }
            }
        }
    }
    std::fs::remove_file(in_hand)?;
    println!("{runs} inputs, {valid} of them valid, {} samples, {} kinds of fault", fuzzer.samples(), found.len());
    Ok(if found.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
