//! Divides the memory whose address does not escape into cells, as finely as the ops address its parts.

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
    pub(crate) all: Set,
    /// Those that must be destroyed.
    pub(crate) owning: Set,
}

struct Place<'a> {
    /// The first address of it.
    address: Value<'a>,
    root: usize,
    parts: BTreeMap<usize, usize>,
    extent: Extent,
}

#[derive(Default)]
pub(crate) struct Places<'a> {
    numbers: FxHashMap<Value<'a>, usize>,
    /// A part comes after its whole.
    places: Vec<Place<'a>>,
}

impl<'a> Places<'a> {
    pub(crate) fn find(body: &Body<'a>, rules: &dyn Rules<'a>, ledger: &mut Ledger<'a>) -> Self {
        let (mut this, mut escaped) = (Self::default(), FxHashSet::default());
        if body.facts.iter().any(|fact| matches!(fact, Fact::Memory(_))) {
            body.all_sites().for_each(|site| this.add_site(site, &mut escaped));
        }
        for number in (0..this.places.len()).rev() {
            let place = &this.places[number];
            if escaped.contains(&place.root) {
                continue;
            }
            let mut extent = Extent::default();
            let contents = rules.contents_of(place.address);
            let rest = contents.iter().enumerate().filter(|(index, _)| !place.parts.contains_key(index));
            if let Some(is_owning) = rest.map(|(_, &part)| part == Ownership::Owned).max() {
                extent.all = ledger.add_cell(this.places[place.root].address, Kind::Memory);
                extent.owning = if is_owning { extent.all } else { Set::default() };
            }
            for part in place.parts.values().map(|&part| this.places[part].extent) {
                extent.all = ledger.sets.union(extent.all, part.all);
                extent.owning = ledger.sets.union(extent.owning, part.owning);
            }
            this.places[number].extent = extent;
        }
        this
    }

    /// It is empty for memory that is not followed.
    pub(crate) fn extent(&self, address: Value<'a>) -> Extent {
        self.numbers.get(&address).map(|&number| self.places[number].extent).unwrap_or_default()
    }

    fn add_place(&mut self, address: Value<'a>, root: Option<usize>) -> usize {
        let number = self.places.len();
        let (root, parts, extent) = (root.unwrap_or(number), BTreeMap::new(), Extent::default());
        self.places.push(Place { address, root, parts, extent });
        self.numbers.insert(address, number);
        number
    }

    fn add_site(&mut self, site: Site<'_, 'a>, escaped: &mut FxHashSet<usize>) {
        let mut understood = FxHashSet::default();
        for &fact in site.facts {
            match fact {
                Fact::Memory(address) => _ = self.add_place(address, None),
                Fact::Access { address, .. } | Fact::Use(address, Usage::Ignore) => {
                    understood.extend(self.numbers.contains_key(&address).then_some(address));
                }
                Fact::Part { address, base, index } => {
                    understood.extend(self.add_part(address, base, index).map(|()| base));
                }
                Fact::Use(address, Usage::Unknown) | Fact::Pass { value: address, .. } => {
                    escaped.extend(self.root_of(address));
                }
                _ => {}
            }
        }
        let operands = site.op.into_iter().flat_map(|op| op.operands());
        escaped.extend(
            operands.filter(|operand| !understood.contains(operand)).filter_map(|operand| self.root_of(operand)),
        );
    }

    fn root_of(&self, address: Value<'a>) -> Option<usize> {
        self.numbers.get(&address).map(|&number| self.places[number].root)
    }

    /// `None` if the memory is not followed, or is divided in two ways, as the cases of an enumeration can be.
    fn add_part(&mut self, address: Value<'a>, base: Value<'a>, index: Option<usize>) -> Option<()> {
        let whole = *self.numbers.get(&base)?;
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
                let part = self.add_place(address, Some(self.places[whole].root));
                self.places[whole].parts.insert(index, part);
            }
        }
        Some(())
    }
}
