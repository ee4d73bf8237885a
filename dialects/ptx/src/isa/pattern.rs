//! What the table says of one operand. `table/README.md` has the notation.

use isogloss_ir::define::Enumeration;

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
    /// An integer constant in one of these ranges, if there are any.
    Constant(Vec<(i64, i64)>),
    Barrier,
    Threads {
        may_be_zero: bool,
    },
    Address(Space),
    Image(Image, Option<Data>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Space {
    /// That of the modifier at this position among those that name one.
    Named(usize),
    Fixed(StateSpace),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Image {
    Texture,
    Surface,
    TensorMap,
}

/// A register or a constant, or a vector of them.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    element: Element,
    pub(crate) length: Length,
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
    Repeats(usize),
    Dimensions,
    /// The product of two sizes of the shape, shared by so many threads.
    Fragment([char; 2], usize),
    Parts,
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("the ISA table has `{text}` where a number belongs"))
}

impl Pattern {
    pub(super) fn of(text: &str) -> Self {
        let (text, presence) = match text.split_once('?') {
            None => (text, Presence::Always),
            Some((text, "")) => (text, Presence::Optional),
            Some((text, words)) => (text, Presence::With(choices(words))),
        };
        Self { kind: Kind::of(text.trim_start_matches('=')), is_destination: text.starts_with('='), presence }
    }
}

impl Kind {
    fn of(text: &str) -> Self {
        if let Some(values) = text.strip_prefix('#') {
            let range = |text: &String| {
                text.split_once("..").map_or_else(|| (number(text), number(text)), |(a, b)| (number(a), number(b)))
            };
            return Self::Constant(choices(values).iter().map(range).collect());
        }
        let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) else {
            return match text {
                "barrier" => Self::Barrier,
                "threads" | "arrivals" => Self::Threads { may_be_zero: text == "threads" },
                _ => Self::Data(Data::of(text)),
            };
        };
        let (head, coordinates) = inside.split_once(' ').map_or((inside, None), |(a, b)| (a, Some(Data::of(b))));
        match head {
            "tex" => Self::Image(Image::Texture, coordinates),
            "surf" => Self::Image(Image::Surface, coordinates),
            "map" => Self::Image(Image::TensorMap, coordinates),
            "" => Self::Address(Space::Named(0)),
            _ => Self::Address(
                StateSpace::from_keyword(head).map_or_else(|| Space::Named(number::<usize>(head) - 1), Space::Fixed),
            ),
        }
    }
}

impl Data {
    pub(crate) fn of(text: &str) -> Self {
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
        let length = match (length, length.split_once('/'), length.strip_suffix('x')) {
            ("", ..) => Length::Scalar,
            ("v", ..) => Length::Vector,
            ("d", ..) => Length::Dimensions,
            ("parts", ..) => Length::Parts,
            ("x", ..) => Length::Repeats(1),
            (_, _, Some(factor)) => Length::Repeats(number(factor)),
            (_, Some((sizes, threads)), _) => {
                Length::Fragment([0, 1].map(|at| char::from(sizes.as_bytes()[at])), number(threads))
            }
            _ => Length::OneOf(length.split('|').map(number).collect()),
        };
        let [may_be_wider, may_be_name, may_be_sink, may_be_part] = ['+', '&', '_', '.'].map(|it| head.contains(it));
        Self { element, length, may_be_wider, may_be_name, may_be_sink, may_be_paired, may_be_part }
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
