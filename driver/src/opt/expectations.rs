//! `--verify-diagnostics`: comparing diagnostics with comments such as `// expected-error @+1 {{text}}`.
//!
//! The comments are first collected by the line that they are about. Each diagnostic, and each of its notes, then marks
//! one matching expectation of its line as met. What is left over on either side is an error.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use isogloss_ir::{Diagnostic, Diagnostics, Location, Severity, Source};
use regex::{Captures, Regex};

use super::flags::Scope;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"expected-(?<severity>error|warning|remark|note)(?<is_regex>-re)?[ \t]*",
        r"(?:@(?<place>[+-][0-9]+|above|below|unknown))?[ \t]*",
        r"\{\{(?<text>.*)\}\}\s*$"
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// Where a diagnostic is expected.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// At a location that has no line.
    Unknown,
    /// An offset can lead outside the file. Such an expectation is never met.
    Line(i64),
}

struct Expectation {
    severity: Severity,
    /// The text between the braces.
    text: String,
    /// What `text` means in an `-re` comment.
    pattern: Option<Regex>,
    comment: Location,
    is_met: bool,
}

impl Expectation {
    /// The expectation that a match of [`COMMENT`] states, or an error if its pattern is invalid.
    fn new(parts: &Captures<'_>, comment: Location) -> Result<Self, Diagnostic> {
        let severity = match &parts["severity"] {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            "remark" => Severity::Remark,
            _ => Severity::Note,
        };
        let text = parts["text"].to_owned();
        let mut pattern = None;
        if parts.name("is_regex").is_some() {
            let invalid = |why| Diagnostic::error(comment.clone(), format_args!("this pattern is invalid: {why}"));
            pattern = Some(compile_pattern(&text).map_err(invalid)?);
        }
        Ok(Self { severity, text, pattern, comment, is_met: false })
    }

    fn matches(&self, diagnostic: &Diagnostic) -> bool {
        if self.severity != diagnostic.severity() {
            return false;
        }
        match &self.pattern {
            Some(pattern) => pattern.is_match(diagnostic.message()),
            None => diagnostic.message().contains(&self.text),
        }
    }
}

/// Compiles the text of an `-re` comment, which is literal apart from regular expressions in `{{ }}`.
fn compile_pattern(text: &str) -> Result<Regex, String> {
    let mut pieces = text.split("{{");
    let mut pattern = regex::escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (expression, literal) = piece.split_once("}}").ok_or("a `{{` is not closed")?;
        pattern += &format!("(?:{expression}){}", regex::escape(literal));
    }
    Regex::new(&pattern).map_err(|why| why.to_string())
}

type Expectations = BTreeMap<Place, Vec<Expectation>>;

/// Collects the expectations in `range` of `source`. Those that are malformed go to `errors`.
fn read_expectations(source: &Source, range: Range<usize>, errors: &mut Diagnostics) -> Expectations {
    let first_line = source.position(range.start).line();
    let text = String::from_utf8_lossy(&source.bytes()[range]);
    let mut expectations = Expectations::new();
    // `@above` and `@below` mean the nearest line that holds no expectation, so that several can be stacked.
    let mut line_above = Place::Line(0);
    let mut waiting_for_line_below = Vec::new();

    for (line, number) in text.lines().zip(first_line..) {
        // Few lines hold an expectation, and the substring search is much faster than the regular expression.
        let parts = if line.contains("expected-") { COMMENT.captures(line) } else { None };
        let Some(parts) = parts else {
            line_above = Place::Line(number.into());
            if !waiting_for_line_below.is_empty() {
                expectations.entry(line_above).or_default().append(&mut waiting_for_line_below);
            }
            continue;
        };
        let comment = Location::file(source.name(), number, parts.get_match().start() as u32 + 1);
        let expectation = match Expectation::new(&parts, comment) {
            Ok(expectation) => expectation,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let place = match parts.name("place").map_or("+0", |place| place.as_str()) {
            "below" => {
                waiting_for_line_below.push(expectation);
                continue;
            }
            "above" => line_above,
            "unknown" => Place::Unknown,
            offset => Place::Line(offset.parse().unwrap_or(i64::MAX).saturating_add(number.into())),
        };
        expectations.entry(place).or_default().push(expectation);
    }
    // These have no line below them, so they will be reported as not met.
    expectations.entry(Place::Line(i64::MAX)).or_default().append(&mut waiting_for_line_below);
    expectations
}

/// The expectation that `diagnostic` meets, if any.
fn find_match<'e>(
    expectations: &'e mut Expectations,
    source: &Source,
    diagnostic: &Diagnostic,
) -> Option<&'e mut Expectation> {
    let place = match diagnostic.location().position() {
        None => Place::Unknown,
        Some(position) if position.file() == source.name() => Place::Line(position.line().into()),
        Some(_) => return None,
    };
    // One expectation may match several diagnostics, but one that is not yet met is preferred.
    let matching = expectations.get_mut(&place)?.iter_mut().filter(|expectation| expectation.matches(diagnostic));
    matching.min_by_key(|expectation| expectation.is_met)
}

/// An error for each diagnostic that `range` of `source` does not expect, and for each expectation that is not met.
pub(super) fn compare(source: &Source, range: Range<usize>, found: &Diagnostics, scope: Scope) -> Diagnostics {
    let mut errors = Diagnostics::new();
    let mut expectations = read_expectations(source, range, &mut errors);
    for diagnostic in found.iter().flat_map(|main| std::iter::once(main).chain(main.notes())) {
        if let Some(expectation) = find_match(&mut expectations, source, diagnostic) {
            expectation.is_met = true;
        } else if scope == Scope::All {
            let message = format!("unexpected {}: {}", diagnostic.severity(), diagnostic.message());
            errors.push(Diagnostic::error(diagnostic.location().clone(), message));
        }
    }
    for Expectation { severity, text, comment, is_met, .. } in expectations.into_values().flatten() {
        if !is_met {
            let message = format!("no {severity} with \"{text}\" came where this expects one");
            errors.push(Diagnostic::error(comment, message));
        }
    }
    errors
}
