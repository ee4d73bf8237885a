//! Reads the syntax of automatic differentiation: lists of indices, and differentiability witnesses.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, OpState, Parsed, SymbolRef, Text};

use super::Reader;
use super::module::store_options;
use crate::ops::DifferentiabilityWitness;
use crate::ops::syntax::set_word;

impl Reader<'_> {
    /// Reads `[parameters 0 1]` or `[results 0]`, if that is next and the op has such a list, and says whether it did.
    pub(super) fn indices(&mut self, state: &mut OpState) -> Parsed<bool> {
        if self.cursor.peek() != b'[' {
            return Ok(false);
        }
        for (word, property) in [("parameters", "parameter_indices"), ("results", "result_indices")] {
            if state.name().property_slot(property).is_some() && self.cursor.eat_all(["[", word]) {
                let mut indices: Vec<i64> = Vec::new();
                while !self.cursor.eat("]") {
                    indices.push(self.cursor.integer()?);
                }
                state.set_property(property, Attribute::new(Array::from_iter(indices)));
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads what a witness is about: `<T where ..> @function : $type`.
    pub(super) fn witness_subject(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.cursor.peek() == b'<' {
            state.set_property("signature", self.cursor.text_until(|cursor| cursor.peek() == b'@')?);
        }
        state.set_property("original", SymbolRef::new(self.function_with_type()?));
        Ok(())
    }

    /// Reads `@function : $type`, and returns the name. The type is dropped, since the function states it too.
    fn function_with_type(&mut self) -> Parsed<Text> {
        let name = self.cursor.symbol()?;
        self.cursor.expect(":")?;
        self.sil_type()?;
        Ok(name)
    }

    /// Reads what follows `sil_differentiability_witness`.
    pub(super) fn witness(&mut self, start: usize) -> Parsed<OpState> {
        let mut state = self.state::<DifferentiabilityWitness>(start);
        self.linkage(&mut state);
        let mut options = Vec::new();
        while self.cursor.peek() == b'[' {
            if !self.indices(&mut state)? {
                let word = self.cursor.enclosed("[]")?;
                if !set_word(&mut state, word) {
                    options.push(word);
                }
            }
        }
        store_options(&mut state, &options);
        self.witness_subject(&mut state)?;
        if self.cursor.eat("{") {
            self.cursor.skip_lines();
            for derivative in ["jvp", "vjp"] {
                if self.cursor.eat_all([derivative, ":"]) {
                    state.set_property(derivative, SymbolRef::new(self.function_with_type()?));
                    self.cursor.skip_lines();
                }
            }
            self.cursor.expect("}")?;
        }
        Ok(state)
    }
}
