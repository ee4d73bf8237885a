//! Checks that an `unreachable` follows each call that never returns.
//!
//! Swift's mandatory passes insert it, so raw SIL is exempt. Only the early rules demand it.

use isogloss_ir::{Diagnostics, Op, Verdict};

use crate::Typing;
use crate::attributes::{Stage, has_early_rules};
use crate::ops::{Apply, Func, Unreachable};

pub(super) fn verify(function: Func<'_>, typing: &Typing) -> Verdict {
    if !has_early_rules(*function) || Stage::at(*function) == Stage::Raw {
        return Ok(());
    }
    let mut errors = Diagnostics::new();
    for call in function.children().filter_map(Op::cast::<Apply>) {
        let never_returns = typing.is_uninhabited(call.result().ty());
        if never_returns && !call.next().is_some_and(Op::is::<Unreachable>) {
            errors.push(call.error("never returns, so an `unreachable` must follow it"));
        }
    }
    errors.into_verdict()
}
