//! The pattern of one directive: literal text, `{{regular expressions}}` and `[[variables]]`.
//!
//! The values of variables are known only when the pattern's turn comes, so it is kept in pieces, and put together as
//! a regular expression for each search.

use std::collections::HashMap;
use std::ops::Range;

use fancy_regex::{RegexBuilder, escape};

use super::numeric::{Format, Number, NumericBlock, split_name};
use super::posix;

/// How many steps back a search with a back-reference or an alternative may take before it gives up.
const BACKTRACK_LIMIT: usize = 200_000_000;

/// The variables that have values.
#[derive(Default)]
pub(super) struct Variables {
    texts: HashMap<String, String>,
    pub(super) numbers: HashMap<String, Number>,
}

impl Variables {
    /// The variables of the `-D` flags.
    pub(super) fn with_definitions(definitions: &[String]) -> Result<Self, String> {
        let mut variables = Self::default();
        for definition in definitions {
            let (name, value) = definition.split_once('=').ok_or_else(|| format!("-D{definition} has no `=`"))?;
            let Some(name) = name.strip_prefix('#') else {
                variables.texts.insert(name.to_owned(), value.to_owned());
                continue;
            };
            let block = NumericBlock::parse(&format!("{name}:{value}"), 0)?;
            let format = block.format(&variables)?;
            let value = block.value(&variables)?.ok_or_else(|| format!("-D{definition} has no value"))?;
            variables.numbers.extend(block.defined.map(|name| (name, Number { value, format })));
        }
        Ok(variables)
    }

    /// Forgets those whose names do not start with `$`.
    pub(super) fn forget_local(&mut self) {
        self.texts.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}

enum Piece {
    Literal(String),
    /// A regular expression in the syntax of `fancy_regex`, without groups that capture.
    Regex(String),
    /// `[[NAME:regex]]`
    Definition {
        name: String,
        regex: String,
    },
    /// `[[NAME]]`
    Use(String),
    /// `[[#...]]`
    Numeric(NumericBlock),
}

pub(super) struct Pattern(Vec<Piece>);

/// A variable that a group of the regular expression defines.
struct Group<'p> {
    name: &'p str,
    /// `None` for a variable that holds text.
    format: Option<Format>,
}

/// The length of the text in `[[...]]`, given the text after the opening brackets. It may hold brackets in pairs.
fn block_length(text: &str) -> Result<usize, String> {
    let mut depth = 0usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 && text[at..].starts_with("]]") => return Ok(at),
            b']' => depth = depth.checked_sub(1).ok_or("a `]` in a variable closes nothing")?,
            b'[' => depth += 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    Err("a `[[` is not closed".into())
}

impl Piece {
    /// The piece for the text in `[[...]]` on this `line`.
    fn of_block(block: &str, line: usize) -> Result<Self, String> {
        if block.starts_with(['#', '@']) {
            return NumericBlock::parse(block.trim_start_matches('#'), line).map(Self::Numeric);
        }
        match split_name(block) {
            Some((name, "")) => Ok(Self::Use(name.to_owned())),
            Some((name, rest)) if rest.starts_with(':') => {
                Ok(Self::Definition { name: name.to_owned(), regex: posix::translate(&rest[1..])? })
            }
            _ => Err(format!("`[[{block}]]` is no variable; to match brackets, add {{LITERAL}} to the directive")),
        }
    }
}

impl Pattern {
    pub(super) fn literal(text: &str) -> Self {
        Self(vec![Piece::Literal(text.to_owned())])
    }

    pub(super) fn empty_line() -> Self {
        Self(vec![Piece::Regex("\n$".into())])
    }

    pub(super) fn parse(text: &str, line: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            if let Some(inside) = rest.strip_prefix("{{") {
                let (regex, after) = inside.split_once("}}").ok_or("a `{{` is not closed")?;
                pieces.push(Piece::Regex(posix::translate(regex)?));
                rest = after;
            } else if let Some(inside) = rest.strip_prefix("[[").filter(|inside| !inside.starts_with('[')) {
                let length = block_length(inside)?;
                pieces.push(Piece::of_block(&inside[..length], line)?);
                rest = &inside[length + "]]".len()..];
            } else {
                match pieces.last_mut() {
                    Some(Piece::Literal(literal)) => literal.push(first),
                    _ => pieces.push(Piece::Literal(first.into())),
                }
                rest = &rest[first.len_utf8()..];
            }
        }
        Ok(Self(pieces))
    }

    pub(super) fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| !matches!(piece, Piece::Literal(_) | Piece::Regex(_)))
    }

    /// Makes it match only whole lines.
    pub(super) fn extend_to_line(&mut self, allows_blanks: bool) {
        let blanks = if allows_blanks { " *" } else { "" };
        self.0.insert(0, Piece::Regex(format!("^{blanks}")));
        self.0.push(Piece::Regex(format!("{blanks}$")));
    }

    /// The text variables that it uses, with their values.
    pub(super) fn used_values<'a>(
        &'a self,
        variables: &'a Variables,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Use(name) => variables.texts.get_key_value(name),
            _ => None,
        })
    }

    /// The regular expression for the present values of `variables`, and what its groups define.
    fn regex(&self, variables: &Variables) -> Result<(String, Vec<Group<'_>>), String> {
        let mut regex = String::from("(?m)");
        let mut groups: Vec<Group<'_>> = Vec::new();
        for piece in &self.0 {
            regex += &match piece {
                Piece::Literal(text) => escape(text).into_owned(),
                Piece::Regex(inner) => format!("(?:{inner})"),
                Piece::Definition { name, regex } => {
                    groups.push(Group { name, format: None });
                    format!("({regex})")
                }
                Piece::Use(name) => match groups.iter().rposition(|group| group.name == name) {
                    Some(index) => format!("(?:\\{})", index + 1),
                    None => {
                        escape(variables.texts.get(name).ok_or_else(|| format!("{name} is not defined"))?).into_owned()
                    }
                },
                Piece::Numeric(block) => {
                    if let Some(group) = groups.iter().find(|group| block.uses(group.name)) {
                        return Err(format!("{} is used on the line that defines it", group.name));
                    }
                    let format = block.format(variables)?;
                    let number = block.value(variables)?.map_or(Ok(format.regex()), |value| format.spell(value))?;
                    groups.extend(block.defined.as_deref().map(|name| Group { name, format: Some(format) }));
                    if block.defined.is_some() { format!("({number})") } else { number }
                }
            };
        }
        Ok((regex, groups))
    }

    /// The first match in `text`, which gives values to the variables that the pattern defines. If it `ignores_case`,
    /// `text` must be in lower case.
    pub(super) fn find(
        &self,
        text: &str,
        variables: &mut Variables,
        ignores_case: bool,
    ) -> Result<Option<Range<usize>>, String> {
        if let [Piece::Literal(literal)] = &self.0[..]
            && !ignores_case
        {
            return Ok(text.find(literal).map(|start| start..start + literal.len()));
        }
        let (mut regex, groups) = self.regex(variables)?;
        if ignores_case {
            regex.make_ascii_lowercase();
        }
        // POSIX takes the longest match. Where there is no choice of branches, the much faster greedy search finds it too.
        let has_branches = ["|", ")?", ")*"].iter().any(|sign| regex.contains(sign));
        let regex = RegexBuilder::new(&regex).leftmost_longest(has_branches).backtrack_limit(BACKTRACK_LIMIT).build();
        let regex = regex.map_err(|why| why.to_string())?;
        let Some(captures) = regex.captures(text).map_err(|why| why.to_string())? else { return Ok(None) };
        for (Group { name, format }, index) in groups.into_iter().zip(1..) {
            let captured = captures.get(index).map_or("", |group| group.as_str());
            match format {
                Some(format) => {
                    _ = variables.numbers.insert(name.to_owned(), Number { value: format.read(captured)?, format })
                }
                None => _ = variables.texts.insert(name.to_owned(), captured.to_owned()),
            }
        }
        Ok(captures.get(0).map(|whole| whole.range()))
    }
}
