//! The attribute of the `ub` dialect.

use isogloss_ir::attr_def;

/// The constant that an `ub.poison` is. A fold may give it for a result of any type.
#[attr_def("ub.poison")]
pub struct Poison;
