//! Constants as bytes, with the places where the linker must put an address.
//!
//! A scalar constant is evaluated to the form `symbol - base + number`, which is all that a relocation can express.
//! Either symbol may be absent.

use isogloss_ir::attributes::{Array, DenseElements, ResourceElements, SparseElements};
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, SymbolRef, Type};
use isogloss_llvm::attributes::{BlockAddress, DsoLocalEquivalent, Expression, Poison, TypedValue, Undef, Zero};
use isogloss_llvm::ops::integer_bits;
use isogloss_llvm::types::{StructType, member_count};

use crate::shape::{Shapes, element_of, is_aggregate};
use crate::symbols::{Declared, Symbols};
use crate::unsupported::{Fallible, Unsupported, refuse};

/// How deep constant expressions may nest.
const DEEPEST_EXPRESSION: usize = 128;

/// The value of a scalar constant: `symbol - base + number`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum<'a> {
    pub(crate) symbol: Option<Declared<'a>>,
    pub(crate) base: Option<Declared<'a>>,
    pub(crate) number: u128,
    /// Whether any code that does what the function `symbol` does may stand for it.
    pub(crate) is_equivalent: bool,
}

impl Sum<'_> {
    fn of(number: u128) -> Self {
        Self { number, ..Self::default() }
    }

    fn as_number(self) -> Option<u128> {
        (self.symbol.is_none() && self.base.is_none()).then_some(self.number)
    }
}

/// A field whose value depends on an address.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) offset: u64,
    pub(crate) width: u32,
    pub(crate) value: Sum<'a>,
}

#[derive(Default)]
pub(crate) struct Data<'a> {
    /// The bytes up to the last one that was written. The rest are zeros.
    pub(crate) bytes: Vec<u8>,
    pub(crate) fields: Vec<Field<'a>>,
}

impl Data<'_> {
    /// The `width` bits that start at the bit `start`.
    pub(crate) fn bits(&self, start: u64, width: u32) -> u128 {
        let mut number = 0;
        for bit in 0..u64::from(width) {
            let byte = self.bytes.get(((start + bit) / 8) as usize).copied().unwrap_or(0);
            number |= u128::from(byte >> ((start + bit) % 8) & 1) << bit;
        }
        number
    }

    /// Sets the `width` bits that start at the bit `start`, and are zero so far.
    fn set_bits(&mut self, start: u64, width: u32, number: u128) {
        if number == 0 {
            return;
        }
        if start.is_multiple_of(8) {
            return self.set_bytes(start / 8, &truncated(number, width).to_le_bytes()[..width.div_ceil(8) as usize]);
        }
        self.grow_to((start + u64::from(width)).div_ceil(8) as usize);
        for bit in 0..u64::from(width) {
            self.bytes[((start + bit) / 8) as usize] |= ((number >> bit & 1) as u8) << ((start + bit) % 8);
        }
    }

    fn set_bytes(&mut self, offset: u64, bytes: &[u8]) {
        let start = offset as usize;
        self.grow_to(start + bytes.len());
        self.bytes[start..start + bytes.len()].copy_from_slice(bytes);
    }

    fn grow_to(&mut self, length: usize) {
        if self.bytes.len() < length {
            self.bytes.resize(length, 0);
        }
    }
}

/// The low `width` bits of `number`.
pub(crate) fn truncated(number: u128, width: u32) -> u128 {
    if width >= 128 { number } else { number & ((1 << width) - 1) }
}

/// The low `width` bits of `number`, as a signed number.
pub(crate) fn signed(number: u128, width: u32) -> i128 {
    let unused = 128 - width.clamp(1, 128);
    (number << unused) as i128 >> unused
}

/// The address of the block with this tag. It is only a number for `llvm.indirectbr` to switch on, and is never null.
pub(crate) fn block_address(tag: u32) -> u128 {
    u128::from(tag) + 1
}

/// Whether zeros are a right value for the constant `value`, by its outermost attribute.
pub(crate) fn is_blank(value: &Attribute) -> bool {
    value.is::<Zero>() || value.is::<Undef>() || value.is::<Poison>()
}

pub(crate) struct Evaluator<'e, 'a> {
    pub(crate) symbols: &'e Symbols<'a>,
    pub(crate) shapes: &'e mut Shapes,
}

impl<'a> Evaluator<'_, 'a> {
    /// The constant `value` of the type `ty`, as memory holds it. The caller has checked that the type's size is sane.
    pub(crate) fn data(&mut self, ty: Type, value: &Attribute) -> Fallible<Data<'a>> {
        let mut data = Data::default();
        // The last entry is an offset in bits, since the lanes of a vector need not start at bytes.
        let mut pending = vec![(ty, value, 0)];
        while let Some((ty, value, start)) = pending.pop() {
            if is_blank(value) {
                continue;
            }
            let Some(count) = member_count(ty) else {
                self.write_scalar(ty, value, start, &mut data)?;
                continue;
            };
            let expression = value.get::<Expression>();
            if let Some(members) = value.get::<Array>().filter(|members| members.len() as u64 == count) {
                for (index, member) in members.iter().enumerate().rev() {
                    let (member_type, offset) = self.member(ty, index as u64)?;
                    pending.push((member_type, member, start + offset));
                }
            } else if let Some(text) = value.as_text().filter(|text| text.len() as u64 == count) {
                data.set_bytes(start / 8, text.as_bytes());
            } else if let Some(splat) = expression.filter(|it| it.opcode().as_str() == "splat" && !is_aggregate(ty))
                && let Some(each) = splat.operands().next()
            {
                for index in 0..count {
                    let (lane, offset) = self.member(ty, index)?;
                    self.write_scalar(lane, each.value(), start + offset, &mut data)?;
                }
            } else {
                self.write_elements(ty, value, start, &mut data)?;
            }
        }
        Ok(data)
    }

    /// The type of the member of `ty` at `index`, and its offset in bits.
    fn member(&mut self, ty: Type, index: u64) -> Fallible<(Type, u64)> {
        if let Some(lane) = ty.get().map(VectorType::element) {
            return Ok((lane, index * self.shapes.layout(lane)?.bits()));
        }
        let (member, offset) = self.shapes.member(ty, index as i64)?;
        Ok((member, offset as u64 * 8))
    }

    /// Writes dense, sparse or resource elements into the nested arrays and vectors of `ty`.
    fn write_elements(&mut self, ty: Type, value: &Attribute, start: u64, data: &mut Data<'a>) -> Fallible<()> {
        let wrong = || Unsupported::new(format_args!("it has a constant that is no known form of a '{ty}'"));
        let shaped = value.ty().filter(|_| value.is_elements()).ok_or_else(wrong)?;
        let grid = self.grid(ty)?;
        if shaped.shape().and_then(|shape| shape.element_count()) != Some(grid.element_count) {
            return Err(wrong());
        }
        if let Some(sparse) = value.get::<SparseElements>() {
            let values = sparse.values().get::<DenseElements>().filter(|_| grid.numbers == 1).ok_or_else(wrong)?;
            let mut coordinates = sparse.indices().scalars().filter_map(|coordinate| coordinate.as_i64());
            for scalar in values.scalars().take(grid.element_count as usize) {
                let mut position = 0;
                let dimensions = shaped.shape().ok_or_else(wrong)?.dimensions();
                for (dimension, coordinate) in dimensions.zip(&mut coordinates) {
                    position = position * dimension.size().unwrap_or(0) + coordinate as u64;
                }
                self.write_scalar(grid.scalar, &scalar, start + grid.offset_of(position), data)?;
            }
            return Ok(());
        }
        let in_resource = value.get::<ResourceElements>().and_then(|elements| {
            DenseElements::from_le_bytes(shaped, elements.resource().blob()?.bytes().to_vec()).ok()
        });
        let dense = value.get::<DenseElements>().or(in_resource.as_ref()).ok_or_else(wrong)?;
        let bytes = dense.as_le_bytes();
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        // Most tables are stored just as memory holds them.
        let width = self.shapes.layout(grid.scalar)?.bits();
        let given = shaped.element_or_self();
        let is_same_width = self.shapes.layout(given).is_ok_and(|layout| layout.bits() == width);
        if is_same_width && width.is_multiple_of(8) && bytes.len() as u64 == self.shapes.layout(ty)?.size() {
            data.set_bytes(start / 8, bytes);
            return Ok(());
        }
        for (position, scalar) in (0..grid.element_count * grid.numbers).zip(dense.scalars()) {
            self.write_scalar(grid.scalar, &scalar, start + grid.offset_of(position), data)?;
        }
        Ok(())
    }

    fn grid(&mut self, ty: Type) -> Fallible<Grid> {
        let mut grid = Grid { levels: Vec::new(), scalar: ty, element_count: 1, numbers: 1 };
        while let Some(length) = member_count(grid.scalar) {
            let is_complex = grid
                .scalar
                .get::<StructType>()
                .is_some_and(|pair| grid.numbers == 1 && length == 2 && pair.field(0) == pair.field(1));
            if element_of(grid.scalar).is_some() {
                grid.element_count = grid.element_count.saturating_mul(length);
            } else if is_complex {
                grid.numbers = 2;
            } else {
                refuse!("elements cannot fill a '{ty}'");
            }
            let (member, stride) = self.member(grid.scalar, 1)?;
            grid.levels.push(Level { length, stride });
            grid.scalar = member;
        }
        Ok(grid)
    }

    fn write_scalar(&mut self, ty: Type, value: &Attribute, start: u64, data: &mut Data<'a>) -> Fallible<()> {
        let width = self.shapes.layout(ty)?.bits();
        // Memory can hold an integer that is too wide to compute with.
        if width > 128 {
            let Some(bits) = integer_bits(value, width as u32).filter(|_| start.is_multiple_of(8)) else {
                refuse!("it has a constant expression of the type '{ty}', which has more than 128 bits");
            };
            let mut bytes = Vec::new();
            bits.write_le_bytes(&mut bytes);
            data.set_bytes(start / 8, &bytes);
            return Ok(());
        }
        let sum = self.scalar(ty, value)?;
        match sum.as_number() {
            Some(number) => data.set_bits(start, width as u32, number),
            None => data.fields.push(Field { offset: start / 8, width: width as u32, value: sum }),
        }
        Ok(())
    }

    /// The constant `value` of the type `ty`, which is a number or a pointer.
    pub(crate) fn scalar(&mut self, ty: Type, value: &Attribute) -> Fallible<Sum<'a>> {
        self.nested_scalar(ty, value, 0)
    }

    fn nested_scalar(&mut self, ty: Type, value: &Attribute, depth: usize) -> Fallible<Sum<'a>> {
        if let Some(number) = value.as_float() {
            let number = ty.float_format().map_or(number, |format| match format == number.format() {
                true => number,
                false => number.convert(format),
            });
            return Ok(Sum::of(number.bits()));
        }
        if is_blank(value) {
            return Ok(Sum::of(0));
        }
        if let Some(symbol) = value.get::<SymbolRef>() {
            return Ok(Sum { symbol: Some(self.symbols.find(symbol)?), ..Sum::default() });
        }
        let width = match ty.integer_width() {
            Some(width) => width,
            None => self.shapes.layout(ty)?.bits() as u32,
        };
        if let Some(number) = integer_bits(value, width).and_then(|bits| bits.to_u128()) {
            Ok(Sum::of(number))
        } else if let Some(block) = value.get::<BlockAddress>() {
            Ok(Sum::of(block_address(block.tag().id())))
        } else if let Some(equivalent) = value.get::<DsoLocalEquivalent>() {
            Ok(Sum { symbol: Some(self.symbols.find(equivalent.function())?), is_equivalent: true, ..Sum::default() })
        } else if let Some(expression) = value.get::<Expression>() {
            if depth > DEEPEST_EXPRESSION {
                refuse!("a constant expression is past the limit of {DEEPEST_EXPRESSION} levels");
            }
            let sum = self.expression(expression, depth + 1)?;
            Ok(sum.as_number().map_or(sum, |number| Sum::of(truncated(number, width))))
        } else {
            refuse!("it has a constant that is no known form of a '{ty}'")
        }
    }

    fn expression(&mut self, expression: &Expression, depth: usize) -> Fallible<Sum<'a>> {
        let opcode = expression.opcode().as_str();
        let operands: Vec<&TypedValue> = expression.operands().collect();
        let unsupported = || Unsupported::new(format_args!("the linker cannot compute its constant `{opcode}`"));
        if opcode == "asm" {
            refuse!("inline assembly is not supported");
        }
        if let ("blockaddress", [_, tag]) = (opcode, &operands[..]) {
            return Ok(Sum::of(block_address(tag.value().as_i64().ok_or_else(unsupported)? as u32)));
        }
        let mut values = Vec::new();
        for operand in &operands {
            // Vectors and very wide integers have no sums.
            self.shapes.scalar(operand.ty()).map_err(|_| unsupported())?;
            values.push(self.nested_scalar(operand.ty(), operand.value(), depth)?);
        }
        let width_of = |position: usize| self.shapes.scalar(operands[position].ty()).map(|scalar| scalar.width());
        match (opcode, &values[..]) {
            ("trunc" | "ptrtoint" | "ptrtoaddr" | "bitcast" | "addrspacecast" | "no_cfi", &[value]) => Ok(value),
            // An address that has been cut short cannot be widened again.
            ("inttoptr" | "zext", &[value]) if value.as_number().is_some() || width_of(0)? == 64 => Ok(value),
            ("dso_local_equivalent", &[function]) => Ok(Sum { is_equivalent: true, ..function }),
            ("add", &[first, second]) => add(first, second).ok_or_else(unsupported),
            ("sub", &[first, second]) => {
                let (symbol, base, number) = (second.base, second.symbol, second.number.wrapping_neg());
                add(first, Sum { symbol, base, number, is_equivalent: false }).ok_or_else(unsupported)
            }
            ("xor" | "mul", &[first, second]) => {
                let (first, second) = first.as_number().zip(second.as_number()).ok_or_else(unsupported)?;
                Ok(Sum::of(if opcode == "xor" { first ^ second } else { first.wrapping_mul(second) }))
            }
            ("getelementptr", [base, indices @ ..]) => {
                let mut numbers = Vec::new();
                for (position, index) in indices.iter().enumerate() {
                    numbers.push(signed(index.as_number().ok_or_else(unsupported)?, width_of(position + 1)?) as i64);
                }
                let offset = self.offset(expression.source().ok_or_else(unsupported)?, &numbers)?;
                Ok(Sum { number: base.number.wrapping_add(offset as u128), ..*base })
            }
            _ => Err(unsupported()),
        }
    }

    /// The offset that a `getelementptr` with constant `indices` adds.
    fn offset(&mut self, mut ty: Type, indices: &[i64]) -> Fallible<i64> {
        let Some((&first, inner)) = indices.split_first() else { return Ok(0) };
        let mut offset = first.wrapping_mul(self.shapes.layout(ty)?.stride() as i64);
        for &index in inner {
            let (member, step) = self.shapes.member(ty, index)?;
            offset = offset.wrapping_add(step);
            ty = member;
        }
        Ok(offset)
    }
}

fn add<'a>(first: Sum<'a>, second: Sum<'a>) -> Option<Sum<'a>> {
    if first.symbol.and(second.symbol).is_some() || first.base.and(second.base).is_some() {
        return None;
    }
    let number = first.number.wrapping_add(second.number);
    let (symbol, base) = (first.symbol.or(second.symbol), first.base.or(second.base));
    if symbol.map(|it| it.id) == base.map(|it| it.id) {
        return Some(Sum::of(number));
    }
    Some(Sum { symbol, base, number, is_equivalent: first.is_equivalent || second.is_equivalent })
}

/// Nested arrays and vectors of one kind of scalar. The innermost level may be a struct for a complex number.
struct Grid {
    /// From the outside in.
    levels: Vec<Level>,
    scalar: Type,
    element_count: u64,
    /// How many scalars an element has.
    numbers: u64,
}

struct Level {
    length: u64,
    /// In bits.
    stride: u64,
}

impl Grid {
    /// The offset in bits of the scalar at `position`.
    fn offset_of(&self, mut position: u64) -> u64 {
        let mut offset = 0;
        for level in self.levels.iter().rev() {
            offset += position % level.length * level.stride;
            position /= level.length;
        }
        offset
    }
}
