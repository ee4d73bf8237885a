//! The head of a function.

use std::fmt;

use isogloss_ir::types::Types;
use isogloss_ir::{Invalid, Parsed, Parser, Printer, Text, Type, separated};

use super::{Declaration, StateSpace, integer_after};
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
    preserved: Preserved,
    argument_types: Vec<Type>,
    result_types: Vec<Type>,
}

attribute!(
    Signature,
    "ptx.signature",
    "What a function takes and returns: `<(param u64 \"p\", reg f32 \"x\") -> (param b32 \"r\")>`, or `<() noreturn>`. \
     `abi_preserve 8` and then `abi_preserve_control 2` may follow."
);

/// How many registers a device function keeps for its callers, where it says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Preserved {
    /// The general registers: `.abi_preserve`.
    pub data: Option<u32>,
    /// The control registers: `.abi_preserve_control`.
    pub control: Option<u32>,
}

impl Preserved {
    /// The name of each directive that it stands for, with its number.
    fn directives(self) -> impl Iterator<Item = (&'static str, u32)> {
        let data = self.data.map(|count| ("abi_preserve", count));
        data.into_iter().chain(self.control.map(|count| ("abi_preserve_control", count)))
    }
}

impl Signature {
    /// Makes a signature from the declarations of the parameters and the return values.
    pub fn new(
        parameters: impl IntoIterator<Item = Declaration>,
        returns: impl IntoIterator<Item = Declaration>,
    ) -> Self {
        let parameters: Vec<_> = parameters.into_iter().collect();
        let returns: Vec<_> = returns.into_iter().collect();
        let register =
            |formal: &Declaration| formal.element().register_type().filter(|_| formal.space() == StateSpace::Reg);
        let arguments = parameters.iter().chain(returns.iter().filter(|formal| register(formal).is_none()));
        let argument_types = arguments.map(|formal| register(formal).unwrap_or_else(types::variable)).collect();
        let result_types = returns.iter().filter_map(register).collect();
        Self {
            parameters,
            returns,
            never_returns: false,
            preserved: Preserved::default(),
            argument_types,
            result_types,
        }
    }

    /// Says whether a call of it never returns.
    #[must_use]
    pub fn with_noreturn(self, is_noreturn: bool) -> Self {
        Self { never_returns: is_noreturn, ..self }
    }

    /// Says how many registers it keeps for its callers.
    #[must_use]
    pub fn with_preserved(self, preserved: Preserved) -> Self {
        Self { preserved, ..self }
    }

    /// How many registers it keeps for its callers.
    pub fn preserved(&self) -> Preserved {
        self.preserved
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

    /// The declaration of the entry block's argument at `position`.
    pub fn argument(&self, position: usize) -> Option<&Declaration> {
        let returned =
            || self.returns().filter(|formal| formal.space() != StateSpace::Reg).nth(position - self.parameters.len());
        self.parameters.get(position).or_else(returned)
    }

    /// Whether the two are the same, but for names.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let alike =
            |a: &[Declaration], b: &[Declaration]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_like(b));
        self.preserved == other.preserved
            && alike(&self.parameters, &other.parameters)
            && alike(&self.returns, &other.returns)
    }

    /// Its text in PTX, around `name`: `(.param .b32 r) name(.param .u64 p)`.
    pub fn spell(&self, name: impl fmt::Display) -> String {
        let returns =
            if self.returns.is_empty() { String::new() } else { format!("({}) ", separated(&self.returns, ", ")) };
        let noreturn = if self.never_returns { " .noreturn" } else { "" };
        let preserved: String = self.preserved.directives().map(|(name, count)| format!(" .{name} {count}")).collect();
        format!("{returns}{name}({}){noreturn}{preserved}", separated(&self.parameters, ", "))
    }

    fn parse_inside(p: &mut Parser<'_>) -> Parsed<Self> {
        let list = |p: &mut Parser<'_>| p.delimited::<_, Vec<_>>("(", ")", Declaration::parse_inside);
        let signature = Self::new(list(p)?, if p.eat("->") { list(p)? } else { Vec::new() });
        let never_returns = p.eat("noreturn");
        let data = integer_after(p, "abi_preserve")?;
        let control = integer_after(p, "abi_preserve_control")?;
        Ok(Self { never_returns, preserved: Preserved { data, control }, ..signature })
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
        for (name, count) in self.preserved.directives() {
            p.text(" ").text(name).text(" ").print(count);
        }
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

/// Writes it as in a `.callprototype`, with `_` for the name.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell("_ "))
    }
}
