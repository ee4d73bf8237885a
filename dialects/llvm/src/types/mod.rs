//! LLVM's types. Integers, floats and vectors are the builtin ones.

mod layout;
mod structure;
mod syntax;

use std::sync::OnceLock;

use isogloss_ir::layout::HasLayout;
use isogloss_ir::types::{Dimension, OpaqueType, Types, VectorType};
use isogloss_ir::{FloatFormat, Invalid, Text, Type, type_constraint, type_def};
pub(crate) use layout::LAYOUT_SOURCE;
pub use layout::apply_layout_string;
pub use structure::StructType;
use syntax::{parse_array, parse_function, parse_target, print_array, print_function, print_target};

/// A pointer into an address space, which is 0 unless it is given: `!llvm.ptr<10>`.
#[type_def("llvm.ptr", interfaces(HasLayout), element, syntax = "(`<` $address_space^ `>`)?")]
pub struct PointerType {
    address_space: u32,
}

/// A fixed number of values of one type: `!llvm.array<4 x i8>`.
#[type_def("llvm.array", interfaces(HasLayout), parse = parse_array, print = print_array, verify = |array: &ArrayType| member(array.element))]
pub struct ArrayType {
    length: u64,
    element: Type,
}

/// Bits of memory, which may be part of a pointer: `!llvm.byte<8>` is the `b8` of LLVM 23. A constant of it is an
/// integer of the same width.
#[type_def("llvm.byte", interfaces(HasLayout), element, syntax = "`<` $width `>`", verify = verify_byte)]
pub struct ByteType {
    width: u32,
}

/// The most bits that an integer or a byte of LLVM has.
pub(crate) const WIDEST: u32 = 1 << 23;

fn verify_byte(byte: &ByteType) -> Result<(), Invalid> {
    Invalid::unless((1..=WIDEST).contains(&byte.width), || format!("a byte type has from 1 to {WIDEST} bits"))
}

/// What a function takes and returns: `!llvm.func<i32 (ptr, ...)>`.
#[type_def("llvm.func", parse = parse_function, print = print_function, verify = verify_function)]
pub struct FunctionType {
    /// The type of the result, or `!llvm.void`.
    result: Type,
    parameters: Vec<Type>,
    /// Whether it takes more arguments after its parameters.
    is_variadic: bool,
}

/// A type that only one target understands: `!llvm.target<"spirv.Image", i32, 0>`.
#[type_def("llvm.target", parse = parse_target, print = print_target)]
pub struct TargetType {
    name: Text,
    types: Vec<Type>,
    integers: Vec<u32>,
}

/// The result type of a function that returns nothing.
#[type_def("llvm.void")]
pub struct VoidType;

/// A value that may not pass through memory, a `select` or a block argument.
#[type_def("llvm.token")]
pub struct TokenType;

/// The type of a block.
#[type_def("llvm.label")]
pub struct LabelType;

/// The type of metadata that is the argument of an intrinsic.
#[type_def("llvm.metadata")]
pub struct MetadataType;

/// PowerPC's pair of doubles. A constant of it is an `i128` with its bits.
#[type_def("llvm.ppc_fp128", interfaces(HasLayout), element)]
pub struct PpcFp128Type;

/// A tile register of x86.
#[type_def("llvm.x86_amx", interfaces(HasLayout))]
pub struct X86AmxType;

/// An MMX register of x86, which LLVM had up to version 19.
#[type_def("llvm.x86_mmx", interfaces(HasLayout))]
pub struct X86MmxType;

/// A service by which a dialect tells `--convert-to-llvm` what its own types become, although its ops are lowered by a
/// pass of its own. A type that becomes several values needs a rule in a [`Lowering`](isogloss_passes::conversion::Lowering).
///
/// ```
/// use isogloss_ir::{Registry, Type, type_def};
/// use isogloss_llvm::types::{TypeLowering, pointer};
///
/// #[type_def("demo.handle")]
/// pub struct Handle;
///
/// const HANDLES: TypeLowering = TypeLowering::new(|ty| ty.is::<Handle>().then(|| pointer(0)));
///
/// fn register(registry: &mut Registry) {
///     registry.provide(HANDLES);
/// }
/// assert_eq!(HANDLES.apply(Type::new(Handle)), Some(pointer(0)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TypeLowering(fn(Type) -> Option<Type>);

impl TypeLowering {
    /// `lower` gives an LLVM type for each type that it knows, and `None` for any other.
    pub const fn new(lower: fn(Type) -> Option<Type>) -> Self {
        Self(lower)
    }

    /// What `ty` becomes, if this lowering knows it.
    pub fn apply(self, ty: Type) -> Option<Type> {
        (self.0)(ty)
    }
}

/// The pointer type of an address space.
pub fn pointer(address_space: u32) -> Type {
    static COMMON: [OnceLock<Type>; 16] = [const { OnceLock::new() }; 16];
    let make = || Type::new(PointerType { address_space });
    COMMON.get(address_space as usize).map_or_else(make, |known| *known.get_or_init(make))
}

/// `!llvm.void`
pub fn void() -> Type {
    <VoidType as isogloss_ir::define::ExactType>::ty()
}

/// The address space of a pointer, or of the pointers in a vector.
pub fn address_space(ty: Type) -> Option<u32> {
    scalar(ty).get().map(PointerType::address_space)
}

/// The element of a vector, or else the type itself.
pub(crate) fn scalar(ty: Type) -> Type {
    ty.get().map_or(ty, VectorType::element)
}

/// The length of a vector.
pub(crate) fn lanes(ty: Type) -> Option<Dimension> {
    ty.get::<VectorType>()?.shape().dimensions().next()
}

/// `element`, in a vector as long as `shape` if that is one.
pub(crate) fn shaped_like(shape: Type, element: Type) -> Option<Type> {
    lanes(shape).map_or(Some(element), |lanes| Type::try_new(VectorType::new([lanes], element)).ok())
}

/// The type of the member at `index` of a struct, array or vector.
pub(crate) fn member_at(ty: Type, index: u64) -> Option<Type> {
    if let Some(structure) = ty.get::<StructType>() {
        return structure.field(index.try_into().ok()?);
    }
    let element = ty.get().map(ArrayType::element).or(ty.get().map(VectorType::element));
    element.filter(|_| member_count(ty).is_some_and(|count| index < count))
}

/// How many members a struct, an array or a vector of fixed length has.
pub(crate) fn member_count(ty: Type) -> Option<u64> {
    match (ty.get::<StructType>(), ty.get::<ArrayType>(), lanes(ty)) {
        (Some(structure), ..) => (!structure.is_opaque()).then(|| structure.fields().len() as u64),
        (_, Some(array), _) => Some(array.length),
        (.., Some(Dimension::Fixed(count))) => Some(count),
        _ => None,
    }
}

/// The number of bits of a type whose constants are integers.
pub(crate) fn integer_or_byte_width(ty: Type) -> Option<u32> {
    ty.integer_width().or_else(|| ty.get().map(ByteType::width))
}

/// The number of bits of an integer, byte or float.
pub(crate) fn scalar_width(ty: Type) -> Option<u32> {
    integer_or_byte_width(ty).or(ty.float_format().map(FloatFormat::width)).or(ty.is::<PpcFp128Type>().then_some(128))
}

/// Whether a value of this type can exist, in LLVM or in a part of MLIR's dialect that is only carried.
pub fn is_value_type(ty: Type) -> bool {
    if let Some(vector) = ty.get::<VectorType>() {
        return vector.shape().rank() == 1 && is_value_type(vector.element());
    }
    ty.is_signless_integer()
        || ty.is::<PointerType>()
        || is_float(ty)
        || ty.is::<StructType>()
        || ty.is::<ArrayType>()
        || ty.is::<TokenType>()
        || ty.is::<MetadataType>()
        || ty.is::<TargetType>()
        || ty.is::<ByteType>()
        || ty.is::<X86AmxType>()
        || ty.is::<X86MmxType>()
        || ty.is::<OpaqueType>()
}

fn is_float(ty: Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_format(), Some(BF16 | F16 | F32 | F64 | F80 | F128)) || ty.is::<PpcFp128Type>()
}

/// Whether memory can hold a value of this type.
fn is_stored(ty: Type) -> bool {
    let is_opaque = ty.get().is_some_and(StructType::is_opaque);
    is_value_type(ty) && !is_opaque && !ty.is::<TokenType>() && !ty.is::<MetadataType>()
}

/// Checks the type of a member of an aggregate. Those of other dialects are allowed, as in MLIR.
fn member(ty: Type) -> Result<(), Invalid> {
    let is_abstract = ty == void() || ty.is::<LabelType>() || ty.is::<MetadataType>() || ty.is::<FunctionType>();
    Invalid::unless(!is_abstract, || format!("an aggregate cannot hold a '{ty}'"))
}

fn verify_function(function: &FunctionType) -> Result<(), Invalid> {
    let result = function.result;
    let is_abstract = result.is::<FunctionType>() || result.is::<LabelType>() || result.is::<MetadataType>();
    Invalid::unless(!is_abstract, || format!("a function cannot return a '{result}'"))?;
    let wrong = function.parameters.iter().find(|&&ty| ty == void() || ty.is::<FunctionType>());
    wrong.map_or(Ok(()), |ty| Err(Invalid::rule(format_args!("a function cannot take a '{ty}'"))))
}

impl FunctionType {
    /// The type of the result, unless it is void.
    pub fn returned(&self) -> Option<Type> {
        Some(self.result).filter(|&result| result != void())
    }

    /// The types of the parameters.
    pub fn inputs(&self) -> Types<'_> {
        Types::new(&self.parameters)
    }

    /// The type of the result as a list, which is empty for void.
    pub fn results(&self) -> Types<'_> {
        Types::new(self.returned().map_or(&[], |_| std::slice::from_ref(&self.result)))
    }
}

type_constraint! {
    /// Any type that an LLVM value can have.
    pub AnyValue = "of an LLVM type", |ty| is_value_type(ty);
    /// A type that memory can hold.
    pub Stored = "of an LLVM type with a size", |ty| is_stored(ty);
    /// An integer, or a vector of them.
    pub Integers = "a signless integer or a vector of them", |ty| scalar(ty).is_signless_integer();
    /// A float, or a vector of them.
    pub Floats = "an LLVM float or a vector of them", |ty| is_float(scalar(ty));
    /// A pointer, or a vector of them.
    pub Pointers = "an LLVM pointer or a vector of them", |ty| address_space(ty).is_some();
    /// An `i1`, or a vector of them.
    pub Booleans = "i1 or a vector of i1", |ty| scalar(ty) == Type::i1();
    /// A vector of one dimension.
    pub Vector = "an LLVM vector", |ty| lanes(ty).is_some() && is_value_type(ty);
    /// A struct or an array.
    pub Aggregate = "an LLVM struct or array", |ty| ty.is::<StructType>() || ty.is::<ArrayType>();
}
