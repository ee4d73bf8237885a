//! The operators on lists.

use super::Site;
use super::fold::Folded;
use crate::Evaluator;
use crate::store::{ExprId, Kind, Operands, Operator, TypeId};

impl Evaluator {
    pub(super) fn map_list(&mut self, ty: TypeId, variable: ExprId, list: ExprId, body: ExprId, site: Site) -> Folded {
        let Some(mut elements) = self.operands_of(Kind::List, list)? else { return Ok(None) };
        for element in &mut elements {
            *element = self.apply(body, &[variable], &[*element], site)?;
        }
        self.make(Kind::List, ty, &elements).map(Some)
    }

    pub(super) fn filter_list(
        &mut self,
        ty: TypeId,
        variable: ExprId,
        list: ExprId,
        body: ExprId,
        site: Site,
    ) -> Folded {
        let Some(elements) = self.operands_of(Kind::List, list)? else { return Ok(None) };
        let mut kept = Operands::new();
        for element in elements {
            let verdict = self.apply(body, &[variable], &[element], site)?;
            match self.records.int(verdict) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => kept.push(element),
            }
        }
        self.make(Kind::List, ty, &kept).map(Some)
    }

    pub(super) fn reduce_list(
        &mut self,
        start: ExprId,
        list: ExprId,
        variables: &[ExprId],
        body: ExprId,
        site: Site,
    ) -> Folded {
        let Some(elements) = self.operands_of(Kind::List, list)? else { return Ok(None) };
        let mut accumulator = start;
        for element in elements {
            accumulator = self.apply(body, variables, &[accumulator, element], site)?;
        }
        Ok(Some(accumulator))
    }

    pub(super) fn split_list(&mut self, operator: Operator, list: ExprId) -> Folded {
        let Some(elements) = self.operands_of(Kind::List, list)? else { return Ok(None) };
        match elements.split_first() {
            None => self.fail(format!("`!{}` needs a list that is not empty", operator.name())),
            Some((&head, _)) if operator == Operator::Head => Ok(Some(head)),
            Some((_, tail)) => self.make(Kind::List, self.type_of(list), tail).map(Some),
        }
    }

    pub(super) fn list_element(&self, list: ExprId, index: ExprId) -> Folded {
        let (Kind::List, Some(index)) = (self.kind(list), self.records.int(index)) else { return Ok(None) };
        let elements = self.operands(list);
        match usize::try_from(index).ok().and_then(|index| elements.get(index)) {
            Some(&element) => Ok(Some(element)),
            None => self.fail(format!("the index {index} is outside a list of {} elements", elements.len())),
        }
    }

    pub(super) fn slice_list(&mut self, list: ExprId, indices: ExprId) -> Folded {
        let (Kind::List, Some(mut elements)) = (self.kind(list), self.operands_of(Kind::List, indices)?) else {
            return Ok(None);
        };
        for slot in &mut elements {
            let Some(element) = self.list_element(list, *slot)? else { return Ok(None) };
            *slot = element;
        }
        self.make(Kind::List, self.type_of(list), &elements).map(Some)
    }

    pub(super) fn concatenate_lists(&mut self, left: ExprId, right: ExprId) -> Folded {
        if self.kind(left) != Kind::List || self.kind(right) != Kind::List {
            return Ok(None);
        }
        let mut elements = Operands::from_slice(self.operands(left));
        elements.extend_from_slice(self.operands(right));
        self.make(Kind::List, self.type_of(left), &elements).map(Some)
    }

    pub(super) fn flatten_list(&mut self, list: ExprId) -> Folded {
        let Some(inner_lists) = self.operands_of(Kind::List, list)? else { return Ok(None) };
        let types = &self.records.types;
        let Some(inner_type) = types.element(self.type_of(list)).filter(|&inner| types.element(inner).is_some()) else {
            return Ok(Some(list));
        };
        let mut elements = Operands::new();
        for inner in inner_lists {
            let Some(inner) = self.operands_of(Kind::List, inner)? else { return Ok(None) };
            elements.extend_from_slice(&inner);
        }
        self.make(Kind::List, inner_type, &elements).map(Some)
    }

    pub(super) fn remove_from_list(&mut self, list: ExprId, removed: ExprId) -> Folded {
        if self.kind(list) != Kind::List || self.kind(removed) != Kind::List {
            return Ok(None);
        }
        self.spend(self.operands(list).len().saturating_mul(self.operands(removed).len()))?;
        let is_removed = |element| {
            self.operands(removed).iter().any(|&other| self.compare(Operator::Eq, element, other) == Some(true))
        };
        let kept: Operands = self.operands(list).iter().copied().filter(|&element| !is_removed(element)).collect();
        self.make(Kind::List, self.type_of(list), &kept).map(Some)
    }

    pub(super) fn repeat_element(&mut self, ty: TypeId, element: ExprId, count: ExprId) -> Folded {
        let Some(count) = self.records.int(count) else { return Ok(None) };
        let Ok(count) = usize::try_from(count) else {
            return self.fail(format!("a list cannot have {count} elements"));
        };
        self.reserve(count)?;
        let ty = if element == ExprId::UNSET { ty } else { self.list_type(self.type_of(element))? };
        self.make(Kind::List, ty, &vec![element; count]).map(Some)
    }

    /// Takes the start, end and step of `!range`, or the first and last number of `first...last`.
    pub(super) fn fold_range(&mut self, operands: &[ExprId]) -> Folded {
        let bounds: Option<Vec<i128>> = operands.iter().map(|&bound| self.records.int(bound).map(i128::from)).collect();
        let (start, end, step) = match bounds.as_deref() {
            Some(&[_, _, 0]) => return self.fail("the step of a range cannot be 0"),
            Some(&[start, end, step]) => (start, end, step),
            Some(&[first, last]) if first <= last => (first, last + 1, 1),
            Some(&[first, last]) => (first, last - 1, -1),
            _ => return Ok(None),
        };
        let count = ((end - start + step - step.signum()) / step).max(0);
        self.reserve(usize::try_from(count).unwrap_or(usize::MAX))?;
        let mut elements = Operands::new();
        for index in 0..count {
            elements.push(self.make_int((start + index * step) as i64)?);
        }
        self.make(Kind::List, TypeId::INT_LIST, &elements).map(Some)
    }
}
