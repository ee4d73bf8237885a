//! Traits of ops, and the three that the structure of the IR itself depends on.

use super::Op;
use crate::diagnostics::Verdict;
use crate::ensure;

/// A fact about a kind of op, with the rule that comes with it. Any crate can define one.
///
/// ```
/// use isogloss_ir::constraints::AnyType;
/// use isogloss_ir::{Context, Ir, Op, OpTrait, Verdict, ensure, op};
///
/// pub enum HasOperands {}
///
/// impl OpTrait for HasOperands {
///     fn verify(op: Op<'_>) -> Verdict {
///         ensure!(op, !op.operands().is_empty(), "needs an operand");
///         Ok(())
///     }
/// }
///
/// #[op("demo.sink", traits(HasOperands))]
/// pub struct Sink { values: Vec<Operand<AnyType>> }
///
/// let mut ir = Ir::new(&Context::new());
/// let sink = Sink::build(&mut ir.builder_at_end(), &[]);
/// assert!(ir.op(sink).has_trait::<HasOperands>());
/// assert!(ir.op(sink).check().unwrap_err().to_string().contains("'demo.sink' op needs an operand"));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a trait of ops",
    note = "an interface goes in `interfaces(..)`"
)]
pub trait OpTrait: 'static {
    /// Whether [`verify`](Self::verify) does anything. If not, no call of it is made for each op.
    #[doc(hidden)]
    const HAS_RULE: bool = true;

    /// Checks an op whose declared constraints hold.
    fn verify(_op: Op<'_>) -> Verdict {
        Ok(())
    }

    /// Checks an op once the ops directly in its regions are known to be valid.
    fn verify_regions(_op: Op<'_>) -> Verdict {
        Ok(())
    }
}

impl Op<'_> {
    /// Whether it is known to have the trait.
    #[inline]
    pub fn has_trait<T: OpTrait>(self) -> bool {
        self.name().has_trait::<T>()
    }

    /// Whether it has the trait or, not being registered, may have it.
    #[inline]
    pub fn might_have_trait<T: OpTrait>(self) -> bool {
        !self.name().is_registered() || self.has_trait::<T>()
    }
}

/// Declares traits, each with an optional rule.
macro_rules! op_traits {
    ($($(#[$doc:meta])* $name:ident $(|$op:ident| $check:block)?;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl OpTrait for $name {
            // Only a trait with a rule names its op.
            const HAS_RULE: bool = !stringify!($($op)?).is_empty();

            $(fn verify($op: Op<'_>) -> Verdict {
                $check
                Ok(())
            })?
        }
    )*};
}
pub(crate) use op_traits;

op_traits! {
    /// It ends a block, and may stand nowhere else.
    Terminator |op| { ensure!(op, op.next().is_none(), "is a terminator, so it must be the last op of its block"); };
    /// Its regions use no value from outside. Each has tables of its own, and can be handled on its own thread.
    IsolatedFromAbove;
    /// Each region has at most one block, whose ops may use each other's results in any order.
    GraphRegions |op| {
        let is_flat = op.regions().all(|region| region.blocks().nth(1).is_none());
        ensure!(op, is_flat, "allows at most one block in a graph region");
    };
    /// It is not known which of its regions are graph regions. Any that has one block is treated as one.
    UnknownRegionKinds;
}
