//! Rebuilding a type, attribute or location with some of its parts replaced.
//!
//! It takes two steps. First each part that the payload [shows](Payload::visit_parts) is given to a [`Replacer`]. If none
//! changes, the value is returned as it is. Otherwise the payload makes a copy of itself and takes the changed parts from
//! [`NewParts`]. That counts what is taken, so a payload that shows a part but forgets to replace it gives an error, and never
//! a value that is only half rebuilt.

use std::hash::Hash;

use rustc_hash::FxHashMap;

#[cfg(doc)]
use super::Payload;
use super::attributes::Repr;
use super::{Attribute, Invalid, Location, Part, SymbolRef, Type};
use crate::support::with_stack;

/// Says what each part of a type, attribute or location becomes. By default a part stays.
///
/// A closure from [`Type`] to `Type` is a replacer that changes only types.
pub trait Replacer {
    /// What `ty` becomes.
    fn ty(&mut self, ty: Type) -> Result<Type, Invalid> {
        Ok(ty)
    }

    /// What `attribute` becomes.
    fn attribute(&mut self, attribute: &Attribute) -> Result<Attribute, Invalid> {
        Ok(attribute.clone())
    }

    /// What `location` becomes.
    fn location(&mut self, location: &Location) -> Result<Location, Invalid> {
        Ok(location.clone())
    }

    /// What a reference to a symbol becomes.
    fn symbol(&mut self, symbol: &SymbolRef) -> Result<SymbolRef, Invalid> {
        Ok(symbol.clone())
    }
}

impl<F: FnMut(Type) -> Type> Replacer for F {
    fn ty(&mut self, ty: Type) -> Result<Type, Invalid> {
        Ok(self(ty))
    }
}

/// The parts that change, which [`Payload::replace_parts`] puts into a copy of its payload.
///
/// Each method replaces the part that it is given, if that is one that changes.
#[derive(Debug, Default)]
pub struct NewParts {
    types: FxHashMap<Type, Type>,
    attributes: FxHashMap<Attribute, Attribute>,
    locations: FxHashMap<Location, Location>,
    symbols: FxHashMap<SymbolRef, SymbolRef>,
    /// How many of the places that the payload showed still hold an old part.
    pending: usize,
}

impl NewParts {
    /// Replaces a type.
    pub fn ty(&mut self, ty: &mut Type) {
        take(&self.types, ty, &mut self.pending);
    }

    /// Replaces an attribute.
    pub fn attribute(&mut self, attribute: &mut Attribute) {
        take(&self.attributes, attribute, &mut self.pending);
    }

    /// Replaces an attribute where only some kinds can stand. If `accepts` refuses the new one, the rebuild fails.
    pub fn attribute_if(&mut self, attribute: &mut Attribute, accepts: impl FnOnce(&Attribute) -> bool) {
        if self.attributes.get(attribute).is_some_and(accepts) {
            self.attribute(attribute);
        }
    }

    /// Replaces a location.
    pub fn location(&mut self, location: &mut Location) {
        take(&self.locations, location, &mut self.pending);
    }

    /// Replaces a reference to a symbol.
    pub fn symbol(&mut self, symbol: &mut SymbolRef) {
        take(&self.symbols, symbol, &mut self.pending);
    }

    /// Asks `replacer` about each part that `visit_parts` shows. It is `None` if no part changes.
    pub(super) fn collect(
        visit_parts: impl FnOnce(&mut dyn FnMut(Part<'_>)),
        replacer: &mut dyn Replacer,
    ) -> Result<Option<Self>, Invalid> {
        let mut new = Self::default();
        let mut outcome = Ok(());
        visit_parts(&mut |part| {
            if outcome.is_ok() {
                outcome = new.ask(part, replacer);
            }
        });
        outcome?;
        Ok((new.pending > 0).then_some(new))
    }

    fn ask(&mut self, part: Part<'_>, replacer: &mut dyn Replacer) -> Result<(), Invalid> {
        let is_changed = match part {
            Part::Type(old) => record(&mut self.types, &old, replacer.ty(old)?),
            Part::Attribute(old) => record(&mut self.attributes, old, replacer.attribute(old)?),
            Part::Location(old) => record(&mut self.locations, old, replacer.location(old)?),
            Part::Symbol(old) => record(&mut self.symbols, old, replacer.symbol(old)?),
        };
        self.pending += usize::from(is_changed);
        Ok(())
    }

    /// `copy`, if the payload made one and replaced every part in it.
    pub(super) fn completed<T>(&self, copy: Option<T>) -> Option<T> {
        copy.filter(|_| self.pending == 0)
    }
}

/// Notes that `old` becomes `new`, and returns whether they differ.
fn record<T: Clone + Eq + Hash>(changes: &mut FxHashMap<T, T>, old: &T, new: T) -> bool {
    let is_changed = *old != new;
    if is_changed {
        changes.insert(old.clone(), new);
    }
    is_changed
}

fn take<T: Clone + Eq + Hash>(changes: &FxHashMap<T, T>, part: &mut T, pending: &mut usize) {
    if let Some(new) = changes.get(part) {
        *part = new.clone();
        *pending = pending.saturating_sub(1);
    }
}

fn cannot_rebuild(value: impl std::fmt::Display) -> Invalid {
    Invalid::rule(format_args!("'{value}' cannot be rebuilt with these parts"))
}

impl Type {
    /// The same kind of type, with each part directly inside replaced. [`Substitution`] replaces at any depth.
    ///
    /// It fails if the result would be invalid, or if the payload has no [way to be rebuilt](Payload::replace_parts).
    ///
    /// ```
    /// use isogloss_ir::{Context, Type};
    ///
    /// let function = Type::parse(&Context::new(), "(index, f32) -> index")?;
    /// let narrowed = function.replace_parts(&mut |ty: Type| if ty.is_index() { Type::i32() } else { ty })?;
    /// assert_eq!(narrowed.to_string(), "(i32, f32) -> i32");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn replace_parts(self, replacer: &mut dyn Replacer) -> Result<Type, Invalid> {
        match NewParts::collect(|visit| self.visit_parts(visit), replacer)? {
            None => Ok(self),
            Some(mut new) => self.definition().rebuild(&mut new).unwrap_or_else(|| Err(cannot_rebuild(self))),
        }
    }
}

impl Attribute {
    /// The same kind of attribute, with each part directly inside replaced, as [`Type::replace_parts`] does for a type.
    ///
    /// An integer takes another type if that holds its value. Other constants of the `builtin` dialect cannot change their
    /// type, since that would change what their bits mean.
    pub fn replace_parts(&self, replacer: &mut dyn Replacer) -> Result<Attribute, Invalid> {
        if let Some(location) = self.get::<Location>() {
            return location.replace_parts(replacer).and_then(Attribute::try_new);
        }
        let Some(mut new) = NewParts::collect(|visit| self.visit_parts(visit), replacer)? else {
            return Ok(self.clone());
        };
        let rebuilt = match self.0 {
            Repr::Type(mut ty) => {
                new.ty(&mut ty);
                Some(Ok(ty.into()))
            }
            Repr::Integer(mut ty, _) => {
                new.ty(&mut ty);
                self.integer_of_type(ty).map(Ok)
            }
            _ => self.definition().and_then(|payload| payload.rebuild(&mut new)),
        };
        rebuilt.unwrap_or_else(|| Err(cannot_rebuild(self)))
    }

    fn integer_of_type(&self, ty: Type) -> Option<Attribute> {
        let value = self.as_i64().filter(|_| ty.is_integer() || ty.is_index())?;
        Some(Attribute::integer(ty, value)).filter(|new| new.as_i64() == Some(value))
    }
}

/// Replaces types at any depth of types, attributes and locations.
///
/// Its rule is asked about a type before that type's parts. `Some` is the final answer, and with `None` the type is rebuilt
/// from what its parts become. Results are remembered, so the cost is linear in the number of different types and attributes.
///
/// ```
/// use isogloss_ir::{Context, Replacer, Substitution, Type};
///
/// let mut narrow = Substitution::new(|ty| ty.is_index().then(Type::i32));
/// let ty = Type::parse(&Context::new(), "tuple<vector<4xindex>, (index) -> f32>")?;
/// assert_eq!(narrow.ty(ty)?.to_string(), "tuple<vector<4xi32>, (i32) -> f32>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Substitution<'r> {
    rule: Box<dyn FnMut(Type) -> Option<Type> + Send + 'r>,
    /// A last step for each type that was rebuilt.
    pub(super) finish: fn(Type) -> Result<Type, Invalid>,
    types: FxHashMap<Type, Type>,
    attributes: FxHashMap<Attribute, Attribute>,
    locations: FxHashMap<Location, Location>,
    depth: usize,
}

impl<'r> Substitution<'r> {
    /// The substitution that follows `rule`.
    pub fn new(rule: impl FnMut(Type) -> Option<Type> + Send + 'r) -> Self {
        Self {
            rule: Box::new(rule),
            finish: Ok,
            types: FxHashMap::default(),
            attributes: FxHashMap::default(),
            locations: FxHashMap::default(),
            depth: 0,
        }
    }

    fn deeper<T: Send>(&mut self, step: impl FnOnce(&mut Self) -> T + Send) -> T {
        self.depth += 1;
        let result = with_stack(self.depth, || step(self));
        self.depth -= 1;
        result
    }
}

impl std::fmt::Debug for Substitution<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Substitution").finish_non_exhaustive()
    }
}

impl Replacer for Substitution<'_> {
    fn ty(&mut self, old: Type) -> Result<Type, Invalid> {
        if let Some(&known) = self.types.get(&old) {
            return Ok(known);
        }
        let new = match (self.rule)(old) {
            Some(new) => new,
            None => (self.finish)(self.deeper(|this| old.replace_parts(this))?)?,
        };
        self.types.insert(old, new);
        Ok(new)
    }

    fn attribute(&mut self, old: &Attribute) -> Result<Attribute, Invalid> {
        if let Some(known) = self.attributes.get(old) {
            return Ok(known.clone());
        }
        let new = self.deeper(|this| old.replace_parts(this))?;
        self.attributes.insert(old.clone(), new.clone());
        Ok(new)
    }

    fn location(&mut self, old: &Location) -> Result<Location, Invalid> {
        if let Some(known) = self.locations.get(old) {
            return Ok(known.clone());
        }
        let new = self.deeper(|this| old.replace_parts(this))?;
        self.locations.insert(old.clone(), new.clone());
        Ok(new)
    }
}
