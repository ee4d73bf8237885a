//! The reductions of an `affine.parallel`.

use isogloss_arith::attributes::AtomicRmwKind as Kind;
use isogloss_ir::types::{IntegerType, Signedness};
use isogloss_ir::{Attribute, BitInt, Float, Sign, Type};

/// Whether a loop can reduce values of the type `ty` by `kind`. These are MLIR's rules: the type of an integer must say
/// how to compare it, and three kinds are not allowed at all.
pub(crate) fn is_allowed(kind: Kind, ty: Type) -> bool {
    match kind {
        Kind::Assign => true,
        Kind::AddF | Kind::MulF | Kind::MaximumF | Kind::MinimumF => ty.is_float(),
        Kind::AddI | Kind::MulI | Kind::AndI | Kind::OrI => ty.is_integer(),
        Kind::MaxS | Kind::MinS => signedness(ty) == Some(Signedness::Signed),
        Kind::MaxU | Kind::MinU => signedness(ty) == Some(Signedness::Unsigned),
        _ => false,
    }
}

fn signedness(ty: Type) -> Option<Signedness> {
    ty.get().map(IntegerType::signedness)
}

/// The result of a loop without iterations. An integer is signless, whatever `ty` is. `assign` has no such value.
pub(crate) fn identity(kind: Kind, ty: Type) -> Option<Attribute> {
    let float = |value| Some(Float::from_f64(ty.float_format()?, value).into());
    let integer = |make: fn(u32) -> BitInt| {
        let width = ty.integer_width()?;
        Some(Attribute::from_bits(Type::integer(width), make(width)))
    };
    match kind {
        Kind::AddF => float(0.0),
        Kind::MulF => float(1.0),
        Kind::MaximumF => float(f64::NEG_INFINITY),
        Kind::MinimumF => float(f64::INFINITY),
        Kind::AddI | Kind::OrI | Kind::MaxU => integer(|width| BitInt::new(width, 0)),
        Kind::MulI => integer(|width| BitInt::new(width, 1)),
        Kind::AndI | Kind::MinU => integer(|width| BitInt::new(width, -1)),
        Kind::MaxS => integer(|width| BitInt::min_value(width, Sign::Signed)),
        Kind::MinS => integer(|width| BitInt::max_value(width, Sign::Signed)),
        _ => None,
    }
}
