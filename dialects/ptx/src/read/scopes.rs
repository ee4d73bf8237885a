//! The names in a function. Each has a stack of meanings, so that finding one does not go through all scopes.

use std::ops::Range;
use std::rc::Rc;

use isogloss_ir::Text;
use rustc_hash::FxHashMap;

use super::Token;
use super::declaration::Declared;
use crate::attributes::Signature;
use crate::types::Scalar;

#[derive(Clone)]
pub(super) enum Binding {
    /// Registers, of which there is one for each element of a vector. A register is made when it is first used.
    Registers {
        family: usize,
        scalar: Scalar,
        vector: Option<u32>,
    },
    Variable(usize),
    Label(usize),
    /// `.branchtargets`, as mentions of labels.
    BranchTargets(Range<usize>),
    CallTargets(Rc<[Text]>),
    Prototype(Rc<Signature>),
}

struct Entry {
    depth: usize,
    offset: usize,
    binding: Binding,
}

/// `name<count>`
struct RangeEntry {
    entry: Entry,
    count: usize,
    /// The position of the nearest one further out that is longer.
    longer: Option<usize>,
}

#[derive(Default)]
struct Scope {
    names: Vec<String>,
    stems: Vec<String>,
    /// For each stem, the lowest number after it among the single names, and where that stands.
    lowest: FxHashMap<String, (usize, usize)>,
    first_mention: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    open: Vec<Scope>,
    names: FxHashMap<String, Vec<Entry>>,
    ranges: FxHashMap<String, Vec<RangeEntry>>,
    /// The mentions of labels that are not resolved yet, in order, with their offsets.
    pending: FxHashMap<String, Vec<(usize, usize)>>,
    /// The label of each mention.
    mentions: Vec<usize>,
}

/// Splits `%r12` into `%r` and 12.
fn numbered(name: &str) -> Option<(&str, usize)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

impl Scopes {
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn open(&mut self) {
        self.open.push(Scope { first_mention: self.mentions.len(), ..Scope::default() });
    }

    /// Closes the innermost scope, whose labels then resolve the mentions in it.
    pub(super) fn close(&mut self) {
        let Some(scope) = self.open.pop() else { return };
        for name in scope.names {
            let entry = self.names.get_mut(&name).and_then(Vec::pop);
            if let (Some(Entry { binding: Binding::Label(label), .. }), Some(pending)) =
                (entry, self.pending.get_mut(&name))
            {
                let first = pending.partition_point(|&(mention, _)| mention < scope.first_mention);
                pending.drain(first..).for_each(|(mention, _)| self.mentions[mention] = label);
            }
        }
        scope.stems.into_iter().for_each(|stem| _ = self.ranges.get_mut(&stem).and_then(Vec::pop));
    }

    fn in_range(&self, name: &str) -> Option<(&Entry, usize)> {
        let (stem, index) = numbered(name)?;
        let ranges = self.ranges.get(stem)?;
        let mut outwards = std::iter::successors(ranges.last(), |range| range.longer.map(|at| &ranges[at]));
        outwards.find(|range| index < range.count).map(|range| (&range.entry, index))
    }

    fn entry(&self, name: &str) -> Option<(&Entry, usize)> {
        let single = self.names.get(name).and_then(|entries| entries.last()).map(|entry| (entry, 0));
        single.into_iter().chain(self.in_range(name)).max_by_key(|(entry, _)| entry.depth)
    }

    /// What `name` means, and its number if it is one of a range.
    pub(super) fn find(&self, name: &str) -> Option<(&Binding, usize)> {
        self.entry(name).map(|(entry, index)| (&entry.binding, index))
    }

    /// Binds `name` in the innermost scope. The error is where that already has it.
    pub(super) fn bind(&mut self, name: &str, offset: usize, binding: Binding) -> Result<(), usize> {
        let depth = self.depth();
        if let Some((first, _)) = self.entry(name).filter(|(entry, _)| entry.depth == depth) {
            return Err(first.offset);
        }
        let scope = self.open.last_mut().expect("a scope is open");
        if let Some((stem, index)) = numbered(name) {
            let lowest = scope.lowest.entry(stem.to_owned()).or_insert((index, offset));
            *lowest = (index, offset).min(*lowest);
        }
        scope.names.push(name.to_owned());
        self.names.entry(name.to_owned()).or_default().push(Entry { depth, offset, binding });
        Ok(())
    }

    /// The same for the registers of a declaration.
    pub(super) fn bind_registers(
        &mut self,
        Declared { name, declaration, count, .. }: &Declared<'_>,
    ) -> Result<(), usize> {
        let binding =
            Binding::Registers { family: name.start, scalar: declaration.element(), vector: declaration.vector() };
        match count {
            Some(count) => self.bind_range(*name, *count, binding),
            None => self.bind(name.text(), name.start, binding),
        }
    }

    fn bind_range(&mut self, stem: Token<'_>, count: usize, binding: Binding) -> Result<(), usize> {
        let depth = self.depth();
        let (scope, ranges) =
            (self.open.last_mut().expect("a scope is open"), self.ranges.entry(stem.text().to_owned()).or_default());
        let again = ranges.last().filter(|range| range.entry.depth == depth).map(|range| range.entry.offset);
        let single = scope.lowest.get(stem.text()).filter(|(index, _)| *index < count).map(|&(_, offset)| offset);
        again.or(single).map_or(Ok(()), Err)?;
        let mut outwards = std::iter::successors(ranges.len().checked_sub(1), |&at| ranges[at].longer);
        let longer = outwards.find(|&at| ranges[at].count > count);
        ranges.push(RangeEntry { entry: Entry { depth, offset: stem.start, binding }, count, longer });
        scope.stems.push(stem.text().to_owned());
        Ok(())
    }

    /// Notes a use of a label, which may be defined later, and returns its number.
    pub(super) fn mention(&mut self, name: &str, offset: usize) -> usize {
        self.pending.entry(name.to_owned()).or_default().push((self.mentions.len(), offset));
        self.mentions.push(0);
        self.mentions.len() - 1
    }

    pub(super) fn mention_count(&self) -> usize {
        self.mentions.len()
    }

    /// Once all is closed: the label of each mention, or else the first mention of each name that is no label, in order.
    pub(super) fn finish(self) -> Result<Vec<usize>, Vec<(usize, String)>> {
        let mut missing: Vec<_> =
            self.pending.into_iter().filter_map(|(name, list)| Some((list.first()?.1, name))).collect();
        missing.sort();
        if missing.is_empty() { Ok(self.mentions) } else { Err(missing) }
    }
}
