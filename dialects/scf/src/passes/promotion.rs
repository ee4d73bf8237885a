//! How the sequential ops carry the values of promoted stack slots.

use isogloss_ir::Registry;
use isogloss_ir::interfaces::RegionBranchOp;
use isogloss_passes::memory::{CarriesValues, Carrying};

use crate::ops::{ExecuteRegion, For, If, IndexSwitch, While, Yield};

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn CarriesValues, For>().attach::<dyn CarriesValues, While>();
    registry.attach::<dyn CarriesValues, If>().attach::<dyn CarriesValues, IndexSwitch>();
    registry.attach::<dyn CarriesValues, ExecuteRegion>();
}

impl<'a> CarriesValues<'a> for For<'a> {
    fn carrying(&self) -> Option<Carrying> {
        // The bounds and the step come first.
        Some(Carrying::Loop { initial_group: 3 })
    }
}

impl<'a> CarriesValues<'a> for While<'a> {
    fn carrying(&self) -> Option<Carrying> {
        Some(Carrying::Loop { initial_group: 0 })
    }
}

macro_rules! choices {
    ($($op:ident)*) => {$(
        impl<'a> CarriesValues<'a> for $op<'a> {
            fn carrying(&self) -> Option<Carrying> {
                // An exit of another dialect may not pass on what it is given.
                self.cast::<RegionBranchOp>()?.exits().all(|exit| exit.is::<Yield>()).then_some(Carrying::Choice)
            }
        }
    )*};
}
choices!(If IndexSwitch ExecuteRegion);
