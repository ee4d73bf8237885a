//! What the reader knows of Swift's standard library.
//!
//! A SIL file does not declare the types that it imports. Without this list, nothing would be known of `Int` or
//! `String`, and the ownership of their values could not be checked.

use std::sync::LazyLock;

use isogloss_ir::{Text, Type};
use rustc_hash::FxHashMap;

use crate::Typing;
use crate::attributes::{Contents, Declaration, DeclarationKind};
use crate::types;

/// The known types, in groups of the same kind and contents. Each name has one `<` for each of its generic parameters.
const GROUPS: [(DeclarationKind, Option<Contents>, &str); 9] = [
    (
        DeclarationKind::Struct,
        Some(Contents::Trivial),
        "Int Int8 Int16 Int32 Int64 Int128 UInt UInt8 UInt16 UInt32 UInt64 UInt128 Bool Double Float Float16 Float80 \
         StaticString Hasher ObjectIdentifier OpaquePointer UnownedSerialExecutor Unmanaged< UnsafePointer< \
         UnsafeMutablePointer< UnsafeBufferPointer< UnsafeMutableBufferPointer< UnsafeRawPointer \
         UnsafeMutableRawPointer UnsafeRawBufferPointer UnsafeMutableRawBufferPointer UnsafeContinuation<<",
    ),
    (
        DeclarationKind::Struct,
        Some(Contents::Nontrivial),
        "String Substring Character DefaultStringInterpolation AnyHashable Array< ArraySlice< ContiguousArray< Set< \
         Dictionary<< Task<<",
    ),
    (
        DeclarationKind::Struct,
        Some(Contents::LikeArguments),
        "Range< ClosedRange< PartialRangeFrom< PartialRangeUpTo< PartialRangeThrough< IndexingIterator<",
    ),
    // These are listed so that a type of the module with the same name is not taken for them.
    (
        DeclarationKind::Struct,
        Some(Contents::Unknown),
        "AnyCollection< AnyIterator< AnySequence< AsyncStream< CheckedContinuation<< CollectionOfOne< ContinuousClock \
         Duration EmptyCollection< EnumeratedSequence< FlattenSequence< JoinedSequence< KeyValuePairs<< LazySequence< \
         LazyFilterSequence< LazyMapSequence<< Mirror PrefixSequence< RangeSet< Regex< Repeated< ReversedCollection< \
         SIMD2< SIMD3< SIMD4< SIMD8< SIMD16< Slice< StrideThrough< StrideTo< TaskGroup< TaskPriority Zip2Sequence<<",
    ),
    (DeclarationKind::Enum, Some(Contents::Unknown), "CommandLine DecodingError EncodingError MemoryLayout< Unicode"),
    (DeclarationKind::Enum, Some(Contents::LikeArguments), "Result<<"),
    (DeclarationKind::Enum, None, "Never"),
    (
        DeclarationKind::Class,
        Some(Contents::Nontrivial),
        "AnyKeyPath PartialKeyPath< KeyPath<< WritableKeyPath<< ReferenceWritableKeyPath<<",
    ),
    // Any type can conform to these, and none makes a type trivial.
    (
        DeclarationKind::Protocol,
        None,
        "Error Equatable Hashable Comparable Sequence Collection IteratorProtocol CustomStringConvertible Encodable \
         Decodable",
    ),
];

/// A declaration of each known type.
pub(super) static LIBRARY: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    let mut declarations = Vec::new();
    for (kind, contents, entries) in GROUPS {
        for entry in entries.split(' ') {
            let name = entry.trim_end_matches('<');
            let parameter_count = entry.len() - name.len();
            let mut declaration = Declaration::new(kind, name).with_parameters(parameter_count as u32);
            if let Some(contents) = contents {
                declaration = declaration.with_contents(contents);
            }
            declarations.push(declaration);
        }
    }
    declarations
});

/// Where `name` stands in [`LIBRARY`].
pub(super) fn position(name: &str) -> Option<usize> {
    static POSITIONS: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| LIBRARY.iter().enumerate().map(|(at, it)| (it.name().as_str(), at)).collect());
    POSITIONS.get(name).copied()
}

/// Whether `module` comes with the compiler, and is imported without being asked for.
pub(super) fn is_implicit(module: &str) -> bool {
    matches!(module, "Builtin" | "Swift" | "SwiftShims" | "_Concurrency" | "_StringProcessing" | "SwiftOnoneSupport")
}

/// The type of the field `name`, if `whole` is one of the library's wrappers of a builtin type, as `Int32` is of `i32`.
/// The width of `Int` and `UInt` depends on the target, so their field is not known.
pub(super) fn field(typing: &Typing, whole: Type, name: &Text) -> Option<Type> {
    let wrapper = typing.declaration(whole).filter(|it| it.contents() == Some(Contents::Trivial))?.name();
    match (name.as_str()?, wrapper.as_str()) {
        ("_rawValue", _) => Some(types::builtin("RawPointer")),
        ("_value", "Bool") => Some(Type::i1()),
        ("_value", "Float") => Some(Type::f32()),
        ("_value", "Double") => Some(Type::f64()),
        ("_value", integer) => {
            let width = integer.trim_start_matches('U').strip_prefix("Int")?.parse().ok();
            width.filter(|&width| width <= 64).map(Type::integer)
        }
        _ => None,
    }
}
