//! The ops of the `index` dialect.

use isogloss_ir::constraints::{AnyInteger, I1, Index, Or as Either};
use isogloss_ir::define::IndexNumber;
use isogloss_ir::traits::{Commutative, ConstantLike, Mergeable, NoEffects, Pure};
use isogloss_ir::{Op, ResultNames, Verdict, ensure, op};
use isogloss_passes::interpreter::Interpret;
use isogloss_passes::rewrite::Fold;

use crate::attributes::Predicate;

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $view:ident = $name:tt, traits($($traits:ident),*);)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Mergeable, $($traits),*), interfaces(Fold, Interpret), syntax = "$lhs `,` $rhs attr-dict")]
        pub struct $view {
            lhs: Operand<Index>,
            rhs: Operand<Index>,
            result: Output<Index>,
        }
    )*};
}

binary_ops! {
    /// Wrapping addition.
    Add = "index.add", traits(Pure, Commutative);
    /// Wrapping subtraction.
    Sub = "index.sub", traits(Pure);
    /// Wrapping multiplication.
    Mul = "index.mul", traits(Pure, Commutative);
    /// Signed division, rounded toward zero. It is undefined for a divisor of zero, and if the quotient does not fit.
    DivS = "index.divs", traits(NoEffects);
    /// Unsigned division, rounded down. It is undefined for a divisor of zero.
    DivU = "index.divu", traits(NoEffects);
    /// Signed division, rounded up. It is undefined where `index.divs` is.
    CeilDivS = "index.ceildivs", traits(NoEffects);
    /// Unsigned division, rounded up. It is undefined for a divisor of zero.
    CeilDivU = "index.ceildivu", traits(NoEffects);
    /// Signed division, rounded down. It is undefined where `index.divs` is.
    FloorDivS = "index.floordivs", traits(NoEffects);
    /// The remainder of `index.divs`, which has the sign of `lhs`. It is undefined where that is.
    RemS = "index.rems", traits(NoEffects);
    /// The remainder of `index.divu`. It is undefined for a divisor of zero.
    RemU = "index.remu", traits(NoEffects);
    /// The greater of two signed numbers.
    MaxS = "index.maxs", traits(Pure, Commutative);
    /// The greater of two unsigned numbers.
    MaxU = "index.maxu", traits(Pure, Commutative);
    /// The lesser of two signed numbers.
    MinS = "index.mins", traits(Pure, Commutative);
    /// The lesser of two unsigned numbers.
    MinU = "index.minu", traits(Pure, Commutative);
    /// Shifts left, and fills with zeros. It is poison unless `rhs` is less than the width.
    Shl = "index.shl", traits(Pure);
    /// Shifts right, and fills with the sign. It is poison unless `rhs` is less than the width.
    ShrS = "index.shrs", traits(Pure);
    /// Shifts right, and fills with zeros. It is poison unless `rhs` is less than the width.
    ShrU = "index.shru", traits(Pure);
    /// Bitwise and.
    And = "index.and", traits(Pure, Commutative);
    /// Bitwise or.
    Or = "index.or", traits(Pure, Commutative);
    /// Bitwise exclusive or.
    XOr = "index.xor", traits(Pure, Commutative);
}

macro_rules! casts {
    ($($(#[$doc:meta])* $view:ident = $name:tt;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Mergeable, Pure),
            interfaces(Fold, Interpret),
            syntax = "$input attr-dict `:` type($input) `to` type($result)",
            verify = verify_cast
        )]
        pub struct $view {
            input: Operand<Either<AnyInteger, Index>>,
            result: Output<Either<AnyInteger, Index>>,
        }
    )*};
}

casts! {
    /// Converts an integer to an `index`, or back. It extends the sign, or drops the high bits.
    CastS = "index.casts";
    /// Converts an integer to an `index`, or back. It extends with zeros, or drops the high bits.
    CastU = "index.castu";
}

fn verify_cast(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    ensure!(op, from.is_index() != to.is_index(), "must have 'index' on just one side, but casts '{from}' to '{to}'");
    Ok(())
}

/// Compares two indices.
///
/// ```mlir
/// %is_inside = index.cmp ult(%i, %size)
/// ```
#[op(
    "index.cmp",
    traits(Mergeable, Pure),
    interfaces(Fold, Interpret),
    syntax = "$predicate `(` $lhs `,` $rhs `)` attr-dict"
)]
pub struct Cmp {
    #[name = "pred"]
    predicate: Property<Predicate>,
    lhs: Operand<Index>,
    rhs: Operand<Index>,
    result: Output<I1>,
}

/// The number of bits in an `index` on the target.
#[op("index.sizeof", traits(Mergeable, Pure), interfaces(Interpret), syntax = "attr-dict")]
pub struct SizeOf {
    result: Output<Index>,
}

/// A number. A target with 32 bits in an `index` takes the low ones.
#[op(
    "index.constant",
    traits(Mergeable, ConstantLike, Pure),
    interfaces(Interpret),
    syntax = "attr-dict $value",
    names = |op: Constant<'_>, names: &mut ResultNames<'_>| names.suggest(op.result(), &format!("idx{}", op.value()))
)]
pub struct Constant {
    #[takes(i64)]
    value: Property<IndexNumber>,
    result: Output<Index>,
}

/// `true` or `false`, which is what an `index.cmp` folds to.
#[op(
    "index.bool.constant",
    traits(Mergeable, ConstantLike, Pure),
    interfaces(Interpret),
    syntax = "attr-dict $value",
    names = |op: BoolConstant<'_>, names: &mut ResultNames<'_>| {
        names.suggest(op.result(), if op.value() { "true" } else { "false" })
    }
)]
pub struct BoolConstant {
    value: Property<bool>,
    result: Output<I1>,
}
