//! The operators on strings.

use regex::{Regex, RegexBuilder};

use super::fold::Folded;
use crate::Evaluator;
use crate::error::Result;
use crate::store::{ExprId, Kind, Operands, Operator, TypeId};

/// The memory for one compiled regular expression.
const PATTERN_BYTES: usize = 1 << 18;

impl Evaluator {
    fn is_code(&self, value: ExprId) -> bool {
        matches!(self.kind(value), Kind::String { is_code: true, .. })
    }

    /// Makes sure that a string of this length may be built.
    fn check_length(&self, bytes: usize) -> Result<()> {
        self.check_size(bytes / 8)
    }

    /// Joins all pieces at once. A chain of pastes that must wait is kept flat, so that its middle results are never made.
    pub(super) fn concatenate_strings(&mut self, pieces: &[ExprId]) -> Folded {
        const CONCATENATION: Kind = Kind::Operator(Operator::StrConcat);
        let length: Option<usize> = pieces.iter().map(|&piece| self.records.text(piece).map(str::len)).sum();
        let Some(length) = length else {
            let mut flat = Operands::new();
            for piece in pieces {
                let inner = if self.kind(*piece) == CONCATENATION {
                    self.operands(*piece)
                } else {
                    std::slice::from_ref(piece)
                };
                self.check_size(flat.len() + inner.len())?;
                flat.extend_from_slice(inner);
            }
            return self.make(CONCATENATION, TypeId::STRING, &flat).map(Some);
        };
        self.check_length(length)?;
        let mut text = String::with_capacity(length);
        text.extend(pieces.iter().filter_map(|&piece| self.records.text(piece)));
        self.make_string(&text, pieces.iter().any(|&piece| self.is_code(piece))).map(Some)
    }

    pub(super) fn interleave(&mut self, list: ExprId, separator: ExprId) -> Folded {
        let Some(elements) = self.operands_of(Kind::List, list)? else { return Ok(None) };
        let Some(separator) = self.records.text(separator) else { return Ok(None) };
        if !self.is_concrete(list) {
            return Ok(None);
        }
        let mut text = String::new();
        for (index, &element) in elements.iter().enumerate() {
            if index > 0 {
                text.push_str(separator);
            }
            match (self.records.text(element), self.records.int(element)) {
                (Some(piece), _) => text.push_str(piece),
                (_, Some(int)) => text.push_str(&int.to_string()),
                _ => return Ok(None),
            }
            self.check_length(text.len())?;
        }
        // LLVM does not ask whether the first element is code, and the answer is part of the string's identity.
        self.make_string(&text, elements.iter().skip(1).any(|&element| self.is_code(element))).map(Some)
    }

    pub(super) fn fold_subst(&mut self, target: ExprId, replacement: ExprId, value: ExprId) -> Folded {
        let kinds = [target, replacement, value].map(|operand| self.kind(operand));
        if let [Kind::Def(_), Kind::Def(_), Kind::Def(_)] | [Kind::Variable(_), Kind::Variable(_), Kind::Variable(_)] =
            kinds
        {
            return Ok(Some(if kinds[0] == kinds[2] { replacement } else { value }));
        }
        let texts = [target, replacement, value].map(|operand| self.records.text(operand));
        let [Some(target), Some(replacement), Some(text)] = texts else { return Ok(None) };
        if target.is_empty() {
            return self.fail("`!subst` cannot replace the empty string");
        }
        let old_length = text.len();
        self.check_length(text.matches(target).count().saturating_mul(replacement.len()))?;
        let replaced = text.replace(target, replacement);
        self.spend(old_length / 4)?;
        self.make_string(&replaced, false).map(Some)
    }

    /// Checks an offset into a string, which may be its end.
    fn offset_in(&self, text: &str, offset: i64) -> Result<usize> {
        match usize::try_from(offset) {
            Ok(offset) if offset <= text.len() => Ok(offset),
            _ => self.fail(format!("the position {offset} is outside a string of {} bytes", text.len())),
        }
    }

    pub(super) fn substring(&mut self, value: ExprId, start: ExprId, length: ExprId) -> Folded {
        let records = &self.records;
        let (Some(text), Some(start), Some(length)) = (records.text(value), records.int(start), records.int(length))
        else {
            return Ok(None);
        };
        let start = self.offset_in(text, start)?;
        let Ok(length) = u64::try_from(length) else { return self.fail(format!("the length {length} is negative")) };
        let end = start + length.min((text.len() - start) as u64) as usize;
        let Some(part) = text.get(start..end).map(str::to_owned) else {
            return self.fail("`!substr` would cut a character in two");
        };
        self.make_string(&part, self.is_code(value)).map(Some)
    }

    pub(super) fn find_substring(&mut self, value: ExprId, target: ExprId, start: ExprId) -> Folded {
        let records = &self.records;
        let (Some(text), Some(target), Some(start)) = (records.text(value), records.text(target), records.int(start))
        else {
            return Ok(None);
        };
        let start = self.offset_in(text, start)?;
        let found = memchr::memmem::find(&text.as_bytes()[start..], target.as_bytes());
        self.spend((text.len() + target.len()) / 16)?;
        self.fold_to_int(Some(found.map_or(-1, |offset| (start + offset) as i64)))
    }

    pub(super) fn map_string(&mut self, value: ExprId, map: fn(&str) -> String) -> Folded {
        self.records.text(value).map(map).map(|text| self.make_string(&text, false)).transpose()
    }

    pub(super) fn fold_repr(&mut self, value: ExprId) -> Folded {
        let text = match self.kind(value) {
            Kind::Def(def) => {
                let sizes = self
                    .records
                    .data(def)
                    .fields
                    .iter()
                    .map(|field| self.records.expressions.node(field.value).size as usize);
                self.reserve(sizes.sum())?;
                self.records.get(def).to_string()
            }
            _ if self.is_concrete(value) => self.records.show(value).to_string(),
            _ => return Ok(None),
        };
        self.make_string(&text, false).map(Some)
    }

    pub(super) fn fold_match(&mut self, value: ExprId, pattern: ExprId) -> Folded {
        let Some(length) = self.records.text(value).map(str::len) else { return Ok(None) };
        let Some(pattern) = self.compile_pattern(pattern)? else { return Ok(None) };
        self.spend(100 + length.saturating_mul(pattern.as_str().len()))?;
        Ok(self.records.text(value).map(|text| ExprId::bit(pattern.is_match(text))))
    }

    pub(super) fn compile_pattern(&mut self, pattern: ExprId) -> Result<Option<Regex>> {
        let Kind::String { text, .. } = self.kind(pattern) else { return Ok(None) };
        if !self.patterns.contains_key(&text) {
            self.spend(PATTERN_BYTES / 4)?;
            let mut builder = RegexBuilder::new(self.records.symbols.text(text));
            let Ok(compiled) = builder.dot_matches_new_line(true).size_limit(PATTERN_BYTES).build() else {
                return self.fail(format!(
                    "{} is not a valid regular expression, or is too large",
                    self.records.quote(pattern)
                ));
            };
            self.patterns.insert(text, compiled);
        }
        Ok(self.patterns.get(&text).cloned())
    }
}
