//! Sets of small numbers that share their structure.
//!
//! A function may have many blocks and many values that are live in all of them, so a set of its own for each block would
//! take quadratic space. Here a set is a trie of fixed height whose leaves are words of bits. Nodes are hash-consed, so equal
//! subsets are one node, and each operation on two nodes is memoised. A set that differs from known ones in a few elements
//! thus costs a few paths of the trie, however large it is.

use std::marker::PhantomData;

use isogloss_ir::cfg::Index;
use rustc_hash::FxHashMap;

const WORD_BITS: usize = u64::BITS as usize;
const FAN_OUT: usize = 8;

/// A set in some [`Sets`]. Two sets are equal exactly if their handles are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Set(u32);

impl Set {
    pub(super) const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Leaf(u64),
    Branch([Set; FAN_OUT]),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Intersection,
    Difference,
}

/// The owner of sets whose elements are of the type `T`.
pub(super) struct Sets<T> {
    nodes: Vec<Node>,
    sizes: Vec<usize>,
    handles: FxHashMap<Node, Set>,
    results: FxHashMap<(Operation, Set, Set), Set>,
    /// How many numbers the root of a trie covers.
    span: usize,
    element: PhantomData<T>,
}

impl<T: Index> Sets<T> {
    /// For sets of the numbers up to `greatest`.
    pub(super) fn new(greatest: usize) -> Self {
        let mut span = WORD_BITS;
        while span <= greatest {
            span *= FAN_OUT;
        }
        let (handles, results) = Default::default();
        Self { nodes: vec![Node::Leaf(0)], sizes: vec![0], handles, results, span, element: PhantomData }
    }

    pub(super) fn len(&self, set: Set) -> usize {
        self.sizes[set.0 as usize]
    }

    fn bits(&self, leaf: Set) -> u64 {
        if let Node::Leaf(bits) = self.nodes[leaf.0 as usize] { bits } else { unreachable!("a trie has one height") }
    }

    fn children(&self, branch: Set) -> [Set; FAN_OUT] {
        match self.nodes[branch.0 as usize] {
            Node::Branch(children) => children,
            // The empty set stands for an empty node at any height.
            Node::Leaf(_) => [Set::EMPTY; FAN_OUT],
        }
    }

    fn intern(&mut self, node: Node) -> Set {
        let size = match node {
            Node::Leaf(bits) => bits.count_ones() as usize,
            Node::Branch(children) => children.iter().map(|&child| self.len(child)).sum(),
        };
        if size == 0 {
            return Set::EMPTY;
        }
        *self.handles.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.sizes.push(size);
            Set(u32::try_from(self.nodes.len() - 1).expect("a handle has 32 bits"))
        })
    }

    pub(super) fn contains(&self, mut set: Set, element: T) -> bool {
        let mut span = self.span;
        while span > WORD_BITS {
            span /= FAN_OUT;
            set = self.children(set)[element.index() / span % FAN_OUT];
        }
        self.bits(set) >> (element.index() % WORD_BITS) & 1 == 1
    }

    #[must_use]
    pub(super) fn with(&mut self, set: Set, element: T) -> Set {
        self.assign(set, self.span, element.index(), true)
    }

    #[must_use]
    pub(super) fn without(&mut self, set: Set, element: T) -> Set {
        self.assign(set, self.span, element.index(), false)
    }

    fn assign(&mut self, set: Set, span: usize, number: usize, is_member: bool) -> Set {
        if span == WORD_BITS {
            let (bits, bit) = (self.bits(set), 1 << (number % WORD_BITS));
            return self.intern(Node::Leaf(if is_member { bits | bit } else { bits & !bit }));
        }
        let (mut children, span) = (self.children(set), span / FAN_OUT);
        let position = number / span % FAN_OUT;
        children[position] = self.assign(children[position], span, number, is_member);
        self.intern(Node::Branch(children))
    }

    pub(super) fn of(&mut self, elements: impl IntoIterator<Item = T>) -> Set {
        let mut set = Set::EMPTY;
        for element in elements {
            if !self.contains(set, element) {
                set = self.with(set, element);
            }
        }
        set
    }

    pub(super) fn union(&mut self, first: Set, second: Set) -> Set {
        self.combine(Operation::Union, first, second, self.span)
    }

    pub(super) fn intersection(&mut self, first: Set, second: Set) -> Set {
        self.combine(Operation::Intersection, first, second, self.span)
    }

    pub(super) fn difference(&mut self, first: Set, second: Set) -> Set {
        self.combine(Operation::Difference, first, second, self.span)
    }

    fn combine(&mut self, operation: Operation, first: Set, second: Set, span: usize) -> Set {
        if first == second || first == Set::EMPTY || second == Set::EMPTY {
            return match operation {
                Operation::Union if first == Set::EMPTY => second,
                Operation::Intersection if first != second => Set::EMPTY,
                Operation::Difference if first == second => Set::EMPTY,
                _ => first,
            };
        }
        if span == WORD_BITS {
            let (first, second) = (self.bits(first), self.bits(second));
            return self.intern(Node::Leaf(match operation {
                Operation::Union => first | second,
                Operation::Intersection => first & second,
                Operation::Difference => first & !second,
            }));
        }
        if let Some(&known) = self.results.get(&(operation, first, second)) {
            return known;
        }
        let mut children = self.children(first);
        for (child, other) in children.iter_mut().zip(self.children(second)) {
            *child = self.combine(operation, *child, other, span / FAN_OUT);
        }
        let result = self.intern(Node::Branch(children));
        self.results.insert((operation, first, second), result);
        result
    }

    /// The elements in ascending order.
    pub(super) fn elements(&self, set: Set) -> Vec<T> {
        let mut elements = Vec::with_capacity(self.len(set));
        self.collect(set, self.span, 0, &mut elements);
        elements
    }

    fn collect(&self, set: Set, span: usize, start: usize, elements: &mut Vec<T>) {
        if span == WORD_BITS {
            let mut bits = self.bits(set);
            while bits != 0 {
                elements.push(T::new(start + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        } else if set != Set::EMPTY {
            for (position, child) in self.children(set).into_iter().enumerate() {
                self.collect(child, span / FAN_OUT, start + position * (span / FAN_OUT), elements);
            }
        }
    }

    /// The least number that is not in `set`, which must not hold all numbers up to the greatest.
    pub(super) fn first_absent(&self, mut set: Set) -> T {
        let (mut span, mut start) = (self.span, 0);
        while span > WORD_BITS {
            span /= FAN_OUT;
            let children = self.children(set);
            let position = children.iter().position(|&child| self.len(child) < span).expect("the set is not full");
            set = children[position];
            start += position * span;
        }
        T::new(start + self.bits(set).trailing_ones() as usize)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    isogloss_ir::index_type! { struct Number; }

    #[test]
    fn sets_agree_with_ordered_ones() {
        for greatest in [10, 64, 700, 5000] {
            let mut sets = Sets::new(greatest);
            let mut made = vec![(Set::EMPTY, BTreeSet::new())];
            let mut state = greatest;
            let mut below = |bound: usize| {
                state = (state * 48271) % 0x7fff_ffff;
                state % bound
            };
            for _ in 0..600 {
                let ((first, mut plain), (second, other)) =
                    (made[below(made.len())].clone(), made[below(made.len())].clone());
                let start = below(greatest);
                let run: BTreeSet<Number> = (start / 2..start).map(Number::new).collect();
                let (set, plain) = match below(5) {
                    0 => (sets.union(first, second), &plain | &other),
                    1 => (sets.intersection(first, second), &plain & &other),
                    2 => (sets.difference(first, second), &plain - &other),
                    3 => (sets.of(run.iter().copied()), run),
                    _ => {
                        plain.remove(&Number::new(start));
                        (sets.without(first, Number::new(start)), plain)
                    }
                };
                assert!(sets.elements(set).iter().eq(&plain) && sets.len(set) == plain.len());
                assert_eq!(Some(sets.first_absent(set)), (0..).map(Number::new).find(|number| !plain.contains(number)));
                assert!(made.iter().all(|(known, elements)| (*known == set) == (*elements == plain)));
                made.push((set, plain));
            }
        }
    }
}
