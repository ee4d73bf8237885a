//! Shrinking IR of any dialect while it still shows some behaviour, such as a crash.
//!
//! ```
//! use isogloss::{Context, Ir};
//!
//! let text = r#"%0 = "t.make"() {size = 4} : () -> i8  "t.bug"(%0) : (i8) -> ()  "t.other"() : () -> ()"#;
//! let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
//! let small = isogloss::reduce::reduce(ir, |candidate| candidate.root().walk().any(|op| op.name() == "t.bug"))?;
//! assert_eq!(small.to_string(), "module {\n  \"t.bug\"() : () -> ()\n}\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`main`] is the command line of `isogloss-reduce`, for a tool with your own dialects.
//!
//! # How it works
//!
//! This is delta debugging (Zeller and Hildebrandt, 2002) over edits of the IR. Each *step* lists all edits of one kind.
//! They are tried all at once, then in halves, in quarters, and at last one by one, so that *k* ops are found among *n*
//! in about *k* log *n* tests. The steps are repeated until none gains anything.
//!
//! The edits know only traits and interfaces, and may well break a rule of some dialect. So each candidate is verified
//! first, and the test sees only those that are valid. It also sees only those that are smaller than the best so far,
//! which is why the search ends.

mod blocks;
mod command;
mod edits;
mod script;
mod signatures;
mod steps;
mod values;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;
use std::{error, fmt};

pub use command::main;
use edits::Edit;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Diagnostics, Ir, PrintOptions, Region};
use isogloss_verifier::verify;
use steps::{STEPS, Step};

/// The smallest IR that can be made of `ir` and that `is_interesting`.
pub fn reduce(ir: Ir, is_interesting: impl FnMut(&Ir) -> bool) -> Result<Ir, ReduceError> {
    reduce_observed(ir, is_interesting, |_| ControlFlow::Continue(()))
}

/// [`reduce`], which shows `observe` its progress after each candidate. If that breaks, the best so far is the result.
pub fn reduce_observed(
    ir: Ir,
    mut is_interesting: impl FnMut(&Ir) -> bool,
    mut observe: impl FnMut(&Progress<'_>) -> ControlFlow<()>,
) -> Result<Ir, ReduceError> {
    verify(ir.root()).map_err(ReduceError::Invalid)?;
    if !is_interesting(&ir) {
        return Err(ReduceError::NotInteresting);
    }
    let size = Size::of(&ir);
    let mut search = Search {
        best: ir,
        size,
        tests: 1,
        tested: HashSet::new(),
        is_interesting: &mut is_interesting,
        observe: &mut observe,
    };
    // Whether it was stopped or has finished, the result is the best so far.
    let _ = search.run();
    Ok(search.best)
}

/// Why a reduction cannot start.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReduceError {
    /// The input fails the verifier.
    Invalid(Diagnostics),
    /// The input itself fails the test.
    NotInteresting,
}

impl fmt::Display for ReduceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(errors) => errors.fmt(f),
            Self::NotInteresting => f.write_str("the input itself does not pass the test"),
        }
    }
}

impl error::Error for ReduceError {}

/// How far a reduction has come.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The smallest IR that has passed the test.
    pub best: &'a Ir,
    /// The number of its ops.
    pub ops: usize,
    /// How often the test has run.
    pub tests: usize,
    /// What is being tried, such as "erasing ops".
    pub step: &'static str,
}

/// The measure that each accepted edit lowers. An earlier field counts for more than all later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    /// The ops that are no constants. An edit may put several constants in the place of one of these.
    computations: usize,
    blocks: usize,
    successors: usize,
    operands: usize,
    ops: usize,
    arguments: usize,
    attributes: usize,
}

impl Size {
    fn of(ir: &Ir) -> Self {
        let mut size = Self::default();
        for op in ir.root().walk() {
            size.ops += 1;
            size.computations += usize::from(!op.has_trait::<ConstantLike>());
            size.successors += op.successors().len();
            size.operands += op.operands().len();
            size.attributes += op.explicit_properties().count() + op.discardable_attributes().len();
            for block in op.regions().flat_map(Region::blocks) {
                size.blocks += 1;
                size.arguments += block.arguments().len();
            }
        }
        size
    }
}

struct Search<'a> {
    best: Ir,
    size: Size,
    tests: usize,
    /// The hashes of the candidates so far. Different edits often give the same one.
    tested: HashSet<u64>,
    is_interesting: &'a mut dyn FnMut(&Ir) -> bool,
    observe: &'a mut dyn FnMut(&Progress<'_>) -> ControlFlow<()>,
}

impl Search<'_> {
    fn run(&mut self) -> ControlFlow<()> {
        loop {
            let before = self.size;
            for step in &STEPS {
                self.run_step(step)?;
            }
            if self.size == before {
                return ControlFlow::Continue(());
            }
        }
    }

    fn run_step(&mut self, step: &Step) -> ControlFlow<()> {
        let mut edits = (step.list)(self.best.root());
        let mut chunk_length = edits.len();
        while !edits.is_empty() {
            let mut rejected = Vec::new();
            for chunk in edits.chunks(chunk_length) {
                if !self.try_edits(chunk) {
                    rejected.extend_from_slice(chunk);
                }
                (self.observe)(&Progress { best: &self.best, ops: self.size.ops, tests: self.tests, step: step.name })?;
            }
            if chunk_length == 1 {
                break;
            }
            rejected.retain(|edit| edit.is_possible(&self.best));
            chunk_length = chunk_length.min(rejected.len()).div_ceil(2);
            edits = rejected;
        }
        ControlFlow::Continue(())
    }

    /// Makes the result of `edits` the best, if it is valid, smaller and interesting. Returns whether it did.
    fn try_edits(&mut self, edits: &[Edit]) -> bool {
        // A clone answers to the same ids, so the edits hold for it too.
        let mut candidate = self.best.clone();
        for edit in edits {
            edit.apply(&mut candidate);
        }
        blocks::erase_newly_unreachable(&mut candidate, &self.best);
        let size = Size::of(&candidate);
        if size >= self.size || verify(candidate.root()).is_err() {
            return false;
        }
        let mut hasher = DefaultHasher::new();
        PrintOptions::new().generic(true).assume_verified(true).to_string(candidate.root()).hash(&mut hasher);
        if !self.tested.insert(hasher.finish()) {
            return false;
        }
        self.tests += 1;
        if !(self.is_interesting)(&candidate) {
            return false;
        }
        self.best = candidate;
        self.size = size;
        true
    }
}
