//! The ops that run through an iteration space, and combine one term for each point of it into an element of their result.

use std::sync::Arc;

use isogloss_ir::{Float, Op, ShortList, Sign, Type, Value};
use isogloss_passes::interpreter::{Datum, Trap, TrapKind, element_count};

use super::{Window, can_fuse, combine, fused_multiply_add, neutral};
use crate::attributes::CombiningKind;
use crate::ops::{Contract, MultiReduction, OuterProduct, Reduction};
use crate::types::{rank, size, sizes};

/// The most points that an iteration space may have.
const POINT_LIMIT: u64 = 1 << 24;

/// An operand, and its element for each point of the iteration space.
#[derive(Clone, Debug)]
pub(crate) struct Factor<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) window: Window,
}

/// A reduction, a contraction or an outer product. Its mask, if it has one, has an element for each point.
#[derive(Clone, Debug)]
pub(crate) struct Accumulation<'a> {
    op: Op<'a>,
    pub(crate) kind: CombiningKind,
    /// One or two. A term is their product.
    pub(crate) factors: Vec<Factor<'a>>,
    /// For each dimension of the result, the dimension of the iteration space that it runs along.
    pub(crate) kept: ShortList<usize>,
    pub(crate) acc: Option<Value<'a>>,
    /// Whether a product of floats and its sum are rounded together.
    pub(crate) is_fused: bool,
    sizes: ShortList<i64>,
}

impl<'a> Accumulation<'a> {
    /// What `op` computes. It is `None` for any other op, and an error for one that is too large or has no meaning.
    pub(crate) fn of(op: Op<'a>) -> Option<Result<Self, Trap>> {
        let all = |value: Value<'_>| (0..rank(value.ty())).collect::<ShortList<usize>>();
        let none = ShortList::default();
        Some(if let Some(it) = op.cast::<Reduction>() {
            Self::new(op, it.kind(), sizes(it.vector().ty()), &[all(it.vector())], none, it.acc())
        } else if let Some(it) = op.cast::<MultiReduction>() {
            Self::new(op, it.kind(), sizes(it.source().ty()), &[all(it.source())], it.kept_dimensions(), Some(it.acc()))
        } else if let Some(it) = op.cast::<OuterProduct>() {
            let factors = [all(it.lhs()), (1..rank(it.result().ty())).collect()];
            Self::new(op, it.kind(), sizes(it.result().ty()), &factors, all(it.result()), it.acc())
        } else {
            let it = op.cast::<Contract>()?;
            let space = it.iteration_shape().iter().copied().map(size).collect();
            Self::new(
                op,
                it.kind(),
                space,
                &[it.iterators_of(0), it.iterators_of(1)],
                it.iterators_of(2),
                Some(it.acc()),
            )
        })
    }

    /// `factors` has, for each of the first operands, the dimensions of the iteration space that it runs along.
    fn new(
        op: Op<'a>,
        kind: CombiningKind,
        sizes: ShortList<i64>,
        factors: &[ShortList<usize>],
        kept: ShortList<usize>,
        acc: Option<Value<'a>>,
    ) -> Result<Self, Trap> {
        if sizes.iter().fold(1u64, |points, &size| points.saturating_mul(size as u64)) > POINT_LIMIT {
            return Err(Trap::new(TrapKind::Limit, format_args!("passes the limit of {POINT_LIMIT} terms")));
        }
        let (from, to) = (op.operand(0).ty().element_or_self(), op.result(0).ty().element_or_self());
        if !kind.applies_to(to) || !extends_to(from, to) {
            return Err(Trap::unsupported(format_args!(
                "cannot accumulate '{from}' in '{to}' by `{}`",
                kind.keyword()
            )));
        }
        let factor = |(value, along): (Value<'a>, &ShortList<usize>)| Factor {
            value,
            window: Window::spread(value.ty(), &sizes, along),
        };
        let factors = op.operands().zip(factors).map(factor).collect();
        let is_fused = op.is::<OuterProduct>() && kind == CombiningKind::Add && can_fuse(to);
        Ok(Self { op, kind, factors, kept, acc, is_fused, sizes })
    }

    pub(crate) fn result_type(&self) -> Type {
        self.op.result(0).ty()
    }

    /// The dimensions of the iteration space that the result does not keep.
    pub(crate) fn reduced(&self) -> ShortList<usize> {
        (0..self.sizes.len()).filter(|dimension| !self.kept.contains(dimension)).collect()
    }

    pub(crate) fn point_count(&self) -> usize {
        self.factors[0].window.count()
    }

    /// Computes the elements of the result, point by point in row-major order.
    pub(crate) fn evaluate(
        &self,
        mask: Option<Value<'a>>,
        elements_of: &dyn Fn(Value<'a>) -> Result<Arc<[Datum]>, Trap>,
    ) -> Result<Vec<Datum>, Trap> {
        let element = self.result_type().element_or_self();
        let factors = self.factors.iter().map(|factor| elements_of(factor.value)).collect::<Result<Vec<_>, _>>()?;
        let mask = mask.map(elements_of).transpose()?;
        // Only an outer product starts with nothing, and then has at most one term for each element.
        let mut totals: Vec<Option<Datum>> = match self.acc {
            Some(acc) => elements_of(acc)?.iter().cloned().map(Some).collect(),
            None if factors.len() == 2 => vec![None; element_count(self.result_type())?],
            None if self.kind == CombiningKind::Add && element.is_float() => vec![Some(positive_zero(element))],
            None => vec![Some(neutral(self.kind, element))],
        };
        let target = Window::spread(self.result_type(), &self.sizes, &self.kept);
        for point in 0..self.point_count() {
            let total = &mut totals[target.position(point)];
            match mask.as_ref().map(|mask| &mask[point]) {
                Some(Datum::Integer(bit)) if bit.is_zero() => continue,
                Some(poison @ Datum::Poison(_)) => {
                    *total = Some(poison.clone());
                    continue;
                }
                _ => {}
            }
            let factor = |number: usize| extend(&factors[number][self.factors[number].window.position(point)], element);
            let term = || match factors.len() {
                1 => factor(0),
                _ => combine(CombiningKind::Mul, &factor(0), &factor(1)),
            };
            *total = Some(match total {
                Some(total) if self.is_fused => fused_multiply_add(&factor(0), &factor(1), total),
                Some(total) => combine(self.kind, total, &term()),
                None => term(),
            });
        }
        Ok(totals.into_iter().map(|total| total.unwrap_or(Datum::Poison(self.op.id()))).collect())
    }
}

fn positive_zero(ty: Type) -> Datum {
    Float::from_bits(ty.float_format().expect("it is a float"), 0).into()
}

/// Whether `to` is `from`, or a wider type of the same class.
fn extends_to(from: Type, to: Type) -> bool {
    let is_same_class = (from.is_float() && to.is_float()) || (from.is_integer() && to.is_integer());
    from == to || (is_same_class && from.bit_width() < to.bit_width())
}

fn extend(number: &Datum, ty: Type) -> Datum {
    match (number, ty.float_format(), ty.bit_width()) {
        (Datum::Float(float), Some(format), _) if float.format() != format => float.convert(format).into(),
        (Datum::Integer(integer), _, Some(width)) => integer.resize(width, Sign::Signed).into(),
        _ => number.clone(),
    }
}
