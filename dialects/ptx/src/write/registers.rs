//! Which register holds each value, and the copies between registers.

use std::collections::hash_map::Entry;

use isogloss_ir::attributes::Array;
use isogloss_ir::{Block, Op, Value, ValueId, Values};
use isogloss_passes::ssa::{Coalescer, Coalescing, sequence_copies};
use rustc_hash::FxHashMap;

use super::emit;
use super::names::Names;
use crate::attributes::{Declaration, REGISTER_NAMES, Signature, StateSpace};
use crate::ops::{Func, Ret, Undef, ties};
use crate::spelling::is_name;
use crate::types::Scalar;

/// `(to, from)`, by the numbers of the registers.
pub(super) type Copies = Vec<(usize, usize)>;

pub(super) struct Registers {
    coalescing: Coalescing,
    /// The values that have a register of their own in place of that of their variable.
    apart: FxHashMap<ValueId, usize>,
    /// One for each variable, and then any others. The carry flag and the handles of variables have no type.
    registers: Vec<Register>,
    /// Those that the function returns.
    results: Vec<usize>,
    /// The numbered ones of each type: their prefix, and how many there are so far.
    families: Vec<(Scalar, String, usize)>,
    spares: FxHashMap<Scalar, usize>,
    /// The declarations of those that keep their old names.
    kept_names: String,
}

struct Register {
    scalar: Option<Scalar>,
    /// It gets a numbered one when first written out.
    name: Option<String>,
}

/// Each result of `op` whose register had a name that matters, with that.
fn old_names(op: Op<'_>) -> impl Iterator<Item = (Value<'_>, &str)> {
    let names = op.discardable_attributes().get(REGISTER_NAMES).and_then(|names| names.get::<Array>());
    let named = op.results().zip(names.into_iter().flat_map(|names| names.iter()));
    named.filter_map(|(value, name)| Some((value, name.as_text()?.as_str().filter(|name| is_name(name))?)))
}

fn is_defined(value: Value<'_>) -> bool {
    value.defined_by::<Undef>().is_none()
}

/// The variables, and for each register that the function returns, a value that it returns there.
fn coalesce<'a>(function: Func<'a>, alone: &[Value<'a>]) -> (Coalescing, FxHashMap<usize, Value<'a>>) {
    let mut coalescer = Coalescer::new(function.body());
    alone.iter().for_each(|&value| coalescer.keep_apart(value));
    let (mut named, mut returned) = (FxHashMap::default(), FxHashMap::default());
    for op in function.body().ops() {
        ties(op).for_each(|(result, old)| coalescer.tie(result, old));
        old_names(op).for_each(|(value, name)| coalescer.prefer(*named.entry(name).or_insert(value), value));
        if let Some(undefined) = op.cast::<Undef>() {
            coalescer.undefined(undefined.value());
        } else if let Some(ret) = op.cast::<Ret>() {
            for (position, value) in ret.values().enumerate().filter(|&(_, value)| is_defined(value)) {
                coalescer.prefer(*returned.entry(position).or_insert(value), value);
            }
        }
    }
    (coalescer.finish(), returned)
}

impl Registers {
    /// `signature` is that of `function`, with the names that are written. The values in `alone` share no register.
    pub(super) fn new<'a>(function: Func<'a>, signature: &Signature, names: &mut Names, alone: &[Value<'a>]) -> Self {
        let (coalescing, returned) = coalesce(function, alone);
        let registers = coalescing.variables().map(|(_, ty)| Register { scalar: Scalar::of(ty), name: None }).collect();
        let (apart, results, families, spares, kept_names) = Default::default();
        let mut all = Self { coalescing, apart, registers, results, families, spares, kept_names };

        let is_register = |declaration: &&Declaration| declaration.space() == StateSpace::Reg;
        let arguments = function.body().entry().into_iter().flat_map(Block::arguments);
        for (parameter, value) in signature.parameters().zip(arguments).filter(|(parameter, _)| is_register(parameter))
        {
            let number = all.number(value);
            all.registers[number].name = Some(parameter.name().to_string());
        }
        for (position, result) in signature.returns().filter(is_register).enumerate() {
            let shared = returned.get(&position).map(|&value| all.number(value));
            let number =
                shared.filter(|&it| all.registers[it].name.is_none()).unwrap_or_else(|| all.add(result.element()));
            all.registers[number].name = Some(result.name().to_string());
            all.results.push(number);
        }
        for (value, name) in function.body().ops().flat_map(old_names) {
            let number = all.number(value);
            if let Register { scalar: Some(scalar), name: unnamed @ None } = &mut all.registers[number]
                && names.try_take(name)
            {
                emit!(all.kept_names, "\t.reg .{} {name};", scalar.keyword());
                *unnamed = Some(name.to_owned());
            }
        }
        for scalar in all.registers.iter().filter_map(|register| register.scalar) {
            if all.families.iter().all(|family| family.0 != scalar) {
                all.families.push((scalar, names.take_prefix(&prefix(scalar)), 0));
            }
        }
        all
    }

    fn add(&mut self, scalar: Scalar) -> usize {
        self.registers.push(Register { scalar: Some(scalar), name: None });
        self.registers.len() - 1
    }

    /// Gives just these values a register of their own. That is always right, and may cost copies.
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
    pub(super) fn number(&self, value: Value<'_>) -> usize {
        if let Some(&own) = self.apart.get(&value.id()) {
            return own;
        }
        self.coalescing.variable(value.id()).expect("a function's values are defined in its body").index()
    }

    fn name_of(&mut self, number: usize) -> String {
        let Register { scalar, name } = &mut self.registers[number];
        let numbered = || {
            let family = self.families.iter_mut().find(|family| Some(family.0) == *scalar);
            let (_, prefix, count) = family.expect("only a register is named");
            *count += 1;
            format!("{prefix}{}", *count - 1)
        };
        name.get_or_insert_with(numbered).clone()
    }

    /// The name of the register that holds `value`.
    pub(super) fn name(&mut self, value: Value<'_>) -> String {
        self.name_of(self.number(value))
    }

    /// The declarations of all that were named.
    pub(super) fn declarations(&self) -> String {
        let mut out = String::new();
        for (scalar, prefix, count) in self.families.iter().filter(|family| family.2 > 0) {
            emit!(out, "\t.reg .{} {prefix}<{count}>;", scalar.keyword());
        }
        out + &self.kept_names
    }

    /// The copies that give the register of the first value of each pair the second.
    fn copies<'a>(&self, pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>) -> Copies {
        let mut copies = Copies::new();
        for (to, from) in pairs.filter(|&(_, from)| is_defined(from)) {
            let (to, from) = (self.number(to), self.number(from));
            // The carry flag needs no copies: the verifier has checked that it holds what is read.
            if to != from && self.registers[to].scalar.is_some() {
                copies.push((to, from));
            }
        }
        copies
    }

    /// The copies on an edge.
    pub(super) fn on_edge<'a>(&self, target: Block<'a>, passed: Values<'a>) -> Copies {
        self.copies(target.arguments().zip(passed).filter(|(argument, _)| argument.is_used()))
    }

    /// The copies that put old values where `op` writes over them, or that fill the registers that it returns.
    pub(super) fn before(&self, op: Op<'_>) -> Copies {
        match op.cast::<Ret>() {
            Some(ret) => {
                let defined = self.results.iter().zip(ret.values()).filter(|&(_, value)| is_defined(value));
                defined.map(|(&to, value)| (to, self.number(value))).filter(|(to, from)| to != from).collect()
            }
            None => self.copies(ties(op)),
        }
    }

    /// Writes moves that do what `copies` do at once.
    pub(super) fn write_copies(&mut self, copies: Copies, out: &mut String) {
        let scalar_of = |all: &Self, number: usize| all.registers[number].scalar.expect("only a register is copied");
        let spare = |like: usize| {
            let (scalar, next) = (scalar_of(self, like), self.registers.len());
            match self.spares.entry(scalar) {
                Entry::Occupied(known) => return *known.get(),
                Entry::Vacant(unknown) => unknown.insert(next),
            };
            self.add(scalar)
        };
        for (to, from) in sequence_copies(copies, spare) {
            let opcode = match scalar_of(self, to).width() {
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
