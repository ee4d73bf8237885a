//! `arith.constant`

use std::fmt::Write;

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::constraints::AnyType;
use isogloss_ir::define::TypedConstant;
use isogloss_ir::traits::{ConstantLike, Mergeable, Pure};
use isogloss_ir::{Attribute, Builder, Float, ResultNames, Type, ValueId, Verdict, op};

use super::shape::is_scalable;

/// An integer, a float, or the elements of a shaped type.
#[op(
    "arith.constant",
    traits(Mergeable, ConstantLike, Pure),
    same_type(value, result),
    syntax = "attr-dict $value",
    verify = verify,
    names = suggest_name
)]
pub struct Constant {
    value: Property<TypedConstant>,
    result: Output<AnyType>,
}

impl Constant<'_> {
    /// Makes the integer `value`, wrapped to the width of `ty`.
    ///
    /// ```
    /// # use isogloss_ir::{Context, Ir, Type};
    /// use isogloss_arith::ops::{Constant, ExtSI};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_arith::ArithDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let small = Constant::integer(b, Type::i32(), -1);
    /// ExtSI::build(b, small, Type::i64());
    /// assert!(ir.to_string().contains("arith.extsi %c-1_i32 : i32 to i64"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// Unless `ty` is an integer type or `index`.
    #[track_caller]
    pub fn integer(builder: &mut Builder<'_>, ty: Type, value: i64) -> ValueId {
        Self::build(builder, Attribute::integer(ty, value))
    }

    /// Makes `value` as an `index`.
    pub fn index(builder: &mut Builder<'_>, value: i64) -> ValueId {
        Self::integer(builder, Type::index(), value)
    }

    /// Makes `true` or `false`.
    pub fn bool(builder: &mut Builder<'_>, value: bool) -> ValueId {
        Self::build(builder, value)
    }

    /// Makes the float of type `ty` that is nearest to `value`.
    ///
    /// # Panics
    /// Unless `ty` is a float type.
    #[track_caller]
    pub fn float(builder: &mut Builder<'_>, ty: Type, value: f64) -> ValueId {
        let Some(format) = ty.float_format() else { panic!("a float constant cannot have the type '{ty}'") };
        Self::build(builder, Float::from_f64(format, value))
    }

    /// Whether `value` can be the value of a constant.
    pub(crate) fn can_hold(value: &Attribute) -> bool {
        broken_rule(value).is_none()
    }
}

/// The rule that a constant with this `value` would break, worded as an error about the op.
fn broken_rule(value: &Attribute) -> Option<&'static str> {
    let is_number = value.as_integer().is_some() || value.as_float().is_some();
    let Some(ty) = value.ty().filter(|_| is_number || value.is_elements()) else {
        return Some("holds an integer, a float or elements");
    };
    if ty.is_integer() && !ty.is_signless_integer() {
        Some("needs its integer to be signless")
    } else if !is_number && is_scalable(ty) && !value.get().is_some_and(DenseElements::is_splat) {
        Some("needs one value for all elements of a scalable vector")
    } else {
        None
    }
}

fn verify(constant: Constant<'_>) -> Verdict {
    match broken_rule(constant.value()) {
        Some(rule) => Err(constant.error(rule).into()),
        None => Ok(()),
    }
}

/// Names the result as MLIR does: `%true`, `%c42` for an index, `%c42_i32` for an integer, and otherwise `%cst`.
fn suggest_name(constant: Constant<'_>, names: &mut ResultNames<'_>) {
    let result = constant.result();
    let ty = result.ty();
    let Some(value) = constant.value().as_integer() else { return names.suggest(result, "cst") };
    if ty.is_bool() {
        return names.suggest(result, if value.is_zero() { "false" } else { "true" });
    }
    names.suggest_with(result, |text| {
        // Constants are very common, and `itoa` is faster than `write!`.
        let mut digits = itoa::Buffer::new();
        text.push('c');
        match value.to_i64() {
            Some(small) => text.push_str(digits.format(small)),
            None => _ = write!(text, "{value}"),
        }
        if let Some(width) = ty.integer_width() {
            text.push_str("_i");
            text.push_str(digits.format(width));
        }
    });
}
