//! Writing MLIR text, byte for byte as MLIR does.

mod aliases;
mod attribute;
mod display;
mod file;
mod layout;
mod listing;
mod names;
mod op_syntax;
mod operation;
mod parallel;
mod region;
mod survey;

use std::io;
use std::sync::Arc;

pub use file::PrintOptions;
pub use listing::Listing;
pub use names::ResultNames;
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
    out: String,
    sink: Option<Sink<'a>>,
    file: &'a file::FileState,
    /// Set during the pass that only looks for aliases, whose text is thrown away.
    sightings: Option<aliases::Sightings>,
    /// Set if lines have a width to keep to.
    layout: Option<layout::Layout>,
    /// Set if the places of blocks are wanted. All text then stays in `out`.
    listing: Option<Listing>,
    names: Option<Arc<names::Names>>,
    indent: usize,
    depth: usize,
    /// The dialect whose prefix is left out here.
    default_dialect: &'static str,
    /// The default dialect in the regions of the op being printed.
    inner_dialect: &'static str,
    may_fork: bool,
    /// Once `out` is longer than this, the rest is of no interest.
    enough: usize,
}

impl std::fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}

struct Sink<'a> {
    writer: &'a mut (dyn io::Write + Send),
    /// The first failure. Hooks cannot fail, so it waits here for the end.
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
            sightings: None,
            layout: file.options.line_width.map(layout::Layout::new),
            listing: None,
            names: None,
            indent: 0,
            depth: 0,
            default_dialect: "builtin",
            inner_dialect: "",
            may_fork: false,
            enough: usize::MAX,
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
    /// The start of a long text is written first. If that fills a message, `f` refuses it, and the rest is never printed.
    pub(crate) fn show(item: impl Print + Copy, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // The margin keeps the start longer than a message after it is cut at the boundary of a character.
        const START_BYTES: usize = MESSAGE_BYTES + 8;
        let start = Printer::render(|p| {
            p.enough = START_BYTES;
            p.print(item);
        });
        if start.len() <= START_BYTES {
            return f.write_str(&start);
        }
        let written = start.floor_char_boundary(START_BYTES);
        f.write_str(&start[..written])?;
        f.write_str(&Printer::render(|p| _ = p.print(item))[written..])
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
            if self.out.len() > self.enough {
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

    #[inline]
    fn start_line(&mut self, indent: usize) -> &mut Self {
        const SPACES: &str = "                ";
        (0..indent / SPACES.len()).for_each(|_| self.out.push_str(SPACES));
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

    /// Hands on the text so far, which must end a line.
    fn flush(&mut self) {
        if let Some(sink) = &mut self.sink {
            sink.write(&self.out);
        }
        if self.sink.is_some() || self.sightings.is_some() {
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

    #[inline]
    pub(crate) fn hex_byte(&mut self, byte: u8) {
        self.out.extend([byte >> 4, byte & 15].map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])));
    }

    /// Prints a number below 1000, as most names are.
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
        if self.out.len() > self.enough {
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
