//! Declarations of variables and parameters, and initial values.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Parsed, Payload, Scanner, Text};

use super::expression::Number;
use super::{Kind, Reader, Token};
use crate::attributes::{Constant, DEPTH_LIMIT, Declaration, Initializer, StateSpace};
use crate::types::Scalar;

/// One name of a declaration.
pub(super) struct Declared<'s> {
    pub(super) name: Token<'s>,
    pub(super) declaration: Declaration,
    /// The number in `name<4>`.
    pub(super) count: Option<usize>,
    pub(super) initializer: Option<Initializer>,
}

impl Declared<'_> {
    /// The declaration of each variable that it stands for.
    pub(super) fn each(&self) -> impl Iterator<Item = Declaration> {
        (0..self.count.unwrap_or(1)).map(|index| match self.count {
            Some(_) => self.declaration.clone().with_name(format!("{}{index}", self.name.text())),
            None => self.declaration.clone(),
        })
    }
}

/// What `.attribute(...)` says.
#[derive(Default)]
pub(super) struct Marks {
    pub(super) is_managed: bool,
    pub(super) unified: Option<(u64, u64)>,
}

/// Says what a name in an initial value is: `Some(true)` for a symbol, and `Some(false)` for a variable of the function.
pub(super) type Resolve<'r> = &'r dyn Fn(&str) -> Option<bool>;

impl<'s> Reader<'s> {
    pub(super) fn is_at_declaration(&self) -> bool {
        StateSpace::from_keyword(self.token.dotted()).is_some() || self.is_at(".align") || self.is_at(".attribute")
    }

    pub(super) fn marks(&mut self, marks: &mut Marks) -> Parsed<()> {
        self.expect("(")?;
        let mark = |r: &mut Self| {
            if r.eat(".managed") {
                marks.is_managed = true;
                return Ok(());
            }
            r.expect(".unified").and_then(|()| r.expect("("))?;
            marks.unified = Some((r.integer()?, r.expect(",").and_then(|()| r.integer())?));
            r.expect(")")
        };
        self.list(")", mark).map(drop)
    }

    /// Reads all that stands before the first name, and gives it as a declaration of `_`.
    fn declaration_head(&mut self) -> Parsed<Declaration> {
        let (mut space, mut bank, mut alignment, mut vector, mut marks) = (None, None, None, None, Marks::default());
        loop {
            if space.is_none()
                && let Some(found) = self.keyword(StateSpace::from_keyword)
            {
                space = Some(found);
                bank =
                    self.eat("[").then(|| self.integer().and_then(|it| self.expect("]").map(|()| it))).transpose()?;
            } else if self.eat(".align") {
                alignment = Some(self.integer()?);
            } else if self.eat(".attribute") {
                self.marks(&mut marks)?;
            } else if vector.is_none() && (self.is_at(".v2") || self.is_at(".v4")) {
                vector = Some(if self.bump().dotted() == "v2" { 2 } else { 4 });
            } else {
                break;
            }
        }
        let space = space.ok_or_else(|| self.expected("a state space"))?;
        let element = self.keyword(Scalar::from_keyword).ok_or_else(|| self.expected("a type"))?;
        let mut head = Declaration::new(space, element, "_");
        if self.eat(".ptr") {
            let space = self.keyword(StateSpace::from_keyword);
            head = head.with_pointer(space, self.eat(".align").then(|| self.integer()).transpose()?);
        }
        head = alignment.into_iter().fold(head, Declaration::with_alignment);
        head = vector.into_iter().fold(head, Declaration::with_vector);
        head = bank.into_iter().fold(head, Declaration::with_bank);
        head = marks.unified.into_iter().fold(head, |head, (high, low)| head.with_unified(high, low));
        Ok(head.with_managed(marks.is_managed))
    }

    /// Reads the dimensions after `name`.
    fn sized(&mut self, head: &Declaration, name: Token<'_>) -> Parsed<Declaration> {
        let mut declaration = head.clone().with_name(name.text());
        while self.eat("[") {
            let size = if self.is_at("]") { None } else { Some(self.integer()?) };
            declaration = declaration.with_dimension(size);
            self.expect("]")?;
        }
        self.checked(name.start, declaration)
    }

    pub(super) fn parameter(&mut self) -> Parsed<(Token<'s>, Declaration)> {
        let head = self.declaration_head()?;
        let name = if self.is_at("_") { self.bump() } else { self.name()? };
        Ok((name, self.sized(&head, name)?))
    }

    /// Reads a declaration of variables up to its semicolon.
    pub(super) fn variables(&mut self, resolve: Resolve<'_>) -> Parsed<Vec<Declared<'s>>> {
        let head = self.declaration_head()?;
        let declared = self.separated(|r| {
            let name = r.name()?;
            let count = r.eat("<").then(|| r.integer().and_then(|it| r.expect(">").map(|()| it))).transpose()?;
            let declaration = r.sized(&head, name)?;
            if head.space() != StateSpace::Reg {
                r.spend(count.unwrap_or(0), declaration.text_size())?;
            }
            let has_value = count.is_none() && head.space() != StateSpace::Reg && r.eat("=");
            let value = has_value.then(|| r.constant(resolve, 0)).transpose()?;
            let initializer = value.map(|value| r.checked(name.start, Initializer::new(value))).transpose()?;
            Ok(Declared { name, declaration, count, initializer })
        })?;
        self.expect(";").map(|()| declared)
    }

    fn constant(&mut self, resolve: Resolve<'_>, depth: usize) -> Parsed<Constant> {
        if depth >= DEPTH_LIMIT {
            return Err(self.error(format_args!("an initial value nests past the limit of {DEPTH_LIMIT} levels")));
        }
        if self.eat("{") {
            return self.list("}", |r| r.constant(resolve, depth + 1)).map(Constant::List);
        }
        if self.is_at_expression() {
            let number = self.expression()?;
            return match (number, number.bits()) {
                (_, Some(mask)) if self.eat("(") => {
                    let inner = self.constant(resolve, depth + 1)?;
                    self.expect(")").map(|()| Constant::Masked(mask as u64, Box::new(inner)))
                }
                (Number::Single(bits), _) => Ok(Constant::F32(bits)),
                (Number::Double(value), _) => Ok(Constant::F64(value.to_bits())),
                (_, bits) => Ok(Constant::Integer(bits.unwrap_or_default())),
            };
        }
        let mut name = self.take(Kind::Name, "an initial value")?;
        if self.eat("=") {
            let value = match self.is_at_expression() {
                true => Constant::Integer(self.integer_expression()?),
                false => Constant::Name(self.name()?.text().into(), 0),
            };
            return Ok(Constant::Field(name.text().into(), Box::new(value)));
        }
        let is_generic = name.text() == "generic" && self.eat("(");
        if is_generic {
            name = self.name()?;
            self.expect(")")?;
        }
        let make: fn(Text, i64) -> Constant = match resolve(name.text()) {
            Some(true) if is_generic => Constant::Generic,
            Some(true) => Constant::Symbol,
            Some(false) if !is_generic => Constant::Name,
            _ => {
                return Err(
                    self.error_at(name.start, format_args!("`{}` is not declared in the module yet", name.text()))
                );
            }
        };
        Ok(make(name.text().into(), self.offset()?))
    }
}
