//! Under the early rules, nothing follows a call that never returns, once the mandatory passes have run.

use isogloss_ir::{Diagnostics, Op, Verdict};

use crate::Typing;
use crate::attributes::{Stage, has_early_rules};
use crate::ops::{Apply, Func, Unreachable};

pub(super) fn verify(function: Func<'_>, typing: &Typing) -> Verdict {
    if !has_early_rules(*function) || Stage::at(*function) == Stage::Raw {
        return Ok(());
    }
    let calls = function.children().filter_map(Op::cast::<Apply>);
    let faulty = calls
        .filter(|call| typing.is_uninhabited(call.result().ty()) && !call.next().is_some_and(Op::is::<Unreachable>));
    Diagnostics::from_iter(faulty.map(|call| call.error("never returns, so an `unreachable` must follow it")))
        .into_verdict()
}
