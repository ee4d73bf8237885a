//! The operands of an instruction, as PTX writes them.

use std::cell::RefCell;
use std::fmt;

use isogloss_ir::{Attribute, FloatFormat, Invalid, Parsed, Parser, Printer, SymbolRef, Text};

use super::{parse_float, parse_offset, print_float};
use crate::spelling::check_name;

/// No operand of PTX nests deeper.
const DEPTH_LIMIT: usize = 6;

/// One operand of an instruction, or a part of one. It holds no registers: `Read` and `Write` are holes, which the op's
/// sources and results fill in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// The op's next source: a register that is read, or a variable of the function.
    Read,
    /// The op's next result.
    Write,
    /// `_`: a result that is dropped.
    Sink,
    /// An integer.
    Integer(i64),
    /// The bits of a single float.
    F32(u32),
    /// The bits of a double float.
    F64(u64),
    /// A variable or function of the module.
    Symbol(Text),
    /// `{a, b}`
    Vector(Vec<Argument>),
    /// `[a]`, or `[texture, {x, y}]`.
    Address(Vec<Argument>),
    /// `a|b`
    Pair(Box<Argument>, Box<Argument>),
    /// `!a`
    Not(Box<Argument>),
    /// `-a`
    Minus(Box<Argument>),
    /// `a.b0`: bytes or halves of a register.
    Select(Box<Argument>, Text),
    /// `a+4`
    Offset(Box<Argument>, i64),
    /// `a[i]`: an element of an array.
    Element(Box<Argument>, Box<Argument>),
}

/// Reads a source, if one is next.
type ParseSource<'f, 's> = &'f mut dyn FnMut(&mut Parser<'s>) -> Parsed<bool>;

impl Argument {
    /// `self+offset`
    #[must_use]
    pub fn plus(self, offset: i64) -> Self {
        if offset == 0 { self } else { Self::Offset(Box::new(self), offset) }
    }

    /// The arguments directly in it.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Argument> {
        let (list, first, second): (&[Self], _, _) = match self {
            Self::Vector(list) | Self::Address(list) => (list, None, None),
            Self::Pair(a, b) | Self::Element(a, b) => (&[], Some(&**a), Some(&**b)),
            Self::Not(a) | Self::Minus(a) | Self::Select(a, _) | Self::Offset(a, _) => (&[], Some(&**a), None),
            _ => (&[], None, None),
        };
        list.iter().chain(first).chain(second)
    }

    /// Calls `visit` on this argument and on all that is in it, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Argument)) {
        visit(self);
        for part in self.parts() {
            part.walk(visit);
        }
    }

    fn check(&self, depth: usize) -> Result<(), Invalid> {
        Invalid::unless(depth < DEPTH_LIMIT, || format!("an operand nests past the limit of {DEPTH_LIMIT} levels"))?;
        match self {
            Self::Symbol(name) => check_name(name)?,
            Self::Select(_, part) => Invalid::unless(Self::is_selector(part.as_bytes()), || {
                format!("{part:?} does not select bytes or halves")
            })?,
            _ => {}
        }
        self.parts().try_for_each(|part| part.check(depth + 1))
    }

    /// Whether `text` selects bytes or halves of a register in a video instruction, as `b0` and `h10` do.
    pub(crate) fn is_selector(text: &[u8]) -> bool {
        let [b'b' | b'h', digits @ ..] = text else { return false };
        (1..=4).contains(&digits.len()) && digits.iter().all(|digit| (b'0'..=b'7').contains(digit))
    }

    /// Reads an argument in the IR's syntax. `source` reads a source, which is `%name` in an op and `?` in an
    /// attribute.
    pub(crate) fn parse<'s>(p: &mut Parser<'s>, depth: usize, source: ParseSource<'_, 's>) -> Parsed<Self> {
        let first = Self::parse_single(p, depth, source)?;
        Ok(if p.eat("|") {
            Self::Pair(Box::new(first), Box::new(Self::parse_single(p, depth, source)?))
        } else {
            first
        })
    }

    fn parse_single<'s>(p: &mut Parser<'s>, depth: usize, source: ParseSource<'_, 's>) -> Parsed<Self> {
        if depth >= DEPTH_LIMIT {
            return Err(p.error(format_args!("an operand nests past the limit of {DEPTH_LIMIT} levels")));
        }
        let is_source = source(p)?;
        let mut inner = |p: &mut Parser<'s>| Self::parse(p, depth + 1, source);
        let mut whole = if is_source {
            Self::Read
        } else if p.eat("*") {
            Self::Write
        } else if p.eat("_") {
            Self::Sink
        } else if p.eat("f32") {
            Self::F32(parse_float(p, FloatFormat::F32)? as u32)
        } else if p.eat("f64") {
            Self::F64(parse_float(p, FloatFormat::F64)?)
        } else if p.eat("minus") {
            Self::Minus(Box::new(p.enclosed("(", ")", &mut inner)?))
        } else if p.eat("!") {
            return Ok(Self::Not(Box::new(Self::parse_single(p, depth + 1, source)?)));
        } else if p.is_at("(") {
            p.enclosed("(", ")", &mut inner)?
        } else if p.is_at("@") {
            Self::Symbol(p.symbol_name()?)
        } else if p.is_at("{") {
            Self::Vector(p.delimited("{", "}", &mut inner)?)
        } else if p.is_at("[") {
            Self::Address(p.delimited("[", "]", &mut inner)?)
        } else if p.is_at_number() {
            Self::Integer(p.integer()?)
        } else {
            return Err(p.expected("an operand"));
        };
        // At most one postfix operator follows.
        if p.eat("part") {
            whole = Self::Select(Box::new(whole), p.identifier()?.into());
        } else if p.is_at("[") {
            whole = Self::Element(Box::new(whole), Box::new(p.enclosed("[", "]", inner)?));
        } else if let Some(offset) = parse_offset(p)? {
            whole = Self::Offset(Box::new(whole), offset);
        }
        Ok(whole)
    }

    /// Prints it in the IR's syntax. `source` prints the next source.
    pub(crate) fn print(&self, p: &mut Printer<'_>, source: &mut dyn FnMut(&mut Printer<'_>)) {
        let mut list = |p: &mut Printer<'_>, open, close| {
            p.text(open).list_with(self.parts(), |p, part| {
                part.print(p, source);
                p
            });
            p.text(close);
        };
        match self {
            Self::Write => _ = p.text("*"),
            Self::Sink => _ = p.text("_"),
            Self::Integer(value) => _ = p.print(*value),
            Self::F32(bits) => print_float(p, FloatFormat::F32, (*bits).into()),
            Self::F64(bits) => print_float(p, FloatFormat::F64, *bits),
            Self::Symbol(name) => _ = p.symbol_name(name),
            Self::Vector(_) => list(p, "{", "}"),
            Self::Address(_) => list(p, "[", "]"),
            Self::Minus(_) => list(p, "minus(", ")"),
            Self::Read => source(p),
            Self::Not(inner) => inner.print_tight(p.text("!"), source),
            Self::Pair(first, second) => {
                first.print_tight(p, source);
                second.print_tight(p.text(" | "), source);
            }
            Self::Select(inner, part) => {
                inner.print_tight(p, source);
                p.text(" part ").identifier_or_string(part);
            }
            Self::Offset(inner, offset) => {
                inner.print_tight(p, source);
                p.text(" + ").print(*offset);
            }
            Self::Element(array, index) => {
                array.print_tight(p, source);
                index.print(p.text("["), source);
                p.text("]");
            }
        }
    }

    /// Prints it, in parentheses if an operator beside it would otherwise apply to only a part.
    fn print_tight(&self, p: &mut Printer<'_>, source: &mut dyn FnMut(&mut Printer<'_>)) {
        let is_loose =
            matches!(self, Self::Pair(..) | Self::Not(_) | Self::Select(..) | Self::Offset(..) | Self::Element(..));
        self.print(p.text(if is_loose { "(" } else { "" }), source);
        p.text(if is_loose { ")" } else { "" });
    }

    /// Writes it in PTX's syntax.
    fn spell(&self, f: &mut fmt::Formatter<'_>, name: &mut Namer<'_>) -> fmt::Result {
        let (before, between, after) = match self {
            Self::Read | Self::Write | Self::Symbol(_) => return name(self, f),
            Self::Sink => return f.write_str("_"),
            Self::Integer(value) => return write!(f, "{value}"),
            Self::F32(bits) => return write!(f, "0f{bits:08X}"),
            Self::F64(bits) => return write!(f, "0d{bits:016X}"),
            Self::Select(inner, part) => return inner.spell(f, name).and_then(|()| write!(f, ".{part}")),
            Self::Offset(inner, offset) => return inner.spell(f, name).and_then(|()| write!(f, "+{offset}")),
            Self::Vector(_) => ("{", ", ", "}"),
            Self::Address(_) => ("[", ", ", "]"),
            Self::Pair(..) => ("", "|", ""),
            Self::Element(..) => ("", "[", "]"),
            Self::Not(_) => ("!", "", ""),
            Self::Minus(_) => ("-", "", ""),
        };
        f.write_str(before)?;
        spell_list(self.parts(), between, f, name)?;
        f.write_str(after)
    }
}

/// Writes the name of a register, variable or symbol.
type Namer<'n> = dyn FnMut(&Argument, &mut fmt::Formatter<'_>) -> fmt::Result + 'n;

fn spell_list<'a>(
    list: impl Iterator<Item = &'a Argument>,
    between: &str,
    f: &mut fmt::Formatter<'_>,
    name: &mut Namer<'_>,
) -> fmt::Result {
    for (position, item) in list.enumerate() {
        if position > 0 {
            f.write_str(between)?;
        }
        item.spell(f, name)?;
    }
    Ok(())
}

/// All operands of an instruction, destinations too, in PTX's order.
///
/// ```
/// use isogloss_ptx::attributes::{Argument, Arguments};
///
/// let load = Arguments::new([Argument::Write, Argument::Address(vec![Argument::Read.plus(4)])]);
/// let mut names = ["%r1", "%rd2"].into_iter();
/// assert_eq!(load.spell(|_| names.next().unwrap()).to_string(), "%r1, [%rd2+4]");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments {
    list: Vec<Argument>,
    /// The symbols in `list`, as attributes, so that the core finds these uses.
    symbols: Vec<Attribute>,
    reads: usize,
    writes: usize,
}

attribute!(
    Arguments,
    "ptx.arguments",
    "The operands of an instruction as PTX writes them, with `*` for each result and `?` for each source: `<*, [? + 4]>`.",
    symbols = symbols
);

impl Arguments {
    /// Makes the list of these operands.
    pub fn new(list: impl IntoIterator<Item = Argument>) -> Self {
        let list: Vec<_> = list.into_iter().collect();
        let mut whole = Self::default();
        for argument in &list {
            argument.walk(&mut |part| match part {
                Argument::Read => whole.reads += 1,
                Argument::Write => whole.writes += 1,
                Argument::Symbol(name) => whole.symbols.push(SymbolRef::new(name).into()),
                _ => {}
            });
        }
        Self { list, ..whole }
    }

    /// Each operand.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Argument> + DoubleEndedIterator + Clone {
        self.list.iter()
    }

    /// How many [`Argument::Read`] are in them.
    pub fn reads(&self) -> usize {
        self.reads
    }

    /// How many [`Argument::Write`] are in them.
    pub fn writes(&self) -> usize {
        self.writes
    }

    /// Their text in PTX. `name` is asked for each `Read`, `Write` and `Symbol`, in order.
    pub fn spell<N: fmt::Display>(&self, name: impl FnMut(&Argument) -> N) -> impl fmt::Display {
        struct Spelled<'a, F>(&'a Arguments, RefCell<F>);
        impl<N: fmt::Display, F: FnMut(&Argument) -> N> fmt::Display for Spelled<'_, F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                spell_list(self.0.iter(), ", ", f, &mut |leaf, f| self.1.borrow_mut()(leaf).fmt(f))
            }
        }
        Spelled(self, RefCell::new(name))
    }

    pub(crate) fn as_slice(&self) -> &[Argument] {
        &self.list
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        if p.is_at(">") {
            return Ok(Self::default());
        }
        p.separated::<_, Vec<_>>(|p| Argument::parse(p, 0, &mut |p| Ok(p.eat("?")))).map(Self::new)
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        p.list_with(self.iter(), |p, argument| {
            argument.print(p, &mut |p| _ = p.text("?"));
            p
        });
    }

    fn check(&self) -> Result<(), Invalid> {
        self.iter().try_for_each(|argument| argument.check(0))
    }

    fn size(&self) -> usize {
        let mut parts = 0;
        for argument in self.iter() {
            argument.walk(&mut |_| parts += 1);
        }
        4 * parts
    }
}
