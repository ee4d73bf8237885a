//! Making a function ready for the conversion.
//!
//! A conversion goes by the types of values, but the reader of SIL cannot tell all of them: it does not know the fields of
//! the library's `Int`, for one. The layouts do. So each type that follows from an operand's is worked out again, with
//! definitions before their uses. What has no code is erased first, since it may mention values that have no lowering.

use isogloss_ir::{Attribute, Block, BlockId, Diagnostic, DominatorTree, Ir, Op, OpId, Type};
use rustc_hash::FxHashSet;

use super::function::words_of;
use super::layout::{Layouts, Part};
use super::module::Module;
use super::{Lowered, is_any, is_sil, refused};
use crate::ops::{self, Func};
use crate::types::{self, AddressType, TupleType, make};

/// Prepares the `sil.func` that is the root of `ir`. Returns its blocks, each before those that it dominates.
pub(super) fn prepare(module: &Module, ir: &mut Ir) -> Result<Vec<BlockId>, Diagnostic> {
    let function: Func<'_> = ir.root().cast().expect("the root is the function to lower");
    if function.body().is_empty() {
        return Ok(Vec::new());
    }
    if module.deallocators.contains_key(function.sym_name())
        && let Some(exit) = return_without_freeing(function)
    {
        return Err(refused(exit, "a deallocator must free its object before it returns"));
    }
    let reachable = DominatorTree::new(function.body());
    let unreachable: Vec<BlockId> =
        function.body().blocks().map(Block::id).filter(|&it| !reachable.contains(it)).collect();
    ir.erase_blocks(&unreachable)?;
    erase_all(ir, has_no_code)?;
    erase_all(ir, |op| op.is::<ops::Undef>() && !op.is_used())?;

    for block in reachable.blocks() {
        check_arguments(ir.block(block), &module.layouts)?;
        let ops: Vec<OpId> = ir.block(block).ops().map(Op::id).collect();
        for op in ops {
            if !is_sil(ir.op(op)) {
                return Err(refused(ir.op(op), "there is no lowering for it"));
            }
            // Where the types cannot be told, the pattern of the op or of an earlier one gives the reason.
            let types = result_types(ir.op(op), module).unwrap_or_default();
            for (result, ty) in ir.op(op).results().ids().into_iter().zip(types) {
                if ir.value(result).ty() != ty {
                    ir.set_type(result, ty);
                }
            }
        }
    }
    Ok(reachable.blocks().collect())
}

/// A `return` that `function` can reach without a `dealloc_ref`. The lowered code would free the object all the same.
fn return_without_freeing(function: Func<'_>) -> Option<Op<'_>> {
    let mut pending = Vec::from_iter(function.body().entry());
    let mut seen = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if !seen.insert(block) || block.ops().any(Op::is::<ops::DeallocRef>) {
            continue;
        }
        if let Some(exit) = block.last_op().filter(|op| op.is::<ops::Return>()) {
            return Some(exit);
        }
        pending.extend(block.successors());
    }
    None
}

/// Whether `op` only serves a debugger or a check of the compiler.
fn has_no_code(op: Op<'_>) -> bool {
    is_any!(op, Argument | DeallocStack | DeallocStackRef | DebugStep | DebugValue | DebugValueList)
        || is_any!(op, EndBorrow | EndFormalScope | EndLifetime | ExtendLifetime)
        || is_any!(op, IgnoredUse | MarkDependenceAddr | MergeIsolationRegion)
}

fn erase_all(ir: &mut Ir, choose: impl Fn(Op<'_>) -> bool) -> Result<(), Diagnostic> {
    let chosen: Vec<OpId> = ir.root().children().filter(|&op| choose(op)).map(Op::id).collect();
    Ok(ir.erase_ops(&chosen)?)
}

/// Checks that the arguments of `block` can be lowered. If not, a branch to it is blamed.
fn check_arguments(block: Block<'_>, layouts: &Layouts) -> Result<(), Diagnostic> {
    for ty in block.arguments().types() {
        let blamed = || block.incoming().next().map_or(block.ir().root(), |edge| edge.op());
        words_of(ty, layouts).map_err(|why| refused(blamed(), why))?;
    }
    Ok(())
}

/// Whether the one result of `op` is its first operand, apart from ownership.
fn is_forwarding(op: Op<'_>) -> bool {
    is_any!(op, BeginAccess | BeginBorrow | Borrowed | CopyValue | EndInitLetRef | ExplicitCopyValue)
        || is_any!(op, MarkDependence | MoveValue | UncheckedOwnership | UncheckedOwnershipConversion)
}

/// The field, element or payload of its first operand that `op` names. That operand may be an address.
pub(super) fn named_part(op: Op<'_>, layouts: &Layouts) -> Lowered<Part> {
    let whole = op.operand(0).ty();
    let layout =
        if op.is::<ops::RefElementAddr>() { layouts.of_object(whole)? } else { layouts.of(types::object(whole))? };
    match ["field", "case"].into_iter().find_map(|name| op.attribute(name)?.as_text()) {
        Some(name) => layout.named(name),
        None => layout.numbered(op.attribute("index").and_then(Attribute::as_i64).unwrap_or(-1) as usize),
    }
}

/// The types of the results of `op`, if they follow from its operands or its callee.
fn result_types(op: Op<'_>, module: &Module) -> Option<Vec<Type>> {
    let layouts = &module.layouts;
    let only = if is_forwarding(op) {
        op.operand(0).ty()
    } else if is_any!(op, Load | LoadBorrow) {
        types::object(op.operand(0).ty())
    } else if is_any!(op, StructExtract | TupleExtract | UncheckedEnumData) {
        named_part(op, layouts).ok()?.ty
    } else if is_any!(op, InitEnumDataAddr | RefElementAddr | StructElementAddr | TupleElementAddr)
        || is_any!(op, UncheckedBorrowEnumDataAddr | UncheckedInplaceEnumDataAddr | UncheckedTakeEnumDataAddr)
    {
        make(AddressType::new(named_part(op, layouts).ok()?.ty)).ok()?
    } else if op.is::<ops::Tuple>() {
        make(TupleType::of(op.operand_types())).ok()?
    } else if let Some(call) = op.cast::<ops::Apply>() {
        let callee = call.callee().defined_by::<ops::FunctionRef>()?;
        module.signatures.get(callee.function().root())?.return_type()
    } else if is_any!(op, DestructureStruct | DestructureTuple) {
        return Some(layouts.of(op.operand(0).ty()).ok()?.parts.iter().map(|part| part.ty).collect());
    } else {
        return None;
    };
    Some(vec![only])
}
