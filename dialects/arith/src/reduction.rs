//! The ways to combine two numbers in an atomic update or a reduction.

use std::cmp::Ordering::{Greater, Less};

use isogloss_ir::{Sign, Type, enumeration};
use isogloss_passes::interpreter::Datum;

use crate::evaluate::{extreme, extreme_number};

/// How an atomic update or a reduction combines the old value with a new one. Each kind but `assign` is an op of `arith`.
#[enumeration(i64)]
pub enum AtomicRmwKind {
    /// `arith.addf`
    #[keyword = "addf"]
    AddF,
    /// `arith.addi`
    #[keyword = "addi"]
    AddI,
    /// `arith.andi`
    #[keyword = "andi"]
    AndI,
    /// The new value.
    Assign,
    /// `arith.maximumf`
    #[keyword = "maximumf"]
    MaximumF,
    /// `arith.maxnumf`
    #[keyword = "maxnumf"]
    MaxNumF,
    /// `arith.maxsi`
    #[keyword = "maxs"]
    MaxS,
    /// `arith.maxui`
    #[keyword = "maxu"]
    MaxU,
    /// `arith.minimumf`
    #[keyword = "minimumf"]
    MinimumF,
    /// `arith.minnumf`
    #[keyword = "minnumf"]
    MinNumF,
    /// `arith.minsi`
    #[keyword = "mins"]
    MinS,
    /// `arith.minui`
    #[keyword = "minu"]
    MinU,
    /// `arith.mulf`
    #[keyword = "mulf"]
    MulF,
    /// `arith.muli`
    #[keyword = "muli"]
    MulI,
    /// `arith.ori`
    #[keyword = "ori"]
    OrI,
    /// `arith.xori`
    #[keyword = "xori"]
    XOrI,
}

impl AtomicRmwKind {
    /// Whether it combines values of the scalar type `ty`.
    pub fn applies_to(self, ty: Type) -> bool {
        match self {
            Self::Assign => true,
            Self::AddF | Self::MulF | Self::MaximumF | Self::MinimumF | Self::MaxNumF | Self::MinNumF => ty.is_float(),
            _ => ty.is_integer() || ty.is_index(),
        }
    }

    /// The result for two values in the interpreter; `None` if it does not apply to them.
    pub fn combine(self, old: &Datum, new: &Datum) -> Option<Datum> {
        let result = match (old, new) {
            _ if self == Self::Assign => new.clone(),
            (poison @ Datum::Poison(_), _) | (_, poison @ Datum::Poison(_)) => poison.clone(),
            (&Datum::Float(a), &Datum::Float(b)) => Datum::Float(match self {
                Self::AddF => a + b,
                Self::MulF => a * b,
                Self::MaximumF => extreme(a, b, Greater),
                Self::MinimumF => extreme(a, b, Less),
                Self::MaxNumF => extreme_number(a, b, Greater),
                Self::MinNumF => extreme_number(a, b, Less),
                _ => return None,
            }),
            (Datum::Integer(a), Datum::Integer(b)) => {
                let pick = |sign, side| if a.compare(b, sign) == side { a.clone() } else { b.clone() };
                Datum::Integer(match self {
                    Self::AddI => a.wrapping_add(b),
                    Self::MulI => a.wrapping_mul(b),
                    Self::AndI => a & b,
                    Self::OrI => a | b,
                    Self::XOrI => a ^ b,
                    Self::MaxS => pick(Sign::Signed, Greater),
                    Self::MaxU => pick(Sign::Unsigned, Greater),
                    Self::MinS => pick(Sign::Signed, Less),
                    Self::MinU => pick(Sign::Unsigned, Less),
                    _ => return None,
                })
            }
            _ => return None,
        };
        Some(result)
    }
}
