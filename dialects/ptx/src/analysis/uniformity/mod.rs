//! What all threads of a block agree on.

mod build;
mod calls;
mod endings;
mod function;
mod interface;
mod memory;

use isogloss_ir::{Block, BlockId, Op, OpId, ValueId};
use isogloss_passes::analysis::{Divergence, Fact, Spread};
use rustc_hash::FxHashMap;

/// Which values are the same in all threads of a thread block, and which code all of them run.
///
/// A value is divergent if it comes from a source, such as `%tid` or an atomic; from a divergent operand or guard; from a
/// choice that a divergent branch makes; or from a loop that threads leave at different times. A thread's stack and the
/// parameters of calls are followed byte by byte. Neither a barrier nor `.uni` is taken as proof of anything.
///
/// The result of a call depends on the arguments of that call. Inside a function, a value is divergent if any call in the
/// module makes it so; callers in other modules are taken to be uniform. The results of external functions and indirect
/// calls are divergent. The code is taken to have no data races, so a load of global, shared or constant memory from a
/// uniform address is uniform.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_ptx::analysis::{CauseKind, Uniformity};
///
/// let text = r#"
///     ptx.module <"8.0", sm_80> {
///       ptx.func kernel @k <()> {
///         %thread = ptx.special tid.x : i32
///         %is_first = ptx.setp<eq.u32>(%thread, 0) : (i32) -> i1
///         ptx.cond_bra %is_first, ^first, ^all
///       ^first:
///         ptx.bar<sync>(0) : () -> ()
///         ptx.bra ^all
///       ^all:
///         ptx.bar<sync>(0) : () -> ()
///         ptx.ret
///       }
///     }"#;
/// let ir = Ir::parse(&Context::new().with::<isogloss_ptx::PtxDialect>()?, text)?;
/// let uniformity = Uniformity::new(ir.root());
/// let [barrier] = uniformity.divergent_barriers().collect::<Vec<_>>()[..] else { panic!() };
/// assert!(uniformity.explain_barrier(barrier).map(|cause| cause.kind()).eq([CauseKind::Branch, CauseKind::Source]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Uniformity {
    graph: Divergence,
    divergent: Spread,
    /// For each function, that some threads skip a call of it; and that some make none, for any reason.
    calls: FxHashMap<OpId, [Fact; 2]>,
    barriers: FxHashMap<OpId, Fact>,
    divergent_barriers: Vec<OpId>,
    marks: FxHashMap<Fact, Cause>,
    /// For each divergent fact: the nearest marked one at or behind it, and the source that it leads back to.
    trails: FxHashMap<Fact, (Fact, Fact)>,
}

/// Which threads of a thread block run a basic block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convergence {
    /// No divergent branch decides whether it runs, in its function or in a caller.
    Convergent,
    /// Some threads may miss it, but those do nothing more than end.
    EarlyExit,
    /// Some threads may skip it, or run it less often, and run on.
    Divergent,
}

/// One step of an explanation of divergence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    op: OpId,
    kind: CauseKind,
}

/// What the op of a [`Cause`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CauseKind {
    /// It is a call that only some threads make.
    Call,
    /// It is a branch at which threads go different ways.
    Branch,
    /// Its guard holds in only some threads.
    Guard,
    /// It is a call whose threads go to different functions.
    CallTarget,
    /// It is a barrier for which threads give different numbers.
    BarrierNumber,
    /// It is a call that passes a divergent argument.
    Argument,
    /// It gives a value that may differ between threads, whatever its operands are.
    Source,
    /// It loads from a thread's own memory, or gives an address of that, where the contents are not followed.
    PrivateMemory,
}

impl Cause {
    fn new(op: Op<'_>, kind: CauseKind) -> Self {
        Self { op: op.id(), kind }
    }

    /// The op.
    pub fn op(self) -> OpId {
        self.op
    }

    /// What it does.
    pub fn kind(self) -> CauseKind {
        self.kind
    }
}

impl Uniformity {
    /// That of the functions in `root`, which must be valid.
    pub fn new(root: Op<'_>) -> Self {
        let (graph, program) = build::build(root);
        let divergent = graph.spread(program.sources.iter().map(|&(fact, _)| fact));
        let (mut marks, barriers) = (program.marks, program.barriers);
        marks.extend(program.sources);
        let mut trails = FxHashMap::<Fact, (Fact, Fact)>::default();
        for fact in divergent.facts() {
            let (marked, source) = divergent.cause(fact).map_or((fact, fact), |cause| trails[&cause]);
            trails.insert(fact, (if marks.contains_key(&fact) { fact } else { marked }, source));
        }
        let is_divergent = |op: &OpId| barriers.get(op).is_some_and(|&fact| divergent.contains(fact));
        let divergent_barriers = root.walk().map(Op::id).filter(is_divergent).collect();
        let calls = program.interfaces.iter().map(|(&function, it)| (function, [it.skipped, it.missed])).collect();
        Self { graph, divergent, calls, barriers, divergent_barriers, marks, trails }
    }

    fn holds(&self, fact: Option<Fact>) -> bool {
        fact.is_some_and(|fact| self.divergent.contains(fact))
    }

    /// Whether all threads that compute `value` get the same, leaving aside those that have nothing left to do but end.
    pub fn is_uniform(&self, value: ValueId) -> bool {
        !self.holds(self.graph.value(value))
    }

    /// Whether threads may go different ways at the end of `block`.
    pub fn has_divergent_branch(&self, block: BlockId) -> bool {
        self.holds(self.graph.branch(block))
    }

    /// Which threads run `block`. An unreachable one is convergent.
    pub fn convergence(&self, block: Block<'_>) -> Convergence {
        let own = self.graph.skipped(block.id()).zip(self.graph.missed(block.id()));
        match own.zip(block.parent().and_then(|function| self.calls.get(&function.id()))) {
            Some(((skipped, _), &[call, _])) if self.holds(Some(skipped)) || self.holds(Some(call)) => {
                Convergence::Divergent
            }
            Some(((_, missed), &[_, call])) if self.holds(Some(missed)) || self.holds(Some(call)) => {
                Convergence::EarlyExit
            }
            _ => Convergence::Convergent,
        }
    }

    /// The block-wide barriers that some threads may skip and run on, in the order of the text.
    ///
    /// A barrier is block-wide if it has no thread count. One of the cluster is too; `bar.warp.sync` is not.
    pub fn divergent_barriers(&self) -> impl ExactSizeIterator<Item = OpId> + DoubleEndedIterator + Clone {
        self.divergent_barriers.iter().copied()
    }

    /// Why `barrier` is divergent: the steps of a shortest way back from it to a source. Empty if it is not.
    pub fn explain_barrier(&self, barrier: OpId) -> impl Iterator<Item = Cause> + Clone {
        self.explain(self.barriers.get(&barrier).copied())
    }

    /// Why `value` is divergent, in the same way.
    pub fn explain_value(&self, value: ValueId) -> impl Iterator<Item = Cause> + Clone {
        self.explain(self.graph.value(value))
    }

    fn explain(&self, fact: Option<Fact>) -> impl Iterator<Item = Cause> + Clone {
        let marked = |fact: Option<Fact>| Some(self.trails.get(&fact?)?.0);
        std::iter::successors(marked(fact), move |&fact| marked(self.divergent.cause(fact)))
            .map(|fact| self.marks[&fact])
    }

    /// The last step of [`explain_barrier`](Self::explain_barrier), however long the way is.
    pub(crate) fn source_for(&self, barrier: OpId) -> Option<Cause> {
        Some(self.marks[&self.trails.get(self.barriers.get(&barrier)?)?.1])
    }
}
