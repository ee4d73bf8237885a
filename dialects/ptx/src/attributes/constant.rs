//! Initial values, and the data of sections.

use std::fmt;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, FloatFormat, Invalid, Parsed, Parser, Printer, SymbolRef, Text, separated};

use super::{parse_float, parse_offset, print_float};
use crate::spelling::{check_name, is_section_name, write_offset};
use crate::types::Scalar;

/// How deep the braces of an initial value may nest.
pub(crate) const DEPTH_LIMIT: usize = 32;

/// An initial value, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// An integer.
    Integer(i64),
    /// The bits of a single float.
    F32(u32),
    /// The bits of a double float.
    F64(u64),
    /// The address of a variable or function of the module, plus an offset.
    Symbol(Text, i64),
    /// `generic(name)+offset`: the same as a generic address.
    Generic(Text, i64),
    /// A name that is no symbol, plus an offset: a label, a section, or a word such as `nearest`.
    Name(Text, i64),
    /// The distance from the second label to the first.
    Difference(Text, Text),
    /// `0xFF00(value)`: the byte of a value that a mask picks.
    Masked(u64, Box<Constant>),
    /// `{a, b}`
    List(Vec<Constant>),
    /// `name = value`: a property of a texture, sampler or surface.
    Field(Text, Box<Constant>),
}

impl Constant {
    fn parts(&self) -> &[Self] {
        match self {
            Self::List(list) => list,
            Self::Masked(_, inner) | Self::Field(_, inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    /// Calls `visit` on this constant and on all that is in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Constant)) {
        visit(self);
        for part in self.parts() {
            part.walk(visit);
        }
    }

    fn parse(p: &mut Parser<'_>, depth: usize) -> Parsed<Self> {
        if depth >= DEPTH_LIMIT {
            return Err(p.error(format_args!("an initial value nests past the limit of {DEPTH_LIMIT} levels")));
        }
        let inner = |p: &mut Parser<'_>| Self::parse(p, depth + 1);
        let offset = |p: &mut Parser<'_>| parse_offset(p).map(Option::unwrap_or_default);
        Ok(if p.is_at_number() {
            Self::Integer(p.integer()?)
        } else if p.eat("f32") {
            Self::F32(parse_float(p, FloatFormat::F32)? as u32)
        } else if p.eat("f64") {
            Self::F64(parse_float(p, FloatFormat::F64)?)
        } else if p.is_at("@") {
            Self::Symbol(p.symbol_name()?, offset(p)?)
        } else if p.eat("generic") {
            Self::Generic(p.enclosed("(", ")", Parser::symbol_name)?, offset(p)?)
        } else if p.eat("mask") {
            Self::Masked(p.integer()?, Box::new(p.enclosed("(", ")", inner)?))
        } else if p.is_at("[") {
            Self::List(p.delimited("[", "]", inner)?)
        } else if p.is_at("\"") {
            let name = p.string()?;
            if p.eat("=") {
                Self::Field(name, Box::new(inner(p)?))
            } else if p.eat("-") {
                Self::Difference(name, p.string()?)
            } else {
                Self::Name(name, offset(p)?)
            }
        } else {
            return Err(p.expected("a constant"));
        })
    }

    fn print<'p, 'o>(&self, p: &'p mut Printer<'o>) -> &'p mut Printer<'o> {
        let plus = |p: &mut Printer<'_>, offset: i64| {
            if offset != 0 {
                p.text(" + ").print(offset);
            }
        };
        match self {
            Self::Integer(value) => _ = p.print(*value),
            Self::F32(bits) => print_float(p, FloatFormat::F32, (*bits).into()),
            Self::F64(bits) => print_float(p, FloatFormat::F64, *bits),
            Self::Symbol(name, offset) => plus(p.symbol_name(name), *offset),
            Self::Generic(name, offset) => plus(p.text("generic(").symbol_name(name).text(")"), *offset),
            Self::Name(name, offset) => plus(p.string(name), *offset),
            Self::Difference(end, start) => _ = p.string(end).text(" - ").string(start),
            Self::Masked(mask, inner) => _ = inner.print(p.text("mask ").print(*mask).text("(")).text(")"),
            Self::List(list) => _ = p.text("[").list_with(list, |p, item| item.print(p)).text("]"),
            Self::Field(name, inner) => _ = inner.print(p.string(name).text(" = ")),
        }
        p
    }

    fn check(&self, depth: usize) -> Result<(), Invalid> {
        Invalid::unless(depth < DEPTH_LIMIT, || {
            format!("an initial value nests past the limit of {DEPTH_LIMIT} levels")
        })?;
        match self {
            Self::Name(name, _) if is_section_name(name) => {}
            Self::Symbol(name, _) | Self::Generic(name, _) | Self::Name(name, _) | Self::Field(name, _) => {
                check_name(name)?
            }
            Self::Difference(end, start) => check_name(end).and(check_name(start))?,
            Self::Masked(mask, _) => {
                let is_byte = (0..8).any(|byte| *mask == 0xFF << (8 * byte));
                Invalid::unless(is_byte, || format!("the mask {mask:#x} does not pick one byte"))?;
            }
            _ => {}
        }
        self.parts().iter().try_for_each(|part| part.check(depth + 1))
    }

    fn size(&self) -> usize {
        let mut bytes = 0;
        self.walk(&mut |part| match part {
            Self::Name(name, _) | Self::Field(name, _) => bytes += name.len(),
            Self::Difference(end, start) => bytes += end.len() + start.len(),
            _ => bytes += 4,
        });
        bytes
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::F32(bits) => write!(f, "0f{bits:08X}"),
            Self::F64(bits) => write!(f, "0d{bits:016X}"),
            Self::Symbol(name, offset) | Self::Name(name, offset) => write!(f, "{name}").and(write_offset(f, *offset)),
            Self::Generic(name, offset) => write!(f, "generic({name})").and(write_offset(f, *offset)),
            Self::Difference(end, start) => write!(f, "{end}-{start}"),
            Self::Masked(mask, inner) => write!(f, "{mask:#X}({inner})"),
            Self::List(list) => write!(f, "{{{}}}", separated(list, ", ")),
            Self::Field(name, inner) => write!(f, "{name} = {inner}"),
        }
    }
}

/// The initial value of a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Initializer {
    value: Constant,
    /// The symbols in `value`, as attributes, so that the core finds these uses.
    symbols: Vec<Attribute>,
}

attribute!(
    Initializer,
    "ptx.initializer",
    "An initial value: `<[1, f32(0.5), @table + 8, generic(@text), mask 255(@text)]>`, or `<[\"filter_mode\" = \"nearest\"]>`.",
    symbols = symbols
);

impl Initializer {
    /// Makes the initial value `value`.
    pub fn new(value: Constant) -> Self {
        let mut symbols = Vec::new();
        value.walk(&mut |part| {
            if let Constant::Symbol(name, _) | Constant::Generic(name, _) = part {
                symbols.push(SymbolRef::new(name).into());
            }
        });
        Self { value, symbols }
    }

    /// The value.
    pub fn value(&self) -> &Constant {
        &self.value
    }

    pub(crate) fn first_symbol(&self) -> Option<&SymbolRef> {
        self.symbols.first()?.get()
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        Constant::parse(p, 0).map(Self::new)
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        self.value.print(p);
    }

    fn check(&self) -> Result<(), Invalid> {
        self.value.check(0)
    }

    fn size(&self) -> usize {
        self.value.size()
    }
}

impl fmt::Display for Initializer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// One item of a section.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SectionEntry {
    /// A label for this position in the section.
    Label(Text),
    /// An integer, a name or a difference, in `.b8` to `.b64`.
    Data(Scalar, Constant),
}

impl SectionEntry {
    pub(crate) fn check(&self) -> Result<(), Invalid> {
        match self {
            SectionEntry::Label(name) => check_name(name),
            SectionEntry::Data(scalar, value) => {
                let fits = match (scalar, value) {
                    (Scalar::B8 | Scalar::B16 | Scalar::B32, Constant::Integer(value)) => {
                        // The number may be meant as signed or as unsigned.
                        (-1 << (scalar.width() - 1)..1 << scalar.width()).contains(value)
                    }
                    (Scalar::B64, Constant::Integer(_)) => true,
                    (Scalar::B32 | Scalar::B64, Constant::Name(..) | Constant::Difference(..)) => true,
                    _ => false,
                };
                value.check(0).and_then(|()| Invalid::unless(fits, || format!("a section cannot hold `{self}`")))
            }
        }
    }
}

impl fmt::Display for SectionEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label(name) => write!(f, "{name}:"),
            Self::Data(scalar, value) => write!(f, ".{} {value}", scalar.keyword()),
        }
    }
}

/// What a section holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionData(Vec<SectionEntry>);

attribute!(
    SectionData,
    "ptx.data",
    "What a section holds: `<label \"start\", b8 1, 2, b32 \".debug_loc\" + 4>`. A width holds until the next."
);

impl SectionData {
    /// Makes the data of a section from its entries.
    pub fn new(entries: impl IntoIterator<Item = SectionEntry>) -> Self {
        Self(entries.into_iter().collect())
    }

    /// Each entry.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &SectionEntry> + Clone {
        self.0.iter()
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        let mut width = Scalar::B8;
        let entry = |p: &mut Parser<'_>| {
            if p.eat("label") {
                return p.string().map(SectionEntry::Label);
            }
            if !p.next_identifier().is_empty() {
                width = Scalar::parse_keywords(p)?;
            }
            Ok(SectionEntry::Data(width, Constant::parse(p, 0)?))
        };
        if p.is_at(">") { Ok(Self::default()) } else { p.separated(entry).map(Self) }
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        let mut width = None;
        p.list_with(self.iter(), |p, entry| match entry {
            SectionEntry::Label(name) => p.text("label ").string(name),
            SectionEntry::Data(scalar, value) if width.replace(*scalar) == Some(*scalar) => value.print(p),
            SectionEntry::Data(scalar, value) => value.print(p.text(scalar.keyword()).text(" ")),
        });
    }

    fn check(&self) -> Result<(), Invalid> {
        self.iter().try_for_each(SectionEntry::check)
    }

    fn size(&self) -> usize {
        let size = |entry: &SectionEntry| match entry {
            SectionEntry::Label(name) => name.len(),
            SectionEntry::Data(_, value) => value.size(),
        };
        self.iter().map(size).sum()
    }
}

/// One entry on each line.
impl fmt::Display for SectionData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        separated(self.iter(), "\n").fmt(f)
    }
}
