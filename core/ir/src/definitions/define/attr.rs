//! Attributes of a known kind, as parameters of other attributes and as properties.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;

use super::{Parameter, PropertyValue};
use crate::diagnostics::Parsed;
use crate::values::attributes::Array;
use crate::values::{AttrDef, Attribute, Invalid, NewParts, Part};
use crate::{Parser, Printer};

/// An [`Attribute`] that is known to be of the kind `K`. If that is a payload, it derefs to it.
///
/// As a parameter it has the short syntax that `K` has as a property: a declared attribute prints by its alias, or else
/// from its `<` on. As a property, alone or in a `Vec`, it prints in full.
///
/// ```
/// use isogloss_ir::define::Attr;
/// use isogloss_ir::{Attribute, attr_def};
///
/// #[attr_def("demo.point")]
/// pub struct Point { x: i64, y: i64 }
///
/// #[attr_def("demo.line", syntax = "`<` struct(params) `>`")]
/// pub struct Line { from: Attr<Point>, to: Option<Attr<Point>> }
///
/// let line = Line::new(Attr::new(Point::new(1, 2)), None);
/// assert_eq!(line.from().y(), 2);
/// assert_eq!(Attribute::new(line).to_string(), "#demo.line<from = <1, 2>>");
/// ```
pub struct Attr<K>(Attribute, PhantomData<fn() -> K>);

impl<K: PropertyValue<Owned = K>> Attr<K> {
    /// The attribute that holds `value`.
    ///
    /// # Panics
    /// Where [`try_new`](Self::try_new) fails.
    #[track_caller]
    pub fn new(value: K) -> Self {
        Self(K::write(value), PhantomData)
    }

    /// The attribute that holds `value`, unless that breaks a rule or nests past the limit.
    pub fn try_new(value: K) -> Result<Self, Invalid> {
        Ok(Self(K::try_write(value)?, PhantomData))
    }
}

impl<K: PropertyValue> Attr<K> {
    /// `attribute`, if it is of this kind.
    pub fn cast(attribute: &Attribute) -> Option<Self> {
        K::read(attribute).map(|_| Self(attribute.clone(), PhantomData))
    }
}

impl<K> Attr<K> {
    /// The attribute, whatever its kind.
    pub fn attribute(&self) -> &Attribute {
        &self.0
    }
}

impl<K: AttrDef> Deref for Attr<K> {
    type Target = K;

    fn deref(&self) -> &K {
        self.0.get().expect("the kind was checked when it was made")
    }
}

impl<K> From<Attr<K>> for Attribute {
    fn from(known: Attr<K>) -> Self {
        known.0
    }
}

// To derive these would require them of `K`.
impl<K> Clone for Attr<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<K> PartialEq for Attr<K> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K> Eq for Attr<K> {}

impl<K> Hash for Attr<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<K> fmt::Debug for Attr<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<K: PropertyValue> Parameter for Attr<K> {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let (start, found) = (p.offset(), K::parse(p)?);
        Self::cast(&found).ok_or_else(|| p.error_at(start, format_args!("expected {}, not {found}", K::summary())))
    }

    fn print(&self, p: &mut Printer<'_>) {
        K::print(&self.0, p);
    }

    fn starts(p: &Parser<'_>) -> bool {
        K::starts(p)
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Attribute(&self.0));
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        new.attribute_if(&mut self.0, |replacement| K::read(replacement).is_some());
    }
}

impl<K: PropertyValue> PropertyValue for Attr<K> {
    type Owned = Self;
    type Ref<'a> = Self;

    fn summary() -> String {
        K::summary()
    }

    fn read(attribute: &Attribute) -> Option<Self> {
        Self::cast(attribute)
    }

    fn write(value: Self) -> Attribute {
        value.0
    }

    fn starts(p: &Parser<'_>) -> bool {
        K::starts(p)
    }

    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        K::parse(p)
    }
}

/// It is held as an array.
impl<K: PropertyValue> PropertyValue for Vec<Attr<K>> {
    type Owned = Self;
    type Ref<'a> = &'a Array;

    fn summary() -> String {
        format!("an array in which each element is {}", K::summary())
    }

    fn read(attribute: &Attribute) -> Option<&Array> {
        attribute.get().filter(|array: &&Array| array.iter().all(|element| K::read(element).is_some()))
    }

    fn write(elements: Self) -> Attribute {
        Attribute::new(Array::from_iter(elements))
    }

    fn try_write(elements: Self) -> Result<Attribute, Invalid> {
        Attribute::try_new(Array::from_iter(elements))
    }
}
