//! Conversions of values between types.

use super::Site;
use crate::error::Result;
use crate::store::{ExprId, Kind, Operands, Operator, TypeData, TypeId};
use crate::{Evaluator, Records};

impl Records {
    /// The number that `value` stands for, if it is known.
    pub(crate) fn int(&self, value: ExprId) -> Option<i64> {
        match self.expressions.kind(value) {
            Kind::Int(int) => Some(int),
            Kind::Bit(bit) => Some(bit.into()),
            Kind::Bits if self.expressions.operands(value).len() <= 64 => {
                let mut int = 0;
                for (index, &bit) in self.expressions.operands(value).iter().enumerate() {
                    let Kind::Bit(bit) = self.expressions.kind(bit) else { return None };
                    int |= i64::from(bit) << index;
                }
                Some(int)
            }
            _ => None,
        }
    }
}

/// Whether `value` can be written in `width` bits, as a signed or an unsigned number.
fn fits(value: i64, width: u32) -> bool {
    width >= 64 || value >> width == 0 || (width > 0 && value >> (width - 1) == -1)
}

impl Evaluator {
    /// Converts `value` now, if that is possible with what is known of it.
    pub(super) fn convert(&mut self, value: ExprId, ty: TypeId) -> Result<Option<ExprId>> {
        let own_type = self.type_of(value);
        if own_type == ty || value == ExprId::UNSET {
            return Ok(Some(value));
        }
        Ok(match (self.kind(value), self.records.types.data(ty)) {
            (Kind::Bit(_) | Kind::Bits, TypeData::Int) => {
                self.records.int(value).map(|int| self.make_int(int)).transpose()?
            }
            (Kind::Int(int @ (0 | 1)), TypeData::Bit) => Some(ExprId::bit(int == 1)),
            (Kind::Int(int), &TypeData::Bits(width)) if fits(int, width) => {
                self.reserve(width as usize)?;
                let bits: Operands = (0..width).map(|index| ExprId::bit(index < 64 && int >> index & 1 == 1)).collect();
                Some(self.make(Kind::Bits, ty, &bits)?)
            }
            (Kind::Bits, TypeData::Bit) if self.operands(value).len() == 1 => Some(self.operands(value)[0]),
            (Kind::List, &TypeData::List(element_type)) => self.convert_list(value, ty, element_type)?,
            (_, TypeData::Bits(1)) if own_type == TypeId::BIT => Some(self.make(Kind::Bits, ty, &[value])?),
            _ => self.records.is_subtype(own_type, ty).then_some(value),
        })
    }

    fn convert_list(&mut self, list: ExprId, ty: TypeId, element_type: TypeId) -> Result<Option<ExprId>> {
        let mut elements = Operands::from_slice(self.operands(list));
        self.spend(elements.len())?;
        for element in &mut elements {
            let Some(converted) = self.convert(*element, element_type)? else { return Ok(None) };
            *element = converted;
        }
        // A list whose elements need no conversion keeps its own type, which is part of its identity as a template argument.
        if *elements == *self.operands(list) { Ok(Some(list)) } else { self.make(Kind::List, ty, &elements).map(Some) }
    }

    /// Converts `value` now or, with a `!cast`, once it is known. Gives `None` if no value of its type could be converted.
    pub(crate) fn cast(&mut self, value: ExprId, ty: TypeId) -> Result<Option<ExprId>> {
        let own_type = self.type_of(value);
        if self.records.is_subtype(own_type, ty) {
            return Ok(Some(value));
        }
        if let Some(converted) = self.convert(value, ty)? {
            return Ok(Some(converted));
        }
        if !self.records.is_convertible(own_type, ty) {
            return Ok(None);
        }
        self.fold(Kind::Operator(Operator::Cast), ty, &[value], Site::default()).map(Some)
    }

    /// Like [`cast`](Evaluator::cast), but `bits` are also split, so that a `let` can replace some of them.
    pub(crate) fn cast_for_field(&mut self, value: ExprId, ty: TypeId) -> Result<Option<ExprId>> {
        let Some(value) = self.cast(value, ty)? else { return Ok(None) };
        match self.records.types.width(ty) {
            Some(width) if self.kind(value) != Kind::Bits => {
                self.reserve(width as usize)?;
                let bits = (0..width).map(|index| self.bit_of(value, index)).collect::<Result<Operands>>()?;
                self.make(Kind::Bits, ty, &bits).map(Some)
            }
            _ => Ok(Some(value)),
        }
    }

    pub(crate) fn bit_of(&mut self, value: ExprId, index: u32) -> Result<ExprId> {
        match self.kind(value) {
            Kind::Unset => Ok(value),
            Kind::Int(int) => Ok(ExprId::bit(index < 64 && int >> index & 1 == 1)),
            Kind::Bits => match self.operands(value).get(index as usize) {
                Some(&bit) => Ok(bit),
                None => self.fail(format!("{} has no bit {index}", self.records.quote(value))),
            },
            _ if self.type_of(value) == TypeId::BIT => Ok(value),
            _ => self.make(Kind::BitOf(index), TypeId::BIT, &[value]),
        }
    }
}
