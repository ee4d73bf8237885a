//! Which calls are worth inlining.
//!
//! With a cost model, a call is inlined if the callee costs little more than the call does. Arguments that are constants
//! or addresses of stack slots raise the threshold, since the copy is then likely to shrink. The one call of a local
//! function is inlined whatever it costs, because the original goes. But a small function that others call is not grown
//! past the point where it can be inlined itself.

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Op, OpId};

use super::rules::{Preference, cost_of, rules_of};
use super::splice::Body;
use super::{Inline, outside_functions};
use crate::analysis::CallGraph;
use crate::memory::StackSlotOp;

/// However small the input, its size counts as this much for the limit on growth.
const LEAST_SIZE: usize = 10_000;
/// A body of no more ops than this, its return included, takes no more room than the call.
const FREE_SIZE: usize = 2;
/// A function is not grown past this cost. Back ends take more than linear time on larger ones.
const LARGEST_CALLER: usize = 20_000;
/// The most bytes of stack slots that one copy may bring, and that all may bring to one function. The slots last for all
/// of the caller's run, which may be deep in a recursion.
const LARGEST_FRAME: u64 = 512;
const LARGEST_GROWTH_OF_FRAME: u64 = 4096;

/// A function that calls are being inlined into.
pub(super) struct Caller {
    cost: usize,
    added_frame: u64,
    is_called: bool,
}

impl Caller {
    pub(super) fn new(function: Op<'_>, graph: &CallGraph) -> Self {
        let cost = outside_functions(function).map(cost_of).sum();
        Self { cost, added_frame: 0, is_called: graph.calls_of(function.id()).nth(1).is_some() }
    }
}

pub(super) struct Policy<'a> {
    pass: &'a Inline,
    graph: &'a CallGraph,
    /// How many more ops may be copied.
    budget: usize,
}

impl<'a> Policy<'a> {
    pub(super) fn new(pass: &'a Inline, graph: &'a CallGraph, root: Op<'_>) -> Self {
        Self { pass, graph, budget: root.walk().count().max(LEAST_SIZE).saturating_mul(pass.growth_limit) }
    }

    /// Whether `callee` is in no cycle of calls, or has a cost model to keep its copies small. In a large program, one
    /// cycle often takes in most functions.
    pub(super) fn allows_recursion(&self, callee: CallableOp<'_>) -> bool {
        !self.graph.is_recursive(callee.id()) || rules_of(*callee).is_some()
    }

    /// Whether to inline `call`. If so, the copy counts against the limits.
    pub(super) fn choose<'o>(
        &mut self,
        call: CallOp<'o>,
        caller: &mut Caller,
        callee: CallableOp<'o>,
        body: &Body,
    ) -> bool {
        let is_wanted = match rules_of(*callee).map(|rules| rules.preference(call, callee)) {
            None => body.size <= self.pass.size_limit || self.is_only_use(call.id(), callee.id()),
            Some(Preference::Always) => true,
            Some(preference) => self.pays(call, caller, callee, body, preference),
        };
        let size = body.size.saturating_sub(FREE_SIZE);
        if !is_wanted || size > self.budget {
            return false;
        }
        self.budget -= size;
        caller.cost += body.cost;
        caller.added_frame = caller.added_frame.saturating_add(body.frame);
        true
    }

    /// Takes back the choice of a call of `body`.
    pub(super) fn refund(&mut self, body: &Body) {
        self.budget += body.size.saturating_sub(FREE_SIZE);
    }

    fn is_only_use(&self, call: OpId, callee: OpId) -> bool {
        !self.graph.has_unknown_callers(callee) && self.graph.calls_of(callee).all(|site| site.op() == call)
    }

    fn pays(
        &self,
        call: CallOp<'_>,
        caller: &Caller,
        callee: CallableOp<'_>,
        body: &Body,
        preference: Preference,
    ) -> bool {
        if body.frame > LARGEST_FRAME || (body.frame > 0 && caller.added_frame + body.frame > LARGEST_GROWTH_OF_FRAME) {
            return false;
        }
        let (growth, threshold) = (body.cost.saturating_sub(cost_of(*call)), self.pass.threshold);
        if growth == 0 {
            return true;
        }
        if preference == Preference::Cold || caller.cost + growth > LARGEST_CALLER {
            return false;
        }
        let is_known = |op: Op<'_>| op.has_trait::<ConstantLike>() || op.is::<StackSlotOp>();
        let known_arguments = call.call_arguments().filter(|value| value.defining_op().is_some_and(is_known)).count();
        let quarters = 4 + known_arguments.min(4) + if preference == Preference::Hinted { 4 } else { 0 };
        if growth <= threshold.saturating_mul(quarters) / 4 {
            return true;
        }
        let keeps_caller_out = caller.is_called && caller.cost <= threshold;
        !keeps_caller_out && self.is_only_use(call.id(), callee.id())
    }
}
