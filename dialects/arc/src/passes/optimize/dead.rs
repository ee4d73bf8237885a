//! Erasing objects that nothing reads.
//!
//! The uses of an allocation are followed through casts and offsets. If they only count the object and store into its
//! fields, it does not escape, and only its destructor could notice it. Destructors are classified once for the module.
//! If the destructor has no effects, the object is erased with all its uses. If it has effects but does not read the
//! object, only the stores are.

use isogloss_ir::interfaces::{CallOp, CallableOp, EffectKind};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Block, EditError, Op, OpId, Region, Value};
use isogloss_passes::Run;
use isogloss_passes::analysis::{CallGraph, Loops};
use rustc_hash::FxHashMap;

use super::Optimize;
use crate::interfaces::{Influence, MetadataOp, Role};
use crate::ops::{Alloc, AllocObject, HEADER_SIZE};
use crate::passes::queries::{Counting, base, has_no_effect, is_null, role, root, stated_influence};

/// How many ops of a destructor, with the functions that it calls, are looked at.
const SIZE_LIMIT: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Destructor {
    /// It changes nothing but its object, and returns.
    NoEffects,
    /// It has effects, but neither reads its object nor lets it out.
    NoEscape,
    Unknown,
}

/// The destructor of each allocation.
pub(super) struct Destructors(FxHashMap<OpId, Destructor>);

/// What is done with an object that nothing reads.
#[derive(Default)]
struct Uses {
    /// The ops that compute its addresses, or count it.
    others: Vec<OpId>,
    stores: Vec<OpId>,
    is_freed: bool,
}

/// Where in an object a pointer is: `None` is exactly its start, and `Some(n)` is at least `n` bytes in.
type Offset = Option<u64>;

fn further(offset: Offset, bytes: Offset) -> Offset {
    bytes.map_or(offset, |bytes| Some(offset.unwrap_or(0).saturating_add(bytes)))
}

/// A store to the header could give the object another destructor or count.
fn is_past_header(offset: Offset) -> bool {
    offset.is_some_and(|bytes| bytes >= HEADER_SIZE)
}

/// `None` if anything may read `object` or learn its address, as a `select` or a block argument does.
fn unread_uses(object: Value<'_>) -> Option<Uses> {
    let mut uses = Uses::default();
    let mut pending = vec![(object, None)];
    while let Some((pointer, offset)) = pending.pop() {
        for used in pointer.uses() {
            let op = used.op();
            if has_no_effect(op)
                && let Some(result) = op.results().get(0)
                && let Some((base, bytes)) = base(result)
                && base == pointer
            {
                pending.push((result, further(offset, bytes)));
                uses.others.push(op.id());
                continue;
            }
            let only_counts = offset.is_none() && Counting::of(op).is_some() && !op.is_used();
            match role(op, used.position()) {
                _ if only_counts => {}
                Role::Freed if offset.is_none() => uses.is_freed = true,
                Role::Filled if is_past_header(offset) && !op.is_used() => {
                    uses.stores.push(op.id());
                    continue;
                }
                _ => return None,
            }
            uses.others.push(op.id());
        }
    }
    Some(uses)
}

/// Where `pointer` is in the object, given the arguments that point into that.
fn offset_of(mut pointer: Value<'_>, known: &[(Value<'_>, Offset)]) -> Option<Offset> {
    let mut offset = None;
    for _ in 0..SIZE_LIMIT {
        let Some((base, bytes)) = base(pointer) else { break };
        pointer = base;
        offset = further(offset, bytes);
    }
    let &(_, start) = known.iter().find(|(argument, _)| argument.id() == pointer.id())?;
    Some(further(start, offset))
}

/// The body of `function`, unless something says that a call may do more than that body shows.
fn exact_body(function: Op<'_>) -> Option<Region<'_>> {
    function
        .cast::<CallableOp>()?
        .callable_region()
        .filter(|_| stated_influence(function).is_none_or(|stated| stated == Influence::None))
}

/// Whether a call of `function` returns, and changes nothing but the object that some of its arguments point into.
/// `offsets` has an entry for each argument: `None` if it does not point into the object, and `Some(None)` if it is the
/// object itself.
fn is_harmless(function: Op<'_>, offsets: &[Option<Offset>], graph: &CallGraph, budget: &mut usize) -> bool {
    let Some(body) = exact_body(function) else { return false };
    let Some(left) = budget.checked_sub(function.walk().take(SIZE_LIMIT + 1).count()) else { return false };
    *budget = left;
    let arguments = body.entry().into_iter().flat_map(Block::arguments);
    let known: Vec<_> = arguments.zip(offsets).filter_map(|(argument, &offset)| Some((argument, offset?))).collect();
    let mut is_harmless_op = |op: Op<'_>| {
        let keeps_to_object = |(position, operand)| match (offset_of(operand, &known), role(op, position)) {
            (Some(offset), Role::Filled) => is_past_header(offset),
            (Some(None), role) => role == Role::Freed || Counting::of(op).is_some(),
            _ => false,
        };
        let is_read = |effect: &isogloss_ir::interfaces::Effect<'_>| {
            effect.kind() == EffectKind::Read && effect.target().is_some()
        };
        if op.effects().is_some_and(|effects| effects.iter().all(is_read))
            || op.operands().enumerate().any(keeps_to_object)
        {
            return !op.has_regions();
        }
        op.cast::<CallOp>().zip(graph.callee(op.id())).is_some_and(|(call, callee)| {
            let offsets: Vec<_> = call.call_arguments().map(|argument| offset_of(argument, &known)).collect();
            is_harmless(op.ir().op(callee), &offsets, graph, budget)
        })
    };
    // A loop might never end.
    let loops = Loops::new(function);
    loops.iter().len() == 0 && loops.is_reducible() && body.ops().all(&mut is_harmless_op)
}

fn classify(destructor: Op<'_>, graph: &CallGraph) -> Destructor {
    let entry = exact_body(destructor).and_then(Region::entry).filter(|entry| entry.arguments().len() == 1);
    match entry.map(|entry| entry.argument(0)) {
        Some(_) if is_harmless(destructor, &[Some(None)], graph, &mut { SIZE_LIMIT }) => Destructor::NoEffects,
        Some(object) if unread_uses(object).is_some() => Destructor::NoEscape,
        _ => Destructor::Unknown,
    }
}

impl Destructors {
    pub(super) fn new(module: Op<'_>, graph: &CallGraph) -> Self {
        let tables = SymbolTables::new();
        let mut classes = FxHashMap::default();
        let mut class_of = |function: Option<Op<'_>>| match function {
            Some(function) => *classes.entry(function.id()).or_insert_with(|| classify(function, graph)),
            None => Destructor::Unknown,
        };
        let mut known = FxHashMap::default();
        for op in module.walk() {
            let class = if let Some(alloc) = op.cast::<Alloc>() {
                match alloc.destructor() {
                    Some(symbol) => class_of(tables.resolve(op, symbol)),
                    None => Destructor::NoEffects,
                }
            } else if let Some(alloc) = op.cast::<AllocObject>() {
                if is_null(alloc.metadata()) {
                    Destructor::NoEffects
                } else {
                    let metadata = root(alloc.metadata()).defined_by::<MetadataOp>();
                    class_of(metadata.and_then(|metadata| metadata.destructor(&tables)))
                }
            } else {
                continue;
            };
            if class != Destructor::Unknown {
                known.insert(op.id(), class);
            }
        }
        Self(known)
    }

    /// Erases those in `holder`, but not in the functions in it. An object goes before those that were stored in it.
    pub(super) fn erase_dead_objects(&self, run: &mut Run<'_>, holder: OpId) -> Result<(), EditError> {
        let regions = super::regions_of(run.op(holder)).into_iter().rev();
        let ops = regions.flat_map(|region| run.region(region).ops()).map(Op::id);
        let allocations: Vec<(OpId, Destructor)> = ops.filter_map(|op| Some((op, *self.0.get(&op)?))).collect();
        // Once an object is erased, those that were stored in it no longer escape. They may be older or newer, so go
        // both ways.
        for &(alloc, destructor) in allocations.iter().rev().chain(&allocations) {
            let Some(uses) = run.try_op(alloc).and_then(|alloc| unread_uses(alloc.result(0))) else { continue };
            if uses.is_freed {
                continue;
            }
            let mut erased = uses.stores;
            if destructor == Destructor::NoEscape {
                run.count(Optimize::DEAD_STORES, erased.len());
            } else {
                let statistic = if erased.is_empty() { Optimize::UNUSED_OBJECTS } else { Optimize::STORE_ONLY_OBJECTS };
                run.count(statistic, 1);
                erased.extend(uses.others);
                erased.push(alloc);
            }
            run.erase_ops(&erased)?;
        }
        Ok(())
    }
}
