//! Keeping a module's own symbols out of the way of the math library.
//!
//! LLVM compiles some float ops to calls such as `fmod`. In an object file, any symbol of that name would be called in
//! their place, even an internal one.

use isogloss_arith::ops as arith;
use isogloss_ir::{Diagnostic, FloatFormat, Ir, Location, Op, OpId, Verdict};
use rustc_hash::FxHashMap;

use super::floats::has_extreme_intrinsic;
use crate::attributes::Linkage;
use crate::rules::is_declaration;
use crate::spelling::enum_property;

/// The name of a symbol in the object file. A first byte of 1 only tells LLVM to add no prefix.
pub(super) fn linker_name(symbol: Op<'_>) -> Option<&[u8]> {
    let name = symbol.symbol_name()?.as_bytes();
    Some(name.strip_prefix(b"\x01").unwrap_or(name))
}

/// The name of the function for `f64` that LLVM may call for `op`, on a target without an instruction for it.
pub(super) fn math_function(op: Op<'_>) -> Option<&'static str> {
    let extreme = match op {
        _ if op.is::<arith::RemF>() => return Some("fmod"),
        _ if op.is::<arith::MaximumF>() => "fmaximum",
        _ if op.is::<arith::MinimumF>() => "fminimum",
        _ if op.is::<arith::MaxNumF>() => "fmaximum_num",
        _ if op.is::<arith::MinNumF>() => "fminimum_num",
        _ => return None,
    };
    op.result_types().any(has_extreme_intrinsic).then_some(extreme)
}

/// The names that this function may have for the type of `op`.
fn math_functions(op: Op<'_>) -> Vec<String> {
    let Some(stem) = math_function(op) else { return Vec::new() };
    let suffixes: &[&str] = match op.result(0).ty().element_or_self().float_format() {
        Some(FloatFormat::F64) => &[""],
        Some(FloatFormat::F80) => &["l"],
        Some(FloatFormat::F128) => &["l", "f128"],
        _ => &["f"],
    };
    suffixes.iter().map(|suffix| format!("{stem}{suffix}")).collect()
}

/// The functions of the math library that the ops of one module may need, each with the first op that does.
pub(super) struct MathLibrary(FxHashMap<Vec<u8>, Location>);

impl MathLibrary {
    /// Those of `users`, which are not yet lowered.
    pub(super) fn needed_by(ir: &Ir, users: &[OpId]) -> Self {
        let mut needed = FxHashMap::default();
        for op in users.iter().map(|&user| ir.op(user)) {
            for name in math_functions(op) {
                needed.entry(name.into_bytes()).or_insert_with(|| op.location().clone());
            }
        }
        Self(needed)
    }

    /// Makes each internal symbol with such a name private, which leaves the name out of the object file. It is an error
    /// if `table` exports one.
    pub(super) fn keep_reachable(&self, ir: &mut Ir, table: OpId) -> Verdict {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut hidden = Vec::new();
        for symbol in ir.op(table).children() {
            let Some(user) = linker_name(symbol).and_then(|name| self.0.get(name)) else { continue };
            let Some(linkage) = enum_property::<Linkage>(symbol, "linkage").filter(|_| !is_declaration(symbol)) else {
                continue;
            };
            if !linkage.is_local() {
                let message = "LLVM may compile this op to a call of the math library, but the module exports a symbol \
                               with the name of that function";
                let error = Diagnostic::error(user.clone(), message);
                return Err(error.with_note(symbol.location().clone(), "rename this, or make it private").into());
            }
            hidden.push(symbol.id());
        }
        for symbol in hidden {
            ir.set_attribute(symbol, "linkage", Linkage::Private);
        }
        Ok(())
    }
}
