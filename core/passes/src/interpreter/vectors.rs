//! Vectors in a running program, and ops that work on them element by element.
//!
//! A vector is the list of its elements in row-major order, and only its type has the shape. Each element can be poison
//! on its own. A scalable dimension has the size that is written, so the machine's `vscale` is 1.

use std::sync::Arc;

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::VectorType;
use isogloss_ir::{AsOp, Attribute, Type, Value, ValueId};

use super::execute::spread_poison;
use super::step::Action;
use super::{Datum, Machine, Outcome, Step, Trap, TrapKind};

/// The most elements that a vector may have in the interpreter.
pub const ELEMENT_LIMIT: usize = 1 << 20;

/// How many elements a value of the type `ty` has. Any type but a vector counts as one.
pub fn element_count(ty: Type) -> Result<usize, Trap> {
    let Some(vector) = ty.get::<VectorType>() else { return Ok(1) };
    match vector.shape().element_count() {
        Some(count) if count <= ELEMENT_LIMIT as u64 => Ok(count as usize),
        _ => Err(Trap::new(TrapKind::Limit, format_args!("passes the limit of {ELEMENT_LIMIT} elements in a vector"))),
    }
}

impl Datum {
    /// The vector with these elements, in row-major order.
    pub fn vector(elements: impl IntoIterator<Item = Datum>) -> Self {
        Self::Vector(elements.into_iter().collect())
    }

    /// The value of a constant that is an integer, a float, or a vector of such.
    pub fn from_constant(constant: &Attribute) -> Result<Self, Trap> {
        let unsupported = || Trap::unsupported("has semantics in the interpreter only for scalars and vectors");
        let Some(elements) = constant.get::<DenseElements>().filter(|it| it.ty().is::<VectorType>()) else {
            return Self::from_attribute(constant).ok_or_else(unsupported);
        };
        element_count(elements.ty())?;
        let numbers: Option<Arc<[Datum]>> = elements.scalars().map(|scalar| Self::from_attribute(&scalar)).collect();
        numbers.map(Self::Vector).ok_or_else(unsupported)
    }

    /// Its elements, given that it has the type `ty`. A scalar is its own only element, and a vector that is poison as a
    /// whole has poison in each element.
    pub fn elements(&self, ty: Type) -> Result<Arc<[Datum]>, Trap> {
        match self {
            Self::Vector(elements) => Ok(elements.clone()),
            other => Ok(std::iter::repeat_n(other.clone(), element_count(ty)?).collect()),
        }
    }
}

impl<'a> Machine<'a> {
    /// The [elements](Datum::elements) of `value`, any of which may be poison.
    pub fn elements(&self, value: Value<'a>) -> Result<Arc<[Datum]>, Trap> {
        self.get(value)?.elements(value.ty())
    }

    /// Runs an op that works element by element, given what it does to scalars.
    ///
    /// If the results of `op` are vectors, `scalar` runs once for each element. Meanwhile each operand that is a vector
    /// holds only that element. Poison in an element affects no other element.
    pub fn elementwise(&mut self, op: impl AsOp<'a>, scalar: impl Fn(&Self) -> Outcome<'a>) -> Outcome<'a> {
        let op = op.op();
        let Some(ty) = op.result_types().next().filter(|ty| ty.is_shaped()) else { return scalar(self) };
        if !ty.is::<VectorType>() {
            return Err(Trap::unsupported("has semantics in the interpreter only for scalars and vectors"));
        }
        let count = element_count(ty)?;
        let mut vectors: Vec<(ValueId, Arc<[Datum]>)> = Vec::new();
        for operand in op.operands().filter(|operand| operand.ty().is::<VectorType>()) {
            let elements = self.elements(operand)?;
            if elements.len() != count {
                return Err(Trap::new(TrapKind::Mismatch, "needs vectors with one number of elements"));
            }
            vectors.push((operand.id(), elements));
        }

        let mut results = vec![Vec::with_capacity(count); op.results().len()];
        let outcome = (0..count).try_for_each(|position| {
            for (operand, elements) in &vectors {
                self.scope.values.insert(*operand, elements[position].clone());
            }
            let step = scalar(self).or_else(|trap| spread_poison(op, trap))?;
            if !matches!(step.action, Action::Finish) || step.values.len() != results.len() {
                return Err(Trap::new(TrapKind::Mismatch, "does not give one element for each of its results"));
            }
            for (result, element) in results.iter_mut().zip(step.values) {
                result.push(element);
            }
            Ok(())
        });
        for (operand, elements) in vectors {
            self.scope.values.insert(operand, Datum::Vector(elements));
        }
        outcome.map(|()| Step::results(results.into_iter().map(Datum::vector)))
    }
}
