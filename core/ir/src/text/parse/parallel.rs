//! Reading isolated bodies on several threads.
//!
//! An *isolated body* is a region that uses no value from outside, such as that of a function. Each has a
//! [store](crate::ir::store) of its own, to which its op refers by a number, the [`Stamp`].
//!
//! Text must be read in order, but most of a large file is the bodies of functions, and those do not depend on each
//! other. So the reader speculates. At the `{` of an isolated body it finds the matching `}` by counting braces, which
//! is much faster than parsing, and *defers* the body: it records the range, gives the op the stamp of a store that
//! does not exist yet, and continues after the `}`. Later, parsers on all threads read the deferred bodies into those
//! stores. The first body in the file or in another body is read in place, and so is all of a text of up to
//! [`BATCH_BYTES`].
//!
//! The result is always that of reading in order, for these reasons:
//!
//! - A body is only deferred while no value name is in scope or awaits its definition, so it shares no names with the
//!   text outside.
//! - The deferred bodies are read before the next alias is defined, so each sees exactly the aliases that precede it.
//! - All else that bodies share is in [`File`](super::File), and gives the same result in any order: the tables of
//!   distinct attributes and resources, and the total of expanded bytes. Warnings are sorted by position at the end.
//! - The count of braces can be wrong. It first takes in those of strings and comments, and skips them only once it has
//!   led to a `}` that is not laid out as a printer would. So the parser of a body checks that it ends where the count
//!   said.
//! - After that or any other error, [`ParseOptions::parse`](super::ParseOptions::parse) starts again and defers
//!   nothing. So the errors do not depend on the threads.
//!
//! A very large body, such as a nested module, may defer the bodies in it to another *round*. Each round counts the
//! braces of its text once more, so the number of rounds is limited to keep the total time linear.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::cursor::prefix;
use super::lines::Line;
use super::location::LocationOwner;
use super::{Argument, CurrentOp, Parsed, Parser};
use crate::diagnostics::Diagnostics;
use crate::ir::id::Stamp;
use crate::ir::store::Store;
use crate::support::brackets::{braced_length, guess_braced_length};

/// How many levels of nested bodies may be deferred.
pub(super) const MAX_ROUNDS: usize = 3;
/// About how much text one task reads. Less than this is not worth another thread.
pub(super) const BATCH_BYTES: usize = 64 << 10;
/// A deferred body must be longer than this to defer the bodies in it.
const SPLIT_BYTES: usize = 16 * BATCH_BYTES;

/// A body that was skipped, with the state that a parser needs to resume at its `{`.
struct DeferredBody<'s> {
    /// The stamp that its store must get, which its op already refers to.
    stamp: Stamp,
    /// From the `{` to just after the presumed `}`.
    text: Range<usize>,
    line: Line,
    /// The arguments of the entry block that the op's syntax declared.
    arguments: Vec<Argument<'s>>,
    op: CurrentOp,
    region_depth: usize,
}

/// The bodies that a parser has deferred, and whether it may defer more.
#[derive(Default)]
pub(super) struct Schedule<'s> {
    /// How many more levels of bodies may be deferred. At 0, everything is read in place.
    pub(super) rounds_left: usize,
    /// Whether the current body has had an isolated body in it yet. The first one is read in place, since it is often
    /// the only one: the module around everything else.
    pub(super) has_seen_body: bool,
    /// Whether any body was deferred, in which case an error may come from a wrong count of braces.
    pub(super) has_deferred: bool,
    /// Whether the fast way to find the end of a body has failed for this parser.
    is_irregular: bool,
    deferred: Vec<DeferredBody<'s>>,
}

/// What a parser has produced. The outputs of all threads are merged into that of the main parser.
#[derive(Default)]
pub(super) struct Output {
    /// The stores of the finished bodies.
    #[expect(clippy::vec_box, reason = "they move into the IR as they are")]
    pub(super) stores: Vec<Box<Store>>,
    pub(super) pending_locations: Vec<PendingLocation>,
    /// Warnings, and errors that accompany the one that ended the reading.
    pub(super) diagnostics: Diagnostics,
}

/// A `loc(#alias)` whose alias was not defined yet. MLIR prints the definitions of such aliases at the end of the file.
pub(super) struct PendingLocation {
    pub(super) owner: LocationOwner,
    /// The offset of the `#`.
    pub(super) alias_offset: usize,
}

impl<'s> Parser<'s> {
    /// Skips the body that is next and records it for later, if that is safe and useful. Returns whether it did.
    pub(super) fn defer(&mut self, stamp: Stamp, arguments: &[Argument<'s>]) -> bool {
        let is_first = !std::mem::replace(&mut self.schedule.has_seen_body, true);
        if self.schedule.rounds_left == 0 || is_first || !self.scope.has_no_value_names() || !self.is_at("{") {
            return false;
        }
        let Some(length) = self.body_length() else {
            // The brace seems not to be closed. Stop deferring, or each of many such braces would scan to the end of
            // the file.
            self.schedule.rounds_left = 0;
            return false;
        };
        self.schedule.deferred.push(DeferredBody {
            stamp,
            text: self.offset..self.offset + length,
            line: self.line,
            arguments: arguments.to_vec(),
            op: self.current,
            region_depth: self.region_depth,
        });
        self.schedule.has_deferred = true;
        self.advance_over_lines(length);
        true
    }

    /// The presumed length of the `{...}` that is next.
    fn body_length(&mut self) -> Option<usize> {
        // The fast way ignores strings and comments, and relies on the `}` being indented like the line of the `{`.
        if !self.schedule.is_irregular {
            let indent = prefix(self.line.text(self.text), |byte| byte == b' ').len();
            if let Some(length) = guess_braced_length(self.rest(), indent) {
                return Some(length);
            }
            // A failed guess may have scanned the rest of the file, so it is not tried again.
            self.schedule.is_irregular = true;
        }
        braced_length(self.rest())
    }

    /// Reads all deferred bodies. It must run before an alias is defined, because the bodies must not see that alias.
    pub(super) fn read_deferred(&mut self) -> Parsed<()> {
        let mut rounds_left = self.schedule.rounds_left;
        while !self.schedule.deferred.is_empty() {
            rounds_left = rounds_left.saturating_sub(1);
            let bodies = std::mem::take(&mut self.schedule.deferred);
            for mut worker in self.read_round(bodies, rounds_left)? {
                self.output.stores.append(&mut worker.output.stores);
                self.output.pending_locations.append(&mut worker.output.pending_locations);
                self.output.diagnostics.extend(worker.output.diagnostics);
                self.schedule.deferred.append(&mut worker.schedule.deferred);
            }
        }
        Ok(())
    }

    /// Reads `bodies` in parallel, and returns the parsers that did it, which hold the results.
    fn read_round(&self, bodies: Vec<DeferredBody<'s>>, rounds_left: usize) -> Parsed<Vec<Self>> {
        let file = self.file;
        let aliases = &self.aliases;
        // A task takes a parser from this pool and puts it back, so that its caches and scratch stores serve many
        // batches.
        let pool: Mutex<Vec<Self>> = Mutex::default();
        let idle_workers = || pool.lock().unwrap_or_else(PoisonError::into_inner);
        let outcomes = file.context.map(batches(bodies), |batch| -> Parsed<()> {
            let idle = idle_workers().pop();
            let mut worker =
                idle.unwrap_or_else(|| Parser { aliases: aliases.clone(), ..Parser::new(file, batch[0].line) });
            for body in batch {
                worker.read_deferred_body(body, rounds_left)?;
            }
            idle_workers().push(worker);
            Ok(())
        });
        for outcome in outcomes {
            outcome?;
        }
        Ok(pool.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Moves this parser to `body` and reads it.
    fn read_deferred_body(&mut self, body: DeferredBody<'s>, rounds_left: usize) -> Parsed<()> {
        self.offset = body.text.start;
        self.previous_end = body.text.start;
        self.line = body.line;
        self.current = body.op;
        self.region_depth = body.region_depth;
        self.schedule.rounds_left = if body.text.len() > SPLIT_BYTES { rounds_left } else { 0 };

        self.body(body.stamp, &body.arguments)?;
        self.check_forward_uses()?;
        if self.previous_end != body.text.end {
            // The user never sees this error. It only causes the file to be read again in order.
            return Err(self.error("the body ends elsewhere than guessed"));
        }
        Ok(())
    }
}

/// Groups consecutive bodies into batches of at most [`BATCH_BYTES`]. A longer body is a batch by itself.
fn batches(bodies: Vec<DeferredBody<'_>>) -> Vec<Vec<DeferredBody<'_>>> {
    let mut batches: Vec<Vec<DeferredBody<'_>>> = Vec::new();
    let mut last_batch_bytes = 0;
    for body in bodies {
        last_batch_bytes += body.text.len();
        match batches.last_mut() {
            Some(batch) if last_batch_bytes <= BATCH_BYTES => batch.push(body),
            _ => {
                last_batch_bytes = body.text.len();
                batches.push(vec![body]);
            }
        }
    }
    batches
}
