//! Looking at an op as one of a kind, or through an interface.

use super::Op;

/// A view that stands for one op.
pub trait AsOp<'a> {
    /// The untyped view.
    fn op(&self) -> Op<'a>;
}

impl<'a> AsOp<'a> for Op<'a> {
    fn op(&self) -> Op<'a> {
        *self
    }
}

/// What [`Op::cast`] can give: the view of one kind of op, or of all ops that have an interface.
pub trait OpView<'a>: AsOp<'a> + Copy {
    /// The view of `op`, if it is of this kind.
    fn from_op(op: Op<'a>) -> Option<Self>;
}

impl<'a> Op<'a> {
    /// The typed view or interface `V`, if the op is of that kind.
    ///
    /// Accessors of a typed view may panic if the op is invalid; see [`cast_checked`](Self::cast_checked).
    #[inline]
    pub fn cast<V: OpView<'a>>(self) -> Option<V> {
        V::from_op(self)
    }

    /// [`cast`](Self::cast), but `None` unless the op meets its declared constraints. A verifier uses it to look at
    /// ops other than its own.
    pub fn cast_checked<V: OpView<'a>>(self) -> Option<V> {
        self.cast().filter(|_| self.check_declared().is_ok())
    }

    /// Whether [`cast`](Self::cast) would succeed.
    #[inline]
    pub fn is<V: OpView<'a>>(self) -> bool {
        self.cast::<V>().is_some()
    }
}
