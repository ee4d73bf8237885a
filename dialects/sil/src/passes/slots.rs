//! Turning stack slots into SSA values, so that the optimiser of counting can follow the references in them.
//!
//! A slot qualifies if its address is only offset, loaded from and stored to. Each of its words then becomes a variable
//! of an [`SsaBuilder`]. A variable is zero or null at the start of its slot's life, since the unused payloads of an enum
//! are copied and counted although nothing has written them.

use std::collections::BTreeMap;

use isogloss_arc::ops as arc;
use isogloss_ir::{BlockId, Ir, Op, OpId, Type};
use isogloss_passes::ssa::{SsaBuilder, SsaError, Variable};
use rustc_hash::FxHashMap;

use super::function::zero;

/// All that is done through the address of one slot.
#[derive(Default)]
struct Uses {
    /// The type of each word that is accessed.
    words: BTreeMap<i64, Type>,
    /// The loads and stores, each with its word.
    accesses: Vec<(OpId, i64)>,
    /// The slot itself, and the ops that offset its address.
    addresses: Vec<OpId>,
}

/// `None` if the address of `slot` goes to a function, a block or memory.
fn uses_of(slot: arc::Slot<'_>) -> Option<Uses> {
    let mut uses = Uses::default();
    let mut pending = vec![(*slot, 0)];
    while let Some((address, word)) = pending.pop() {
        uses.addresses.push(address.id());
        for user in address.result(0).users() {
            if let Some(field) = user.cast::<arc::Field>() {
                pending.push((user, word + i64::from(field.index())));
                continue;
            }
            let accessed = match user.cast::<arc::Store>() {
                Some(store) => Some(store.value()).filter(|&stored| stored != address.result(0))?,
                None => user.cast::<arc::Load>()?.result(),
            };
            if *uses.words.entry(word).or_insert(accessed.ty()) != accessed.ty() {
                return None;
            }
            uses.accesses.push((user.id(), word));
        }
    }
    Some(uses)
}

/// Promotes the slots of the function that is the root of `ir`, and returns their number. `blocks` are those that may use
/// a slot, each before those that it dominates.
pub(super) fn promote(ir: &mut Ir, blocks: &[BlockId]) -> Result<usize, SsaError> {
    let mut ssa = SsaBuilder::new(ir.root().region(0).id());
    let mut slots: FxHashMap<OpId, Vec<(Variable, Type)>> = FxHashMap::default();
    let mut accesses: FxHashMap<OpId, Variable> = FxHashMap::default();
    let mut addresses = Vec::new();
    for slot in ir.root().children().filter_map(Op::cast::<arc::Slot>) {
        let Some(uses) = uses_of(slot) else { continue };
        let variables: BTreeMap<i64, (Variable, Type)> =
            uses.words.into_iter().map(|(word, ty)| (word, (ssa.declare(ty), ty))).collect();
        accesses.extend(uses.accesses.into_iter().map(|(access, word)| (access, variables[&word].0)));
        slots.insert(slot.id(), variables.into_values().collect());
        addresses.extend(uses.addresses);
    }
    if slots.is_empty() {
        return Ok(0);
    }

    // In this order a load is replaced before any store of its result is seen.
    for &block in blocks {
        let ops: Vec<OpId> = ir.block(block).ops().map(Op::id).collect();
        for op in ops {
            for &(variable, ty) in slots.get(&op).into_iter().flatten() {
                let initial = zero(&mut ir.builder_before(op), ty);
                ssa.write(ir, variable, block, initial);
            }
            let Some(&variable) = accesses.get(&op) else { continue };
            let replacement = match ir.op(op).cast::<arc::Store>() {
                Some(store) => {
                    ssa.write(ir, variable, block, store.value().id());
                    Vec::new()
                }
                None => vec![ssa.read(ir, variable, block)],
            };
            ir.replace_op(op, &replacement).expect("a load has one result, and a store none");
        }
    }
    ir.erase_ops(&addresses).expect("all accesses are gone");
    ssa.finish(ir)?;
    Ok(slots.len())
}
