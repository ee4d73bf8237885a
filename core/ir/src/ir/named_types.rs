//! The rules of named types within one piece of IR: a name has one body, and a reference stands inside that body.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, OpId};
use crate::diagnostics::Diagnostic;
use crate::values::types::names_need_checking;
use crate::values::{Attribute, Part, Type};

impl<'a> Op<'a> {
    /// Checks the named types in this op and all that is nested in it, and gives each error with the op that has it.
    #[doc(hidden)]
    pub fn check_named_types(self) -> Vec<(OpId, Diagnostic)> {
        let mut check = Check::default();
        if names_need_checking() {
            for op in self.walk() {
                check.op(op);
            }
        }
        check.errors
    }
}

#[derive(Clone, Copy)]
struct FirstUse<'a> {
    body: Type,
    op: Op<'a>,
}

#[derive(Default)]
struct Check<'a> {
    /// Keyed by the reference that stands for a name.
    bodies: FxHashMap<Type, FirstUse<'a>>,
    /// Types are kept as type attributes, so that one list serves both.
    pending: Vec<Attribute>,
    seen: FxHashSet<Attribute>,
    errors: Vec<(OpId, Diagnostic)>,
}

impl<'a> Check<'a> {
    fn op(&mut self, op: Op<'a>) {
        let arguments = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
        for value in op.results().chain(arguments) {
            self.add(Part::Type(value.ty()));
        }
        for attribute in op.attribute_values() {
            self.add(Part::Attribute(attribute));
        }
        while let Some(attribute) = self.pending.pop() {
            let outcome = match attribute.as_type() {
                Some(ty) => self.ty(ty, op),
                None => {
                    attribute.visit_parts(|part| self.add(part));
                    Ok(())
                }
            };
            if let Err(error) = outcome {
                self.errors.push((op.id(), error));
            }
        }
    }

    fn add(&mut self, part: Part<'_>) {
        let attribute = match part {
            _ if !part.footprint().has_named_types() => return,
            Part::Type(ty) => ty.into(),
            Part::Attribute(attribute) => attribute.clone(),
            Part::Location(_) | Part::Symbol(_) => return,
        };
        if self.seen.insert(attribute.clone()) {
            self.pending.push(attribute);
        }
    }

    fn ty(&mut self, ty: Type, op: Op<'a>) -> Result<(), Diagnostic> {
        if !ty.is_closed() {
            return Err(
                op.error(format_args!("uses '{ty}', which refers to a type by name outside of that type's body"))
            );
        }
        let Some(name) = ty.by_name() else {
            ty.visit_parts(|part| self.add(part));
            return Ok(());
        };
        match self.bodies.entry(name) {
            Entry::Vacant(unknown) => _ = unknown.insert(FirstUse { body: ty, op }),
            // Each type comes here once, so this one differs.
            Entry::Occupied(known) => {
                let first = *known.get();
                let error = op.error(format_args!("uses '{ty}', but that name has another body already"));
                return Err(error.with_note(first.op.location().clone(), format_args!("here it is '{}'", first.body)));
            }
        }
        let unfolded = ty.replace_parts(&mut ty.unfolding());
        let unfolded =
            unfolded.map_err(|why| op.error(format_args!("uses '{name}', which cannot be unfolded: {why}")))?;
        unfolded.visit_parts(|part| self.add(part));
        Ok(())
    }
}
