//! Declarations of ops, types, attributes, interfaces and dialects for isogloss.
//!
//! Each macro only writes `impl`s of public traits of `isogloss-ir`, which re-exports them. `docs/declarations.md` in
//! the repository is the full reference.

#![forbid(unsafe_code)]

mod common;
mod dialect;
mod enumeration;
mod interface;
mod op;
mod options;
mod payload;
mod spacing;
mod syntax;

use options::Options;
use proc_macro::TokenStream;

fn expand<I: syn::parse::Parse>(
    core_crate: &'static str,
    options: TokenStream,
    item: TokenStream,
    write: fn(&mut Options, I) -> proc_macro2::TokenStream,
) -> TokenStream {
    common::CORE_CRATE.set(core_crate);
    let mut options = syn::parse(options).unwrap_or_else(Options::unreadable);
    match syn::parse(item.clone()) {
        Ok(item) => [write(&mut options, item), options.into_compile_errors()].map(TokenStream::from),
        Err(why) => [item, why.into_compile_error().into()],
    }
    .into_iter()
    .collect()
}

/// Declares each macro twice, since its output must name the crate that the user has: `isogloss-ir` or the facade.
macro_rules! attribute_macros {
    ($($(#[$doc:meta])* $name:ident, $for_facade:ident = $write:path;)*) => {$(
        $(#[$doc])*
        #[proc_macro_attribute]
        pub fn $name(options: TokenStream, item: TokenStream) -> TokenStream {
            expand("isogloss_ir", options, item, $write)
        }

        $(#[$doc])*
        #[proc_macro_attribute]
        pub fn $for_facade(options: TokenStream, item: TokenStream) -> TokenStream {
            expand("isogloss", options, item, $write)
        }
    )*};
}

attribute_macros! {
    /// Declares an op: its typed view, accessors, builder, constraint checks, syntax and reference page.
    ///
    /// The struct becomes a `Copy` view with one lifetime, which derefs to `Op`.
    ///
    /// | Field type | Declares |
    /// |---|---|
    /// | `Operand<C>`, `Output<C>` | an operand or result whose type meets the constraint `C`; also in `Option` or `Vec` |
    /// | `Vec<Vec<Operand<C>>>` | lists of operands; `#[sizes = "name"]` names the property that holds their lengths |
    /// | `Property<T>` | a property; also in `Option`, or with `#[default(value)]` |
    /// | `Flag` | a unit property, read as a `bool` |
    /// | `Region`, `Region<OneBlock>`, `Region<AtMostOneBlock>` | a region; the last may be in `Vec` |
    /// | `Successor` | a successor; the last may be in `Vec`; `#[operands(field)]` makes the op a `Branch` |
    ///
    /// A field may have `#[name = "inText"]`, and an operand or result `#[infer(expression)]` over other fields.
    ///
    /// The options are the name, then `traits(..)`, `interfaces(..)`, `same_type(field, ..)`, `syntax = ".."` or else
    /// `parse` and `print`, `verify`, `verify_regions`, `verify_symbols`, `names`, `terminator` and `default_dialect`.
    op, facade_op = op::write;

    /// Declares a type whose parameters are the fields of a struct. The struct is also a type constraint.
    ///
    /// The options are the name, then `syntax = ".."` or else `parse` and `print`, `verify`, `alias = "stem"`, and `element`
    /// if vectors and memrefs may hold it. A field may have `#[default(value)]` and `#[name = "inText"]`.
    type_def, facade_type_def = payload::write_type;

    /// Declares an attribute whose parameters are the fields of a struct. The struct can be the type of a property.
    ///
    /// The options are the name, then `syntax = ".."` or else `parse` and `print`, `verify`, `alias = "stem"`, and
    /// `ty = field` if it is a constant of that field's type.
    attr_def, facade_attr_def = payload::write_attribute;

    /// Declares an enum whose variants are written as keywords: in snake case, unless `#[keyword = ".."]` says otherwise.
    ///
    /// The option is `i32` or `i64` to hold it as an integer attribute, or the name of a dialect attribute.
    enumeration, facade_enumeration = enumeration::write_enum;

    /// Declares a set of flags from an enum whose discriminants are their bits. One variant must be 0.
    ///
    /// The enum becomes a struct with a constant for each variant. The options are those of `enumeration`, then
    /// `separator = ", "`.
    flags, facade_flags = enumeration::write_flags;

    /// Declares an interface from a trait `Name<'a>` whose methods take `&self`. It adds the view `NameOp<'a>`, to which
    /// any op with the interface can be cast.
    ///
    /// The options are `verify` and `verify_regions`, functions of that view.
    interface, facade_interface = interface::write;

    /// Declares a dialect on a unit struct, and adds it to the dialects that are linked into the program.
    ///
    /// The options are the namespace, then `ops(..)`, `types(..)`, `attributes(..)`, `enums(..)`, `requires(..)`, and
    /// `register`, a function that is given the `Registry` for anything else.
    dialect, facade_dialect = dialect::write;
}
