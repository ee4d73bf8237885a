//! The text that only automatic differentiation has: lists of indices, and witnesses.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, OpState, Parsed, SymbolRef, Text};

use super::Reader;
use super::module::keep;
use crate::attributes::Linkage;
use crate::ops::DifferentiabilityWitness;
use crate::ops::form::set_word;

impl Reader<'_> {
    /// Reads `[parameters 0 1]` or `[results 0]`, if that is next and the op has such a list, and says whether it did.
    pub(super) fn indices(&mut self, state: &mut OpState) -> Parsed<bool> {
        if self.c.peek() != b'[' {
            return Ok(false);
        }
        for (word, property) in [("parameters", "parameter_indices"), ("results", "result_indices")] {
            if state.name().property_slot(property).is_some() && self.c.eat_all(["[", word]) {
                let mut indices: Vec<i64> = Vec::new();
                while !self.c.eat("]") {
                    indices.push(self.c.integer()?);
                }
                state.set_property(property, Attribute::new(Array::from_iter(indices)));
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads what a witness is about: `<T where ..> @function : $type`.
    pub(super) fn witness_subject(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.c.peek() == b'<' {
            state.set_property("signature", self.c.text_until(|c| c.peek() == b'@')?);
        }
        state.set_property("original", SymbolRef::new(self.function_with_type()?));
        Ok(())
    }

    /// Reads `@function : $type`, and returns the name. The function says its type itself.
    fn function_with_type(&mut self) -> Parsed<Text> {
        let name = self.c.symbol()?;
        self.c.expect(":")?;
        self.sil_type()?;
        Ok(name)
    }

    /// Reads what follows `sil_differentiability_witness`.
    pub(super) fn witness(&mut self, start: usize) -> Parsed<OpState> {
        let mut state = self.state::<DifferentiabilityWitness>(start);
        if let Some(linkage) = Linkage::from_keyword(self.c.word()) {
            state.set_property("linkage", linkage);
            self.c.token();
        }
        let mut options = Vec::new();
        while self.c.peek() == b'[' {
            if !self.indices(&mut state)? {
                let word = self.c.enclosed("[]")?;
                options.extend(Some(word).filter(|word| !set_word(&mut state, word)));
            }
        }
        keep(&mut state, &options);
        self.witness_subject(&mut state)?;
        if self.c.eat("{") {
            self.c.skip_lines();
            for derivative in ["jvp", "vjp"] {
                if self.c.eat_all([derivative, ":"]) {
                    state.set_property(derivative, SymbolRef::new(self.function_with_type()?));
                    self.c.skip_lines();
                }
            }
            self.c.expect("}")?;
        }
        Ok(state)
    }
}
