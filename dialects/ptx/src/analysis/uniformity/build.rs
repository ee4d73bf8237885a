//! Builds the graph of facts for all functions, callees first, and then lets callers act on their callees.

use isogloss_ir::{Op, OpId};
use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Cause;
use super::endings::last_called;
use super::function::add_function;
use super::interface::{Interface, summarise};
use crate::analysis::callees::Callees;
use crate::ops::Func;

/// The sizes of what a function takes and returns, by which an indirect call is matched with what it may call.
pub(super) type Shape = (Option<OpId>, usize, Vec<Option<u64>>);

/// All that is collected besides the graph.
pub(super) struct Program<'a> {
    pub(super) callees: Callees<'a>,
    /// The functions whose return ends the thread.
    pub(super) last_called: FxHashSet<OpId>,
    pub(super) interfaces: FxHashMap<OpId, Interface>,
    /// What stands for all functions of a shape whose addresses are taken.
    pub(super) indirect: FxHashMap<Shape, Interface>,
    pub(super) sources: Vec<(Fact, Cause)>,
    /// The other facts that an explanation mentions.
    pub(super) marks: FxHashMap<Fact, Cause>,
    /// `(effect, cause)` from a caller into a callee. They are added last, so that no summary mixes up two callers.
    pub(super) descents: Vec<(Fact, Fact)>,
    /// Each block-wide barrier, and that only some threads come to it.
    pub(super) barriers: FxHashMap<OpId, Fact>,
}

fn shape(function: Func<'_>) -> Shape {
    let signature = function.signature();
    let sizes = signature.parameters().chain(signature.returns()).map(|it| it.byte_size()).collect();
    (function.parent().map(Op::id), signature.parameters().len(), sizes)
}

pub(super) fn build(root: Op<'_>) -> (Divergence, Program<'_>) {
    let callees = Callees::new(root);
    let components: Vec<_> = callees.components().collect();
    let last_called = last_called(&callees, &components);
    let (interfaces, indirect, sources, marks, descents, barriers) = Default::default();
    let mut program = Program { callees, last_called, interfaces, indirect, sources, marks, descents, barriers };
    let mut graph = Divergence::new();
    for function in components.iter().flatten() {
        let interface = Interface::new(&mut graph, function.signature().argument_types().len());
        program.interfaces.insert(function.id(), interface);
    }
    for members in &components {
        let first_source = program.sources.len();
        members.iter().for_each(|&function| add_function(&mut graph, &mut program, function));
        let mut own: Vec<_> = members.iter().filter_map(|it| program.interfaces.remove(&it.id())).collect();
        summarise(&graph, &mut own, &program.sources[first_source..]);
        program.interfaces.extend(members.iter().map(|it| it.id()).zip(own));
    }
    let named = program.callees.graph.functions().filter(|&it| program.callees.graph.is_address_taken(it));
    for function in named.filter_map(|it| program.callees.definition(it)).filter(|it| !it.kernel()) {
        if let Some((all, own)) = program.indirect.get(&shape(function)).zip(program.interfaces.get(&function.id())) {
            program.descents.extend([(own.skipped, all.skipped), (own.missed, all.missed)]);
            program.descents.extend(own.arguments.iter().copied().zip(all.arguments.iter().copied()));
        }
    }
    program.descents.drain(..).for_each(|(effect, cause)| graph.depend(effect, cause));
    (graph, program)
}
