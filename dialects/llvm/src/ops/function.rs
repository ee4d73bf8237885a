//! Functions.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::{DictionaryList, FlatSymbol};
use isogloss_ir::interfaces::Callable;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature, check_function};
use isogloss_ir::traits::{AffineScope, IsolatedFromAbove, Symbol};
use isogloss_ir::types::Types;
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, Builder, Op, OpId, OpState, Parsed, Parser, Printer, Region, SymbolRef, Text, Type,
    Verdict, bail, ensure, op,
};
use rustc_hash::FxHashSet;

use super::linking::{parse_comdat, parse_linking, print_comdat, print_linking, verify_comdat};
use super::value_attributes::verify_value_attributes;
use super::{BlockTag, LandingPad, Resume};
use crate::attributes::{
    AttributeGroup, CallingConvention, DllStorage, FramePointer, Linkage, MemoryEffects, TargetFeatures, TypedValue,
    UnnamedAddress, UnwindTable, VScaleRange, VectorTypeHint, Visibility,
};
use crate::types::{FunctionType, void};

/// A function, or with an empty body the declaration of one.
///
/// ```mlir
/// llvm.func @printf(!llvm.ptr, ...) -> i32
/// llvm.func internal fastcc @same(%x: i64 {llvm.noundef}) -> i64 {
///   llvm.return %x : i64
/// }
/// ```
#[op(
    "llvm.func",
    traits(IsolatedFromAbove, AffineScope, Symbol),
    interfaces(Callable),
    parse = parse_func,
    print = print_func,
    verify = verify_func,
    verify_regions = verify_body,
    verify_symbols = verify_comdat
)]
pub struct Func {
    sym_name: Property<Text>,
    function_type: Property<Type>,
    body: Region,
    #[default(Linkage::External)]
    linkage: Property<Linkage>,
    #[name = "CConv"]
    #[default(CallingConvention::C)]
    convention: Property<CallingConvention>,
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    unnamed_addr: Option<Property<UnnamedAddress>>,
    arg_attrs: Option<Property<DictionaryList>>,
    res_attrs: Option<Property<DictionaryList>>,
    #[name = "attrs"]
    attribute_group: Option<Property<AttributeGroup>>,
    sym_visibility: Option<Property<Text>>,
    dso_local: Flag,
    dll_storage: Option<Property<DllStorage>>,
    addr_space: Option<Property<i32>>,
    section: Option<Property<Text>>,
    partition: Option<Property<Text>>,
    comdat: Option<Property<SymbolRef>>,
    alignment: Option<Property<i64>>,
    /// The alignment that it gets where that costs little.
    preferred_alignment: Option<Property<i64>>,
    #[name = "garbageCollector"]
    collector: Option<Property<Text>>,
    prefix: Option<Property<TypedValue>>,
    prologue: Option<Property<TypedValue>>,
    personality: Option<Property<FlatSymbol>>,
    /// A personality that is not just a symbol.
    personality_value: Option<Property<TypedValue>>,
    convergent: Flag,
    no_unwind: Flag,
    will_return: Flag,
    no_inline: Flag,
    always_inline: Flag,
    inline_hint: Flag,
    optimize_none: Flag,
    memory_effects: Option<Property<MemoryEffects>>,
    /// The LLVM attributes for which there is no property, each as `"key"` or `["key", "value"]`.
    passthrough: Option<Property<Array>>,
    /// How often a profile saw it called.
    function_entry_count: Option<Property<i64>>,
    uwtable_kind: Option<Property<UnwindTable>>,
    vscale_range: Option<Property<VScaleRange>>,
    frame_pointer: Option<Property<FramePointer>>,
    target_features: Option<Property<TargetFeatures>>,
    target_cpu: Option<Property<Text>>,
    tune_cpu: Option<Property<Text>>,
    reciprocal_estimates: Option<Property<Text>>,
    prefer_vector_width: Option<Property<Text>>,
    denormal_fp_math: Option<Property<Text>>,
    denormal_fp_math_f32: Option<Property<Text>>,
    fp_contract: Option<Property<Text>>,
    instrument_function_entry: Option<Property<Text>>,
    instrument_function_exit: Option<Property<Text>>,
    no_infs_fp_math: Option<Property<bool>>,
    no_nans_fp_math: Option<Property<bool>>,
    no_signed_zeros_fp_math: Option<Property<bool>>,
    arm_streaming: Flag,
    arm_locally_streaming: Flag,
    arm_streaming_compatible: Flag,
    arm_new_za: Flag,
    arm_in_za: Flag,
    arm_out_za: Flag,
    arm_inout_za: Flag,
    arm_preserves_za: Flag,
    vec_type_hint: Option<Property<VectorTypeHint>>,
    work_group_size_hint: Option<Property<Vec<i32>>>,
    reqd_work_group_size: Option<Property<Vec<i32>>>,
    intel_reqd_sub_group_size: Option<Property<i32>>,
}

impl Func<'_> {
    /// Makes an external function without a body.
    pub fn declare(builder: &mut Builder<'_>, name: impl Into<Text>, signature: FunctionType) -> OpId {
        let function = Func::build(builder, name, Type::new(signature));
        Func::set_unnamed_addr(builder, function, Some(UnnamedAddress::None));
        function
    }

    /// Makes an external function with an empty entry block, and returns both.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir, Type};
    /// use isogloss_llvm::{ops, types::FunctionType};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_llvm::LlvmDialect>()?);
    /// let (_, entry) = ops::Func::define(&mut ir.builder_at_end(), "main", FunctionType::new(Type::i32(), vec![], false));
    /// let mut builder = ir.builder(InsertPoint::End(entry));
    /// let status = ops::build_constant(&mut builder, Type::i32(), &7.into());
    /// ops::Return::build(&mut builder, Some(status));
    /// assert_eq!(isogloss_llvm::write(ir.root())?, "define i32 @main() {\n  ret i32 7\n}\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(builder: &mut Builder<'_>, name: impl Into<Text>, signature: FunctionType) -> (OpId, BlockId) {
        let function = Func::declare(builder, name, signature.clone());
        let body = builder.op(function).region(0).id();
        (function, builder.create_block(BlockPoint::End(body), signature.inputs()))
    }

    /// What it takes and returns. Panics if the op is not valid.
    pub fn signature(self) -> &'static FunctionType {
        self.checked_signature().expect("'llvm.func' op lacks a valid `function_type`")
    }

    pub(crate) fn checked_signature(self) -> Option<&'static FunctionType> {
        self.attribute("function_type")?.as_type()?.get()
    }
}

/// The function whose body holds `op`, at any depth.
pub(super) fn function_around(op: Op<'_>) -> Option<Func<'_>> {
    op.ancestors().find(|ancestor| ancestor.has_trait::<IsolatedFromAbove>())?.cast()
}

impl<'a> Callable<'a> for Func<'a> {
    fn callable_region(&self) -> Option<Region<'a>> {
        Some(self.body()).filter(|body| !body.is_empty())
    }

    fn parameter_types(&self) -> Types<'a> {
        self.checked_signature().map_or(Types::new(&[]), FunctionType::inputs)
    }

    fn return_types(&self) -> Types<'a> {
        self.checked_signature().map_or(Types::new(&[]), FunctionType::results)
    }
}

fn verify_func(function: Func<'_>) -> Verdict {
    let Some(signature) = function.checked_signature() else {
        bail!(function, "needs an '!llvm.func' as its type, not '{}'", function.function_type());
    };
    check_function(*function, signature.inputs(), signature.results())?;
    let (linkage, is_declared) = (function.linkage(), function.body().is_empty());
    let fits = match linkage {
        Linkage::External | Linkage::ExternWeak => true,
        Linkage::Common => false,
        _ => !is_declared,
    };
    ensure!(function, fits, "has {} body, so its linkage cannot be `{linkage}`", if is_declared { "no" } else { "a" });
    ensure!(function, !function.no_inline() || !function.always_inline(), "has both `no_inline` and `always_inline`");
    ensure!(
        function,
        function.no_inline() || !function.optimize_none(),
        "has `optimize_none`, so it needs `no_inline`"
    );
    verify_value_attributes(*function, signature)
}

/// Checks that all exceptions in `function` have one type, and that no two of its blocks have one tag.
fn verify_body(function: Func<'_>) -> Verdict {
    let mut exception_type = None;
    let mut tags = FxHashSet::default();
    for op in function.children() {
        let ty = if op.is::<LandingPad>() {
            op.result(0).ty()
        } else if op.is::<Resume>() {
            op.operand(0).ty()
        } else {
            if let Some(tag) = op.cast::<BlockTag>() {
                ensure!(op, tags.insert(tag.tag().id()), "has a number that another tag of its function has");
            }
            continue;
        };
        let first = *exception_type.get_or_insert(ty);
        ensure!(op, ty == first, "has an exception of type '{ty}', but an earlier one in its function is a '{first}'");
    }
    Ok(())
}

fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_linking(p, state)?;
    state.set_attribute("CConv", Attribute::new(CallingConvention::parse_name(p)?.unwrap_or(CallingConvention::C)));
    state.set_attribute("sym_name", p.symbol_name()?);
    let signature = Signature::parse(p, state, true)?;
    if signature.results().len() > 1 {
        return Err(p.op_error("an LLVM function has at most one result"));
    }
    let result = signature.results().next().unwrap_or(void());
    let ty = Type::try_new(FunctionType::new(result, signature.inputs().collect(), signature.is_variadic()));
    state.set_attribute("function_type", ty.map_err(|why| p.op_error(why))?);
    if p.eat("vscale_range") {
        p.expect("(")?;
        let least = p.integer()?;
        p.expect(",")?;
        state.set_attribute("vscale_range", Attribute::new(VScaleRange::between(least, p.integer()?)));
        p.expect(")")?;
    }
    parse_comdat(p, state)?;
    p.attributes_with_keyword(state)?;
    signature.parse_body(p, state)
}

fn print_func(function: Func<'_>, p: &mut Printer<'_>) {
    print_linking(*function, p);
    if *function.convention() != CallingConvention::C {
        function.convention().print_name(p.text(" "));
    }
    let elided = [
        "sym_name",
        "function_type",
        "linkage",
        "visibility_",
        "unnamed_addr",
        "CConv",
        "comdat",
        "vscale_range",
        ARGUMENT_ATTRIBUTES,
        RESULT_ATTRIBUTES,
    ];
    let ty = function.signature();
    p.text(" ").symbol_name(function.sym_name());
    p.function_with(*function, ty.inputs(), ty.results(), ty.is_variadic(), &elided, |p| {
        if let Some((least, greatest)) = function.vscale_range().map(VScaleRange::bounds) {
            p.text(" vscale_range(").print(least).text(", ").print(greatest).text(")");
        }
        print_comdat(*function, p);
    });
}
