//! The ops of the `builtin` dialect, which every [`Context`] has.

use crate::definitions::constraints::AnyType;
use crate::definitions::define::SymbolName;
use crate::definitions::traits::{
    AffineScope, GraphRegions, IsolatedFromAbove, NoRegionArguments, NoTerminator, Pure, Symbol, SymbolTable,
};
use crate::definitions::{Context, OpDef};
use crate::diagnostics::Verdict;
use crate::ir::{BlockPoint, Ir, OpState};
use crate::values::Text;
use crate::{bail, dialect, ensure, op};

/// The module that holds a file's ops, and the cast that stands in for a conversion not yet done.
#[dialect("builtin", ops(Module, UnrealizedConversionCast))]
pub struct BuiltinDialect;

/// A symbol table of functions and other definitions, in any order. It may have a name itself.
///
/// Its discardable attributes must belong to a dialect, as `llvm.triple` does.
#[op(
    "builtin.module",
    traits(IsolatedFromAbove, AffineScope, GraphRegions, NoTerminator, NoRegionArguments, SymbolTable, Symbol),
    default_dialect = "builtin",
    syntax = "($sym_name^)? attr-dict-with-keyword $body",
    verify = verify_module
)]
pub struct Module {
    sym_name: Option<Property<SymbolName>>,
    sym_visibility: Option<Property<Text>>,
    body: Region<OneBlock>,
}

fn verify_module(module: Module<'_>) -> Verdict {
    match module.discardable_attributes().iter().find(|(name, _)| name.namespace().is_none()) {
        Some((name, _)) => bail!(module, "may only have attributes with a dialect's prefix, which `{name}` lacks"),
        None => Ok(()),
    }
}

/// Stands for a conversion between any values, while only part of the IR has been converted.
#[op(
    "builtin.unrealized_conversion_cast",
    traits(Pure),
    syntax = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    verify = verify_cast
)]
pub struct UnrealizedConversionCast {
    inputs: Vec<Operand<AnyType>>,
    outputs: Vec<Output<AnyType>>,
}

fn verify_cast(cast: UnrealizedConversionCast<'_>) -> Verdict {
    ensure!(cast, !cast.outputs().is_empty(), "must have a result");
    Ok(())
}

impl Ir {
    /// An empty `builtin.module`.
    pub fn new(context: &Context) -> Self {
        let mut module = OpState::new(Module::op_name());
        module.add_empty_regions(1);
        let mut ir = Self::with_root(context, module);
        ir.create_block(BlockPoint::End(ir.root().region(0).id()), []);
        ir
    }
}
