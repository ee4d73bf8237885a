//! Recognising the intrinsics that the optimiser knows, in each form that a call of one can have.

use isogloss_ir::{BitInt, Builder, Op, OpDef, OpState, ValueId, Values};

use super::constants::build_integer;
use crate::ops::{self, CallSiteOp};

/// A call of an intrinsic, or the op that stands for one. The arguments of such an op lack those that are properties.
pub(super) struct IntrinsicCall<'a> {
    /// Its name after `llvm.`, perhaps with the types that it is overloaded on.
    name: &'a str,
    pub(super) arguments: Values<'a>,
}

impl<'a> IntrinsicCall<'a> {
    /// The call that `op` is, unless it has bundles or is an invoke.
    pub(super) fn of(op: Op<'a>) -> Option<Self> {
        let name = Self::name_of(op).filter(|_| op.successors().len() == 0)?;
        op.attribute("op_bundle_tags").is_none().then(|| Self { name, arguments: op.operands() })
    }

    /// The name after `llvm.` of the intrinsic that `op` calls.
    pub(super) fn name_of(op: Op<'a>) -> Option<&'a str> {
        if let Some(intrinsic) = op.cast::<ops::Intrinsic>() {
            return intrinsic.llvm_name().strip_prefix("llvm.");
        }
        let callee = match op.cast::<ops::CallIntrinsic>() {
            Some(call) => call.intrinsic(),
            None => op.cast::<CallSiteOp>()?.direct_callee()?.root(),
        };
        str::from_utf8(callee.as_bytes().strip_prefix(b"llvm.")?).ok()
    }

    /// Whether it is of the intrinsic `family`, such as `memcpy`. A call of `memcpy.inline` is not.
    pub(super) fn is(&self, family: &str) -> bool {
        let Some(rest) = self.name.strip_prefix(family) else { return false };
        // The name of a type has a digit, and no word of an intrinsic's name here has one.
        let is_type = |word: &str| word.contains(|c: char| c.is_ascii_digit());
        rest.is_empty() || rest.strip_prefix('.').and_then(|types| types.split('.').next()).is_some_and(is_type)
    }
}

/// Builds a copy of `size` bytes between two addresses in address space 0.
pub(super) fn build_memcpy(b: &mut Builder<'_>, target: ValueId, source: ValueId, size: u64) {
    let size = build_integer(b, BitInt::from_u128(64, size.into()));
    let mut copy = OpState::new(ops::Memcpy::op_name());
    copy.add_operands([target, source, size]).set_property("isVolatile", false);
    b.insert(copy);
}
