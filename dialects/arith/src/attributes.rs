//! Predicates, flags and rounding modes.

use std::cmp::Ordering;

use isogloss_ir::{Rounding, Sign, enumeration, flags};

pub use crate::reduction::AtomicRmwKind;

/// Promises that an integer op does not wrap. If it does, its result is poison.
#[flags("arith.overflow")]
pub enum OverflowFlags {
    /// It may wrap.
    None = 0,
    /// It does not wrap when its operands are read as signed.
    Nsw = 1,
    /// It does not wrap when its operands are read as unsigned.
    Nuw = 2,
}

impl OverflowFlags {
    /// The promise not to wrap when the operands are read with `sign`.
    pub(crate) fn no_wrap(sign: Sign) -> Self {
        if sign == Sign::Signed { Self::NSW } else { Self::NUW }
    }
}

/// Permissions to depart from IEEE 754 in a float op.
#[flags("arith.fastmath", separator = ",")]
pub enum FastMathFlags {
    /// It is exact.
    None = 0,
    /// It may be regrouped with other ops.
    Reassoc = 1,
    /// No operand or result is a NaN.
    Nnan = 2,
    /// No operand or result is infinite.
    Ninf = 4,
    /// The sign of a zero does not matter.
    Nsz = 8,
    /// A division may multiply by the reciprocal.
    Arcp = 16,
    /// It may be fused with other ops, and round less often.
    Contract = 32,
    /// It may be approximate.
    Afn = 64,
    /// All of these.
    Fast = 127,
}

/// How a number is rounded if a float format cannot hold it exactly.
#[enumeration(i32)]
#[non_exhaustive]
pub enum RoundingMode {
    /// To the nearest value. A tie goes to the one whose last bit is zero.
    ToNearestEven,
    /// Toward negative infinity.
    Downward,
    /// Toward positive infinity.
    Upward,
    /// Toward zero.
    TowardZero,
    /// To the nearest value. A tie goes away from zero.
    ToNearestAway,
}

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Down,
            RoundingMode::Upward => Self::Up,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::ToNearestAway => Self::NearestAway,
        }
    }
}

/// The comparison that a [`CmpI`](crate::ops::CmpI) makes.
#[enumeration(i64)]
pub enum CmpIPredicate {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// Signed `<`.
    Slt,
    /// Signed `<=`.
    Sle,
    /// Signed `>`.
    Sgt,
    /// Signed `>=`.
    Sge,
    /// Unsigned `<`.
    Ult,
    /// Unsigned `<=`.
    Ule,
    /// Unsigned `>`.
    Ugt,
    /// Unsigned `>=`.
    Uge,
}

impl CmpIPredicate {
    /// How it reads its operands. For `eq` and `ne`, either way would do.
    pub fn sign(self) -> Sign {
        if matches!(self, Self::Ult | Self::Ule | Self::Ugt | Self::Uge) { Sign::Unsigned } else { Sign::Signed }
    }

    /// Whether it holds for operands that stand in this order, when read with its [`sign`](Self::sign).
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// The predicate that holds where this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
        }
    }

    /// The predicate that says the same with the operands exchanged.
    #[must_use]
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
        }
    }
}

/// The comparison that a [`CmpF`](crate::ops::CmpF) makes. Two floats are *unordered* if either is a NaN.
#[enumeration(i64)]
pub enum CmpFPredicate {
    /// It never holds.
    False,
    /// Ordered and `==`.
    Oeq,
    /// Ordered and `>`.
    Ogt,
    /// Ordered and `>=`.
    Oge,
    /// Ordered and `<`.
    Olt,
    /// Ordered and `<=`.
    Ole,
    /// Ordered and `!=`.
    One,
    /// Ordered.
    Ord,
    /// Unordered or `==`.
    Ueq,
    /// Unordered or `>`.
    Ugt,
    /// Unordered or `>=`.
    Uge,
    /// Unordered or `<`.
    Ult,
    /// Unordered or `<=`.
    Ule,
    /// Unordered or `!=`.
    Une,
    /// Unordered.
    Uno,
    /// It always holds.
    True,
}

impl CmpFPredicate {
    /// Whether it holds for operands that stand in this order; `None` if they are unordered.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        // `Ueq` and all predicates after it are true of unordered operands.
        let Some(order) = order else { return self as u8 >= Self::Ueq as u8 };
        match self {
            Self::False | Self::Uno => false,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
            Self::One | Self::Une => order.is_ne(),
            Self::Ord | Self::True => true,
        }
    }
}
