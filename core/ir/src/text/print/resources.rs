//! The names of resources, and the `{-# ... #-}` section that holds their data at the end of a file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use crate::values::Text;
use crate::values::attributes::{Resource, ResourceEntry, ResourceOwner, ResourceValue};

/// The resources that a file refers to, each with a name that is unique in the file.
#[derive(Default)]
pub(super) struct ResourceTable {
    /// In the order of their first use.
    entries: Vec<NamedResource>,
    /// The position of each resource in `entries`.
    positions: FxHashMap<Resource, usize>,
    taken_names: FxHashSet<Text>,
}

struct NamedResource {
    name: Text,
    resource: Resource,
}

impl ResourceTable {
    /// Adds `resource` if it is new, and returns its name in this file. That is its own name, with a suffix such as
    /// `_1` if another resource already has it.
    pub(super) fn add(&mut self, resource: &Resource) -> Text {
        if let Some(&position) = self.positions.get(resource) {
            return self.entries[position].name.clone();
        }
        let mut name = resource.name().clone();
        let mut suffix = 0usize;
        while !self.taken_names.insert(name.clone()) {
            suffix += 1;
            name = [resource.name().as_bytes(), format!("_{suffix}").as_bytes()].concat().into();
        }
        self.positions.insert(resource.clone(), self.entries.len());
        self.entries.push(NamedResource { name: name.clone(), resource: resource.clone() });
        name
    }

    pub(super) fn named(&self) -> Vec<(Text, Resource)> {
        self.entries.iter().map(|entry| (entry.name.clone(), entry.resource.clone())).collect()
    }
}

/// One entry of the resource section, which is printed as `section: { group: { key: value } }`.
struct Row {
    section: &'static str,
    group: String,
    key: String,
    value: String,
}

impl Printer<'_> {
    /// Makes sure that `resource` is in the resource section, without printing its name.
    pub(crate) fn keep_resource(&mut self, resource: &Resource) {
        self.file.resources().add(resource);
    }

    /// Prints the name of `resource`, and makes sure that it is in the resource section.
    pub(crate) fn resource_name(&mut self, resource: &Resource) -> &mut Self {
        let name = self.file.resources().add(resource);
        self.identifier_or_string(name)
    }

    /// Prints the data of the resources that were referred to, and `others`, which no attribute owns.
    pub(super) fn resource_section<'e>(&mut self, others: impl Iterator<Item = &'e ResourceEntry>) {
        let referenced = std::mem::take(&mut self.file.resources().entries);
        let mut rows = Vec::new();
        for NamedResource { name, resource } in &referenced {
            if let Some(blob) = resource.blob() {
                let value = Printer::render(|p| blob.print(p));
                rows.push(Row { section: "dialect_resources", group: "builtin".into(), key: key_text(name), value });
            }
        }
        rows.extend(others.map(row_of_entry));
        if rows.is_empty() {
            return;
        }
        // The sort is stable, so the rows of a section keep their order.
        rows.sort_by_key(|row| row.section);

        self.newline().text("{-#");
        self.indented_list(rows.chunk_by(|a, b| a.section == b.section), |p, section| {
            p.text(section[0].section).text(": {");
            p.indented_list(section.chunk_by(|a, b| a.group == b.group), |p, group| {
                p.text(&group[0].group).text(": {");
                p.indented_list(group.iter(), |p, row| p.text(&row.key).text(": ").text(&row.value)).text("}")
            });
            p.text("}")
        });
        self.text("#-}").end_line();
    }

    /// Prints each of `items` on an indented line, with commas between them, and then starts the line for a closing
    /// bracket.
    fn indented_list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        mut print: impl for<'p> FnMut(&'p mut Self, T) -> &'p mut Self,
    ) -> &mut Self {
        self.indented(|p| {
            for (position, item) in items.enumerate() {
                if position > 0 {
                    p.text(",");
                }
                print(p.newline(), item);
            }
        });
        self.newline()
    }
}

fn row_of_entry(entry: &ResourceEntry) -> Row {
    let (section, group) = match entry.owner() {
        ResourceOwner::Dialect(group) => ("dialect_resources", group),
        ResourceOwner::External(group) => ("external_resources", group),
    };
    let value = Printer::render(|p| {
        match entry.value() {
            ResourceValue::Bool(flag) => p.print(*flag),
            ResourceValue::Text(text) => p.string(text),
        };
    });
    Row { section, group: key_text(group), key: key_text(entry.key()), value }
}

/// `name` as a key: bare if possible, and otherwise in quotes.
fn key_text(name: &Text) -> String {
    Printer::render(|p| _ = p.identifier_or_string(name))
}
