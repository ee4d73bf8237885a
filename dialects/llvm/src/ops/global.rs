//! The symbols of a module that are not functions.

use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::define::{Attr, FlatSymbol, TypeConstraint};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, Symbol};
use isogloss_ir::{
    Attribute, Builder, Dictionary, Op, OpId, OpState, Parsed, Parser, Printer, Region, RegionStyle, SymbolRef, Text,
    Type, Value, Verdict, bail, ensure, op,
};

use super::linking::{parse_comdat, parse_linking, print_comdat, print_linking, verify_comdat};
use super::module::verify_in_module;
use super::{Func, Return, evaluate_constant};
use crate::attributes::debug::GlobalVariableExpression;
use crate::attributes::{AttributeGroup, DllStorage, Linkage, Sanitizers, TlsModel, UnnamedAddress, Visibility};
use crate::types::{
    AnyValue, ArrayType, PointerType, TargetType, address_space, integer_or_byte_width, is_abstract, void,
};

/// A variable or constant of the module. Its first value is `value`, or what its region returns; with neither, it
/// is a declaration.
///
/// ```mlir
/// llvm.mlir.global private constant @greeting("hello")
/// llvm.mlir.global external @count(0 : i64) {alignment = 8 : i64} : i64
/// ```
#[op(
    "llvm.mlir.global",
    traits(IsolatedFromAbove, Symbol),
    parse = parse_global,
    print = print_global,
    verify = verify_global,
    verify_regions = verify_initializer,
    verify_symbols = verify_comdat
)]
pub struct Global {
    sym_name: Property<Text>,
    global_type: Property<Type>,
    linkage: Property<Linkage>,
    value: Option<Property<Attribute>>,
    initializer: Region<AtMostOneBlock>,
    #[name = "constant"]
    is_constant: Flag,
    dso_local: Flag,
    #[name = "thread_local_"]
    is_thread_local: Flag,
    tls_model: Option<Property<TlsModel>>,
    externally_initialized: Flag,
    alignment: Option<Property<i64>>,
    #[default(0)]
    addr_space: Property<i32>,
    unnamed_addr: Option<Property<UnnamedAddress>>,
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    dll_storage: Option<Property<DllStorage>>,
    section: Option<Property<Text>>,
    partition: Option<Property<Text>>,
    code_model: Option<Property<Text>>,
    sanitizers: Option<Property<Sanitizers>>,
    comdat: Option<Property<SymbolRef>>,
    #[name = "attrs"]
    attribute_group: Option<Property<AttributeGroup>>,
    /// Its LLVM attributes, in the form that `passthrough` of a function has.
    target_specific_attrs: Option<Property<Array>>,
    /// The variables of the source that it holds.
    dbg_exprs: Option<Property<Vec<Attr<GlobalVariableExpression>>>>,
}

/// What the one block of `region` returns.
pub(crate) fn returned(region: Region<'_>) -> Option<Value<'_>> {
    region.entry()?.last_op().filter(|last| last.is::<Return>())?.operands().next()
}

impl Global<'_> {
    /// Makes a global without a value. Unlike `build`, it sets `unnamed_addr`, as reading the custom form does.
    ///
    /// ```
    /// # use isogloss_ir::{Context, Ir, Type};
    /// use isogloss_llvm::attributes::Linkage;
    /// use isogloss_llvm::ops::Global;
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_llvm::LlvmDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// Global::declare(b, "count", Type::i32(), Linkage::External);
    /// assert!(isogloss_llvm::write(ir.root())?.contains("@count = external global i32"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn declare(builder: &mut Builder<'_>, name: impl Into<Text>, ty: impl Into<Type>, linkage: Linkage) -> OpId {
        let global = Global::build(builder, name, ty, linkage);
        Global::set_unnamed_addr(builder, global, Some(UnnamedAddress::None));
        global
    }

    /// The first value as one constant, if it has one that LLVM IR can spell. One that the region computes is put together
    /// from the kinds of attribute that [`attributes`](crate::attributes) describes.
    pub fn initial_value(self) -> Option<Attribute> {
        self.value().cloned().or_else(|| evaluate_constant(returned(self.initializer())?))
    }
}

/// The type that a global with this string has, unless its text gives another.
fn string_type(value: Option<&Attribute>) -> Option<Type> {
    Some(Type::new(ArrayType::new(value?.as_text()?.len() as u64, Type::i8())))
}

/// Reads the region of a global or an alias, or adds an empty one if none is next.
fn parse_initializer(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    // `{-#` starts the resources at the end of a file.
    if p.is_at("{") && !p.is_at("{-#") {
        state.add_regions([p.region(&[])?]);
    } else {
        state.add_empty_regions(1);
    }
    Ok(())
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_linking(p, state)?;
    if p.eat("constant") {
        state.set_attribute("constant", Attribute::UNIT);
    }
    state.set_attribute("sym_name", p.symbol_name()?);
    p.expect("(")?;
    if !p.is_at(")") {
        state.set_attribute("value", p.attribute()?);
    }
    p.expect(")")?;
    parse_comdat(p, state)?;
    p.attributes(state)?;
    let ty = match string_type(state.property("value")) {
        Some(ty) if !p.is_at(":") => ty,
        _ => {
            p.expect(":")?;
            p.ty()?
        }
    };
    parse_initializer(p, state.set_attribute("global_type", ty))
}

/// The properties of globals and aliases that their custom forms have outside of the dictionary.
const SPELLED: [&str; 10] = [
    "sym_name",
    "global_type",
    "alias_type",
    "linkage",
    "value",
    "constant",
    "thread_local_",
    "unnamed_addr",
    "visibility_",
    "comdat",
];

/// Prints the dictionary of `symbol`. As in MLIR, it also shows the properties that have their default values.
fn print_attributes(symbol: Op<'_>, p: &mut Printer<'_>) {
    let properties = symbol.properties().filter(|(name, _)| !SPELLED.contains(&name.as_str()));
    let shown = properties.chain(symbol.discardable_attributes().iter()).map(|(name, value)| (name, value.clone()));
    let sorted = Dictionary::from_iter(shown);
    if !sorted.is_empty() {
        p.soft_break().dictionary(sorted.iter());
    }
}

fn print_global(global: Global<'_>, p: &mut Printer<'_>) {
    print_linking(*global, p);
    p.text(if global.is_constant() { " constant " } else { " " }).symbol_name(global.sym_name());
    p.text("(").list(global.value()).text(")");
    print_comdat(*global, p);
    print_attributes(*global, p);
    if string_type(global.value()) != Some(global.global_type()) {
        p.text(" : ").print(global.global_type());
    }
    if !global.initializer().is_empty() {
        p.text(" ").region(global.initializer(), RegionStyle::new());
    }
}

/// Checks the type that a global or an alias gives its symbol.
fn verify_symbol_type(symbol: Op<'_>, ty: Type) -> Verdict {
    let is_valid =
        AnyValue::accepts(ty) && ty != void() && !is_abstract(ty) && ty.get().is_none_or(TargetType::is_stored);
    ensure!(symbol, is_valid, "cannot hold a '{ty}'");
    verify_in_module(symbol)
}

/// Whether a constant may be all zeros. LLVM may fold an expression to zero.
pub(crate) fn may_be_zero(value: Attribute) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if let Some(members) = value.get::<Array>() {
            pending.extend(members.iter().cloned());
        } else if let Some(dense) = value.get::<DenseElements>() {
            match dense.splat_value() {
                Some(each) => pending.push(each),
                None => pending.extend(dense.scalars()),
            }
        } else if value.is::<SymbolRef>()
            || value.as_integer().is_some_and(|bits| !bits.is_zero())
            || value.as_float().is_some_and(|number| number.bits() != 0)
            || value.as_text().is_some_and(|text| text.as_bytes().iter().any(|&byte| byte != 0))
        {
            return false;
        }
    }
    true
}

fn verify_global(global: Global<'_>) -> Verdict {
    let ty = global.global_type();
    verify_symbol_type(*global, ty)?;
    ensure!(global, global.addr_space() >= 0, "cannot be in a negative address space");
    if let Some(bytes) = global.alignment() {
        ensure!(global, bytes.count_ones() == 1, "has the alignment {bytes}, which is no power of 2");
    }
    let appends = global.linkage() == Linkage::Appending;
    ensure!(global, !appends || ty.is::<ArrayType>(), "has the linkage `appending`, so it must be an array");
    let Some(value) = global.value() else { return Ok(()) };
    if let Some(text) = value.as_text() {
        let fits = |array: &ArrayType| {
            integer_or_byte_width(array.element()) == Some(8) && array.length() == text.len() as u64
        };
        ensure!(global, ty.get().is_some_and(fits), "has a string of {} bytes, which is no '{ty}'", text.len());
    }
    let is_common = global.linkage() == Linkage::Common;
    ensure!(global, !is_common || may_be_zero(value.clone()), "is `common`, so it must start as zero");
    ensure!(global, global.initializer().is_empty(), "cannot have both a value and a region");
    Ok(())
}

fn verify_initializer(global: Global<'_>) -> Verdict {
    if global.initializer().is_empty() {
        return Ok(());
    }
    let ty = global.global_type();
    ensure!(global, returned(global.initializer()).map(Value::ty) == Some(ty), "needs its region to return a '{ty}'");
    verify_no_effects(*global)
}

fn verify_no_effects(symbol: Op<'_>) -> Verdict {
    for op in symbol.children() {
        let is_allowed = !op.name().is_registered() || op.is_effect_free();
        ensure!(op, is_allowed, "may have effects, so it cannot compute the value of an '{}'", symbol.name());
    }
    Ok(())
}

/// Another name for the address that its region returns.
///
/// ```mlir
/// llvm.mlir.alias weak @other : i32 {
///   %0 = llvm.mlir.addressof @count : !llvm.ptr
///   llvm.return %0 : !llvm.ptr
/// }
/// ```
#[op("llvm.mlir.alias", traits(IsolatedFromAbove, Symbol), parse = parse_alias, print = print_alias, verify = verify_alias, verify_regions = verify_aliasee)]
pub struct Alias {
    sym_name: Property<Text>,
    alias_type: Property<Type>,
    linkage: Property<Linkage>,
    initializer: Region<OneBlock>,
    dso_local: Flag,
    #[name = "thread_local_"]
    is_thread_local: Flag,
    tls_model: Option<Property<TlsModel>>,
    unnamed_addr: Option<Property<UnnamedAddress>>,
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    dll_storage: Option<Property<DllStorage>>,
    partition: Option<Property<Text>>,
}

impl<'a> Alias<'a> {
    /// The address that it stands for.
    pub fn aliasee(self) -> Option<Value<'a>> {
        returned(self.initializer())
    }
}

fn parse_alias(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_linking(p, state)?;
    state.set_attribute("sym_name", p.symbol_name()?);
    p.attributes(state)?;
    p.expect(":")?;
    state.set_attribute("alias_type", p.ty()?);
    parse_initializer(p, state)
}

fn print_alias(alias: Alias<'_>, p: &mut Printer<'_>) {
    print_linking(*alias, p);
    print_attributes(*alias, p.text(" ").symbol_name(alias.sym_name()));
    p.text(" : ").print(alias.alias_type()).text(" ").region(alias.initializer(), RegionStyle::new());
}

fn verify_alias(alias: Alias<'_>) -> Verdict {
    verify_symbol_type(*alias, alias.alias_type())?;
    check_defining_linkage(*alias, alias.linkage())
}

fn verify_aliasee(alias: Alias<'_>) -> Verdict {
    let is_pointer = alias.aliasee().is_some_and(|value| value.ty().is::<PointerType>());
    ensure!(alias, is_pointer, "needs its region to return a pointer");
    verify_no_effects(*alias)
}

fn check_defining_linkage(op: Op<'_>, linkage: Linkage) -> Verdict {
    let is_barred = matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak);
    ensure!(op, !is_barred, "cannot have the linkage `{linkage}`");
    Ok(())
}

/// A function that a resolver picks when the program is loaded.
///
/// ```mlir
/// llvm.mlir.ifunc external @copy : !llvm.func<void (ptr, ptr)>, !llvm.ptr @pick_copy
/// ```
#[op(
    "llvm.mlir.ifunc",
    traits(Symbol),
    parse = parse_ifunc,
    print = print_ifunc,
    verify = verify_ifunc,
    verify_symbols = verify_resolver
)]
pub struct IFunc {
    sym_name: Property<Text>,
    i_func_type: Property<Type>,
    resolver: Property<FlatSymbol>,
    resolver_type: Property<Type>,
    linkage: Property<Linkage>,
    dso_local: Flag,
    #[default(0)]
    address_space: Property<i32>,
    #[default(UnnamedAddress::None)]
    unnamed_addr: Property<UnnamedAddress>,
    #[name = "visibility_"]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    partition: Option<Property<Text>>,
}

fn parse_ifunc(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_linking(p, state)?;
    state.set_attribute("sym_name", p.symbol_name()?);
    p.expect(":")?;
    state.set_attribute("i_func_type", p.ty()?);
    p.expect(",")?;
    state.set_attribute("resolver_type", p.ty()?);
    state.set_attribute("resolver", SymbolRef::new(p.symbol_name()?));
    p.attributes(state)
}

fn print_ifunc(ifunc: IFunc<'_>, p: &mut Printer<'_>) {
    print_linking(*ifunc, p);
    p.text(" ").symbol_name(ifunc.sym_name()).text(" : ").print(ifunc.i_func_type());
    p.text(", ").print(ifunc.resolver_type()).text(" ").symbol_name(ifunc.resolver().root());
    let elided = ["sym_name", "i_func_type", "resolver", "resolver_type", "linkage", "unnamed_addr", "visibility_"];
    p.attributes(*ifunc, &elided);
}

fn verify_ifunc(ifunc: IFunc<'_>) -> Verdict {
    ensure!(ifunc, ifunc.address_space() >= 0, "cannot be in a negative address space");
    let is_elsewhere = ifunc.linkage() == Linkage::AvailableExternally;
    ensure!(ifunc, !is_elsewhere, "cannot have the linkage `available_externally`");
    let is_pointer = address_space(ifunc.resolver_type()).is_some();
    ensure!(ifunc, is_pointer, "needs a pointer as the type of its resolver, not '{}'", ifunc.resolver_type());
    check_defining_linkage(*ifunc, ifunc.linkage())
}

fn verify_resolver<'a>(ifunc: IFunc<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(found) = tables.require(*ifunc, ifunc.resolver())? else { return Ok(()) };
    if found.is::<Alias>() {
        return Ok(());
    }
    let Some(resolver) = found.cast::<Func>().filter(|function| function.regions().any(|body| !body.is_empty())) else {
        bail!(ifunc, "needs a function with a body as its resolver");
    };
    let gives_pointer = resolver.checked_signature().is_none_or(|signature| signature.result().is::<PointerType>());
    ensure!(ifunc, gives_pointer, "needs a resolver that returns a pointer");
    Ok(())
}
