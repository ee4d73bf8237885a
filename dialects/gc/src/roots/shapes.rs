//! The collected pointers in a value of some type.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use isogloss_ir::types::FunctionType;
use isogloss_ir::{Part, Type, with_stack};
use rustc_hash::FxHashMap;

use crate::types::{Aggregate, Space};

/// The most members that an aggregate with collected pointers may have, and the most such pointers in one value.
const MEMBER_LIMIT: usize = 1 << 16;

/// A pointer in a special space that is a value, or a member of one at any depth.
#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    /// The positions of the members that lead to it.
    pub(crate) path: Vec<u64>,
    pub(crate) ty: Type,
    pub(crate) space: Space,
}

#[derive(Clone)]
enum Shape {
    /// The leaves, sorted by their paths. Most types have none.
    Known(Arc<[Leaf]>),
    /// The type holds collected pointers, but they cannot be listed.
    Hidden,
}

/// Finds the leaves of each type once.
#[derive(Default)]
pub(crate) struct Shapes {
    known: RefCell<FxHashMap<Type, Shape>>,
    none: Arc<[Leaf]>,
}

impl Shapes {
    /// The leaves of `ty`. A type that [hides](Self::hides_pointers) them has none.
    pub(crate) fn leaves(&self, ty: Type) -> Arc<[Leaf]> {
        match self.shape(ty, 0) {
            Shape::Known(leaves) => leaves,
            Shape::Hidden => Arc::clone(&self.none),
        }
    }

    pub(crate) fn count(&self, ty: Type) -> usize {
        self.leaves(ty).len()
    }

    /// Whether `ty` holds collected pointers that `gc.extract` cannot reach, or too many of them.
    pub(crate) fn hides_pointers(&self, ty: Type) -> bool {
        matches!(self.shape(ty, 0), Shape::Hidden)
    }

    /// The positions, among the leaves of `ty`, of those in the member to which `path` leads.
    pub(crate) fn range_of(&self, ty: Type, path: &[u64]) -> Range<usize> {
        let leaves = self.leaves(ty);
        let start = leaves.partition_point(|leaf| leaf.path.as_slice() < path);
        start..start + leaves[start..].partition_point(|leaf| leaf.path.starts_with(path))
    }

    fn shape(&self, ty: Type, depth: usize) -> Shape {
        let plain = || Shape::Known(Arc::clone(&self.none));
        if ty.bit_width().is_some() || ty.is::<FunctionType>() {
            return plain();
        }
        if let Some(shape) = self.known.borrow().get(&ty) {
            return shape.clone();
        }
        // A type that holds itself finds this entry.
        self.known.borrow_mut().insert(ty, plain());
        let shape = self.compute(ty, depth + 1).unwrap_or_else(plain);
        self.known.borrow_mut().insert(ty, shape.clone());
        shape
    }

    /// `None` if `ty` holds no collected pointer.
    fn compute(&self, ty: Type, depth: usize) -> Option<Shape> {
        if let Some(space) = Space::of_any(ty) {
            return space.is_special().then(|| Shape::Known(Arc::new([Leaf { path: Vec::new(), ty, space }])));
        }
        // The types inside it come first, so that a long array of numbers is not gone through.
        let mut parts = Vec::new();
        ty.visit_parts(|part| {
            if let Part::Type(part) = part {
                parts.push(part);
            }
        });
        let holds_pointers = |part| !matches!(self.inner_shape(part, depth), Shape::Known(leaves) if leaves.is_empty());
        if !parts.into_iter().any(holds_pointers) {
            return None;
        }
        Some(self.leaves_of_members(ty, depth).map_or(Shape::Hidden, |leaves| Shape::Known(leaves.into())))
    }

    /// [`shape`](Self::shape), on a fresh stack where the nest is deep.
    fn inner_shape(&self, ty: Type, depth: usize) -> Shape {
        let inner = Self { known: RefCell::new(self.known.take()), none: Arc::clone(&self.none) };
        let (shape, inner) = with_stack(depth, move || (inner.shape(ty, depth), inner));
        self.known.replace(inner.known.take());
        shape
    }

    fn leaves_of_members(&self, ty: Type, depth: usize) -> Option<Vec<Leaf>> {
        let aggregate = ty.interface::<dyn Aggregate>()?;
        let mut leaves = Vec::new();
        for position in 0..aggregate.member_count().filter(|&count| count <= MEMBER_LIMIT as u64)? {
            let Shape::Known(inner) = self.inner_shape(aggregate.member(position), depth) else { return None };
            for leaf in inner.iter() {
                leaves.push(Leaf { path: [&[position], leaf.path.as_slice()].concat(), ..*leaf });
            }
            if leaves.len() > MEMBER_LIMIT {
                return None;
            }
        }
        Some(leaves)
    }
}
