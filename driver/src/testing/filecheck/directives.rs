//! Finding the directives in a file of checks.

use super::pattern::Pattern;
use super::{CheckError, FileCheck};

/// What follows the prefix of a directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `CHECK:` is a count of 1.
    Count(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

const SUFFIXES: [(&str, Kind); 7] = [
    ("", Kind::Count(1)),
    ("-NEXT", Kind::Next),
    ("-SAME", Kind::Same),
    ("-EMPTY", Kind::Empty),
    ("-NOT", Kind::Not),
    ("-DAG", Kind::Dag),
    ("-LABEL", Kind::Label),
];

pub(super) struct Directive {
    pub(super) kind: Kind,
    pub(super) line: usize,
    /// How it is written, for messages.
    pub(super) text: String,
    pub(super) pattern: Pattern,
}

/// A directive whose pattern is still text.
pub(super) struct Found<'t> {
    prefix: &'t str,
    kind: Kind,
    is_literal: bool,
    /// From the prefix to the end of the line.
    text: &'t str,
    pattern: &'t str,
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn prefixes<'a>(given: &'a [String], defaults: &'static [&'static str]) -> impl Iterator<Item = &'a str> {
    given.iter().map(String::as_str).chain(defaults.iter().copied().filter(|_| given.is_empty()))
}

impl FileCheck {
    fn check_prefixes(&self) -> impl Iterator<Item = &str> {
        prefixes(&self.prefixes, &["CHECK"])
    }

    fn comment_prefixes(&self) -> impl Iterator<Item = &str> {
        prefixes(&self.comment_prefixes, &["COM", "RUN"])
    }
}

/// The kind of directive that `suffix` names, if it names one. It is an error if it nearly does.
fn kind_of(suffix: &str) -> Result<Option<Kind>, String> {
    let known = |suffix: &str| SUFFIXES.iter().find(|(known, _)| *known == suffix).map(|&(_, kind)| kind);
    if let Some(count) = suffix.strip_prefix("-COUNT-") {
        let count = count.parse().ok().filter(|&count| count > 0);
        return count.map(|count| Some(Kind::Count(count))).ok_or_else(|| "a count must be a positive number".into());
    }
    let beside_not = suffix.strip_prefix("-NOT").or_else(|| suffix.strip_suffix("-NOT"));
    if matches!(beside_not.and_then(known), Some(Kind::Next | Kind::Same | Kind::Empty | Kind::Dag)) {
        return Err("-NOT cannot be combined with another suffix".into());
    }
    if suffix.contains('_') && known(&suffix.replace('_', "-")).is_some() {
        return Err("the suffix of a directive starts with `-`, not `_`".into());
    }
    Ok(known(suffix))
}

/// The directive on `line`, if there is one before any comment.
pub(super) fn find<'t>(line: &'t str, settings: &FileCheck) -> Result<Option<Found<'t>>, String> {
    let mut rest = line;
    while let Some(start) = rest.find(is_in_word) {
        let text = &rest[start..];
        let word = &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())];
        rest = &text[word.len()..];
        let after_modifier = rest.strip_prefix("{LITERAL}");
        let Some(pattern) = after_modifier.unwrap_or(rest).strip_prefix(':') else { continue };
        if settings.comment_prefixes().any(|prefix| prefix == word) {
            return Ok(None);
        }
        // One prefix may start with another, as `CHECK-GENERIC` does.
        let matching = settings.check_prefixes().filter(|prefix| word.starts_with(prefix));
        let Some((prefix, suffix)) = matching.map(str::len).max().map(|length| word.split_at(length)) else { continue };
        if let Some(kind) = kind_of(suffix)? {
            return Ok(Some(Found { prefix, kind, is_literal: after_modifier.is_some(), text, pattern }));
        }
    }
    Ok(None)
}

impl Found<'_> {
    fn compile(&self, line: usize, settings: &FileCheck) -> Result<Directive, String> {
        let keeps_blanks = settings.has_strict_whitespace && settings.matches_full_lines;
        let text = if keeps_blanks { self.pattern } else { self.pattern.trim_matches([' ', '\t']) };
        let mut pattern = match self.kind {
            Kind::Empty if text.is_empty() => Pattern::empty_line(),
            Kind::Empty => return Err("a check for an empty line takes no pattern".into()),
            _ if text.is_empty() => return Err("the pattern is empty".into()),
            _ if self.is_literal => Pattern::literal(text),
            _ => Pattern::parse(text, line)?,
        };
        if self.kind == Kind::Label && pattern.has_variables() {
            return Err("a label cannot define or use a variable".into());
        }
        if settings.matches_full_lines && !matches!(self.kind, Kind::Not | Kind::Empty) {
            pattern.extend_to_line(!settings.has_strict_whitespace);
        }
        Ok(Directive { kind: self.kind, line, text: self.text.to_owned(), pattern })
    }
}

/// The directives of `checks`. Those of `--implicit-check-not` stand first, and after each that must match in order.
pub(super) fn read(checks: &str, settings: &FileCheck) -> Result<Vec<Directive>, CheckError> {
    let mut directives = Vec::new();
    let add_implicit_nots = |directives: &mut Vec<Directive>| {
        for pattern in &settings.implicit_nots {
            let text = &format!("--implicit-check-not={pattern}");
            let found = Found { prefix: "", kind: Kind::Not, is_literal: false, text, pattern };
            directives.push(found.compile(0, settings).map_err(|why| CheckError::malformed(0, why))?);
        }
        Ok(())
    };
    add_implicit_nots(&mut directives)?;
    let mut unused: Vec<&str> = settings.check_prefixes().collect();
    let prefix_count = unused.len();
    let mut has_match = false;
    for (text, line) in checks.lines().zip(1..) {
        let malformed = |why| CheckError::malformed(line, why);
        let Some(found) = find(text, settings).map_err(malformed)? else { continue };
        unused.retain(|&prefix| prefix != found.prefix);
        if matches!(found.kind, Kind::Next | Kind::Same | Kind::Empty) && !has_match {
            return Err(malformed("this directive needs an earlier one to follow".into()));
        }
        directives.push(found.compile(line, settings).map_err(malformed)?);
        if !matches!(found.kind, Kind::Not | Kind::Dag) {
            has_match = true;
            add_implicit_nots(&mut directives)?;
        }
    }
    let has_only_implicit_checks = settings.prefixes.is_empty() && !settings.implicit_nots.is_empty();
    let may_be_unused = has_only_implicit_checks || (settings.allows_unused_prefixes && unused.len() < prefix_count);
    match unused.first() {
        Some(prefix) if !may_be_unused => {
            Err(CheckError::malformed(0, format!("no directive has the prefix {prefix}")))
        }
        _ => Ok(directives),
    }
}
