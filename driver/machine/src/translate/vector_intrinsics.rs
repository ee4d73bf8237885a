//! The intrinsics on vectors: reductions, masked accesses, and those that rearrange lanes. All work lane by lane.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};
use isogloss_ir::Value;

use super::Translator;
use super::intrinsics::Call;
use crate::emit::{Address, Emitter, FloatOp, IntegerOp, Parts, Sign};
use crate::shape::{Leaf, Scalar};
use crate::unsupported::{Fallible, Unsupported, refuse};

/// Where the lanes of a masked access are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    /// Each has its place in a vector in memory.
    InPlace,
    /// The enabled ones are next to each other.
    Compressed,
    /// Each has its own pointer.
    Scattered,
}

/// The step of the reduction `name` that combines two lanes.
fn combine(emit: &mut Emitter<'_>, name: &str, lane: Scalar, [lhs, rhs]: [ir::Value; 2]) -> Fallible<ir::Value> {
    let sign = if name.starts_with('s') { Sign::Signed } else { Sign::Unsigned };
    match (name, lane) {
        ("add", Scalar::Integer(width)) => emit.integer_op(IntegerOp::Add, width, lhs, rhs),
        ("mul", Scalar::Integer(width)) => emit.integer_op(IntegerOp::Mul, width, lhs, rhs),
        ("and", Scalar::Integer(width)) => emit.integer_op(IntegerOp::And, width, lhs, rhs),
        ("or", Scalar::Integer(width)) => emit.integer_op(IntegerOp::Or, width, lhs, rhs),
        ("xor", Scalar::Integer(width)) => emit.integer_op(IntegerOp::Xor, width, lhs, rhs),
        ("smin" | "umin", Scalar::Integer(width)) => Ok(emit.minimum(sign, width, lhs, rhs)),
        ("smax" | "umax", Scalar::Integer(width)) => Ok(emit.maximum(sign, width, lhs, rhs)),
        ("fadd", Scalar::Float(kind)) => emit.float_op(FloatOp::Add, kind, lhs, rhs),
        ("fmul", Scalar::Float(kind)) => emit.float_op(FloatOp::Mul, kind, lhs, rhs),
        ("fmin" | "fmax" | "fminimum" | "fmaximum", Scalar::Float(kind)) => {
            emit.float_extreme(name.starts_with("fmin"), name.ends_with("imum"), kind, [lhs, rhs])
        }
        _ => refuse!("the reduction `{name}` of this type is not supported"),
    }
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn vector_intrinsic(&mut self, name: &str, call: &Call<'a>) -> Option<Fallible<()>> {
        if let Some(reduction) = name.strip_prefix("vector.reduce.") {
            return Some(self.reduce(reduction, call));
        }
        Some(match name {
            "vector.partial.reduce.add" | "experimental.vector.partial.reduce.add" => self.reduce_partly("add", call),
            "vector.partial.reduce.fadd" => self.reduce_partly("fadd", call),
            "experimental.cttz.elts" => self.first_set_lane(call),
            "experimental.vector.extract.last.active" => self.last_active_lane(call),
            "masked.load" => self.masked_load(call, Spacing::InPlace),
            "masked.expandload" => self.masked_load(call, Spacing::Compressed),
            "masked.gather" => self.masked_load(call, Spacing::Scattered),
            "masked.store" => self.masked_store(call, Spacing::InPlace),
            "masked.compressstore" => self.masked_store(call, Spacing::Compressed),
            "masked.scatter" => self.masked_store(call, Spacing::Scattered),
            "stepvector" => self.count_lanes(call),
            "get.active.lane.mask" => self.active_lanes(call),
            "vector.extract" | "vector.insert" | "vector.reverse" | "vector.interleave2" => self.rearrange(name, call),
            "vector.deinterleave2" => self.deinterleave(call),
            _ => return None,
        })
    }

    fn all_lanes(&mut self, value: Value<'a>) -> Fallible<Parts> {
        self.get_lanes(value, self.leaf_of(value)?.lane_count())
    }

    /// Combines the lanes of all arguments in order. A sum or product of floats has a start value before its vector.
    fn reduce(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        let lane = self.scalar_of(call.result()?)?;
        let mut total = None;
        for argument in call.arguments.clone() {
            if self.leaf_of(argument)?.lane != lane {
                refuse!("its result must have the type of its lanes");
            }
            for next in self.all_lanes(argument)? {
                total = Some(total.map_or(Ok(next), |total| combine(&mut self.emit, name, lane, [total, next]))?);
            }
        }
        self.set_scalar(call.result()?, total.ok_or_else(|| Unsupported::new("it has nothing to reduce"))?)
    }

    /// Combines each lane of a long vector with a lane of a short one. Only the total of the result is specified.
    fn reduce_partly(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        let [short, long] = call.first()?;
        let lane = self.leaf_of(short)?.lane;
        if self.leaf_of(long)?.lane != lane {
            refuse!("its vectors must have one type of lanes");
        }
        let mut totals = self.all_lanes(short)?;
        for run in self.all_lanes(long)?.chunks(totals.len()) {
            for (total, &next) in totals.iter_mut().zip(run) {
                *total = combine(&mut self.emit, name, lane, [*total, next])?;
            }
        }
        self.set_lanes(call.result()?, &totals)
    }

    /// The number of the first lane that is not zero, or else the number of lanes. A vectorised search ends with it.
    fn first_set_lane(&mut self, call: &Call<'a>) -> Fallible<()> {
        let ([vector], result) = (call.first()?, call.result()?);
        self.width_of(vector)?;
        let lanes = self.all_lanes(vector)?;
        let mut found = self.emit.word(lanes.len() as i64);
        for (index, &lane) in lanes.iter().enumerate().rev() {
            let index = self.emit.word(index as i64);
            let is_set = self.emit.compare_with(IntCC::NotEqual, lane, 0);
            found = self.emit.ins().select(is_set, index, found);
        }
        let found = self.emit.resize(found, 64, self.width_of(result)?, Sign::Unsigned);
        self.set_scalar(result, found)
    }

    /// The last lane that a mask enables, or else a fallback.
    fn last_active_lane(&mut self, call: &Call<'a>) -> Fallible<()> {
        let [vector, mask, fallback] = call.first()?;
        if self.width_of(mask)? != 1 || self.leaf_of(vector)?.lane != self.scalar_of(fallback)? {
            refuse!("the intrinsic needs a mask, and a fallback of the type of the lanes");
        }
        let lanes = self.all_lanes(vector)?;
        let mut found = self.get_scalar(fallback)?;
        for (is_enabled, lane) in self.get_lanes(mask, lanes.len())?.into_iter().zip(lanes) {
            found = self.emit.ins().select(is_enabled, lane, found);
        }
        self.set_scalar(call.result()?, found)
    }

    /// The lanes of the mask that follows the argument at `address`, and the argument after that mask. Up to LLVM 21, an
    /// alignment came in between.
    fn mask_after(&mut self, call: &Call<'a>, address: usize, count: usize) -> Fallible<(Parts, Option<Value<'a>>)> {
        let mut rest = call.arguments.clone().skip(address + 1).skip_while(|argument| argument.ty().is_integer());
        match rest.next() {
            Some(mask) if self.width_of(mask)? == 1 => Ok((self.get_lanes(mask, count)?, rest.next())),
            _ => refuse!("the intrinsic needs a mask"),
        }
    }

    /// The address of each lane of a masked access.
    fn lane_addresses(
        &mut self,
        pointer: Value<'a>,
        mask: &[ir::Value],
        leaf: Leaf,
        spacing: Spacing,
    ) -> Fallible<Parts> {
        if self.width_of(pointer)? != 64 || !leaf.lane.width().is_multiple_of(8) {
            refuse!("a masked access needs pointers, and lanes that are whole bytes");
        }
        let mut addresses = self.get_lanes(pointer, mask.len())?;
        let size = i64::from(leaf.lane.width() / 8);
        for index in 1..mask.len() {
            addresses[index] = match spacing {
                Spacing::Scattered => addresses[index],
                Spacing::InPlace => self.emit.offset_by(addresses[0], index as i64 * size),
                Spacing::Compressed => {
                    let (previous, next) = (addresses[index - 1], self.emit.offset_by(addresses[index - 1], size));
                    self.emit.ins().select(mask[index - 1], next, previous)
                }
            };
        }
        Ok(addresses)
    }

    fn masked_load(&mut self, call: &Call<'a>, spacing: Spacing) -> Fallible<()> {
        let ([pointer], result) = (call.first()?, call.result()?);
        let leaf = self.leaf_of(result)?;
        let (mask, pass_through) = self.mask_after(call, 0, leaf.lane_count())?;
        let mut lanes = match pass_through {
            Some(vector) if vector.ty() == result.ty() => self.all_lanes(vector)?,
            Some(_) => refuse!("the lanes that it keeps must have the type of its result"),
            None => Parts::from_elem(self.emit.constant(leaf.lane.part(), 0), leaf.lane_count()),
        };
        let addresses = self.lane_addresses(pointer, &mask, leaf, spacing)?;
        for ((lane, is_enabled), address) in lanes.iter_mut().zip(mask).zip(addresses) {
            let load =
                |emit: &mut Emitter<'_>| Ok(Parts::from_elem(emit.load_scalar(leaf.lane, Address::of(address)), 1));
            *lane = self.emit.when(is_enabled, &[*lane], load)?[0];
        }
        self.set_lanes(result, &lanes)
    }

    fn masked_store(&mut self, call: &Call<'a>, spacing: Spacing) -> Fallible<()> {
        let [vector, pointer] = call.first()?;
        let (leaf, lanes) = (self.leaf_of(vector)?, self.all_lanes(vector)?);
        let (mask, _) = self.mask_after(call, 1, leaf.lane_count())?;
        let addresses = self.lane_addresses(pointer, &mask, leaf, spacing)?;
        for ((lane, is_enabled), address) in lanes.into_iter().zip(mask).zip(addresses) {
            self.emit.when(is_enabled, &[], |emit| {
                emit.store_scalar(leaf.lane, lane, Address::of(address));
                Ok(Parts::new())
            })?;
        }
        Ok(())
    }

    /// The vector 0, 1, 2 and so on.
    fn count_lanes(&mut self, call: &Call<'a>) -> Fallible<()> {
        let (leaf, width) = (self.leaf_of(call.result()?)?, self.width_of(call.result()?)?);
        let numbers = (0..leaf.lane_count() as u128).map(|index| crate::data::truncated(index, width));
        let lanes: Parts = numbers.map(|number| self.emit.constant(leaf.lane.part(), number)).collect();
        self.set_lanes(call.result()?, &lanes)
    }

    /// The lanes whose number, added to a base, is below a bound. The sum does not wrap.
    fn active_lanes(&mut self, call: &Call<'a>) -> Fallible<()> {
        let [base, bound] = call.first()?;
        let (base, bound) = (self.get_word(base, Sign::Unsigned)?, self.get_word(bound, Sign::Unsigned)?);
        let left = self.emit.saturating(IntegerOp::Sub, Sign::Unsigned, 64, bound, base)?;
        let mut lanes = Parts::new();
        for index in 0..self.leaf_of(call.result()?)?.lane_count() {
            let index = self.emit.constant(types::I64, index as u128);
            lanes.push(self.emit.ins().icmp(IntCC::UnsignedLessThan, index, left));
        }
        self.set_lanes(call.result()?, &lanes)
    }

    fn rearrange(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        let ([vector], result) = (call.first()?, call.result()?);
        let mut lanes = self.all_lanes(vector)?;
        let outside = || Unsupported::new("the lanes that it names are not all in the vector");
        match name {
            "vector.reverse" => lanes.reverse(),
            "vector.extract" => {
                let (start, count) = (call.immediate("pos", 1)? as usize, self.leaf_of(result)?.lane_count());
                lanes = lanes.get(start..start.saturating_add(count)).ok_or_else(outside)?.into();
            }
            "vector.insert" => {
                let (start, inserted) = (call.immediate("pos", 2)? as usize, self.all_lanes(call.first::<2>()?[1])?);
                lanes
                    .get_mut(start..start.saturating_add(inserted.len()))
                    .ok_or_else(outside)?
                    .copy_from_slice(&inserted);
            }
            _ => {
                let odd = self.all_lanes(call.first::<2>()?[1])?;
                lanes = lanes.into_iter().zip(odd).flat_map(|(even, odd)| [even, odd]).collect();
            }
        }
        self.set_lanes(result, &lanes)
    }

    fn deinterleave(&mut self, call: &Call<'a>) -> Fallible<()> {
        let ([vector], result) = (call.first()?, call.result()?);
        let lanes = self.all_lanes(vector)?;
        let mut parts = Parts::new();
        for (first, leaf) in self.fields_of(result)?.into_iter().enumerate() {
            let every_other: Parts = lanes.iter().copied().skip(first).step_by(2).collect();
            parts.extend(self.checked_join(leaf, &every_other)?);
        }
        self.set(result, parts)
    }
}
