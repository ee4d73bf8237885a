//! The traits that the core and generic passes ask about. A crate adds its own through [`OpTrait`].

use std::marker::PhantomData;

pub use crate::definitions::symbols::{Symbol, SymbolTable};
use crate::definitions::{OpDef, OpName};
use crate::diagnostics::Verdict;
use crate::ensure;
use crate::ir::traits::op_traits;
pub use crate::ir::traits::{GraphRegions, IsolatedFromAbove, Terminator, UnknownRegionKinds};
use crate::ir::{Op, OpTrait};
use crate::support::separated;

op_traits! {
    /// It is a terminator that hands its operands to the op around it, or to that op's caller.
    ReturnLike;
    /// A region of one block needs no terminator.
    NoTerminator;
    /// The entry blocks of its regions take no arguments.
    NoRegionArguments |op| {
        let takes_none = op.regions().filter_map(|region| region.entry()).all(|entry| entry.arguments().is_empty());
        ensure!(op, takes_none, "does not allow its regions to take arguments");
    };
    /// It has no effect and is defined for all operands, so it may be removed, merged, or run where it was not.
    Pure;
    /// It has no effect, but may be undefined for some operands, as a division is.
    NoEffects;
    /// It has the effects of the ops in its regions, and no others but those that it declares.
    RecursiveEffects;
    /// It takes nothing and gives one value that is known at compile time.
    ConstantLike;
    /// Two like ops in different blocks may become one, with any operand then coming through a block argument. A branch may
    /// also be given other successors, which may be the same block twice, and more to pass to them.
    ///
    /// An op must not have it if it has an identity, as a stack slot does; if an operand must be a constant; or if it matters
    /// which threads reach it together. Nor may an op that makes a choice which all its users must see: jump threading
    /// folds a copy of it to find the way out of a block, and the copy may then choose otherwise.
    Mergeable;
    /// A value that is defined directly in one of its regions is a *symbol* for the affine maps in that region: it does
    /// not change from one iteration to the next of the loops there. Functions have it.
    AffineScope;
    /// The order of its operands does not matter.
    Commutative;
    /// All its operands and results have one type. A declaration infers types from it.
    SameType |op| {
        let Some(first) = op.result_types().next().or_else(|| op.operand_types().next()) else { return Ok(()) };
        if op.operand_types().any(|ty| ty != first) || op.result_types().any(|ty| ty != first) {
            let types: Vec<_> = op.operand_types().chain(op.result_types()).collect();
            op.check_same_type("all operands and results", &types)?;
        }
    };
}

/// It stands directly in an op of the kind `P`, or of one of the kinds in the tuple `P`.
#[derive(Debug)]
pub struct HasParent<P>(PhantomData<P>);

mod sealed {
    pub trait Sealed {}
}

/// One kind of op, or a tuple of them. It cannot be implemented for other types.
pub trait OpSet: sealed::Sealed + 'static {
    /// Their names.
    fn op_names() -> impl Iterator<Item = OpName> + Clone;
}

impl<O: OpDef<'static>> sealed::Sealed for O {}

impl<O: OpDef<'static> + 'static> OpSet for O {
    fn op_names() -> impl Iterator<Item = OpName> + Clone {
        std::iter::once(O::op_name())
    }
}

macro_rules! op_sets {
    ($(($($member:ident),*))*) => {$(
        impl<$($member: OpSet),*> sealed::Sealed for ($($member,)*) {}

        impl<$($member: OpSet),*> OpSet for ($($member,)*) {
            fn op_names() -> impl Iterator<Item = OpName> + Clone {
                std::iter::empty()$(.chain($member::op_names()))*
            }
        }
    )*};
}
op_sets!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

impl<P: OpSet> OpTrait for HasParent<P> {
    fn verify(op: Op<'_>) -> Verdict {
        // A detached op may yet be put in the right place.
        // Names are compared as text, since the parent may be carried as an unknown variant of its op.
        let fits =
            op.parent().is_none_or(|parent| P::op_names().any(|name| name.identifier() == parent.name().identifier()));
        ensure!(op, fits, "must stand directly in '{}'", separated(P::op_names(), "' or '"));
        Ok(())
    }
}
