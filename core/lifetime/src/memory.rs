//! Divides memory into cells, as finely as the ops address its parts.

use std::collections::BTreeMap;

use isogloss_ir::{Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Site};
use crate::declaration::{Fact, Usage};
use crate::ledger::{Kind, Ledger};
use crate::sets::Set;
use crate::{Ownership, Rules};

/// The cells of a piece of memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// It is empty unless the memory was declared and has not escaped.
    pub(crate) all: Set,
    /// Those that must be destroyed.
    pub(crate) owning: Set,
    /// The views that a change of it ends.
    pub(crate) views: Set,
}

struct Place<'a> {
    /// The first address of it.
    address: Value<'a>,
    root: usize,
    parts: BTreeMap<usize, usize>,
    /// For a root: whether all accesses to it are known.
    is_followed: bool,
    /// The views of just this place, and later also of those around it.
    views: Set,
    extent: Extent,
}

#[derive(Default)]
pub(crate) struct Places<'a> {
    numbers: FxHashMap<Value<'a>, usize>,
    /// A part comes after its whole.
    places: Vec<Place<'a>>,
    views: FxHashMap<Value<'a>, Set>,
}

impl<'a> Places<'a> {
    pub(crate) fn find(body: &Body<'a>, rules: &dyn Rules<'a>, ledger: &mut Ledger<'a>) -> Self {
        let mut this = Self::default();
        if body.facts.iter().any(|fact| matches!(fact, Fact::Memory(_) | Fact::View { .. })) {
            body.all_sites().for_each(|site| this.add_site(site, ledger));
        }
        (0..this.places.len()).rev().for_each(|number| this.add_cells(number, rules, ledger));
        for number in 0..this.places.len() {
            let around = this.places[number].views;
            for part in std::mem::take(&mut this.places[number].parts).into_values() {
                let Place { views, extent, .. } = &mut this.places[part];
                (*views, extent.views) = (ledger.sets.union(*views, around), ledger.sets.union(extent.views, around));
            }
        }
        this
    }

    pub(crate) fn extent(&self, address: Value<'a>) -> Extent {
        self.numbers.get(&address).map(|&number| self.places[number].extent).unwrap_or_default()
    }

    /// The cell that lasts while the memory that `value` views is unchanged.
    pub(crate) fn view(&self, value: Value<'a>) -> Set {
        self.views.get(&value).copied().unwrap_or_default()
    }

    fn add_cells(&mut self, number: usize, rules: &dyn Rules<'a>, ledger: &mut Ledger<'a>) {
        let (place, root) = (&self.places[number], &self.places[self.places[number].root]);
        let mut extent = Extent { views: place.views, ..Extent::default() };
        let contents = if root.is_followed { rules.contents_of(place.address) } else { Vec::new() };
        // The parts that no op addresses share one cell.
        let rest = contents
            .iter()
            .enumerate()
            .filter(|&(index, &part)| part != Ownership::Unknown && !place.parts.contains_key(&index));
        if let Some(is_owning) = rest.map(|(_, &part)| part == Ownership::Owned).max() {
            extent.all = ledger.add_cell(root.address, Kind::Memory);
            extent.owning = if is_owning { extent.all } else { Set::default() };
        }
        for part in place.parts.values().map(|&part| self.places[part].extent) {
            extent.all = ledger.sets.union(extent.all, part.all);
            extent.owning = ledger.sets.union(extent.owning, part.owning);
            extent.views = ledger.sets.union(extent.views, part.views);
        }
        self.places[number].extent = extent;
    }

    /// The place of `address`. If it has none yet, it gets one in `root`, or one of its own.
    fn place_of(&mut self, address: Value<'a>, root: Option<usize>) -> usize {
        *self.numbers.entry(address).or_insert_with(|| {
            let (root, parts) = (root.unwrap_or(self.places.len()), BTreeMap::new());
            let (views, extent) = Default::default();
            self.places.push(Place { address, root, parts, is_followed: false, views, extent });
            self.places.len() - 1
        })
    }

    fn escape(&mut self, address: Value<'a>) {
        if let Some(root) = self.numbers.get(&address).map(|&number| self.places[number].root) {
            self.places[root].is_followed = false;
        }
    }

    fn add_site(&mut self, site: Site<'_, 'a>, ledger: &mut Ledger<'a>) {
        let mut understood = FxHashSet::default();
        for &fact in site.facts {
            match fact {
                Fact::Memory(address) => {
                    let place = self.place_of(address, None);
                    self.places[place].is_followed = true;
                }
                Fact::Access { address, .. } | Fact::Use(address, Usage::Ignore) => _ = understood.insert(address),
                Fact::Part { address, base, index } => match self.add_part(address, base, index) {
                    Some(()) => _ = understood.insert(base),
                    None => self.escape(base),
                },
                Fact::View { value, address } => {
                    let (place, cell) = (self.place_of(address, None), ledger.add_cell(value, Kind::View));
                    self.places[place].views = ledger.sets.union(self.places[place].views, cell);
                    let views = self.views.entry(value).or_default();
                    *views = ledger.sets.union(*views, cell);
                }
                Fact::Use(address, Usage::Unknown) | Fact::Pass { value: address, .. } => self.escape(address),
                _ => {}
            }
        }
        let operands = site.op.into_iter().flat_map(|op| op.operands());
        operands.filter(|operand| !understood.contains(operand)).for_each(|operand| self.escape(operand));
    }

    /// `None` if the memory is divided in two ways, as the cases of an enumeration can be.
    fn add_part(&mut self, address: Value<'a>, base: Value<'a>, index: Option<usize>) -> Option<()> {
        let whole = self.place_of(base, None);
        let Some(index) = index else {
            self.numbers.insert(address, whole);
            return Some(());
        };
        let has_type = |place: usize, ty: Type| self.places[place].address.ty() == ty;
        match self.places[whole].parts.get(&index) {
            _ if !has_type(whole, base.ty()) => return None,
            Some(&part) if !has_type(part, address.ty()) => return None,
            Some(&part) => _ = self.numbers.insert(address, part),
            None => {
                let part = self.place_of(address, Some(self.places[whole].root));
                self.places[whole].parts.insert(index, part);
            }
        }
        Some(())
    }
}
