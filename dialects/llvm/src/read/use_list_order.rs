//! `uselistorder` and `uselistorder_bb`, which are checked and dropped.
//!
//! They give the order in which LLVM keeps the uses of a value in memory, which has no effect on what a module means.

use isogloss_ir::{Parsed, Scanner};

use super::Reader;
use super::body::BodyReader;
use super::lexer::Kind;
use crate::types::LabelType;

impl Reader<'_> {
    /// Reads a directive at the top level of a file.
    pub(super) fn use_list_order(&mut self) -> Parsed<()> {
        if self.bump().is_word("uselistorder_bb") {
            self.symbol()?;
            self.expect(b',')?;
            self.expect_token(Kind::Local, "the name of a block")?;
        } else {
            self.typed_constant()?;
        }
        self.permutation()
    }

    /// Reads `, { 1, 0, 2 }`.
    fn permutation(&mut self) -> Parsed<()> {
        self.expect(b',')?;
        let start = self.token.start;
        self.expect(b'{')?;
        let mut positions: Vec<usize> = self.list(b'}', Self::integer)?;
        positions.sort_unstable();
        let is_permutation = positions.iter().copied().eq(0..positions.len());
        if positions.len() < 2 || !is_permutation {
            return Err(self.error_at(start, "an order of uses must list each of two or more positions once"));
        }
        Ok(())
    }
}

impl BodyReader<'_, '_> {
    /// Reads the directives that may follow the last block.
    pub(super) fn use_list_orders(&mut self) -> Parsed<()> {
        while self.reader.eat_word("uselistorder") {
            let ty = self.reader.ty()?;
            if ty.is::<LabelType>() {
                self.block_name()?;
            } else if self.reader.token.kind == Kind::Local {
                self.value(ty)?;
            } else {
                // `value` would read it too, but would make an op for a constant that nothing uses.
                self.reader.constant(ty)?;
            }
            self.reader.permutation()?;
            if !self.reader.is_at(b'}') && !self.reader.token.is_word("uselistorder") {
                return Err(self.reader.expected("`uselistorder` or `}`"));
            }
        }
        Ok(())
    }
}
