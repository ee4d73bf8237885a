//! Makes the [`Flow`] of a kernel: a node for each block, branch and barrier, once for each call that leads there.

use isogloss_ir::{Block, BlockId, Op, Value};
use rustc_hash::FxHashMap;

use super::counts::Trips;
use super::flow::{Barrier, Branch, Dispatch, END, Flow, Kind, Node, NodeId, Prospect};
use super::values::{Frame, FrameId, Values};
use super::{Budget, OutOfSteps, Subject};
use crate::analysis::access::Access;
use crate::analysis::barriers::{is_block_wide, is_of_cluster, number_of};
use crate::analysis::numbers::{Condition, Term, converted_from};
use crate::analysis::pointers::InstanceId;
use crate::analysis::uniformity::Scope;
use crate::analysis::uniformity::endings::{Effect, condition_for, guard_of};
use crate::attributes::{Argument, StateSpace};
use crate::ops::{Brx, Call, CondBra, Exit, Instruction, Ret};

/// A frame whose blocks are yet to be added.
struct Inlined {
    frame: FrameId,
    start: NodeId,
    /// Where a return goes on; `None` for the root.
    next: Option<NodeId>,
    /// See [`Branch::depth`].
    depth: Option<usize>,
}

impl<'s, 'a> Flow<'s, 'a> {
    pub(super) fn new(subject: Subject<'s, 'a>, root: InstanceId, budget: &mut Budget) -> Result<Self, OutOfSteps> {
        let flow =
            Self { subject, nodes: Vec::new(), frames: vec![Frame { instance: root, caller: None }], start: END };
        let mut builder = Builder { flow, pending: Vec::new(), values: Values::constants(subject), budget };
        builder.add_node(Kind::Point, 0);
        let start = builder.add_node(Kind::Point, 0);
        builder.pending.push(Inlined { frame: 0, start, next: None, depth: Some(0) });
        while let Some(inlined) = builder.pending.pop() {
            builder.add_frame(&inlined)?;
        }
        let mut flow = Self { start, ..builder.flow };
        flow.find_prospects();
        Ok(flow)
    }

    fn find_prospects(&mut self) {
        let mut sources = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            node.successors.iter().for_each(|&next| sources[next].push(id));
        }
        let mut pending: Vec<NodeId> = (0..self.nodes.len()).filter(|&node| self.barrier(node).is_some()).collect();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut self.nodes[node].prospect, Prospect::Barrier) != Prospect::Barrier {
                pending.extend(&sources[node]);
            }
        }
        let mut open_ways: Vec<usize> = self.nodes.iter().map(|node| node.successors.len()).collect();
        let mut pending = vec![END];
        while let Some(node) = pending.pop() {
            self.nodes[node].prospect = Prospect::End;
            for &source in &sources[node] {
                open_ways[source] -= 1;
                if open_ways[source] == 0 && !matches!(self.nodes[source].kind, Kind::Work | Kind::Barrier(_)) {
                    pending.push(source);
                }
            }
        }
    }
}

struct Builder<'b, 's, 'a> {
    flow: Flow<'s, 'a>,
    pending: Vec<Inlined>,
    values: Values<'s, 'a>,
    budget: &'b mut Budget,
}

impl<'a> Builder<'_, '_, 'a> {
    fn add_node(&mut self, kind: Kind<'a>, frame: FrameId) -> NodeId {
        self.flow.nodes.push(Node { kind, successors: Vec::new(), frame, prospect: Prospect::Work });
        self.flow.nodes.len() - 1
    }

    /// Adds a node that follows `last`.
    fn append(&mut self, last: NodeId, kind: Kind<'a>) -> NodeId {
        let node = self.add_node(kind, self.flow.nodes[last].frame);
        self.flow.nodes[last].successors.push(node);
        node
    }

    fn constant(&mut self, frame: FrameId, term: Term<'a>) -> Result<Option<i64>, OutOfSteps> {
        Ok(self.values.of(&self.flow.frames, frame, term, self.budget)?.map(|numbers| numbers[0]))
    }

    fn add_frame(&mut self, inlined: &Inlined) -> Result<(), OutOfSteps> {
        let (program, frame) = (self.flow.subject.program, inlined.frame);
        let instance = self.flow.frames[frame].instance;
        let (function, endings) = (program.pointers.instances[instance].numbers, &program.endings[instance]);
        let mut starts = FxHashMap::default();
        for block in function.blocks.iter().map(|block| block.id()) {
            let kind = match function.loops.innermost(block) {
                Some(innermost) if innermost.header() == block => Kind::Header(match function.counters.get(&block) {
                    Some(counter) => Trips::of(counter, &self.flow.frames, frame, &mut self.values, self.budget)?,
                    None => None,
                }),
                _ => Kind::Point,
            };
            starts.insert(block, if endings.blocks.contains(&block) { END } else { self.add_node(kind, frame) });
        }
        self.flow.nodes[inlined.start].successors.push(starts[&function.blocks[0].id()]);
        for &block in function.blocks.iter().filter(|block| starts[&block.id()] != END) {
            self.budget.spend(4 + endings.effects_in(block).len())?;
            let depth = inlined.depth.filter(|_| function.loops.is_reducible());
            let depth = depth.map(|outer| outer + function.loops.depth(block.id()));
            let mut last = starts[&block.id()];
            for &(op, effect) in endings.effects_in(block) {
                last = self.add_effect(last, function.function.ir().op(op), effect, depth)?;
            }
            self.add_terminator(last, block, inlined, &starts, depth)?;
        }
        Ok(())
    }

    /// Whether `op` is a barrier at which all threads of the scope are counted.
    fn is_in_scope(&self, op: Instruction<'a>) -> bool {
        let subject = self.flow.subject;
        let stated_threads = subject.program.pointers.instances[self.flow.frames[0].instance].numbers.stated_threads();
        let counts_all = stated_threads.is_some_and(|all| op.thread_count() == Some(&Argument::Integer(all.into())));
        (is_block_wide(op) || counts_all) && is_of_cluster(op) == (subject.scope == Scope::Cluster)
    }

    /// Adds `op` after `last`, and returns the node that a thread is at afterwards.
    fn add_effect(
        &mut self,
        last: NodeId,
        op: Op<'a>,
        effect: Effect,
        depth: Option<usize>,
    ) -> Result<NodeId, OutOfSteps> {
        let (subject, frame) = (self.flow.subject, self.flow.nodes[last].frame);
        let instance = self.flow.frames[frame].instance;
        if effect == Effect::Abort {
            self.flow.nodes[last].successors.push(END);
            return Ok(self.add_node(Kind::Point, frame));
        }
        let barrier = op.cast::<Instruction>().filter(|&op| self.is_in_scope(op));
        let callee = op.cast::<Call>().and_then(|call| Some((call, subject.program.callee(instance, call)?)));
        let callee = callee.filter(|&(_, callee)| effect == Effect::Barrier && !subject.program.is_recursive(callee));
        if barrier.is_none() && callee.is_none() {
            return Ok(if matches!(self.flow.nodes[last].kind, Kind::Work) {
                last
            } else {
                self.append(last, Kind::Work)
            });
        }

        let (start, after) = (self.add_node(Kind::Point, frame), self.add_node(Kind::Point, frame));
        if let Some(guard) = guard_of(op) {
            let branch = Branch {
                selector: Some(guard.predicate()),
                condition: Some(Condition::of_guard(guard)),
                divergence: subject.facts.instances[instance].guards.get(&op.id()).copied(),
                join: Some(after),
                depth,
                counts: None,
                dispatch: None,
            };
            let skipped = if subject.program.endings[instance].guards.contains(&op.id()) { END } else { after };
            self.add_branch(last, branch, vec![start, skipped], guard.is_negated())?;
        } else {
            self.flow.nodes[last].successors.push(start);
        }
        if let Some(op) = barrier {
            let number = number_of(op).map(|number| self.constant(frame, number)).transpose()?.flatten();
            let register = number_of(op).and_then(Term::value).filter(|_| number.is_none());
            let fact = register.and_then(|register| subject.facts.instances[instance].values.get(&register.id()));
            let is_misnumbered = fact.is_some_and(|&fact| subject.divergent.contains(fact));
            let needs_whole_warps = is_of_cluster(op) && op.modifiers().has("aligned");
            let node = self.append(start, Kind::Barrier(Barrier { op, number, is_misnumbered, needs_whole_warps }));
            self.flow.nodes[node].successors.push(after);
        } else if let Some((call, callee)) = callee {
            self.pending.push(Inlined { frame: self.flow.frames.len(), start, next: Some(after), depth });
            self.flow.frames.push(Frame { instance: callee, caller: Some((frame, call)) });
        }
        Ok(after)
    }

    /// Adds `branch` after `last`, or just the way that it takes if the arguments of the calls around it decide that.
    fn add_branch(
        &mut self,
        last: NodeId,
        mut branch: Branch<'a>,
        ways: Vec<NodeId>,
        is_negated: bool,
    ) -> Result<(), OutOfSteps> {
        let frame = self.flow.nodes[last].frame;
        let selected =
            branch.selector.map(|selector| self.constant(frame, Term::Value(selector))).transpose()?.flatten();
        let way = selected.and_then(|selected| match branch.condition {
            Some(_) => ways.get(usize::from((selected != 0) == is_negated)),
            None => ways.get(usize::try_from(selected).ok()?),
        });
        if let Some(&way) = way {
            self.flow.nodes[last].successors.push(way);
            return Ok(());
        }
        branch.divergence = branch.divergence.filter(|&fact| self.flow.subject.divergent.contains(fact));
        let node = self.append(last, Kind::Branch(branch));
        self.flow.nodes[node].successors = ways;
        Ok(())
    }

    fn add_terminator(
        &mut self,
        last: NodeId,
        block: Block<'a>,
        inlined: &Inlined,
        starts: &FxHashMap<BlockId, NodeId>,
        depth: Option<usize>,
    ) -> Result<(), OutOfSteps> {
        let subject = self.flow.subject;
        let instance = self.flow.frames[inlined.frame].instance;
        let function = subject.program.pointers.instances[instance].numbers;
        let Some(op) = block.last_op() else { return Ok(()) };
        let mut ways = Vec::new();
        for (position, next) in block.successors().enumerate() {
            let is_ending = subject.program.endings[instance].edges.contains(&(block.id(), position));
            ways.push(if is_ending { END } else { starts[&next.id()] });
        }
        if ways.is_empty() {
            // After a return from the root, a thread runs on in a caller that is not in sight.
            let ends = op.is::<Exit>() || function.function.kernel();
            let next = inlined.next.filter(|_| op.is::<Ret>());
            ways.push(if ends { END } else { next.unwrap_or_else(|| self.add_node(Kind::Work, inlined.frame)) });
        }
        if ways.len() == 1 {
            self.flow.nodes[last].successors = ways;
            return Ok(());
        }

        let own = subject.facts.instances[instance].blocks[&block.id()];
        let on_predicate = op.cast::<CondBra>();
        let selector = on_predicate.map(CondBra::predicate).or_else(|| op.cast::<Brx>().map(Brx::index));
        let condition = on_predicate.map(|branch| condition_for(branch, 0));
        let innermost = function.loops.innermost(block.id());
        let header = innermost.map(|innermost| innermost.header());
        let counter = header.and_then(|header| function.counters.get(&header)).filter(|it| it.test == block.id());
        let tested = condition.map_or(selector, |condition| condition.right.constant().map(|_| condition.left));
        let dispatch =
            innermost.filter(|it| tested.is_some_and(|tested| is_command(tested, it.header()))).map(|it| Dispatch {
                header: starts[&it.header()],
                stays: block.successors().map(|next| it.contains(next.id())).collect(),
            });
        let branch = Branch {
            selector,
            condition,
            divergence: Some(own.branch),
            join: own.join.map(|join| starts[&join]).or(inlined.next),
            depth,
            counts: header.zip(counter).map(|(header, counter)| (starts[&header], counter.staying_way)),
            dispatch,
        };
        self.add_branch(last, branch, ways, on_predicate.is_some_and(CondBra::negated))
    }
}

/// Whether `value` is loaded from shared memory in the header of a loop, after a barrier there.
fn is_command(value: Value<'_>, header: BlockId) -> bool {
    let Some(load) = converted_from(value).defined_by::<Instruction>() else { return false };
    let is_in_place = |access: Access<'_>| access.space == Some(StateSpace::Shared) && access.block == header;
    let mut earlier = load.block().into_iter().flat_map(Block::ops).take_while(|op| op.id() != load.id());
    Access::of(load).is_some_and(is_in_place) && earlier.any(|op| op.cast::<Instruction>().is_some_and(is_block_wide))
}
