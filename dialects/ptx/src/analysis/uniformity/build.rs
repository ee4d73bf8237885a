//! Builds the graph of facts for all instances of functions, callees first, and then lets callers act on their callees.

use std::rc::Rc;

use isogloss_ir::{BlockId, Op, OpId, ValueId};
use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::endings::{self, Endings};
use super::function::add_instance;
use super::interface::{Entry, Ports, summarise};
use super::{Cause, Scope};
use crate::analysis::callees::Callees;
use crate::analysis::pointers::{InstanceId, InstanceKind, Pointers};
use crate::ops::{Call, Func, Instruction};

/// The sizes of what a function takes and returns, by which an indirect call is matched with what it may call.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) module: Option<OpId>,
    pub(super) parameters: usize,
    pub(super) sizes: Vec<Option<u64>>,
}

/// A fact on which the threads of `scope` may disagree, whatever else holds.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub(super) fact: Fact,
    pub(super) cause: Cause,
    pub(super) scope: Scope,
}

/// What is known of a module before any fact is made.
pub(super) struct Program<'p, 'a> {
    pub(super) callees: &'p Callees<'a>,
    pub(super) pointers: &'p Pointers<'p, 'a>,
    pub(super) cells: Cells,
    /// The instances, each after those that it calls, unless the two call each other.
    pub(super) order: Vec<InstanceId>,
    /// By instance.
    pub(super) endings: Vec<Endings>,
}

/// All that is collected besides the graph.
#[derive(Default)]
pub(super) struct Facts<'a> {
    pub(super) instances: Vec<InstanceFacts<'a>>,
    /// What stands for all functions of a shape whose addresses are taken.
    pub(super) indirect: FxHashMap<Shape, Entry>,
    /// The facts that an explanation mentions, besides the sources.
    pub(super) marks: FxHashMap<Fact, Cause>,
    /// `(effect, cause)` from a caller into a callee. They are added last, so that no summary mixes up two callers.
    pub(super) descents: Vec<(Fact, Fact)>,
}

/// The facts of one instance of a function.
pub(super) struct InstanceFacts<'a> {
    pub(super) entry: Entry,
    /// `None` until it, and all functions that call it and are called by it, have been added.
    pub(super) ports: Option<Rc<Ports>>,
    /// Its sources. A root also has those of the instances for one call below it, since its summary goes through them.
    pub(super) sources: Vec<Source>,
    pub(super) values: FxHashMap<ValueId, Fact>,
    pub(super) blocks: FxHashMap<BlockId, BlockFacts>,
    /// For each guarded barrier or call, that its guard holds in only some threads.
    pub(super) guards: FxHashMap<OpId, Fact>,
    /// The block-wide barriers, and that only some threads come to each.
    pub(super) barriers: Vec<(Instruction<'a>, Fact)>,
    /// Its direct calls, but for recursive ones.
    pub(super) callers: Vec<CallSite>,
}

pub(super) struct CallSite {
    pub(super) caller: InstanceId,
    pub(super) call: OpId,
    /// That only some of the threads which run the caller make the call.
    pub(super) skipped: Fact,
}

/// What [`Divergence`] says of a block. It keeps that only for the latest instance.
#[derive(Clone, Copy)]
pub(super) struct BlockFacts {
    pub(super) branch: Fact,
    pub(super) skipped: Fact,
    pub(super) missed: Fact,
    pub(super) join: Option<BlockId>,
}

impl Shape {
    fn of(function: Func<'_>) -> Self {
        let signature = function.signature();
        let sizes = signature.parameters().chain(signature.returns()).map(|it| it.byte_size()).collect();
        Self { module: function.parent().map(Op::id), parameters: signature.parameters().len(), sizes }
    }
}

impl<'p, 'a> Program<'p, 'a> {
    pub(super) fn new(callees: &'p Callees<'a>, pointers: &'p Pointers<'p, 'a>) -> Self {
        let mut program =
            Self { callees, pointers, cells: Cells::new(pointers), order: Vec::new(), endings: Vec::new() };
        let mut order: Vec<InstanceId> = (0..pointers.instances.len()).collect();
        order.sort_by_key(|&instance| program.component(instance));
        program.order = order;
        program.endings = endings::find(&program);
        program
    }

    pub(super) fn function(&self, instance: InstanceId) -> Func<'a> {
        self.pointers.instances[instance].function()
    }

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
        let calls = self.pointers.instances[caller].numbers.ops().filter_map(Op::cast::<Call>);
        calls.filter_map(move |call| Some((call, self.callee(caller, call)?)))
    }
}

pub(super) fn build<'a>(program: &Program<'_, 'a>) -> (Divergence, Facts<'a>) {
    let (mut graph, mut facts) = (Divergence::new(), Facts::default());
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
        let mut ports: Vec<Ports> =
            members.iter().map(|&it| add_instance(&mut graph, program, &mut facts, it)).collect();
        if !matches!(program.pointers.instances[members[0]].kind, InstanceKind::OneCall(_)) {
            let sources: Vec<Source> = members.iter().flat_map(|&it| &facts.instances[it].sources).copied().collect();
            summarise(&graph, &mut ports, &sources);
        }
        for (&member, ports) in members.iter().zip(ports) {
            facts.instances[member].ports = Some(Rc::new(ports));
        }
    }
    let named = program.callees.graph.functions().filter(|&it| program.callees.graph.is_address_taken(it));
    for function in named.filter_map(|it| program.callees.definition(it)).filter(|it| !it.kernel()) {
        if let Some((all, own)) = facts.indirect.get(&Shape::of(function)).zip(program.pointers.root_of(function)) {
            facts.descents.extend(facts.instances[own].entry.called_with(all));
        }
    }
    for (effect, cause) in facts.descents.drain(..) {
        graph.depend(effect, cause);
    }
    (graph, facts)
}
