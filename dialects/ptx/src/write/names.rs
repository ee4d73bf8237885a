//! Hands out the names in one function. The IR has lost PTX's nested scopes, so all names must differ.

use isogloss_ir::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::isa::SpecialRegister;
use crate::spelling::is_name;

#[derive(Clone, Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    /// The taken names without their trailing digits. A range of registers such as `%r<9>` must use none of these.
    stems: FxHashSet<String>,
    /// The next suffix to try for each name that was wanted twice.
    suffixes: FxHashMap<String, usize>,
}

/// Whether `name` is `WARP_SZ` or a special register.
fn is_predefined(name: &str) -> bool {
    let is_special = |bare| SpecialRegister::named(bare).or(SpecialRegister::named(&format!("{bare}.x"))).is_some();
    name == "WARP_SZ" || name.strip_prefix('%').is_some_and(is_special)
}

impl Names {
    /// Takes `name` and returns true, if it is a valid name and is free.
    pub(super) fn try_take(&mut self, name: &str) -> bool {
        let is_free = is_name(name) && !is_predefined(name) && self.taken.insert(name.to_owned());
        if is_free {
            self.stems.insert(name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned());
        }
        is_free
    }

    /// Takes `wanted` if it is free, and else `wanted_1`, `wanted_2` and so on.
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

    /// Reserves all names made of a prefix and a number, and returns the prefix: `wanted`, with underscores added until
    /// it is free. [`Self::try_take`] does not check against prefixes, so all single names must be taken first.
    pub(super) fn take_prefix(&mut self, wanted: &str) -> String {
        let mut prefix = wanted.to_owned();
        while !self.stems.insert(prefix.clone()) {
            prefix.push('_');
        }
        prefix
    }
}
