//! The rules of PTX that the ops' verifiers apply.
//!
//! [`instruction`] matches an instruction against the forms of its opcode, with [`operand`] for each operand. [`call`]
//! checks a call against its targets. [`variables`] and [`functions`] check declarations, and [`body`] has the rules
//! that span a whole function.

mod body;
mod call;
mod carry;
mod functions;
mod instruction;
mod operand;
mod pragmas;
mod variables;

pub(crate) use body::check_body;
pub(crate) use call::check_call;
pub(crate) use functions::{check_function, why_directive_unsupported};
pub(crate) use instruction::check_instruction;
use isogloss_ir::{Invalid, Op, Verdict, bail};
pub(crate) use pragmas::check_pragmas;
pub(crate) use variables::{check_global, check_variable};

use crate::attributes::Target;
use crate::isa::Need;

/// Turns the failure of `rule` into an error at `op`.
pub(crate) fn check_at(op: Op<'_>, rule: Result<(), Invalid>) -> Verdict {
    rule.or_else(|why| bail!(op, "is invalid: {why}"))
}

/// Checks that `target` supports the feature `what`. `need` is a version and an architecture in the notation of the ISA
/// table, such as `7.0/80`.
pub(crate) fn check_need(op: Op<'_>, target: Option<&Target>, what: &str, need: &str) -> Verdict {
    match target.and_then(|target| Need::of(need).unmet(target)) {
        Some(need) => bail!(op, "uses {what}, which needs {need}"),
        None => Ok(()),
    }
}

/// Whether `target` is of version `major.minor` or later.
fn is_since(target: Option<&Target>, major: u8, minor: u8) -> bool {
    target.is_some_and(|target| (target.version().major(), target.version().minor()) >= (major, minor))
}
