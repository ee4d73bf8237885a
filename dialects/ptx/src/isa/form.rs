//! The forms of an opcode, and how a list of modifiers is matched against one.
//!
//! A form has a list of [groups](Group), each a choice of modifiers such as `rn|rz|rm|rp`. ptxas accepts most modifiers
//! in any order, so matching is an assignment: each modifier, from left to right, takes the first free group that has
//! it. The form matches if every modifier finds a group and no required group stays free. Two rules restrict the order:
//!
//! - The groups that belong to the instruction's name, as `async` does in `cp.async`, come first and in order.
//! - Types keep their order among themselves, and so do state spaces and layouts: `cvt.f32.s32` is not `cvt.s32.f32`.
//!
//! There is no backtracking, so a match costs at most the modifiers times the words of the form.

use isogloss_ir::separated;

use super::load::Sequence;
use super::pattern::Pattern;
use super::{Barrier, Modifier, Need, Opcode, UniformityRule, Version};
use crate::attributes::{Modifiers, Target};

/// How much an instruction may do besides giving its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Impact {
    /// It has no effect.
    Pure,
    /// It only reads memory.
    Reads,
    /// It must not be removed, merged or moved.
    Writes,
}

/// What the table says of a form or a special register.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub(crate) impact: Impact,
    pub(crate) uniformity: UniformityRule,
    pub(crate) barrier: Option<Barrier>,
    /// Whether it reads the carry flag.
    pub(crate) reads_carry: bool,
    /// Whether it may name a special register as a source.
    pub(crate) reads_special: bool,
    /// Whether it also reads its destinations.
    pub(crate) updates: bool,
    /// Whether its op may have the old values of its destinations although it does not read them, as in IR of release
    /// 0.1.
    pub(crate) may_update: bool,
    /// Whether it goes on using its registers until a later wait.
    pub(crate) is_asynchronous: bool,
    /// For a special register: whether a kernel that reads it needs `.minperctamemory`.
    pub(crate) needs_block_memory: bool,
    /// Whether it accepts a 32-bit generic or global address in a module with 64-bit addresses.
    pub(crate) takes_short_address: bool,
    pub(crate) ends_thread: bool,
    /// The versions and architectures that it needs. All must be met.
    pub(super) needs: Vec<Need>,
    /// The version and architecture from which on it is removed.
    pub(super) until: Option<Need>,
}

impl Facts {
    /// The conservative facts. They are the default in the table, and hold for an instruction that matches no form.
    pub(crate) const WORST: Self = Self {
        impact: Impact::Writes,
        uniformity: UniformityRule::Never,
        barrier: None,
        reads_carry: false,
        reads_special: false,
        updates: false,
        may_update: false,
        is_asynchronous: false,
        needs_block_memory: false,
        takes_short_address: false,
        ends_thread: false,
        needs: Vec::new(),
        until: None,
    };

    /// Why `target` does not support it, in words that can follow its name. `None` if it does.
    pub(crate) fn why_unsupported(&self, target: &Target) -> Option<String> {
        if self.until.as_ref().is_some_and(|until| until.unmet(target).is_none()) {
            return Some(format!("is gone from PTX {} for {}", target.version(), target.architecture()));
        }
        self.needs.iter().find_map(|need| need.unmet(target)).map(|need| format!("needs {need}"))
    }
}

/// One of the modifiers of a [`Group`].
#[derive(Debug)]
pub(super) struct Choice {
    pub(super) modifier: Modifier,
    /// What the modifier needs in this form, besides what it needs everywhere.
    pub(super) need: Option<Need>,
}

/// Modifiers of which an instruction has at most one.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) choices: Vec<Choice>,
    pub(super) is_optional: bool,
    /// The version from which on an optional group is required.
    pub(super) required_since: Option<Version>,
    /// Whether it is part of the instruction's name, and so must come first.
    pub(super) is_in_name: bool,
}

impl Group {
    fn find(&self, modifier: Modifier) -> Option<&Choice> {
        self.choices.iter().find(|choice| choice.modifier == modifier)
    }
}

/// A set of the groups of one form, by their positions.
#[derive(Clone, Copy, Default)]
struct GroupSet(u64);

impl GroupSet {
    fn insert(&mut self, position: usize) {
        self.0 |= 1 << position;
    }

    fn contains(self, position: usize) -> bool {
        self.0 & (1 << position) != 0
    }

    fn has_any_from(self, position: usize) -> bool {
        self.0 >> position != 0
    }
}

/// One way to write an opcode.
#[derive(Debug)]
pub(crate) struct Form {
    /// At most 64, to fit a [`GroupSet`].
    pub(super) groups: Vec<Group>,
    pub(crate) operands: Vec<Pattern>,
    pub(crate) facts: Facts,
}

impl Form {
    /// Assigns each modifier to a group, and returns the groups that are taken. `None` if some modifier finds no group.
    /// `visit` is called with each choice that is made.
    fn assign(&self, modifiers: impl Iterator<Item = Modifier>, mut visit: impl FnMut(&Choice)) -> Option<GroupSet> {
        let mut taken = GroupSet::default();
        // Whether all modifiers so far were part of the name.
        let mut is_in_name = true;
        // For each sequence, the first group that its next modifier may take.
        let mut next_in_sequence = [0; Sequence::COUNT];
        for modifier in modifiers {
            let sequence = modifier.word().sequence;
            let start = sequence.map_or(0, |sequence| next_in_sequence[sequence as usize]);
            let (position, choice) = (start..self.groups.len()).find_map(|position| {
                let group = &self.groups[position];
                let is_available = if group.is_in_name {
                    is_in_name && !taken.has_any_from(position)
                } else {
                    !taken.contains(position)
                };
                if is_available { Some((position, group.find(modifier)?)) } else { None }
            })?;
            visit(choice);
            taken.insert(position);
            is_in_name = self.groups[position].is_in_name;
            if let Some(sequence) = sequence {
                next_in_sequence[sequence as usize] = position + 1;
            }
        }
        Some(taken)
    }

    /// The groups that are not in `taken`.
    fn free_groups(&self, taken: GroupSet) -> impl Iterator<Item = &Group> {
        self.groups.iter().enumerate().filter(move |&(position, _)| !taken.contains(position)).map(|(_, group)| group)
    }

    /// The required groups that `modifiers` leave free. `None` if some modifier finds no group.
    fn missing(&self, modifiers: &Modifiers) -> Option<impl Iterator<Item = &Group>> {
        let taken = self.assign(modifiers.iter(), |_| {})?;
        Some(self.free_groups(taken).filter(|group| !group.is_optional))
    }

    fn is_spelled_by(&self, modifiers: &Modifiers) -> bool {
        self.missing(modifiers).is_some_and(|mut missing| missing.next().is_none())
    }

    /// Why `target` does not support this form with these modifiers, in words that can follow the instruction's name.
    /// `None` if it does.
    pub(crate) fn why_unsupported(&self, modifiers: &Modifiers, target: &Target) -> Option<String> {
        if let Some(reason) = self.facts.why_unsupported(target) {
            return Some(reason);
        }
        let mut reason = None;
        let taken = self.assign(modifiers.iter(), |Choice { modifier, need }| {
            let mut needs = need.iter().chain(&modifier.word().need);
            if reason.is_none()
                && let Some(unmet) = needs.find_map(|need| need.unmet(target))
            {
                reason = Some(format!("needs, for `{modifier}`, {unmet}"));
            }
        });
        if reason.is_some() {
            return reason;
        }
        for group in self.free_groups(taken.unwrap_or_default()) {
            if let Some(since) = group.required_since
                && target.version() >= since
            {
                return Some(format!("needs `{}` since PTX {since}", group.choices[0].modifier));
            }
        }
        None
    }

    /// How many of the first operands are destinations.
    pub(crate) fn destinations(&self) -> usize {
        self.operands.iter().take_while(|pattern| pattern.is_destination).count()
    }
}

impl Opcode {
    /// The forms that have these modifiers. They differ in their operands and needs alone.
    pub(crate) fn forms_with(self, modifiers: &Modifiers) -> impl Iterator<Item = &'static Form> {
        self.forms().filter(|form| form.is_spelled_by(modifiers))
    }

    /// Why no form has these modifiers, in words that can follow the instruction's name. The most specific reason wins.
    pub(crate) fn explain(self, modifiers: &Modifiers) -> String {
        self.explain_foreign(modifiers)
            .or_else(|| self.explain_missing(modifiers))
            .or_else(|| self.explain_misplaced(modifiers))
            .unwrap_or_else(|| "has modifiers that do not go together".to_owned())
    }

    /// Names a modifier that no form of the opcode has.
    fn explain_foreign(self, modifiers: &Modifiers) -> Option<String> {
        let is_known =
            |modifier| self.forms().flat_map(|form| &form.groups).any(|group| group.find(modifier).is_some());
        let foreign = modifiers.iter().find(|&modifier| !is_known(modifier))?;
        let kind = match (foreign.scalar(), foreign.space()) {
            (Some(_), _) => "type",
            (_, Some(_)) => "state space",
            _ => "modifier",
        };
        Some(format!("cannot have the {kind} `{foreign}`"))
    }

    /// Names the modifiers that could be added next, for the forms that lack the fewest.
    fn explain_missing(self, modifiers: &Modifiers) -> Option<String> {
        let gaps: Vec<Vec<&Group>> =
            self.forms().filter_map(|form| form.missing(modifiers)).map(Iterator::collect).collect();
        let fewest = gaps.iter().map(Vec::len).min()?;
        let mut candidates = Vec::new();
        for group in gaps.iter().filter(|gap| gap.len() == fewest).filter_map(|gap| gap.first()) {
            for choice in &group.choices {
                if !candidates.contains(&choice.modifier) {
                    candidates.push(choice.modifier);
                }
            }
        }
        let one_of = if candidates.len() > 1 { "one of " } else { "" };
        Some(format!("needs {one_of}`{}`", separated(candidates, "`, `")))
    }

    /// Names a modifier without which the others would fit some form.
    fn explain_misplaced(self, modifiers: &Modifiers) -> Option<String> {
        // Types are tried last, since another modifier is the likelier mistake.
        let (types, others): (Vec<_>, Vec<_>) =
            modifiers.iter().enumerate().partition(|(_, modifier)| modifier.scalar().is_some());
        for (position, suspect) in others.into_iter().chain(types) {
            let rest = modifiers.iter().take(position).chain(modifiers.iter().skip(position + 1));
            if self.forms().any(|form| form.assign(rest.clone(), |_| {}).is_some()) {
                return Some(format!("cannot have `{suspect}` with its other modifiers, or in that place"));
            }
        }
        None
    }
}
