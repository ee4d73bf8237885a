//! Debug information, as MLIR's `#llvm.di_*` attributes.
//!
//! An op is in the scope that its location is fused with: `loc(fused<#di_subprogram>["a.c":3:7])`.
//!
//! Attributes cannot form cycles. So a [`CompositeType`] or a [`Subprogram`] that contains itself has a `rec_id`, and
//! stands inside itself as a stub with the same `rec_id` and `is_rec_self`.
//!
//! ```
//! use isogloss_ir::define::Attr;
//! use isogloss_llvm::attributes::debug::{BasicType, DerivedType, Encoding, Tag};
//!
//! let byte = Attr::new(BasicType::new(Tag::BASE_TYPE, "u8".into(), 8, Encoding::UNSIGNED));
//! let pointer = DerivedType { tag: Tag::POINTER_TYPE, base_type: Some(byte.into()), ..Default::default() };
//! assert!(Attr::new(pointer).attribute().to_string().starts_with("#llvm.di_derived_type<tag = DW_TAG_pointer_type"));
//! ```

mod dwarf;
mod entities;
mod expression;
mod flags;
mod scopes;
mod types;
mod variable;

pub use dwarf::{Convention, Encoding, Language, Opcode, Tag};
pub use entities::{Annotation, GlobalVariable, GlobalVariableExpression, ImportedEntity, Label, LocalVariable};
pub use expression::{Expression, Operation};
pub use flags::{EmissionKind, Flags, NameTableKind, SubprogramFlags};
use isogloss_ir::Registry;
use isogloss_ir::define::Attr;
pub use scopes::{CommonBlock, CompileUnit, File, LexicalBlock, LexicalBlockFile, Module, Namespace, Subprogram};
pub use types::{
    BasicType, CompositeType, DerivedType, GenericSubrange, NullType, StringType, Subrange, SubroutineType,
};
pub use variable::Variable;

use super::class::attribute_class;

attribute_class! {
    /// Any entry of debug information.
    AnyEntry, "an entry of debug information":
    Annotation, BasicType, CommonBlock, CompileUnit, CompositeType, DerivedType, File, GenericSubrange, GlobalVariable,
    ImportedEntity, Label, LexicalBlock, LexicalBlockFile, LocalVariable, Module, Namespace, NullType, StringType,
    Subprogram, Subrange, SubroutineType,
}

attribute_class! {
    /// An entry in which others can be declared.
    AnyScope, "a scope of debug information":
    CommonBlock, CompileUnit, CompositeType, DerivedType, File, LexicalBlock, LexicalBlockFile, Module, Namespace,
    Subprogram,
}

attribute_class! {
    /// A scope that holds code: a function, or a part of one.
    LocalScope, "a subprogram or a lexical block": LexicalBlock, LexicalBlockFile, Subprogram,
}

attribute_class! {
    /// A type of the source language.
    AnyType, "a type of debug information":
    BasicType, CompositeType, DerivedType, NullType, StringType, SubroutineType,
}

attribute_class! {
    /// A variable of the source language.
    AnyVariable, "a variable of debug information": GlobalVariable, LocalVariable,
}

impl LocalScope {
    /// The file that it says it is in.
    pub fn file(&self) -> Option<&Attr<File>> {
        let file = (self.get::<Subprogram>().map(|subprogram| &subprogram.file))
            .or(self.get::<LexicalBlock>().map(|block| &block.file))
            .or(self.get::<LexicalBlockFile>().map(|block| &block.file));
        file?.as_ref()
    }
}

impl From<LocalScope> for AnyScope {
    fn from(scope: LocalScope) -> Self {
        Self(scope.0)
    }
}

pub(super) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($($attribute:ident)*) => { $(registry.attribute::<$attribute>();)* };
    }
    each! {
        Annotation BasicType CommonBlock CompileUnit CompositeType DerivedType Expression File GenericSubrange
        GlobalVariable GlobalVariableExpression ImportedEntity Label LexicalBlock LexicalBlockFile LocalVariable Module
        Namespace NullType StringType Subprogram Subrange SubroutineType Variable
    }
}
