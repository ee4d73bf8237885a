//! Values that are known at compile time.

use isogloss_ir::constraints::{AnyFloat, AnyType, I1};
use isogloss_ir::define::{FlatSymbol, TypedConstant};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::Pure;
use isogloss_ir::{Attribute, Builder, Float, Op, Text, Type, ValueId, Verdict, ensure};

use super::check::{expect_kind, expect_type};
use super::module::referent;
use super::spec::instructions;
use super::{Func, Global};
use crate::types::{self, Address, Function, FunctionType, Metatype, MetatypeType, Object, RawPointer};

instructions! {
    /// An integer, of a builtin integer type or of `Builtin.IntLiteral`.
    IntegerLiteral("sil.integer_literal", "$ , &integer", Written, traits(Pure), verify = verify_integer) {
        value: Property<TypedConstant>,
        result: Output<Object>,
    }
    /// A float.
    FloatLiteral("sil.float_literal", "$ , &float", Written, traits(Pure), same_type(value, result)) {
        value: Property<Float>,
        result: Output<AnyFloat>,
    }
    /// A pointer to constant bytes.
    StringLiteral("sil.string_literal", "&encoding \"value", Builtin("RawPointer"), traits(Pure)) {
        value: Property<Text>,
        /// Swift's word for it, if it is not `utf8`.
        encoding: Option<Property<Text>>,
        #[infer(types::builtin("RawPointer"))]
        result: Output<RawPointer>,
    }
    /// A function of the module.
    FunctionRef("sil.function_ref", "@function : $", Written, traits(Pure), verify_symbols = verify_function_ref) {
        function: Property<FlatSymbol>,
        result: Output<Function>,
    }
    /// What replaces a function at run time, or else that function.
    DynamicFunctionRef("sil.dynamic_function_ref", "@function : $", Written, verify_symbols = verify_function_ref) {
        function: Property<FlatSymbol>,
        result: Output<Function>,
    }
    /// What a replacement of a function has replaced.
    PrevDynamicFunctionRef(
        "sil.prev_dynamic_function_ref", "@function : $", Written, verify_symbols = verify_function_ref
    ) {
        function: Property<FlatSymbol>,
        result: Output<Function>,
    }
    /// Makes room for a global whose size is not known at compile time.
    AllocGlobal("sil.alloc_global", "@global", Nothing, verify_symbols = verify_global_use) {
        global: Property<FlatSymbol>,
    }
    /// The address of a global.
    GlobalAddr("sil.global_addr", "@global : $ { depends_on %_ }", Written, verify_symbols = verify_global_use) {
        global: Property<FlatSymbol>,
        /// The token of the call that initializes it.
        dependency: Option<Operand<Object>>,
        result: Output<Address>,
    }
    /// The object that the initializer of a global describes.
    GlobalValue("sil.global_value", "@global : $", Written, verify_symbols = verify_global_use) {
        global: Property<FlatSymbol>,
        result: Output<Object>,
    }
    /// In the initializer of a global: an object, from its fields and then its tail elements.
    StaticObject("sil.object", "$ ( %, )", Written) {
        elements: Vec<Operand<Object>>,
        /// How many of the elements are fields, if there are tail elements.
        field_count: Option<Property<i64>>,
        result: Output<Object>,
    }
    /// The address from which the offset of a field is measured.
    BaseAddrForOffset("sil.base_addr_for_offset", "$", Written) { result: Output<Address> }
    /// Whether a weakly linked declaration is there at run time.
    HasSymbol("sil.has_symbol", "##declaration", Fixed(Type::i1)) {
        declaration: Property<Text>,
        #[infer(Type::i1())]
        result: Output<I1>,
    }
    /// The metatype value of a type.
    MetatypeOf("sil.metatype", "$", Written, verify = verify_metatype) { result: Output<Metatype> }
    /// A key path.
    Keypath("sil.keypath", "$ , &pattern <> { ( %_, ) }", Written) {
        /// Swift's text for its components.
        pattern: Property<Text>,
        substitutions: Option<Property<Vec<Type>>>,
        indices: Vec<Operand<AnyType>>,
        /// The functions that the pattern names.
        functions: Option<Property<isogloss_ir::attributes::Array>>,
        result: Output<Object>,
    }
    /// Any value of its type: Swift's operand `undef`.
    Undef("sil.undef", "", NotRead) { result: Output<AnyType> }
}

impl IntegerLiteral<'_> {
    /// Makes `value`, cut to the width of the builtin integer type `ty`.
    #[track_caller]
    pub fn of(builder: &mut Builder<'_>, ty: Type, value: i64) -> ValueId {
        Self::build(builder, Attribute::integer(ty, value), ty)
    }
}

fn verify_integer(op: IntegerLiteral<'_>) -> Verdict {
    let (value, ty) = (op.value(), op.result().ty());
    ensure!(op, value.as_integer().is_some(), "needs an integer, not {value}");
    let fits =
        types::is_builtin(ty, "IntLiteral") || ((ty.is_signless_integer() || ty.is_index()) && value.ty() == Some(ty));
    expect_kind(*op, "its result", ty, "a builtin integer of its value's type", Some(fits))
}

fn verify_function_ref<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(symbol) = op.property_at(0).and_then(Attribute::get) else { return Ok(()) };
    let Some(function) = referent::<Func>(op, symbol, tables)? else { return Ok(()) };
    // The function's own verifier reports a type of another kind.
    if !function.function_type().is::<FunctionType>() {
        return Ok(());
    }
    expect_type(op, format_args!("the type of {symbol}"), op.result(0).ty(), function.function_type())
}

fn verify_global_use<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(symbol) = op.property_at(0).and_then(Attribute::get) else { return Ok(()) };
    let Some(global) = referent::<Global>(op, symbol, tables)? else { return Ok(()) };
    let Some(ty) = op.result_types().next() else { return Ok(()) };
    expect_type(op, format_args!("the type of {symbol}"), types::object(ty), global.value_type())
}

fn verify_metatype(op: MetatypeOf<'_>) -> Verdict {
    let ty = op.result().ty();
    expect_kind(
        *op,
        "its result",
        ty,
        "the metatype of one type",
        ty.get().map(|it: &MetatypeType| !it.is_existential()),
    )
}
