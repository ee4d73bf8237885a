//! LLVM's types. Integers, floats and vectors are the builtin ones.

mod classes;
mod layout;
mod structure;
mod syntax;

use std::sync::OnceLock;

pub use classes::*;
use isogloss_dlti::layout::LayoutKey;
use isogloss_ir::layout::HasLayout;
use isogloss_ir::types::Types;
use isogloss_ir::{Invalid, Text, Type, type_def};
pub(crate) use layout::LAYOUT_SOURCE;
pub use layout::apply_layout_string;
pub use structure::StructType;
use syntax::{parse_array, parse_function, parse_target, print_array, print_function, print_target};

/// A pointer into an address space, which is 0 unless it is given: `!llvm.ptr<10>`.
#[type_def("llvm.ptr", interfaces(HasLayout, LayoutKey), element, syntax = "(`<` $address_space^ `>`)?")]
pub struct PointerType {
    address_space: u32,
}

/// A fixed number of values of one type: `!llvm.array<4 x i8>`.
#[type_def("llvm.array", interfaces(HasLayout, LayoutKey), parse = parse_array, print = print_array, verify = verify_array)]
pub struct ArrayType {
    length: u64,
    element: Type,
}

fn verify_array(array: &ArrayType) -> Result<(), Invalid> {
    member(array.element)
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

impl TargetType {
    /// Whether LLVM knows a size for it, so that memory can hold it.
    pub fn is_stored(&self) -> bool {
        let families = ["spirv.", "dx.", "wasm.", "aarch64.svcount", "riscv.vector.tuple", "amdgcn.named.barrier"];
        families.iter().any(|start| self.name.as_bytes().starts_with(start.as_bytes()))
    }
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

/// Checks the type of a member of an aggregate. Those of other dialects are allowed, as in MLIR.
fn member(ty: Type) -> Result<(), Invalid> {
    let is_barred = ty == void() || ty.is::<LabelType>() || ty.is::<MetadataType>() || ty.is::<FunctionType>();
    Invalid::unless(!is_barred, || format!("an aggregate cannot hold a '{ty}'"))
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
