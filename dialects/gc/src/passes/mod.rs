//! The passes of the dialect: those on roots and barriers, and with the feature `llvm` those from and to that dialect.

#[cfg(feature = "llvm")]
pub(crate) mod llvm;
mod splitting;

#[cfg(feature = "llvm")]
pub use llvm::{ConvertGcToLlvm, ConvertLlvmToGc, LowerFrames};
pub use splitting::add_splitting_patterns;

pub use crate::roots::barriers::RemoveBarriers;
pub use crate::roots::check::CheckRoots;
pub use crate::roots::place::PlaceRoots;
