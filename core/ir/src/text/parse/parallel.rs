//! Reading isolated bodies on several threads.
//!
//! A body that can see no outer name is skipped by its braces and read later by another parser. That is a guess, which the
//! reading confirms; after any error the file is read again in order, so diagnostics never depend on it.

use std::sync::{Mutex, PoisonError};

use super::cursor::prefix;
use super::lines::Line;
use super::location::Located;
use super::{Argument, Current, Parsed, Parser};
use crate::diagnostics::Diagnostics;
use crate::ir::id::Stamp;
use crate::ir::store::Store;
use crate::support::brackets::{braced_length, guess_braced_length};

/// How many levels of bodies may be put off. Each level scans the text once more.
pub(super) const ROUNDS: usize = 3;
/// Less text is not worth another thread.
pub(super) const WORTHWHILE_BYTES: usize = 64 << 10;

struct Deferred<'s> {
    stamp: Stamp,
    text: std::ops::Range<usize>,
    line: Line,
    arguments: Vec<Argument<'s>>,
    current: Current,
    region_depth: usize,
}

#[derive(Default)]
pub(super) struct Schedule<'s> {
    pub(super) rounds: usize,
    /// Whether the current body has had an isolated op. The first is read in place, since it is often the only one:
    /// the module around all else.
    pub(super) has_sibling: bool,
    pub(super) has_guessed: bool,
    /// Whether the quick way to find the end of a body has failed in this file.
    is_irregular: bool,
    deferred: Vec<Deferred<'s>>,
}

/// What a parser has made, apart from its current store.
#[derive(Default)]
pub(super) struct Harvest {
    #[expect(clippy::vec_box, reason = "they move into the IR as they are")]
    pub(super) stores: Vec<Box<Store>>,
    /// Each op or argument whose location is an alias that was not defined yet, with the offset of that alias.
    pub(super) waiting: Vec<(Located, usize)>,
    pub(super) diagnostics: Diagnostics,
}

impl<'s> Parser<'s> {
    /// Puts off the body that is next, if that is safe and useful.
    pub(super) fn defer(&mut self, stamp: Stamp, arguments: &[Argument<'s>]) -> bool {
        let has_sibling = std::mem::replace(&mut self.schedule.has_sibling, true);
        let is_allowed = self.schedule.rounds > 0 && has_sibling && self.scope.is_blank() && self.is_at("{");
        let Some(length) = is_allowed.then(|| self.body_length()).flatten() else {
            // Without this, each of many open braces would scan to the end.
            self.schedule.rounds *= usize::from(!is_allowed);
            return false;
        };
        let Self { current, region_depth, .. } = *self;
        let (text, line, arguments) = (self.offset..self.offset + length, self.line, arguments.to_vec());
        self.schedule.deferred.push(Deferred { stamp, text, line, arguments, current, region_depth });
        self.schedule.has_guessed = true;
        self.advance_over_lines(length);
        true
    }

    fn body_length(&mut self) -> Option<usize> {
        if !self.schedule.is_irregular {
            let guess = guess_braced_length(self.rest(), prefix(self.line.text(self.text), |byte| byte == b' ').len());
            self.schedule.is_irregular = guess.is_none();
            if guess.is_some() {
                return guess;
            }
        }
        braced_length(self.rest())
    }

    /// Reads the bodies that were put off. It must run before an alias is defined, which they may not see.
    pub(super) fn read_deferred(&mut self) -> Parsed<()> {
        let mut rounds = self.schedule.rounds;
        while !self.schedule.deferred.is_empty() {
            rounds = rounds.saturating_sub(1);
            let (file, aliases) = (self.file, &self.aliases);
            let idle: Mutex<Vec<Parser<'s>>> = Mutex::default();
            let lock = || idle.lock().unwrap_or_else(PoisonError::into_inner);
            let outcomes = file.context.map(batches(std::mem::take(&mut self.schedule.deferred)), |batch| {
                let fresh = || Parser { aliases: aliases.clone(), ..Parser::new(file, batch[0].line) };
                let mut worker = lock().pop().unwrap_or_else(fresh);
                batch.into_iter().try_for_each(|body| worker.read(body, rounds))?;
                lock().push(worker);
                Ok(())
            });
            outcomes.into_iter().collect::<Parsed<()>>()?;
            for mut worker in lock().drain(..) {
                self.harvest.stores.append(&mut worker.harvest.stores);
                self.harvest.waiting.append(&mut worker.harvest.waiting);
                self.harvest.diagnostics.extend(worker.harvest.diagnostics);
                self.schedule.deferred.append(&mut worker.schedule.deferred);
            }
        }
        Ok(())
    }

    fn read(&mut self, body: Deferred<'s>, rounds: usize) -> Parsed<()> {
        (self.offset, self.previous_end) = (body.text.start, body.text.start);
        (self.current, self.region_depth) = (body.current, body.region_depth);
        self.line = body.line;
        self.schedule.rounds = if body.text.len() > 16 * WORTHWHILE_BYTES { rounds } else { 0 };
        self.body(body.stamp, &body.arguments)?;
        self.check_forward_uses()?;
        if self.previous_end == body.text.end {
            Ok(())
        } else {
            Err(self.error("the body ends elsewhere than guessed"))
        }
    }
}

fn batches(bodies: Vec<Deferred<'_>>) -> Vec<Vec<Deferred<'_>>> {
    let (mut batches, mut bytes) = (Vec::<Vec<_>>::new(), 0);
    for body in bodies {
        bytes += body.text.len();
        match batches.last_mut() {
            Some(batch) if bytes <= WORTHWHILE_BYTES => batch.push(body),
            _ => {
                bytes = body.text.len();
                batches.push(vec![body]);
            }
        }
    }
    batches
}
