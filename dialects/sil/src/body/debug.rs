//! Checks debug information: lexical scopes, the variables that name a function's arguments, and kinds of locations.
//!
//! A `sil.scope` op of the module declares a scope by number. It lies in a parent scope or directly in a function, and
//! a scope of inlined code also names the scope of the call that was inlined. Following those links tells in which
//! function a scope may be used. A scope is declared after those that it links to, so one pass over the module resolves
//! all of them, and the result is cached for the module's functions.

use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostics, Op, OpId, SymbolRef, Type, Verdict, bail, ensure};
use rustc_hash::FxHashMap;

use crate::attributes::{LOCATION_KIND, LocationKind, SCOPE, Stage, Variable, has_early_rules};
use crate::ops::{Argument, Br, DebugValue, Func, Return, Scope, Undef, Unreachable};
use crate::types::{may_equal, object};

struct ResolvedScope {
    /// The first op that declares it.
    op: OpId,
    /// The function in whose body it is used. For inlined code that is the caller. It is `None` if a scope on the way
    /// there is not declared, which is reported elsewhere.
    function: Option<SymbolRef>,
    is_inlined: bool,
}

/// The scopes of a module.
#[derive(Default)]
struct Scopes {
    by_number: FxHashMap<i64, ResolvedScope>,
}

impl Scopes {
    fn of(module: Op<'_>) -> Self {
        let mut scopes = Self::default();
        for scope in module.children().filter_map(Op::cast_checked::<Scope>) {
            let resolved = scopes.resolve(scope);
            scopes.by_number.entry(scope.number()).or_insert(resolved);
        }
        scopes
    }

    /// Resolves `scope` by means of the scopes that are declared before it.
    fn resolve(&self, scope: Scope<'_>) -> ResolvedScope {
        let op = scope.id();
        let Some(outer_number) = scope.inlined_at().or(scope.parent_scope()) else {
            return ResolvedScope { op, function: scope.function().cloned(), is_inlined: false };
        };
        match self.by_number.get(&outer_number) {
            Some(outer) => {
                let is_inlined = outer.is_inlined || scope.inlined_at().is_some();
                ResolvedScope { op, function: outer.function.clone(), is_inlined }
            }
            // Fewer rules hold for inlined code, so this causes no further errors.
            None => ResolvedScope { op, function: None, is_inlined: true },
        }
    }
}

/// Checks that each scope of `module` is declared once, and after those that it lies in.
pub(super) fn verify_scope_declarations<'a>(module: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let scopes = tables.index(module, || Scopes::of(module));
    let mut errors = Diagnostics::new();
    for scope in module.children().filter_map(Op::cast::<Scope>) {
        errors.record(verify_scope_declaration(scope, &scopes));
    }
    errors.into_verdict()
}

fn verify_scope_declaration(scope: Scope<'_>, scopes: &Scopes) -> Verdict {
    let declaring_op = |number: i64| scopes.by_number.get(&number).map(|resolved| scope.ir().op(resolved.op));
    if let Some(first) = declaring_op(scope.number())
        && first != *scope
    {
        let error = scope.error(format_args!("declares the scope {} again", scope.number()));
        return Err(error.with_note(first.location().clone(), "first declared here").into());
    }
    for outer in [scope.parent_scope(), scope.inlined_at()].into_iter().flatten() {
        let is_earlier = declaring_op(outer).is_some_and(|op| op.is_before(*scope));
        ensure!(scope, is_earlier, "needs the scope {outer} to be declared before it");
    }
    Ok(())
}

/// Checks the debug information in `function`.
pub(super) fn verify<'a>(function: Func<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let scopes = match function.ancestors().find(|op| op.has_trait::<SymbolTable>()) {
        Some(module) => tables.index(module, || Scopes::of(module)),
        None => Default::default(),
    };
    let has_early_rules = has_early_rules(*function);
    let mut checker = Checker {
        function,
        scopes: &scopes,
        unscoped_may_be_inlined: !has_early_rules && Stage::at(*function) != Stage::Raw,
        arguments: FxHashMap::default(),
    };
    let mut errors = Diagnostics::new();
    match scope_of(*function) {
        Some(number) => errors.record(checker.check_scope(*function, number)),
        None if has_early_rules => errors.record(verify_all_have_scopes(function)),
        None => {}
    }
    for op in function.children() {
        errors.record(checker.check_instruction(op));
    }
    errors.into_verdict()
}

fn scope_of(op: Op<'_>) -> Option<i64> {
    op.discardable_attributes().get(SCOPE).and_then(i64::read)
}

fn verify_all_have_scopes(function: Func<'_>) -> Verdict {
    for op in function.children() {
        // These two are not instructions in Swift.
        if scope_of(op).is_none() && !op.is::<Argument>() && !op.is::<Undef>() {
            bail!(op, "needs a scope, and neither it nor its function has the attribute `{SCOPE}`");
        }
    }
    Ok(())
}

/// An op that describes a source variable.
#[derive(Clone, Copy)]
struct VariableUse<'a> {
    op: Op<'a>,
    variable: &'a Variable,
}

impl VariableUse<'_> {
    /// The type of the variable, if it is simply that of the op's operand.
    fn operand_type(self) -> Option<Type> {
        let is_simple =
            self.op.is::<DebugValue>() && self.variable.ty().is_none() && self.variable.expression().is_none();
        is_simple.then(|| object(self.op.operand(0).ty()))
    }
}

struct Checker<'s, 'a> {
    function: Func<'a>,
    scopes: &'s Scopes,
    /// Whether a variable without a scope may come from inlined code. Swift prints scopes only on request, and without
    /// them the arguments of an inlined function cannot be told from this function's own.
    unscoped_may_be_inlined: bool,
    /// The first op that describes each argument, by the argument's number.
    arguments: FxHashMap<u32, VariableUse<'a>>,
}

impl<'a> Checker<'_, 'a> {
    fn check_instruction(&mut self, op: Op<'a>) -> Verdict {
        if let Some(number) = scope_of(op) {
            self.check_scope(op, number)?;
        }
        if let Some(variable) = op.properties().find_map(|(_, value)| value.get::<Variable>()) {
            if let Some(number) = variable.scope() {
                self.check_scope(op, number)?;
            }
            self.check_argument_variable(VariableUse { op, variable })?;
        }
        verify_location_kind(op)
    }

    /// Checks that the scope `number`, which `op` refers to, is declared and belongs to this function.
    fn check_scope(&self, op: Op<'a>, number: i64) -> Verdict {
        let Some(scope) = self.scopes.by_number.get(&number) else {
            bail!(op, "is in the scope {number}, which is not declared")
        };
        if let Some(owner) = &scope.function
            && owner.root() != self.function.sym_name()
        {
            let error = op.error(format_args!("is in the scope {number}, which belongs to the function {owner}"));
            return Err(error.with_note(op.ir().op(scope.op).location().clone(), "the scope").into());
        }
        Ok(())
    }

    /// Checks that all ops which describe one argument of the function agree on its name, and in raw SIL on its type.
    fn check_argument_variable(&mut self, current: VariableUse<'a>) -> Verdict {
        let VariableUse { op, variable } = current;
        let Some(number) = variable.argument() else { return Ok(()) };
        if self.may_be_inlined(variable.scope().or(scope_of(op))) {
            return Ok(());
        }
        let is_unnamed = variable.name().is_empty();
        let Some(&first) = self.arguments.get(&number) else {
            if !is_unnamed {
                self.arguments.insert(number, current);
            }
            return Ok(());
        };
        let is_raw = Stage::at(op) == Stage::Raw;
        if is_unnamed && !is_raw {
            return Ok(());
        }
        if first.variable.name() != variable.name() {
            let error = op.error(format_args!("gives argument {number} a second name, `{}`", variable.name()));
            let note = format_args!("here it is `{}`", first.variable.name());
            return Err(error.with_note(first.op.location().clone(), note).into());
        }
        if is_raw && let (Some(first_type), Some(current_type)) = (first.operand_type(), current.operand_type()) {
            ensure!(op, may_equal(first_type, current_type), "gives argument {number} a second type");
        }
        Ok(())
    }

    /// Whether a variable in `scope` may belong to a function that was inlined, which numbers its own arguments.
    fn may_be_inlined(&self, scope: Option<i64>) -> bool {
        match scope {
            Some(number) => self.scopes.by_number.get(&number).is_none_or(|scope| scope.is_inlined),
            None => self.unscoped_may_be_inlined,
        }
    }
}

fn verify_location_kind(op: Op<'_>) -> Verdict {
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
