//! The names in one function. PTX's nested scopes are gone, so all must differ.

use isogloss_ir::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::isa::SpecialRegister;
use crate::spelling::is_name;

#[derive(Clone, Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    /// What the taken names are without the digits at their ends.
    stems: FxHashSet<String>,
    /// The next suffix to try for each name that was wanted twice.
    suffixes: FxHashMap<String, usize>,
}

fn is_predefined(name: &str) -> bool {
    let is_special = |bare| SpecialRegister::named(bare).or(SpecialRegister::named(&format!("{bare}.x"))).is_some();
    name == "WARP_SZ" || name.strip_prefix('%').is_some_and(is_special)
}

impl Names {
    /// Takes `name`, if it is a name and is free.
    pub(super) fn try_take(&mut self, name: &str) -> bool {
        let is_free = is_name(name) && !is_predefined(name) && self.taken.insert(name.to_owned());
        if is_free {
            self.stems.insert(name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned());
        }
        is_free
    }

    /// Takes `wanted`, or else a name like it.
    pub(super) fn take(&mut self, wanted: &Text) -> String {
        let wanted = wanted.to_string();
        let mut name = wanted.clone();
        while !self.try_take(&name) {
            let suffix = self.suffixes.entry(wanted.clone()).or_default();
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }

    /// Takes a prefix like `wanted`, with all numbers after it. No single name may be taken after this.
    pub(super) fn take_prefix(&mut self, wanted: &str) -> String {
        let mut prefix = wanted.to_owned();
        while !self.stems.insert(prefix.clone()) {
            prefix.push('_');
        }
        prefix
    }
}
