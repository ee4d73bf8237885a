//! Which blocks hold a barrier, and the kinds of barriers that the other analyses tell apart.

use isogloss_ir::{BlockId, Op, OpId};
use rustc_hash::FxHashMap;

use super::integers::Term;
use crate::attributes::Argument;
use crate::isa::Barrier;
use crate::ops::{Call, Instruction, target_of};

/// The prefix of the functions by which GPU Ocelot replaces texture instructions. Its threads wait for each other in
/// them.
const TEXTURE_INTRINSIC: &str = "_Z_intrinsic_pseudo_tex";

/// The blocks that hold a barrier.
///
/// A barrier is any `bar` or `barrier` but `bar.warp.sync`, or a direct call of a function whose name starts with
/// `_Z_intrinsic_pseudo_tex`. Other calls do not count, whatever their functions hold.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_ptx::analysis::Barriers;
///
/// let text = r#"ptx.module <"8.0", sm_80> { ptx.func kernel @k <()> { ptx.bar<sync>(0) : () -> ()  ptx.ret } }"#;
/// let ir = Ir::parse(&Context::new().with::<isogloss_ptx::PtxDialect>()?, text)?;
/// let entry = ir.root().walk().last().unwrap().block().unwrap();
/// assert!(Barriers::new(ir.root()).holds_barrier(entry.id()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Barriers {
    by_block: FxHashMap<BlockId, Vec<OpId>>,
}

impl Barriers {
    /// Finds the barriers in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let is_texture = |call: Call<'_>| {
            call.callee().is_some_and(|callee| callee.root().as_bytes().starts_with(TEXTURE_INTRINSIC.as_bytes()))
        };
        let is_barrier = |op: &Op<'_>| {
            op.cast::<Instruction>().is_some_and(|op| op.barrier().is_some() || is_cluster_barrier(op))
                || op.cast::<Call>().is_some_and(is_texture)
        };
        Self { by_block: by_block(root.walk().filter(is_barrier)) }
    }

    /// Whether `block` holds a barrier.
    pub fn holds_barrier(&self, block: BlockId) -> bool {
        self.by_block.contains_key(&block)
    }

    /// The barriers in `block`, in order.
    pub fn in_block(&self, block: BlockId) -> impl DoubleEndedIterator<Item = OpId> + Clone {
        self.by_block.get(&block).into_iter().flatten().copied()
    }
}

/// Groups `ops` by their blocks, and keeps their order.
pub(super) fn by_block<'a>(ops: impl Iterator<Item = Op<'a>>) -> FxHashMap<BlockId, Vec<OpId>> {
    let mut lists = FxHashMap::<_, Vec<_>>::default();
    for op in ops {
        if let Some(block) = op.block() {
            lists.entry(block.id()).or_default().push(op.id());
        }
    }
    lists
}

/// Whether `op` is a `barrier.cluster`, which synchronises all thread blocks of a cluster.
pub(super) fn is_cluster_barrier(op: Instruction<'_>) -> bool {
    op.opcode().name() == "barrier" && op.modifiers().has("cluster")
}

/// Whether `op` is a barrier that all threads of the block must reach. A cluster barrier is one too.
pub(super) fn is_block_wide(op: Instruction<'_>) -> bool {
    matches!(op.barrier(), Some(Barrier::Sync | Barrier::Reduce)) && op.thread_count().is_none()
        || is_cluster_barrier(op)
}

/// Whether the barrier `op` can complete while some threads wait at a different instruction.
///
/// `bar` and `.aligned` require all threads of the block to run the same instruction, and before sm_70 every barrier
/// does. On a cluster barrier, `.aligned` requires that only of each warp.
pub(super) fn may_pair_with_another(op: Instruction<'_>) -> bool {
    let has_independent_threads = || target_of(*op).is_some_and(|target| target.architecture().number() >= 70);
    is_cluster_barrier(op)
        || op.opcode().name() == "barrier" && !op.modifiers().has("aligned") && has_independent_threads()
}

/// The operand that says which of the block's 16 barriers `op` uses.
pub(super) fn barrier_number(op: Instruction<'_>) -> Option<Term<'_>> {
    // A reduction has its destination first.
    let position = if op.barrier()? == Barrier::Reduce { 1 } else { 0 };
    match op.arguments().iter().nth(position)? {
        Argument::Integer(number) => Some(Term::Constant(*number)),
        _ => op.sources().next().map(Term::Value),
    }
}
