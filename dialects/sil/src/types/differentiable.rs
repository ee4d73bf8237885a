//! The types of automatic differentiation.
//!
//! A value of a differentiable function type bundles a function with its derivatives, and a linear one with its
//! transpose. The type is that of the function, with a word such as `differentiable(reverse)` among its attributes, and
//! with `noDerivative` on the parameters and results that are left out.

use isogloss_ir::{Identifier, enumeration};

use super::{Convention, FunctionType, Representation, Slot, unknown};

const NO_DERIVATIVE: &str = "noDerivative";

/// Which derivatives a function has.
#[enumeration("sil.differentiability")]
#[non_exhaustive]
pub enum Differentiability {
    /// Those of forward mode.
    Forward,
    /// Those of reverse mode.
    Reverse,
    /// Both.
    Normal,
    /// It is a linear map, which has a transpose.
    Linear,
}

impl Differentiability {
    const ALL: [Self; 4] = [Self::Forward, Self::Reverse, Self::Normal, Self::Linear];

    /// Swift's attribute for it, without the `@`.
    fn attribute(self) -> &'static str {
        match self {
            Self::Forward => "differentiable(_forward)",
            Self::Reverse => "differentiable(reverse)",
            Self::Normal => "differentiable",
            Self::Linear => "differentiable(_linear)",
        }
    }

    fn of_attribute(word: Identifier) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.attribute() == word.as_str())
    }
}

/// Marks the slots whose positions are not among `indices`, which are in rising order.
fn leave_out_others(slots: &mut [Slot], indices: &[i64]) {
    for (position, slot) in (0..).zip(slots) {
        if indices.binary_search(&position).is_err() {
            slot.attributes.insert(0, Identifier::new(NO_DERIVATIVE));
        }
    }
}

impl FunctionType {
    /// Which derivatives a value of it carries, if any.
    pub fn differentiability(&self) -> Option<Differentiability> {
        self.attributes().find_map(Differentiability::of_attribute)
    }

    /// Makes it differentiable at the `parameters` and `results` with these positions, which are in rising order.
    #[must_use]
    pub fn with_differentiability(self, kind: Differentiability, parameters: &[i64], results: &[i64]) -> Self {
        let mut function = self.without_differentiability();
        function.attributes.insert(0, Identifier::new(kind.attribute()));
        leave_out_others(&mut function.parameters, parameters);
        leave_out_others(&mut function.results, results);
        function
    }

    /// The type of the original function in a differentiable or linear one.
    #[must_use]
    pub fn without_differentiability(mut self) -> Self {
        self.attributes.retain(|&word| Differentiability::of_attribute(word).is_none());
        for slot in self.slots_mut() {
            slot.attributes.retain(|word| word.as_str() != NO_DERIVATIVE);
        }
        self
    }

    /// The type of a derivative: that of the function, with a linear map as one more result. The type of that map
    /// depends on conformances, so it is unknown.
    ///
    /// It is `None` for a generic function, whose derivative may bind some of the generic parameters.
    pub(crate) fn derivative(&self) -> Option<Self> {
        if self.generics.count() > 0 {
            return None;
        }
        let mut derivative = self.clone().without_differentiability();
        derivative.results.push(Convention::Owned.of(unknown()));
        if derivative.representation == Representation::C {
            derivative.representation = Representation::Thin;
        }
        Some(derivative)
    }
}
