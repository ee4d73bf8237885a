//! Tracks the low and high half of a value separately.
//!
//! Compilers copy two adjacent fields with one wide load and store, and unpack them with shifts and conversions. If one
//! field is divergent, the other should stay uniform. So the fact of a whole value remembers the facts of its halves,
//! and the instructions that only move halves around pass those on.

use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use crate::attributes::Argument;
use crate::ops::Instruction;
use crate::types::{Class, Scalar};

/// Maps the fact of a whole to those of its `[low, high]` halves and back, so that splitting a value and joining it
/// again gives the same fact. Each key includes the size of the whole in bytes.
#[derive(Default)]
pub(super) struct Halves {
    of_whole: FxHashMap<(Fact, i64), [Fact; 2]>,
    wholes: FxHashMap<([Fact; 2], i64), Fact>,
}

impl Halves {
    /// The fact of the value of `size` bytes that is made of `halves`.
    pub(super) fn join(&mut self, graph: &mut Divergence, halves: [Fact; 2], size: i64) -> Fact {
        let whole = *self.wholes.entry((halves, size)).or_insert_with(|| graph.any(halves));
        self.of_whole.insert((whole, size), halves);
        whole
    }

    /// The facts of the halves of a value of `size` bytes. If they are not known, each depends on the whole.
    pub(super) fn split(&mut self, graph: &mut Divergence, whole: Fact, size: i64) -> [Fact; 2] {
        let halves = *self.of_whole.entry((whole, size)).or_insert_with(|| [graph.any([whole]), graph.any([whole])]);
        self.wholes.insert((halves, size), whole);
        halves
    }

    /// The fact of the result at `position`, if `op` packs or unpacks the halves of a 64-bit value. `inputs` are the
    /// facts of its sources, and `zero` is the fact of the constant 0.
    pub(super) fn result(
        &mut self,
        graph: &mut Divergence,
        op: Instruction<'_>,
        position: usize,
        inputs: &[Fact],
        zero: Fact,
    ) -> Option<Fact> {
        use Argument::{Integer, Read, Vector, Write};
        let is_bits = |ty: Scalar| matches!(ty.class(), Class::Bits | Class::Integer);
        if !op.modifiers().types().all(is_bits) || op.modifiers().has("sat") || op.modifiers().vector().is_some() {
            return None;
        }
        let result_type = op.modifiers().types().next()?;
        let operand_type = op.modifiers().types().last()?;
        // The halves of the source at `position`, if they are tracked.
        let known = |position: usize| self.of_whole.get(&(*inputs.get(position)?, 8)).copied();
        let halves = match (op.opcode().name(), op.arguments().as_slice(), result_type.width(), operand_type.width()) {
            ("mov", [Write, Vector(from)], 64, _) if from[..] == [Read, Read] => [inputs[0], inputs[1]],
            ("mov", [Vector(to), Read], 64, _) if to.len() == 2 => {
                let half = (0..2).filter(|&half| to[half] == Write).nth(position)?;
                return Some(known(0)?[half]);
            }
            ("cvt", [Write, Read], 32, 64) => return Some(known(0)?[0]),
            ("cvt", [Write, Read], 64, 32) if operand_type == Scalar::U32 => {
                let is_narrow = Scalar::of(op.operand(0).ty()).is_some_and(|register| register.width() == 32);
                [if is_narrow { inputs[0] } else { known(0)?[0] }, zero]
            }
            ("shl", [Write, Read, Integer(32)], 64, _) => [zero, known(0)?[0]],
            ("shr", [Write, Read, Integer(32)], 64, _) if operand_type != Scalar::S64 => [known(0)?[1], zero],
            ("and", [Write, Read, Integer(0xffff_ffff)], 64, _) => [known(0)?[0], zero],
            ("bfi", [Write, Read, Read, Integer(32), Integer(32)], 64, _) => [known(1)?[0], known(0)?[0]],
            // An `or` packs two halves if each operand is zero where the other is not.
            ("or", [Write, Read, Read], 64, _) => match (known(0)?, known(1)?) {
                ([low, first], [second, high]) | ([first, high], [low, second]) if first == zero && second == zero => {
                    [low, high]
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(self.join(graph, halves, 8))
    }
}
