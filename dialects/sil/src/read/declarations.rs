//! Reads the supertypes and members of the types that the outline found, and makes a `sil.declare` of each.

use isogloss_ir::{Attribute, Ir, Parsed, Scanner, Type};
use rustc_hash::FxHashSet;

use super::function_type::attribute;
use super::outline::{MemberText, Nominal};
use super::{Mode, Reader};
use crate::attributes::{Contents, Declaration, DeclarationKind};
use crate::ops::Declare;
use crate::types::{self, ExistentialType, StorageType};

impl<'s> Reader<'s> {
    /// Declares each type of the file whose name is not ambiguous.
    pub(super) fn declarations(&self, ir: &mut Ir) -> Parsed<()> {
        for nominal in self.outline.nominals.iter().filter(|it| self.outline.nominal(&it.path).is_some()) {
            let Some(kind) = nominal.kind else {
                // What an alias in a cycle stands for depends on where the cycle is entered. So aliases are resolved
                // now, in order, and not by whichever body first needs them.
                self.clone().aliased_type(nominal)?;
                continue;
            };
            let declaration = self.inside(nominal).declaration(nominal, kind)?;
            // This reports an invalid declaration, at which building the op would panic.
            self.cursor.made(nominal.start, Attribute::try_new(declaration.clone()))?;
            Declare::build(ir.builder_at_end().at(self.cursor.location_at(nominal.start)), declaration);
        }
        Ok(())
    }

    fn declaration(&mut self, nominal: &Nominal<'s>, kind: DeclarationKind) -> Parsed<Declaration> {
        let supertypes = self.supertypes()?;
        let is_noncopyable = nominal.is_move_only || supertypes.contains(&types::named("~Copyable"));
        let header = supertypes.into_iter().fold(Declaration::new(kind, &*nominal.path), Declaration::with_supertype);
        if kind == DeclarationKind::Protocol {
            // Constraints that are not read count as an unknown supertype, so that no answer depends on their absence.
            let has_other_constraints = self.cursor.is_at("where") || nominal.may_have_trivial_associated_type;
            return Ok(if has_other_constraints { header.with_supertype(types::unknown()) } else { header });
        }
        let header = header.with_parameters(nominal.parameters.len() as u32);
        if is_noncopyable && self.outline.maybe_copyable.contains(&nominal.path) {
            // Whether it can be copied depends on its generic arguments, which a declaration cannot express.
            return Ok(header.with_contents(Contents::Unknown));
        }
        let header = header.with_noncopyable(is_noncopyable);

        let mut complete = header.clone();
        for &member in &nominal.members {
            self.cursor = member.at;
            complete = match kind {
                DeclarationKind::Enum => self.add_cases(complete, member)?,
                _ => self.add_field(complete, member)?,
            };
        }
        // Two cases may differ only in their labels. Instructions do not print those, so the cases cannot be told
        // apart.
        let distinct_names: FxHashSet<_> = complete.members().map(|member| member.name()).collect();
        if distinct_names.len() < complete.members().len() {
            return Ok(header.with_contents(Contents::Unknown));
        }
        Ok(complete)
    }

    /// Reads `: Base, P & Q`, if that is next.
    fn supertypes(&mut self) -> Parsed<Vec<Type>> {
        let mut all = Vec::new();
        let mut has_more = self.cursor.eat(":");
        while has_more {
            while self.cursor.peek() == b'@' {
                attribute(&mut self.cursor)?;
            }
            self.cursor.eat("nonisolated");
            // `protocol P : class` is the old spelling of `AnyObject`.
            if self.cursor.eat("class") {
                all.push(types::named("AnyObject"));
            } else {
                all.extend(self.constraints(Mode::Sugared)?);
            }
            has_more = self.cursor.eat(",");
        }
        all.retain(|ty| !ty.is::<ExistentialType>());
        Ok(all)
    }

    /// Reads `name: Type`.
    fn add_field(&mut self, declaration: Declaration, member: MemberText<'s>) -> Parsed<Declaration> {
        let name = self.cursor.name("the name of a property")?;
        let mut ty = if self.cursor.eat(":") { self.ty(Mode::Sugared)? } else { types::unknown() };
        if let Some(strength) = member.strength.filter(|_| !ty.is::<StorageType>()) {
            ty = self.make(StorageType::new(strength, ty))?;
        }
        Ok(declaration.with_field(name, ty))
    }

    /// Reads `a, b(Payload), c = 1`.
    fn add_cases(&mut self, mut declaration: Declaration, member: MemberText<'s>) -> Parsed<Declaration> {
        loop {
            let name = self.cursor.name("the name of a case")?;
            let payload = if self.cursor.peek() == b'(' { Some(self.payload()?) } else { None };
            declaration = match payload {
                Some(payload) if member.is_indirect => declaration.with_indirect_case(name, payload),
                _ => declaration.with_case(name, payload),
            };
            // Skip any raw value.
            self.cursor.balanced(&[*b"{}"], |cursor| cursor.peek() == b',')?;
            if !self.cursor.eat(",") {
                return Ok(declaration);
            }
        }
    }
}
