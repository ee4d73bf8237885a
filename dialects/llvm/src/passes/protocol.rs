//! Making calls agree with their callees on what a type of `func` does not say: whether the function is variadic, its
//! calling convention, and how it takes memrefs. In LLVM a call states those too, and is undefined if they differ.

use isogloss_func::ops as func;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Attribute, Diagnostics, Ir, Op, OpId, SymbolRef, Use, Verdict};
use rustc_hash::FxHashSet;

use super::memref_calls::{BARE_POINTERS, has_bare_pointers};
use crate::attributes::CallingConvention;

/// The attribute of a function that takes more arguments after its parameters, if it is true.
pub(super) const VARIADIC: &str = "func.varargs";
pub(super) const CONVENTION: &str = "CConv";

/// Whether `op` has an attribute that calls must agree on.
pub(super) fn is_stated_by(op: Op<'_>) -> bool {
    let attributes = op.discardable_attributes();
    !attributes.is_empty() && [VARIADIC, CONVENTION, BARE_POINTERS].iter().any(|name| attributes.get(name).is_some())
}

/// How a function must be called.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Protocol {
    pub(super) is_variadic: bool,
    convention: u32,
    has_bare_pointers: bool,
}

impl Protocol {
    const PLAIN: Self = Self { is_variadic: false, convention: 0, has_bare_pointers: false };

    /// That which the attributes of a function or call state.
    pub(super) fn of(op: Op<'_>) -> Self {
        let convention = op.attribute(CONVENTION).and_then(Attribute::get::<CallingConvention>);
        Self {
            is_variadic: op.attribute(VARIADIC).and_then(Attribute::as_bool) == Some(true),
            convention: convention.map_or(0, CallingConvention::number),
            has_bare_pointers: has_bare_pointers(op),
        }
    }
}

/// The function that `op` calls, if it names that or takes it straight from a `func.constant`.
fn known_callee(op: Op<'_>) -> Option<&SymbolRef> {
    match op.cast::<func::Call>() {
        Some(call) => Some(call.callee()),
        None => Some(op.cast::<func::CallIndirect>()?.callee().defined_by::<func::Constant>()?.value()),
    }
}

/// Gives each call in `table` the attributes by which its callee is variadic or has a calling convention.
pub(super) fn match_calls_to_callees(ir: &mut Ir, table: OpId) -> Verdict {
    let tables = SymbolTables::new();
    let mut errors = Diagnostics::new();
    let protocol_of = |user, symbol| tables.resolve(user, symbol).map_or(Protocol::PLAIN, Protocol::of);
    let mut calls: Vec<(OpId, Protocol)> = Vec::new();
    // The functions that need more than a plain call, and are passed around as values.
    let mut escaping = Vec::new();
    // The types of the plain calls whose callee is not known. One of those could reach such a function.
    let mut called_types = FxHashSet::default();
    for op in ir.op(table).walk() {
        if let Some(address) = op.cast::<func::Constant>() {
            let is_called = |used: Use<'_>| used.op().is::<func::CallIndirect>() && used.position() == 0;
            if protocol_of(op, address.value()) != Protocol::PLAIN && !address.result().uses().all(is_called) {
                escaping.push(address);
            }
        } else if let Some(callee) = known_callee(op) {
            let protocol = protocol_of(op, callee);
            if op.attribute(CONVENTION).is_some() && Protocol::of(op).convention != protocol.convention {
                errors.push(op.error(format_args!("has another calling convention than {callee}")));
            } else if protocol != Protocol::PLAIN {
                calls.push((op.id(), protocol));
            }
        } else if let Some(call) = op.cast::<func::CallIndirect>().filter(|_| Protocol::of(op) == Protocol::PLAIN) {
            called_types.insert(call.callee().ty());
        }
    }
    for address in escaping.into_iter().filter(|address| called_types.contains(&address.result().ty())) {
        errors.push(address.error(format_args!(
            "gives a function with `{VARIADIC}`, `{CONVENTION}` or `{BARE_POINTERS}`, but an indirect call of its type has \
             none of them"
        )));
    }
    errors.into_verdict()?;
    for (call, protocol) in calls {
        ir.set_attribute(call, CONVENTION, Attribute::new(CallingConvention::new(protocol.convention)));
        ir.set_attribute(call, VARIADIC, protocol.is_variadic);
        if protocol.has_bare_pointers {
            ir.set_attribute(call, BARE_POINTERS, Attribute::UNIT);
        }
    }
    Ok(())
}
