//! The names that ops suggest for their results, such as `%c0` or `%cst`.
//!
//! A suggested name is called a *hint*. It must be unique among the names in scope, which are those of its own region
//! and of the regions around it. A hint that is taken gets a suffix from a counter: `%cst`, `%cst_0`, `%cst_1`.
//! [`HintScopes`] is a scoped symbol table for that: a stack of the names in scope, and a hash table over it.
//!
//! The text of all names lies in one string, and a name is a [`Span`] of it, so that no name needs an allocation.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{next_number, slice};
use crate::ir::store::Span;
use crate::ir::{BlockId, Definition, Value};

/// A hint for the result or argument at `position`.
pub(super) struct Suggestion {
    pub(super) position: usize,
    pub(super) name: Span,
}

/// Takes the names that an op suggests for its results, and for the entry arguments of its regions.
pub struct ResultNames<'a> {
    /// The entry block whose arguments are being named, or `None` if the results are. Other hints are ignored.
    pub(super) block: Option<BlockId>,
    pub(super) text: &'a mut String,
    pub(super) suggestions: &'a mut Vec<Suggestion>,
}

impl std::fmt::Debug for ResultNames<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ResultNames").finish_non_exhaustive()
    }
}

impl ResultNames<'_> {
    /// Suggests `name`, without its `%`, for `result`. The results after it share the name until one has its own.
    /// An argument shares its name with no other.
    pub fn suggest(&mut self, result: Value<'_>, name: &str) {
        self.suggest_with(result, |text| text.push_str(name));
    }

    /// Suggests the name that `write` appends to a string, which saves an allocation.
    pub fn suggest_with(&mut self, result: Value<'_>, write: impl FnOnce(&mut String)) {
        let position = match (result.definition(), self.block) {
            (Definition::Result(_, position), None) => position,
            (Definition::Argument(block, position), Some(named)) if block.id() == named => position,
            _ => return,
        };
        let start = self.text.len();
        write(self.text);
        sanitize(self.text, start);
        if self.text.len() > start {
            let name = Span { start: start as u32, len: (self.text.len() - start) as u32 };
            self.suggestions.push(Suggestion { position, name });
        }
    }
}

/// Rewrites the name that starts at `start` and ends `text`, so that it can be read back and cannot clash with a
/// numbered name.
#[inline]
fn sanitize(text: &mut String, start: usize) {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-');
    let name = &text.as_bytes()[start..];
    let looks_numbered = name.strip_prefix(b"arg").unwrap_or(name).first().is_some_and(u8::is_ascii_digit);
    if !looks_numbered && name.iter().copied().all(is_allowed) {
        return;
    }
    let raw = text.split_off(start);
    if looks_numbered {
        text.push('_');
    }
    for byte in raw.bytes() {
        match byte {
            b' ' => text.push('_'),
            _ if is_allowed(byte) => text.push(byte.into()),
            _ => text.push_str(&format!("{byte:X}")),
        }
    }
}

/// The hints that are in scope around an isolated body, as a linked list with one node for each region that has any.
///
/// The body is named later, perhaps on another thread, so it needs a copy. Sibling bodies share the nodes.
pub(super) struct OuterHints {
    names: FxHashSet<Box<str>>,
    outer: Option<Arc<OuterHints>>,
}

/// A name on the stack.
struct NameInScope {
    name: Span,
    /// Its hash, if it is in the hash table.
    hash: Option<u64>,
}

/// The names that one region has added to the stack.
struct Scope {
    /// The length of the stack after the last of them.
    end: usize,
    /// The copy of this scope and those around it, once an isolated body has needed one.
    shared: Option<Arc<OuterHints>>,
}

/// The hints that are in scope at the current region.
#[derive(Default)]
pub(super) struct HintScopes {
    /// Those from outside the store that is being named.
    outer: Option<Arc<OuterHints>>,
    /// Those from within the store, from the oldest to the newest.
    stack: Vec<NameInScope>,
    /// The open regions that have any names, from the outermost.
    scopes: Vec<Scope>,
    /// The names on the stack, each with its hash.
    table: HashTable<(u64, Span)>,
    /// Whether the names with a suffix are in `table`. The counter makes them differ from each other, so they can only
    /// clash with a hint that itself ends like a suffix. They are left out until such a hint is met, which keeps the
    /// table small.
    tracks_suffixed_names: bool,
}

impl HintScopes {
    pub(super) fn new(outer: Option<Arc<OuterHints>>) -> Self {
        Self { outer, ..Self::default() }
    }

    /// The length of the stack, to [`truncate`](Self::truncate) it to later.
    pub(super) fn len(&self) -> usize {
        self.stack.len()
    }

    /// Marks the names since the previous scope as those of one region.
    pub(super) fn end_scope(&mut self) {
        if self.stack.len() > self.scopes.last().map_or(0, |scope| scope.end) {
            self.scopes.push(Scope { end: self.stack.len(), shared: None });
        }
    }

    /// Takes all but the oldest `length` names out of scope.
    pub(super) fn truncate(&mut self, length: usize) {
        for NameInScope { name, hash } in self.stack.drain(length..) {
            if let Some(hash) = hash
                && let Ok(entry) = self.table.find_entry(hash, |(_, other)| other.start == name.start)
            {
                entry.remove();
            }
        }
        while self.scopes.last().is_some_and(|scope| scope.end > length) {
            self.scopes.pop();
        }
    }

    /// All names in scope, for an isolated body to avoid. Each scope is copied at most once.
    pub(super) fn share(&mut self, text: &str) -> Option<Arc<OuterHints>> {
        let mut first_unshared = 0;
        let mut start = 0;
        let mut outer = self.outer.clone();
        if let Some(last_shared) = self.scopes.iter().rposition(|scope| scope.shared.is_some()) {
            first_unshared = last_shared + 1;
            start = self.scopes[last_shared].end;
            outer = self.scopes[last_shared].shared.clone();
        }
        for scope in &mut self.scopes[first_unshared..] {
            let names = self.stack[start..scope.end].iter().map(|entry| slice(text, entry.name).into()).collect();
            outer = Some(Arc::new(OuterHints { names, outer }));
            scope.shared = outer.clone();
            start = scope.end;
        }
        outer
    }

    /// Brings a name for `hint` into scope: the hint itself if it is free, and otherwise the hint with a suffix from
    /// the counter.
    pub(super) fn add_unique(&mut self, text: &mut String, hint: Span, next_suffix: &mut u32) -> Span {
        if !self.tracks_suffixed_names && may_end_in_suffix(slice(text, hint)) {
            self.track_suffixed_names(text);
        }
        let mut candidate = hint;
        loop {
            let name = slice(text, candidate);
            let has_suffix = candidate.len != hint.len;
            let hash = if has_suffix && !self.tracks_suffixed_names { None } else { Some(hash_of(name)) };
            let is_taken = hash.is_some_and(|hash| self.is_in_table(text, name, hash)) || self.is_taken_outside(name);
            if !is_taken {
                if let Some(hash) = hash {
                    insert_name(&mut self.table, hash, candidate);
                }
                self.stack.push(NameInScope { name: candidate, hash });
                return candidate;
            }
            // The suffix is appended to `text`. If the candidate is not at the end of that, the hint is first copied
            // there.
            if (candidate.start + candidate.len) as usize != text.len() {
                candidate.start = text.len() as u32;
                text.extend_from_within(hint.start as usize..(hint.start + hint.len) as usize);
            }
            text.truncate((candidate.start + hint.len) as usize);
            text.push('_');
            text.push_str(itoa::Buffer::new().format(next_number(next_suffix)));
            candidate.len = text.len() as u32 - candidate.start;
        }
    }

    /// Adds the names with a suffix to the table, and keeps doing so from now on.
    fn track_suffixed_names(&mut self, text: &str) {
        self.tracks_suffixed_names = true;
        for entry in self.stack.iter_mut().filter(|entry| entry.hash.is_none()) {
            let hash = hash_of(slice(text, entry.name));
            entry.hash = Some(hash);
            insert_name(&mut self.table, hash, entry.name);
        }
    }

    #[inline]
    fn is_in_table(&self, text: &str, name: &str, hash: u64) -> bool {
        self.table.find(hash, |&(other_hash, other)| other_hash == hash && slice(text, other) == name).is_some()
    }

    #[inline]
    fn is_taken_outside(&self, name: &str) -> bool {
        let mut scopes = std::iter::successors(self.outer.as_deref(), |scope| scope.outer.as_deref());
        scopes.any(|scope| scope.names.contains(name))
    }
}

#[inline]
fn hash_of(name: &str) -> u64 {
    FxBuildHasher.hash_one(name.as_bytes())
}

#[inline]
fn insert_name(table: &mut HashTable<(u64, Span)>, hash: u64, name: Span) {
    table.insert_unique(hash, (hash, name), |&(hash, _)| hash);
}

/// Whether `name` ends in `_` and any number of digits.
#[inline]
fn may_end_in_suffix(name: &str) -> bool {
    name.bytes().rfind(|byte| !byte.is_ascii_digit()) == Some(b'_')
}
