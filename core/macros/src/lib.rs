//! Declarations of ops, types, attributes, interfaces and dialects for isogloss.
//!
//! Each macro only writes `impl`s of public traits of `isogloss-ir`, which re-exports them.
//! `docs/reference/declarations.md` in the repository is the full reference.

#![forbid(unsafe_code)]

mod common;
mod dialect;
mod enumeration;
mod interface;
mod op;
mod options;
mod payload;

use options::Options;
use proc_macro::TokenStream;

/// Expands one macro: `write` generates the code for `item`, and the mistakes that it notes follow as compile errors.
fn expand<I: syn::parse::Parse>(
    core_crate: &'static str,
    options: TokenStream,
    item: TokenStream,
    write: fn(&mut Options, I) -> proc_macro2::TokenStream,
) -> TokenStream {
    common::CORE_CRATE.set(core_crate);
    let mut options = syn::parse(options).unwrap_or_else(Options::unreadable);
    let (mut output, errors) = match syn::parse(item.clone()) {
        Ok(parsed) => (TokenStream::from(write(&mut options, parsed)), options.into_compile_errors()),
        // The item is kept as it was written, so that its uses do not fail too.
        Err(why) => (item, why.into_compile_error()),
    };
    output.extend(TokenStream::from(errors));
    output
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
    /// `directives(..)`, `parse` and `print`, `verify`, `verify_regions`, `verify_symbols`, `names`, `custom_if`,
    /// `equal_sizes`, `terminator` and `default_dialect`.
    ///
    /// ```
    /// use isogloss_ir::constraints::I64;
    /// use isogloss_ir::traits::Pure;
    /// use isogloss_ir::{Context, Ir, op};
    ///
    /// /// Reads a register.
    /// #[op("cpu.read", traits(Pure), syntax = "`r` $register attr-dict")]
    /// pub struct Read { register: Property<i32>, value: Output<I64> }
    ///
    /// let mut ir = Ir::new(&Context::new());
    /// let value = Read::build(&mut ir.builder_at_end(), 3);
    /// let read: Read = ir.value(value).defined_by().unwrap();
    /// assert_eq!(read.register(), 3);
    /// assert_eq!(read.to_string(), "%0 = cpu.read r 3");
    /// ```
    op, facade_op = op::write;

    /// Declares a type whose parameters are the fields of a struct. The struct is also a type constraint.
    ///
    /// The options are the name, then `syntax = ".."` or else `parse` and `print`, `verify`, `alias = "stem"`,
    /// `interfaces(Trait)`, `element` if vectors and memrefs may hold it, and `recursive(name, body)` if it may hold
    /// itself. A field may have `#[default]` or `#[default(value)]`, and `#[name = "inText"]`. The option `camel_case`
    /// names all fields so in text, and a bare `alias` takes its stem from the name.
    ///
    /// ```
    /// use isogloss_ir::{Type, type_def};
    ///
    /// #[type_def("cpu.queue", syntax = "`<` $element `,` $depth `>`")]
    /// pub struct Queue { element: Type, depth: u32 }
    ///
    /// let ty = Type::new(Queue::new(Type::i8(), 4));
    /// assert_eq!(ty.to_string(), "!cpu.queue<i8, 4>");
    /// assert_eq!(ty.get::<Queue>().unwrap().depth(), 4);
    /// ```
    type_def, facade_type_def = payload::write_type;

    /// Declares an attribute whose parameters are the fields of a struct. The struct can be the type of a property.
    ///
    /// The options are the name, then `syntax = ".."` or else `parse` and `print`, `verify`, `alias = "stem"`,
    /// `camel_case`, `interfaces(Trait)`, and `ty = field` if it is a constant of that field's type.
    ///
    /// ```
    /// use isogloss_ir::{Attribute, Invalid, attr_def};
    ///
    /// #[attr_def("cpu.range", syntax = "`<` struct(params) `>`", verify = verify_range)]
    /// pub struct Range { low: i64, high: i64 }
    ///
    /// fn verify_range(range: &Range) -> Result<(), Invalid> {
    ///     Invalid::unless(range.low() <= range.high(), || "a range must not be empty")
    /// }
    ///
    /// assert_eq!(Attribute::new(Range::new(1, 8)).to_string(), "#cpu.range<low = 1, high = 8>");
    /// assert!(Attribute::try_new(Range::new(8, 1)).is_err());
    /// ```
    attr_def, facade_attr_def = payload::write_attribute;

    /// Declares an enum whose variants are written as keywords: in snake case, unless `#[keyword = ".."]` says
    /// otherwise.
    ///
    /// The option is `i32` or `i64` to hold it as an integer attribute, or the name of a dialect attribute. With
    /// `verbatim`, a keyword is the name of its variant as it stands.
    ///
    /// ```
    /// use isogloss_ir::{Attribute, enumeration};
    ///
    /// #[enumeration("cpu.order")]
    /// pub enum Order { Relaxed, SeqCst }
    ///
    /// assert_eq!(Attribute::from(Order::SeqCst).to_string(), "#cpu.order<seq_cst>");
    /// assert_eq!(Order::Relaxed.keyword(), "relaxed");
    /// ```
    enumeration, facade_enumeration = enumeration::write_enum;

    /// Declares a set of flags from an enum whose discriminants are their bits. One variant must be 0.
    ///
    /// The enum becomes a struct with a constant for each variant. The options are those of `enumeration`, then
    /// `separator = ", "`.
    ///
    /// ```
    /// use isogloss_ir::flags;
    ///
    /// #[flags("cpu.access")]
    /// pub enum Access { None = 0, Read = 1, Write = 2 }
    ///
    /// let both = Access::READ | Access::WRITE;
    /// assert!(both.contains(Access::READ));
    /// assert_eq!(both.to_string(), "read, write");
    /// ```
    flags, facade_flags = enumeration::write_flags;

    /// Declares an interface from a trait `Name<'a>` whose methods take `&self`. It adds the view `NameOp<'a>`, to
    /// which any op with the interface can be cast.
    ///
    /// The options are `verify` and `verify_regions`, functions of that view.
    ///
    /// ```
    /// use isogloss_ir::{Context, Ir, Op, interface, op};
    ///
    /// #[interface]
    /// pub trait Timed<'a> {
    ///     fn cycles(&self) -> u32;
    /// }
    ///
    /// #[op("cpu.pause", interfaces(Timed))]
    /// pub struct Pause {}
    ///
    /// impl<'a> Timed<'a> for Pause<'a> {
    ///     fn cycles(&self) -> u32 {
    ///         40
    ///     }
    /// }
    ///
    /// let mut ir = Ir::new(&Context::new());
    /// Pause::build(&mut ir.builder_at_end());
    /// assert_eq!(ir.root().walk().filter_map(Op::cast::<TimedOp>).map(TimedOp::cycles).sum::<u32>(), 40);
    /// ```
    interface, facade_interface = interface::write;

    /// Declares a dialect on a unit struct, and adds it to the dialects that are linked into the program.
    ///
    /// The options are the namespace, then `ops(..)`, `types(..)`, `attributes(..)`, `enums(..)`, `requires(..)`, and
    /// `register`, a function that is given the `Registry` for anything else.
    ///
    /// ```
    /// use isogloss_ir::{Context, Ir, dialect, op};
    ///
    /// #[dialect("cpu", ops(Halt))]
    /// pub struct CpuDialect;
    ///
    /// #[op("cpu.halt", syntax = "attr-dict")]
    /// pub struct Halt {}
    ///
    /// let ir = Ir::parse(&Context::new().with::<CpuDialect>()?, "cpu.halt")?;
    /// assert!(ir.root().children().all(|op| op.is::<Halt>()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    dialect, facade_dialect = dialect::write;
}
