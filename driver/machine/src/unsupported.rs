//! The error for what has no machine code.

use std::fmt::Display;

use isogloss_ir::{Diagnostic, Op};

/// Why something cannot be compiled. It gets its location from the op that was being compiled.
#[derive(Debug)]
pub(crate) struct Unsupported(String);

pub(crate) type Fallible<T> = Result<T, Unsupported>;

impl Unsupported {
    /// `why` is a clause that can follow "cannot be compiled:".
    pub(crate) fn new(why: impl Display) -> Self {
        Self(why.to_string())
    }

    /// The reason for an op that has no translation at all.
    pub(crate) fn op(op: Op<'_>) -> Self {
        Self::new(match op.name().dialect() {
            "llvm" => "it is not supported",
            _ => "it is not of the llvm dialect, so --lower-to-llvm must come first",
        })
    }

    pub(crate) fn at(self, op: Op<'_>) -> Diagnostic {
        op.error(format_args!("cannot be compiled: {}", self.0))
    }
}

/// Returns an [`Unsupported`] with a formatted reason.
macro_rules! refuse {
    ($($why:tt)*) => { return Err($crate::unsupported::Unsupported::new(format_args!($($why)*))) };
}

pub(crate) use refuse;
