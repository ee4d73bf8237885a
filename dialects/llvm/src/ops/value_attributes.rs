//! The rules for the attributes of a function's arguments and results, such as `llvm.nonnull`.

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, attributes_at};
use isogloss_ir::{Attribute, Op, Type, Verdict, ensure};

use crate::types::{AnyValue, FunctionType, Integers, Pointers};

/// What the value of an attribute must be.
#[derive(Clone, Copy)]
enum Holds {
    Nothing,
    Integer,
    Type,
}

/// What an attribute can be about.
#[derive(Clone, Copy)]
enum Subject {
    Anything,
    Pointer,
    Integer,
}

/// The rule of the attribute `llvm.NAME`, if MLIR has one.
fn rule_of(name: &str) -> Option<(Holds, Subject)> {
    Some(match name {
        "nest" | "noalias" | "nocapture" | "nofree" | "nonnull" | "readnone" | "readonly" | "writeonly" => {
            (Holds::Nothing, Subject::Pointer)
        }
        "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => (Holds::Type, Subject::Pointer),
        "align" | "dereferenceable" | "dereferenceable_or_null" => (Holds::Integer, Subject::Pointer),
        "signext" | "zeroext" => (Holds::Nothing, Subject::Integer),
        "inreg" | "noundef" | "returned" => (Holds::Nothing, Subject::Anything),
        "alignstack" => (Holds::Integer, Subject::Anything),
        _ => return None,
    })
}

#[rustfmt::skip]
const ONLY_FOR_ARGUMENTS: [&str; 14] = [
    "allocalign", "allocptr", "byref", "byval", "inalloca", "nest", "nocapture", "nofree", "preallocated", "readnone",
    "readonly", "returned", "sret", "writeonly",
];

fn verify_attribute(function: Op<'_>, name: &str, value: &Attribute, ty: Type) -> Verdict {
    let Some((holds, subject)) = rule_of(name) else { return Ok(()) };
    match holds {
        Holds::Nothing => ensure!(function, value.is_unit(), "has `llvm.{name}` with a value, but that takes none"),
        Holds::Integer => ensure!(function, value.as_integer().is_some(), "needs an integer for `llvm.{name}`"),
        Holds::Type => ensure!(function, value.as_type().is_some(), "needs a type for `llvm.{name}`"),
    }
    // Nothing is known yet of a type that is still to be lowered.
    let fits = match subject {
        _ if !AnyValue::accepts(ty) => true,
        Subject::Anything => true,
        Subject::Pointer => Pointers::accepts(ty),
        Subject::Integer => Integers::accepts(ty),
    };
    ensure!(function, fits, "cannot have `llvm.{name}` on a '{ty}'");
    Ok(())
}

pub(super) fn verify_value_attributes(function: Op<'_>, signature: &FunctionType) -> Verdict {
    for (side, types) in [(ARGUMENT_ATTRIBUTES, signature.inputs()), (RESULT_ATTRIBUTES, signature.results())] {
        for (position, ty) in types.enumerate() {
            let Some(attributes) = attributes_at(function, side, position) else { continue };
            for (key, value) in attributes.iter() {
                let Some(name) = key.as_str().strip_prefix("llvm.") else { continue };
                let is_misplaced = side == RESULT_ATTRIBUTES && ONLY_FOR_ARGUMENTS.contains(&name);
                ensure!(function, !is_misplaced, "cannot have `{key}` on its result");
                verify_attribute(function, name, value, ty)?;
            }
        }
    }
    Ok(())
}
