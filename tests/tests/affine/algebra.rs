//! Each operation on expressions and maps agrees with evaluation.

use isogloss::affine::{AffineExpr, AffineMap, AffineOperator, Constraint, EvaluationError, IntegerSet, Variable};
use isogloss_tests::programs::seeds;
use isogloss_tests::random::Random;

const DIMENSIONS: usize = 3;
const SYMBOLS: usize = 2;

/// An expression as it is written, which nothing simplifies.
enum Tree {
    Number(i64),
    Input(usize),
    Binary(AffineOperator, Box<Tree>, Box<Tree>),
}

fn number(random: &mut Random, magnitude: usize) -> i64 {
    random.below(2 * magnitude + 1) as i64 - magnitude as i64
}

impl Tree {
    fn random(random: &mut Random, depth: usize) -> Self {
        use AffineOperator::*;
        if depth == 0 || random.one_in(6) {
            return if random.one_in(4) {
                Self::Number(number(random, 12))
            } else {
                Self::Input(random.below(DIMENSIONS + SYMBOLS))
            };
        }
        let operator = *random.pick(&[Add, Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv]);
        let rhs = match operator {
            Add => Self::random(random, depth - 1),
            _ if random.one_in(8) => Self::Input(DIMENSIONS + random.below(SYMBOLS)),
            _ => Self::Number(*random.pick(&[1, 2, 2, 3, 4, 4, 6, 8, -1, -2, -4])),
        };
        Self::Binary(operator, Box::new(Self::random(random, depth - 1)), Box::new(rhs))
    }

    fn build(&self) -> AffineExpr {
        match *self {
            Self::Number(value) => value.into(),
            Self::Input(position) if position < DIMENSIONS => AffineExpr::dimension(position),
            Self::Input(position) => AffineExpr::symbol(position - DIMENSIONS),
            Self::Binary(operator, ref lhs, ref rhs) => lhs.build().apply(operator, rhs.build()),
        }
    }

    /// The value, by way of floats, which hold these small numbers exactly.
    fn value(&self, inputs: &[i64]) -> Option<i64> {
        let (operator, lhs, rhs) = match self {
            Self::Number(value) => return Some(*value),
            Self::Input(position) => return Some(inputs[*position]),
            Self::Binary(operator, lhs, rhs) => (operator, lhs.value(inputs)?, rhs.value(inputs)?),
        };
        let quotient = lhs as f64 / rhs as f64;
        match operator {
            AffineOperator::Add => Some(lhs + rhs),
            AffineOperator::Mul => Some(lhs * rhs),
            AffineOperator::Mod => (rhs > 0).then(|| lhs - quotient.floor() as i64 * rhs),
            AffineOperator::FloorDiv => (rhs != 0).then(|| quotient.floor() as i64),
            _ => (rhs != 0).then(|| quotient.ceil() as i64),
        }
    }
}

fn point(random: &mut Random, length: usize) -> Vec<i64> {
    (0..length).map(|_| number(random, 20)).collect()
}

fn random_map(random: &mut Random, results: usize) -> AffineMap {
    AffineMap::new(DIMENSIONS, SYMBOLS, (0..results).map(|_| Tree::random(random, 3).build()).collect::<Vec<_>>())
}

#[test]
fn building_flattening_and_simplifying_keep_the_value() {
    let mut shortened = 0;
    for seed in seeds(3000) {
        let random = &mut Random::new(seed);
        let tree = Tree::random(random, 5);
        let built = tree.build();
        let simplified = built.simplify();
        shortened += usize::from(simplified.size() < built.size());
        let forms = [built.flatten().unwrap().to_expression(), simplified, built];
        for _ in 0..6 {
            let inputs = point(random, DIMENSIONS + SYMBOLS);
            let Some(wanted) = tree.value(&inputs) else { continue };
            for form in &forms {
                let (dimensions, symbols) = inputs.split_at(DIMENSIONS);
                assert_eq!(form.evaluate(dimensions, symbols), Ok(wanted), "seed {seed}: {form} at {inputs:?}");
            }
        }
    }
    assert!(shortened > 100, "only {shortened} expressions became shorter");
}

#[test]
fn simplifying_cancels_what_the_local_rules_cannot() {
    let [x, y] = [0, 1].map(AffineExpr::dimension);
    let sum = || x.clone() + &y;
    for (expression, wanted) in [
        (sum() * 2 - &x - y.clone() * 2, "d0"),
        (x.clone().modulo(8) + &y + x.clone().floor_div(8) * 8, "d0 + d1"),
        ((x.clone() * 8 + &y).ceil_div(4), "d0 * 2 + d1 ceildiv 4"),
        ((x.clone() * 6 + y.clone() * 4).floor_div(8), "(d0 * 3 + d1 * 2) floordiv 4"),
        (((sum() + 1) * 4 + &x).modulo(4), "d0 mod 4"),
    ] {
        assert_eq!(expression.simplify().to_string(), wanted);
    }
}

#[test]
fn a_coefficient_that_does_not_fit_is_never_wrapped() {
    let x = AffineExpr::dimension(0);
    let huge = (x.clone() * (1 << 62) * 4).floor_div(1 << 61);
    assert!(huge.flatten().is_none());
    assert_eq!(huge.simplify().evaluate(&[3], &[]), Ok(24));
    assert_eq!((x.clone() + i64::MAX + 1).evaluate(&[-5], &[]), Ok(i64::MAX - 4));
    assert_eq!((x.clone() + 1).evaluate(&[i64::MAX], &[]), Err(EvaluationError::Overflow));
    assert_eq!(x.clone().floor_div(-1).evaluate(&[i64::MIN], &[]), Err(EvaluationError::Overflow));
    assert_eq!(x.clone().ceil_div(0).evaluate(&[1], &[]), Err(EvaluationError::DivisionByZero));
    assert_eq!(x.clone().modulo(-2).evaluate(&[1], &[]), Err(EvaluationError::ModulusNotPositive));
    assert_eq!(x.evaluate(&[], &[]), Err(EvaluationError::Unknown(Variable::Dimension(0))));
}

#[test]
fn a_deep_expression_needs_no_deep_stack() {
    let sum = (1..1900).fold(AffineExpr::dimension(0), |sum, position| sum + AffineExpr::dimension(position));
    assert_eq!(sum.shifted(1, 0).evaluate(&[1; 1901], &[]), Ok(1900));
    assert_eq!(sum.variables().count(), 1900);
}

#[test]
fn maps_that_are_made_from_others_have_the_values_that_they_should() {
    for seed in seeds(500) {
        let random = &mut Random::new(seed);
        let (outer, inner) = (random_map(random, 2), random_map(random, DIMENSIONS));
        let (dimensions, outer_symbols, inner_symbols) =
            (point(random, DIMENSIONS), point(random, SYMBOLS), point(random, SYMBOLS));
        let inputs = [&dimensions[..], &inner_symbols].concat();
        let all_inputs = [&dimensions[..], &outer_symbols, &inner_symbols].concat();
        let Ok(middle) = inner.evaluate(&inputs) else { continue };

        if let Ok(wanted) = outer.evaluate(&[&middle[..], &outer_symbols].concat()) {
            assert_eq!(outer.compose(&inner).unwrap().evaluate(&all_inputs), Ok(wanted), "seed {seed}");
        }
        if let Ok(first) = outer.evaluate(&all_inputs[..DIMENSIONS + SYMBOLS]) {
            let both = AffineMap::concatenate([&outer, &inner]);
            assert_eq!(both.evaluate(&all_inputs), Ok([first, middle.clone()].concat()), "seed {seed}");
        }
        let known: Vec<_> = inputs.iter().map(|&input| random.one_in(2).then_some(input)).collect();
        let others: Vec<_> =
            inputs.iter().zip(&known).map(|(&input, known)| if known.is_some() { 77 } else { input }).collect();
        assert_eq!(inner.with_constants(&known).evaluate(&others).as_ref(), Ok(&middle), "seed {seed}");

        let is_used = inner.used_inputs();
        let used: Vec<_> =
            inputs.iter().zip(&is_used).filter(|(_, is_used)| **is_used).map(|(&input, _)| input).collect();
        let smaller = inner.retain_inputs(|variable| is_used[variable.input_position(DIMENSIONS)]);
        assert_eq!((smaller.input_count(), smaller.evaluate(&used)), (used.len(), Ok(middle)), "seed {seed}");
    }
    assert!(AffineMap::identity(2).compose(&AffineMap::identity(3)).is_none());
}

#[test]
fn a_permutation_and_its_inverse_undo_each_other() {
    for seed in seeds(100) {
        let random = &mut Random::new(seed);
        let mut order: Vec<usize> = Vec::new();
        for position in 0..1 + random.below(6) {
            order.insert(random.below(position + 1), position);
        }
        let map = AffineMap::permutation(&order).unwrap();
        let inverse = map.inverse_permutation().unwrap();
        assert!(map.compose(&inverse).unwrap().is_identity() && inverse.compose(&map).unwrap().is_identity());
        let items = point(random, order.len());
        assert_eq!(map.permute(&items), map.evaluate(&items).ok());

        let projected = map.select_results(1..order.len());
        assert!(projected.is_projected_permutation() && !projected.is_permutation());
        assert!(projected.inverse_permutation().is_none() && projected.without_unused_dimensions().is_permutation());
        let mut recovered = items.clone();
        recovered[order[0]] = 0;
        assert_eq!(projected.inverse_with_broadcasts().evaluate(&projected.evaluate(&items).unwrap()), Ok(recovered));
    }
    assert!(AffineMap::permutation(&[0, 0]).is_none() && AffineMap::permutation(&[0, 2]).is_none());
}

#[test]
fn a_minor_identity_may_broadcast() {
    let map = |results: [Option<usize>; 2]| {
        AffineMap::new(3, 0, results.map(|at| at.map_or(0.into(), AffineExpr::dimension)))
    };
    assert_eq!(map([Some(1), Some(2)]), AffineMap::minor_identity(3, 2));
    assert!(map([Some(1), Some(2)]).is_minor_identity() && !map([None, Some(2)]).is_minor_identity());
    assert_eq!(map([None, Some(2)]).broadcasts_of_minor_identity(), Some(vec![0]));
    assert_eq!(map([Some(2), None]).broadcasts_of_minor_identity(), None);
    assert!(
        map([Some(2), None]).is_projected_permutation_with_zeros() && !map([Some(2), None]).is_projected_permutation()
    );
}

#[test]
fn a_set_holds_the_points_that_meet_all_constraints() {
    let (x, n) = (AffineExpr::dimension(0), AffineExpr::symbol(0));
    let even_up_to = IntegerSet::new(1, 1, [Constraint::NonNegative(n - &x), Constraint::Zero(x.modulo(2))]);
    assert_eq!(
        [[-4, 4], [4, 4], [3, 4], [6, 4]].map(|point| even_up_to.contains(&point).unwrap()),
        [true, true, false, false]
    );
    assert_eq!(even_up_to.with_expressions(&even_up_to.expressions()), even_up_to);
}
