//! What the optimiser asks of the ops of other dialects, beyond their effects, calls and branches.
//!
//! An op without these interfaces is safe: the optimiser assumes that it keeps each pointer that it is given, and that
//! it may release any object unless its declared effects rule that out.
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
    /// It may point anywhere.
    Unknown,
    /// It points to no object: it is null, or a tag that counting ignores as it does null.
    Null,
    /// It points where this value does. One of the two may be an integer that holds the whole address.
    Same(Value<'a>),
    /// It points into the same memory as this value, exactly this many bytes further on.
    At(Value<'a>, u64),
    /// It points into the same memory as this value, at least this many bytes further on.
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
    /// Where its result points. The optimiser follows the result in place of the operand that this names, and does not
    /// ask for the [`role`](Self::role) of that operand.
    fn origin(&self) -> Origin<'a> {
        Origin::Unknown
    }

    /// What it does with the operand at this position.
    fn role(&self, _operand: usize) -> Role {
        Role::Escapes
    }
}

/// How some code can interact with reference counts. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Influence {
    /// It releases nothing, reads no count and does not unwind. It may retain and allocate.
    None,
    /// Like any unknown code, it may release any object, and so run destructors.
    Releases,
    /// It may read the count of any object.
    Tests,
}

/// An op that states its own [`Influence`], or a function that states the influence of calling it.
#[interface]
pub trait CountInfluence<'a> {
    /// With `None`, the influence follows from the op's effects, or from the function's body. The body is not looked at
    /// if the function answers, or if the linker [may replace](Op::is_interposable) it.
    fn influence(&self) -> Option<Influence>;
}

/// A constant that may point to the metadata of an object.
#[interface]
pub(crate) trait Metadata<'a> {
    /// The function that is sure to be the destructor.
    fn destructor(&self, tables: &SymbolTables<'a>) -> Option<Op<'a>>;
}

/// The last of a chain of ops that build a struct, member by member.
#[interface]
pub(crate) trait Packing<'a> {
    /// If the struct has three members, the ops that insert them, in order. Each comes with the position of the operand
    /// that it inserts, and only the next op uses its result.
    fn three_members(&self) -> Option<[(Op<'a>, usize); 3]>;

    /// If the struct is of three words, a function that rebuilds it in the form that `three_members` recognises.
    fn repacker(&self) -> Option<Repack>;
}

/// Builds a copy of a struct, and returns that.
pub(crate) type Repack = fn(&mut Builder<'_>, ValueId) -> ValueId;

/// What an op does to the words of memory.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    /// Its result is the word at this address.
    Loads(Value<'a>),
    /// It writes `value` to the word at `address`.
    Stores { value: Value<'a>, address: Value<'a> },
    /// It changes no word, releases nothing and goes on to the next op, whatever effects it declares.
    #[cfg_attr(not(feature = "llvm"), expect(dead_code))]
    None,
    /// Like `None`, but it may never get to the next op.
    #[cfg_attr(not(feature = "llvm"), expect(dead_code))]
    MayStop,
}

/// An op that may do no more than one plain [`Access`].
#[interface]
pub(crate) trait WordAccess<'a> {
    /// With `None`, the op's declared effects decide.
    fn access(&self) -> Option<Access<'a>>;
}

/// An op that may compare a pointer with null.
#[interface]
pub(crate) trait NullTest<'a> {
    /// The pointer that is tested, and the value that the op's result has if that pointer is null.
    fn tested(&self) -> Option<(Value<'a>, bool)>;
}
