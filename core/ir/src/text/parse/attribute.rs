//! Attributes, apart from the elements of shaped types.

use std::collections::hash_map::Entry;
use std::sync::PoisonError;

use super::literal::Notation;
use super::{Parsed, Parser};
use crate::ir::OpState;
use crate::support::Identifier;
use crate::values::attributes::{Array, DenseArray, Distinct, StridedLayout, TypedText};
use crate::values::{Attribute, Dictionary, Type};

/// Reads one kind of attribute. It is given the attribute's type if the context fixes that.
type Rule<'s> = fn(&mut Parser<'s>, Option<Type>) -> Parsed<Attribute>;

struct DictionaryEntry {
    name: Identifier,
    /// Where the name is in the text.
    offset: usize,
    value: Attribute,
}

impl<'s> Parser<'s> {
    /// Reads an attribute.
    pub fn attribute(&mut self) -> Parsed<Attribute> {
        self.attribute_with(None)
    }

    /// Reads an attribute whose type is known to be `ty`, and is therefore not written after it.
    pub fn attribute_of(&mut self, ty: Type) -> Parsed<Attribute> {
        self.attribute_with(Some(ty))
    }

    /// Whether an attribute other than a dictionary is next.
    pub fn is_at_attribute(&self) -> bool {
        matches!(self.peek(), b'"' | b'[' | b'@' | b'#')
            || self.is_at_number()
            || self.is_at_type()
            || Self::keyword_rule(self.peek_identifier()).is_some()
    }

    /// Reads an attribute. If `ty` is given, the text has no `: type` after it.
    fn attribute_with(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        match self.peek() {
            b'0'..=b'9' | b'-' => self.number_attribute(ty),
            b'#' => self.dialect_attribute(ty),
            b'@' => Ok(self.symbol_ref()?.into()),
            b'"' => {
                let text = self.string()?;
                match self.trailing_type(ty)?.filter(|&ty| ty != Type::none()) {
                    Some(ty) => self.make_attribute(TypedText::new(text, ty)),
                    None => Ok(text.into()),
                }
            }
            b'[' => self.nested(|p| {
                let elements: Vec<_> = p.delimited("[", "]", Self::attribute)?;
                p.make_attribute(Array::from_iter(elements))
            }),
            b'{' => self.nested(|p| p.checked(|p| p.dictionary().map(Attribute::try_new))),
            _ => match Self::keyword_rule(self.peek_identifier()) {
                Some(rule) => rule(self, ty),
                None if self.is_at_type() => Ok(self.ty()?.into()),
                None => Err(self.expected("an attribute")),
            },
        }
    }

    /// The rule for the attribute that starts with the keyword `word`, if there is one.
    fn keyword_rule(word: &[u8]) -> Option<Rule<'s>> {
        Some(match word {
            b"true" | b"false" => |p, _| Ok(p.boolean()?.into()),
            b"unit" => |p, _| p.expect("unit").map(|()| Attribute::UNIT),
            b"array" => |p, _| p.cached_attribute(Self::dense_array),
            b"affine_map" => |p, _| p.cached_attribute(|p| p.checked(|p| p.affine_map().map(Attribute::try_new))),
            b"affine_set" => |p, _| p.nested(|p| p.checked(|p| p.integer_set().map(Attribute::try_new))),
            b"strided" => |p, _| p.strided_layout(),
            b"distinct" => |p, _| p.nested(Self::distinct),
            b"loc" => |p, _| p.checked(|p| p.location().map(Attribute::try_new)),
            b"dense" => |p, ty| p.nested(|p| p.dense_elements(ty)),
            b"sparse" => |p, ty| p.nested(|p| p.sparse_elements(ty)),
            b"dense_resource" => |p, ty| p.nested(|p| p.resource_elements(ty)),
            _ => return None,
        })
    }

    /// [`cached`](Self::cached) for an attribute.
    pub(super) fn cached_attribute(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Parsed<Attribute> + Send,
    ) -> Parsed<Attribute> {
        self.cached(|caches| &mut caches.attributes, Attribute::footprint, rule)
    }

    /// Makes an attribute of a `payload` that was just read. If it is invalid, the error points at the last byte that
    /// was read.
    pub(super) fn make_attribute(&self, payload: impl crate::values::AttrDef) -> Parsed<Attribute> {
        Attribute::try_new(payload).map_err(|why| self.error_at(self.previous_end.saturating_sub(1), why))
    }

    /// `known`, or else the type after a colon, if there is one.
    #[inline]
    pub(super) fn trailing_type(&mut self, known: Option<Type>) -> Parsed<Option<Type>> {
        if known.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(known) }
    }

    fn number_attribute(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        let number = self.number()?;
        let default = || if number.notation == Notation::Float { Type::f64() } else { Type::i64() };
        let ty = self.trailing_type(ty)?.unwrap_or_else(default);
        match ty.float_format() {
            Some(format) => Ok(self.float_value(number, format)?.into()),
            None => Ok(Attribute::from_bits(ty, self.integer_value(number, ty)?)),
        }
    }

    /// Reads `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Parsed<Dictionary> {
        let mut entries: Vec<DictionaryEntry> = self.delimited("{", "}", Self::dictionary_entry)?;
        // The sort is stable, so a repeated key comes right after its first occurrence.
        entries.sort_by_key(|entry| entry.name);
        if let Some([_, repeated]) = entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
            let name = repeated.name;
            return Err(self.error_at(repeated.offset, format_args!("this dictionary has the key `{name}` twice")));
        }
        Ok(entries.into_iter().map(|entry| (entry.name, entry.value)).collect())
    }

    #[inline]
    fn dictionary_entry(&mut self) -> Parsed<DictionaryEntry> {
        let offset = self.offset;
        let name = self.name()?;
        if name.as_str().is_empty() {
            return Err(self.error_at(offset, "the name of an attribute cannot be empty"));
        }
        let value = if self.eat("=") { self.attribute()? } else { Attribute::UNIT };
        Ok(DictionaryEntry { name, offset, value })
    }

    /// Reads an op's `{...}` if it is next, and sets its entries as properties or attributes of `state`.
    #[inline]
    pub fn attributes(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.is_at("{") && !self.is_at("{-#") { self.required_attributes(state) } else { Ok(()) }
    }

    /// Reads `attributes {...}` if it is next. See [`attributes`](Self::attributes).
    pub fn attributes_with_keyword(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.eat("attributes") { self.required_attributes(state) } else { Ok(()) }
    }

    /// Reads an op's `{...}`. An entry may set a property, but not one that the op's syntax sets too.
    fn required_attributes(&mut self, state: &mut OpState) -> Parsed<()> {
        let start = self.offset;
        let attributes = self.dictionary()?;
        for (name, value) in attributes.iter() {
            let Some(slot) = state.name.property_slot(name.as_str()) else { continue };
            if crate::ir::properties::find(&state.properties, slot).is_some() {
                return Err(self.error_at(start, format_args!("`{name}` is given twice for this op")));
            }
            // The syntax that is still to come may overwrite it. That is checked at the end of the op.
            self.dictionary_properties.push((slot, value.clone()));
        }
        state.set_attributes(attributes);
        Ok(())
    }

    /// Reads `array<i32: 1, 2>`.
    fn dense_array(&mut self) -> Parsed<Attribute> {
        self.expect("array")?;
        self.enclosed("<", ">", |p| {
            let layout = p.checked(|p| p.ty().map(DenseArray::layout_of))?;
            let mut data = Vec::new();
            if p.eat(":") {
                p.separated::<(), ()>(|p| {
                    if layout.width == 1 && p.is_at_number() {
                        return Err(p.expected("'true' or 'false'"));
                    }
                    p.scalar(layout, &mut data)
                })?;
            }
            Ok(DenseArray::from_layout(layout, data).into())
        })
    }

    /// Reads `strided<[4, 1], offset: ?>`.
    fn strided_layout(&mut self) -> Parsed<Attribute> {
        let extent = |p: &mut Self| if p.eat("?") { Ok(None) } else { p.signed_magnitude().map(Some) };
        self.expect("strided")?;
        self.enclosed("<", ">", |p| {
            let strides: Vec<_> = p.delimited("[", "]", extent)?;
            let mut offset = Some(0);
            if p.eat(",") {
                p.expect("offset")?;
                p.expect(":")?;
                offset = extent(p)?;
            }
            Ok(Attribute::new(StridedLayout::new(strides, offset)))
        })
    }

    /// Reads an integer whose magnitude fits an `i64`.
    fn signed_magnitude(&mut self) -> Parsed<i64> {
        let start = self.offset;
        let value: i64 = self.integer()?;
        if value == i64::MIN {
            return Err(self.error_at(start, "this number is too far below zero"));
        }
        Ok(value)
    }

    /// Reads `distinct[0]<attribute>`. Within one file, the same number always gives the same attribute.
    fn distinct(&mut self) -> Parsed<Attribute> {
        let start = self.offset;
        self.expect("distinct")?;
        let number = self.enclosed("[", "]", Self::integer)?;
        let referenced = self.enclosed("<", ">", |p| if p.is_at(">") { Ok(Attribute::UNIT) } else { p.attribute() })?;
        match self.file.distinct.lock().unwrap_or_else(PoisonError::into_inner).entry(number) {
            Entry::Vacant(fresh) => {
                Ok(fresh.insert(self.make_attribute(Distinct::numbered(number, referenced))?).clone())
            }
            Entry::Occupied(known) if known.get().get().map(Distinct::referenced) == Some(&referenced) => {
                Ok(known.get().clone())
            }
            Entry::Occupied(_) => {
                Err(self.error_at(start, format_args!("distinct[{number}] held another attribute before")))
            }
        }
    }
}
