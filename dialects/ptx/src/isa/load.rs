//! Parses the ISA table. `table/README.md` has its notation.
//!
//! It is parsed lazily, in two stages. Registering the dialect needs only the names in [`OPCODES`], so a program that
//! never sees PTX does not pay for the rest. [`TABLE`] is built on first use, in one pass over the lines. The table is
//! part of the crate, so an error in it is a bug and panics.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use isogloss_ir::define::Enumeration;

use super::form::{Choice, Group};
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

/// The lines of all files, without comments and empty lines.
fn lines() -> impl Iterator<Item = &'static str> {
    FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The names and summaries of the opcodes: all that loading the dialect needs.
pub(super) struct Opcodes {
    pub(super) entries: Vec<OpcodeEntry>,
    /// The position of each name in `entries`.
    pub(super) numbers: FxHashMap<&'static str, usize>,
}

pub(super) struct OpcodeEntry {
    pub(super) name: &'static str,
    pub(super) summary: &'static str,
}

pub(super) static OPCODES: LazyLock<Opcodes> = LazyLock::new(|| {
    let mut opcodes = Opcodes { entries: Vec::new(), numbers: FxHashMap::default() };
    for line in lines().filter_map(|line| line.strip_prefix("op ")) {
        let (name, _) = line.split_once(' ').expect("an opcode has a summary");
        let (_, summary) = line.split_once(" -- ").expect("an opcode has a summary");
        opcodes.numbers.insert(name, opcodes.entries.len());
        opcodes.entries.push(OpcodeEntry { name, summary });
    }
    opcodes
});

/// The kinds of modifiers whose order among themselves matters.
#[derive(Clone, Copy)]
pub(super) enum Sequence {
    Types,
    Spaces,
    /// `.row` and `.col`.
    Layouts,
}

impl Sequence {
    pub(super) const COUNT: usize = 3;
}

/// What is known of a [`Modifier`], whichever instruction has it.
pub(super) struct Word {
    pub(super) name: String,
    pub(super) scalar: Option<Scalar>,
    pub(super) space: Option<StateSpace>,
    pub(super) sequence: Option<Sequence>,
    pub(super) need: Option<Need>,
}

/// What is known of a special register.
pub(super) struct Special {
    pub(super) name: String,
    pub(super) types: Vec<Scalar>,
    pub(super) facts: Facts,
}

#[derive(Default)]
pub(super) struct Table {
    /// The forms of each opcode, in the order of [`OPCODES`].
    pub(super) forms: Vec<Vec<Form>>,
    pub(super) words: Vec<Word>,
    pub(super) word_numbers: FxHashMap<String, Modifier>,
    pub(super) specials: Vec<Special>,
    pub(super) special_numbers: FxHashMap<String, usize>,
    /// The first version of PTX that has each architecture.
    pub(super) targets: FxHashMap<Architecture, Version>,
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let mut shorthands = FxHashMap::default();
    // The facts of the latest `op` line, which its forms inherit.
    let mut opcode_facts = Facts::WORST;
    for line in lines() {
        let line = expand(line, &shorthands);
        let (keyword, rest) = line.split_once(' ').expect("a line has a keyword");
        let (name, facts) = rest.split_once(' ').unwrap_or((rest, ""));
        match keyword {
            "let" => {
                shorthands.insert(name.to_owned(), facts.trim_start_matches("= ").to_owned());
            }
            "target" => table.add_targets(name, facts),
            "word" => {
                for word in rest.split(' ') {
                    table.add_need(word);
                }
            }
            "special" => table.add_specials(name, facts),
            "op" => {
                opcode_facts = with_facts(Facts::WORST, facts.split("--").next().unwrap_or_default());
                table.forms.push(Vec::new());
            }
            // An indented line is a form.
            _ => {
                for form in variants(rest) {
                    table.add_form(&form, &opcode_facts);
                }
            }
        }
    }
    table
});

/// Replaces each `$name` in `line` by the text of its `let`.
fn expand(line: &str, shorthands: &FxHashMap<String, String>) -> String {
    let mut pieces = line.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name_length = piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len());
        let (name, rest) = piece.split_at(name_length);
        text += &shorthands[name];
        text += rest;
    }
    text
}

/// Splits `text` at its first pair of brackets, into what is before, inside and after them.
fn split_brackets(text: &str, open: char, close: char) -> Option<[&str; 3]> {
    let (before, rest) = text.split_once(open)?;
    let (inside, after) = rest.split_once(close)?;
    Some([before, inside, after])
}

/// The lines that `a (b or c d) e` stands for.
fn variants(line: &str) -> Vec<String> {
    let Some([before, inside, after]) = split_brackets(line, '(', ')') else {
        return vec![line.to_owned()];
    };
    inside.split(" or ").flat_map(|choice| variants(&format!("{before}{choice}{after}"))).collect()
}

/// The words that `a|b{1..3}` stands for: `a`, `b1`, `b2` and `b3`.
pub(super) fn choices(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for choice in text.split_terminator('|') {
        let Some([before, range, after]) = split_brackets(choice, '{', '}') else {
            words.push(choice.to_owned());
            continue;
        };
        let bounds: Vec<usize> = range.split("..").map(|bound| bound.parse().expect("a range has numbers")).collect();
        let numbers = (bounds[0]..=bounds[1]).step_by(bounds.get(2).copied().unwrap_or(1));
        words.extend(numbers.map(|number| format!("{before}{number}{after}")));
    }
    words
}

/// `facts`, changed as the words of `text` say.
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
    /// Parses `word` or `word@need`. A word that is new becomes a modifier.
    fn choice(&mut self, text: &str) -> Choice {
        match text.split_once('@') {
            Some((name, need)) => Choice { modifier: self.intern(name), need: Some(Need::of(need)) },
            None => Choice { modifier: self.intern(text), need: None },
        }
    }

    fn intern(&mut self, name: &str) -> Modifier {
        if let Some(&known) = self.word_numbers.get(name) {
            return known;
        }
        let modifier = Modifier(self.words.len().try_into().expect("the ISA has few modifiers"));
        let scalar = Scalar::from_keyword(name);
        let space = name.split("::").next().and_then(StateSpace::from_keyword);
        let sequence = match name {
            _ if scalar.is_some() => Some(Sequence::Types),
            _ if space.is_some() => Some(Sequence::Spaces),
            "row" | "col" => Some(Sequence::Layouts),
            _ => None,
        };
        self.words.push(Word { name: name.to_owned(), scalar, space, sequence, need: None });
        self.word_numbers.insert(name.to_owned(), modifier);
        modifier
    }

    /// Adds one `word@need` of a `word` line.
    fn add_need(&mut self, text: &str) {
        let Choice { modifier, need } = self.choice(text);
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

    /// Parses a group such as `rn|rz?`, `.async` or `sync?<6.0`.
    fn group(&mut self, text: &str) -> Group {
        let (words, after_mark) = match text.split_once('?') {
            Some((words, after_mark)) => (words, Some(after_mark)),
            None => (text, None),
        };
        Group {
            choices: choices(words.trim_start_matches('.')).iter().map(|word| self.choice(word)).collect(),
            is_optional: after_mark.is_some(),
            required_since: after_mark.and_then(|text| Version::named(text.strip_prefix('<')?)),
            is_in_name: text.starts_with('.'),
        }
    }

    /// Adds the form `MODIFIERS : OPERANDS ; FACTS` to the latest opcode.
    fn add_form(&mut self, text: &str, opcode_facts: &Facts) {
        let (text, facts) = text.split_once(" ; ").unwrap_or((text, ""));
        let (groups, operands) = match text.split_once(" :") {
            Some((groups, operands)) => (groups, Some(operands.trim())),
            None => (text, None),
        };
        let groups = groups.split_whitespace().map(|group| self.group(group)).collect();
        let forms = self.forms.last_mut().expect("a form follows its opcode");
        let operands = match operands {
            None => forms.last().expect("the first form has operands").operands.clone(),
            Some(text) => text.split_terminator(", ").map(Pattern::of).collect(),
        };
        let facts = with_facts(opcode_facts.clone(), facts);
        forms.push(Form { groups, operands, facts });
    }
}
