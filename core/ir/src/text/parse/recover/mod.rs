//! Going on after a syntax error.
//!
//! A text is first read without any of this, so valid input pays only one test for each region. If that fails, the text
//! is read again on one thread, with the loops of this module in place of the plain ones.
//!
//! The unit of recovery is the op, so the hooks of dialects need know nothing of it. When an op fails, its text is
//! [skipped](skip) up to the start of the next op, and an [unread op](crate::OpName::is_unread) takes its place. Regions
//! never fail: each recovers within itself, and those of an op that failed are kept, and not read a second time. So
//! each byte is read a bounded number of times, however deep the nesting. The exception is a rule that scans far ahead
//! and then fails, and [`ERROR_LIMIT`] bounds how often that happens.
//!
//! An error that only follows from another is not reported:
//!
//! - The [names](names) that an unread op may have defined can be used at any type.
//! - An op that is followed by text which starts no op has probably ended too early, and counts as unread too.
//! - So does an op in whose regions a label is wrong, since its blocks are then not those that were meant.
//! - If the braces of the text do not pair up, its [layout] tells which one is missing or too many.
//! - The verifier leaves out the rules that depend on an unread op.

mod layout;
mod names;
mod regions;
mod skip;

use std::cell::Cell;
use std::ops::Range;

pub(super) use layout::braces_pair_up;
use layout::{OutdentSearch, RegionLayout};
use names::UnreadNames;
use skip::Failure;

use super::cursor::Checkpoint;
use super::outline::Outline;
use super::tokens::Token;
use super::{CurrentOp, Parsed, Parser};
use crate::definitions::{OpName, symbols};
use crate::diagnostics::{Diagnostic, Source};
use crate::ir::state::Contents;
use crate::ir::store::{NONE, Span};
use crate::support::limits::expansion_limit;
use crate::values::attributes::ResourceEntry;
use crate::values::{Attribute, Dictionary};

/// The reader stops after this many errors.
const ERROR_LIMIT: usize = 1000;

/// The default dialect in the regions of an op whose name could not be read.
const UNKNOWN_DIALECT: &str = "?";

/// The state of a parser that goes on after errors.
pub(super) struct Recovery<'s> {
    source: &'s Source,
    /// Whether indentation counts for more than braces do.
    trusts_layout: bool,
    last_search: Cell<Option<OutdentSearch>>,
    pub(super) errors: Vec<Diagnostic>,
    /// Whether the reading has been given up, so that errors pass through all loops.
    has_stopped: bool,
    /// Whether there was an error at the end of the text. All else that is missing there follows from that.
    has_failed_at_end: bool,
    open_op: OpenOp<'s>,
    unread: UnreadNames<'s>,
    pub(super) outline: Option<Outline>,
}

impl<'s> Recovery<'s> {
    pub(super) fn new(source: &'s Source, trusts_layout: bool, wants_outline: bool) -> Box<Self> {
        Box::new(Self {
            source,
            trusts_layout,
            last_search: Cell::new(None),
            errors: Vec::new(),
            has_stopped: false,
            has_failed_at_end: false,
            open_op: OpenOp::default(),
            unread: UnreadNames::default(),
            outline: wants_outline.then(Outline::default),
        })
    }
}

/// What is known of the innermost op that is being read.
#[derive(Default)]
struct OpenOp<'s> {
    /// Its indentation, if it starts a line.
    indent: Option<usize>,
    /// Its regions so far.
    regions: Vec<ReadRegion>,
    /// Whether it counts as unread even if its syntax is read to the end.
    is_damaged: bool,
    /// Whether it has been reported for having other results than its text names.
    has_wrong_results: bool,
    /// Whether its next region has no `{`.
    lacks_brace: bool,
    /// If it is being skipped, the names of its results, and those that may be the arguments of its next region.
    results: Vec<Token<'s>>,
    arguments: Vec<Token<'s>>,
}

#[derive(Clone)]
struct ReadRegion {
    text: Range<usize>,
    contents: Contents,
}

/// An op, or another item at the top of the file, whose syntax was read to the end.
struct Statement {
    /// Its text up to its first region.
    header: Range<usize>,
    indent: Option<usize>,
    op: Option<u32>,
    has_wrong_results: bool,
}

/// The block that is being filled.
struct OpenBlock {
    index: u32,
    /// The layout of its region.
    layout: RegionLayout,
    /// What was read last, unless that had an error.
    previous: Option<Statement>,
}

impl<'s> Parser<'s> {
    fn recovery(&self) -> &Recovery<'s> {
        self.recovery.as_ref().expect("only a parser that recovers comes here")
    }

    fn recovery_mut(&mut self) -> &mut Recovery<'s> {
        self.recovery.as_mut().expect("only a parser that recovers comes here")
    }

    fn outline(&mut self) -> Option<&mut Outline> {
        self.recovery_mut().outline.as_mut()
    }

    /// Whether it has gone on after an error.
    pub(super) fn has_recovered(&self) -> bool {
        self.recovery.as_ref().is_some_and(|recovery| !recovery.errors.is_empty())
    }

    /// Whether ops and arguments are located where they stand, whatever `loc(...)` follows them.
    pub(super) fn ignores_locations(&self) -> bool {
        self.recovery.as_ref().is_some_and(|recovery| recovery.outline.is_some())
    }

    /// Reports `error` and returns `Ok` if the reading is to go on. Otherwise it returns the error that ends it.
    #[cold]
    pub(super) fn tolerate(&mut self, error: Diagnostic) -> Parsed<()> {
        let limit = expansion_limit(self.text.len() - self.file.start);
        let has_expanded_too_far = self.file.expanded.load(std::sync::atomic::Ordering::Relaxed) > limit;
        let Some(recovery) = &mut self.recovery else { return Err(error) };
        recovery.has_stopped |= has_expanded_too_far;
        if recovery.has_stopped {
            return Err(error);
        }
        if recovery.is_repeated_alias_error(&error) {
            return Ok(());
        }
        if recovery.errors.len() == ERROR_LIMIT {
            recovery.has_stopped = true;
            let message = format_args!("there are more than {ERROR_LIMIT} errors, so reading stops here");
            return Err(Diagnostic::error(error.location().clone(), message));
        }
        recovery.errors.push(error);
        Ok(())
    }

    /// [`tolerate`](Self::tolerate) for an error that a text which ends too early may cause in each op around it.
    fn tolerate_once_at_end(&mut self, error: Diagnostic) -> Parsed<()> {
        let is_at_end = self.is_at_end();
        let recovery = self.recovery_mut();
        if is_at_end && std::mem::replace(&mut recovery.has_failed_at_end, true) && !recovery.has_stopped {
            return Ok(());
        }
        self.tolerate(error)
    }

    /// Makes the op that is being read count as unread.
    pub(super) fn mark_damaged(&mut self) {
        self.recovery_mut().open_op.is_damaged = true;
    }

    /// Notes that the op that is being read has an error about the number of its results.
    pub(super) fn mark_wrong_results(&mut self) {
        self.recovery_mut().open_op.has_wrong_results = true;
        self.mark_damaged();
    }

    /// Reads the ops, aliases and resource sections of a file. The ops are appended to `block`.
    pub(super) fn recovering_top_level(&mut self, block: u32, resources: &mut Vec<ResourceEntry>) -> Parsed<()> {
        let mut block = OpenBlock { index: block, layout: RegionLayout::File, previous: None };
        while !self.is_at_end() {
            self.statement(&mut block, &mut |p, block| p.top_level_item(block, resources))?;
        }
        self.outline_values(0);
        Ok(())
    }

    /// Runs `rule`, which reads an op into a block or an item at the top of the file, and recovers if it fails.
    fn statement(&mut self, block: &mut OpenBlock, rule: &mut dyn FnMut(&mut Self, u32) -> Parsed<()>) -> Parsed<()> {
        let start = self.checkpoint();
        let start_offset = self.offset;
        let indent = self.indent_at(start_offset);
        let outer_op = std::mem::replace(&mut self.recovery_mut().open_op, OpenOp { indent, ..OpenOp::default() });
        let outer_current = self.current;
        let outer_properties = self.dictionary_properties.len();
        let last_before = self.store.block(block.index).ops.last;
        if let Some(outline) = self.outline() {
            outline.enter(start_offset);
        }

        let lacks_brace = self.previous_lacks_brace(block);
        let mut outcome = if lacks_brace { Err(self.expected("'{'")) } else { rule(self, block.index) };
        let previous = block.previous.take();
        let has_failed = outcome.is_err();
        if let Err(error) = outcome {
            let mut failure = self.failure(outer_current);
            failure.lacks_brace = lacks_brace;
            let error = (!self.may_lack_prefix(outer_current)).then_some(error);
            self.current = outer_current;
            self.dictionary_properties.truncate(outer_properties);
            outcome = self.recover(error, failure, start, previous, block);
        }

        let open_op = std::mem::replace(&mut self.recovery_mut().open_op, outer_op);
        outcome?;
        let end = self.previous_end;
        let op = Some(self.store.block(block.index).ops.last).filter(|&last| last != last_before);
        let op_id = op.map(|op| self.store.op_id(op));
        if let Some(outline) = self.outline() {
            outline.leave(end, op_id);
            for result in open_op.results {
                outline.define(result.range(), None);
            }
        }
        if has_failed {
            // What follows the end of a block is probably the wreck of a label.
            if self.ends_block(last_before) {
                self.mark_damaged();
            }
            return Ok(());
        }
        let header = start_offset..open_op.regions.first().map_or(end, |region| region.text.start);
        block.previous = Some(Statement { header, indent, op, has_wrong_results: open_op.has_wrong_results });
        if let Some(op) = op.filter(|_| open_op.is_damaged) {
            self.make_unread(op);
        }
        Ok(())
    }

    /// Reports the `error` of the op that began at `start`, and skips that op. `previous` is what stands before it.
    fn recover(
        &mut self,
        error: Option<Diagnostic>,
        mut failure: Failure,
        start: Checkpoint,
        previous: Option<Statement>,
        block: &OpenBlock,
    ) -> Parsed<()> {
        let failed_at = self.offset;
        // The error counts at once, but where it belongs is known only after the skipping.
        let earlier_errors = self.recovery().errors.len();
        error.map_or(Ok(()), |error| self.tolerate_once_at_end(error))?;
        let mut is_reported = self.recovery().errors.len() > earlier_errors;

        self.backtrack(start);
        let (start, end_of_previous) = (self.offset, self.previous_end);
        if let Some(previous) = previous.filter(|previous| failure.lacks_brace || self.continues(previous)) {
            self.retract(&previous, &mut failure);
            // The op has ended before its result types, and has its error for that.
            if previous.has_wrong_results {
                self.recovery_mut().errors.truncate(earlier_errors);
                is_reported = false;
            }
        }
        let has_no_start = failed_at == start && !failure.lacks_brace;
        self.skip_op(block, failure)?;
        if !is_reported {
            return Ok(());
        }

        let error = &self.recovery().errors[earlier_errors];
        let offset = error.location().position().and_then(|position| self.recovery().source.offset(position));
        let better = match offset {
            // `expected` points at the end of the line before, but nothing is wrong there if no op starts here.
            Some(offset) if has_no_start && offset == end_of_previous => self.error_at(start, error.message()),
            Some(offset) if offset >= self.offset && offset > self.previous_end => {
                self.error_at(self.previous_end, "this op is not complete").with_note(
                    error.location().clone(),
                    format_args!("if the next is taken for the rest of it: {}", error.message()),
                )
            }
            _ => return Ok(()),
        };
        self.recovery_mut().errors[earlier_errors] = better;
        Ok(())
    }

    /// Whether the op that has just failed did so only because the default dialect is not known, as `return` does in a
    /// function whose name is misspelt.
    fn may_lack_prefix(&self, outer: CurrentOp) -> bool {
        let is_at_name = self.current.location == outer.location && !self.recovery().has_stopped;
        let is_short_name = |token: Token<'_>| !token.text.contains(&b'.') && self.registered_name(token).is_some();
        outer.default_dialect == UNKNOWN_DIALECT && is_at_name && self.tokens().next().is_some_and(is_short_name)
    }

    fn ends_block(&self, op: u32) -> bool {
        if op == NONE || self.store.op(op).name.is_unread() {
            return false;
        }
        self.store.op(op).name.has_trait::<crate::ir::traits::Terminator>() || self.store.extra(op).successors.len > 0
    }

    /// Treats `previous` as part of the op that is about to be skipped.
    fn retract(&mut self, previous: &Statement, failure: &mut Failure) {
        failure.is_continuation = true;
        self.recovery_mut().open_op.indent = previous.indent;
        self.forget_header(previous.header.clone());
        if let Some(op) = previous.op {
            failure.name = Some(self.store.op(op).name);
            self.make_unread(op);
        }
    }

    /// Turns `op` into an unread op. It keeps its operands, results and regions, and the symbol that it defines.
    fn make_unread(&mut self, op: u32) {
        let data = self.store.op(op);
        let properties = data.properties.of(&self.store.properties);
        let property =
            data.name.property_slot(symbols::NAME).and_then(|slot| crate::ir::properties::find(properties, slot));
        let symbol: Option<Attribute> = property.or(self.store.extra(op).attributes.get(symbols::NAME)).cloned();

        let mut attributes = Dictionary::new();
        if let Some(symbol) = symbol {
            attributes.insert(symbols::NAME, symbol);
        }
        self.store.extra_mut(op).attributes = attributes;
        let data = &mut self.store.ops[op as usize];
        data.name = OpName::unread();
        data.properties = Span::default();
    }
}
