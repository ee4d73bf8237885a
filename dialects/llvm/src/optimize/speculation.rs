//! Which divisions may run where they did not before.

use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::{Attribute, Op, Registry, Sign};
use isogloss_passes::Speculatable;

use crate::ops::{SDiv, SRem, UDiv, URem, constant_of, integer_bits};

/// Whether the divisor of `op` is a constant, no lane of which is zero, undefined or, if it is signed, -1.
fn has_harmless_divisor(op: Op<'_>, sign: Sign) -> bool {
    let Some(width) = op.operand(1).ty().element_or_self().integer_width() else { return false };
    let is_harmless = |lane: Attribute| {
        integer_bits(&lane, width).is_some_and(|bits| !(bits.is_zero() || sign == Sign::Signed && bits.is_all_ones()))
    };
    let Some(divisor) = constant_of(op.operand(1)) else { return false };
    if let Some(lanes) = divisor.get::<Array>() {
        return lanes.iter().cloned().all(is_harmless);
    }
    match divisor.get::<DenseElements>() {
        Some(lanes) => lanes.splat_value().map_or_else(|| lanes.scalars().all(is_harmless), is_harmless),
        None => is_harmless(divisor),
    }
}

macro_rules! divisions {
    ($($op:ident $sign:ident;)*) => {
        $(impl<'a> Speculatable<'a> for $op<'a> {
            fn is_speculatable(&self) -> bool {
                has_harmless_divisor(**self, Sign::$sign)
            }
        })*

        pub(super) fn register(registry: &mut Registry) {
            $(registry.attach::<dyn Speculatable, $op>();)*
        }
    };
}

divisions! {
    SDiv Signed;
    SRem Signed;
    UDiv Unsigned;
    URem Unsigned;
}
