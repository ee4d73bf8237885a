//! Parsing a syntax string into a tree of elements, with no regard to what its names mean.
//!
//! This is a recursive descent parser for the following grammar. White space between tokens is ignored.
//!
//! ```text
//! element   = (literal | "$" name | string | optional | directive) ["^"]
//! literal   = "`" (keyword | punctuation | "" | " " | "\n") "`"
//! optional  = "(" element* ")" [":" "(" element* ")"] "?"
//! directive = word | word arguments | "custom" "<" name ">" arguments | "oilist" "(" element* ("|" element*)* ")"
//! arguments = "(" [element ("," element)*] ")"
//! ```

use crate::{Mistake, fail};

/// How deep groups and directives may nest. The string may come from a file, and the code that handles it recurses.
const DEPTH_LIMIT: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Element {
    /// Punctuation or a keyword, in backquotes.
    Literal(String),
    /// `` ` ` `` prints a space, ` `` ` none, and `` `\n` `` a new line.
    Space(Space),
    /// `$name`
    Variable(String),
    /// `"text"`, a constant argument of a custom directive.
    Constant(String),
    /// `attr-dict`, `operands` and the like.
    Word(String),
    /// `type(..)`, `functional-type(..)`, `ref(..)`, `struct(..)`
    Directive(String, Vec<Element>),
    /// `custom<Name>(..)`
    Custom(String, Vec<Element>),
    /// `(then)?` or `(then):(otherwise)?`. The *anchor* is a copy of the element that is marked `^`. The group
    /// *is inverted* if that stands in `otherwise`.
    Optional { then: Vec<Element>, otherwise: Vec<Element>, anchor: Box<Element>, is_inverted: bool },
    /// `oilist(clause | clause)`
    Clauses(Vec<Vec<Element>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Space {
    None,
    One,
    Newline,
}

/// `elements` with a comma between each two.
pub(crate) fn with_commas(elements: impl Iterator<Item = Element>) -> Vec<Element> {
    let mut separated = Vec::new();
    for element in elements {
        if !separated.is_empty() {
            separated.push(Element::Literal(",".into()));
        }
        separated.push(element);
    }
    separated
}

/// The first of `elements` that is not about spacing.
pub(crate) fn first_visible(elements: &[Element]) -> Option<&Element> {
    elements.iter().find(|element| !matches!(element, Element::Space(_)))
}

const PUNCTUATION: [&str; 18] =
    ["->", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "-", "*", "|", "..."];

pub(crate) fn parse(text: &str) -> Result<Vec<Element>, Mistake> {
    let mut parser = Parser { rest: text, anchors: Vec::new(), depth: 0 };
    parser.whole_string().or_else(fail)
}

struct Parser<'a> {
    rest: &'a str,
    /// The elements marked `^` that no group has claimed yet.
    anchors: Vec<Element>,
    depth: usize,
}

type Parsed<T> = Result<T, String>;

impl Parser<'_> {
    fn whole_string(&mut self) -> Parsed<Vec<Element>> {
        let elements = self.elements()?;
        if !self.rest.trim().is_empty() {
            return Err(format!("expected the end {}", self.place()));
        }
        if !self.anchors.is_empty() {
            return Err("`^` marks the anchor of an optional group, but stands outside of one".to_owned());
        }
        Ok(elements)
    }

    /// Consumes `token` if it is next, and returns whether it was.
    fn eat(&mut self, token: char) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn expect(&mut self, token: char) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` {}", self.place())) }
    }

    /// The position of the parser, in words for an error message.
    fn place(&self) -> String {
        let next = self.rest.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
        if next.is_empty() { "at the end".to_owned() } else { format!("before \"{next}\"") }
    }

    fn word(&mut self) -> Parsed<String> {
        let text = self.rest.trim_start();
        // A field whose name is a Rust keyword may be written as in Rust.
        let text = text.strip_prefix("r#").unwrap_or(text);
        let length = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').unwrap_or(text.len());
        let (word, rest) = text.split_at(length);
        self.rest = rest;
        if word.is_empty() { Err(format!("expected a name {}", self.place())) } else { Ok(word.to_owned()) }
    }

    /// Reads elements up to the end of the string, the group or the clause.
    fn elements(&mut self) -> Parsed<Vec<Element>> {
        let mut elements = Vec::new();
        while !matches!(self.rest.trim_start().chars().next(), None | Some(')' | '|')) {
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    fn element(&mut self) -> Parsed<Element> {
        // Forgetting the backquotes is the most common mistake, so it gets a message of its own.
        if let Some(bare) = PUNCTUATION.iter().find(|&&sign| sign != "(" && self.rest.trim_start().starts_with(sign)) {
            return Err(format!("`{bare}` needs backquotes around it, {}", self.place()));
        }
        if self.depth == DEPTH_LIMIT {
            return Err(format!("groups and directives nest past the limit of {DEPTH_LIMIT} levels"));
        }
        self.depth += 1;
        let element = if self.eat('`') {
            self.literal()?
        } else if self.eat('$') {
            Element::Variable(self.word()?)
        } else if self.eat('"') {
            let (text, rest) = self.rest.split_once('"').ok_or("a string is not closed")?;
            self.rest = rest;
            Element::Constant(text.to_owned())
        } else if self.eat('(') {
            self.optional()?
        } else {
            self.directive()?
        };
        self.depth -= 1;
        if self.eat('^') {
            self.anchors.push(element.clone());
        }
        Ok(element)
    }

    fn literal(&mut self) -> Parsed<Element> {
        let (text, rest) = self.rest.split_once('`').ok_or("a backquote is not closed")?;
        self.rest = rest;
        let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
        match text {
            "" => Ok(Element::Space(Space::None)),
            " " => Ok(Element::Space(Space::One)),
            "\n" | "\\n" => Ok(Element::Space(Space::Newline)),
            _ if is_keyword || PUNCTUATION.contains(&text) => Ok(Element::Literal(text.to_owned())),
            _ => Err(format!("`{text}` is neither a keyword nor punctuation")),
        }
    }

    /// Reads an optional group, after its opening parenthesis.
    fn optional(&mut self) -> Parsed<Element> {
        let earlier_anchors = self.anchors.len();
        let then = self.elements()?;
        self.expect(')')?;
        let is_inverted = self.anchors.len() == earlier_anchors;
        let mut otherwise = Vec::new();
        if self.eat(':') {
            self.expect('(')?;
            otherwise = self.elements()?;
            self.expect(')')?;
        }
        // Nested groups have taken their own anchors off the list, so any new ones belong to this group.
        if self.anchors.len() != earlier_anchors + 1 {
            return Err("an optional group needs exactly one element marked `^`".to_owned());
        }
        let anchor = Box::new(self.anchors.remove(earlier_anchors));
        self.expect('?')?;
        Ok(Element::Optional { then, otherwise, anchor, is_inverted })
    }

    fn directive(&mut self) -> Parsed<Element> {
        let word = self.word()?;
        match word.as_str() {
            "attr-dict"
            | "attr-dict-with-keyword"
            | "prop-dict"
            | "operands"
            | "results"
            | "regions"
            | "successors"
            | "params" => Ok(Element::Word(word)),
            "type" | "functional-type" | "ref" | "struct" => Ok(Element::Directive(word, self.arguments()?)),
            "oilist" => {
                self.expect('(')?;
                let mut clauses = vec![self.elements()?];
                while self.eat('|') {
                    clauses.push(self.elements()?);
                }
                self.expect(')')?;
                Ok(Element::Clauses(clauses))
            }
            // In MLIR this makes a type print with its dialect's prefix. Here types always do, so it has no effect.
            "qualified" => self.arguments()?.pop().ok_or_else(|| "`qualified` takes one argument".to_owned()),
            "custom" => {
                self.expect('<')?;
                let name = self.word()?;
                self.expect('>')?;
                Ok(Element::Custom(name, self.arguments()?))
            }
            _ => Err(format!("`{word}` is no directive; a keyword goes in backquotes, and a field after `$`")),
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Element>> {
        self.expect('(')?;
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() {
                self.expect(',')?;
            }
            arguments.push(self.element()?);
        }
        Ok(arguments)
    }
}
