//! Reads generic signatures, such as `<T, U where T : P><V>`.
//!
//! Each pair of angle brackets is one *depth*: the parameters of a type, then those of its method, and so on. The
//! dialect numbers the parameters of all depths in one sequence.

use isogloss_ir::{Parsed, Scanner, Type};

use super::outline::limit_parameters;
use super::{GenericScope, Mode, Reader};
use crate::types::{self, Generics, Relation, Requirement};

/// How the names of layout constraints start. They are not protocols, and some take arguments: `_Trivial(64)`.
const LAYOUT_CONSTRAINTS: [&str; 6] =
    ["_Class", "_NativeClass", "_RefCounted", "_NativeRefCounted", "_Trivial", "_BridgeObject"];

impl Reader<'_> {
    /// Reads a generic signature. Its parameters replace all those that are in scope.
    pub(super) fn generics(&mut self) -> Parsed<Generics> {
        self.names = GenericScope::default();
        let mut requirements = Vec::new();
        let mut count = 0;
        let mut depth = 0;
        while self.cursor.eat("<") {
            for position in 0.. {
                // Swift may call any parameter by its depth and position, also one that has a name.
                let canonical_name = format!("τ_{depth}_{position}");
                self.generic_parameter(count, canonical_name, &mut requirements)?;
                count += 1;
                if !self.cursor.eat(",") {
                    break;
                }
            }
            let mut has_more = self.cursor.eat("where");
            while has_more {
                self.requirement(&mut requirements)?;
                has_more = self.cursor.eat(",");
            }
            self.cursor.expect(">")?;
            depth += 1;
        }
        Ok(requirements.into_iter().fold(Generics::new(count), Generics::with))
    }

    /// Reads `T`, `each T : P` or `let N : Int`, and puts it in scope as the parameter `index`.
    fn generic_parameter(
        &mut self,
        index: u32,
        canonical_name: String,
        requirements: &mut Vec<Requirement>,
    ) -> Parsed<()> {
        self.cursor.made(self.cursor.offset, limit_parameters(index as usize + 1))?;
        let is_value = self.cursor.eat("let");
        self.cursor.eat("each");
        let name = self.cursor.name("a generic parameter")?;
        let parameter = types::parameter(index);
        // A method's parameter can have the name of one of its type's, and then a use may mean either.
        let is_ambiguous = self.names.contains_key(name);
        self.names.insert(name.into(), if is_ambiguous { types::unknown() } else { parameter });
        self.names.entry(canonical_name.into()).or_insert(parameter);
        if self.cursor.eat(":") {
            if is_value {
                // The type of the value, which is always `Int`.
                self.ty(Mode::Sugared)?;
            } else {
                self.conformances(parameter, requirements)?;
            }
        }
        Ok(())
    }

    /// Reads `T == U` or `T : P & Q`.
    fn requirement(&mut self, requirements: &mut Vec<Requirement>) -> Parsed<()> {
        let subject = self.ty(Mode::Formal)?;
        if self.cursor.eat("==") {
            requirements.push(Requirement::new(subject, Relation::Equals, self.ty(Mode::Sugared)?));
            return Ok(());
        }
        self.cursor.expect(":")?;
        self.conformances(subject, requirements)
    }

    /// Reads what follows `subject :`, and adds one requirement for each constraint.
    fn conformances(&mut self, subject: Type, requirements: &mut Vec<Requirement>) -> Parsed<()> {
        let start = self.cursor.offset;
        let constraints = if LAYOUT_CONSTRAINTS.iter().any(|layout| self.cursor.word().starts_with(layout)) {
            self.cursor.token();
            if self.cursor.touches(b'(') {
                self.cursor.enclosed("()")?;
            }
            vec![types::named(self.cursor.since(start))]
        } else {
            self.constraints(Mode::Formal)?
        };
        for constraint in constraints {
            requirements.push(Requirement::new(subject, Relation::Conforms, constraint));
        }
        Ok(())
    }
}
