//! The rules of PTX that the ops' verifiers apply.

mod call;
mod carry;
mod declarations;
mod instruction;
mod operand;

pub(crate) use call::check_call;
pub(crate) use carry::check_body;
pub(crate) use declarations::{check_function, check_global, check_pragmas, check_variable, directive_lack};
pub(crate) use instruction::check_instruction;
use isogloss_ir::{Invalid, Op, Verdict, bail};

use crate::attributes::Target;
use crate::isa::Need;

/// Turns a broken rule into an error about `op`.
pub(crate) fn obey(op: Op<'_>, rule: Result<(), Invalid>) -> Verdict {
    rule.or_else(|why| bail!(op, "is invalid: {why}"))
}

/// Checks that `target` has `what`, whose `need` is in the notation of the ISA table.
pub(crate) fn check_need(op: Op<'_>, target: Option<&Target>, what: &str, need: &str) -> Verdict {
    match target.and_then(|target| Need::of(need).unmet(target)) {
        Some(need) => bail!(op, "uses {what}, which needs {need}"),
        None => Ok(()),
    }
}
