//! Classes, defs, multiclasses and `defm`.

use std::sync::Arc;

use super::{Parser, Scope};
use crate::error::Result;
use crate::eval::{Entry, Multiclass};
use crate::lex::{Keyword, Token};
use crate::store::{
    ExprId, FieldData, Kind, Operands, Operator, Parameter, RecordData, RecordId, RecordKind, Symbol, TypeData, TypeId,
};

impl Parser<'_> {
    pub(super) fn class_statement(&mut self) -> Result<()> {
        self.advance()?;
        let position = self.position;
        let name = self.identifier("the name of a class")?;
        if self.evaluator.type_aliases.contains_key(&name) {
            return self.fail(position, format!("there is already a type `{}`", self.text(name)));
        }
        let class = match self.evaluator.records.class_by_name.get(&name) {
            Some(&class) => {
                let data = self.evaluator.records.data(class);
                // An empty class may be a declaration ahead of the definition.
                if !data.fields.is_empty() || !data.superclasses.is_empty() || !data.parameters.is_empty() {
                    return self.fail(position, format!("there is already a class `{}`", self.text(name)));
                }
                self.evaluator.records.data_mut(class).position = position;
                class
            }
            None => {
                let name_value = self.evaluator.make_symbol(name)?;
                let class = self.evaluator.add_record(RecordData::new(RecordKind::Class, name_value, position))?;
                self.evaluator.records.classes.push(class);
                self.evaluator.records.class_by_name.insert(name, class);
                class
            }
        };
        self.record = Some(class);
        self.in_scope(Scope::default(), |parser| {
            let prefix = format!("{}:", parser.text(name));
            let name_variable = parser.declare_name_variable(&prefix)?;
            let parameters = parser.parameters(&prefix)?;
            let data = parser.evaluator.records.data_mut(class);
            data.name_variable = Some(name_variable);
            data.parameters = parameters;
            parser.record_body(class)
        })?;
        self.record = None;
        Ok(())
    }

    /// Makes `name` stand for a variable whose own name starts with `prefix`.
    fn declare_qualified(&mut self, prefix: &str, name: Symbol, ty: TypeId) -> Result<Symbol> {
        let qualified = format!("{prefix}{}", self.text(name));
        self.evaluator.spend(qualified.len() / 4)?;
        let variable = self.evaluator.records.symbols.intern(&qualified);
        let value = self.evaluator.make_variable(variable, ty)?;
        self.add_variable(name, value);
        Ok(variable)
    }

    fn declare_name_variable(&mut self, prefix: &str) -> Result<Symbol> {
        let name = self.evaluator.records.symbols.intern("NAME");
        self.declare_qualified(prefix, name, TypeId::STRING)
    }

    fn declared_name(&mut self) -> Result<Symbol> {
        if matches!(self.token, Token::Identifier(name) if self.text(name) == "NAME") {
            return self.fail(self.position, "`NAME` is reserved for the name of the def");
        }
        self.identifier("a name")
    }

    /// Reads the template arguments that a class or a multiclass declares, and adds them to the innermost scope.
    fn parameters(&mut self, prefix: &str) -> Result<Vec<Parameter>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        if !self.eat(b'<')? {
            return Ok(parameters);
        }
        loop {
            self.eat_token(Token::Keyword(Keyword::Field))?;
            let ty = self.ty()?;
            let position = self.position;
            let name = self.declared_name()?;
            self.evaluator.spend(parameters.len() / 16)?;
            if parameters.iter().any(|other| other.name == name) {
                return self.fail(position, format!("there is already a template argument `{}`", self.text(name)));
            }
            let variable = self.declare_qualified(prefix, name, ty)?;
            let mut default = None;
            if self.eat(b'=')? {
                let value = self.value(Some(ty))?;
                default = self.at(position).cast_for_field(value, ty)?;
                if default.is_none() {
                    return self.evaluator.fail_to_convert(
                        &format!("the template argument `{}`", self.text(name)),
                        ty,
                        value,
                    );
                }
            }
            parameters.push(Parameter { name, variable, ty, default });
            if !self.eat(b',')? {
                self.expect(b'>')?;
                return Ok(parameters);
            }
        }
    }

    /// Reads `<arguments>`, if it is there, and checks that each parameter gets one value of its type.
    pub(super) fn arguments(&mut self, parameters: &[Parameter]) -> Result<Operands> {
        let start = self.position;
        self.evaluator.spend(parameters.len())?;
        let mut arguments = Operands::new();
        let mut is_given = vec![false; parameters.len()];
        let mut has_named = false;
        let mut has_more = self.eat(b'<')? && !self.eat(b'>')?;
        while has_more {
            let position = self.position;
            let named_index = self.argument_name(parameters)?;
            if named_index.is_none() && has_named {
                return self.fail(position, "an argument with no name cannot follow one with a name");
            }
            has_named = named_index.is_some();
            let index = named_index.unwrap_or(arguments.len());
            let Some(&Parameter { name, ty, .. }) = parameters.get(index) else {
                return self
                    .fail(position, format!("too many template arguments: expected at most {}", parameters.len()));
            };
            if std::mem::replace(&mut is_given[index], true) {
                return self.fail(position, format!("the template argument `{}` is given twice", self.text(name)));
            }
            let value = self.value(Some(ty))?;
            let Some(mut argument) = self.at(position).cast(value, ty)? else {
                return self.evaluator.fail_to_convert(
                    &format!("the template argument `{}`", self.text(name)),
                    ty,
                    value,
                );
            };
            if has_named {
                argument = self.evaluator.make(Kind::NamedArgument(index as u32), ty, &[argument])?;
            }
            arguments.push(argument);
            has_more = !self.eat(b'>')?;
            if has_more && !self.eat(b',')? {
                return self.expected("`,` or `>`");
            }
        }
        match parameters.iter().zip(is_given).find(|(parameter, is_given)| !is_given && parameter.default.is_none()) {
            Some((missing, _)) => {
                self.fail(start, format!("the template argument `{}` is missing", self.text(missing.name)))
            }
            None => Ok(arguments),
        }
    }

    /// Reads `name =`, if it is there, and gives the index of that parameter.
    fn argument_name(&mut self, parameters: &[Parameter]) -> Result<Option<usize>> {
        let (Token::Identifier(name) | Token::String(name)) = self.token else { return Ok(None) };
        if self.peek()? != Token::Punctuation(b'=') {
            return Ok(None);
        }
        self.evaluator.spend(parameters.len() / 16)?;
        let Some(index) = parameters.iter().position(|parameter| parameter.name == name) else {
            return self
                .fail(self.position, format!("there is no template argument `{}`", self.text(name).escape_debug()));
        };
        self.advance()?;
        self.advance()?;
        Ok(Some(index))
    }

    pub(super) fn class_with_arguments(&mut self) -> Result<(RecordId, Operands)> {
        let class = self.class()?;
        let parameters = self.evaluator.records.data(class).parameters.clone();
        Ok((class, self.arguments(&parameters)?))
    }

    /// Reads the superclasses and the body of a class or a def.
    fn record_body(&mut self, record: RecordId) -> Result<()> {
        self.in_scope(Scope { variables: Vec::new(), record: Some(record) }, |parser| {
            let mut has_more = parser.eat(b':')?;
            while has_more {
                let position = parser.position;
                let (class, arguments) = parser.class_with_arguments()?;
                parser.at(position).inherit(record, class, &arguments)?;
                has_more = parser.eat(b',')?;
            }
            parser.apply_lets(record)?;
            if parser.eat(b';')? {
                return Ok(());
            }
            if !parser.eat(b'{')? {
                return parser.expected("`{` or `;`");
            }
            parser.in_scope(Scope::default(), |parser| {
                while !parser.eat(b'}')? {
                    parser.body_item(record)?;
                }
                Ok(())
            })
        })
    }

    fn apply_lets(&mut self, record: RecordId) -> Result<()> {
        for assignment in &self.lets {
            self.evaluator.position = assignment.position;
            self.evaluator.spend(1)?;
            self.evaluator.assign(record, assignment.field, &assignment.bits, assignment.value)?;
        }
        Ok(())
    }

    fn body_item(&mut self, record: RecordId) -> Result<()> {
        match self.token {
            Token::Keyword(Keyword::Defvar) => self.defvar_statement(),
            Token::Keyword(Keyword::Let) => self.let_item(record),
            Token::Keyword(Keyword::Assert | Keyword::Dump) => {
                let check = self.check()?;
                self.evaluator.records.data_mut(record).checks.push(check);
                Ok(())
            }
            Token::Keyword(_) | Token::Identifier(_) => self.field_declaration(record),
            _ => self.expected("a field, `let` or `}`"),
        }
    }

    fn field_declaration(&mut self, record: RecordId) -> Result<()> {
        let may_stay_unresolved = self.eat_token(Token::Keyword(Keyword::Field))?;
        let ty = self.ty()?;
        let position = self.position;
        let name = self.declared_name()?;
        let value = self.at(position).cast_for_field(ExprId::UNSET, ty)?.unwrap_or(ExprId::UNSET);
        self.evaluator.declare_field(record, FieldData { name, ty, value, position, may_stay_unresolved })?;
        if self.eat(b'=')? {
            let value = self.value(Some(ty))?;
            self.at(position).assign(record, name, &[], value)?;
        }
        self.expect(b';')
    }

    fn let_item(&mut self, record: RecordId) -> Result<()> {
        self.advance()?;
        let position = self.position;
        let name = self.identifier("the name of a field")?;
        let index = self.at(position).assigned_field(record, name)?;
        let mut ty = self.evaluator.records.data(record).fields[index].ty;
        let mut bits = Vec::new();
        if self.eat(b'{')? {
            bits = self.bit_indices(b'}')?;
            ty = self.evaluator.records.types.intern(TypeData::Bits(bits.len() as u32));
        }
        self.expect(b'=')?;
        let value = self.value(Some(ty))?;
        self.at(position).assign(record, name, &bits, value)?;
        self.expect(b';')
    }

    /// Reads the name of a `def` or a `defm`, if it has one.
    fn def_name(&mut self) -> Result<Option<ExprId>> {
        if self.is_at_record_body() {
            return Ok(None);
        }
        let position = self.position;
        let name = self.name_value()?;
        match self.evaluator.type_of(name) {
            TypeId::UNSET => Ok(None),
            TypeId::STRING => self.with_multiclass_name(name).map(Some),
            _ => self.at(position).fail_to_convert("the name of a def", TypeId::STRING, name),
        }
    }

    /// In a multiclass, puts `NAME` in front of a name that does not mention it.
    fn with_multiclass_name(&mut self, name: ExprId) -> Result<ExprId> {
        match &self.multiclass {
            Some(multiclass) if !self.evaluator.mentions(name, multiclass.name_variable) => {
                let prefix = self.evaluator.make_variable(multiclass.name_variable, TypeId::STRING)?;
                self.fold(self.position, Kind::Operator(Operator::StrConcat), TypeId::STRING, &[prefix, name])
            }
            _ => Ok(name),
        }
    }

    pub(super) fn def_statement(&mut self) -> Result<()> {
        let keyword_position = self.position;
        self.advance()?;
        let position = if matches!(self.token, Token::Identifier(_)) { self.position } else { keyword_position };
        let data = match self.def_name()? {
            Some(name) => RecordData::new(RecordKind::Def, name, position),
            None => {
                let name = self.evaluator.next_anonymous_name();
                RecordData::new(RecordKind::AnonymousDef, self.evaluator.make_variable(name, TypeId::STRING)?, position)
            }
        };
        let def = self.evaluator.add_record(data)?;
        self.record = Some(def);
        self.record_body(def)?;
        self.record = None;
        self.add_entry(Entry::Def(def))
    }

    pub(super) fn multiclass_statement(&mut self) -> Result<()> {
        self.advance()?;
        let position = self.position;
        let name = self.identifier("the name of a multiclass")?;
        if self.evaluator.multiclasses.contains_key(&name) {
            return self.fail(position, format!("there is already a multiclass `{}`", self.text(name)));
        }
        self.in_scope(Scope::default(), |parser| {
            let prefix = format!("{}::", parser.text(name));
            let name_variable = parser.declare_name_variable(&prefix)?;
            let parameters = parser.parameters(&prefix)?;
            let own_name = parser.evaluator.make_variable(name_variable, TypeId::STRING)?;
            let mut body = Vec::new();
            let has_bases = parser.eat(b':')?;
            let mut has_more = has_bases;
            while has_more {
                parser.multiclass_use(own_name, false, &mut body)?;
                has_more = parser.eat(b',')?;
            }
            parser.multiclass = Some(Multiclass { parameters, name_variable, body });
            if has_bases && parser.eat(b';')? {
                return Ok(());
            }
            parser.in_scope(Scope::default(), Parser::statements_in_braces)
        })?;
        self.evaluator.multiclasses.extend(self.multiclass.take().map(|multiclass| (name, Arc::new(multiclass))));
        Ok(())
    }

    /// Reads `Multiclass<arguments>` and adds its entries to `output`.
    fn multiclass_use(&mut self, def_name: ExprId, is_final: bool, output: &mut Vec<Entry>) -> Result<()> {
        let position = self.position;
        let name = self.identifier("the name of a multiclass")?;
        let Some(multiclass) = self.evaluator.multiclasses.get(&name).cloned() else {
            return self.fail(position, format!("there is no multiclass `{}`", self.text(name)));
        };
        let arguments = self.arguments(&multiclass.parameters)?;
        self.at(position).expand_multiclass(&multiclass, def_name, &arguments, is_final, output)
    }

    pub(super) fn defm_statement(&mut self) -> Result<()> {
        let position = self.position;
        self.advance()?;
        let name = match self.def_name()? {
            Some(name) => name,
            None => {
                let name = self.evaluator.next_anonymous_name();
                let name = self.evaluator.make_symbol(name)?;
                self.with_multiclass_name(name)?
            }
        };
        self.expect(b':')?;
        // An error in a copied def points into the multiclass, which says little without the `defm`.
        self.defm_bases(name)
            .map_err(|error| error.with_note(|| self.evaluator.note(position, "in this `defm`".to_owned())))?;
        self.expect(b';')
    }

    /// Reads the multiclasses of a `defm` and then its classes, and adds the defs that they make.
    fn defm_bases(&mut self, name: ExprId) -> Result<()> {
        let is_final = self.multiclass.is_none() && self.loop_bodies.is_empty();
        let mut entries = Vec::new();
        self.multiclass_use(name, is_final, &mut entries)?;
        let mut has_more = self.eat(b',')?;
        while has_more
            && !matches!(self.token, Token::Identifier(base) if self.evaluator.records.class_by_name.contains_key(&base))
        {
            self.multiclass_use(name, is_final, &mut entries)?;
            has_more = self.eat(b',')?;
        }
        let defs = defs_in(&entries);
        while has_more {
            let position = self.position;
            let (class, arguments) = self.class_with_arguments()?;
            for &def in &defs {
                self.at(position).inherit(def, class, &arguments)?;
            }
            has_more = self.eat(b',')?;
        }
        for def in defs {
            self.apply_lets(def)?;
        }
        entries.into_iter().try_for_each(|entry| self.add_entry(entry))
    }
}

/// The defs among `entries` and in their loops, in the order of the text.
fn defs_in(entries: &[Entry]) -> Vec<RecordId> {
    let mut defs = Vec::new();
    let mut pending: Vec<&Entry> = entries.iter().rev().collect();
    while let Some(entry) = pending.pop() {
        match entry {
            Entry::Def(def) => defs.push(*def),
            Entry::Loop(repeated) => pending.extend(repeated.body.iter().rev()),
            Entry::Check(_) => {}
        }
    }
    defs
}
