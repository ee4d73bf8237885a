//! Facts about PTX: where its barriers are, which calls can observe side effects, and what all threads agree on.
//!
//! Each analysis is made from an op, covers all the functions in it, and keeps ids. In a pass, `Run::analysis` caches one.

mod access;
mod barriers;
mod callees;
mod numbers;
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
