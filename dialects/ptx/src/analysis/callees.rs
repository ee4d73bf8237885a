//! Resolves calls: which functions each one may run, and how a function returns its results.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, OpId, SymbolRef, Value};
use isogloss_passes::analysis::CallGraph;
use rustc_hash::FxHashMap;

use crate::attributes::StateSpace;
use crate::ops::{Alias, Call, Func};

/// The call graph, with what PTX adds to it: aliases, and the lists of targets of indirect calls.
pub(super) struct Callees<'a> {
    root: Op<'a>,
    pub(super) graph: CallGraph,
    tables: SymbolTables<'a>,
    /// For each function that is an alias, the function that it stands for.
    originals: FxHashMap<OpId, Func<'a>>,
}

/// The functions that a call may run.
pub(super) enum Targets<'a> {
    /// This function, along an edge of the call graph.
    Direct(Func<'a>),
    /// One of these, or code of another module.
    Listed(Vec<Func<'a>>),
    /// Any function whose address is taken, or code of another module.
    Unknown,
}

impl<'a> Targets<'a> {
    /// The targets that are known by name.
    pub(super) fn functions(&self) -> &[Func<'a>] {
        match self {
            Self::Direct(function) => std::slice::from_ref(function),
            Self::Listed(functions) => functions,
            Self::Unknown => &[],
        }
    }
}

impl<'a> Callees<'a> {
    pub(super) fn new(root: Op<'a>) -> Self {
        let tables = SymbolTables::new();
        let mut originals = FxHashMap::default();
        for op in root.walk().filter_map(Op::cast::<Alias>) {
            if let Some(alias) = tables.resolve(*op, op.alias())
                && let Some(original) = tables.resolve(*op, op.original()).and_then(Op::cast::<Func>)
            {
                originals.insert(alias.id(), original);
            }
        }
        Self { root, graph: CallGraph::new(root), tables, originals }
    }

    /// The strongly connected components of the call graph, callees first. Functions without a body are left out.
    pub(super) fn components(&self) -> impl Iterator<Item = Vec<Func<'a>>> {
        let defined =
            |function| self.root.ir().op(function).cast::<Func>().filter(|function| !function.body().is_empty());
        self.graph.components().map(move |members| members.filter_map(defined).collect())
    }

    /// The op that `user` names as `symbol`.
    pub(super) fn resolve(&self, user: Op<'a>, symbol: &SymbolRef) -> Option<Op<'a>> {
        self.tables.resolve(user, symbol)
    }

    /// `function` if it has a body, or else the function that it is an alias of.
    pub(super) fn definition(&self, function: OpId) -> Option<Func<'a>> {
        let own = self.root.ir().op(function).cast::<Func>().filter(|function| !function.body().is_empty());
        own.or_else(|| self.originals.get(&function).copied())
    }

    pub(super) fn targets(&self, call: Call<'a>) -> Targets<'a> {
        if call.callee().is_some() {
            let named = self.graph.callee(call.id());
            return match named.and_then(|function| self.definition(function)) {
                Some(function) if Some(function.id()) == named => Targets::Direct(function),
                // The call graph has no edge through an alias, so such a call is not direct. An external one has no
                // target.
                original => Targets::Listed(original.into_iter().collect()),
            };
        }
        let Some(list) = call.targets() else { return Targets::Unknown };
        let named = list.iter().filter_map(|target| self.resolve(*call, target.get()?));
        Targets::Listed(named.filter_map(|op| self.definition(op.id())).collect())
    }
}

/// How a function returns one of its results.
#[derive(Clone, Copy)]
pub(super) enum Returned<'a> {
    /// In this `.param` variable, which is an argument of its entry block.
    Variable(Value<'a>),
    /// As the operand of `ret` at this position.
    Register(usize),
}

/// The results of `function`, in order.
pub(super) fn returned_by(function: Func<'_>) -> Vec<Returned<'_>> {
    let arguments = function.body().entry().into_iter().flat_map(|entry| entry.arguments());
    let mut variables = arguments.skip(function.signature().parameters().len());
    let mut registers = 0;
    let mut returned = Vec::new();
    for declaration in function.signature().returns() {
        if declaration.space() == StateSpace::Reg {
            returned.push(Returned::Register(registers));
            registers += 1;
        } else if let Some(variable) = variables.next() {
            returned.push(Returned::Variable(variable));
        }
    }
    returned
}
