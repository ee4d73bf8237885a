//! Values: literals, names, and their suffixes.

use super::Parser;
use crate::error::Result;
use crate::lex::{Keyword, Token};
use crate::store::{ExprId, Kind, Operands, Operator, Position, RecordKind, Symbol, TypeId};

/// What an identifier means that is no local variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// A def or a global variable.
    Value,
    /// Its own text. This holds in the name of a def, and after a `#` between strings.
    Name,
}

impl Parser<'_> {
    /// Reads a value. `wanted` gives an empty list its type; the caller converts the value.
    pub(super) fn value(&mut self, wanted: Option<TypeId>) -> Result<ExprId> {
        self.value_in(Mode::Value, wanted)
    }

    pub(super) fn name_value(&mut self) -> Result<ExprId> {
        self.value_in(Mode::Name, None)
    }

    pub(super) fn is_at_record_body(&self) -> bool {
        matches!(self.token, Token::Punctuation(b':' | b';' | b'{'))
    }

    fn value_in(&mut self, mode: Mode, wanted: Option<TypeId>) -> Result<ExprId> {
        self.here().enter()?;
        let mut value = self.operand(mode, wanted)?;
        while self.is_at(b'#') {
            value = self.paste(value, wanted)?;
        }
        self.evaluator.leave();
        Ok(value)
    }

    /// Reads a value up to a `#`.
    fn operand(&mut self, mode: Mode, wanted: Option<TypeId>) -> Result<ExprId> {
        let mut value = self.simple_value(mode, wanted)?;
        loop {
            value = match self.token {
                Token::Punctuation(b'{') if mode == Mode::Value => self.bit_suffix(value)?,
                Token::Punctuation(b'[') => self.index_suffix(value)?,
                Token::Punctuation(b'.') => self.field_suffix(value)?,
                _ => return Ok(value),
            };
        }
    }

    fn simple_value(&mut self, mode: Mode, wanted: Option<TypeId>) -> Result<ExprId> {
        let value = match self.token {
            Token::Int(int) => self.evaluator.make_int(int)?,
            Token::Keyword(Keyword::True) => self.evaluator.make_int(1)?,
            Token::Keyword(Keyword::False) => self.evaluator.make_int(0)?,
            Token::Binary { value, width } => {
                let bits: Operands =
                    (0..width).map(|index| ExprId::bit(index < 64 && value >> index & 1 == 1)).collect();
                self.evaluator.make_bits(&bits)?
            }
            Token::Code(text) => self.evaluator.make(Kind::String { text, is_code: true }, TypeId::STRING, &[])?,
            Token::Punctuation(b'?') => ExprId::UNSET,
            Token::String(text) => return self.string_literal(text),
            Token::Identifier(name) => return self.named_value(name, mode),
            Token::Punctuation(b'{') => return self.bits_literal(),
            Token::Punctuation(b'[') => return self.list_literal(wanted),
            Token::Punctuation(b'(') => return self.dag_literal(),
            Token::Operator(operator) => return self.operation(operator, wanted),
            _ => return self.expected("a value"),
        };
        self.advance()?;
        Ok(value)
    }

    /// Reads strings that follow each other, which are one string.
    fn string_literal(&mut self, first: Symbol) -> Result<ExprId> {
        self.advance()?;
        if !matches!(self.token, Token::String(_)) {
            return self.evaluator.make_symbol(first);
        }
        let mut text = self.text(first).to_owned();
        while let Token::String(more) = self.token {
            text.push_str(self.text(more));
            self.evaluator.spend(self.text(more).len() / 4)?;
            self.advance()?;
        }
        self.evaluator.make_string(&text, false)
    }

    fn named_value(&mut self, name: Symbol, mode: Mode) -> Result<ExprId> {
        let position = self.position;
        if self.peek()? == Token::Punctuation(b'<') {
            let (class, arguments) = self.class_with_arguments()?;
            let ty = self.evaluator.records.types.record(&[class]);
            return self.at(position).instance(class, ty, &arguments, position);
        }
        self.advance()?;
        if let Some(value) = self.find_local(name)? {
            return Ok(value);
        }
        if mode == Mode::Name {
            return self.evaluator.make_symbol(name);
        }
        if let Some(value) = self.find_global(name)? {
            return Ok(value);
        }
        // A def may name itself. It is looked up when it is finished.
        let text = self.evaluator.make_symbol(name)?;
        if let Some(record) = self.record
            && self.evaluator.records.data(record).kind == RecordKind::Def
            && self.evaluator.records.data(record).name == text
        {
            let ty = self.evaluator.record_type(record);
            return self.evaluator.make(Kind::Operator(Operator::Cast), ty, &[text]);
        }
        let name_text = self.text(name);
        if self.evaluator.records.class_by_name.contains_key(&name) {
            return self.fail(position, format!("`{name_text}` is a class; `{name_text}<>` makes a def of it"));
        }
        self.fail(position, format!("there is no def or variable `{name_text}`"))
    }

    /// Reads values between commas, from the opening bracket to `close`. A comma may follow the last.
    fn values_until(&mut self, close: u8, wanted: Option<TypeId>) -> Result<Operands> {
        self.advance()?;
        let mut values = Operands::new();
        while !self.eat(close)? {
            values.push(self.value(wanted)?);
            if !self.is_at(close) && !self.eat(b',')? {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
        }
        Ok(values)
    }

    fn bits_literal(&mut self) -> Result<ExprId> {
        let position = self.position;
        let values = self.values_until(b'}', None)?;
        let evaluator = self.at(position);
        let mut bits = Operands::new();
        for &value in values.iter().rev() {
            if let Some(width) = evaluator.records.types.width(evaluator.type_of(value)) {
                evaluator.spend(width as usize)?;
                for index in 0..width {
                    bits.push(evaluator.bit_of(value, index)?);
                }
            } else {
                let Some(bit) = evaluator.cast(value, TypeId::BIT)? else {
                    return evaluator.fail_to_convert("an element of `{…}`", TypeId::BIT, value);
                };
                bits.push(bit);
            }
        }
        evaluator.make_bits(&bits)
    }

    fn list_literal(&mut self, wanted: Option<TypeId>) -> Result<ExprId> {
        let position = self.position;
        let wanted_element = wanted.and_then(|ty| self.evaluator.records.types.element(ty));
        let elements = self.values_until(b']', wanted_element)?;
        let mut ty = self.common_type(position, &elements)?;
        if self.is_at(b'<') {
            let written = self.type_in_angles()?;
            if ty != TypeId::UNSET && !self.evaluator.records.is_convertible(ty, written) {
                let [ty, written] = [ty, written].map(|ty| self.evaluator.records.quote_type(ty));
                return self.fail(position, format!("the elements of this list are {ty}, and not {written}"));
            }
            ty = written;
        }
        match (ty, wanted_element) {
            (TypeId::UNSET, None) => {
                self.fail(position, "the type of this list is not known; write it as in `[]<int>`")
            }
            (TypeId::UNSET, Some(ty)) | (ty, _) => self.at(position).make_list(ty, &elements),
        }
    }

    /// A type that all values convert to. It is that of `?` if they are all unset.
    pub(super) fn common_type(&mut self, position: Position, values: &[ExprId]) -> Result<TypeId> {
        let mut common = TypeId::UNSET;
        for &value in values {
            let ty = self.evaluator.type_of(value);
            let Some(wider) = self.evaluator.records.common_type(common, ty) else {
                let [common, ty] = [common, ty].map(|ty| self.evaluator.records.quote_type(ty));
                return self.fail(position, format!("values of the types {common} and {ty} cannot be mixed here"));
            };
            common = wider;
        }
        Ok(common)
    }

    fn dag_literal(&mut self) -> Result<ExprId> {
        let position = self.position;
        self.advance()?;
        if !matches!(self.token, Token::Identifier(_) | Token::Operator(_) | Token::Punctuation(b'?')) {
            return self.expected("the operator of a dag");
        }
        let mut parts = Operands::from_slice(&self.dag_part()?);
        let mut has_more = !self.is_at(b')');
        while has_more {
            parts.extend(self.dag_part()?);
            has_more = self.eat(b',')?;
        }
        if !self.eat(b')')? {
            return self.expected("`,` or `)`");
        }
        self.at(position).make(Kind::Dag, TypeId::DAG, &parts)
    }

    /// Reads `value`, `value:$name` or `$name`, and gives the value and the name.
    fn dag_part(&mut self) -> Result<[ExprId; 2]> {
        let mut value = ExprId::UNSET;
        if !matches!(self.token, Token::DagName(_)) {
            value = self.value(None)?;
            if !self.eat(b':')? {
                return Ok([value, ExprId::UNSET]);
            }
        }
        let Token::DagName(name) = self.token else { return self.expected("a name such as `$x`") };
        self.advance()?;
        Ok([value, self.evaluator.make_symbol(name)?])
    }

    fn field_suffix(&mut self, owner: ExprId) -> Result<ExprId> {
        self.advance()?;
        let position = self.position;
        let name = self.identifier("the name of a field")?;
        let records = &self.evaluator.records;
        let ty = match self.evaluator.kind(owner) {
            Kind::Def(def) => records.data(def).field(name).map(|field| field.ty),
            _ => records.field_type(self.evaluator.type_of(owner), name),
        };
        match ty {
            Some(ty) => self.fold(position, Kind::FieldOf(name), ty, &[owner]),
            None => self.fail(position, format!("{} has no field `{}`", records.quote(owner), self.text(name))),
        }
    }

    fn bit_suffix(&mut self, value: ExprId) -> Result<ExprId> {
        let position = self.position;
        self.advance()?;
        let indices = self.bit_indices(b'}')?;
        let evaluator = self.at(position);
        let width = match evaluator.kind(value) {
            Kind::Int(_) => 64,
            _ => evaluator.records.types.width(evaluator.type_of(value)).unwrap_or(0),
        };
        let mut bits = Operands::new();
        for index in indices {
            if index >= width {
                return evaluator.fail(format!("{} has no bit {index}", evaluator.records.quote(value)));
            }
            bits.push(evaluator.bit_of(value, index)?);
        }
        evaluator.make_bits(&bits)
    }

    /// Reads ranges of bits up to `close`. The last that is written comes first, since it is the least significant.
    pub(super) fn bit_indices(&mut self, close: u8) -> Result<Vec<u32>> {
        let mut indices = self.ranges(close)?;
        indices.reverse();
        Ok(indices)
    }

    pub(super) fn ranges(&mut self, close: u8) -> Result<Vec<u32>> {
        let mut numbers = Vec::new();
        loop {
            let position = self.position;
            let first = self.value(None)?;
            self.range(first, position, &mut numbers)?;
            if !self.eat(b',')? {
                self.expect(close)?;
                return Ok(numbers);
            }
        }
    }

    /// Reads the end of a range of known numbers that starts with `first`, and adds the numbers.
    pub(super) fn range(&mut self, first: ExprId, position: Position, numbers: &mut Vec<u32>) -> Result<()> {
        let last = self.range_end()?.unwrap_or(first);
        let bounds =
            [first, last].map(|bound| self.evaluator.records.int(bound).and_then(|int| u32::try_from(int).ok()));
        let [Some(first), Some(last)] = bounds else {
            return self.fail(position, "the bounds of this range must be known numbers that are not negative");
        };
        self.at(position).reserve(first.abs_diff(last) as usize + 1)?;
        if first <= last {
            numbers.extend(first..=last);
        } else {
            numbers.extend((last..=first).rev());
        }
        Ok(())
    }

    fn range_end(&mut self) -> Result<Option<ExprId>> {
        match self.token {
            Token::Ellipsis | Token::Punctuation(b'-') => {
                self.advance()?;
                self.value(None).map(Some)
            }
            // `1-3` is two tokens, of which the second is a negative number.
            Token::Int(negated @ ..=0) => {
                self.advance()?;
                self.evaluator.make_int(negated.wrapping_neg()).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Reads `[index]`, which gives an element, or any other indices and ranges in brackets, which give a list.
    fn index_suffix(&mut self, list: ExprId) -> Result<ExprId> {
        let position = self.position;
        let ty = self.evaluator.type_of(list);
        let Some(element_type) = self.evaluator.records.types.element(ty) else {
            return self.fail(position, format!("{} is not a list", self.evaluator.records.quote(list)));
        };
        self.advance()?;
        let mut indices = None;
        loop {
            let first = self.value(None)?;
            let more = if let Some(last) = self.range_end()? {
                self.fold(position, Kind::Operator(Operator::ClosedRange), TypeId::INT_LIST, &[first, last])?
            } else if self.evaluator.records.is_convertible(self.evaluator.type_of(first), TypeId::INT_LIST) {
                first
            } else if !self.evaluator.records.is_convertible(self.evaluator.type_of(first), TypeId::INT) {
                return self.at(position).fail_to_convert("an index", TypeId::INT, first);
            } else if indices.is_none() && self.eat(b']')? {
                return self.fold(position, Kind::Operator(Operator::Element), element_type, &[list, first]);
            } else {
                self.evaluator.make(Kind::List, TypeId::INT_LIST, &[first])?
            };
            let all = match indices {
                Some(earlier) => {
                    self.fold(position, Kind::Operator(Operator::ListConcat), TypeId::INT_LIST, &[earlier, more])?
                }
                None => more,
            };
            indices = Some(all);
            if !self.eat(b',')? || self.is_at(b']') {
                self.expect(b']')?;
                return self.fold(position, Kind::Operator(Operator::Slice), ty, &[list, all]);
            }
        }
    }

    /// Reads a `#` and what follows it. It joins lists, and otherwise turns its operands into strings and joins those.
    fn paste(&mut self, left: ExprId, wanted: Option<TypeId>) -> Result<ExprId> {
        let position = self.position;
        let ty = self.evaluator.type_of(left);
        if self.evaluator.records.types.element(ty).is_some() {
            self.advance()?;
            if self.is_at_record_body() {
                return Ok(left);
            }
            let right = self.value(wanted.or(Some(ty)))?;
            self.common_type(position, &[left, right])?;
            return self.fold(position, Kind::Operator(Operator::ListConcat), ty, &[left, right]);
        }
        let mut pieces = Operands::from_slice(&[self.pasted_string(position, left)?]);
        while self.eat(b'#')? && !self.is_at_record_body() {
            let position = self.position;
            self.at(position).enter()?;
            let piece = self.operand(Mode::Name, None)?;
            self.evaluator.leave();
            pieces.push(self.pasted_string(position, piece)?);
        }
        self.fold(position, Kind::Operator(Operator::StrConcat), TypeId::STRING, &pieces)
    }

    fn pasted_string(&mut self, position: Position, value: ExprId) -> Result<ExprId> {
        match self.evaluator.type_of(value) {
            TypeId::STRING => Ok(value),
            TypeId::UNSET => self.fail(position, "`?` cannot be pasted"),
            _ => self.fold(position, Kind::Operator(Operator::Cast), TypeId::STRING, &[value]),
        }
    }
}
