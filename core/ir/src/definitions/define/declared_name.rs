//! The name of an op that `#[op]` declares.

use std::sync::LazyLock;

use crate::definitions::OpName;

/// An op's name, whose description is made on first use.
///
/// A name is asked for wherever an op is cast or built. A plain `LazyLock` would put its slow path in each of those places.
#[derive(Debug)]
pub struct DeclaredName(LazyLock<OpName>);

impl DeclaredName {
    /// The name that `describe` makes.
    pub const fn new(describe: fn() -> OpName) -> Self {
        Self(LazyLock::new(describe))
    }

    /// The name.
    #[inline]
    pub fn get(&self) -> OpName {
        match LazyLock::get(&self.0) {
            Some(&name) => name,
            None => self.describe(),
        }
    }

    #[cold]
    #[inline(never)]
    fn describe(&self) -> OpName {
        *self.0
    }
}
