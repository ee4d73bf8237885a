//! The reference page of a dialect, from its declarations.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::description::{Field, OpDescription, PropertyField};
use super::dialect::Entry;
use super::{Arity, RegionShape};
use crate::{OpName, Registry, separated};

impl Registry {
    /// The dialect's reference page, in Markdown.
    pub fn reference(&self) -> String {
        let mut page = String::new();
        self.write_reference(&mut page).expect("a string takes any write");
        page
    }

    fn write_reference(&self, page: &mut String) -> fmt::Result {
        writeln!(page, "# The `{}` dialect\n\n<!-- Generated from the dialect's declarations. -->", self.name)?;
        write_doc(page, self.doc)?;
        write_entries(page, "Types", &format!("!{}", self.name), &self.types)?;
        write_entries(page, "Attributes", &format!("#{}", self.name), &self.attributes)?;
        writeln!(page, "\n## Operations")?;
        self.ops().try_for_each(|op| write_op(page, op))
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
    entries.iter().try_for_each(|(mnemonic, entry)| {
        writeln!(page, "\n### `{prefix}.{mnemonic}`")?;
        write_doc(page, entry.doc)?;
        write_syntax(page, &format!("{prefix}.{mnemonic}"), &entry.syntax)
    })
}

fn write_op(page: &mut String, op: OpName) -> fmt::Result {
    let description = &op.0.description;
    writeln!(page, "\n### `{op}`")?;
    write_doc(page, description.doc)?;
    write_syntax(page, op.as_str(), description.syntax)?;
    let rows = field_rows(description);
    if !rows.is_empty() {
        writeln!(page, "\n| Field | Kind | Holds |\n|---|---|---|")?;
    }
    for (name, kind, holds) in rows {
        let doc = description.field_docs.iter().find(|(field, _)| *field == name);
        let holds = doc.map_or(holds.clone(), |(_, doc)| format!("{holds}. {}", doc.replace('\n', " ")));
        writeln!(page, "| `{name}` | {kind} | {} |", holds.replace('|', "\\|").replace('<', "\\<"))?;
    }
    let traits: Vec<_> = description.traits.iter().map(|(_, name)| name.as_str()).collect();
    let interfaces = description.interfaces.iter().map(|interface| interface.name.as_str()).collect();
    let terminator = description.implicit_terminator.iter().map(|name| name().as_str()).collect();
    let mut lines = String::new();
    for (title, names) in [("Traits", traits), ("Interfaces", interfaces), ("Implicit terminator", terminator)] {
        if !names.is_empty() {
            write!(lines, " {title}: `{}`.", names.join("`, `"))?;
        }
    }
    write_doc(page, lines.trim_start())
}

type Row = (&'static str, String, String);

fn field_rows(description: &OpDescription) -> Vec<Row> {
    fn rows<R>(fields: &[Field<R>], noun: &str, holds: fn(&R) -> String) -> impl Iterator<Item = Row> {
        fields.iter().map(move |field| {
            let kind = match field.arity {
                Arity::One => noun.to_owned(),
                Arity::Optional => format!("optional {noun}"),
                Arity::Many => format!("{noun}s"),
                Arity::Lists(_) => format!("lists of {noun}s"),
            };
            (field.name, kind, holds(&field.rule))
        })
    }
    let property = |property: &PropertyField| {
        let kind = match &property.default {
            Some(default) => format!("property, by default `{default}`"),
            None if property.required => "property".to_owned(),
            None => "optional property".to_owned(),
        };
        (property.name.as_str(), kind, (property.summary)())
    };
    let blocks = |shape: &RegionShape| match shape {
        RegionShape::AnyBlocks => "any number of blocks".to_owned(),
        RegionShape::AtMostOneBlock => "at most one block".to_owned(),
        RegionShape::OneBlock => "one block".to_owned(),
    };
    rows(&description.operands, "operand", |rule| (rule.summary)())
        .chain(description.properties.iter().map(property))
        .chain(rows(&description.results, "result", |rule| (rule.summary)()))
        .chain(rows(&description.successors, "successor", |()| "a block".to_owned()))
        .chain(rows(&description.regions, "region", blocks))
        .collect()
}
