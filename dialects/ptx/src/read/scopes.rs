//! Name resolution in a function, whose braces open nested scopes.
//!
//! Each name has a stack of bindings, innermost on top, so a lookup does not walk the scopes. Closing a scope pops what
//! it pushed. Two features of PTX add to that:
//!
//! - `.reg .b32 %r<100>` declares `%r0` to `%r99`. The count can be huge, so such a *range* is one binding under its
//!   stem, `%r`. A short inner range hides only part of a longer outer one, so each range links to the next longer one
//!   further out.
//! - A label can be used before it is defined, even from an inner scope. So each use waits until a scope closes that
//!   defines the name and was open at the use.

use std::ops::Range;
use std::rc::Rc;

use isogloss_ir::Text;
use rustc_hash::FxHashMap;

use super::Token;
use super::declaration::Declared;
use super::statement::{LabelId, LabelUseId, VariableId};
use crate::attributes::Signature;
use crate::types::Scalar;

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Binding {
    /// A register, or one for each element of a vector. They are made on first use.
    Registers {
        /// Identifies the declaration. It is the offset of the declared name in the text.
        family: usize,
        scalar: Scalar,
        vector: Option<u32>,
    },
    Variable(VariableId),
    Label(LabelId),
    /// `.branchtargets`, as uses of labels.
    BranchTargets(Range<LabelUseId>),
    CallTargets(Rc<[Text]>),
    Prototype(Rc<Signature>),
}

/// A binding, with the depth of its scope and the offset of its declaration.
struct Entry {
    depth: usize,
    offset: usize,
    binding: Binding,
}

/// The binding of `stem<count>`.
struct RangeEntry {
    entry: Entry,
    count: usize,
    /// The position, in the stack of its stem, of the nearest outer range that is longer.
    longer: Option<usize>,
}

#[derive(Default)]
struct Scope {
    /// The names and the stems of ranges that it binds.
    names: Vec<String>,
    stems: Vec<String>,
    /// For each stem, the single name with the lowest number. A later range that includes it redefines it.
    lowest: FxHashMap<String, NumberedName>,
    /// The first use of a label after the scope was opened.
    first_label_use: LabelUseId,
}

/// A single name that ends in a number, such as `%r12`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NumberedName {
    index: usize,
    offset: usize,
}

/// A use of a label that is not resolved yet.
struct PendingUse {
    id: LabelUseId,
    offset: usize,
}

/// The first use of a name that turned out to be no label.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MissingLabel {
    pub(super) offset: usize,
    pub(super) name: String,
}

#[derive(Default)]
pub(super) struct Scopes {
    open: Vec<Scope>,
    names: FxHashMap<String, Vec<Entry>>,
    ranges: FxHashMap<String, Vec<RangeEntry>>,
    /// The unresolved uses of each label name, in order.
    pending: FxHashMap<String, Vec<PendingUse>>,
    /// The label of each use. That of an unresolved use is a placeholder.
    label_uses: Vec<LabelId>,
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
        self.open.push(Scope { first_label_use: self.label_uses.len(), ..Scope::default() });
    }

    /// Closes the innermost scope. Its labels resolve the uses that were made while it was open.
    pub(super) fn close(&mut self) {
        let Some(scope) = self.open.pop() else { return };
        for name in scope.names {
            let entry = self.names.get_mut(&name).and_then(Vec::pop);
            if let Some(Entry { binding: Binding::Label(label), .. }) = entry
                && let Some(pending) = self.pending.get_mut(&name)
            {
                let first = pending.partition_point(|used| used.id < scope.first_label_use);
                for used in pending.drain(first..) {
                    self.label_uses[used.id] = label;
                }
            }
        }
        for stem in scope.stems {
            if let Some(ranges) = self.ranges.get_mut(&stem) {
                ranges.pop();
            }
        }
    }

    /// The innermost range that includes `name`, and the index of `name` in it.
    fn in_range(&self, name: &str) -> Option<(&Entry, usize)> {
        let (stem, index) = numbered(name)?;
        let ranges = self.ranges.get(stem)?;
        let mut outwards = std::iter::successors(ranges.last(), |range| range.longer.map(|at| &ranges[at]));
        outwards.find(|range| index < range.count).map(|range| (&range.entry, index))
    }

    /// The innermost binding of `name`, whether single or in a range, and its index there.
    fn entry(&self, name: &str) -> Option<(&Entry, usize)> {
        let single = self.names.get(name).and_then(|entries| entries.last()).map(|entry| (entry, 0));
        single.into_iter().chain(self.in_range(name)).max_by_key(|(entry, _)| entry.depth)
    }

    /// What `name` means, and its number if it is one of a range.
    pub(super) fn find(&self, name: &str) -> Option<(&Binding, usize)> {
        self.entry(name).map(|(entry, index)| (&entry.binding, index))
    }

    /// Binds `name` in the innermost scope. If that scope has it already, the error is the offset of the first
    /// declaration.
    pub(super) fn bind(&mut self, name: &str, offset: usize, binding: Binding) -> Result<(), usize> {
        let depth = self.depth();
        if let Some((first, _)) = self.entry(name).filter(|(entry, _)| entry.depth == depth) {
            return Err(first.offset);
        }
        let scope = self.open.last_mut().expect("a scope is open");
        if let Some((stem, index)) = numbered(name) {
            let own = NumberedName { index, offset };
            let lowest = scope.lowest.entry(stem.to_owned()).or_insert(own);
            *lowest = own.min(*lowest);
        }
        scope.names.push(name.to_owned());
        self.names.entry(name.to_owned()).or_default().push(Entry { depth, offset, binding });
        Ok(())
    }

    /// Binds the register or the range of registers that a declaration names. It fails as [`Self::bind`] does.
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
        let scope = self.open.last_mut().expect("a scope is open");
        let ranges = self.ranges.entry(stem.text().to_owned()).or_default();
        if let Some(range) = ranges.last()
            && range.entry.depth == depth
        {
            return Err(range.entry.offset);
        }
        if let Some(single) = scope.lowest.get(stem.text())
            && single.index < count
        {
            return Err(single.offset);
        }
        let mut outwards = std::iter::successors(ranges.len().checked_sub(1), |&at| ranges[at].longer);
        let longer = outwards.find(|&at| ranges[at].count > count);
        ranges.push(RangeEntry { entry: Entry { depth, offset: stem.start, binding }, count, longer });
        scope.stems.push(stem.text().to_owned());
        Ok(())
    }

    /// Records a use of the label `name`, which may be defined later.
    pub(super) fn label_use(&mut self, name: &str, offset: usize) -> LabelUseId {
        let id = self.label_uses.len();
        self.pending.entry(name.to_owned()).or_default().push(PendingUse { id, offset });
        self.label_uses.push(0);
        id
    }

    pub(super) fn label_use_count(&self) -> usize {
        self.label_uses.len()
    }

    /// Gives the label of each use, once all scopes are closed. The error lists the undefined labels in the order of
    /// the text.
    pub(super) fn finish(self) -> Result<Vec<LabelId>, Vec<MissingLabel>> {
        let mut missing = Vec::new();
        for (name, uses) in self.pending {
            if let Some(first) = uses.first() {
                missing.push(MissingLabel { offset: first.offset, name });
            }
        }
        missing.sort();
        if missing.is_empty() { Ok(self.label_uses) } else { Err(missing) }
    }
}
