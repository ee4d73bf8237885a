//! Metadata.

use isogloss_ir::{Attribute, Identifier, OpState, Parsed, Scanner};

use super::Reader;
use super::lexer::{Kind, Token};
use crate::attributes::{ATTACHMENTS, DEBUG_LOCATION, Field, Metadata, Node, TypedValue};
use crate::spelling::is_word;

impl Reader<'_> {
    pub(super) fn metadata(&mut self) -> Parsed<Metadata> {
        let token = self.token;
        match token.kind {
            Kind::Metadata if token.text[0].is_ascii_digit() => {
                let id = self.bump().number().filter(|id| self.outline.metadata.contains(id));
                id.map(Metadata::Id).ok_or_else(|| self.undefined(token))
            }
            Kind::Sign(b'!') if self.peek().kind == Kind::String => {
                self.bump();
                self.string().map(Metadata::String)
            }
            Kind::String => self.string().map(Metadata::Quoted),
            Kind::Metadata | Kind::Sign(b'!') => self.node().map(Metadata::Node),
            _ if token.is_word("distinct") => self.node().map(Metadata::Node),
            Kind::Word if token.number().is_some() && self.peek().kind != Kind::Sign(b'|') => {
                Ok(Metadata::Integer(self.bump().number().unwrap_or_default().into()))
            }
            _ if self.is_at_type() => self.value_as_metadata(),
            _ => {
                let word = |r: &mut Self| r.required("metadata", |word| is_word(word).then(|| word.to_owned()));
                let mut words = word(self)?;
                while self.eat(b'|') {
                    words += " | ";
                    words += &word(self)?;
                }
                Ok(words.parse().map_or_else(|_| Metadata::Words(words.into()), Metadata::Integer))
            }
        }
    }

    fn value_as_metadata(&mut self) -> Parsed<Metadata> {
        let ty = self.ty()?;
        // Only a list of arguments may stand between a local value and the instruction.
        match self.locals.as_mut().filter(|_| self.token.kind == Kind::Local && self.depth <= 1) {
            Some(locals) => {
                let position = locals.len() as u32;
                locals.push((ty, self.token));
                self.bump();
                Ok(Metadata::Operand(position))
            }
            None => Ok(Metadata::Constant(TypedValue::new(ty, self.constant(ty)?))),
        }
    }

    fn identifier(&self, token: Token<'_>) -> Parsed<Identifier> {
        str::from_utf8(&token.bytes())
            .map(Identifier::new)
            .map_err(|_| self.error_at(token.start, "this name is not UTF-8"))
    }

    /// Reads `!{..}` or `!Kind(..)`, which may be `distinct`.
    pub(super) fn node(&mut self) -> Parsed<Attribute> {
        let (start, is_distinct) = (self.token.start, self.eat_word("distinct"));
        let (kind, open, close) = match self.eat(b'!') {
            true => (None, b'{', b'}'),
            false => (
                Some(self.take(Kind::Metadata, "a node of metadata").and_then(|kind| self.identifier(kind))?),
                b'(',
                b')',
            ),
        };
        self.expect(open)?;
        let fields = self.nested(|r| r.list(close, Self::field))?;
        self.made(start, Attribute::try_new(Node::new(is_distinct, kind, fields)))
    }

    pub(super) fn field(&mut self) -> Parsed<Field> {
        let label = (self.token.kind == Kind::Label).then(|| self.bump());
        let name = label.map(|label| self.identifier(label)).transpose()?;
        if let Some(label) = label.filter(|label| label.text == b"operands" && self.eat(b'{')) {
            let operands = Node::tuple(self.nested(|r| r.list(b'}', Self::field))?);
            return Ok(Field::new(name, Metadata::Node(self.made(label.start, Attribute::try_new(operands))?)));
        }
        Ok(Field::new(name, self.metadata()?))
    }

    /// Reads `!name node` as long as that is next, each after a comma if `has_commas`, and sets them as attributes.
    /// Returns whether there were any.
    pub(super) fn attachments(&mut self, state: &mut OpState, has_commas: bool) -> Parsed<bool> {
        let (start, mut location, mut others) = (self.token.start, None, Vec::new());
        while if has_commas { self.eat(b',') } else { self.token.kind == Kind::Metadata } {
            let name = self.take(Kind::Metadata, "an attachment, such as `!dbg !7`")?;
            if !matches!(self.token.kind, Kind::Metadata | Kind::Sign(b'!')) {
                return Err(self.expected("a node of metadata"));
            }
            match self.metadata()? {
                Metadata::Id(id) if name.text == b"dbg" && location.is_none() => location = Some(i64::from(id)),
                value => others.push(Field::new(Some(self.identifier(name)?), value)),
            }
        }
        if let Some(id) = location {
            state.set_attribute(DEBUG_LOCATION, id);
        }
        if !others.is_empty() {
            state.set_attribute(ATTACHMENTS, self.made(start, Attribute::try_new(Node::tuple(others)))?);
        }
        Ok(self.token.start != start)
    }
}
