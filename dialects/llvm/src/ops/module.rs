//! What a module holds besides symbols: its flags, its options for the linker, and what runs when it is loaded.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, SymbolTable};
use isogloss_ir::{Attribute, Op, SymbolRef, Text, Type, Verdict, bail, ensure, op};

use super::Func;
use crate::attributes::{ModuleFlag, Zero};

/// Checks that `op` stands directly in a module, of any dialect.
pub(super) fn verify_in_module(op: Op<'_>) -> Verdict {
    let is_module =
        |parent: Op<'_>| parent.might_have_trait::<SymbolTable>() && parent.might_have_trait::<IsolatedFromAbove>();
    ensure!(op, op.parent().is_none_or(is_module), "must stand directly in a module");
    Ok(())
}

/// The flags of the module, each an `#llvm.mlir.module_flag`.
#[op("llvm.module_flags", syntax = "$flags attr-dict", verify = verify_flags)]
pub struct ModuleFlags {
    flags: Property<Array>,
}

fn verify_flags(op: ModuleFlags<'_>) -> Verdict {
    for flag in op.flags().iter() {
        ensure!(op, flag.is::<ModuleFlag>(), "has {flag}, which is no `#llvm.mlir.module_flag`");
    }
    verify_in_module(*op)
}

/// Arguments for the linker, which belong together.
#[op("llvm.linker_options", syntax = "$options attr-dict", verify = verify_in_module)]
pub struct LinkerOptions {
    options: Property<Vec<Text>>,
}

/// The functions that run when the module is loaded, those with a lower priority first.
#[op(
    "llvm.mlir.global_ctors",
    syntax = "`ctors` `=` $functions `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    verify = |op: GlobalCtors<'_>| verify_lists(*op, op.functions(), op.priorities(), op.data()),
    verify_symbols = verify_functions
)]
pub struct GlobalCtors {
    #[name = "ctors"]
    functions: Property<Array>,
    /// An `i32` for each function.
    priorities: Property<Array>,
    /// For each function, a symbol without which it is dropped, or `#llvm.zero`.
    data: Property<Array>,
}

/// The functions that run when the module is unloaded, those with a higher priority first.
#[op(
    "llvm.mlir.global_dtors",
    syntax = "`dtors` `=` $functions `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    verify = |op: GlobalDtors<'_>| verify_lists(*op, op.functions(), op.priorities(), op.data()),
    verify_symbols = verify_functions
)]
pub struct GlobalDtors {
    #[name = "dtors"]
    functions: Property<Array>,
    /// An `i32` for each function.
    priorities: Property<Array>,
    /// For each function, a symbol without which it is dropped, or `#llvm.zero`.
    data: Property<Array>,
}

fn verify_lists(op: Op<'_>, functions: &Array, priorities: &Array, data: &Array) -> Verdict {
    let is_symbol = |entry: &Attribute| entry.get::<SymbolRef>().is_some_and(SymbolRef::is_flat);
    let is_priority = |entry: &Attribute| entry.ty() == Some(Type::i32()) && entry.as_i64().is_some();
    ensure!(op, functions.iter().all(is_symbol), "needs each function to be a symbol");
    ensure!(op, priorities.iter().all(is_priority), "needs each priority to be an i32");
    let are_data = data.iter().all(|entry| is_symbol(entry) || entry.is::<Zero>());
    ensure!(op, are_data, "needs each entry of `data` to be a symbol or `#llvm.zero`");
    let are_paired = priorities.len() == functions.len() && data.len() == functions.len();
    ensure!(op, are_paired, "needs one priority and one entry of `data` for each function");
    Ok(())
}

fn verify_functions<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    // Both ops have their functions as their first property.
    let functions = op.property_at(0).and_then(Attribute::get).into_iter().flat_map(Array::iter);
    for symbol in functions.filter_map(Attribute::get::<SymbolRef>) {
        if let Some(found) = tables.require(op, symbol)?
            && found.cast::<Func>().is_none_or(|function| function.regions().all(|body| body.is_empty()))
        {
            bail!(op, "refers to {symbol}, which is no 'llvm.func' with a body");
        }
    }
    Ok(())
}
