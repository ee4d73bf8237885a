//! Putting the attributes of a function, call or global where MLIR has them. [`passthrough`] says where that is.

use std::sync::OnceLock;

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Dictionary, Identifier, OpName, OpState, Text};

use crate::attributes::passthrough::{
    self, AttributeProperty, Entry, PROPERTIES, Spelling, argument_pair, argument_to_number, is_passthrough_keyword,
};
use crate::attributes::{
    AttributeGroup, FramePointer, MemoryEffects, QUOTED, TargetFeatures, UnwindTable, VScaleRange,
};

/// A list of attributes as it was read. Many ops share one, so it remembers what it becomes on each kind of op.
pub(super) struct Group {
    /// In the form of an [`AttributeGroup`].
    pub(super) entries: Dictionary,
    placed: [OnceLock<Vec<(Identifier, Attribute)>>; 4],
}

impl Group {
    pub(super) fn new(entries: Dictionary) -> Self {
        Self { entries, placed: Default::default() }
    }

    /// The properties and attributes that stand for it on an op called `name`.
    fn placed(&self, name: OpName) -> &[(Identifier, Attribute)] {
        // No other op has a property for any single attribute.
        let kind = ["llvm.func", "llvm.call", "llvm.mlir.global"].iter().position(|&known| name == known).unwrap_or(3);
        self.placed[kind].get_or_init(|| place(&self.entries, name))
    }

    /// Whether an op called `name` can hold all of it.
    pub(super) fn fits(&self, name: OpName) -> bool {
        name.property_slot("attrs").is_some() || self.placed(name).iter().all(|(place, _)| place.as_str() != "attrs")
    }

    pub(super) fn apply(&self, state: &mut OpState) {
        for (name, value) in self.placed(state.name()) {
            state.set_attribute(*name, value.clone());
        }
    }
}

fn place(entries: &Dictionary, op: OpName) -> Vec<(Identifier, Attribute)> {
    let mut placed = Dictionary::new();
    let mut passed_through = Vec::new();
    let mut others = Dictionary::new();
    let property_for = |key: &str, is_quoted: bool| {
        let fits = |row: &&AttributeProperty| row.key == key && row.spelling.is_quoted() == is_quoted;
        PROPERTIES.iter().find(fits).filter(|row| op.property_slot(row.property).is_some())
    };

    for (name, argument) in entries.iter().filter(|(name, _)| name.as_str() != QUOTED) {
        let keyword = name.as_str().trim_start_matches("llvm.");
        if let Some(row) = property_for(keyword, false)
            && let Some(value) = keyword_property(row.spelling, argument)
        {
            placed.insert(row.property, value);
        } else if let Some(entry) = keyword_entry(keyword, argument) {
            passed_through.push(entry);
        } else {
            others.insert(name, argument.clone());
        }
    }

    let mut ambiguous = Vec::new();
    for attribute in entries.get(QUOTED).and_then(Attribute::get).into_iter().flat_map(Array::iter) {
        let Entry { key, value } = Entry::of(attribute).expect("the reader has made this entry");
        let key = key.as_str().unwrap_or_default();
        if let Some(row) = property_for(key, true)
            && let Some(value) = quoted_property(row.spelling, value)
        {
            placed.insert(row.property, value);
        } else if is_passthrough_keyword(key) {
            // In a passthrough list, `"cold"` would be the keyword.
            ambiguous.push(attribute.clone());
        } else {
            passed_through.push(attribute.clone());
        }
    }

    if !ambiguous.is_empty() {
        others.insert(QUOTED, Attribute::new(Array::from_iter(ambiguous)));
    }
    if !others.is_empty() {
        placed.insert("attrs", Attribute::new(AttributeGroup::new(Attribute::new(others))));
    }
    if !passed_through.is_empty() {
        placed.insert(passthrough::passthrough_name(op), Attribute::new(Array::from_iter(passed_through)));
    }
    placed.iter().map(|(name, value)| (name, value.clone())).collect()
}

/// The value of the property for a keyword with `argument`, which is `unit` if it has none.
fn keyword_property(spelling: Spelling, argument: &Attribute) -> Option<Attribute> {
    let text = argument.as_text().and_then(Text::as_str);
    match spelling {
        Spelling::Memory => MemoryEffects::from_llvm_text(text?).map(Attribute::new),
        Spelling::UnwindTable if argument.is_unit() => Some(UnwindTable::Async.into()),
        Spelling::UnwindTable => {
            UnwindTable::from_keyword(text?).filter(|&kind| kind != UnwindTable::None).map(Into::into)
        }
        Spelling::VScaleRange => {
            let (least, greatest) = argument_pair(argument)?;
            Some(Attribute::new(VScaleRange::between(least, greatest.unwrap_or(least))))
        }
        _ => argument.is_unit().then_some(Attribute::UNIT),
    }
}

/// The entry of a passthrough list for `keyword` with `argument`.
fn keyword_entry(keyword: &str, argument: &Attribute) -> Option<Attribute> {
    if !is_passthrough_keyword(keyword) {
        return None;
    }
    if argument.is_unit() {
        return Some(keyword.into());
    }
    let number = argument_to_number(keyword, argument)?.to_string();
    Some(Attribute::new(Array::from_iter([keyword, number.as_str()])))
}

/// The value of the property for an attribute in quotes.
fn quoted_property(spelling: Spelling, value: Option<&Text>) -> Option<Attribute> {
    let Some(value) = value else { return (spelling == Spelling::QuotedFlag).then_some(Attribute::UNIT) };
    match spelling {
        Spelling::QuotedText => Some(value.clone().into()),
        Spelling::QuotedBool => value.as_str()?.parse::<bool>().ok().map(Into::into),
        Spelling::FramePointer => FramePointer::from_keyword(value.as_str()?).map(Into::into),
        Spelling::TargetFeatures => {
            let features = value.as_bytes().split(|&byte| byte == b',').map(Text::from).collect();
            Attribute::try_new(TargetFeatures::new(features)).ok()
        }
        _ => None,
    }
}
