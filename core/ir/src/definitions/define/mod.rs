//! What a dialect crate implements. The macros write these impls from declarations; all can be written by hand too.
//!
//! ```
//! use std::sync::OnceLock;
//!
//! use isogloss_ir::constraints::AnyType;
//! use isogloss_ir::define::{Arity, OpDescription};
//! use isogloss_ir::{AsOp, Op, OpDef, OpName, OpView, traits};
//!
//! #[derive(Clone, Copy)]
//! struct Consume<'a>(Op<'a>);
//!
//! impl<'a> AsOp<'a> for Consume<'a> {
//!     fn op(&self) -> Op<'a> {
//!         self.0
//!     }
//! }
//!
//! impl<'a> OpDef<'a> for Consume<'a> {
//!     type View<'b> = Consume<'b>;
//!
//!     fn op_name() -> OpName {
//!         static NAME: OnceLock<OpName> = OnceLock::new();
//!         *NAME.get_or_init(|| {
//!             let mut op = OpDescription::new("demo.consume");
//!             op.operand::<AnyType>("value", Arity::One).with_trait::<traits::Terminator>();
//!             op.finish()
//!         })
//!     }
//!
//!     fn wrap(op: Op<'a>) -> Self {
//!         Self(op)
//!     }
//! }
//!
//! assert!(Consume::op_name().has_trait::<traits::Terminator>());
//! ```

mod attr;
pub(crate) mod builder;
mod check;
pub(crate) mod custom_form;
pub(crate) mod declared_name;
mod description;
pub(crate) mod dialect;
pub(crate) mod enums;
mod groups;
mod inspect;
mod list;
pub(crate) mod name;
mod parameter;
mod parametric;
pub(crate) mod payload_syntax;
pub(crate) mod print_plan;
mod property;
pub(crate) mod read_plan;
mod reference;
mod rules;
pub(crate) mod typing;

pub use crate::values::attributes::enumeration::EnumInfo;
pub use attr::Attr;
pub use custom_form::{ArgumentKind, Directive, SharedDirective};
pub(crate) use description::NamesHook;
pub use description::{Arity, DefinitionError, NativeEncoding, OpDescription, Presence, RegionShape, Sizing};
pub use enums::Enumeration;
pub use inspect::{FieldInfo, FieldKind};
pub use list::{CommaList, List};
pub use parameter::{Mnemonic, Parameter};
pub use parametric::{AttributeName, ParametricAttribute, ParametricDescription, ParametricType, TypeName};
pub use property::{
    AnyInteger, DictionaryList, FlatSymbol, IndexNumber, PropertyValue, SymbolName, TypedConstant, Unit,
};
pub use rules::{AttributeSet, Trait, TypeSet};
pub use typing::Input;

use crate::definitions::OpName;
use crate::diagnostics::Verdict;
use crate::ir::{AsOp, Op, OpView};
pub(crate) use crate::support::short_type_name;
use crate::values::Type;

/// The typed view of one kind of op, which also defines that kind. [`op`](macro@crate::op) implements it.
pub trait OpDef<'a>: AsOp<'a> + Copy {
    /// This view with another lifetime.
    type View<'b>: OpDef<'b>;

    /// The name, which carries the definition. It must be the same value on every call.
    fn op_name() -> OpName;

    /// The view of `op`, which the caller knows to be of this kind.
    fn wrap(op: Op<'a>) -> Self;
}

impl<'a, O: OpDef<'a>> OpView<'a> for O {
    #[inline]
    fn from_op(op: Op<'a>) -> Option<Self> {
        (op.name() == O::op_name()).then(|| O::wrap(op))
    }
}

/// A set of methods that any kind of op can implement. [`interface`](macro@crate::interface) implements this for
/// `dyn` of a trait.
pub trait Interface: 'static {
    /// The methods for one kind of op, as function pointers.
    type Table: Send + Sync + 'static;

    /// Whether [`verify`](Self::verify) does anything. If not, no call of it is made for each op.
    #[doc(hidden)]
    const HAS_RULE: bool = true;

    /// Checks an op that has the interface and whose declared constraints hold.
    fn verify(_op: Op<'_>) -> Verdict {
        Ok(())
    }

    /// Checks such an op once the ops directly in its regions are known to be valid.
    fn verify_regions(_op: Op<'_>) -> Verdict {
        Ok(())
    }
}

/// Says that the op view `O` has the methods of an [`Interface`].
#[diagnostic::on_unimplemented(message = "`{O}` does not implement the interface `{Self}`")]
pub trait ImplementedBy<O>: Interface {
    /// The methods of `O`.
    fn table() -> Self::Table;
}

/// A set of types that an operand or result may have.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a type constraint")]
pub trait TypeConstraint {
    /// The set in words that can follow "must be": `a signless integer`.
    fn summary() -> String;

    /// Whether `ty` is in the set.
    fn accepts(ty: Type) -> bool;
}

/// A [`TypeConstraint`] that holds one type, which an op's syntax therefore need not spell.
#[diagnostic::on_unimplemented(
    message = "the type of this field cannot be inferred, because `{Self}` allows several types",
    note = "add `type($field)` to the syntax, tie it to another field with `same_type(..)`, or give it `#[infer(..)]`"
)]
pub trait ExactType: TypeConstraint {
    /// That type.
    fn ty() -> Type;
}
