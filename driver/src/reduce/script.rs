//! Running the user's test on a candidate, and stopping it on a timeout or on Ctrl-C.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The longest time between two looks at a running test.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// The signal that has told the process to end, if one has.
#[derive(Default)]
pub(super) struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    /// From now on, Ctrl-C, `kill` and the loss of the terminal are noted here, and do not end the process.
    pub(super) fn watch() -> io::Result<Self> {
        let interruption = Self::default();
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM, signal_hook::consts::SIGHUP] {
            signal_hook::flag::register_usize(signal, Arc::clone(&interruption.0), signal as usize)?;
        }
        Ok(interruption)
    }

    pub(super) fn signal(&self) -> Option<u8> {
        u8::try_from(self.0.load(Ordering::Relaxed)).ok().filter(|&signal| signal != 0)
    }
}

pub(super) struct Script<'a> {
    pub(super) program: &'a Path,
    pub(super) arguments: &'a [OsString],
    pub(super) timeout: Option<Duration>,
    pub(super) interruption: &'a Interruption,
}

impl Script<'_> {
    /// Whether the script exits with 0 for the file `candidate`.
    pub(super) fn accepts(&self, candidate: &Path) -> io::Result<bool> {
        // A bare name would be looked up only in the `PATH`.
        let program =
            if self.program.is_file() { std::path::absolute(self.program)? } else { PathBuf::from(self.program) };
        let mut command = Command::new(program);
        command.args(self.arguments).arg(candidate).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, the script can be stopped with all that it has started. And Ctrl-C does not reach it, so
        // a script that looks for a crash cannot take the interruption for one.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;

        let start = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status.success() && self.interruption.signal().is_none());
            }
            let elapsed = start.elapsed();
            if self.interruption.signal().is_some() || self.timeout.is_some_and(|timeout| elapsed > timeout) {
                stop(&mut child)?;
                return Ok(false);
            }
            // Waking up late costs at most a tenth of the time that the script takes.
            std::thread::sleep((elapsed / 10).min(LONGEST_SLEEP));
        }
    }
}

fn stop(child: &mut Child) -> io::Result<()> {
    // Either fails only if there is nothing left to stop.
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    child.wait().map(drop)
}
