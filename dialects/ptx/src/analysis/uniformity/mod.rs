//! What all threads of a block agree on.
//!
//! Each [instance](super::pointers::Instance) of a function adds its facts to one divergence graph, callees first. The
//! facts that the sources lead to are divergent. A barrier that depends on one is reported, unless it may meet other
//! barriers and the threads that skip it [meet](meetings) such a one instead.

mod build;
mod calls;
mod cells;
mod endings;
mod function;
mod halves;
mod interface;
mod meetings;
mod memory;
mod second_tests;
mod trails;

use build::{Facts, Program};
use isogloss_ir::{Block, BlockId, Op, OpId, ValueId};
use isogloss_passes::analysis::Fact;
use meetings::Meetings;
use rustc_hash::{FxHashMap, FxHashSet};
use trails::Trails;

use super::barriers::{is_of_cluster, may_meet_another};
use super::callees::Callees;
use super::numbers::Numbers;
use super::pointers::{InstanceId, Pointers};

/// Which values are the same in all threads of a thread block, and which code all of them run.
///
/// A value is divergent if it comes from a source, such as `%tid` or an atomic; from a divergent operand or guard; from a
/// choice that a divergent branch makes; or from a loop that threads leave at different times. A thread's stack and the
/// parameters of calls are followed byte by byte, also through pointers. Neither a barrier nor `.uni` is taken as proof of anything.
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
    /// What the threads of a block may disagree on, and what those of a cluster may.
    in_block: Trails,
    in_cluster: Trails,
    /// Each value that is divergent in some instance of its function, with its fact there.
    divergent_values: FxHashMap<ValueId, Fact>,
    divergent_branches: FxHashSet<BlockId>,
    /// The blocks that are not convergent.
    convergence: FxHashMap<BlockId, Convergence>,
    findings: FxHashMap<OpId, Finding>,
    divergent_barriers: Vec<OpId>,
}

/// The threads that must all come to a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Block,
    Cluster,
}

/// Why a barrier is divergent.
#[derive(Clone, Debug)]
struct Finding {
    /// The steps from the barrier to `fact`, from which the graph leads on to a source.
    first_steps: Vec<Cause>,
    fact: Fact,
    /// Calls that lead to the barrier and that only part of their caller's threads make. The steps go through just one.
    calls: Vec<OpId>,
}

impl Finding {
    fn new(fact: Fact) -> Self {
        Self { first_steps: Vec::new(), fact, calls: Vec::new() }
    }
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
    /// It is a barrier at which other threads may wait meanwhile, and which does not match.
    OtherBarrier,
    /// It is where the analysis reached one of its limits and assumed the worst, so that the threads may in truth agree.
    Limit,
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
        let callees = Callees::new(root);
        let functions: Vec<Numbers<'_>> = callees.components().flatten().map(Numbers::new).collect();
        let pointers = Pointers::new(&functions, &callees);
        let program = Program::new(&callees, &pointers);
        let (graph, facts) = build::build(&program);
        let has_cluster_barrier = facts.instances.iter().flat_map(|it| &it.barriers).any(|&(op, _)| is_of_cluster(op));
        let mut uniformity = Self {
            in_block: Trails::new(&graph, &facts, Scope::Block),
            in_cluster: if has_cluster_barrier {
                Trails::new(&graph, &facts, Scope::Cluster)
            } else {
                Trails::default()
            },
            divergent_values: FxHashMap::default(),
            divergent_branches: FxHashSet::default(),
            convergence: FxHashMap::default(),
            findings: FxHashMap::default(),
            divergent_barriers: Vec::new(),
        };
        uniformity.join_instances(&facts);
        uniformity.find_barriers(&program, &facts, Scope::Block);
        uniformity.find_barriers(&program, &facts, Scope::Cluster);
        uniformity.divergent_barriers =
            root.walk().map(Op::id).filter(|op| uniformity.findings.contains_key(op)).collect();
        uniformity
    }

    /// Gives each value and block the worst that holds of it in any instance of its function.
    fn join_instances(&mut self, facts: &Facts<'_>) {
        let holds = |fact: Fact| self.in_block.contains(fact);
        for instance in &facts.instances {
            for (&value, &fact) in instance.values.iter().filter(|&(_, &fact)| holds(fact)) {
                self.divergent_values.entry(value).or_insert(fact);
            }
            for (&id, block) in &instance.blocks {
                if holds(block.branch) {
                    self.divergent_branches.insert(id);
                }
                if holds(block.skipped) || holds(instance.entry.skipped) {
                    self.convergence.insert(id, Convergence::Divergent);
                } else if holds(block.missed) || holds(instance.entry.missed) {
                    self.convergence.entry(id).or_insert(Convergence::EarlyExit);
                }
            }
        }
    }

    fn find_barriers<'a>(&mut self, program: &Program<'_, 'a>, facts: &Facts<'a>, scope: Scope) {
        let divergent = if scope == Scope::Block { &self.in_block } else { &self.in_cluster };
        let mut meetings = None;
        let mut searched = FxHashSet::default();
        for (instance, own) in facts.instances.iter().enumerate() {
            for &(barrier, fact) in &own.barriers {
                if is_of_cluster(barrier) != (scope == Scope::Cluster) || !divergent.contains(fact) {
                    continue;
                }
                let finding = if may_meet_another(barrier) {
                    let new = || Meetings::new(program, facts, scope, divergent, &self.in_block);
                    meetings.get_or_insert_with(new).finding(instance, barrier.id(), fact)
                } else {
                    Some(Finding {
                        calls: divergent_calls(facts, divergent, instance, &mut searched),
                        ..Finding::new(fact)
                    })
                };
                if let Some(mut finding) = finding {
                    let calls = std::mem::take(&mut finding.calls);
                    self.findings.entry(barrier.id()).or_insert(finding).calls.extend(calls);
                }
            }
        }
    }

    /// Whether all threads that compute `value` get the same, leaving aside those that have nothing left to do but end.
    pub fn is_uniform(&self, value: ValueId) -> bool {
        !self.divergent_values.contains_key(&value)
    }

    /// Whether threads may go different ways at the end of `block`.
    pub fn has_divergent_branch(&self, block: BlockId) -> bool {
        self.divergent_branches.contains(&block)
    }

    /// Which threads run `block`. An unreachable one is convergent.
    pub fn convergence(&self, block: Block<'_>) -> Convergence {
        self.convergence.get(&block.id()).copied().unwrap_or(Convergence::Convergent)
    }

    /// The block-wide barriers that some threads may skip and run on, in the order of the text.
    ///
    /// A barrier is block-wide if it has no thread count. One of the cluster is too; `bar.warp.sync` is not. Where the ISA
    /// lets threads meet at different instructions, a barrier is left out if those that skip it meet a matching one.
    pub fn divergent_barriers(&self) -> impl ExactSizeIterator<Item = OpId> + DoubleEndedIterator + Clone {
        self.divergent_barriers.iter().copied()
    }

    /// Why `barrier` is divergent: the steps of a way back from it to a source. Empty if it is not.
    pub fn explain_barrier(&self, barrier: OpId) -> impl Iterator<Item = Cause> + Clone {
        let steps = self.findings.get(&barrier).map(|finding| {
            finding.first_steps.iter().copied().chain(self.trails_of(finding.fact).explain(finding.fact))
        });
        steps.into_iter().flatten()
    }

    /// Why `value` is divergent, in the same way.
    pub fn explain_value(&self, value: ValueId) -> impl Iterator<Item = Cause> + Clone {
        self.divergent_values.get(&value).into_iter().flat_map(|&fact| self.in_block.explain(fact))
    }

    fn trails_of(&self, fact: Fact) -> &Trails {
        if self.in_block.contains(fact) { &self.in_block } else { &self.in_cluster }
    }

    /// Calls that only some threads make, and that lead to `barrier`. One may be listed twice.
    pub(crate) fn divergent_calls(&self, barrier: OpId) -> &[OpId] {
        self.findings.get(&barrier).map_or(&[], |finding| &finding.calls)
    }

    /// Whether `barrier` is divergent only since some blocks of a cluster may skip it.
    pub(crate) fn is_skipped_by_whole_blocks(&self, barrier: OpId) -> bool {
        self.findings.get(&barrier).is_some_and(|finding| !self.in_block.contains(finding.fact))
    }

    /// The steps of [`explain_barrier`](Self::explain_barrier) that matter most, however long the way is: one at which a
    /// limit was reached, if there is any, and the last.
    pub(crate) fn key_steps(&self, barrier: OpId) -> Vec<Cause> {
        let Some(finding) = self.findings.get(&barrier) else { return Vec::new() };
        self.trails_of(finding.fact).key_steps(finding.fact)
    }
}

/// The calls that only some threads of their callers make, and that lead to `callee`. The instances in `searched` are left
/// out, so that each call is found for one barrier.
fn divergent_calls(
    facts: &Facts<'_>,
    divergent: &Trails,
    callee: InstanceId,
    searched: &mut FxHashSet<InstanceId>,
) -> Vec<OpId> {
    let (mut found, mut pending) = (Vec::new(), vec![callee]);
    while let Some(callee) = pending.pop() {
        if !searched.insert(callee) {
            continue;
        }
        for site in &facts.instances[callee].callers {
            if divergent.contains(site.skipped) {
                found.push(site.call);
            } else {
                pending.push(site.caller);
            }
        }
    }
    found
}
