//! Reads debug information: source locations, scopes and variables.

use isogloss_ir::{Attribute, Location, OpState, Parsed, Scanner, Text, Type};

use super::Reader;
use crate::attributes::{GENERATED, SOURCE_LOCATION, Variable};

/// What has been read of a [`Variable`]. Its fields can come in any order.
#[derive(Default)]
struct VariableFields {
    name: Option<String>,
    is_mutable: bool,
    argument: Option<u32>,
    ty: Option<Type>,
    scope: Option<i64>,
    location: Option<Attribute>,
    expression: Option<Text>,
}

impl VariableFields {
    /// The variable, unless the instruction describes none.
    fn finish(self) -> Option<Variable> {
        let Self { name, is_mutable, argument, ty, scope, location, expression } = self;
        if name.is_none() && expression.is_none() && argument.is_none() && ty.is_none() {
            return None;
        }
        Some(Variable::new(name.unwrap_or_default().into(), is_mutable, argument, ty, scope, location, expression))
    }
}

impl<'s> Reader<'s> {
    /// Reads what follows `loc`. A `*` marks code that the compiler generated.
    pub(super) fn source_location(&mut self, state: &mut OpState) -> Parsed<()> {
        let is_generated = self.cursor.eat("*");
        state.set_attribute(SOURCE_LOCATION, self.file_position()?);
        if is_generated {
            state.set_attribute(GENERATED, Attribute::UNIT);
        }
        Ok(())
    }

    /// Reads `"file":line:column`.
    fn file_position(&mut self) -> Parsed<Location> {
        let file = self.cursor.string()?;
        self.cursor.expect(":")?;
        let line = self.cursor.integer()?;
        self.cursor.expect(":")?;
        let column = self.cursor.integer()?;
        Ok(Location::file(&*file, line, column))
    }

    /// Reads the number of a scope, which must be declared before the offset `user`.
    pub(super) fn scope_number(&mut self, user: usize) -> Parsed<i64> {
        let start = self.cursor.offset;
        let number = self.cursor.integer()?;
        match self.outline.scopes.get(&number) {
            Some(&declaration) if declaration < user => Ok(number),
            _ => Err(self.cursor.error_at(start, format_args!("no scope {number} is declared before this"))),
        }
    }

    /// Reads `, let, name "x", argno 1` and the like, if it is next. What a [`Variable`] cannot hold goes to `options`.
    pub(super) fn variable(&mut self, state: &mut OpState, options: &mut Vec<&'s str>) -> Parsed<()> {
        let start = self.cursor.offset;
        let mut fields = VariableFields::default();
        loop {
            let before = self.cursor;
            if !self.cursor.eat(",") {
                break;
            }
            match self.cursor.token() {
                "let" => fields.is_mutable = false,
                "var" => fields.is_mutable = true,
                "name" => fields.name = Some(self.cursor.string()?),
                "(" => self.located_name(&mut fields, start)?,
                "argno" => fields.argument = Some(self.cursor.integer()?),
                "type" => fields.ty = Some(self.sil_type()?),
                "expr" => fields.expression = Some(self.cursor.text_until(|cursor| cursor.peek() == b',')?.into()),
                "implicit" => options.push("implicit"),
                "transform" => {
                    self.skip_transform()?;
                    options.push(self.cursor.since(before.offset).trim_start_matches([',', ' ']));
                }
                // The comma starts the instruction's own `loc` or `scope`.
                _ => {
                    self.cursor = before;
                    break;
                }
            }
        }
        if let Some(variable) = fields.finish() {
            state.set_property("variable", self.cursor.made(start, Attribute::try_new(variable))?);
        }
        Ok(())
    }

    /// Reads the rest of `(name "x", loc "file":1:2, scope 3)`, for a variable whose text is at `start`.
    fn located_name(&mut self, fields: &mut VariableFields, start: usize) -> Parsed<()> {
        self.cursor.expect("name")?;
        fields.name = Some(self.cursor.string()?);
        if self.cursor.eat_all([",", "loc"]) {
            self.cursor.eat("*");
            fields.location = Some(self.file_position()?.into());
        }
        // Swift prints 0 for a scope that it has not numbered.
        self.cursor.eat_all([",", "scope", "0"]);
        if self.cursor.eat_all([",", "scope"]) {
            fields.scope = Some(self.scope_number(start)?);
        }
        self.cursor.expect(")")
    }

    /// Skips a block of instructions in braces. They compute the variable for a debugger, and never run.
    fn skip_transform(&mut self) -> Parsed<()> {
        let start = self.cursor.offset;
        self.cursor.expect("{")?;
        while !self.cursor.eat("}") {
            self.cursor.line()?;
            self.cursor.skip_lines();
            if self.cursor.is_at_end() {
                return Err(self.cursor.error_at(start, "this `{` is never closed"));
            }
        }
        Ok(())
    }
}
