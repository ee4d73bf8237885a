//! Parses the declarations of variables and parameters, and initial values.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Parsed, Payload, Scanner, Text};

use super::expression::Number;
use super::{Kind, Reader, Token};
use crate::attributes::{Constant, DEPTH_LIMIT, Declaration, Initializer, StateSpace};
use crate::types::Scalar;

/// One of the names that a declaration lists.
pub(super) struct Declared<'s> {
    pub(super) name: Token<'s>,
    pub(super) declaration: Declaration,
    /// The number in `name<4>`.
    pub(super) count: Option<usize>,
    pub(super) initializer: Option<Initializer>,
}

impl Declared<'_> {
    /// One declaration for each variable that it stands for: `x<2>` declares `x0` and `x1`.
    pub(super) fn each(&self) -> impl Iterator<Item = Declaration> {
        (0..self.count.unwrap_or(1)).map(|index| match self.count {
            Some(_) => self.declaration.clone().with_name(format!("{}{index}", self.name.text())),
            None => self.declaration.clone(),
        })
    }
}

/// What `.attribute(...)` says.
#[derive(Default)]
pub(super) struct VariableAttributes {
    pub(super) is_managed: bool,
    pub(super) unified: Option<(u64, u64)>,
}

/// A parameter or a return value of a function.
pub(super) struct Formal<'s> {
    pub(super) name: Token<'s>,
    pub(super) declaration: Declaration,
}

/// Where a name in an initial value is declared.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Module,
    Function,
}

/// Looks up a name in an initial value.
pub(super) type Resolve<'r> = &'r dyn Fn(&str) -> Option<Owner>;

impl<'s> Reader<'s> {
    pub(super) fn is_at_declaration(&self) -> bool {
        StateSpace::from_keyword(self.token.dotted()).is_some() || self.is_at(".align") || self.is_at(".attribute")
    }

    /// Reads the list after `.attribute` into `attributes`.
    pub(super) fn attributes(&mut self, attributes: &mut VariableAttributes) -> Parsed<()> {
        self.expect("(")?;
        let mark = |r: &mut Self| {
            if r.eat(".managed") {
                attributes.is_managed = true;
                return Ok(());
            }
            r.expect(".unified")?;
            r.expect("(")?;
            let high = r.integer()?;
            r.expect(",")?;
            attributes.unified = Some((high, r.integer()?));
            r.expect(")")
        };
        self.list(")", mark).map(drop)
    }

    /// Reads all that stands before the first name, and gives it as a declaration of `_`.
    fn declaration_head(&mut self) -> Parsed<Declaration> {
        let mut space = None;
        let mut bank = None;
        let mut alignment = None;
        let mut vector = None;
        let mut attributes = VariableAttributes::default();
        // These may come in any order.
        loop {
            if space.is_none()
                && let Some(found) = self.keyword(StateSpace::from_keyword)
            {
                space = Some(found);
                bank = self.bracketed_integer("[", "]")?;
            } else if self.eat(".align") {
                alignment = Some(self.integer()?);
            } else if self.eat(".attribute") {
                self.attributes(&mut attributes)?;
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
            head = head.with_pointer(space, self.after(".align", Self::integer)?);
        }
        if let Some(bytes) = alignment {
            head = head.with_alignment(bytes);
        }
        if let Some(length) = vector {
            head = head.with_vector(length);
        }
        if let Some(bank) = bank {
            head = head.with_bank(bank);
        }
        if let Some((high, low)) = attributes.unified {
            head = head.with_unified(high, low);
        }
        Ok(head.with_managed(attributes.is_managed))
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

    pub(super) fn parameter(&mut self) -> Parsed<Formal<'s>> {
        let head = self.declaration_head()?;
        let name = if self.is_at("_") { self.bump() } else { self.name()? };
        Ok(Formal { name, declaration: self.sized(&head, name)? })
    }

    /// Reads a declaration of variables up to its semicolon.
    pub(super) fn variables(&mut self, resolve: Resolve<'_>) -> Parsed<Vec<Declared<'s>>> {
        let head = self.declaration_head()?;
        let declared = self.separated(|r| {
            let name = r.name()?;
            let count = r.bracketed_integer("<", ">")?;
            let declaration = r.sized(&head, name)?;
            // A range of variables becomes one op for each. A range of registers is never expanded.
            if head.space() != StateSpace::Reg {
                r.charge(count.unwrap_or(0), declaration.text_size())?;
            }
            let has_value = count.is_none() && head.space() != StateSpace::Reg && r.eat("=");
            let mut initializer = None;
            if has_value {
                let value = r.constant(resolve, 0)?;
                initializer = Some(r.checked(name.start, Initializer::new(value))?);
            }
            Ok(Declared { name, declaration, count, initializer })
        })?;
        self.expect(";").map(|()| declared)
    }

    /// Reads an initial value that is nested in `depth` others.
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
                // `0xFF00(value)` picks one byte of a value.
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
        // A property of a texture or sampler, such as `filter_mode = nearest`.
        if self.eat("=") {
            let value = if self.is_at_expression() {
                Constant::Integer(self.integer_expression()?)
            } else {
                Constant::Name(self.name()?.text().into(), 0)
            };
            return Ok(Constant::Field(name.text().into(), Box::new(value)));
        }
        let is_generic = name.text() == "generic" && self.eat("(");
        if is_generic {
            name = self.name()?;
            self.expect(")")?;
        }
        let make: fn(Text, i64) -> Constant = match resolve(name.text()) {
            Some(Owner::Module) if is_generic => Constant::Generic,
            Some(Owner::Module) => Constant::Symbol,
            Some(Owner::Function) if !is_generic => Constant::Name,
            _ => {
                return Err(
                    self.error_at(name.start, format_args!("`{}` is not declared in the module yet", name.text()))
                );
            }
        };
        Ok(make(name.text().into(), self.offset()?))
    }
}
