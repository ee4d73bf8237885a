//! The tokens of LLVM IR: numbers, keywords, strings and names.

use isogloss_ir::Text;

use super::Writer;
use crate::spelling::{UNNAMED_PREFIX, is_in_word, is_plain_in_string, is_word};

impl Writer<'_> {
    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    pub(super) fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Writes a keyword that the IR holds as text, and so may be anything.
    pub(super) fn word(&mut self, word: &str) -> &mut Self {
        if is_word(word) {
            self.text(word)
        } else {
            self.fail(format_args!("has {word:?} where LLVM IR needs a keyword"))
        }
    }

    /// Has `write_item` write each of `items`, with commas between them.
    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write_item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            self.text_if(position > 0, ", ");
            write_item(self, item);
        }
        self
    }

    /// Writes `bytes`, with `\XX` for each that is not `is_plain`.
    pub(super) fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> &mut Self {
        let hex = |digit: u8| char::from(b"0123456789ABCDEF"[usize::from(digit)]);
        for &byte in bytes {
            if is_plain(byte) {
                self.out.push(byte.into());
            } else {
                self.out.extend(['\\', hex(byte >> 4), hex(byte & 15)]);
            }
        }
        self
    }

    pub(super) fn string(&mut self, text: &Text) -> &mut Self {
        self.text("\"").escaped(text.as_bytes(), is_plain_in_string).text("\"")
    }

    /// Writes the name of a global, struct or comdat after its `sigil`, in quotes if it needs them.
    pub(super) fn name(&mut self, sigil: &str, name: &Text) -> &mut Self {
        let bytes = name.as_bytes();
        self.text(sigil);
        if let Some(digits @ [_, ..]) = bytes.strip_prefix(UNNAMED_PREFIX.as_bytes())
            && digits.iter().all(u8::is_ascii_digit)
        {
            self.escaped(digits, |_| true)
        } else if bytes.is_empty() || bytes.contains(&0) {
            self.fail(format_args!("has the name {name:?}, which LLVM does not allow"))
        } else if !bytes[0].is_ascii_digit() && bytes.iter().all(|&byte| is_in_word(byte)) {
            self.escaped(bytes, |_| true)
        } else {
            self.string(name)
        }
    }

    /// Writes a use of the symbol `name`, which the module must define.
    pub(super) fn symbol(&mut self, name: &Text) -> &mut Self {
        if !self.symbols.contains_key(name) {
            self.fail(format_args!("refers to {name:?}, which the module does not define"));
        }
        self.name("@", name)
    }
}
