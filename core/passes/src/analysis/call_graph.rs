//! Which function calls which.
//!
//! One walk numbers the functions. A second resolves each symbol reference: the target of a call makes an edge, and any
//! other reference marks its function as address-taken. The strongly connected components then give the order "callees
//! first".

use isogloss_ir::cfg::{Index, Table};
use isogloss_ir::interfaces::{CallOp, CallableOp, Callee};
use isogloss_ir::symbols::{SymbolTable, SymbolTables, Visibility};
use isogloss_ir::{Op, OpId, SymbolRef, index_type};
use rustc_hash::FxHashMap;

use super::components::components;
use crate::LinkedSymbolOp;

/// The functions in an op at any depth, declarations included, and the calls between them.
///
/// A function is an op with the [`Callable`](isogloss_ir::interfaces::Callable) interface. Only direct calls are edges.
/// All lists are in the order of the text. A question about an op that is not in the graph gets the cautious answer.
///
/// ```
/// # use isogloss_ir::define::SymbolName;
/// # use isogloss_ir::interfaces::Callable;
/// # use isogloss_ir::traits::{IsolatedFromAbove, NoTerminator, Symbol};
/// # use isogloss_ir::types::{FunctionType, Types};
/// # #[isogloss_ir::op("demo.function", traits(IsolatedFromAbove, NoTerminator, Symbol), interfaces(Callable),
/// #     syntax = "$sym_name $ty $body attr-dict")]
/// # pub struct Function { sym_name: Property<SymbolName>, ty: Property<FunctionType>, body: Region }
/// # impl<'a> Callable<'a> for Function<'a> {
/// #     fn callable_region(&self) -> Option<isogloss_ir::Region<'a>> { Some(self.body()).filter(|it| !it.is_empty()) }
/// #     fn parameter_types(&self) -> Types<'a> { self.ty().inputs() }
/// #     fn return_types(&self) -> Types<'a> { self.ty().results() }
/// # }
/// # use isogloss_ir::interfaces::{Call, Callee};
/// # #[isogloss_ir::op("demo.call", interfaces(Call), syntax = "$callee attr-dict")]
/// # pub struct Invoke { callee: Property<isogloss_ir::SymbolRef> }
/// # impl<'a> Call<'a> for Invoke<'a> {
/// #     fn target(&self) -> Callee<'a> { Callee::Symbol(self.callee()) }
/// #     fn call_arguments(&self) -> isogloss_ir::Values<'a> { self.operands() }
/// # }
/// # #[isogloss_ir::dialect("demo", ops(Function, Invoke))]
/// # pub struct Demo;
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::analysis::CallGraph;
///
/// let text = r#"
///     demo.function @main () -> () { demo.call @spin }
///     demo.function @spin () -> () { demo.call @spin }"#;
/// let ir = Ir::parse(&Context::new().with::<Demo>()?, text)?;
/// let graph = CallGraph::new(ir.root());
/// let callees_first: Vec<_> = graph.components().flatten().collect();
/// assert_eq!(ir.op(callees_first[0]).symbol_name().unwrap(), "spin");
/// assert!(graph.is_recursive(callees_first[0]) && !graph.is_recursive(callees_first[1]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CallGraph {
    nodes: Table<FunctionIndex, Node>,
    numbers: FxHashMap<OpId, FunctionIndex>,
    sites: Table<SiteIndex, CallSite>,
    site_numbers: FxHashMap<OpId, SiteIndex>,
    components: Vec<Vec<OpId>>,
}

index_type! {
    struct FunctionIndex;
}

index_type! {
    struct SiteIndex;
}

#[derive(Clone, Debug)]
struct Node {
    function: OpId,
    calls: Vec<SiteIndex>,
    callers: Vec<SiteIndex>,
    component: usize,
    is_declaration: bool,
    is_address_taken: bool,
    is_exposed: bool,
    is_recursive: bool,
}

/// One op that calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    op: OpId,
    caller: Option<OpId>,
    callee: Option<OpId>,
}

impl CallSite {
    /// The op.
    pub fn op(self) -> OpId {
        self.op
    }

    /// The nearest function around it; `None` if there is none, as in the initializer of a global.
    pub fn caller(self) -> Option<OpId> {
        self.caller
    }

    /// The function that it calls; `None` if the call is indirect, or its symbol is no function of the graph.
    pub fn callee(self) -> Option<OpId> {
        self.callee
    }
}

impl CallGraph {
    /// The graph of all that is nested in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let mut graph = Self::default();
        for function in root.walk().filter_map(Op::cast) {
            graph.add_function(function, root);
        }
        let tables = SymbolTables::new();
        // The ops around the current one, each with the nearest function at or around it.
        let mut around: Vec<(Op<'_>, Option<OpId>)> = Vec::new();
        for op in root.walk() {
            let parent = op.parent();
            while around.pop_if(|(outer, _)| Some(*outer) != parent).is_some() {}
            let caller = around.last().and_then(|&(_, function)| function);
            graph.add_references(op, caller, &tables);
            if op.has_regions() {
                around.push((op, op.is::<CallableOp>().then(|| op.id()).or(caller)));
            }
        }
        graph.find_components();
        graph
    }

    fn add_function(&mut self, function: CallableOp<'_>, root: Op<'_>) {
        let is_visible = match function.visibility() {
            Visibility::Private => false,
            _ if function.cast::<LinkedSymbolOp>().is_some_and(|symbol| symbol.is_local()) => false,
            // What is around the root can refer into it only by its name.
            Visibility::Nested => root.symbol_name().is_some(),
            _ => true,
        };
        self.numbers.insert(function.id(), self.nodes.next_key());
        self.nodes.push(Node {
            function: function.id(),
            calls: Vec::new(),
            callers: Vec::new(),
            component: 0,
            is_declaration: function.callable_region().is_none(),
            is_address_taken: function.is_used(),
            is_exposed: is_visible || function.is_interposable() || *function == root,
            is_recursive: false,
        });
    }

    fn add_references<'a>(&mut self, op: Op<'a>, caller: Option<OpId>, tables: &SymbolTables<'a>) {
        let mut called = None;
        if let Some(call) = op.cast::<CallOp>() {
            if let Callee::Symbol(symbol) = call.target() {
                called = Some(symbol);
            }
            let callee = called.and_then(|symbol| tables.resolve(op, symbol)).map(Op::id);
            self.add_site(CallSite { op: op.id(), caller, callee: callee.filter(|id| self.numbers.contains_key(id)) });
        }
        op.visit_symbol_refs(|symbol| {
            // The target of the call is skipped once. The same symbol in another attribute takes the address.
            if called == Some(symbol) {
                called = None;
                return;
            }
            for found in [tables.resolve(op, symbol), resolve_inside(op, symbol, tables)].into_iter().flatten() {
                if let Some(&node) = self.numbers.get(&found.id()) {
                    self.nodes[node].is_address_taken = true;
                }
            }
        });
    }

    fn add_site(&mut self, site: CallSite) {
        let number = self.sites.push(site);
        self.site_numbers.insert(site.op, number);
        if let Some(caller) = site.caller {
            self.nodes[self.numbers[&caller]].calls.push(number);
        }
        if let Some(callee) = site.callee {
            self.nodes[self.numbers[&callee]].callers.push(number);
        }
    }

    fn find_components(&mut self) {
        let callees = |node: usize| {
            let function = self.nodes[FunctionIndex::new(node)].function;
            self.callees(function).map(|callee| self.numbers[&callee].index())
        };
        for members in components(self.nodes.len(), callees) {
            let mut functions = Vec::with_capacity(members.len());
            for &member in &members {
                let node = &mut self.nodes[FunctionIndex::new(member)];
                let calls_itself = node.calls.iter().any(|&site| self.sites[site].callee == Some(node.function));
                node.component = self.components.len();
                node.is_recursive = members.len() > 1 || calls_itself;
                functions.push(node.function);
            }
            self.components.push(functions);
        }
    }

    fn node(&self, function: OpId) -> Option<&Node> {
        self.numbers.get(&function).map(|&number| &self.nodes[number])
    }

    /// All functions.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = OpId> + DoubleEndedIterator + Clone {
        self.nodes.values().map(|node| node.function)
    }

    /// All calls.
    pub fn sites(&self) -> impl ExactSizeIterator<Item = CallSite> + DoubleEndedIterator + Clone {
        self.sites.values().copied()
    }

    /// The function that the op `call` calls directly.
    pub fn callee(&self, call: OpId) -> Option<OpId> {
        self.sites[*self.site_numbers.get(&call)?].callee
    }

    /// The calls in `function`, without those in functions nested in it.
    pub fn calls_in(&self, function: OpId) -> impl DoubleEndedIterator<Item = CallSite> + Clone {
        self.node(function).into_iter().flat_map(|node| &node.calls).map(|&site| self.sites[site])
    }

    /// The direct calls of `function`.
    pub fn calls_of(&self, function: OpId) -> impl DoubleEndedIterator<Item = CallSite> + Clone {
        self.node(function).into_iter().flat_map(|node| &node.callers).map(|&site| self.sites[site])
    }

    /// The functions that `function` calls directly, once for each call.
    pub fn callees(&self, function: OpId) -> impl DoubleEndedIterator<Item = OpId> + Clone {
        self.calls_in(function).filter_map(CallSite::callee)
    }

    /// Whether `function` has no body here.
    pub fn is_external(&self, function: OpId) -> bool {
        self.node(function).is_none_or(|node| node.is_declaration)
    }

    /// Whether anything but a direct call refers to `function`, so that an indirect call may reach it.
    pub fn is_address_taken(&self, function: OpId) -> bool {
        self.node(function).is_none_or(|node| node.is_address_taken)
    }

    /// Whether `function` may have callers besides [`calls_of`](Self::calls_of): it is visible from outside the root,
    /// or its address is taken.
    pub fn has_unknown_callers(&self, function: OpId) -> bool {
        self.node(function).is_none_or(|node| node.is_exposed || node.is_address_taken)
    }

    /// Whether `function` is external, or itself has a call that is indirect or of an external function.
    pub fn calls_unknown_code(&self, function: OpId) -> bool {
        let is_unknown = |site: CallSite| site.callee.is_none_or(|callee| self.is_external(callee));
        self.is_external(function) || self.calls_in(function).any(is_unknown)
    }

    /// Whether `function` can reach itself by direct calls.
    pub fn is_recursive(&self, function: OpId) -> bool {
        self.node(function).is_none_or(|node| node.is_recursive)
    }

    /// The strongly connected components, each after all that it calls.
    pub fn components(
        &self,
    ) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = OpId> + Clone> + DoubleEndedIterator + Clone {
        self.components.iter().map(|members| members.iter().copied())
    }

    /// The position in [`components`](Self::components) of the one that holds `function`.
    pub fn component_of(&self, function: OpId) -> Option<usize> {
        self.node(function).map(|node| node.component)
    }
}

/// What `symbol` means inside `table`. An attribute of a symbol table may name one of its own symbols.
fn resolve_inside<'a>(table: Op<'a>, symbol: &SymbolRef, tables: &SymbolTables<'a>) -> Option<Op<'a>> {
    if !table.has_trait::<SymbolTable>() {
        return None;
    }
    tables.resolve(table.children().next()?, symbol)
}
