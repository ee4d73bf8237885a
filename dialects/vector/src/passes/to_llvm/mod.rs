//! `--convert-vector-to-llvm`, and the dialect's part of `--lower-to-llvm`.
//!
//! A vector of any fixed shape becomes an LLVM vector of its elements in row-major order. So each op that only moves elements is
//! a shuffle, whatever its shapes are. The ops that LLVM has nothing for are first [expanded](super::expand).

mod arithmetic;
mod memory;
mod moves;
mod print;

use isogloss_arith::attributes::FastMathFlags;
use isogloss_ir::{Builder, Op, OpDef, OpState, Registry, Type, ValueId, Verdict};
use isogloss_llvm::ops::{self as llvm, Intrinsic};
use isogloss_llvm::passes::LibraryCalls;
use isogloss_llvm::passes::patterns::apply_patterns;
use isogloss_passes::conversion::{Conversion, Lowering};
use isogloss_passes::{Run, pass};

use super::expand;
use crate::ops::*;
use crate::semantics::rearranging_ops;
use crate::types::count;

pass! {
    /// Lowers `vector` to the `llvm` dialect.
    ///
    /// It may leave ops of `arith`, `memref` and `ub`, and loops of `scf` where `--convert-vector-to-scf` would make them.
    pub struct ConvertVectorToLlvm("convert-vector-to-llvm", SymbolTables, convert) {
        /// Whether each `vector.reduction` may combine its floats in any order.
        reassociate_fp_reductions: bool = false,
    }
}

fn convert(pass: &ConvertVectorToLlvm, run: &mut Run<'_>) -> Verdict {
    if pass.reassociate_fp_reductions {
        let reductions = run.root().walk().filter_map(Op::cast::<Reduction>);
        for (op, flags) in reductions.map(|op| (op.id(), op.fastmath())).collect::<Vec<_>>() {
            Reduction::set_fastmath(run, op, flags | FastMathFlags::REASSOC);
        }
    }
    LibraryCalls::new(print::called_by).reserve_names(run)?;
    apply_patterns(run, "vector", add_patterns)
}

pub(super) fn register(registry: &mut Registry) {
    registry.require::<isogloss_llvm::LlvmDialect>();
    registry.provide(Lowering::new().with_patterns(add_patterns)).provide(LibraryCalls::new(print::called_by));
}

fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    macro_rules! names {
        ($($view:ident)*) => { [$($view::op_name()),*] };
    }
    // The first pattern that matches is applied, so those for special cases come first.
    let mut conversion = expand::add_all(conversion)
        // It goes with its mask, and needs no error of its own if that stays.
        .legal::<Yield>()
        .with(moves::broadcast_scalar)
        .with(moves::extract_by_elements)
        .with(moves::insert_by_elements)
        .with(moves::scalable_extract)
        .with(moves::scalable_insert)
        .with(moves::scalable_interleave)
        .with(moves::scalable_deinterleave)
        .with(arithmetic::bitcast)
        .with(arithmetic::fma)
        .with(arithmetic::reduction)
        .with(arithmetic::step)
        .with(arithmetic::vscale)
        .with(memory::load)
        .with(memory::store)
        .with(memory::type_cast)
        .with(print::print);
    for name in rearranging_ops!(names) {
        conversion = conversion.with_for_name(name, moves::shuffle);
    }
    for name in names!(CompressStore ExpandLoad Gather MaskedLoad MaskedStore Scatter) {
        conversion = conversion.with_for_name(name, memory::masked_access);
    }
    conversion
}

/// The start of the op `llvm.intr.NAME`.
fn intrinsic(name: &str, operands: &[ValueId], result: Option<Type>) -> OpState {
    let mut state = OpState::new(Intrinsic::op_named(name).expect("the llvm dialect has the intrinsic"));
    state.add_operands(operands.iter().copied()).add_results(result);
    state
}

/// Builds `state`, and returns its one result.
fn build_value(b: &mut Builder<'_>, state: OpState) -> ValueId {
    let op = b.insert(state);
    b.op(op).result(0).id()
}

/// The position of an element, as LLVM's instructions take it.
fn lane(b: &mut Builder<'_>, position: usize) -> ValueId {
    llvm::Constant::build(b, position as i64, Type::i64())
}

/// The vector of the lowered type `ty` with `scalar` in each element.
fn splat(b: &mut Builder<'_>, scalar: ValueId, ty: Type) -> ValueId {
    let (nothing, first) = (llvm::Poison::build(b, ty), lane(b, 0));
    let one = llvm::InsertElement::build(b, nothing, scalar, first);
    llvm::ShuffleVector::build(b, one, nothing, vec![0; count(ty) as usize])
}
