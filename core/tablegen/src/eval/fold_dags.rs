//! The operators on dags. The operands of a dag are pairs of a value and a name, starting with its operator.

use super::Site;
use super::fold::Folded;
use crate::Evaluator;
use crate::error::Result;
use crate::store::{ExprId, Kind, Operands, Operator, TypeId};

impl Evaluator {
    pub(super) fn map_dag(&mut self, variable: ExprId, dag: ExprId, body: ExprId, site: Site) -> Result<ExprId> {
        self.enter()?;
        let mut parts = Operands::from_slice(self.operands(dag));
        for (index, part) in parts.iter_mut().enumerate().step_by(2) {
            *part = match self.kind(*part) {
                Kind::Dag if index > 0 => self.map_dag(variable, *part, body, site)?,
                _ => self.apply(body, &[variable], &[*part], site)?,
            };
        }
        self.leave();
        self.make(Kind::Dag, TypeId::DAG, &parts)
    }

    pub(super) fn concatenate_dags(&mut self, left: ExprId, right: ExprId) -> Folded {
        if self.kind(left) != Kind::Dag || self.kind(right) != Kind::Dag {
            return Ok(None);
        }
        let mut parts = Operands::from_slice(self.operands(left));
        let more = self.operands(right);
        match (self.kind(parts[0]), self.kind(more[0])) {
            (Kind::Def(first), Kind::Def(second)) if first != second => {
                let (first, second) = (self.records.quote(parts[0]), self.records.quote(more[0]));
                return self.fail(format!("`!con` needs dags with the same operator, but has {first} and {second}"));
            }
            (Kind::Def(_), Kind::Def(_) | Kind::Unset) => {}
            (Kind::Unset, Kind::Def(_) | Kind::Unset) => parts[0] = more[0],
            _ => return Ok(None),
        }
        if parts[1] == ExprId::UNSET {
            parts[1] = more[1];
        }
        parts.extend_from_slice(&more[2..]);
        self.make(Kind::Dag, TypeId::DAG, &parts).map(Some)
    }

    fn is_dag_name(&self, value: ExprId) -> bool {
        matches!(self.kind(value), Kind::String { .. } | Kind::Unset)
    }

    pub(super) fn build_dag(&mut self, operator: ExprId, values: ExprId, names: ExprId) -> Folded {
        let count = match (self.kind(values), self.kind(names)) {
            (Kind::List, Kind::List) if self.operands(values).len() != self.operands(names).len() => {
                return self.fail("`!dag` needs as many names as values");
            }
            (Kind::List, Kind::List | Kind::Unset) => self.operands(values).len(),
            (Kind::Unset, Kind::List) => self.operands(names).len(),
            _ => return Ok(None),
        };
        self.spend(count)?;
        let mut parts = Operands::from_slice(&[operator, ExprId::UNSET]);
        for index in 0..count {
            let [value, name] =
                [values, names].map(|list| self.operands(list).get(index).copied().unwrap_or(ExprId::UNSET));
            if !self.is_dag_name(name) {
                return Ok(None);
            }
            parts.extend([value, name]);
        }
        self.make(Kind::Dag, TypeId::DAG, &parts).map(Some)
    }

    /// The index among the operands of the dag of the part that a `!getdag…` or `!setdag…` operator means.
    fn dag_part_index(&mut self, operator: Operator, operands: &[ExprId]) -> Result<Option<usize>> {
        use Operator::*;
        let dag = operands[0];
        if self.kind(dag) != Kind::Dag {
            return Ok(None);
        }
        let name_offset = usize::from(matches!(operator, GetDagOpName | SetDagOpName | GetDagName | SetDagName));
        if matches!(operator, GetDagOp | SetDagOp | GetDagOpName | SetDagOpName) {
            return Ok(Some(name_offset));
        }
        self.spend(self.operands(dag).len() / 4)?;
        let key = operands[1];
        let mut arguments = self.operands(dag)[2..].chunks_exact(2);
        let index = match (self.records.text(key), self.records.int(key)) {
            (Some(name), _) => arguments.position(|argument| self.records.text(argument[1]) == Some(name)),
            (_, Some(index)) => usize::try_from(index).ok().filter(|&index| index < arguments.len()),
            _ => return Ok(None),
        };
        match index {
            Some(index) => Ok(Some(2 + 2 * index + name_offset)),
            None => self.fail(format!("{} has no argument {}", self.records.quote(dag), self.records.quote(key))),
        }
    }

    pub(super) fn get_dag_part(&mut self, operator: Operator, ty: TypeId, operands: &[ExprId]) -> Folded {
        let Some(index) = self.dag_part_index(operator, operands)? else { return Ok(None) };
        let part = self.operands(operands[0])[index];
        if part == ExprId::UNSET || self.records.is_convertible(self.type_of(part), ty) {
            Ok(Some(part))
        } else if operator == Operator::GetDagOp {
            self.fail_to_convert("this `!getdagop`", ty, part)
        } else {
            Ok(Some(ExprId::UNSET))
        }
    }

    pub(super) fn set_dag_part(&mut self, operator: Operator, operands: &[ExprId]) -> Folded {
        let Some(index) = self.dag_part_index(operator, operands)? else { return Ok(None) };
        let part = operands[operands.len() - 1];
        let is_ready = match operator {
            Operator::SetDagOp => matches!(self.kind(part), Kind::Def(_)),
            Operator::SetDagArg => true,
            _ => self.is_dag_name(part),
        };
        if !is_ready {
            return Ok(None);
        }
        let mut parts = Operands::from_slice(self.operands(operands[0]));
        parts[index] = part;
        self.make(Kind::Dag, TypeId::DAG, &parts).map(Some)
    }
}
