//! What the optimiser asks of the ops of other dialects, beyond their effects, calls and branches.
//!
//! An op without these interfaces is safe: the optimiser assumes that it keeps each pointer that it is given, and that it
//! may release any object unless its declared effects rule that out.
//!
//! ```
//! use isogloss_arc::interfaces::{Influence, CountInfluence, PointerUse, Role};
//! use isogloss_arc::passes::Optimize;
//! use isogloss_arc::types::ReferenceType;
//! use isogloss_ir::{Context, Ir, dialect, op};
//! use isogloss_passes::Pipeline;
//!
//! #[dialect("demo", ops(Print, Scope), requires(isogloss_arc::ArcDialect))]
//! pub struct Demo;
//!
//! #[op("demo.scope", traits(isogloss_ir::traits::NoTerminator), syntax = "$body attr-dict")]
//! pub struct Scope { body: Region }
//!
//! /// Prints an object.
//! #[op("demo.print", interfaces(CountInfluence, PointerUse), syntax = "$object attr-dict")]
//! pub struct Print { object: Operand<ReferenceType> }
//!
//! impl<'a> CountInfluence<'a> for Print<'a> {
//!     fn influence(&self) -> Option<Influence> { Some(Influence::None) }
//! }
//!
//! impl<'a> PointerUse<'a> for Print<'a> {
//!     fn role(&self, _: usize) -> Role { Role::Inspected }
//! }
//!
//! let text = "demo.scope {
//!   ^entry(%x: !arc.ref):
//!     arc.retain %x : !arc.ref
//!     demo.print %x
//!     arc.release %x : !arc.ref
//! }";
//! let mut ir = Ir::parse(&Context::new().with::<Demo>()?, text)?;
//! let report = Pipeline::new().with(Optimize::default()).run(&mut ir)?;
//! assert_eq!(report.count(Optimize::LOCAL_PAIRS), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Builder, Op, Value, ValueId, interface};

/// Where the one result of an op points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin<'a> {
    /// Anywhere.
    Unknown,
    /// To no object: it is null, or a tag that counting ignores as it does null.
    Null,
    /// Where this value does. One of the two may be an integer that holds the whole address.
    Same(Value<'a>),
    /// Into what this value points to, just this many bytes further on.
    At(Value<'a>, u64),
    /// Into what this value points to, at least this many bytes further on.
    Inside(Value<'a>, u64),
}

/// What an op does with a pointer among its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It may keep the pointer or pass it on, and a reference with it.
    Escapes,
    /// It compares the pointer or goes through it, and keeps nothing of it.
    Inspected,
    /// It only writes through the pointer. If nothing reads that memory, the op can be erased.
    Filled,
    /// It only frees the object, as a destructor does last.
    Freed,
}

/// An op that makes or takes pointers in a known way.
#[interface]
pub trait PointerUse<'a> {
    /// Where its result points. To be the origin of a result is no use of an operand: its role is not asked.
    fn origin(&self) -> Origin<'a> {
        Origin::Unknown
    }

    /// What it does with the operand at this position.
    fn role(&self, _operand: usize) -> Role {
        Role::Escapes
    }
}

/// How far what code does can depend on counts. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Influence {
    /// Not at all. It may retain and allocate, but it does not unwind.
    None,
    /// It is like code that cannot be seen: it may release any object, and so run destructors.
    Releases,
    /// It may read the count of any object.
    Tests,
}

/// An op that knows its [`Influence`], or a function that knows that of a call of it.
#[interface]
pub trait CountInfluence<'a> {
    /// `None` leaves it to the op's effects, or to the function's body. A function that answers is not looked into,
    /// and nor is one that the linker [may replace](Op::is_interposable).
    fn influence(&self) -> Option<Influence>;
}

/// A constant that may point to the metadata of an object.
#[interface]
pub(crate) trait Metadata<'a> {
    /// The function that is sure to be the destructor.
    fn destructor(&self, tables: &SymbolTables<'a>) -> Option<Op<'a>>;
}

/// An op that ends the making of a struct.
#[interface]
pub(crate) trait Packing<'a> {
    /// If the struct has three members: the ops that put them in, in order, each with the position of that operand.
    /// Nothing but the next of them uses their results.
    fn three_members(&self) -> Option<[(Op<'a>, usize); 3]>;

    /// If the struct is of three words: what packs them afresh, so that `three_members` finds them.
    fn repacker(&self) -> Option<Repack>;
}

pub(crate) type Repack = fn(&mut Builder<'_>, ValueId) -> ValueId;

/// What an op does to the words of memory.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    /// Its result is the word at this address.
    Loads(Value<'a>),
    Stores {
        value: Value<'a>,
        address: Value<'a>,
    },
    /// It changes none, releases nothing and goes on to the next op, whatever effects it has.
    #[cfg_attr(not(feature = "llvm"), expect(dead_code))]
    None,
    /// The same, but it may never get to the next op.
    #[cfg_attr(not(feature = "llvm"), expect(dead_code))]
    MayStop,
}

/// An op that may do no more than one plain [`Access`].
#[interface]
pub(crate) trait WordAccess<'a> {
    /// `None` leaves it to the op's effects.
    fn access(&self) -> Option<Access<'a>>;
}

/// An op that may compare a pointer with null.
#[interface]
pub(crate) trait NullTest<'a> {
    /// The pointer, and the result for which it is null.
    fn tested(&self) -> Option<(Value<'a>, bool)>;
}
