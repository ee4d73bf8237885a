//! A reader and evaluator of [TableGen](https://llvm.org/docs/TableGen/ProgRef.html), the language of LLVM's `.td` files.
//!
//! An [`Evaluator`] reads files and gives [`Records`]: the same records as LLVM 22's `llvm-tblgen`, down to the names of the
//! anonymous ones. A [`Record`] has superclasses and fields, and each field has a [`Value`].
//!
//! ```
//! use isogloss_tablegen::Evaluator;
//!
//! let mut evaluator = Evaluator::new();
//! evaluator.read_text("shapes.td", r#"
//!     class Polygon<int n> { int corners = n; string summary = NAME # " has " # corners # " corners"; }
//!     def Square : Polygon<4>;
//! "#)?;
//! let square = evaluator.records().def("Square").unwrap();
//! assert!(square.is_a("Polygon"));
//! assert_eq!(square.string("summary"), Some("Square has 4 corners"));
//! # Ok::<(), isogloss_tablegen::Error>(())
//! ```
//!
//! Input that exceeds one of the [`limits`] gives an [`Error`] with a location, like any other mistake.

#![forbid(unsafe_code)]

mod error;
mod eval;
mod lex;
pub mod limits;
mod parse;
mod print;
mod store;
mod view;

pub use error::{Error, Location, Note};
pub use eval::Evaluator;
pub use store::{RecordId, Records};
pub use view::{Dag, DagArgument, Expression, Field, List, Record, Type, Value};
