//! Debug information from the locations of ops.
//!
//! Each function gets a subprogram, and each position in a location is fused with the scope that it is in. The caller
//! of a call-site location is in the function itself, and each callee is in a frame of its own. What has a scope already
//! is left alone, so the pass can run before inlining, when all functions still have their names, and again after
//! lowering, when variables can get their records. A location is rewritten once for each function that uses it.

use isogloss_ir::attributes::Distinct;
use isogloss_ir::define::Attr;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{
    Attribute, Diagnostic, FilePosition, Identifier, Invalid, Ir, Location, LocationKind, Op, OpId, Region, Text,
    ValueId, Verdict, with_stack,
};
use isogloss_passes::{Pipeline, Run, pass};
use rustc_hash::FxHashMap;

use super::subprogram_of;
use super::variables::add_records;
use crate::attributes::DEBUG_LOCATION;
use crate::attributes::debug::{
    CompileUnit, EmissionKind, File, Language, LexicalBlockFile, LocalScope, NameTableKind, Subprogram,
    SubprogramFlags, SubroutineType,
};
use crate::ops;

pass! {
    /// Turns the locations of ops into debug information, which `--emit=llvm` writes as line tables.
    ///
    /// Call-site locations become inlined frames, and each `#llvm.variable` in a function of the `llvm` dialect becomes a
    /// debug record. Functions of any dialect get their scopes.
    pub struct AddDebugInfo("add-debug-info", Anchor, run_pass) {
        /// The directory that relative file names start from.
        directory: String = String::new(),
        /// The name of the compiler.
        producer: String = "isogloss".to_owned(),
        /// The language, by its name in DWARF.
        language: String = "DW_LANG_C".to_owned(),
    }
}

/// Runs [`AddDebugInfo`] on all of `ir`, with its default options.
///
/// ```
/// # use isogloss_ir::{Context, Ir};
/// let text = r#"llvm.func @f() { llvm.return loc("f.src":2:5) } loc("f.src":1:1)"#;
/// let mut ir = Ir::parse(&Context::new().with::<isogloss_llvm::LlvmDialect>()?, text)?;
/// isogloss_llvm::debug::add_debug_info(&mut ir)?;
/// assert!(isogloss_llvm::write(ir.root())?.contains("!DILocation(line: 2, column: 5"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn add_debug_info(ir: &mut Ir) -> Verdict {
    Pipeline::new().with(AddDebugInfo::default()).run(ir).map(drop)
}

/// The name of an inlined function of which nothing but its file is known.
const UNKNOWN_FUNCTION: &str = "<inlined>";

fn body_of(function: Op<'_>) -> Option<Region<'_>> {
    function.cast::<CallableOp>()?.callable_region().filter(|body| !body.is_empty())
}

/// The ops of `function` at any depth, apart from the functions in it.
fn own_ops(function: Op<'_>) -> Vec<Op<'_>> {
    let mut ops = Vec::new();
    let mut pending: Vec<Op<'_>> = function.children().rev().collect();
    while let Some(op) = pending.pop() {
        if !is_function(op) {
            ops.push(op);
            pending.extend(op.children().rev());
        }
    }
    ops
}

fn is_function(op: Op<'_>) -> bool {
    op.symbol_name().is_some() && body_of(op).is_some()
}

fn run_pass(pass: &AddDebugInfo, run: &mut Run<'_>) -> Verdict {
    let Some(language) = Language::from_name(&pass.language) else {
        let message = format!("{:?} is none of DWARF's languages, such as `DW_LANG_C`", pass.language);
        return Err(Diagnostic::error(run.root().location().clone(), message).into());
    };
    // A function that was read with debug information has that in `llvm.dbg`, and its locations are those of the `.ll` file.
    let functions = run.root().walk().filter(|&op| is_function(op) && op.attribute(DEBUG_LOCATION).is_none());
    let functions: Vec<Op<'_>> = functions.collect();
    let unit = functions.iter().find_map(|&function| subprogram_of(function)?.compile_unit.clone());
    let mut scopes = Scopes {
        pass,
        language,
        unit,
        extents: FxHashMap::default(),
        inlined: FxHashMap::default(),
        rewritten: FxHashMap::default(),
        depth: 0,
    };
    let described: Vec<(OpId, Attr<Subprogram>)> =
        functions.into_iter().filter_map(|function| Some((function.id(), scopes.describe(function)?))).collect();
    for extents in scopes.extents.values_mut() {
        extents.sort_by_key(|extent| extent.first_line);
    }
    for (function, subprogram) in described {
        let too_deep = |run: &Run<'_>, why| run.op(function).error(format_args!("cannot get debug information: {why}"));
        scopes.add_to(run, function, &subprogram).map_err(|why| too_deep(run, why))?;
        if run.op(function).is::<ops::Func>() {
            add_records(run, function).map_err(|why| too_deep(run, why))?;
        }
    }
    Ok(())
}

/// The lines of a file that a function of the module covers.
struct Extent {
    first_line: u32,
    last_line: u32,
    subprogram: Attr<Subprogram>,
}

/// What the positions in a location belong to.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Owner {
    Known(Attr<Subprogram>),
    /// An inlined function, with the name that a named location has given it.
    Inlined(Option<Text>),
}

/// The scopes of a module.
struct Scopes<'p> {
    pass: &'p AddDebugInfo,
    language: Language,
    unit: Option<Attr<CompileUnit>>,
    /// The functions of each file, in the order of their lines.
    extents: FxHashMap<Identifier, Vec<Extent>>,
    /// The subprograms of inlined functions that are not in the module, by file and name.
    inlined: FxHashMap<(Identifier, Text), Attr<Subprogram>>,
    rewritten: FxHashMap<(Location, Owner), Location>,
    depth: usize,
}

/// The position of `location` in the function that it stands in: for inlined code, that of the outermost call.
fn own_position(mut location: &Location) -> Option<FilePosition> {
    while let LocationKind::CallSite { caller, .. } = location.kind() {
        location = caller;
    }
    location.position()
}

impl Scopes<'_> {
    fn file(&self, name: Identifier) -> Attr<File> {
        Attr::new(File::new(name.as_str().into(), self.pass.directory.as_str().into()))
    }

    fn new_subprogram(&mut self, name: &Text, file: Identifier, line: u32) -> Attr<Subprogram> {
        let (file, identity) = (self.file(file), || Attr::new(Distinct::new(Attribute::UNIT)));
        let unit = self.unit.get_or_insert_with(|| {
            Attr::new(CompileUnit {
                id: identity(),
                source_language: self.language,
                file: file.clone(),
                producer: Some(self.pass.producer.as_str().into()),
                is_optimized: false,
                emission_kind: EmissionKind::Full,
                name_table_kind: NameTableKind::Default,
                split_debug_filename: None,
            })
        });
        Attr::new(Subprogram {
            id: Some(identity()),
            compile_unit: Some(unit.clone()),
            scope: Some(file.clone().into()),
            name: Some(name.clone()),
            file: Some(file),
            line,
            scope_line: line,
            subprogram_flags: SubprogramFlags::DEFINITION,
            ty: Some(Attr::new(SubroutineType::default())),
            ..Subprogram::default()
        })
    }

    /// The subprogram of `function`, whose extent it notes. `None` if nothing in it has a position.
    fn describe(&mut self, function: Op<'_>) -> Option<Attr<Subprogram>> {
        let positions: Vec<FilePosition> =
            own_ops(function).iter().filter_map(|op| own_position(op.location())).collect();
        let start = own_position(function.location()).or(positions.first().copied())?;
        let subprogram = match subprogram_of(function) {
            Some(known) => known,
            None => self.new_subprogram(function.symbol_name()?, start.file(), start.line()),
        };
        let lines = positions.iter().filter(|position| position.file() == start.file()).map(|position| position.line());
        let (first_line, last_line) = (start.line(), lines.max().unwrap_or(start.line()));
        self.extents.entry(start.file()).or_default().push(Extent {
            first_line,
            last_line,
            subprogram: subprogram.clone(),
        });
        Some(subprogram)
    }

    /// Puts the scopes into the locations of `function`, its ops and their block arguments.
    fn add_to(&mut self, ir: &mut Ir, function: OpId, subprogram: &Attr<Subprogram>) -> Result<(), Invalid> {
        let view = ir.op(function);
        let ops = own_ops(view);
        let blocks = ops.iter().chain([&view]).flat_map(|op| op.regions()).flat_map(Region::blocks);
        let arguments: Vec<ValueId> = blocks.flat_map(|block| block.arguments().ids()).collect();
        let ops: Vec<OpId> = ops.into_iter().map(Op::id).collect();
        if subprogram_of(view).is_none() {
            let location = Location::fused([view.location().clone()], Some(subprogram.clone().into()))?;
            ir.set_location(function, location);
        }
        let owner = Owner::Known(subprogram.clone());
        for op in ops {
            let location = self.scoped(ir.op(op).location(), &owner)?;
            ir.set_location(op, location);
        }
        for argument in arguments {
            let location = self.scoped(ir.value(argument).location(), &owner)?;
            ir.set_argument_location(argument, location);
        }
        self.rewritten.clear();
        Ok(())
    }

    /// `location` with a scope for each of its positions.
    fn scoped(&mut self, location: &Location, owner: &Owner) -> Result<Location, Invalid> {
        let key = (location.clone(), owner.clone());
        if let Some(known) = self.rewritten.get(&key) {
            return Ok(known.clone());
        }
        self.depth += 1;
        let scoped = with_stack(self.depth, || self.rewrite(location, owner));
        self.depth -= 1;
        self.rewritten.insert(key, scoped.clone()?);
        scoped
    }

    fn rewrite(&mut self, location: &Location, owner: &Owner) -> Result<Location, Invalid> {
        match location.kind() {
            LocationKind::File(start) | LocationKind::Range { start, .. } => {
                Location::fused([location.clone()], Some(self.scope_at(start, owner)?.into()))
            }
            LocationKind::Named { name, child } => {
                let named = Owner::Inlined(Some(name.clone()));
                Location::named(name, self.scoped(child, if *owner == Owner::Inlined(None) { &named } else { owner })?)
            }
            LocationKind::CallSite { callee, caller } => {
                Location::call_site(self.scoped(callee, &Owner::Inlined(None))?, self.scoped(caller, owner)?)
            }
            LocationKind::Fused { metadata } if metadata.and_then(LocalScope::cast).is_none() => {
                let parts: Result<Vec<_>, _> = location.fused_parts().map(|part| self.scoped(part, owner)).collect();
                Location::fused(parts?, metadata.cloned())
            }
            _ => Ok(location.clone()),
        }
    }

    fn scope_at(&mut self, position: FilePosition, owner: &Owner) -> Result<LocalScope, Invalid> {
        let subprogram = match owner {
            Owner::Known(subprogram) => subprogram.clone(),
            Owner::Inlined(name) => self.inlined_function(position, name.as_ref()),
        };
        let is_same_file = subprogram.file.as_ref().is_some_and(|file| file.name == *position.file().as_str());
        if is_same_file {
            return Ok(subprogram.into());
        }
        Ok(Attr::try_new(LexicalBlockFile::new(subprogram.into(), Some(self.file(position.file())), 0))?.into())
    }

    /// The function that `position` is in: one of the module that covers it, or else one called `name`.
    fn inlined_function(&mut self, position: FilePosition, name: Option<&Text>) -> Attr<Subprogram> {
        let extents = self.extents.get(&position.file()).map_or(&[][..], Vec::as_slice);
        let started = &extents[..extents.partition_point(|extent| extent.first_line <= position.line())];
        if let Some(extent) = started.last().filter(|extent| position.line() <= extent.last_line) {
            return extent.subprogram.clone();
        }
        let key = (position.file(), name.cloned().unwrap_or_else(|| UNKNOWN_FUNCTION.into()));
        if let Some(known) = self.inlined.get(&key) {
            return known.clone();
        }
        let subprogram = self.new_subprogram(&key.1, position.file(), 0);
        self.inlined.insert(key, subprogram.clone());
        subprogram
    }
}
