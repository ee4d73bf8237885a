//! Parsing a syntax string into a tree of elements, with no regard to what its names mean.

use crate::{Mistake, fail};

/// How deep groups and directives may nest. The string may come from a file, and all that handles it recurses.
const DEPTH_LIMIT: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Element {
    /// Punctuation or a keyword, in backquotes.
    Literal(String),
    /// `` ` ` `` prints a space, ` `` ` none, and `` `\n` `` a new line.
    Space(Space),
    /// `$name`
    Variable(String),
    /// `attr-dict`, `operands` and the like.
    Word(String),
    /// `type(..)`, `functional-type(..)`, `ref(..)`, `struct(..)`
    Directive(String, Vec<Element>),
    /// `custom<Name>(..)`
    Custom(String, Vec<Element>),
    /// `(then)?` or `(then):(otherwise)?`
    Optional { then: Vec<Element>, otherwise: Vec<Element>, anchor: Box<Element> },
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
    elements.flat_map(|element| [Element::Literal(",".into()), element]).skip(1).collect()
}

/// The first of `elements` that is not about spacing.
pub(crate) fn first_visible(elements: &[Element]) -> Option<&Element> {
    elements.iter().find(|element| !matches!(element, Element::Space(_)))
}

const PUNCTUATION: [&str; 18] =
    ["->", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "-", "*", "|", "..."];

pub(crate) fn parse(text: &str) -> Result<Vec<Element>, Mistake> {
    let mut reader = Reader { rest: text, anchors: Vec::new(), depth: 0 };
    let read = reader.elements().and_then(|elements| match (reader.rest.trim(), reader.anchors.is_empty()) {
        ("", true) => Ok(elements),
        ("", false) => Err("`^` marks the anchor of an optional group, but stands outside of one".to_owned()),
        _ => Err(format!("expected the end {}", reader.place())),
    });
    read.or_else(fail)
}

struct Reader<'a> {
    rest: &'a str,
    /// The elements marked `^` that no group has claimed yet.
    anchors: Vec<Element>,
    depth: usize,
}

type Read<T> = Result<T, String>;

impl Reader<'_> {
    fn eat(&mut self, token: char) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: char) -> Read<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` {}", self.place())) }
    }

    /// Where the reader stands, in words.
    fn place(&self) -> String {
        let next = self.rest.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
        if next.is_empty() { "at the end".to_owned() } else { format!("before \"{next}\"") }
    }

    fn word(&mut self) -> Read<String> {
        let text = self.rest.trim_start();
        let text = text.strip_prefix("r#").unwrap_or(text);
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() { Err(format!("expected a name {}", self.place())) } else { Ok(word.to_owned()) }
    }

    fn elements(&mut self) -> Read<Vec<Element>> {
        let mut elements = Vec::new();
        while !matches!(self.rest.trim_start().chars().next(), None | Some(')' | '|')) {
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    fn element(&mut self) -> Read<Element> {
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

    fn literal(&mut self) -> Read<Element> {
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

    fn optional(&mut self) -> Read<Element> {
        let outer = self.anchors.len();
        let then = self.elements()?;
        self.expect(')')?;
        let anchor = self.anchors.pop().filter(|_| self.anchors.len() == outer);
        let anchor = Box::new(anchor.ok_or("an optional group needs exactly one element marked `^`")?);
        let mut otherwise = Vec::new();
        if self.eat(':') {
            self.expect('(')?;
            otherwise = self.elements()?;
            self.expect(')')?;
        }
        self.expect('?')?;
        Ok(Element::Optional { then, otherwise, anchor })
    }

    fn directive(&mut self) -> Read<Element> {
        let word = self.word()?;
        match word.as_str() {
            "attr-dict" | "attr-dict-with-keyword" | "operands" | "results" | "params" => Ok(Element::Word(word)),
            "type" | "functional-type" | "ref" | "struct" => Ok(Element::Directive(word, self.arguments()?)),
            "oilist" => {
                self.expect('(')?;
                let mut clauses = vec![self.elements()?];
                while self.eat('|') {
                    clauses.push(self.elements()?);
                }
                self.expect(')').map(|()| Element::Clauses(clauses))
            }
            // Types always print in full.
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

    fn arguments(&mut self) -> Read<Vec<Element>> {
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
