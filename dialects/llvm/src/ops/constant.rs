//! Constants as values.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::FlatSymbol;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{ConstantLike, Pure};
use isogloss_ir::types::Signedness;
use isogloss_ir::{
    Attribute, BitInt, Builder, OpDef, Sign, SymbolRef, Type, Value, ValueId, Verdict, bail, ensure, op,
};

use super::{Alias, Func, Global, IFunc};
use crate::attributes;
use crate::types::{AnyValue, PointerType, TokenType, address_space, member_count};

/// A number, a string, an aggregate, or a constant expression.
#[op(
    "llvm.mlir.constant",
    traits(Pure, ConstantLike),
    syntax = "`(` $value `)` attr-dict `:` type($result)",
    verify = verify_constant
)]
pub struct Constant {
    value: Property<Attribute>,
    result: Output<AnyValue>,
}

fn verify_constant(constant: Constant<'_>) -> Verdict {
    let (value, ty) = (constant.value(), constant.result().ty());
    let fits = match (value.as_text(), value.get::<Array>()) {
        (Some(text), _) => member_count(ty) == Some(text.len() as u64),
        (_, Some(members)) => member_count(ty) == Some(members.len() as u64),
        _ if value.as_integer().is_some() => crate::types::scalar_width(ty).is_some() && !ty.is_float(),
        _ => value.as_float().is_none() || value.ty() == Some(ty) || ty.is_integer(),
    };
    ensure!(constant, fits, "has a value that is no '{ty}'");
    Ok(())
}

/// The value whose bits are all zero, such as the null pointer.
#[op("llvm.mlir.zero", traits(Pure, ConstantLike), syntax = "attr-dict `:` type($result)")]
pub struct Zero {
    result: Output<AnyValue>,
}

/// A value that may be another at each use.
#[op("llvm.mlir.undef", traits(Pure, ConstantLike), syntax = "attr-dict `:` type($result)")]
pub struct Undef {
    result: Output<AnyValue>,
}

/// The value of an operation that went wrong.
#[op("llvm.mlir.poison", traits(Pure, ConstantLike), syntax = "attr-dict `:` type($result)")]
pub struct Poison {
    result: Output<AnyValue>,
}

/// The token `none`.
#[op("llvm.mlir.none", traits(Pure, ConstantLike), syntax = "attr-dict `:` type($result)")]
pub struct NoneToken {
    result: Output<TokenType>,
}

/// The address of a function, global, alias or ifunc.
#[op(
    "llvm.mlir.addressof",
    traits(Pure, ConstantLike),
    syntax = "$global_name attr-dict `:` type($result)",
    verify_symbols = verify_address
)]
pub struct AddressOf {
    global_name: Property<FlatSymbol>,
    result: Output<PointerType>,
}

fn verify_address<'a>(address: AddressOf<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let symbol = address.global_name();
    let Some(found) = tables.require(*address, symbol)? else { return Ok(()) };
    if !(found.is::<Func>() || found.is::<Global>() || found.is::<Alias>() || found.is::<IFunc>()) {
        bail!(address, "refers to {symbol}, which is a '{}' and has no address", found.name());
    }
    let Some(space) = found.attribute("addr_space").and_then(Attribute::as_i64) else { return Ok(()) };
    let ty = address.result().ty();
    ensure!(
        address,
        address_space(ty) == space.try_into().ok(),
        "is a '{ty}', but {symbol} is in address space {space}"
    );
    Ok(())
}

/// Makes the op that stands for the constant `value` of type `ty`.
pub fn build_constant(builder: &mut Builder<'_>, ty: Type, value: &Attribute) -> ValueId {
    match value.get::<SymbolRef>() {
        Some(symbol) => AddressOf::build(builder, symbol, ty),
        None if value.is::<attributes::Zero>() && ty.is::<TokenType>() => NoneToken::build(builder, ty),
        None if value.is::<attributes::Zero>() => Zero::build(builder, ty),
        None if value.is::<attributes::Undef>() => Undef::build(builder, ty),
        None if value.is::<attributes::Poison>() => Poison::build(builder, ty),
        None => Constant::build(builder, value.clone(), ty),
    }
}

/// The constant that `value` is, if an op of this dialect says so.
pub fn constant_of(value: Value<'_>) -> Option<Attribute> {
    let op = value.defining_op()?;
    match op.name() {
        name if name == Constant::op_name() || name == AddressOf::op_name() => op.property_at(0).cloned(),
        name if name == Zero::op_name() || name == NoneToken::op_name() => Some(Attribute::new(attributes::Zero)),
        name if name == Undef::op_name() => Some(Attribute::new(attributes::Undef)),
        name if name == Poison::op_name() => Some(Attribute::new(attributes::Poison)),
        _ => None,
    }
}

/// The bits that the number `value` has as a constant of an integer type with `width` bits.
///
/// The two types may differ, as in MLIR. An unsigned integer or an `i1` is widened with zeros and any other with its
/// sign, and a float of the same width gives its bits.
///
/// ```
/// # use isogloss_ir::{Attribute, Context};
/// let widened = |text| isogloss_llvm::ops::integer_bits(&Attribute::parse(&Context::new(), text).ok()?, 32)?.to_i64();
/// assert_eq!((widened("200 : ui8"), widened("200 : i8")), (Some(200), Some(-56)));
/// ```
pub fn integer_bits(value: &Attribute, width: u32) -> Option<BitInt> {
    if let Some(number) = value.as_float() {
        return (number.format().width() == width).then(|| BitInt::from_u128(width, number.bits()));
    }
    let bits = value.as_integer()?;
    if bits.width() == width {
        return Some(bits);
    }
    let is_unsigned = bits.width() == 1 || value.ty().and_then(Type::signedness) == Some(Signedness::Unsigned);
    Some(bits.resize(width, if is_unsigned { Sign::Unsigned } else { Sign::Signed }))
}
