//! Which blocks hold a barrier.

use isogloss_ir::{BlockId, Op, OpId};
use rustc_hash::FxHashMap;

use super::numbers::Term;
use crate::attributes::Argument;
use crate::isa::Barrier;
use crate::ops::{Call, Instruction, target_of};

/// GPU Ocelot's stand-ins for texture instructions, at which its threads wait for each other.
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
    /// Those in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let is_texture = |call: Call<'_>| {
            call.callee().is_some_and(|callee| callee.root().as_bytes().starts_with(TEXTURE_INTRINSIC.as_bytes()))
        };
        let counts = |op: &Op<'_>| {
            op.cast::<Instruction>().is_some_and(|it| it.barrier().is_some() || is_of_cluster(it))
                || op.cast::<Call>().is_some_and(is_texture)
        };
        Self { by_block: by_block(root.walk().filter(counts)) }
    }

    /// Whether `block` holds one.
    pub fn holds_barrier(&self, block: BlockId) -> bool {
        self.by_block.contains_key(&block)
    }

    /// Those in `block`, in order.
    pub fn in_block(&self, block: BlockId) -> impl DoubleEndedIterator<Item = OpId> + Clone {
        self.by_block.get(&block).into_iter().flatten().copied()
    }
}

pub(super) fn by_block<'a>(ops: impl Iterator<Item = Op<'a>>) -> FxHashMap<BlockId, Vec<OpId>> {
    let mut lists = FxHashMap::<_, Vec<_>>::default();
    ops.filter_map(|op| Some((op.block()?, op)))
        .for_each(|(block, op)| lists.entry(block.id()).or_default().push(op.id()));
    lists
}

pub(super) fn is_of_cluster(op: Instruction<'_>) -> bool {
    op.opcode().name() == "barrier" && op.modifiers().has("cluster")
}

/// Whether all threads of the block must come to `op`. That holds for a barrier of the whole cluster too.
pub(super) fn is_block_wide(op: Instruction<'_>) -> bool {
    matches!(op.barrier(), Some(Barrier::Sync | Barrier::Reduce)) && op.thread_count().is_none() || is_of_cluster(op)
}

/// Whether threads may meet at the barrier `op` while others are at another instruction.
///
/// `bar` and `.aligned` ask all threads of the block to run the same one, and before sm_70 every barrier does. On a barrier
/// of the cluster, `.aligned` asks that only of a warp.
pub(super) fn may_meet_another(op: Instruction<'_>) -> bool {
    let has_independent_threads = || target_of(*op).is_some_and(|target| target.architecture().number() >= 70);
    is_of_cluster(op) || op.opcode().name() == "barrier" && !op.modifiers().has("aligned") && has_independent_threads()
}

/// The number of a barrier of the block.
pub(super) fn number_of(op: Instruction<'_>) -> Option<Term<'_>> {
    match op.arguments().iter().nth(usize::from(op.barrier()? == Barrier::Reduce))? {
        Argument::Integer(number) => Some(Term::Constant(*number)),
        _ => op.sources().next().map(Term::Value),
    }
}
