//! `--convert-arc-to-llvm`

use std::sync::{Mutex, PoisonError};

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::symbols::Visibility;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::types::FunctionType;
use isogloss_ir::{
    Attribute, Builder, Diagnostic, Dictionary, InsertPoint, Ir, Op, OpDef, OpId, OpState, Text, Type, ValueId, Verdict,
};
use isogloss_llvm::attributes::{CallingConvention, ICmpPredicate, Linkage, TailCall, Zero};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{ArrayType, is_value_type, pointer};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashMap;

use super::POINTERS;
use super::classes::{Module, build_call, build_extent, flags};
use super::runtime::{Entry, Service};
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
    entry: &'static Entry,
    convention: CallingConvention,
    /// The properties of the call that the op was raised from, if it is that call again.
    kept: Option<Dictionary>,
    /// That of an `arc.alloc`.
    metadata: Option<Attribute>,
}

fn lower(_: &ConvertArcToLlvm, run: &mut Run<'_>) -> Verdict {
    let (root, plans, types) = (run.root().id(), plan_calls(run)?, LoweredTypes::default());
    Conversion::new()
        .types(|ty| Some(types.lower(ty)))
        .illegal_dialect("arc")
        .retype_others()
        .with(slot)
        .with(global)
        .with(address)
        .with(field)
        .with(load)
        .with(store)
        .with(null)
        .with(same)
        .with_for_any(|op, converted| call(op, plans.get(&op.id())?.clone(), converted))
        .apply(run, root)
}

/// Remembers function types, which can share their parts without bound.
#[derive(Default)]
struct LoweredTypes(Mutex<FxHashMap<Type, Type>>);

impl LoweredTypes {
    fn lower(&self, ty: Type) -> Type {
        let Some(function) = ty.get::<FunctionType>() else { return POINTERS.apply(ty).unwrap_or(ty) };
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&lowered) = known().get(&ty) {
            return lowered;
        }
        let lower = |ty| self.lower(ty);
        let lowered = Type::new(FunctionType::new(function.inputs().map(lower), function.results().map(lower)));
        known().insert(ty, lowered);
        lowered
    }
}

/// Picks the function for each op that calls the runtime, and adds to its module what that needs.
fn plan_calls(ir: &mut Ir) -> Result<FxHashMap<OpId, Plan>, Diagnostic> {
    let mut plans = FxHashMap::default();
    let tables: Vec<OpId> = ir.root().walk().filter(|op| op.has_trait::<SymbolTable>()).map(Op::id).collect();
    for table in tables {
        let (mut module, mut users, mut walk) = (Module::new(ir.op(table)), Vec::new(), ir.op(table).walk());
        walk.next();
        while let Some(op) = walk.next() {
            users.extend(Service::of(op).map(|service| (op.id(), service)));
            if op.has_trait::<SymbolTable>() {
                walk.skip_regions();
            }
        }
        for (user, service) in users {
            plans.insert(user, plan_call(ir, &mut module, user, service)?);
        }
    }
    Ok(plans)
}

fn plan_call(ir: &mut Ir, module: &mut Module, user: OpId, service: Service) -> Result<Plan, Diagnostic> {
    let op = ir.op(user);
    let mut kept = op.attribute("lowering").and_then(Attribute::get::<Dictionary>).cloned();
    let named = kept.as_mut().and_then(|kept| Entry::named(kept.remove("callee")?.as_text()?.as_bytes()));
    let named = named.filter(|entry| entry.serves(service));
    // Today's runtime has no retain without a result.
    let usual = match service {
        Service::Retain { variant, .. } => Service::Retain { variant, returns: true },
        other => other,
    };
    let entry = named.or_else(|| Entry::first_for(usual));
    let entry = entry.ok_or_else(|| op.error("cannot be converted: the runtime has no function for it"))?;
    let class = op.cast::<ops::Alloc>().map(|alloc| (alloc.destructor().cloned(), alloc.words()));
    let metadata = class.map(|(destructor, words)| module.metadata(ir, user, destructor, words)).transpose()?;
    let convention = module.function(ir, user, &entry.name.as_str().into(), entry.service.signature())?;
    Ok(Plan { entry, convention, kept: named.and(kept), metadata })
}

/// Gives `new` the discardable attributes of the op that it stands for, such as its debug location.
fn inherit(b: &mut Builder<'_>, new: OpId, attributes: &Dictionary) {
    attributes.iter().for_each(|(name, value)| b.set_attribute(new, name, value.clone()));
}

fn call(op: Op<'_>, plan: Plan, converted: &Converted<'_>) -> Option<Rewrite> {
    let (service, mut arguments) = (plan.entry.service, converted.values(op.operands()));
    let (signature, types) = (service.signature(), converted.types(op.operand_types())?);
    let is_three = service == Service::RetainAndReturnThree;
    let fits = |(&given, taken): (&Type, Type)| given == taken || is_three && given == pointer(0);
    if let Some((given, taken)) = types.iter().zip(signature.inputs()).find(|&pair| !fits(pair)) {
        return converted.refuse(format_args!("`{}` takes a '{taken}', not a '{given}'", plan.entry.name));
    }
    let (count, words) = (op.attribute("count").cloned(), op.cast::<ops::Alloc>().map(ops::Alloc::words));
    let (has_result, attributes) = (!op.results().is_empty(), op.discardable_attributes().clone());
    Rewrite::replace(move |b| {
        if let Some((metadata, words)) = plan.metadata.zip(words) {
            arguments.push(llvm::Constant::build(b, metadata, pointer(0)));
            arguments.extend(build_extent(b, words));
        }
        arguments
            .extend(count.filter(|_| service.takes_count()).map(|count| llvm::Constant::build(b, count, Type::i32())));
        for (argument, _) in arguments.iter_mut().zip(&types).skip(1).filter(|(_, ty)| is_three && **ty == pointer(0)) {
            *argument = llvm::PtrToInt::build(b, *argument, Type::i64());
        }
        let call =
            build_call(b, (&Text::from(plan.entry.name.as_str()), &plan.convention), &arguments, signature.returned());
        match (plan.kept, service) {
            (Some(kept), _) => inherit(b, call, &kept),
            (None, Service::RetainAndReturnThree) => llvm::Call::set_tail(b, call, TailCall::Tail),
            (None, Service::IsUnique { .. }) => {
                b.set_attribute(
                    call,
                    "res_attrs",
                    Attribute::new(Array::from_iter([Attribute::new(flags(["llvm.zeroext"]))])),
                );
            }
            (None, _) => {}
        }
        inherit(b, call, &attributes);
        match b.op(call).results().ids()[..] {
            [all] if is_three => (0..).zip(&types[1..]).map(|(at, &ty)| unpack(b, all, at, ty)).collect(),
            [result] if has_result => vec![result],
            _ => Vec::new(),
        }
    })
}

fn unpack(b: &mut Builder<'_>, words: ValueId, position: i64, ty: Type) -> ValueId {
    let word = llvm::ExtractValue::build(b, words, vec![position]);
    if ty == pointer(0) { llvm::IntToPtr::build(b, word, ty) } else { word }
}

fn words_type(words: i32) -> Type {
    Type::new(ArrayType::new(words.unsigned_abs().into(), Type::i64()))
}

/// The slot goes to the start of its function, so that a loop does not grow the stack.
fn slot(op: ops::Slot<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let mut holders = std::iter::once(*op).chain(op.ancestors());
    let outermost = holders.find(|op| {
        op.parent().is_some_and(|parent| {
            parent.is::<CallableOp>() || parent.has_trait::<isogloss_ir::traits::IsolatedFromAbove>()
        })
    });
    let entry = outermost.and_then(|op| op.parent_region()?.entry()).map(|entry| entry.id());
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

/// The type under which LLVM keeps a word. That of an index or a function is settled by `--convert-to-llvm`.
fn held_type(ty: Type, converted: &Converted<'_>) -> Option<Type> {
    match converted.ty(ty)? {
        ty if ty.is_index() => Some(Type::i64()),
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

fn load(op: ops::Load<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (address, held) = (converted.value(op.address()), held_type(op.result().ty(), converted)?);
    Rewrite::replace(move |b| llvm::Load::build(b, address, held))
}

fn store(op: ops::Store<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (value, address) = (converted.value(op.value()), converted.value(op.address()));
    let held = held_type(op.value().ty(), converted)?;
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
