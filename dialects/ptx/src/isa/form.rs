//! The forms of an opcode, and finding those that a list of modifiers spells.

use isogloss_ir::separated;

use super::pattern::Pattern;
use super::{Barrier, Modifier, Need, Opcode, UniformityRule, Version};
use crate::attributes::{Modifiers, Target};

/// How much an instruction may do besides giving its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Impact {
    Pure,
    Reads,
    Writes,
}

/// What the table says of a form or a special register.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub(crate) impact: Impact,
    pub(crate) uniformity: UniformityRule,
    pub(crate) barrier: Option<Barrier>,
    pub(crate) reads_carry: bool,
    pub(crate) reads_special: bool,
    pub(crate) updates: bool,
    pub(crate) may_update: bool,
    pub(crate) is_asynchronous: bool,
    pub(crate) needs_block_memory: bool,
    pub(crate) takes_short_address: bool,
    pub(crate) ends_thread: bool,
    pub(super) needs: Vec<Need>,
    pub(super) until: Option<Need>,
}

impl Facts {
    /// What is assumed where nothing is known.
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

    /// Why `target` does not have it, in words that can follow its name.
    pub(crate) fn lack(&self, target: &Target) -> Option<String> {
        if self.until.as_ref().is_some_and(|until| until.unmet(target).is_none()) {
            return Some(format!("is gone from PTX {} for {}", target.version(), target.architecture()));
        }
        self.needs.iter().find_map(|need| need.unmet(target)).map(|need| format!("needs {need}"))
    }
}

/// A choice of modifiers.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) words: Vec<(Modifier, Option<Need>)>,
    pub(super) is_optional: bool,
    /// The version from which on an optional group is required.
    pub(super) required_since: Option<Version>,
    pub(super) is_in_name: bool,
}

/// One way to write an opcode.
#[derive(Debug)]
pub(crate) struct Form {
    /// At most 64, so that a set of them is a number.
    pub(super) groups: Vec<Group>,
    pub(crate) operands: Vec<Pattern>,
    pub(crate) facts: Facts,
}

impl Form {
    /// Gives each modifier a group, and returns the set of those that are taken. `see` gets each with its need there.
    fn place(
        &self,
        modifiers: impl Iterator<Item = Modifier>,
        mut see: impl FnMut(Modifier, &Option<Need>),
    ) -> Option<u64> {
        let (mut taken, mut is_in_name, mut after) = (0u64, true, [0; 3]);
        for modifier in modifiers {
            let sequence = modifier.word().sequence;
            let start = sequence.map_or(0, |sequence| after[sequence]);
            let (at, need) = self.groups.iter().enumerate().skip(start).find_map(|(at, group)| {
                let is_free = taken >> at & 1 == 0 && (!group.is_in_name || is_in_name && taken >> at == 0);
                let (_, need) = is_free.then(|| group.words.iter().find(|(word, _)| *word == modifier))??;
                Some((at, need))
            })?;
            see(modifier, need);
            taken |= 1 << at;
            is_in_name = self.groups[at].is_in_name;
            sequence.into_iter().for_each(|sequence| after[sequence] = at + 1);
        }
        Some(taken)
    }

    fn missing(&self, taken: u64) -> impl Iterator<Item = &Group> {
        let is_missing = move |(at, group): &(usize, &Group)| !group.is_optional && taken >> at & 1 == 0;
        self.groups.iter().enumerate().filter(is_missing).map(|(_, group)| group)
    }

    fn is_spelled_by(&self, modifiers: &Modifiers) -> bool {
        self.place(modifiers.iter(), |_, _| {}).is_some_and(|taken| self.missing(taken).next().is_none())
    }

    /// Why `target` does not have this form with these modifiers, in words that can follow the instruction's name.
    pub(crate) fn lack(&self, modifiers: &Modifiers, target: &Target) -> Option<String> {
        let mut lack = self.facts.lack(target);
        let taken = self.place(modifiers.iter(), |modifier, need| {
            let mut needs = need.iter().chain(&modifier.word().need);
            lack = lack
                .take()
                .or_else(|| Some(format!("needs, for `{modifier}`, {}", needs.find_map(|it| it.unmet(target))?)));
        });
        lack.or_else(|| {
            let left_out = self.groups.iter().enumerate().filter(|(at, _)| taken.unwrap_or(0) >> at & 1 == 0);
            for (_, group) in left_out {
                if let Some(since) = group.required_since.filter(|&since| target.version() >= since) {
                    return Some(format!("needs `{}` since PTX {since}", group.words[0].0));
                }
            }
            None
        })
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

    /// Why no form has these modifiers, in words that can follow the instruction's name.
    pub(crate) fn explain(self, modifiers: &Modifiers) -> String {
        let groups = || self.forms().flat_map(|form| &form.groups);
        let is_in = |group: &Group, modifier| group.words.iter().any(|(word, _)| *word == modifier);
        if let Some(stranger) = modifiers.iter().find(|&modifier| !groups().any(|group| is_in(group, modifier))) {
            let kind = match (stranger.scalar(), stranger.space()) {
                (Some(_), _) => "type",
                (_, Some(_)) => "state space",
                _ => "modifier",
            };
            return format!("cannot have the {kind} `{stranger}`");
        }
        let gaps = self.forms().filter_map(|form| Some(form.missing(form.place(modifiers.iter(), |_, _| {})?)));
        let gaps: Vec<Vec<&Group>> = gaps.map(Iterator::collect).collect();
        if let Some(fewest) = gaps.iter().map(Vec::len).min() {
            let mut words = Vec::new();
            let nearest = gaps.iter().filter(|gap| gap.len() == fewest).filter_map(|gap| gap.first());
            for (word, _) in nearest.flat_map(|group| &group.words) {
                words.extend((!words.contains(word)).then_some(*word));
            }
            let choice = if words.len() > 1 { "one of " } else { "" };
            return format!("needs {choice}`{}`", separated(words, "`, `"));
        }
        // What is not a type is the likelier mistake.
        let (types, others): (Vec<_>, Vec<_>) = modifiers.iter().enumerate().partition(|(_, it)| it.scalar().is_some());
        let misfit = others.into_iter().chain(types).find(|&(at, _)| {
            let rest = || modifiers.iter().enumerate().filter(|&(other, _)| other != at).map(|(_, modifier)| modifier);
            self.forms().any(|form| form.place(rest(), |_, _| {}).is_some())
        });
        match misfit {
            Some((_, misfit)) => format!("cannot have `{misfit}` with its other modifiers, or in that place"),
            None => "has modifiers that do not go together".to_owned(),
        }
    }
}
