//! Ops with names, the tables that hold them, and finding what a name refers to.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::{Diagnostic, Diagnostics, Verdict};
use crate::ir::{Block, Op, OpId, OpTrait, Region};
use crate::values::opaque::{Mention, OpaqueAttribute, OpaqueType};
use crate::values::{Attribute, Part, SymbolRef, Text, Type};
use crate::{bail, ensure};

/// The attribute that holds the name of a symbol.
pub const NAME: &str = "sym_name";
/// The attribute that holds the [`Visibility`] of a symbol.
pub const VISIBILITY: &str = "sym_visibility";

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// Anyone, also from outside this IR.
    #[default]
    Public,
    /// Only ops in its own symbol table.
    Private,
    /// Any op of this IR.
    Nested,
}

impl Visibility {
    /// Each visibility.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Public, Self::Private, Self::Nested].into_iter()
    }

    /// The keyword, which is also the string in the attribute.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }

    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        Self::all().find(|visibility| attribute.as_text().is_some_and(|text| text == visibility.keyword()))
    }
}

/// The trait of an op that has a name in `sym_name`, and perhaps a [`Visibility`] in `sym_visibility`.
///
/// Where the declaration makes the name optional, an op without one is no symbol.
#[derive(Debug)]
pub enum Symbol {}

impl OpTrait for Symbol {
    fn verify(op: Op<'_>) -> Verdict {
        if op.attribute(NAME).is_none() && op.name().property_slot(NAME).is_some() {
            return Ok(());
        }
        ensure!(op, op.symbol_name().is_some(), "needs a string in `{NAME}`");
        if let Some(given) = op.attribute(VISIBILITY).filter(|given| Visibility::from_attribute(given).is_none()) {
            bail!(op, "has the visibility {given}, which is not \"public\", \"private\" or \"nested\"");
        }
        let in_table = op.parent().is_none_or(|parent| parent.might_have_trait::<SymbolTable>());
        ensure!(op, in_table, "defines a symbol, so it must stand directly in a symbol table");
        Ok(())
    }
}

/// The trait of an op that has one region of one block, in which no two symbols have one name.
#[derive(Debug)]
pub enum SymbolTable {}

impl OpTrait for SymbolTable {
    fn verify(op: Op<'_>) -> Verdict {
        let is_flat = op.regions().len() == 1 && op.region(0).single_block().is_some();
        ensure!(op, is_flat, "is a symbol table, so it needs one region of one block");
        Ok(())
    }
}

/// Tells which definitions the linker may replace by others, as it may a weak one. A dialect that knows about linking
/// [provides](crate::Registry::provide) it, and is then asked about the symbols of all dialects.
#[derive(Clone, Copy, Debug)]
pub struct Interposition(fn(Op<'_>) -> bool);

impl Interposition {
    /// The linker may replace the symbols that `is_replaceable` picks.
    pub const fn new(is_replaceable: fn(Op<'_>) -> bool) -> Self {
        Self(is_replaceable)
    }
}

impl<'a> Op<'a> {
    /// Whether a dialect [says](Interposition) that the linker may replace this definition. Its users must then not
    /// rely on its body.
    pub fn is_interposable(self) -> bool {
        let mut rules = self.context().dialects().filter_map(|dialect| dialect.service::<Interposition>());
        rules.any(|Interposition(is_replaceable)| is_replaceable(self))
    }

    /// The name that it defines.
    pub fn symbol_name(self) -> Option<&'a Text> {
        self.attribute(NAME)?.as_text()
    }

    /// Who may refer to the name that it defines.
    pub fn visibility(self) -> Visibility {
        self.attribute(VISIBILITY).and_then(Visibility::from_attribute).unwrap_or_default()
    }

    /// Shows `visit` each symbol reference in its properties and attributes, and in the types of its results and of its
    /// blocks' arguments, however deep. That includes each `@name` in the body of an unknown type or attribute.
    pub fn visit_symbol_refs(self, mut visit: impl FnMut(&SymbolRef)) {
        let mut search = SymbolSearch { visit: &mut visit, pending: Vec::new(), seen_types: FxHashSet::default() };
        for attribute in self.attribute_values() {
            search.add(Part::Attribute(attribute));
        }
        let arguments = self.regions().flat_map(Region::blocks).flat_map(Block::arguments);
        for value in self.results().chain(arguments) {
            search.add(Part::Type(value.ty()));
        }
        while let Some(attribute) = search.pending.pop() {
            search.open(&attribute);
        }
    }
}

/// A walk over the parts whose footprints say that they hold a symbol reference. A pending type is wrapped in an
/// attribute, so that one worklist serves both.
struct SymbolSearch<'v> {
    visit: &'v mut dyn FnMut(&SymbolRef),
    pending: Vec<Attribute>,
    seen_types: FxHashSet<Type>,
}

impl SymbolSearch<'_> {
    fn add(&mut self, part: Part<'_>) {
        match part {
            _ if !part.footprint().names_symbols() => {}
            Part::Symbol(symbol) => (self.visit)(symbol),
            Part::Attribute(attribute) => self.pending.push(attribute.clone()),
            Part::Type(ty) if self.seen_types.insert(ty) => self.pending.push(ty.into()),
            Part::Type(_) | Part::Location(_) => {}
        }
    }

    /// Reports `attribute` if it is a symbol reference, and adds its parts.
    fn open(&mut self, attribute: &Attribute) {
        let spelling = if let Some(ty) = attribute.as_type() {
            ty.visit_parts(|part| self.add(part));
            ty.get().map(OpaqueType::spelling)
        } else {
            if let Some(symbol) = attribute.get() {
                (self.visit)(symbol);
            }
            attribute.visit_parts(|part| self.add(part));
            attribute.get().map(OpaqueAttribute::spelling)
        };
        for mention in spelling.into_iter().flat_map(|spelling| &spelling.mentions) {
            match mention {
                Mention::Symbol(symbol) => (self.visit)(symbol),
                Mention::Alias { value, .. } => self.add(Part::Attribute(value)),
                Mention::Distinct(_) | Mention::Resource(_) => {}
            }
        }
    }
}

/// The index of one symbol table.
#[derive(Debug)]
struct Table<'a> {
    /// The first op of each name.
    symbols: FxHashMap<&'a Text, Op<'a>>,
    repeated: Vec<Redefinition<'a>>,
}

/// A symbol whose name an earlier one in its table has.
#[derive(Clone, Debug)]
struct Redefinition<'a> {
    op: Op<'a>,
    name: &'a Text,
    first: Op<'a>,
}

impl<'a> Table<'a> {
    fn of(table: Op<'a>) -> Self {
        // The symbols are listed first, so that the hash table is allocated once at its final size.
        let named: Vec<_> = table.children().filter_map(|op| Some((op.symbol_name()?, op))).collect();
        let mut symbols = FxHashMap::with_capacity_and_hasher(named.len(), Default::default());
        let mut repeated = Vec::new();
        for (name, op) in named {
            let first = *symbols.entry(name).or_insert(op);
            // The name of an unread op is only a guess.
            if first != op && !first.name().is_unread() && !op.name().is_unread() {
                repeated.push(Redefinition { op, name, first });
            }
        }
        Self { symbols, repeated }
    }
}

/// Finds symbols by name. It indexes each table when first asked, and threads can share it.
///
/// ```
/// use isogloss_ir::symbols::SymbolTables;
/// use isogloss_ir::{Context, Ir, SymbolRef};
///
/// let ir = Ir::parse(&Context::new(), "module @user {}  module @library { module @part {} }")?;
/// let user = ir.root().children().next().unwrap();
/// let tables = SymbolTables::new();
/// let part = tables.resolve(user, &SymbolRef::new("library").then("part")).unwrap();
/// assert_eq!(part.parent(), tables.lookup(ir.root(), &"library".into()));
/// assert_eq!(tables.resolve(user, &SymbolRef::new("part")), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct SymbolTables<'a> {
    /// Most IR has one table, which threads can then read without a lock.
    first: OnceLock<(Op<'a>, Table<'a>)>,
    others: RwLock<FxHashMap<OpId, Table<'a>>>,
    /// The results of [`index`](Self::index), by table and Rust type.
    indexes: RwLock<FxHashMap<(OpId, TypeId), Arc<dyn Any + Send + Sync>>>,
}

/// Whether `op` is a symbol table or, not being registered, may be one.
fn may_be_table(op: Op<'_>) -> bool {
    op.might_have_trait::<SymbolTable>() && op.regions().len() == 1
}

impl<'a> SymbolTables<'a> {
    /// An index of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `read` with the index of `table`, which is built on first use.
    fn read<R>(&self, table: Op<'a>, read: impl FnOnce(&Table<'a>) -> R) -> R {
        let (first, known) = self.first.get_or_init(|| (table, Table::of(table)));
        if *first == table {
            return read(known);
        }
        if let Some(known) = self.others.read().unwrap_or_else(PoisonError::into_inner).get(&table.id()) {
            return read(known);
        }
        let index = Table::of(table);
        read(self.others.write().unwrap_or_else(PoisonError::into_inner).entry(table.id()).or_insert(index))
    }

    /// A dialect's own index of `table`, such as one of the types that it declares. There is one of each type `T`: what
    /// `make` gave when it was first asked for.
    pub fn index<T: Any + Send + Sync>(&self, table: Op<'a>, make: impl FnOnce() -> T) -> Arc<T> {
        let key = (table.id(), TypeId::of::<T>());
        let known = self.indexes.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let index = known.unwrap_or_else(|| {
            // No lock is held meanwhile, since `make` may look symbols up.
            let made = Arc::new(make());
            self.indexes.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(made).clone()
        });
        index.downcast().expect("the key holds the type")
    }

    /// The symbol called `name` directly in `table`.
    pub fn lookup(&self, table: Op<'a>, name: &Text) -> Option<Op<'a>> {
        self.read(table, |table| table.symbols.get(name).copied())
    }

    /// What `symbol` means where `user` stands: it is looked up in the nearest symbol table around `user`, and on the
    /// way there in each unregistered op that may be one.
    pub fn resolve(&self, user: Op<'a>, symbol: &SymbolRef) -> Option<Op<'a>> {
        for table in user.ancestors().filter(|&op| may_be_table(op)) {
            let found = self.lookup(table, symbol.root());
            if found.is_some() || table.name().is_registered() {
                let inside = |table: Op<'a>, name| may_be_table(table).then(|| self.lookup(table, name)).flatten();
                return symbol.nested().try_fold(found?, inside);
            }
        }
        None
    }

    /// What `symbol` refers to, for the verifier of `user`. It is an error if nothing does. `None` if nothing can be
    /// said: if no table stands around `user`, as when it is detached, or if the symbol is an [unknown
    /// variant](Op::is_unknown_variant) of its op.
    pub fn require(&self, user: Op<'a>, symbol: &SymbolRef) -> Result<Option<Op<'a>>, Diagnostics> {
        let found = self.resolve(user, symbol);
        let is_missing = found.is_none() && user.ancestors().any(|op| op.has_trait::<SymbolTable>());
        ensure!(user, !is_missing, "refers to {symbol}, which its symbol table does not define");
        Ok(found.filter(|found| !found.is_unknown_variant()))
    }

    /// An error for each symbol in `table` whose name an earlier one has, with that symbol.
    #[doc(hidden)]
    pub fn redefinitions(&self, table: Op<'a>) -> impl Iterator<Item = (Op<'a>, Diagnostic)> + use<'a> {
        /// Keeping the index of a table with fewer ops costs more than making it again.
        const WORTH_KEEPING: usize = 32;
        let repeated = match table.children().take(WORTH_KEEPING).count() {
            0 | 1 => Vec::new(),
            WORTH_KEEPING => self.read(table, |table| table.repeated.clone()),
            _ => Table::of(table).repeated,
        };
        repeated.into_iter().map(|Redefinition { op, name, first }| {
            let error = op.error(format_args!("defines the symbol {} again", SymbolRef::new(name)));
            (op, error.with_note(first.location().clone(), "first defined here"))
        })
    }
}
