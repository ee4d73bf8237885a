//! The attributes of the dialect. Most are lists of entries, each with a type or a string as its key.

use isogloss_ir::define::Parameter;
use isogloss_ir::{Attribute, Invalid, NewParts, Parsed, Parser, Part, Printer, attr_def};
use rustc_hash::FxHashSet;

/// One fact: `#dlti.dl_entry<i64, dense<64> : vector<2xi64>>`. In a list it is written `key = value`.
#[attr_def("dlti.dl_entry", verify = verify_entry)]
pub struct Entry {
    /// A type or a string.
    key: Attribute,
    value: Attribute,
}

fn verify_entry(entry: &Entry) -> Result<(), Invalid> {
    let key = &entry.key;
    Invalid::unless(key.as_type().is_some() || key.as_text().is_some(), || {
        format!("the key {key} is no type or string")
    })
}

/// A list of entries: `index = 32 : i64, "dlti.endianness" = "little"`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entries(Vec<Entry>);

impl Entries {
    /// The entries, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Entry> + Clone {
        self.0.iter()
    }

    /// The value for `key`, which is a type or a string.
    pub fn get(&self, key: impl Into<Attribute>) -> Option<&Attribute> {
        let key = key.into();
        self.iter().find(|entry| entry.key == key).map(Entry::value)
    }

    fn verify(&self) -> Result<(), Invalid> {
        let mut seen = FxHashSet::default();
        for entry in self.iter() {
            verify_entry(entry)?;
            Invalid::unless(entry.key.as_text().is_none_or(|key| !key.is_empty()), || "a key cannot be empty")?;
            Invalid::unless(seen.insert(&entry.key), || format!("the key {} is given twice", entry.key))?;
        }
        Ok(())
    }

    /// Checks a list that must have entries, and only such with strings as keys.
    fn verify_named(&self) -> Result<(), Invalid> {
        Invalid::unless(!self.0.is_empty(), || "this list needs at least one entry")?;
        Invalid::unless(self.iter().all(|entry| entry.key.as_text().is_some()), || "each key here must be a string")?;
        self.verify()
    }
}

impl FromIterator<Entry> for Entries {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

fn parse_entry(p: &mut Parser<'_>) -> Parsed<Entry> {
    let key = if p.is_at("\"") {
        p.string()?.into()
    } else if p.is_at("#") {
        let start = p.offset();
        return p.attribute()?.get().cloned().ok_or_else(|| p.error_at(start, "expected a `#dlti.dl_entry`"));
    } else {
        p.ty()?.into()
    };
    p.expect("=")?;
    Ok(Entry { key, value: p.attribute()? })
}

impl Parameter for Entries {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        if p.is_at(">") { Ok(Self::default()) } else { p.separated(parse_entry).map(Self) }
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.list_with(self.iter(), |p, entry| p.print(&entry.key).text(" = ").print(&entry.value));
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        for entry in self.iter() {
            visit(Part::Attribute(&entry.key));
            visit(Part::Attribute(&entry.value));
        }
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        for entry in &mut self.0 {
            new.attribute(&mut entry.key);
            new.attribute(&mut entry.value);
        }
    }
}

/// A data layout. The key of an entry is a type, or a string such as `"dlti.endianness"`. All numbers count bits.
///
/// | Key | Value |
/// |---|---|
/// | `index` | Its width |
/// | An integer or a float | Its alignment, and perhaps the preferred one: `dense<[32, 64]> : vector<2xi64>` |
/// | `!llvm.ptr<N>` | Its width, its alignment, the preferred one, and perhaps the width of offsets |
/// | `!llvm.struct<()>` | The least alignment of structs, and perhaps the preferred one |
#[attr_def("dlti.dl_spec", verify = |spec: &DataLayoutSpec| spec.entries.verify())]
pub struct DataLayoutSpec {
    entries: Entries,
}

/// Any facts, by their keys.
#[attr_def("dlti.map", verify = |map: &Map| map.entries.verify())]
pub struct Map {
    entries: Entries,
}

/// The facts about one device, such as the sizes of its caches. Each key is a string.
#[attr_def("dlti.target_device_spec", verify = |spec: &DeviceSpec| spec.entries.verify_named())]
pub struct DeviceSpec {
    entries: Entries,
}

/// The devices of a system: a `#dlti.target_device_spec` for the name of each.
#[attr_def("dlti.target_system_spec", verify = verify_system)]
pub struct SystemSpec {
    entries: Entries,
}

fn verify_system(system: &SystemSpec) -> Result<(), Invalid> {
    for entry in system.entries.iter() {
        Invalid::unless(entry.value.is::<DeviceSpec>(), || {
            format!("{} needs a `#dlti.target_device_spec`", entry.key)
        })?;
    }
    system.entries.verify_named()
}

/// The alignment of pointers to functions, in bits.
#[attr_def(
    "dlti.function_pointer_alignment",
    syntax = "`<` $alignment `,` `function_dependent` `=` $function_dependent `>`"
)]
pub struct FunctionPointerAlignment {
    alignment: u64,
    /// Whether a pointer is also a multiple of the alignment that its function states.
    function_dependent: bool,
}
