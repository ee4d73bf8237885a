//! References to objects, and addresses of words.

use isogloss_ir::define::ExactType;
use isogloss_ir::layout::{HasLayout, Layout, Layouts};
use isogloss_ir::types::FunctionType;
use isogloss_ir::{Type, type_constraint, type_def};

/// A reference to a counted object, or null: `!arc.ref`.
#[type_def("arc.ref", interfaces(HasLayout))]
pub struct ReferenceType;

impl HasLayout for ReferenceType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().pointer(0))
    }
}

/// The address of a word in an object, a stack slot or a global: `!arc.address`. It keeps nothing alive.
#[type_def("arc.address", interfaces(HasLayout))]
pub struct AddressType;

impl HasLayout for AddressType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().pointer(0))
    }
}

/// `!arc.ref`
pub fn reference() -> Type {
    ReferenceType::ty()
}

/// `!arc.address`
pub fn address() -> Type {
    AddressType::ty()
}

fn is_object(ty: Type) -> bool {
    // A type of another dialect may be its pointer.
    !(ty.bit_width().is_some() || ty.is_shaped() || ty.is::<FunctionType>() || ty == address())
}

fn is_word(ty: Type) -> bool {
    let is_number = (ty.is_signless_integer() || ty.is_float()) && ty.bit_width().is_some_and(|bits| bits <= 64);
    is_number || ty.is_index() || ty.is::<FunctionType>() || ty == reference() || ty == address()
}

type_constraint! {
    /// An `!arc.ref`, or a pointer of another dialect.
    pub Object = "an '!arc.ref' or a pointer of another dialect", |ty| is_object(ty);
    /// What a word of memory can hold.
    pub Word = "a number of at most 64 bits, a function, an '!arc.ref' or an '!arc.address'", |ty| is_word(ty);
    /// What an integer register holds whole.
    pub Register = "an i64, an '!arc.ref' or a pointer of another dialect", |ty| ty == Type::i64() || is_object(ty);
}

/// What references and addresses are lowered to, if a lowering is built in.
pub(crate) fn lowered_pointer() -> Option<Type> {
    #[cfg(feature = "llvm")]
    return Some(isogloss_llvm::types::pointer(0));
    #[cfg(not(feature = "llvm"))]
    None
}
