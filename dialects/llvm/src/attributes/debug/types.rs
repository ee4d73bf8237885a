//! The types of the source language.

use isogloss_ir::attributes::Distinct;
use isogloss_ir::define::{Attr, CommaList};
use isogloss_ir::{Attribute, Text, attr_def};

use super::{AnyEntry, AnyScope, AnyType, AnyVariable, Convention, Encoding, Expression, File, Flags, Tag};

/// No type, such as the result of a function that returns nothing.
#[attr_def("llvm.di_null_type", alias)]
pub struct NullType;

/// A type without parts, such as `int`.
#[attr_def("llvm.di_basic_type", alias, camel_case, syntax = "`<` struct(params) `>`")]
pub struct BasicType {
    /// Usually `DW_TAG_base_type`.
    #[default]
    pub tag: Tag,
    /// Its name.
    pub name: Text,
    /// Its size.
    #[default]
    pub size_in_bits: u64,
    /// How its bits are read.
    #[default]
    pub encoding: Encoding,
}

/// A type that is made from one other, such as a pointer or a typedef, or a member of a composite type.
#[attr_def("llvm.di_derived_type", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct DerivedType {
    /// How it is derived.
    #[default]
    pub tag: Tag,
    /// Its name.
    pub name: Option<Text>,
    /// The type that it is made from; none for `void`.
    pub base_type: Option<AnyType>,
    /// Its size.
    #[default]
    pub size_in_bits: u64,
    /// Its alignment.
    #[default]
    pub align_in_bits: u32,
    /// Where a member starts.
    #[default]
    pub offset_in_bits: u64,
    /// The address space that a pointer points into.
    pub dwarf_address_space: Option<u32>,
    /// What the tag needs besides, such as the class of a pointer to a member.
    pub extra_data: Option<AnyEntry>,
}

/// A type with elements: a struct, class, union, enumeration or array.
#[attr_def("llvm.di_composite_type", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct CompositeType {
    /// The identity by which its own parts refer to it.
    pub rec_id: Option<Attr<Distinct>>,
    /// Whether this is only such a reference.
    #[default]
    pub is_rec_self: bool,
    /// Which of those it is.
    #[default]
    pub tag: Tag,
    /// Its name.
    pub name: Option<Text>,
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
    /// What it is declared in.
    pub scope: Option<AnyScope>,
    /// The type of an array's elements, or the integer type of an enumeration.
    pub base_type: Option<AnyType>,
    /// Further facts.
    #[default]
    pub flags: Flags,
    /// Its size.
    #[default]
    pub size_in_bits: u64,
    /// Its alignment.
    #[default]
    pub align_in_bits: u64,
    /// For an array with a descriptor, where the elements are.
    pub data_location: Option<Attr<Expression>>,
    /// For such an array, how many dimensions it has.
    pub rank: Option<Attr<Expression>>,
    /// For such an array, whether it is allocated.
    pub allocated: Option<Attr<Expression>>,
    /// For a pointer to such an array, whether it points to one.
    pub associated: Option<Attr<Expression>>,
    /// The members, or the range of each dimension.
    #[default]
    pub elements: CommaList<AnyEntry>,
}

/// The type of a function.
#[attr_def("llvm.di_subroutine_type", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct SubroutineType {
    /// How it is called.
    #[default]
    pub calling_convention: Convention,
    /// The result, then the parameters.
    #[default]
    pub types: CommaList<AnyType>,
}

/// A string whose length is part of its type, as in Fortran.
#[attr_def("llvm.di_string_type", alias, camel_case, syntax = "`<` struct(params) `>`")]
pub struct StringType {
    /// Usually `DW_TAG_string_type`.
    #[default]
    pub tag: Tag,
    /// Its name.
    pub name: Text,
    /// Its size, if that is constant.
    #[default]
    pub size_in_bits: u64,
    /// Its alignment.
    #[default]
    pub align_in_bits: u32,
    /// The variable that holds the length.
    pub string_length: Option<AnyVariable>,
    /// Where the length is, if no variable holds it.
    pub string_length_exp: Option<Attr<Expression>>,
    /// Where the characters are.
    pub string_location_exp: Option<Attr<Expression>>,
    /// How they are read.
    #[default]
    pub encoding: Encoding,
}

/// The indices of one dimension of an array. Each parameter is an integer, an expression or a variable.
#[attr_def("llvm.di_subrange", camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Subrange {
    /// How many there are.
    pub count: Option<Attribute>,
    /// The first.
    pub lower_bound: Option<Attribute>,
    /// The last.
    pub upper_bound: Option<Attribute>,
    /// The distance between two elements.
    pub stride: Option<Attribute>,
}

/// The indices of every dimension of an array whose rank is not constant. Each parameter is an expression or a variable.
#[attr_def("llvm.di_generic_subrange", camel_case, syntax = "`<` struct(params) `>`")]
pub struct GenericSubrange {
    /// How many there are.
    pub count: Option<Attribute>,
    /// The first.
    pub lower_bound: Attribute,
    /// The last.
    pub upper_bound: Option<Attribute>,
    /// The distance between two elements.
    pub stride: Attribute,
}
