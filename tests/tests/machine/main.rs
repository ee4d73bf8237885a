//! Machine code: generated programs, C and C++ programs, object files and the debugger.
//!
//! The tests that need other programs say so and pass if those are not installed. The crate `isogloss-machine` tests its
//! own API, and `tests/mlir/machine` holds small programs and the errors.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod agreement;
mod generate;
mod objects;
mod real_programs;
mod toolchain;
