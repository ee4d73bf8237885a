//! The bits of a scalar or a vector as a list of 64-bit words, with no gaps between the lanes.
//!
//! That is the common form of the two sides of a `bitcast`, and how memory holds lanes that are not whole bytes.

use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::{Emitter, Parts, Sign};
use crate::shape::{Leaf, Scalar, container};
use crate::unsupported::{Fallible, refuse};

const WORD: Scalar = Scalar::Integer(64);

impl Emitter<'_> {
    /// The bits of the `parts` of the leaf `from` as the leaf `to`.
    pub(crate) fn bitcast(&mut self, from: Leaf, parts: &[Value], to: Leaf) -> Fallible<Parts> {
        if from.width() != to.width() {
            refuse!("it casts {} bits to {}", from.width(), to.width());
        }
        // Then each part of one holds just the bits of a part of the other.
        if from.part_count() == to.part_count() {
            return Ok(parts.iter().map(|&part| self.reinterpret(part, to.part())).collect());
        }
        let words = self.pack_words(from, parts);
        Ok(self.unpack_words(to, &words))
    }

    pub(super) fn pack_words(&mut self, leaf: Leaf, parts: &[Value]) -> Parts {
        if leaf.chunk().is_some() {
            let chunks: Parts = parts.iter().map(|&chunk| self.reinterpret(chunk, types::I64X2)).collect();
            return self.lanes(Leaf { lane: WORD, length: Some(leaf.width() / 64) }, &chunks);
        }
        let width = leaf.lane.width();
        let mut words = Parts::new();
        for (index, &lane) in (0..).zip(parts) {
            let bits = self.reinterpret(lane, container(width));
            for start in (0..width).step_by(64) {
                let field = self.shift_right_by(bits, start);
                let field = self.resize_part(field, types::I64, Sign::Unsigned);
                self.append_field(&mut words, field, index * width + start, (width - start).min(64));
            }
        }
        words
    }

    /// Adds the `width` bits of `field` to `words`, which hold `position` bits so far.
    fn append_field(&mut self, words: &mut Parts, field: Value, position: u32, width: u32) {
        let (index, shift) = (position as usize / 64, position % 64);
        if shift == 0 {
            return words.push(field);
        }
        let in_place = self.shift_left_by(field, shift);
        words[index] = self.ins().bor(words[index], in_place);
        if shift + width > 64 {
            words.push(self.shift_right_by(field, 64 - shift));
        }
    }

    /// The bits that the last of `words` has to spare may be anything.
    pub(super) fn unpack_words(&mut self, leaf: Leaf, words: &[Value]) -> Parts {
        if let Some(chunk) = leaf.chunk() {
            let chunks: Parts = words.chunks(2).map(|pair| self.pack_chunk(WORD, pair)).collect();
            return chunks.into_iter().map(|pair| self.reinterpret(pair, chunk)).collect();
        }
        let width = leaf.lane.width();
        let mut lanes = Parts::new();
        for position in (0..leaf.width()).step_by(width as usize) {
            let mut bits = self.field(words, position, width.min(64));
            if width > 64 {
                let high = self.field(words, position + 64, width - 64);
                let high = self.resize_part(high, types::I64, Sign::Unsigned);
                bits = self.ins().iconcat(bits, high);
            }
            lanes.push(self.reinterpret(bits, leaf.lane.part()));
        }
        lanes
    }

    /// The integer of `width` bits, at most 64, that starts at the bit `position` of `words`.
    fn field(&mut self, words: &[Value], position: u32, width: u32) -> Value {
        let (index, shift) = (position as usize / 64, position % 64);
        let mut field = self.shift_right_by(words[index], shift);
        if shift + width > 64 {
            let rest = self.shift_left_by(words[index + 1], 64 - shift);
            field = self.ins().bor(field, rest);
        }
        self.resize(field, 64, width, Sign::Unsigned)
    }
}
