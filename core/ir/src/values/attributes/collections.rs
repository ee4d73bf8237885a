//! Arrays and dictionaries of attributes.

use crate::Printer;
use crate::support::Identifier;
use crate::values::{AttrDef, Attribute, NewParts, Part, Payload};

/// The most entries of a dictionary that is searched from end to end.
const SHORT_DICTIONARY: usize = 4;

/// `[1, "two", unit]`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Array(Box<[Attribute]>);

impl Array {
    /// The elements.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Attribute> + DoubleEndedIterator + Clone {
        self.0.iter()
    }

    /// The element at `index`.
    pub fn get(&self, index: usize) -> Option<&Attribute> {
        self.0.get(index)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<A: Into<Attribute>> FromIterator<A> for Array {
    fn from_iter<I: IntoIterator<Item = A>>(elements: I) -> Self {
        Self(elements.into_iter().map(Into::into).collect())
    }
}

impl Payload for Array {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("[").list_with(self.iter(), |p, element| p.element_attribute(element)).text("]");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.iter().map(Part::Attribute).for_each(visit);
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        for element in &mut copy.0 {
            new.attribute(element);
        }
        Some(copy)
    }
}

impl AttrDef for Array {}

/// `{key = 1, flag}`: attributes by name, kept in the order of their names.
///
/// ```
/// use isogloss_ir::{Attribute, Dictionary};
///
/// let mut hints = Dictionary::from_iter([("unroll", 4i64)]);
/// hints.insert("hot", Attribute::UNIT);
/// assert_eq!(Attribute::new(hints).to_string(), "{hot, unroll = 4 : i64}");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dictionary(Vec<(Identifier, Attribute)>);

impl Dictionary {
    /// A dictionary with no entries.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The attribute called `name`.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        // A test for equality mostly ends at the lengths, so in a short list it beats the comparisons of a binary search.
        if self.0.len() <= SHORT_DICTIONARY {
            return self.0.iter().find(|(key, _)| key.as_str() == name).map(|(_, value)| value);
        }
        self.search(name).ok().map(|index| &self.0[index].1)
    }

    /// Sets the attribute called `name`, and returns the one that it replaces.
    pub fn insert(&mut self, name: impl Into<Identifier>, value: impl Into<Attribute>) -> Option<Attribute> {
        let name = name.into();
        match self.search(name.as_str()) {
            Ok(index) => Some(std::mem::replace(&mut self.0[index].1, value.into())),
            Err(index) => {
                // Most never get a second entry, and a vector would make room for four.
                if self.0.is_empty() {
                    self.0.reserve_exact(1);
                }
                self.0.insert(index, (name, value.into()));
                None
            }
        }
    }

    /// Takes out the attribute called `name`.
    pub fn remove(&mut self, name: &str) -> Option<Attribute> {
        let (_, value) = self.0.remove(self.search(name).ok()?);
        if self.0.is_empty() {
            self.0 = Vec::new();
        }
        Some(value)
    }

    /// The entries, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Identifier, &Attribute)> + DoubleEndedIterator + Clone {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sorts `entries` by name. Of those with the same name, the last is kept.
    fn of(mut entries: Vec<(Identifier, Attribute)>) -> Self {
        entries.sort_by_key(|(name, _)| *name);
        // `dedup_by` keeps the first of a run, so each later entry is swapped into its place.
        entries.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                std::mem::swap(later, kept);
            }
            same
        });
        entries.shrink_to_fit();
        Self(entries)
    }

    fn search(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(key, _)| key.as_str().cmp(name))
    }
}

/// Of entries with the same name, the last is kept.
impl<N: Into<Identifier>, A: Into<Attribute>> FromIterator<(N, A)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (N, A)>>(entries: I) -> Self {
        Self::of(entries.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Payload for Dictionary {
    fn print(&self, p: &mut Printer<'_>) {
        p.dictionary(self.iter());
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.iter().map(|(_, value)| Part::Attribute(value)).for_each(visit);
    }

    fn text_size(&self) -> usize {
        self.iter().map(|(name, _)| name.as_str().len()).sum()
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        for (_, value) in &mut copy.0 {
            new.attribute(value);
        }
        Some(copy)
    }
}

impl AttrDef for Dictionary {}
