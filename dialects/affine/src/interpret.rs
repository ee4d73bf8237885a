//! What the ops do in the interpreter.
//!
//! The iterations of an `affine.parallel` run one after the other, in the order of the lowered code.

use std::fmt;
use std::ops::Range;

use isogloss_ir::affine::EvaluationError;
use isogloss_ir::{Op, Registry, Type, Value};
use isogloss_memref::interpret::{MemRef, index_values};
use isogloss_passes::interpreter::{
    CounterRange, Datum, Exit, Interpret, IterationSpace, Machine, Outcome, Step, Trap, element_count,
};
use isogloss_shaped::{MixedIndex, sizes_of};

use crate::interfaces::{AppliesMaps, MapUse};
use crate::ops::*;
use crate::reductions;

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($op:ident)*) => {$(registry.attach::<dyn Interpret, $op>();)*};
    }
    attach! {
        Apply DelinearizeIndex DmaStart DmaWait For If LinearizeIndex Load Max Min Parallel Prefetch Store VectorLoad
        VectorStore Yield
    }
}

fn undefined(why: EvaluationError) -> Trap {
    Trap::undefined(format_args!("applies a map in which {why}"))
}

fn try_evaluate<'a>(machine: &Machine<'a>, used: MapUse<'a>) -> Result<Result<Vec<i64>, EvaluationError>, Trap> {
    let map = used.map().expect("only `affine.if` has a set");
    Ok(map.evaluate(&index_values(machine, used.operands())?))
}

/// The results of a map, all of which must be defined.
fn evaluate<'a>(machine: &Machine<'a>, used: MapUse<'a>) -> Result<Vec<i64>, Trap> {
    try_evaluate(machine, used)?.map_err(undefined)
}

fn least(values: &[i64]) -> i64 {
    values.iter().copied().min().expect("the map has a result")
}

fn greatest(values: &[i64]) -> i64 {
    values.iter().copied().max().expect("the map has a result")
}

macro_rules! computations {
    ($($view:ident => $pick:ident;)*) => {$(
        impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                match try_evaluate(machine, self.map_uses()[0])? {
                    Ok(results) => Ok(Step::result($pick(&results))),
                    Err(EvaluationError::Overflow) => Ok(Step::result(Datum::Poison(self.id()))),
                    Err(why) => Err(undefined(why)),
                }
            }
        }
    )*};
}

computations! {
    Apply => least;
    Min => least;
    Max => greatest;
}

fn radix_values<'a>(op: Op<'a>, machine: &Machine<'a>, radices: Vec<MixedIndex>) -> Result<Vec<i64>, Trap> {
    let number = |radix| match radix {
        MixedIndex::Constant(number) => Ok(number),
        MixedIndex::Value(value) => machine.i64(op.ir().value(value)),
    };
    radices.into_iter().map(number).collect()
}

impl<'a> Interpret<'a> for DelinearizeIndex<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let radices = radix_values(**self, machine, self.radices())?;
        if let Some(radix) = radices.iter().find(|&&radix| radix <= 0) {
            return Err(Trap::undefined(format_args!("has the radix {radix}, which is not positive")));
        }
        let digits = split_digits(machine.i64(self.linear())?, &radices);
        Ok(Step::results(digits.into_iter().take(self.digits().len()).map(Datum::from)))
    }
}

/// The digits of `linear`, of which each but the first has one of these positive `radices`.
pub(crate) fn split_digits(mut linear: i64, radices: &[i64]) -> Vec<i64> {
    let mut digits = vec![0; radices.len() + 1];
    for (position, &radix) in radices.iter().enumerate().rev() {
        digits[position + 1] = linear.rem_euclid(radix);
        linear = linear.div_euclid(radix);
    }
    digits[0] = linear;
    digits
}

/// The number with these `digits`, if it fits.
pub(crate) fn join_digits(digits: &[i64], radices: &[i64]) -> Option<i64> {
    let mut linear = digits.first().map_or(0, |&first| i128::from(first));
    for (&digit, &radix) in digits.iter().skip(1).zip(radices) {
        linear = linear.checked_mul(radix.into())?.checked_add(digit.into())?;
    }
    linear.try_into().ok()
}

impl<'a> Interpret<'a> for LinearizeIndex<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (digits, radices) = (index_values(machine, self.digits())?, radix_values(**self, machine, self.radices())?);
        let are_in_range = digits.iter().skip(1).zip(&radices).all(|(digit, &radix)| (0..radix).contains(digit));
        let linear = join_digits(&digits, &radices).filter(|_| are_in_range || !self.is_disjoint());
        Ok(Step::result(linear.map_or(Datum::Poison(self.id()), Datum::from)))
    }
}

impl<'a> Interpret<'a> for Load<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let indices = evaluate(machine, self.subscripts())?;
        MemRef::of(machine, self.memref())?.read(machine, &indices).map(Step::result)
    }
}

impl<'a> Interpret<'a> for Store<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let indices = evaluate(machine, self.subscripts())?;
        MemRef::of(machine, self.memref())?.write(machine, &indices, machine.get(self.value())?)?;
        Ok(Step::done())
    }
}

/// The indices in a memref of each element of a vector of type `vector` that starts at `first`, in row-major order.
fn block_indices(first: Vec<i64>, vector: Type) -> Result<impl Iterator<Item = Vec<i64>>, Trap> {
    let sizes: Vec<i64> = sizes_of(vector).iter().map(|size| size.unwrap_or(1)).collect();
    let too_many = || Trap::unsupported("has a vector with more dimensions than its memref");
    let leading = first.len().checked_sub(sizes.len()).ok_or_else(too_many)?;
    Ok((0..element_count(vector)?).map(move |position| {
        let mut indices = first.clone();
        for (index, offset) in indices[leading..].iter_mut().zip(split_digits(position as i64, &sizes[1..])) {
            *index = index.saturating_add(offset);
        }
        indices
    }))
}

impl<'a> Interpret<'a> for VectorLoad<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let memref = MemRef::of(machine, self.memref())?;
        let block = block_indices(evaluate(machine, self.subscripts())?, self.result().ty())?;
        let elements: Vec<_> = block.map(|indices| memref.read(machine, &indices)).collect::<Result<_, _>>()?;
        Ok(Step::result(Datum::vector(elements)))
    }
}

impl<'a> Interpret<'a> for VectorStore<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let memref = MemRef::of(machine, self.memref())?;
        let block = block_indices(evaluate(machine, self.subscripts())?, self.value().ty())?;
        for (indices, element) in block.zip(machine.elements(self.value())?.iter()) {
            memref.write(machine, &indices, element.clone())?;
        }
        Ok(Step::done())
    }
}

/// A prefetch may name any address.
impl<'a> Interpret<'a> for Prefetch<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::done())
    }
}

/// The transfer is done at once.
impl<'a> Interpret<'a> for DmaStart<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let DmaLayout { elements, counts } = self.layout();
        let (source, target) = (elements[0], elements[1]);
        let element = |memref: Value<'_>| memref.ty().element_or_self();
        let count = counts.get(0).filter(|_| counts.len() == 1 && element(source.memref) == element(target.memref));
        let count = count
            .ok_or_else(|| Trap::unsupported("runs only without a stride, and between memrefs of one element type"))?;
        let run_from = |first: Subscripted<'a>, verb| {
            MemRef::of(machine, first.memref)?.run_from(
                &evaluate(machine, first.subscripts)?,
                machine.i64(count)?,
                verb,
            )
        };
        run_from(source, "reads")?.copy_to(machine, &run_from(target, "writes")?)?;
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for DmaWait<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for Yield<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.all(self.values()).map(Step::leave)
    }
}

impl<'a> Interpret<'a> for If<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let holds = self.condition().contains(&index_values(machine, self.inputs())?).map_err(undefined)?;
        Ok(self.region_for(holds).map_or_else(Step::done, |region| Step::enter(region, [])))
    }
}

fn space_of_for<'a>(op: For<'a>, machine: &Machine<'a>) -> Result<IterationSpace, Trap> {
    let (lower, upper) =
        (greatest(&evaluate(machine, op.lower_bound())?), least(&evaluate(machine, op.upper_bound())?));
    Ok([CounterRange { lower, upper, step: op.step() }].into_iter().collect())
}

/// Runs the iteration with this `counter`, or ends the loop if there is none.
fn iterate_for(op: For<'_>, counter: Option<Vec<Datum>>, carried: impl Iterator<Item = Datum>) -> Step<'_> {
    match counter {
        Some(counter) => Step::enter(op.body(), counter.into_iter().chain(carried)),
        None => Step::results(carried),
    }
}

impl<'a> Interpret<'a> for For<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(iterate_for(*self, space_of_for(*self, machine)?.first()?, machine.all(self.initial())?))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let counter = block_of(self.body()).arguments().slice(..1);
        Ok(iterate_for(*self, space_of_for(*self, machine)?.next(machine, counter)?, exit.into_values()))
    }
}

/// The value of each reduction so far. An `affine.parallel` keeps it as its memo.
#[derive(Debug, PartialEq)]
struct Accumulators(Vec<Datum>);

impl fmt::Display for Accumulators {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", isogloss_ir::separated(self.0.iter(), ", "))
    }
}

fn space_of_parallel<'a>(op: Parallel<'a>, machine: &Machine<'a>) -> Result<IterationSpace, Trap> {
    let (lower, upper) = (evaluate(machine, op.lower_bounds().used)?, evaluate(machine, op.upper_bounds().used)?);
    let range = |((lower_group, upper_group), step): ((Range<usize>, Range<usize>), i64)| CounterRange {
        lower: greatest(&lower[lower_group]),
        upper: least(&upper[upper_group]),
        step,
    };
    Ok(op.lower_bounds().groups().zip(op.upper_bounds().groups()).zip(op.step_sizes()).map(range).collect())
}

fn iterate_parallel(op: Parallel<'_>, counters: Option<Vec<Datum>>, accumulators: Vec<Datum>) -> Step<'_> {
    match counters {
        Some(counters) => Step::enter(op.body(), counters).with_memo(Datum::object(Accumulators(accumulators))),
        None => Step::results(accumulators),
    }
}

impl<'a> Interpret<'a> for Parallel<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let start = |(kind, ty)| {
            let identity = reductions::identity(kind, ty);
            identity.as_ref().and_then(Datum::from_attribute).unwrap_or(Datum::Poison(self.id()))
        };
        let accumulators = self.kinds().zip(self.results().types()).map(start).collect();
        Ok(iterate_parallel(*self, space_of_parallel(*self, machine)?.first()?, accumulators))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let memo = exit.memo().cloned();
        let Accumulators(old) = memo.as_ref().and_then(Datum::as_object).expect("the body was entered with a memo");
        let mut accumulators = Vec::new();
        for ((kind, old), yielded) in self.kinds().zip(old).zip(exit.into_values()) {
            let unsupported = || Trap::unsupported(format_args!("cannot reduce {yielded} by `{kind}`"));
            accumulators.push(kind.combine(old, &yielded).ok_or_else(unsupported)?);
        }
        let counters = space_of_parallel(*self, machine)?.next(machine, self.counters())?;
        Ok(iterate_parallel(*self, counters, accumulators))
    }
}
