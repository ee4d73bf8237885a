//! The ops of the `sprig` dialect. None of them checks its operands: the front end emits the checks as branches.
//!
//! A property `check` is the position of the [run-time check](crate::checks) whose error ends the program.

use isogloss::constraints::{AnyType, I1, I64};
use isogloss::gc::types::{Object, Space};
use isogloss::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss::prelude::*;
use isogloss::traits::{Pure, Terminator};

use super::{Slice, element_of};

/// Makes an object of these fields: a record, a closure, or the cell of a variable that closures share.
#[op("sprig.new", syntax = "`(` ($fields^ `:` type($fields))? `)` attr-dict")]
pub(crate) struct New {
    fields: Vec<Operand<AnyType>>,
    check: Property<i64>,
    #[infer(Space::Tracked.pointer())]
    object: Output<Object>,
}

/// Reads the field that lies `offset` bytes into an object.
#[op("sprig.get", syntax = "$object `[` $offset `]` attr-dict `:` type($value)")]
pub(crate) struct Get {
    #[infer(Space::Tracked.pointer())]
    object: Operand<Object>,
    offset: Property<i64>,
    value: Output<AnyType>,
}

/// Writes the field that lies `offset` bytes into an object.
#[op("sprig.set", syntax = "$object `[` $offset `]` `=` $value attr-dict `:` type($value)")]
pub(crate) struct Set {
    #[infer(Space::Tracked.pointer())]
    object: Operand<Object>,
    offset: Property<i64>,
    value: Operand<AnyType>,
}

/// Makes an array of zeros, and gives the slice of all its elements.
#[op("sprig.new_array", syntax = "$length attr-dict `:` type($slice)")]
pub(crate) struct NewArray {
    length: Operand<I64>,
    check: Property<i64>,
    slice: Output<Slice>,
}

/// How many elements a slice has.
#[op("sprig.length", traits(Pure), syntax = "$slice attr-dict `:` type($slice)")]
pub(crate) struct Length {
    slice: Operand<Slice>,
    length: Output<I64>,
}

/// The elements of a slice from `from` up to, but not including, `to`.
#[op(
    "sprig.subslice",
    traits(Pure),
    same_type(slice, part),
    syntax = "$slice `[` $from `to` $to `]` attr-dict `:` type($slice)"
)]
pub(crate) struct Subslice {
    slice: Operand<Slice>,
    from: Operand<I64>,
    to: Operand<I64>,
    part: Output<Slice>,
}

/// Reads an element of a slice.
#[op("sprig.get_element", syntax = "$slice `[` $index `]` attr-dict `:` type($slice)")]
pub(crate) struct GetElement {
    slice: Operand<Slice>,
    index: Operand<I64>,
    #[infer(element_of(slice))]
    value: Output<AnyType>,
}

/// Writes an element of a slice.
#[op("sprig.set_element", syntax = "$slice `[` $index `]` `=` $value attr-dict `:` type($slice)")]
pub(crate) struct SetElement {
    slice: Operand<Slice>,
    index: Operand<I64>,
    #[infer(element_of(slice))]
    value: Operand<AnyType>,
}

/// Prints a number on a line of its own.
#[op("sprig.print", interfaces(MemoryEffects), syntax = "$number attr-dict")]
pub(crate) struct Print {
    number: Operand<I64>,
}

impl<'a> MemoryEffects<'a> for Print<'a> {
    /// An op whose effects are not known counts as a safepoint. This one says that it does not allocate.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::anywhere(EffectKind::Write));
    }
}

/// Whether the stack has room for more calls. The answer is the same throughout a function, so after inlining one test
/// serves for all.
#[op("sprig.stack_has_room", traits(Pure), syntax = "attr-dict")]
pub(crate) struct StackHasRoom {
    answer: Output<I1>,
}

/// Ends the program because a check has failed. The operands go into the message.
#[op("sprig.fail", traits(Terminator), syntax = "`(` $details `)` attr-dict")]
pub(crate) struct Fail {
    details: Vec<Operand<I64>>,
    check: Property<i64>,
}
