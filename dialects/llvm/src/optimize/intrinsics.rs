//! Recognising the intrinsics that the optimiser knows, in each form that a call of one can have.

use isogloss_ir::{Op, Values};

use crate::ops::{self, CallSiteOp};

/// A call of an intrinsic.
pub(super) struct IntrinsicCall<'a> {
    /// Its name after `llvm.`, perhaps with the types that it is overloaded on.
    name: &'a str,
    pub(super) arguments: Values<'a>,
}

impl<'a> IntrinsicCall<'a> {
    /// The call that `op` is, unless it has bundles.
    pub(super) fn of(op: Op<'a>) -> Option<Self> {
        let (callee, arguments) = match op.cast::<ops::CallIntrinsic>() {
            Some(call) => (call.intrinsic(), call.arguments()),
            None => {
                let call = op.cast::<ops::Call>()?.cast::<CallSiteOp>()?;
                (call.direct_callee()?.root(), call.passed())
            }
        };
        let name = str::from_utf8(callee.as_bytes().strip_prefix(b"llvm.")?).ok()?;
        (arguments.len() == op.operands().len()).then_some(Self { name, arguments })
    }

    /// Whether it is of the intrinsic `family`, such as `memcpy`. A call of `memcpy.inline` is not.
    pub(super) fn is(&self, family: &str) -> bool {
        let Some(rest) = self.name.strip_prefix(family) else { return false };
        // The name of a type has a digit, and no word of an intrinsic's name here has one.
        let is_type = |word: &str| word.contains(|c: char| c.is_ascii_digit());
        rest.is_empty() || rest.strip_prefix('.').and_then(|types| types.split('.').next()).is_some_and(is_type)
    }
}
