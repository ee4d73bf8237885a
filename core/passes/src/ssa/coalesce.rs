//! Leaving SSA form: which values can share a variable, and which copies are then left.
//!
//! Values that would like to share, such as a block argument and what is passed to it, are joined into *webs*. Each web
//! is tried as one variable, and the members that another would overwrite before their last use are taken out. Those
//! form webs again among themselves, for a few rounds. A value that ends up alone is still right, and only costs a
//! copy.
//!
//! No interference graph and no live sets are built. A web is checked by one walk over its definitions and uses, sorted
//! in the preorder of the dominator tree, much as in Budimlić et al., "Fast Copy Coalescing and Live-Range
//! Identification" (2002).

use isogloss_ir::cfg::NodeIndex;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, DominatorTree, Op, OpId, Region, Type, Value, ValueId, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Variable;
use crate::analysis::forest::Forest;
use crate::analysis::frontiers::Frontiers;

/// How often values that were taken out of their webs may try again with each other.
const ROUNDS: usize = 4;

/// Gives each value of a region a variable, for a writer of a language that has no block arguments.
///
/// A block argument shares its variable with what is passed to it, unless one would overwrite the other while that is
/// still needed. So IR that an [`SsaBuilder`](super::SsaBuilder) made needs no copies, as long as no copy of the source
/// was folded away. The IR is not changed. The cost is that of building SSA form for the variables: nothing is spent on
/// the blocks that a value only passes through.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::ssa::Coalescer;
///
/// let text = r#"
///     "t.function"() ({
///     ^entry(%x: i32):
///       %y = "t.increment"(%x) : (i32) -> i32
///       "t.return"(%y) : (i32) -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let body = ir.root().children().next().unwrap().region(0);
/// let increment = body.ops().next().unwrap();
/// let (x, y) = (increment.operand(0), increment.result(0));
///
/// let mut coalescer = Coalescer::new(body);
/// coalescer.tie(y, x);
/// assert_eq!(coalescer.finish().copy(y.id(), x.id()), None);
///
/// let mut coalescer = Coalescer::new(body);
/// coalescer.tie(y, x);
/// coalescer.keep_apart(x);
/// assert!(coalescer.finish().copy(y.id(), x.id()).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Coalescer<'a> {
    region: Region<'a>,
    pairs: Vec<(Value<'a>, Value<'a>)>,
    /// For each tied result, its operand.
    ties: FxHashMap<ValueId, Value<'a>>,
    undefined: FxHashSet<ValueId>,
    apart: FxHashSet<ValueId>,
}

/// The variables that a [`Coalescer`] chose.
#[derive(Clone, Debug)]
pub struct Coalescing {
    variables: FxHashMap<ValueId, Variable>,
    types: Vec<Type>,
    undefined: FxHashSet<ValueId>,
}

/// The arguments of `target` that a branch gives values, each with its value.
fn passed_to<'a>(target: Block<'a>, passed: Values<'a>) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
    let produced = target.arguments().len().saturating_sub(passed.len());
    target.arguments().skip(produced).zip(passed).filter(|(argument, _)| argument.is_used())
}

impl<'a> Coalescer<'a> {
    /// A coalescer for the values that are defined directly in `region`, which must be valid.
    pub fn new(region: Region<'a>) -> Self {
        let branches = region.blocks().filter_map(|block| block.last_op()?.cast::<BranchOp>());
        let pairs = branches.flat_map(BranchOp::edges).flat_map(|(target, passed)| passed_to(target, passed)).collect();
        Self { region, pairs, ties: FxHashMap::default(), undefined: FxHashSet::default(), apart: FxHashSet::default() }
    }

    /// Says that the op of `result` needs `operand` in the variable of `result` as it starts.
    ///
    /// Just before the op, make the [`copy`](Coalescing::copy) for each of its ties.
    pub fn tie(&mut self, result: Value<'a>, operand: Value<'a>) {
        self.ties.insert(result.id(), operand);
        self.pairs.push((result, operand));
    }

    /// Asks for two values of one type to share a variable, if they can.
    pub fn prefer(&mut self, first: Value<'a>, second: Value<'a>) {
        self.pairs.push((first, second));
    }

    /// Gives `value` a variable of its own, so that it is copied wherever it is passed or tied.
    pub fn keep_apart(&mut self, value: Value<'a>) {
        self.apart.insert(value.id());
    }

    /// Says that any bits will do for `value`, so that it need never be copied.
    pub fn undefined(&mut self, value: Value<'a>) {
        self.undefined.insert(value.id());
    }

    /// Chooses the variables. They are numbered in the order of their first definitions in the text.
    pub fn finish(mut self) -> Coalescing {
        let defined = |block: Block<'a>| block.arguments().chain(block.ops().flat_map(Op::results));
        let values: Vec<Value<'a>> = self.region.blocks().flat_map(defined).collect();
        let numbers: FxHashMap<ValueId, usize> = values.iter().map(|value| value.id()).zip(0..).collect();
        self.ties.retain(|_, operand| !self.undefined.contains(&operand.id()));
        let can_share = |value: ValueId| !self.undefined.contains(&value) && !self.apart.contains(&value);
        let number = |value: Value<'a>| numbers.get(&value.id()).filter(|_| can_share(value.id()));
        let mut pairs = Vec::new();
        for &(first, second) in &self.pairs {
            if first != second
                && first.ty() == second.ty()
                && let (Some(&first), Some(&second)) = (number(first), number(second))
            {
                pairs.push((first, second));
            }
        }

        // For each value, one that stands for all those of its variable.
        let mut owners: Vec<usize> = (0..values.len()).collect();
        let mut layout = None;
        for _ in 0..ROUNDS {
            let mut evicted = FxHashSet::default();
            for web in webs(values.len(), &pairs) {
                let members: Vec<Value<'a>> = web.iter().map(|&member| values[member]).collect();
                let layout = layout.get_or_insert_with(|| Layout::new(self.region));
                let mut owner = None;
                for (member, is_overwritten) in web.into_iter().zip(layout.overwritten(&members, &self.ties)) {
                    if is_overwritten {
                        evicted.insert(member);
                    } else {
                        owners[member] = *owner.get_or_insert(member);
                    }
                }
            }
            pairs.retain(|(first, second)| evicted.contains(first) && evicted.contains(second));
        }

        let mut variables = FxHashMap::default();
        let mut types = Vec::new();
        for (value, owner) in values.iter().zip(owners) {
            let variable = variables.get(&values[owner].id()).copied().unwrap_or_else(|| {
                types.push(value.ty());
                Variable(types.len() - 1)
            });
            variables.insert(value.id(), variable);
        }
        Coalescing { variables, types, undefined: self.undefined }
    }
}

impl std::fmt::Debug for Coalescer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Coalescer").field("region", &self.region.id()).finish_non_exhaustive()
    }
}

/// The sets of numbers that `pairs` connect, each in ascending order.
fn webs(count: usize, pairs: &[(usize, usize)]) -> Vec<Vec<usize>> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut neighbours = vec![Vec::new(); count];
    for &(first, second) in pairs {
        neighbours[first].push(second);
        neighbours[second].push(first);
    }
    let mut webs = crate::analysis::components::components(count, |number| neighbours[number].iter().copied());
    webs.retain(|web| web.len() > 1);
    webs
}

/// Where the ops of a region stand.
struct Layout {
    forest: Forest,
    frontiers: Frontiers,
    /// The place of each reachable op.
    places: FxHashMap<OpId, Place>,
}

/// Places are ordered so that each comes after those that dominate it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    block: NodeIndex,
    /// 0 at the start of the block, and from 1 on at its ops.
    position: usize,
}

/// What the variable of a web holds from some place on.
#[derive(Clone, Copy)]
struct Held {
    since: Place,
    /// `None` if that depends on the path.
    member: Option<usize>,
}

/// What happens to a variable at one place, in the order that it happens. A number is that of a member of the web.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// Paths with different definitions meet.
    Meet,
    /// The operand that a result is tied to is put there.
    Tie(usize),
    Use(usize),
    Define(usize),
}

impl Layout {
    fn new(region: Region<'_>) -> Self {
        let ir = region.ir();
        let forest = Forest::new([DominatorTree::new(region)]);
        let mut places = FxHashMap::default();
        for block in forest.nodes() {
            for (op, position) in ir.block(forest.block(block)).ops().zip(1..) {
                places.insert(op.id(), Place { block, position });
            }
        }
        Self { frontiers: Frontiers::new(&forest, ir, |block| block.predecessors()), forest, places }
    }

    /// The place of `op`, or of the op around it that is directly in the region.
    fn place(&self, op: Op<'_>) -> Option<Place> {
        std::iter::once(op).chain(op.ancestors()).find_map(|op| self.places.get(&op.id())).copied()
    }

    fn place_of_definition(&self, value: Value<'_>) -> Option<Place> {
        match value.defining_op() {
            Some(op) => self.place(op),
            None => Some(Place { block: self.forest.node(value.block()?.id())?, position: 0 }),
        }
    }

    /// All that would happen to one variable for `web`, sorted.
    fn events<'a>(&mut self, web: &[Value<'a>], ties: &FxHashMap<ValueId, Value<'a>>) -> Vec<(Place, Event)> {
        let mut events = Vec::new();
        let mut defining_blocks = Vec::new();
        for (member, &value) in web.iter().enumerate() {
            let Some(place) = self.place_of_definition(value) else { continue };
            defining_blocks.push(place.block);
            events.push((place, Event::Define(member)));
            if ties.contains_key(&value.id()) {
                events.push((place, Event::Tie(member)));
            }
            for place in value.users().filter_map(|user| self.place(user)) {
                events.push((place, Event::Use(member)));
            }
        }
        let top = self.frontiers.common_dominator(defining_blocks.iter().copied());
        for block in self.frontiers.iterated(&self.forest, defining_blocks, top) {
            events.push((Place { block, position: 0 }, Event::Meet));
        }
        events.sort_unstable();
        events
    }

    /// For each member of `web`, whether it would be overwritten before one of its uses if all shared one variable.
    ///
    /// This builds SSA form for that variable again: a value is safe if each of its uses finds it, and no other
    /// definition or meeting of definitions. Taking the others out can only help those that are safe.
    fn overwritten<'a>(&mut self, web: &[Value<'a>], ties: &FxHashMap<ValueId, Value<'a>>) -> Vec<bool> {
        let events = self.events(web, ties);
        let mut is_overwritten = vec![false; web.len()];
        // One entry for each change of the variable that dominates the current place, the nearest last.
        let mut stack: Vec<Held> = Vec::new();
        for at_one_place in events.chunk_by(|(first, _), (second, _)| first == second) {
            let (place, _) = at_one_place[0];
            while stack.pop_if(|held| !self.forest.dominates(held.since.block, place.block)).is_some() {}
            // The operand that is copied into the variable just before this op.
            let mut tied = None;
            for &(_, event) in at_one_place {
                let held = stack.last().copied();
                match event {
                    Event::Meet => stack.push(Held { since: place, member: None }),
                    Event::Tie(member) => tied = tied.or(Some(ties[&web[member].id()])),
                    Event::Use(member) => {
                        let is_there = held.is_some_and(|held| held.member == Some(member));
                        is_overwritten[member] |= !is_there || tied.is_some_and(|operand| operand != web[member]);
                    }
                    Event::Define(member) => {
                        // Of two results of one op, or two arguments of one block, only the first can have the
                        // variable.
                        if held.is_some_and(|held| held.since == place && held.member.is_some()) {
                            is_overwritten[member] = true;
                        } else {
                            stack.push(Held { since: place, member: Some(member) });
                        }
                    }
                }
            }
        }
        is_overwritten
    }
}

impl Coalescing {
    /// Each variable with its type.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = (Variable, Type)> + Clone {
        self.types.iter().enumerate().map(|(number, &ty)| (Variable(number), ty))
    }

    /// The variable that holds `value`; `None` if that is not defined directly in the region.
    pub fn variable(&self, value: ValueId) -> Option<Variable> {
        self.variables.get(&value).copied()
    }

    /// The copy `(to, from)` that gives the variable of `to` the value `from`; `None` if none is needed.
    pub fn copy(&self, to: ValueId, from: ValueId) -> Option<(Variable, Variable)> {
        let (target, source) = (self.variable(to)?, self.variable(from)?);
        (target != source && !self.undefined.contains(&from)).then_some((target, source))
    }

    /// The copies `(to, from)` for an edge that passes `passed` to `target`, as [`BranchOp::edges`] gives them.
    ///
    /// They happen at once (see [`sequence_copies`](super::sequence_copies)), and on this edge only: where the branch
    /// has other successors, they need a block of their own.
    pub fn edge_copies<'a>(&self, target: Block<'a>, passed: Values<'a>) -> impl Iterator<Item = (Variable, Variable)> {
        passed_to(target, passed).filter_map(|(argument, value)| self.copy(argument.id(), value.id()))
    }
}
