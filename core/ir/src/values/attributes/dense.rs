//! Constants that list every element of a shaped type.
//!
//! The numbers are stored as bytes in row-major order. A *splat*, whose elements are all equal, stores only one. The
//! constructors always detect a splat and clear the unused bits of each number, so equal constants have equal bytes.

use std::borrow::Cow;

use super::{print_hex, print_integer};
use crate::Printer;
use crate::support::counted;
use crate::values::types::{ComplexType, Dimension};
use crate::values::{AttrDef, Attribute, BitInt, Float, Invalid, Part, Payload, Text, Type};

/// Constants with more elements print in hex.
const MOST_LISTED: u64 = 100;

/// How one element is stored: one number or two, each in whole little-endian bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ElementLayout {
    /// The type of each number: the element type, or the type of its parts if it is complex.
    pub(crate) scalar: Type,
    /// The number of bits in `scalar`.
    pub(crate) width: u32,
    pub(crate) is_complex: bool,
}

impl ElementLayout {
    /// `None` unless `element` is made of numbers.
    pub(crate) fn of(element: Type) -> Option<Self> {
        let part = element.get().map(ComplexType::element);
        let scalar = part.unwrap_or(element);
        Some(Self { scalar, width: scalar.bit_width()?, is_complex: part.is_some() })
    }

    pub(crate) fn scalar_bytes(self) -> usize {
        self.width.div_ceil(8).max(1) as usize
    }

    pub(crate) fn element_bytes(self) -> usize {
        self.scalar_bytes() << usize::from(self.is_complex)
    }

    /// Whether the hex form holds eight elements in a byte.
    fn is_packed(self) -> bool {
        self.width == 1 && !self.is_complex
    }

    /// Appends one number.
    pub(crate) fn write(self, bits: &BitInt, out: &mut Vec<u8>) {
        let end = out.len() + self.scalar_bytes();
        bits.write_le_bytes(out);
        out.resize(end, 0);
    }

    /// Appends `scalar`, an integer or float attribute.
    pub(super) fn write_attribute(self, scalar: &Attribute, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let bits = scalar.as_integer().or_else(|| Some(BitInt::from_u128(self.width, scalar.as_float()?.bits())));
        let bits = bits.filter(|_| scalar.ty() == Some(self.scalar));
        self.write(&bits.ok_or_else(|| Invalid::rule(format!("{scalar} is not a '{}'", self.scalar)))?, out);
        Ok(())
    }

    /// The number in `bytes`, as an integer or float attribute.
    pub(super) fn read(self, bytes: &[u8]) -> Attribute {
        let bits = BitInt::from_le_bytes(self.width, bytes);
        match self.scalar.float_format() {
            Some(format) => Float::from_bits(format, bits.to_u128().unwrap_or_default()).into(),
            None => Attribute::from_bits(self.scalar, bits),
        }
    }

    pub(super) fn print(self, p: &mut Printer<'_>, element: &[u8]) {
        if self.is_complex {
            let (real, imaginary) = element.split_at(self.scalar_bytes());
            self.print_scalar(p.text("("), real);
            self.print_scalar(p.text(","), imaginary);
            p.text(")");
        } else {
            self.print_scalar(p, element);
        }
    }

    fn print_scalar(self, p: &mut Printer<'_>, bytes: &[u8]) {
        let bits = BitInt::from_le_bytes(self.width, bytes);
        match self.scalar.float_format() {
            Some(format) => _ = p.print(Float::from_bits(format, bits.to_u128().unwrap_or_default())),
            None if self.width == 1 => _ = p.print(!bits.is_zero()),
            None => print_integer(p, &bits, self.scalar),
        }
    }
}

/// The number of elements of `ty`, which must be shaped with every size known.
pub(crate) fn static_count(ty: Type) -> Result<u64, Invalid> {
    let count = ty.shape().and_then(|shape| shape.element_count());
    count.ok_or_else(|| Invalid::rule(format!("elements need a shaped type with a static shape, not '{ty}'")))
}

/// Checks that `given` elements are one for each element of `ty`, or one for a splat.
fn check_count(ty: Type, given: usize) -> Result<(), Invalid> {
    let wanted = static_count(ty)?;
    Invalid::unless(given == 1 || given as u64 == wanted, || {
        format!("'{ty}' has {}, not {given}", counted(wanted as usize, "element"))
    })
}

/// Prints `count` elements in the nested brackets of the shape of `ty`; one element stands for all.
fn print_nested(p: &mut Printer<'_>, ty: Type, count: usize, mut element: impl FnMut(&mut Printer<'_>, usize)) {
    if count == 1 {
        return element(p, 0);
    }
    let sizes: Vec<u64> = ty.shape().iter().flat_map(|shape| shape.dimensions()).filter_map(Dimension::size).collect();
    // The coordinates of the element count up like an odometer. Each one that wraps around closes a bracket, and the
    // next element opens as many again.
    let mut index = vec![0; sizes.len()];
    let mut closed = sizes.len();
    for position in 0..count {
        p.text(if position == 0 { "" } else { ", " }).repeat('[', closed);
        element(p, position);
        closed = 0;
        for (digit, &size) in index.iter_mut().zip(&sizes).rev() {
            *digit = (*digit + 1) % size;
            if *digit != 0 {
                break;
            }
            closed += 1;
        }
        p.repeat(']', closed);
    }
}

/// `dense<[1, 2]> : tensor<2xi32>`: integers, floats or complex numbers. Equal elements are stored once.
///
/// ```
/// use isogloss_ir::Type;
/// use isogloss_ir::attributes::DenseElements;
/// use isogloss_ir::types::TensorType;
///
/// let ty = Type::new(TensorType::ranked([1000, 1000], Type::i32()));
/// let sevens = DenseElements::new(ty, [7.into()])?;
/// assert_eq!((sevens.len(), sevens.splat_value()), (1_000_000, Some(7.into())));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DenseElements {
    ty: Type,
    layout: ElementLayout,
    data: Box<[u8]>,
}

impl DenseElements {
    /// The constant of type `ty` with these integer or float attributes in row-major order, two for each complex
    /// number. One element stands for all.
    pub fn new(ty: Type, scalars: impl IntoIterator<Item = Attribute>) -> Result<Self, Invalid> {
        let layout = Self::layout_of(ty)?;
        let mut data = Vec::new();
        for scalar in scalars {
            layout.write_attribute(&scalar, &mut data)?;
        }
        Self::from_le_bytes(ty, data)
    }

    /// The constant of type `ty` with this raw data. Each number takes the fewest little-endian bytes that hold its
    /// width, and at least one. One element stands for all.
    pub fn from_le_bytes(ty: Type, mut data: Vec<u8>) -> Result<Self, Invalid> {
        let layout = Self::layout_of(ty)?;
        let size = layout.element_bytes();
        Invalid::unless(data.len().is_multiple_of(size), || {
            format!("{} do not make whole elements of '{ty}'", counted(data.len(), "byte"))
        })?;
        check_count(ty, data.len() / size)?;
        let spare_bits = layout.scalar_bytes() as u32 * 8 - layout.width;
        if spare_bits > 0 {
            for scalar in data.chunks_mut(layout.scalar_bytes()) {
                scalar[scalar.len() - 1] &= (0xFFu16 >> spare_bits) as u8;
            }
        }
        if !data.is_empty() && data.chunks(size).all(|element| *element == data[..size]) {
            data.truncate(size);
        }
        Ok(Self { ty, layout, data: data.into() })
    }

    /// The constant that `dense<"0x...">` spells with these bytes. They are those of [`from_le_bytes`](Self::from_le_bytes),
    /// except that eight booleans share a byte.
    pub fn from_hex_form(ty: Type, data: Vec<u8>) -> Result<Self, Invalid> {
        let count = static_count(ty)?;
        // A single byte of all zeros or all ones is a splat of booleans, whatever the shape.
        if !Self::layout_of(ty)?.is_packed() || matches!(data[..], [0 | 0xFF]) {
            return Self::from_le_bytes(ty, data);
        }
        Invalid::unless(data.len() as u64 == count.div_ceil(8), || {
            format!("{} do not hold one bit for each element of '{ty}'", counted(data.len(), "byte"))
        })?;
        Self::from_le_bytes(ty, (0..count as usize).map(|bit| data[bit / 8] >> (bit % 8) & 1).collect())
    }

    /// The bytes that [`from_hex_form`](Self::from_hex_form) takes.
    pub fn hex_form(&self) -> Cow<'_, [u8]> {
        match *self.data {
            _ if !self.layout.is_packed() => Cow::Borrowed(&self.data),
            [1] => Cow::Borrowed(&[0xFF]),
            _ => self.data.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit)).collect(),
        }
    }

    fn layout_of(ty: Type) -> Result<ElementLayout, Invalid> {
        ElementLayout::of(ty.element_or_self()).ok_or_else(|| Invalid::rule(format!("'{ty}' does not hold numbers")))
    }

    /// The shaped type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements.
    pub fn len(&self) -> u64 {
        static_count(self.ty).unwrap_or_default()
    }

    /// Whether the shape has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        self.data.len() == self.layout.element_bytes()
    }

    /// The integer or float that every element equals.
    pub fn splat_value(&self) -> Option<Attribute> {
        (self.is_splat() && !self.layout.is_complex).then(|| self.layout.read(&self.data))
    }

    /// The integer or float attributes in row-major order, two for each complex number.
    pub fn scalars(&self) -> impl Iterator<Item = Attribute> + Clone {
        let count = self.len().saturating_mul(1 + u64::from(self.layout.is_complex));
        let stored = self.data.chunks(self.layout.scalar_bytes()).map(|bytes| self.layout.read(bytes));
        stored.cycle().take(count.try_into().unwrap_or(usize::MAX))
    }

    /// The one of [`scalars`](Self::scalars) at `position`, in constant time.
    pub fn scalar(&self, position: usize) -> Option<Attribute> {
        let size = self.layout.scalar_bytes();
        let is_within = position as u64 / (1 + u64::from(self.layout.is_complex)) < self.len();
        if !is_within {
            return None;
        }
        // A splat stores one element, which the remainder selects for every position.
        let stored = position % (self.data.len() / size);
        Some(self.layout.read(&self.data[stored * size..][..size]))
    }

    /// The stored elements, as [`from_le_bytes`](Self::from_le_bytes) takes them.
    pub fn as_le_bytes(&self) -> &[u8] {
        &self.data
    }

    /// Prints what stands between the angle brackets.
    pub(super) fn print_literal(&self, p: &mut Printer<'_>, allow_hex: bool) {
        let size = self.layout.element_bytes();
        let count = self.data.len() / size;
        if !allow_hex || count as u64 <= MOST_LISTED {
            print_nested(p, self.ty, count, |p, index| self.layout.print(p, &self.data[index * size..][..size]));
        } else {
            print_hex(p, &[&self.hex_form()]);
        }
    }
}

impl DenseElements {
    pub(crate) fn print_without_type<'p, 'a>(&self, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
        self.print_literal(p.text("dense<"), true);
        p.text(">")
    }
}

impl Payload for DenseElements {
    fn print(&self, p: &mut Printer<'_>) {
        self.print_without_type(p).text(" : ").print(self.ty);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
    }

    fn text_size(&self) -> usize {
        2 * self.data.len()
    }
}

impl AttrDef for DenseElements {
    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}

/// `dense<["a", "b"]> : tensor<2x!t.string>`: elements of a type that is not made of numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DenseStrings {
    ty: Type,
    strings: Box<[Text]>,
}

impl DenseStrings {
    /// The constant of type `ty` with these strings in row-major order. One string stands for all.
    pub fn new(ty: Type, strings: impl IntoIterator<Item = impl Into<Text>>) -> Result<Self, Invalid> {
        let mut strings: Vec<Text> = strings.into_iter().map(Into::into).collect();
        check_count(ty, strings.len())?;
        let numeric = ElementLayout::of(ty.element_or_self()).is_some();
        Invalid::unless(!numeric, || format!("'{ty}' holds numbers, not strings"))?;
        if strings.iter().all(|string| *string == strings[0]) {
            strings.truncate(1);
        }
        Ok(Self { ty, strings: strings.into() })
    }

    /// Whether one stored string stands for all.
    pub fn is_splat(&self) -> bool {
        self.strings.len() == 1
    }

    /// The strings in row-major order.
    pub fn strings(&self) -> impl Iterator<Item = &Text> {
        let count = static_count(self.ty).unwrap_or_default();
        self.strings.iter().cycle().take(count.try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn print_literal(&self, p: &mut Printer<'_>) {
        print_nested(p, self.ty, self.strings.len(), |p, index| _ = p.string(&self.strings[index]));
    }
}

impl DenseStrings {
    pub(crate) fn print_without_type<'p, 'a>(&self, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
        self.print_literal(p.text("dense<"));
        p.text(">")
    }
}

impl Payload for DenseStrings {
    fn print(&self, p: &mut Printer<'_>) {
        self.print_without_type(p).text(" : ").print(self.ty);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
    }

    fn text_size(&self) -> usize {
        self.strings.iter().map(|string| string.len() + 4).sum()
    }
}

impl AttrDef for DenseStrings {
    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}
