//! The thread-local globals of modules that the system's loader knows nothing of.
//!
//! The first values of all such globals of a module lie side by side, and form its *template*. A thread gets a copy of that
//! when it first asks for one of them. The copy is freed when the thread ends, or after the module is gone.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock, Weak};

pub(super) struct Template {
    /// The address at which the module has it.
    start: usize,
    alignment: usize,
    /// They are known only once the module is relocated, and that needs the address of this struct.
    pub(super) bytes: OnceLock<Vec<u8>>,
    /// It tells this template from all others, and whether it still exists.
    identity: Arc<()>,
}

/// One thread's copy of a template.
struct Copy {
    template: Weak<()>,
    start: usize,
    _memory: Vec<u8>,
}

thread_local! {
    static COPIES: RefCell<Vec<Copy>> = const { RefCell::new(Vec::new()) };
}

impl Template {
    pub(super) fn new(start: usize, alignment: usize) -> Self {
        Self { start, alignment, bytes: OnceLock::new(), identity: Arc::new(()) }
    }

    fn copy(&self) -> Copy {
        let bytes = self.bytes.get().expect("no code runs before it is relocated");
        let mut memory = vec![0; bytes.len() + self.alignment];
        let padding = memory.as_ptr().addr().wrapping_neg() % self.alignment;
        memory[padding..padding + bytes.len()].copy_from_slice(bytes);
        let start = memory.as_mut_ptr().expose_provenance() + padding;
        Copy { template: Arc::downgrade(&self.identity), start, _memory: memory }
    }
}

/// The address of this thread's copy of the global whose first value is at `initial`. Compiled code calls it.
pub(super) extern "C" fn thread_address(template: &Template, initial: usize) -> usize {
    COPIES.with_borrow_mut(|copies| {
        let known = copies.iter().find(|copy| copy.template.as_ptr() == Arc::as_ptr(&template.identity));
        let start = known.map(|copy| copy.start).unwrap_or_else(|| {
            copies.retain(|copy| copy.template.strong_count() > 0);
            copies.push(template.copy());
            copies[copies.len() - 1].start
        });
        start + (initial - template.start)
    })
}
