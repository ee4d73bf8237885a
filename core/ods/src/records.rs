//! Reading the records of ODS: what the classes `Op`, `Attr`, `Trait` and `Pred` keep in which field.

use isogloss_ir::Identifier;
use isogloss_ir::define::Arity;
use isogloss_tablegen::Record;
use rustc_hash::FxHashSet;

use crate::cpp::plain_path;

/// The string in `field` without white space around it, unless that is empty or unset.
pub(crate) fn text<'r>(record: Record<'r>, field: &str) -> Option<&'r str> {
    record.string(field).map(str::trim).filter(|text| !text.is_empty())
}

pub(crate) fn is_set(record: Record<'_>, field: &str) -> bool {
    record.bit(field) == Some(true)
}

/// The defs in the list `field`.
pub(crate) fn defs<'r>(record: Record<'r>, field: &str) -> Vec<Record<'r>> {
    record.list(field).map_or_else(Vec::new, |list| list.defs().collect())
}

/// The namespace of the dialect that an op, type or attribute belongs to.
pub(crate) fn dialect_of(record: Record<'_>) -> Option<&str> {
    record.def("opDialect").or_else(|| record.def("dialect"))?.string("name")
}

/// The name of an op, type or attribute in the IR, with its dialect and without a sigil.
pub(crate) fn ir_name(record: Record<'_>) -> Option<String> {
    let mnemonic = text(record, "opName").or_else(|| text(record, "mnemonic"))?;
    Some(format!("{}.{mnemonic}", dialect_of(record)?))
}

/// The sigil of a `TypeDef` or `AttrDef`.
pub(crate) fn sigil(record: Record<'_>) -> char {
    if record.is_a("TypeDef") { '!' } else { '#' }
}

/// The name of the C++ class of an op: that of its def, without the prefix up to the first underscore.
pub(crate) fn op_class(op: Record<'_>) -> &str {
    op.name().split_once('_').map_or(op.name(), |(_, class)| class)
}

/// `name` in the C++ namespace of `record`, as a [plain path](plain_path).
pub(crate) fn in_namespace(record: Record<'_>, name: &str) -> String {
    plain_path(&format!("{}::{name}", record.string("cppNamespace").unwrap_or_default())).to_owned()
}

/// The attribute constraint under any `OptionalAttr`, `DefaultValuedAttr` and `ConfinedAttr`.
pub(crate) fn base_attribute(mut attribute: Record<'_>) -> Record<'_> {
    // A def can name only earlier defs, or else itself.
    while let Some(base) = attribute.def("baseAttr").filter(|base| base.id() < attribute.id()) {
        attribute = base;
    }
    attribute
}

/// The type constraint under any `Variadic` or `Optional`.
pub(crate) fn base_type(constraint: Record<'_>) -> Record<'_> {
    let is_wrapper = constraint.is_a("Variadic") || constraint.is_a("Optional");
    constraint.def("baseType").filter(|_| is_wrapper).unwrap_or(constraint)
}

/// What a constraint says of itself, or else its name.
pub(crate) fn summary(constraint: Record<'_>) -> &str {
    text(constraint, "summary").or_else(|| text(constraint, "cppClassName")).unwrap_or(constraint.name())
}

/// The summary and the description of `record` as Markdown.
pub(crate) fn documentation(record: Record<'_>) -> String {
    let description = record.string("description").unwrap_or_default();
    // The first line starts right after the `[{`, so it does not show how far the text is indented.
    let indents = description.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indent = indents.map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    let mut markdown = format!("{}\n\n", text(record, "summary").unwrap_or_default());
    for line in description.trim().lines() {
        let spaces = line.len() - line.trim_start_matches(' ').len();
        markdown.push_str(line[spaces.min(indent)..].trim_end());
        markdown.push('\n');
    }
    markdown.trim().to_owned()
}

/// The traits of an op, type or attribute, with the contents of each `TraitList` and the bases of each interface.
pub(crate) fn traits(record: Record<'_>) -> Vec<Record<'_>> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = defs(record, "traits");
    pending.reverse();
    while let Some(next) = pending.pop() {
        if !seen.insert(next.id()) {
            continue;
        }
        if next.is_a("TraitList") {
            pending.extend(defs(next, "traits").into_iter().rev());
        } else {
            pending.extend(defs(next, "baseInterfaces"));
            found.push(next);
        }
    }
    found
}

/// A native trait or an interface, by its C++ name.
#[derive(Clone, Copy)]
pub(crate) struct TraitName<'r> {
    /// The name without its namespace, such as `HasParent` or `SymbolOpInterface`.
    pub(crate) name: &'r str,
    /// What stands between its angle brackets.
    pub(crate) parameters: &'r str,
}

impl<'r> TraitName<'r> {
    pub(crate) fn of(record: Record<'r>) -> Option<Self> {
        let whole = text(record, "trait")?;
        let (name, parameters) = match whole.split_once('<') {
            Some((name, rest)) => (name, rest.rsplit_once('>').map_or(rest, |(inside, _)| inside)),
            None => (whole.strip_suffix("::Trait").unwrap_or(whole), ""),
        };
        Some(Self { name: crate::cpp::last_segment(name), parameters })
    }
}

/// One entry of an op's `arguments`, `results`, `regions` or `successors`.
#[derive(Clone)]
pub(crate) struct Variable<'r> {
    /// Its name. One that has none gets one from its position.
    pub(crate) name: String,
    pub(crate) is_named: bool,
    pub(crate) constraint: Record<'r>,
    /// The `Arg` or `Res` around the constraint, which holds documentation and effects.
    pub(crate) decorated: Option<Record<'r>>,
}

impl Variable<'_> {
    /// How many operands, results, regions or successors it stands for.
    pub(crate) fn arity(&self) -> Arity {
        let constraint = self.constraint;
        if let Some(lengths) = text(constraint, "segmentAttrName") {
            Arity::Lists(Identifier::new(lengths).as_str())
        } else if ["Variadic", "VariadicRegion", "VariadicSuccessor"].iter().any(|class| constraint.is_a(class)) {
            Arity::Many
        } else if constraint.is_a("Optional") {
            Arity::Optional
        } else {
            Arity::One
        }
    }

    pub(crate) fn documentation(&self) -> Option<&str> {
        text(self.decorated?, "summary")
    }
}

/// The entries of the dag `list` of `op`.
pub(crate) fn variables<'r>(op: Record<'r>, list: &str) -> Result<Vec<Variable<'r>>, String> {
    let mut variables = Vec::new();
    for (position, argument) in op.dag(list).into_iter().flat_map(|dag| dag.arguments()).enumerate() {
        let def = argument.value.as_def();
        let decorated = def.filter(|def| def.is_a("OpVariable"));
        let constraint = decorated.map_or(def, |decorated| decorated.def("constraint"));
        let Some(constraint) = constraint.filter(|it| it.is_a("Constraint") || it.is_a("Property")) else {
            return Err(format!("entry #{position} of its `{list}` is no constraint"));
        };
        let name = argument.name.map_or_else(|| format!("{}_{position}", list.trim_end_matches('s')), str::to_owned);
        variables.push(Variable { name, is_named: argument.name.is_some(), constraint, decorated });
    }
    Ok(variables)
}

/// The C++ condition of the `predicate` of a constraint or trait.
pub(crate) fn condition(constraint: Record<'_>) -> String {
    let Some(predicate) = constraint.def("predicate") else { return "true".to_owned() };
    let mut writer = ConditionWriter { text: String::new(), substitutions: Vec::new() };
    match writer.predicate(predicate, 0) {
        Some(()) => writer.text,
        None => "a_predicate_that_is_too_large".to_owned(),
    }
}

/// Joins the leaves of a tree of `Pred`s into one expression. Its methods return `None` past a limit: predicates can
/// share their children, so a short file can describe a huge expression.
struct ConditionWriter<'r> {
    text: String,
    /// The pattern and the replacement of each `SubstLeaves` around the current predicate, from the outermost.
    substitutions: Vec<(&'r str, &'r str)>,
}

impl<'r> ConditionWriter<'r> {
    const LENGTH_LIMIT: usize = 1 << 20;
    const DEPTH_LIMIT: usize = 100;

    fn leaf(&mut self, code: &str) -> Option<()> {
        let mut code = code.to_owned();
        for &(pattern, replacement) in self.substitutions.iter().rev() {
            let added = code.matches(pattern).count().saturating_mul(replacement.len());
            if added > Self::LENGTH_LIMIT {
                return None;
            }
            code = code.replace(pattern, replacement);
        }
        self.text.push_str(&code);
        Some(())
    }

    fn predicate(&mut self, predicate: Record<'r>, depth: usize) -> Option<()> {
        if depth > Self::DEPTH_LIMIT || self.text.len() > Self::LENGTH_LIMIT {
            return None;
        }
        if let Some(code) = predicate.string("predExpr") {
            return self.leaf(code);
        }
        let children = defs(predicate, "children");
        let string = |field| predicate.string(field).unwrap_or_default();
        match predicate.def("kind")?.name() {
            "PredCombinerAnd" => self.joined(&children, " && ", "true", depth),
            "PredCombinerOr" => self.joined(&children, " || ", "false", depth),
            "PredCombinerNot" => {
                self.text.push('!');
                self.joined(&children, " && ", "true", depth)
            }
            "PredCombinerSubstLeaves" => {
                self.substitutions.push((string("pattern"), string("replacement")));
                self.predicate(*children.first()?, depth + 1)?;
                self.substitutions.pop().map(drop)
            }
            _ => {
                self.leaf(string("prefix"))?;
                self.predicate(*children.first()?, depth + 1)?;
                self.leaf(string("suffix"))
            }
        }
    }

    fn joined(&mut self, children: &[Record<'r>], operator: &str, if_empty: &str, depth: usize) -> Option<()> {
        self.text.push('(');
        for (position, &child) in children.iter().enumerate() {
            self.text.push_str(if position > 0 { operator } else { "" });
            // A `Concat` is not in parentheses of its own.
            let needs_parentheses = child.string("predExpr").is_none() && !child.is_a("And") && !child.is_a("Or");
            self.text.push_str(if needs_parentheses { "(" } else { "" });
            self.predicate(child, depth + 1)?;
            self.text.push_str(if needs_parentheses { ")" } else { "" });
        }
        self.text.push_str(if children.is_empty() { if_empty } else { "" });
        self.text.push(')');
        Some(())
    }
}

/// An `assemblyFormat` without its white space, for the few questions that must be answered before it is compiled.
pub(crate) struct Format(String);

impl Format {
    pub(crate) fn new(text: &str) -> Self {
        // A space still ends a name.
        let mut compact = String::new();
        for word in text.split_whitespace() {
            if compact.ends_with(is_in_name) && word.starts_with(is_in_name) {
                compact.push(' ');
            }
            compact.push_str(word);
        }
        Self(compact)
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        self.0.contains(text)
    }

    pub(crate) fn starts_with(&self, text: &str) -> bool {
        self.0.trim_start_matches("``").starts_with(text)
    }

    /// The names of the custom directives that it calls, each once.
    pub(crate) fn directives(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for name in self.0.split("custom<").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Whether it has `$name` outside of the arguments of custom directives.
    pub(crate) fn spells_directly(&self, name: &str) -> bool {
        let mut pieces = self.0.split("custom<");
        let first = pieces.next().unwrap_or_default();
        let after_call = |piece: &'_ str| {
            let arguments = &piece[piece.find('(').unwrap_or(0)..];
            let length = crate::cpp::bracketed(arguments, '(', ')').map_or(0, str::len);
            has_variable(&arguments[length..], name)
        };
        has_variable(first, name) || pieces.any(after_call)
    }

    /// Whether a `:` may be the next text after `$name`.
    pub(crate) fn has_colon_after(&self, name: &str) -> bool {
        let mut uses = self.0.match_indices('$').filter_map(|(at, _)| self.0[at + 1..].strip_prefix(name));
        uses.any(may_start_with_colon)
    }

    /// Whether it spells the type of the operand or result `name`. `all` is `operands` or `results`.
    pub(crate) fn spells_type(&self, name: &str, all: &str) -> bool {
        let mut arguments = self.0.split("type(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        arguments.any(|list| has_variable(list, name) || list.split(',').any(|argument| argument == all))
    }
}

/// Whether the text that the rest of a [`Format`] prints may start with `:`.
fn may_start_with_colon(mut rest: &str) -> bool {
    const SILENT: [&str; 8] = ["attr-dict-with-keyword", "attr-dict", "prop-dict", "``", " ", "^", ")", "?"];
    loop {
        if let Some(after) = SILENT.iter().find_map(|silent| rest.strip_prefix(silent)) {
            rest = after;
        } else if rest.starts_with('(') && !rest.starts_with("(`:`") {
            // An optional group may be absent.
            let Some((_, after)) = rest.split_once(")?") else { return false };
            rest = after;
        } else {
            return rest.trim_start_matches('(').starts_with("`:`");
        }
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn has_variable(text: &str, name: &str) -> bool {
    text.split('$').skip(1).any(|rest| rest.strip_prefix(name).is_some_and(|after| !after.starts_with(is_in_name)))
}
