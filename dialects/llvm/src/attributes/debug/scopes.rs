//! What types, variables and code are declared in.

use isogloss_ir::attributes::Distinct;
use isogloss_ir::define::{Attr, CommaList};
use isogloss_ir::{Text, attr_def};

use super::{
    AnyEntry, AnyScope, EmissionKind, GlobalVariable, Language, NameTableKind, SubprogramFlags, SubroutineType,
};

/// A source file: `#llvm.di_file<"a.c" in "/src">`.
#[attr_def("llvm.di_file", alias, syntax = "`<` $name `in` $directory `>`")]
pub struct File {
    /// Its path.
    pub name: Text,
    /// What a relative path starts from.
    pub directory: Text,
}

/// What one run of a compiler has translated.
#[attr_def("llvm.di_compile_unit", alias, camel_case, syntax = "`<` struct(params) `>`")]
pub struct CompileUnit {
    /// Its identity.
    pub id: Attr<Distinct>,
    /// The language.
    pub source_language: Language,
    /// The main file.
    pub file: Attr<File>,
    /// The name of the compiler.
    pub producer: Option<Text>,
    /// Whether the code was optimized.
    pub is_optimized: bool,
    /// How much debug information is made.
    pub emission_kind: EmissionKind,
    /// Which index of names is made.
    #[default(NameTableKind::Default)]
    pub name_table_kind: NameTableKind,
    /// The file for debug information that is kept apart from the code.
    pub split_debug_filename: Option<Text>,
}

/// A function. An `llvm.func` has the one that its location is fused with.
#[attr_def("llvm.di_subprogram", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Subprogram {
    /// The identity by which its own parts refer to it.
    pub rec_id: Option<Attr<Distinct>>,
    /// Whether this is only such a reference.
    #[default]
    pub is_rec_self: bool,
    /// The identity of a definition.
    pub id: Option<Attr<Distinct>>,
    /// The unit of a definition.
    pub compile_unit: Option<Attr<CompileUnit>>,
    /// What it is declared in.
    pub scope: Option<AnyScope>,
    /// Its name in the source.
    pub name: Option<Text>,
    /// The name of its symbol.
    pub linkage_name: Option<Text>,
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
    /// The line at which its body starts.
    #[default]
    pub scope_line: u32,
    /// Further facts, such as whether it is a definition.
    #[default]
    pub subprogram_flags: SubprogramFlags,
    /// Its type.
    #[name = "type"]
    pub ty: Option<Attr<SubroutineType>>,
    /// The variables, labels and imports that stay even if no code refers to them.
    #[default]
    pub retained_nodes: CommaList<AnyEntry>,
    /// Its annotations.
    #[default]
    pub annotations: CommaList<AnyEntry>,
}

/// A block of statements.
#[attr_def("llvm.di_lexical_block", alias, syntax = "`<` struct(params) `>`")]
pub struct LexicalBlock {
    /// The block or function around it.
    pub scope: AnyScope,
    /// The file in which it starts.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
    /// The column there.
    #[default]
    pub column: u32,
}

/// A part of a scope that comes from another file, or that a profiler should tell from other code on its line.
#[attr_def("llvm.di_lexical_block_file", alias, syntax = "`<` struct(params) `>`")]
pub struct LexicalBlockFile {
    /// The scope that it is part of.
    pub scope: AnyScope,
    /// The file that it comes from.
    pub file: Option<Attr<File>>,
    /// The number that sets it apart, or 0.
    pub discriminator: u32,
}

/// A namespace.
#[attr_def("llvm.di_namespace", alias, camel_case, syntax = "`<` struct(params) `>`")]
pub struct Namespace {
    /// Its name.
    pub name: Option<Text>,
    /// What it is declared in.
    pub scope: Option<AnyScope>,
    /// Whether its names are also visible in that scope.
    pub export_symbols: bool,
}

/// A module of the source language.
#[attr_def("llvm.di_module", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Module {
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// What it is declared in.
    pub scope: Option<AnyScope>,
    /// Its name.
    pub name: Option<Text>,
    /// The macros that it was compiled with.
    pub config_macros: Option<Text>,
    /// Where its headers are.
    pub include_path: Option<Text>,
    /// The file with notes on its interface.
    pub apinotes: Option<Text>,
    /// The line that declares it.
    #[default]
    pub line: u32,
    /// Whether it is defined elsewhere.
    #[default]
    pub is_decl: bool,
}

/// A `COMMON` block of Fortran.
#[attr_def("llvm.di_common_block", alias, syntax = "`<` struct(params) `>`")]
pub struct CommonBlock {
    /// What it is declared in.
    pub scope: AnyScope,
    /// The variable that is its storage.
    pub decl: Option<Attr<GlobalVariable>>,
    /// Its name.
    pub name: Text,
    /// The file that declares it.
    pub file: Option<Attr<File>>,
    /// The line there.
    #[default]
    pub line: u32,
}
