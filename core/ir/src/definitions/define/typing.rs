//! The rules that relate the types of an op's fields. The verifier checks them, and the reader infers types by them.

use std::fmt;

use isogloss_syntax::op::{Inference, Kind, Source};
use smallvec::SmallVec;

use super::description::{FieldId, OpDescription};
use super::rules::keep;
use super::{Arity, DefinitionError};
use crate::diagnostics::Verdict;
use crate::ir::{Op, Values};
use crate::support::{ShortList, separated};
use crate::values::{Attribute, Type};
use crate::{bail, ensure};

/// What a field that a type is [inferred](OpDescription::infer) from holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// The type of an operand or result.
    Type(Type),
    /// The value of a property.
    Property(&'a Attribute),
}

impl<'a> Input<'a> {
    /// The type, if it is that of an operand or result.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    /// The value, if it is that of a property.
    #[inline]
    pub fn property(self) -> Option<&'a Attribute> {
        if let Self::Property(value) = self { Some(value) } else { None }
    }
}

pub(crate) type Inputs<'a> = SmallVec<[Input<'a>; 3]>;

/// A function that gives the types of one field. Fields are given by their positions in the description.
pub(crate) struct InferredTypes {
    pub(crate) field: usize,
    pub(crate) inputs: Vec<usize>,
    pub(crate) infer: InferHook,
    /// Whether one type stands for all the operands of the field, however many there are.
    pub(crate) repeats: bool,
}

type InferHook = &'static (dyn Fn(&[Input<'_>]) -> Option<ShortList<Type>> + Send + Sync);

/// The type that a property shares with other fields: that of a constant, or the type that it holds.
pub(crate) fn type_of_property(value: &Attribute) -> Option<Type> {
    value.ty().or(value.as_type())
}

impl FieldId {
    fn values(self, op: Op<'_>) -> Values<'_> {
        if self.kind == Kind::Output { op.result_group(self.index) } else { op.operand_group(self.index) }
    }

    fn input(self, op: Op<'_>) -> Option<Input<'_>> {
        match self.kind.is_value() {
            true => self.values(op).next().map(|value| Input::Type(value.ty())),
            false => op.property_at(self.index).map(Input::Property),
        }
    }
}

/// The fast check of `same_type`, for an op whose fields are all single. If it says no, the full check decides.
#[inline]
fn have_one_type(op: Op<'_>, fields: &[FieldId]) -> bool {
    let type_of = |field: &FieldId| match field.kind {
        Kind::Operand => Some(op.operand(field.index).ty()),
        Kind::Output => Some(op.result(field.index).ty()),
        _ => op.property_at(field.index).and_then(type_of_property),
    };
    let Some((first, others)) = fields.split_first() else { return true };
    let ty = type_of(first);
    others.iter().all(|field| type_of(field) == ty)
}

impl OpDescription {
    /// Says that these operands, results and properties, which have been added, have one type. The syntax then need spell
    /// it only once.
    pub fn same_type(&mut self, fields: &[&str]) -> &mut Self {
        let Some(positions) = self.typed_fields(fields) else { return self };
        let ids: Vec<FieldId> = positions.iter().map(|&at| self.fields[at]).collect();
        let names = separated(ids.iter().map(|&id| format!("`{}`", self.name_of(id))), ", ").to_string();
        self.same_types.push(positions);
        self.constraint(move |op| {
            if op.name().0.is_plain && have_one_type(op, &ids) {
                return Ok(());
            }
            let mut types = SmallVec::<[Type; 4]>::new();
            for &id in &ids {
                match id.kind.is_value() {
                    true => id.values(op).for_each(|value| types.push(value.ty())),
                    false => types.extend(op.property_at(id.index).and_then(type_of_property)),
                }
            }
            op.check_same_type(&names, &types)
        })
    }

    /// Says that `infer` gives the types of the operands or results `field`, which the syntax then need not spell.
    ///
    /// It is given what the fields `inputs` hold, each of which is one operand, result or property. `None` is an error in the
    /// IR. All these fields must have been added.
    pub fn infer(
        &mut self,
        field: &str,
        inputs: &[&str],
        infer: impl Fn(&[Input<'_>]) -> Option<ShortList<Type>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_inference(field, inputs, keep(infer))
    }

    /// Says that a syntax may spell the type of these fields only once, as [`same_type`](Self::same_type) does, but adds
    /// no check. [`Op::fits_syntax`] tells whether it holds.
    pub fn assume_same_type(&mut self, fields: &[&str]) -> &mut Self {
        let positions = self.typed_fields(fields);
        self.same_types.extend(positions);
        self
    }

    /// Says what the types of `field` are if a syntax does not spell them, as [`infer`](Self::infer) does, but adds no
    /// check. [`Op::fits_syntax`] tells whether an op has those types.
    ///
    /// An input that is a list stands for its first value. If `infer` gives one type, all operands of `field` have it.
    pub fn assume_types(
        &mut self,
        field: &str,
        inputs: &[&str],
        infer: impl Fn(&[Input<'_>]) -> Option<ShortList<Type>> + Send + Sync + 'static,
    ) -> &mut Self {
        if let (Some(&[field]), Some(inputs)) = (self.typed_fields(&[field]).as_deref(), self.typed_fields(inputs)) {
            self.inferred.push(InferredTypes { field, inputs, infer: keep(infer), repeats: true });
        }
        self
    }

    /// Whether `inference` gives the types that its field has in `op`.
    pub(super) fn is_inferred_right(&self, op: Op<'_>, inference: Inference) -> bool {
        let field = self.fields[inference.field];
        if let Source::Same(peer) = inference.source
            && op.name().0.is_plain
            && have_one_type(op, &[field, self.fields[peer]])
        {
            return true;
        }
        let mut found = field.values(op).types();
        if let Source::Same(peer) = inference.source
            && let (peer, arity @ (Arity::Optional | Arity::Many)) = (self.fields[peer], self.arity_of(field))
            && peer.kind.is_value()
            && self.arity_of(peer) == arity
        {
            return found.eq(peer.values(op).types());
        }
        if found.len() == 0 && field.kind == Kind::Operand {
            return true;
        }
        let wanted = match inference.source {
            Source::Exact => self.types_of(field).and_then(|types| types.only()),
            Source::Same(peer) => match self.fields[peer].input(op) {
                Some(Input::Property(value)) => type_of_property(value),
                other => other.and_then(Input::ty),
            },
            Source::Inferred => {
                let Some(rule) = self.inferred.iter().find(|rule| rule.field == inference.field) else { return false };
                let inputs: Option<Inputs<'_>> = rule.inputs.iter().map(|&at| self.fields[at].input(op)).collect();
                match inputs.and_then(|inputs| (rule.infer)(&inputs)).as_deref() {
                    Some(&[only]) if field.kind == Kind::Operand => Some(only),
                    Some(types) => return found.eq(types.iter().copied()),
                    None => None,
                }
            }
        };
        found.all(|ty| Some(ty) == wanted)
    }

    fn add_inference(&mut self, name: &str, inputs: &[&str], infer: InferHook) -> &mut Self {
        let (Some(&[field]), Some(inputs)) = (self.typed_fields(&[name]).as_deref(), self.typed_fields(inputs)) else {
            return self;
        };
        let is_single = |&at: &usize| at != field && self.arity_of(self.fields[at]) == Arity::One;
        if !self.fields[field].kind.is_value() || !inputs.iter().all(is_single) {
            let rule = "only the type of an operand or result is inferred, and only from other single fields";
            return self.refuse(format_args!("`{name}` cannot be inferred: {rule}"));
        }
        let (id, input_ids) = (self.fields[field], inputs.iter().map(|&at| self.fields[at]).collect::<Vec<_>>());
        let name = self.name_of(id);
        self.inferred.push(InferredTypes { field, inputs, infer, repeats: false });
        self.constraint(move |op| {
            let inputs: Option<Inputs<'_>> = input_ids.iter().map(|input| input.input(op)).collect();
            let Some(wanted) = inputs.and_then(|inputs| infer(&inputs)) else {
                bail!(op, "has types from which that of `{name}` cannot follow")
            };
            let is_same = id.values(op).types().eq(wanted.iter().copied());
            let (wanted, found) = (|| separated(&wanted, ", "), || separated(id.values(op).types(), ", "));
            ensure!(op, is_same, "needs `{name}` to have the types ({}), not ({})", wanted(), found());
            Ok(())
        })
    }

    /// The positions of the fields with these names. It is a mistake if one is no operand, result or property.
    fn typed_fields(&mut self, names: &[&str]) -> Option<Vec<usize>> {
        let mut positions = Vec::new();
        for name in names {
            let has_type = |id: FieldId| id.kind.is_value() || id.kind == Kind::Property;
            let Some(at) = self.fields.iter().position(|&id| self.name_of(id) == *name && has_type(id)) else {
                self.refuse(format_args!("it has no operand, result or property called `{name}`"));
                return None;
            };
            positions.push(at);
        }
        Some(positions)
    }

    /// Notes a mistake for [`try_finish`](Self::try_finish) to return, unless there is an earlier one.
    pub(super) fn refuse(&mut self, why: fmt::Arguments<'_>) -> &mut Self {
        self.mistake.get_or_insert_with(|| DefinitionError::new(self.name, why));
        self
    }
}

impl Op<'_> {
    /// Checks that `types`, those of what `fields` names, are all one.
    pub(crate) fn check_same_type(self, fields: &str, types: &[Type]) -> Verdict {
        let quoted = || separated(types.iter().map(|ty| fmt::from_fn(move |f| write!(f, "'{ty}'"))), ", ");
        ensure!(self, types.iter().all(|&ty| ty == types[0]), "needs one type for {fields}, not {}", quoted());
        Ok(())
    }
}
