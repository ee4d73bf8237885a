//! The loops of one body as a tree, and the place before each to which ops can move.
//!
//! A node is a *scope*: the body itself, a loop, or a region that no op may leave, as that of a closure. The regions of
//! conditionals belong to the scope around them. So does a natural loop before which no block can be put.
//!
//! Scopes are numbered in preorder, so a test for containment compares numbers. Besides its parent, each has one pointer
//! further up, with which a search of the ancestors takes logarithmic time (Myers, "An Applicative Random-Access Stack",
//! 1983).

use std::collections::VecDeque;
use std::ops::Range;

use isogloss_ir::cfg::{Index, Table};
use isogloss_ir::interfaces::{BranchOp, RegionBranchOp};
use isogloss_ir::traits::{IsolatedFromAbove, Mergeable, Pure};
use isogloss_ir::{Block, BlockId, BlockPoint, DominatorTree, InsertPoint, Ir, Op, OpId, Region, Value, index_type};
use rustc_hash::FxHashMap;

use crate::LoopLikeOp;
use crate::analysis::{Loop, Loops};
use crate::rewrite::constant_of;
use crate::{Inlining, Jump};

index_type! {
    /// A node of a [`LoopTree`].
    pub(super) struct Scope;
}

/// Where the ops go that leave a loop.
enum Preheader {
    /// Before this op: a structured loop itself, or the one jump that enters a natural loop.
    Before(OpId),
    /// In a block that is still to be made, and that will take over the edges which enter the loop.
    Missing { header: BlockId, entries: Vec<(OpId, usize)>, jump: Jump },
}

struct ScopeData {
    /// The root is its own parent.
    parent: Scope,
    /// An ancestor at a distance of the form 2^k - 1.
    shortcut: Scope,
    depth: usize,
    /// The depth of the outermost loop that its ops can leave. It is past its own depth if it is no loop.
    least_depth: usize,
    /// Its own number in preorder, and those of the scopes in it.
    numbers: Range<usize>,
    preheader: Option<Preheader>,
}

/// An op in a loop.
pub(super) struct Member {
    pub(super) op: OpId,
    pub(super) scope: Scope,
    /// The depth of the outermost loop that is sure to get to the op once it is entered, if any is.
    pub(super) sure_from: Option<usize>,
}

pub(super) struct LoopTree {
    scopes: Table<Scope, ScopeData>,
    /// The innermost scope of each block that can be reached.
    blocks: FxHashMap<BlockId, Scope>,
}

impl LoopTree {
    /// The tree of the body of `root`, and the ops in its loops with definitions before their uses. `always_completes` tells
    /// whether control is sure to get past an op.
    pub(super) fn new(root: Op<'_>, always_completes: impl Fn(Op<'_>) -> bool) -> (Self, Vec<Member>) {
        let outermost = Scope::new(0);
        let mut scopes = Table::new();
        scopes.push(ScopeData {
            parent: outermost,
            shortcut: outermost,
            depth: 0,
            least_depth: 1,
            numbers: 0..0,
            preheader: None,
        });
        let mut search = Search {
            tree: Self { scopes, blocks: FxHashMap::default() },
            pending: root.regions().map(|region| PendingRegion { region, scope: outermost, sure_from: None }).collect(),
            members: Vec::new(),
            always_completes: &always_completes,
        };
        let mut natural_loops = None;
        while let Some(pending) = search.pending.pop_front() {
            if let Some(block) = pending.region.single_block() {
                search.add_block(block, pending.scope, pending.sure_from);
            } else if !pending.region.is_empty() {
                search.add_graph(&pending, natural_loops.get_or_insert_with(|| Loops::new(root)));
            }
        }
        search.tree.number_scopes();
        (search.tree, search.members)
    }

    /// Adds a loop, or with no `preheader` a scope that nothing may leave.
    fn add_scope(&mut self, parent: Scope, preheader: Option<Preheader>) -> Scope {
        let outer = &self.scopes[parent];
        let further = &self.scopes[outer.shortcut];
        // Two shortcuts of one length make one of twice that.
        let joins = outer.depth - further.depth == further.depth - self.depth(further.shortcut);
        let shortcut = if joins { further.shortcut } else { parent };
        let depth = outer.depth + 1;
        let least_depth = if preheader.is_some() { outer.least_depth } else { depth + 1 };
        self.scopes.push(ScopeData { parent, shortcut, depth, least_depth, numbers: 0..0, preheader })
    }

    /// Each scope was added after its parent, so one pass backward counts the scopes in each, and one forward numbers them.
    fn number_scopes(&mut self) {
        let mut sizes = Table::filled(self.scopes.len(), 1);
        for scope in self.scopes.keys().skip(1).rev() {
            sizes[self.scopes[scope].parent] += sizes[scope];
        }
        let mut next_free = Table::filled(self.scopes.len(), 0);
        for scope in self.scopes.keys() {
            let parent = self.scopes[scope].parent;
            let number = next_free[parent];
            next_free[parent] += sizes[scope];
            next_free[scope] = number + 1;
            self.scopes[scope].numbers = number..number + sizes[scope];
        }
    }

    pub(super) fn depth(&self, scope: Scope) -> usize {
        self.scopes[scope].depth
    }

    /// The number of `scope` in preorder, and those of the scopes in it.
    pub(super) fn numbers(&self, scope: Scope) -> Range<usize> {
        self.scopes[scope].numbers.clone()
    }

    pub(super) fn contains(&self, outer: Scope, inner: Scope) -> bool {
        self.numbers(outer).contains(&self.numbers(inner).start)
    }

    /// The scope in which `value` is now defined.
    pub(super) fn scope_of(&self, value: Value<'_>) -> Option<Scope> {
        self.blocks.get(&value.block()?.id()).copied()
    }

    /// The outermost loop that an op in `scope` can leave and that `may_leave` allows. What that allows for one loop, it must
    /// allow for those between there and `scope`.
    pub(super) fn outermost_loop(&self, scope: Scope, may_leave: impl Fn(Scope) -> bool) -> Option<Scope> {
        let least_depth = self.scopes[scope].least_depth;
        let is_allowed = |outer: Scope| self.depth(outer) >= least_depth && may_leave(outer);
        let mut found = Some(scope).filter(|&scope| is_allowed(scope))?;
        while is_allowed(self.scopes[found].parent) {
            let ScopeData { parent, shortcut, .. } = self.scopes[found];
            found = if is_allowed(shortcut) { shortcut } else { parent };
        }
        Some(found)
    }

    /// The op before which those go that leave the loop `scope`. A natural loop gets a block for them if it has none.
    pub(super) fn point_before(&mut self, ir: &mut Ir, scope: Scope) -> OpId {
        let data = &mut self.scopes[scope];
        let point = match data.preheader.take().expect("only a loop is left") {
            Preheader::Before(op) => op,
            Preheader::Missing { header, entries, jump } => {
                let types: Vec<_> = ir.block(header).arguments().types().collect();
                let block = ir.create_block(BlockPoint::Before(header), types);
                let location = ir.op(entries[0].0).location().clone();
                for (branch, position) in entries {
                    ir.set_successor(branch, position, block);
                }
                self.blocks.insert(block, data.parent);
                let arguments = ir.block(block).arguments().ids();
                jump(ir.builder(InsertPoint::End(block)).at(location), header, &arguments)
            }
        };
        data.preheader = Some(Preheader::Before(point));
        point
    }
}

struct PendingRegion<'a> {
    region: Region<'a>,
    scope: Scope,
    /// See [`Member::sure_from`]; here it is for the start of the region.
    sure_from: Option<usize>,
}

/// The making of a tree. A region is visited after all of the one around it, whose values it may use.
struct Search<'a, 'f> {
    tree: LoopTree,
    pending: VecDeque<PendingRegion<'a>>,
    members: Vec<Member>,
    always_completes: &'f dyn Fn(Op<'_>) -> bool,
}

impl<'a> Search<'a, '_> {
    /// Adds a region of several blocks, and its natural loops.
    fn add_graph(&mut self, pending: &PendingRegion<'a>, loops: &Loops) {
        let ir = pending.region.parent().ir();
        // For the last op of each block, which outer loops are sure to get past it.
        let mut sure_at_end: FxHashMap<OpId, usize> = FxHashMap::default();
        for block in DominatorTree::new(pending.region).blocks().map(|block| ir.block(block)) {
            // A header comes before the other blocks of its loop, and has its scope.
            let scope_of =
                |natural: Option<Loop<'_>>| natural.map_or(pending.scope, |it| self.tree.blocks[&it.header()]);
            let (scope, sure_from) = match loops.innermost(block.id()) {
                Some(natural) if natural.header() == block.id() => {
                    let outer = scope_of(natural.parent());
                    match preheader_of(block, natural) {
                        Some(preheader) => {
                            let entry = if let Preheader::Before(jump) = preheader { Some(jump) } else { None };
                            let inherited = entry.and_then(|jump| sure_at_end.get(&jump).copied());
                            let scope = self.tree.add_scope(outer, Some(preheader));
                            (scope, inherited.or(Some(self.tree.depth(scope))))
                        }
                        None => (outer, None),
                    }
                }
                natural => (scope_of(natural), pending.sure_from.filter(|_| block.is_entry())),
            };
            if let Some((depth, last)) = self.add_block(block, scope, sure_from).zip(block.last_op()) {
                sure_at_end.insert(last.id(), depth);
            }
        }
    }

    /// Adds the ops of `block`. `sure_from` holds at its start, and what holds at its end is returned.
    fn add_block(&mut self, block: Block<'a>, scope: Scope, mut sure_from: Option<usize>) -> Option<usize> {
        self.tree.blocks.insert(block.id(), scope);
        for op in block.ops() {
            if self.tree.depth(scope) > 0 {
                self.members.push(Member { op: op.id(), scope, sure_from });
            }
            if op.has_regions() && !op.has_trait::<IsolatedFromAbove>() {
                self.add_regions(op, scope, sure_from);
            }
            sure_from = sure_from.filter(|_| (self.always_completes)(op));
        }
        sure_from
    }

    fn add_regions(&mut self, op: Op<'a>, outer: Scope, sure_from: Option<usize>) {
        let looped = op.cast::<LoopLikeOp>();
        let loop_scope = looped.map(|_| self.tree.add_scope(outer, Some(Preheader::Before(op.id()))));
        let first = loop_scope.and_then(|_| region_that_runs_first(op));
        for region in op.regions() {
            let is_repeated = looped.is_some_and(|looped| looped.repeats(region));
            let mut pending = PendingRegion { region, scope: outer, sure_from: None };
            match loop_scope {
                Some(scope) if is_repeated && !region.is_graph() => {
                    pending.scope = scope;
                    pending.sure_from = sure_from.or(Some(self.tree.depth(scope))).filter(|_| first == Some(region));
                }
                None if op.is::<RegionBranchOp>() && !region.is_graph() => {}
                // Nothing leaves the other regions of a loop, but what they write counts for the loop.
                _ => pending.scope = self.tree.add_scope(loop_scope.unwrap_or(outer), None),
            }
            self.pending.push_back(pending);
        }
    }
}

/// The region that `op` is sure to start with, as the body of a loop with constant bounds may be.
fn region_that_runs_first(op: Op<'_>) -> Option<Region<'_>> {
    match &op.cast::<RegionBranchOp>()?.edges_from(op, &constant_of)[..] {
        [only] => only.target(),
        _ => None,
    }
}

/// `None` if an edge into the loop cannot be led through another block, as that to a landing pad cannot.
fn preheader_of(header: Block<'_>, natural: Loop<'_>) -> Option<Preheader> {
    let is_outside = |branch: Op<'_>| branch.block().is_some_and(|source| !natural.contains(source.id()));
    let entries: Vec<_> = header.incoming().filter(|edge| is_outside(edge.op())).collect();
    let is_plain = |branch: Op<'_>| branch.has_trait::<Pure>() && branch.results().is_empty();
    if let [only] = &entries[..]
        && is_plain(only.op())
        && only.op().successors().len() == 1
    {
        return Some(Preheader::Before(only.op().id()));
    }
    let can_redirect = |branch: Op<'_>| is_plain(branch) && branch.has_trait::<Mergeable>() && branch.is::<BranchOp>();
    if !entries.iter().all(|edge| can_redirect(edge.op())) {
        return None;
    }
    Some(Preheader::Missing {
        header: header.id(),
        jump: entries.iter().find_map(|edge| Inlining::jump_of(edge.op()))?,
        entries: entries.iter().map(|edge| (edge.op().id(), edge.position())).collect(),
    })
}
