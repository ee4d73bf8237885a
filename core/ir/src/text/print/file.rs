//! A whole file: its aliases, its op and its resources.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::{Aliases, Collector, Sightings};
use super::names::Names;
use super::survey::{Survey, survey};
use super::{Listing, Printer, Sink};
use crate::definitions::traits::IsolatedFromAbove;
use crate::ir::id::ByStamp;
use crate::ir::{Op, Region};
use crate::values::Text;
use crate::values::attributes::{Resource, ResourceEntry, ResourceOwner, ResourceValue};

/// How to print IR as MLIR text. `Display` on [`Ir`](crate::Ir) and [`Op`] is the short way.
///
/// ```
/// use isogloss_ir::{Context, Ir, PrintOptions};
///
/// let ir = Ir::parse(&Context::new(), "module @m {}")?;
/// let text = PrintOptions::new().generic(true).to_string(ir.root());
/// assert!(text.starts_with(r#""builtin.module"() <{sym_name = "m"}>"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PrintOptions {
    pub(super) generic: bool,
    pub(super) debug_info: bool,
    pub(super) line_width: Option<usize>,
    local_scope: bool,
    assume_verified: bool,
}

impl PrintOptions {
    /// The custom form, with aliases and without locations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether every op prints in generic form. One that is invalid always does.
    #[must_use]
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Whether locations are printed.
    #[must_use]
    pub fn debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Whether to do without aliases and the resource section. An alias that an unknown body names is still defined,
    /// and so is that of a dialect's attribute of more than 16 KiB.
    #[must_use]
    pub fn local_scope(self, local_scope: bool) -> Self {
        Self { local_scope, ..self }
    }

    /// The width to wrap long ops at, where they can be. The text reads back the same.
    #[must_use]
    pub fn line_width(self, line_width: Option<usize>) -> Self {
        Self { line_width, ..self }
    }

    /// Skips the check of each op before its print hook. If the IR is invalid after all, a hook may panic.
    #[must_use]
    pub fn assume_verified(self, assume_verified: bool) -> Self {
        Self { assume_verified, ..self }
    }

    /// The text of `op` and all that is nested in it, ending in a newline.
    pub fn to_string(&self, op: Op<'_>) -> String {
        self.print(op, None, None).0.text
    }

    /// That text, by block.
    pub fn listing(&self, op: Op<'_>) -> Listing {
        self.print(op, None, Some(Listing::default())).0
    }

    /// Writes that text to `writer`, in large pieces.
    pub fn write(&self, op: Op<'_>, writer: &mut (dyn io::Write + Send)) -> io::Result<()> {
        self.print(op, Some(Sink { writer, outcome: Ok(()) }), None).1
    }

    fn print(&self, op: Op<'_>, sink: Option<Sink<'_>>, listing: Option<Listing>) -> (Listing, io::Result<()>) {
        // An op in the midst of a body prints with the names that it has there.
        let is_whole = |op: &Op<'_>| op.parent().is_none() || op.has_trait::<IsolatedFromAbove>();
        let whole = std::iter::once(op).chain(op.ancestors()).find(is_whole).unwrap_or(op);
        let mut file = FileState { options: self.clone(), surveys: survey(whole, self), ..FileState::default() };
        let may_fork = op.context().is_threaded();
        let mut looking =
            Printer { sightings: Some(Sightings::default()), layout: None, may_fork, ..Printer::new(&file) };
        looking.operation(op);
        let collector = Collector::new(looking.sightings.unwrap_or_default(), self.local_scope);
        let needs_order = collector.needs_order();
        let may_fork = may_fork && !needs_order && listing.is_none();
        if !needs_order {
            // None has data, so only their names are to settle, and not by whichever thread comes first.
            collector.resources().for_each(|resource| Printer::new(&file).keep_resource(resource));
        }
        let (aliases, reserved) = collector.finish();
        file.aliases = aliases;
        file.numbering().reserved = reserved;

        let sink = sink.map(|Sink { writer, outcome }| Sink { writer, outcome });
        let mut p = Printer {
            sink,
            may_fork,
            listing,
            names: Some(Arc::new(Names::of_op(&file, whole))),
            ..Printer::new(&file)
        };
        p.alias_definitions(false);
        let mut regions = std::iter::successors(op.parent_region(), |region| region.parent().parent_region());
        match regions.find(|region| region.parent() == whole) {
            Some(region) => _ = p.in_region(region, |p| p.op_line(op)),
            None => p.op_line(op),
        }
        p.alias_definitions(true);
        if !self.local_scope {
            p.resource_section(op.ir().resources().filter(|_| op == op.ir().root()));
        }
        p.flush();
        let mut listing = p.listing.unwrap_or_default();
        listing.text = p.out;
        (listing, p.sink.map_or(Ok(()), |sink| sink.outcome))
    }
}

/// What the printers of one file share.
#[derive(Default)]
pub(super) struct FileState {
    pub(super) options: PrintOptions,
    pub(super) aliases: Aliases,
    surveys: ByStamp<Survey>,
    numbering: Mutex<Numbering>,
}

/// What is numbered or listed in the order of printing. A file that has any is printed on one thread.
#[derive(Default)]
struct Numbering {
    distinct: FxHashMap<u64, u64>,
    /// The numbers that unknown bodies use, and those of them that a distinct attribute has claimed.
    reserved: FxHashSet<u64>,
    claimed: FxHashSet<u64>,
    next_distinct: u64,
    resources: Vec<(Text, Resource)>,
    resource_positions: FxHashMap<Resource, usize>,
    resource_names: FxHashSet<Text>,
}

impl FileState {
    /// What is known of `region`, if it is an isolated body.
    pub(super) fn survey_of(&self, region: Region<'_>) -> Option<&Survey> {
        self.surveys.get(&region.data().body?)
    }

    /// Whether the hooks of `op` may be given it.
    #[inline]
    pub(super) fn is_custom(&self, op: Op<'_>) -> bool {
        let is_valid = || op.check().is_ok() && (!op.has_regions() || has_valid_regions(op));
        !self.options.generic && (self.options.assume_verified || is_valid())
    }

    fn numbering(&self) -> MutexGuard<'_, Numbering> {
        self.numbering.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the custom form of `op`, which is valid alone, says all about its regions. An op that has no rule for them
/// stays in custom form around an invalid child.
fn has_valid_regions(op: Op<'_>) -> bool {
    let description = &op.name().0.description;
    let has_rules = description.verify_regions.is_some() || description.implicit_terminator.is_some();
    let entries_are_free = op.regions().filter_map(Region::entry).all(|entry| entry.incoming().next().is_none());
    let blocks_end = || op.regions().flat_map(Region::blocks).all(|block| block.terminator().is_some());
    entries_are_free
        && (op.has_trait::<crate::definitions::traits::NoTerminator>() || blocks_end())
        && (!has_rules || (op.children().all(|child| child.check().is_ok()) && op.check_regions().is_ok()))
}

impl Printer<'_> {
    /// The number of a distinct attribute: its old one if an unknown body uses that, or else the next that is free.
    pub(crate) fn distinct_number(&mut self, identity: u64, number_in_source: Option<u64>) -> u64 {
        let numbering = &mut *self.file.numbering();
        *numbering.distinct.entry(identity).or_insert_with(|| {
            let old = number_in_source.filter(|old| numbering.reserved.contains(old) && numbering.claimed.insert(*old));
            old.unwrap_or_else(|| {
                let free = (numbering.next_distinct..).find(|number| !numbering.reserved.contains(number));
                numbering.next_distinct = free.unwrap_or_default() + 1;
                numbering.next_distinct - 1
            })
        })
    }

    /// Lists `resource` for the resource section, and returns its name there.
    fn list_resource(&self, resource: &Resource) -> Text {
        let numbering = &mut *self.file.numbering();
        let position = *numbering.resource_positions.entry(resource.clone()).or_insert_with(|| {
            let renamed =
                (1..).map(|suffix| [resource.name().as_bytes(), format!("_{suffix}").as_bytes()].concat().into());
            let mut names = std::iter::once(resource.name().clone()).chain(renamed);
            let name = names.find(|name: &Text| numbering.resource_names.insert(name.clone()));
            numbering.resources.push((name.unwrap_or_default(), resource.clone()));
            numbering.resources.len() - 1
        });
        numbering.resources[position].0.clone()
    }

    pub(crate) fn keep_resource(&mut self, resource: &Resource) {
        self.list_resource(resource);
    }

    pub(crate) fn resource_name(&mut self, resource: &Resource) -> &mut Self {
        let name = self.list_resource(resource);
        self.identifier_or_string(name)
    }

    fn resource_section<'e>(&mut self, others: impl Iterator<Item = &'e ResourceEntry>) {
        let builtin = std::mem::take(&mut self.file.numbering().resources);
        let blobs = builtin.iter().filter_map(|(name, resource)| {
            let text = Printer::render(|p| resource.blob().into_iter().for_each(|blob| blob.print(p)));
            resource.blob().map(|_| ["dialect_resources".into(), "builtin".into(), key(name) + ": " + &text])
        });
        let others = others.map(|entry| {
            let (section, group) = match entry.owner() {
                ResourceOwner::Dialect(group) => ("dialect_resources", group),
                ResourceOwner::External(group) => ("external_resources", group),
            };
            let value = Printer::render(|p| match entry.value() {
                ResourceValue::Bool(flag) => _ = p.print(*flag),
                ResourceValue::Text(text) => _ = p.string(text),
            });
            [section.into(), key(group), key(entry.key()) + ": " + &value]
        });
        let mut rows: Vec<[String; 3]> = blobs.chain(others).collect();
        rows.sort_by(|a, b| a[0].cmp(&b[0]));
        if !rows.is_empty() {
            self.newline().text("{-#").resource_level(&rows, 0).newline().text("#-}").end_line();
        }
    }

    /// Prints `rows`, which are section, group and entry, nested by their parts from `level` on.
    fn resource_level(&mut self, rows: &[[String; 3]], level: usize) -> &mut Self {
        self.indented(|p| {
            for (position, same) in rows.chunk_by(|a, b| level < 2 && a[level] == b[level]).enumerate() {
                p.text(if position == 0 { "" } else { "," }).newline().text(&same[0][level]);
                if level < 2 {
                    p.text(": {").resource_level(same, level + 1).newline().text("}");
                }
            }
        })
    }
}

fn key(name: &Text) -> String {
    Printer::render(|p| _ = p.identifier_or_string(name))
}
