//! Constants as values.

use isogloss_ir::attributes::{Array, DenseElements, OpaqueAttribute};
use isogloss_ir::define::FlatSymbol;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{ConstantLike, Pure};
use isogloss_ir::types::{Dimension, Signedness, VectorType};
use isogloss_ir::{Attribute, BitInt, Builder, Sign, SymbolRef, Type, Value, ValueId, Verdict, bail, ensure, op};

use super::{Alias, Func, Global, IFunc};
use crate::attributes;
use crate::evaluate::Evaluator;
use crate::types::{
    AnyValue, ArrayType, PointerType, TokenType, address_space, integer_or_byte_width, lanes, member_count,
    scalar_width,
};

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
    let ty = constant.result().ty();
    ensure!(constant, is_constant_of(constant.value(), ty), "has a value that is no '{ty}'");
    Ok(())
}

/// Whether `value` can stand for a constant of the type `ty`. The members of an aggregate are only counted.
fn is_constant_of(value: &Attribute, ty: Type) -> bool {
    if let Some(text) = value.as_text() {
        let holds_bytes = ty.get::<ArrayType>().is_some_and(|array| integer_or_byte_width(array.element()) == Some(8));
        holds_bytes && member_count(ty) == Some(text.len() as u64)
    } else if let Some(members) = value.get::<Array>() {
        member_count(ty) == Some(members.len() as u64)
    } else if value.as_integer().is_some() {
        scalar_width(ty).is_some() && !ty.is_float()
    } else if value.as_float().is_some() {
        value.ty().is_some_and(|given| is_float_of(given, ty))
    } else if let Some(shaped) = value.ty().filter(|_| value.is_elements()) {
        are_elements_of(value, shaped, ty)
    } else {
        // An attribute of an unknown dialect, or one that a later MLIR adds, may be anything.
        value.is::<attributes::Expression>()
            || value.is::<OpaqueAttribute>()
            || value.is::<isogloss_ir::define::ParametricAttribute>()
    }
}

/// Whether a float of the type `given` can stand for a `ty`. One that LLVM lacks stands for the integer of its bits.
fn is_float_of(given: Type, ty: Type) -> bool {
    if ty.is_integer() { scalar_width(given) == ty.integer_width() } else { given == ty || !ty.is_float() }
}

/// Whether `elements`, which have the type `shaped`, fill the nested arrays and vectors of `ty`.
fn are_elements_of(elements: &Attribute, shaped: Type, ty: Type) -> bool {
    let mut count = Some(1u64);
    let mut innermost = ty;
    while let Some(element) = innermost.get().map(ArrayType::element).or(innermost.get().map(VectorType::element)) {
        if matches!(lanes(innermost), Some(Dimension::Scalable(_))) {
            return elements.get().is_some_and(DenseElements::is_splat);
        }
        count = count.zip(member_count(innermost)).and_then(|(outer, inner)| outer.checked_mul(inner));
        innermost = element;
    }
    let given = shaped.element_or_self();
    let fits =
        if given.is_float() { is_float_of(given, innermost) } else { !given.is_integer() || innermost.is_integer() };
    innermost != ty && fits && count == shaped.shape().and_then(|shape| shape.element_count())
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

/// The address of code in this shared object that does what a function does, such as its entry in the linkage table.
#[op(
    "llvm.dso_local_equivalent",
    traits(Pure, ConstantLike),
    syntax = "$function_name attr-dict `:` type($result)",
    verify_symbols = verify_equivalent
)]
pub struct DsoLocalEquivalent {
    function_name: Property<FlatSymbol>,
    result: Output<PointerType>,
}

fn verify_equivalent<'a>(op: DsoLocalEquivalent<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let symbol = op.function_name();
    let Some(found) = tables.require(*op, symbol)? else { return Ok(()) };
    let is_code = found.is::<Func>() || found.is::<Alias>() || found.is::<IFunc>();
    ensure!(op, is_code, "refers to {symbol}, which is a '{}' and no function", found.name());
    Ok(())
}

/// The address of a block, for an `llvm.indirectbr`. If that block has been erased as unreachable, it is 1.
#[op(
    "llvm.blockaddress",
    traits(Pure, ConstantLike),
    syntax = "$block attr-dict `:` type($result)",
    verify_symbols = verify_block_address
)]
pub struct BlockAddress {
    #[name = "block_addr"]
    block: Property<attributes::BlockAddress>,
    result: Output<PointerType>,
}

fn verify_block_address<'a>(op: BlockAddress<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let symbol = op.block().function();
    let Some(found) = tables.require(*op, symbol)? else { return Ok(()) };
    ensure!(op, found.is::<Func>(), "refers to {symbol}, which is a '{}' and no function", found.name());
    Ok(())
}

/// Makes the op that stands for the constant `value` of type `ty`.
pub fn build_constant(builder: &mut Builder<'_>, ty: Type, value: &Attribute) -> ValueId {
    if let Some(symbol) = value.get::<SymbolRef>() {
        AddressOf::build(builder, symbol, ty)
    } else if value.is::<attributes::Zero>() {
        if ty.is::<TokenType>() { NoneToken::build(builder, ty) } else { Zero::build(builder, ty) }
    } else if value.is::<attributes::Undef>() {
        Undef::build(builder, ty)
    } else if value.is::<attributes::Poison>() {
        Poison::build(builder, ty)
    } else if let Some(block) = value.get::<attributes::BlockAddress>() {
        BlockAddress::build(builder, block.clone(), ty)
    } else if let Some(equivalent) = value.get::<attributes::DsoLocalEquivalent>() {
        DsoLocalEquivalent::build(builder, equivalent.function(), ty)
    } else {
        Constant::build(builder, value.clone(), ty)
    }
}

/// The constant that `value` is, if one op of this dialect says so.
pub fn constant_of(value: Value<'_>) -> Option<Attribute> {
    let op = value.defining_op()?;
    if op.is::<Constant>() || op.is::<AddressOf>() || op.is::<BlockAddress>() {
        op.property_at(0).cloned()
    } else if op.is::<Zero>() || op.is::<NoneToken>() {
        Some(Attribute::new(attributes::Zero))
    } else if op.is::<Undef>() {
        Some(Attribute::new(attributes::Undef))
    } else if op.is::<Poison>() {
        Some(Attribute::new(attributes::Poison))
    } else {
        let function = op.cast::<DsoLocalEquivalent>()?.function_name();
        Some(Attribute::new(attributes::DsoLocalEquivalent::new(function.clone())))
    }
}

/// The constant that `value` is, also if several ops put it together. It is one attribute, of the kinds that
/// [`attributes`] describes.
pub fn evaluate_constant(value: Value<'_>) -> Option<Attribute> {
    Evaluator::default().evaluate(value).ok()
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
