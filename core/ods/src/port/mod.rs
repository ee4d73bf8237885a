//! Writing a dialect's records as Rust declarations.
//!
//! The output always compiles. Whatever a declaration cannot say is left out or made less strict, and a comment that
//! starts with `TODO(port)` says what belongs there. A syntax string is kept only if the compiler of the macros accepts
//! it for the ported fields.

mod names;
mod ops;
mod payloads;

use std::collections::BTreeSet;

use isogloss_tablegen::Record;
use rustc_hash::FxHashMap;

use crate::LoadError;
use crate::catalog::Catalog;
use crate::op::OpRecord;
use crate::records::{documentation, op_class};
use names::{Names, camel_case};

/// One item of the output, with the comments that go before it.
#[derive(Default)]
struct Item {
    notes: Vec<String>,
    code: String,
}

impl Item {
    /// Notes something that must be written by hand.
    fn todo(&mut self, what: impl AsRef<str>) {
        const LONGEST: usize = 400;
        // The text may come from the records, and must stay on the comment's line.
        let mut note = what.as_ref().split_whitespace().collect::<Vec<_>>().join(" ");
        if note.len() > LONGEST {
            note.truncate(note.floor_char_boundary(LONGEST));
            note.push_str(" ...");
        }
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.code.push_str(text.as_ref());
        self.code.push('\n');
    }

    /// Adds Markdown as a doc comment.
    fn document(&mut self, indent: &str, markdown: &str) {
        let mut is_in_fence = false;
        for line in markdown.split(['\n', '\r']) {
            let is_fence = line.trim_start().starts_with("```");
            // Rustdoc would run a block that names no language, or that is only indented, as a test.
            let line = if is_in_fence { line } else { line.trim_start() };
            let line = if is_fence && !is_in_fence && line == "```" { "```text" } else { line };
            is_in_fence ^= is_fence;
            self.line(format!("{indent}/// {line}").trim_end());
        }
    }

    /// Adds `#[name(options)]`, on one line if that is short enough.
    fn attribute(&mut self, name: &str, options: &[String]) {
        const WIDTH: usize = 116;
        let short = format!("#[{name}({})]", options.join(", "));
        self.line(if short.len() <= WIDTH { short } else { format!("#[{name}(\n    {}\n)]", options.join(",\n    ")) });
    }
}

/// The state of porting one dialect.
struct Porter<'r> {
    catalog: &'r Catalog<'r>,
    names: Names,
    /// The Rust type for each record of an enumeration, type, attribute or constraint that has been declared.
    declared: FxHashMap<Record<'r>, String>,
    /// The Rust type of each op, by the op's name.
    ops: FxHashMap<String, String>,
    /// The names that the output imports from `isogloss`.
    imports: BTreeSet<&'static str>,
    /// The options of `#[dialect]`, such as `types`, each with what it lists.
    lists: Vec<(&'static str, Vec<String>)>,
    items: Vec<Item>,
}

impl Porter<'_> {
    /// `path`, which starts with a name that `isogloss` exports and that the output then imports.
    fn import(&mut self, path: &'static str) -> String {
        self.imports.insert(path.split("::").next().unwrap_or(path));
        path.to_owned()
    }

    fn list(&mut self, option: &str, name: &str) {
        for (_, names) in self.lists.iter_mut().filter(|(known, _)| *known == option) {
            names.push(name.to_owned());
        }
    }
}

/// The source of a module that declares the dialect of `catalog`.
pub(crate) fn write_dialect<'r>(catalog: &'r Catalog<'r>) -> Result<String, LoadError> {
    let mut porter = Porter {
        catalog,
        names: Names::default(),
        declared: FxHashMap::default(),
        ops: FxHashMap::default(),
        imports: BTreeSet::new(),
        lists: ["ops", "types", "attributes", "enums"].map(|option| (option, Vec::new())).into(),
        items: Vec::new(),
    };
    let dialect_name = porter.names.fresh(&format!("{}Dialect", camel_case(catalog.name)));
    let ops: Vec<OpRecord<'r>> = catalog.ops.iter().map(|&record| OpRecord::new(record)).collect::<Result<_, _>>()?;
    for op in &ops {
        let class = camel_case(op_class(op.record));
        let name = porter.names.fresh(&format!("{}Op", class.strip_suffix("Op").unwrap_or(&class)));
        porter.ops.insert(op.name.clone(), name);
    }
    porter.declare_payloads();
    for op in &ops {
        porter.declare_op(op);
    }

    let mut head = Item::default();
    head.document("", &documentation_or(catalog.dialect, catalog.name));
    let mut options = vec![format!("{:?}", catalog.name)];
    for (option, names) in porter.lists.iter().filter(|(_, names)| !names.is_empty()) {
        let lines: Vec<String> = names.chunks(4).map(|names| names.join(", ")).collect();
        options.push(format!("{option}({})", lines.join(",\n        ")));
    }
    head.attribute(&porter.import("dialect"), &options);
    head.line(format!("pub struct {dialect_name};"));

    let mut source = format!("//! The dialect {:?}, ported from TableGen.\n\n", catalog.name);
    for names in Vec::from_iter(porter.imports).chunks(8) {
        source.push_str(&format!("use isogloss::{{{}}};\n", names.join(", ")));
    }
    for item in [head].iter().chain(&porter.items) {
        source.push('\n');
        for note in &item.notes {
            source.push_str(&format!("// TODO(port): {note}\n"));
        }
        source.push_str(&item.code);
    }
    Ok(source)
}

/// The documentation of `record`, or else its `name`.
fn documentation_or(record: Record<'_>, name: &str) -> String {
    Some(documentation(record)).filter(|text| !text.is_empty()).unwrap_or_else(|| format!("`{name}`"))
}

/// An `assemblyFormat` on one line.
fn one_line(format: &str) -> String {
    // A line break between backquotes is a literal.
    format.replace("`\n`", "`\\n`").split_whitespace().collect::<Vec<_>>().join(" ")
}
