//! The thread-local globals of modules that the system's loader knows nothing of.
//!
//! The first values of all such globals of a module lie side by side, and form its *template*. A thread gets a copy of that
//! when it first asks for one of them. The copy is freed when the thread ends, or after the module is gone.
//!
//! C++ and Rust also register destructors for such globals. Those of a thread run when it ends, or when it drops the
//! module. If another thread has dropped the module by then, they are forgotten, since their code is gone.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::native;

/// What a thread knows of a module, which it may outlive. Its address tells the module from all others.
#[derive(Default)]
struct Presence {
    is_gone: AtomicBool,
    /// It is read while a destructor runs, and written before the code is freed.
    code: RwLock<()>,
}

impl Presence {
    fn is_loaded(&self) -> bool {
        !self.is_gone.load(Ordering::Acquire)
    }
}

pub(super) struct Template {
    /// The address at which the module has it.
    start: usize,
    alignment: usize,
    /// They are known only once the module is relocated, and that needs the address of this struct.
    pub(super) bytes: OnceLock<Vec<u8>>,
    presence: Arc<Presence>,
}

/// One thread's copy of a template.
struct Copy {
    module: Arc<Presence>,
    start: usize,
    _memory: Vec<u8>,
}

/// The code of a module that destroys a thread-local object.
type Destroy = extern "C" fn(object: usize);

struct Destructor {
    module: Arc<Presence>,
    destroy: Destroy,
    object: usize,
}

/// Runs the destructors of its thread when it is dropped.
struct ThreadEnd;

// Rust must not drop the two lists. Exit handlers and the destructors of POSIX's keys run later than that, and may still use
// thread-local globals.
thread_local! {
    static COPIES: ManuallyDrop<RefCell<Vec<Copy>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    static DESTRUCTORS: ManuallyDrop<RefCell<Vec<Destructor>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    static THREAD_END: ThreadEnd = const { ThreadEnd };
}

impl Template {
    pub(super) fn new(start: usize, alignment: usize) -> Self {
        Self { start, alignment, bytes: OnceLock::new(), presence: Arc::default() }
    }

    fn copy(&self) -> Copy {
        let bytes = self.bytes.get().expect("no code runs before it is relocated");
        let mut memory = vec![0; bytes.len() + self.alignment];
        let padding = memory.as_ptr().addr().wrapping_neg() % self.alignment;
        memory[padding..padding + bytes.len()].copy_from_slice(bytes);
        let start = memory.as_mut_ptr().expose_provenance() + padding;
        Copy { module: Arc::clone(&self.presence), start, _memory: memory }
    }

    /// Runs this thread's destructors for the module.
    pub(super) fn destroy_own_objects(&self) {
        run_destructors(|destructor| Arc::ptr_eq(&destructor.module, &self.presence));
    }

    /// Waits for the destructors that other threads are running, and lets no more of them start.
    pub(super) fn mark_unloaded(&self) {
        let _code = self.presence.code.write().unwrap_or_else(PoisonError::into_inner);
        self.presence.is_gone.store(true, Ordering::Release);
    }
}

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        run_destructors(|_| true);
    }
}

/// Runs the destructors of this thread that are wanted, from the newest to the oldest. Each may add more.
fn run_destructors(is_wanted: impl Fn(&Destructor) -> bool) {
    let take_newest = |list: &mut Vec<Destructor>| list.iter().rposition(&is_wanted).map(|newest| list.remove(newest));
    while let Some(Destructor { module, destroy, object }) = DESTRUCTORS.with(|it| take_newest(&mut it.borrow_mut())) {
        let _code = module.code.read().unwrap_or_else(PoisonError::into_inner);
        if module.is_loaded() {
            destroy(object);
        }
    }
}

/// Frees all that this thread has of any module. It is the last thing that the thread does.
pub(super) fn free_all() {
    drop(COPIES.with(|copies| copies.take()));
    drop(DESTRUCTORS.with(|destructors| destructors.take()));
}

/// The address of this thread's copy of the global whose first value is at `initial`. Compiled code calls it.
pub(super) extern "C" fn thread_address(template: &Template, initial: usize) -> usize {
    COPIES.with(|copies| {
        let mut copies = copies.borrow_mut();
        let known = copies.iter().find(|copy| Arc::ptr_eq(&copy.module, &template.presence));
        let start = known.map(|copy| copy.start).unwrap_or_else(|| {
            native::free_at_thread_end();
            copies.retain(|copy| copy.module.is_loaded());
            copies.push(template.copy());
            copies[copies.len() - 1].start
        });
        start + (initial - template.start)
    })
}

/// Does for the module of `template` what `__cxa_thread_atexit` does for a library. Compiled code calls it.
pub(super) extern "C" fn at_thread_exit(template: &Template, destroy: Destroy, object: usize) -> i32 {
    native::free_at_thread_end();
    // The first use has it dropped at the end of the thread. If that has begun, its loop finds the new entry.
    let _ = THREAD_END.try_with(|_| ());
    DESTRUCTORS.with(|destructors| {
        let mut destructors = destructors.borrow_mut();
        destructors.retain(|destructor| destructor.module.is_loaded());
        destructors.push(Destructor { module: Arc::clone(&template.presence), destroy, object });
    });
    0
}
