//! Analyses of PTX: where the barriers are, which calls can observe side effects, and which values and blocks are
//! uniform.
//!
//! Each analysis is computed for one op and covers all the functions in it. It holds ids rather than references, so it
//! does not borrow the IR. In a pass, `Run::analysis` caches it.

mod access;
mod barriers;
mod callees;
mod integers;
mod pointers;
mod side_effects;
mod uniformity;

pub use barriers::Barriers;
pub use side_effects::SideEffects;
pub use uniformity::{Cause, CauseKind, Convergence, Uniformity};

macro_rules! cached {
    ($($analysis:ident),*) => {$(
        impl isogloss_passes::Analysis for $analysis {
            fn compute(op: isogloss_ir::Op<'_>) -> Self {
                Self::new(op)
            }
        }
    )*};
}
cached!(Barriers, SideEffects, Uniformity);
