//! The names of values and blocks.
//!
//! MLIR names a region, then the regions in it from the last to the first. In the custom form each of those counts on
//! from its parent; in the generic form no number is used twice in a file.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use smallvec::SmallVec;

use super::file::FileState;
use super::{Print, Printer};
use crate::definitions::define::NamesHook;
use crate::ir::id::{ByStamp, Stamp};
use crate::ir::store::{BODY, NONE, Span, Store, some};
use crate::ir::{Block, Home, Op, Region, Value};

#[derive(Clone, Copy)]
enum Base {
    Unknown,
    Number(u32),
    Argument(u32),
    /// A stretch of `Names::text`.
    Hint(Span),
}

#[derive(Clone, Copy)]
struct Name {
    base: Base,
    /// Its position among the results that share the name; `NONE` if it has the name alone.
    member: u32,
}

/// How many plain numbers and how many `%arg` numbers are taken.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    values: u32,
    arguments: u32,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        *self = Self { values: self.values + more.values, arguments: self.arguments + more.arguments };
    }
}

/// The suggested names that are taken around an isolated body.
struct Inherited {
    names: FxHashSet<Box<str>>,
    outer: Option<Arc<Inherited>>,
}

/// Where the naming of a region starts.
#[derive(Clone, Default)]
pub(super) struct Start {
    counts: Counts,
    conflicts: u32,
    inherited: Option<Arc<Inherited>>,
}

/// The names in one store.
pub(super) struct Names {
    stamp: Stamp,
    values: Vec<Name>,
    blocks: SmallVec<[u32; 4]>,
    text: String,
    pub(super) bodies: ByStamp<Start>,
}

/// Takes the names that an op suggests for its results.
pub struct ResultNames<'a> {
    text: &'a mut String,
    /// The position of each named result, and its name in `text`.
    named: &'a mut Vec<(usize, Span)>,
}

impl std::fmt::Debug for ResultNames<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ResultNames").finish_non_exhaustive()
    }
}

impl ResultNames<'_> {
    /// Suggests `name`, without its `%`, for `result`. The results after it share the name until one has its own.
    pub fn suggest(&mut self, result: Value<'_>, name: &str) {
        self.suggest_with(result, |text| text.push_str(name));
    }

    /// Suggests the name that `write` appends to a string, which spares an allocation.
    pub fn suggest_with(&mut self, result: Value<'_>, write: impl FnOnce(&mut String)) {
        let crate::ir::Definition::Result(_, position) = result.definition() else { return };
        let start = self.text.len();
        write(self.text);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-');
        let name = &self.text.as_bytes()[start..];
        // These would be taken for names that are counted.
        let looks_counted = name.strip_prefix(b"arg").unwrap_or(name).first().is_some_and(u8::is_ascii_digit);
        if looks_counted || !name.iter().copied().all(is_plain) {
            let raw = self.text.split_off(start);
            self.text.extend(looks_counted.then_some('_'));
            for byte in raw.bytes() {
                match byte {
                    b' ' => self.text.push('_'),
                    _ if is_plain(byte) => self.text.push(byte.into()),
                    _ => self.text.push_str(&format!("{byte:X}")),
                }
            }
        }
        if self.text.len() > start {
            self.named.push((position, Span { start: start as u32, len: (self.text.len() - start) as u32 }));
        }
    }
}

fn slice(text: &str, span: Span) -> &str {
    &text[span.start as usize..][..span.len as usize]
}

struct Namer<'a> {
    file: &'a FileState,
    names: Names,
    at: Start,
    /// The suggested names in scope, from the oldest, each with its hash if it is in `taken`.
    history: Vec<(Option<u64>, Span)>,
    /// A name with a counter can only clash with a hint that looks like one, so it is left out until one is met.
    taken: HashTable<(u64, Span)>,
    has_counter_in_hint: bool,
    suggested: Vec<(usize, Span)>,
    /// Where the names of each open region end in `history`, and once a body needs them, their shared form.
    scopes: Vec<(usize, Option<Arc<Inherited>>)>,
}

impl Names {
    /// The names in the body `region`.
    pub(super) fn of_body(file: &FileState, region: Region<'_>, start: Start) -> Self {
        let mut namer = Namer::new(file, region.contents().0.store, start);
        let mut pending = Vec::new();
        namer.region(region, &mut pending);
        namer.finish(pending)
    }

    /// The names of the results of `op`, and in those of its regions that are in its store.
    pub(super) fn of_op(file: &FileState, op: Op<'_>) -> Self {
        let mut namer = Namer::new(file, op.home.store, Start::default());
        namer.results(op);
        namer.close_scope();
        let pending = op.regions().map(|region| (region, namer.at.clone(), namer.history.len())).collect();
        namer.finish(pending)
    }
}

/// Regions yet to name, each with its start and the length of the history there.
type Pending<'a> = Vec<(Region<'a>, Start, usize)>;

impl<'a> Namer<'a> {
    fn new(file: &'a FileState, store: &Store, at: Start) -> Self {
        let values = vec![Name { base: Base::Unknown, member: NONE }; store.values.len()];
        let (text, bodies) = Default::default();
        let names =
            Names { stamp: store.stamp, values, blocks: SmallVec::from_elem(NONE, store.blocks.len()), text, bodies };
        let (taken, history, suggested, scopes) = Default::default();
        Self { file, names, at, history, taken, has_counter_in_hint: false, suggested, scopes }
    }

    fn finish(mut self, mut pending: Pending<'_>) -> Names {
        while let Some((region, start, history)) = pending.pop() {
            if !self.file.options.generic {
                self.at = start;
            }
            for (hash, span) in self.history.drain(history..) {
                let Some(hash) = hash else { continue };
                let _ = self.taken.find_entry(hash, |(_, other)| other.start == span.start).map(|entry| entry.remove());
            }
            while self.scopes.pop_if(|(end, _)| *end > history).is_some() {}
            match region.data().body {
                None => self.region(region, &mut pending),
                Some(body) => {
                    let inherited = self.inheritance();
                    self.names.bodies.insert(body, Start { inherited, ..self.at.clone() });
                    self.at.counts += self.file.survey_of(region).map(|survey| survey.counts).unwrap_or_default();
                }
            }
        }
        self.names
    }

    /// The suggested names in scope, for a body to keep clear of.
    fn inheritance(&mut self) -> Option<Arc<Inherited>> {
        let shared = self.scopes.iter().rposition(|(_, names)| names.is_some());
        let (mut start, mut outer) = shared.map_or((0, self.at.inherited.clone()), |last| self.scopes[last].clone());
        for (end, names) in &mut self.scopes[shared.map_or(0, |last| last + 1)..] {
            let own = self.history[start..*end].iter().map(|&(_, span)| slice(&self.names.text, span).into());
            *names = Some(Arc::new(Inherited { names: own.collect(), outer }));
            (start, outer) = (*end, names.clone());
        }
        outer
    }

    /// Ends the names that one region, or the root op, suggests.
    fn close_scope(&mut self) {
        if self.history.len() > self.scopes.last().map_or(0, |(end, _)| *end) {
            self.scopes.push((self.history.len(), None));
        }
    }

    fn region<'r>(&mut self, region: Region<'r>, pending: &mut Pending<'r>) {
        let first_nested = pending.len();
        for (block, number) in region.blocks().zip(0..) {
            self.names.blocks[block.index as usize] = number;
            for argument in block.arguments() {
                let counts = &mut self.at.counts;
                let base = if number == 0 {
                    Base::Argument(take(&mut counts.arguments))
                } else {
                    Base::Number(take(&mut counts.values))
                };
                self.names.values[argument.index as usize].base = base;
            }
            for op in block.ops() {
                self.results(op);
                pending.extend(op.regions().map(|nested| (nested, Start::default(), 0)));
            }
        }
        self.close_scope();
        for (_, start, history) in &mut pending[first_nested..] {
            (*start, *history) = (self.at.clone(), self.history.len());
        }
    }

    #[inline]
    fn results(&mut self, op: Op<'_>) {
        let results = op.data().results;
        if results.len == 0 {
            return;
        }
        match op.name().0.description.names.filter(|_| self.file.is_custom(op)) {
            Some(suggest) => self.suggested_results(op, suggest),
            None => self.share(results, None),
        }
    }

    fn suggested_results(&mut self, op: Op<'_>, suggest: NamesHook) {
        let results = op.data().results;
        let mut suggested = std::mem::take(&mut self.suggested);
        suggest(op, &mut ResultNames { text: &mut self.names.text, named: &mut suggested });
        suggested.retain(|&(position, _)| position < results.len as usize);
        suggested.sort_by_key(|&(position, _)| position);
        suggested.dedup_by_key(|&mut (position, _)| position);
        let (mut start, mut hint) = (0, None);
        for (end, next) in suggested.drain(..).map(|(at, name)| (at as u32, Some(name))).chain([(results.len, None)]) {
            if end > start {
                self.share(Span { start: results.start + start, len: end - start }, hint);
            }
            (start, hint) = (end, next);
        }
        self.suggested = suggested;
    }

    /// Gives `values` one name: `hint` made unique, or the next number.
    #[inline]
    fn share(&mut self, values: Span, hint: Option<Span>) {
        let base = match hint {
            Some(hint) => Base::Hint(self.unique(hint)),
            None => Base::Number(take(&mut self.at.counts.values)),
        };
        for (value, member) in values.range().zip(0..) {
            self.names.values[value as usize] = Name { base, member: if values.len == 1 { NONE } else { member } };
        }
    }

    fn unique(&mut self, hint: Span) -> Span {
        if !self.has_counter_in_hint && ends_in_counter(slice(&self.names.text, hint)) {
            self.has_counter_in_hint = true;
            for (hash, span) in self.history.iter_mut().filter(|(hash, _)| hash.is_none()) {
                take_name(&mut self.taken, *hash.insert(hash_of(slice(&self.names.text, *span))), *span);
            }
        }
        let (text, mut candidate) = (&mut self.names.text, hint);
        loop {
            let name = slice(text, candidate);
            let hash = (candidate.len == hint.len || self.has_counter_in_hint).then(|| hash_of(name));
            let is_taken =
                |hash| self.taken.find(hash, |&(other, span)| other == hash && slice(text, span) == name).is_some();
            let mut inherited = std::iter::successors(self.at.inherited.as_deref(), |scope| scope.outer.as_deref());
            if !hash.is_some_and(is_taken) && !inherited.any(|scope| scope.names.contains(name)) {
                hash.into_iter().for_each(|hash| take_name(&mut self.taken, hash, candidate));
                self.history.push((hash, candidate));
                return candidate;
            }
            // The suffix goes right after the hint if that ends the text, and after a copy of it otherwise.
            if (candidate.start + candidate.len) as usize != text.len() {
                candidate.start = text.len() as u32;
                text.extend_from_within(hint.start as usize..(hint.start + hint.len) as usize);
            }
            text.truncate((candidate.start + hint.len) as usize);
            text.push('_');
            text.push_str(itoa::Buffer::new().format(take(&mut self.at.conflicts)));
            candidate.len = text.len() as u32 - candidate.start;
        }
    }
}

#[inline]
fn hash_of(name: &str) -> u64 {
    FxBuildHasher.hash_one(name.as_bytes())
}

#[inline]
fn take_name(taken: &mut HashTable<(u64, Span)>, hash: u64, name: Span) {
    taken.insert_unique(hash, (hash, name), |&(hash, _)| hash);
}

/// Whether `name` may end in `_` and digits.
#[inline]
fn ends_in_counter(name: &str) -> bool {
    name.bytes().rfind(|byte| !byte.is_ascii_digit()) == Some(b'_')
}

#[inline]
fn take(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

/// How many numbers the generic form gives out in the body `home` itself.
pub(super) fn own_counts(home: Home<'_>) -> Counts {
    if let Some(census) = home.store.as_read {
        return Counts { values: census.numbered, arguments: census.entry_arguments };
    }
    let mut counts = Counts::default();
    let mut pending = SmallVec::<[u32; 8]>::from_elem(home.store.regions[BODY as usize].blocks.first, 1);
    while let Some(entry) = pending.pop() {
        for block in std::iter::successors(some(entry).map(|entry| home.block(entry)), |block| block.next()) {
            let counter = if block.index == entry { &mut counts.arguments } else { &mut counts.values };
            *counter += block.arguments().len() as u32;
            for op in block.ops() {
                counts.values += u32::from(!op.results().is_empty());
                pending.extend(op.regions().map(|nested| nested.data().blocks.first));
            }
        }
    }
    counts
}

impl Printer<'_> {
    /// Prints the name that `value` has or shares, and returns its position among those that share it.
    #[inline]
    fn shared_name(&mut self, value: Value<'_>) -> u32 {
        let names = self.names.as_deref().filter(|names| names.stamp == value.home.store.stamp);
        let Some(names) = names else { return self.unknown_value() };
        let Name { base, member } = names.values[value.index as usize];
        match base {
            Base::Number(number) => _ = self.text("%").print(number),
            Base::Argument(number) => _ = self.text("%arg").print(number),
            Base::Hint(span) => {
                self.out.push('%');
                self.out.push_str(slice(&names.text, span));
            }
            Base::Unknown => return self.unknown_value(),
        }
        member
    }

    fn unknown_value(&mut self) -> u32 {
        self.text("<<UNKNOWN SSA VALUE>>");
        NONE
    }

    /// Prints `%0, %a:2 = `, if `op` has results.
    #[inline]
    pub(super) fn result_names(&mut self, op: Op<'_>) {
        let mut results = op.results();
        while let Some(first) = results.next() {
            if self.shared_name(first) == 0 {
                let member =
                    |value: Value<'_>| self.names.as_ref().map(|names| names.values[value.index as usize].member);
                let others =
                    results.clone().take_while(|&value| member(value).is_some_and(|at| at > 0 && at != NONE)).count();
                results = results.slice(others..);
                self.text(":").print(others + 1);
            }
            if results.is_empty() {
                self.text(" = ")
            } else {
                self.text(",").soft_break()
            };
        }
    }

    pub(super) fn block_number(&self, block: Block<'_>) -> Option<u32> {
        let names = self.names.as_ref().filter(|names| names.stamp == block.home.store.stamp)?;
        some(names.blocks[block.index as usize])
    }
}

/// Its name: `%0`.
impl Print for Value<'_> {
    #[inline]
    fn print(self, p: &mut Printer<'_>) {
        let member = p.shared_name(self);
        if member != NONE {
            p.text("#").print(member);
        }
    }
}

/// Its label: `^bb1`.
impl Print for Block<'_> {
    fn print(self, p: &mut Printer<'_>) {
        match p.block_number(self) {
            Some(number) => p.text("^bb").print(number),
            None => p.text("^INVALIDBLOCK"),
        };
    }
}
