//! The text of messages.
//!
//! A type that doubles through aliases can stand for many megabytes, and each of many errors may name it. So while a
//! message is made, types and attributes display only their start. Anywhere else they display in full.

use std::cell::Cell;
use std::fmt;

const SHOWN_IN_MESSAGES: usize = 4096;

thread_local!(static SHOWN_BYTES: Cell<usize> = const { Cell::new(usize::MAX) });

/// How many bytes of a type or attribute are displayed just now.
pub(crate) fn shown_bytes() -> usize {
    SHOWN_BYTES.get()
}

/// While it lives, this thread is making a message, or running checks that may make some.
#[derive(Debug)]
pub struct Abridging(usize);

impl Abridging {
    /// Cuts off what this thread displays from now on.
    pub fn start() -> Self {
        Self::to(SHOWN_IN_MESSAGES)
    }

    pub(crate) fn to(bytes: usize) -> Self {
        Self(SHOWN_BYTES.replace(bytes))
    }
}

impl Drop for Abridging {
    fn drop(&mut self) {
        SHOWN_BYTES.set(self.0);
    }
}

/// The text of `message`.
pub(crate) fn abridged(message: impl fmt::Display) -> String {
    let _abridging = Abridging::start();
    message.to_string()
}

/// Displays `items` with `separator` between them, for messages.
pub fn separated<T: fmt::Display>(items: impl IntoIterator<Item = T>, separator: &str) -> impl fmt::Display {
    let (mut text, mut before) = (String::new(), "");
    for item in items {
        text += before;
        text += &item.to_string();
        before = separator;
    }
    text
}

/// Displays a number with a regular noun, for messages: `1 operand`, `2 operands`.
pub fn counted(count: usize, noun: &str) -> impl fmt::Display {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
