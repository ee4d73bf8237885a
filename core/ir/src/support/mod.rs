//! The first layer: small tools that know nothing of IR.

pub(crate) mod brackets;
mod identifier;
pub(crate) mod limits;
pub(crate) mod message;
pub(crate) mod scan;
mod short_list;
pub(crate) mod threads;
mod type_name;

pub use identifier::Identifier;
pub use limits::{NESTING_LIMIT, with_stack};
pub use message::{counted, separated};
pub use short_list::ShortList;
pub(crate) use type_name::short_type_name;
