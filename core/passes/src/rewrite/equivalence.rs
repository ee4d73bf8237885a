//! Whether two ops compute the same, and a hash that agrees with it.
//!
//! Ops with regions are compared by walking both in step. Each value that one defines is paired with its counterpart in
//! the other, and two operands match if they are such a pair, or the same value from outside. The hash does likewise,
//! by numbering the values defined inside.

use std::hash::{Hash, Hasher};

use isogloss_ir::traits::Commutative;
use isogloss_ir::{Block, Op, Region, Value, ValueId};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::significant_attributes;

/// How many of the ops nested in an op count towards its hash. Without a bound, deep nests would take quadratic time.
const HASHED_OPS: usize = 128;

/// Hashes what [`have_same_header`] compares.
pub(super) fn hash_header(op: Op<'_>, hasher: &mut FxHasher) {
    op.name().hash(hasher);
    for (_, value) in op.properties().chain(significant_attributes(op)) {
        value.hash(hasher);
    }
    for ty in op.result_types() {
        ty.hash(hasher);
    }
}

/// Whether two ops have one name, the same attributes and result types, and as many operands, successors and regions.
pub(super) fn have_same_header(a: Op<'_>, b: Op<'_>) -> bool {
    let counts = |op: Op<'_>| (op.operands().len(), op.successors().len(), op.regions().len());
    let differ_only_in_origin = || {
        a.name() == b.name()
            && a.properties().eq(b.properties())
            && significant_attributes(a).eq(significant_attributes(b))
    };
    (a.has_same_attributes(b) || differ_only_in_origin())
        && counts(a) == counts(b)
        && a.results().types().eq(b.results().types())
}

fn hash_operands(op: Op<'_>, hasher: &mut FxHasher, hash_one: impl Fn(Value<'_>) -> u64) {
    if op.has_trait::<Commutative>() {
        // A sum does not depend on the order.
        hasher.write_u64(op.operands().map(hash_one).fold(0, u64::wrapping_add));
    } else {
        for operand in op.operands() {
            hasher.write_u64(hash_one(operand));
        }
    }
}

fn hash_of(item: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    item.hash(&mut hasher);
    // Sums of such hashes are taken, which must not be equal whenever the sums of the ids are.
    let hash = hasher.finish();
    (hash ^ (hash >> 29)).wrapping_mul(hash | 1)
}

/// Hashes `op` so that [equivalent](are_equivalent) ops agree.
pub(crate) fn hash_op(op: Op<'_>, hasher: &mut FxHasher) {
    if !op.has_regions() {
        hash_header(op, hasher);
        return hash_operands(op, hasher, |operand| hash_of(operand.id()));
    }
    let mut numbers: FxHashMap<ValueId, usize> = FxHashMap::default();
    for op in op.walk().take(HASHED_OPS) {
        hash_header(op, hasher);
        hash_operands(op, hasher, |operand| numbers.get(&operand.id()).map_or_else(|| hash_of(operand.id()), hash_of));
        for defined in op.results().chain(op.regions().filter_map(Region::entry).flat_map(Block::arguments)) {
            numbers.insert(defined.id(), numbers.len());
        }
    }
}

/// Whether `a` and `b` differ only in locations, in the order of commutative operands, and in the identity of what
/// they define. Ops that hold a region of several blocks are never taken to be equivalent.
pub(crate) fn are_equivalent<'a>(a: Op<'a>, b: Op<'a>) -> bool {
    let mut counterparts: FxHashMap<Value<'a>, Value<'a>> = FxHashMap::default();
    if !a.has_regions() {
        return have_same_header(a, b) && have_same_operands(a, b, &counterparts);
    }
    // The counts of all children agree, so the two walks stay in step.
    for (a, b) in a.walk().zip(b.walk()) {
        if !have_same_header(a, b) || a.successors().len() > 0 || !have_same_operands(a, b, &counterparts) {
            return false;
        }
        counterparts.extend(a.results().zip(b.results()));
        for (a, b) in a.regions().zip(b.regions()) {
            if a.is_empty() && b.is_empty() {
                continue;
            }
            let (Some(a), Some(b)) = (a.single_block(), b.single_block()) else { return false };
            if !a.arguments().types().eq(b.arguments().types()) || a.ops().count() != b.ops().count() {
                return false;
            }
            counterparts.extend(a.arguments().zip(b.arguments()));
        }
    }
    true
}

fn have_same_operands<'a>(a: Op<'a>, b: Op<'a>, counterparts: &FxHashMap<Value<'a>, Value<'a>>) -> bool {
    let wanted = a.operands().map(|operand| counterparts.get(&operand).copied().unwrap_or(operand));
    if wanted.clone().eq(b.operands()) {
        return true;
    }
    // Values have no order, so they are sorted by hash. A collision can at worst make a match be missed.
    let sorted = |operands: &mut dyn Iterator<Item = Value<'a>>| {
        let mut operands: SmallVec<[Value<'a>; 2]> = operands.collect();
        operands.sort_unstable_by_key(|operand| hash_of(operand.id()));
        operands
    };
    a.has_trait::<Commutative>() && sorted(&mut wanted.clone()) == sorted(&mut b.operands())
}
