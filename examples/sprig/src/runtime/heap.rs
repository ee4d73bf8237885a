//! A generational, copying collector.
//!
//! Compiled code makes objects in the *nursery* by advancing a pointer. When that is full, a *minor* collection copies the
//! objects that are still reachable to the end of the *old space*. When that has no room for them, a *major* collection copies
//! all reachable objects into a new old space, which may then grow to twice their size. Both copy breadth first, with the copies
//! as the queue (Cheney, "A Nonrecursive List Compacting Algorithm", 1970), so their cost is that of the survivors and roots.
//!
//! A minor collection does not search the old space. Its invariant is that an old object which points into the nursery is
//! *remembered*. All other old objects are *watched*: a bit in their header makes the write barrier call [`Heap::remember`].

use std::ops::Range;

/// A word of an object: a header, a number, or an address.
pub(super) type Word = usize;

const WORD_BYTES: usize = size_of::<Word>();
const NURSERY_WORDS: usize = (8 << 20) / WORD_BYTES;
/// A larger object starts in the old space, which spares copying it.
const LARGE_WORDS: usize = NURSERY_WORDS / 8;

/// Under stress small sizes count as large, and major collections are frequent, so that short programs meet both.
const STRESS_LARGE_WORDS: usize = 16;
const STRESS_MINORS_PER_MAJOR: u64 = 7;
/// Under stress this overwrites the objects that have moved or died, so that a stale pointer does not work by luck.
const POISON: u8 = 0xdb;

/// How the collector of a run behaves.
#[derive(Clone, Copy, Debug)]
pub struct HeapOptions {
    /// Whether it collects at every allocation. That is slow, and shows a missing root or barrier at once.
    pub stress: bool,
    /// How many bytes of reachable objects a major collection may find.
    pub limit: usize,
}

impl Default for HeapOptions {
    fn default() -> Self {
        Self { stress: false, limit: 4 << 30 }
    }
}

/// What the collector has done in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Collections of the nursery alone.
    pub minor: u64,
    /// Collections of the whole heap.
    pub major: u64,
}

/// The first word of an object.
///
/// | Bits | Meaning |
/// |---|---|
/// | 32 to 63 | The words of the object, with the header |
/// | 2 to 31 | How many of the words after the header are scanned |
/// | 1 | The object is watched. |
/// | 0 | The object has moved, and the other bits are its new address instead. |
#[derive(Clone, Copy)]
pub(super) struct Header(pub(super) Word);

impl Header {
    const MOVED: Word = 1;
    const WATCHED: Word = 2;

    fn words(self) -> usize {
        self.0 >> 32
    }

    fn scanned_words(self) -> usize {
        (self.0 as u32 >> 2) as usize
    }

    fn new_address(self) -> Option<Word> {
        (self.0 & Self::MOVED != 0).then_some(self.0 & !Self::MOVED)
    }
}

/// The start of a frame, as isogloss lays it out. The slots follow.
#[repr(C)]
pub(super) struct Frame {
    slots_times_4: usize,
    previous: *mut Frame,
}

/// The words that compiled code may allocate by itself. They are zeros.
#[repr(C)]
pub(super) struct FreeRange {
    next: *mut Word,
    limit: *mut Word,
}

/// Memory that is filled with objects from its start.
#[derive(Default)]
struct Space {
    /// Only its capacity is used. The system provides no page of that until it is written.
    memory: Vec<Word>,
    used: usize,
    /// How many words may be used before the next collection.
    limit: usize,
}

impl Space {
    fn new(words: usize) -> Option<Self> {
        let mut memory = Vec::new();
        memory.try_reserve_exact(words).ok()?;
        Some(Self { memory, used: 0, limit: words })
    }

    fn room(&self) -> usize {
        self.limit - self.used
    }

    fn at(&mut self, position: usize) -> *mut Word {
        self.memory.as_mut_ptr().wrapping_add(position)
    }

    /// The addresses of its objects.
    fn addresses(&mut self) -> Range<Word> {
        self.at(0).expose_provenance()..self.at(self.used).addr()
    }

    fn take(&mut self, words: usize) -> *mut Word {
        assert!(words <= self.room(), "room is made before it is taken");
        self.used += words;
        self.at(self.used - words)
    }

    /// Forgets its objects, and overwrites each of their bytes.
    fn clear(&mut self, byte: u8) {
        // SAFETY: the used words are within the capacity.
        unsafe { self.at(0).write_bytes(byte, self.used) };
        self.used = 0;
    }
}

pub(super) struct Heap {
    options: HeapOptions,
    nursery: Space,
    old: Space,
    remembered: Vec<Word>,
    statistics: Statistics,
}

impl Heap {
    /// The spaces are made by the first allocation, where a failure can be reported.
    pub(super) fn new(options: HeapOptions) -> Self {
        let (nursery, old, remembered, statistics) = Default::default();
        Self { options, nursery, old, remembered, statistics }
    }

    pub(super) fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// Records that the old `object` may point into the nursery.
    ///
    /// # Safety
    ///
    /// `object` is the start of an object in the old space.
    pub(super) unsafe fn remember(&mut self, object: *mut Word) {
        unsafe { *object &= !Header::WATCHED };
        self.remembered.push(object.expose_provenance());
    }

    /// Collects, makes an object of zeros, and gives compiled code a new `free` range. It fails if the heap cannot grow.
    ///
    /// # Safety
    ///
    /// `free` is what is left of the range that was given last, and `frames` lead to each object that is still needed.
    pub(super) unsafe fn allocate(
        &mut self,
        free: &mut FreeRange,
        frames: *mut Frame,
        header: Header,
    ) -> Option<*mut Word> {
        if !free.next.is_null() {
            self.nursery.used = (free.next.addr() - self.nursery.at(0).addr()) / WORD_BYTES;
        }
        let words = header.words();
        let is_large = words > if self.options.stress { STRESS_LARGE_WORDS } else { LARGE_WORDS };
        let root_words = unsafe { self.collect(frames, if is_large { words } else { 0 })? };
        self.empty_nursery(root_words)?;

        let object = if is_large { self.old.take(words) } else { self.nursery.take(words) };
        // SAFETY: the words have just been taken.
        unsafe {
            object.write_bytes(0, words);
            object.write(header.0);
        }
        if is_large {
            // The compiler removes the barriers on a new object, so this one has to be remembered from the start.
            self.remembered.push(object.expose_provenance());
        }
        free.next = self.nursery.at(self.nursery.used);
        free.limit = if self.options.stress { free.next } else { self.nursery.at(self.nursery.limit) };
        Some(object)
    }

    /// Moves the reachable objects out of the nursery, and leaves room for `wanted` words in the old space. It returns how
    /// many words of roots it has scanned.
    unsafe fn collect(&mut self, frames: *mut Frame, wanted: usize) -> Option<usize> {
        let Statistics { minor, major } = self.statistics;
        let is_major_due = self.options.stress && minor >= major * STRESS_MINORS_PER_MAJOR;
        if self.nursery.used + wanted <= self.old.room() && !is_major_due {
            // The first allocation comes here only to get a nursery.
            self.statistics.minor += u64::from(self.nursery.limit > 0);
            let mut copier = Copier::new([self.nursery.addresses(), 0..0], &mut self.old);
            return Some(unsafe { copier.copy_reachable(frames, self.remembered.drain(..)) });
        }

        self.statistics.major += 1;
        let limit_for = |survivors: usize| 2 * survivors + wanted + 2 * NURSERY_WORDS;
        let mut new = Space::new(limit_for(self.nursery.used + self.old.used))?;
        self.remembered.clear();
        let mut copier = Copier::new([self.nursery.addresses(), self.old.addresses()], &mut new);
        let root_words = unsafe { copier.copy_reachable(frames, []) };
        new.limit = limit_for(new.used);
        if self.options.stress {
            self.old.clear(POISON);
        }
        self.old = new;
        (self.old.used + wanted <= self.options.limit / WORD_BYTES).then_some(root_words)
    }

    /// Each collection scans all roots. So the nursery grows with them, or a deep stack or a large array of pointers would
    /// make the time quadratic.
    fn empty_nursery(&mut self, root_words: usize) -> Option<()> {
        if self.nursery.limit < NURSERY_WORDS.max(root_words) {
            self.nursery = Space::new(NURSERY_WORDS.max(2 * root_words))?;
            // Under stress, compiled code gets no range of zeros.
            self.nursery.used = if self.options.stress { 0 } else { self.nursery.limit };
        }
        self.nursery.clear(if self.options.stress { POISON } else { 0 });
        Some(())
    }
}

/// One collection. The space that it copies to has room for all objects in those that it copies from.
struct Copier<'s> {
    from: [Range<Word>; 2],
    to: &'s mut Space,
}

impl<'s> Copier<'s> {
    fn new(from: [Range<Word>; 2], to: &'s mut Space) -> Self {
        Self { from, to }
    }

    /// Copies all that the frames and the remembered objects lead to, and returns how many words those two have.
    unsafe fn copy_reachable(&mut self, mut frame: *mut Frame, remembered: impl IntoIterator<Item = Word>) -> usize {
        let mut first_unscanned = self.to.used;
        let mut root_words = 0;
        // SAFETY: a frame has as many slots as it says, and an object as many words.
        unsafe {
            while !frame.is_null() {
                let slots = (*frame).slots_times_4 / 4;
                self.update(frame.add(1).cast(), slots);
                root_words += size_of::<Frame>() / WORD_BYTES + slots;
                frame = (*frame).previous;
            }
            for address in remembered {
                root_words += self.scan(std::ptr::with_exposed_provenance_mut(address)).scanned_words();
            }
            while first_unscanned < self.to.used {
                let copy = self.to.at(first_unscanned);
                first_unscanned += self.scan(copy).words();
            }
        }
        root_words
    }

    /// Updates the pointers in an old object. None then points into the nursery, so the object is watched again.
    unsafe fn scan(&mut self, object: *mut Word) -> Header {
        unsafe {
            let header = Header(*object);
            *object |= Header::WATCHED;
            self.update(object.add(1), header.scanned_words());
            header
        }
    }

    /// Of `count` words, makes those that point into a collected space point to the copies of their objects.
    unsafe fn update(&mut self, words: *mut Word, count: usize) {
        for position in 0..count {
            unsafe {
                let word = words.add(position);
                if self.from[0].contains(&*word) || self.from[1].contains(&*word) {
                    *word = self.copy(std::ptr::with_exposed_provenance_mut(*word));
                }
            }
        }
    }

    /// The address of the copy of `object`, which is made now unless it has one.
    unsafe fn copy(&mut self, object: *mut Word) -> Word {
        unsafe {
            let header = Header(*object);
            if let Some(address) = header.new_address() {
                return address;
            }
            let copy = self.to.take(header.words());
            copy.copy_from_nonoverlapping(object, header.words());
            *object = copy.expose_provenance() | Header::MOVED;
            copy.addr()
        }
    }
}
