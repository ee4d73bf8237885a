//! Reading a region to its end, whatever errors are in it.

use super::layout::{Next, RegionLayout};
use super::{OpenBlock, ReadRegion};
use crate::ir::RegionDraft;
use crate::ir::store::{Ends, NONE};
use crate::support::NESTING_LIMIT;
use crate::text::parse::tokens::TokenKind;
use crate::text::parse::{Argument, Parsed, Parser};

impl<'s> Parser<'s> {
    /// Reads a region, and remembers it in case its op fails later.
    pub(in crate::text::parse) fn recovering_region(&mut self, arguments: &[Argument<'s>]) -> Parsed<RegionDraft> {
        if self.region_depth > NESTING_LIMIT {
            self.recovery_mut().has_stopped = true;
        }
        let start = self.offset;
        let draft = self.read_region(arguments)?;
        let region = ReadRegion { text: start..self.previous_end, contents: draft.0 };
        self.recovery_mut().open_op.regions.push(region);
        Ok(draft)
    }

    /// Reads `{`, the blocks of a region and `}`. It fails only if there is no `{`, or if the reading has stopped.
    pub(in crate::text::parse) fn recovering_blocks(&mut self, arguments: &[Argument<'s>]) -> Parsed<Ends> {
        let start = self.offset;
        if !std::mem::take(&mut self.recovery_mut().open_op.lacks_brace) {
            self.expect("{")?;
        }
        let outer = self.scope.enter();
        let outer_bindings = self.scope.bindings.len();
        let skipped_arguments = std::mem::take(&mut self.recovery_mut().open_op.arguments);
        if let Some(outline) = self.outline() {
            outline.enter(start);
            for argument in skipped_arguments {
                outline.define(argument.range(), None);
            }
        }

        let mut blocks = self.recovering_block_list(arguments)?;

        self.outline_values(outer_bindings);
        let end = self.previous_end;
        if let Some(outline) = self.outline() {
            outline.leave(end, None);
        }
        self.add_undefined_blocks(&mut blocks)?;
        self.leave_scope(outer)?;
        self.add_implicit_parts(&mut blocks, 0..0);
        Ok(blocks)
    }

    /// Reads the blocks of a region and its `}`.
    fn recovering_block_list(&mut self, arguments: &[Argument<'s>]) -> Parsed<Ends> {
        let mut blocks = Ends::default();
        let mut block = OpenBlock { index: NONE, layout: self.region_layout(), previous: None };
        if let Err(error) = self.check_entry_label(arguments) {
            self.tolerate(error)?;
            self.mark_damaged();
        }
        if !arguments.is_empty() {
            self.open_block(&mut blocks, &mut block, None);
        }
        for argument in arguments {
            if let Err(error) = self.add_argument(block.index, argument) {
                self.tolerate(error)?;
                self.forget_value(argument.name);
                self.mark_damaged();
            }
        }
        loop {
            match self.next_in_region(&block) {
                Next::Op => {
                    if block.index == NONE {
                        self.open_block(&mut blocks, &mut block, None);
                    }
                    self.statement(&mut block, &mut Self::operation)?;
                }
                Next::Label => self.recovering_label(&mut blocks, &mut block)?,
                Next::StrayBrace => {
                    self.tolerate(self.error("this '}' closes nothing, to judge by the indentation"))?;
                    self.advance(1);
                }
                Next::MissingBrace => {
                    if self.is_at_end() {
                        // More than the brace may be missing.
                        self.mark_damaged();
                    }
                    self.tolerate_once_at_end(self.expected("'}'"))?;
                    return Ok(blocks);
                }
                Next::ClosingBrace => {
                    self.advance(1);
                    return Ok(blocks);
                }
            }
        }
    }

    /// Appends a block to `blocks`, and makes it the open one. It is a new block unless one is `labelled`.
    fn open_block(&mut self, blocks: &mut Ends, open: &mut OpenBlock, labelled: Option<u32>) {
        open.index = labelled.unwrap_or_else(|| self.store.add_block());
        open.previous = None;
        self.store.append_block(blocks, open.index);
    }

    /// Reads a label with its arguments, and opens its block.
    fn recovering_label(&mut self, blocks: &mut Ends, open: &mut OpenBlock) -> Parsed<()> {
        let start = self.checkpoint();
        let name = self.tokens().next().filter(|token| token.kind == TokenKind::Block);
        let labelled = self.define_label();
        self.open_block(blocks, open, labelled.as_ref().ok().copied());
        if let (Some(name), Ok(_), Some(outline)) = (name, &labelled, self.outline()) {
            outline.define(name.range(), None);
        }
        let Err(error) = labelled.and_then(|block| self.label_arguments(block)) else { return Ok(()) };
        self.tolerate_once_at_end(error)?;
        self.mark_damaged();
        if let Some(label) = name.and_then(|name| self.scope.labels.get_mut(&name.text[1..])) {
            label.may_be_defined_again = true;
        }
        self.backtrack(start);
        self.skip_label(open.layout);
        Ok(())
    }

    /// Reports each label of the region that was used and not defined, and gives it an empty block.
    fn add_undefined_blocks(&mut self, blocks: &mut Ends) -> Parsed<()> {
        for (name, label) in self.scope.undefined_labels() {
            // A label that only an unread op mentions has no use.
            let is_used = self.store.block(label.block).first_use != NONE;
            if is_used {
                if !self.recovery().has_failed_at_end && !self.may_be_unread_label(name) {
                    self.tolerate(self.undefined_label(name, label))?;
                }
                self.store.append_block(blocks, label.block);
                self.mark_damaged();
            }
            self.scope.labels.remove(name);
        }
        Ok(())
    }

    /// Records in the outline, if there is one, the values in scope apart from the oldest `outer_count`.
    pub(super) fn outline_values(&mut self, outer_count: usize) {
        let Some(outline) = self.recovery.as_mut().and_then(|recovery| recovery.outline.as_mut()) else { return };
        for binding in self.scope.bindings.after(outer_count) {
            let start = binding.offset_in(self.text);
            outline.define(start..start + 1 + binding.name.len(), Some((binding.first, binding.count)));
        }
    }

    fn region_layout(&self) -> RegionLayout {
        RegionLayout::new(self.recovery().open_op.indent, self.indent_at(self.offset), self.is_at("^"))
    }
}
