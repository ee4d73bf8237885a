//! Divides memory into resources, as finely as the ops address its parts.
//!
//! A *place* is a piece of memory that some address points to. The places of one allocation form a tree: a place has a
//! child for each part whose address is taken. The parts of a place that no op addresses share one resource, so a large
//! struct costs only what the code touches. The *extent* of a place is its own resource and those below it, and an
//! access acts on all of it.
//!
//! An allocation *escapes* if one of its addresses reaches an op that does not say what it does with it. It then gets
//! no resources, and so is not checked. One pass over the ops builds the trees, and two over the places fill in the
//! extents.
//!
//! A [*view*](crate::Declaration::view) is a value that stands for what a place holds. It has a resource of its own,
//! which ends when that place, a part of it or a place around it is changed. Views are checked even if the memory
//! escapes.

use std::collections::BTreeMap;

use isogloss_ir::cfg::Table;
use isogloss_ir::{Value, index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Site};
use crate::dataflow::{Kind, Problem};
use crate::declaration::{Fact, Usage};
use crate::sets::Set;
use crate::{Ownership, Rules};

/// The resources of a piece of memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// It is empty unless the memory was declared and has not escaped.
    pub(crate) all: Set,
    /// Those that must be destroyed.
    pub(crate) owning: Set,
    /// The views that a change of it ends.
    pub(crate) views: Set,
}

index_type! {
    struct PlaceIndex;
}

struct Place<'a> {
    /// The first address of it.
    address: Value<'a>,
    /// The whole allocation.
    root: PlaceIndex,
    /// The parts that ops address, by their position in it.
    parts: BTreeMap<usize, PlaceIndex>,
    /// For a root: whether all accesses to it are known.
    is_tracked: bool,
    /// The views of just this place, and later also of those around it.
    views: Set,
    extent: Extent,
}

#[derive(Default)]
pub(crate) struct Places<'a> {
    numbers: FxHashMap<Value<'a>, PlaceIndex>,
    /// A part comes after its whole.
    places: Table<PlaceIndex, Place<'a>>,
    views: FxHashMap<Value<'a>, Set>,
}

impl<'a> Places<'a> {
    pub(crate) fn find(body: &Body<'a>, rules: &dyn Rules<'a>, problem: &mut Problem<'a>) -> Self {
        let mut this = Self::default();
        if body.facts.iter().any(|fact| matches!(fact, Fact::Memory(_) | Fact::View { .. })) {
            for site in body.all_sites() {
                this.add_site(site, problem);
            }
        }
        // Parts come first, since an extent holds those of the parts.
        for place in this.places.keys().rev() {
            this.add_resources(place, rules, problem);
        }
        // To change a part also ends the views of the places around it.
        for whole in this.places.keys() {
            let around = this.places[whole].views;
            for part in std::mem::take(&mut this.places[whole].parts).into_values() {
                let part = &mut this.places[part];
                part.views = problem.sets.union(part.views, around);
                part.extent.views = problem.sets.union(part.extent.views, around);
            }
        }
        this
    }

    pub(crate) fn extent(&self, address: Value<'a>) -> Extent {
        self.numbers.get(&address).map(|&number| self.places[number].extent).unwrap_or_default()
    }

    /// The resource that lasts while the memory that `value` views is unchanged.
    pub(crate) fn view(&self, value: Value<'a>) -> Set {
        self.views.get(&value).copied().unwrap_or_default()
    }

    fn add_resources(&mut self, number: PlaceIndex, rules: &dyn Rules<'a>, problem: &mut Problem<'a>) {
        let place = &self.places[number];
        let root = &self.places[place.root];
        let mut extent = Extent { views: place.views, ..Extent::default() };
        let contents = if root.is_tracked { rules.contents_of(place.address) } else { Vec::new() };
        // The parts that no op addresses share one resource.
        let mut has_rest = false;
        let mut is_owning = false;
        for (index, &ownership) in contents.iter().enumerate() {
            if ownership != Ownership::Unknown && !place.parts.contains_key(&index) {
                has_rest = true;
                is_owning |= ownership == Ownership::Owned;
            }
        }
        if has_rest {
            extent.all = problem.add_resource(root.address, Kind::Memory);
            extent.owning = if is_owning { extent.all } else { Set::default() };
        }
        for part in place.parts.values().map(|&part| self.places[part].extent) {
            extent.all = problem.sets.union(extent.all, part.all);
            extent.owning = problem.sets.union(extent.owning, part.owning);
            extent.views = problem.sets.union(extent.views, part.views);
        }
        self.places[number].extent = extent;
    }

    /// The place of `address`. If it has none yet, it gets one in `root`, or one of its own.
    fn place_of(&mut self, address: Value<'a>, root: Option<PlaceIndex>) -> PlaceIndex {
        *self.numbers.entry(address).or_insert_with(|| {
            self.places.push(Place {
                address,
                root: root.unwrap_or(self.places.next_key()),
                parts: BTreeMap::new(),
                is_tracked: false,
                views: Set::default(),
                extent: Extent::default(),
            })
        })
    }

    fn escape(&mut self, address: Value<'a>) {
        if let Some(root) = self.numbers.get(&address).map(|&number| self.places[number].root) {
            self.places[root].is_tracked = false;
        }
    }

    fn add_site(&mut self, site: Site<'_, 'a>, problem: &mut Problem<'a>) {
        // The addresses of which the op says what it does with them.
        let mut understood = FxHashSet::default();
        for &fact in site.facts {
            match fact {
                Fact::Memory(address) => {
                    let place = self.place_of(address, None);
                    self.places[place].is_tracked = true;
                }
                Fact::Access { address, .. } | Fact::Use(address, Usage::Ignore) => {
                    understood.insert(address);
                }
                Fact::Part { address, base, index } => {
                    if self.add_part(address, base, index) {
                        understood.insert(base);
                    } else {
                        self.escape(base);
                    }
                }
                Fact::View { value, address } => {
                    let place = self.place_of(address, None);
                    let resource = problem.add_resource(value, Kind::View);
                    self.places[place].views = problem.sets.union(self.places[place].views, resource);
                    let views = self.views.entry(value).or_default();
                    *views = problem.sets.union(*views, resource);
                }
                Fact::Use(address, Usage::Unknown) | Fact::Pass { value: address, .. } => self.escape(address),
                _ => {}
            }
        }
        let Some(op) = site.op else { return };
        for operand in op.operands().filter(|operand| !understood.contains(operand)) {
            self.escape(operand);
        }
    }

    /// Returns false if the memory is divided in two ways, as the cases of an enumeration can be. That shows in the
    /// types.
    fn add_part(&mut self, address: Value<'a>, base: Value<'a>, index: Option<usize>) -> bool {
        let whole = self.place_of(base, None);
        let Some(index) = index else {
            self.numbers.insert(address, whole);
            return true;
        };
        if self.places[whole].address.ty() != base.ty() {
            return false;
        }
        if let Some(&part) = self.places[whole].parts.get(&index) {
            if self.places[part].address.ty() != address.ty() {
                return false;
            }
            self.numbers.insert(address, part);
        } else {
            let part = self.place_of(address, Some(self.places[whole].root));
            self.places[whole].parts.insert(index, part);
        }
        true
    }
}
