//! The types that an op's syntax may leave out because its traits give them.
//!
//! These rules only serve the reader. The verifier checks the traits themselves, which may allow more.

use isogloss_ir::ShortList;
use isogloss_ir::define::{Arity, Input};
use isogloss_tablegen::Record;

use super::{OpDefiner, OpRecord, is_flag};
use crate::cpp::{Value, methods};
use crate::records::{Format, Variable, base_type, text};

impl<'r> OpRecord<'r> {
    /// The operand, result or attribute `name`.
    fn typed_field(&self, name: &str) -> Option<&Variable<'r>> {
        let found = self.arguments.iter().chain(&self.results).find(|field| field.name == name);
        found.filter(|field| !is_flag(field.constraint) && !field.constraint.is_a("Property"))
    }

    /// Whether the reader finds the type of the field `name` in the text.
    pub(super) fn has_spelled_type(&self, name: &str, format: &Format) -> bool {
        let all = if self.results.iter().any(|result| result.name == name) { "results" } else { "operands" };
        self.properties().any(|property| property.name == name) || format.spells_type(name, all)
    }
}

/// The fields that an `AllTypesMatch` names.
fn same_types<'r>(op: &OpRecord<'r>, declared: Record<'r>) -> Option<Vec<&'r str>> {
    let names: Vec<&str> = declared.list("values").filter(|_| declared.is_a("AllTypesMatch"))?.strings().collect();
    names.iter().all(|name| op.typed_field(name).is_some()).then_some(names)
}

/// The same if each is a single value, so that the core's `same_type` checks just what the trait does.
pub(crate) fn exactly_same_types<'r>(op: &OpRecord<'r>, declared: Record<'r>) -> Option<Vec<&'r str>> {
    let is_single = |name: &&str| op.typed_field(name).is_some_and(|field| field.arity() == Arity::One);
    same_types(op, declared).filter(|names| names.iter().all(is_single))
}

/// The type of an operand or result, or of the constant in a property.
fn type_in(input: Input<'_>) -> Option<isogloss_ir::Type> {
    input.ty().or_else(|| input.property()?.ty())
}

impl<'r> OpDefiner<'_, 'r> {
    pub(super) fn add_type_rules(&mut self, format: &Format) {
        let op = self.op;
        let operands: Vec<&str> = op.operands().map(|field| field.name.as_str()).collect();
        if op.has_trait("SameOperandsAndResultType") {
            let results = op.results.iter().map(|field| field.name.as_str());
            self.description.assume_same_type(&operands.iter().copied().chain(results).collect::<Vec<_>>());
        } else if op.has_trait("SameTypeOperands") {
            self.description.assume_same_type(&operands);
        }
        for &declared in &op.traits {
            if let Some(names) = same_types(op, declared).filter(|_| exactly_same_types(op, declared).is_none()) {
                self.description.assume_same_type(&names);
            }
            self.add_elements_rule(declared);
        }
        // The core takes the first rule for each field, so those that start from a spelled type go first.
        let mut transforms: Vec<Record<'r>> =
            op.traits.iter().copied().filter(|it| it.is_a("TypesMatchWith")).collect();
        transforms.sort_by_key(|&it| !text(it, "lhs").is_some_and(|source| op.has_spelled_type(source, format)));
        for declared in transforms {
            self.add_transform(declared, format);
        }
        self.add_inferred_results(format);
    }

    /// Adds the rule of a `TypesMatchWith`, in which C++ computes one type from another.
    fn add_transform(&mut self, declared: Record<'r>, format: &Format) -> Option<()> {
        let op = self.op;
        let source = op.typed_field(text(declared, "lhs")?)?;
        let target = op.operands().chain(&op.results).find(|it| Some(it.name.as_str()) == text(declared, "rhs"))?;
        let is_buildable = text(base_type(target.constraint), "builderCall").is_some();
        if op.has_spelled_type(&target.name, format) || (is_buildable && !op.has_spelled_type(&source.name, format)) {
            return None;
        }
        let transformer = self.dialect.expression(text(declared, "transformer")?);
        if !transformer.unknown.is_empty() {
            return None;
        }
        self.description.assume_types(&target.name, &[&source.name], move |inputs| {
            let value = transformer.evaluate(&type_in(inputs[0])?.into());
            match value.as_type() {
                Some(ty) => Some([ty].into_iter().collect()),
                None => value.items()?.iter().map(Value::as_type).collect::<Option<ShortList<_>>>(),
            }
        });
        Some(())
    }

    /// Adds the rule of a `ShapedTypeMatchesElementCountAndTypes`, in which operands are the elements of a shaped type.
    fn add_elements_rule(&mut self, declared: Record<'r>) -> Option<()> {
        let shaped = self.op.typed_field(text(declared, "shaped")?)?;
        let elements = self.op.operands().find(|it| Some(it.name.as_str()) == text(declared, "elements"))?;
        self.description.assume_types(&elements.name, &[&shaped.name], |inputs| {
            Some([methods::element_or_self(type_in(inputs[0])?)?].into_iter().collect())
        });
        Some(())
    }
}
