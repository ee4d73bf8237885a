//! Leaving SSA form: which values can share a variable, and which copies are then left.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, DominatorTree, Op, OpId, Region, Type, Value, ValueId, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Variable;
use crate::analysis::forest::{Forest, Frontiers};

/// How often values that lost their place may try again with each other.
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
        let alike = self.pairs.iter().filter(|(first, second)| first != second && first.ty() == second.ty());
        let mut pairs: Vec<_> =
            alike.filter_map(|&(first, second)| Some((*number(first)?, *number(second)?))).collect();

        // For each value, one that stands for all those of its variable.
        let mut owners: Vec<usize> = (0..values.len()).collect();
        let mut layout = None;
        for _ in 0..ROUNDS {
            let mut losers = FxHashSet::default();
            for web in webs(values.len(), &pairs) {
                let members: Vec<Value<'a>> = web.iter().map(|&member| values[member]).collect();
                let layout = layout.get_or_insert_with(|| Layout::new(self.region));
                let mut owner = None;
                for (member, is_lost) in web.into_iter().zip(layout.overwritten(&members, &self.ties)) {
                    if is_lost {
                        losers.insert(member);
                    } else {
                        owners[member] = *owner.get_or_insert(member);
                    }
                }
            }
            pairs.retain(|(first, second)| losers.contains(first) && losers.contains(second));
        }

        let (mut variables, mut types) = (FxHashMap::default(), Vec::new());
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
    /// The number of the block of each reachable op, and its position there, from 1.
    places: FxHashMap<OpId, (usize, usize)>,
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
        let (forest, ir) = (Forest::new([DominatorTree::new(region)]), region.parent().ir());
        let mut places = FxHashMap::default();
        for number in forest.numbers() {
            places.extend(ir.block(forest.block(number)).ops().zip(1..).map(|(op, at)| (op.id(), (number, at))));
        }
        Self { frontiers: Frontiers::new(&forest, ir, |block| block.predecessors()), forest, places }
    }

    fn place(&self, op: Op<'_>) -> Option<(usize, usize)> {
        std::iter::once(op).chain(op.ancestors()).find_map(|op| self.places.get(&op.id())).copied()
    }

    /// Which of `web` would not reach all their uses if all were in one variable.
    ///
    /// This builds SSA form for that variable again: a value is safe if each of its uses finds it, and no other definition
    /// or meeting of definitions. Taking the others out can only help those that are safe.
    fn overwritten<'a>(&mut self, web: &[Value<'a>], ties: &FxHashMap<ValueId, Value<'a>>) -> Vec<bool> {
        let (mut events, mut blocks) = (Vec::new(), Vec::new());
        for (member, value) in web.iter().enumerate() {
            let place = match value.defining_op() {
                Some(op) => self.place(op),
                None => value.block().and_then(|block| self.forest.number(block.id())).map(|number| (number, 0)),
            };
            let Some(place) = place else { continue };
            blocks.push(place.0);
            events.push((place, Event::Define(member)));
            events.extend(ties.contains_key(&value.id()).then_some((place, Event::Tie(member))));
            events.extend(value.users().filter_map(|user| Some((self.place(user)?, Event::Use(member)))));
        }
        if let Some((&first, &last)) = blocks.iter().min().zip(blocks.iter().max()) {
            let top = self.frontiers.common_dominator(first, last);
            let meetings = self.frontiers.iterated(&self.forest, blocks, top);
            events.extend(meetings.into_iter().map(|number| ((number, 0), Event::Meet)));
        }
        events.sort_unstable();

        let mut is_lost = vec![false; web.len()];
        // What the variable holds, for each place above this one in the dominator tree.
        let mut held: Vec<((usize, usize), Option<usize>)> = Vec::new();
        for at_one_place in events.chunk_by(|first, second| first.0 == second.0) {
            let place = at_one_place[0].0;
            while held.pop_if(|((block, _), _)| !self.forest.subtree(*block).contains(&place.0)).is_some() {}
            let mut tied = None;
            for &(_, event) in at_one_place {
                let holds = held.last().and_then(|&(since, member)| Some((since, member?)));
                match event {
                    Event::Meet => held.push((place, None)),
                    Event::Tie(member) => _ = tied.get_or_insert(ties[&web[member].id()]),
                    Event::Use(member) => {
                        is_lost[member] |= holds.is_none_or(|(_, found)| found != member)
                            || tied.is_some_and(|operand| operand != web[member]);
                    }
                    Event::Define(member) if holds.is_some_and(|(since, _)| since == place) => is_lost[member] = true,
                    Event::Define(member) => held.push((place, Some(member))),
                }
            }
        }
        is_lost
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
        let copy = (self.variable(to)?, self.variable(from)?);
        (copy.0 != copy.1 && !self.undefined.contains(&from)).then_some(copy)
    }

    /// The copies `(to, from)` for an edge that passes `passed` to `target`, as [`BranchOp::edges`] gives them.
    ///
    /// They happen at once (see [`sequence_copies`](super::sequence_copies)), and on this edge only: where the branch has
    /// other successors, they need a block of their own.
    pub fn edge_copies<'a>(&self, target: Block<'a>, passed: Values<'a>) -> impl Iterator<Item = (Variable, Variable)> {
        passed_to(target, passed).filter_map(|(argument, value)| self.copy(argument.id(), value.id()))
    }
}
