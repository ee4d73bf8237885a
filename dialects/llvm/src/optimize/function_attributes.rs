//! The attributes of functions, calls and their arguments.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Dictionary, Op};

pub(super) use crate::attributes::{attribute_value, has_attribute};

/// The attribute `name`, such as `llvm.byval`, of the argument at `position` of a function or call.
pub(super) fn argument_attribute<'a>(op: Op<'a>, position: usize, name: &str) -> Option<&'a Attribute> {
    op.attribute("arg_attrs")?.get::<Array>()?.get(position)?.get::<Dictionary>()?.get(name)
}
