//! What the table says of one operand. `table/README.md` has the notation.

use std::fmt;
use std::ops::RangeInclusive;

use isogloss_ir::define::Enumeration;
use isogloss_ir::separated;

use super::load::choices;
use crate::attributes::{Modifiers, StateSpace};
use crate::types::Scalar;

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(crate) kind: Kind,
    pub(crate) is_destination: bool,
    pub(crate) presence: Presence,
}

#[derive(Clone, Debug)]
pub(crate) enum Presence {
    Always,
    Optional,
    /// It stands if and only if one of these modifiers does.
    With(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Data(Data),
    Constant(Constants),
    Sink,
    Barrier,
    Threads {
        may_be_zero: bool,
    },
    Address(Space),
    /// Brackets that hold a handle, and then these items.
    Bracketed(Handle, Vec<Pattern>),
}

/// The integer constants that may stand somewhere.
#[derive(Clone, Debug)]
pub(crate) enum Constants {
    Any,
    Ranges(Vec<RangeInclusive<i64>>),
    MultiplesOf(i64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Space {
    /// That of the modifier at this position among those that name one.
    Named(usize),
    Fixed(StateSpace),
    /// Tensor memory. Some instructions take a constant or a register of 64 bits too.
    Tensor {
        takes_any: bool,
    },
}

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
    pub(crate) may_be_wider: bool,
    pub(crate) may_be_name: bool,
    pub(crate) may_be_sink: bool,
    pub(crate) may_be_paired: bool,
    pub(crate) may_be_part: bool,
}

#[derive(Clone, Copy, Debug)]
enum Element {
    Fixed(Scalar),
    /// The type at this position among the modifiers.
    Named(usize),
    Doubled,
    Address,
}

#[derive(Clone, Debug)]
pub(crate) enum Length {
    Scalar,
    OneOf(Vec<usize>),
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
    /// The product of two sizes of the shape, shared by so many threads.
    Fragment([char; 2], usize),
    Parts,
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("the ISA table has `{text}` where a number belongs"))
}

impl Pattern {
    pub(super) fn of(text: &str) -> Self {
        // The items in brackets have question marks of their own.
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
        let (length, constants) = (Length::of(length), Constants::of(constants));
        let [may_be_wider, may_be_name, may_be_sink, may_be_part] = ['+', '&', '_', '.'].map(|it| head.contains(it));
        Self { element, length, constants, may_be_wider, may_be_name, may_be_sink, may_be_paired, may_be_part }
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
