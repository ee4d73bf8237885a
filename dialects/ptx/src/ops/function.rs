//! Functions, and the variables in them.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::SymbolName;
use isogloss_ir::interfaces::{Callable, Effect, EffectKind, MemoryEffects};
use isogloss_ir::traits::{HasParent, IsolatedFromAbove, Symbol};
use isogloss_ir::types::Types;
use isogloss_ir::{BlockId, BlockPoint, Builder, Definition, Op, OpId, Region, Text, Value, op};

use super::Module;
use crate::attributes::{Declaration, Directives, Initializer, Linkage, Signature};
use crate::rules::{check_function, check_variable};
use crate::types::VariableType;

/// A kernel (`.entry`) or a device function (`.func`). Without a body, it is a declaration.
///
/// ```mlir
/// ptx.func kernel @fill <(param u64 "out")> linkage<visible> directives<maxntid(256)> {
/// ^bb0(%out: !ptx.variable):
///   ptx.ret
/// }
/// ```
#[op(
    "ptx.func",
    traits(IsolatedFromAbove, Symbol, HasParent<Module>),
    interfaces(Callable),
    syntax = "(`kernel` $kernel^)? $sym_name $signature (`linkage` `` $linkage^)?
              (`directives` `` $directives^)? attr-dict-with-keyword ($body^)?",
    verify = check_function
)]
pub struct Func {
    sym_name: Property<SymbolName>,
    signature: Property<Signature>,
    kernel: Flag,
    linkage: Option<Property<Linkage>>,
    directives: Option<Property<Directives>>,
    /// The strings of the pragmas in its head.
    pragmas: Option<Property<Array>>,
    /// The two halves of the identifier under which the host and all devices know it.
    unified: Option<Property<Vec<i64>>>,
    sym_visibility: Option<Property<Text>>,
    body: Region,
}

impl Func<'_> {
    /// Makes a visible kernel with an empty entry block, and returns both.
    pub fn define_kernel(builder: &mut Builder<'_>, name: impl Into<Text>, signature: Signature) -> (OpId, BlockId) {
        let (function, entry) = Self::define(builder, name, signature);
        Func::set_kernel(builder, function, true);
        (function, entry)
    }

    /// Makes a visible device function with an empty entry block, and returns both.
    pub fn define(builder: &mut Builder<'_>, name: impl Into<Text>, signature: Signature) -> (OpId, BlockId) {
        let types: Vec<_> = signature.argument_types().collect();
        let function = Func::build(builder, name, signature);
        Func::set_linkage(builder, function, Some(Linkage::Visible));
        let body = builder.op(function).region(0).id();
        (function, builder.create_block(BlockPoint::End(body), types))
    }

    /// Declares a device function of another module.
    pub fn declare(builder: &mut Builder<'_>, name: impl Into<Text>, signature: Signature) -> OpId {
        Func::builder(name, signature)
            .linkage(Linkage::Extern)
            .sym_visibility(Text::from("private"))
            .build(builder)
            .id()
    }
}

impl<'a> Callable<'a> for Func<'a> {
    fn callable_region(&self) -> Option<Region<'a>> {
        Some(self.body()).filter(|body| !body.is_empty())
    }

    fn parameter_types(&self) -> Types<'a> {
        self.signature().argument_types()
    }

    fn return_types(&self) -> Types<'a> {
        self.signature().result_types()
    }
}

/// Declares a variable in a function, in any state space but `.reg`. Its name need not be unique.
#[op(
    "ptx.variable",
    traits(HasParent<Func>),
    interfaces(MemoryEffects),
    syntax = "$declaration (`=` $initializer^)? attr-dict",
    verify_symbols = check_variable
)]
pub struct Variable {
    declaration: Property<Declaration>,
    initializer: Option<Property<Initializer>>,
    handle: Output<VariableType>,
}

/// A variable is not erased when it is unused, because a debug section may name it.
impl<'a> MemoryEffects<'a> for Variable<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::anywhere(EffectKind::Allocate));
    }
}

/// The declaration of `value`, if it is a variable of a function or an argument of its entry block.
pub fn declaration_of(value: Value<'_>) -> Option<&Declaration> {
    match value.definition() {
        Definition::Result(op, _) => Some(op.cast_checked::<Variable>()?.declaration()),
        Definition::Argument(block, position) if block.is_entry() => {
            block.parent().and_then(Op::cast_checked::<Func>)?.signature().argument(position)
        }
        _ => None,
    }
}
