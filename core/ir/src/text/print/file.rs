//! Printing a whole file: its aliases, its op and its resources.
//!
//! The text starts with the definitions of aliases, so they must be known before any op is printed. That takes three
//! passes:
//!
//! 1. [`facts_of_bodies`] summarises each isolated body, which lets the other passes skip a body or give it to another
//!    thread.
//! 2. A *dry run* of the printer finds what needs an [alias](super::aliases). It skips the bodies that have nothing of
//!    the kind.
//! 3. The real run prints the text, [in parallel](super::parallel) where it can. It [names](super::names) the values of
//!    each isolated body when it gets there.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::aliases::{AliasCandidates, AliasGraph, Aliases, Placement};
use super::body_facts::{BodyFacts, facts_of_bodies};
use super::distinct::DistinctNumbers;
use super::names::Names;
use super::resources::ResourceTable;
use super::{Listing, PrintOptions, Printer, Sink};
use crate::definitions::traits::{IsolatedFromAbove, NoTerminator};
use crate::ir::id::ByStamp;
use crate::ir::{Op, Region};

/// The result of [`print_file`].
pub(super) struct Printed {
    /// The text, unless it went to a writer, and the places of the blocks if they were asked for.
    pub(super) listing: Listing,
    /// The first error of the writer.
    pub(super) outcome: io::Result<()>,
}

/// Prints `op` to `writer`, or to a string if there is none. If there is a `listing`, it is filled in.
pub(super) fn print_file(
    options: &PrintOptions,
    op: Op<'_>,
    writer: Option<&mut (dyn io::Write + Send)>,
    listing: Option<Listing>,
) -> Printed {
    let naming_root = naming_root(op);
    let mut file = FileState {
        options: options.clone(),
        body_facts: facts_of_bodies(naming_root, options),
        ..FileState::default()
    };

    let is_threaded = op.context().is_threaded();
    let graph = AliasGraph::new(dry_run(&file, op, is_threaded), options.local_scope);
    let depends_on_order = graph.depends_on_print_order();
    if !depends_on_order {
        // The resources have no data, but their names can still clash. Name them now, or a race of threads would
        // decide.
        for resource in graph.resources() {
            file.resources().add(resource);
        }
    }
    file.aliases = graph.assign_names();
    *file.distinct_numbers() = DistinctNumbers::new(graph.into_reserved_numbers());

    let mut p = Printer {
        sink: writer.map(|writer| Sink { writer, outcome: Ok(()) }),
        may_use_threads: is_threaded && !depends_on_order && listing.is_none(),
        listing,
        names: Some(Arc::new(Names::of_op(&file, naming_root))),
        ..Printer::new(&file)
    };
    p.alias_definitions(Placement::BeforeOps);
    let mut regions = std::iter::successors(op.parent_region(), |region| region.parent().parent_region());
    match regions.find(|region| region.parent() == naming_root) {
        Some(region) => _ = p.in_region(region, |p| p.op_line(op)),
        None => p.op_line(op),
    }
    p.alias_definitions(Placement::AfterOps);
    if !options.local_scope {
        let is_root = op == op.ir().root();
        p.resource_section(op.ir().resources().filter(|_| is_root));
    }
    p.flush();

    let mut listing = p.listing.unwrap_or_default();
    listing.text = p.out;
    Printed { listing, outcome: p.sink.map_or(Ok(()), |sink| sink.outcome) }
}

/// The op from which values are numbered: the nearest one at or around `op` that is isolated or has no parent. So an op
/// in the middle of a function is printed with the names that it has in the text of that function.
fn naming_root(op: Op<'_>) -> Op<'_> {
    let mut outwards = std::iter::once(op).chain(op.ancestors());
    outwards.find(|op| op.parent().is_none() || op.has_trait::<IsolatedFromAbove>()).unwrap_or(op)
}

/// Runs the printer over `op` only to see which types, attributes and locations it prints, and in which order.
fn dry_run(file: &FileState, op: Op<'_>, may_use_threads: bool) -> AliasCandidates {
    let mut p = Printer {
        alias_candidates: Some(AliasCandidates::default()),
        layout: None,
        may_use_threads,
        ..Printer::new(file)
    };
    p.operation(op);
    p.alias_candidates.unwrap_or_default()
}

/// What all printers of one file share.
#[derive(Default)]
pub(super) struct FileState {
    pub(super) options: PrintOptions,
    pub(super) aliases: Aliases,
    body_facts: ByStamp<BodyFacts>,
    // These two change during printing. A file whose text depends on the order of those changes is printed on one
    // thread.
    distinct_numbers: Mutex<DistinctNumbers>,
    resources: Mutex<ResourceTable>,
    /// Set while [fragments](super::fragments) are printed: the distinct numbers in the bodies of unknown attributes.
    pub(super) mentioned_numbers: Option<Mutex<rustc_hash::FxHashSet<u64>>>,
}

impl FileState {
    /// The facts about `region`, if it is an isolated body.
    pub(super) fn body_facts(&self, region: Region<'_>) -> Option<&BodyFacts> {
        self.body_facts.get(&region.data().body?)
    }

    /// Whether `op` may be printed in custom form. Print hooks assume a valid op, so an invalid one is printed in
    /// generic form.
    #[inline]
    pub(super) fn is_custom(&self, op: Op<'_>) -> bool {
        let is_valid = || op.check().is_ok() && (!op.has_regions() || has_valid_regions(op));
        let can_express = || op.name().0.description.custom_if.is_none_or(|test| test(op));
        !self.options.generic && (self.options.assume_verified || is_valid()) && can_express()
    }

    pub(super) fn distinct_numbers(&self) -> MutexGuard<'_, DistinctNumbers> {
        self.distinct_numbers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn resources(&self) -> MutexGuard<'_, ResourceTable> {
        self.resources.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the regions of `op` are valid enough for its custom form to describe them. The op itself has passed its
/// checks.
fn has_valid_regions(op: Op<'_>) -> bool {
    // The custom form may leave out the label of an entry block, so no branch may need it.
    if op.regions().filter_map(Region::entry).any(|entry| entry.incoming().next().is_some()) {
        return false;
    }
    // The reader might add a missing terminator, and so read other IR than was printed.
    if !op.has_trait::<NoTerminator>()
        && op.regions().flat_map(Region::blocks).any(|block| block.terminator().is_none())
    {
        return false;
    }
    // An op without rules for its regions does not depend on its children, and stays in custom form around an invalid
    // one.
    let description = &op.name().0.description;
    let has_rules = description.verify_regions.is_some() || description.implicit_terminator.is_some();
    !has_rules || (op.children().all(|child| child.check().is_ok()) && op.check_regions().is_ok())
}
