//! Taking vectors apart into lanes and putting them together, and the operations that work on whole chunks.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::{Emitter, IntegerOp, Parts, Sign};
use crate::shape::{Leaf, Scalar, chunk_of};

impl Emitter<'_> {
    /// The lane at `index` of the `parts` of a `leaf`.
    pub(crate) fn lane(&mut self, leaf: Leaf, parts: &[Value], index: usize) -> Value {
        let Some(chunk) = leaf.chunk() else { return parts[index] };
        let per_chunk = chunk.lane_count() as usize;
        self.ins().extractlane(parts[index / per_chunk], (index % per_chunk) as u8)
    }

    pub(crate) fn set_lane(&mut self, leaf: Leaf, parts: &mut [Value], index: usize, value: Value) {
        let Some(chunk) = leaf.chunk() else { return parts[index] = value };
        let per_chunk = chunk.lane_count() as usize;
        let part = &mut parts[index / per_chunk];
        *part = self.ins().insertlane(*part, value, (index % per_chunk) as u8);
    }

    /// All lanes of a vector. A scalar is its own only lane.
    pub(crate) fn lanes(&mut self, leaf: Leaf, parts: &[Value]) -> Parts {
        (0..leaf.lane_count()).map(|index| self.lane(leaf, parts, index)).collect()
    }

    /// The parts of the `leaf` that has these `lanes`.
    pub(crate) fn join_lanes(&mut self, leaf: Leaf, lanes: &[Value]) -> Parts {
        match leaf.chunk() {
            Some(chunk) => {
                lanes.chunks(chunk.lane_count() as usize).map(|run| self.pack_chunk(leaf.lane, run)).collect()
            }
            None => lanes.into(),
        }
    }

    /// A chunk that starts with `lanes`. Any further lanes are copies of the first.
    pub(super) fn pack_chunk(&mut self, lane: Scalar, lanes: &[Value]) -> Value {
        let mut chunk = self.ins().splat(chunk_of(lane), lanes[0]);
        for (index, &value) in lanes.iter().enumerate().filter(|&(_, &value)| value != lanes[0]) {
            chunk = self.ins().insertlane(chunk, value, index as u8);
        }
        chunk
    }

    /// The lane at an `index` that is known only at run time. An index that is out of range gives any lane.
    pub(crate) fn dynamic_lane(&mut self, leaf: Leaf, parts: &[Value], index: Value) -> Value {
        let lanes = self.lanes(leaf, parts);
        let mut found = lanes[0];
        for (position, &lane) in lanes.iter().enumerate().skip(1) {
            let is_wanted = self.compare_with(IntCC::Equal, index, position as u128);
            found = self.ins().select(is_wanted, lane, found);
        }
        found
    }

    pub(crate) fn with_dynamic_lane(&mut self, leaf: Leaf, parts: &[Value], index: Value, value: Value) -> Parts {
        let mut lanes = self.lanes(leaf, parts);
        for (position, lane) in lanes.iter_mut().enumerate() {
            let is_wanted = self.compare_with(IntCC::Equal, index, position as u128);
            *lane = self.ins().select(is_wanted, value, *lane);
        }
        self.join_lanes(leaf, &lanes)
    }

    /// Picks the lanes of a `result` from two vectors. `mask` numbers the lanes of `first` and then those of `second`.
    pub(crate) fn shuffle(
        &mut self,
        source: Leaf,
        [first, second]: [&[Value]; 2],
        mask: &[usize],
        result: Leaf,
    ) -> Parts {
        let both: Parts = first.iter().chain(second).copied().collect();
        let (Some(chunk), Some(_)) = (result.chunk(), source.chunk()) else {
            let lanes: Parts = mask.iter().map(|&index| self.lane(source, &both, index)).collect();
            return self.join_lanes(result, &lanes);
        };
        let mut parts = Parts::new();
        for picked in mask.chunks(chunk.lane_count() as usize) {
            parts.push(self.shuffle_chunk(source, &both, picked));
        }
        parts
    }

    /// One chunk of lanes that are picked from `chunks`.
    fn shuffle_chunk(&mut self, source: Leaf, chunks: &[Value], picked: &[usize]) -> Value {
        let per_chunk = picked.len();
        let first = picked[0] / per_chunk;
        if picked.iter().enumerate().all(|(position, &index)| index == first * per_chunk + position) {
            return chunks[first];
        }
        if picked.iter().all(|&index| index == picked[0]) {
            let lane = self.lane(source, chunks, picked[0]);
            return self.pack_chunk(source.lane, &[lane]);
        }
        let second = picked.iter().map(|index| index / per_chunk).find(|&chunk| chunk != first).unwrap_or(first);
        let has_two_sources = picked.iter().all(|index| [first, second].contains(&(index / per_chunk)));
        if !has_two_sources || !self.backend.has_byte_shuffle {
            let lanes: Parts = picked.iter().map(|&index| self.lane(source, chunks, index)).collect();
            return self.pack_chunk(source.lane, &lanes);
        }
        let lane_size = 16 / per_chunk;
        let mut bytes = Vec::new();
        for &index in picked {
            let start = index % per_chunk * lane_size + if index / per_chunk == first { 0 } else { 16 };
            bytes.extend((start..start + lane_size).map(|byte| byte as u8));
        }
        let mask = self.cursor.func.dfg.immediates.push(bytes.into());
        let [first, second] = [first, second].map(|chunk| self.reinterpret(chunks[chunk], types::I8X16));
        let shuffled = self.ins().shuffle(first, second, mask);
        self.reinterpret(shuffled, chunk_of(source.lane))
    }

    /// `op` on two chunks of integers, if the processor has it.
    pub(crate) fn chunk_op(&mut self, op: IntegerOp, lhs: Value, rhs: Value) -> Option<Value> {
        Some(match op {
            IntegerOp::Add => self.ins().iadd(lhs, rhs),
            IntegerOp::Sub => self.ins().isub(lhs, rhs),
            IntegerOp::Mul if self.type_of(lhs) != types::I8X16 => self.ins().imul(lhs, rhs),
            IntegerOp::And => self.ins().band(lhs, rhs),
            IntegerOp::Or => self.ins().bor(lhs, rhs),
            IntegerOp::Xor => self.ins().bxor(lhs, rhs),
            _ => return None,
        })
    }

    /// Shifts each lane of a chunk by one `amount`, if `op` is a shift.
    pub(crate) fn shift_chunk(&mut self, op: IntegerOp, chunk: Value, amount: u32) -> Option<Value> {
        let amount = self.constant(types::I32, amount.into());
        Some(match op {
            IntegerOp::ShiftLeft => self.ins().ishl(chunk, amount),
            IntegerOp::ShiftRight(Sign::Unsigned) => self.ins().ushr(chunk, amount),
            IntegerOp::ShiftRight(Sign::Signed) => self.ins().sshr(chunk, amount),
            _ => return None,
        })
    }
}
