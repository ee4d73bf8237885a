//! Attributes of MLIR that this dialect only carries as text, but that mean something in LLVM IR.

use std::hash::{Hash, Hasher};

use isogloss_ir::attributes::{Array, OpaqueAttribute};
use isogloss_ir::{Attribute, Op};

use super::Writer;
use crate::attributes::Metadata;

/// The starts of the names of discardable attributes from which MLIR makes LLVM IR, and this writer does not.
const TRANSLATED_BY_MLIR: [&str; 5] = ["nvvm.", "rocdl.", "xevm.", "omp.", "acc."];

/// The attributes of a module that become named metadata, each with the name of that.
const MODULE_METADATA: [(&str, &str); 3] = [
    ("llvm.ident", "llvm.ident"),
    ("llvm.commandline", "llvm.commandline"),
    ("llvm.dependent_libraries", "llvm.dependent-libraries"),
];

/// The kinds of memory in an `#llvm.memory_effects` besides `other`, each with its name in LLVM IR.
const MEMORY_KINDS: [(&str, &str); 5] = [
    ("argMem", "argmem"),
    ("inaccessibleMem", "inaccessiblemem"),
    ("errnoMem", "errnomem"),
    ("targetMem0", "target_mem0"),
    ("targetMem1", "target_mem1"),
];

/// A piece of the text of a carried attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fragment<'a> {
    attribute: &'a OpaqueAttribute,
    start: usize,
    end: usize,
}

/// Hashes only its own text, and not the whole attribute for each of its pieces.
impl Hash for Fragment<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text().hash(state);
    }
}

impl<'a> Fragment<'a> {
    /// All that follows the `#llvm.` of `attribute`.
    pub(super) fn of(attribute: &'a Attribute) -> Option<Self> {
        let attribute = attribute.get::<OpaqueAttribute>().filter(|carried| carried.dialect().as_str() == "llvm")?;
        Some(Self { attribute, start: 0, end: attribute.text().len() })
    }

    pub(super) fn text(self) -> &'a str {
        &self.attribute.text()[self.start..self.end]
    }

    /// The part between two offsets of its text, without white space around it and comments before it.
    fn part(self, from: usize, to: usize) -> Self {
        let mut text = self.text()[from..to].trim_start();
        while text.starts_with("//") {
            text = text.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
        let start = self.start + to - text.len();
        Self { start, end: start + text.trim_end().len(), ..self }
    }

    /// What it stands for, if it is an alias.
    fn alias(self) -> Option<&'a Attribute> {
        self.text().starts_with('#').then(|| self.attribute.alias_at(self.start))?
    }

    /// The attribute that it stands for if it is an alias, and otherwise itself.
    pub(super) fn resolved(self) -> Option<Self> {
        self.alias().map_or(Some(self), Self::of)
    }

    /// Its text up to a type or a comment.
    fn word(self) -> &'a str {
        self.text().split([':', '/']).next().unwrap_or_default().trim_end()
    }

    pub(super) fn as_integer(self) -> Option<i64> {
        match (self.alias(), self.word().strip_prefix("0x")) {
            (Some(value), _) => value.as_i64(),
            (None, Some(digits)) => i64::from_str_radix(digits, 16).ok(),
            (None, None) => self.word().parse().ok(),
        }
    }

    /// The parameters, if it is an `#llvm.MNEMONIC<..>`, an alias of one, or just the brackets of one.
    fn parameters(self, mnemonic: &str) -> Option<Vec<Self>> {
        let whole = self.resolved()?;
        let text = whole.text();
        let open = text.find('<')?;
        let name = text[..open].trim_end().trim_start_matches("#llvm.");
        if !name.is_empty() && name != mnemonic {
            return None;
        }
        let (mut parameters, mut start, mut depth) = (Vec::new(), open + 1, 0usize);
        let mut bytes = text.bytes().enumerate().skip(start);
        loop {
            match bytes.next()? {
                (at, b'/') if text[at..].starts_with("//") => _ = bytes.find(|&(_, byte)| byte == b'\n'),
                (_, b'"') => loop {
                    match bytes.next()?.1 {
                        b'"' => break,
                        b'\\' => _ = bytes.next(),
                        _ => {}
                    }
                },
                (_, b'<' | b'(' | b'[' | b'{') => depth += 1,
                (at, sign @ (b',' | b'>')) if depth == 0 => {
                    parameters.extend(Some(whole.part(start, at)).filter(|parameter| !parameter.text().is_empty()));
                    if sign == b'>' {
                        return Some(parameters);
                    }
                    start = at + 1;
                }
                (_, b'>' | b')' | b']' | b'}') => depth = depth.checked_sub(1)?,
                _ => {}
            }
        }
    }

    /// The [parameters](Self::parameters), where each is `name = value`.
    pub(super) fn fields(self, mnemonic: &str) -> Option<Vec<(&'a str, Self)>> {
        let field = |parameter: Self| {
            let (text, equals) = (parameter.text(), parameter.text().find('=')?);
            Some((text[..equals].trim_end(), parameter.part(equals + 1, text.len())))
        };
        self.parameters(mnemonic)?.into_iter().map(field).collect()
    }
}

/// What stands in the parentheses of the `memory` attribute for an `#llvm.memory_effects`.
fn memory_argument(effects: &Attribute) -> Option<String> {
    let fields = Fragment::of(effects)?.fields("memory_effects")?;
    let is_access = |word: &str| matches!(word, "none" | "read" | "write" | "readwrite");
    if !fields.iter().all(|(_, access)| is_access(access.word())) {
        return None;
    }
    let other = fields.iter().find(|(name, _)| *name == "other")?.1.word();
    let mut argument = other.to_owned();
    for (name, access) in fields.into_iter().filter(|(name, _)| *name != "other") {
        let (_, kind) = MEMORY_KINDS.iter().find(|(known, _)| *known == name)?;
        // Older versions of LLVM lack some kinds, so none is named without need.
        if access.word() != other {
            argument += &format!(", {kind}: {}", access.word());
        }
    }
    Some(argument)
}

/// What stands in the parentheses of the `range` attribute for an `#llvm.constant_range`.
fn range_argument(range: &Attribute) -> Option<String> {
    let [ty, lower, upper] = Fragment::of(range)?.parameters("constant_range")?[..] else { return None };
    let width: u32 = ty.word().strip_prefix('i')?.parse().ok()?;
    Some(format!("i{width} {}, {}", lower.as_integer()?, upper.as_integer()?))
}

impl<'a> Writer<'a> {
    /// Reports the discardable attribute `name` if to leave it out would change what the module means.
    pub(super) fn refuse_if_translated(&mut self, name: &str) {
        if TRANSLATED_BY_MLIR.iter().any(|start| name.starts_with(start)) {
            self.fail(format_args!("has the attribute `{name}`, which cannot be written as LLVM IR"));
        }
    }

    pub(super) fn memory_effects(&mut self, effects: &Attribute) -> &mut Self {
        match memory_argument(effects) {
            Some(argument) => self.text(" memory(").text(&argument).text(")"),
            None => self.unwritable("memory_effects", effects),
        }
    }

    /// Writes what follows the keyword `range`.
    pub(super) fn constant_range(&mut self, range: &Attribute) -> &mut Self {
        match range_argument(range) {
            Some(argument) => self.text("(").text(&argument).text(")"),
            None => self.unwritable("llvm.range", range),
        }
    }

    /// Writes the attributes of `module` that are named metadata in LLVM IR: a node for each string.
    pub(super) fn module_metadata(&mut self, module: Op<'a>) {
        self.enter(module);
        for (attribute, name) in MODULE_METADATA {
            let Some(value) = module.attribute(attribute) else { continue };
            let entries = value.get::<Array>().map_or_else(|| vec![value], |list| list.iter().collect());
            for entry in entries {
                let Some(text) = entry.as_text() else {
                    self.unwritable(attribute, value);
                    return;
                };
                let node = self.metadata.tuple([Metadata::String(text.clone())]);
                self.named_metadata(name, &[node]);
            }
        }
    }
}
