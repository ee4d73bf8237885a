//! Interfaces of types and attributes. Any Rust trait that can be used as `dyn Trait` is one.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::Deref;
use std::sync::{PoisonError, RwLock};

use super::payload::Erased;
use super::{Attribute, Payload, Type};
use crate::support::short_type_name;

/// The interface `I` of one type or attribute. It derefs to `I`.
pub struct Implementation<'a, I: ?Sized>(Holder<'a, I>);

enum Holder<'a, I: ?Sized> {
    Payload(&'a I),
    Adapter(Box<I>),
}

impl<I: ?Sized> Deref for Implementation<'_, I> {
    type Target = I;

    fn deref(&self) -> &I {
        match &self.0 {
            Holder::Payload(payload) => payload,
            Holder::Adapter(adapter) => adapter,
        }
    }
}

impl<I: ?Sized> fmt::Debug for Implementation<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Implementation").field(&short_type_name::<I>()).finish()
    }
}

/// Gives the interface `I` of a payload whose Rust type is forgotten.
type Cast<I> = Box<dyn for<'a> Fn(&'a dyn Any) -> Option<Holder<'a, I>> + Send + Sync>;

/// Says that one kind of payload has one interface, and how to get it.
///
/// `interfaces(..)` in [`type_def`](crate::type_def) and [`attr_def`](crate::attr_def) makes these.
/// [`Registry::attach_to_payload`](crate::Registry::attach_to_payload) adds one to a type or attribute of another dialect.
pub struct PayloadInterface {
    interface: TypeId,
    payload: TypeId,
    pub(crate) interface_name: String,
    pub(crate) payload_name: String,
    /// The interfaces that the payload's own declaration lists.
    declared: fn() -> &'static [PayloadInterface],
    /// A [`Cast`] to the interface.
    cast: Box<dyn Any + Send + Sync>,
}

impl PayloadInterface {
    /// For a payload `P` that implements the trait: `PayloadInterface::new::<P, dyn Trait>(|payload| payload)`.
    pub fn new<P: Payload, I: ?Sized + 'static>(coerce: fn(&P) -> &I) -> Self {
        Self::with_cast::<P, I>(Box::new(move |payload| Some(Holder::Payload(coerce(payload.downcast_ref()?)))))
    }

    /// For a payload that does not implement the trait itself, such as one that is defined at run time. `adapt` makes a value
    /// that does.
    pub fn adapted<P: Payload, I: ?Sized + 'static>(adapt: impl Fn(&P) -> Box<I> + Send + Sync + 'static) -> Self {
        Self::with_cast::<P, I>(Box::new(move |payload| Some(Holder::Adapter(adapt(payload.downcast_ref()?)))))
    }

    fn with_cast<P: Payload, I: ?Sized + 'static>(cast: Cast<I>) -> Self {
        Self {
            interface: TypeId::of::<I>(),
            payload: TypeId::of::<P>(),
            interface_name: short_type_name::<I>(),
            payload_name: short_type_name::<P>(),
            declared: P::interfaces,
            cast: Box::new(cast),
        }
    }

    fn apply<'a, I: ?Sized + 'static>(&self, payload: &'a dyn Any) -> Option<Implementation<'a, I>> {
        let cast: &Cast<I> = self.cast.downcast_ref()?;
        cast(payload).map(Implementation)
    }

    /// Whether both give one interface to one kind of payload.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.interface == other.interface && self.payload == other.payload
    }

    /// Whether the payload has the interface from anywhere but `dialect`, which attaches it again for each context.
    pub(crate) fn is_given_by_another(&self, dialect: &str) -> bool {
        let attached = ATTACHED.read().unwrap_or_else(PoisonError::into_inner);
        (self.declared)().iter().any(|known| known.is_same(self))
            || attached.iter().any(|known| known.interface.is_same(self) && known.dialect != dialect)
    }

    /// Gives the payload the interface for the whole process, unless it has it.
    pub(crate) fn attach(self, dialect: &'static str) {
        let mut attached = ATTACHED.write().unwrap_or_else(PoisonError::into_inner);
        if !attached.iter().any(|known| known.interface.is_same(&self)) {
            attached.push(Attachment { interface: Box::leak(Box::new(self)), dialect });
        }
    }
}

impl fmt::Debug for PayloadInterface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {}", self.interface_name, self.payload_name)
    }
}

struct Attachment {
    interface: &'static PayloadInterface,
    dialect: &'static str,
}

/// Types and attributes belong to no context, so what is attached to them holds for the process, as a Rust `impl` does.
static ATTACHED: RwLock<Vec<Attachment>> = RwLock::new(Vec::new());

fn find<I: ?Sized + 'static>(payload: &dyn Erased) -> Option<Implementation<'_, I>> {
    let (interface, any) = (TypeId::of::<I>(), payload.as_any());
    if let Some(declared) = payload.interfaces().iter().find(|known| known.interface == interface) {
        return declared.apply(any);
    }
    let attached = ATTACHED.read().unwrap_or_else(PoisonError::into_inner);
    let mut all = attached.iter().map(|known| known.interface);
    let found = all.find(|known| known.interface == interface && known.payload == any.type_id());
    // An adapter may ask for another interface, so it runs with the lock released.
    drop(attached);
    found?.apply(any)
}

impl Type {
    /// Its implementation of the trait `I`, if it declares that interface or a dialect has attached it.
    ///
    /// ```
    /// use isogloss_ir::{Type, type_def};
    ///
    /// pub trait Container {
    ///     fn capacity(&self) -> u64;
    /// }
    ///
    /// #[type_def("demo.queue", interfaces(Container))]
    /// pub struct Queue { depth: u64 }
    ///
    /// impl Container for Queue {
    ///     fn capacity(&self) -> u64 {
    ///         self.depth
    ///     }
    /// }
    ///
    /// assert_eq!(Type::new(Queue::new(8)).interface::<dyn Container>().unwrap().capacity(), 8);
    /// assert!(Type::i32().interface::<dyn Container>().is_none());
    /// ```
    pub fn interface<I: ?Sized + 'static>(self) -> Option<Implementation<'static, I>> {
        find(self.payload())
    }
}

impl Attribute {
    /// Its implementation of the trait `I`, as [`Type::interface`] gives for a type. Attributes that are held inline (small
    /// numbers, types, enumerations and `unit`) have no payload, and so no interface.
    pub fn interface<I: ?Sized + 'static>(&self) -> Option<Implementation<'_, I>> {
        find(self.payload()?)
    }
}
