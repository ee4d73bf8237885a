//! Metadata. It is cyclic, so a node refers to another by its id in the module's table of `llvm.metadata` ops.

use isogloss_ir::define::{Mnemonic, Parameter};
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

impl Metadata {
    /// The metadata for a keyword or number, or for several with ` | ` between them.
    pub(crate) fn from_words(words: String) -> Self {
        match words.parse() {
            Ok(number) => Self::Integer(number),
            Err(_) => Self::Words(words.into()),
        }
    }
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

/// The single words in a [`Metadata::Words`].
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
    if p.eat("+") {
        p.string().map(|word| String::from_utf8_lossy(word.as_bytes()).into_owned())
    } else if p.is_at_number() {
        p.integer().map(|number: i64| number.to_string())
    } else {
        p.identifier().map(str::to_owned)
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

fn parse_metadata(p: &mut Parser<'_>) -> Parsed<Metadata> {
    if p.eat("!") {
        if p.is_at("\"") { p.string().map(Metadata::String) } else { p.integer().map(Metadata::Id) }
    } else if p.eat("%") {
        p.integer().map(Metadata::Operand)
    } else if p.eat("^") {
        p.integer().map(Metadata::Tagged)
    } else if p.is_at("#") {
        p.attribute().map(Metadata::Node)
    } else if p.is_at("<") {
        p.enclosed("<", ">", TypedValue::parse).map(Metadata::Constant)
    } else if p.is_at("\"") {
        p.string().map(Metadata::Quoted)
    } else {
        let mut words = parse_word(p)?;
        while p.eat("|") {
            words += " | ";
            words += &parse_word(p)?;
        }
        Ok(Metadata::from_words(words))
    }
}

fn print_metadata<'p, 'a>(value: &Metadata, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
    match value {
        Metadata::Integer(number) => p.print(*number),
        Metadata::Id(id) => p.text("!").print(*id),
        Metadata::Operand(position) => p.text("%").print(*position),
        Metadata::Tagged(tag) => p.text("^").print(*tag),
        Metadata::String(text) => p.text("!").string(text),
        Metadata::Quoted(text) => p.string(text),
        Metadata::Node(node) => p.print(node),
        Metadata::Constant(constant) => {
            constant.print_body(p);
            p
        }
        Metadata::Words(words) => {
            for (position, word) in pieces(words).enumerate() {
                print_word(word, p.text(if position > 0 { " | " } else { "" }));
            }
            p
        }
    }
}

/// `name: metadata`, or metadata alone.
impl Parameter for Field {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        // Only the colon tells a name from a word or a string that is the value.
        match parse_metadata(p)? {
            Metadata::Quoted(text) | Metadata::Words(text) if p.eat(":") => {
                let name = text.as_str().ok_or_else(|| p.error("the name of a field must be UTF-8"))?;
                Ok(Self { name: Some(name.into()), value: parse_metadata(p)? })
            }
            value => Ok(Self { name: None, value }),
        }
    }

    fn print(&self, p: &mut Printer<'_>) {
        if let Some(name) = self.name {
            p.identifier_or_string(name.as_str()).text(": ");
        }
        print_metadata(&self.value, p);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        match &self.value {
            Metadata::Constant(constant) => constant.visit_parts(visit),
            Metadata::Node(node) => visit(Part::Attribute(node)),
            _ => {}
        }
    }

    fn replace_parts(&mut self, new: &mut isogloss_ir::NewParts) {
        match &mut self.value {
            Metadata::Constant(constant) => constant.replace_parts(new),
            Metadata::Node(node) => new.attribute(node),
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
