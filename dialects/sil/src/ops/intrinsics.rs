//! Swift's builtins, and LLVM's intrinsics among them.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::{Op, Text, Verdict, bail, ensure};

use super::IntegerLiteral;
use super::form::instructions;
use crate::attributes::TypeList;

instructions! {
    /// An operation that the back end knows by its name, such as `sadd_with_overflow_Int64` or `int_trap`.
    Builtin("sil.builtin", "\"operation <> ( %, ) : $", Written, verify = verify_literals) {
        operation: Property<Text>,
        substitutions: Option<Property<TypeList>>,
        arguments: Vec<Operand<AnyType>>,
        result: Output<AnyType>,
    }
}

/// For each of LLVM's intrinsics that takes a constant, where that stands and what it is.
const LITERALS: [(&str, usize, &str); 9] = [
    ("int_ctlz", 1, "flag for a zero operand"),
    ("int_cttz", 1, "flag for a zero operand"),
    ("int_memcpy", 3, "volatile flag"),
    ("int_memmove", 3, "volatile flag"),
    ("int_memset", 3, "volatile flag"),
    ("int_lifetime_start", 0, "size"),
    ("int_lifetime_end", 0, "size"),
    ("int_invariant_start", 0, "size"),
    ("int_invariant_end", 1, "size"),
];

fn verify_literals(op: Builtin<'_>) -> Verdict {
    let name = op.operation().as_bytes();
    // The types of the operands follow the name.
    let is_meant = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'_', b'A'..=b'Z', ..]));
    let Some(&(stem, position, what)) = LITERALS.iter().find(|(stem, ..)| is_meant(stem)) else { return Ok(()) };
    let Some(operand) = op.arguments().get(position) else {
        bail!(op, "lacks operand #{position} of `{stem}`, its {what}")
    };
    let is_literal = operand.defining_op().is_some_and(Op::is::<IntegerLiteral>);
    ensure!(op, is_literal, "needs operand #{position} of `{stem}`, its {what}, to be an integer literal");
    Ok(())
}
