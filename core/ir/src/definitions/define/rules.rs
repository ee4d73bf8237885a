//! Constraints and traits as values, so that a program can make them while it runs.
//!
//! Each has a constructor `of` for the Rust types that declarations use, and `new` for closures. A definition lives as long
//! as the process, and so does a closure that is given here.

use std::any::TypeId;
use std::fmt;

use super::{ExactType, PropertyValue, TypeConstraint, short_type_name};
use crate::diagnostics::{Parsed, Verdict};
use crate::ir::{Op, OpTrait};
use crate::support::Identifier;
use crate::values::{Attribute, Type};
use crate::{Parser, Printer};

/// Keeps `hook` for the rest of the process. One that captures nothing takes no memory.
pub(crate) fn keep<F>(hook: F) -> &'static F {
    Box::leak(Box::new(hook))
}

pub(crate) type Check = &'static (dyn Fn(Op<'_>) -> Verdict + Send + Sync);
type Summary = &'static (dyn Fn() -> String + Send + Sync);

fn fixed_summary(summary: &str) -> Summary {
    let summary = summary.to_owned();
    keep(move || summary.clone())
}

/// The types that an operand or result may have.
///
/// ```
/// use isogloss_ir::Type;
/// use isogloss_ir::define::TypeSet;
///
/// let most = 16;
/// let narrow = TypeSet::new("a narrow integer", move |ty| ty.integer_width().is_some_and(|width| width <= most));
/// assert!(narrow.contains(Type::i8()) && !narrow.contains(Type::i32()));
/// ```
#[derive(Clone, Copy)]
pub struct TypeSet {
    accepts: &'static (dyn Fn(Type) -> bool + Send + Sync),
    summary: Summary,
    only: Option<&'static (dyn Fn() -> Type + Send + Sync)>,
    /// The kind of type that a syntax string spells without its name.
    pub(crate) implied_name: Option<Identifier>,
}

impl TypeSet {
    /// The types that `accepts` picks. `summary` says which in words that can follow "must be".
    pub fn new(summary: &str, accepts: impl Fn(Type) -> bool + Send + Sync + 'static) -> Self {
        Self { accepts: keep(accepts), summary: fixed_summary(summary), only: None, implied_name: None }
    }

    /// Just `ty`, which an op's syntax therefore need not spell.
    pub fn exactly(ty: Type) -> Self {
        Self { only: Some(keep(move || ty)), ..Self::new(&format!("'{ty}'"), move |other| other == ty) }
    }

    /// The types of the constraint `C`.
    pub fn of<C: TypeConstraint + 'static>() -> Self {
        Self { accepts: &C::accepts, summary: &C::summary, only: None, implied_name: None }
    }

    /// The one type of the constraint `C`, which an op's syntax therefore need not spell.
    pub fn of_exact<C: ExactType + 'static>() -> Self {
        Self { only: Some(&C::ty), ..Self::of::<C>() }
    }

    /// The same set, for which a syntax that does not spell the type means `ty`.
    #[must_use]
    pub fn unless_spelled(self, ty: Type) -> Self {
        Self { only: Some(keep(move || ty)), ..self }
    }

    /// The same set, in which `type($field)` of a single field spells a type called `name` without that name: `<i32>`
    /// for `!demo.queue<i32>`.
    #[must_use]
    pub fn implying_name(self, name: &str) -> Self {
        Self { implied_name: Some(name.into()), ..self }
    }

    /// Whether `ty` is in it.
    #[inline]
    pub fn contains(&self, ty: Type) -> bool {
        (self.accepts)(ty)
    }

    /// Its one type, if it was made as a set of one.
    #[inline]
    pub fn only(&self) -> Option<Type> {
        self.only.map(|only| only())
    }

    pub(super) fn is_exact(&self) -> bool {
        self.only.is_some()
    }

    /// It in words that can follow "must be".
    pub fn summary(&self) -> String {
        (self.summary)()
    }
}

/// The attributes that a property or parameter may hold, and how a syntax string spells one.
///
/// ```
/// use isogloss_ir::Attribute;
/// use isogloss_ir::define::AttributeSet;
///
/// let even = AttributeSet::of::<i64>().only("an even number", |value| value.as_i64().is_some_and(|n| n % 2 == 0));
/// assert!(even.contains(&Attribute::from(4_i64)) && !even.contains(&Attribute::from(3_i64)));
/// ```
#[derive(Clone, Copy)]
pub struct AttributeSet {
    accepts: &'static (dyn Fn(&Attribute) -> bool + Send + Sync),
    summary: Summary,
    pub(crate) starts: &'static (dyn Fn(&Parser<'_>) -> bool + Send + Sync),
    pub(crate) parse: &'static (dyn Fn(&mut Parser<'_>) -> Parsed<Attribute> + Send + Sync),
    pub(crate) print: &'static (dyn Fn(&Attribute, &mut Printer<'_>) + Send + Sync),
}

impl AttributeSet {
    /// The attributes that `accepts` picks, which are spelled in full. `summary` says which in words that can follow
    /// "must be".
    pub fn new(summary: &str, accepts: impl Fn(&Attribute) -> bool + Send + Sync + 'static) -> Self {
        Self::of::<Attribute>().only(summary, accepts)
    }

    /// The values of the property type `P`, spelled as that says.
    pub fn of<P: PropertyValue + 'static>() -> Self {
        fn accepts<P: PropertyValue>(value: &Attribute) -> bool {
            P::read(value).is_some()
        }
        Self { accepts: &accepts::<P>, summary: &P::summary, starts: &P::starts, parse: &P::parse, print: &P::print }
    }

    /// Those of its attributes that `accepts` picks too, spelled as before.
    #[must_use]
    pub fn only(self, summary: &str, accepts: impl Fn(&Attribute) -> bool + Send + Sync + 'static) -> Self {
        let accepts = keep(move |value: &Attribute| self.contains(value) && accepts(value));
        Self { accepts, summary: fixed_summary(summary), ..self }
    }

    /// The same attributes in another spelling. `starts` tells whether one stands next in the text.
    #[must_use]
    pub fn spelled(
        self,
        starts: impl Fn(&Parser<'_>) -> bool + Send + Sync + 'static,
        parse: impl Fn(&mut Parser<'_>) -> Parsed<Attribute> + Send + Sync + 'static,
        print: impl Fn(&Attribute, &mut Printer<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self { starts: keep(starts), parse: keep(parse), print: keep(print), ..self }
    }

    /// Whether one stands next in the text.
    pub fn is_next(&self, p: &Parser<'_>) -> bool {
        (self.starts)(p)
    }

    /// Reads one as a syntax string spells it. It does not check that what it read is in the set.
    pub fn read(&self, p: &mut Parser<'_>) -> Parsed<Attribute> {
        (self.parse)(p)
    }

    /// Prints `value` as a syntax string spells it.
    pub fn write(&self, value: &Attribute, p: &mut Printer<'_>) {
        (self.print)(value, p);
    }

    /// Whether `value` is in it.
    #[inline]
    pub fn contains(&self, value: &Attribute) -> bool {
        (self.accepts)(value)
    }

    /// It in words that can follow "must be".
    pub fn summary(&self) -> String {
        (self.summary)()
    }
}

/// A fact about a kind of op, with the rules that come with it.
///
/// ```
/// use isogloss_ir::define::{OpDescription, Trait};
/// use isogloss_ir::{ensure, traits};
///
/// let has_operands = Trait::new("HasOperands").verify(|op| {
///     ensure!(op, !op.operands().is_empty(), "needs an operand");
///     Ok(())
/// });
/// let mut sink = OpDescription::new("demo.sink");
/// sink.add_trait(has_operands).add_trait(Trait::of::<traits::Terminator>());
/// let sink = sink.finish();
/// assert!(sink.has_trait::<traits::Terminator>());
/// assert!(sink.description().traits().any(|it| *it == has_operands));
/// ```
#[derive(Clone, Copy)]
pub struct Trait {
    name: Identifier,
    /// `None` if no Rust type stands for it, so that its name is all that tells it from others.
    pub(super) rust_type: Option<TypeId>,
    pub(super) verify: Option<Check>,
    pub(super) verify_regions: Check,
}

impl Trait {
    /// A trait with no rules yet. Two that are made so are the same if they have one name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), rust_type: None, verify: None, verify_regions: &|_| Ok(()) }
    }

    /// The trait `T`.
    pub fn of<T: OpTrait>() -> Self {
        let (name, rust_type) = (short_type_name::<T>().as_str().into(), Some(TypeId::of::<T>()));
        Self { name, rust_type, verify: T::HAS_RULE.then_some(&T::verify), verify_regions: &T::verify_regions }
    }

    /// Sets the check of an op whose declared constraints hold.
    #[must_use]
    pub fn verify(self, check: impl Fn(Op<'_>) -> Verdict + Send + Sync + 'static) -> Self {
        Self { verify: Some(keep(check)), ..self }
    }

    /// Sets the check that runs once the ops directly in the op's regions are known to be valid.
    #[must_use]
    pub fn verify_regions(self, check: impl Fn(Op<'_>) -> Verdict + Send + Sync + 'static) -> Self {
        Self { verify_regions: keep(check), ..self }
    }

    /// Its name, without any path.
    pub fn name(&self) -> &'static str {
        self.name.as_str()
    }
}

impl PartialEq for Trait {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.rust_type == other.rust_type
    }
}

impl Eq for Trait {}

impl fmt::Debug for Trait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trait").field(&self.name()).finish()
    }
}

impl fmt::Debug for TypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TypeSet").field(&self.summary()).finish()
    }
}

impl fmt::Debug for AttributeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AttributeSet").field(&self.summary()).finish()
    }
}
