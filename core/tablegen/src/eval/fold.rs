//! Evaluates operators whose operands are known: here those on numbers and records, and in the modules beside this one the others.
//!
//! Each function gives `None` if it must wait for its operands.

use std::cmp::Ordering;

use crate::Evaluator;
use crate::error::Result;
use crate::store::{ExprId, Kind, Operands, Operator, RecordId, Symbol, TypeId};

pub(super) type Folded = Result<Option<ExprId>>;

/// Where an expression is evaluated.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    /// The record that is being built.
    pub(crate) record: Option<RecordId>,
    /// Whether this is the last chance for the record to find a def by its name.
    pub(crate) is_final: bool,
}

impl Evaluator {
    /// The value of an expression if it can be computed, and otherwise the expression.
    pub(crate) fn fold(&mut self, kind: Kind, ty: TypeId, operands: &[ExprId], site: Site) -> Result<ExprId> {
        let folded = match kind {
            Kind::BitOf(index) => Some(self.bit_of(operands[0], index)?),
            Kind::FieldOf(name) => self.fold_field(operands[0], name, site)?,
            Kind::TypeTest(Operator::IsA, tested) => self.fold_isa(operands[0], tested)?,
            Kind::TypeTest(Operator::Exists, tested) => self.fold_exists(operands[0], tested, site)?,
            Kind::TypeTest(_, tested) => self.fold_instances(operands[0], tested, site)?,
            Kind::Operator(operator) => self.fold_operator(operator, ty, operands, site)?,
            _ => None,
        };
        match folded {
            Some(value) => Ok(value),
            None => self.make(kind, ty, operands),
        }
    }

    fn fold_operator(&mut self, operator: Operator, ty: TypeId, operands: &[ExprId], site: Site) -> Folded {
        use Operator::*;
        let first = operands[0];
        match operator {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => {
                self.fold_arithmetic(operator, first, operands[1])
            }
            Eq | Ne | Lt | Le | Gt | Ge => Ok(self.compare(operator, first, operands[1]).map(ExprId::bit)),
            Not => self.fold_to_int(self.records.int(first).map(|int| (int == 0).into())),
            LogTwo => match self.records.int(first) {
                Some(int) if int <= 0 => self.fail(format!("`!logtwo` needs a positive number, but has {int}")),
                int => self.fold_to_int(int.map(|int| int.ilog2().into())),
            },
            Size => self.fold_to_int(self.size(first)),
            Empty => self.fold_to_int(self.size(first).map(|size| (size == 0).into())),
            Initialized => self.fold_to_int(self.is_concrete(first).then_some((first != ExprId::UNSET).into())),
            If => Ok(self.records.int(first).map(|truth| if truth != 0 { operands[1] } else { operands[2] })),
            Cond => self.fold_cond(ty, operands),
            Cast => self.fold_cast(first, ty, site),
            StrConcat => self.concatenate_strings(operands),
            Interleave => self.interleave(first, operands[1]),
            Subst => self.fold_subst(first, operands[1], operands[2]),
            Substr => self.substring(first, operands[1], operands[2]),
            Find => self.find_substring(first, operands[1], operands[2]),
            Match => self.fold_match(first, operands[1]),
            ToLower => self.map_string(first, str::to_ascii_lowercase),
            ToUpper => self.map_string(first, str::to_ascii_uppercase),
            Repr => self.fold_repr(first),
            Foreach if self.kind(operands[1]) == Kind::Dag => {
                self.map_dag(first, operands[1], operands[2], site).map(Some)
            }
            Foreach => self.map_list(ty, first, operands[1], operands[2], site),
            Filter => self.filter_list(ty, first, operands[1], operands[2], site),
            Foldl => self.reduce_list(first, operands[1], &operands[2..4], operands[4], site),
            Head | Tail => self.split_list(operator, first),
            Element => self.list_element(first, operands[1]),
            Slice => self.slice_list(first, operands[1]),
            ListConcat => self.concatenate_lists(first, operands[1]),
            ListFlatten => self.flatten_list(first),
            ListRemove => self.remove_from_list(first, operands[1]),
            ListSplat => self.repeat_element(ty, first, operands[1]),
            Range | ClosedRange => self.fold_range(operands),
            Con => self.concatenate_dags(first, operands[1]),
            Dag => self.build_dag(first, operands[1], operands[2]),
            GetDagOp | GetDagOpName | GetDagArg | GetDagName => self.get_dag_part(operator, ty, operands),
            SetDagOp | SetDagOpName | SetDagArg | SetDagName => self.set_dag_part(operator, operands),
            // These are `Kind::TypeTest`.
            IsA | Exists | Instances => Ok(None),
        }
    }

    pub(super) fn fold_to_int(&mut self, int: Option<i64>) -> Folded {
        int.map(|int| self.make_int(int)).transpose()
    }

    fn size(&self, value: ExprId) -> Option<i64> {
        let size = match self.kind(value) {
            Kind::List => self.operands(value).len(),
            Kind::Dag => self.operands(value).len() / 2 - 1,
            _ => self.records.text(value)?.len(),
        };
        Some(size as i64)
    }

    fn fold_arithmetic(&mut self, operator: Operator, left: ExprId, right: ExprId) -> Folded {
        let (Some(left), Some(right)) = (self.records.int(left), self.records.int(right)) else { return Ok(None) };
        let result = match operator {
            Operator::Add => left.wrapping_add(right),
            Operator::Sub => left.wrapping_sub(right),
            Operator::Mul => left.wrapping_mul(right),
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::Div => match left.checked_div(right) {
                Some(quotient) => quotient,
                None => return self.fail(format!("{left} cannot be divided by {right}")),
            },
            _ if !(0..64).contains(&right) => {
                return self.fail(format!("a shift by {right} is outside the range 0 to 63"));
            }
            Operator::Shl => left << right,
            Operator::Sra => left >> right,
            _ => (left as u64 >> right) as i64,
        };
        self.make_int(result).map(Some)
    }

    pub(super) fn compare(&self, operator: Operator, left: ExprId, right: ExprId) -> Option<bool> {
        let records = &self.records;
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        let order = match (self.kind(left), self.kind(right)) {
            (Kind::Def(left), Kind::Def(right)) if is_equality => left.cmp(&right),
            (Kind::String { .. }, _) => records.text(left)?.cmp(records.text(right)?),
            _ => records.int(left)?.cmp(&records.int(right)?),
        };
        Some(match operator {
            Operator::Eq => order == Ordering::Equal,
            Operator::Ne => order != Ordering::Equal,
            Operator::Lt => order == Ordering::Less,
            Operator::Le => order != Ordering::Greater,
            Operator::Gt => order == Ordering::Greater,
            _ => order != Ordering::Less,
        })
    }

    fn fold_cond(&mut self, ty: TypeId, operands: &[ExprId]) -> Folded {
        for case in operands.chunks_exact(2) {
            match self.records.int(case[0]) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => return Ok(Some(self.convert(case[1], ty)?.unwrap_or(case[1]))),
            }
        }
        self.fail("no condition of this `!cond` is true")
    }

    fn fold_field(&mut self, owner: ExprId, name: Symbol, site: Site) -> Folded {
        let Kind::Def(def) = self.kind(owner) else { return Ok(None) };
        if site.record == Some(def) {
            return self.fail(format!("{} cannot read a field through its own name", self.records.quote(owner)));
        }
        let index = self.assigned_field(def, name)?;
        let value = self.records.data(def).fields[index].value;
        Ok(self.is_concrete(value).then_some(value))
    }

    fn fold_cast(&mut self, value: ExprId, ty: TypeId, site: Site) -> Folded {
        match self.kind(value) {
            Kind::Def(def) if ty == TypeId::STRING => Ok(Some(self.records.data(def).name)),
            Kind::String { text, .. } if self.records.types.is_record(ty) => match self.find_def(text, site)? {
                Some(def) if self.records.is_subtype(self.type_of(def), ty) => Ok(Some(def)),
                Some(def) => self.fail_to_convert("this `!cast`", ty, def),
                None if site.is_final => self.fail(format!("there is no def {}", self.records.quote_name(value))),
                None => Ok(None),
            },
            _ => match self.records.int(value) {
                Some(int) if ty == TypeId::STRING => self.make_string(&int.to_string(), false).map(Some),
                _ => self.convert(value, ty),
            },
        }
    }

    /// The def with this name. A def finds itself only at its end, when all its superclasses and so its type are known.
    fn find_def(&mut self, name: Symbol, site: Site) -> Folded {
        let is_named = |record: &RecordId| matches!(self.kind(self.records.data(*record).name), Kind::String { text, .. } if text == name);
        let itself = site.record.filter(|_| site.is_final).filter(is_named);
        self.records.def_by_name.get(&name).copied().or(itself).map(|def| self.make_def(def)).transpose()
    }

    fn fold_isa(&mut self, value: ExprId, tested: TypeId) -> Folded {
        let answer = if value == ExprId::UNSET {
            None
        } else if self.records.is_convertible(self.type_of(value), tested) {
            Some(1)
        } else {
            // An expression may turn out to be a def of a subclass.
            (self.is_concrete(value) || !self.records.types.is_record(tested)).then_some(0)
        };
        self.fold_to_int(answer)
    }

    fn fold_exists(&mut self, name: ExprId, tested: TypeId, site: Site) -> Folded {
        let Kind::String { text, .. } = self.kind(name) else { return Ok(None) };
        let answer = match self.find_def(text, site)? {
            Some(def) => Some(self.records.is_subtype(self.type_of(def), tested).into()),
            None => site.is_final.then_some(0),
        };
        self.fold_to_int(answer)
    }

    fn fold_instances(&mut self, pattern: ExprId, tested: TypeId, site: Site) -> Folded {
        if site.record.is_some() && !site.is_final {
            return Ok(None);
        }
        let Some(pattern) = self.compile_pattern(pattern)? else { return Ok(None) };
        let mut defs = Operands::new();
        for index in 0..self.records.defs.len() {
            let def = self.records.defs[index];
            let value = self.make_def(def)?;
            self.spend(4 + self.records.get(def).name().len())?;
            if self.records.is_subtype(self.type_of(value), tested) && pattern.is_match(self.records.get(def).name()) {
                defs.push(value);
            }
        }
        defs.sort_by_key(|&def| self.records.view(def).as_def().map(|def| def.name()));
        self.make_list(tested, &defs).map(Some)
    }
}
