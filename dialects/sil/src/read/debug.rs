//! Source locations, scopes and variables.

use isogloss_ir::{Attribute, Location, OpState, Parsed, Scanner};

use super::Reader;
use crate::attributes::{GENERATED, SOURCE_LOCATION, Variable};

impl<'s> Reader<'s> {
    /// Reads what follows `loc`: whether it is generated, and where it is.
    fn position(&mut self) -> Parsed<(bool, Location)> {
        let (is_generated, file) = (self.c.eat("*"), self.c.string()?);
        let mut number = || self.c.expect(":").and_then(|()| self.c.integer());
        Ok((is_generated, Location::file(&*file, number()?, number()?)))
    }

    pub(super) fn source_location(&mut self, state: &mut OpState) -> Parsed<()> {
        let (is_generated, location) = self.position()?;
        state.set_attribute(SOURCE_LOCATION, location);
        if is_generated {
            state.set_attribute(GENERATED, Attribute::UNIT);
        }
        Ok(())
    }

    /// Reads the number of a scope, which must be declared before `user`.
    pub(super) fn scope_number(&mut self, user: usize) -> Parsed<i64> {
        let (start, number) = (self.c.offset, self.c.integer()?);
        let is_declared = self.outline.scopes.get(&number).is_some_and(|&declared| declared < user);
        if is_declared {
            Ok(number)
        } else {
            Err(self.c.error_at(start, format_args!("no scope {number} is declared before this")))
        }
    }

    /// Reads `, let, name "x", argno 1` and the like, if it is there.
    pub(super) fn variable(&mut self, state: &mut OpState, options: &mut Vec<&'s str>) -> Parsed<()> {
        let (start, mut is_mutable) = (self.c.offset, false);
        let (mut name, mut argument, mut ty, mut scope, mut location, mut expression) =
            (None, None, None, None, None, None);
        loop {
            let before = self.c;
            match if self.c.eat(",") { self.c.token() } else { "" } {
                word @ ("let" | "var") => is_mutable = word == "var",
                "name" => name = Some(self.c.string()?),
                "(" => {
                    name = Some(self.c.expect("name").and_then(|()| self.c.string())?);
                    location =
                        self.c.eat_all([",", "loc"]).then(|| self.position()).transpose()?.map(|(_, it)| it.into());
                    // Swift prints 0 for a scope that it has not numbered.
                    self.c.eat_all([",", "scope", "0"]);
                    scope = self.c.eat_all([",", "scope"]).then(|| self.scope_number(start)).transpose()?;
                    self.c.expect(")")?;
                }
                "argno" => argument = Some(self.c.integer()?),
                "type" => ty = Some(self.sil_type()?),
                "expr" => expression = Some(self.c.text_until(|c| c.peek() == b',')?.into()),
                // Instructions that compute the variable for a debugger, and never run.
                "transform" => {
                    let lines = self.c.offset;
                    self.c.expect("{")?;
                    while !self.c.eat("}") {
                        self.c.line()?;
                        self.c.skip_lines();
                        if self.c.is_at_end() {
                            return Err(self.c.error_at(lines, "this `{` is never closed"));
                        }
                    }
                    options.push(self.c.since(before.offset).trim_start_matches([',', ' ']));
                }
                word @ "implicit" => options.push(word),
                _ => {
                    self.c = before;
                    break;
                }
            }
        }
        if name.is_some() || expression.is_some() || argument.is_some() || ty.is_some() {
            let variable =
                Variable::new(name.unwrap_or_default().into(), is_mutable, argument, ty, scope, location, expression);
            state.set_property("variable", self.c.made(start, Attribute::try_new(variable))?);
        }
        Ok(())
    }
}
