//! What is known of one version of a file: its IR, its outline and its diagnostics.

use std::ops::Range;

use isogloss_ir::outline::{Outline, Token, TokenKind, Tokens};
use isogloss_ir::{Context, Diagnostic, Diagnostics, Ir, Op, ParseOptions, Severity, Source};
use isogloss_verifier::verify;
use serde_json::{Value as Json, json};

use super::document::Document;

/// Test files hold several independent pieces, with this between them.
const SPLIT_MARKER: &str = "// -----";

/// The most diagnostics of a file that are sent. More would only make the editor slow.
const DIAGNOSTIC_LIMIT: usize = 1000;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A part of the file between markers.
pub(super) struct Piece {
    pub(super) range: Range<usize>,
    /// `None` if the reader gave up.
    pub(super) ir: Option<Ir>,
    pub(super) outline: Outline,
}

impl Piece {
    /// The innermost op whose text holds `offset`.
    pub(super) fn op_at(&self, offset: usize) -> Option<Op<'_>> {
        self.ir.as_ref()?.try_op(self.outline.op_at(offset)?.0)
    }
}

pub(super) struct Analysis {
    context: Context,
    /// The document's text, with the same offsets.
    source: Source,
    pub(super) pieces: Vec<Piece>,
    diagnostics: Diagnostics,
}

impl Analysis {
    pub(super) fn new(context: &Context, document: &Document) -> Self {
        let mut bytes = document.text().as_bytes().to_vec();
        // A source would drop the mark, and its offsets would be off.
        if document.text().starts_with(BYTE_ORDER_MARK) {
            bytes[..BYTE_ORDER_MARK.len()].fill(b' ');
        }
        let source = Source::new(document.uri(), bytes);
        let mut pieces = Vec::new();
        let mut diagnostics = Diagnostics::new();
        for range in source.split(SPLIT_MARKER) {
            let read = ParseOptions::new().range(range.clone()).outline(true).parse_partly(context, &source);
            diagnostics.extend(read.diagnostics);
            if let Some(ir) = &read.ir {
                diagnostics.record(verify(ir.root()));
            }
            pieces.push(Piece { range, ir: read.ir, outline: read.outline });
        }
        diagnostics.sort_by_position();
        Self { context: context.clone(), source, pieces, diagnostics }
    }

    pub(super) fn text(&self) -> &[u8] {
        self.source.bytes()
    }

    pub(super) fn diagnostics(&self, document: &Document) -> Vec<Json> {
        let mut all: Vec<_> =
            self.diagnostics.iter().take(DIAGNOSTIC_LIMIT).map(|found| self.diagnostic(document, found)).collect();
        if let Some(first_omitted) = self.diagnostics.iter().nth(DIAGNOSTIC_LIMIT) {
            let message =
                format!("only the first {DIAGNOSTIC_LIMIT} diagnostics are shown, and there are more from here on");
            all.push(self.diagnostic(document, &Diagnostic::error(first_omitted.location().clone(), message)));
        }
        all
    }

    fn diagnostic(&self, document: &Document, found: &Diagnostic) -> Json {
        let range_of = |part: &Diagnostic| self.source.range(part.location());
        let range = range_of(found).unwrap_or_default();
        let severity = match found.severity() {
            Severity::Error => 1,
            Severity::Warning => 2,
            _ => 3,
        };
        let note = |note: &Diagnostic| json!({ "location": document.location(range_of(note).unwrap_or(range.clone())), "message": note.message() });
        json!({
            "range": document.range(range.clone()),
            "severity": severity,
            "source": "isogloss",
            "message": found.message(),
            "relatedInformation": found.notes().map(note).collect::<Vec<_>>(),
        })
    }

    pub(super) fn cursor<'a>(&'a self, document: &'a Document, offset: usize) -> Cursor<'a> {
        // The first piece starts at 0.
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.range.start <= offset) - 1];
        Cursor { context: &self.context, document, text: self.text(), piece, offset }
    }
}

/// A place that the editor asks about.
pub(super) struct Cursor<'a> {
    pub(super) context: &'a Context,
    pub(super) document: &'a Document,
    pub(super) text: &'a [u8],
    pub(super) piece: &'a Piece,
    pub(super) offset: usize,
}

impl<'a> Cursor<'a> {
    /// The tokens of the whole piece.
    pub(super) fn tokens(&self) -> Tokens<'a> {
        Tokens::new(self.text, self.piece.range.clone())
    }

    /// The tokens of the cursor's line that start at or before it.
    pub(super) fn tokens_up_to(&self) -> impl Iterator<Item = Token<'a>> {
        let line_on = self.document.line_start(self.offset)..self.text.len();
        Tokens::new(self.text, line_on).take_while(|token| token.range().start <= self.offset)
    }

    /// The name, word or string that the cursor is in or just after. For `%name#1`, that is `%name`.
    pub(super) fn token(&self) -> Option<Token<'a>> {
        let mut found: Option<Token<'a>> = None;
        let mut end = 0;
        for token in self.tokens_up_to().filter(|token| !matches!(token.kind(), TokenKind::Punctuation(_))) {
            if found.is_none_or(|value| member_of(value, token).is_none()) {
                found = Some(token);
            }
            end = token.range().end;
        }
        found.filter(|_| self.offset <= end)
    }
}

/// The number in `%name#1`, if that is what the tokens `value` and `next` spell.
pub(super) fn member_of(value: Token<'_>, next: Token<'_>) -> Option<usize> {
    let is_joined = value.kind() == TokenKind::Value && value.range().end == next.range().start;
    str::from_utf8(next.text().strip_prefix(b"#").filter(|_| is_joined)?).ok()?.parse().ok()
}
