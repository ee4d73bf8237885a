//! What a scope declares besides types and other scopes.

use isogloss_ir::define::{Attr, CommaList};
use isogloss_ir::{Text, attr_def};

use super::{AnyEntry, AnyScope, AnyType, Expression, File, Flags, Tag};

/// A variable or parameter of a function.
#[attr_def("llvm.di_local_variable", alias, camel_case, syntax = "`<` struct(params) `>`")]
pub struct LocalVariable {
    /// What it is declared in.
    pub scope: AnyScope,
    /// Its name.
    pub name: Option<Text>,
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
    /// For a parameter, its position, counted from 1.
    #[default]
    pub arg: u32,
    /// Its alignment.
    #[default]
    pub align_in_bits: u32,
    /// Its type.
    #[name = "type"]
    pub ty: Option<AnyType>,
    /// Further facts.
    #[default]
    pub flags: Flags,
}

/// A variable that lives as long as the program.
#[attr_def("llvm.di_global_variable", alias, camel_case, syntax = "`<` struct(params) `>`")]
pub struct GlobalVariable {
    /// What it is declared in.
    pub scope: Option<AnyScope>,
    /// Its name in the source.
    pub name: Option<Text>,
    /// The name of its symbol.
    pub linkage_name: Option<Text>,
    /// The file that declares it.
    pub file: Attr<File>,
    /// The line there.
    pub line: u32,
    /// Its type.
    #[name = "type"]
    pub ty: AnyType,
    /// Whether other compile units cannot name it.
    #[default]
    pub is_local_to_unit: bool,
    /// Whether this unit defines it.
    #[default]
    pub is_defined: bool,
    /// Its alignment.
    #[default]
    pub align_in_bits: u32,
}

/// Says that an `llvm.mlir.global`, which lists it in `dbg_exprs`, holds a variable.
#[attr_def("llvm.di_global_variable_expression", alias, syntax = "`<` struct(params) `>`")]
pub struct GlobalVariableExpression {
    /// The variable.
    pub var: Attr<GlobalVariable>,
    /// How its address follows from that of the global.
    pub expr: Option<Attr<Expression>>,
}

/// A label in a function.
#[attr_def("llvm.di_label", alias, syntax = "`<` struct(params) `>`")]
pub struct Label {
    /// What it is declared in.
    pub scope: AnyScope,
    /// Its name.
    pub name: Option<Text>,
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
}

/// A module or a name that is imported into a scope.
#[attr_def("llvm.di_imported_entity", alias, syntax = "`<` struct(params) `>`")]
pub struct ImportedEntity {
    /// Which of those it is.
    #[default]
    pub tag: Tag,
    /// The scope that imports it.
    pub scope: AnyScope,
    /// What is imported.
    pub entity: AnyEntry,
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
    /// The name that it gets.
    pub name: Option<Text>,
    /// The members of a module that get other names.
    #[default]
    pub elements: CommaList<AnyEntry>,
}

/// A note on a declaration, such as a `btf_decl_tag`.
#[attr_def("llvm.di_annotation", syntax = "`<` struct(params) `>`")]
pub struct Annotation {
    /// The kind of note.
    pub name: Text,
    /// What it says.
    pub value: Text,
}
