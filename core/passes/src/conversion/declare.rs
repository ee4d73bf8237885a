//! Adding the symbols that patterns ask for.

use isogloss_ir::traits::{SymbolTable, Terminator};
use isogloss_ir::{Builder, Diagnostic, InsertPoint, Ir, Location, Op, OpId, SymbolRef, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::retype::blocks_of;

/// A symbol that a pattern needs in the module.
pub(super) struct Declaration {
    pub(super) name: Text,
    pub(super) build: Box<dyn FnOnce(&mut Builder<'_>) + Send>,
}

struct Request {
    /// The symbol table around the op that asked; `None` if that lies outside the IR at hand.
    table: Option<OpId>,
    location: Location,
    declaration: Declaration,
}

/// The symbols that are still to be built, in the order in which they were asked for.
#[derive(Default)]
pub(super) struct Declarations {
    requests: Vec<Request>,
    /// The names in each table that has been asked about.
    names: FxHashMap<OpId, FxHashSet<Text>>,
}

fn table_around(op: Op<'_>) -> Option<OpId> {
    op.ancestors().find(|outer| outer.has_trait::<SymbolTable>()).map(Op::id)
}

impl Declarations {
    pub(super) fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    pub(super) fn add(&mut self, user: Op<'_>, declaration: Declaration) {
        self.requests.push(Request { table: table_around(user), location: user.location().clone(), declaration });
    }

    /// Takes over what was asked for in `function`, whose body was converted apart.
    pub(super) fn add_from_body(&mut self, function: Op<'_>, inner: Self) {
        for request in inner.requests {
            self.requests.push(Request { table: request.table.or_else(|| table_around(function)), ..request });
        }
    }

    /// Builds the symbols that are missing.
    pub(super) fn build(&mut self, ir: &mut Ir) -> Result<(), Diagnostic> {
        for Request { table, location, declaration } in std::mem::take(&mut self.requests) {
            let table = table.and_then(|table| ir.try_op(table));
            let Some((table, body)) = table.and_then(|table| Some((table, blocks_of(table).next()?))) else {
                let name = SymbolRef::new(declaration.name);
                let why = format_args!("this op needs the symbol {name}, but the conversion sees no module around it");
                return Err(Diagnostic::error(location, why));
            };
            let existing = || table.children().filter_map(Op::symbol_name).cloned().collect();
            if self.names.entry(table.id()).or_insert_with(existing).insert(declaration.name) {
                let point = match body.last_op() {
                    Some(last) if last.has_trait::<Terminator>() => InsertPoint::Before(last.id()),
                    _ => InsertPoint::End(body.id()),
                };
                (declaration.build)(ir.builder(point).at(location));
            }
        }
        Ok(())
    }
}
