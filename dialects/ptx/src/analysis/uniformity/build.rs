//! Builds the divergence graph of a module.
//!
//! The difficulty is calls: `f(%tid)` must not make the result of `f(0)` divergent. So instances are added callees
//! first, and each gets a [summary](super::summaries) of which outputs depend on which inputs. A call site connects its
//! own arguments to its own results by that summary. Edges from callers into callees are held back in
//! [`Facts::caller_edges`] until all summaries exist, so no path enters a callee from one call and leaves it at
//! another. These are the summary edges of Horwitz, Reps and Binkley, "Interprocedural Slicing Using Dependence Graphs"
//! (1990).
//!
//! Two kinds of call are wired into the callee at once. An instance that was made for one call has no other call to
//! leave at. Mutually recursive functions are summarised together, and their calls of each other are not told apart.
//! Each instance is visited once.

use std::rc::Rc;

use isogloss_ir::{BlockId, Op, OpId, ValueId};
use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::exits::{self, EarlyExits};
use super::function::add_instance;
use super::summaries::{Entry, Ports, summarise};
use super::{Cause, Scope};
use crate::analysis::callees::Callees;
use crate::analysis::pointers::{InstanceId, InstanceKind, Pointers};
use crate::ops::{Call, Func, Instruction};

/// The sizes of a function's parameters and results. An indirect call may reach any function of its module whose
/// address is taken and whose sizes are those of the call.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CallSignature {
    pub(super) module: Option<OpId>,
    /// How many of `sizes` belong to parameters. The rest belong to results.
    pub(super) parameters: usize,
    pub(super) sizes: Vec<Option<u64>>,
}

/// A fact that is divergent among the threads of `scope`, whatever its operands are.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub(super) fact: Fact,
    pub(super) cause: Cause,
    pub(super) scope: Scope,
}

/// The results of the analyses that run before the graph is built.
pub(super) struct Program<'p, 'a> {
    pub(super) callees: &'p Callees<'a>,
    pub(super) pointers: &'p Pointers<'p, 'a>,
    pub(super) cells: Cells,
    /// The instances, callees first. Those of mutually recursive functions are adjacent.
    pub(super) order: Vec<InstanceId>,
    /// The early exits of each instance.
    pub(super) exits: Vec<EarlyExits>,
}

/// What the nodes of the graph stand for.
#[derive(Default)]
pub(super) struct Facts<'a> {
    pub(super) instances: Vec<InstanceFacts<'a>>,
    /// One shared entry for all indirect calls of each signature. It needs an edge for each call and each function, not
    /// one for each pair of them.
    pub(super) indirect: FxHashMap<CallSignature, Entry>,
    /// The facts, other than sources, that appear as steps in explanations.
    pub(super) annotations: FxHashMap<Fact, Cause>,
    /// The edges from callers into callees, which are not in the graph until all summaries are made.
    pub(super) caller_edges: Vec<Edge>,
}

/// An edge of the graph: if `cause` is divergent, so is `effect`.
pub(super) struct Edge {
    pub(super) effect: Fact,
    pub(super) cause: Fact,
}

/// A block-wide barrier in one instance.
pub(super) struct BarrierFact<'a> {
    pub(super) op: Instruction<'a>,
    /// Divergent if some threads skip the barrier, here or in a caller, or if they give different numbers for it.
    pub(super) skipped: Fact,
}

/// The facts of one instance of a function.
pub(super) struct InstanceFacts<'a> {
    pub(super) entry: Entry,
    /// The summary. It is `None` until the instance's whole component of the call graph has been added.
    pub(super) ports: Option<Rc<Ports>>,
    /// Its sources. A root also has those of the instances for one call below it, since its summary goes through them.
    pub(super) sources: Vec<Source>,
    pub(super) values: FxHashMap<ValueId, Fact>,
    pub(super) blocks: FxHashMap<BlockId, BlockFacts>,
    /// The fact of the guard of each guarded barrier or call.
    pub(super) guards: FxHashMap<OpId, Fact>,
    pub(super) barriers: Vec<BarrierFact<'a>>,
    /// The direct, non-recursive calls of this instance.
    pub(super) callers: Vec<CallSite>,
}

pub(super) struct CallSite {
    pub(super) caller: InstanceId,
    pub(super) call: OpId,
    /// That only some of the threads which run the caller make the call.
    pub(super) skipped: Fact,
}

/// A copy of what [`Divergence`] says of a block, which it forgets when the function's next instance is added.
#[derive(Clone, Copy)]
pub(super) struct BlockFacts {
    pub(super) branch: Fact,
    pub(super) skipped: Fact,
    pub(super) missed: Fact,
    pub(super) join: Option<BlockId>,
}

impl CallSignature {
    fn of(function: Func<'_>) -> Self {
        let signature = function.signature();
        let sizes =
            signature.parameters().chain(signature.returns()).map(|declaration| declaration.byte_size()).collect();
        Self { module: function.parent().map(Op::id), parameters: signature.parameters().len(), sizes }
    }
}

impl<'p, 'a> Program<'p, 'a> {
    pub(super) fn new(callees: &'p Callees<'a>, pointers: &'p Pointers<'p, 'a>) -> Self {
        let mut program = Self { callees, pointers, cells: Cells::new(pointers), order: Vec::new(), exits: Vec::new() };
        let mut order: Vec<InstanceId> = (0..pointers.instances.len()).collect();
        order.sort_by_key(|&instance| program.component(instance));
        program.order = order;
        program.exits = exits::find(&program);
        program
    }

    pub(super) fn function(&self, instance: InstanceId) -> Func<'a> {
        self.pointers.instances[instance].function()
    }

    /// The strongly connected component of the call graph that holds the function. Callees have lower numbers.
    fn component(&self, instance: InstanceId) -> Option<usize> {
        self.callees.graph.component_of(self.function(instance).id())
    }

    pub(super) fn is_recursive(&self, instance: InstanceId) -> bool {
        self.callees.graph.is_recursive(self.function(instance).id())
    }

    /// Whether `instance` may be run by a call that does not name it.
    pub(super) fn has_indirect_callers(&self, instance: InstanceId) -> bool {
        self.pointers.instances[instance].kind == InstanceKind::Root
            && self.callees.graph.is_address_taken(self.function(instance).id())
    }

    /// The instance that `call` in `caller` runs, if it is direct.
    pub(super) fn callee(&self, caller: InstanceId, call: Call<'a>) -> Option<InstanceId> {
        self.pointers.callee(caller, call, self.callees)
    }

    /// The direct calls in `caller`, with what each runs.
    pub(super) fn calls_in(&self, caller: InstanceId) -> impl Iterator<Item = (Call<'a>, InstanceId)> {
        let calls = self.pointers.instances[caller].info.ops().filter_map(Op::cast::<Call>);
        calls.filter_map(move |call| Some((call, self.callee(caller, call)?)))
    }
}

/// Builds the graph for all instances of `program`.
pub(super) fn build<'a>(program: &Program<'_, 'a>) -> (Divergence, Facts<'a>) {
    let mut graph = Divergence::new();
    let mut facts = Facts::default();
    for instance in &program.pointers.instances {
        facts.instances.push(InstanceFacts {
            entry: Entry::new(&mut graph, instance.function().signature().parameters().len()),
            ports: None,
            sources: Vec::new(),
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            guards: FxHashMap::default(),
            barriers: Vec::new(),
            callers: Vec::new(),
        });
    }
    let call_each_other = |&first: &InstanceId, &second: &InstanceId| {
        program.is_recursive(first) && program.component(first) == program.component(second)
    };
    for members in program.order.chunk_by(call_each_other) {
        let mut ports = Vec::new();
        for &member in members {
            ports.push(add_instance(&mut graph, program, &mut facts, member));
        }
        // An instance with a single call site needs no summary: it is wired straight into its caller.
        if !matches!(program.pointers.instances[members[0]].kind, InstanceKind::OneCall(_)) {
            let sources: Vec<Source> =
                members.iter().flat_map(|&member| &facts.instances[member].sources).copied().collect();
            summarise(&graph, &mut ports, &sources);
        }
        for (&member, ports) in members.iter().zip(ports) {
            facts.instances[member].ports = Some(Rc::new(ports));
        }
    }
    // A function whose address is taken may be the target of any indirect call of its signature.
    let call_graph = &program.callees.graph;
    for named in call_graph.functions().filter(|&function| call_graph.is_address_taken(function)) {
        if let Some(function) = program.callees.definition(named)
            && !function.kernel()
            && let Some(indirect_calls) = facts.indirect.get(&CallSignature::of(function))
            && let Some(root) = program.pointers.root_of(function)
        {
            facts.caller_edges.extend(facts.instances[root].entry.called_with(indirect_calls));
        }
    }
    for edge in facts.caller_edges.drain(..) {
        graph.depend(edge.effect, edge.cause);
    }
    (graph, facts)
}
