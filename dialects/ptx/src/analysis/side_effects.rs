//! Which blocks call a function that can observe side effects.

use isogloss_ir::{BlockId, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Access;
use super::barriers::by_block;
use super::callees::Callees;
use super::numbers::Numbers;
use super::pointers::Pointers;
use crate::attributes::StateSpace;
use crate::isa::Impact;
use crate::ops::{Call, Func, Instruction, Special};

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
    /// Those in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let callees = Callees::new(root);
        let (mut pending, mut callers) = (Vec::new(), FxHashMap::<OpId, Vec<OpId>>::default());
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

    /// Whether `block` calls a function that can.
    pub fn calls_observer(&self, block: BlockId) -> bool {
        self.by_block.contains_key(&block)
    }

    /// Those calls in `block`, in order.
    pub fn in_block(&self, block: BlockId) -> impl DoubleEndedIterator<Item = OpId> + Clone {
        self.by_block.get(&block).into_iter().flatten().copied()
    }
}

fn observes_by_itself<'a>(function: Func<'a>) -> bool {
    let numbers = Numbers::new(function);
    let pointers = Pointers::within(&numbers);
    let is_private = |access: Access<'a>| {
        matches!(access.space, Some(StateSpace::Param | StateSpace::Const))
            || pointers.target(0, &access).is_some_and(|target| !target.elsewhere)
    };
    numbers.ops().any(|op| match op.cast::<Instruction>() {
        Some(op) => op.facts().impact != Impact::Pure && !Access::of(op).is_some_and(is_private),
        None => match op.cast::<Special>() {
            Some(special) => special.register().is_volatile(),
            None => !op.is::<Call>() && !op.name().as_str().starts_with("ptx.") && !op.is_effect_free(),
        },
    })
}
