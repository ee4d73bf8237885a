//! The rules of order between directives.
//!
//! The labels are found first, and cut the input into sections. Within a section, each directive is searched from the
//! end of the match before it. A run of `DAG` directives is searched from one place, in any order and without overlap.
//! A `NOT` directive waits for the next match, and is then searched in the text that was passed over.

use std::fmt::Write;
use std::ops::Range;

use super::directives::{Directive, Kind};
use super::pattern::Variables;
use super::{CheckError, FileCheck};

/// How many lines of the input an error shows.
const LINES_SHOWN: usize = 12;

struct Matcher<'a> {
    settings: &'a FileCheck,
    input: &'a str,
    /// `input`, in lower case if case is ignored.
    searched: &'a str,
    variables: Variables,
}

pub(super) fn run(directives: &[Directive], input: &str, settings: &FileCheck) -> Result<(), CheckError> {
    let lowered = settings.ignores_case.then(|| input.to_ascii_lowercase());
    let variables = Variables::with_definitions(&settings.definitions).map_err(|why| CheckError::malformed(0, why))?;
    let mut matcher = Matcher { settings, input, searched: lowered.as_deref().unwrap_or(input), variables };
    let mut start = 0;
    for section in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
        let label = section.last().filter(|last| last.kind == Kind::Label);
        let end = match label {
            Some(label) => matcher.require(label, start..input.len())?.end,
            None => input.len(),
        };
        matcher.section(section, start..end)?;
        if settings.has_variable_scopes {
            matcher.variables.forget_local();
        }
        start = end;
    }
    Ok(())
}

impl Matcher<'_> {
    fn section(&mut self, directives: &[Directive], text: Range<usize>) -> Result<(), CheckError> {
        let mut position = text.start;
        let mut forbidden: Vec<&Directive> = Vec::new();
        for group in directives.chunk_by(|first, second| first.kind == Kind::Dag && second.kind == Kind::Dag) {
            let (first, rest) = (&group[0], position..text.end);
            let matched = match first.kind {
                Kind::Not => {
                    forbidden.push(first);
                    continue;
                }
                Kind::Dag => self.in_any_order(group, rest)?,
                _ => self.in_order(first, rest)?,
            };
            self.forbid(std::mem::take(&mut forbidden), position..matched.start)?;
            position = matched.end;
        }
        self.forbid(forbidden, position..text.end)
    }

    /// Matches a directive that is neither `DAG` nor `NOT`, and returns the text that it covers.
    fn in_order(&mut self, directive: &Directive, text: Range<usize>) -> Result<Range<usize>, CheckError> {
        let mut matched = self.require(directive, text.clone())?;
        let line_breaks = || self.input[text.start..matched.start].matches('\n').count();
        match directive.kind {
            Kind::Count(count) => {
                for _ in 1..count {
                    matched.end = self.require(directive, matched.end..text.end)?.end;
                }
            }
            Kind::Next | Kind::Empty if line_breaks() != 1 => {
                let why = format!("matches on line {}, which is not the next line", self.line_of(matched.start));
                return Err(self.mismatch(directive, &why, text.start));
            }
            Kind::Same if line_breaks() != 0 => {
                let why = format!("matches on line {}, which is not the same line", self.line_of(matched.start));
                return Err(self.mismatch(directive, &why, text.start));
            }
            _ => {}
        }
        Ok(matched)
    }

    /// Matches a run of `DAG` directives, and returns the text from the first match to the last.
    fn in_any_order(&mut self, group: &[Directive], text: Range<usize>) -> Result<Range<usize>, CheckError> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        let mut covered = Range { start: text.end, end: text.start };
        for directive in group {
            let mut matched = self.require(directive, text.clone())?;
            while !self.settings.allows_dag_overlap
                && let Some(other) = taken.iter().find(|other| other.start < matched.end && matched.start < other.end)
            {
                matched = self.require(directive, other.end..text.end)?;
            }
            covered = covered.start.min(matched.start)..covered.end.max(matched.end);
            taken.insert(taken.partition_point(|other| other.start < matched.start), matched);
        }
        Ok(covered)
    }

    fn forbid(&mut self, directives: Vec<&Directive>, text: Range<usize>) -> Result<(), CheckError> {
        for directive in directives {
            if let Some(matched) = self.search(directive, text.clone())? {
                return Err(self.mismatch(directive, "matches, but must not", matched.start));
            }
        }
        Ok(())
    }

    fn require(&mut self, directive: &Directive, text: Range<usize>) -> Result<Range<usize>, CheckError> {
        self.search(directive, text.clone())?.ok_or_else(|| self.mismatch(directive, "has no match", text.start))
    }

    fn search(&mut self, directive: &Directive, text: Range<usize>) -> Result<Option<Range<usize>>, CheckError> {
        let found =
            directive.pattern.find(&self.searched[text.clone()], &mut self.variables, self.settings.ignores_case);
        let found = found.map_err(|why| self.mismatch(directive, &format!("cannot be matched: {why}"), text.start))?;
        // The pattern of an empty line starts with the line break before it.
        let skipped = usize::from(directive.kind == Kind::Empty);
        Ok(found.map(|found| text.start + found.start + skipped..text.start + found.end))
    }

    fn line_of(&self, offset: usize) -> usize {
        self.input[..offset].matches('\n').count() + 1
    }

    /// The error for `directive`, which shows the input from `offset` on.
    fn mismatch(&self, directive: &Directive, why: &str, offset: usize) -> CheckError {
        let mut message = format!("`{}` {why}", directive.text);
        for (name, value) in directive.pattern.used_values(&self.variables) {
            let _ = write!(message, "\n  with {name} = {value:?}");
        }
        let first = self.line_of(offset);
        let _ = write!(message, "\nthe input from line {first} on:");
        for (line, number) in self.input.lines().zip(1..).skip(first - 1).take(LINES_SHOWN) {
            let _ = write!(message, "\n{number:5} | {line}");
        }
        CheckError { line: directive.line, message, is_mismatch: true }
    }
}
