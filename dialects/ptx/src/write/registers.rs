//! SSA destruction: assigns a register to each value, and makes the copies between registers.
//!
//! PTX has unlimited registers, so the only aim is to avoid copies. Three kinds of values want to share a register: a
//! block argument and what is passed to it, a result and the old value that it keeps under a guard, and the values that
//! are returned at one position. The core's [`Coalescer`] merges them wherever their live ranges do not overlap. Where
//! they could not be merged, a parallel copy is made on the edge or before the op, and [`sequence_copies`] turns it
//! into moves.
//!
//! Values that are live at the same time never share a register, so giving any value its own is always correct. A
//! register gets its name when it is first written out, so the numbers in the text are dense.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Block, Op, Value, ValueId, Values};
use isogloss_passes::ssa::{Coalescer, Coalescing, sequence_copies};
use rustc_hash::FxHashMap;

use super::emit;
use super::names::Names;
use crate::attributes::{REGISTER_NAMES, Signature, StateSpace};
use crate::ops::{Func, Ret, Undef, ties};
use crate::spelling::is_name;
use crate::types::Scalar;

/// The position of a register in [`Registers::registers`].
pub(super) type RegisterId = usize;

/// A copy of one register into another.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) to: RegisterId,
    pub(super) from: RegisterId,
}

/// A parallel copy: all its moves read before any of them writes.
pub(super) type Copies = Vec<Move>;

/// The registers of one function.
pub(super) struct Registers {
    coalescing: Coalescing,
    /// The values that [`Self::set_apart`] has taken out of their coalesced register.
    apart: FxHashMap<ValueId, RegisterId>,
    /// One for each variable of `coalescing`, in order, and then those that were added later.
    registers: Vec<Register>,
    /// The registers in which the function returns its results.
    results: Vec<RegisterId>,
    families: Vec<Family>,
    /// The temporary of each type that breaks cycles in parallel copies.
    spares: FxHashMap<Scalar, RegisterId>,
    /// The declarations of the registers that keep their names from the source.
    kept_names: String,
}

struct Register {
    /// `None` for the carry flag and the handles of variables, which are values but no registers of PTX.
    scalar: Option<Scalar>,
    /// `None` until it is first written out, unless it is a parameter, is returned, or keeps its name.
    name: Option<String>,
}

/// The numbered registers of one type, which are declared together as `.reg .b32 %r<count>`.
struct Family {
    scalar: Scalar,
    prefix: String,
    count: usize,
}

/// The results of `op` that have a name in [`REGISTER_NAMES`], each with that name.
fn old_names(op: Op<'_>) -> impl Iterator<Item = (Value<'_>, &str)> {
    let names = op.discardable_attributes().get(REGISTER_NAMES).and_then(|names| names.get::<Array>());
    let named = op.results().zip(names.into_iter().flat_map(|names| names.iter()));
    named.filter_map(|(value, name)| Some((value, name.as_text()?.as_str().filter(|name| is_name(name))?)))
}

fn is_defined(value: Value<'_>) -> bool {
    value.defined_by::<Undef>().is_none()
}

/// Coalesces the values of `function`, but for those in `alone`. Also gives a value that is returned at each position.
fn coalesce<'a>(function: Func<'a>, alone: &[Value<'a>]) -> (Coalescing, FxHashMap<usize, Value<'a>>) {
    let mut coalescer = Coalescer::new(function.body());
    for &value in alone {
        coalescer.keep_apart(value);
    }
    // The first value with each name, and the first that is returned at each position. Later ones try to join it.
    let mut named = FxHashMap::default();
    let mut returned = FxHashMap::default();
    for op in function.body().ops() {
        for (result, old) in ties(op) {
            coalescer.tie(result, old);
        }
        for (value, name) in old_names(op) {
            let first = *named.entry(name).or_insert(value);
            coalescer.prefer(first, value);
        }
        if let Some(undefined) = op.cast::<Undef>() {
            coalescer.undefined(undefined.value());
        } else if let Some(ret) = op.cast::<Ret>() {
            for (position, value) in ret.values().enumerate().filter(|&(_, value)| is_defined(value)) {
                let first = *returned.entry(position).or_insert(value);
                coalescer.prefer(first, value);
            }
        }
    }
    (coalescer.finish(), returned)
}

impl Registers {
    /// Assigns the registers of `function`. `signature` has the names that are written for its parameters and results.
    /// The values in `alone` share no register.
    pub(super) fn new<'a>(function: Func<'a>, signature: &Signature, names: &mut Names, alone: &[Value<'a>]) -> Self {
        let (coalescing, returned) = coalesce(function, alone);
        let mut registers = Self {
            registers: coalescing.variables().map(|(_, ty)| Register { scalar: Scalar::of(ty), name: None }).collect(),
            coalescing,
            apart: FxHashMap::default(),
            results: Vec::new(),
            families: Vec::new(),
            spares: FxHashMap::default(),
            kept_names: String::new(),
        };
        registers.name_parameters(function, signature);
        registers.name_results(signature, &returned);
        registers.keep_old_names(function, names);
        // Prefixes come last, as they must avoid all single names.
        registers.add_families(names);
        registers
    }

    fn name_parameters(&mut self, function: Func<'_>, signature: &Signature) {
        let arguments = function.body().entry().into_iter().flat_map(Block::arguments);
        for (parameter, value) in signature.parameters().zip(arguments) {
            if parameter.space() == StateSpace::Reg {
                let number = self.number(value);
                self.registers[number].name = Some(parameter.name().to_string());
            }
        }
    }

    /// Chooses the register of each result. `returned` has a value that is returned at each position.
    fn name_results(&mut self, signature: &Signature, returned: &FxHashMap<usize, Value<'_>>) {
        let in_registers = signature.returns().filter(|result| result.space() == StateSpace::Reg);
        for (position, result) in in_registers.enumerate() {
            // Using the returned value's register saves a copy, unless that is a parameter or another result already.
            let number = match returned.get(&position).map(|&value| self.number(value)) {
                Some(number) if self.registers[number].name.is_none() => number,
                _ => self.add(result.element()),
            };
            self.registers[number].name = Some(result.name().to_string());
            self.results.push(number);
        }
    }

    fn keep_old_names(&mut self, function: Func<'_>, names: &mut Names) {
        for (value, name) in function.body().ops().flat_map(old_names) {
            let number = self.number(value);
            let register = &mut self.registers[number];
            if let Some(scalar) = register.scalar
                && register.name.is_none()
                && names.try_take(name)
            {
                emit!(self.kept_names, "\t.reg .{} {name};", scalar.keyword());
                register.name = Some(name.to_owned());
            }
        }
    }

    fn add_families(&mut self, names: &mut Names) {
        for scalar in self.registers.iter().filter_map(|register| register.scalar) {
            if self.families.iter().all(|family| family.scalar != scalar) {
                self.families.push(Family { scalar, prefix: names.take_prefix(&prefix(scalar)), count: 0 });
            }
        }
    }

    fn add(&mut self, scalar: Scalar) -> RegisterId {
        self.registers.push(Register { scalar: Some(scalar), name: None });
        self.registers.len() - 1
    }

    /// Gives each of `values` a register of its own, and undoes any earlier call. That is always correct, but may cost
    /// copies.
    pub(super) fn set_apart(&mut self, values: &[Value<'_>]) {
        self.apart.clear();
        for value in values {
            if let Some(scalar) = Scalar::of(value.ty()).filter(|_| !self.apart.contains_key(&value.id())) {
                let number = self.add(scalar);
                self.apart.insert(value.id(), number);
            }
        }
    }

    /// The number of the register that holds `value`.
    pub(super) fn number(&self, value: Value<'_>) -> RegisterId {
        if let Some(&own) = self.apart.get(&value.id()) {
            return own;
        }
        self.coalescing.variable(value.id()).expect("a function's values are defined in its body").index()
    }

    /// The name of a register. One that has none yet gets the next of its family.
    fn name_of(&mut self, number: RegisterId) -> String {
        let register = &mut self.registers[number];
        if let Some(name) = &register.name {
            return name.clone();
        }
        let family = self.families.iter_mut().find(|family| Some(family.scalar) == register.scalar);
        let family = family.expect("only a register is named");
        let name = format!("{}{}", family.prefix, family.count);
        family.count += 1;
        register.name = Some(name.clone());
        name
    }

    /// The name of the register that holds `value`.
    pub(super) fn name(&mut self, value: Value<'_>) -> String {
        self.name_of(self.number(value))
    }

    /// The declarations of all registers that have been named so far.
    pub(super) fn declarations(&self) -> String {
        let mut out = String::new();
        for Family { scalar, prefix, count } in self.families.iter().filter(|family| family.count > 0) {
            emit!(out, "\t.reg .{} {prefix}<{count}>;", scalar.keyword());
        }
        out + &self.kept_names
    }

    /// The parallel copy that moves the second value of each pair into the register of the first. An undefined value
    /// needs no move.
    fn copies<'a>(&self, pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>) -> Copies {
        let mut copies = Copies::new();
        for (to, from) in pairs.filter(|&(_, from)| is_defined(from)) {
            let to = self.number(to);
            let from = self.number(from);
            // The carry flag needs no copies: the verifier has checked that it holds what is read.
            if to != from && self.registers[to].scalar.is_some() {
                copies.push(Move { to, from });
            }
        }
        copies
    }

    /// The parallel copy on an edge that passes `passed` to `target`.
    pub(super) fn on_edge<'a>(&self, target: Block<'a>, passed: Values<'a>) -> Copies {
        self.copies(target.arguments().zip(passed).filter(|(argument, _)| argument.is_used()))
    }

    /// The parallel copy before `op`. It puts kept values into the registers of the results, or returned values into
    /// the registers of the function's results.
    pub(super) fn before(&self, op: Op<'_>) -> Copies {
        let Some(ret) = op.cast::<Ret>() else { return self.copies(ties(op)) };
        let mut copies = Copies::new();
        for (&to, value) in self.results.iter().zip(ret.values()) {
            if is_defined(value) && self.number(value) != to {
                copies.push(Move { to, from: self.number(value) });
            }
        }
        copies
    }

    fn scalar_of(&self, number: RegisterId) -> Scalar {
        self.registers[number].scalar.expect("only a register is copied")
    }

    /// The temporary that has the type of the register `like`.
    fn spare(&mut self, like: RegisterId) -> RegisterId {
        let scalar = self.scalar_of(like);
        if let Some(&spare) = self.spares.get(&scalar) {
            return spare;
        }
        let spare = self.add(scalar);
        self.spares.insert(scalar, spare);
        spare
    }

    /// Writes a sequence of moves that has the effect of the parallel copy `copies`.
    pub(super) fn write_copies(&mut self, copies: Copies, out: &mut String) {
        let pairs: Vec<_> = copies.into_iter().map(|copy| (copy.to, copy.from)).collect();
        for (to, from) in sequence_copies(pairs, |like| self.spare(like)) {
            let opcode = match self.scalar_of(to).width() {
                1 => "mov.pred".into(),
                // There is no `mov` of a byte.
                8 => "cvt.u8.u8".into(),
                width => format!("mov.b{width}"),
            };
            emit!(out, "\t{opcode} {}, {};", self.name_of(to), self.name_of(from));
        }
    }
}

/// What the names of registers of this type start with. It does not end in a digit.
fn prefix(scalar: Scalar) -> String {
    match scalar {
        Scalar::Pred => "%p".into(),
        Scalar::B16 => "%rs".into(),
        Scalar::B32 => "%r".into(),
        Scalar::B64 => "%rd".into(),
        Scalar::F32 => "%f".into(),
        Scalar::F64 => "%fd".into(),
        _ => format!("%{}_", scalar.keyword()),
    }
}
