//! What each type becomes: none, one or several types.
//!
//! The rules are tried in turn. What a rule gives is converted again, so a dialect may lower its type to the types of
//! another and need not know what becomes of those. A type that no rule takes keeps its kind, and has the types inside
//! it converted. Every outcome is remembered, so the cost is linear in the number of distinct types.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use isogloss_ir::types::{FunctionType, TupleType};
use isogloss_ir::{Invalid, NESTING_LIMIT, Type, with_stack};
use rustc_hash::FxHashMap;

/// The most values that one value may become. Without it, a few types that each hold the next twice would fill memory.
const PART_LIMIT: usize = 1 << 16;
/// How deep the conversion of one type may go: through all levels of the type, with a few rules at each.
const DEPTH_LIMIT: usize = 4 * NESTING_LIMIT;

/// Why a type or an op cannot be converted. It ends the message `'name' op cannot be converted: `.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(Arc<str>);

impl Refusal {
    /// A refusal for this reason.
    pub fn new(reason: impl fmt::Display) -> Self {
        Self(reason.to_string().into())
    }

    /// The refusal of a type of which no more is to be said.
    pub fn of_type(ty: Type) -> Self {
        Self::new(format_args!("the type '{ty}' has no counterpart"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

impl From<Invalid> for Refusal {
    fn from(why: Invalid) -> Self {
        Self::new(format_args!("a converted type is not valid: {why}"))
    }
}

/// The types that one type becomes. The common case takes no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Parts {
    One(Type),
    /// None or several.
    Split(Arc<[Type]>),
}

impl Parts {
    fn new(types: Vec<Type>) -> Self {
        match types[..] {
            [only] => Self::One(only),
            _ => Self::Split(types.into()),
        }
    }
}

impl std::ops::Deref for Parts {
    type Target = [Type];

    fn deref(&self) -> &[Type] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Split(parts) => parts,
        }
    }
}

type Rule<'s> = Box<dyn Fn(Type, &TypeConverter<'_>) -> Option<Result<Vec<Type>, Refusal>> + Send + Sync + 's>;
type Fallback<'s> = Box<dyn Fn(Type) -> Option<Type> + Send + Sync + 's>;
type Packing<'s> = Box<dyn Fn(&[Type]) -> Result<Type, Refusal> + Send + Sync + 's>;

/// All that a conversion says about types.
#[derive(Default)]
pub(super) struct TypeRules<'s> {
    rules: Vec<Rule<'s>>,
    fallback: Option<Fallback<'s>>,
    packing: Option<Packing<'s>>,
    known: RwLock<FxHashMap<Type, Result<Parts, Refusal>>>,
}

// Each of these forgets the outcomes so far, since it may change them.
impl<'s> TypeRules<'s> {
    pub(super) fn add_rule(&mut self, rule: Rule<'s>) {
        self.rules.push(rule);
        self.known = RwLock::default();
    }

    pub(super) fn set_fallback(&mut self, fallback: Fallback<'s>) {
        self.fallback = Some(fallback);
        self.known = RwLock::default();
    }

    pub(super) fn set_packing(&mut self, packing: Packing<'s>) {
        self.packing = Some(packing);
        self.known = RwLock::default();
    }
}

/// Tells what types become under a [`Conversion`](super::Conversion). A rule for a type is given one, to ask about the
/// types inside its own.
#[derive(Clone, Copy)]
pub struct TypeConverter<'c> {
    rules: &'c TypeRules<'c>,
    /// How many conversions are waiting for this one.
    depth: usize,
}

impl fmt::Debug for TypeConverter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter").finish_non_exhaustive()
    }
}

impl<'c> TypeConverter<'c> {
    pub(super) fn new(rules: &'c TypeRules<'c>) -> Self {
        Self { rules, depth: 0 }
    }

    /// The types that `types` become, one after the other.
    pub fn all(&self, types: impl IntoIterator<Item = Type>) -> Result<Vec<Type>, Refusal> {
        let mut converted = Vec::new();
        for ty in types {
            converted.extend_from_slice(&self.parts(ty)?);
        }
        Ok(converted)
    }

    /// The one type that stands for `ty` where there is no room for several, as in an array. If `ty` is split, that is
    /// its parts as [`pack_with`](super::Conversion::pack_with) joins them.
    pub fn packed(&self, ty: Type) -> Result<Type, Refusal> {
        match (self.parts(ty)?, &self.rules.packing) {
            (Parts::One(only), _) => Ok(only),
            (Parts::Split(parts), Some(pack)) => pack(&parts),
            (Parts::Split(parts), None) => Err(not_one(ty, &parts)),
        }
    }

    /// `signature` with each of its inputs and results replaced by the types that it becomes.
    pub fn signature(&self, signature: &FunctionType) -> Result<FunctionType, Refusal> {
        Ok(FunctionType::new(self.all(signature.inputs())?, self.all(signature.results())?))
    }

    /// `ty` with the types inside it converted. A function type or a tuple takes the parts of a split type in its
    /// place, and any other type takes them [packed](Self::packed).
    pub fn with_converted_parts(&self, ty: Type) -> Result<Type, Refusal> {
        if let Some(signature) = ty.get::<FunctionType>() {
            return Ok(Type::try_new(self.signature(signature)?)?);
        }
        if let Some(tuple) = ty.get::<TupleType>() {
            return Ok(Type::try_new(TupleType::new(self.all(tuple.elements())?))?);
        }
        let mut refusal = None;
        let rebuilt = ty.replace_parts(&mut |part: Type| match self.packed(part) {
            Ok(converted) => converted,
            Err(why) => {
                refusal.get_or_insert(why);
                part
            }
        });
        refusal.map_or_else(|| Ok(rebuilt?), Err)
    }

    pub(super) fn parts(&self, ty: Type) -> Result<Parts, Refusal> {
        let TypeRules { rules, fallback, known, .. } = self.rules;
        if rules.is_empty() && fallback.is_none() {
            return Ok(Parts::One(ty));
        }
        if let Some(outcome) = known.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
            return outcome.clone();
        }
        if self.depth == DEPTH_LIMIT {
            return Err(Refusal::new("the rules for its types never come to an end"));
        }
        let inner = Self { depth: self.depth + 1, ..*self };
        let outcome = with_stack(inner.depth, || inner.apply_rules(ty));
        known.write().unwrap_or_else(PoisonError::into_inner).insert(ty, outcome.clone());
        outcome
    }

    fn apply_rules(&self, ty: Type) -> Result<Parts, Refusal> {
        let Some(given) = self.rules.rules.iter().find_map(|rule| rule(ty, self)).transpose()? else {
            return match &self.rules.fallback {
                Some(convert) => convert(ty).map(Parts::One).ok_or_else(|| Refusal::of_type(ty)),
                None => self.with_converted_parts(ty).map(Parts::One),
            };
        };
        if given == [ty] {
            return Ok(Parts::One(ty));
        }
        let mut parts = Vec::new();
        for part in given {
            parts.extend_from_slice(&self.parts(part)?);
            if parts.len() > PART_LIMIT {
                return Err(Refusal::new(format_args!("the type '{ty}' goes past the limit of {PART_LIMIT} values")));
            }
        }
        Ok(Parts::new(parts))
    }
}

/// The refusal of a type that is split where only one value can stand.
pub(super) fn not_one(ty: Type, parts: &[Type]) -> Refusal {
    let count = isogloss_ir::counted(parts.len(), "value");
    Refusal::new(format_args!("a '{ty}' becomes {count}, but it has room for just one"))
}

/// A [`TypeConverter`] for one thread, which asks about each type only once and so takes no lock for each op.
pub(super) struct TypeCache<'c> {
    pub(super) converter: TypeConverter<'c>,
    known: RefCell<FxHashMap<Type, Result<Parts, Refusal>>>,
    /// The latest types that were found to become themselves. Most questions are about a few such types.
    unchanged: Cell<[Option<Type>; 4]>,
}

impl<'c> TypeCache<'c> {
    pub(super) fn new(converter: TypeConverter<'c>) -> Self {
        Self { converter, known: RefCell::default(), unchanged: Cell::default() }
    }

    #[inline]
    pub(super) fn parts(&self, ty: Type) -> Result<Parts, Refusal> {
        if self.unchanged.get().contains(&Some(ty)) { Ok(Parts::One(ty)) } else { self.look_up(ty) }
    }

    fn look_up(&self, ty: Type) -> Result<Parts, Refusal> {
        let parts = self.known.borrow_mut().entry(ty).or_insert_with(|| self.converter.parts(ty)).clone()?;
        if parts == Parts::One(ty) {
            let [first, second, third, _] = self.unchanged.get();
            self.unchanged.set([Some(ty), first, second, third]);
        }
        Ok(parts)
    }

    /// The parts of `ty`, or `ty` itself if it has no counterpart.
    pub(super) fn parts_or_self(&self, ty: Type) -> Parts {
        self.parts(ty).unwrap_or(Parts::One(ty))
    }

    /// Whether `ty` becomes itself.
    #[inline]
    pub(super) fn stays(&self, ty: Type) -> bool {
        self.unchanged.get().contains(&Some(ty)) || matches!(self.look_up(ty), Ok(Parts::One(only)) if only == ty)
    }

    /// Whether `ty` becomes no value or several.
    pub(super) fn splits(&self, ty: Type) -> bool {
        matches!(self.parts(ty), Ok(Parts::Split(_)))
    }
}
