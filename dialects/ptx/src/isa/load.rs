//! Reads the table, once it is first needed. `table/README.md` has its notation.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use isogloss_ir::define::Enumeration;

use super::form::Group;
use super::pattern::Pattern;
use super::{Architecture, Barrier, Facts, Form, Impact, Modifier, Need, UniformityRule, Version};
use crate::attributes::StateSpace;
use crate::types::Scalar;

const FILES: [&str; 9] = [
    include_str!("table/common.isa"),
    include_str!("table/arithmetic.isa"),
    include_str!("table/movement.isa"),
    include_str!("table/memory.isa"),
    include_str!("table/copies.isa"),
    include_str!("table/images.isa"),
    include_str!("table/threads.isa"),
    include_str!("table/matrices.isa"),
    include_str!("table/tensor_memory.isa"),
];

fn lines() -> impl Iterator<Item = &'static str> {
    FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The names and summaries of the opcodes: all that loading the dialect needs.
pub(super) struct Opcodes {
    pub(super) entries: Vec<(&'static str, &'static str)>,
    pub(super) numbers: FxHashMap<&'static str, usize>,
}

pub(super) static OPCODES: LazyLock<Opcodes> = LazyLock::new(|| {
    let entry = |line: &'static str| Some((line.strip_prefix("op ")?.split(' ').next()?, line.split_once(" -- ")?.1));
    let entries: Vec<_> = lines().filter_map(entry).collect();
    Opcodes { numbers: entries.iter().map(|&(name, _)| name).zip(0..).collect(), entries }
});

pub(super) struct Word {
    pub(super) name: String,
    pub(super) scalar: Option<Scalar>,
    pub(super) space: Option<StateSpace>,
    /// Which of the three kinds of words it is that keep their order: types, state spaces and layouts.
    pub(super) sequence: Option<usize>,
    pub(super) need: Option<Need>,
}

pub(super) struct Special {
    pub(super) name: String,
    pub(super) types: Vec<Scalar>,
    pub(super) facts: Facts,
}

#[derive(Default)]
pub(super) struct Table {
    pub(super) forms: Vec<Vec<Form>>,
    pub(super) words: Vec<Word>,
    pub(super) word_numbers: FxHashMap<String, Modifier>,
    pub(super) specials: Vec<Special>,
    pub(super) special_numbers: FxHashMap<String, usize>,
    pub(super) targets: FxHashMap<Architecture, Version>,
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut shorthands, mut opcode_facts) = (Table::default(), FxHashMap::default(), Facts::WORST);
    for line in lines() {
        let line = expand(line, &shorthands);
        let (keyword, rest) = line.split_once(' ').expect("a line has a keyword");
        let (name, facts) = rest.split_once(' ').unwrap_or((rest, ""));
        match keyword {
            "let" => _ = shorthands.insert(name.to_owned(), facts.trim_start_matches("= ").to_owned()),
            "target" => table.add_targets(name, facts),
            "word" => rest.split(' ').for_each(|word| table.add_need(word)),
            "special" => table.add_specials(name, facts),
            "op" => {
                opcode_facts = with_facts(Facts::WORST, facts.split("--").next().unwrap_or_default());
                table.forms.push(Vec::new());
            }
            _ => variants(rest).iter().for_each(|form| table.add_form(form, &opcode_facts)),
        }
    }
    table
});

/// Replaces each `$name`.
fn expand(line: &str, shorthands: &FxHashMap<String, String>) -> String {
    let mut pieces = line.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len()));
        text + &shorthands[name] + rest
    })
}

/// The lines that `a (b or c d) e` stands for.
fn variants(line: &str) -> Vec<String> {
    let Some((before, (inside, after))) = line.split_once('(').and_then(|(a, b)| Some((a, b.split_once(')')?))) else {
        return vec![line.to_owned()];
    };
    inside.split(" or ").flat_map(|choice| variants(&format!("{before}{choice}{after}"))).collect()
}

/// The words of `a|b{1..3}`.
pub(super) fn choices(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for choice in text.split_terminator('|') {
        let Some((before, (range, after))) = choice.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        else {
            words.push(choice.to_owned());
            continue;
        };
        let bounds: Vec<usize> = range.split("..").map(|bound| bound.parse().expect("a range has numbers")).collect();
        let numbers = (bounds[0]..=bounds[1]).step_by(bounds.get(2).copied().unwrap_or(1));
        words.extend(numbers.map(|number| format!("{before}{number}{after}")));
    }
    words
}

fn with_facts(mut facts: Facts, text: &str) -> Facts {
    for fact in text.split_whitespace() {
        match fact {
            "pure" => facts.impact = Impact::Pure,
            "reads" => facts.impact = Impact::Reads,
            "writes" => facts.impact = Impact::Writes,
            "by-operands" => facts.uniformity = UniformityRule::Operands,
            "by-memory" => facts.uniformity = UniformityRule::Memory,
            "uniform" => facts.uniformity = UniformityRule::Always,
            "varies" => facts.uniformity = UniformityRule::Never,
            "sync" => facts.barrier = Some(Barrier::Sync),
            "arrive" => facts.barrier = Some(Barrier::Arrive),
            "reduce" => facts.barrier = Some(Barrier::Reduce),
            "carries" => facts.reads_carry = true,
            "special" => facts.reads_special = true,
            "updates" => facts.updates = true,
            "may-update" => facts.may_update = true,
            "asynchronous" => facts.is_asynchronous = true,
            "per-block-memory" => facts.needs_block_memory = true,
            "short-address" => facts.takes_short_address = true,
            "ends" => facts.ends_thread = true,
            _ => match fact.split_once('@') {
                Some(("", need)) => facts.needs.push(Need::of(need)),
                Some(("until", need)) => facts.until = Some(Need::of(need)),
                _ => panic!("the ISA table has the unknown fact `{fact}`"),
            },
        }
    }
    facts
}

impl Table {
    /// Reads `word` or `word@need`.
    fn word(&mut self, text: &str) -> (Modifier, Option<Need>) {
        let (name, need) = text.split_once('@').map_or((text, None), |(name, need)| (name, Some(Need::of(need))));
        if let Some(&known) = self.word_numbers.get(name) {
            return (known, need);
        }
        let modifier = Modifier(self.words.len().try_into().expect("the ISA has few modifiers"));
        let scalar = Scalar::from_keyword(name);
        let space = name.split("::").next().and_then(StateSpace::from_keyword);
        let sequence = [scalar.is_some(), space.is_some(), matches!(name, "row" | "col")].iter().position(|&is| is);
        self.words.push(Word { name: name.to_owned(), scalar, space, sequence, need: None });
        self.word_numbers.insert(name.to_owned(), modifier);
        (modifier, need)
    }

    fn add_need(&mut self, text: &str) {
        let (modifier, need) = self.word(text);
        self.words[usize::from(modifier.0)].need = need;
    }

    fn add_targets(&mut self, numbers: &str, need: &str) {
        let version = Need::of(&need[1..]).version().expect("a target has a version");
        self.targets.extend(numbers.split('|').filter_map(Architecture::from_number).map(|target| (target, version)));
    }

    fn add_specials(&mut self, names: &str, rest: &str) {
        let (types, facts) = rest.split_once(' ').unwrap_or((rest, ""));
        let types: Vec<_> = types.split('|').filter_map(Scalar::from_keyword).collect();
        let facts = with_facts(Facts::WORST, facts);
        for name in choices(names) {
            let parts: &[&str] = if name.ends_with('*') { &["x", "y", "z", "w"] } else { &[""] };
            for name in parts.iter().map(|part| name.replace('*', part)) {
                self.special_numbers.insert(name.clone(), self.specials.len());
                self.specials.push(Special { name, types: types.clone(), facts: facts.clone() });
            }
        }
    }

    fn add_form(&mut self, text: &str, opcode_facts: &Facts) {
        let (text, facts) = text.split_once(" ; ").unwrap_or((text, ""));
        let (groups, operands) = text.split_once(" :").map_or((text, None), |(a, b)| (a, Some(b.trim())));
        let group = |text: &str| {
            let (words, mark) = text.split_once('?').map_or((text, None), |(words, mark)| (words, Some(mark)));
            Group {
                words: choices(words.trim_start_matches('.')).iter().map(|word| self.word(word)).collect(),
                is_optional: mark.is_some(),
                required_since: mark.and_then(|mark| Version::named(mark.strip_prefix('<')?)),
                is_in_name: text.starts_with('.'),
            }
        };
        let groups = groups.split_whitespace().map(group).collect();
        let forms = self.forms.last_mut().expect("a form follows its opcode");
        let operands = match operands {
            None => forms.last().expect("the first form has operands").operands.clone(),
            Some(text) => text.split_terminator(", ").map(Pattern::of).collect(),
        };
        let facts = with_facts(opcode_facts.clone(), facts);
        forms.push(Form { groups, operands, facts });
    }
}
