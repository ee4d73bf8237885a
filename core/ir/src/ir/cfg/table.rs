//! Typed indices, and vectors that only one type of index can look into.
//!
//! The design is that of `cranelift-entity`. That crate is not used because these types are part of the public API,
//! which would then break with each of its monthly major versions.

use std::marker::PhantomData;
use std::{fmt, ops};

/// A number that stands for one kind of thing, counted from 0. [`index_type!`](crate::index_type) declares one.
pub trait Index: Copy {
    /// The index with the number 0.
    const FIRST: Self;

    /// The index with this number.
    fn new(number: usize) -> Self;

    /// Its number.
    fn index(self) -> usize;

    /// The index after it.
    #[inline]
    fn next(self) -> Self {
        Self::new(self.index() + 1)
    }
}

/// Declares a 32-bit [`Index`](crate::cfg::Index), for use as the key of a [`Table`](crate::cfg::Table).
///
/// ```
/// use isogloss_ir::cfg::{Index, Table};
///
/// isogloss_ir::index_type! {
///     /// A register of the machine.
///     pub struct Register;
/// }
///
/// let mut names: Table<Register, &str> = Table::new();
/// let (first, second) = (names.push("rax"), names.push("rbx"));
/// assert!(first == Register::FIRST && first.next() == second && second.index() == 1);
/// assert_eq!(names[second], "rbx");
/// ```
#[macro_export]
macro_rules! index_type {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $crate::cfg::Index for $name {
            const FIRST: Self = Self(0);

            #[inline]
            fn new(number: usize) -> Self {
                Self(<u32 as ::core::convert::TryFrom<usize>>::try_from(number).expect("an index has 32 bits"))
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// A dense table: a vector with one `V` for each index `K`. Looking up an index that it lacks panics.
///
/// ```
/// use isogloss_ir::cfg::{NodeIndex, Table};
///
/// let mut weights: Table<NodeIndex, u32> = [3, 5].into_iter().collect();
/// let last = weights.push(8);
/// weights[last] += 1;
/// let heaviest = weights.iter().max_by_key(|&(_, weight)| weight);
/// assert_eq!(heaviest, Some((last, &9)));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Table<K, V> {
    values: Vec<V>,
    key: PhantomData<fn(K)>,
}

impl<K: Index, V> Table<K, V> {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table with `value` for each of the first `len` indices.
    pub fn filled(len: usize, value: V) -> Self
    where
        V: Clone,
    {
        Self { values: vec![value; len], key: PhantomData }
    }

    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The index that the next [`push`](Self::push) will return.
    pub fn next_key(&self) -> K {
        K::new(self.len())
    }

    /// Appends an entry, and returns its index.
    pub fn push(&mut self, value: V) -> K {
        let key = self.next_key();
        self.values.push(value);
        key
    }

    /// Drops all entries but the first `len`.
    pub fn truncate(&mut self, len: usize) {
        self.values.truncate(len);
    }

    /// The entry for `key`, if there is one.
    pub fn get(&self, key: K) -> Option<&V> {
        self.values.get(key.index())
    }

    /// The indices, ascending. The iterator does not borrow the table.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone + use<K, V> {
        (0..self.len()).map(K::new)
    }

    /// The entries, in the order of their indices.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + DoubleEndedIterator + Clone {
        self.values.iter()
    }

    /// Each index with its entry.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator + Clone {
        self.keys().zip(&self.values)
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { values: Vec::new(), key: PhantomData }
    }
}

impl<K, V> FromIterator<V> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        Self { values: values.into_iter().collect(), key: PhantomData }
    }
}

impl<K: Index, V> ops::Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, key: K) -> &V {
        &self.values[key.index()]
    }
}

impl<K: Index, V> ops::IndexMut<K> for Table<K, V> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.values[key.index()]
    }
}

impl<K, V: fmt::Debug> fmt::Debug for Table<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.values.iter().enumerate()).finish()
    }
}
