//! The names of values and blocks: `%0`, `%arg1`, `%cst_0`, `^bb2`.
//!
//! The IR stores no names. The printer makes them up by MLIR's rules:
//!
//! - The arguments of entry blocks are numbered `%arg0`, `%arg1` and so on, and other values `%0`, `%1` and so on. The
//!   results of one op share a number, as `%0#0` and `%0#1`. In the custom form, an op may [suggest names](hints)
//!   instead.
//! - A region is named completely before the regions in it, and those are named from the last to the first.
//! - In the custom form, each nested region counts on from the end of the region around it, so siblings reuse numbers.
//!   In the generic form, no number is used twice in a file.
//!
//! Names are [assigned](assign) for one store at a time, just before that store is printed, and are dropped afterwards.
//! For each isolated body in a store, only a [`Start`] is recorded. The bodies can then be named independently, in any
//! order and on any thread. In the generic form that relies on knowing beforehand how many numbers each body uses,
//! which [`body_facts`](super::body_facts) provides.

mod assign;
mod hints;

use std::sync::Arc;

pub(super) use assign::generic_counts;
use hints::OuterHints;
pub use hints::ResultNames;
use smallvec::SmallVec;

use super::{Print, Printer};
use crate::ir::id::{ByStamp, Stamp};
use crate::ir::store::{NONE, Span, optional};
use crate::ir::{Block, Op, Value};

/// The name of a value, apart from any `#`.
#[derive(Clone, Copy)]
enum Base {
    /// The value is not in the printed IR, for example because its op is detached.
    Unknown,
    /// `%3`
    Number(u32),
    /// `%arg3`
    Argument(u32),
    /// A suggested name, as a range of `Names::text`.
    Hint(Span),
}

#[derive(Clone, Copy)]
struct Name {
    base: Base,
    /// The number after the `#`: its position among the results that share the name. It is `NONE` if it has the name
    /// alone.
    member: u32,
}

/// A count of names like `%0`, and one of names like `%arg0`.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    values: u32,
    arguments: u32,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.values += more.values;
        self.arguments += more.arguments;
    }
}

/// The counters that new names come from.
#[derive(Clone, Copy, Default)]
struct Counters {
    /// How many numbers of each kind are used, which is also the next number.
    used: Counts,
    /// The suffix for the next hint that is already taken.
    next_suffix: u32,
}

/// All that the names in an isolated body depend on from outside.
#[derive(Clone, Default)]
pub(super) struct Start {
    counters: Counters,
    outer_hints: Option<Arc<OuterHints>>,
}

/// The names in one store.
pub(super) struct Names {
    stamp: Stamp,
    /// By the index of the value.
    values: Vec<Name>,
    /// The number in the label of each block, or `NONE`, by the index of the block.
    blocks: SmallVec<[u32; 4]>,
    /// The text of all suggested names.
    text: String,
    /// The start of each isolated body directly in this store.
    pub(super) bodies: ByStamp<Start>,
}

fn slice(text: &str, span: Span) -> &str {
    &text[span.start as usize..][..span.len as usize]
}

/// Returns the value of `counter`, and increments it.
#[inline]
fn next_number(counter: &mut u32) -> u32 {
    let number = *counter;
    *counter += 1;
    number
}

impl Printer<'_> {
    /// Prints the name of `value` without any `#`, and returns the number that belongs after the `#`, or `NONE`.
    #[inline(always)]
    fn shared_name(&mut self, value: Value<'_>) -> u32 {
        let names = self.names.as_deref().filter(|names| names.stamp == value.store.data.stamp);
        let Some(names) = names else { return self.unknown_value() };
        let Name { base, member } = names.values[value.index as usize];
        match base {
            Base::Number(number) => _ = self.text("%").print(number),
            Base::Argument(number) => _ = self.text("%arg").print(number),
            Base::Hint(span) => {
                self.out.push('%');
                self.out.push_str(slice(&names.text, span));
            }
            Base::Unknown => return self.unknown_value(),
        }
        member
    }

    fn unknown_value(&mut self) -> u32 {
        self.text("<<UNKNOWN SSA VALUE>>");
        NONE
    }

    /// Prints the results of `op` as they are defined, such as `%0, %a:2 = `. It prints nothing if there are none.
    #[inline]
    pub(super) fn result_names(&mut self, op: Op<'_>) {
        let mut results = op.results();
        while let Some(first) = results.next() {
            let starts_group = self.shared_name(first) == 0;
            if starts_group {
                let others = results.clone().take_while(|&value| self.continues_group(value)).count();
                results = results.slice(others..);
                self.text(":").print(others + 1);
            }
            if results.is_empty() {
                self.text(" = ");
            } else {
                self.text(",").soft_break();
            }
        }
    }

    /// Whether `result` shares the name of the result before it.
    #[inline]
    fn continues_group(&self, result: Value<'_>) -> bool {
        let Some(names) = &self.names else { return false };
        let member = names.values[result.index as usize].member;
        member > 0 && member != NONE
    }

    /// The number in the label of `block`, or `None` if it is not in the printed IR.
    pub(super) fn block_number(&self, block: Block<'_>) -> Option<u32> {
        let names = self.names.as_ref().filter(|names| names.stamp == block.store.data.stamp)?;
        optional(names.blocks[block.index as usize])
    }
}

/// Its name: `%0`.
impl Print for Value<'_> {
    #[inline]
    fn print(self, p: &mut Printer<'_>) {
        let member = p.shared_name(self);
        if member != NONE {
            p.text("#").print(member);
        }
    }
}

/// Its label: `^bb1`.
impl Print for Block<'_> {
    fn print(self, p: &mut Printer<'_>) {
        match p.block_number(self) {
            Some(number) => p.text("^bb").print(number),
            None => p.text("^INVALIDBLOCK"),
        };
    }
}
