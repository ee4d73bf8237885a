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

pub(crate) mod builder;
mod check;
pub(crate) mod custom_form;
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
mod property;
mod reference;
mod rules;
pub(crate) mod typing;

pub use custom_form::Directive;
pub(crate) use description::NamesHook;
pub use description::{Arity, DefinitionError, OpDescription, Presence, RegionShape};
pub use enums::{EnumInfo, Enumeration};
pub use inspect::{FieldInfo, FieldKind};
pub use list::List;
pub use parameter::{Mnemonic, Parameter};
pub use parametric::{AttributeName, ParametricAttribute, ParametricDescription, ParametricType, TypeName};
pub use property::{DictionaryList, FlatSymbol, PropertyValue, SymbolName, TypedConstant, Unit};
pub use rules::{AttributeSet, Trait, TypeSet};
pub use typing::Input;

use crate::{Op, OpName, Type, Verdict};

/// A view that stands for one op.
pub trait AsOp<'a> {
    /// The untyped view.
    fn op(&self) -> Op<'a>;
}

impl<'a> AsOp<'a> for Op<'a> {
    fn op(&self) -> Op<'a> {
        *self
    }
}

/// What [`Op::cast`] can give: the view of one kind of op, or of all ops that have an interface.
pub trait OpView<'a>: AsOp<'a> + Copy {
    /// The view of `op`, if it is of this kind.
    fn from_op(op: Op<'a>) -> Option<Self>;
}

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

/// A fact about a kind of op, with the rule that comes with it. Any crate can define one.
///
/// ```
/// use isogloss_ir::constraints::AnyType;
/// use isogloss_ir::{Context, Ir, Op, OpTrait, Verdict, ensure, op};
///
/// pub enum HasOperands {}
///
/// impl OpTrait for HasOperands {
///     fn verify(op: Op<'_>) -> Verdict {
///         ensure!(op, !op.operands().is_empty(), "needs an operand");
///         Ok(())
///     }
/// }
///
/// #[op("demo.sink", traits(HasOperands))]
/// pub struct Sink { values: Vec<Operand<AnyType>> }
///
/// let mut ir = Ir::new(&Context::new());
/// let sink = Sink::build(&mut ir.builder_at_end(), &[]);
/// assert!(ir.op(sink).has_trait::<HasOperands>());
/// assert!(ir.op(sink).check().unwrap_err().to_string().contains("'demo.sink' op needs an operand"));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a trait of ops",
    note = "an interface goes in `interfaces(..)`"
)]
pub trait OpTrait: 'static {
    /// Checks an op whose declared constraints hold.
    fn verify(_op: Op<'_>) -> Verdict {
        Ok(())
    }

    /// Checks an op once the ops directly in its regions are known to be valid.
    fn verify_regions(_op: Op<'_>) -> Verdict {
        Ok(())
    }
}

/// A set of methods that any kind of op can implement. [`interface`](macro@crate::interface) implements this for
/// `dyn` of a trait.
pub trait Interface: 'static {
    /// The methods for one kind of op, as function pointers.
    type Table: Send + Sync + 'static;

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

impl<'a> Op<'a> {
    /// The typed view or interface `V`, if the op is of that kind.
    ///
    /// Accessors of a typed view may panic if the op is invalid; see [`cast_checked`](Self::cast_checked).
    #[inline]
    pub fn cast<V: OpView<'a>>(self) -> Option<V> {
        V::from_op(self)
    }

    /// [`cast`](Self::cast), but `None` unless the op meets its declared constraints. A verifier uses it to look at
    /// ops other than its own.
    pub fn cast_checked<V: OpView<'a>>(self) -> Option<V> {
        self.cast().filter(|_| self.check_declared().is_ok())
    }

    /// Whether [`cast`](Self::cast) would succeed.
    #[inline]
    pub fn is<V: OpView<'a>>(self) -> bool {
        self.cast::<V>().is_some()
    }

    /// Whether it is known to have the trait.
    #[inline]
    pub fn has_trait<T: OpTrait>(self) -> bool {
        self.name().has_trait::<T>()
    }

    /// Whether it has the trait or, not being registered, may have it.
    #[inline]
    pub fn might_have_trait<T: OpTrait>(self) -> bool {
        !self.name().is_registered() || self.has_trait::<T>()
    }
}

/// The last segment of a type's path, and of each path in its parameters.
pub(crate) fn short_type_name<T: ?Sized>() -> String {
    without_paths(std::any::type_name::<T>())
}

fn without_paths(type_name: &str) -> String {
    let pieces = type_name.trim_start_matches("dyn ").split_inclusive(['<', ',', ' ']);
    pieces.filter_map(|piece| piece.rsplit("::").next()).collect::<String>().replace("<'_>", "")
}
