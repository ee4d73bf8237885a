//! The module, and its items other than functions: variables, aliases and debug information.

use isogloss_ir::define::{FlatSymbol, SymbolName};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{
    GraphRegions, HasParent, IsolatedFromAbove, NoRegionArguments, NoTerminator, Symbol, SymbolTable,
};
use isogloss_ir::{BlockId, BlockPoint, Builder, Op, OpId, Text, Verdict, ensure, op};
use rustc_hash::FxHashMap;

use super::Func;
use crate::attributes::{Declaration, Initializer, Linkage, SectionData, Target, TargetOption};
use crate::rules::{check_at, check_global, check_need};
use crate::spelling::{check_name, check_string, ends_source, is_section_name};

/// One file of PTX. Its ops stand in the order of the file.
///
/// ```mlir
/// ptx.module <"8.8", sm_80, address_size 64> {
///   ptx.global @count <global u32 "count"> = <0>
/// }
/// ```
#[op(
    "ptx.module",
    traits(IsolatedFromAbove, GraphRegions, NoTerminator, NoRegionArguments, SymbolTable),
    syntax = "$target attr-dict-with-keyword $body",
    verify = verify_module,
    verify_regions = verify_files
)]
pub struct Module {
    target: Property<Target>,
    body: Region<OneBlock>,
}

impl Module<'_> {
    /// Makes an empty module, and returns it and its block.
    pub fn define(builder: &mut Builder<'_>, target: Target) -> (OpId, BlockId) {
        let module = Module::build(builder, target);
        let body = builder.op(module).region(0).id();
        (module, builder.create_block(BlockPoint::End(body), []))
    }
}

/// The target of the module around `op`.
pub fn target_of(op: Op<'_>) -> Option<&Target> {
    op.ancestors().find(|outer| outer.is::<Module>())?.property_at(0)?.get()
}

fn verify_module(module: Module<'_>) -> Verdict {
    let target = module.target();
    let version = target.version();
    let architecture = target.architecture();
    let first = architecture.first_version();
    ensure!(module, version >= first, "is for {architecture}, which needs `.version {first}` or later, not {version}");
    let maps_needlessly = target.has(TargetOption::MapF64ToF32) && architecture.number() >= 13;
    ensure!(module, !maps_needlessly, "has `map_f64_to_f32`, but {architecture} has doubles");
    let is_too_narrow = target.address_size() == Some(32) && architecture.number() >= 90;
    ensure!(module, !is_too_narrow, "has addresses of 32 bits, which {architecture} does not");
    let features = [
        (target.address_size().is_some(), "`.address_size`", "2.3"),
        (target.has(TargetOption::Debug), "`debug`", "3.0"),
        (target.has(TargetOption::TexmodeIndependent), "`texmode_independent`", "1.5"),
    ];
    for (is_used, what, need) in features {
        if is_used {
            check_need(*module, Some(target), what, need)?;
        }
    }
    Ok(())
}

fn verify_files(module: Module<'_>) -> Verdict {
    let mut files = FxHashMap::default();
    for file in module.children().filter_map(Op::cast::<File>) {
        if let Some(first) = files.insert(file.number(), file) {
            let error = file.error(format_args!("has the number {} again", file.number()));
            return Err(error.with_note(first.location().clone(), "first used here").into());
        }
    }
    Ok(())
}

/// A variable of the module. The declaration has the name of the symbol.
#[op(
    "ptx.global",
    traits(Symbol, HasParent<Module>),
    syntax = "$sym_name $declaration (`=` $initializer^)? (`linkage` `` $linkage^)? attr-dict",
    verify_symbols = check_global
)]
pub struct Global {
    sym_name: Property<SymbolName>,
    declaration: Property<Declaration>,
    initializer: Option<Property<Initializer>>,
    linkage: Option<Property<Linkage>>,
    sym_visibility: Option<Property<Text>>,
}

impl Global<'_> {
    /// Makes a public variable.
    pub fn define(builder: &mut Builder<'_>, declaration: Declaration, initializer: Option<Initializer>) -> OpId {
        Global::builder(declaration.name().clone(), declaration).initializer(initializer).build(builder).id()
    }
}

/// Marks where a function was declared ahead of its definition. It does not keep the function alive.
#[op("ptx.forward", traits(HasParent<Module>), syntax = "$function attr-dict")]
pub struct Forward {
    function: Property<Text>,
}

/// Makes a function without a body another name of one that has a body.
#[op("ptx.alias", traits(HasParent<Module>), syntax = "$alias `=` $original attr-dict", verify_symbols = verify_alias)]
pub struct Alias {
    alias: Property<FlatSymbol>,
    original: Property<FlatSymbol>,
}

fn verify_alias<'a>(op: Alias<'a>, tables: &SymbolTables<'a>) -> Verdict {
    check_need(*op, target_of(*op), "an alias", "6.3/30")?;
    let (Some(alias), Some(original)) = (tables.require(*op, op.alias())?, tables.require(*op, op.original())?) else {
        return Ok(());
    };
    let function = |found: Op<'a>| found.cast_checked::<Func>().filter(|function| !function.kernel());
    let Some((alias, original)) = function(alias).zip(function(original)) else {
        isogloss_ir::bail!(op, "must name two functions that are no kernels");
    };
    ensure!(op, alias.body().is_empty(), "makes {} an alias, but it has a body", op.alias());
    ensure!(op, !original.body().is_empty(), "refers to {}, which has no body", op.original());
    ensure!(op, alias.signature().is_like(original.signature()), "joins two functions whose signatures differ");
    Ok(())
}

/// Gives a source file the number by which `ptx.loc` names it.
#[op("ptx.file", traits(HasParent<Module>), syntax = "$number $path attr-dict", verify = verify_file)]
pub struct File {
    number: Property<i64>,
    path: Property<Text>,
    timestamp: Option<Property<i64>>,
    /// It stands together with the timestamp.
    size: Option<Property<i64>>,
}

fn verify_file(file: File<'_>) -> Verdict {
    let numbers = [Some(file.number()), file.timestamp(), file.size()];
    ensure!(file, numbers.into_iter().flatten().all(|number| number >= 0), "cannot have a negative number");
    ensure!(file, file.size().is_none() || file.timestamp().is_some(), "has a size, so it needs a timestamp");
    check_at(*file, check_string(file.path()))
}

/// A section of debug information. It names labels and variables by their text.
#[op("ptx.section", traits(HasParent<Module>), syntax = "$title $data attr-dict", verify = verify_section)]
pub struct Section {
    /// Its name, with the dot.
    title: Property<Text>,
    data: Property<SectionData>,
}

fn verify_section(section: Section<'_>) -> Verdict {
    if is_section_name(section.title()) { Ok(()) } else { check_at(*section, check_name(section.title())) }
}

/// The text of intermediate code from which the PTX was made: one `.code_block` of `.nv_intermediate_source_section`.
#[op(
    "ptx.intermediate_source",
    traits(HasParent<Module>),
    syntax = "$language $file $text attr-dict",
    verify = verify_intermediate_source
)]
pub struct IntermediateSource {
    /// The name of its language, such as `TileIR`.
    language: Property<Text>,
    /// The number of a `ptx.file`.
    file: Property<i64>,
    text: Property<Text>,
}

fn verify_intermediate_source(source: IntermediateSource<'_>) -> Verdict {
    ensure!(source, source.file() >= 0, "cannot have a negative number");
    let ends_early = source.text().as_bytes().split(|&byte| byte == b'\n').any(ends_source);
    ensure!(source, !ends_early, "cannot hold a line with just `.source_end`");
    check_at(*source, check_string(source.language()))?;
    check_need(*source, target_of(*source), "`.nv_intermediate_source_section`", "9.4")
}
