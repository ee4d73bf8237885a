//! `--convert-arc-to-llvm`: replaces `arc` ops by calls of Swift's runtime, and by LLVM's instructions for memory.
//!
//! A conversion pattern may change only its own op, but a call needs its function declared in the module, and an
//! `arc.alloc` needs metadata there. So there are two steps. [`plan_calls`] picks the function for each op and adds
//! those symbols. The conversion then rewrites each op by its [`Plan`].

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::layout::DataLayout;
use isogloss_ir::symbols::Visibility;
use isogloss_ir::traits::{IsolatedFromAbove, SymbolTable};
use isogloss_ir::types::FunctionType;
use isogloss_ir::{
    Attribute, BlockId, Builder, Diagnostic, Dictionary, InsertPoint, Ir, Op, OpDef, OpId, OpState, Text, Type,
    ValueId, Verdict,
};
use isogloss_llvm::attributes::{CallingConvention, ICmpPredicate, Linkage, TailCall, Zero};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{ArrayType, is_value_type, pointer};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashMap;

use super::POINTERS;
use super::runtime::{Operation, RuntimeFunction};
use super::symbols::{ModuleSymbols, build_call, build_size_and_mask, flags_of_one_value};
use crate::ops::{self, WORD_SIZE};

pass! {
    /// Lowers the `arc` dialect to the `llvm` dialect, with calls of Swift's runtime.
    ///
    /// The ops of other dialects stay, and get pointers in the place of references and addresses.
    pub struct ConvertArcToLlvm("convert-arc-to-llvm", SymbolTables, lower);
}

/// The call that an op becomes.
#[derive(Clone)]
struct Plan {
    function: &'static RuntimeFunction,
    convention: CallingConvention,
    /// The properties of the call that the op was raised from, if it calls the same function again.
    kept: Option<Dictionary>,
    /// For an `arc.alloc`, the constant that points to its metadata.
    metadata: Option<Attribute>,
}

fn lower(_: &ConvertArcToLlvm, run: &mut Run<'_>) -> Verdict {
    let tables: Vec<OpId> = run.root().walk().filter(|op| op.has_trait::<SymbolTable>()).map(Op::id).collect();
    for table in tables {
        let plans = plan_calls(run, table)?;
        let index = Type::integer(DataLayout::of(run.op(table))?.index_bits);
        Conversion::new()
            .with_any_type(|ty, _| Some(Ok(vec![POINTERS.apply(ty)?])))
            .illegal_dialect("arc")
            .retype_others()
            .with(slot)
            .with(global)
            .with(address)
            .with(field)
            .with_for::<ops::Load>(|op, converted| load(op, converted, index))
            .with_for::<ops::Store>(|op, converted| store(op, converted, index))
            .with(null)
            .with(same)
            .with_for_any(|op, converted| call(op, plans.get(&op.id())?.clone(), converted))
            .skip_inside(|op| op.has_trait::<SymbolTable>())
            .in_parallel()
            .apply(run, table)?;
    }
    Ok(())
}

/// Picks the function for each op in `module` that calls the runtime, and adds the symbols that it needs.
fn plan_calls(ir: &mut Ir, module: OpId) -> Result<FxHashMap<OpId, Plan>, Diagnostic> {
    let mut symbols = ModuleSymbols::new(ir.op(module));
    let mut plans = FxHashMap::default();
    for (user, operation) in runtime_users(ir.op(module)) {
        plans.insert(user, plan_call(ir, &mut symbols, user, operation)?);
    }
    Ok(plans)
}

/// The ops in `module` that need the runtime, apart from those in nested modules.
fn runtime_users(module: Op<'_>) -> Vec<(OpId, Operation)> {
    let mut users = Vec::new();
    let mut walk = module.walk();
    while let Some(op) = walk.next() {
        if let Some(operation) = Operation::of(op) {
            users.push((op.id(), operation));
        } else if op != module && op.has_trait::<SymbolTable>() {
            walk.skip_regions();
        }
    }
    users
}

/// The function from whose call `op` was raised, with the other properties of that call.
fn original_call(op: Op<'_>) -> Option<(&'static RuntimeFunction, Dictionary)> {
    let mut properties = op.attribute("lowering")?.get::<Dictionary>()?.clone();
    let function = RuntimeFunction::named(properties.remove("callee")?.as_text()?.as_bytes())?;
    Some((function, properties))
}

fn plan_call(ir: &mut Ir, symbols: &mut ModuleSymbols, user: OpId, operation: Operation) -> Result<Plan, Diagnostic> {
    let op = ir.op(user);
    let (function, kept) = match original_call(op) {
        // The optimiser may have changed the op, so that the original function no longer fits.
        Some((function, properties)) if function.can_perform(operation) => (function, Some(properties)),
        _ => {
            // Today's runtime has no retain without a result.
            let usual = match operation {
                Operation::Retain { variant, .. } => Operation::Retain { variant, returns: true },
                other => other,
            };
            let missing = || op.error("cannot be converted: the runtime has no function for it");
            (RuntimeFunction::first_for(usual).ok_or_else(missing)?, None)
        }
    };
    let mut metadata = None;
    if let Some(alloc) = op.cast::<ops::Alloc>() {
        let (destructor, words) = (alloc.destructor().cloned(), alloc.words());
        metadata = Some(symbols.metadata(ir, user, destructor, words)?);
    }
    let convention =
        symbols.require_function(ir, user, &function.name.as_str().into(), function.operation.signature())?;
    Ok(Plan { function, convention, kept, metadata })
}

fn set_attributes(b: &mut Builder<'_>, op: OpId, attributes: &Dictionary) {
    for (name, value) in attributes.iter() {
        b.set_attribute(op, name, value.clone());
    }
}

/// Lowers an op that calls the runtime.
fn call(op: Op<'_>, plan: Plan, converted: &Converted<'_>) -> Option<Rewrite> {
    let operation = plan.function.operation;
    let signature = operation.signature();
    let types = converted.types(op.operand_types())?;
    // That function takes its three words as integers, so pointers among them are cast there and back.
    let returns_three = operation == Operation::RetainAndReturnThree;
    for (&given, taken) in types.iter().zip(signature.inputs()) {
        let is_cast = returns_three && given == pointer(0);
        if given != taken && !is_cast {
            return converted.refuse(format_args!("`{}` takes a '{taken}', not a '{given}'", plan.function.name));
        }
    }

    let mut arguments = converted.values(op.operands());
    let count = if operation.takes_count() { op.attribute("count").cloned() } else { None };
    let words = op.cast::<ops::Alloc>().map(ops::Alloc::words);
    let has_result = !op.results().is_empty();
    let attributes = op.discardable_attributes().clone();
    Rewrite::replace(move |b| {
        if let (Some(metadata), Some(words)) = (plan.metadata, words) {
            arguments.push(llvm::Constant::build(b, metadata, pointer(0)));
            arguments.extend(build_size_and_mask(b, words));
        }
        if let Some(count) = count {
            arguments.push(llvm::Constant::build(b, count, Type::i32()));
        }
        if returns_three {
            for (word, &ty) in arguments[1..].iter_mut().zip(&types[1..]) {
                if ty == pointer(0) {
                    *word = llvm::PtrToInt::build(b, *word, Type::i64());
                }
            }
        }

        let name = Text::from(plan.function.name.as_str());
        let call = build_call(b, &name, &plan.convention, &arguments, signature.returned());
        match &plan.kept {
            Some(kept) => set_attributes(b, call, kept),
            None => set_usual_properties(b, call, operation),
        }
        set_attributes(b, call, &attributes);

        match b.op(call).results().ids()[..] {
            [whole] if returns_three => {
                (0..).zip(&types[1..]).map(|(at, &ty)| extract_word(b, whole, at, ty)).collect()
            }
            [result] if has_result => vec![result],
            _ => Vec::new(),
        }
    })
}

/// Sets the properties that a new `call` for `operation` needs.
fn set_usual_properties(b: &mut Builder<'_>, call: OpId, operation: Operation) {
    match operation {
        // The point of this function is that its caller can jump to it.
        Operation::RetainAndReturnThree => llvm::Call::set_tail(b, call, TailCall::Tail),
        // It returns a C `bool`.
        Operation::IsUnique { .. } => b.set_attribute(call, "res_attrs", flags_of_one_value("llvm.zeroext")),
        _ => {}
    }
}

/// Takes the member at `position` out of the struct `words`, as a value of the type `ty`.
fn extract_word(b: &mut Builder<'_>, words: ValueId, position: i64, ty: Type) -> ValueId {
    let word = llvm::ExtractValue::build(b, words, vec![position]);
    if ty == pointer(0) { llvm::IntToPtr::build(b, word, ty) } else { word }
}

fn words_type(words: i32) -> Type {
    Type::new(ArrayType::new(words.unsigned_abs().into(), Type::i64()))
}

/// The entry block of the function, or other isolated op, that is nearest around `op`.
fn function_entry(mut op: Op<'_>) -> Option<BlockId> {
    loop {
        let parent = op.parent()?;
        if parent.is::<CallableOp>() || parent.has_trait::<IsolatedFromAbove>() {
            return Some(op.parent_region()?.entry()?.id());
        }
        op = parent;
    }
}

/// The `alloca` goes to the start of the function, so that a slot in a loop does not grow the stack.
fn slot(op: ops::Slot<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let entry = function_entry(*op);
    let ty = words_type(op.words());
    Rewrite::replace(move |b| {
        let b = &mut b.fork(entry.map_or(b.point(), InsertPoint::Start));
        let one = llvm::Constant::build(b, 1, Type::i32());
        b.move_to(InsertPoint::After(b.value(one).defining_op().expect("it is a result").id()));
        llvm::Alloca::builder(one, ty, pointer(0)).alignment(WORD_SIZE as i64).build(b).result()
    })
}

fn global(op: ops::Global<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let (name, ty) = (op.sym_name().clone(), words_type(op.words()));
    let linkage = if op.visibility() == Visibility::Private { Linkage::Internal } else { Linkage::External };
    Rewrite::replace(move |b| {
        let global = llvm::Global::declare(b, name, ty, linkage);
        llvm::Global::set_value(b, global, Some(Attribute::new(Zero)));
        llvm::Global::set_alignment(b, global, Some(WORD_SIZE as i64));
        global
    })
}

fn address(op: ops::AddressOf<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let symbol = op.global().clone();
    Rewrite::replace(move |b| llvm::AddressOf::build(b, symbol, pointer(0)))
}

fn field(op: ops::Field<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let Ok(words) = i32::try_from(op.offset() / WORD_SIZE) else {
        return converted.refuse(format_args!("its word lies past the limit of {}", i32::MAX));
    };
    let mut state = OpState::new(llvm::GetElementPtr::op_name());
    state.add_operand(converted.value(op.base())).add_result(pointer(0)).set_attribute("elem_type", Type::i64());
    state.set_attribute("rawConstantIndices", DenseArray::from_iter([words]));
    Rewrite::replace(move |b| b.insert(state))
}

/// The LLVM type with which a word of the type `ty` is loaded and stored. For an index or a function, this is what
/// `--convert-to-llvm` later makes of it, which removes the casts that are left here.
fn held_type(ty: Type, converted: &Converted<'_>, index: Type) -> Option<Type> {
    match converted.ty(ty)? {
        ty if ty.is_index() => Some(index),
        ty if ty.is::<FunctionType>() => Some(pointer(0)),
        ty if is_value_type(ty) => Some(ty),
        ty => converted.refuse(format_args!("the type '{ty}' has no counterpart")).and(None),
    }
}

fn cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.value(value).ty() == ty {
        return value;
    }
    let cast = UnrealizedConversionCast::build(b, &[value], &[ty]);
    b.op(cast).result(0).id()
}

fn load(op: ops::Load<'_>, converted: &Converted<'_>, index: Type) -> Option<Rewrite> {
    let (address, held) = (converted.value(op.address()), held_type(op.result().ty(), converted, index)?);
    Rewrite::replace(move |b| llvm::Load::build(b, address, held))
}

fn store(op: ops::Store<'_>, converted: &Converted<'_>, index: Type) -> Option<Rewrite> {
    let (value, address) = (converted.value(op.value()), converted.value(op.address()));
    let held = held_type(op.value().ty(), converted, index)?;
    Rewrite::replace(move |b| {
        let value = cast(b, value, held);
        llvm::Store::build(b, value, address)
    })
}

fn null(_: ops::Null<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    Rewrite::replace(|b| llvm::Zero::build(b, pointer(0)))
}

fn same(op: ops::Same<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = (converted.value(op.lhs()), converted.value(op.rhs()));
    Rewrite::replace(move |b| llvm::ICmp::build(b, ICmpPredicate::Eq, lhs, rhs))
}
