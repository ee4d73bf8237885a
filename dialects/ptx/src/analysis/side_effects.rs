//! Finds the calls of functions that can observe side effects.
//!
//! Each function is first judged by its own ops, with a points-to analysis to recognise accesses to its own stack.
//! Being an observer then spreads from callees to callers with a worklist, which follows each edge of the call graph
//! once.

use isogloss_ir::{BlockId, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Access;
use super::barriers::by_block;
use super::callees::Callees;
use super::integers::FunctionInfo;
use super::pointers::Pointers;
use crate::attributes::StateSpace;
use crate::isa::Impact;
use crate::ops::{Func, Instruction, Special};

/// The calls of functions that can observe side effects, so that no effect may be moved across them.
///
/// A function can if it, or any that it calls, reads or writes memory other than constants, its parameters and its own
/// stack; meets other threads, at a barrier or in its warp; or reads a clock. The worst is assumed only of external
/// functions and indirect calls.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_ptx::analysis::SideEffects;
///
/// let text = r#"
///     ptx.module <"8.0", sm_80> {
///       ptx.func @idle <()> { ptx.ret }
///       ptx.func kernel @k <()> { ptx.call @idle()  ptx.ret }
///     }"#;
/// let ir = Ir::parse(&Context::new().with::<isogloss_ptx::PtxDialect>()?, text)?;
/// let caller = ir.root().walk().last().unwrap().block().unwrap();
/// assert!(!SideEffects::new(ir.root()).calls_observer(caller.id()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SideEffects {
    observers: FxHashSet<OpId>,
    by_block: FxHashMap<BlockId, Vec<OpId>>,
}

impl SideEffects {
    /// Analyses the functions in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let callees = Callees::new(root);
        // The observers whose callers are not marked yet. An alias counts as a caller of its original.
        let mut pending = Vec::new();
        let mut callers = FxHashMap::<OpId, Vec<OpId>>::default();
        for function in callees.graph.functions() {
            match callees.definition(function) {
                Some(original) if original.id() != function => callers.entry(original.id()).or_default().push(function),
                Some(defined) if !observes_by_itself(defined) => {}
                _ => pending.push(function),
            }
        }
        for site in callees.graph.sites() {
            match site.callee() {
                Some(callee) => callers.entry(callee).or_default().extend(site.caller()),
                // An indirect call may run anything.
                None => pending.extend(site.caller()),
            }
        }
        let mut observers = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if observers.insert(function) {
                pending.extend(callers.remove(&function).into_iter().flatten());
            }
        }
        let calls = callees.graph.sites().filter(|site| site.callee().is_none_or(|callee| observers.contains(&callee)));
        Self { by_block: by_block(calls.map(|site| root.ir().op(site.op()))), observers }
    }

    /// Whether `function` can observe side effects.
    pub fn is_observer(&self, function: OpId) -> bool {
        self.observers.contains(&function)
    }

    /// Whether `block` calls a function that can observe side effects.
    pub fn calls_observer(&self, block: BlockId) -> bool {
        self.by_block.contains_key(&block)
    }

    /// The calls of such functions in `block`, in order.
    pub fn in_block(&self, block: BlockId) -> impl DoubleEndedIterator<Item = OpId> + Clone {
        self.by_block.get(&block).into_iter().flatten().copied()
    }
}

/// Whether `function` can observe side effects other than through its calls.
fn observes_by_itself<'a>(function: Func<'a>) -> bool {
    let info = FunctionInfo::new(function);
    let pointers = Pointers::within(&info);
    let is_private = |access: Access<'a>| {
        matches!(access.space, Some(StateSpace::Param | StateSpace::Const))
            || pointers.target(0, &access).is_some_and(|target| !target.elsewhere)
    };
    info.ops().any(|op| {
        if let Some(instruction) = op.cast::<Instruction>() {
            instruction.facts().impact != Impact::Pure && !Access::of(instruction).is_some_and(is_private)
        } else if let Some(special) = op.cast::<Special>() {
            special.register().is_volatile()
        } else {
            let is_of_other_dialect = !op.name().as_str().starts_with("ptx.");
            is_of_other_dialect && !op.is_effect_free()
        }
    })
}
