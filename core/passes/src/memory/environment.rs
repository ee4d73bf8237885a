//! What a pass on one function knows of the module around it.

use std::sync::{Arc, Mutex, PoisonError};

use isogloss_ir::cfg::Table;
use isogloss_ir::layout::{DataLayout, Layouts};
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Op, OpId, SymbolRef, Text, Type, index_type};
use rustc_hash::FxHashMap;

use super::GlobalVariableOp;
use crate::linking::preemptible;

index_type! {
    /// A global variable that has its own memory.
    pub(crate) struct GlobalIndex;
}

#[derive(Debug, Default)]
struct Module {
    /// `None` if the one that is stated is not valid.
    data_layout: Option<DataLayout>,
    globals: FxHashMap<Text, GlobalIndex>,
    constants: Table<GlobalIndex, Option<(Type, Attribute)>>,
}

/// The data layout and the global variables that hold in some op.
///
/// A pass that runs on a function cannot see the module, so it [asks](crate::Run::environment) for this. The default
/// knows no size and no global. A clone is cheap, and lets another thread ask for sizes without waiting.
#[derive(Debug, Default)]
pub struct Environment {
    module: Arc<Module>,
    layouts: Mutex<Option<Layouts>>,
}

impl Clone for Environment {
    fn clone(&self) -> Self {
        Self { module: Arc::clone(&self.module), layouts: Mutex::default() }
    }
}

impl Environment {
    /// That in the nearest symbol table at or around `op`. It takes time in proportion to the symbols of that table.
    ///
    /// Where no data layout is stated, it is that of a 64-bit little-endian machine with natural alignment.
    pub fn of(op: Op<'_>) -> Self {
        table_around(op).map_or_else(Self::default, |table| Self::of_table(table, None))
    }

    /// `outer` holds in the root of the IR, and may know of a data layout that is stated further out.
    fn of_table(table: Op<'_>, outer: Option<&Self>) -> Self {
        let own = DataLayout::of(table).ok();
        let data_layout = match outer {
            Some(outer) if own.as_ref().is_some_and(|own| !own.is_stated) => outer.data_layout().cloned(),
            _ => own.map(DataLayout::or_natural),
        };
        let mut module = Module { data_layout, ..Module::default() };
        let preemptible = preemptible(table.children().filter(|op| op.is::<GlobalVariableOp>()));
        for global in table.children().filter_map(Op::cast::<GlobalVariableOp>) {
            if let Some(name) = global.symbol_name().filter(|_| global.has_own_memory()) {
                let contents = global.constant_contents().filter(|_| !preemptible.contains(&global.id()));
                module.globals.insert(name.clone(), module.constants.push(contents));
            }
        }
        Self { module: Arc::new(module), layouts: Mutex::default() }
    }

    /// The facts about the target.
    pub fn data_layout(&self) -> Option<&DataLayout> {
        self.module.data_layout.as_ref()
    }

    /// What `question` finds out about the layouts of types.
    pub fn layouts<R>(&self, question: impl FnOnce(&mut Layouts) -> Option<R>) -> Option<R> {
        let data_layout = self.data_layout()?;
        let mut layouts = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        question(layouts.get_or_insert_with(|| Layouts::new(data_layout.clone())))
    }

    /// How many bytes a load or store of a `ty` touches.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        self.layouts(|layouts| Some(layouts.of(ty)?.size()))
    }

    /// How many bytes lie between two elements of an array of `ty`.
    pub fn stride_of(&self, ty: Type) -> Option<u64> {
        self.layouts(|layouts| Some(layouts.of(ty)?.stride()))
    }

    pub(crate) fn global(&self, symbol: &SymbolRef) -> Option<GlobalIndex> {
        self.module.globals.get(symbol.root()).copied().filter(|_| symbol.is_flat())
    }

    pub(crate) fn constant_contents(&self, global: GlobalIndex) -> Option<(Type, &Attribute)> {
        self.module.constants[global].as_ref().map(|(ty, contents)| (*ty, contents))
    }
}

fn table_around(op: Op<'_>) -> Option<Op<'_>> {
    std::iter::once(op).chain(op.ancestors()).find(|op| op.has_trait::<SymbolTable>())
}

/// Gathers the environment of each symbol table once.
pub(crate) struct Environments {
    /// What holds in the root, if that was split off from other IR.
    outer: Option<Environment>,
    tables: FxHashMap<OpId, Environment>,
}

impl Environments {
    pub(crate) fn new(outer: Option<Environment>) -> Self {
        Self { outer, tables: FxHashMap::default() }
    }

    pub(crate) fn of(&mut self, op: Op<'_>) -> Environment {
        let Some(table) = table_around(op) else { return self.outer.clone().unwrap_or_default() };
        self.tables.entry(table.id()).or_insert_with(|| Environment::of_table(table, self.outer.as_ref())).clone()
    }
}
