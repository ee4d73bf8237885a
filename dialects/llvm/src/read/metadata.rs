//! Metadata: nodes, their fields, and the attachments of instructions and symbols.
//!
//! The reader does not know the kinds of nodes, such as `DILocation`, or what their fields mean. It reads all of them by
//! one grammar and keeps keywords as text, so it also reads the kinds and fields that a later LLVM adds.

use isogloss_ir::{Attribute, Identifier, OpState, Parsed, Scanner, ShortList};

use super::Reader;
use super::debug_values::LocalUse;
use super::lexer::{Kind, Token};
use crate::attributes::{Field, Metadata, Node, TypedValue};
use crate::metadata::{ATTACHMENTS_NAME, DEBUG_LOCATION_NAME};
use crate::spelling::is_word;

impl<'s> Reader<'s> {
    /// Reads any one piece of metadata.
    pub(super) fn metadata(&mut self) -> Parsed<Metadata> {
        let token = self.token;
        match token.kind {
            Kind::Metadata if token.text[0].is_ascii_digit() => match self.bump().number() {
                Some(id) if self.definitions.metadata_ids.contains(&id) => Ok(Metadata::Id(id)),
                _ => Err(self.undefined(token)),
            },
            Kind::Punct(b'!') if self.peek().kind == Kind::String => {
                self.bump();
                self.string().map(Metadata::String)
            }
            Kind::String => self.string().map(Metadata::Quoted),
            Kind::Metadata | Kind::Punct(b'!') => self.node().map(Metadata::Node),
            _ if token.is_word("distinct") => self.node().map(Metadata::Node),
            // Most fields are small numbers. The last arm would read them too, but it allocates.
            Kind::Word if token.number().is_some() && self.peek().kind != Kind::Punct(b'|') => {
                Ok(Metadata::Integer(self.bump().number().unwrap_or_default().into()))
            }
            _ if self.is_at_type() => self.value_as_metadata(),
            _ => self.metadata_words(),
        }
    }

    /// Reads a keyword or number, or several with `|` between them.
    fn metadata_words(&mut self) -> Parsed<Metadata> {
        let owned_word = |word: &str| is_word(word).then(|| word.to_owned());
        let mut words = self.expect_keyword("metadata", owned_word)?;
        while self.eat(b'|') {
            words += " | ";
            words += &self.expect_keyword("metadata", owned_word)?;
        }
        Ok(Metadata::from_words(words))
    }

    /// Reads a constant or a local value, with its type.
    fn value_as_metadata(&mut self) -> Parsed<Metadata> {
        let ty = self.ty()?;
        // A local value may stand directly in a record or argument, or one level down in a `!DIArgList`.
        if self.token.kind == Kind::Local
            && self.depth <= 1
            && let Some(locals) = &mut self.metadata_locals
        {
            let position = locals.len() as u32;
            locals.push(LocalUse { ty, name: self.token });
            self.bump();
            return Ok(Metadata::Operand(position));
        }
        Ok(Metadata::Constant(TypedValue::new(ty, self.constant(ty)?)))
    }

    fn identifier(&self, token: Token<'_>) -> Parsed<Identifier> {
        match str::from_utf8(&token.unescaped()) {
            Ok(name) => Ok(Identifier::new(name)),
            Err(_) => Err(self.error_at(token.start, "this name is not UTF-8")),
        }
    }

    /// Reads `!{..}` or `!Kind(..)`, either of which may be `distinct`.
    pub(super) fn node(&mut self) -> Parsed<Attribute> {
        let start = self.token.start;
        let is_distinct = self.eat_word("distinct");
        let mut kind = None;
        if !self.eat(b'!') {
            let name = self.expect_token(Kind::Metadata, "a node of metadata")?;
            kind = Some(self.identifier(name)?);
        }
        let (open, close) = if kind.is_some() { (b'(', b')') } else { (b'{', b'}') };
        self.expect(open)?;
        let fields = self.nested(|r| r.list(close, Self::field))?;
        self.made(start, Attribute::try_new(Node::new(is_distinct, kind, fields)))
    }

    /// Reads `name: metadata`, or metadata without a name.
    pub(super) fn field(&mut self) -> Parsed<Field> {
        let Some(label) = self.eat_token(Kind::Label) else { return Ok(Field::new(None, self.metadata()?)) };
        let name = Some(self.identifier(label)?);
        // The `operands` of a `!GenericDINode` are the one list that has no `!` before its brace.
        if label.text == b"operands" && self.eat(b'{') {
            let operands = Node::tuple(self.nested(|r| r.list(b'}', Self::field))?);
            return Ok(Field::new(name, Metadata::Node(self.made(label.start, Attribute::try_new(operands))?)));
        }
        Ok(Field::new(name, self.metadata()?))
    }

    /// Reads the attachments of an instruction or global, `, !dbg !7, !tbaa !8`, and returns whether there were any.
    pub(super) fn attachments(&mut self, state: &mut OpState) -> Parsed<bool> {
        self.attachments_while(state, |r| r.eat(b','))
    }

    /// Reads the attachments of a function, which have no commas.
    pub(super) fn function_attachments(&mut self, state: &mut OpState) -> Parsed<bool> {
        self.attachments_while(state, |r| r.token.kind == Kind::Metadata)
    }

    fn attachments_while(&mut self, state: &mut OpState, has_next: impl Fn(&mut Self) -> bool) -> Parsed<bool> {
        let start = self.token.start;
        // Often each instruction has a `!dbg` and nothing else. It is kept as an integer, which needs no allocation.
        let mut debug_location = None;
        let mut others = ShortList::default();
        while has_next(self) {
            let name = self.expect_token(Kind::Metadata, "an attachment, such as `!dbg !7`")?;
            if !matches!(self.token.kind, Kind::Metadata | Kind::Punct(b'!')) {
                return Err(self.expected("a node of metadata"));
            }
            match self.metadata()? {
                Metadata::Id(id) if name.text == b"dbg" && debug_location.is_none() => debug_location = Some(id),
                value => others.push((name, value)),
            }
        }
        if let Some(id) = debug_location {
            state.set_attribute(*DEBUG_LOCATION_NAME, i64::from(id));
        }
        if !others.is_empty() {
            state.set_attribute(*ATTACHMENTS_NAME, self.attachment_list(start, &others)?);
        }
        Ok(self.token.start != start)
    }

    /// The attribute for `attachments`, whose text begins at `start`.
    fn attachment_list(&mut self, start: usize, attachments: &[(Token<'s>, Metadata)]) -> Parsed<Attribute> {
        let key = match *attachments {
            [(name, Metadata::Id(id))] => Some((name.text, id)),
            _ => None,
        };
        if let Some(known) = key.and_then(|key| self.single_attachments.get(&key)) {
            return Ok(known.clone());
        }
        let mut fields = Vec::new();
        for (name, value) in attachments {
            fields.push(Field::new(Some(self.identifier(*name)?), value.clone()));
        }
        let list = self.made(start, Attribute::try_new(Node::tuple(fields)))?;
        if let Some(key) = key {
            self.single_attachments.insert(key, list.clone());
        }
        Ok(list)
    }
}
