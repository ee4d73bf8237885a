//! The ops that build and inspect pointers and aggregates without touching memory.

use isogloss_ir::constraints::{AnyType, I1};
use isogloss_ir::traits::Pure;
use isogloss_ir::{Type, Verdict, ensure, op};

use crate::rules;
use crate::types::{CollectedPointer, Pointer, Space, TokenType, member_type};

/// The value of any type whose bits are all zero, such as the null pointer.
#[op("gc.null", traits(Pure), syntax = "attr-dict `:` type($result)", verify = verify_null)]
pub struct Null {
    result: Output<AnyType>,
}

fn verify_null(null: Null<'_>) -> Verdict {
    ensure!(null, !null.result().ty().is::<TokenType>(), "cannot make a token, which has no bits");
    Ok(())
}

/// Whether two pointers are equal.
#[op("gc.same", traits(Pure), same_type(lhs, rhs), syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct Same {
    lhs: Operand<Pointer>,
    rhs: Operand<Pointer>,
    result: Output<I1>,
}

/// The address that lies a constant number of bytes after `base`. It is derived if `base` is tracked, and in the space of
/// `base` otherwise.
#[op(
    "gc.field",
    traits(Pure),
    syntax = "$base `[` $offset `]` attr-dict `:` type($base)",
    verify = |op: Field<'_>| rules::all([rules::address(*op, op.base())])
)]
pub struct Field {
    base: Operand<Pointer>,
    offset: Property<i64>,
    #[infer(field_type(base))]
    result: Output<Pointer>,
}

fn field_type(base: Type) -> Type {
    match base.interface::<dyn CollectedPointer>() {
        Some(pointer) if pointer.pointer_space() == Some(Space::Tracked) => pointer.in_space(Space::Derived),
        _ => base,
    }
}

/// A member of a tuple, a vector, or another aggregate.
#[op("gc.extract", traits(Pure), syntax = "$container `[` $position `]` attr-dict `:` type($container)")]
pub struct Extract {
    container: Operand<AnyType>,
    position: Property<i64>,
    #[infer(member_type(container, position as u64))]
    result: Output<AnyType>,
}

/// An aggregate with one member replaced.
#[op(
    "gc.insert",
    traits(Pure),
    same_type(container, result),
    syntax = "$value `,` $container `[` $position `]` attr-dict `:` type($container)"
)]
pub struct Insert {
    container: Operand<AnyType>,
    #[infer(member_type(container, position as u64))]
    value: Operand<AnyType>,
    position: Property<i64>,
    result: Output<AnyType>,
}
