//! Expanding reductions, contractions and outer products.
//!
//! If the result is a scalar, all terms are computed as one vector for a `vector.reduction`. Otherwise each step along the
//! reduced dimensions computes one term for every element of the result, from shuffles of the factors, and combines those into
//! the accumulator. Either way, each element combines its terms in the order in which the interpreter does.

use isogloss_arith::attributes::FastMathFlags;
use isogloss_arith::ops as arith;
use isogloss_ir::{Attribute, Builder, Op, ShortList, Sign, Type, Value, ValueId};
use isogloss_passes::conversion::{Converted, Refusal};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::Rewrite;

use super::build::{combine, flatten, pick, reshape};
use super::{require_listable, require_listable_or_flat, require_signless, require_unmasked};
use crate::attributes::CombiningKind;
use crate::ops::{Broadcast, Fma, Mask, Reduction};
use crate::semantics::{Accumulation, Window, neutral};
use crate::types::rank;

/// The most terms that one op may have.
const TERM_LIMIT: usize = 1 << 20;

pub(super) fn expand_unmasked(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    require_unmasked(op, converted)?;
    expand(op, None, converted)
}

pub(super) fn expand_masked(op: Mask<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    expand(op.masked_op()?, Some(op.mask()), converted)
}

/// A value, and its element for each point of the iteration space.
struct Input {
    value: ValueId,
    window: Window,
}

/// An [`Accumulation`] that does not borrow the IR.
struct Plan {
    kind: CombiningKind,
    factors: Vec<Input>,
    mask: Option<Input>,
    acc: Option<ValueId>,
    kept: ShortList<usize>,
    reduced: ShortList<usize>,
    is_fused: bool,
    fastmath: FastMathFlags,
    result: Type,
    /// The least and the greatest `index` depend on the integer type that it becomes.
    lowered_element: Type,
}

fn expand(op: Op<'_>, mask: Option<Value<'_>>, converted: &Converted<'_>) -> Option<Rewrite> {
    let accumulation = converted.accept(Accumulation::of(op)?.map_err(|why| Refusal::new(format_args!("it {why}"))))?;
    let result = accumulation.result_type();
    require_signless(op, converted)?;
    if accumulation.point_count() > TERM_LIMIT {
        return converted.refuse(format_args!("it is past the limit of {TERM_LIMIT} terms"));
    }
    // A scalable vector cannot be shuffled, but one that is reduced as it is need not be.
    let first = op.operand(0).ty();
    if rank(first) == 1 && !result.is_shaped() && accumulation.factors.iter().all(|it| it.value.ty() == first) {
        require_listable_or_flat(op, converted)?;
    } else {
        op.operand_types().chain([result]).try_for_each(|ty| require_listable(ty, converted))?;
    }

    let plan = Plan {
        kind: accumulation.kind,
        mask: mask.map(|mask| Input { value: mask.id(), window: Window::whole(mask.ty()) }),
        acc: accumulation.acc.map(Value::id),
        reduced: accumulation.reduced(),
        is_fused: accumulation.is_fused,
        fastmath: op.cast::<Reduction>().map_or(FastMathFlags::NONE, Reduction::fastmath),
        result,
        lowered_element: converted.ty(result.element_or_self())?,
        kept: accumulation.kept,
        factors: accumulation.factors.into_iter().map(|it| Input { value: it.value.id(), window: it.window }).collect(),
    };
    Rewrite::replace(move |b| plan.build(b))
}

impl Plan {
    fn build(mut self, b: &mut Builder<'_>) -> ValueId {
        for factor in &mut self.factors {
            let flat = flatten(b, factor.value);
            factor.value = extend(b, flat, self.result.element_or_self());
        }
        if let Some(mask) = &mut self.mask {
            mask.value = flatten(b, mask.value);
        }
        if self.result.is_shaped() { self.accumulate_vector(b) } else { self.reduce_to_scalar(b) }
    }

    fn reduce_to_scalar(&self, b: &mut Builder<'_>) -> ValueId {
        let factors: Vec<ValueId> = self.factors.iter().map(|it| pick(b, it.value, &it.window)).collect();
        let mut terms = product(b, &factors);
        if let Some(mask) = &self.mask {
            let neutral = match neutral(self.kind, self.lowered_element) {
                Datum::Integer(bits) => {
                    let width = self.result.bit_width().unwrap_or(bits.width());
                    Attribute::from_bits(self.result, bits.resize(width, Sign::Signed))
                }
                float => float.as_float().expect("a number is an integer or a float").into(),
            };
            let (neutral, ty) = (arith::Constant::build(b, neutral), b.value(terms).ty());
            let neutrals = Broadcast::build(b, neutral, ty);
            terms = arith::Select::build(b, mask.value, terms, neutrals);
        }
        Reduction::builder(self.kind, terms, self.acc).fastmath(self.fastmath).build(b).result()
    }

    fn accumulate_vector(&self, b: &mut Builder<'_>) -> ValueId {
        let mut total = self.acc.map(|acc| flatten(b, acc));
        for step in 0..self.factors[0].window.select(self.reduced.iter().copied()).count() {
            let factors: Vec<ValueId> = self.factors.iter().map(|factor| self.at_step(b, factor, step)).collect();
            // Without an accumulator there is one step, and what is masked off may be anything.
            let Some(old) = total else {
                total = Some(product(b, &factors));
                continue;
            };
            let mut new = if self.is_fused {
                Fma::build(b, factors[0], factors[1], old)
            } else {
                let term = product(b, &factors);
                combine(b, self.kind, old, term)
            };
            if let Some(mask) = &self.mask {
                let mask = self.at_step(b, mask, step);
                new = arith::Select::build(b, mask, new, old);
            }
            total = Some(new);
        }
        reshape(b, total.expect("there is at least one step"), self.result)
    }

    /// The element of `input` for each element of the result, at one step along the reduced dimensions.
    fn at_step(&self, b: &mut Builder<'_>, input: &Input, step: usize) -> ValueId {
        let offset = input.window.select(self.reduced.iter().copied()).position(step);
        pick(b, input.value, &Window { offset, ..input.window.select(self.kept.iter().copied()) })
    }
}

fn product(b: &mut Builder<'_>, factors: &[ValueId]) -> ValueId {
    if let [lhs, rhs] = *factors { combine(b, CombiningKind::Mul, lhs, rhs) } else { factors[0] }
}

/// `vector` with elements of the type `element`, which is at least as wide as its own.
fn extend(b: &mut Builder<'_>, vector: ValueId, element: Type) -> ValueId {
    let ty = b.value(vector).ty();
    let wide = ty.with_element(element).expect("a number can be an element");
    match element.is_float() {
        _ if wide == ty => vector,
        true => arith::ExtF::build(b, vector, wide),
        false => arith::ExtSI::build(b, vector, wide),
    }
}
