//! The instruction set of PTX 9.4: its opcodes, modifiers, special registers and targets.
//!
//! All of it comes from one table, the text files under `src/isa/table`, whose README gives the notation. Each opcode
//! has one or more *forms*. A form lists the modifiers that it takes, a pattern for each operand, and facts such as its
//! effect on memory and the version that it needs. The ops, the verifier, the reader and the analyses all consult this
//! table, so a new instruction needs only a new line there.
//!
//! [`Opcode`], [`Modifier`] and [`SpecialRegister`] are indices into the table, and are cheap to copy and compare.
//!
//! ```
//! use isogloss_ptx::isa::{Opcode, SpecialRegister, UniformityRule};
//!
//! assert_eq!(Opcode::named("shfl").unwrap().op_name().as_str(), "ptx.shfl");
//! assert_eq!(Opcode::named("load"), None);
//! assert_eq!(SpecialRegister::named("tid.x").unwrap().uniformity(), UniformityRule::Never);
//! ```

mod form;
mod load;
mod need;
pub(crate) mod pattern;

use std::fmt;

pub(crate) use form::{Facts, Form, Impact};
use isogloss_ir::OpName;
use load::{OPCODES, TABLE};
pub(crate) use need::Need;
pub use need::{Architecture, Version};

use crate::attributes::StateSpace;
use crate::types::Scalar;

/// The error for a text that is not the name of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// Its first word is no opcode.
    #[error("PTX has no instruction `{0}`")]
    Opcode(String),
    /// A later word is no modifier of any instruction.
    #[error("PTX has no modifier `.{0}`")]
    Modifier(String),
}

/// Whether a result is the same in all threads of a block that run its op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UniformityRule {
    /// The result is uniform if the operands are.
    Operands,
    /// The result is uniform if the operands are, and the threads share the memory that it is loaded from.
    Memory,
    /// The result is uniform, whatever the operands are.
    Always,
    /// The result may differ between threads, whatever the operands are.
    Never,
}

/// What an instruction does at a barrier of the thread block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Barrier {
    /// It waits for the other threads.
    Sync,
    /// It counts as having arrived, and goes on.
    Arrive,
    /// It waits, and combines a predicate over the threads.
    Reduce,
}

/// The first word of an instruction, such as `ld`. Branches, calls and returns are not opcodes, but have ops of their
/// own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(usize);

impl Opcode {
    /// All opcodes, in the order of the table.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..OPCODES.entries.len()).map(Self)
    }

    /// Looks up an opcode by its name.
    pub fn named(name: &str) -> Option<Self> {
        OPCODES.numbers.get(name).copied().map(Self)
    }

    /// Its name in PTX.
    pub fn name(self) -> &'static str {
        OPCODES.entries[self.0].name
    }

    /// What it does, in a sentence.
    pub fn summary(self) -> &'static str {
        OPCODES.entries[self.0].summary
    }

    /// The name of its op.
    pub fn op_name(self) -> OpName {
        crate::ops::op_name_of(self)
    }

    pub(crate) fn index(self) -> usize {
        self.0
    }

    /// Whether any of its forms is asynchronous.
    pub(crate) fn is_ever_asynchronous(self) -> bool {
        self.forms().any(|form| form.facts.is_asynchronous)
    }

    pub(crate) fn forms(self) -> impl Iterator<Item = &'static Form> + Clone {
        TABLE.forms[self.0].iter()
    }
}

/// A word after the opcode, such as `global` or `u32`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Modifier(u16);

impl Modifier {
    /// Looks up a modifier by its name, without the dot.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.word_numbers.get(name).copied()
    }

    fn word(self) -> &'static load::Word {
        &TABLE.words[usize::from(self.0)]
    }

    /// Its name in PTX, without the dot.
    pub fn name(self) -> &'static str {
        &self.word().name
    }

    /// The type that it names.
    pub fn scalar(self) -> Option<Scalar> {
        self.word().scalar
    }

    /// The state space that it names. `shared::cluster` names [`StateSpace::Shared`].
    pub fn space(self) -> Option<StateSpace> {
        self.word().space
    }
}

/// A register that the hardware fills, or one part of it, such as `tid.x`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SpecialRegister(usize);

impl SpecialRegister {
    /// All special registers, in the order of the table.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..TABLE.specials.len()).map(Self)
    }

    /// Looks up a special register by its name, without the `%`.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.special_numbers.get(name).copied().map(Self)
    }

    /// Its name in PTX, without the `%`.
    pub fn name(self) -> &'static str {
        &TABLE.specials[self.0].name
    }

    /// Its type.
    pub fn scalar(self) -> Scalar {
        TABLE.specials[self.0].types[0]
    }

    /// Whether all threads of a block read the same value from it.
    pub fn uniformity(self) -> UniformityRule {
        self.facts().uniformity
    }

    /// Whether two reads by one thread may differ, as those of a clock do.
    pub fn is_volatile(self) -> bool {
        self.facts().impact != Impact::Pure
    }

    /// Its type, and the narrower ones that it had in early versions.
    pub(crate) fn scalars(self) -> impl Iterator<Item = Scalar> {
        TABLE.specials[self.0].types.iter().copied()
    }

    pub(crate) fn facts(self) -> &'static Facts {
        &TABLE.specials[self.0].facts
    }
}

macro_rules! shown_by_name {
    ($($kind:ident $prefix:literal),*) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($prefix).and_then(|()| f.write_str(self.name()))
            }
        }

        impl fmt::Debug for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}
shown_by_name!(Opcode "", Modifier ".", SpecialRegister "%");
