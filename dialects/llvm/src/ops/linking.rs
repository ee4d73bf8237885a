//! What functions, globals, aliases and ifuncs share: the keywords that lead their custom forms, and their comdats.

use isogloss_ir::define::{Enumeration, SymbolName};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{NoTerminator, Symbol, SymbolTable};
use isogloss_ir::{Attribute, Op, OpState, Parsed, Parser, Printer, SymbolRef, Verdict, bail, ensure, op};

use crate::attributes::{ComdatKind, Linkage, UnnamedAddress, Visibility};
use crate::spelling::enum_property;

/// Reads one of the keywords of `E` if it is next.
pub(super) fn parse_keyword<E: Enumeration>(p: &mut Parser<'_>, known: fn(&str) -> Option<E>) -> Parsed<Option<E>> {
    known(p.next_identifier()).map(|_| E::parse_keywords(p)).transpose()
}

/// Reads the keywords that lead a symbol, as in `internal hidden thread_local unnamed_addr`.
pub(super) fn parse_linking(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    state.set_attribute("linkage", parse_keyword(p, Linkage::from_keyword)?.unwrap_or(Linkage::External));
    state.set_attribute("visibility_", parse_keyword(p, Visibility::from_keyword)?.unwrap_or(Visibility::Default));
    if state.name().property_slot("thread_local_").is_some() && p.eat("thread_local") {
        state.set_attribute("thread_local_", Attribute::UNIT);
    }
    let unnamed = parse_keyword(p, UnnamedAddress::from_keyword)?;
    state.set_attribute("unnamed_addr", unnamed.unwrap_or(UnnamedAddress::None));
    Ok(())
}

/// Prints the keywords that lead `symbol`, each after a space. Only a function leaves out the linkage `external`.
pub(super) fn print_linking(symbol: Op<'_>, p: &mut Printer<'_>) {
    if let Some(linkage) = enum_property::<Linkage>(symbol, "linkage")
        && (linkage != Linkage::External || !symbol.is::<super::Func>())
    {
        p.text(" ").text(linkage.keyword());
    }
    if let Some(visibility) = enum_property::<Visibility>(symbol, "visibility_")
        && visibility != Visibility::Default
    {
        p.text(" ").text(visibility.keyword());
    }
    if symbol.name().property_slot("thread_local_").is_some() && symbol.attribute("thread_local_").is_some() {
        p.text(" thread_local");
    }
    if let Some(unnamed) = enum_property::<UnnamedAddress>(symbol, "unnamed_addr")
        && unnamed != UnnamedAddress::None
    {
        p.text(" ").text(unnamed.keyword());
    }
}

/// Reads `comdat(@table::@key)` if it is next.
pub(super) fn parse_comdat(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("comdat") {
        state.set_attribute("comdat", Attribute::new(p.enclosed("(", ")", Parser::symbol_ref)?));
    }
    Ok(())
}

pub(super) fn print_comdat(symbol: Op<'_>, p: &mut Printer<'_>) {
    if let Some(comdat) = symbol.attribute("comdat") {
        p.text(" comdat(").print(comdat).text(")");
    }
}

/// Checks the comdat of a function or global, if it has one.
pub(super) fn verify_comdat<'a>(symbol: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    if let Some(comdat) = symbol.attribute("comdat").and_then(Attribute::get::<SymbolRef>)
        && let Some(found) = tables.require(symbol, comdat)?
        && !found.is::<ComdatSelector>()
    {
        bail!(symbol, "needs an 'llvm.comdat_selector' as its comdat, not a '{}'", found.name());
    }
    Ok(())
}

/// A table of comdats.
#[op(
    "llvm.comdat",
    traits(Symbol, SymbolTable, NoTerminator),
    syntax = "$sym_name $body attr-dict",
    verify = verify_table
)]
pub struct Comdat {
    sym_name: Property<SymbolName>,
    body: Region<OneBlock>,
}

fn verify_table(table: Comdat<'_>) -> Verdict {
    ensure!(table, table.body().blocks().all(|block| block.arguments().is_empty()), "takes no arguments");
    for op in table.children() {
        ensure!(op, op.is::<ComdatSelector>(), "cannot stand in an 'llvm.comdat', which holds only selectors");
    }
    Ok(())
}

/// A key under which the linker keeps or drops sections together.
#[op("llvm.comdat_selector", traits(Symbol), syntax = "$sym_name $kind attr-dict")]
pub struct ComdatSelector {
    sym_name: Property<SymbolName>,
    #[name = "comdat"]
    kind: Property<ComdatKind>,
}
