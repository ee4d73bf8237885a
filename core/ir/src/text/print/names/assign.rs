//! The walk that names the values and blocks of one store.

use smallvec::SmallVec;

use super::hints::{HintScopes, ResultNames, Suggestion};
use super::{Base, Counters, Counts, Name, Names, Start, next_number};
use crate::definitions::define::NamesHook;
use crate::ir::id::ByStamp;
use crate::ir::store::{BODY, NONE, Span, Store, optional};
use crate::ir::{Block, Op, Region, StoreView};
use crate::text::print::file::FileState;

impl Names {
    /// The names in the isolated body `region`. `start` comes from the names of the store around it.
    pub(in crate::text::print) fn of_body(file: &FileState, region: Region<'_>, start: Start) -> Self {
        let (store, _) = region.contents();
        let mut namer = Namer::new(file, store.data, start);
        namer.name_region(region);
        namer.finish()
    }

    /// The names of the results of `op`, and the names in those of its regions that are in the same store.
    pub(in crate::text::print) fn of_op(file: &FileState, op: Op<'_>) -> Self {
        let mut namer = Namer::new(file, op.store.data, Start::default());
        namer.name_results(op);
        namer.push_regions(op);
        namer.end_scope(0);
        namer.finish()
    }
}

/// A region that is still to be named, with the state at the end of the region around it.
struct PendingRegion<'a> {
    region: Region<'a>,
    counters: Counters,
    /// How many hints are in scope.
    hint_count: usize,
}

struct Namer<'a> {
    file: &'a FileState,
    names: Names,
    counters: Counters,
    hints: HintScopes,
    /// A stack, so that the last region is named first, as in MLIR.
    pending: SmallVec<[PendingRegion<'a>; 8]>,
    /// The hints of the current op. It is only a field so that its memory is reused.
    suggestions: Vec<Suggestion>,
}

impl<'a> Namer<'a> {
    fn new(file: &'a FileState, store: &Store, start: Start) -> Self {
        let names = Names {
            stamp: store.stamp,
            values: vec![Name { base: Base::Unknown, member: NONE }; store.values.len()],
            blocks: SmallVec::from_elem(NONE, store.blocks.len()),
            text: String::new(),
            bodies: ByStamp::default(),
        };
        Self {
            file,
            names,
            counters: start.counters,
            hints: HintScopes::new(start.outer_hints),
            pending: SmallVec::new(),
            suggestions: Vec::new(),
        }
    }

    /// Names the pending regions and all that is nested in them.
    fn finish(mut self) -> Names {
        while let Some(PendingRegion { region, counters, hint_count }) = self.pending.pop() {
            // In the generic form the counters never go back.
            if !self.file.options.generic {
                self.counters = counters;
            }
            self.hints.truncate(hint_count);
            match region.data().body {
                None => self.name_region(region),
                Some(body) => {
                    // An isolated body is named when it is printed. Record where it starts, and skip the numbers that
                    // it will use.
                    let outer_hints = self.hints.share(&self.names.text);
                    self.names.bodies.insert(body, Start { counters: self.counters, outer_hints });
                    if let Some(facts) = self.file.body_facts(region) {
                        self.counters.used += facts.counts;
                    }
                }
            }
        }
        self.names
    }

    /// Names the blocks, arguments and results directly in `region`, and makes the regions of its ops pending.
    fn name_region(&mut self, region: Region<'a>) {
        let first_nested = self.pending.len();
        for (block, number) in region.blocks().zip(0..) {
            self.names.blocks[block.index as usize] = number;
            if number == 0 && !block.arguments().is_empty() {
                self.name_arguments_by_hook(region.parent(), block);
            }
            for argument in block.arguments() {
                if matches!(self.names.values[argument.index as usize].base, Base::Hint(_)) {
                    continue;
                }
                let base = if number == 0 {
                    Base::Argument(next_number(&mut self.counters.used.arguments))
                } else {
                    Base::Number(next_number(&mut self.counters.used.values))
                };
                self.names.values[argument.index as usize].base = base;
            }
            for op in block.ops() {
                self.name_results(op);
                self.push_regions(op);
            }
        }
        self.end_scope(first_nested);
    }

    /// Names those arguments of `entry` that its op `parent` has a hint for.
    #[inline]
    fn name_arguments_by_hook(&mut self, parent: Op<'_>, entry: Block<'_>) {
        let Some(suggest) = parent.name().0.description.names.filter(|_| self.file.is_custom(parent)) else { return };
        let mut suggestions = std::mem::take(&mut self.suggestions);
        let block = Some(entry.id());
        suggest(parent, &mut ResultNames { block, text: &mut self.names.text, suggestions: &mut suggestions });
        for Suggestion { position, name } in suggestions.drain(..) {
            self.name_group(Span { start: entry.argument(position).index, len: 1 }, Some(name));
        }
        self.suggestions = suggestions;
    }

    /// Makes the regions of `op` pending. Their starting state is not known until [`end_scope`](Self::end_scope).
    #[inline]
    fn push_regions(&mut self, op: Op<'a>) {
        for region in op.regions() {
            self.pending.push(PendingRegion { region, counters: Counters::default(), hint_count: 0 });
        }
    }

    /// Ends the names of one region. The pending regions from `first_nested` on are nested in it, and start from this
    /// state.
    fn end_scope(&mut self, first_nested: usize) {
        self.hints.end_scope();
        for nested in &mut self.pending[first_nested..] {
            nested.counters = self.counters;
            nested.hint_count = self.hints.len();
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op<'_>) {
        let results = op.data().results;
        if results.len == 0 {
            return;
        }
        match op.name().0.description.names {
            Some(suggest) if self.file.is_custom(op) => self.name_results_by_hook(op, suggest),
            _ => self.name_group(results, None),
        }
    }

    /// Each hint starts a group of results that reaches to the next hint. The results before the first hint share a
    /// number.
    fn name_results_by_hook(&mut self, op: Op<'_>, suggest: NamesHook) {
        let results = op.data().results;
        let mut suggestions = std::mem::take(&mut self.suggestions);
        suggest(op, &mut ResultNames { block: None, text: &mut self.names.text, suggestions: &mut suggestions });
        // A hook may name its results in any order, twice, or pass a result of another op.
        suggestions.retain(|suggestion| suggestion.position < results.len as usize);
        suggestions.sort_by_key(|suggestion| suggestion.position);
        suggestions.dedup_by_key(|suggestion| suggestion.position);

        let mut group_start = 0;
        let mut group_hint = None;
        for suggestion in suggestions.drain(..) {
            let position = suggestion.position as u32;
            if position > group_start {
                self.name_group(Span { start: results.start + group_start, len: position - group_start }, group_hint);
            }
            group_start = position;
            group_hint = Some(suggestion.name);
        }
        self.name_group(Span { start: results.start + group_start, len: results.len - group_start }, group_hint);
        self.suggestions = suggestions;
    }

    /// Gives `values` one name to share: `hint` made unique, or else the next number.
    #[inline]
    fn name_group(&mut self, values: Span, hint: Option<Span>) {
        let base = match hint {
            Some(hint) => Base::Hint(self.hints.add_unique(&mut self.names.text, hint, &mut self.counters.next_suffix)),
            None => Base::Number(next_number(&mut self.counters.used.values)),
        };
        for (value, member) in values.range().zip(0..) {
            self.names.values[value as usize] = Name { base, member: if values.len == 1 { NONE } else { member } };
        }
    }
}

/// How many numbers the generic form uses in `store`, without the isolated bodies in it. It must agree with [`Namer`].
pub(in crate::text::print) fn generic_counts(store: StoreView<'_>) -> Counts {
    if let Some(summary) = store.data.summary {
        return Counts { values: summary.numbered, arguments: summary.entry_arguments };
    }
    let mut counts = Counts::default();
    // The first block of each region that is still to be counted. It is `NONE` for an empty region or an isolated body.
    let mut entries = SmallVec::<[u32; 8]>::from_elem(store.data.regions[BODY as usize].blocks.first, 1);
    while let Some(entry) = entries.pop() {
        for block in std::iter::successors(optional(entry).map(|entry| store.block(entry)), |block| block.next()) {
            let counter = if block.index == entry { &mut counts.arguments } else { &mut counts.values };
            *counter += block.arguments().len() as u32;
            for op in block.ops() {
                // All results of an op share one number.
                counts.values += u32::from(!op.results().is_empty());
                entries.extend(op.regions().map(|nested| nested.data().blocks.first));
            }
        }
    }
    counts
}
