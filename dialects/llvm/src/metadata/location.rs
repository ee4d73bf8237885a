//! Locations, and the `!DILocation` nodes that they stand for.
//!
//! A position in a file takes its scope from the nearest fused location around it, or else from its function. A callee
//! without a scope of its own cannot be a frame, so it counts as part of its call. All this is as in MLIR.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Invalid, Location, LocationKind, NESTING_LIMIT, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::export::{Exporter, expected};
use super::import::{Importer, Role};
use super::{Exported, as_number, field_of, is_kind, named, number, with_field};
use crate::attributes::debug::{LocalScope, SubprogramFlags};
use crate::attributes::{DEBUG_LOCATION, INLINED_AT, Metadata, Node};
use crate::debug::subprogram_of;

/// The contents of a `!DILocation`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    line: u32,
    column: u32,
    frame: Frame,
}

/// A scope in one inlined copy of a function.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Frame {
    scope: Option<Metadata>,
    inlined_at: Option<Metadata>,
}

/// What the exporter knows of locations so far.
#[derive(Default)]
pub(super) struct LocationExports {
    /// The subprogram of the function that is being written, if that has it in its location.
    pub(super) function: Option<Metadata>,
    /// The subprograms that belong to a function already.
    claimed: FxHashSet<Metadata>,
    places: FxHashMap<(Location, Frame), Option<Place>>,
    /// The copy of each node for each call site.
    pub(super) inlined: FxHashMap<(Metadata, Metadata), Metadata>,
    /// The node for each value of `llvm.inlined_at`.
    call_sites: FxHashMap<Attribute, Option<Metadata>>,
}

impl Exporter<'_> {
    /// Starts on `function`, and returns its `!dbg`.
    pub(super) fn enter_function(&mut self, function: Op<'_>) -> Exported<Option<Metadata>> {
        self.locations.function = None;
        if let Some(stated) = function.attribute(DEBUG_LOCATION) {
            return self.stated_location(stated);
        }
        let Some(subprogram) = subprogram_of(function) else { return Ok(None) };
        let has_body = function.children().next().is_some();
        let is_definition = subprogram.subprogram_flags.contains(SubprogramFlags::DEFINITION);
        Invalid::unless(
            is_definition || !has_body,
            || "a function with a body needs a subprogram that is a `Definition`",
        )?;
        if is_definition && !has_body {
            self.omit("the subprogram of a function that has lost its body");
            return Ok(None);
        }
        let node = self.entry(subprogram.attribute())?;
        if has_body && !self.locations.claimed.insert(node.clone()) {
            self.omit("the debug information of a function whose subprogram belongs to an earlier one");
            return Ok(None);
        }
        self.locations.function = has_body.then(|| node.clone());
        Ok(Some(node))
    }

    /// The node that a value of `llvm.dbg` stands for.
    pub(super) fn stated_location(&mut self, stated: &Attribute) -> Exported<Option<Metadata>> {
        if let Some(id) = stated.as_i64() {
            Ok(Some(Metadata::Id(id.try_into().map_err(|_| expected("the id of a node", stated))?)))
        } else if let Some(location) = stated.get() {
            self.location_in(location, None)
        } else {
            self.entry(stated).map(Some)
        }
    }

    /// The `!dbg` of an instruction.
    pub(super) fn location_of(&mut self, op: Op<'_>) -> Exported<Option<Metadata>> {
        let Some(stated) = op.discardable_attributes().get(DEBUG_LOCATION) else { return self.location(op.location()) };
        let Some(own) = self.stated_location(stated)? else { return Ok(None) };
        Ok(Some(match self.call_site_of(op)? {
            Some(site) => self.inlined_location(&own, &site)?,
            None => own,
        }))
    }

    /// The node for a location in the function that is being written, if that has a subprogram in its own location.
    pub(crate) fn location(&mut self, location: &Location) -> Exported<Option<Metadata>> {
        match self.locations.function.clone() {
            None => Ok(None),
            scope => self.location_in(location, scope),
        }
    }

    pub(super) fn location_in(&mut self, location: &Location, scope: Option<Metadata>) -> Exported<Option<Metadata>> {
        let place = self.place(location, &Frame { scope, inlined_at: None })?;
        Ok(place.map(|place| self.place_node(place)))
    }

    /// The location for code in `scope` that comes from no line.
    pub(super) fn line_zero(&mut self, scope: Metadata) -> Metadata {
        self.place_node(Place { line: 0, column: 0, frame: Frame { scope: Some(scope), inlined_at: None } })
    }

    fn place_node(&mut self, place: Place) -> Metadata {
        let mut fields = vec![named("line", number(place.line.into()))];
        // LLVM has 16 bits for the column, and 0 says that it is unknown.
        if (1..=u32::from(u16::MAX)).contains(&place.column) {
            fields.push(named("column", number(place.column.into())));
        }
        fields.extend(place.frame.scope.map(|scope| named("scope", scope)));
        fields.extend(place.frame.inlined_at.map(|site| named("inlinedAt", site)));
        self.intern(Node::new(false, Some("DILocation".into()), fields))
    }

    /// What `location` says, where it stands in `frame`.
    fn place(&mut self, location: &Location, frame: &Frame) -> Exported<Option<Place>> {
        match location.kind() {
            LocationKind::File(start) | LocationKind::Range { start, .. } => {
                let place = || Place { line: start.line(), column: start.column(), frame: frame.clone() };
                Ok(frame.scope.is_some().then(place))
            }
            LocationKind::Unknown => Ok(None),
            _ => {
                let key = (location.clone(), frame.clone());
                if let Some(known) = self.locations.places.get(&key) {
                    return Ok(known.clone());
                }
                let place = self.nested(|to| to.composite_place(location, frame))?;
                self.locations.places.insert(key, place.clone());
                Ok(place)
            }
        }
    }

    fn composite_place(&mut self, location: &Location, frame: &Frame) -> Exported<Option<Place>> {
        match location.kind() {
            LocationKind::Named { child, .. } => self.place(child, frame),
            LocationKind::CallSite { callee, caller } => {
                // The callee's scopes are those of another function, so it needs a call to stand in, if only at line 0.
                let unknown = || frame.scope.is_some().then(|| Place { line: 0, column: 0, frame: frame.clone() });
                let call = self.place(caller, frame)?.or_else(unknown);
                let site = call.clone().map(|call| self.place_node(call)).or(frame.inlined_at.clone());
                if site.is_none() {
                    return Ok(None);
                }
                Ok(self.place(callee, &Frame { scope: None, inlined_at: site })?.or(call))
            }
            LocationKind::Fused { metadata } => {
                let mut frame = frame.clone();
                if let Some(scope) = metadata.and_then(LocalScope::cast) {
                    frame.scope = Some(self.entry(&scope)?);
                }
                let mut merged: Option<Place> = None;
                for part in location.fused_parts() {
                    let Some(place) = self.place(part, &frame)? else { continue };
                    // Code from several places keeps only what they agree on.
                    let first = merged.get_or_insert_with(|| place.clone());
                    if first.frame != place.frame || first.line != place.line {
                        first.line = 0;
                    }
                    if first.line != place.line || first.column != place.column {
                        first.column = 0;
                    }
                }
                Ok(merged)
            }
            _ => Ok(None),
        }
    }

    /// The location of the call that `op` was inlined at, from its `llvm.inlined_at`.
    pub(super) fn call_site_of(&mut self, op: Op<'_>) -> Exported<Option<Metadata>> {
        let Some(sites) = op.discardable_attributes().get(INLINED_AT) else { return Ok(None) };
        if let Some(known) = self.locations.call_sites.get(sites) {
            return Ok(known.clone());
        }
        let mut outer: Option<Metadata> = None;
        for site in sites.get::<Array>().ok_or_else(|| expected("an array of call sites", sites))?.iter().rev() {
            let site = self.stated_location(site)?.ok_or_else(|| expected("a location with a scope", site))?;
            outer = Some(match outer {
                Some(outer) => self.inlined_location(&site, &outer)?,
                None => site,
            });
        }
        self.locations.call_sites.insert(sites.clone(), outer.clone());
        Ok(outer)
    }

    /// The node `location` with `site` as its outermost call.
    pub(super) fn inlined_location(&mut self, location: &Metadata, site: &Metadata) -> Exported {
        // Follow the calls outward to the last, or to one that has a copy already. Then copy them from the outside in.
        let mut chain = Vec::new();
        let mut outer = site.clone();
        let mut next = Some(location.clone());
        while let Some(current) = next {
            if let Some(copy) = self.locations.inlined.get(&(current.clone(), site.clone())) {
                outer = copy.clone();
                break;
            }
            let node = self.node(&current).filter(|node| is_kind(node, "DILocation") && chain.len() < NESTING_LIMIT);
            let node =
                node.ok_or_else(|| Invalid::rule("an inlined debug location is no finite chain of `!DILocation`s"))?;
            next = field_of(node, "inlinedAt").filter(|call| self.node(call).is_some()).cloned();
            let node = node.clone();
            chain.push((current, node));
        }
        for (original, node) in chain.into_iter().rev() {
            let id = self.reserve();
            outer = self.define(id, with_field(&node, "inlinedAt", outer));
            self.locations.inlined.insert((original, site.clone()), outer.clone());
        }
        Ok(outer)
    }
}

impl Importer<'_> {
    /// The location for a `!DILocation`.
    pub(super) fn location(&mut self, value: &Metadata) -> Option<Attribute> {
        self.once(Role::Location, value, |from, _, node| {
            let scope =
                LocalScope::cast(&from.entry(field_of(node, "scope").filter(|_| is_kind(node, "DILocation"))?)?)?;
            let number = |name| field_of(node, name).map_or(Some(0), |value| as_number(value)?.try_into().ok());
            let file = scope.file().and_then(|file| file.name.as_str()).unwrap_or_default();
            let position = Location::file(file, number("line")?, number("column")?);
            let own = Location::fused([position], Some(scope.into())).ok()?;
            let Some(call) = field_of(node, "inlinedAt") else { return Some(own.into()) };
            Some(Location::call_site(own, from.location(call)?.get::<Location>()?.clone()).ok()?.into())
        })
    }
}
