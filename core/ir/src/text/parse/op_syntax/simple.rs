//! The reader for the most common shape of op: a few single operands and results, and properties.
//!
//! Each field of such an op has at most one name and one type, so they fit in small arrays on the stack. That spares the
//! general reader's lists, whose upkeep costs more than reading the text of `%a, %b : i32`.

use isogloss_syntax::op::{Inference, Read, Source};

use super::Reader;
use crate::definitions::define::custom_form::OpSyntax;
use crate::definitions::define::read_plan::{Action, SIMPLE_FIELDS, SIMPLE_OPERANDS};
use crate::definitions::define::typing::{Input, Inputs, type_of_property};
use crate::diagnostics::Parsed;
use crate::ir::OpState;
use crate::text::{Parser, ValueName};
use crate::values::Type;

/// The type of each field, by its position.
type FieldTypes = [Option<Type>; SIMPLE_FIELDS];

impl<'s> Parser<'s> {
    /// Reads all that follows the name of an op whose plan [is simple](crate::definitions::define::read_plan::ReadPlan).
    #[inline]
    pub(super) fn by_simple_syntax(&mut self, syntax: &OpSyntax, state: &mut OpState) -> Parsed<()> {
        let plan = &syntax.reading;
        let mut names: [Option<ValueName<'s>>; SIMPLE_OPERANDS] = [None; SIMPLE_OPERANDS];
        let mut types: FieldTypes = [None; SIMPLE_FIELDS];
        for step in &plan.steps {
            if let Some(punctuation) = step.punctuation {
                self.expect_punctuation(punctuation)?;
            }
            match &step.action {
                Action::Operand(at) => names[syntax.fields[*at].index] = Some(self.value_name()?),
                Action::Type(at) => types[*at] = Some(self.ty()?),
                Action::Property(slot) => self.required_property(*slot, state)?,
                Action::Attributes => self.attributes(state)?,
                Action::GroupAt { first_byte, group } => {
                    if self.peek() == *first_byte {
                        self.property_step(syntax, state, group)?;
                    }
                }
                Action::Other(step) => self.property_step(syntax, state, step)?,
                Action::Nothing => {}
            }
        }
        for &inference in &plan.inferences {
            let Some(ty) = infer(syntax, state, &types, inference) else {
                return self.cannot_infer(state, inference.field);
            };
            types[inference.field] = Some(ty);
        }
        for (operand, name) in plan.operands.iter().zip(&names) {
            let (Some(name), Some(ty)) = (*name, types[operand.types_at]) else {
                return self.cannot_infer(state, operand.field);
            };
            state.add_operand(self.resolve(name, ty)?);
        }
        for result in &plan.results {
            let Some(ty) = types[result.types_at] else { return self.cannot_infer(state, result.field) };
            state.add_result(ty);
        }
        Ok(())
    }

    /// Has the general reader take a step that reads no operand and no type.
    #[inline(never)]
    fn property_step(&mut self, syntax: &OpSyntax, state: &mut OpState, step: &Read) -> Parsed<()> {
        Reader::new(syntax, state).steps(self, std::slice::from_ref(step))
    }
}

/// The type of a field that the syntax does not spell.
#[inline]
fn infer(syntax: &OpSyntax, state: &OpState, types: &FieldTypes, inference: Inference) -> Option<Type> {
    let description = state.name.description();
    match inference.source {
        Source::Same(property) => type_of_property(state.property_at(syntax.fields[property].index)?),
        Source::Exact => description.types_of(description.fields[inference.field])?.only(),
        Source::Inferred => {
            let rule = description.inferred.iter().find(|rule| rule.field == inference.field)?;
            let mut inputs = Inputs::new();
            for &at in &rule.inputs {
                let field = &syntax.fields[at];
                inputs.push(match field.kind.is_value() {
                    true => Input::Type(types[field.types_at]?),
                    false => Input::Property(state.property_at(field.index)?),
                });
            }
            let &[ty] = (rule.infer)(&inputs)?.as_slice() else { return None };
            Some(ty)
        }
    }
}
