//! Reproducers: files that hold an input together with the pipeline that failed on it.
//!
//! The format is MLIR's. The pipeline and its settings are a resource of the file:
//!
//! ```text
//! {-#
//!   external_resources: {
//!     mlir_reproducer: {
//!       pipeline: "builtin.module(cse)",
//!       disable_threading: false,
//!       verify_each: true
//!     }
//!   }
//! #-}
//! ```
//!
//! The text is made before the passes run, since they edit the IR in place. It is written only if they fail, which may
//! be from the panic hook.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use isogloss_ir::attributes::{ResourceEntry, ResourceOwner, ResourceValue};
use isogloss_ir::{Diagnostic, Ir, PrintOptions};

use super::output::OutputFile;
use super::{file_error, interrupts};

const GROUP: &str = "mlir_reproducer";
const PIPELINE: &str = "pipeline";
const DISABLE_THREADING: &str = "disable_threading";
const VERIFY_EACH: &str = "verify_each";

/// The exit code of a Rust program that panics and unwinds.
const PANIC_EXIT_CODE: i32 = 101;

/// How the passes of a reproducer are run.
pub(super) struct Settings {
    pub(super) pipeline: String,
    pub(super) disable_threading: bool,
    pub(super) verify_each: bool,
}

fn is_setting(entry: &ResourceEntry) -> bool {
    matches!(entry.owner(), ResourceOwner::External(group) if *group == *GROUP)
}

fn other_resources(ir: &Ir) -> Vec<ResourceEntry> {
    ir.resources().filter(|entry| !is_setting(entry)).cloned().collect()
}

impl Settings {
    /// Removes the settings from the resources of `ir`, and returns them.
    pub(super) fn take(ir: &mut Ir) -> Result<Self, Diagnostic> {
        let error = |message: &str| Diagnostic::error(ir.root().location().clone(), message);
        let (mut pipeline, mut disable_threading, mut verify_each) = (None, false, true);
        for entry in ir.resources().filter(|entry| is_setting(entry)) {
            match (entry.key().as_str(), entry.value()) {
                (Some(PIPELINE), ResourceValue::Text(text)) => pipeline = text.as_str().map(str::to_owned),
                (Some(DISABLE_THREADING), &ResourceValue::Bool(value)) => disable_threading = value,
                (Some(VERIFY_EACH), &ResourceValue::Bool(value)) => verify_each = value,
                _ => {
                    return Err(error(&format!(
                        "`{}` is no setting of a reproducer, or has the wrong kind of value",
                        entry.key()
                    )));
                }
            }
        }
        let pipeline = pipeline
            .ok_or_else(|| error(&format!("this is no reproducer: it has no `{PIPELINE}` in a resource `{GROUP}`")))?;
        ir.set_resources(other_resources(ir));
        Ok(Self { pipeline, disable_threading, verify_each })
    }

    fn entries(self) -> [ResourceEntry; 3] {
        let entry = |key: &str, value| ResourceEntry::new(ResourceOwner::External(GROUP.into()), key, value);
        [
            entry(PIPELINE, ResourceValue::Text(self.pipeline.as_str().into())),
            entry(DISABLE_THREADING, ResourceValue::Bool(self.disable_threading)),
            entry(VERIFY_EACH, ResourceValue::Bool(self.verify_each)),
        ]
    }
}

/// A reproducer that is ready to be written.
pub(super) struct Reproducer {
    path: PathBuf,
    text: String,
}

/// The reproducer that the panic hook writes.
fn for_panic_hook() -> MutexGuard<'static, Option<Arc<Reproducer>>> {
    static PENDING: Mutex<Option<Arc<Reproducer>>> = Mutex::new(None);
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reproducer {
    /// The reproducer of running passes with `settings` on `ir`, which is valid.
    pub(super) fn new(path: &Path, ir: &mut Ir, settings: Settings) -> Arc<Self> {
        let original: Vec<_> = ir.resources().cloned().collect();
        ir.set_resources(other_resources(ir).into_iter().chain(settings.entries()));
        // Locations are kept, so that the errors of a replay point into the original input.
        let text = PrintOptions::new().debug_info(true).assume_verified(true).to_string(ir.root());
        ir.set_resources(original);
        Arc::new(Self { path: path.to_owned(), text })
    }

    /// Writes the file, and says on `errors` that it did, or why not.
    pub(super) fn save(&self, errors: &mut dyn Write) {
        // If standard error cannot be written, there is nowhere to report that.
        let _ = match self.write() {
            Ok(()) => writeln!(
                errors,
                "note: the input and the pipeline are saved in {:?}; --run-reproducer replays them",
                self.path
            ),
            Err(why) => writeln!(errors, "error: {}", file_error("write the reproducer", &self.path, &why)),
        };
    }

    fn write(&self) -> io::Result<()> {
        let mut file = OutputFile::create(&self.path, false)?;
        file.file().write_all(self.text.as_bytes())?;
        file.commit()
    }

    /// Runs `passes`, and saves the reproducer if they panic.
    pub(super) fn saving_on_panic<R>(self: &Arc<Self>, owns_process: bool, passes: impl FnOnce() -> R) -> R {
        if owns_process {
            *for_panic_hook() = Some(Arc::clone(self));
            let outcome = passes();
            *for_panic_hook() = None;
            return outcome;
        }
        // Other runs may share this process, and with it the hook.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(passes)).unwrap_or_else(|panic| {
            self.save(&mut io::stderr());
            std::panic::resume_unwind(panic)
        })
    }
}

/// From now on, a panic saves the pending reproducer, removes unfinished output and ends the process.
///
/// All that is done in the hook, because a build may abort on a panic and run no destructor.
pub(super) fn exit_on_panic() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let earlier_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // The lock is held to the end, so another thread that panics waits here and adds nothing to the message.
            let mut pending = for_panic_hook();
            earlier_hook(panic);
            if let Some(reproducer) = pending.take() {
                reproducer.save(&mut io::stderr());
            }
            interrupts::remove_unfinished_file();
            std::process::exit(PANIC_EXIT_CODE);
        }));
    });
}
