//! The lines of a test that say how to run it: `RUN:`, `DEFINE:`, `REQUIRES:` and their like.

use std::path::Path;

/// A `RUN:` line, with its continuations joined and its substitutions made.
pub(super) struct RunLine {
    pub(super) number: usize,
    pub(super) command: String,
}

impl RunLine {
    /// Whether it has only the flags of the tool, and names no program.
    pub(super) fn is_short(&self) -> bool {
        self.command.is_empty() || self.command.trim_start_matches(['\'', '"']).starts_with('-')
    }
}

/// What the directives of a test say.
#[derive(Default)]
pub(super) struct Script {
    pub(super) runs: Vec<RunLine>,
    /// Why the test does not apply, if it does not.
    pub(super) skipped: Option<String>,
    pub(super) must_fail: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Run,
    Define,
    Requires,
    Unsupported,
    ExpectedFailure,
}

const KEYWORDS: [(&str, Keyword); 6] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("REDEFINE:", Keyword::Define),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::ExpectedFailure),
];

/// The first keyword in `line`, and the text after it.
fn directive(line: &str) -> Option<(Keyword, &str)> {
    let found = KEYWORDS.iter().filter_map(|&(word, keyword)| Some((line.find(word)?, word, keyword)));
    let (start, word, keyword) = found.min_by_key(|&(start, ..)| start)?;
    // In `CHECK-RUN:`, it is the end of a prefix of FileCheck.
    let is_in_word = line[..start].ends_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_');
    (!is_in_word).then(|| (keyword, line[start + word.len()..].trim()))
}

impl Script {
    /// Reads the directives of `text`. `features` are the names that hold in conditions.
    pub(super) fn read(text: &str, features: &[String]) -> Result<Self, String> {
        let mut script = Self::default();
        let mut definitions: Vec<(String, String)> = Vec::new();
        let mut directives = text.lines().zip(1..).filter_map(|(line, number)| Some((directive(line)?, number)));
        while let Some(((keyword, start), number)) = directives.next() {
            let at_line = |why: &str| format!("line {number}: {why}");
            let mut text = start.to_owned();
            while text.ends_with('\\') {
                text.pop();
                match directives.next() {
                    Some(((next, more), _)) if next == keyword => text = format!("{text} {more}"),
                    _ => return Err(at_line("the line ends in `\\`, but no line of its kind follows")),
                }
            }
            let conditions = || {
                text.split(',')
                    .map(|condition| holds(condition, features).ok_or_else(|| at_line("the condition cannot be read")))
            };
            match keyword {
                Keyword::Run => {
                    // A definition may use those before it.
                    let command = definitions.iter().rfold(text, |text, (name, value)| text.replace(name, value));
                    script.runs.push(RunLine { number, command });
                }
                Keyword::Define => {
                    let (name, value) = text.split_once('=').ok_or_else(|| at_line("expected `%{name} = value`"))?;
                    let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
                    match definitions.iter_mut().find(|(known, _)| *known == name) {
                        Some((_, known)) => *known = value,
                        None => definitions.push((name, value)),
                    }
                }
                Keyword::Requires if conditions().collect::<Result<Vec<_>, _>>()?.contains(&false) => {
                    script.skipped = Some(format!("requires {text}"));
                }
                Keyword::Unsupported if conditions().collect::<Result<Vec<_>, _>>()?.contains(&true) => {
                    script.skipped = Some(format!("unsupported with {text}"));
                }
                Keyword::ExpectedFailure => {
                    script.must_fail |= conditions().collect::<Result<Vec<_>, _>>()?.contains(&true)
                }
                Keyword::Requires | Keyword::Unsupported => {}
            }
        }
        Ok(script)
    }
}

/// Evaluates a condition of features with `!`, `&&`, `||` and parentheses. It is `None` if that is malformed.
fn holds(condition: &str, features: &[String]) -> Option<bool> {
    let condition = condition.trim();
    for (operator, is_and) in [("||", false), ("&&", true)] {
        let is_outermost = |&at: &usize| condition[..at].matches('(').count() == condition[..at].matches(')').count();
        if let Some(at) = condition.match_indices(operator).map(|(at, _)| at).find(is_outermost) {
            let left = holds(&condition[..at], features)?;
            let right = holds(&condition[at + operator.len()..], features)?;
            return Some(if is_and { left && right } else { left || right });
        }
    }
    if let Some(negated) = condition.strip_prefix('!') {
        return holds(negated, features).map(|value| !value);
    }
    if let Some(inner) = condition.strip_prefix('(') {
        return holds(inner.strip_suffix(')')?, features);
    }
    let is_name = !condition.is_empty() && !condition.contains(char::is_whitespace);
    is_name.then(|| matches!(condition, "*" | "true") || features.iter().any(|feature| feature == condition))
}

/// The paths that `%s` and its like stand for.
pub(super) struct Paths<'a> {
    pub(super) test: &'a Path,
    /// A folder that only this run of the test uses.
    pub(super) scratch: &'a Path,
}

impl Paths<'_> {
    /// Makes the substitutions in one word of a command. That is done after the command is cut into words, so that a
    /// path may hold spaces and quotes.
    pub(super) fn substitute(&self, word: &str) -> String {
        let folder = self.test.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut substituted = String::new();
        let mut rest = word;
        while let Some((before, after)) = rest.split_once('%') {
            substituted += before;
            let value = match after.chars().next() {
                Some('s') => self.test.to_owned(),
                Some('S' | 'p') => folder.to_owned(),
                Some('t') => self.scratch.join("test.tmp"),
                Some('T') => self.scratch.to_owned(),
                Some('%') => "%".into(),
                _ => {
                    substituted.push('%');
                    rest = after;
                    continue;
                }
            };
            substituted += &value.to_string_lossy();
            rest = &after[1..];
        }
        substituted + rest
    }
}
