//! Diagnostics as people read them.
//!
//! The form is that of MLIR and clang, `file:line:col: error: message`, which editors and test tools match. The crates
//! `annotate-snippets` and `codespan-reporting` draw rustc's form, with the position on a later line than the message;
//! the short form of the latter has no source line. Neither knows the call sites that a location may hold.

use std::fmt::Write;

use crate::diagnostics::{Diagnostic, Severity, Source};
use crate::values::{Location, LocationKind};

/// Bytes of a source line shown on each side of the caret.
const EXCERPT_REACH: usize = 160;
/// Characters kept of a message, which may quote a type or name of any size.
const MESSAGE_LENGTH: usize = 1200;
/// The most call sites that are listed under a diagnostic in inlined code.
const CALLERS_SHOWN: usize = 10;
/// This and the other styles are the parameters of ANSI escape sequences.
const BOLD: &str = "1";
const CARET: &str = "1;32";

/// Writes diagnostics as `file:line:col: error: message`, with the source line and the
/// [range](Source::range) underlined.
///
/// ```
/// use isogloss_ir::{Diagnostic, Renderer, Source};
///
/// let source = Source::new("main.src", "let x = why");
/// let error = Diagnostic::error(source.position(8).into(), "there is no 'why'");
/// let text = Renderer::new().source(&source).render(&error);
/// assert_eq!(text, "main.src:1:9: error: there is no 'why'\nlet x = why\n        ^~~\n");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Renderer<'a> {
    sources: Vec<&'a Source>,
    color: bool,
}

impl<'a> Renderer<'a> {
    /// A renderer with no sources and no color.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows lines of `source` under the diagnostics that point into it.
    #[must_use]
    pub fn source(mut self, source: &'a Source) -> Self {
        self.sources.push(source);
        self
    }

    /// Whether to use ANSI colors.
    #[must_use]
    pub fn color(mut self, color: bool) -> Self {
        self.color = color;
        self
    }

    /// The text of a diagnostic and its notes, ending in a newline.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let mut out = String::new();
        self.entry(&mut out, diagnostic.severity(), diagnostic.location(), diagnostic.message());
        let callers = std::iter::successors(caller(diagnostic.location()), |location| caller(location));
        for location in callers.take(CALLERS_SHOWN) {
            self.entry(&mut out, Severity::Note, location, "called from here");
        }
        for note in diagnostic.notes().chain(diagnostic.origin()) {
            self.entry(&mut out, note.severity(), note.location(), note.message());
        }
        out
    }

    /// Writes one message, and its line of source if that is known.
    fn entry(&self, out: &mut String, severity: Severity, location: &Location, message: &str) {
        let position = location.position();
        let place = match position {
            Some(position) => position.to_string(),
            None if location.is_unknown() => "<unknown>:0:0".to_owned(),
            None => location.to_string(),
        };
        let severity_style = match severity {
            Severity::Error => "1;31",
            Severity::Warning => "1;35",
            Severity::Remark => "1;34",
            Severity::Note => "1;36",
        };
        self.paint(out, BOLD, &format!("{}: ", printable(&place)));
        self.paint(out, severity_style, &format!("{severity}: "));
        self.paint(out, BOLD, &printable(message));
        out.push('\n');
        self.excerpt(out, location);
    }

    /// Writes the source line of `location`, and underlines its range within that line.
    fn excerpt(&self, out: &mut String, location: &Location) {
        let Some(position) = location.position() else { return };
        let Some(source) = self.sources.iter().find(|source| source.name() == position.file()) else { return };
        let (Some(line), Some(range)) = (source.line(position.line()), source.range(location)) else { return };
        let caret = (position.column().saturating_sub(1) as usize).min(line.len());
        let (start, end) = (caret.saturating_sub(EXCERPT_REACH), line.len().min(caret + EXCERPT_REACH));
        let ellipsis = |cut: bool| if cut { "..." } else { "" };
        let before = ellipsis(start > 0).to_owned() + &printable(&String::from_utf8_lossy(&line[start..caret]));
        let after = printable(&String::from_utf8_lossy(&line[caret..end]));
        let _ = writeln!(out, "{before}{after}{}", ellipsis(end < line.len()));
        // Tabs are repeated, so that the caret lines up however wide the terminal shows them.
        out.extend(before.chars().map(|c| if c == '\t' { c } else { ' ' }));
        let underlined = printable(&String::from_utf8_lossy(&line[caret..end.min(caret + range.len())]));
        self.paint(out, CARET, &format!("^{}", "~".repeat(underlined.chars().count().saturating_sub(1))));
        out.push('\n');
    }

    fn paint(&self, out: &mut String, style: &str, text: &str) {
        let _ = if self.color { write!(out, "\x1b[{style}m{text}\x1b[0m") } else { out.write_str(text) };
    }
}

fn caller(location: &Location) -> Option<&Location> {
    match location.kind() {
        LocationKind::CallSite { caller, .. } => Some(caller),
        _ => None,
    }
}

/// `text`, cut to [`MESSAGE_LENGTH`] and with its control characters escaped, so that an input cannot send commands to
/// a terminal.
fn printable(text: &str) -> String {
    let mut out = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == MESSAGE_LENGTH {
            return out + "...";
        }
        if c.is_control() && c != '\t' { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out
}
