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
mod control;

use isogloss_ir::types::FunctionType;
use isogloss_ir::{Op, OpName, OpState, Type, Verdict};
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

fn convert(pass: &ConvertToLlvm, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    control::expand_assertions(run, pass.locate_assertions);
    let conversion = ["func", "arith", "cf"].into_iter().fold(Conversion::new(), Conversion::illegal_dialect);
    let provided: Vec<TypeLowering> =
        run.context().dialects().filter_map(|dialect| dialect.service()).copied().collect();
    let lower = |ty| lowered_type(provided.iter().find_map(|lowering| lowering.apply(ty)).unwrap_or(ty));
    control::patterns(arith::patterns(conversion.types(lower))).apply(run, root)
}

/// An op called `name` with the operands, results, successors and discardable attributes of `op`.
fn counterpart(name: OpName, op: Op<'_>, converted: &Converted<'_>) -> Option<OpState> {
    let mut state = OpState::new(name);
    state.add_operands(converted.values(op.operands())).add_results(converted.types(op.results().types())?);
    state.add_successors(op.successors().map(Into::into)).set_attributes(op.discardable_attributes().clone());
    Some(state)
}
