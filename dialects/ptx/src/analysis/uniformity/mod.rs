//! Uniformity analysis: which values are the same in all threads of a thread block, and which barriers some threads can
//! skip.
//!
//! The analysis is reachability in one graph for the whole module. A node is a *fact*: something on which threads may
//! disagree, such as a value, the direction of a branch, or whether a block runs. An edge says that disagreement on one
//! fact can cause disagreement on another. A *source* is a fact that is divergent by itself, such as `%tid.x`. All that
//! the sources reach is divergent and the rest is uniform, so the path from a source to a fact also explains it.
//! [`Divergence`](isogloss_passes::analysis::Divergence) adds the edges for branches and block arguments (Coutinho et
//! al., "Divergence Analysis and Optimizations", 2011). This module adds those for PTX's instructions, memory and
//! calls.
//!
//! Code has two facts for whether it runs. It is *skipped* if some threads go past it and keep running, and *missed* if
//! some do not run it at all, even as they only exit. A barrier is at fault only if it is skipped. A *guard* is the
//! predicate `@p` of an instruction, and acts as a branch around it. Barriers of a cluster use the same graph, with the
//! sources added that differ between its thread blocks: see [`Scope`].
//!
//! [`Uniformity::new`] runs these steps:
//!
//! 1. [`integers`](super::integers) finds the loops of each function, and bounds for its integers.
//! 2. [`pointers`](super::pointers) finds which values point into a thread's own stack. It analyses a function anew for
//!    each call that passes such a pointer. Each of these calling contexts is an *instance* of the function, and all
//!    later steps work on instances. All calls that pass no such pointer share one, the function's *root* instance.
//! 3. [`cells`] divides the stack into cells that can be tracked like registers.
//! 4. [`exits`] finds the places from which a thread does nothing but exit. A barrier does not wait for such a thread.
//! 5. [`build`] builds the graph, callees first.
//! 6. [`explanations`] propagates divergence from the sources.
//! 7. A barrier that some threads may skip is reported. Where PTX lets threads synchronise at different instructions,
//!    [`matching`] first checks whether the others reach an equivalent barrier.
//!
//! Where a step hits one of its limits, it assumes divergence, and the explanation says so with [`CauseKind::Limit`].

mod build;
mod calls;
mod cells;
mod correlated;
mod exits;
mod explanations;
mod function;
mod halves;
mod instructions;
mod matching;
mod memory;
mod summaries;

use build::{BarrierFact, Facts, Program};
use explanations::DivergentFacts;
use isogloss_ir::{Block, BlockId, Op, OpId, ValueId};
use isogloss_passes::analysis::Fact;
use matching::BarrierMatching;
use rustc_hash::{FxHashMap, FxHashSet};

use super::barriers::{is_cluster_barrier, may_pair_with_another};
use super::callees::Callees;
use super::integers::FunctionInfo;
use super::pointers::{InstanceId, Pointers};

/// Which values are the same in all threads of a thread block, and which code all of them run.
///
/// A value is *divergent*, and not uniform, if any of these holds:
///
/// - It comes from a source of divergence, such as `%tid` or an atomic.
/// - It has a divergent operand or guard.
/// - A divergent branch chooses between different values for it.
/// - It is computed in a loop that threads leave in different iterations.
///
/// A thread's stack and the parameters of calls are tracked byte by byte, also through pointers. Neither a barrier nor
/// `.uni` is taken as proof of uniformity.
///
/// The result of a call depends on the arguments of that call alone. Inside a function, a value is divergent if any
/// call in the module makes it so, and callers in other modules are assumed to be uniform. The results of external
/// functions and indirect calls are divergent. The code is assumed to have no data races, so a load of global, shared
/// or constant memory from a uniform address is uniform.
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
    /// The facts on which the threads of one thread block may disagree.
    in_block: DivergentFacts,
    /// The same for the threads of a cluster. It is empty if the module has no cluster barrier.
    in_cluster: DivergentFacts,
    /// Each value that is divergent in some instance of its function, with its fact there.
    divergent_values: FxHashMap<ValueId, Fact>,
    divergent_branches: FxHashSet<BlockId>,
    /// The blocks that are not convergent.
    convergence: FxHashMap<BlockId, Convergence>,
    findings: FxHashMap<OpId, Finding>,
    divergent_barriers: Vec<OpId>,
}

/// The group of threads that a barrier synchronises: a thread block, or a cluster of thread blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Block,
    Cluster,
}

/// Why a barrier is divergent.
#[derive(Clone, Debug)]
struct Finding {
    /// The start of the explanation. The rest is the path in the graph from `fact` back to a source.
    first_steps: Vec<Cause>,
    fact: Fact,
    /// The divergent calls that lead to the barrier. The explanation goes through only one of them.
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
    /// Some threads may not run it, but those do nothing more than exit.
    EarlyExit,
    /// Some threads may skip it, or run it less often, and keep running.
    Divergent,
}

/// One step of an explanation of divergence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    op: OpId,
    kind: CauseKind,
}

/// How the op of a [`Cause`] contributes to divergence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CauseKind {
    /// A call that only some threads make.
    Call,
    /// A branch at which threads take different successors.
    Branch,
    /// An op whose guard holds in only some threads.
    Guard,
    /// An indirect call through which threads reach different functions.
    CallTarget,
    /// A barrier for which threads give different numbers.
    BarrierNumber,
    /// A call that passes a divergent argument.
    Argument,
    /// An op whose result may differ between threads, whatever its operands are.
    Source,
    /// An op that loads from a thread's private memory where the contents are not tracked, or takes an address of such
    /// memory.
    PrivateMemory,
    /// A barrier at which other threads may be waiting, and which does not match.
    OtherBarrier,
    /// The place where the analysis hit one of its limits and assumed the worst. The threads may in truth agree.
    Limit,
}

impl Cause {
    fn new(op: Op<'_>, kind: CauseKind) -> Self {
        Self { op: op.id(), kind }
    }

    /// The op at this step.
    pub fn op(self) -> OpId {
        self.op
    }

    /// How the op contributes to the divergence.
    pub fn kind(self) -> CauseKind {
        self.kind
    }
}

impl Uniformity {
    /// Analyses the functions in `root`, which must be valid.
    pub fn new(root: Op<'_>) -> Self {
        let callees = Callees::new(root);
        let functions: Vec<FunctionInfo<'_>> = callees.components().flatten().map(FunctionInfo::new).collect();
        let pointers = Pointers::new(&functions, &callees);
        let program = Program::new(&callees, &pointers);
        let (graph, facts) = build::build(&program);
        let mut barriers = facts.instances.iter().flat_map(|instance| &instance.barriers);
        let in_cluster = if barriers.any(|barrier| is_cluster_barrier(barrier.op)) {
            DivergentFacts::new(&graph, &facts, Scope::Cluster)
        } else {
            DivergentFacts::default()
        };
        let mut uniformity = Self {
            in_block: DivergentFacts::new(&graph, &facts, Scope::Block),
            in_cluster,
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

    /// Merges the results of all instances: a value or block is divergent if it is in any instance of its function.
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

    /// Records a finding for each barrier of `scope` that some threads skip.
    fn find_barriers<'a>(&mut self, program: &Program<'_, 'a>, facts: &Facts<'a>, scope: Scope) {
        let divergent = if scope == Scope::Block { &self.in_block } else { &self.in_cluster };
        // Barrier matching is expensive and most modules never need it, so it runs on first use.
        let mut matching = None;
        let mut searched = FxHashSet::default();
        for (instance, instance_facts) in facts.instances.iter().enumerate() {
            for &BarrierFact { op: barrier, skipped } in &instance_facts.barriers {
                let is_in_scope = is_cluster_barrier(barrier) == (scope == Scope::Cluster);
                if !is_in_scope || !divergent.contains(skipped) {
                    continue;
                }
                let finding = if may_pair_with_another(barrier) {
                    let matching = matching
                        .get_or_insert_with(|| BarrierMatching::new(program, facts, scope, divergent, &self.in_block));
                    matching.finding(instance, barrier.id(), skipped)
                } else {
                    let calls = divergent_calls(facts, divergent, instance, &mut searched);
                    Some(Finding { calls, ..Finding::new(skipped) })
                };
                // The first instance supplies the explanation, and every instance adds its calls.
                if let Some(mut finding) = finding {
                    let calls = std::mem::take(&mut finding.calls);
                    self.findings.entry(barrier.id()).or_insert(finding).calls.extend(calls);
                }
            }
        }
    }

    /// Whether all threads that compute `value` get the same result. Threads that do nothing more than exit are
    /// ignored.
    pub fn is_uniform(&self, value: ValueId) -> bool {
        !self.divergent_values.contains_key(&value)
    }

    /// Whether threads may take different successors at the end of `block`.
    pub fn has_divergent_branch(&self, block: BlockId) -> bool {
        self.divergent_branches.contains(&block)
    }

    /// Which threads run `block`. An unreachable one is convergent.
    pub fn convergence(&self, block: Block<'_>) -> Convergence {
        self.convergence.get(&block.id()).copied().unwrap_or(Convergence::Convergent)
    }

    /// The block-wide barriers that some threads may skip while they keep running, in the order of the text.
    ///
    /// A barrier is block-wide if it has no thread count. A cluster barrier is block-wide, and `bar.warp.sync` is not.
    /// Where PTX lets threads synchronise at different instructions, a barrier is not listed if the threads that skip
    /// it reach a matching one.
    pub fn divergent_barriers(&self) -> impl ExactSizeIterator<Item = OpId> + DoubleEndedIterator + Clone {
        self.divergent_barriers.iter().copied()
    }

    /// Why `barrier` is divergent, as a chain of causes from the barrier back to a source. Empty if it is not
    /// divergent.
    pub fn explain_barrier(&self, barrier: OpId) -> impl Iterator<Item = Cause> + Clone {
        let steps = self.findings.get(&barrier).map(|finding| {
            finding.first_steps.iter().copied().chain(self.narrowest_scope_of(finding.fact).explain(finding.fact))
        });
        steps.into_iter().flatten()
    }

    /// Why `value` is divergent, as a chain of causes back to a source. Empty if it is uniform.
    pub fn explain_value(&self, value: ValueId) -> impl Iterator<Item = Cause> + Clone {
        self.divergent_values.get(&value).into_iter().flat_map(|&fact| self.in_block.explain(fact))
    }

    /// The results for the narrowest scope in which `fact` is divergent.
    fn narrowest_scope_of(&self, fact: Fact) -> &DivergentFacts {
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

    /// The steps to show when an explanation is too long: one that hit a limit, if there is any, and the source.
    pub(crate) fn key_steps(&self, barrier: OpId) -> Vec<Cause> {
        let Some(finding) = self.findings.get(&barrier) else { return Vec::new() };
        self.narrowest_scope_of(finding.fact).key_steps(finding.fact)
    }
}

/// Walks up the call graph from `callee`, and collects the first divergent call on each path. The instances in
/// `searched` are skipped, which keeps the walks for all barriers linear together.
fn divergent_calls(
    facts: &Facts<'_>,
    divergent: &DivergentFacts,
    callee: InstanceId,
    searched: &mut FxHashSet<InstanceId>,
) -> Vec<OpId> {
    let mut found = Vec::new();
    let mut pending = vec![callee];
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
