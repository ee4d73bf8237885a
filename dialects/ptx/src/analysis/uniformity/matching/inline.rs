//! Builds the [`InlinedCfg`] of a kernel by inlining.
//!
//! Each direct, non-recursive call that may reach a barrier gets a [`Frame`] with its own copy of the callee's nodes. A
//! guard becomes a branch around its op. A branch whose condition is a constant in its frame is folded, so
//! `helper(true)` and `helper(false)` each keep only their own barriers. Inlining can grow exponentially, so each block
//! is charged to the budget.

use isogloss_ir::{Block, BlockId, Op, Value};
use rustc_hash::FxHashMap;

use super::counts::TripCount;
use super::evaluate::{Evaluator, Frame, FrameId};
use super::graph::{Barrier, Branch, Continuation, Dispatch, EXIT, InlinedCfg, Kind, LoopTest, Node, NodeId};
use super::{Budget, Inputs, OutOfBudget};
use crate::analysis::access::Access;
use crate::analysis::barriers::{barrier_number, is_block_wide, is_cluster_barrier};
use crate::analysis::integers::{Condition, Term, converted_from};
use crate::analysis::pointers::InstanceId;
use crate::analysis::uniformity::Scope;
use crate::analysis::uniformity::exits::{Effect, condition_for, guard_of};
use crate::attributes::{Argument, StateSpace};
use crate::ops::{Brx, Call, CondBra, Exit, Instruction, Ret};

/// A frame whose blocks are yet to be added.
struct Inlined {
    frame: FrameId,
    start: NodeId,
    /// The node after the call, to which a return goes. `None` for the root.
    next: Option<NodeId>,
    /// See [`Branch::depth`].
    depth: Option<usize>,
}

impl<'s, 'a> InlinedCfg<'s, 'a> {
    pub(super) fn new(inputs: Inputs<'s, 'a>, root: InstanceId, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let cfg = Self { inputs, nodes: Vec::new(), frames: vec![Frame { instance: root, caller: None }], start: EXIT };
        let mut builder = Builder { cfg, pending: Vec::new(), values: Evaluator::constants(inputs), budget };
        let end = builder.add_node(Kind::Point, 0);
        debug_assert_eq!(end, EXIT);
        let start = builder.add_node(Kind::Point, 0);
        builder.pending.push(Inlined { frame: 0, start, next: None, depth: Some(0) });
        while let Some(inlined) = builder.pending.pop() {
            builder.add_frame(&inlined)?;
        }
        let mut cfg = Self { start, ..builder.cfg };
        cfg.find_continuations();
        Ok(cfg)
    }

    /// Sets the `continuation` of each node, by two backward searches.
    fn find_continuations(&mut self) {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            for &successor in &node.successors {
                predecessors[successor].push(id);
            }
        }

        // The nodes from which some path reaches a barrier.
        let mut pending: Vec<NodeId> = (0..self.nodes.len()).filter(|&node| self.barrier(node).is_some()).collect();
        while let Some(node) = pending.pop() {
            if self.nodes[node].continuation != Continuation::Barrier {
                self.nodes[node].continuation = Continuation::Barrier;
                pending.extend(&predecessors[node]);
            }
        }

        // The nodes from which every path reaches the exit with no effect on the way.
        let mut successors_left: Vec<usize> = self.nodes.iter().map(|node| node.successors.len()).collect();
        let mut pending = vec![EXIT];
        while let Some(node) = pending.pop() {
            self.nodes[node].continuation = Continuation::Exit;
            for &predecessor in &predecessors[node] {
                successors_left[predecessor] -= 1;
                if successors_left[predecessor] == 0
                    && !matches!(self.nodes[predecessor].kind, Kind::SideEffects | Kind::Barrier(_))
                {
                    pending.push(predecessor);
                }
            }
        }
    }
}

struct Builder<'b, 's, 'a> {
    cfg: InlinedCfg<'s, 'a>,
    pending: Vec<Inlined>,
    values: Evaluator<'s, 'a>,
    budget: &'b mut Budget,
}

impl<'a> Builder<'_, '_, 'a> {
    fn add_node(&mut self, kind: Kind<'a>, frame: FrameId) -> NodeId {
        self.cfg.nodes.push(Node { kind, successors: Vec::new(), frame, continuation: Continuation::SideEffects });
        self.cfg.nodes.len() - 1
    }

    /// Adds a node that follows `last`.
    fn append(&mut self, last: NodeId, kind: Kind<'a>) -> NodeId {
        let node = self.add_node(kind, self.cfg.nodes[last].frame);
        self.cfg.nodes[last].successors.push(node);
        node
    }

    /// The value of `term` in `frame`, if it is a constant there.
    fn constant(&mut self, frame: FrameId, term: Term<'a>) -> Result<Option<i64>, OutOfBudget> {
        Ok(self.values.of(&self.cfg.frames, frame, term, self.budget)?.map(|numbers| numbers[0]))
    }

    /// Adds the nodes of one frame. The calls in it are queued in `pending`.
    fn add_frame(&mut self, inlined: &Inlined) -> Result<(), OutOfBudget> {
        let program = self.cfg.inputs.program;
        let frame = inlined.frame;
        let instance = self.cfg.frames[frame].instance;
        let function = program.pointers.instances[instance].info;
        let exits = &program.exits[instance];
        // The first node of each block. All are made first, so that branches can refer to them.
        let mut starts = FxHashMap::default();
        for block in function.blocks.iter().map(|block| block.id()) {
            let kind = match function.loops.innermost(block) {
                Some(innermost) if innermost.header() == block => Kind::Header(match function.counters.get(&block) {
                    Some(counter) => TripCount::of(counter, &self.cfg.frames, frame, &mut self.values, self.budget)?,
                    None => None,
                }),
                _ => Kind::Point,
            };
            starts.insert(block, if exits.blocks.contains(&block) { EXIT } else { self.add_node(kind, frame) });
        }
        self.cfg.nodes[inlined.start].successors.push(starts[&function.blocks[0].id()]);
        for &block in function.blocks.iter().filter(|block| starts[&block.id()] != EXIT) {
            self.budget.spend(4 + exits.effects_in(block).len())?;
            let depth = inlined.depth.filter(|_| function.loops.is_reducible());
            let depth = depth.map(|outer| outer + function.loops.depth(block.id()));
            let mut last = starts[&block.id()];
            for &(op, effect) in exits.effects_in(block) {
                last = self.add_effect(last, function.function.ir().op(op), effect, depth)?;
            }
            self.add_terminator(last, block, inlined, &starts, depth)?;
        }
        Ok(())
    }

    /// Whether `op` is a barrier at which all threads of the scope are counted.
    fn is_in_scope(&self, op: Instruction<'a>) -> bool {
        let inputs = self.cfg.inputs;
        let stated_threads = inputs.program.pointers.instances[self.cfg.frames[0].instance].info.stated_threads();
        // A barrier with a thread count is block-wide if the count is the kernel's declared block size.
        let counts_all = stated_threads.is_some_and(|all| op.thread_count() == Some(&Argument::Integer(all.into())));
        (is_block_wide(op) || counts_all) && is_cluster_barrier(op) == (inputs.scope == Scope::Cluster)
    }

    /// Adds `op` after `last`, and returns the node that a thread is at afterwards.
    fn add_effect(
        &mut self,
        last: NodeId,
        op: Op<'a>,
        effect: Effect,
        depth: Option<usize>,
    ) -> Result<NodeId, OutOfBudget> {
        let inputs = self.cfg.inputs;
        let frame = self.cfg.nodes[last].frame;
        let instance = self.cfg.frames[frame].instance;
        if effect == Effect::Abort {
            self.cfg.nodes[last].successors.push(EXIT);
            // The rest of the block hangs from a node that nothing reaches.
            return Ok(self.add_node(Kind::Point, frame));
        }
        let barrier = op.cast::<Instruction>().filter(|&op| self.is_in_scope(op));
        let callee = op.cast::<Call>().and_then(|call| Some((call, inputs.program.callee(instance, call)?)));
        let callee = callee.filter(|&(_, callee)| effect == Effect::Barrier && !inputs.program.is_recursive(callee));
        if barrier.is_none() && callee.is_none() {
            // Adjacent side effects share one node.
            let follows_side_effect = matches!(self.cfg.nodes[last].kind, Kind::SideEffects);
            return Ok(if follows_side_effect { last } else { self.append(last, Kind::SideEffects) });
        }

        let start = self.add_node(Kind::Point, frame);
        let after = self.add_node(Kind::Point, frame);
        if let Some(guard) = guard_of(op) {
            let branch = Branch {
                selector: Some(guard.predicate()),
                condition: Some(Condition::of_guard(guard)),
                divergence: inputs.facts.instances[instance].guards.get(&op.id()).copied(),
                join: Some(after),
                depth,
                loop_test: None,
                dispatch: None,
            };
            let skipped = if inputs.program.exits[instance].guards.contains(&op.id()) { EXIT } else { after };
            self.add_branch(last, branch, vec![start, skipped], guard.is_negated())?;
        } else {
            self.cfg.nodes[last].successors.push(start);
        }
        if let Some(op) = barrier {
            let barrier = self.describe_barrier(op, frame)?;
            let node = self.append(start, Kind::Barrier(barrier));
            self.cfg.nodes[node].successors.push(after);
        } else if let Some((call, callee)) = callee {
            self.pending.push(Inlined { frame: self.cfg.frames.len(), start, next: Some(after), depth });
            self.cfg.frames.push(Frame { instance: callee, caller: Some((frame, call)) });
        }
        Ok(after)
    }

    fn describe_barrier(&mut self, op: Instruction<'a>, frame: FrameId) -> Result<Barrier<'a>, OutOfBudget> {
        let inputs = self.cfg.inputs;
        let mut number = None;
        let mut has_divergent_number = false;
        if let Some(term) = barrier_number(op) {
            number = self.constant(frame, term)?;
            if let (None, Term::Value(register)) = (number, term) {
                let facts = &inputs.facts.instances[self.cfg.frames[frame].instance];
                has_divergent_number =
                    facts.values.get(&register.id()).is_some_and(|&fact| inputs.divergent.contains(fact));
            }
        }
        let needs_whole_warps = is_cluster_barrier(op) && op.modifiers().has("aligned");
        Ok(Barrier { op, number, has_divergent_number, needs_whole_warps })
    }

    /// Adds `branch` after `last`. If its selector is a constant in this frame, only the edge that it takes is added.
    fn add_branch(
        &mut self,
        last: NodeId,
        mut branch: Branch<'a>,
        targets: Vec<NodeId>,
        is_negated: bool,
    ) -> Result<(), OutOfBudget> {
        let frame = self.cfg.nodes[last].frame;
        let selected = match branch.selector {
            Some(selector) => self.constant(frame, Term::Value(selector))?,
            None => None,
        };
        let target = selected.and_then(|selected| {
            if branch.condition.is_some() {
                let is_taken = (selected != 0) != is_negated;
                targets.get(if is_taken { 0 } else { 1 })
            } else {
                targets.get(usize::try_from(selected).ok()?)
            }
        });
        if let Some(&target) = target {
            self.cfg.nodes[last].successors.push(target);
            return Ok(());
        }
        branch.divergence = branch.divergence.filter(|&fact| self.cfg.inputs.divergent.contains(fact));
        let node = self.append(last, Kind::Branch(branch));
        self.cfg.nodes[node].successors = targets;
        Ok(())
    }

    /// Adds the terminator of `block` after `last`. `starts` has the first node of each block of the frame.
    fn add_terminator(
        &mut self,
        last: NodeId,
        block: Block<'a>,
        inlined: &Inlined,
        starts: &FxHashMap<BlockId, NodeId>,
        depth: Option<usize>,
    ) -> Result<(), OutOfBudget> {
        let inputs = self.cfg.inputs;
        let instance = self.cfg.frames[inlined.frame].instance;
        let function = inputs.program.pointers.instances[instance].info;
        let Some(op) = block.last_op() else { return Ok(()) };
        let mut targets = Vec::new();
        for (position, next) in block.successors().enumerate() {
            let is_ending = inputs.program.exits[instance].edges.contains(&(block.id(), position));
            targets.push(if is_ending { EXIT } else { starts[&next.id()] });
        }
        if targets.is_empty() {
            // If the root is a device function, a thread that returns keeps running in an unknown caller.
            let ends = op.is::<Exit>() || function.function.kernel();
            let next = inlined.next.filter(|_| op.is::<Ret>());
            targets.push(if ends {
                EXIT
            } else {
                next.unwrap_or_else(|| self.add_node(Kind::SideEffects, inlined.frame))
            });
        }
        if targets.len() == 1 {
            self.cfg.nodes[last].successors = targets;
            return Ok(());
        }

        let own = inputs.facts.instances[instance].blocks[&block.id()];
        let on_predicate = op.cast::<CondBra>();
        let selector = on_predicate.map(CondBra::predicate).or_else(|| op.cast::<Brx>().map(Brx::index));
        let condition = on_predicate.map(|branch| condition_for(branch, 0));
        let innermost = function.loops.innermost(block.id());
        let header = innermost.map(|innermost| innermost.header());
        let counter =
            header.and_then(|header| function.counters.get(&header)).filter(|counter| counter.test == block.id());
        // A dispatch is an indexed branch on the command, or compares the command with a constant.
        let tested = match condition {
            Some(condition) => condition.right.constant().map(|_| condition.left),
            None => selector,
        };
        let mut dispatch = None;
        if let Some(innermost) = innermost
            && tested.is_some_and(|tested| is_command(tested, innermost.header()))
        {
            let stays = block.successors().map(|next| innermost.contains(next.id())).collect();
            dispatch = Some(Dispatch { header: starts[&innermost.header()], stays });
        }
        let branch = Branch {
            selector,
            condition,
            divergence: Some(own.branch),
            join: own.join.map(|join| starts[&join]).or(inlined.next),
            depth,
            loop_test: header.zip(counter).map(|(header, counter)| LoopTest {
                header: starts[&header],
                continue_successor: counter.continue_successor,
            }),
            dispatch,
        };
        self.add_branch(last, branch, targets, on_predicate.is_some_and(CondBra::negated))
    }
}

/// Whether `value` is the command of a [`Dispatch`]: it is loaded from shared memory in `header`, after a barrier
/// there.
fn is_command(value: Value<'_>, header: BlockId) -> bool {
    let Some(load) = converted_from(value).defined_by::<Instruction>() else { return false };
    let is_in_place = |access: Access<'_>| access.space == Some(StateSpace::Shared) && access.block == header;
    let mut earlier = load.block().into_iter().flat_map(Block::ops).take_while(|op| op.id() != load.id());
    Access::of(load).is_some_and(is_in_place) && earlier.any(|op| op.cast::<Instruction>().is_some_and(is_block_wide))
}
