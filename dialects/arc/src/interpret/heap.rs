//! The memory of a program that is being interpreted: objects, stack slots and globals.
//!
//! It is there to catch mistakes in counting. An object is known by a number that is never used again, and a freed
//! object stays in the table, with the places where it was allocated and freed. So each use after free and each double
//! free is a trap, and each object that is not freed at the end is reported as a leak.

use std::collections::BTreeMap;
use std::fmt;

use isogloss_ir::{Diagnostic, Diagnostics, Location, OpId, Type, Verdict, counted};
use isogloss_passes::interpreter::{Activation, Datum, Function, State, Trap};
use rustc_hash::FxHashMap;

/// How many leaks are reported one by one.
const LEAKS_SHOWN: usize = 10;

/// An `!arc.ref`: the number of an object, or null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reference(pub(super) Option<usize>);

/// A piece of memory that holds words. A slot is known by the call that it belongs to, and by its op.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Object(Reference),
    Slot(Activation, OpId),
    Global(OpId),
}

/// An `!arc.address`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address {
    pub(super) place: Place,
    pub(super) word: i64,
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(number) => write!(f, "object #{number}"),
            None => f.write_str("null"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Object(object) => write!(f, "word {} of {object}", self.word),
            Place::Slot(..) => write!(f, "word {} of a stack slot", self.word),
            Place::Global(_) => write!(f, "word {} of a global", self.word),
        }
    }
}

/// The contents of a [`Place`]. Only the words that were written take room, so a huge allocation costs nothing.
struct Words {
    size: i32,
    written: BTreeMap<i64, Word>,
}

/// A word that was written. It can be read only with the same type.
struct Word {
    ty: Type,
    datum: Datum,
}

impl Words {
    fn new(size: i32) -> Self {
        Self { size, written: BTreeMap::new() }
    }
}

enum Stage {
    Alive {
        destructor: Option<Function>,
    },
    /// Its destructor is running. That may retain and release the object without destroying it again.
    Dying,
    Freed {
        release: Location,
    },
}

struct Object {
    count: i64,
    stage: Stage,
    words: Words,
    allocation: Location,
}

/// What remains to be done after a release.
pub(super) enum Released {
    Nothing,
    /// The last reference went, and this destructor is to run before the object is freed.
    Destroy(Option<Function>),
}

#[derive(Default)]
pub(super) struct Heap {
    /// All objects that were ever allocated, by their numbers.
    objects: Vec<Object>,
    /// The calls that have slots, the latest last.
    frames: Vec<Activation>,
    slots: FxHashMap<Activation, FxHashMap<OpId, Words>>,
    globals: FxHashMap<OpId, Words>,
}

impl Heap {
    pub(super) fn allocate(&mut self, size: i32, destructor: Option<Function>, allocation: Location) -> Reference {
        self.objects.push(Object { count: 1, stage: Stage::Alive { destructor }, words: Words::new(size), allocation });
        Reference(Some(self.objects.len() - 1))
    }

    /// The object `number`. If it has been freed, the trap says that the op does `action` to it, which is a `fault`.
    fn live(&mut self, number: usize, action: &str, fault: &str) -> Result<&mut Object, Trap> {
        let foreign = || Trap::undefined(format_args!("{action} an object of another machine"));
        let object = self.objects.get_mut(number).ok_or_else(foreign)?;
        if let Stage::Freed { release } = &object.stage {
            let trap = Trap::undefined(format_args!("{action} object #{number} after it was freed: a {fault}"));
            return Err(trap
                .with_note(release.clone(), "it was freed here")
                .with_note(object.allocation.clone(), "it was allocated here"));
        }
        Ok(object)
    }

    /// The count of an object that must not have been freed, and 0 for null.
    pub(super) fn count(&mut self, reference: Reference) -> Result<i64, Trap> {
        let Some(number) = reference.0 else { return Ok(0) };
        Ok(self.live(number, "uses", "use after free")?.count)
    }

    pub(super) fn retain(&mut self, reference: Reference, count: i32) -> Result<(), Trap> {
        if let Some(number) = reference.0 {
            let object = self.live(number, "retains", "use after free")?;
            object.count = object.count.saturating_add(count.into());
        }
        Ok(())
    }

    pub(super) fn release(&mut self, reference: Reference, count: i32) -> Result<Released, Trap> {
        let Some(number) = reference.0 else { return Ok(Released::Nothing) };
        let object = self.live(number, "releases", "double free")?;
        if object.count < count.into() {
            let left = counted(object.count as usize, "reference");
            let trap = Trap::undefined(format_args!("releases {reference} by {count} with {left} left: a double free"));
            return Err(trap.with_note(object.allocation.clone(), "it was allocated here"));
        }
        object.count -= i64::from(count);
        match &mut object.stage {
            Stage::Alive { destructor } if object.count == 0 => {
                let destructor = destructor.take();
                object.stage = Stage::Dying;
                Ok(Released::Destroy(destructor))
            }
            _ => Ok(Released::Nothing),
        }
    }

    pub(super) fn free(&mut self, reference: Reference, release: Location) {
        if let Some(object) = reference.0.and_then(|number| self.objects.get_mut(number)) {
            object.stage = Stage::Freed { release };
            object.words = Words::new(0);
        }
    }

    /// The latest call that has slots.
    pub(super) fn last_frame(&self) -> Option<Activation> {
        self.frames.last().copied()
    }

    pub(super) fn drop_last_frame(&mut self) {
        if let Some(call) = self.frames.pop() {
            self.slots.remove(&call);
        }
    }

    /// Makes the slot of `op` in `call`. If the op has run before in that call, the slot is unwritten again.
    pub(super) fn open_slot(&mut self, call: Activation, op: OpId, size: i32) {
        if self.last_frame() != Some(call) {
            self.frames.push(call);
        }
        self.slots.entry(call).or_default().insert(op, Words::new(size));
    }

    pub(super) fn open_global(&mut self, op: OpId, size: i32) {
        self.globals.entry(op).or_insert_with(|| Words::new(size));
    }

    /// The memory that `address` points into, or a trap if the address is dangling or out of bounds.
    fn words(&mut self, address: Address, action: &str) -> Result<&mut Words, Trap> {
        let words = match address.place {
            Place::Object(Reference(Some(number))) => Some(&mut self.live(number, action, "use after free")?.words),
            Place::Object(Reference(None)) => None,
            Place::Slot(call, op) => self.slots.get_mut(&call).and_then(|slots| slots.get_mut(&op)),
            Place::Global(op) => self.globals.get_mut(&op),
        };
        match words {
            Some(words) if address.word < words.size.into() => Ok(words),
            Some(Words { size, .. }) => {
                Err(Trap::undefined(format_args!("{action} {address}, which has {}", counted(*size as usize, "word"))))
            }
            None => Err(Trap::undefined(format_args!("{action} {address}"))),
        }
    }

    /// The word at `address`, or `None` if nothing was written there.
    pub(super) fn read(&mut self, address: Address, ty: Type) -> Result<Option<Datum>, Trap> {
        let Some(word) = self.words(address, "reads")?.written.get(&address.word) else { return Ok(None) };
        if word.ty != ty {
            return Err(Trap::undefined(format_args!("reads {address} as a '{ty}', though it holds a '{}'", word.ty)));
        }
        Ok(Some(word.datum.clone()))
    }

    pub(super) fn write(&mut self, address: Address, ty: Type, datum: Datum) -> Result<(), Trap> {
        self.words(address, "writes")?.written.insert(address.word, Word { ty, datum });
        Ok(())
    }
}

impl State for Heap {
    /// Reports the objects that were never freed.
    fn finish(&mut self) -> Verdict {
        let mut leaks = self.objects.iter().enumerate().filter(|(_, it)| !matches!(it.stage, Stage::Freed { .. }));
        let mut errors = Diagnostics::new();
        for (number, object) in leaks.by_ref().take(LEAKS_SHOWN) {
            let left = counted(object.count as usize, "reference");
            let message = format!("object #{number}, which is allocated here, ends with {left}: a leak");
            errors.push(Diagnostic::error(object.allocation.clone(), message));
        }
        if let Some((_, next)) = leaks.next() {
            let message = format!("{} more, from this one on", counted(leaks.count() + 1, "leak"));
            errors.push(Diagnostic::error(next.allocation.clone(), message));
        }
        errors.into_verdict()
    }
}
