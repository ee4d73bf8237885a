//! The operators that start with `!`: their operands and their types.

use super::{Parser, Scope};
use crate::error::Result;
use crate::store::{ExprId, Kind, Operands, Operator, Position, Symbol, TypeId};

/// What an operand must be.
#[derive(Clone, Copy)]
enum Operand {
    Any,
    /// A value that converts to this type.
    Of(TypeId),
    List,
    /// A value that converts to one of these types, which the text describes.
    OneOf(&'static [TypeId], &'static str),
    /// A list, a string or a dag.
    Sized,
}

const INT: Operand = Operand::Of(TypeId::INT);
const STRING: Operand = Operand::Of(TypeId::STRING);
const DAG: Operand = Operand::Of(TypeId::DAG);
const INT_OR_STRING: Operand = Operand::OneOf(&[TypeId::INT, TypeId::STRING], "a number or a string");
const COMPARABLE: Operand =
    Operand::OneOf(&[TypeId::INT, TypeId::STRING, TypeId::ANY_RECORD], "a number, a string or a def");
const JOINABLE: Operand = Operand::OneOf(&[TypeId::INT_LIST, TypeId::STRING_LIST], "a list of numbers or strings");

/// An operator that is being read.
#[derive(Clone, Copy)]
struct Call {
    operator: Operator,
    position: Position,
    /// The type that the context wants of the result.
    wanted: Option<TypeId>,
}

impl Parser<'_> {
    pub(super) fn operation(&mut self, operator: Operator, wanted: Option<TypeId>) -> Result<ExprId> {
        use Operator::*;
        let call = Call { operator, position: self.position, wanted };
        self.advance()?;
        let has_type = matches!(operator, Cast | IsA | Exists | Instances | GetDagArg)
            || (operator == GetDagOp && self.is_at(b'<'));
        let written_type = if has_type { self.type_in_angles()? } else { TypeId::ANY_RECORD };
        self.expect(b'(')?;
        let value = match operator {
            Add | Mul | And | Or | Xor => self.chain(call, INT, TypeId::INT),
            StrConcat => self.chain(call, STRING, TypeId::STRING),
            Con => self.chain(call, DAG, TypeId::DAG),
            Sub | Div | Shl | Sra | Srl => self.plain(call, &[INT, INT], TypeId::INT),
            Not | LogTwo => self.plain(call, &[INT], TypeId::INT),
            Size | Empty => self.plain(call, &[Operand::Sized], TypeId::INT),
            Initialized => self.plain(call, &[Operand::Any], TypeId::INT),
            Cast => self.plain(call, &[Operand::Any], written_type),
            Repr => self.plain(call, &[Operand::Any], TypeId::STRING),
            ToLower | ToUpper => self.plain(call, &[STRING], TypeId::STRING),
            Match => self.plain(call, &[STRING, STRING], TypeId::BIT),
            Interleave => self.plain(call, &[JOINABLE, STRING], TypeId::STRING),
            Dag => self.plain(call, &[Operand::Any, Operand::List, Operand::Of(TypeId::STRING_LIST)], TypeId::DAG),
            GetDagOp => self.plain(call, &[DAG], written_type),
            GetDagOpName => self.plain(call, &[DAG], TypeId::STRING),
            GetDagArg => self.plain(call, &[DAG, INT_OR_STRING], written_type),
            GetDagName => self.plain(call, &[DAG, INT], TypeId::STRING),
            SetDagOp => self.plain(call, &[DAG, Operand::Of(TypeId::ANY_RECORD)], TypeId::DAG),
            SetDagOpName => self.plain(call, &[DAG, STRING], TypeId::DAG),
            SetDagArg => self.plain(call, &[DAG, INT_OR_STRING, Operand::Any], TypeId::DAG),
            SetDagName => self.plain(call, &[DAG, INT_OR_STRING, STRING], TypeId::DAG),
            Substr => self.with_optional_int(call, &[STRING, INT], i64::MAX, TypeId::STRING),
            Find => self.with_optional_int(call, &[STRING, STRING], 0, TypeId::INT),
            Eq | Ne => self.comparison(call, COMPARABLE),
            Lt | Le | Gt | Ge => self.comparison(call, INT_OR_STRING),
            IsA | Exists | Instances => self.type_test(call, written_type),
            Head | Tail | ListFlatten => self.list_part(call),
            ListConcat | ListRemove => self.list_combination(call),
            ListSplat => self.list_splat(call),
            Range => self.range_operation(call),
            If => self.if_operation(call),
            Cond => self.cond_operation(call),
            Subst => self.subst_operation(call),
            Foreach | Filter => self.list_traversal(call),
            Foldl => self.foldl_operation(call),
            Element | Slice | ClosedRange => self.expected("an operator"),
        }?;
        self.expect(b')')?;
        Ok(value)
    }

    fn finish(&mut self, call: Call, ty: TypeId, operands: &[ExprId]) -> Result<ExprId> {
        self.fold(call.position, Kind::Operator(call.operator), ty, operands)
    }

    fn checked_operand(&mut self, call: Call, rule: Operand, wanted: Option<TypeId>) -> Result<ExprId> {
        let position = self.position;
        let value = self.value(if let Operand::Of(ty) = rule { Some(ty) } else { wanted })?;
        let records = &self.evaluator.records;
        let ty = self.evaluator.type_of(value);
        let is_list = records.types.element(ty).is_some();
        let needed = match rule {
            _ if value == ExprId::UNSET => return Ok(value),
            Operand::Of(needed) if !records.is_convertible(ty, needed) => records.quote_type(needed),
            Operand::List if !is_list => "a list".to_owned(),
            Operand::OneOf(types, text) if !types.iter().any(|&needed| records.is_convertible(ty, needed)) => {
                text.to_owned()
            }
            Operand::Sized if !is_list && ty != TypeId::STRING && ty != TypeId::DAG => {
                "a list, a string or a dag".to_owned()
            }
            _ => return Ok(value),
        };
        let (name, value, ty) = (call.operator.name(), records.quote(value), records.quote_type(ty));
        self.fail(position, format!("`!{name}` needs {needed} here, but {value} has the type {ty}"))
    }

    fn checked_operands(&mut self, call: Call, rules: &[Operand]) -> Result<Operands> {
        let mut operands = Operands::new();
        for &rule in rules {
            if !operands.is_empty() {
                self.expect(b',')?;
            }
            operands.push(self.checked_operand(call, rule, None)?);
        }
        Ok(operands)
    }

    fn plain(&mut self, call: Call, rules: &[Operand], ty: TypeId) -> Result<ExprId> {
        let operands = self.checked_operands(call, rules)?;
        self.finish(call, ty, &operands)
    }

    fn with_optional_int(&mut self, call: Call, rules: &[Operand], default: i64, ty: TypeId) -> Result<ExprId> {
        let mut operands = self.checked_operands(call, rules)?;
        operands.push(if self.eat(b',')? {
            self.checked_operand(call, INT, None)?
        } else {
            self.evaluator.make_int(default)?
        });
        self.finish(call, ty, &operands)
    }

    /// Reads an operator that takes two operands or more.
    fn chain(&mut self, call: Call, rule: Operand, ty: TypeId) -> Result<ExprId> {
        let mut operands = self.checked_operands(call, &[rule, rule])?;
        while self.eat(b',')? {
            operands.push(self.checked_operand(call, rule, None)?);
        }
        if call.operator == Operator::StrConcat {
            self.finish(call, ty, &operands)
        } else {
            self.nest(call, ty, &operands)
        }
    }

    /// Applies a binary operator to all operands, from the right.
    fn nest(&mut self, call: Call, ty: TypeId, operands: &[ExprId]) -> Result<ExprId> {
        let mut result = operands[operands.len() - 1];
        for &left in operands.iter().rev().skip(1) {
            result = self.finish(call, ty, &[left, result])?;
        }
        Ok(result)
    }

    fn comparison(&mut self, call: Call, rule: Operand) -> Result<ExprId> {
        let operands = self.checked_operands(call, &[rule, rule])?;
        let types = &self.evaluator.records;
        // Bits of different widths have no common type, but compare as numbers.
        if !operands.iter().all(|&operand| types.is_convertible(self.evaluator.type_of(operand), TypeId::INT)) {
            self.common_type(call.position, &operands)?;
        }
        self.finish(call, TypeId::BIT, &operands)
    }

    fn type_test(&mut self, call: Call, tested: TypeId) -> Result<ExprId> {
        let (operand, ty) = match call.operator {
            Operator::IsA => (self.value(None)?, TypeId::INT),
            _ if !self.evaluator.records.types.is_record(tested) => {
                return self.fail(call.position, format!("`!{}` needs a class as its type", call.operator.name()));
            }
            Operator::Exists => (self.checked_operand(call, STRING, None)?, TypeId::INT),
            _ if self.is_at(b')') => (self.evaluator.make_string(".*", false)?, self.evaluator.list_type(tested)?),
            _ => (self.checked_operand(call, STRING, None)?, self.evaluator.list_type(tested)?),
        };
        self.fold(call.position, Kind::TypeTest(call.operator, tested), ty, &[operand])
    }

    /// The type of the elements of an operand that must be a list, and not `?`.
    fn element_type(&self, call: Call, list: ExprId) -> Result<TypeId> {
        match self.evaluator.records.types.element(self.evaluator.type_of(list)) {
            Some(ty) => Ok(ty),
            None => {
                let (name, list) = (call.operator.name(), self.evaluator.records.quote(list));
                self.fail(call.position, format!("`!{name}` needs a list, but has {list}"))
            }
        }
    }

    /// The type of an operand that determines the type of the result.
    fn known_type(&self, call: Call, ty: TypeId) -> Result<TypeId> {
        if ty == TypeId::UNSET {
            return self
                .fail(call.position, format!("the type of this `!{}` cannot be told from `?`", call.operator.name()));
        }
        Ok(ty)
    }

    fn list_part(&mut self, call: Call) -> Result<ExprId> {
        let list = self.value(None)?;
        let element = self.element_type(call, list)?;
        let ty = match call.operator {
            Operator::Head => element,
            Operator::ListFlatten if self.evaluator.records.types.element(element).is_some() => element,
            _ => self.evaluator.type_of(list),
        };
        self.finish(call, ty, &[list])
    }

    fn list_combination(&mut self, call: Call) -> Result<ExprId> {
        let mut ty = call.wanted.filter(|&ty| self.evaluator.records.types.element(ty).is_some());
        let mut operands = Operands::new();
        loop {
            let position = self.position;
            let list = self.value(ty)?;
            self.element_type(call, list)?;
            let so_far = ty.unwrap_or(TypeId::UNSET);
            let Some(common) = self.evaluator.records.common_type(so_far, self.evaluator.type_of(list)) else {
                return self.at(position).fail_to_convert(&format!("this `!{}`", call.operator.name()), so_far, list);
            };
            ty = Some(common);
            operands.push(list);
            if operands.len() > 1 && (call.operator == Operator::ListRemove || !self.is_at(b',')) {
                return self.nest(call, common, &operands);
            }
            self.expect(b',')?;
        }
    }

    fn list_splat(&mut self, call: Call) -> Result<ExprId> {
        let operands = self.checked_operands(call, &[Operand::Any, INT])?;
        let element = self.known_type(call, self.evaluator.type_of(operands[0]))?;
        let ty = self.evaluator.list_type(element)?;
        self.finish(call, ty, &operands)
    }

    fn range_operation(&mut self, call: Call) -> Result<ExprId> {
        let mut first = self.value(None)?;
        let ty = self.evaluator.type_of(first);
        let is_list = self.evaluator.records.types.element(ty).is_some();
        if is_list {
            first = self.fold(call.position, Kind::Operator(Operator::Size), TypeId::INT, &[first])?;
        } else if !self.evaluator.records.is_convertible(ty, TypeId::INT) {
            return self.at(call.position).fail_to_convert("a bound of `!range`", TypeId::INT, first);
        }
        let mut operands = [self.evaluator.make_int(0)?, first, self.evaluator.make_int(1)?];
        if !is_list && self.eat(b',')? {
            operands[0] = first;
            operands[1] = self.checked_operand(call, INT, None)?;
            if self.eat(b',')? {
                operands[2] = self.checked_operand(call, INT, None)?;
            }
        }
        self.finish(call, TypeId::INT_LIST, &operands)
    }

    fn if_operation(&mut self, call: Call) -> Result<ExprId> {
        let condition = self.checked_operand(call, INT, None)?;
        self.expect(b',')?;
        let then = self.value(call.wanted)?;
        self.expect(b',')?;
        let otherwise = self.value(call.wanted)?;
        let ty = self.common_type(call.position, &[then, otherwise])?;
        self.finish(call, self.known_type(call, ty)?, &[condition, then, otherwise])
    }

    fn cond_operation(&mut self, call: Call) -> Result<ExprId> {
        let mut operands = Operands::new();
        loop {
            operands.push(self.checked_operand(call, INT, None)?);
            self.expect(b':')?;
            operands.push(self.value(call.wanted)?);
            if !self.eat(b',')? || self.is_at(b')') {
                break;
            }
        }
        let results: Operands = operands.iter().skip(1).step_by(2).copied().collect();
        let ty = self.common_type(call.position, &results)?;
        self.finish(call, self.known_type(call, ty)?, &operands)
    }

    fn subst_operation(&mut self, call: Call) -> Result<ExprId> {
        let operands = self.checked_operands(call, &[Operand::Any; 3])?;
        self.finish(call, self.known_type(call, self.evaluator.type_of(operands[2]))?, &operands)
    }

    /// Reads the name of a variable of `!foreach`, `!filter` or `!foldl`, and the comma after it.
    fn bound_name(&mut self) -> Result<Symbol> {
        let position = self.position;
        let name = self.identifier("the name of a variable")?;
        if self.record.is_some_and(|record| self.evaluator.records.data(record).field(name).is_some()) {
            return self.fail(position, format!("the variable `{}` has the name of a field", self.text(name)));
        }
        self.expect(b',')?;
        Ok(name)
    }

    fn list_traversal(&mut self, call: Call) -> Result<ExprId> {
        let name = self.bound_name()?;
        let sequence = self.value(None)?;
        self.expect(b',')?;
        let is_map = call.operator == Operator::Foreach;
        let is_dag = is_map && self.evaluator.type_of(sequence) == TypeId::DAG;
        let element_type = if is_dag { TypeId::DAG } else { self.element_type(call, sequence)? };
        let variable = self.evaluator.make_variable(name, element_type)?;
        let wanted = call.wanted.and_then(|ty| self.evaluator.records.types.element(ty));
        let scope = Scope { variables: vec![(name, variable)], record: None };
        let body = self
            .in_scope(scope, |parser| parser.checked_operand(call, if is_map { Operand::Any } else { INT }, wanted))?;
        let ty = if is_map && !is_dag {
            let element = self.known_type(call, self.evaluator.type_of(body))?;
            self.evaluator.list_type(element)?
        } else {
            self.evaluator.type_of(sequence)
        };
        self.finish(call, ty, &[variable, sequence, body])
    }

    fn foldl_operation(&mut self, call: Call) -> Result<ExprId> {
        let start = self.value(call.wanted)?;
        let ty = self.known_type(call, self.evaluator.type_of(start))?;
        self.expect(b',')?;
        let list = self.value(None)?;
        let element_type = self.element_type(call, list)?;
        self.expect(b',')?;
        let (accumulator_name, name) = (self.bound_name()?, self.bound_name()?);
        let accumulator = self.evaluator.make_variable(accumulator_name, ty)?;
        let variable = self.evaluator.make_variable(name, element_type)?;
        let position = self.position;
        let scope = Scope { variables: vec![(name, variable), (accumulator_name, accumulator)], record: None };
        let body = self.in_scope(scope, |parser| parser.value(None))?;
        if !self.evaluator.records.is_convertible(self.evaluator.type_of(body), ty) {
            return self.at(position).fail_to_convert("the start of this `!foldl`", ty, body);
        }
        self.finish(call, ty, &[start, list, accumulator, variable, body])
    }
}
