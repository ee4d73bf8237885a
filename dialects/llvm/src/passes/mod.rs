//! Lowering the `func`, `arith` and `cf` dialects.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//! use isogloss_llvm::passes::ConvertToLlvm;
//!
//! let text = "func.func @twice(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }";
//! let mut ir = Ir::parse(&Context::with_linked_dialects()?, text)?;
//! Pipeline::new().with(ConvertToLlvm::default()).run(&mut ir)?;
//! assert!(isogloss_llvm::write(ir.root())?.contains("add i8 %0, %0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arith;
mod c_interface;
mod control;
mod functions;
mod runtime;

use isogloss_ir::attributes::OpaqueAttribute;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::types::FunctionType;
use isogloss_ir::{Attribute, Op, OpId, OpName, OpState, Type, Verdict, ensure};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::{Run, pass};

use crate::types::{TypeLowering, is_value_type, pointer, scalar};

pass! {
    /// Lowers the `func`, `arith` and `cf` dialects to the `llvm` dialect.
    ///
    /// An `index` becomes an `i64`, and several results become one struct. Ops of other dialects stay; their types
    /// are lowered if the dialect provides a `TypeLowering`.
    pub struct ConvertToLlvm("convert-to-llvm", SymbolTables, convert) {
        /// Whether the message of a `cf.assert` starts with its file, line and column.
        locate_assertions: bool = false,
    }
}

/// The type that [`ConvertToLlvm`] gives a value of type `ty`, if there is one.
pub fn lowered_type(ty: Type) -> Option<Type> {
    let lowered = match ty {
        _ if ty.is_index() => Type::i64(),
        _ if scalar(ty).is_index() => ty.with_element(Type::i64()).ok()?,
        _ if ty.is::<FunctionType>() => pointer(0),
        _ => ty,
    };
    is_value_type(lowered).then_some(lowered)
}

/// A symbol table, and what is left to do in it once its ops are converted.
struct Module {
    id: OpId,
    interfaces: Vec<c_interface::Request>,
    math: runtime::MathLibrary,
}

fn convert(pass: &ConvertToLlvm, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    let mut modules = Vec::new();
    for table in run.root().walk().filter(|op| op.has_trait::<SymbolTable>()) {
        check_index_width(table)?;
        let (interfaces, math) = (c_interface::requests(table), runtime::MathLibrary::needed_by(table));
        modules.push(Module { id: table.id(), interfaces, math });
    }
    functions::match_calls_to_callees(run)?;
    for module in &modules {
        runtime::expand_assertions(run, module.id, pass.locate_assertions);
    }

    let conversion = ["func", "arith", "cf"].into_iter().fold(Conversion::new(), Conversion::illegal_dialect);
    let provided: Vec<TypeLowering> =
        run.context().dialects().filter_map(|dialect| dialect.service()).copied().collect();
    let lower = |ty| lowered_type(provided.iter().find_map(|lowering| lowering.apply(ty)).unwrap_or(ty));
    let conversion = functions::patterns(conversion.types(lower), run.context());
    control::patterns(arith::patterns(conversion)).apply(run, root)?;

    for module in &modules {
        c_interface::add_interfaces(run, module.id, &module.interfaces)?;
        module.math.keep_reachable(run, module.id)?;
    }
    Ok(())
}

/// Refuses a data layout under which MLIR would lower an `index` to another type than `i64`.
fn check_index_width(table: Op<'_>) -> Verdict {
    let Some(layout) = table.attribute("dlti.dl_spec").and_then(Attribute::get::<OpaqueAttribute>) else {
        return Ok(());
    };
    // The entry is `index = 32 : i64` or `#dlti.dl_entry<index, 32 : i64>`. A number before `: index` is no key.
    let text: String = layout.text().split_whitespace().collect();
    for key in ["<index=", ",index=", "<index,"] {
        for (start, _) in text.match_indices(key) {
            let width = text[start + key.len()..].split([':', ',', '>']).next();
            ensure!(table, width == Some("64"), "has a `dlti.dl_spec` in which an 'index' does not have 64 bits");
        }
    }
    Ok(())
}

/// An op called `name` with the operands, results, successors and discardable attributes of `op`.
fn counterpart(name: OpName, op: Op<'_>, converted: &Converted<'_>) -> Option<OpState> {
    let mut state = OpState::new(name);
    state.add_operands(converted.values(op.operands())).add_results(converted.types(op.results().types())?);
    state.add_successors(op.successors().map(Into::into)).set_attributes(op.discardable_attributes().clone());
    Some(state)
}
