//! Converting between the parts of a value and the [pieces](crate::abi) in which a call passes it.

use cranelift_codegen::ir::{InstBuilder, Value, types};
use isogloss_ir::Type;

use super::{Emitter, Parts, Sign};
use crate::abi::{Parameter, Role, is_packed, passed_vector};
use crate::shape::{FloatKind, Leaf, Scalar, chunk_of};
use crate::target::Architecture;
use crate::unsupported::Fallible;

impl Emitter<'_> {
    /// Adds the pieces of the value with these `parts` to `pieces`.
    pub(super) fn push_pieces(
        &mut self,
        parameter: &Parameter,
        mut parts: &[Value],
        pieces: &mut Vec<Value>,
    ) -> Fallible<()> {
        let sign = if parameter.role == Role::Signed { Sign::Signed } else { Sign::Unsigned };
        for member in &self.shapes.of(parameter.ty)?.members {
            let (own, rest) = parts.split_at(member.leaf.part_count());
            parts = rest;
            if is_packed(member.leaf, self.architecture()) {
                let passed = passed_vector(member.leaf, self.architecture());
                let resized = self.resize_lanes(member.leaf, own, passed);
                self.push_vector_pieces(passed, &resized, pieces);
                continue;
            }
            for lane in self.lanes(member.leaf, own) {
                self.push_scalar_pieces(member.leaf.lane, lane, sign, pieces);
            }
        }
        Ok(())
    }

    /// The `parts` of the vector `from` as those of `to`, which is the same or has integer lanes of another width.
    fn resize_lanes(&mut self, from: Leaf, parts: &[Value], to: Leaf) -> Parts {
        if from == to {
            return parts.into();
        }
        parts.iter().map(|&lane| self.resize(lane, from.lane.width(), to.lane.width(), Sign::Unsigned)).collect()
    }

    fn push_vector_pieces(&mut self, leaf: Leaf, parts: &[Value], pieces: &mut Vec<Value>) {
        let chunks: Parts = match leaf.chunk() {
            Some(_) => parts.into(),
            None => parts.chunks(128 / leaf.lane.width() as usize).map(|run| self.pack_chunk(leaf.lane, run)).collect(),
        };
        for chunk in chunks {
            pieces.push(if self.is_short_vector(leaf) {
                let doubles = self.reinterpret(chunk, types::F64X2);
                self.ins().extractlane(doubles, 0)
            } else {
                self.reinterpret(chunk, types::I8X16)
            });
        }
    }

    /// Whether the vector `leaf` is passed in the low half of a register, as an `f64` is.
    fn is_short_vector(&self, leaf: Leaf) -> bool {
        self.architecture() == Architecture::AArch64 && leaf.width() <= 64
    }

    fn push_scalar_pieces(&mut self, scalar: Scalar, value: Value, sign: Sign, pieces: &mut Vec<Value>) {
        match scalar {
            Scalar::Integer(width @ ..=32) => pieces.push(self.resize(value, width, 32, sign)),
            Scalar::Integer(width @ ..=64) => pieces.push(self.resize(value, width, 64, sign)),
            Scalar::Integer(width) => {
                let wide = self.resize(value, width, 128, sign);
                let (low, high) = self.ins().isplit(wide);
                pieces.extend([low, high]);
            }
            Scalar::Float(FloatKind::F16 | FloatKind::BF16) => {
                let bits = self.ins().uextend(types::I32, value);
                pieces.push(self.reinterpret(bits, types::F32));
            }
            Scalar::Float(FloatKind::F32 | FloatKind::F64) => pieces.push(value),
            Scalar::Float(FloatKind::F128) => pieces.push(self.reinterpret(value, types::I8X16)),
        }
    }

    /// The parts of a `ty`, from as many of `pieces` as it has. The bits that a piece has to spare may be anything.
    pub(super) fn take_pieces(&mut self, ty: Type, pieces: &mut impl Iterator<Item = Value>) -> Fallible<Parts> {
        let mut next = || pieces.next().expect("the plan has a place for each piece");
        let mut parts = Parts::new();
        for member in &self.shapes.of(ty)?.members {
            let leaf = member.leaf;
            if !is_packed(leaf, self.architecture()) {
                let lanes: Parts = (0..leaf.lane_count()).map(|_| self.take_scalar(leaf.lane, &mut next)).collect();
                parts.extend(self.join_lanes(leaf, &lanes));
                continue;
            }
            let passed = passed_vector(leaf, self.architecture());
            let taken = self.take_vector(passed, &mut next);
            parts.extend(self.resize_lanes(passed, &taken, leaf));
        }
        Ok(parts)
    }

    fn take_vector(&mut self, leaf: Leaf, next: &mut impl FnMut() -> Value) -> Parts {
        let mut parts = Parts::new();
        let per_chunk = 128 / leaf.lane.width() as usize;
        for first_lane in (0..leaf.lane_count()).step_by(per_chunk) {
            let piece = if self.is_short_vector(leaf) { self.ins().splat(types::F64X2, next()) } else { next() };
            let chunk = self.reinterpret(piece, chunk_of(leaf.lane));
            if leaf.chunk().is_some() {
                parts.push(chunk);
                continue;
            }
            for lane in 0..per_chunk.min(leaf.lane_count() - first_lane) {
                parts.push(self.ins().extractlane(chunk, lane as u8));
            }
        }
        parts
    }

    fn take_scalar(&mut self, scalar: Scalar, next: &mut impl FnMut() -> Value) -> Value {
        let piece = next();
        match scalar {
            Scalar::Integer(width @ ..=64) => self.resize(piece, self.type_of(piece).bits(), width, Sign::Unsigned),
            Scalar::Integer(width) => {
                let wide = self.ins().iconcat(piece, next());
                self.wrap(wide, width)
            }
            Scalar::Float(FloatKind::F16 | FloatKind::BF16) => {
                let bits = self.reinterpret(piece, types::I32);
                self.ins().ireduce(types::I16, bits)
            }
            Scalar::Float(_) => self.reinterpret(piece, scalar.part()),
        }
    }
}
