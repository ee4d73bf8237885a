//! Removing a half-written file when the process is told to end.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The file to remove. Its lock is held while the file is made, so no signal comes between making and noting it.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

pub(super) fn unfinished_file() -> MutexGuard<'static, Option<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the unfinished file of a process that is about to end, unless another thread is just making it.
pub(super) fn remove_unfinished_file() {
    if let Ok(unfinished) = UNFINISHED.try_lock()
        && let Some(path) = &*unfinished
    {
        let _ = std::fs::remove_file(path);
    }
}

/// From now on, Ctrl-C and `kill` remove the [unfinished file](unfinished_file) before they end the process.
#[cfg(unix)]
pub(super) fn watch() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let clean_up = move || {
        let Some(signal) = signals.forever().next() else { return };
        let unfinished = unfinished_file();
        // The process is about to end, so there is nobody to tell of a failure.
        if let Some(path) = &*unfinished {
            let _ = std::fs::remove_file(path);
        }
        // A shell stops its script only if the program dies of the signal.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    };
    std::thread::Builder::new().spawn(clean_up).map(drop)
}

#[cfg(not(unix))]
pub(super) fn watch() -> io::Result<()> {
    Ok(())
}
