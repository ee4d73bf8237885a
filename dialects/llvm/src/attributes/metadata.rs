//! Metadata. It is cyclic, so a node refers to another by its id in the module's table of `llvm.metadata` ops.

use isogloss_ir::define::Parameter;
use isogloss_ir::{Attribute, Identifier, Invalid, Parsed, Parser, Part, Printer, Text, attr_def};

use super::TypedValue;

/// One piece of metadata.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metadata {
    /// `!7`: the node with this id.
    Id(u32),
    /// `!"text"`: a string that is metadata itself.
    String(Text),
    /// `"text"`: a string in a field that can hold nothing else.
    Quoted(Text),
    /// A number that fits 64 bits.
    Integer(i64),
    /// A keyword or a larger number, or several that `|` joins: `null`, `DIFlagArtificial | DIFlagPrototyped`.
    Words(Text),
    /// `<i32 = 7>`: a constant.
    Constant(TypedValue),
    /// `%0`: the operand at this position of the op that holds it.
    Operand(u32),
    /// `^0`: the value that the function's `llvm.dbg_tag` with this number names.
    Tagged(u32),
    /// A [`Node`] in place.
    Node(Attribute),
}

/// A piece of metadata in a [`Node`], perhaps with a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    name: Option<Identifier>,
    value: Metadata,
}

impl Field {
    /// A field.
    pub fn new(name: Option<Identifier>, value: Metadata) -> Self {
        Self { name, value }
    }

    /// The name.
    pub fn name(&self) -> Option<Identifier> {
        self.name
    }

    /// The value.
    pub fn value(&self) -> &Metadata {
        &self.value
    }
}

/// A node of metadata: a tuple, `#llvm.md<(!"name", !4, <i64 = 0>)>`, or one of a kind,
/// `#llvm.md<distinct DILocation(line: 3, scope: !5)>`.
#[attr_def("llvm.md", parse = parse_node, print = print_node, verify = verify_node)]
pub struct Node {
    /// Whether it differs from every other node, even one with the same fields.
    is_distinct: bool,
    /// `None` for a tuple.
    kind: Option<Identifier>,
    fields: Vec<Field>,
}

impl Node {
    /// A tuple that is not distinct.
    ///
    /// ```
    /// use isogloss_llvm::attributes::{Field, Metadata, Node};
    ///
    /// let attached = Node::tuple(vec![Field::new(Some("range".into()), Metadata::Id(4))]);
    /// assert_eq!(isogloss_ir::Attribute::new(attached).to_string(), "#llvm.md<(range: !4)>");
    /// ```
    pub fn tuple(fields: Vec<Field>) -> Self {
        Self::new(false, None, fields)
    }
}

fn pieces(words: &Text) -> impl Iterator<Item = &str> {
    words.as_str().unwrap_or_default().split(" | ")
}

fn verify_node(node: &Node) -> Result<(), Invalid> {
    node.fields.iter().try_for_each(|field| match &field.value {
        Metadata::Words(words) => {
            Invalid::unless(pieces(words).all(crate::spelling::is_word), || format!("{words:?} is no word of metadata"))
        }
        Metadata::Node(inner) => Invalid::unless(inner.is::<Node>(), || format!("{inner} is no node of metadata")),
        _ => Ok(()),
    })
}

fn parse_node(p: &mut Parser<'_>) -> Parsed<Node> {
    p.enclosed("<", ">", |p| {
        let is_distinct = p.eat("distinct");
        let kind = (!p.is_at("(")).then(|| p.name()).transpose()?;
        Ok(Node::new(is_distinct, kind, p.delimited("(", ")", Field::parse)?))
    })
}

fn print_node(node: &Node, p: &mut Printer<'_>) {
    p.text(if node.is_distinct { "<distinct " } else { "<" });
    node.kind.print(p);
    p.text("(").list_with(&node.fields, |p, field| {
        field.print(p);
        p
    });
    p.text(")>");
}

/// Reads a keyword, a number, or `+"text"` for one that MLIR has no token for.
fn parse_word(p: &mut Parser<'_>) -> Parsed<String> {
    match p.eat("+") {
        true => p.string().map(|word| String::from_utf8_lossy(word.as_bytes()).into_owned()),
        false if p.is_at_number() => p.integer().map(|number: i64| number.to_string()),
        false => p.identifier().map(str::to_owned),
    }
}

fn print_word(word: &str, p: &mut Printer<'_>) {
    let is_keyword = word.starts_with(|c: char| c.is_ascii_alphabetic()) && !word.contains('-');
    let is_number = || word.parse().is_ok_and(|number: i64| itoa::Buffer::new().format(number) == word);
    if is_keyword || is_number() {
        p.text(word)
    } else {
        p.text("+").string(word)
    };
}

impl Parameter for Field {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let mut name = None;
        loop {
            let value = match () {
                () if p.eat("!") => match p.is_at("\"") {
                    true => Metadata::String(p.string()?),
                    false => Metadata::Id(p.integer()?),
                },
                () if p.eat("%") => Metadata::Operand(p.integer()?),
                () if p.eat("^") => Metadata::Tagged(p.integer()?),
                () if p.is_at("#") => Metadata::Node(p.attribute()?),
                () if p.is_at("<") => Metadata::Constant(p.enclosed("<", ">", TypedValue::parse)?),
                () if p.is_at("\"") => Metadata::Quoted(p.string()?),
                () => {
                    let mut words = parse_word(p)?;
                    while p.eat("|") {
                        words += " | ";
                        words += &parse_word(p)?;
                    }
                    words.parse().map_or_else(|_| Metadata::Words(words.into()), Metadata::Integer)
                }
            };
            match value {
                Metadata::Quoted(text) | Metadata::Words(text) if name.is_none() && p.eat(":") => {
                    name = Some(text.as_str().ok_or_else(|| p.error("the name of a field must be UTF-8"))?.into());
                }
                value => return Ok(Self { name, value }),
            }
        }
    }

    fn print(&self, p: &mut Printer<'_>) {
        if let Some(name) = self.name {
            p.identifier_or_string(name.as_str()).text(": ");
        }
        match &self.value {
            Metadata::Integer(number) => _ = p.print(*number),
            Metadata::Id(id) => _ = p.text("!").print(*id),
            Metadata::Operand(position) => _ = p.text("%").print(*position),
            Metadata::Tagged(tag) => _ = p.text("^").print(*tag),
            Metadata::String(text) => _ = p.text("!").string(text),
            Metadata::Quoted(text) => _ = p.string(text),
            Metadata::Node(node) => _ = p.print(node),
            Metadata::Constant(constant) => isogloss_ir::define::Mnemonic::print_body(constant, p),
            Metadata::Words(words) => pieces(words)
                .enumerate()
                .for_each(|(at, word)| print_word(word, p.text(if at > 0 { " | " } else { "" }))),
        }
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        match &self.value {
            Metadata::Constant(constant) => constant.visit_parts(visit),
            Metadata::Node(node) => visit(Part::Attribute(node)),
            _ => {}
        }
    }

    fn text_size(&self) -> usize {
        match &self.value {
            Metadata::String(text) | Metadata::Quoted(text) | Metadata::Words(text) => text.len(),
            _ => 4,
        }
    }
}
