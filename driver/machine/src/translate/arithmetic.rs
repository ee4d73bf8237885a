//! The ops that work on scalars, or lane by lane on vectors: arithmetic, comparisons, casts and `select`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Op, Value};
use isogloss_llvm::attributes::ICmpPredicate;
use isogloss_llvm::ops;
use smallvec::SmallVec;

use super::Translator;
use super::values::constant_bits;
use crate::emit::{Emitter, FloatOp, IntegerOp, Parts, Sign};
use crate::shape::{FloatKind, Leaf, Scalar};
use crate::unsupported::{Fallible, refuse};

#[derive(Clone, Copy)]
pub(super) enum Cast {
    Resize(Sign),
    Float,
    ToInteger(Sign),
    ToIntegerSaturating(Sign),
    ToFloat(Sign),
}

fn condition_of(predicate: ICmpPredicate) -> IntCC {
    match predicate {
        ICmpPredicate::Eq => IntCC::Equal,
        ICmpPredicate::Ne => IntCC::NotEqual,
        ICmpPredicate::Slt => IntCC::SignedLessThan,
        ICmpPredicate::Sle => IntCC::SignedLessThanOrEqual,
        ICmpPredicate::Sgt => IntCC::SignedGreaterThan,
        ICmpPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        ICmpPredicate::Ult => IntCC::UnsignedLessThan,
        ICmpPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        ICmpPredicate::Ugt => IntCC::UnsignedGreaterThan,
        _ => IntCC::UnsignedGreaterThanOrEqual,
    }
}

/// The number that all lanes of the constant vector `value` have, if it is small.
fn splat_number(value: Value<'_>) -> Option<u32> {
    let each = value.defined_by::<ops::Constant>()?.value().get::<DenseElements>()?.splat_value()?;
    each.as_i64()?.try_into().ok()
}

impl<'t, 'a> Translator<'t, 'a> {
    /// The width of an integer or a pointer, or of those in a vector.
    pub(super) fn width_of(&self, value: Value<'a>) -> Fallible<u32> {
        match self.leaf_of(value)?.lane {
            Scalar::Integer(width) => Ok(width),
            Scalar::Float(_) => refuse!("it needs integers, not a '{}'", value.ty()),
        }
    }

    /// The kind of a float, or of those in a vector.
    pub(super) fn kind_of(&self, value: Value<'a>) -> Fallible<FloatKind> {
        match self.leaf_of(value)?.lane {
            Scalar::Float(kind) => Ok(kind),
            Scalar::Integer(_) => refuse!("it needs floats, not a '{}'", value.ty()),
        }
    }

    /// `count` lanes of `value`. A scalar stands for itself in each.
    pub(super) fn get_lanes(&mut self, value: Value<'a>, count: usize) -> Fallible<Parts> {
        let (leaf, parts) = (self.leaf_of(value)?, self.get(value)?);
        match leaf.length {
            None => Ok(Parts::from_elem(parts[0], count)),
            Some(length) if length as usize == count => Ok(self.emit.lanes(leaf, &parts)),
            Some(_) => refuse!("its vectors differ in length"),
        }
    }

    /// The parts of the `leaf` that has these `lanes`, which may be of any type so far.
    pub(super) fn checked_join(&mut self, leaf: Leaf, lanes: &[ir::Value]) -> Fallible<Parts> {
        if lanes.len() != leaf.lane_count() || lanes.iter().any(|&lane| self.emit.type_of(lane) != leaf.lane.part()) {
            refuse!("its result does not fit its operands");
        }
        Ok(self.emit.join_lanes(leaf, lanes))
    }

    pub(super) fn set_lanes(&mut self, result: Value<'a>, lanes: &[ir::Value]) -> Fallible<()> {
        let parts = self.checked_join(self.leaf_of(result)?, lanes)?;
        self.set(result, parts)
    }

    /// Defines each lane of `result` as what `compute` makes of that lane of the `operands`.
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        operands: [Value<'a>; N],
        result: Value<'a>,
        compute: impl Fn(&mut Emitter<'t>, [ir::Value; N]) -> Fallible<ir::Value>,
    ) -> Fallible<()> {
        self.each_lane(&operands, result, &|emit, lanes| compute(emit, std::array::from_fn(|index| lanes[index])))
    }

    /// The part of [`Self::lanewise`] that is compiled only once.
    fn each_lane(
        &mut self,
        operands: &[Value<'a>],
        result: Value<'a>,
        compute: &dyn Fn(&mut Emitter<'t>, &[ir::Value]) -> Fallible<ir::Value>,
    ) -> Fallible<()> {
        let count = self.leaf_of(result)?.lane_count();
        let mut by_operand: SmallVec<[Parts; 3]> = SmallVec::new();
        for &operand in operands {
            by_operand.push(self.get_lanes(operand, count)?);
        }
        let mut lanes = Parts::new();
        for index in 0..count {
            let inputs: Parts = by_operand.iter().map(|lanes| lanes[index]).collect();
            lanes.push(compute(&mut self.emit, &inputs)?);
        }
        self.set_lanes(result, &lanes)
    }

    /// Defines `result` chunk by chunk, if all `operands` are such chunks and `compute` has an instruction for them.
    pub(super) fn chunkwise(
        &mut self,
        operands: &[Value<'a>],
        result: Value<'a>,
        compute: &dyn Fn(&mut Emitter<'t>, &[ir::Value]) -> Option<ir::Value>,
    ) -> Fallible<bool> {
        let leaf = self.leaf_of(result)?;
        let is_half = matches!(leaf.lane, Scalar::Float(kind) if kind.is_half());
        if leaf.chunk().is_none() || is_half || operands.iter().any(|operand| operand.ty() != result.ty()) {
            return Ok(false);
        }
        let by_operand: Vec<Parts> = operands.iter().map(|&operand| self.get(operand)).collect::<Fallible<_>>()?;
        let mut chunks = Parts::new();
        for index in 0..leaf.part_count() {
            let inputs: Parts = by_operand.iter().map(|chunks| chunks[index]).collect();
            let Some(chunk) = compute(&mut self.emit, &inputs) else { return Ok(false) };
            chunks.push(chunk);
        }
        self.set(result, chunks).map(|()| true)
    }

    pub(super) fn integer_op(&mut self, op: Op<'a>, kind: IntegerOp) -> Fallible<()> {
        let (operands, result) = ([op.operand(0), op.operand(1)], op.result(0));
        let leaf = self.leaf_of(result)?;
        if leaf.chunk().is_some() {
            let amount = splat_number(operands[1]);
            let on_chunks = |emit: &mut Emitter<'t>, chunks: &[ir::Value]| {
                emit.chunk_op(kind, chunks[0], chunks[1]).or_else(|| emit.shift_chunk(kind, chunks[0], amount?))
            };
            if self.chunkwise(&operands, result, &on_chunks)? {
                return Ok(());
            }
        }
        let width = leaf.lane.width();
        // That is how a program takes the high half of a product, or joins two words.
        let wide_shift =
            || constant_bits(operands[1]).filter(|&amount| amount < width.into()).map(|amount| amount as u32);
        match (kind, if width > 64 { wide_shift() } else { None }) {
            (IntegerOp::ShiftRight(Sign::Unsigned), Some(amount)) => {
                self.lanewise([operands[0]], result, |emit, [value]| Ok(emit.shift_right_by(value, amount)))
            }
            (IntegerOp::ShiftLeft, Some(amount)) => self.lanewise([operands[0]], result, |emit, [value]| {
                let shifted = emit.shift_left_by(value, amount);
                Ok(emit.wrap(shifted, width))
            }),
            _ => self.lanewise(operands, result, |emit, [lhs, rhs]| emit.integer_op(kind, width, lhs, rhs)),
        }
    }

    pub(super) fn float_op(&mut self, op: Op<'a>, operation: FloatOp) -> Fallible<()> {
        let (operands, result) = ([op.operand(0), op.operand(1)], op.result(0));
        if self
            .chunkwise(&operands, result, &|emit, chunks| Some(emit.native_float_op(operation, chunks[0], chunks[1])))?
        {
            return Ok(());
        }
        let kind = self.kind_of(result)?;
        self.lanewise(operands, result, |emit, [lhs, rhs]| emit.float_op(operation, kind, lhs, rhs))
    }

    pub(super) fn remainder(&mut self, op: ops::FRem<'a>) -> Fallible<()> {
        let kind = self.kind_of(op.result())?;
        self.lanewise([op.lhs(), op.rhs()], op.result(), |emit, operands| emit.math("fmod", kind, &operands))
    }

    pub(super) fn negate(&mut self, op: ops::FNeg<'a>) -> Fallible<()> {
        if self.chunkwise(&[op.value()], op.result(), &|emit, chunks| Some(emit.ins().fneg(chunks[0])))? {
            return Ok(());
        }
        let kind = self.kind_of(op.result())?;
        self.lanewise([op.value()], op.result(), |emit, [value]| Ok(emit.negate(kind, value)))
    }

    pub(super) fn compare_integers(&mut self, op: ops::ICmp<'a>) -> Fallible<()> {
        let (condition, width) = (condition_of(op.predicate()), self.width_of(op.lhs())?);
        self.lanewise(
            [op.lhs(), op.rhs()],
            op.result(),
            |emit, [lhs, rhs]| Ok(emit.compare(condition, width, lhs, rhs)),
        )
    }

    pub(super) fn compare_floats(&mut self, op: ops::FCmp<'a>) -> Fallible<()> {
        let (test, kind) = (op.predicate(), self.kind_of(op.lhs())?);
        self.lanewise([op.lhs(), op.rhs()], op.result(), |emit, [lhs, rhs]| emit.compare_floats(test, kind, lhs, rhs))
    }

    pub(super) fn select(&mut self, op: ops::Select<'a>) -> Fallible<()> {
        if self.leaf_of(op.condition())?.length.is_some() {
            let operands = [op.condition(), op.true_value(), op.false_value()];
            return self.lanewise(operands, op.result(), |emit, [test, yes, no]| Ok(emit.ins().select(test, yes, no)));
        }
        let test = self.get_scalar(op.condition())?;
        let (if_true, if_false) = (self.get(op.true_value())?, self.get(op.false_value())?);
        let chosen = if_true.into_iter().zip(if_false).map(|(yes, no)| self.emit.ins().select(test, yes, no)).collect();
        self.set(op.result(), chosen)
    }

    pub(super) fn cast(&mut self, op: Op<'a>, cast: Cast) -> Fallible<()> {
        self.convert(op.operand(0), op.result(0), cast)
    }

    pub(super) fn convert(&mut self, value: Value<'a>, result: Value<'a>, cast: Cast) -> Fallible<()> {
        use Scalar::{Float, Integer};
        let (from, to) = (self.leaf_of(value)?.lane, self.leaf_of(result)?.lane);
        self.lanewise([value], result, |emit, [lane]| match (cast, from, to) {
            (Cast::Resize(sign), Integer(from), Integer(to)) => Ok(emit.resize(lane, from, to, sign)),
            (Cast::Float, Float(from), Float(to)) => emit.convert_float(lane, from, to),
            (Cast::ToInteger(sign), Float(from), Integer(to)) => emit.float_to_integer(lane, from, to, sign),
            (Cast::ToIntegerSaturating(sign), Float(from), Integer(to)) => {
                emit.float_to_integer_saturating(lane, from, to, sign)
            }
            (Cast::ToFloat(sign), Integer(from), Float(to)) => emit.integer_to_float(lane, from, sign, to),
            _ => refuse!("it cannot make a '{}' of a '{}'", result.ty(), value.ty()),
        })
    }

    pub(super) fn bitcast(&mut self, op: ops::Bitcast<'a>) -> Fallible<()> {
        let (from, to, parts) = (self.leaf_of(op.value())?, self.leaf_of(op.result())?, self.get(op.value())?);
        let cast = self.emit.bitcast(from, &parts, to)?;
        self.set(op.result(), cast)
    }
}
