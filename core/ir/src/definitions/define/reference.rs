//! The reference page of a dialect, from its declarations.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::dialect::Entry;
use super::{Arity, FieldInfo, FieldKind, RegionShape, Trait};
use crate::definitions::{OpName, Registry};
use crate::support::separated;

impl Registry {
    /// The dialect's reference page, in Markdown.
    pub fn reference(&self) -> String {
        let mut page = String::new();
        self.write_reference(&mut page).expect("a string takes any write");
        page
    }

    /// The name of each type and attribute of the dialect, such as `!llvm.ptr`, with its section of the
    /// [reference page](Self::reference).
    pub fn payload_references(&self) -> Vec<(String, String)> {
        fn section<T>(name: String, entry: &Entry<T>) -> (String, String) {
            let mut page = String::new();
            write_entry(&mut page, &name, entry).expect("a string takes any write");
            (name, page)
        }
        let types = self.types.iter().map(|(name, entry)| section(format!("!{}.{name}", self.name), entry));
        let attributes = self.attributes.iter().map(|(name, entry)| section(format!("#{}.{name}", self.name), entry));
        types.chain(attributes).collect()
    }

    fn write_reference(&self, page: &mut String) -> fmt::Result {
        writeln!(page, "# The `{}` dialect\n\n<!-- Generated from the dialect's declarations. -->", self.name)?;
        write_doc(page, &self.doc)?;
        write_entries(page, "Types", &format!("!{}", self.name), &self.types)?;
        write_entries(page, "Attributes", &format!("#{}", self.name), &self.attributes)?;
        writeln!(page, "\n## Operations")?;
        self.ops().try_for_each(|op| write_op(page, op))
    }
}

impl OpName {
    /// The op's section of its dialect's [reference page](Registry::reference), in Markdown.
    pub fn reference(self) -> String {
        let mut page = String::new();
        write_op(&mut page, self).expect("a string takes any write");
        page
    }
}

fn write_doc(page: &mut String, doc: &str) -> fmt::Result {
    if doc.is_empty() { Ok(()) } else { writeln!(page, "\n{doc}") }
}

fn write_syntax(page: &mut String, name: &str, syntax: &str) -> fmt::Result {
    if syntax.is_empty() {
        return Ok(());
    }
    writeln!(page, "\n```text\n`{name}` {}\n```", separated(syntax.split_whitespace(), " "))
}

fn write_entries<T>(page: &mut String, title: &str, prefix: &str, entries: &BTreeMap<&str, Entry<T>>) -> fmt::Result {
    if !entries.is_empty() {
        writeln!(page, "\n## {title}")?;
    }
    entries.iter().try_for_each(|(mnemonic, entry)| write_entry(page, &format!("{prefix}.{mnemonic}"), entry))
}

fn write_entry<T>(page: &mut String, name: &str, entry: &Entry<T>) -> fmt::Result {
    writeln!(page, "\n### `{name}`")?;
    write_doc(page, entry.doc)?;
    write_syntax(page, name, &entry.syntax)
}

fn write_op(page: &mut String, op: OpName) -> fmt::Result {
    let description = op.description();
    writeln!(page, "\n### `{op}`")?;
    write_doc(page, description.documentation())?;
    write_syntax(page, op.as_str(), description.syntax_text())?;
    let mut fields: Vec<FieldInfo<'_>> = description.fields().collect();
    fields.sort_by_key(|field| match field.kind() {
        FieldKind::Operand(_) => 0,
        FieldKind::Property { .. } => 1,
        FieldKind::Result(_) => 2,
        FieldKind::Successor => 3,
        FieldKind::Region(_) => 4,
    });
    if !fields.is_empty() {
        writeln!(page, "\n| Field | Kind | Holds |\n|---|---|---|")?;
    }
    for field in fields {
        let mut holds = holds(field.kind());
        if !field.documentation().is_empty() {
            write!(holds, ". {}", field.documentation().replace('\n', " "))?;
        }
        writeln!(page, "| `{}` | {} | {} |", field.name(), kind(field), holds.replace('|', "\\|").replace('<', "\\<"))?;
    }
    let traits: Vec<&str> = description.traits().map(Trait::name).collect();
    let interfaces = description.interface_names().collect();
    let terminator = description.implicit_terminator.iter().map(|name| name().as_str()).collect();
    let mut lines = String::new();
    for (title, names) in [("Traits", traits), ("Interfaces", interfaces), ("Implicit terminator", terminator)] {
        if !names.is_empty() {
            write!(lines, " {title}: `{}`.", names.join("`, `"))?;
        }
    }
    write_doc(page, lines.trim_start())
}

fn kind(field: FieldInfo<'_>) -> String {
    let noun = match field.kind() {
        FieldKind::Property { default: Some(default), .. } => return format!("property, by default `{default}`"),
        FieldKind::Property { .. } => "property",
        FieldKind::Operand(_) => "operand",
        FieldKind::Result(_) => "result",
        FieldKind::Successor => "successor",
        FieldKind::Region(_) => "region",
    };
    match field.arity() {
        Arity::One => noun.to_owned(),
        Arity::Optional => format!("optional {noun}"),
        Arity::Many => format!("{noun}s"),
        Arity::Lists(_) => format!("lists of {noun}s"),
    }
}

fn holds(kind: FieldKind<'_>) -> String {
    match kind {
        FieldKind::Operand(types) | FieldKind::Result(types) => types.summary(),
        FieldKind::Property { values, .. } => values.summary(),
        FieldKind::Successor => "a block".to_owned(),
        FieldKind::Region(RegionShape::AnyBlocks) => "any number of blocks".to_owned(),
        FieldKind::Region(RegionShape::AtMostOneBlock) => "at most one block".to_owned(),
        FieldKind::Region(RegionShape::OneBlock) => "one block".to_owned(),
    }
}
