//! The parts of each value, and the making of constants.
//!
//! # Calls that return twice
//!
//! When `longjmp` makes a `setjmp` return again, the registers are as they were at the call, but the frame is not: the
//! register allocator may since have given a spill slot to another value. So in such a function, each value that may live
//! across the call gets a slot of its own, and is loaded from there at each use.

use cranelift_codegen::ir::{self, InstBuilder, StackSlot, types};
use isogloss_ir::{Attribute, Type, Value};
use isogloss_llvm::ops::{self, constant_of, integer_bits};

use super::Translator;
use crate::data::{Data, Evaluator, Sum};
use crate::emit::{Address, Parts, Sign};
use crate::shape::{Leaf, Scalar, is_aggregate};
use crate::unsupported::{Fallible, refuse};

/// The room for each part in the slot of a value.
const PART_STRIDE: i32 = 16;

/// How a value that has been defined is found again.
pub(super) enum Held {
    Parts(Parts),
    /// It is the address of a stack slot, which is cheaper to compute again than to keep.
    SlotAddress {
        slot: StackSlot,
        alignment: u64,
    },
    /// Its parts are in this slot.
    Saved(StackSlot),
}

/// The bits of `value`, if it is a constant integer.
pub(super) fn constant_bits(value: Value<'_>) -> Option<u128> {
    let constant = value.defined_by::<ops::Constant>()?;
    integer_bits(constant.value(), value.ty().integer_width()?)?.to_u128()
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn leaf_of(&self, value: Value<'a>) -> Fallible<Leaf> {
        self.emit.shapes.leaf(value.ty())
    }

    pub(super) fn scalar_of(&self, value: Value<'a>) -> Fallible<Scalar> {
        self.emit.shapes.scalar(value.ty())
    }

    pub(super) fn get(&mut self, value: Value<'a>) -> Fallible<Parts> {
        match self.values.get(&value.id()) {
            Some(Held::Parts(parts)) => Ok(parts.clone()),
            Some(&Held::SlotAddress { slot, alignment }) => {
                Ok(Parts::from_elem(self.emit.aligned_address(slot, alignment), 1))
            }
            Some(&Held::Saved(slot)) => {
                let (shape, start) = (self.emit.shapes.of(value.ty())?, Address::of(self.emit.slot_address(slot)));
                Ok((0..)
                    .zip(&shape.parts)
                    .map(|(index, &ty)| self.emit.load_part(ty, start.plus(index * PART_STRIDE)))
                    .collect())
            }
            None => match (constant_of(value), value.defined_by()) {
                (Some(constant), _) => self.constant(value.ty(), &constant),
                (None, Some(address)) => self.address(address),
                (None, None) => refuse!("it uses a '{}', which has no bits", value.ty()),
            },
        }
    }

    /// The one part of a scalar.
    pub(super) fn get_scalar(&mut self, value: Value<'a>) -> Fallible<ir::Value> {
        self.scalar_of(value)?;
        Ok(self.get(value)?[0])
    }

    /// An integer or a pointer, extended or truncated to 64 bits.
    pub(super) fn get_word(&mut self, value: Value<'a>, sign: Sign) -> Fallible<ir::Value> {
        let Scalar::Integer(width) = self.scalar_of(value)? else {
            refuse!("it needs an integer, not a '{}'", value.ty())
        };
        let part = self.get(value)?[0];
        Ok(self.emit.resize(part, width, 64, sign))
    }

    pub(super) fn get_pointer(&mut self, value: Value<'a>) -> Fallible<ir::Value> {
        self.get_word(value, Sign::Unsigned)
    }

    pub(super) fn set(&mut self, value: Value<'a>, parts: Parts) -> Fallible<()> {
        // The verifier does not check the types of all intrinsics, and Cranelift must never see a wrong one.
        let shape = self.emit.shapes.of(value.ty())?;
        if !parts.iter().map(|&part| self.emit.type_of(part)).eq(shape.parts.iter().copied()) {
            refuse!("its result cannot be a '{}'", value.ty());
        }
        if !self.may_outlive_setjmp(value) {
            self.values.insert(value.id(), Held::Parts(parts));
            return Ok(());
        }
        let slot = self.emit.new_slot(parts.len() as u32 * PART_STRIDE as u32, PART_STRIDE as u64);
        let start = Address::of(self.emit.slot_address(slot));
        for (index, part) in (0..).zip(parts) {
            self.emit.store_part(part, start.plus(index * PART_STRIDE));
        }
        self.values.insert(value.id(), Held::Saved(slot));
        Ok(())
    }

    pub(super) fn set_scalar(&mut self, value: Value<'a>, part: ir::Value) -> Fallible<()> {
        self.set(value, Parts::from_elem(part, 1))
    }

    /// Makes `result` the same as `value`.
    pub(super) fn copy(&mut self, value: Value<'a>, result: Value<'a>) -> Fallible<()> {
        if value.ty() != result.ty() {
            refuse!("its result must be a '{}'", value.ty());
        }
        let parts = self.get(value)?;
        self.set(result, parts)
    }

    fn may_outlive_setjmp(&self, value: Value<'a>) -> bool {
        let blocks = &self.survey.blocks_with_setjmp;
        !blocks.is_empty()
            && value
                .block()
                .is_some_and(|own| blocks.contains(&own.id()) || value.users().any(|op| op.block() != Some(own)))
    }

    pub(super) fn evaluator(&mut self) -> Evaluator<'_, 'a> {
        Evaluator { symbols: self.surroundings.symbols, shapes: self.emit.shapes }
    }

    fn constant(&mut self, ty: Type, value: &Attribute) -> Fallible<Parts> {
        if !is_aggregate(ty)
            && let Leaf { lane, length: None } = self.emit.shapes.leaf(ty)?
        {
            let sum = self.evaluator().scalar(ty, value)?;
            return Ok(Parts::from_elem(self.sum(lane, sum)?, 1));
        }
        // This refuses a type that is too large, before any bytes are made for it.
        let shape = self.emit.shapes.of(ty)?;
        let data = self.evaluator().data(ty, value)?;
        let mut parts = Parts::new();
        for member in &shape.members {
            parts.extend(self.constant_leaf(member.leaf, &data, member.offset as u64 * 8)?);
        }
        Ok(parts)
    }

    /// The leaf that starts at the bit `start` of `data`.
    fn constant_leaf(&mut self, leaf: Leaf, data: &Data<'a>, start: u64) -> Fallible<Parts> {
        if let Some(chunk) = leaf.chunk().filter(|_| data.fields.is_empty()) {
            let chunks = 0..leaf.part_count() as u64;
            return Ok(chunks.map(|index| self.emit.constant(chunk, data.bits(start + 128 * index, 128))).collect());
        }
        let mut lanes = Parts::new();
        for index in 0..leaf.lane_count() as u64 {
            let start = start + index * u64::from(leaf.lane.width());
            let sum = match data.fields.binary_search_by_key(&start, |field| 8 * field.offset) {
                Ok(position) => data.fields[position].value,
                Err(_) => Sum { number: data.bits(start, leaf.lane.width()), ..Sum::default() },
            };
            lanes.push(self.sum(leaf.lane, sum)?);
        }
        Ok(self.emit.join_lanes(leaf, &lanes))
    }

    fn sum(&mut self, scalar: Scalar, sum: Sum<'a>) -> Fallible<ir::Value> {
        if sum.symbol.is_none() && sum.base.is_none() {
            return Ok(self.emit.constant(scalar.part(), crate::data::truncated(sum.number, scalar.width())));
        }
        let mut word = match sum.symbol {
            Some(symbol) => self.emit.symbol_address(symbol)?,
            None => self.emit.constant(types::I64, 0),
        };
        if let Some(base) = sum.base {
            let base = self.emit.symbol_address(base)?;
            word = self.emit.ins().isub(word, base);
        }
        let word = self.emit.offset_by(word, sum.number as i64);
        let bits = self.emit.resize(word, 64, scalar.width(), Sign::Unsigned);
        Ok(self.emit.reinterpret(bits, scalar.part()))
    }
}
