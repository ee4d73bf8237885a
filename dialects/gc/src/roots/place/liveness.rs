//! Where each base is live.
//!
//! The ops are first reduced to [`Step`]s, which say what bases they use and define. A use of a derived pointer or of an
//! aggregate is a use of its bases, and an op that only carries pointers uses nothing. The usual backward dataflow then runs on
//! [shared sets](super::sets). Each pass costs about a logarithm per step.
//!
//! In SSA form, what is live at the header of a loop is live throughout it. So after the first pass those sets are spread over
//! their loops (Brandner et al., "Computing Liveness Sets for SSA-Form Programs", 2011). Unless the graph is irreducible, the
//! second pass then changes nothing, however deep the loops nest.

use isogloss_ir::cfg::{NodeIndex, Table};
use isogloss_ir::interfaces::CallOp;
use isogloss_ir::{Op, OpId, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bases::{Base, Bases};
use super::sets::{Set, Sets};
use crate::attributes::Collector;
use crate::roots::Role;
use crate::roots::epochs::{Epochs, Point};
use crate::roots::survey::{Safepoint, Survey, with_nested};
use crate::types::Space;

/// What one op does with the bases that may need slots.
pub(super) struct Step {
    pub(super) point: Point,
    pub(super) safepoint: Option<Safepoint>,
    /// The bases that it needs as it starts.
    used: Vec<Base>,
    /// Those that must stay alive until it ends.
    kept: Vec<Base>,
    /// Those that its callee keeps alive.
    pub(super) callee_rooted: Vec<Base>,
    /// Those that it defines, and that are used later.
    pub(super) defined: Vec<Base>,
    /// Those whose life ends as it starts.
    pub(super) dying_before: Vec<Base>,
    /// Those whose life ends as it ends.
    pub(super) dying_after: Vec<Base>,
}

/// The steps of a block. The last is that of its terminator.
#[derive(Default)]
pub(super) struct BlockSteps {
    /// The bases of its arguments that are used.
    pub(super) arguments: Vec<Base>,
    pub(super) steps: Vec<Step>,
}

/// An operand that may be stale, because a safepoint lies between it and the definition of one of its bases.
pub(super) struct StaleOperand {
    pub(super) user: OpId,
    pub(super) position: usize,
    pub(super) point: Point,
}

pub(super) struct Liveness {
    pub(super) sets: Sets<Base>,
    pub(super) blocks: Table<NodeIndex, BlockSteps>,
    pub(super) live_in: Table<NodeIndex, Set>,
    pub(super) stale: Vec<StaleOperand>,
}

struct Scanner<'s> {
    survey: &'s Survey,
    epochs: &'s Epochs,
    bases: &'s Bases,
    collector: Collector,
    /// The bases that must be alive at some ops although those do not use them.
    preserved: FxHashMap<OpId, Vec<Base>>,
    stale: Vec<StaleOperand>,
}

impl Liveness {
    pub(super) fn new(body: Region<'_>, survey: &Survey, epochs: &Epochs, bases: &Bases, collector: Collector) -> Self {
        let mut scanner =
            Scanner { survey, epochs, bases, collector, preserved: FxHashMap::default(), stale: Vec::new() };
        scanner.find_preserved(body);
        let blocks = epochs.cfg.nodes().map(|node| scanner.scan_block(body, node)).collect();
        let live_in = epochs.cfg.node_table(Set::EMPTY);
        let mut liveness = Self { sets: Sets::new(bases.data.len()), blocks, live_in, stale: scanner.stale };
        liveness.solve(epochs, bases);
        for node in epochs.cfg.nodes() {
            liveness.find_deaths(node, epochs);
        }
        liveness
    }

    fn live_out(&mut self, node: NodeIndex, epochs: &Epochs) -> Set {
        let mut live = Set::EMPTY;
        for successor in epochs.cfg.successors(node) {
            live = self.sets.union(live, self.live_in[successor]);
        }
        live
    }

    fn solve(&mut self, epochs: &Epochs, bases: &Bases) {
        let mut defined = epochs.cfg.node_table(Set::EMPTY);
        let mut exposed = epochs.cfg.node_table(Set::EMPTY);
        for (node, block) in self.blocks.iter() {
            // What never leaves its block is in no set, which keeps long blocks cheap.
            for step in &block.steps {
                for &base in step.used.iter().chain(&step.kept).chain(&step.callee_rooted) {
                    let home = bases.data[base].node;
                    if home != node && !self.sets.contains(exposed[node], base) {
                        exposed[node] = self.sets.with(exposed[node], base);
                        defined[home] = self.sets.with(defined[home], base);
                    }
                }
            }
        }
        let mut is_outdated = epochs.cfg.node_table(true);
        let mut is_first_pass = true;
        let mut must_repeat = true;
        while std::mem::take(&mut must_repeat) {
            for node in epochs.cfg.nodes().rev() {
                if !std::mem::take(&mut is_outdated[node]) {
                    continue;
                }
                let live_out = self.live_out(node, epochs);
                let passing = self.sets.difference(live_out, defined[node]);
                let live_in = self.sets.union(passing, exposed[node]);
                if std::mem::replace(&mut self.live_in[node], live_in) != live_in {
                    for predecessor in epochs.cfg.predecessors(node) {
                        is_outdated[predecessor] = true;
                        must_repeat |= predecessor >= node;
                    }
                }
            }
            if std::mem::take(&mut is_first_pass) && must_repeat {
                self.spread_over_loops(epochs);
                is_outdated = epochs.cfg.node_table(true);
            }
        }
    }

    /// Makes what is live at the header of each loop live in all its blocks. A header comes before those.
    fn spread_over_loops(&mut self, epochs: &Epochs) {
        for (node, &header) in epochs.enclosing_headers.iter() {
            if let Some(header) = header {
                self.live_in[node] = self.sets.union(self.live_in[node], self.live_in[header]);
            }
        }
    }

    /// Goes backward through the block. The first use of a base that is met is its last, unless it lives on after the block.
    fn find_deaths(&mut self, node: NodeIndex, epochs: &Epochs) {
        let live_out = self.live_out(node, epochs);
        let (sets, block) = (&self.sets, &mut self.blocks[node]);
        let mut used_later = FxHashSet::default();
        for step in block.steps.iter_mut().rev() {
            step.defined.retain(|&base| used_later.contains(&base) || sets.contains(live_out, base));
            let mut is_last_use = |base: &Base| !sets.contains(live_out, *base) && used_later.insert(*base);
            step.dying_after = step.kept.iter().chain(&step.callee_rooted).copied().filter(&mut is_last_use).collect();
            step.dying_before = step.used.iter().copied().filter(&mut is_last_use).collect();
        }
        block.arguments.retain(|&base| used_later.contains(&base) || sets.contains(live_out, base));
    }
}

impl Scanner<'_> {
    fn local_bases(&self, value: Value<'_>) -> impl Iterator<Item = Base> {
        self.bases.of(value.id()).iter().copied().filter(|&base| self.bases.is_local(base))
    }

    fn defined_bases(&self, value: Value<'_>) -> impl Iterator<Item = Base> {
        let id = value.id();
        self.local_bases(value).filter(move |&base| self.bases.data[base].value == Some(id))
    }

    /// Finds the ops at which preserves and callee-rooted parameters keep bases alive. It is enough to do so wherever
    /// their extent leaves a block or ends.
    fn find_preserved(&mut self, body: Region<'_>) {
        let (ir, cfg, flow) = (body.ir(), &self.epochs.cfg, &self.survey.flow);
        let mut parameters = Vec::new();
        for parameter in body.entry().into_iter().flat_map(|entry| entry.arguments()) {
            if Space::of_any(parameter.ty()) == Some(Space::CalleeRooted) {
                parameters.extend(self.local_bases(parameter));
            }
        }
        for block in cfg.nodes().map(|node| ir.block(cfg.block(node))) {
            if let Some(last) = block.last_op().filter(|_| !parameters.is_empty()) {
                self.preserved.entry(last.id()).or_default().extend(&parameters);
            }
            for op in block.ops() {
                let bases: Vec<Base> = op.operands().flat_map(|operand| self.local_bases(operand)).collect();
                if !bases.is_empty() && flow.role(op) == Role::PreserveBegin {
                    for last in self.last_ops_of_preserve(op) {
                        self.preserved.entry(last).or_default().extend(&bases);
                    }
                }
            }
        }
    }

    /// The last op of each block that the preserve `begin` covers. It covers what it dominates and leads to without passing
    /// an end, and so also the paths that throw.
    fn last_ops_of_preserve(&self, begin: Op<'_>) -> Vec<OpId> {
        let (epochs, ir) = (self.epochs, begin.ir());
        let home = epochs.point(begin.id()).expect("the op is in a reachable block").node;
        let mut first_ends: FxHashMap<NodeIndex, Point> = FxHashMap::default();
        for end in begin.results().flat_map(Value::users).filter(|&op| self.survey.flow.role(op) == Role::PreserveEnd) {
            if let Some(point) = epochs.point(end.id()) {
                let first = first_ends.entry(point.node).or_insert(point);
                if point.position < first.position {
                    *first = point;
                }
            }
        }
        let mut last_ops = Vec::new();
        let mut seen = FxHashSet::from_iter([home]);
        let mut pending = vec![home];
        while let Some(node) = pending.pop() {
            if let Some(end) = first_ends.get(&node) {
                last_ops.push(end.op);
                continue;
            }
            last_ops.extend(ir.block(epochs.cfg.block(node)).last_op().map(Op::id));
            let successors = epochs.cfg.successors(node);
            pending.extend(successors.filter(|&next| epochs.node_dominates(home, next) && seen.insert(next)));
        }
        last_ops
    }

    fn scan_block(&mut self, body: Region<'_>, node: NodeIndex) -> BlockSteps {
        let block = body.ir().block(self.epochs.cfg.block(node));
        let arguments = block.arguments().flat_map(|argument| self.defined_bases(argument)).collect();
        let mut steps = Vec::new();
        for op in block.ops() {
            let step = self.scan_op(op);
            let has_bases = !(step.used.is_empty() && step.kept.is_empty() && step.defined.is_empty());
            if has_bases || step.safepoint.is_some() || op.next().is_none() {
                steps.push(step);
            }
        }
        BlockSteps { arguments, steps }
    }

    fn scan_op(&mut self, op: Op<'_>) -> Step {
        let point = self.epochs.point(op.id()).expect("the op is in a reachable block");
        let safepoint = self.survey.safepoints.get(&op.id()).copied();
        let mut step = Step {
            point,
            safepoint,
            used: Vec::new(),
            kept: self.preserved.remove(&op.id()).unwrap_or_default(),
            callee_rooted: Vec::new(),
            defined: op.results().flat_map(|result| self.defined_bases(result)).collect(),
            dying_before: Vec::new(),
            dying_after: Vec::new(),
        };
        let is_moving = self.collector == Collector::Moving;
        // A callee that is placed for a moving collector has its own slots for the arguments that it needs.
        let passes_all = || op.cast::<CallOp>().is_some_and(|call| call.call_arguments().len() == op.operands().len());
        let keeps_operands = safepoint.is_some_and(|it| !(is_moving && it.has_known_callee && passes_all()));
        for user in with_nested(op) {
            if user.operands().all(|operand| self.bases.of(operand.id()).is_empty()) {
                continue;
            }
            // What a nested op carries is not followed further, so it counts as used.
            let role = self.survey.flow.role(user);
            if role == Role::Ignored || (user == op && role.is_carrier() && self.carries_all(op)) {
                continue;
            }
            for (position, operand) in user.operands().enumerate() {
                let bases: Vec<Base> = self.local_bases(operand).collect();
                if is_moving && bases.iter().any(|&base| self.bases.data[base].epoch != point.epoch) {
                    self.stale.push(StaleOperand { user: user.id(), position, point });
                }
                let is_callee_rooted = Space::of_any(operand.ty()) == Some(Space::CalleeRooted);
                match safepoint {
                    Some(call) if is_callee_rooted && !call.returns_twice && !is_moving => {
                        step.callee_rooted.extend(bases)
                    }
                    _ if keeps_operands => step.kept.extend(bases),
                    _ => step.used.extend(bases),
                }
            }
        }
        step
    }

    /// Whether the carrier `op` keeps its pointers collected. A cast to an untracked pointer does not, and is a use.
    fn carries_all(&self, op: Op<'_>) -> bool {
        self.survey.flow.role(op) != Role::Same || op.results().any(|result| !self.bases.of(result.id()).is_empty())
    }
}
