//! Operand patterns: what the ISA table allows as one operand of a form.
//!
//! This file parses them from the notation in `table/README.md`. The verifier matches operands against them, in
//! `rules/operand`.

use std::fmt;
use std::ops::RangeInclusive;

use isogloss_ir::define::Enumeration;
use isogloss_ir::separated;

use super::load::choices;
use crate::attributes::{Modifiers, StateSpace};
use crate::types::Scalar;

/// One operand of a form.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(crate) kind: Kind,
    pub(crate) is_destination: bool,
    pub(crate) presence: Presence,
}

/// When an instruction has an operand.
#[derive(Clone, Debug)]
pub(crate) enum Presence {
    Always,
    Optional,
    /// The operand is present if and only if one of these modifiers is.
    With(Vec<String>),
}

/// What an operand may be.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Data(Data),
    /// An integer constant.
    Constant(Constants),
    /// `_`
    Sink,
    /// The number of a barrier.
    Barrier,
    /// A count of threads.
    Threads {
        may_be_zero: bool,
    },
    Address(Space),
    /// Brackets that hold a handle, and then these items.
    Bracketed(Handle, Vec<Pattern>),
}

/// The integer constants that an operand may be.
#[derive(Clone, Debug)]
pub(crate) enum Constants {
    Any,
    Ranges(Vec<RangeInclusive<i64>>),
    MultiplesOf(i64),
}

/// The state space of an address.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Space {
    /// The state space at this position among those that the modifiers name. If there is none, the address is generic.
    Named(usize),
    Fixed(StateSpace),
    /// Tensor memory. Some instructions take a constant or a register of 64 bits too.
    Tensor {
        takes_any: bool,
    },
}

/// What comes first in the brackets of a [`Kind::Bracketed`] operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handle {
    Texture,
    Surface,
    TensorMap,
    /// A place on the fabric, which has nothing before its items.
    Fabric,
}

/// A register or a constant, or a vector of them.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    element: Element,
    pub(crate) length: Length,
    pub(crate) constants: Constants,
    /// The register may be wider than the type, as in `ld`, `st` and `cvt`.
    pub(crate) may_be_wider: bool,
    /// It may be the name of a variable, which stands for its address.
    pub(crate) may_be_name: bool,
    /// It may be `_`.
    pub(crate) may_be_sink: bool,
    /// It may be followed by `|` and a predicate.
    pub(crate) may_be_paired: bool,
    /// It may select bytes or halves of a register, as in `a.b0`.
    pub(crate) may_be_part: bool,
}

/// The type of a [`Data`] operand, or of each of its elements.
#[derive(Clone, Copy, Debug)]
enum Element {
    Fixed(Scalar),
    /// The type at this position among the modifiers.
    Named(usize),
    /// Twice as wide as the first type among the modifiers, as the result of `mul.wide` is.
    Doubled,
    /// An integer of 32 or 64 bits.
    Address,
}

/// How many elements a [`Data`] operand has.
#[derive(Clone, Debug)]
pub(crate) enum Length {
    Scalar,
    OneOf(Vec<usize>),
    /// As many as `.v2`, `.v4` or `.v8` says.
    Vector,
    /// The number in `.x4` times a fraction, rounded up.
    Repeats {
        times: usize,
        over: usize,
    },
    /// The number in `.3d`, less so many.
    Dimensions {
        less: usize,
    },
    /// A thread's share of a matrix: the product of two sizes of a shape such as `m16n8k32`, divided by this many
    /// threads.
    Fragment([char; 2], usize),
    /// Two or four pieces that together are as wide as the type, as in `mov.b64 {lo, hi}, x`.
    Parts,
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("the ISA table has `{text}` where a number belongs"))
}

impl Pattern {
    pub(super) fn of(text: &str) -> Self {
        // A `?` inside brackets belongs to an item there, and not to this operand.
        let mark = text.rfind('?').filter(|&at| !text[at..].contains(']'));
        let (text, presence) = match mark.map(|at| (&text[..at], &text[at + 1..])) {
            None => (text, Presence::Always),
            Some((text, "")) => (text, Presence::Optional),
            Some((text, words)) => (text, Presence::With(choices(words))),
        };
        Self { kind: Kind::of(text.trim_start_matches('=')), is_destination: text.starts_with('='), presence }
    }

    /// Whether an instruction with these modifiers has this operand, or may have it.
    pub(crate) fn applies(&self, modifiers: &Modifiers) -> bool {
        match &self.presence {
            Presence::With(words) => words.iter().any(|word| modifiers.has(word)),
            Presence::Always | Presence::Optional => true,
        }
    }
}

impl Constants {
    fn of(text: &str) -> Self {
        if text.is_empty() {
            return Self::Any;
        }
        if let Some(unit) = text.strip_prefix('%') {
            return Self::MultiplesOf(number(unit));
        }
        let mut ranges = Vec::new();
        for choice in choices(text) {
            let (low, high) = choice.split_once("..").unwrap_or((&choice, &choice));
            ranges.push(number(low)..=number(high));
        }
        Self::Ranges(ranges)
    }

    pub(crate) fn contains(&self, value: i64) -> bool {
        match self {
            Self::Any => true,
            Self::Ranges(ranges) => ranges.iter().any(|range| range.contains(&value)),
            Self::MultiplesOf(unit) => value % unit == 0,
        }
    }
}

/// In words that can follow "needs".
impl fmt::Display for Constants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |range: &RangeInclusive<i64>| match (range.start(), range.end()) {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low} to {high}"),
        };
        match self {
            Self::Any => f.write_str("an integer constant"),
            Self::Ranges(ranges) => write!(f, "a constant: {}", separated(ranges.iter().map(spell), ", ")),
            Self::MultiplesOf(unit) => write!(f, "a multiple of {unit}"),
        }
    }
}

impl Length {
    fn of(text: &str) -> Self {
        if let Some((times, over)) = text.split_once('x') {
            let times = if times.is_empty() { 1 } else { number(times) };
            return Self::Repeats { times, over: over.strip_prefix('/').map_or(1, number) };
        }
        if let Some(less) = text.strip_prefix('d') {
            return Self::Dimensions { less: less.strip_prefix('-').map_or(0, number) };
        }
        if let Some((sizes, threads)) = text.split_once('/') {
            return Self::Fragment([0, 1].map(|at| char::from(sizes.as_bytes()[at])), number(threads));
        }
        match text {
            "" => Self::Scalar,
            "v" => Self::Vector,
            "parts" => Self::Parts,
            _ => Self::OneOf(text.split('|').map(number).collect()),
        }
    }
}

impl Kind {
    fn of(text: &str) -> Self {
        if let Some(values) = text.strip_prefix('#') {
            return Self::Constant(Constants::of(values));
        }
        let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) else {
            return match text {
                "_" => Self::Sink,
                "barrier" => Self::Barrier,
                "threads" | "arrivals" => Self::Threads { may_be_zero: text == "threads" },
                _ => Self::Data(Data::of(text)),
            };
        };
        let (head, items) = inside.split_once(' ').unwrap_or((inside, ""));
        let items = items.split_whitespace().map(Pattern::of).collect();
        match head {
            "tex" => Self::Bracketed(Handle::Texture, items),
            "surf" => Self::Bracketed(Handle::Surface, items),
            "map" => Self::Bracketed(Handle::TensorMap, items),
            "fabric" => Self::Bracketed(Handle::Fabric, items),
            "tmem" | "tmem32" => Self::Address(Space::Tensor { takes_any: head == "tmem" }),
            "" => Self::Address(Space::Named(0)),
            _ => Self::Address(
                StateSpace::from_keyword(head).map_or_else(|| Space::Named(number::<usize>(head) - 1), Space::Fixed),
            ),
        }
    }
}

impl Data {
    pub(crate) fn of(text: &str) -> Self {
        let (text, constants) = text.split_once('#').unwrap_or((text, ""));
        let (text, may_be_paired) = text.strip_suffix("/p").map_or((text, false), |text| (text, true));
        let (head, length) = text.split_once('*').unwrap_or((text, ""));
        let element = match head.trim_end_matches(['+', '&', '_', '.']) {
            "2T" => Element::Doubled,
            "addr" => Element::Address,
            name => match "TUVW".find(name) {
                Some(position) => Element::Named(position),
                None => Element::Fixed(Scalar::from_keyword(name).expect("an operand names a type")),
            },
        };
        Self {
            element,
            length: Length::of(length),
            constants: Constants::of(constants),
            may_be_wider: head.contains('+'),
            may_be_name: head.contains('&'),
            may_be_sink: head.contains('_'),
            may_be_paired,
            may_be_part: head.contains('.'),
        }
    }

    /// The type of one element. `None` stands for an integer as wide as some address.
    pub(crate) fn scalar(&self, modifiers: &Modifiers) -> Option<Scalar> {
        match self.element {
            Element::Fixed(scalar) => Some(scalar),
            Element::Named(position) => modifiers.types().nth(position),
            Element::Doubled => modifiers.types().next().map(|half| match half {
                Scalar::U16 => Scalar::U32,
                Scalar::S16 => Scalar::S32,
                Scalar::U32 => Scalar::U64,
                _ => Scalar::S64,
            }),
            Element::Address => None,
        }
    }
}
