//! Lowering one function, and what all patterns share.

use std::sync::{Arc, LazyLock};

use isogloss_arc::ops as arc;
use isogloss_arc::types::{address, reference};
use isogloss_arith::ops as arith;
use isogloss_func::ops as func;
use isogloss_ir::symbols::{self, Visibility};
use isogloss_ir::{Builder, Diagnostic, Ir, Op, OpDef, OpId, OpName, OpState, Text, Type, Value, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashMap;

use super::exclusivity::{self, Check};
use super::layout::{Layout, Layouts};
use super::module::{Module, is_copied};
use super::{Lowered, aggregates, builtins, control, memory, objects, prepare, refuse, refused, slots};
use crate::attributes::{Linkage, options};
use crate::ops::{Apply, DestroyAddr, Func, FunctionRef};
use crate::types::{self, AddressType, FunctionType, strip_wrappers};

/// What a pattern returns.
pub(super) type Matched = Lowered<Option<Rewrite>>;
/// A kind of instruction, and the function that lowers it.
pub(super) type Pattern = (OpName, fn(Instruction<'_>) -> Matched);

static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    [
        aggregates::patterns(),
        builtins::patterns(),
        control::patterns(),
        exclusivity::patterns(),
        memory::patterns(),
        objects::patterns(),
    ]
    .concat()
});

/// What patterns need to know of a function as it was before the conversion.
pub(super) struct Function<'m> {
    pub(super) module: &'m Module,
    pub(super) name: Text,
    pub(super) return_type: Type,
    /// Whether memory without a value must hold null, for a `destroy_addr [if_initialized]`.
    pub(super) clears_memory: bool,
    /// The function that each `apply` of a `function_ref` calls.
    pub(super) callees: FxHashMap<OpId, Text>,
    pub(super) checks: FxHashMap<OpId, Lowered<Check>>,
}

/// Lowers the `sil.func` that is the root of `ir`, and returns how many stack slots became SSA values.
///
/// It reports only the first error, since later ones mostly follow from that.
pub(super) fn lower(module: &Module, ir: &mut Ir) -> Result<usize, Diagnostic> {
    let root = ir.root().id();
    let header = lowered_header(view(ir), &module.layouts).map_err(|why| refused(ir.root(), why))?;
    let blocks = prepare::prepare(module, ir)?;
    let function = Function::of(view(ir), module);
    ir.set_header(root, header);

    let mut conversion = Conversion::new()
        .with_any_type(|ty, _| Some(words_of(ty, &module.layouts)))
        .illegal_dialect("sil")
        .retype::<func::Func>();
    for &(name, pattern) in PATTERNS.iter() {
        let function = &function;
        conversion = conversion.with_for_name(name, move |op, converted| {
            converted.accept(pattern(Instruction { op, converted, function })).flatten()
        });
    }
    if let Some(first) = conversion.apply(ir, root).err().and_then(|errors| errors.into_iter().next()) {
        return Err(first);
    }
    slots::promote(ir, &blocks).map_err(|why| ir.root().error(why))
}

fn view(ir: &Ir) -> Func<'_> {
    ir.root().cast().expect("the root is the function to lower")
}

/// The name, signature and visibility of the `func.func` that `function` becomes.
fn lowered_header(function: Func<'_>, layouts: &Layouts) -> Lowered<OpState> {
    let signature = layouts.signature(function.signature())?;
    if options(*function).iter().any(|option| option.as_bytes().starts_with(b"asmname ")) {
        refuse!("there is no lowering for a function with an `asmname`");
    }
    let mut header = OpState::new(func::Func::op_name());
    header
        .set_attribute(symbols::NAME, function.sym_name().clone())
        .set_attribute("function_type", Type::new(signature));
    if function.body().is_empty() || is_copied(function) || function.linkage() == Some(Linkage::Private) {
        header.set_attribute(symbols::VISIBILITY, Text::from(Visibility::Private.keyword()));
    }
    Ok(header)
}

/// The types of the values that stand for a `ty`.
pub(super) fn words_of(ty: Type, layouts: &Layouts) -> Lowered<Vec<Type>> {
    if ty == reference() || ty == address() {
        Ok(vec![ty])
    } else if strip_wrappers(ty).is::<FunctionType>() {
        // Only a direct call is lowered, and that names its function. No layout has room for one.
        Ok(Vec::new())
    } else {
        layouts.passed(ty)
    }
}

impl<'m> Function<'m> {
    fn of(function: Func<'_>, module: &'m Module) -> Self {
        let mut callees = FxHashMap::default();
        for call in function.children().filter_map(Op::cast::<Apply>) {
            if let Some(callee) = call.callee().defined_by::<FunctionRef>() {
                callees.insert(call.id(), callee.function().root().clone());
            }
        }
        Self {
            module,
            name: function.sym_name().clone(),
            return_type: function.signature().return_type(),
            clears_memory: function.children().filter_map(Op::cast).any(DestroyAddr::if_initialized),
            callees,
            checks: module.exclusivity.checks_in(function, &module.layouts),
        }
    }
}

/// An instruction that is being lowered: all that a pattern is given.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub(super) op: Op<'a>,
    pub(super) converted: &'a Converted<'a>,
    pub(super) function: &'a Function<'a>,
}

impl<'a> Instruction<'a> {
    /// The typed view of the op, for a pattern that takes just one kind.
    pub(super) fn view<O: OpDef<'a>>(self) -> O {
        O::wrap(self.op)
    }

    pub(super) fn layouts(self) -> &'a Layouts {
        &self.function.module.layouts
    }

    /// The layout of `value`, which is no address.
    pub(super) fn layout_of(self, value: Value<'_>) -> Lowered<Arc<Layout>> {
        self.layouts().of(value.ty())
    }

    /// Checks that a value of type `given` can stand for a `wanted`. The verifier has seen to that, unless it did not
    /// know one of the types.
    pub(super) fn check(self, given: Type, wanted: Type) -> Lowered {
        let words = |ty| self.layouts().of(types::object(ty));
        if given.is::<AddressType>() != wanted.is::<AddressType>() || words(given)?.words != words(wanted)?.words {
            refuse!("it has another value where a '{wanted}' belongs");
        }
        Ok(())
    }

    /// The words of `operand`, which must be those of a `wanted`.
    pub(super) fn words(self, operand: Value<'_>, wanted: Type) -> Lowered<Vec<ValueId>> {
        self.check(operand.ty(), wanted)?;
        Ok(self.converted.parts(operand))
    }

    /// The same for several operands, one after the other.
    pub(super) fn all_words(
        self,
        operands: impl Iterator<Item = Value<'a>>,
        wanted: impl Iterator<Item = Type>,
    ) -> Lowered<Vec<ValueId>> {
        let mut words = Vec::new();
        for (operand, ty) in operands.zip(wanted) {
            words.extend(self.words(operand, ty)?);
        }
        Ok(words)
    }
}

/// Makes a word that is zero or null.
pub(super) fn zero(b: &mut Builder<'_>, word: Type) -> ValueId {
    if word == reference() { arc::Null::build(b) } else { arith::Constant::integer(b, word, 0) }
}

/// Makes an op for each reference among `words`.
pub(super) fn for_each_reference(b: &mut Builder<'_>, words: &[ValueId], build: fn(&mut Builder<'_>, ValueId) -> OpId) {
    for &word in words {
        if b.value(word).ty() == reference() {
            build(b, word);
        }
    }
}
