//! The patterns of `cf.switch`.

use isogloss_ir::BitInt;
use isogloss_passes::rewrite::branches::{erase_unreachable, only_incoming_edge, replace_by_jump};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use rustc_hash::FxHashSet;

use super::edges::targets;
use crate::ops::{Br, Switch};

/// The position of the default among the successors of a switch.
const DEFAULT: usize = 0;

/// The edge of an earlier switch on the same flag, which is the only way into a block.
enum EnteredBy<'a> {
    /// The case at this index, so the flag has that case's value.
    Case(Switch<'a>, usize),
    /// The default, so the flag has none of the cases' values.
    Default(Switch<'a>),
}

fn entered_by(switch: Switch<'_>) -> Option<EnteredBy<'_>> {
    let edge = only_incoming_edge(switch.block()?)?;
    let earlier = edge.op().cast::<Switch>()?;
    if earlier.flag() != switch.flag() {
        return None;
    }
    Some(match edge.position() {
        DEFAULT => EnteredBy::Default(earlier),
        position => EnteredBy::Case(earlier, position - 1),
    })
}

/// Replaces a switch by a `cf.br` if it has no cases, or if the value of its flag is known.
pub(super) fn known_flag(switch: Switch<'_>) -> Option<Rewrite> {
    if switch.case_targets().len() == 0 {
        return replace_by_jump(*switch, DEFAULT, Br::build);
    }
    let flag = match constant_of(switch.flag()).and_then(|flag| flag.as_integer()) {
        Some(constant) => constant,
        None => match entered_by(switch)? {
            EnteredBy::Case(earlier, case) => earlier.value_of(case)?,
            EnteredBy::Default(_) => return None,
        },
    };
    replace_by_jump(*switch, switch.successor_for_value(&flag), Br::build)
}

/// Removes the cases that go where the default goes, and those whose value an earlier case or switch has handled.
pub(super) fn drop_redundant_cases(switch: Switch<'_>) -> Option<Rewrite> {
    let mut handled: FxHashSet<BitInt> = FxHashSet::default();
    if let Some(EnteredBy::Default(earlier)) = entered_by(switch) {
        handled.extend(earlier.values());
    }

    let mut targets = targets(*switch).into_iter();
    let default = targets.next()?;
    let mut kept_cases = Vec::new();
    let mut dropped_blocks = Vec::new();
    for (value, target) in switch.values().zip(targets) {
        // A case that goes to the default still hides later cases for its value, so the value is noted either way.
        let is_first_for_value = handled.insert(value.clone());
        if is_first_for_value && target != default {
            kept_cases.push((value, target.block, target.arguments));
        } else {
            dropped_blocks.push(target.block);
        }
    }
    if dropped_blocks.is_empty() {
        return None;
    }

    let flag = switch.flag().id();
    Rewrite::edit(move |b, switch| {
        Switch::with_cases(b, flag, default.block, &default.arguments, kept_cases);
        b.erase_op(switch)?;
        erase_unreachable(b, dropped_blocks);
        Ok(())
    })
}
