//! Debug records, such as `#dbg_value(..)`, for the ops that stand for them.
//!
//! LLVM discards all debug information of a module if one record is invalid. So a record that cannot be made valid is
//! left out, and counted among the [omissions](Exporter::omissions).

use isogloss_ir::{Attribute, NESTING_LIMIT, Op};

use super::export::Exporter;
use super::{Exported, as_number, as_words, field_of, is_kind, tuple};
use crate::attributes::{Field, Metadata, Node};
use crate::ops;

/// How the fragment in an expression relates to the variable.
enum Fit {
    /// There is no fragment, or it is a proper part.
    Valid,
    /// It is all of the variable, so the expression must do without it.
    Whole(Node),
    /// It reaches past the end.
    Outside,
}

impl Exporter<'_> {
    /// The record that `op` stands for, as a node whose kind is `dbg_value` or the like. `None` if it is left out.
    pub(crate) fn record(&mut self, op: Op<'_>) -> Exported<Option<Node>> {
        let (kind, mut elements) = match op.cast::<ops::DebugRecord>() {
            Some(record) => (record.record().kind(), self.carried_elements(record)?),
            None => {
                let Some(elements) = self.intrinsic_elements(op)? else { return Ok(None) };
                (Some(op.name().as_str().replace("llvm.intr.dbg.", "dbg_").as_str().into()), elements)
            }
        };
        // A pass that splits a slot knows the size of the slot, but not that of the variable in it.
        if let [_, variable, expression, ..] = &mut elements[..] {
            match self.fit(variable, expression) {
                Fit::Valid => {}
                Fit::Whole(shortened) => *expression = Metadata::Node(Attribute::try_new(shortened)?),
                Fit::Outside => {
                    self.omit("a debug record about bits outside of its variable");
                    return Ok(None);
                }
            }
        }
        Ok(Some(Node::new(false, kind, tuple(elements).fields().cloned().collect())))
    }

    fn carried_elements(&mut self, record: ops::DebugRecord<'_>) -> Exported<Vec<Metadata>> {
        let mut elements: Vec<Metadata> = record.record().fields().map(|field| field.value().clone()).collect();
        if let Some(site) = self.call_site_of(*record)?
            && let Some((location, others)) = elements.split_last_mut()
        {
            *location = self.inlined_location(location, &site)?;
            for element in others {
                *element = self.inlined_assignment(element, &site);
            }
        }
        Ok(elements)
    }

    fn intrinsic_elements(&mut self, op: Op<'_>) -> Exported<Option<Vec<Metadata>>> {
        let location = self.location_of(op)?;
        let subject = op.attribute("varInfo").or(op.attribute("label"));
        let Some(subject) = subject.filter(|_| location.is_some() || self.locations.function.is_some()) else {
            self.omit("a debug record in a function without a subprogram");
            return Ok(None);
        };
        let subject = self.entry(subject)?;
        let scope = self.node(&subject).and_then(|node| field_of(node, "scope")).cloned();
        let subprogram = self.subprogram_around(&subject);
        let location = match (location, scope) {
            (None, Some(scope)) if subprogram == self.locations.function => Some(self.line_zero(scope)),
            (location, _) => location,
        };
        let Some(location) = location.filter(|location| self.subprogram_around(location) == subprogram) else {
            self.omit("a debug record whose location is not in the function of its variable or label");
            return Ok(None);
        };
        Ok(Some(match op.attribute("locationExpr") {
            Some(expression) => vec![Metadata::Operand(0), subject, self.entry(expression)?, location],
            None => vec![subject, location],
        }))
    }

    /// The subprogram that the scopes of `value` lead to.
    fn subprogram_around(&self, value: &Metadata) -> Option<Metadata> {
        let scopes = std::iter::successors(Some(value), |value| field_of(self.node(value)?, "scope"));
        scopes
            .take(NESTING_LIMIT)
            .find(|scope| self.node(scope).is_some_and(|node| is_kind(node, "DISubprogram")))
            .cloned()
    }

    fn fit(&self, variable: &Metadata, expression: &Metadata) -> Fit {
        let Some(node) = self.node(expression) else { return Fit::Valid };
        let [steps @ .., opcode, offset, size] = node.fields().as_slice() else { return Fit::Valid };
        if as_words(opcode.value()) != Some("DW_OP_LLVM_fragment") {
            return Fit::Valid;
        }
        let bits = |field: &Field| as_number(field.value());
        match (bits(offset), bits(size), self.size_of(variable)) {
            (Some(offset), Some(size), Some(whole)) if offset.saturating_add(size) > whole => Fit::Outside,
            (_, Some(size), Some(whole)) if size == whole => Fit::Whole(Node::new(false, node.kind(), steps.to_vec())),
            _ => Fit::Valid,
        }
    }

    /// The size in bits of a variable: that of its type, or of what that is a typedef or a qualified form of.
    fn size_of(&self, variable: &Metadata) -> Option<u64> {
        let ty = self.node(field_of(self.node(variable)?, "type")?);
        let types = std::iter::successors(ty, |ty| {
            self.node(field_of(ty, "baseType").filter(|_| is_kind(ty, "DIDerivedType"))?)
        });
        types.take(NESTING_LIMIT).find_map(|ty| as_number(field_of(ty, "size")?).filter(|&size| size > 0))
    }
}
