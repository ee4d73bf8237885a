//! `uselistorder` and `uselistorder_bb`, which are checked and dropped.
//!
//! They give the order in which LLVM keeps the uses of a value in memory, which has no effect on what a module means.

use isogloss_ir::{Parsed, Scanner};

use super::Reader;
use super::body::Body;
use super::lexer::Kind;
use crate::types::LabelType;

impl Reader<'_> {
    /// Reads a directive at the top level of a file.
    pub(super) fn use_list_order(&mut self) -> Parsed<()> {
        if self.bump().is_word("uselistorder_bb") {
            self.symbol()?;
            self.expect(b',')?;
            self.take(Kind::Local, "the name of a block")?;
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
        if positions.len() < 2 || !positions.iter().copied().eq(0..positions.len()) {
            return Err(self.error_at(start, "an order of uses must list each of two or more positions once"));
        }
        Ok(())
    }
}

impl Body<'_, '_> {
    /// Reads the directives that may follow the last block.
    pub(super) fn use_list_orders(&mut self) -> Parsed<()> {
        while self.r.eat_word("uselistorder") {
            let ty = self.r.ty()?;
            if ty.is::<LabelType>() {
                self.block_name()?;
            } else if self.r.token.kind == Kind::Local {
                self.value(ty)?;
            } else {
                // Read as a value, the constant would get an op.
                self.r.constant(ty)?;
            }
            self.r.permutation()?;
            if !self.r.is_at(b'}') && !self.r.token.is_word("uselistorder") {
                return Err(self.r.expected("`uselistorder` or `}`"));
            }
        }
        Ok(())
    }
}
