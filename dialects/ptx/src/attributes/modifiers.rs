//! The words after an opcode.

use std::fmt;
use std::str::FromStr;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Invalid, Parsed, Parser, Printer, enumeration, separated};

use super::StateSpace;
use crate::isa::{Modifier, NameError};
use crate::types::Scalar;

/// How a result is rounded. Those that end in `i` round to an integer.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Rounding {
    #[keyword = "rn"]
    Nearest,
    #[keyword = "rz"]
    Zero,
    #[keyword = "rm"]
    Down,
    #[keyword = "rp"]
    Up,
    #[keyword = "rna"]
    NearestAway,
    #[keyword = "rs"]
    Stochastic,
    #[keyword = "rni"]
    NearestInteger,
    #[keyword = "rzi"]
    ZeroInteger,
    #[keyword = "rmi"]
    DownInteger,
    #[keyword = "rpi"]
    UpInteger,
}

/// What `set` and `setp` test.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Lo,
    Ls,
    Hi,
    Hs,
    Equ,
    Neu,
    Ltu,
    Leu,
    Gtu,
    Geu,
    Num,
    Nan,
}

/// The modifiers of an instruction, in the order in which they are written.
///
/// ```
/// use isogloss_ptx::attributes::{Modifiers, StateSpace};
/// use isogloss_ptx::types::Scalar;
///
/// let modifiers: Modifiers = "volatile.shared.v2.f32".parse()?;
/// assert_eq!((modifiers.space(), modifiers.vector()), (Some(StateSpace::Shared), Some(2)));
/// assert!(modifiers.has("volatile") && modifiers.types().eq([Scalar::F32]));
/// # Ok::<(), isogloss_ptx::isa::NameError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers(Vec<Modifier>);

attribute!(Modifiers, "ptx.modifiers", "The modifiers of an instruction: `<global.u32>`, or `<\"shared::cta.b64\">`.");

impl Modifiers {
    /// The modifiers, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Modifier> + DoubleEndedIterator + Clone {
        self.0.iter().copied()
    }

    /// Whether the modifier `name` is among them. The name has no dot.
    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|modifier| modifier.name() == name)
    }

    /// The types that they name, in order.
    pub fn types(&self) -> impl Iterator<Item = Scalar> + Clone {
        self.iter().filter_map(Modifier::scalar)
    }

    /// The state spaces that they name, in order. An instruction that copies memory has two.
    pub fn spaces(&self) -> impl Iterator<Item = StateSpace> + Clone {
        self.iter().filter_map(Modifier::space)
    }

    /// The first state space. Without one, an address is generic.
    pub fn space(&self) -> Option<StateSpace> {
        self.spaces().next()
    }

    /// The length that `.v2`, `.v4` or `.v8` gives.
    pub fn vector(&self) -> Option<usize> {
        self.number("v", "")
    }

    /// How the result is rounded.
    pub fn rounding(&self) -> Option<Rounding> {
        self.iter().find_map(|modifier| Rounding::from_keyword(modifier.name()))
    }

    /// The comparison, where these are the modifiers of an instruction that compares.
    pub fn comparison(&self) -> Option<Comparison> {
        self.iter().find_map(|modifier| Comparison::from_keyword(modifier.name()))
    }

    /// The number in a modifier such as `x4` or `2d`.
    pub(crate) fn number(&self, before: &str, after: &str) -> Option<usize> {
        self.iter().find_map(|modifier| modifier.name().strip_prefix(before)?.strip_suffix(after)?.parse().ok())
    }

    /// The size after `letter` in a shape such as `m16n8k32`.
    pub(crate) fn shape(&self, letter: char) -> Option<usize> {
        let is_shape =
            |name: &&str| name.strip_prefix('m').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let (_, rest) = self.iter().map(Modifier::name).find(is_shape)?.split_once(letter)?;
        rest.split(char::is_alphabetic).next()?.parse().ok()
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        let start = p.offset();
        let outcome = if p.is_at("\"") {
            p.string()?.to_string().parse()
        } else if p.is_at(">") {
            Ok(Self::default())
        } else {
            p.identifier()?.parse()
        };
        outcome.map_err(|why| p.error_at(start, why))
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        if !self.0.is_empty() {
            p.identifier_or_string(separated(self.iter().map(Modifier::name), ".").to_string());
        }
    }

    fn check(&self) -> Result<(), Invalid> {
        const LIMIT: usize = 32;
        Invalid::unless(self.0.len() <= LIMIT, || format!("an instruction goes past the limit of {LIMIT} modifiers"))
    }

    fn size(&self) -> usize {
        8 * self.0.len()
    }
}

impl FromIterator<Modifier> for Modifiers {
    fn from_iter<I: IntoIterator<Item = Modifier>>(modifiers: I) -> Self {
        Self(modifiers.into_iter().collect())
    }
}

/// Reads words with dots between them.
impl FromStr for Modifiers {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let modifier =
            |word: &str| Modifier::named(word).ok_or_else(|| NameError::Modifier(word.escape_debug().to_string()));
        text.split_terminator('.').map(modifier).collect()
    }
}

impl fmt::Display for Modifiers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|modifier| modifier.fmt(f))
    }
}
