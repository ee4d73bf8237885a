//! Learning which object a load gives, or that a value is null, along blocks that have one way in.
//!
//! An assignment loads the old value and releases it. That release stands in the way of every pair round it, unless it
//! is known to be of null, or of an object that was just retained.
//!
//! This is store-to-load forwarding over extended basic blocks. A block starts with the facts of its only predecessor,
//! or with none. A store forgets the words that it may overlap, and anything that may run a destructor forgets all.
//! Only a few facts are kept, so the pass is linear; a fact that is dropped only loses an optimisation.

use isogloss_ir::interfaces::EffectKind;
use isogloss_ir::{Block, EditError, Op, OpId, Region, RegionId, Value, ValueId};
use isogloss_passes::Run;
use rustc_hash::FxHashMap;

use super::Optimize;
use crate::interfaces::{Access, Origin, WordAccessOp};
use crate::ops::{IsUnique, WORD_SIZE};
use crate::passes::queries::{Counting, aliases, is_allocation, is_null, null_edge, origin, root};

/// How many facts of each kind are kept, and how many offsets or users are looked through.
const FACT_LIMIT: usize = 16;

/// An address, as a base and the bytes after that, if they are known.
#[derive(Clone, Copy, PartialEq)]
struct Place<'a> {
    base: Value<'a>,
    offset: Option<u64>,
}

impl<'a> Place<'a> {
    fn of(address: Value<'a>) -> Self {
        let mut place = Self { base: root(address), offset: Some(0) };
        for _ in 0..FACT_LIMIT {
            place = match origin(place.base) {
                Origin::At(base, bytes) => {
                    Self { base: root(base), offset: place.offset.and_then(|at| at.checked_add(bytes)) }
                }
                Origin::Inside(base, _) => Self { base: root(base), offset: None },
                _ => break,
            };
        }
        place
    }

    /// Whether the words at the two places have no byte in common.
    fn is_apart_from(self, other: Self) -> bool {
        if self.base == other.base {
            return self.offset.zip(other.offset).is_some_and(|(own, other)| own.abs_diff(other) >= WORD_SIZE);
        }
        // What is the same throughout a call is older than all that the call allocates.
        let is_old = |base: Value<'_>| match base.defining_op() {
            Some(op) => op.operands().is_empty() && op.has_trait::<isogloss_ir::traits::Pure>() && !op.has_regions(),
            None => base
                .block()
                .is_some_and(|block| block.is_entry() && block.region().is_some_and(super::is_function_body)),
        };
        let is_distinct = |new, other| is_allocation(new) && (is_allocation(other) || is_old(other));
        is_distinct(self.base, other.base) || is_distinct(other.base, self.base)
    }
}

/// A word of memory whose contents are known.
#[derive(Clone, Copy)]
struct Word<'a> {
    place: Place<'a>,
    value: Value<'a>,
}

/// What is known at one point.
#[derive(Clone, Default)]
struct Facts<'a> {
    words: Vec<Word<'a>>,
    nulls: Vec<Value<'a>>,
    /// The objects that were retained since anything could release. A release of one of them runs no destructor.
    retained: Vec<Value<'a>>,
}

impl<'a> Facts<'a> {
    /// For code that may write anywhere, or release anything.
    fn forget_memory(&mut self) {
        self.words.clear();
        self.retained.clear();
    }

    fn forget_words_at(&mut self, place: Place<'a>) {
        self.words.retain(|word| word.place.is_apart_from(place));
    }

    fn remember_word(&mut self, place: Place<'a>, value: Value<'a>) {
        if place.offset.is_some() {
            remember(&mut self.words, Word { place, value });
        }
    }
}

/// Adds `fact`, and drops the oldest one if there are too many.
fn remember<T>(facts: &mut Vec<T>, fact: T) {
    facts.drain(..facts.len().saturating_sub(FACT_LIMIT - 1));
    facts.push(fact);
}

#[derive(Default)]
struct Findings<'a> {
    /// The root of what each load is known to give.
    loaded: FxHashMap<Value<'a>, Value<'a>>,
    /// Each load, or cast of one, with the value that replaces it.
    renamed: Vec<(ValueId, ValueId)>,
    /// The retains and releases of null.
    of_null: Vec<OpId>,
}

pub(super) fn apply(run: &mut Run<'_>, region: RegionId) -> Result<(), EditError> {
    let Findings { renamed, of_null, .. } = Findings::new(run.region(region));
    run.count(Optimize::NULLS, of_null.len());
    run.count(Optimize::LOADS, renamed.len());
    run.erase_ops(&of_null)?;
    // From the back, as a later load may be renamed to an earlier one.
    for &(old, new) in renamed.iter().rev() {
        run.replace_all_uses(old, new);
    }
    let unused: Vec<OpId> = renamed.iter().filter_map(|&(old, _)| run.value(old).defining_op()).map(Op::id).collect();
    run.erase_ops(&unused)
}

/// The results of the casts of `value`.
fn casts(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let results = value.users().take(FACT_LIMIT).filter_map(|user| user.results().get(0));
    results.filter(move |&result| origin(result) == Origin::Same(value))
}

impl<'a> Findings<'a> {
    fn new(region: Region<'a>) -> Self {
        let mut findings = Self::default();
        let mut at_ends: FxHashMap<Block<'a>, Facts<'a>> = FxHashMap::default();
        for block in region.reverse_postorder() {
            let mut facts = Facts::default();
            if let Some(edge) = block.incoming().next()
                && block.incoming().nth(1).is_none()
            {
                if let Some(before) = edge.op().block().and_then(|source| at_ends.get(&source)) {
                    facts = before.clone();
                }
                if let Some((tested, position)) = null_edge(edge.op())
                    && position == edge.position()
                {
                    remember(&mut facts.nulls, findings.identity(tested));
                }
            }
            for op in block.ops() {
                findings.step(op, &mut facts);
            }
            at_ends.insert(block, facts);
        }
        findings
    }

    /// The value that stands for all that are known to be the same object as `value`.
    fn identity(&self, value: Value<'a>) -> Value<'a> {
        let root = root(value);
        self.loaded.get(&root).copied().unwrap_or(root)
    }

    fn step(&mut self, op: Op<'a>, facts: &mut Facts<'a>) {
        if let Some(counting) = Counting::of(op).filter(|_| !op.is_used()) {
            return self.count(counting, facts);
        }
        match op.cast::<WordAccessOp>().and_then(|op| op.access()) {
            Some(Access::Loads(address)) => self.load(op.result(0), Place::of(address), facts),
            Some(Access::Stores { value, address }) => {
                let place = Place::of(address);
                facts.forget_words_at(place);
                facts.remember_word(place, value);
            }
            Some(Access::None | Access::MayStop) => {}
            None if op.is::<IsUnique>() => {}
            None if op.has_regions() => facts.forget_memory(),
            None => Self::clobber(op, facts),
        }
    }

    fn clobber(op: Op<'a>, facts: &mut Facts<'a>) {
        let Some(effects) = op.effects() else { return facts.forget_memory() };
        for effect in effects {
            match (effect.kind(), effect.target()) {
                (EffectKind::Allocate, _) | (EffectKind::Read, Some(_)) => {}
                (EffectKind::Write, Some(address)) => {
                    let place = Place { offset: None, ..Place::of(address) };
                    facts.forget_words_at(place);
                }
                _ => facts.forget_memory(),
            }
        }
    }

    fn count(&mut self, counting: Counting<'a>, facts: &mut Facts<'a>) {
        let object = self.identity(counting.op.operand(0));
        let retained = facts.retained.iter().position(|&retained| retained == object).filter(|_| counting.count == 1);
        match (counting.is_retain, retained) {
            _ if is_null(object) || facts.nulls.contains(&object) => self.of_null.push(counting.op.id()),
            (true, _) => remember(&mut facts.retained, object),
            (false, Some(position)) => {
                facts.retained.remove(position);
            }
            (false, None) => facts.forget_memory(),
        }
    }

    fn load(&mut self, result: Value<'a>, place: Place<'a>, facts: &mut Facts<'a>) {
        let Some(held) = facts.words.iter().find(|word| word.place == place).map(|word| word.value) else {
            facts.remember_word(place, result);
            return;
        };
        self.loaded.insert(result, self.identity(held));
        let is_counted = |value: Value<'a>| value.users().take(FACT_LIMIT).any(|user| Counting::of(user).is_some());
        if is_counted(result) || casts(result).any(is_counted) {
            let rename = |old: Value<'a>| Some((old.id(), aliases(held).find(|new| new.ty() == old.ty())?.id()));
            match rename(result) {
                Some(pair) => self.renamed.push(pair),
                None => self.renamed.extend(casts(result).filter_map(rename)),
            }
        }
    }
}
