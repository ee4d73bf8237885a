//! Keeping a module's own symbols apart from the functions of the C library that the lowered ops of other dialects call.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::symbols::Visibility;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Builder, Diagnostic, Invalid, Ir, Op, OpId, Replacer, SymbolRef, Text, Type, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use super::protocol::Protocol;
use crate::attributes::Linkage;
use crate::ops;
use crate::rules::is_declaration;
use crate::spelling::enum_property;
use crate::types::{FunctionType, void};

/// A function of the C library.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LibraryFunction {
    name: String,
    inputs: Vec<Type>,
    result: Option<Type>,
    is_variadic: bool,
}

impl LibraryFunction {
    /// The function `name`, with this signature in the types of LLVM.
    pub fn new(name: impl Into<String>, inputs: Vec<Type>, result: Option<Type>) -> Self {
        Self { name: name.into(), inputs, result, is_variadic: false }
    }

    /// The same function, which takes any further arguments after its inputs.
    #[must_use]
    pub fn variadic(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    /// Its type.
    pub fn signature(&self) -> FunctionType {
        FunctionType::new(self.result.unwrap_or_else(void), self.inputs.clone(), self.is_variadic)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it returns.
    pub fn result(&self) -> Option<Type> {
        self.result
    }

    /// Builds its declaration.
    pub fn declare(self, builder: &mut Builder<'_>) {
        let signature = self.signature();
        ops::Func::declare(builder, self.name, signature);
    }

    fn is_declared_by(&self, symbol: Op<'_>) -> bool {
        let is_variadic = match symbol.cast::<ops::Func>() {
            Some(function) => function.signature().is_variadic(),
            None => Protocol::of(symbol).is_variadic,
        };
        symbol.cast::<CallableOp>().is_some_and(|function| {
            function.callable_region().is_none()
                && is_variadic == self.is_variadic
                && function.parameter_types().eq(self.inputs.iter().copied())
                && function.return_types().eq(self.result)
        })
    }
}

/// Which functions of the C library the lowered code of a dialect's ops may call. The dialect offers it by
/// [`Registry::provide`](isogloss_ir::Registry::provide), and the lowering then [reserves](Self::reserve_names) their
/// names before it applies the dialect's patterns.
#[derive(Clone, Copy, Debug)]
pub struct LibraryCalls(fn(Op<'_>) -> Vec<LibraryFunction>);

impl LibraryCalls {
    /// `called_by` is asked of every op, of any dialect.
    pub fn new(called_by: fn(Op<'_>) -> Vec<LibraryFunction>) -> Self {
        Self(called_by)
    }

    /// Renames each local symbol that has the name of a function which an op of its symbol table needs.
    ///
    /// # Errors
    /// If such a symbol is exported, or declares a function of another type.
    pub fn reserve_names(self, ir: &mut Ir) -> Verdict {
        let mut tables = vec![ir.root().id()];
        while let Some(table) = tables.pop() {
            tables.extend(self.reserve_in(ir, table)?);
        }
        Ok(())
    }

    /// Does so in one symbol table, for what all dialects offer.
    pub(super) fn reserve_all(ir: &mut Ir, table: OpId) -> Verdict {
        let offers: Vec<Self> = ir.context().dialects().filter_map(|dialect| dialect.service().copied()).collect();
        for offer in offers {
            offer.reserve_in(ir, table)?;
        }
        Ok(())
    }

    /// Reserves the names in one symbol table, and returns the tables that are nested in it.
    fn reserve_in(self, ir: &mut Ir, table: OpId) -> Result<Vec<OpId>, Diagnostic> {
        let symbols: FxHashMap<&Text, Op<'_>> =
            ir.op(table).children().filter_map(|symbol| Some((symbol.symbol_name()?, symbol))).collect();
        let mut nested_tables = Vec::new();
        let mut new_names: FxHashMap<Text, Text> = FxHashMap::default();
        let mut renamed = FxHashSet::default();
        for op in ops_of_table(ir.op(table)) {
            if op.has_trait::<SymbolTable>() {
                nested_tables.push(op.id());
            }
            for function in self.0(op) {
                let name = Text::from(function.name());
                let Some(&symbol) = symbols.get(&name).filter(|&&symbol| !function.is_declared_by(symbol)) else {
                    continue;
                };
                if !is_local_definition(symbol) {
                    let why = format_args!(
                        "needs `{}` of the C library, but the module has another symbol of that name",
                        function.name()
                    );
                    return Err(op.error(why).with_note(symbol.location().clone(), "rename this, or make it private"));
                }
                if renamed.insert(symbol.id()) {
                    let mut candidates = (0..).map(|number| Text::from(format!("{}.{number}", function.name())));
                    let free = candidates.find(|candidate| !symbols.contains_key(candidate));
                    new_names.insert(name, free.expect("some number is free"));
                }
            }
        }
        if !renamed.is_empty() {
            Renaming(new_names).apply(ir, table, renamed)?;
        }
        Ok(nested_tables)
    }
}

/// The ops in `table`, without those inside the symbol tables that are nested in it.
fn ops_of_table(table: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let mut walk = table.walk();
    walk.next();
    std::iter::from_fn(move || {
        let op = walk.next()?;
        if op.has_trait::<SymbolTable>() {
            walk.skip_regions();
        }
        Some(op)
    })
}

fn is_local_definition(symbol: Op<'_>) -> bool {
    match enum_property::<Linkage>(symbol, "linkage") {
        Some(linkage) => linkage.is_local() && !is_declaration(symbol),
        None => {
            let has_body = symbol.cast::<CallableOp>().is_none_or(|function| function.callable_region().is_some());
            has_body && symbol.visibility() == Visibility::Private
        }
    }
}

/// New names for some symbols of one table.
struct Renaming(FxHashMap<Text, Text>);

impl Replacer for Renaming {
    fn attribute(&mut self, attribute: &Attribute) -> Result<Attribute, Invalid> {
        match attribute.get::<SymbolRef>() {
            Some(symbol) => self.symbol(symbol).map(Attribute::from),
            // Only a list or dictionary is searched. The attributes of a dialect may share their parts in a large graph.
            None if attribute.dialect().is_none_or(|dialect| dialect == "builtin") => attribute.replace_parts(self),
            None => Ok(attribute.clone()),
        }
    }

    fn symbol(&mut self, symbol: &SymbolRef) -> Result<SymbolRef, Invalid> {
        let new_name = self.0.get(symbol.root()).filter(|_| symbol.is_flat());
        Ok(new_name.map_or_else(|| symbol.clone(), SymbolRef::new))
    }
}

impl Renaming {
    fn apply(mut self, ir: &mut Ir, table: OpId, symbols: FxHashSet<OpId>) -> Result<(), Diagnostic> {
        let mut edits = Vec::new();
        for op in ops_of_table(ir.op(table)) {
            if let Some(name) = op.symbol_name().filter(|_| symbols.contains(&op.id())) {
                edits.push((op.id(), "sym_name".into(), Attribute::from(self.0[name].clone())));
            }
            for (name, old) in op.properties().chain(op.discardable_attributes().iter()) {
                let new = self.attribute(old).map_err(|why| op.error(why))?;
                if new != *old {
                    edits.push((op.id(), name, new));
                }
            }
        }
        for (op, name, value) in edits {
            ir.set_attribute(op, name, value);
        }
        Ok(())
    }
}
