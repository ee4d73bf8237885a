//! What may be inlined, what it costs, and what a call does besides running the body.

mod unwinding;

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Attribute, BitInt, EditError, InsertPoint, Ir, Op, OpId, Type, ValueId};
use isogloss_passes::memory::{Access, StackSlotOp};
use isogloss_passes::{InlinedCopy, Inlining, InliningRules, Preference};

use super::constants::build_integer;
use super::function_attributes::{argument_attribute, attribute_value, has_attribute};
use super::intrinsics::{IntrinsicCall, build_memcpy};
use super::memory::intrinsic_access;
use crate::attributes::{ATTACHMENTS, CONSTANT_EXPRESSION, Node, TAIL_CALL, TailCall};
use crate::debug::{is_debug_op, note_inlining};
use crate::ops::{self, CallSiteOp, Func};
use crate::types::{address_space, pointer};

pub(super) fn inlining() -> Inlining {
    Inlining::only(may_be_inlined).with_jump(ops::Br::build).with_rules(&Rules)
}

/// The intrinsics that speak of the function that they are in. Each stands for all whose names start so.
const TIED_TO_THEIR_FUNCTION: [&str; 19] = [
    "addressofreturnaddress",
    "call.preallocated",
    "coro.",
    "eh.dwarf.cfa",
    "eh.return",
    "eh.sjlj",
    "eh.unwind.init",
    "experimental.convergence",
    "experimental.deoptimize",
    "experimental.gc.statepoint",
    "experimental.guard",
    "experimental.patchpoint",
    "frameaddress",
    "gcroot",
    "icall.branch.funnel",
    "localescape",
    "returnaddress",
    "sponentry",
    "va_start",
];

/// The attributes that change how a whole function is compiled, so that its body cannot move to one that differs.
const MUST_AGREE: [&str; 23] = [
    "aarch64_pstate_sm_body",
    "aarch64_pstate_sm_compatible",
    "aarch64_pstate_sm_enabled",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "denormal_fpenv",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "null_pointer_is_valid",
    "safestack",
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_thread",
    "shadowcallstack",
    "speculative_load_hardening",
    "strictfp",
    "target-cpu",
    "target-features",
    "unsafe-fp-math",
    "use-soft-float",
];

/// The attributes that a caller must have if its callee does, since they ask more of the code.
const MUST_BE_KEPT: [&str; 6] = ["no-builtins", "noimplicitfloat", "noredzone", "ssp", "sspreq", "sspstrong"];

fn may_be_inlined(op: Op<'_>) -> bool {
    if op.is::<Func>() {
        let has_argument = |name| {
            (0..op.region(0).entry().map_or(0, |entry| entry.arguments().len()))
                .any(|at| argument_attribute(op, at, name).is_some())
        };
        return !["noinline", "optnone", "naked", "returns_twice", "presplitcoroutine"]
            .iter()
            .any(|key| has_attribute(op, key))
            && !["llvm.inalloca", "llvm.preallocated", "llvm.swifterror"].into_iter().any(has_argument)
            && ["prefix", "prologue", "personality_value"].iter().all(|name| op.attribute(name).is_none());
    }
    // A location that is written in place, and not as the id of a node, could not be told where it was inlined.
    let mut attached = op.attribute(ATTACHMENTS).and_then(Attribute::get).into_iter().flat_map(Node::fields);
    if attached.any(|field| field.name().is_some_and(|name| name.as_str() == "dbg")) {
        return false;
    }
    if let Some(slot) = op.cast::<ops::Alloca>() {
        // Any other would grow the stack until the caller returns.
        let is_in_entry =
            op.block().is_some_and(|block| block.is_entry()) && op.parent().is_some_and(Op::is::<CallableOp>);
        return is_in_entry && slot.cast::<StackSlotOp>().is_some_and(|slot| slot.content_type().is_some());
    }
    if IntrinsicCall::name_of(op).is_some_and(|name| TIED_TO_THEIR_FUNCTION.iter().any(|start| name.starts_with(start)))
    {
        return false;
    }
    if op.is::<CallSiteOp>() {
        let must_be_tail = op.cast::<ops::Call>().is_some_and(|call| call.tail() == TailCall::MustTail);
        return !op.is::<ops::CallBr>()
            && !must_be_tail
            && !["returns_twice", "noduplicate"].iter().any(|key| has_attribute(op, key));
    }
    let has_address = op.is::<ops::BlockTag>() || op.is::<ops::IndirectBr>();
    let is_funclet = op.is::<ops::CatchSwitch>() || op.is::<ops::CleanupPad>();
    let needs_personality = op.is::<ops::LandingPad>() || op.is::<ops::Resume>();
    // A tag is a number within one function.
    !has_address
        && !is_funclet
        && !op.is::<ops::DebugTag>()
        && (!needs_personality || op.parent().is_some_and(Op::is::<Func>))
}

struct Rules;

impl InliningRules for Rules {
    fn cost(&self, op: Op<'_>) -> usize {
        let is_free_cast =
            op.is::<ops::Trunc>() || op.is::<ops::Bitcast>() || op.is::<ops::PtrToInt>() || op.is::<ops::IntToPtr>();
        let is_bookkeeping = op.has_trait::<ConstantLike>()
            || op.attribute(CONSTANT_EXPRESSION).is_some()
            || op.is::<ops::Alloca>()
            || op.is::<ops::Br>()
            || op.is::<ops::Return>()
            || op.is::<ops::Unreachable>()
            || op.is::<ops::Freeze>()
            || op.is::<ops::ExtractValue>()
            || op.is::<ops::InsertValue>()
            || op.is::<ops::MetadataValue>();
        if is_free_cast || is_bookkeeping {
            0
        } else if let Some(address) = op.cast::<ops::GetElementPtr>() {
            // A constant offset becomes part of the access.
            address.dynamic_indices().len()
        } else if op.is::<ops::Switch>() {
            op.successors().len()
        } else if is_debug_op(op) || matches!(intrinsic_access(op), Some(Access::Lifetime(_))) {
            0
        } else if op.is::<CallSiteOp>() || intrinsic_access(op).is_some() {
            // Besides the call itself, each argument is moved, and registers are saved around it.
            3 + op.operands().len()
        } else if op.is::<ops::FDiv>()
            || op.is::<ops::FRem>()
            || (op.is::<ops::Intrinsic>() && op.operand_types().any(Type::is_float))
        {
            // It is slow, and may be a call of the math library.
            4
        } else {
            1
        }
    }

    fn preference<'a>(&self, call: CallOp<'a>, callee: CallableOp<'a>) -> Preference {
        let either_has = |key| has_attribute(*call, key) || has_attribute(*callee, key);
        let never_goes_on = call.block().and_then(|block| block.last_op()).is_some_and(Op::is::<ops::Unreachable>);
        if either_has("alwaysinline") {
            Preference::Always
        } else if never_goes_on
            || either_has("cold")
            || call.parent().is_some_and(|caller| has_attribute(caller, "minsize"))
        {
            Preference::Cold
        } else if either_has("inlinehint") {
            Preference::Hinted
        } else {
            Preference::Normal
        }
    }

    fn pins_callers(&self, function: Op<'_>) -> bool {
        has_attribute(function, "returns_twice") || has_attribute(function, "noduplicate")
    }

    fn accepts<'a>(&self, call: CallOp<'a>, caller: Op<'a>, callee: CallableOp<'a>) -> bool {
        let has_bundles = call.cast::<CallSiteOp>().is_none_or(|site| site.bundles().next().is_some());
        let can_copy = |position| {
            let is_on_stack = call.call_arguments().get(position).and_then(|it| address_space(it.ty())) == Some(0);
            // The copy is a slot in the caller's entry block, which regions that run at the same time would share.
            copied_type(*callee, position).is_none() || (is_on_stack && call.parent() == Some(caller))
        };
        let personality = callee.attribute("personality");
        let shares_personality = caller.is::<Func>()
            && caller.attribute("personality_value").is_none()
            && caller.attribute("personality").is_none_or(|own| Some(own) == personality);
        !has_bundles
            && !has_attribute(*call, "noinline")
            && (call.attribute("CConv") == callee.attribute("CConv") || !callee.is::<Func>())
            && (0..call.call_arguments().len()).all(can_copy)
            && (personality.is_none() || shares_personality)
            && can_share_a_body(caller, callee)
            && call.cast().is_none_or(|invoke| unwinding::can_inline(invoke, callee))
    }

    fn adapt_op(&self, ir: &mut Ir, op: OpId, call: OpId) -> Result<(), EditError> {
        // A scope makes claims about one run of the callee. Two copies in one function would make them about each other.
        if ir.op(op).is::<ops::NoAliasScopeDecl>()
            || IntrinsicCall::of(ir.op(op)).is_some_and(|it| it.is("experimental.noalias.scope.decl"))
        {
            return ir.erase_op(op);
        }
        forget_alias_scopes(ir, op);
        // `tail` promises not to touch the stack slots of the function, which now has more of them.
        if ir.op(op).cast::<ops::Call>().is_some_and(|inner| inner.tail() == TailCall::Tail) {
            ops::Call::set_tail(ir, op, TailCall::None);
        }
        if ir.op(op).is::<ops::InlineAsm>() {
            ops::InlineAsm::set_tail(ir, op, TailCall::None);
        } else if ir.op(op).attribute(TAIL_CALL).is_some() {
            ir.remove_attribute(op, TAIL_CALL);
        }
        note_inlining(ir, op, call);
        Ok(())
    }

    fn adapt_call(&self, ir: &mut Ir, copy: &mut InlinedCopy<'_>) -> Result<(), EditError> {
        for position in 0..copy.arguments.len() {
            if let Some(ty) = copied_type(ir.op(copy.callee), position) {
                copy.arguments[position] = copy_argument(ir, copy, position, ty);
            }
        }
        if let Some(personality) = ir.op(copy.callee).attribute("personality").cloned() {
            ir.set_attribute(copy.caller, "personality", personality);
        }
        if ir.op(copy.call).is::<ops::Invoke>() { unwinding::inline_invoke(ir, copy) } else { Ok(()) }
    }
}

/// Whether the code of `callee` means the same, and can be compiled, under the attributes of `caller`.
fn can_share_a_body(caller: Op<'_>, callee: CallableOp<'_>) -> bool {
    let (outer, inner) = (|key| attribute_value(caller, key), |key| attribute_value(*callee, key));
    let vector_width =
        |function| attribute_value(function, "min-legal-vector-width")?.as_text()?.as_str()?.parse::<u64>().ok();
    // In a function that must make progress, a loop that does not is undefined.
    let may_loop = callee.callable_region().is_some_and(|body| body.single_block().is_none());
    MUST_AGREE.into_iter().all(|key| outer(key) == inner(key))
        && MUST_BE_KEPT.into_iter().all(|key| has_attribute(caller, key) || !has_attribute(*callee, key))
        && !(may_loop && has_attribute(caller, "mustprogress") && !has_attribute(*callee, "mustprogress"))
        && !has_attribute(caller, "naked")
        && (!has_attribute(caller, "optnone") || has_attribute(*callee, "alwaysinline"))
        && callee.attribute("garbageCollector").is_none_or(|own| caller.attribute("garbageCollector") == Some(own))
        && vector_width(caller).is_none_or(|widest| vector_width(*callee).is_some_and(|needed| needed <= widest))
}

/// The type of which the parameter of `function` at `position` points to a copy.
fn copied_type(function: Op<'_>, position: usize) -> Option<Type> {
    argument_attribute(function, position, "llvm.byval")?.as_type()
}

/// Builds the copy that a `byval` argument stands for, and returns its address.
fn copy_argument(ir: &mut Ir, copy: &InlinedCopy<'_>, position: usize, ty: Type) -> ValueId {
    let stated = argument_attribute(ir.op(copy.callee), position, "llvm.align").and_then(Attribute::as_i64);
    let layout = copy.environment.layouts(|layouts| layouts.of(ty));
    let alignment = layout.map_or(1, |layout| layout.alignment().preferred() as i64).max(stated.unwrap_or(1));
    let (original, location) = (copy.arguments[position], ir.op(copy.call).location().clone());
    let entry = ir.op(copy.caller).region(0).entry().expect("the caller holds the call").id();
    let b = &mut ir.builder(InsertPoint::Start(entry));
    let one = build_integer(b.at(location), BitInt::new(32, 1));
    let slot = ops::Alloca::builder(one, ty, pointer(0)).alignment(alignment).build(b).result();
    b.move_to(InsertPoint::Before(copy.call));
    match layout {
        // A load and a store would lose the padding, which in a union may be data.
        Some(layout) => build_memcpy(b, slot, original, layout.stride()),
        None => {
            let value = ops::Load::builder(original, ty).alignment(1).build(b).result();
            ops::Store::build(b, value, slot);
        }
    }
    slot
}

fn forget_alias_scopes(ir: &mut Ir, op: OpId) {
    for name in ["alias_scopes", "noalias_scopes"] {
        if ir.op(op).attribute(name).is_some() {
            ir.remove_attribute(op, name);
        }
    }
    let is_scope = |field: &&crate::attributes::Field| {
        field.name().is_some_and(|name| matches!(name.as_str(), "alias.scope" | "noalias"))
    };
    if let Some(attached) = ir.op(op).attribute(ATTACHMENTS).and_then(Attribute::get::<Node>)
        && attached.fields().any(|field| is_scope(&field))
    {
        let others = Node::tuple(attached.fields().filter(|field| !is_scope(field)).cloned().collect());
        ir.set_attribute(op, ATTACHMENTS, Attribute::new(others));
    }
}
