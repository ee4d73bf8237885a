//! Finds the isolated ops, and what their bodies refer to.

use std::ops::Range;

use isogloss_ir::__private::HeaderKey;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{FilePosition, Identifier, Location, LocationKind, Op, Region, Type, with_stack};
use rustc_hash::FxHashSet;

use super::Numbering;
use crate::wire::since;

/// How many isolated ops one thread takes at a time.
const BATCH: usize = 32;

/// What is encoded in one piece: the root op without its regions, or the regions of an isolated op without those nested in them.
#[derive(Clone, Copy)]
pub(super) enum Unit<'a> {
    Root(Op<'a>),
    Regions(Op<'a>),
}

/// Whether the regions of `op` are a unit. Those of the root are too, whatever its traits.
#[inline]
pub(super) fn is_isolated(op: Op<'_>) -> bool {
    op.has_regions() && op.has_trait::<IsolatedFromAbove>()
}

/// Units that one thread handles together, and the distinct things that they refer to, in the order of first use.
#[derive(Default)]
pub(super) struct Batch<'a> {
    pub(super) units: Vec<Unit<'a>>,
    /// For each unit, the units directly in it, as indices among those of all batches.
    pub(super) nested: Vec<Range<usize>>,
    /// One op for each distinct header.
    pub(super) headers: Vec<Op<'a>>,
    pub(super) types: Numbering<Type>,
    pub(super) files: Numbering<Identifier>,
    /// The locations that are not a position in a file.
    pub(super) locations: Numbering<&'a Location>,
    /// How many entries the positions in files need. To look for repeats among millions would take longer than all else, so a
    /// position shares its entry only with the one just before it.
    pub(super) position_count: usize,
}

/// The units of the outermost level, then those of the next, and so on.
pub(super) struct Survey<'a> {
    pub(super) batches: Vec<Batch<'a>>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(root: Op<'a>, version: u64) -> Self {
        let mut batches = Vec::new();
        let mut level = vec![Unit::Root(root)];
        let mut unit_count = 1;
        while !level.is_empty() {
            let surveyed = root.context().map(level.chunks(BATCH).collect(), |units| Surveyor::run(units, version));
            level = Vec::new();
            for Surveyor { mut batch, found, .. } in surveyed {
                for nested in &mut batch.nested {
                    *nested = unit_count + nested.start..unit_count + nested.end;
                }
                unit_count += found.len();
                level.extend(found);
                batches.push(batch);
            }
        }
        Self { batches }
    }
}

struct Surveyor<'a> {
    batch: Batch<'a>,
    /// The units of the next level.
    found: Vec<Unit<'a>>,
    headers: FxHashSet<HeaderKey<'a>>,
    last_position: Option<FilePosition>,
    version: u64,
}

impl<'a> Surveyor<'a> {
    fn run(units: &[Unit<'a>], version: u64) -> Self {
        let batch = Batch { units: units.to_vec(), ..Batch::default() };
        let mut surveyor =
            Self { batch, found: Vec::new(), headers: FxHashSet::default(), last_position: None, version };
        for &unit in units {
            let first_nested = surveyor.found.len();
            match unit {
                Unit::Root(op) => {
                    surveyor.op(op);
                    surveyor.found.extend(op.has_regions().then_some(Unit::Regions(op)));
                }
                Unit::Regions(op) => op.regions().for_each(|region| surveyor.region(region, 0)),
            }
            surveyor.batch.nested.push(first_nested..surveyor.found.len());
        }
        surveyor.headers = FxHashSet::default();
        surveyor
    }

    /// Visits the locations in the order in which they will be written.
    fn region(&mut self, region: Region<'a>, depth: usize) {
        for block in region.blocks() {
            for argument in block.arguments() {
                self.batch.types.add(&argument.ty());
                if self.version < since::OPTIONAL_ARGUMENT_LOCATIONS || !argument.location().is_unknown() {
                    self.location(argument.location());
                }
            }
            for op in block.ops() {
                self.op(op);
                if is_isolated(op) {
                    self.found.push(Unit::Regions(op));
                } else if op.has_regions() {
                    with_stack(depth, || op.regions().for_each(|region| self.region(region, depth + 1)));
                }
            }
        }
    }

    #[inline]
    fn op(&mut self, op: Op<'a>) {
        self.location(op.location());
        if self.headers.insert(HeaderKey::of(op)) {
            self.batch.headers.push(op);
        }
        for ty in op.result_types() {
            self.batch.types.add(&ty);
        }
    }

    #[inline]
    fn location(&mut self, location: &'a Location) {
        let LocationKind::File(position) = location.kind() else {
            self.batch.locations.add(&location);
            return;
        };
        let last = self.last_position.replace(position);
        self.batch.position_count += usize::from(last != Some(position));
        if last.is_none_or(|last| last.file() != position.file()) {
            self.batch.files.add(&position.file());
        }
    }
}
