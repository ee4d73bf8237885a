//! `--verify-diagnostics`: holding diagnostics against comments such as `// expected-error @+1 {{text}}`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use isogloss_ir::{Diagnostic, Diagnostics, Location, Severity, Source};
use regex::Regex;

use super::flags::Scope;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"expected-(error|warning|remark|note)(-re)?[ \t]*(?:@([+-][0-9]+|above|below|unknown))?[ \t]*\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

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
    fn matches(&self, message: &str) -> bool {
        self.pattern.as_ref().map_or_else(|| message.contains(&self.text), |pattern| pattern.is_match(message))
    }
}

/// `text` as a pattern: plain, apart from regular expressions in `{{ }}`.
fn pattern(text: &str) -> Result<Regex, String> {
    let mut pieces = text.split("{{");
    let mut pattern = regex::escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (expression, plain) = piece.split_once("}}").ok_or("a `{{` is not closed")?;
        pattern += &format!("(?:{expression}){}", regex::escape(plain));
    }
    Regex::new(&pattern).map_err(|why| why.to_string())
}

/// The expectations in `range`, by the line that they are about; `None` is the unknown location.
fn read(source: &Source, range: Range<usize>, faults: &mut Diagnostics) -> BTreeMap<Option<i64>, Vec<Expectation>> {
    let first_line = source.position(range.start).line();
    let text = String::from_utf8_lossy(&source.bytes()[range]);
    let mut by_line: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let (mut last_plain, mut waiting) = (0, Vec::new());
    for (line, number) in text.lines().zip(first_line..) {
        let Some(found) = line.contains("expected-").then(|| COMMENT.captures(line)).flatten() else {
            last_plain = number.into();
            if !waiting.is_empty() {
                by_line.entry(Some(last_plain)).or_default().append(&mut waiting);
            }
            continue;
        };
        let comment = Location::file(source.name(), number, found.get_match().start() as u32 + 1);
        let severities = [Severity::Error, Severity::Warning, Severity::Remark];
        let severity = severities.into_iter().find(|known| known.to_string() == found[1]).unwrap_or(Severity::Note);
        let pattern = match found.get(2).map(|_| pattern(&found[4])).transpose() {
            Ok(pattern) => pattern,
            Err(why) => {
                faults.push(Diagnostic::error(comment, format_args!("this pattern is invalid: {why}")));
                continue;
            }
        };
        let expectation = Expectation { severity, text: found[4].to_owned(), pattern, comment, is_met: false };
        let list = match found.get(3).map_or("+0", |place| place.as_str()) {
            "below" => &mut waiting,
            "above" => by_line.entry(Some(last_plain)).or_default(),
            "unknown" => by_line.entry(None).or_default(),
            offset => {
                by_line.entry(Some(offset.parse().unwrap_or(i64::MAX).saturating_add(number.into()))).or_default()
            }
        };
        list.push(expectation);
    }
    by_line.entry(Some(i64::MAX)).or_default().append(&mut waiting);
    by_line
}

/// An error for each diagnostic that `range` of `source` does not expect, and for each expectation that is not met.
pub(super) fn compare(source: &Source, range: Range<usize>, found: &Diagnostics, scope: Scope) -> Diagnostics {
    let mut faults = Diagnostics::new();
    let mut expected = read(source, range, &mut faults);
    for diagnostic in found.iter().flat_map(|main| std::iter::once(main).chain(main.notes())) {
        let position = diagnostic.location().position();
        let is_here = position.is_none_or(|position| position.file() == source.name());
        let on_line = expected.get_mut(&position.map(|position| position.line().into())).filter(|_| is_here);
        let fits = |wanted: &&mut Expectation| {
            wanted.severity == diagnostic.severity() && wanted.matches(diagnostic.message())
        };
        match on_line.into_iter().flatten().filter(fits).min_by_key(|wanted| wanted.is_met) {
            Some(wanted) => wanted.is_met = true,
            None if scope == Scope::OnlyExpected => {}
            None => {
                let message = format!("unexpected {}: {}", diagnostic.severity(), diagnostic.message());
                faults.push(Diagnostic::error(diagnostic.location().clone(), message));
            }
        }
    }
    let unmet = expected.into_values().flatten().filter(|wanted| !wanted.is_met);
    faults.extend(unmet.map(|Expectation { severity, text, comment, .. }| {
        Diagnostic::error(comment, format_args!("no {severity} with \"{text}\" came where this expects one"))
    }));
    faults
}
