//! The symbols of a module, by name.

use cranelift_codegen::entity::PrimaryMap;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Diagnostics, Op, SymbolRef, Text};
use isogloss_llvm::attributes::{ComdatKind, Linkage, Visibility};
use isogloss_llvm::ops::{Alias, Comdat, ComdatSelector, Func, Global};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::image::{Binding, Symbol, SymbolId, SymbolKind};
use crate::unsupported::{Fallible, Unsupported, refuse};

/// A function, global or alias of the module.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub(crate) id: SymbolId,
    pub(crate) op: Op<'a>,
    pub(crate) is_thread_local: bool,
}

pub(crate) struct Symbols<'a> {
    by_name: FxHashMap<&'a Text, Declared<'a>>,
    /// The names of the comdats that are `nodeduplicate`.
    never_merged: FxHashSet<&'a Text>,
}

impl<'a> Symbols<'a> {
    /// Adds a symbol to `table` for each function, global and alias of `module`. None has a definition yet.
    pub(crate) fn collect(module: Op<'a>, table: &mut PrimaryMap<SymbolId, Symbol>) -> Result<Self, Diagnostics> {
        let mut by_name = FxHashMap::default();
        for op in module.children().filter(|op| op.is::<Func>() || op.is::<Global>() || op.is::<Alias>()) {
            let Some(name) = op.symbol_name() else { continue };
            let symbol = describe(op, name).map_err(|why| why.at(op))?;
            let is_thread_local = symbol.kind == SymbolKind::ThreadLocal;
            by_name.insert(name, Declared { id: table.push(symbol), op, is_thread_local });
        }
        let tables = module.children().filter(|op| op.is::<Comdat>());
        let selectors = tables.flat_map(Op::children).filter_map(Op::cast::<ComdatSelector>);
        let never_merged =
            selectors.filter(|it| it.kind() == ComdatKind::NoDeduplicate).filter_map(|it| it.symbol_name());
        Ok(Self { by_name, never_merged: never_merged.collect() })
    }

    pub(crate) fn is_never_merged(&self, comdat: &Text) -> bool {
        self.never_merged.contains(comdat)
    }

    pub(crate) fn named(&self, name: &Text) -> Option<Declared<'a>> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn find(&self, symbol: &SymbolRef) -> Fallible<Declared<'a>> {
        let found = self.named(symbol.root()).filter(|_| symbol.is_flat());
        found.ok_or_else(|| {
            Unsupported::new(format_args!("{symbol} is no function, global or alias of the llvm dialect"))
        })
    }

    /// The entry of `op`, which is one of the ops that were collected.
    pub(crate) fn of(&self, op: Op<'a>) -> Declared<'a> {
        op.symbol_name().and_then(|name| self.named(name)).expect("each symbol was collected")
    }
}

pub(crate) fn linkage_of(symbol: Op<'_>) -> Linkage {
    symbol.attribute("linkage").and_then(Linkage::from_attribute).unwrap_or(Linkage::External)
}

/// Whether `symbol` gets its code or its data from this module.
pub(crate) fn is_defined(symbol: Op<'_>) -> bool {
    let has_contents = symbol.children().next().is_some() || symbol.attribute("value").is_some();
    match linkage_of(symbol) {
        Linkage::AvailableExternally => false,
        Linkage::External | Linkage::ExternWeak => has_contents,
        // A global that has no value is then `undef`.
        _ => true,
    }
}

/// The name of the comdat that `symbol` is in.
pub(crate) fn comdat_of(symbol: Op<'_>) -> Option<&SymbolRef> {
    symbol.attribute("comdat").and_then(Attribute::get)
}

/// Refuses a name that a string table of ELF cannot hold.
pub(crate) fn check_name(name: &[u8]) -> Fallible<()> {
    if name.is_empty() || name.contains(&0) {
        refuse!("an object file cannot hold a name that is empty or has a zero byte");
    }
    Ok(())
}

fn describe(op: Op<'_>, name: &Text) -> Fallible<Symbol> {
    let name = match name.as_bytes() {
        // In LLVM IR, this byte asks that the rest be taken as it is. ELF takes every name so.
        [1, rest @ ..] => rest.to_vec(),
        // The reader of LLVM IR starts with this byte the name that it gives to an unnamed symbol, such as `@0`.
        [0, rest @ ..] => [b"isogloss.", rest].concat(),
        plain => plain.to_vec(),
    };
    check_name(&name)?;
    let binding = match linkage_of(op) {
        Linkage::Internal | Linkage::Private => Binding::Local,
        Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::Weak | Linkage::WeakOdr | Linkage::ExternWeak => {
            Binding::Weak
        }
        _ => Binding::Global,
    };
    let mut symbol = Symbol::function(name, binding, op.location().clone());
    if op.attribute("thread_local_").is_some() {
        symbol.kind = SymbolKind::ThreadLocal;
    } else if !op.is::<Func>() {
        symbol.kind = SymbolKind::Data;
    }
    symbol.visibility = op.attribute("visibility_").and_then(Visibility::from_attribute).unwrap_or(Visibility::Default);
    Ok(symbol)
}
