//! Writing MLIR text, byte for byte as MLIR does.
//!
//! A [`Printer`] appends to a string, and hands that to the writer in large pieces. It recurses through [`operation`]
//! and [`region`], and calls the print hooks of dialects on the way. [`file`](mod@file) lists the passes that printing
//! a whole file takes, and is the place to start reading.

mod aliases;
mod attribute;
mod body_facts;
mod display;
mod distinct;
mod file;
pub(crate) mod fragments;
mod layout;
mod listing;
mod names;
mod op_syntax;
mod operation;
mod options;
mod parallel;
mod region;
mod resources;

use std::io;
use std::sync::Arc;

pub use listing::Listing;
pub use names::ResultNames;
pub use op_syntax::DirectiveFields;
pub use options::PrintOptions;
pub use region::RegionStyle;

use crate::support::Identifier;
use crate::support::limits::with_stack;
use crate::support::message::MESSAGE_BYTES;
use crate::text::parse::is_bare_identifier;
use crate::values::Float;

/// Text goes to the sink in pieces of about this size.
const FLUSH_BYTES: usize = 128 << 10;

/// What a [`Printer`] can print: types, attributes, the names of values and blocks, and numbers.
pub trait Print {
    /// Prints it.
    fn print(self, p: &mut Printer<'_>);
}

/// The writer that print hooks are given. Its methods chain.
///
/// [`Parser`](crate::Parser) shows the two hooks of an op.
///
/// ```
/// use isogloss_ir::{Printer, Type};
///
/// let text = Printer::render(|p| {
///     p.symbol_name("my function").text("(").list([Type::i32(), Type::f64()]).text(")");
/// });
/// assert_eq!(text, r#"@"my function"(i32, f64)"#);
/// ```
pub struct Printer<'a> {
    /// The text that has not gone to the sink yet. Without a sink, it is all the text.
    out: String,
    sink: Option<Sink<'a>>,
    file: &'a file::FileState,
    /// Set during the dry run that only looks for what needs an alias, and whose text is thrown away.
    alias_candidates: Option<aliases::AliasCandidates>,
    /// Set if lines have a width to keep to.
    layout: Option<layout::Layout>,
    /// Set if the places of blocks are wanted. All text then stays in `out`.
    listing: Option<Listing>,
    /// The names of the values and blocks in the store that is being printed.
    names: Option<Arc<names::Names>>,
    /// The number of spaces before the current op.
    indent: usize,
    /// How deep the recursion is, which tells when it needs a fresh stack.
    depth: usize,
    /// The dialect whose prefix is left out here.
    default_dialect: &'static str,
    /// The default dialect in the regions of the op being printed.
    inner_dialect: &'static str,
    may_use_threads: bool,
    /// Once `out` is longer than this, printing may stop early, because the caller only wants the start of the text.
    length_limit: usize,
}

impl std::fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}

/// The writer that the text goes to.
struct Sink<'a> {
    writer: &'a mut (dyn io::Write + Send),
    /// The first failure. A print hook cannot return an error, so it is kept here until the end.
    outcome: io::Result<()>,
}

impl Sink<'_> {
    fn write(&mut self, text: &str) {
        if self.outcome.is_ok() {
            self.outcome = self.writer.write_all(text.as_bytes());
        }
    }
}

impl<'a> Printer<'a> {
    fn new(file: &'a file::FileState) -> Self {
        Self {
            out: String::new(),
            sink: None,
            file,
            alias_candidates: None,
            layout: file.options.line_width.map(layout::Layout::new),
            listing: None,
            names: None,
            indent: 0,
            depth: 0,
            default_dialect: "builtin",
            inner_dialect: "",
            may_use_threads: false,
            length_limit: usize::MAX,
        }
    }

    /// The text that `print` writes, with no aliases.
    pub fn render(print: impl FnOnce(&mut Printer<'_>)) -> String {
        let file = file::FileState::default();
        let mut p = Printer::new(&file);
        print(&mut p);
        p.out
    }

    /// Writes `item` for `Display`.
    ///
    /// The text of a type or attribute can be huge, and a diagnostic keeps only its start. So only the start is printed
    /// and written at first. If `f` belongs to a diagnostic, it is then full and returns an error, and the rest is
    /// never printed.
    pub(crate) fn show(item: impl Print + Copy, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // The margin keeps the start longer than a message after it is cut at the boundary of a character.
        const START_BYTES: usize = MESSAGE_BYTES + 8;
        let start = Printer::render(|p| {
            p.length_limit = START_BYTES;
            p.print(item);
        });
        if start.len() <= START_BYTES {
            return f.write_str(&start);
        }
        let written = start.floor_char_boundary(START_BYTES);
        f.write_str(&start[..written])?;
        f.write_str(&Printer::render(|p| _ = p.print(item))[written..])
    }

    /// Whether it only looks for what needs an alias, so that its text is thrown away.
    pub(crate) fn is_dry_run(&self) -> bool {
        self.alias_candidates.is_some()
    }

    /// Writes `text` as it is. It should hold no line break.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Prints `item`.
    #[inline]
    pub fn print(&mut self, item: impl Print) -> &mut Self {
        item.print(self);
        self
    }

    /// Prints `items` with commas between them.
    #[inline]
    pub fn list(&mut self, items: impl IntoIterator<Item = impl Print>) -> &mut Self {
        self.list_with(items, |p, item| p.print(item))
    }

    /// Prints each of `items` by `print`, with commas between them.
    #[inline]
    pub fn list_with<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl for<'p> FnMut(&'p mut Self, T) -> &'p mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if self.out.len() > self.length_limit {
                break;
            } else if position > 0 {
                self.text(",").soft_break();
            }
            print(self, item);
        }
        self
    }

    /// Ends the line, and indents the next as far as the current op.
    #[inline]
    pub fn newline(&mut self) -> &mut Self {
        self.end_line();
        self.start_line(self.indent)
    }

    /// Runs `print` with its new lines indented one step further.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += 2;
        print(self);
        self.indent -= 2;
        self
    }

    /// Writes `indent` spaces.
    #[inline]
    fn start_line(&mut self, indent: usize) -> &mut Self {
        const SPACES: &str = "                ";
        for _ in 0..indent / SPACES.len() {
            self.out.push_str(SPACES);
        }
        // A copy of constant length and a cut are faster than a copy of varying length.
        let end = self.out.len() + indent % SPACES.len();
        self.out.push_str(SPACES);
        self.out.truncate(end);
        self
    }

    #[inline]
    fn end_line(&mut self) {
        if let Some(layout) = &mut self.layout {
            layout.wrap_last_line(&mut self.out);
        }
        self.out.push('\n');
        if self.out.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    /// Writes the text so far to the sink, or drops it in the dry run. The text must end with a whole line.
    fn flush(&mut self) {
        if let Some(sink) = &mut self.sink {
            sink.write(&self.out);
        }
        if self.sink.is_some() || self.alias_candidates.is_some() {
            self.out.clear();
        }
    }

    /// Prints `bytes` as a string literal.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.out.push('"');
        for &byte in bytes.as_ref() {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => self.text("\\").hex_byte(byte),
            }
        }
        self.text("\"")
    }

    /// Prints `name` bare if it can be read so, and as a string literal otherwise.
    pub fn identifier_or_string(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        match str::from_utf8(name.as_ref()) {
            Ok(bare) if is_bare_identifier(bare.as_bytes()) => self.text(bare),
            _ => self.string(name),
        }
    }

    /// Prints `@name`.
    pub fn symbol_name(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.text("@").identifier_or_string(name)
    }

    /// Prints `byte` as two hexadecimal digits.
    #[inline]
    pub(crate) fn hex_byte(&mut self, byte: u8) {
        self.out.extend([byte >> 4, byte & 15].map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])));
    }

    /// Prints a number below 1000. Most names are such numbers, and this is faster for them than the general
    /// conversion.
    #[inline]
    fn small_number(&mut self, number: u16) {
        let digit = |scale: u16| char::from(b'0' + (number / scale % 10) as u8);
        if number >= 100 {
            self.out.push(digit(100));
        }
        if number >= 10 {
            self.out.push(digit(10));
        }
        self.out.push(digit(1));
    }

    pub(crate) fn repeat(&mut self, character: char, count: usize) -> &mut Self {
        self.out.extend(std::iter::repeat_n(character, count));
        self
    }

    /// Runs `print` one level deeper in a recursion.
    #[inline]
    pub(crate) fn deeper(&mut self, print: impl FnOnce(&mut Self) + Send) {
        if self.out.len() > self.length_limit {
            return;
        }
        self.depth += 1;
        with_stack(self.depth, || print(self));
        self.depth -= 1;
    }
}

macro_rules! print_integers {
    ($($integer:ty),*) => {$(
        impl Print for $integer {
            #[inline]
            fn print(self, p: &mut Printer<'_>) {
                match u16::try_from(self) {
                    Ok(small @ ..1000) => p.small_number(small),
                    _ => _ = p.text(itoa::Buffer::new().format(self)),
                }
            }
        }
    )*};
}
print_integers!(u32, u64, usize, i32, i64);

impl Print for u8 {
    fn print(self, p: &mut Printer<'_>) {
        p.print(u32::from(self));
    }
}

impl Print for u16 {
    fn print(self, p: &mut Printer<'_>) {
        p.print(u32::from(self));
    }
}

impl Print for bool {
    fn print(self, p: &mut Printer<'_>) {
        p.text(if self { "true" } else { "false" });
    }
}

impl Print for Float {
    fn print(self, p: &mut Printer<'_>) {
        p.text(&self.to_string());
    }
}

/// Bare if it can be read so, and as a string literal otherwise.
impl Print for Identifier {
    fn print(self, p: &mut Printer<'_>) {
        if is_bare_identifier(self.as_str().as_bytes()) {
            p.text(self.as_str())
        } else {
            p.string(self.as_str())
        };
    }
}
