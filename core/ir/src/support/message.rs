//! The text of messages.
//!
//! A type that doubles through aliases can stand for many megabytes, and each of many errors may name it. So a message is
//! formatted into a buffer of limited size, and a type or attribute stops printing as soon as its output is refused.

use std::fmt::{self, Write};

/// A message is cut off after this many bytes.
pub(crate) const MESSAGE_BYTES: usize = 16 << 10;

/// A string that refuses to grow past [`MESSAGE_BYTES`].
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = MESSAGE_BYTES - self.0.len();
        self.0.push_str(&text[..text.floor_char_boundary(room)]);
        if text.len() <= room { Ok(()) } else { Err(fmt::Error) }
    }
}

/// The text of `message`, with `...` in place of the end of a long one.
pub(crate) fn abridged(message: impl fmt::Display) -> String {
    let mut text = Bounded(String::new());
    match write!(text, "{message}") {
        Ok(()) => text.0,
        Err(fmt::Error) => text.0 + "...",
    }
}

/// Displays `items` with `separator` between them. They are formatted only when the result is displayed.
pub fn separated<T: fmt::Display>(items: impl IntoIterator<Item = T>, separator: &str) -> impl fmt::Display {
    let items: Vec<T> = items.into_iter().collect();
    fmt::from_fn(move |f| {
        for (position, item) in items.iter().enumerate() {
            write!(f, "{}{item}", if position == 0 { "" } else { separator })?;
        }
        Ok(())
    })
}

/// Displays a number with a regular noun, for messages: `1 operand`, `2 operands`.
pub fn counted(count: usize, noun: &str) -> impl fmt::Display {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
