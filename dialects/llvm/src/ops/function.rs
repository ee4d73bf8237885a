//! Functions.

use isogloss_ir::define::{DictionaryList, Enumeration, FlatSymbol};
use isogloss_ir::interfaces::Callable;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature, check_function};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, Symbol};
use isogloss_ir::types::Types;
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, Builder, Op, OpId, OpState, Parsed, Parser, Printer, Region, SymbolRef, Text, Type,
    Verdict, bail, ensure, op,
};

use super::global::check_comdat;
use crate::attributes::{
    AttributeGroup, CallingConvention, DllStorage, Linkage, TypedValue, UnnamedAddress, Visibility,
};
use crate::types::{FunctionType, void};

carrying! {
    [passthrough, arm_streaming, arm_locally_streaming,
     arm_streaming_compatible, arm_new_za, arm_in_za, arm_out_za, arm_inout_za, arm_preserves_za, vscale_range,
     frame_pointer, target_cpu, tune_cpu, reciprocal_estimates, prefer_vector_width, target_features, no_infs_fp_math,
     no_nans_fp_math, no_signed_zeros_fp_math, denormal_fp_math, denormal_fp_math_f32, fp_contract,
     instrument_function_entry, instrument_function_exit, vec_type_hint, work_group_size_hint, reqd_work_group_size,
     intel_reqd_sub_group_size, uwtable_kind]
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
        traits(IsolatedFromAbove, Symbol),
        interfaces(Callable),
        parse = parse_func,
        print = print_func,
        verify = verify_func,
        verify_symbols = verify_symbols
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
        /// An `#llvm.memory_effects` of MLIR.
        memory_effects: Option<Property<Attribute>>,
        /// How often a profile has seen it called.
        function_entry_count: Option<Property<i64>>,
    }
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
    Ok(())
}

fn verify_symbols<'a>(function: Func<'a>, tables: &SymbolTables<'a>) -> Verdict {
    check_comdat(*function, function.comdat(), tables)
}

/// Reads one of the keywords of `E` if it is next.
pub(super) fn parse_keyword<E: Enumeration>(p: &mut Parser<'_>, known: fn(&str) -> Option<E>) -> Parsed<Option<E>> {
    known(p.next_identifier()).map(|_| E::parse_keywords(p)).transpose()
}

/// Reads the keywords that lead a function or global.
pub(super) fn parse_linking(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    state.set_attribute("linkage", parse_keyword(p, Linkage::from_keyword)?.unwrap_or(Linkage::External));
    state.set_attribute("visibility_", parse_keyword(p, Visibility::from_keyword)?.unwrap_or(Visibility::Default));
    if state.name().property_slot("thread_local_").is_some() && p.eat("thread_local") {
        state.set_attribute("thread_local_", Attribute::UNIT);
    }
    state
        .set_attribute("unnamed_addr", parse_keyword(p, UnnamedAddress::from_keyword)?.unwrap_or(UnnamedAddress::None));
    Ok(())
}

pub(super) fn print_linking(
    p: &mut Printer<'_>,
    linkage: Option<Linkage>,
    seen: Visibility,
    is_thread_local: bool,
    unnamed: Option<UnnamedAddress>,
) {
    let keywords = [
        linkage.map(Linkage::keyword),
        (seen != Visibility::Default).then(|| seen.keyword()),
        is_thread_local.then_some("thread_local"),
        unnamed.filter(|&unnamed| unnamed != UnnamedAddress::None).map(UnnamedAddress::keyword),
    ];
    keywords.into_iter().flatten().for_each(|keyword| _ = p.text(" ").text(keyword));
}

pub(super) fn parse_comdat(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("comdat") {
        state.set_attribute("comdat", Attribute::new(p.enclosed("(", ")", Parser::symbol_ref)?));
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
    parse_comdat(p, state)?;
    p.attributes_with_keyword(state)?;
    signature.parse_body(p, state)
}

fn print_func(function: Func<'_>, p: &mut Printer<'_>) {
    let linkage = Some(function.linkage()).filter(|&linkage| linkage != Linkage::External);
    print_linking(p, linkage, function.linker_visibility(), false, function.unnamed_addr());
    if *function.convention() != CallingConvention::C {
        function.convention().print_name(p.text(" "));
    }
    let ty = function.signature();
    let elided = [
        "sym_name",
        "function_type",
        "linkage",
        "visibility_",
        "unnamed_addr",
        "CConv",
        ARGUMENT_ATTRIBUTES,
        RESULT_ATTRIBUTES,
    ];
    p.text(" ").symbol_name(function.sym_name()).function(
        *function,
        ty.inputs(),
        ty.results(),
        ty.is_variadic(),
        &elided,
    );
}
