//! The pointer type and its spaces, and the interfaces by which the types of other dialects take part.

use isogloss_ir::interfaces::RestrictsReturn;
use isogloss_ir::layout::{HasLayout, Layout, Layouts};
use isogloss_ir::types::{Dimension, TupleType, VectorType};
use isogloss_ir::{Op, PayloadInterface, Registry, Type, Value, Verdict, enumeration, type_constraint, type_def};

use crate::rules;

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
#[type_def("gc.ptr", interfaces(HasLayout, RestrictsReturn, CollectedPointer), element)]
pub struct PointerType {
    space: Space,
}

impl HasLayout for PointerType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().pointer(self.space as u32))
    }
}

impl RestrictsReturn for PointerType {
    fn check_return(&self, op: Op<'_>, value: Value<'_>) -> Verdict {
        rules::all([rules::returned(op, value)])
    }
}

/// What ties a `gc.preserve_end` to its `gc.preserve_begin`.
#[type_def("gc.token")]
pub struct TokenType;

/// The [interface](Type::interface) of a pointer type that may point into the collected heap. `!gc.ptr` has it, and so does
/// `!llvm.ptr`.
pub trait CollectedPointer {
    /// How the collector sees it; `None` if it has nothing to do with the collector.
    fn pointer_space(&self) -> Option<Space>;

    /// The pointer type of the same dialect in another space.
    fn in_space(&self, space: Space) -> Type;
}

impl CollectedPointer for PointerType {
    fn pointer_space(&self) -> Option<Space> {
        Some(self.space)
    }

    fn in_space(&self, space: Space) -> Type {
        space.pointer()
    }
}

/// The [interface](Type::interface) of a type that `gc.extract` and `gc.insert` can take apart. Tuples and vectors have it,
/// and so do the structs and arrays of `llvm`.
pub trait Aggregate {
    /// How many members it has, if that is a constant.
    fn member_count(&self) -> Option<u64>;

    /// The type of the member at `position`, which is less than their count.
    fn member(&self, position: u64) -> Type;
}

impl Aggregate for TupleType {
    fn member_count(&self) -> Option<u64> {
        Some(self.elements().len() as u64)
    }

    fn member(&self, position: u64) -> Type {
        self.elements().get(position as usize).expect("the position is less than the count")
    }
}

impl Aggregate for VectorType {
    fn member_count(&self) -> Option<u64> {
        match self.shape().dimensions().next() {
            Some(Dimension::Fixed(count)) if self.shape().rank() == 1 => Some(count),
            _ => None,
        }
    }

    fn member(&self, _: u64) -> Type {
        self.element()
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.attach_to_payload(PayloadInterface::new::<TupleType, dyn Aggregate>(|tuple| tuple));
    registry.attach_to_payload(PayloadInterface::new::<VectorType, dyn Aggregate>(|vector| vector));
}

/// How many members `ty` has, if it is an [`Aggregate`] with a constant number of them.
pub(crate) fn member_count(ty: Type) -> Option<u64> {
    ty.interface::<dyn Aggregate>()?.member_count()
}

/// The type of the member of `ty` at `position`, if there is one.
pub(crate) fn member_type(ty: Type, position: u64) -> Option<Type> {
    let aggregate = ty.interface::<dyn Aggregate>()?;
    (position < aggregate.member_count()?).then(|| aggregate.member(position))
}

impl Space {
    /// The space of one pointer of any dialect, if it is a [`CollectedPointer`].
    pub fn of_any(ty: Type) -> Option<Self> {
        ty.interface::<dyn CollectedPointer>()?.pointer_space()
    }

    /// Whether pointers in this space point to the start of their object, so that a slot can hold them.
    pub(crate) fn names_object(self) -> bool {
        matches!(self, Self::Tracked | Self::CalleeRooted)
    }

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
    /// A tracked pointer of any dialect.
    pub Object = "a tracked pointer", |ty| Space::of_any(ty) == Some(Space::Tracked);
    /// A tracked or callee-rooted pointer of any dialect.
    pub Rootable = "a tracked or callee-rooted pointer", |ty| Space::of_any(ty).is_some_and(Space::names_object);
    /// A pointer of any dialect that the collector knows.
    pub Special = "a pointer that the collector knows", |ty| Space::of_any(ty).is_some_and(Space::is_special);
    /// A pointer of any dialect that the collector ignores.
    pub Raw = "an untracked pointer", |ty| Space::of_any(ty) == Some(Space::Untracked);
    /// An integer, or a vector of them.
    pub Integers = "a signless integer or a vector of them", |ty| scalar(ty).is_signless_integer();
}
