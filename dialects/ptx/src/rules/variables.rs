//! The rules for variables: where they may be declared, and which initial values they may have.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, SymbolRef, Verdict, bail, ensure};

use super::{check_at, check_need, is_since};
use crate::attributes::{Constant, Declaration, Initializer, Linkage, StateSpace, TargetOption};
use crate::ops::{Func, Global, Variable, target_of};
use crate::spelling::check_name;
use crate::types::{Class, Scalar};

/// Checks that the module's target supports all that `declaration` uses.
pub(super) fn check_features(op: Op<'_>, declaration: &Declaration) -> Verdict {
    let target = target_of(op);
    let features = [
        (declaration.element() == Scalar::B128, "`.b128`", "8.3/70"),
        (declaration.element().class() == Class::Opaque, "a texture, sampler or surface", "1.5"),
        (declaration.is_managed(), "`.managed`", "4.0/30"),
        (declaration.unified().is_some(), "`.unified`", "8.0/90"),
        (declaration.pointer().is_some(), "`.ptr`", "2.2"),
    ];
    for (is_used, what, need) in features {
        if is_used {
            check_need(op, target, what, need)?;
        }
    }
    let is_unified = target.is_some_and(|target| !target.has(TargetOption::TexmodeIndependent));
    ensure!(
        op,
        !is_unified || declaration.element() != Scalar::Samplerref,
        "has a sampler, which needs `texmode_independent`"
    );
    ensure!(
        op,
        declaration.space() != StateSpace::Tex || !is_since(target, 1, 5),
        "is in `.tex`, which is gone since PTX 1.5"
    );
    ensure!(op, declaration.bank().is_none() || !is_since(target, 2, 2), "names a bank, which none can since PTX 2.2");
    Ok(())
}

pub(crate) fn check_global<'a>(global: Global<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let declaration = global.declaration();
    let linkage = global.linkage();
    let space = declaration.space();
    ensure!(global, declaration.name() == global.sym_name(), "must have the name of its declaration");
    let is_old_local = space == StateSpace::Local && !is_since(target_of(*global), 3, 0);
    let may_stand = is_old_local || !matches!(space, StateSpace::Reg | StateSpace::Param | StateSpace::Local);
    ensure!(global, may_stand, "is in `.{space}`, so it must be declared in a function");
    ensure!(
        global,
        linkage != Some(Linkage::Common) || space == StateSpace::Global,
        "is `.common`, so it must be in `.global`"
    );
    check_linkage(*global, linkage)?;
    let is_extern = linkage == Some(Linkage::Extern);
    ensure!(global, !is_extern || global.initializer().is_none(), "is `.extern`, so it cannot have an initial value");
    check_storage(*global, declaration, global.initializer(), is_extern, tables)
}

pub(super) fn check_linkage(op: Op<'_>, linkage: Option<Linkage>) -> Verdict {
    match linkage {
        Some(Linkage::Weak) => check_need(op, target_of(op), "`.weak`", "3.1"),
        Some(Linkage::Common) => check_need(op, target_of(op), "`.common`", "5.0/20"),
        _ => Ok(()),
    }
}

pub(crate) fn check_variable<'a>(variable: Variable<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let declaration = variable.declaration();
    ensure!(variable, declaration.space() != StateSpace::Reg, "cannot declare a register, which is a value");
    let is_opaque = declaration.element().class() == Class::Opaque || declaration.space() == StateSpace::Tex;
    ensure!(variable, !is_opaque, "declares a texture, sampler or surface, which only a module or a kernel's head can");
    check_storage(*variable, declaration, variable.initializer(), false, tables)
}

/// The rules that the variables of modules and of functions share.
fn check_storage<'a>(
    op: Op<'a>,
    declaration: &Declaration,
    initializer: Option<&Initializer>,
    is_extern: bool,
    tables: &SymbolTables<'a>,
) -> Verdict {
    check_at(op, check_name(declaration.name()))?;
    check_features(op, declaration)?;
    ensure!(op, declaration.pointer().is_none(), "has `.ptr`, which only a kernel's parameter can");
    let Some(initializer) = initializer else {
        let is_sized = declaration.dimensions().all(|size| size.is_some_and(|size| size > 0));
        ensure!(
            op,
            is_sized || is_extern,
            "is an array without a size, so it must be `.extern` or have an initial value"
        );
        return Ok(());
    };
    let space = declaration.space();
    ensure!(
        op,
        matches!(space, StateSpace::Global | StateSpace::Const),
        "is in `.{space}`, so it cannot have an initial value"
    );
    InitializerCheck { op, declaration, tables }.check(initializer.value(), 0)
}

/// Checks an initial value against the declaration of its variable.
struct InitializerCheck<'a, 'r> {
    op: Op<'a>,
    declaration: &'r Declaration,
    tables: &'r SymbolTables<'a>,
}

impl InitializerCheck<'_, '_> {
    /// Checks `value`, which stands in `depth` pairs of braces. There is one pair for each dimension, and one more for
    /// a vector.
    fn check(&self, value: &Constant, depth: usize) -> Verdict {
        let op = self.op;
        let declaration = self.declaration;
        let element = declaration.element();
        let vector = declaration.vector().filter(|_| depth == declaration.dimensions().len());
        match (declaration.dimensions().nth(depth), vector, value) {
            (None, None, Constant::List(fields)) if element.class() == Class::Opaque => {
                let is_field = |field: &Constant| match field {
                    Constant::Field(_, value) => matches!(**value, Constant::Name(_, 0) | Constant::Integer(_)),
                    _ => false,
                };
                ensure!(op, fields.iter().all(is_field), "needs `name = value` for each property");
                Ok(())
            }
            (None, None, _) => self.check_scalar(value, element),
            (size, length, Constant::List(items)) => {
                let count = items.len() as u64;
                let most = size.flatten().filter(|&size| size > 0).or(length.map(u64::from));
                // An array may leave its last elements out, but a vector may not.
                let fits = most.is_none_or(|most| count == most || count < most && length.is_none());
                ensure!(op, fits, "has {count} initial values where it has room for {}", most.unwrap_or(0));
                items.iter().try_for_each(|item| self.check(item, depth + 1))
            }
            _ => bail!(op, "is an array or vector, so it needs its initial values in braces"),
        }
    }

    fn check_scalar(&self, value: &Constant, element: Scalar) -> Verdict {
        let is_integer = matches!(element.class(), Class::Bits | Class::Integer);
        let fits = match value {
            Constant::Integer(_) => is_integer,
            Constant::F32(_) | Constant::F64(_) => {
                matches!(element, Scalar::F32 | Scalar::F64) || element.class() == Class::Bits
            }
            Constant::Symbol(..) | Constant::Generic(..) => is_integer && element.width() >= 32,
            Constant::Name(name, _) => is_integer && self.op.is::<Variable>() && check_name(name).is_ok(),
            Constant::Masked(_, inner) if is_integer && !matches!(**inner, Constant::Masked(..)) => {
                check_need(self.op, target_of(self.op), "a mask", "7.1")?;
                return self.check_scalar(inner, Scalar::U64);
            }
            _ => false,
        };
        ensure!(self.op, fits, "cannot start as `{value}`, as its elements are `.{element}`");
        let (Constant::Symbol(name, _) | Constant::Generic(name, _)) = value else { return Ok(()) };
        let Some(found) = self.tables.require(self.op, &SymbolRef::new(name))? else { return Ok(()) };
        let space = found.cast_checked::<Global>().map(|global| global.declaration().space());
        let is_function = found.is::<Func>() && matches!(value, Constant::Symbol(..));
        let is_fixed = is_function || matches!(space, Some(StateSpace::Global | StateSpace::Const));
        ensure!(
            self.op,
            is_fixed,
            "starts as `{value}`, but only a function, or what is in `.global` or `.const`, has an address then"
        );
        Ok(())
    }
}
