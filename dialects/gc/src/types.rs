//! The pointer type and its spaces.

use isogloss_ir::layout::{HasLayout, Layout, Layouts};
use isogloss_ir::types::VectorType;
use isogloss_ir::{Type, enumeration, type_constraint, type_def};

/// How the collector sees a pointer. The numbers are Julia's address spaces.
///
/// ```
/// use isogloss_gc::types::Space;
///
/// let ty = Space::CalleeRooted.pointer();
/// assert_eq!(ty.to_string(), "!gc.ptr<callee_rooted>");
/// assert!(Space::of(ty).is_some_and(Space::is_special));
/// ```
#[enumeration(i32)]
#[non_exhaustive]
pub enum Space {
    /// The collector ignores it.
    Untracked = 0,
    /// It points to the start of an object, and keeps that alive.
    Tracked = 10,
    /// It points into an object, which is kept alive through the tracked pointer that it came from.
    Derived = 11,
    /// It is an argument that the function which takes it keeps alive.
    CalleeRooted = 12,
    /// It was read from an object, and points to memory that the object owns.
    Loaded = 13,
}

/// A pointer with its space: `!gc.ptr<tracked>`.
#[type_def("gc.ptr", interfaces(HasLayout), element)]
pub struct PointerType {
    space: Space,
}

impl HasLayout for PointerType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().pointer(self.space as u32))
    }
}

impl Space {
    /// The space of a pointer, or of the pointers in a vector.
    pub fn of(ty: Type) -> Option<Self> {
        scalar(ty).get().map(|pointer: &PointerType| pointer.space)
    }

    /// The type of a pointer in this space.
    pub fn pointer(self) -> Type {
        Type::new(PointerType::new(self))
    }

    /// Whether the collector knows of pointers in this space, as it does of all but untracked ones.
    pub fn is_special(self) -> bool {
        self != Self::Untracked
    }
}

/// The element of a vector, or else the type itself.
pub(crate) fn scalar(ty: Type) -> Type {
    ty.get().map_or(ty, VectorType::element)
}

fn is_pointer(ty: Type) -> bool {
    // A type of another dialect may be a pointer to memory that has nothing to do with the collector.
    !(ty.is_integer() || ty.is_index() || ty.is_float() || ty.is_shaped())
}

type_constraint! {
    /// A `!gc.ptr`, or a pointer of another dialect.
    pub Pointer = "a pointer", |ty| is_pointer(ty);
    /// A pointer, or a vector of them.
    pub Pointers = "a pointer or a vector of them", |ty| is_pointer(scalar(ty));
    /// An integer, or a vector of them.
    pub Integers = "a signless integer or a vector of them", |ty| scalar(ty).is_signless_integer();
}
