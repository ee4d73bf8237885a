//! Which ops are loops, for the passes that move code out of them.

use isogloss_ir::Registry;
use isogloss_passes::LoopLike;

use crate::ops::{For, Forall, Parallel, While};

impl<'a> LoopLike<'a> for For<'a> {}
impl<'a> LoopLike<'a> for Forall<'a> {}
impl<'a> LoopLike<'a> for Parallel<'a> {}
impl<'a> LoopLike<'a> for While<'a> {}

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn LoopLike, For>().attach::<dyn LoopLike, Forall>();
    registry.attach::<dyn LoopLike, Parallel>().attach::<dyn LoopLike, While>();
}
