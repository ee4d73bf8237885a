//! Checks the arguments and results of a call against each function that it may run.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Diagnostics, SymbolRef, Value, Verdict, bail, counted, ensure};

use super::check_need;
use crate::attributes::{Declaration, Initializer, Signature, StateSpace};
use crate::ops::{Call, Func, Global, declaration_of, target_of};
use crate::types::Scalar;

/// What a call passes, or returns into.
#[derive(Clone, Copy)]
enum Actual<'a> {
    Register(Scalar),
    Variable(&'a Declaration),
}

impl Actual<'_> {
    /// Why it does not fit `formal`, in words that can follow "has". `None` if it fits.
    fn mismatch(self, formal: &Declaration) -> Option<String> {
        let fits = match self {
            Self::Register(held) => !formal.is_array() && formal.element().takes(held),
            Self::Variable(actual) if formal.is_array() => {
                actual.is_array()
                    && formal.byte_size().is_none_or(|size| Some(size) == actual.byte_size())
                    && (formal.byte_size().is_none() || formal.actual_alignment() == actual.actual_alignment())
            }
            Self::Variable(actual) => !actual.is_array() && formal.element().takes(actual.element()),
        };
        match self {
            Self::Variable(actual) if actual.space() != StateSpace::Param => {
                Some(format!("`{actual}`, which is no register and not in `.param`"))
            }
            _ if fits => None,
            Self::Register(held) => Some(format!("a `.{held}` register for `{formal}`")),
            Self::Variable(actual) => Some(format!("`{actual}` for `{formal}`")),
        }
    }
}

/// Checks what a call passes and returns into. The error can follow "the call".
fn check_passing(signature: &Signature, arguments: &[Actual<'_>], returns: &[Actual<'_>]) -> Result<(), String> {
    let taken = signature.parameters().len();
    let given = signature.returns().len();
    // A last parameter of unknown size holds variadic arguments, and may be left out.
    let is_variadic = signature.parameters().last().is_some_and(|last| last.byte_size().is_none());
    if arguments.len() != taken && !(is_variadic && arguments.len() + 1 == taken) {
        return Err(format!("passes {}, but the function takes {taken}", counted(arguments.len(), "argument")));
    }
    if returns.len() != given {
        return Err(format!("expects {}, but the function has {given}", counted(returns.len(), "return value")));
    }
    let passed = arguments.iter().zip(signature.parameters());
    for (actual, formal) in passed.chain(returns.iter().zip(signature.returns())) {
        if let Some(mismatch) = actual.mismatch(formal) {
            return Err(format!("has {mismatch}"));
        }
    }
    Ok(())
}

pub(crate) fn check_call<'a>(call: Call<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let actual = |value: Value<'a>| -> Result<Actual<'a>, Diagnostics> {
        match (Scalar::of(value.ty()), declaration_of(value), value.defining_op()) {
            (Some(held), ..) => Ok(Actual::Register(held)),
            (_, Some(declaration), Some(_)) => Ok(Actual::Variable(declaration)),
            _ => bail!(call, "can pass only registers and the variables that its function's body declares"),
        }
    };
    let arguments: Vec<_> = call.arguments().map(actual).collect::<Result<_, _>>()?;
    let returns: Vec<_> = call.outputs().chain(call.returned()).map(actual).collect::<Result<_, _>>()?;
    if let Some(pointer) = call.pointer() {
        let is_address =
            Scalar::of(pointer.ty()).is_some_and(|held| Scalar::U32.takes_wider(held) && held.width() <= 64);
        ensure!(call, is_address, "goes through a '{}', which is no address", pointer.ty());
        check_need(*call, target_of(*call), "a register as its callee", "2.1/20")?;
    }
    if let Some(prototype) = call.prototype() {
        super::functions::check_preserved(*call, prototype)?;
        return check_passing(prototype, &arguments, &returns).or_else(|why| bail!(call, "{why}"));
    }
    for symbol in callees(call, tables)? {
        let Some(found) = tables.require(*call, &symbol)? else { continue };
        ensure!(call, found.is::<Func>(), "calls {symbol}, which is no function");
        let Some(function) = found.cast_checked::<Func>() else { continue };
        ensure!(call, !function.kernel(), "calls {symbol}, which is a kernel");
        if let Err(why) = check_passing(function.signature(), &arguments, &returns) {
            return Err(call
                .error(why)
                .with_note(found.location().clone(), format_args!("{symbol} is declared here"))
                .into());
        }
    }
    Ok(())
}

/// The functions that a call without a prototype is checked against.
fn callees<'a>(call: Call<'a>, tables: &SymbolTables<'a>) -> Result<Vec<SymbolRef>, Diagnostics> {
    let mut symbols: Vec<SymbolRef> = call.callee().into_iter().cloned().collect();
    if let Some(targets) = call.targets() {
        symbols.extend(
            targets.iter().filter_map(|target| target.get().filter(|symbol: &&SymbolRef| symbol.is_flat()).cloned()),
        );
        ensure!(call, symbols.len() == targets.len() && !symbols.is_empty(), "needs symbols as its targets");
    }
    if let Some(name) = call.table()
        && let Some(table) = tables.require(*call, name)?
    {
        // Only the first function is checked. Checking all would be quadratic where a long table serves many calls.
        symbols.extend(
            table.cast_checked::<Global>().and_then(Global::initializer).and_then(Initializer::first_symbol).cloned(),
        );
        ensure!(call, !symbols.is_empty(), "needs as its table a variable whose initial value lists functions");
    }
    Ok(symbols)
}
