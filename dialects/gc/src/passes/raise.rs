//! `--convert-llvm-to-gc`

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Dictionary, Op, OpDef, OpName, OpState, Type, ValueId, Verdict};
use isogloss_llvm::ops::{self as llvm, CallSiteOp, Index};
use isogloss_llvm::types::{FunctionType, address_space};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_passes::{Run, pass};

use super::{LOWERING, replace_by, twins, with_values};
use crate::attributes::STRONG;
use crate::ops;
use crate::types::Space;

pass! {
    /// Raises the LLVM instructions that touch Julia's pointers to the `gc` dialect, whose verifiers then judge them.
    ///
    /// Other instructions stay, with casts between them and the raised ones.
    pub struct ConvertLlvmToGc("convert-llvm-to-gc", Anchor, raise) {
        /// Also forbids address arithmetic on a tracked pointer.
        strong: bool = false,
        /// Also takes the calling conventions 37 and 38 to be boxed, as Julia did in 2020.
        legacy_calls: bool = false,
    }
}

/// The functions whose variadic arguments are boxed.
const BOXED_CALLEES: [&str; 3] = ["julia.call", "julia.call2", "julia.call3"];
const LEGACY_CONVENTIONS: [u32; 2] = [37, 38];

fn space(ty: Type) -> Option<Space> {
    Space::from_bits(address_space(ty)?.into())
}

fn raised_type(ty: Type) -> Option<Type> {
    match space(ty) {
        Some(space) if ty.is_shaped() => ty.with_element(space.pointer()).ok(),
        space => Some(space.map_or(ty, Space::pointer)),
    }
}

fn is_plain(op: Op<'_>) -> bool {
    !op.operands().chain(op.results()).any(|value| space(value.ty()).is_some_and(Space::is_special))
}

fn raise(pass: &ConvertLlvmToGc, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    if pass.strong {
        run.set_attribute(root, STRONG, Attribute::UNIT);
    }
    let is_ordinary = |op: Op<'_>| op.cast().map_or_else(|| is_plain(op), |call| pass.boxed_from(call).is_none());
    let has_rules = |op: Op<'_>| {
        twins().iter().any(|&(_, name)| op.name() == name)
            || op.is::<llvm::PtrToInt>()
            || op.is::<llvm::PtrToAddr>()
            || op.is::<llvm::GetElementPtr>()
            || op.is::<llvm::CmpXchg>()
            || op.is::<llvm::AtomicRmw>()
            || op.is::<llvm::Call>()
    };
    // What an alias or global returns is a constant, and not judged.
    let is_constant =
        |op: Op<'_>| op.parent().is_some_and(|parent| parent.is::<llvm::Alias>() || parent.is::<llvm::Global>());
    let mut conversion = Conversion::new()
        .types(raised_type)
        .legal_dialect_if("llvm", |op| is_ordinary(op) || !has_rules(op) || is_constant(op))
        .with_for_name(llvm::PtrToInt::op_name(), to_integer)
        .with_for_name(llvm::PtrToAddr::op_name(), to_integer)
        .with(offset)
        .with(exchange)
        .with(update)
        .with_for::<llvm::Call>(|op, converted| call(op, pass.boxed_from(op)?, converted));
    for (gc, llvm) in twins() {
        conversion = conversion.with_for_name(llvm, move |op, converted| replace_by(twin(gc, op, &[], converted)?));
    }
    conversion.apply(run, root)
}

impl ConvertLlvmToGc {
    /// The position of the first argument of `call` that must be boxed.
    fn boxed_from(&self, call: llvm::Call<'_>) -> Option<usize> {
        if self.legacy_calls && LEGACY_CONVENTIONS.contains(&call.convention().number()) {
            return Some(0);
        }
        let callee = call.callee()?.root();
        let signature = call.var_callee_type()?.get::<FunctionType>()?;
        BOXED_CALLEES.iter().any(|name| callee == *name).then(|| signature.inputs().len())
    }
}

/// An op called `name` with the attributes of `op`, and its properties but for those `replaced`.
fn header(name: OpName, op: Op<'_>, replaced: &[&str]) -> OpState {
    let (mut state, mut unknown) = (OpState::new(name), Dictionary::new());
    let is_set = |property: &str| op.name().property_slot(property).is_some_and(|slot| op.is_property_set(slot));
    for (property, value) in
        op.properties().filter(|(name, _)| is_set(name.as_str()) && !replaced.contains(&name.as_str()))
    {
        match name.property_slot(property.as_str()) {
            Some(slot) => _ = state.set_property_at(slot, Some(value.clone())),
            None => _ = unknown.insert(property, value.clone()),
        }
    }
    if !unknown.is_empty() {
        state.set_attribute(LOWERING, Attribute::new(unknown));
    }
    state.set_attributes(op.discardable_attributes().clone());
    state
}

/// The same with the operands and results of `op`.
fn twin(name: OpName, op: Op<'_>, replaced: &[&str], converted: &Converted<'_>) -> Option<OpState> {
    with_values(header(name, op, replaced), op, converted)
}

fn to_integer(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = twin(ops::PtrToInt::op_name(), op, &[], converted)?;
    if op.is::<llvm::PtrToAddr>() {
        state.set_attribute("address_only", Attribute::UNIT);
    }
    replace_by(state)
}

fn update(op: llvm::AtomicRmw<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = twin(ops::AtomicRmw::op_name(), *op, &["bin_op"], converted)?;
    state.set_attribute("operation", op.operation().llvm_word());
    replace_by(state)
}

fn exchange(op: llvm::CmpXchg<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (mut state, pair) = (header(ops::CmpXchg::op_name(), *op, &[]), op.result().ty());
    state.add_operands(converted.values(op.operands())).add_results([converted.ty(op.value().ty())?, Type::i1()]);
    Rewrite::replace(move |b| {
        let exchange = b.insert(state);
        let results = b.op(exchange).results().ids();
        UnrealizedConversionCast::build(b, &results, &[pair])
    })
}

fn offset(op: llvm::GetElementPtr<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = header(ops::Offset::op_name(), *op, &["rawConstantIndices"]);
    state.add_operand(converted.value(op.base())).add_result(converted.ty(op.result().ty())?);
    let operand = |index| match index {
        Index::Dynamic(value) => Ok(converted.value(value)),
        Index::Constant(number) => Err(number),
    };
    let indices: Vec<Result<ValueId, i32>> = op.indices().map(operand).collect();
    Rewrite::replace(move |b| {
        state.add_operands(
            indices
                .into_iter()
                .map(|index| index.unwrap_or_else(|number| llvm::Constant::build(b, number, Type::i32()))),
        );
        b.insert(state)
    })
}

fn call(op: llvm::Call<'_>, boxed_from: usize, converted: &Converted<'_>) -> Option<Rewrite> {
    let (site, mut state) = (op.cast::<CallSiteOp>()?, twin(ops::Call::op_name(), *op, &[], converted)?);
    let roots = op.operands().len() - op.callee_operands().len();
    state.set_operand_sizes(&[site.code().into_iter().len(), site.passed().len(), roots]);
    state.set_attribute("boxed_from", boxed_from as i32);
    replace_by(state)
}
