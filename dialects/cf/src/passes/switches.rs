//! The patterns of `cf.switch`.

use isogloss_ir::BitInt;
use isogloss_passes::rewrite::{Rewrite, constant_of};
use rustc_hash::FxHashSet;

use super::edges::{always_take, erase_stranded, only_edge, targets};
use crate::ops::Switch;

/// The switch on the same flag that alone leads to this one, and the position of that successor.
fn earlier_switch(switch: Switch<'_>) -> Option<(Switch<'_>, usize)> {
    let edge = only_edge(switch.block()?)?;
    let earlier = edge.op().cast::<Switch>()?;
    (earlier.flag() == switch.flag()).then_some((earlier, edge.position()))
}

/// A switch is a plain branch if it has no cases, its flag is a constant, or a case for that flag has just been taken.
pub(super) fn known_flag(switch: Switch<'_>) -> Option<Rewrite> {
    if switch.case_targets().len() == 0 {
        return always_take(*switch, 0);
    }
    let taken = || earlier_switch(switch).and_then(|(earlier, position)| earlier.value_of(position.checked_sub(1)?));
    let flag = constant_of(switch.flag()).and_then(|flag| flag.as_integer()).or_else(taken)?;
    always_take(*switch, switch.position_for(&flag))
}

/// A case is needless if it goes where the default goes, or if an earlier case or switch has caught its value.
pub(super) fn drop_needless_cases(switch: Switch<'_>) -> Option<Rewrite> {
    let fell_through = earlier_switch(switch).filter(|&(_, position)| position == 0);
    let mut caught: FxHashSet<BitInt> = fell_through.into_iter().flat_map(|(earlier, _)| earlier.values()).collect();
    let mut all = targets(*switch).into_iter();
    let default = all.next()?;
    let cases = switch.values().zip(all);
    let (kept, dropped): (Vec<_>, Vec<_>) =
        cases.partition(|(value, target)| caught.insert(value.clone()) && *target != default);
    if dropped.is_empty() {
        return None;
    }
    let flag = switch.flag().id();
    Rewrite::edit(move |b, switch| {
        let cases = kept.into_iter().map(|(value, (block, passed))| (value, block, passed));
        Switch::with_cases(b, flag, default.0, &default.1, cases);
        b.erase_op(switch)?;
        erase_stranded(b, dropped.into_iter().map(|(_, (block, _))| block).collect());
        Ok(())
    })
}
