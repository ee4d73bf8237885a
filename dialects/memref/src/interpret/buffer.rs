//! The memory behind memrefs in the interpreter.
//!
//! A buffer is a row of cells that each hold one [`Datum`], so it can hold the values of any dialect. The cells are kept
//! in pages that are made when they are first written. So a buffer takes memory only as far as it is used, and the
//! initial value of a global is never expanded.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use isogloss_ir::Location;
use isogloss_ir::attributes::DenseElements;
use isogloss_passes::interpreter::{Activation, Datum, Machine, Trap};
use rustc_hash::FxHashMap;

const PAGE_SIZE: u64 = 256;

/// Whether a `memref.alloca_scope` has ended. All buffers of one run of its body share one.
#[derive(Clone, Debug, Default)]
pub(super) struct ScopeEnd(Arc<AtomicBool>);

impl ScopeEnd {
    pub(super) fn reach(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_reached(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Where a buffer lives, and so for how long.
#[derive(Debug)]
pub(super) enum Storage {
    Heap,
    Stack { call: Activation, scope: Option<ScopeEnd> },
    Global { initial: Option<DenseElements>, is_constant: bool },
}

#[derive(Debug)]
pub(super) struct Buffer {
    length: u64,
    storage: Storage,
    /// The op that made it. That is unknown if the host did.
    origin: Location,
    freed_at: OnceLock<Location>,
    /// The address that the program has been told.
    pub(super) address: OnceLock<i64>,
    /// A cell is `None` while it has no value.
    pages: Mutex<FxHashMap<u64, Box<[Option<Datum>]>>>,
}

impl Buffer {
    pub(super) fn new(length: u64, storage: Storage, origin: Location) -> Arc<Self> {
        Arc::new(Self {
            length,
            storage,
            origin,
            freed_at: OnceLock::new(),
            address: OnceLock::new(),
            pages: Mutex::default(),
        })
    }

    pub(super) fn len(&self) -> u64 {
        self.length
    }

    /// `trap` with a note on where the buffer comes from.
    pub(super) fn explain(&self, trap: Trap) -> Trap {
        if self.origin == Location::UNKNOWN {
            trap
        } else {
            trap.with_note(self.origin.clone(), "the buffer is made here")
        }
    }

    /// Checks that the buffer is still there. `verb` says what the op does to it, such as `reads`.
    pub(super) fn check_alive(&self, machine: &Machine<'_>, verb: &str) -> Result<(), Trap> {
        if let Some(place) = self.freed_at.get() {
            let trap = Trap::undefined(format_args!("{verb} a buffer after its dealloc"));
            return Err(self.explain(trap.with_note(place.clone(), "it is freed here")));
        }
        let ended = match &self.storage {
            Storage::Stack { call, .. } if !machine.is_active(*call) => "its function has returned",
            Storage::Stack { scope: Some(scope), .. } if scope.is_reached() => "its scope has ended",
            _ => return Ok(()),
        };
        Err(self.explain(Trap::undefined(format_args!("{verb} a buffer on the stack after {ended}"))))
    }

    pub(super) fn check_writable(&self, machine: &Machine<'_>) -> Result<(), Trap> {
        if let Storage::Global { is_constant: true, .. } = self.storage {
            return Err(self.explain(Trap::undefined("writes a constant global")));
        }
        self.check_alive(machine, "writes")
    }

    pub(super) fn free(&self, place: &Location) -> Result<(), Trap> {
        let trap = match (&self.storage, self.freed_at.get()) {
            (Storage::Stack { .. }, _) => Trap::undefined("frees a buffer on the stack"),
            (Storage::Global { .. }, _) => Trap::undefined("frees a global"),
            (Storage::Heap, Some(first)) => {
                Trap::undefined("frees a buffer twice").with_note(first.clone(), "it is first freed here")
            }
            (Storage::Heap, None) => {
                self.freed_at.get_or_init(|| place.clone());
                *self.pages() = FxHashMap::default();
                return Ok(());
            }
        };
        Err(self.explain(trap))
    }

    fn pages(&self) -> MutexGuard<'_, FxHashMap<u64, Box<[Option<Datum>]>>> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn initial_cell(&self, position: u64) -> Option<Datum> {
        let Storage::Global { initial: Some(elements), .. } = &self.storage else { return None };
        Datum::from_attribute(&elements.scalar(usize::try_from(position).ok()?)?)
    }

    /// The cell at `position`, which is less than the length.
    pub(super) fn get(&self, position: u64) -> Option<Datum> {
        match self.pages().get(&(position / PAGE_SIZE)) {
            Some(page) => page[(position % PAGE_SIZE) as usize].clone(),
            None => self.initial_cell(position),
        }
    }

    /// Sets the cell at `position`, which is less than the length.
    pub(super) fn set(&self, position: u64, cell: Option<Datum>) {
        let start = position - position % PAGE_SIZE;
        let new_page = || (start..self.length.min(start + PAGE_SIZE)).map(|at| self.initial_cell(at)).collect();
        self.pages().entry(position / PAGE_SIZE).or_insert_with(new_page)[(position - start) as usize] = cell;
    }
}
