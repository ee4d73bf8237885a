//! Asking for the layout of a type.

use rustc_hash::FxHashMap;

use super::{DataLayout, Layout};
use crate::support::with_stack;
use crate::values::Type;
use crate::values::types::{ComplexType, Dimension, VectorType};

/// The [interface](Type::interface) of a type whose values can be kept in memory.
pub trait HasLayout {
    /// Its layout, or `None` if it has no fixed size. It asks `layouts` for those of its parts.
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout>;

    /// Where each of its fields starts, in bytes, if it is a record.
    fn field_offsets(&self, _layouts: &mut Layouts) -> Option<Vec<u64>> {
        None
    }
}

/// The layouts of types under one [`DataLayout`]. Each is computed once.
#[derive(Clone, Debug)]
pub struct Layouts {
    data_layout: DataLayout,
    known: FxHashMap<Type, Option<Layout>>,
    offsets: FxHashMap<Type, Option<Vec<u64>>>,
    depth: usize,
}

impl Layouts {
    /// Layouts under `data_layout`.
    pub fn new(data_layout: DataLayout) -> Self {
        Self { data_layout, known: FxHashMap::default(), offsets: FxHashMap::default(), depth: 0 }
    }

    /// The facts about the target.
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// The layout of `ty`. It is `None` for a type with no fixed size: a tensor, a scalable vector, an opaque struct, one
    /// that holds itself, or any type of a dialect that lacks [`HasLayout`].
    pub fn of(&mut self, ty: Type) -> Option<Layout> {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        // A type that holds itself finds this entry, and so has no size.
        self.known.insert(ty, None);
        self.depth += 1;
        let layout = with_stack(self.depth, || self.compute(ty));
        self.depth -= 1;
        self.known.insert(ty, layout);
        layout
    }

    /// Where each field of a record type starts, in bytes.
    pub fn field_offsets(&mut self, ty: Type) -> Option<&[u64]> {
        if !self.offsets.contains_key(&ty) {
            let offsets = ty.interface::<dyn HasLayout>().and_then(|record| record.field_offsets(self));
            self.offsets.insert(ty, offsets);
        }
        self.offsets[&ty].as_deref()
    }

    fn compute(&mut self, ty: Type) -> Option<Layout> {
        if let Some(bits) = ty.integer_width() {
            Some(self.data_layout.integer(bits))
        } else if ty.is_index() {
            Some(self.data_layout.integer(self.data_layout.index_bits))
        } else if let Some(format) = ty.float_format() {
            Some(self.data_layout.float(format.width()))
        } else if let Some(complex) = ty.get::<ComplexType>() {
            self.of(complex.element())?.repeated(2)
        } else if let Some(vector) = ty.get::<VectorType>() {
            self.vector(vector)
        } else {
            ty.interface::<dyn HasLayout>()?.layout(self)
        }
    }

    /// The last dimension is a vector of the machine, with no padding between its elements. The others are arrays of those.
    fn vector(&mut self, vector: &VectorType) -> Option<Layout> {
        let mut lengths = Vec::new();
        for dimension in vector.shape().dimensions() {
            let Dimension::Fixed(length) = dimension else { return None };
            lengths.push(length);
        }
        let bits = self.of(vector.element())?.bits().checked_mul(lengths.pop().unwrap_or(1))?;
        let mut layout = self.data_layout.vector(bits);
        for length in lengths {
            layout = layout.repeated(length)?;
        }
        Some(layout)
    }
}
