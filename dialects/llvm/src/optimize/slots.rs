//! Building the ops that take the place of an `llvm.alloca`.

use std::ops::Range;

use isogloss_ir::layout::Layouts;
use isogloss_ir::{Attribute, BitInt, Builder, Mapping, Op, OpId, Sign, Type, ValueId};
use isogloss_passes::memory::{ByteRules, Environment, Member, Representation, SlotRules, Slots};

use super::constants::{build_integer, integer_of};
use super::function_attributes::argument_attribute;
use crate::attributes::ATTACHMENTS;
use crate::ops;
use crate::types::{ArrayType, PointerType, StructType, member_at, scalar};

pub(super) const SLOTS: Slots = Slots::new(&Rules);

struct Rules;

impl SlotRules for Rules {
    fn initial_value(&self, b: &mut Builder<'_>, ty: Type) -> ValueId {
        ops::Undef::build(b, ty)
    }

    fn describe(&self, b: &mut Builder<'_>, declaration: OpId, value: ValueId, part: Option<Range<u64>>) {
        super::debug::describe(b, declaration, value, part);
    }

    fn bytes(&self) -> Option<&dyn ByteRules> {
        Some(self)
    }
}

pub(super) fn is_aggregate(ty: Type) -> bool {
    ty.is::<StructType>() || ty.is::<ArrayType>()
}

fn member(aggregate: Type, position: u64, layouts: &mut Layouts) -> Option<Member> {
    let ty = member_at(aggregate, position)?;
    let offset = if aggregate.is::<StructType>() {
        *layouts.field_offsets(aggregate)?.get(usize::try_from(position).ok()?)?
    } else {
        position.checked_mul(layouts.of(ty)?.stride())?
    };
    Some(Member { position, offset, ty })
}

/// The last member of a struct or array that starts at or before `offset`.
pub(super) fn member_around(aggregate: Type, offset: u64, layouts: &mut Layouts) -> Option<Member> {
    let position = match aggregate.get::<ArrayType>() {
        Some(array) => offset.checked_div(layouts.of(array.element())?.stride())?,
        None => layouts.field_offsets(aggregate)?.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
    };
    member(aggregate, position, layouts)
}

fn width_of(b: &Builder<'_>, integer: ValueId) -> u32 {
    b.value(integer).ty().integer_width().expect("the value is an integer")
}

/// Builds `part`, extended with zeros to `width` bits and shifted left.
fn placed(b: &mut Builder<'_>, part: ValueId, width: u32, shift: u32) -> ValueId {
    let wide = ops::ZExt::build(b, part, Type::integer(width));
    if shift == 0 {
        return wide;
    }
    let count = build_integer(b, BitInt::new(width, shift.into()));
    ops::Shl::build(b, wide, count)
}

impl ByteRules for Rules {
    fn representation(&self, ty: Type, environment: &Environment) -> Representation {
        let Some(layout) = environment.layouts(|layouts| layouts.of(ty)) else { return Representation::Unknown };
        let is_number = scalar(ty).is_signless_integer() || scalar(ty).is_float();
        match scalar(ty).get::<PointerType>() {
            _ if is_aggregate(ty) => Representation::Aggregate,
            // A pointer in another address space may be one that a collector moves, or that has no address at all.
            Some(pointer) if pointer.address_space() != 0 || scalar(ty) != ty => Representation::Whole,
            Some(_) => Representation::Bits,
            None if is_number && layout.bits() > 0 && layout.bits() % 8 == 0 => Representation::Bits,
            None => Representation::Unknown,
        }
    }

    fn member(&self, aggregate: Type, position: u64, environment: &Environment) -> Option<Member> {
        environment.layouts(|layouts| member(aggregate, position, layouts))
    }

    fn member_at(&self, aggregate: Type, offset: u64, environment: &Environment) -> Option<Member> {
        environment.layouts(|layouts| member_around(aggregate, offset, layouts))
    }

    fn extract_member(&self, b: &mut Builder<'_>, aggregate: ValueId, position: u64) -> ValueId {
        ops::ExtractValue::build(b, aggregate, vec![position as i64])
    }

    fn compose(&self, b: &mut Builder<'_>, ty: Type, members: &[ValueId]) -> ValueId {
        let mut aggregate = ops::Undef::build(b, ty);
        for (position, &member) in (0..).zip(members) {
            aggregate = ops::InsertValue::build(b, aggregate, member, vec![position]);
        }
        aggregate
    }

    fn reinterpret(&self, b: &mut Builder<'_>, value: ValueId, ty: Type, environment: &Environment) -> ValueId {
        let view = b.value(value);
        let from = view.ty();
        // A cast back to a type of the same size loses nothing. A fold could not know that size.
        let cast = view.defining_op().filter(|op| op.is::<ops::PtrToInt>() || op.is::<ops::IntToPtr>());
        if from == ty {
            value
        } else if let Some(original) = cast.map(|cast| cast.operand(0)).filter(|original| original.ty() == ty) {
            original.id()
        } else if !from.is::<PointerType>() && !ty.is::<PointerType>() {
            ops::Bitcast::build(b, value, ty)
        } else {
            let bits = Type::integer(8 * environment.size_of(ty).expect("the type is made of bits") as u32);
            if from.is::<PointerType>() {
                let integer = ops::PtrToInt::build(b, value, bits);
                self.reinterpret(b, integer, ty, environment)
            } else {
                let integer = self.reinterpret(b, value, bits, environment);
                ops::IntToPtr::build(b, integer, ty)
            }
        }
    }

    fn extract_bits(&self, b: &mut Builder<'_>, mut whole: ValueId, shift: u32, width: u32) -> ValueId {
        if shift > 0 {
            let count = build_integer(b, BitInt::new(width_of(b, whole), shift.into()));
            whole = ops::LShr::build(b, whole, count);
        }
        ops::Trunc::build(b, whole, Type::integer(width))
    }

    fn replace_bits(&self, b: &mut Builder<'_>, whole: ValueId, shift: u32, part: ValueId) -> ValueId {
        let width = width_of(b, whole);
        let replaced = BitInt::new(width_of(b, part), -1).resize(width, Sign::Unsigned).shift_left(shift);
        // In memory each byte is poison or not on its own. In an integer, one would make all of them so.
        let (whole, part) = (ops::Freeze::build(b, whole), ops::Freeze::build(b, part));
        let mask = build_integer(b, !&replaced);
        let (kept, new) = (ops::And::build(b, whole, mask), placed(b, part, width, shift));
        ops::Or::build(b, kept, new)
    }

    fn concatenate(&self, b: &mut Builder<'_>, parts: &[ValueId]) -> ValueId {
        let width = parts.iter().map(|&part| width_of(b, part)).sum();
        let mut whole = build_integer(b, BitInt::new(width, 0));
        let mut shift = 0;
        for &part in parts {
            // The whole may only be on its way to other memory, where the other parts must still be defined.
            let frozen = ops::Freeze::build(b, part);
            let next = placed(b, frozen, width, shift);
            whole = ops::Or::build(b, whole, next);
            shift += width_of(b, part);
        }
        whole
    }

    fn repeat_byte(&self, b: &mut Builder<'_>, byte: ValueId, size: u64) -> ValueId {
        let width = 8 * size as u32;
        let repeated = |byte: u8| BitInt::from_le_bytes(width, &vec![byte; size as usize]);
        match integer_of(b.value(byte)).and_then(|byte| byte.to_u64()) {
            _ if size == 1 => byte,
            Some(constant) => build_integer(b, repeated(constant as u8)),
            None => {
                let (wide, ones) = (placed(b, byte, width, 0), build_integer(b, repeated(1)));
                ops::Mul::build(b, wide, ones)
            }
        }
    }

    fn load_part(&self, b: &mut Builder<'_>, access: OpId, offset: u64, ty: Type) -> ValueId {
        let position = if b.op(access).is::<ops::Load>() { 0 } else { 1 };
        let alignment = alignment_at(b.op(access), position, offset);
        let address = build_offset(b, access, position, offset);
        ops::Load::builder(address, ty).alignment(alignment).build(b).result()
    }

    fn store_part(&self, b: &mut Builder<'_>, access: OpId, offset: u64, value: ValueId) {
        let position = if b.op(access).is::<ops::Store>() { 1 } else { 0 };
        let alignment = alignment_at(b.op(access), position, offset);
        let address = build_offset(b, access, position, offset);
        ops::Store::builder(value, address).alignment(alignment).build(b);
    }

    fn narrow(&self, b: &mut Builder<'_>, access: OpId, part: Range<u64>) {
        let mut operands = b.op(access).operands().ids();
        for (position, operand) in operands.iter_mut().enumerate().take(2) {
            if b.value(*operand).ty().is::<PointerType>() {
                *operand = build_offset(b, access, position, part.start);
            }
        }
        operands[2] = build_integer(b, BitInt::from_u128(width_of(b, operands[2]), (part.end - part.start).into()));
        let copy = b.clone_op(access, b.point(), &mut Mapping::new()).expect("the copy stays in its function");
        b.set_operands(copy, &operands);
        // These speak of the alignment and the fields of the whole.
        for name in ["arg_attrs", "tbaa", "llvm.md.tbaa.struct", ATTACHMENTS] {
            b.remove_attribute(copy, name);
        }
    }
}

/// The alignment at `offset` from the pointer that is the operand of `access` at `position`.
fn alignment_at(access: Op<'_>, position: usize, offset: u64) -> i64 {
    let stated = access.attribute("alignment").or_else(|| argument_attribute(access, position, "llvm.align"));
    let alignment = stated.and_then(Attribute::as_i64).unwrap_or(1).max(1);
    1 << alignment.trailing_zeros().min(offset.trailing_zeros())
}

/// Builds the address `offset` bytes after the operand of `access` at `position`.
fn build_offset(b: &mut Builder<'_>, access: OpId, position: usize, offset: u64) -> ValueId {
    let pointer = b.op(access).operand(position);
    let (pointer, ty) = (pointer.id(), pointer.ty());
    if offset == 0 {
        return pointer;
    }
    let index = build_integer(b, BitInt::from_u128(64, offset.into()));
    ops::GetElementPtr::build(b, pointer, &[index], vec![ops::GetElementPtr::DYNAMIC], Type::i8(), ty)
}
