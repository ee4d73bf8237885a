//! The members of the types that a file declares.

use isogloss_ir::{Attribute, Ir, Parsed, Scanner, Type};
use rustc_hash::FxHashSet;

use super::function_type::attribute;
use super::outline::{MemberText, Nominal};
use super::{Mode, Reader};
use crate::attributes::{Contents, Declaration, DeclarationKind};
use crate::ops::Declare;
use crate::types::{self, ExistentialType, StorageType};

impl<'s> Reader<'s> {
    pub(super) fn declarations(&self, ir: &mut Ir) -> Parsed<()> {
        for nominal in self.outline.nominals.iter().filter(|it| self.outline.nominal(&it.path).is_some()) {
            let mut reader = self.inside(nominal);
            let Some(kind) = nominal.kind else {
                // Now, so that what an alias in a cycle means does not depend on which body asks first.
                self.clone().meaning(nominal)?;
                continue;
            };
            let declaration = reader.declaration(nominal, kind)?;
            self.c.made(nominal.start, Attribute::try_new(declaration.clone()))?;
            Declare::build(ir.builder_at_end().at(self.c.location_at(nominal.start)), declaration);
        }
        Ok(())
    }

    fn declaration(&mut self, nominal: &Nominal<'s>, kind: DeclarationKind) -> Parsed<Declaration> {
        let count = if kind == DeclarationKind::Protocol { 0 } else { nominal.parameters.len() as u32 };
        let (mut head, mut is_noncopyable) =
            (Declaration::new(kind, &*nominal.path).with_parameters(count), nominal.is_move_only);
        for supertype in self.supertypes()? {
            is_noncopyable |= supertype == types::named("~Copyable") && kind != DeclarationKind::Protocol;
            head = head.with_supertype(supertype);
        }
        if kind == DeclarationKind::Protocol {
            // Its `where` clause may constrain `Self` further.
            let is_open = self.c.is_at("where") || nominal.has_open_member;
            return Ok(if is_open { head.with_supertype(types::unknown()) } else { head });
        } else if is_noncopyable && self.outline.maybe_copyable.contains(&nominal.path) {
            return Ok(head.with_contents(Contents::Unknown));
        }
        let head = head.with_noncopyable(is_noncopyable);
        let mut whole = head.clone();
        for &member in &nominal.members {
            self.c = member.at;
            whole = if kind == DeclarationKind::Enum { self.cases(whole, member)? } else { self.field(whole, member)? };
        }
        // Cases may differ in their labels alone, which instructions do not print.
        let are_distinct = whole.members().map(|it| it.name()).collect::<FxHashSet<_>>().len() == whole.members().len();
        Ok(if are_distinct { whole } else { head.with_contents(Contents::Unknown) })
    }

    fn supertypes(&mut self) -> Parsed<Vec<Type>> {
        let (mut all, mut has_more) = (Vec::new(), self.c.eat(":"));
        while has_more {
            while self.c.peek() == b'@' {
                attribute(&mut self.c)?;
            }
            self.c.eat("nonisolated");
            all.extend(if self.c.eat("class") {
                vec![types::named("AnyObject")]
            } else {
                self.constraints(Mode::Sugared)?
            });
            has_more = self.c.eat(",");
        }
        Ok(all.into_iter().filter(|ty| !ty.is::<ExistentialType>()).collect())
    }

    fn field(&mut self, declaration: Declaration, member: MemberText<'s>) -> Parsed<Declaration> {
        let name = self.c.name("the name of a property")?;
        let mut ty = if self.c.eat(":") { self.ty(Mode::Sugared)? } else { types::unknown() };
        if let Some(strength) = member.strength.filter(|_| !ty.is::<StorageType>()) {
            ty = self.make(StorageType::new(strength, ty))?;
        }
        Ok(declaration.with_field(name, ty))
    }

    fn cases(&mut self, mut declaration: Declaration, member: MemberText<'s>) -> Parsed<Declaration> {
        loop {
            let name = self.c.name("the name of a case")?;
            declaration = match (self.c.peek() == b'(').then(|| self.payload()).transpose()? {
                Some(payload) if member.is_indirect => declaration.with_indirect_case(name, payload),
                payload => declaration.with_case(name, payload),
            };
            self.c.balanced(&[*b"{}"], |c| c.peek() == b',')?;
            if !self.c.eat(",") {
                return Ok(declaration);
            }
        }
    }
}
