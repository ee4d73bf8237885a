//! Which divisions may run where they did not before.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Attribute, Op, Registry, Sign};
use isogloss_passes::Speculatable;
use isogloss_passes::rewrite::constant_of;

use crate::ops::{CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, RemSI, RemUI};

/// The bits of an `index` that are looked at. A target may drop the others.
const INDEX_BITS: u32 = 32;

/// Whether the divisor of `op` is a constant, no lane of which is zero or, if the quotient `can_overflow`, -1.
fn has_harmless_divisor(op: Op<'_>, can_overflow: bool) -> bool {
    let is_index = op.operand(1).ty().element_or_self().is_index();
    let is_harmless = |lane: Attribute| {
        let bits = lane.as_integer().map(|bits| if is_index { bits.resize(INDEX_BITS, Sign::Signed) } else { bits });
        bits.is_some_and(|bits| !(bits.is_zero() || can_overflow && bits.is_all_ones()))
    };
    let Some(divisor) = constant_of(op.operand(1)) else { return false };
    match divisor.get::<DenseElements>() {
        Some(lanes) => lanes.splat_value().map_or_else(|| lanes.scalars().all(is_harmless), is_harmless),
        None => is_harmless(divisor),
    }
}

macro_rules! divisions {
    ($($op:ident can_overflow = $can_overflow:literal;)*) => {
        $(impl<'a> Speculatable<'a> for $op<'a> {
            fn is_speculatable(&self) -> bool {
                has_harmless_divisor(**self, $can_overflow)
            }
        })*

        pub(super) fn register(registry: &mut Registry) {
            $(registry.attach::<dyn Speculatable, $op>();)*
        }
    };
}

divisions! {
    CeilDivSI can_overflow = true;
    CeilDivUI can_overflow = false;
    DivSI can_overflow = true;
    DivUI can_overflow = false;
    FloorDivSI can_overflow = true;
    // In this dialect the remainder by -1 is always 0.
    RemSI can_overflow = false;
    RemUI can_overflow = false;
}
