//! The macro that defines an instruction: its op, and how the reader reads Swift's text for it.

use isogloss_ir::{OpName, Registry, Type};

use crate::types::Differentiability;

/// Defines instructions, each as `Name("sil.name", "template", result rule, options) { fields }`.
///
/// The options and fields are those of `#[op]`, and the result rule is a [`ResultRule`]. Each op gets the MLIR text of
/// [`syntax`](super::syntax). The macro also defines `SPECS`, which lists the instructions.
///
/// The template is Swift's syntax after the opcode, as items with spaces between them. Options in brackets may stand
/// before any item, and are not part of the template. So `"% , #field"` reads `%0 : $Point, #Point.x`.
///
/// | Item | Stands for |
/// |---|---|
/// | `%` | an operand, which may be followed by its type |
/// | `%_` | an operand that is never followed by its type |
/// | `%:` | like `%`, in an instruction that has a `:` of its own further on |
/// | `%,` `%_,` | a list of operands |
/// | `^` | a successor |
/// | `$` | the lowered type that [`ResultRule::Written`] refers to |
/// | `$name` `~name` | a lowered or a formal type, for the property `name` |
/// | `#name` `##name` | a field or case, or a method, for the property `name` |
/// | `@name` `"name` `0name` | a symbol, a string or an integer, for the property `name` |
/// | `!` | a keyword without brackets, which sets the property that has such a keyword |
/// | `<>` | the generic arguments, if there are any |
/// | `&name` | syntax that the reader's rule `name` reads. It is `&name%` if only that rule reads operands. |
/// | `{ .. }` | an optional group, which is read if the text starts as the group does |
/// | anything else | that very token |
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($op:literal, $template:literal, $result_rule:expr $(, $($option:tt)+)?) $fields:tt)*) => {
        $(
            $(#[$doc])*
            #[isogloss_ir::op(
                $op,
                parse = |p, state| super::syntax::parse(p, state, $template),
                print = super::syntax::print
                $(, $($option)+)?
            )]
            pub struct $name $fields
        )*

        pub(super) const SPECS: &[super::spec::InstructionSpec] = &[$(super::spec::InstructionSpec {
            name: <$name as isogloss_ir::OpDef>::op_name,
            register: |registry| _ = registry.op::<$name>(),
            template: $template,
            result_rule: { use super::spec::ResultRule::*; $result_rule },
        }),*];
    };
}
pub(super) use instructions;

/// What `instructions!` records of one instruction.
pub(crate) struct InstructionSpec {
    pub(crate) name: fn() -> OpName,
    pub(super) register: fn(&mut Registry),
    pub(crate) template: &'static str,
    pub(crate) result_rule: ResultRule,
}

/// How the reader finds the types of an instruction's results.
#[derive(Clone, Copy)]
pub(crate) enum ResultRule {
    /// The op is not an instruction in Swift's text.
    NotRead,
    /// It has no results.
    Nothing,

    /// The type that is written in the instruction.
    Written,
    /// The address of the written type.
    AddressOfWritten,
    /// The written type if there is one. Otherwise only the uses of the result tell.
    WrittenOrUnknown,
    /// The written type if there is one. Otherwise it has no result.
    WrittenOrNothing,

    /// Always this type.
    Fixed(fn() -> Type),
    /// Always the builtin type with this name.
    Builtin(&'static str),

    /// Exactly the type of the operand at this position.
    Same(usize),
    /// Exactly what the first function makes of the first operand's type. The second function is its inverse.
    Derived(fn(Type) -> Option<Type>, fn(Type) -> Option<Type>),
    /// What the function makes of the first operand's type, although Swift's type may be more precise.
    Guessed(fn(Type) -> Option<Type>),
    /// An `i1`, and the type of the first operand.
    Uniqueness,

    /// The type of the field, payload or element of the first operand that a property names.
    Part,
    /// The address of such a part.
    AddressOfPart,
    /// The type of each field or element of the first operand.
    Parts,
    /// The tuple of the operands' types.
    TupleOfOperands,

    /// What the callee returns.
    Returned,
    /// What the callee yields, and a token.
    Yielded,
    /// The type of the callee without the parameters that are bound.
    Closure,
    /// The type of the first operand as a differentiable or linear function.
    Bundle(Differentiability),
    /// The written type, or else that of the component of the first operand that a property names.
    Extracted,
}
