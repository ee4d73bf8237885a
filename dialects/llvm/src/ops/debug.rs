//! MLIR's ops for the variables and labels of the source, and for alias scopes.
//!
//! None is `Pure`, since it would be erased for having no result.

use isogloss_ir::define::Attr;
use isogloss_ir::op;

use crate::attributes::AliasScope;
use crate::attributes::debug::{Expression, Label, LocalVariable};
use crate::types::{AnyValue, PointerType};

/// Says that a variable of the source lives at an address, for as long as its scope lasts.
#[op("llvm.intr.dbg.declare", syntax = "$variable ($expression^)? `=` $address `:` type($address) attr-dict")]
pub struct DbgDeclare {
    #[name = "addr"]
    address: Operand<PointerType>,
    #[name = "varInfo"]
    variable: Property<Attr<LocalVariable>>,
    /// How the address of the variable follows from the operand.
    #[name = "locationExpr"]
    #[default(Attr::new(Expression::default()))]
    expression: Property<Attr<Expression>>,
}

/// Says that a variable of the source has a value from here on.
#[op("llvm.intr.dbg.value", syntax = "$variable ($expression^)? `=` $value `:` type($value) attr-dict")]
pub struct DbgValue {
    value: Operand<AnyValue>,
    #[name = "varInfo"]
    variable: Property<Attr<LocalVariable>>,
    /// How the value of the variable follows from the operand.
    #[name = "locationExpr"]
    #[default(Attr::new(Expression::default()))]
    expression: Property<Attr<Expression>>,
}

/// Marks the place of a label of the source.
#[op("llvm.intr.dbg.label", syntax = "$label attr-dict")]
pub struct DbgLabel {
    label: Property<Label>,
}

/// Marks where an alias scope starts. Its claims hold only among the accesses that follow one run of this op.
#[op("llvm.intr.experimental.noalias.scope.decl", syntax = "$scope attr-dict")]
pub struct NoAliasScopeDecl {
    scope: Property<AliasScope>,
}

impl NoAliasScopeDecl<'_> {
    /// The name of the intrinsic in LLVM IR.
    pub(crate) const INTRINSIC: &'static str = "llvm.experimental.noalias.scope.decl";
}
