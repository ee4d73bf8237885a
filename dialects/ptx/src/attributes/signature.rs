//! The head of a function.

use std::fmt;

use isogloss_ir::define::Enumeration;
use isogloss_ir::types::Types;
use isogloss_ir::{Invalid, Parsed, Parser, Printer, Text, Type, enumeration, separated};

use super::{Declaration, StateSpace};
use crate::types;

/// What a function takes and returns.
///
/// The entry block has an argument for each parameter, and then one for each return value in `.param` space. A
/// register is a value, and anything in `.param` space is a `!ptx.variable`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    parameters: Vec<Declaration>,
    returns: Vec<Declaration>,
    never_returns: bool,
    argument_types: Vec<Type>,
    result_types: Vec<Type>,
}

attribute!(
    Signature,
    "ptx.signature",
    "What a function takes and returns: `<(param u64 \"p\", reg f32 \"x\") -> (param b32 \"r\")>`, or `<() noreturn>`."
);

impl Signature {
    /// With these parameters and return values.
    pub fn new(
        parameters: impl IntoIterator<Item = Declaration>,
        returns: impl IntoIterator<Item = Declaration>,
    ) -> Self {
        let (parameters, returns): (Vec<_>, Vec<_>) = (parameters.into_iter().collect(), returns.into_iter().collect());
        let register = |it: &Declaration| it.element().register_type().filter(|_| it.space() == StateSpace::Reg);
        let arguments = parameters.iter().chain(returns.iter().filter(|it| register(it).is_none()));
        let argument_types = arguments.map(|it| register(it).unwrap_or_else(types::variable)).collect();
        let result_types = returns.iter().filter_map(register).collect();
        Self { parameters, returns, never_returns: false, argument_types, result_types }
    }

    /// Says whether a call of it never returns.
    #[must_use]
    pub fn with_noreturn(self, is_noreturn: bool) -> Self {
        Self { never_returns: is_noreturn, ..self }
    }

    /// The parameters.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = &Declaration> + Clone {
        self.parameters.iter()
    }

    /// The return values.
    pub fn returns(&self) -> impl ExactSizeIterator<Item = &Declaration> + Clone {
        self.returns.iter()
    }

    /// Whether it is marked `.noreturn`.
    pub fn is_noreturn(&self) -> bool {
        self.never_returns
    }

    /// The types of the entry block's arguments.
    pub fn argument_types(&self) -> Types<'_> {
        Types::new(&self.argument_types)
    }

    /// The types of the registers that it returns.
    pub fn result_types(&self) -> Types<'_> {
        Types::new(&self.result_types)
    }

    /// What declares the entry block's argument at `position`.
    pub fn argument(&self, position: usize) -> Option<&Declaration> {
        let returned =
            || self.returns().filter(|it| it.space() != StateSpace::Reg).nth(position - self.parameters.len());
        self.parameters.get(position).or_else(returned)
    }

    /// Whether the two are the same, but for names.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let alike =
            |a: &[Declaration], b: &[Declaration]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_like(b));
        alike(&self.parameters, &other.parameters) && alike(&self.returns, &other.returns)
    }

    /// Its text in PTX, around `name`: `(.param .b32 r) name(.param .u64 p)`.
    pub fn spell(&self, name: impl fmt::Display) -> String {
        let returns = match self.returns.is_empty() {
            true => String::new(),
            false => format!("({}) ", separated(&self.returns, ", ")),
        };
        let noreturn = if self.never_returns { " .noreturn" } else { "" };
        format!("{returns}{name}({}){noreturn}", separated(&self.parameters, ", "))
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        let list = |p: &mut Parser<'_>| p.delimited::<_, Vec<_>>("(", ")", Declaration::parse_inside);
        let signature = Self::new(list(p)?, if p.eat("->") { list(p)? } else { Vec::new() });
        Ok(Self { never_returns: p.eat("noreturn"), ..signature })
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        let list = |p: &mut Printer<'_>, list: &[Declaration]| {
            p.text("(").list_with(list, |p, declaration| {
                declaration.print_inside(p);
                p
            });
            p.text(")");
        };
        list(p, &self.parameters);
        if !self.returns.is_empty() {
            list(p.text(" -> "), &self.returns);
        }
        p.text(if self.never_returns { " noreturn" } else { "" });
    }

    fn check(&self) -> Result<(), Invalid> {
        let mut names = rustc_hash::FxHashSet::<&Text>::default();
        for declaration in self.parameters().chain(self.returns()) {
            declaration.check()?;
            let rule = |holds, why: &str| Invalid::unless(holds, || format!("`{}` {why}", declaration.name()));
            rule(matches!(declaration.space(), StateSpace::Reg | StateSpace::Param), "must be in `.param` or `.reg`")?;
            rule(declaration.vector().is_none() || declaration.is_array(), "cannot be a vector")?;
            rule(declaration.name() == "_" || names.insert(declaration.name()), "is declared twice")?;
        }
        let are_registers = self.returns.len() == self.result_types.len();
        Invalid::unless(self.returns.len() < 2 || are_registers, || "several return values must all be registers")?;
        Invalid::unless(!self.never_returns || self.returns.is_empty(), || "a `.noreturn` function has no return value")
    }

    fn size(&self) -> usize {
        self.parameters().chain(self.returns()).map(Declaration::size).sum()
    }
}

/// As a `.callprototype` has it.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell("_ "))
    }
}

/// What a kernel says about how it is launched and tuned.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Directive {
    #[keyword = "maxntid"]
    MaxThreads,
    #[keyword = "reqntid"]
    RequiredThreads,
    #[keyword = "minnctapersm"]
    MinBlocksPerSm,
    #[keyword = "maxnctapersm"]
    MaxBlocksPerSm,
    #[keyword = "maxnreg"]
    MaxRegisters,
    #[keyword = "explicitcluster"]
    ExplicitCluster,
    #[keyword = "reqnctapercluster"]
    RequiredBlocksPerCluster,
    #[keyword = "maxclusterrank"]
    MaxClusterRank,
}

impl Directive {
    /// The most numbers that it takes. It takes at least one if it takes any.
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::ExplicitCluster => 0,
            Self::MaxThreads | Self::RequiredThreads | Self::RequiredBlocksPerCluster => 3,
            _ => 1,
        }
    }
}

/// The directives in the head of a kernel, each with its numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Directives(Vec<(Directive, Vec<u32>)>);

attribute!(Directives, "ptx.directives", "The directives of a kernel: `<maxntid(256, 1, 1), explicitcluster()>`.");

impl Directives {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one.
    #[must_use]
    pub fn with(mut self, directive: Directive, numbers: impl IntoIterator<Item = u32>) -> Self {
        self.0.push((directive, numbers.into_iter().collect()));
        self
    }

    /// Each directive with its numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Directive, impl ExactSizeIterator<Item = u32> + Clone)> {
        self.0.iter().map(|(directive, numbers)| (*directive, numbers.iter().copied()))
    }

    /// The numbers of `directive`, if it is there.
    pub fn get(&self, directive: Directive) -> Option<impl ExactSizeIterator<Item = u32> + Clone> {
        self.iter().filter(|(kind, _)| *kind == directive).last().map(|(_, numbers)| numbers)
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        if p.is_at(">") {
            return Ok(Self::new());
        }
        p.separated(|p| Ok((Directive::parse_keywords(p)?, p.delimited("(", ")", Parser::integer::<u32>)?))).map(Self)
    }

    fn print_inside(&self, p: &mut Printer<'_>) {
        p.list_with(self.iter(), |p, (directive, numbers)| {
            p.text(directive.keyword()).text("(").list(numbers).text(")")
        });
    }

    fn check(&self) -> Result<(), Invalid> {
        for (directive, numbers) in &self.0 {
            let (name, most) = (directive.keyword(), directive.arity());
            let wanted = ["no number", "one number", "", "one to three numbers"][most];
            Invalid::unless((most.min(1)..=most).contains(&numbers.len()), || format!("`.{name}` takes {wanted}"))?;
            Invalid::unless(!numbers.contains(&0), || format!("`.{name}` cannot be zero"))?;
        }
        use Directive::*;
        [(MaxThreads, RequiredThreads), (RequiredBlocksPerCluster, MaxClusterRank)].into_iter().try_for_each(
            |(a, b)| {
                let has_both = self.get(a).is_some() && self.get(b).is_some();
                Invalid::unless(!has_both, || format!("a kernel cannot have both `.{a}` and `.{b}`"))
            },
        )
    }

    fn size(&self) -> usize {
        24 * self.0.len()
    }
}

/// One on each line.
impl fmt::Display for Directives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(directive, numbers)| format!(".{directive} {}", separated(numbers, ", ")).trim_end().to_owned();
        separated(self.iter().map(line), "\n").fmt(f)
    }
}
