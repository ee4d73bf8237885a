//! The predicates of comparisons.

use isogloss_ir::{BitInt, Sign, enumeration};

/// The comparison that an `index.cmp` makes.
#[enumeration("index.cmp_predicate", spaced)]
pub enum Predicate {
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

impl Predicate {
    /// Whether it holds for two integers of one width.
    pub fn holds(self, lhs: &BitInt, rhs: &BitInt) -> bool {
        let is_unsigned = matches!(self, Self::Ult | Self::Ule | Self::Ugt | Self::Uge);
        let order = lhs.compare(rhs, if is_unsigned { Sign::Unsigned } else { Sign::Signed });
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}
