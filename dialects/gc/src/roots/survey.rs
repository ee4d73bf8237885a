//! A first look at a module: its functions, their safepoints, and whether their pointers can be followed at all.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::interfaces::{CallOp, CallableOp, Callee, EffectKind, MemoryEffectsOp};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, NoEffects, Pure, RecursiveEffects, Terminator};
use isogloss_ir::{Diagnostic, Op, OpId, Region, Type, Value};
use isogloss_passes::conversion::{Conversion, Lowering};
use isogloss_passes::memory::{Environment, StackSlotOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::{PointerRoleOp, Role};
use crate::attributes::LEAF;
use crate::ops;
use crate::types::Space;

/// An op during which the collector may run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Safepoint {
    /// It may return again from any later safepoint, as `setjmp` does.
    pub(crate) returns_twice: bool,
    /// It calls a function whose body is in the module, and so gets its roots placed too.
    pub(crate) has_known_callee: bool,
}

pub(crate) type Safepoints = FxHashMap<OpId, Safepoint>;

/// A function that has both safepoints and collected pointers.
pub(crate) struct Survey {
    pub(crate) function: OpId,
    pub(crate) safepoints: Safepoints,
    pub(crate) flow: Flow,
}

/// What the functions in some op share.
pub(crate) struct Module<'a> {
    root: Op<'a>,
    tables: SymbolTables<'a>,
    environment: Environment,
    /// The rules by which dialects offer to lower their types.
    lowerings: Conversion<'static>,
}

/// The ops in the regions of `op`, without those in nested isolated ops.
pub(crate) fn ops_in(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let mut walk = op.walk();
    walk.next();
    std::iter::from_fn(move || {
        let inner = walk.next()?;
        if inner.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        }
        Some(inner)
    })
}

/// `op` and the ops in its regions, unless it is isolated.
pub(super) fn with_nested(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let is_open = op.has_regions() && !op.has_trait::<IsolatedFromAbove>();
    std::iter::once(op).chain(is_open.then(|| ops_in(op)).into_iter().flatten())
}

/// The body of a function that [`Module::functions`] has listed.
pub(crate) fn body_of(function: Op<'_>) -> Region<'_> {
    function.cast::<CallableOp>().and_then(|function| function.callable_region()).expect("the function has a body")
}

/// The values that `op` defines: its results, and the arguments of its blocks.
fn defined_values(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    op.results().chain(op.regions().flat_map(Region::blocks).flat_map(|block| block.arguments()))
}

impl<'a> Module<'a> {
    pub(crate) fn new(root: Op<'a>) -> Self {
        let lowerings = Lowering::add_all_patterns(root.context(), Conversion::new());
        Self { root, tables: SymbolTables::new(), environment: Environment::of(root), lowerings }
    }

    /// The functions with bodies, at any depth.
    pub(crate) fn functions(&self) -> Vec<Op<'a>> {
        let has_body = |op: Op<'_>| op.cast::<CallableOp>().is_some_and(|op| op.callable_region().is_some());
        let parts: Vec<Op<'a>> = if has_body(self.root) { vec![self.root] } else { self.root.children().collect() };
        let found = self.root.context().map(parts, |part| {
            let is_function = |&op: &Op<'_>| op.has_regions() && op.has_trait::<IsolatedFromAbove>() && has_body(op);
            part.walk().filter(is_function).collect::<Vec<_>>()
        });
        found.concat()
    }

    pub(crate) fn flow(&self, function: Op<'a>) -> Flow {
        // A nested module may have a data layout of its own.
        let is_nested = function != self.root && function.parent() != Some(self.root);
        Flow::new(if is_nested { Environment::of(function) } else { self.environment.clone() })
    }

    /// `None` if `function` needs no roots because it has no collected pointer or no safepoint. It fails if the function has
    /// both, and something in it hides one or the other.
    pub(crate) fn survey(&self, function: Op<'a>) -> Result<Option<Survey>, Diagnostic> {
        let Some(survey) = self.survey_types(function)? else { return Ok(None) };
        for op in body_of(function).ops() {
            check_regions(op, &survey.safepoints, &survey.flow)?;
            check_cast(op, &survey.flow)?;
        }
        Ok(Some(survey))
    }

    /// Like [`survey`](Self::survey), but only a type can make it fail.
    fn survey_types(&self, function: Op<'a>) -> Result<Option<Survey>, Diagnostic> {
        let flow = self.flow(function);
        let mut seen = FxHashSet::default();
        let mut has_pointers = false;
        let mut hiding = None;
        for op in std::iter::once(function).chain(ops_in(function)) {
            let content = op.cast::<StackSlotOp>().and_then(|slot| slot.content_type());
            for ty in defined_values(op).map(Value::ty).chain(content) {
                if ty.bit_width().is_some() || !seen.insert(ty) {
                    continue;
                }
                has_pointers |= flow.shapes.count(ty) > 0;
                if hiding.is_none() && self.hides_pointers(ty, &flow) {
                    hiding = Some((op, ty));
                }
            }
        }
        if !has_pointers && hiding.is_none() {
            return Ok(None);
        }
        let safepoints = self.safepoints(function, &flow);
        if safepoints.is_empty() {
            return Ok(None);
        }
        if let Some((op, ty)) = hiding {
            return Err(op.error(format_args!(
                "has a '{ty}', in which the collected pointers cannot be followed; convert it first to pointers, \
                 or to an aggregate with a fixed and modest number of them"
            )));
        }
        Ok(Some(Survey { function: function.id(), safepoints, flow }))
    }

    /// Whether the roots of `function` can be placed only once the regions in it are branches.
    pub(crate) fn needs_branches(&self, function: Op<'a>) -> bool {
        if !body_of(function).ops().any(Op::has_regions) {
            return false;
        }
        let Ok(Some(Survey { safepoints, flow, .. })) = self.survey_types(function) else { return false };
        let mut holders = body_of(function).ops().filter(|op| op.has_regions() && !op.has_trait::<IsolatedFromAbove>());
        holders.any(|op| check_regions(op, &safepoints, &flow).is_err() || passes_addresses(op, &flow))
    }

    /// Whether `ty` holds collected pointers that are not among its leaves, now or once it is lowered.
    fn hides_pointers(&self, ty: Type, flow: &Flow) -> bool {
        let shapes = &flow.shapes;
        let lowered = self.lowerings.type_converter().all([ty]).unwrap_or_default();
        shapes.hides_pointers(ty)
            || lowered.iter().any(|&part| shapes.hides_pointers(part))
            || lowered.iter().map(|&part| shapes.count(part)).sum::<usize>() > shapes.count(ty)
    }

    /// The safepoints of `function`, also those in the regions of its ops.
    pub(crate) fn safepoints(&self, function: Op<'a>, flow: &Flow) -> Safepoints {
        ops_in(function).filter_map(|op| Some((op.id(), self.safepoint(op, flow)?))).collect()
    }

    fn safepoint(&self, op: Op<'a>, flow: &Flow) -> Option<Safepoint> {
        if let Some(stated) = op.cast::<PointerRoleOp>().and_then(|op| op.is_safepoint()) {
            return stated.then(Safepoint::default);
        }
        let Some(call) = op.cast::<CallOp>() else {
            return (may_collect(op, flow) && op.attribute(LEAF).is_none()).then(Safepoint::default);
        };
        let callee = match call.target() {
            Callee::Symbol(symbol) => self.tables.resolve(op, symbol),
            _ => None,
        };
        let has_body = |callee: Op<'_>| callee.cast::<CallableOp>().is_some_and(|it| it.callable_region().is_some());
        let safepoint = Safepoint { returns_twice: false, has_known_callee: callee.is_some_and(has_body) };
        #[cfg(feature = "llvm")]
        if crate::passes::llvm::returns_twice(op, callee) {
            return Some(Safepoint { returns_twice: true, ..safepoint });
        } else if crate::passes::llvm::is_leaf_call(call, callee) {
            return None;
        }
        let is_leaf = op.attribute(LEAF).is_some() || callee.is_some_and(|callee| callee.attribute(LEAF).is_some());
        (!is_leaf).then_some(safepoint)
    }
}

/// Whether the collector may run during `op`, which is no call. It may if nothing is known of the op's effects, or if one
/// of them makes an object.
fn may_collect(op: Op<'_>, flow: &Flow) -> bool {
    match op.name().dialect() {
        "gc" => return op.is::<ops::Alloc>() || op.is::<ops::Safepoint>(),
        #[cfg(feature = "llvm")]
        "llvm" => return op.cast::<isogloss_llvm::ops::InlineAsm>().is_some_and(|code| code.has_side_effects()),
        _ => {}
    }
    if let Some(listed) = op.cast::<MemoryEffectsOp>() {
        let mut allocates = false;
        listed.visit_effects(&mut |effect| {
            let is_object = effect.target().is_none_or(|target| flow.shapes.count(target.ty()) > 0);
            allocates |= effect.kind() == EffectKind::Allocate && is_object;
        });
        return allocates;
    }
    let has_no_effect = op.has_trait::<Pure>() || op.has_trait::<NoEffects>() || op.has_trait::<RecursiveEffects>();
    !has_no_effect && !op.has_trait::<Terminator>() && !op.has_trait::<IsolatedFromAbove>()
}

/// An op with regions counts as one op that uses all that they use. That is right only if the collector cannot run in it,
/// and if it gives no pointer into the middle of an object that passes for a tracked one.
fn check_regions(op: Op<'_>, safepoints: &Safepoints, flow: &Flow) -> Result<(), Diagnostic> {
    const REMEDY: &str = "run a pass that turns its regions into branches first";
    for inner in with_nested(op).skip(1) {
        if safepoints.contains_key(&inner.id()) {
            let error = op.error(format_args!("holds a safepoint, but roots are placed only among branches; {REMEDY}"));
            return Err(error.with_note(inner.location().clone(), "the collector may run here"));
        }
        let makes_inner_pointer = match flow.role(inner) {
            Role::Inside(_) => Space::of_any(inner.result(0).ty()) == Some(Space::Tracked),
            role => role == Role::Expose,
        };
        if makes_inner_pointer && op.result_types().any(|ty| ty.bit_width().is_none()) {
            let error = op.error(format_args!("may give a pointer whose object cannot be told; {REMEDY}"));
            return Err(error.with_note(inner.location().clone(), "such a pointer is made here"));
        }
    }
    Ok(())
}

/// Whether `op` may pass an address other than that of an object into or out of its regions. Such an address is followed to
/// its object or stack slot only through branches.
fn passes_addresses(op: Op<'_>, flow: &Flow) -> bool {
    defined_values(op).map(Value::ty).any(|ty| {
        let is_inner = flow.shapes.leaves(ty).iter().any(|leaf| !leaf.space.names_object());
        is_inner || Space::of_any(ty) == Some(Space::Untracked)
    })
}

/// A cast that a conversion has left must not turn a collected pointer into something else.
fn check_cast(op: Op<'_>, flow: &Flow) -> Result<(), Diagnostic> {
    if !op.is::<UnrealizedConversionCast>() {
        return Ok(());
    }
    let given: usize = op.operand_types().map(|ty| flow.shapes.count(ty)).sum();
    let made: usize = op.result_types().map(|ty| flow.shapes.count(ty)).sum();
    if given != made {
        return Err(op.error("hides a collected pointer in a type that is still to be converted; finish that first"));
    }
    Ok(())
}
