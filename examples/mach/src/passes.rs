//! The passes of the `mach` dialect.

use isogloss::func::ops::Func;
use isogloss::passes::rewrite::{Patterns, RegionSimplification, Rewrite, Rewriter};
use isogloss::passes::{Run, pass};
use isogloss::{Op, Verdict};

use crate::frame::largest_frame;
use crate::ops::{AdjustSp, Call, Push, StoreArg};
use crate::types::bytes_of;

/// Replaces an `adjust_sp` and the `store_arg`s that follow it, just before a call, by pushes in reverse order.
fn push_arguments(call: Call<'_>) -> Option<Rewrite> {
    // Going backwards over the ops with effects, there must be some stores and then the adjustment.
    let earlier = std::iter::successors(call.previous(), |op| op.previous()).filter(|op| !op.is_effect_free());
    let mut stores: Vec<StoreArg<'_>> = earlier.clone().map_while(Op::cast).collect();
    let adjust: AdjustSp<'_> = earlier.clone().nth(stores.len())?.cast()?;

    // The stores must fill the arguments with no gap or overlap, in room that the adjustment made.
    stores.sort_by_key(|store| store.offset());
    let mut filled = 0;
    for store in &stores {
        if i64::from(store.offset()) != filled {
            return None;
        }
        filled += bytes_of(store.value());
    }
    // The pushes make their own room, so this is what remains of the adjustment.
    let padding = adjust.bytes().checked_add(call.stack())?;
    if stores.is_empty() || filled != i64::from(call.stack()) || padding > 0 {
        return None;
    }

    let values: Vec<_> = stores.iter().rev().map(|store| store.value().id()).collect();
    let replaced: Vec<_> = stores.iter().map(|store| store.id()).chain([adjust.id()]).collect();
    Rewrite::edit(move |builder, _call| {
        if padding != 0 {
            AdjustSp::build(builder, padding);
        }
        for value in values {
            Push::build(builder, value);
        }
        builder.erase_ops(&replaced)
    })
}

pass! {
    /// Turns the stores of the arguments of each call into pushes.
    pub struct PushArguments("mach-push-arguments", Op("func.func"), run_push_arguments);
    statistics {
        /// Calls whose arguments are now pushed.
        CALLS = "num-calls",
    }
}

fn run_push_arguments(_: &PushArguments, run: &mut Run<'_>) -> Verdict {
    let patterns = Patterns::new().with(push_arguments);
    let function = run.root().id();
    let rewriter = Rewriter::new(&patterns).fold(false).simplify_regions(RegionSimplification::Disabled);
    let counts = rewriter.apply(run, function)?;
    run.count(PushArguments::CALLS, counts.rewrites());
    Ok(())
}

pass! {
    /// Gives each function with a body the attribute `mach.frame_size`: the most bytes that it has on the stack.
    pub struct FrameSize("mach-frame-size", Op("func.func"), run_frame_size);
}

fn run_frame_size(_: &FrameSize, run: &mut Run<'_>) -> Verdict {
    let Some(function) = run.root().cast::<Func>() else { return Ok(()) };
    if function.body().is_empty() {
        return Ok(());
    }
    let size = largest_frame(function)?;
    let id = function.id();
    run.set_attribute(id, "mach.frame_size", size);
    Ok(())
}
