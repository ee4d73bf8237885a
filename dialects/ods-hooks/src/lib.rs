//! What well-known dialects write in C++, for when they are [loaded from TableGen](isogloss_ods).
//!
//! These are the custom directives and hand-written syntax of MLIR's own dialects, of StableHLO and of Triton, and the
//! C++ classes and functions that their constraints name. Linking this crate is enough for [`Hooks::linked`] to find them.
//!
//! The C++ verifiers are not here. So a printer may be given an op whose parts do not fit together, and each hook says
//! which ops its text can express. Any other is printed in generic form.

#![forbid(unsafe_code)]

mod acc;
mod carried;
mod classes;
mod emitc;
mod functions;
mod globals;
mod gpu;
mod index_lists;
mod irdl;
mod nvvm;
mod omp;
mod pdl;
#[cfg(feature = "bytecode")]
mod quant;
mod small;
mod spirv;
mod stablehlo;
mod syntax;
mod tosa;
mod transform;
mod triton;

use isogloss_ods::Hooks;

/// Adds all hooks of this crate to `hooks`.
pub fn register(hooks: &mut Hooks) {
    acc::register(hooks);
    carried::register(hooks);
    classes::register(hooks);
    emitc::register(hooks);
    functions::register(hooks);
    globals::register(hooks);
    gpu::register(hooks);
    index_lists::register(hooks);
    irdl::register(hooks);
    nvvm::register(hooks);
    omp::register(hooks);
    pdl::register(hooks);
    #[cfg(feature = "bytecode")]
    quant::register(hooks);
    small::register(hooks);
    spirv::register(hooks);
    stablehlo::register(hooks);
    tosa::register(hooks);
    transform::register(hooks);
    triton::register(hooks);
}

isogloss_ods::link_hooks!(register);
