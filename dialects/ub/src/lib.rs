//! MLIR's `ub` dialect for isogloss: poison, and code that must not be reached.
//!
//! ```
//! use isogloss_ir::{Context, Ir, Type};
//! use isogloss_ub::UbDialect;
//! use isogloss_ub::ops::Poison;
//!
//! let mut ir = Ir::new(&Context::new().with::<UbDialect>()?);
//! Poison::build(&mut ir.builder_at_end(), Type::i32());
//! assert!(ir.to_string().contains("%0 = ub.poison : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
pub mod ops;
#[cfg(feature = "to-llvm")]
pub mod passes;

use isogloss_ir::Registry;
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::ConstantMaker;

/// Undefined behaviour, at once or deferred.
#[isogloss_ir::dialect("ub", ops(ops::Poison, ops::Unreachable), attributes(attributes::Poison), register = register)]
pub struct UbDialect;

fn register(registry: &mut Registry) {
    registry.provide(ConstantMaker::new(|b, value, ty| {
        value.is::<attributes::Poison>().then(|| ops::Poison::build(b, ty))
    }));
    registry.provide(Inlining::all());
    #[cfg(feature = "to-llvm")]
    passes::register(registry);
}
