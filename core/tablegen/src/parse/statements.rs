//! The statements that are not about a single record.

use super::{Assignment, Parser, Scope};
use crate::error::Result;
use crate::eval::{Defset, Entry, Loop};
use crate::lex::{Keyword, Token};
use crate::store::{Check, ExprId, Kind, Operands, Operator, Position, Symbol, TypeId};

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        const STATEMENT: &str = "a statement such as `class`, `def` or `let`";
        let Token::Keyword(keyword) = self.token else { return self.expected(STATEMENT) };
        let is_repeated = self.multiclass.is_some() || !self.loop_bodies.is_empty();
        let needs_top_level = match keyword {
            Keyword::Class | Keyword::Multiclass => is_repeated,
            Keyword::Defset => self.multiclass.is_some(),
            _ => false,
        };
        if needs_top_level {
            return self
                .fail(self.position, format!("`{}` cannot stand in a multiclass, `foreach` or `if`", keyword.text()));
        }
        self.here().enter()?;
        match keyword {
            Keyword::Assert | Keyword::Dump => self.check().and_then(|check| self.add_entry(Entry::Check(check))),
            Keyword::Class => self.class_statement(),
            Keyword::Def => self.def_statement(),
            Keyword::Defm => self.defm_statement(),
            Keyword::Defset => self.defset_statement(),
            Keyword::Deftype => self.deftype_statement(),
            Keyword::Defvar => self.defvar_statement(),
            Keyword::Foreach => self.foreach_statement(),
            Keyword::If => self.if_statement(),
            Keyword::Let => self.let_statement(),
            Keyword::Multiclass => self.multiclass_statement(),
            _ => self.expected(STATEMENT),
        }?;
        self.evaluator.leave();
        Ok(())
    }

    /// Adds an entry to the innermost loop or multiclass or, at the top level, carries it out.
    pub(super) fn add_entry(&mut self, entry: Entry) -> Result<()> {
        if let Some(body) = self.loop_bodies.last_mut() {
            body.push(entry);
            return Ok(());
        }
        match (&mut self.multiclass, entry) {
            (Some(multiclass), Entry::Loop(repeated)) => self.evaluator.unroll_loop(&repeated, &mut multiclass.body),
            (Some(multiclass), entry) => {
                multiclass.body.push(entry);
                Ok(())
            }
            (None, Entry::Loop(repeated)) => self.evaluator.run_loop(&repeated),
            (None, Entry::Check(check)) => self.evaluator.run_check(check),
            (None, Entry::Def(def)) => self.evaluator.finish_def(def),
        }
    }

    pub(super) fn statements_in_braces(&mut self) -> Result<()> {
        self.expect(b'{')?;
        while !self.eat(b'}')? {
            if self.token == Token::End {
                return self.expected("`}`");
            }
            self.statement()?;
        }
        Ok(())
    }

    /// Reads one statement, or several in braces.
    fn block(&mut self, scope: Scope) -> Result<()> {
        self.in_scope(
            scope,
            |parser| if parser.is_at(b'{') { parser.statements_in_braces() } else { parser.statement() },
        )
    }

    /// Reads an `assert` or a `dump`.
    pub(super) fn check(&mut self) -> Result<Check> {
        let is_assertion = self.token == Token::Keyword(Keyword::Assert);
        self.advance()?;
        let position = self.position;
        let mut condition = None;
        if is_assertion {
            condition = Some(self.value(None)?);
            self.expect(b',')?;
        }
        let mut message = self.value(None)?;
        if !is_assertion && matches!(self.evaluator.kind(message), Kind::Def(_)) {
            message = self.fold(position, Kind::Operator(Operator::Repr), TypeId::STRING, &[message])?;
        }
        self.expect(b';')?;
        Ok(Check { condition, message, position })
    }

    fn new_global_name(&mut self) -> Result<Symbol> {
        let position = self.position;
        let name = self.identifier("a name")?;
        if self.find_global(name)?.is_some() {
            return self.fail(position, format!("there is already a def or a variable `{}`", self.text(name)));
        }
        Ok(name)
    }

    pub(super) fn defvar_statement(&mut self) -> Result<()> {
        self.advance()?;
        let position = self.position;
        let name = if self.scopes.is_empty() { self.new_global_name()? } else { self.identifier("a name")? };
        let is_variable =
            self.scopes.last().is_some_and(|scope| scope.variables.iter().any(|(other, _)| *other == name));
        let is_field = self.record.is_some_and(|record| self.evaluator.records.data(record).field(name).is_some());
        if is_variable || is_field {
            return self.fail(position, format!("there is already a variable or a field `{}` here", self.text(name)));
        }
        self.evaluator.spend(self.scopes.last().map_or(0, |scope| scope.variables.len() / 16))?;
        self.expect(b'=')?;
        let value = self.value(None)?;
        self.expect(b';')?;
        if self.scopes.is_empty() {
            self.evaluator.records.globals.insert(name, value);
        } else {
            self.add_variable(name, value);
        }
        Ok(())
    }

    fn defset_statement(&mut self) -> Result<()> {
        self.advance()?;
        let position = self.position;
        let ty = self.ty()?;
        let Some(element_type) = self.evaluator.records.types.element(ty) else {
            return self.fail(position, "the type of a defset must be a list");
        };
        let name = self.new_global_name()?;
        self.expect(b'=')?;
        self.evaluator.defsets.push(Defset { element_type, defs: Vec::new() });
        self.statements_in_braces()?;
        let defs = self.evaluator.defsets.pop().map(|set| set.defs).unwrap_or_default();
        let list = self.at(position).make(Kind::List, ty, &defs)?;
        self.evaluator.records.globals.insert(name, list);
        Ok(())
    }

    fn deftype_statement(&mut self) -> Result<()> {
        self.advance()?;
        let position = self.position;
        let name = self.identifier("a name")?;
        if self.evaluator.type_aliases.contains_key(&name) || self.evaluator.records.class_by_name.contains_key(&name) {
            return self.fail(position, format!("there is already a type `{}`", self.text(name)));
        }
        self.expect(b'=')?;
        let position = self.position;
        let ty = self.ty()?;
        if self.evaluator.records.types.is_record(ty) {
            return self.fail(position, "`deftype` cannot give a class another name");
        }
        self.evaluator.type_aliases.insert(name, ty);
        self.expect(b';')
    }

    fn let_statement(&mut self) -> Result<()> {
        let outer_count = self.lets.len();
        loop {
            // The keyword, and later the comma.
            self.advance()?;
            let position = self.position;
            let field = self.identifier("the name of a field")?;
            let bits = if self.eat(b'<')? { self.bit_indices(b'>')? } else { Vec::new() };
            self.expect(b'=')?;
            let value = self.value(None)?;
            self.lets.push(Assignment { field, bits, value, position });
            if !self.is_at(b',') {
                break;
            }
        }
        self.expect_keyword(Keyword::In)?;
        self.block(Scope::default())?;
        self.lets.truncate(outer_count);
        Ok(())
    }

    fn foreach_statement(&mut self) -> Result<()> {
        let position = self.position;
        self.advance()?;
        let name = self.identifier("the name of a variable")?;
        self.expect(b'=')?;
        let list = self.loop_list()?;
        self.expect_keyword(Keyword::In)?;
        let element_type = self.evaluator.records.types.element(self.evaluator.type_of(list)).unwrap_or(TypeId::INT);
        let variable = self.evaluator.make_variable(name, element_type)?;
        let scope = Scope { variables: vec![(name, variable)], record: None };
        self.in_scope(scope, |parser| parser.loop_body(Some(name), list, position))
    }

    /// Reads a list, a range, or ranges in braces.
    fn loop_list(&mut self) -> Result<ExprId> {
        let mut numbers = Vec::new();
        if self.eat(b'{')? {
            numbers = self.ranges(b'}')?;
        } else {
            let position = self.position;
            let first = self.value(None)?;
            if self.evaluator.records.types.element(self.evaluator.type_of(first)).is_some() {
                return Ok(first);
            }
            self.range(first, position, &mut numbers)?;
        }
        let elements =
            numbers.iter().map(|&number| self.evaluator.make_int(number.into())).collect::<Result<Operands>>()?;
        self.evaluator.make(Kind::List, TypeId::INT_LIST, &elements)
    }

    fn loop_body(&mut self, variable: Option<Symbol>, list: ExprId, position: Position) -> Result<()> {
        self.loop_bodies.push(Vec::new());
        self.block(Scope::default())?;
        let body = self.loop_bodies.pop().unwrap_or_default();
        self.add_entry(Entry::Loop(Loop { variable, list, body, position }))
    }

    fn if_statement(&mut self) -> Result<()> {
        let position = self.position;
        self.advance()?;
        let condition = self.value(None)?;
        self.expect_keyword(Keyword::Then)?;
        let never = self.evaluator.make_list(TypeId::BIT, &[])?;
        let once = self.evaluator.make_list(TypeId::BIT, &[ExprId::bit(true)])?;
        let (choice, ty) = (Kind::Operator(Operator::If), self.evaluator.type_of(once));
        let list = self.fold(position, choice, ty, &[condition, once, never])?;
        self.loop_body(None, list, position)?;
        if self.eat_token(Token::Keyword(Keyword::Else))? {
            let list = self.fold(position, choice, ty, &[condition, never, once])?;
            self.loop_body(None, list, position)?;
        }
        Ok(())
    }
}
