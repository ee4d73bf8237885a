//! What a dialect tells the inliner.

use std::fmt;

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::{BlockId, Builder, EditError, Ir, Op, OpId, ValueId};

use crate::memory::Environment;

/// Builds a branch to a block, with arguments.
pub type Jump = fn(&mut Builder<'_>, BlockId, &[ValueId]) -> OpId;

/// Lets the inliner copy the ops of a dialect. The dialect offers it by
/// [`Registry::provide`](isogloss_ir::Registry::provide); a function that holds an op of a dialect without one, or an
/// unregistered op, is not inlined.
///
/// The operands of a function's [`ReturnLike`](isogloss_ir::traits::ReturnLike) terminators become the results of the
/// call. A call or function with the attribute `no_inline` is left alone.
#[derive(Clone, Copy)]
pub struct Inlining {
    allows: fn(Op<'_>) -> bool,
    jump: Option<Jump>,
    rules: Option<&'static dyn InliningRules>,
    placement: Option<Placement>,
}

type Placement = for<'a> fn(CallOp<'a>, CallableOp<'a>) -> bool;

impl Inlining {
    /// All its ops may be copied into another function, and all its calls and functions may be inlined.
    pub fn all() -> Self {
        Self::only(|_| true)
    }

    /// The same for those of its ops, calls and functions that `allows` picks.
    pub fn only(allows: fn(Op<'_>) -> bool) -> Self {
        Self { allows, jump: None, rules: None, placement: None }
    }

    /// Sets how to build a branch to a block, with arguments. A function of several blocks is inlined only if the dialect
    /// of its returns or of one of its branches has this.
    #[must_use]
    pub fn with_jump(self, jump: fn(&mut Builder<'_>, BlockId, &[ValueId]) -> OpId) -> Self {
        Self { jump: Some(jump), ..self }
    }

    /// Sets finer rules. The dialect's functions are then inlined by their cost.
    #[must_use]
    pub fn with_rules(self, rules: &'static dyn InliningRules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Sets a test of whether the dialect's ops in a function would still be valid in the place of a call. It is asked
    /// only about functions that hold such an op.
    #[must_use]
    pub fn with_placement(self, fits: for<'a> fn(CallOp<'a>, CallableOp<'a>) -> bool) -> Self {
        Self { placement: Some(fits), ..self }
    }

    /// How the dialect of `op` builds a branch, if it has [said](Self::with_jump).
    pub fn jump_of(op: Op<'_>) -> Option<Jump> {
        service_of(op)?.jump
    }
}

impl fmt::Debug for Inlining {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inlining").finish_non_exhaustive()
    }
}

/// How much a call is wanted inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preference {
    /// It seldom runs, so it is inlined only if that takes no more room.
    Cold,
    /// The threshold decides.
    Normal,
    /// The threshold is doubled.
    Hinted,
    /// It is inlined whatever that costs, within the limit on all growth.
    Always,
}

/// A copy of a function's body that is about to take the place of a call.
#[derive(Debug)]
#[non_exhaustive]
pub struct InlinedCopy<'e> {
    /// The call. If it is a terminator, [`InliningRules::adapt_call`] must put an op in its place that is none.
    pub call: OpId,
    /// The function that holds it.
    pub caller: OpId,
    /// The function that it calls.
    pub callee: OpId,
    /// The blocks of the copy, the entry first. They still end with returns. Any that are split off must be added.
    pub blocks: Vec<BlockId>,
    /// What the parameters will be replaced by.
    pub arguments: Vec<ValueId>,
    /// What holds in the caller.
    pub environment: &'e Environment,
}

/// A cost model for inlining, and what a dialect needs besides copying ops. Each method is asked of the dialect of the
/// op that it names first.
pub trait InliningRules: Send + Sync {
    /// About how many instructions `op` takes, without the ops in it. An op of a dialect without rules takes one.
    fn cost(&self, _op: Op<'_>) -> usize {
        1
    }

    /// How much `callee` is wanted in the place of `call`.
    fn preference<'a>(&self, _call: CallOp<'a>, _callee: CallableOp<'a>) -> Preference {
        Preference::Normal
    }

    /// Whether a function that calls `function` must keep a frame of its own, as one that calls `setjmp` must.
    fn pins_callers(&self, _function: Op<'_>) -> bool {
        false
    }

    /// Whether `call`, which is in `caller`, may be replaced by the body of `callee`.
    fn accepts<'a>(&self, call: CallOp<'a>, _caller: Op<'a>, _callee: CallableOp<'a>) -> bool {
        call.successors().len() == 0
    }

    /// Changes `op`, which has been copied for `call`, to suit its new place. It may erase an op without results.
    fn adapt_op(&self, _ir: &mut Ir, _op: OpId, _call: OpId) -> Result<(), EditError> {
        Ok(())
    }

    /// Does what the call of `copy` did besides running the body, once each op has been adapted.
    fn adapt_call(&self, _ir: &mut Ir, _copy: &mut InlinedCopy<'_>) -> Result<(), EditError> {
        Ok(())
    }
}

fn service_of(op: Op<'_>) -> Option<&Inlining> {
    op.context().dialect(op.name().dialect()).filter(|_| op.name().is_registered())?.service()
}

pub(super) fn rules_of(op: Op<'_>) -> Option<&'static dyn InliningRules> {
    service_of(op)?.rules
}

/// About how many instructions `op` takes.
pub(crate) fn cost_of(op: Op<'_>) -> usize {
    rules_of(op).map_or(1, |rules| rules.cost(op))
}

/// Whether the dialect of `op` lets the inliner handle it. The builtin cast has no dialect to speak for it.
pub(crate) fn is_allowed(op: Op<'_>) -> bool {
    service_of(op).is_some_and(|rules| (rules.allows)(op)) || op.is::<UnrealizedConversionCast>()
}

/// Whether the dialect of `op` has a say on inlining, and says no.
pub(crate) fn is_refused(op: Op<'_>) -> bool {
    service_of(op).is_some_and(|rules| !(rules.allows)(op))
}

/// Whether the dialect of `op` has a [test](Inlining::with_placement) of where its ops may go.
pub(super) fn has_placement(op: Op<'_>) -> bool {
    service_of(op).is_some_and(|rules| rules.placement.is_some())
}

/// Whether the ops of `callee` pass the tests of their dialects for the place of `call`.
pub(super) fn can_be_placed<'a>(call: CallOp<'a>, callee: CallableOp<'a>) -> bool {
    call.context().dialects().all(|dialect| {
        let Some(fits) = dialect.service::<Inlining>().and_then(|rules| rules.placement) else { return true };
        callee.walk().all(|op| op.name().dialect() != dialect.name()) || fits(call, callee)
    })
}
