//! Running the ops.

/// Implements `Interpret` for these ops by one function.
macro_rules! interpret_by {
    ($function:ident: $($view:ident)*) => {$(
        impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                $function(**self, machine)
            }
        }
    )*};
}

mod memory;
mod print;
mod values;

use isogloss_ir::types::VectorType;
use isogloss_ir::{Op, Registry, Type, Value};
use isogloss_passes::interpreter::{Datum, Interpret};

use crate::ops::*;
use crate::semantics::rearranging_ops;

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($view:ident)*) => {$(registry.attach::<dyn Interpret, $view>();)*};
    }
    rearranging_ops!(attach);
    attach! {
        BitCast CompressStore ConstantMask Contract CreateMask ExpandLoad Fma Gather Load Mask MaskedLoad MaskedStore
        MultiReduction OuterProduct Print Reduction Scan Scatter Step Store TransferRead TransferWrite VScale Yield
    }
}

/// The mask of the `vector.mask` around `op`.
fn outer_mask(op: Op<'_>) -> Option<Value<'_>> {
    Mask::of(op).map(Mask::mask)
}

/// The value of the type `ty` with these elements. A scalar has one.
fn value_of(ty: Type, mut elements: Vec<Datum>) -> Datum {
    if ty.is::<VectorType>() { Datum::vector(elements) } else { elements.swap_remove(0) }
}
