//! `--convert-llvm-to-gc`: checks Julia's LLVM IR by raising it.
//!
//! Julia marks the pointers that its collector knows with the address spaces 10 to 13. Each instruction that touches
//! such a pointer, and to which a rule applies, is replaced by its `gc` op. The verifier of that op then checks the
//! rule. The calls of Julia's [intrinsics](super::intrinsics) become ops too. All other instructions stay as they are.
//!
//! ```
//! use isogloss_gc::passes::ConvertLlvmToGc;
//! use isogloss_ir::{Context, Source};
//! use isogloss_passes::Pipeline;
//!
//! let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?.with::<isogloss_gc::GcDialect>()?;
//! let text = "define ptr addrspace(11) @f(ptr addrspace(11) %inner) { ret ptr addrspace(11) %inner }";
//! let mut ir = isogloss_llvm::read(&context, &Source::new("f.ll", text))?.into_ir();
//! let errors = Pipeline::new().with(ConvertLlvmToGc::default().strong(true)).run(&mut ir).unwrap_err();
//! assert!(errors.to_string().contains("the returned value `%inner` is a derived pointer"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Dictionary, Op, OpDef, OpId, OpName, OpState, Type, ValueId, Verdict};
use isogloss_llvm::attributes::CONSTANT_EXPRESSION;
use isogloss_llvm::ops::{self as llvm, CallSiteOp, Index};
use isogloss_llvm::types::{FunctionType, address_space};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_passes::{Run, pass};

use super::intrinsics::{self, Intrinsic};
use super::{Counterparts, LOWERING, counterparts, replace_by, with_values};
use crate::attributes::{Collector, ROOTS, STRONG};
use crate::ops;
use crate::types::{Space, TokenType};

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
/// The numbers of the calling conventions by which Julia once marked a call with boxed arguments.
const LEGACY_CONVENTIONS: [u32; 2] = [37, 38];

fn space(ty: Type) -> Option<Space> {
    Space::from_bits(address_space(ty)?.into())
}

/// A pointer in one of Julia's address spaces becomes a `!gc.ptr`, also in a vector, and a token becomes a `!gc.token`.
/// Any other type stays.
fn raised_type(ty: Type) -> Option<Type> {
    if ty.is::<isogloss_llvm::types::TokenType>() {
        return Some(Type::new(TokenType));
    }
    let Some(space) = space(ty) else { return Some(ty) };
    if ty.is_shaped() { ty.with_element(space.pointer()).ok() } else { Some(space.pointer()) }
}

fn touches_special_pointer(op: Op<'_>) -> bool {
    op.operands().chain(op.results()).any(|value| space(value.ty()).is_some_and(Space::is_special))
}

/// Whether `op` is an instruction other than a call for which the `gc` dialect has an op.
fn has_gc_op(op: Op<'_>) -> bool {
    counterparts().iter().any(|pair| op.name() == pair.llvm)
        || op.is::<llvm::PtrToInt>()
        || op.is::<llvm::PtrToAddr>()
        || op.is::<llvm::GetElementPtr>()
        || op.is::<llvm::CmpXchg>()
        || op.is::<llvm::AtomicRmw>()
}

fn raise(pass: &ConvertLlvmToGc, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    if pass.strong {
        run.set_attribute(root, STRONG, Attribute::UNIT);
    }
    // Julia's own pass has placed the roots of a function that has a frame.
    let frames = run.root().walk().filter(|&op| Intrinsic::called_by(op) == Some(Intrinsic::NewFrame));
    let placed: Vec<OpId> =
        frames.filter_map(Op::parent).filter(|&it| Collector::of(it).is_none()).map(Op::id).collect();
    for function in placed {
        run.set_attribute(function, ROOTS, Collector::Marking.keyword());
    }
    let mut conversion = Conversion::new()
        .types(raised_type)
        .legal_dialect_if("llvm", |op| !pass.must_raise(op))
        .with_for_name(llvm::PtrToInt::op_name(), to_integer)
        .with_for_name(llvm::PtrToAddr::op_name(), to_integer)
        .with(offset)
        .with(compare_exchange)
        .with(read_modify_write)
        .with(intrinsics::raise)
        .with_for::<llvm::Call>(|op, converted| call(op, pass.boxed_from(op)?, converted));
    for Counterparts { gc, llvm } in counterparts() {
        conversion =
            conversion.with_for_name(llvm, move |op, converted| replace_by(counterpart(gc, op, &[], converted)?));
    }
    conversion.apply(run, root)
}

impl ConvertLlvmToGc {
    fn must_raise(&self, op: Op<'_>) -> bool {
        let has_rule = match op.cast::<llvm::Call>() {
            Some(call) => self.boxed_from(call).is_some() || intrinsics::can_raise(call),
            None => touches_special_pointer(op) && has_gc_op(op),
        };
        // The ops of a constant expression, an alias or a global never run, so no rule applies.
        has_rule
            && op.attribute(CONSTANT_EXPRESSION).is_none()
            && !op.parent().is_some_and(|parent| parent.is::<llvm::Alias>() || parent.is::<llvm::Global>())
    }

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

/// Starts a `gc` op called `name` with the attributes and properties of `op`. The properties that it does not have go
/// into its `lowering` property, and those that the caller has `replaced` are left out.
pub(super) fn start_op(name: OpName, op: Op<'_>, replaced: &[&str]) -> OpState {
    let mut state = OpState::new(name);
    let mut for_lowering = Dictionary::new();
    for (property, value) in op.properties() {
        let is_set = op.name().property_slot(property.as_str()).is_some_and(|slot| op.is_property_set(slot));
        if !is_set || replaced.contains(&property.as_str()) {
            continue;
        }
        if let Some(slot) = name.property_slot(property.as_str()) {
            state.set_property_at(slot, Some(value.clone()));
        } else {
            for_lowering.insert(property, value.clone());
        }
    }
    if !for_lowering.is_empty() {
        state.set_attribute(LOWERING, Attribute::new(for_lowering));
    }
    state.set_attributes(op.discardable_attributes().clone());
    state
}

/// Like [`start_op`], and with the converted operands and results of `op` too.
fn counterpart(name: OpName, op: Op<'_>, replaced: &[&str], converted: &Converted<'_>) -> Option<OpState> {
    with_values(start_op(name, op, replaced), op, converted)
}

fn to_integer(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = counterpart(ops::PtrToInt::op_name(), op, &[], converted)?;
    if op.is::<llvm::PtrToAddr>() {
        state.set_attribute("address_only", Attribute::UNIT);
    }
    replace_by(state)
}

fn read_modify_write(op: llvm::AtomicRmw<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = counterpart(ops::AtomicRmw::op_name(), *op, &["bin_op"], converted)?;
    state.set_attribute("operation", op.operation().llvm_word());
    replace_by(state)
}

/// LLVM's `cmpxchg` gives one struct where the `gc` op has two results. A cast packs them for the old users.
fn compare_exchange(op: llvm::CmpXchg<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let pair = op.result().ty();
    let mut state = start_op(ops::CmpXchg::op_name(), *op, &[]);
    state.add_operands(converted.values(op.operands())).add_results([converted.ty(op.value().ty())?, Type::i1()]);
    Rewrite::replace(move |b| {
        let exchange = b.insert(state);
        let results = b.op(exchange).results().ids();
        UnrealizedConversionCast::build(b, &results, &[pair])
    })
}

/// An index of a `getelementptr`, with its operand converted.
enum RaisedIndex {
    Operand(ValueId),
    Constant(i32),
}

/// A `getelementptr` holds its constant indices in a property. For a `gc.offset` they become operands.
fn offset(op: llvm::GetElementPtr<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = start_op(ops::Offset::op_name(), *op, &["rawConstantIndices"]);
    state.add_operand(converted.value(op.base())).add_result(converted.ty(op.result().ty())?);
    let mut indices = Vec::new();
    for index in op.indices() {
        indices.push(match index {
            Index::Dynamic(value) => RaisedIndex::Operand(converted.value(value)),
            Index::Constant(number) => RaisedIndex::Constant(number),
        });
    }
    Rewrite::replace(move |b| {
        for index in indices {
            state.add_operand(match index {
                RaisedIndex::Operand(value) => value,
                RaisedIndex::Constant(number) => llvm::Constant::build(b, number, Type::i32()),
            });
        }
        b.insert(state)
    })
}

fn call(op: llvm::Call<'_>, boxed_from: usize, converted: &Converted<'_>) -> Option<Rewrite> {
    let site = op.cast::<CallSiteOp>()?;
    let mut state = counterpart(ops::Call::op_name(), *op, &[], converted)?;
    // The operands of the call's bundles become its roots.
    let roots = op.operands().len() - op.callee_operands().len();
    state.set_operand_sizes(&[usize::from(site.code().is_some()), site.passed().len(), roots]);
    state.set_attribute("boxed_from", boxed_from as i32);
    replace_by(state)
}
