//! `--convert-to-llvm`, `--lower-to-llvm`, and the passes that lower just one of `func`, `arith` and `cf`.
//!
//! Each symbol table is lowered on its own, in three steps. First the patterns that other dialects offer run, since they
//! may make any op of `func`, `arith` and `cf`. Then one conversion lowers those three. Before and after it come the few
//! edits that need to see the whole module.

use std::collections::BTreeMap;

use isogloss_func::ops as func;
use isogloss_ir::{Attribute, Diagnostics, Ir, Op, OpId, Verdict};
use isogloss_passes::conversion::{Conversion, Lowering};
use isogloss_passes::{Run, pass};

use super::math_library::MathLibrary;
use super::special_ops::SpecialOps;
use super::types::with_llvm_types;
use super::{
    LibraryCalls, arith, assertions, c_interface, control, conversion_to_llvm, functions, memref_calls, protocol,
};

/// The dialects whose patterns are in this crate.
const BUNDLED: [&str; 3] = ["func", "arith", "cf"];

pass! {
    /// Lowers `func`, `arith`, `cf` and the dialects that offer patterns to the `llvm` dialect.
    ///
    /// An `index` gets the width that the data layout gives it, and several results become one struct. Ops of other
    /// dialects stay, behind casts.
    pub struct ConvertToLlvm("convert-to-llvm", SymbolTables, convert) {
        /// Whether the message of a `cf.assert` starts with its file, line and column.
        locate_assertions: bool = false,
    }
}

pass! {
    /// Lowers any mix of dialects that offer a lowering, until only the `llvm` dialect is left.
    ///
    /// It is an error if an op cannot be lowered.
    pub struct LowerToLlvm("lower-to-llvm", SymbolTables, lower) {
        /// Whether the message of a `cf.assert` starts with its file, line and column.
        locate_assertions: bool = false,
    }
}

pass! {
    /// Lowers `func` to the `llvm` dialect. The ops of other dialects stay, behind casts.
    pub struct ConvertFuncToLlvm("convert-func-to-llvm", SymbolTables, convert_functions) {
        /// Whether each memref is passed and returned as one pointer. Its type must then state its whole layout.
        use_bare_ptr_memref_call_conv: bool = false,
    }
}

pass! {
    /// Lowers `arith` to the `llvm` dialect. The ops of other dialects stay, behind casts.
    pub struct ConvertArithToLlvm("convert-arith-to-llvm", SymbolTables, |_, run| convert_one(run, "arith"));
}

pass! {
    /// Lowers `cf` to the `llvm` dialect. The ops of other dialects stay, behind casts.
    pub struct ConvertCfToLlvm("convert-cf-to-llvm", SymbolTables, |_, run| convert_one(run, "cf"));
}

fn convert_one(run: &mut Run<'_>, dialect: &'static str) -> Verdict {
    for_each_table(run, |ir, table, special| {
        lower_bundled(ir, table, &special, with_llvm_types(Conversion::new(), ir.op(table))?, &[dialect], false)
    })
}

fn convert_functions(pass: &ConvertFuncToLlvm, run: &mut Run<'_>) -> Verdict {
    if pass.use_bare_ptr_memref_call_conv {
        let has_convention = |op: &Op<'_>| op.is::<func::Func>() || op.is::<func::CallIndirect>();
        let ops: Vec<OpId> = run.root().walk().filter(has_convention).map(Op::id).collect();
        for op in ops {
            run.set_attribute(op, memref_calls::BARE_POINTERS, Attribute::UNIT);
        }
    }
    convert_one(run, "func")
}

fn convert(pass: &ConvertToLlvm, run: &mut Run<'_>) -> Verdict {
    for_each_table(run, |ir, table, mut special| {
        if special.has_offered_patterns {
            LibraryCalls::reserve_all(ir, table)?;
            conversion_to_llvm(ir.op(table))?.apply(ir, table)?;
            special = SpecialOps::of(ir.op(table));
        }
        lower_bundled(ir, table, &special, conversion_to_llvm(ir.op(table))?, &BUNDLED, pass.locate_assertions)
    })
}

fn lower(pass: &LowerToLlvm, run: &mut Run<'_>) -> Verdict {
    let apply_patterns = |ir: &mut Ir| {
        for_each_table(ir, |ir, table, _| {
            LibraryCalls::reserve_all(ir, table)?;
            conversion_to_llvm(ir.op(table))?.apply(ir, table)
        })
    };
    let left = Lowering::run_all(run, apply_patterns)?;
    report_foreign_ops(run, left)?;
    for_each_table(run, |ir, table, special| {
        lower_bundled(ir, table, &special, conversion_to_llvm(ir.op(table))?.full(), &BUNDLED, pass.locate_assertions)
    })
}

/// Names the first op of each dialect that is `left` and has no way down.
fn report_foreign_ops(ir: &Ir, left: BTreeMap<&str, OpId>) -> Verdict {
    let mut errors = Diagnostics::new();
    for (dialect, op) in left {
        if BUNDLED.contains(&dialect) || ["builtin", "llvm"].contains(&dialect) {
            continue;
        }
        errors.push(match Lowering::of(ir.context(), dialect) {
            Some(_) => ir.op(op).error("cannot be lowered: the lowering of its dialect leaves it as it is"),
            None => ir.op(op).error("cannot be lowered: its dialect offers no lowering"),
        });
    }
    errors.into_verdict()
}

/// Runs `lower` on the root and each symbol table in it, inner ones first, and gathers the errors.
fn for_each_table(ir: &mut Ir, mut lower: impl FnMut(&mut Ir, OpId, SpecialOps) -> Verdict) -> Verdict {
    let mut tables = Vec::new();
    let mut pending = vec![ir.root().id()];
    while let Some(table) = pending.pop() {
        let special = SpecialOps::of(ir.op(table));
        pending.extend(&special.nested_tables);
        tables.push((table, special));
    }
    let mut errors = Diagnostics::new();
    for (table, special) in tables.into_iter().rev() {
        errors.record(lower(ir, table, special));
    }
    errors.into_verdict()
}

/// Lowers those of `func`, `arith` and `cf` in `table` that are among `dialects`, by adding their patterns to `conversion`.
fn lower_bundled(
    ir: &mut Ir,
    table: OpId,
    special: &SpecialOps,
    mut conversion: Conversion<'_>,
    dialects: &[&'static str],
    locates_assertions: bool,
) -> Verdict {
    let (mut interfaces, mut spreadings, mut math_ops) = (Vec::new(), Vec::new(), &[][..]);
    if dialects.contains(&"func") {
        if special.returns_unranked {
            LibraryCalls::new(memref_calls::library_calls).reserve_names(ir)?;
        }
        interfaces = c_interface::requests(ir.op(table), conversion.type_converter());
        spreadings = memref_calls::plan(ir, &special.memref_functions, &conversion.type_converter());
        if special.states_protocol {
            protocol::match_calls_to_callees(ir, table)?;
        }
        conversion = functions::add_patterns(conversion);
    }
    if dialects.contains(&"arith") {
        math_ops = &special.math_ops;
        conversion = arith::add_patterns(conversion);
    }
    let math_library = MathLibrary::needed_by(ir, math_ops);
    if dialects.contains(&"cf") {
        assertions::expand(ir, table, &special.assertions, locates_assertions)?;
        conversion = control::add_patterns(conversion);
    }

    dialects.iter().copied().fold(conversion, Conversion::illegal_dialect).apply(ir, table)?;

    memref_calls::spread_parameters(ir, &spreadings)?;
    c_interface::add_interfaces(ir, table, &interfaces)?;
    math_library.keep_reachable(ir, table)
}
