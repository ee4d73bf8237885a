//! Debug information: scopes, the variables of arguments, and the kinds of locations.

use std::collections::hash_map::Entry;

use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostics, Op, OpId, SymbolRef, Verdict, bail, ensure};
use rustc_hash::FxHashMap;

use crate::attributes::{LOCATION_KIND, LocationKind, SCOPE, Stage, Variable, has_early_rules};
use crate::ops::{Argument, Br, DebugValue, Func, Return, Scope, Undef, Unreachable};
use crate::types::{may_equal, object};

#[derive(Clone)]
struct Home {
    op: OpId,
    /// The function in whose body it is used: for inlined code, the caller. `None` after an error.
    function: Option<SymbolRef>,
    is_inlined: bool,
}

/// The scopes of a module.
#[derive(Default)]
struct Scopes(FxHashMap<i64, Home>);

impl Scopes {
    fn of(module: Op<'_>) -> Self {
        let mut homes: FxHashMap<i64, Home> = FxHashMap::default();
        for scope in module.children().filter_map(Op::cast_checked::<Scope>) {
            let (function, is_inlined) = match scope.inlined_at().or(scope.parent_scope()) {
                Some(outer) => homes.get(&outer).map_or((None, true), |it| (it.function.clone(), it.is_inlined)),
                None => (scope.function().cloned(), false),
            };
            let is_inlined = is_inlined || scope.inlined_at().is_some();
            homes.entry(scope.number()).or_insert(Home { op: scope.id(), function, is_inlined });
        }
        Self(homes)
    }
}

/// Checks that each scope of `module` is declared once, and after those that it lies in.
pub(super) fn verify_scopes<'a>(module: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let scopes = tables.index(module, || Scopes::of(module));
    let declarer = |number| scopes.0.get(&number).map(|home| module.ir().op(home.op));
    let check = |scope: Scope<'a>| {
        if let Some(first) = declarer(scope.number()).filter(|&first| first != *scope) {
            let error = scope.error(format_args!("declares the scope {} again", scope.number()));
            return Err(error.with_note(first.location().clone(), "first declared here").into());
        }
        for outer in scope.parent_scope().into_iter().chain(scope.inlined_at()) {
            let is_earlier = declarer(outer).is_some_and(|it| it.is_before(*scope));
            ensure!(scope, is_earlier, "needs the scope {outer} to be declared before it");
        }
        Ok(())
    };
    let mut found = Diagnostics::new();
    module.children().filter_map(Op::cast).for_each(|scope| found.record(check(scope)));
    found.into_verdict()
}

fn scope_of(op: Op<'_>) -> Option<i64> {
    op.discardable_attributes().get(SCOPE).and_then(i64::read)
}

struct Check<'s, 'a> {
    function: Func<'a>,
    scopes: &'s Scopes,
    /// Without scopes, the variables of inlined code cannot be told from the function's own.
    may_be_inlined: bool,
    /// The first op that names each argument.
    arguments: FxHashMap<u32, (Op<'a>, &'a Variable)>,
}

pub(super) fn verify<'a>(function: Func<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let module = function.ancestors().find(|op| op.has_trait::<SymbolTable>());
    let scopes = module.map_or_else(Default::default, |module| tables.index(module, || Scopes::of(module)));
    let is_early = has_early_rules(*function);
    let may_be_inlined = !is_early && Stage::at(*function) != Stage::Raw;
    let mut check = Check { function, scopes: &scopes, may_be_inlined, arguments: FxHashMap::default() };
    let mut found = Diagnostics::new();
    found.record(check.scope(*function, scope_of(*function)));
    let lacks_scope = |op: &Op<'_>| scope_of(*op).is_none() && !op.is::<Argument>() && !op.is::<Undef>();
    if let Some(op) = function.children().filter(|_| is_early && scope_of(*function).is_none()).find(lacks_scope) {
        found
            .push(op.error(format_args!("needs a scope, and neither it nor its function has the attribute `{SCOPE}`")));
    }
    for op in function.children() {
        found.record(check.scope(op, scope_of(op)).and_then(|()| check.variable(op)).and_then(|()| location_kind(op)));
    }
    found.into_verdict()
}

impl<'a> Check<'_, 'a> {
    fn scope(&self, op: Op<'a>, number: Option<i64>) -> Verdict {
        let Some(number) = number else { return Ok(()) };
        let Some(home) = self.scopes.0.get(&number) else {
            bail!(op, "is in the scope {number}, which is not declared")
        };
        let Some(other) = home.function.as_ref().filter(|it| it.root() != self.function.sym_name()) else {
            return Ok(());
        };
        let error = op.error(format_args!("is in the scope {number}, which belongs to the function {other}"));
        Err(error.with_note(op.ir().op(home.op).location().clone(), "the scope").into())
    }

    fn variable(&mut self, op: Op<'a>) -> Verdict {
        let Some(variable) = op.properties().find_map(|(_, value)| value.get::<Variable>()) else { return Ok(()) };
        let own_scope = variable.scope();
        self.scope(op, own_scope)?;
        let counts = |number: &u32| {
            !variable.name().is_empty() || (Stage::at(op) == Stage::Raw && self.arguments.contains_key(number))
        };
        let Some(number) = variable.argument().filter(counts) else { return Ok(()) };
        let scope = own_scope.or(scope_of(op));
        if scope.map_or(self.may_be_inlined, |it| self.scopes.0.get(&it).is_none_or(|home| home.is_inlined)) {
            return Ok(());
        }
        match self.arguments.entry(number) {
            Entry::Occupied(first) if first.get().1.name() != variable.name() => {
                let (first, other) = *first.get();
                let error = op.error(format_args!("gives argument {number} a second name, `{}`", variable.name()));
                Err(error.with_note(first.location().clone(), format_args!("here it is `{}`", other.name())).into())
            }
            Entry::Occupied(first) => {
                let plain_type = |(op, variable): (Op<'a>, &Variable)| {
                    let is_plain = op.is::<DebugValue>() && variable.ty().is_none() && variable.expression().is_none();
                    is_plain.then(|| object(op.operand(0).ty()))
                };
                let both = plain_type(*first.get()).zip(plain_type((op, variable)));
                let fits = Stage::at(op) != Stage::Raw || both.is_none_or(|(first, second)| may_equal(first, second));
                ensure!(op, fits, "gives argument {number} a second type");
                Ok(())
            }
            entry => {
                entry.or_insert((op, variable));
                Ok(())
            }
        }
    }
}

fn location_kind(op: Op<'_>) -> Verdict {
    let kind = op.discardable_attributes().get(LOCATION_KIND).and_then(LocationKind::from_attribute);
    match kind {
        Some(LocationKind::Return | LocationKind::ImplicitReturn) => {
            let fits = op.is::<Br>() || op.is::<Return>() || op.is::<Unreachable>();
            ensure!(op, fits, "has the location of a return, which only a `br`, `return` or `unreachable` may have");
        }
        Some(LocationKind::ArtificialUnreachable) => {
            ensure!(op, op.is::<Unreachable>(), "has an artificial location, which only an `unreachable` may have");
        }
        _ => {}
    }
    Ok(())
}
