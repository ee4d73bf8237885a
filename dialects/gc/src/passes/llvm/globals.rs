//! Lowering `gc.global`, and building the table that tells the collector where the globals hold tracked pointers.

use isogloss_ir::symbols::Visibility;
use isogloss_ir::{BlockPoint, Builder, Diagnostics, InsertPoint, Ir, Op, OpId, Text, Type, ValueId, bail};
use isogloss_llvm::attributes::Linkage;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{ArrayType, pointer};

use super::lower::ops_of_module;
use super::values::LlvmTypes;
use crate::ops;
use crate::roots::place::builder_at;
use crate::roots::shapes::Shapes;
use crate::types::Space;

const DEFAULT_TABLE: &str = "gc_globals";

/// A tracked pointer in a global.
struct GlobalRoot {
    global: Text,
    ty: Type,
    /// The indices of a `getelementptr` that leads to it.
    indices: Vec<i32>,
}

/// Lowers the globals of `module`, and returns the name of the table. That is built if it lists a pointer or is asked for.
pub(super) fn lower(ir: &mut Ir, module: OpId, types: &LlvmTypes) -> Result<Text, Diagnostics> {
    let stated = ops::Runtime::of(ir.op(module)).and_then(|runtime| runtime.globals().cloned());
    let is_wanted = stated.is_some() || ops_of_module(ir.op(module)).any(Op::is::<ops::GlobalRoots>);
    let name = stated.unwrap_or_else(|| DEFAULT_TABLE.into());

    let shapes = Shapes::default();
    let mut roots = Vec::new();
    let globals: Vec<OpId> = ir.op(module).children().filter(|op| op.is::<ops::Global>()).map(Op::id).collect();
    for op in globals {
        let global: ops::Global<'_> = ir.op(op).cast().expect("the op is a global");
        let ty =
            types.in_memory(global.content()).map_err(|why| global.error(format_args!("cannot be lowered: {why}")))?;
        if shapes.hides_pointers(ty) || shapes.leaves(ty).iter().any(|leaf| leaf.space != Space::Tracked) {
            bail!(global, "holds collected pointers that cannot be listed for the collector");
        }
        let global_name = global.sym_name().clone();
        for leaf in shapes.leaves(ty).iter() {
            let indices = std::iter::once(0).chain(leaf.path.iter().map(|&position| position as i32)).collect();
            roots.push(GlobalRoot { global: global_name.clone(), ty, indices });
        }
        let linkage = if global.visibility() == Visibility::Private { Linkage::Internal } else { Linkage::External };
        define(&mut builder_at(ir, op), global_name, ty, linkage, |b| llvm::Zero::build(b, ty));
        ir.erase_op(op)?;
    }
    if is_wanted || !roots.is_empty() {
        build_table(ir, module, &name, &roots)?;
    }
    Ok(name)
}

fn define(
    b: &mut Builder<'_>,
    name: Text,
    ty: Type,
    linkage: Linkage,
    value: impl FnOnce(&mut Builder<'_>) -> ValueId,
) {
    let global = llvm::Global::declare(b, name, ty, linkage);
    let initializer = b.op(global).region(0).id();
    let block = b.create_block(BlockPoint::End(initializer), []);
    let value = value(b.move_to(InsertPoint::End(block)));
    llvm::Return::build(b, Some(value));
}

fn build_table(ir: &mut Ir, module: OpId, name: &Text, roots: &[GlobalRoot]) -> Result<(), Diagnostics> {
    // A runtime that is written in the module may have declared the table.
    let existing = ir.op(module).children().find(|op| op.symbol_name() == Some(name));
    if let Some(existing) = existing {
        if !existing.cast::<llvm::Global>().is_some_and(|it| it.value().is_none() && it.initializer().is_empty()) {
            bail!(
                existing,
                "has the name of the table of global roots; give that another with `globals` of 'gc.runtime'"
            );
        }
        ir.erase_op(existing.id())?;
    }
    let first =
        ir.op(module).children().next().filter(|_| ir.op(module).has_trait::<isogloss_ir::traits::SymbolTable>());
    let Some(first) = first.map(Op::id) else {
        bail!(ir.op(module), "needs a table of global roots, but is no module")
    };
    let ty = Type::new(ArrayType::new(roots.len() as u64 + 1, pointer(0)));
    define(&mut builder_at(ir, first), name.clone(), ty, Linkage::External, |b| {
        let mut table = llvm::Zero::build(b, ty);
        for (position, root) in (0i64..).zip(roots) {
            let mut address = llvm::AddressOf::build(b, &root.global, pointer(0));
            if root.indices.len() > 1 {
                address = llvm::GetElementPtr::builder(address, &[], root.indices.clone(), root.ty, pointer(0))
                    .build(b)
                    .result();
            }
            table = llvm::InsertValue::build(b, table, address, vec![position]);
        }
        table
    });
    Ok(())
}
