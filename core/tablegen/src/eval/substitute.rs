//! Replaces variables by values.

use smallvec::SmallVec;

use super::Site;
use crate::Evaluator;
use crate::error::Result;
use crate::store::{Check, ExprId, Kind, Operands, Operator, RecordId, Symbol, VariableSet};

/// Values for variables.
#[derive(Default)]
pub(super) struct Substitution {
    bindings: SmallVec<[Binding; 8]>,
    /// Includes every variable that may be replaced.
    variables: VariableSet,
    /// The variables of the `!foreach`, `!filter` and `!foldl` around the current expression.
    shadowed: SmallVec<[Symbol; 4]>,
    /// The record whose fields are variables too.
    fields_of: Option<RecordId>,
    site: Site,
}

#[derive(Clone, Copy)]
struct Binding {
    variable: Symbol,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    /// The value may mention other variables of the substitution. They are replaced when it is first used.
    Pending(ExprId),
    /// The variable stays as it is, because it is unset or its value is being evaluated.
    Open,
    Known(ExprId),
}

impl Substitution {
    pub(super) fn new(record: Option<RecordId>) -> Substitution {
        Substitution { site: Site { record, is_final: false }, ..Substitution::default() }
    }

    /// The last substitution into a def, of its own fields.
    pub(super) fn of_fields(record: RecordId) -> Substitution {
        Substitution { fields_of: Some(record), ..Substitution::new(Some(record)).into_final() }
    }

    /// Makes the lookups of defs by name happen now, whatever they find.
    pub(super) fn into_final(mut self) -> Substitution {
        self.site.is_final = true;
        self.variables = VariableSet::ALL;
        self
    }

    /// Binds `variable` to a value that may mention the other variables.
    pub(super) fn bind(&mut self, variable: Symbol, value: ExprId) {
        self.variables.add(VariableSet::of(variable));
        self.bindings.push(Binding { variable, state: State::Pending(value) });
    }

    /// Binds `variable` to a value that is used as it is.
    pub(super) fn bind_known(&mut self, variable: Symbol, value: ExprId) {
        self.variables.add(VariableSet::of(variable));
        self.bindings.push(Binding { variable, state: State::Known(value) });
    }
}

impl Evaluator {
    #[inline]
    pub(super) fn substitute(&mut self, value: ExprId, substitution: &mut Substitution) -> Result<ExprId> {
        if !self.records.expressions.node(value).variables.intersects(substitution.variables) {
            return Ok(value);
        }
        self.enter()?;
        let result = match self.kind(value) {
            Kind::Variable(name) => self.value_of_variable(name, substitution)?.unwrap_or(value),
            Kind::Bits => self.substitute_bits(value, substitution)?,
            _ => self.substitute_operands(value, substitution)?,
        };
        self.leave();
        Ok(result)
    }

    fn value_of_variable(&mut self, variable: Symbol, substitution: &mut Substitution) -> Result<Option<ExprId>> {
        if substitution.shadowed.contains(&variable) {
            return Ok(None);
        }
        self.spend(substitution.bindings.len() / 16)?;
        let index = match substitution.bindings.iter().rposition(|binding| binding.variable == variable) {
            Some(index) => index,
            None => {
                let Some(record) = substitution.fields_of else { return Ok(None) };
                let state =
                    match self.find_field(record, variable)?.map(|index| self.records.data(record).fields[index].value)
                    {
                        None | Some(ExprId::UNSET) => State::Open,
                        Some(value) => State::Pending(value),
                    };
                substitution.bindings.push(Binding { variable, state });
                substitution.bindings.len() - 1
            }
        };
        match substitution.bindings[index].state {
            State::Open => Ok(None),
            State::Known(value) => Ok(Some(value)),
            State::Pending(value) => {
                substitution.bindings[index].state = State::Open;
                // The value was written outside the operators that shadow variables here.
                let shadowed = std::mem::take(&mut substitution.shadowed);
                let value = self.substitute(value, substitution)?;
                substitution.shadowed = shadowed;
                substitution.bindings[index].state = State::Known(value);
                Ok(Some(value))
            }
        }
    }

    fn substitute_bits(&mut self, value: ExprId, substitution: &mut Substitution) -> Result<ExprId> {
        let mut bits = Operands::from_slice(self.operands(value));
        for bit in &mut bits {
            let replaced = self.substitute(*bit, substitution)?;
            let replaced = self.bit_of(replaced, 0)?;
            // A bit that refers to an unset bit of another field keeps the reference, since that is how an encoding is described.
            if replaced != ExprId::UNSET || substitution.fields_of.is_none() {
                *bit = replaced;
            }
        }
        self.make(Kind::Bits, self.type_of(value), &bits)
    }

    fn substitute_operands(&mut self, value: ExprId, substitution: &mut Substitution) -> Result<ExprId> {
        let kind = self.kind(value);
        let mut operands = Operands::from_slice(self.operands(value));
        self.spend(operands.len() / 4)?;
        match kind {
            Kind::Operator(Operator::Foreach | Operator::Filter) => {
                operands[1] = self.substitute(operands[1], substitution)?;
                operands[2] = self.substitute_body(operands[2], &operands[..1], substitution)?;
            }
            Kind::Operator(Operator::Foldl) => {
                operands[0] = self.substitute(operands[0], substitution)?;
                operands[1] = self.substitute(operands[1], substitution)?;
                operands[4] = self.substitute_body(operands[4], &operands[2..4], substitution)?;
            }
            // These skip the operands that cannot matter, which is what ends a recursion.
            Kind::Operator(operator @ (Operator::If | Operator::And | Operator::Or)) => {
                operands[0] = self.substitute(operands[0], substitution)?;
                match (operator, self.records.int(operands[0])) {
                    (Operator::If, Some(0)) => return self.substitute(operands[2], substitution),
                    (Operator::If, Some(_)) => return self.substitute(operands[1], substitution),
                    (Operator::And, Some(int @ 0)) | (Operator::Or, Some(int @ -1)) => return self.make_int(int),
                    _ => self.substitute_each(&mut operands[1..], substitution)?,
                }
            }
            _ => self.substitute_each(&mut operands, substitution)?,
        }
        let looks_up_now =
            substitution.site.is_final && matches!(kind, Kind::Operator(Operator::Cast) | Kind::TypeTest(..));
        if *operands == *self.operands(value) && !looks_up_now {
            return Ok(value);
        }
        if let Kind::Instance(class) = kind {
            let position = self.instance_positions.get(&value).copied().unwrap_or(self.position);
            return self.instance(class, self.type_of(value), &operands, position);
        }
        self.fold(kind, self.type_of(value), &operands, substitution.site)
    }

    fn substitute_each(&mut self, values: &mut [ExprId], substitution: &mut Substitution) -> Result<()> {
        for value in values {
            *value = self.substitute(*value, substitution)?;
        }
        Ok(())
    }

    fn substitute_body(
        &mut self,
        body: ExprId,
        variables: &[ExprId],
        substitution: &mut Substitution,
    ) -> Result<ExprId> {
        let outer_count = substitution.shadowed.len();
        substitution.shadowed.extend(variables.iter().filter_map(|&variable| self.variable_name(variable)));
        let body = self.substitute(body, substitution)?;
        substitution.shadowed.truncate(outer_count);
        Ok(body)
    }

    pub(super) fn variable_name(&self, value: ExprId) -> Option<Symbol> {
        if let Kind::Variable(name) = self.kind(value) { Some(name) } else { None }
    }

    /// Evaluates the body of a `!foreach`, `!filter` or `!foldl` for one element.
    pub(super) fn apply(
        &mut self,
        body: ExprId,
        variables: &[ExprId],
        values: &[ExprId],
        site: Site,
    ) -> Result<ExprId> {
        self.spend(1)?;
        let mut substitution = Substitution::new(site.record);
        for (&variable, &value) in variables.iter().zip(values) {
            if let Some(name) = self.variable_name(variable) {
                substitution.bind_known(name, value);
            }
        }
        self.substitute(body, &mut substitution)
    }

    pub(super) fn substitute_check(&mut self, check: Check, substitution: &mut Substitution) -> Result<Check> {
        let condition = check.condition.map(|condition| self.substitute(condition, substitution)).transpose()?;
        Ok(Check { condition, message: self.substitute(check.message, substitution)?, position: check.position })
    }

    /// Substitutes in the name, the fields and the checks of a record.
    pub(super) fn substitute_record(&mut self, record: RecordId, substitution: &mut Substitution) -> Result<()> {
        self.records.data_mut(record).name = self.substitute(self.records.data(record).name, substitution)?;
        self.spend(self.records.data(record).fields.len() / 4 + self.records.data(record).checks.len())?;
        for index in 0..self.records.data(record).fields.len() {
            let field = self.records.data(record).fields[index];
            let outcome = match self.substitute(field.value, substitution) {
                Ok(value) if value == field.value => continue,
                Ok(value) => self.store_field(record, index, value),
                Err(error) => Err(error),
            };
            if let Err(error) = outcome {
                return Err(
                    error.with_note(|| self.note(field.position, format!("in {}", self.describe_field(record, index))))
                );
            }
        }
        for index in 0..self.records.data(record).checks.len() {
            let check = self.substitute_check(self.records.data(record).checks[index], substitution)?;
            self.records.data_mut(record).checks[index] = check;
        }
        Ok(())
    }

    /// Whether `variable` occurs in `value`.
    pub(crate) fn mentions(&self, value: ExprId, variable: Symbol) -> bool {
        self.records.expressions.node(value).variables.intersects(VariableSet::of(variable))
            && (self.kind(value) == Kind::Variable(variable)
                || self.operands(value).iter().any(|&operand| self.mentions(operand, variable)))
    }
}
