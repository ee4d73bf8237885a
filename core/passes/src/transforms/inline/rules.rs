//! What a dialect tells the inliner.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::{BlockId, Builder, Op, OpId, ValueId};

/// Builds a branch to a block, with arguments.
pub type Jump = fn(&mut Builder<'_>, BlockId, &[ValueId]) -> OpId;

/// Lets the inliner copy the ops of a dialect. The dialect offers it by
/// [`Registry::provide`](isogloss_ir::Registry::provide); a function that holds an op of a dialect without one, or an
/// unregistered op, is not inlined.
///
/// The operands of a function's [`ReturnLike`](isogloss_ir::traits::ReturnLike) terminators become the results of the
/// call. A call or function with the attribute `no_inline` is left alone.
#[derive(Clone, Copy, Debug)]
pub struct Inlining {
    allows: fn(Op<'_>) -> bool,
    jump: Option<Jump>,
}

impl Inlining {
    /// All its ops may be copied into another function, and all its calls and functions may be inlined.
    pub fn all() -> Self {
        Self::only(|_| true)
    }

    /// The same for those of its ops, calls and functions that `allows` picks.
    pub fn only(allows: fn(Op<'_>) -> bool) -> Self {
        Self { allows, jump: None }
    }

    /// Sets how to build a branch to a block, with arguments. A function of several blocks is inlined only if the dialect
    /// of its returns or of one of its branches has this.
    #[must_use]
    pub fn with_jump(self, jump: fn(&mut Builder<'_>, BlockId, &[ValueId]) -> OpId) -> Self {
        Self { jump: Some(jump), ..self }
    }

    /// How the dialect of `op` builds a branch, if it has [said](Self::with_jump).
    pub fn jump_of(op: Op<'_>) -> Option<Jump> {
        rules_of(op)?.jump
    }
}

fn rules_of(op: Op<'_>) -> Option<&Inlining> {
    op.context().dialect(op.name().dialect()).filter(|_| op.name().is_registered())?.service()
}

/// Whether the dialect of `op` lets the inliner handle it. The builtin cast has no dialect to speak for it.
pub(crate) fn is_allowed(op: Op<'_>) -> bool {
    rules_of(op).is_some_and(|rules| (rules.allows)(op)) || op.is::<UnrealizedConversionCast>()
}
