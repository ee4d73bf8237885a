//! The symbols of a module that are not functions.

use isogloss_ir::define::Attr;
use isogloss_ir::define::{FlatSymbol, SymbolName};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{HasParent, IsolatedFromAbove, NoTerminator, Symbol, SymbolTable};
use isogloss_ir::{
    Attribute, Builder, Op, OpId, OpState, Parsed, Parser, Printer, Region, RegionStyle, SymbolRef, Text, Type, Value,
    Verdict, ensure, op,
};

use super::function::{parse_comdat, parse_linking, print_linking};
use super::{Return, constant_of};
use crate::attributes::debug::GlobalVariableExpression;
use crate::attributes::{
    AttributeGroup, ComdatKind, DllStorage, Linkage, Sanitizers, TlsModel, UnnamedAddress, Visibility,
};
use crate::types::{ArrayType, void};

carrying! {
    [target_specific_attrs]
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
        verify_symbols = verify_symbols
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
        /// The variables of the source that it holds.
        dbg_exprs: Option<Property<Vec<Attr<GlobalVariableExpression>>>>,
    }
}

/// What the one block of `region` returns.
fn returned(region: Region<'_>) -> Option<Value<'_>> {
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

    /// The first value, if that is one constant.
    pub fn initial_value(self) -> Option<Attribute> {
        self.value().cloned().or_else(|| constant_of(returned(self.initializer())?))
    }
}

/// The type that a global with this string has, unless its text gives another.
fn string_type(value: Option<&Attribute>) -> Option<Type> {
    Some(Type::new(ArrayType::new(value?.as_text()?.len() as u64, Type::i8())))
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_linking(p, state)?;
    if p.eat("constant") {
        state.set_attribute("constant", Attribute::UNIT);
    }
    state.set_attribute("sym_name", p.symbol_name()?);
    let value = p.enclosed("(", ")", |p| (!p.is_at(")")).then(|| p.attribute()).transpose())?;
    parse_comdat(p, state).and_then(|()| p.attributes(state))?;
    let ty = match string_type(value.as_ref()).filter(|_| !p.is_at(":")) {
        Some(ty) => ty,
        None => p.expect(":").and_then(|()| p.ty())?,
    };
    state.set_attribute("global_type", ty);
    value.into_iter().for_each(|value| _ = state.set_attribute("value", value));
    state.add_regions([if p.is_at("{") && !p.is_at("{-#") { p.region(&[])? } else { Default::default() }]);
    Ok(())
}

fn print_global(global: Global<'_>, p: &mut Printer<'_>) {
    print_linking(
        p,
        Some(global.linkage()),
        global.linker_visibility(),
        global.is_thread_local(),
        global.unnamed_addr(),
    );
    p.text(if global.is_constant() { " constant " } else { " " }).symbol_name(global.sym_name());
    let spelled =
        ["sym_name", "global_type", "linkage", "value", "constant", "thread_local_", "unnamed_addr", "visibility_"];
    p.text("(").list(global.value()).text(")").attributes(*global, &spelled);
    if string_type(global.value()) != Some(global.global_type()) {
        p.text(" : ").print(global.global_type());
    }
    if !global.initializer().is_empty() {
        p.text(" ").region(global.initializer(), RegionStyle::new());
    }
}

fn verify_global(global: Global<'_>) -> Verdict {
    let ty = global.global_type();
    ensure!(global, ty != void(), "cannot hold a '{ty}'");
    let appends = global.linkage() == Linkage::Appending;
    ensure!(global, !appends || ty.is::<ArrayType>(), "has the linkage `appending`, so it must be an array");
    if !global.initializer().is_empty() {
        ensure!(global, global.value().is_none(), "cannot have both a value and a region");
        let found = returned(global.initializer()).map(Value::ty);
        ensure!(global, found == Some(ty), "needs its region to return a '{ty}'");
    }
    Ok(())
}

fn verify_symbols<'a>(global: Global<'a>, tables: &SymbolTables<'a>) -> Verdict {
    check_comdat(*global, global.comdat(), tables)
}

pub(super) fn check_comdat<'a>(op: Op<'a>, comdat: Option<&SymbolRef>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(found) = comdat.map(|comdat| tables.require(op, comdat)).transpose()?.flatten() else { return Ok(()) };
    ensure!(
        op,
        found.is::<ComdatSelector>(),
        "needs an 'llvm.comdat_selector' as its comdat, not a '{}'",
        found.name()
    );
    Ok(())
}

/// Another name for the address that its region returns.
#[op("llvm.mlir.alias", traits(IsolatedFromAbove, Symbol), verify = verify_alias)]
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

fn verify_alias(alias: Alias<'_>) -> Verdict {
    let is_pointer = alias.aliasee().is_some_and(|value| value.ty().is::<crate::types::PointerType>());
    ensure!(alias, is_pointer, "needs its region to return a pointer");
    check_defining_linkage(*alias, alias.linkage())
}

fn check_defining_linkage(op: Op<'_>, linkage: Linkage) -> Verdict {
    let is_barred = matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak);
    ensure!(op, !is_barred, "cannot have the linkage `{linkage}`");
    Ok(())
}

/// A function that a resolver picks when the program is loaded.
#[op(
    "llvm.mlir.ifunc",
    traits(Symbol),
    verify = |ifunc: IFunc<'_>| check_defining_linkage(*ifunc, ifunc.linkage()),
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

fn verify_resolver<'a>(ifunc: IFunc<'a>, tables: &SymbolTables<'a>) -> Verdict {
    tables.require(*ifunc, ifunc.resolver()).map(|_| ())
}

/// The table of a module's comdats.
#[op("llvm.comdat", traits(Symbol, SymbolTable, NoTerminator), syntax = "$sym_name $body attr-dict")]
pub struct Comdat {
    sym_name: Property<SymbolName>,
    body: Region<OneBlock>,
}

/// A key under which the linker keeps or drops sections together.
#[op("llvm.comdat_selector", traits(Symbol, HasParent<Comdat>), syntax = "$sym_name $kind attr-dict")]
pub struct ComdatSelector {
    sym_name: Property<SymbolName>,
    #[name = "comdat"]
    kind: Property<ComdatKind>,
}
