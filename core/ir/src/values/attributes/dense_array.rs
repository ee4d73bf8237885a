//! Flat lists of numbers.

use smallvec::SmallVec;

use super::ElementLayout;
use crate::Printer;
use crate::values::{AttrDef, Attribute, BitInt, Invalid, Payload, Type};

/// `array<i32: 1, 2>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DenseArray {
    layout: ElementLayout,
    data: Box<[u8]>,
}

impl DenseArray {
    /// The array of these integer or float attributes, all of type `element`.
    pub fn new(element: Type, values: impl IntoIterator<Item = Attribute>) -> Result<Self, Invalid> {
        let layout = Self::layout_of(element)?;
        let mut data = Vec::new();
        for value in values {
            layout.write_attribute(&value, &mut data)?;
        }
        Ok(Self::from_layout(layout, data))
    }

    /// The array whose elements of type `element` have these little-endian bytes. A boolean takes one byte.
    pub fn from_le_bytes(element: Type, mut data: Vec<u8>) -> Result<Self, Invalid> {
        let layout = Self::layout_of(element)?;
        Invalid::unless(data.len().is_multiple_of(layout.scalar_bytes()), || {
            format!("the data does not make whole elements of '{element}'")
        })?;
        if layout.width <= 1 {
            for byte in &mut data {
                *byte = u8::from(*byte != 0 && layout.width == 1);
            }
        }
        Ok(Self::from_layout(layout, data))
    }

    /// The bytes that [`from_le_bytes`](Self::from_le_bytes) takes.
    pub fn as_le_bytes(&self) -> &[u8] {
        &self.data
    }

    pub(crate) fn layout_of(element: Type) -> Result<ElementLayout, Invalid> {
        let layout = ElementLayout::of(element).filter(|layout| !layout.is_complex);
        let layout = layout.filter(|layout| layout.width == 1 || layout.width.is_multiple_of(8));
        layout.ok_or_else(|| {
            Invalid::rule(format!(
                "a dense array holds booleans, or integers or floats of whole bytes, not '{element}'"
            ))
        })
    }

    pub(crate) fn from_layout(layout: ElementLayout, data: Vec<u8>) -> Self {
        Self { layout, data: data.into() }
    }

    /// The array of `elements`, each as the little-endian bytes of a `scalar` of `width` bits.
    fn of_primitives<const BYTES: usize>(
        scalar: Type,
        width: u32,
        elements: impl Iterator<Item = [u8; BYTES]>,
    ) -> Self {
        let elements: SmallVec<[[u8; BYTES]; 8]> = elements.collect();
        Self { layout: ElementLayout { scalar, width, is_complex: false }, data: elements.as_flattened().into() }
    }

    /// The type of the elements.
    pub fn element(&self) -> Type {
        self.layout.scalar
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.data.len() / self.layout.scalar_bytes()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    /// The elements, as integer or float attributes.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Attribute> + DoubleEndedIterator + Clone {
        self.elements().map(|bytes| self.layout.read(bytes))
    }

    /// The low 64 bits of each element, as a signed number.
    #[inline]
    pub fn integers(&self) -> impl ExactSizeIterator<Item = i64> + DoubleEndedIterator + Clone {
        self.elements().map(move |bytes| match *bytes {
            [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h] => i64::from_le_bytes([a, b, c, d, e, f, g, h]),
            _ => self.integer_of_rare_width(bytes),
        })
    }

    fn integer_of_rare_width(&self, bytes: &[u8]) -> i64 {
        let low_bits = bytes.iter().take(8).rev().fold(0, |value, &byte| value << 8 | i64::from(byte));
        BitInt::new(self.layout.width, low_bits).to_i64().unwrap_or_default()
    }

    /// The elements, if they have 32 bits. This is quicker than [`integers`](Self::integers), which must divide the data
    /// by a width that it does not know.
    #[inline]
    pub(crate) fn words(&self) -> Option<&[[u8; 4]]> {
        (self.layout.width == 32).then_some(self.data.as_chunks().0)
    }

    #[inline]
    fn elements(&self) -> std::slice::ChunksExact<'_, u8> {
        self.data.chunks_exact(self.layout.scalar_bytes())
    }

    pub(crate) fn print_elements(&self, p: &mut Printer<'_>) {
        p.list_with(self.elements(), |p, element| {
            self.layout.print(p, element);
            p
        });
    }
}

impl FromIterator<i32> for DenseArray {
    fn from_iter<I: IntoIterator<Item = i32>>(values: I) -> Self {
        Self::of_primitives(Type::i32(), 32, values.into_iter().map(i32::to_le_bytes))
    }
}

impl FromIterator<i64> for DenseArray {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        Self::of_primitives(Type::i64(), 64, values.into_iter().map(i64::to_le_bytes))
    }
}

impl FromIterator<bool> for DenseArray {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        Self::of_primitives(Type::i1(), 1, values.into_iter().map(|value| [u8::from(value)]))
    }
}

impl Payload for DenseArray {
    fn print(&self, p: &mut Printer<'_>) {
        self.print_elements(p.text("array<").print(self.element()).text(if self.is_empty() { "" } else { ": " }));
        p.text(">");
    }

    fn text_size(&self) -> usize {
        2 * self.data.len()
    }
}

impl AttrDef for DenseArray {}
