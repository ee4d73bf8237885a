//! Named metadata, such as `!llvm.module.flags = !{...}`.
//!
//! MLIR has ops for the flags and for the options of the linker, and attributes of the module for three lists of strings.
//! Any other list is an entry of the module's [`NAMED_METADATA`], with its nodes as [plain arrays](super::plain). That
//! attribute also fixes the order of all lists, so one that is held elsewhere may have an entry without nodes.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Ir, Op, SymbolRef, Text, Type};
use rustc_hash::FxHashMap;

use super::export::{Exporter, expected};
use super::{DEBUG_VERSION, Exported, constant, null};
use crate::attributes::{
    CallGraphEdge, DependentLibraries, FlagBehavior, Metadata, ModuleFlag, NAMED_METADATA, ProfileSummary, TypedValue,
};
use crate::ops::{Func, LinkerOptions, ModuleFlags};
use crate::types::pointer;

const FLAGS: &str = "llvm.module.flags";
const LINKER_OPTIONS: &str = "llvm.linker.options";
const IDENT: &str = "llvm.ident";
const COMMAND_LINE: &str = "llvm.commandline";
const LIBRARIES: &str = "llvm.dependent-libraries";
/// The attribute of a module for [`LIBRARIES`]. Those for the other two lists of strings have the names of the lists.
const LIBRARIES_ATTRIBUTE: &str = "llvm.dependent_libraries";

/// The lists that MLIR has a form for, in the order in which they are written unless the module says another.
const KNOWN_LISTS: [&str; 5] = [FLAGS, LINKER_OPTIONS, IDENT, COMMAND_LINE, LIBRARIES];

/// Named metadata that is made from ops and attributes.
pub(crate) struct NamedList {
    pub(crate) name: Text,
    pub(crate) nodes: Vec<Metadata>,
}

/// Lists in the order in which they were first asked for.
#[derive(Default)]
struct Lists {
    all: Vec<NamedList>,
    positions: FxHashMap<Text, usize>,
}

impl Lists {
    fn nodes(&mut self, name: impl Into<Text>) -> &mut Vec<Metadata> {
        let position = *self.positions.entry(name.into()).or_insert_with_key(|name| {
            self.all.push(NamedList { name: name.clone(), nodes: Vec::new() });
            self.all.len() - 1
        });
        &mut self.all[position].nodes
    }
}

fn elements(array: Option<&Attribute>) -> impl Iterator<Item = &Attribute> {
    array.and_then(Attribute::get).into_iter().flat_map(Array::iter)
}

fn flags_of(module: Op<'_>) -> impl Iterator<Item = &ModuleFlag> {
    let ops = module.children().filter_map(Op::cast::<ModuleFlags>);
    ops.flat_map(|op| op.flags().iter()).filter_map(Attribute::get)
}

/// Whether the ops or attributes of `module` have the flag for the version of debug information.
pub(super) fn has_debug_version(module: Op<'_>) -> bool {
    let has_text = |array, position, text: &str| {
        elements(Some(array)).nth(position).and_then(Attribute::as_text).is_some_and(|found| found == text)
    };
    let mut lists = elements(module.attribute(NAMED_METADATA)).filter(|list| has_text(list, 0, FLAGS));
    flags_of(module).any(|flag| flag.key() == DEBUG_VERSION)
        || lists.any(|list| elements(Some(list)).any(|flag| has_text(flag, 1, DEBUG_VERSION)))
}

impl Exporter<'_> {
    /// The named metadata that the ops and attributes of `module` stand for. `find` gives the op that defines a symbol.
    pub(crate) fn named_lists<'m>(
        &mut self,
        module: Op<'m>,
        find: &dyn Fn(&Text) -> Option<Op<'m>>,
    ) -> Exported<Vec<NamedList>> {
        let mut lists = Lists::default();
        if let Some(stated) = module.attribute(NAMED_METADATA) {
            for list in stated.get::<Array>().ok_or_else(|| expected("an array of lists", stated))?.iter() {
                let mut parts = elements(Some(list));
                let name =
                    parts.next().and_then(Attribute::as_text).ok_or_else(|| expected("a name and nodes", list))?;
                let nodes: Vec<Metadata> = parts.map(|node| self.plain_node(node)).collect::<Exported<_>>()?;
                lists.nodes(name).extend(nodes);
            }
        }
        for flag in flags_of(module) {
            let node = self.flag(flag, find);
            lists.nodes(FLAGS).push(node);
        }
        for op in module.children().filter_map(Op::cast::<LinkerOptions>) {
            let node = self.tuple(op.options().into_iter().map(|option| Metadata::String(option.clone())));
            lists.nodes(LINKER_OPTIONS).push(node);
        }
        for (attribute, name) in [(IDENT, IDENT), (COMMAND_LINE, COMMAND_LINE), (LIBRARIES_ATTRIBUTE, LIBRARIES)] {
            let Some(value) = module.attribute(attribute) else { continue };
            for text in strings(value).ok_or_else(|| expected("a string or an array of them", value))? {
                let node = self.tuple([Metadata::String(text.clone())]);
                lists.nodes(name).push(node);
            }
        }
        Ok(lists.all)
    }

    fn flag<'m>(&mut self, flag: &ModuleFlag, find: &dyn Fn(&Text) -> Option<Op<'m>>) -> Metadata {
        let value = flag.value();
        let value = if let Some(text) = value.as_text() {
            Metadata::String(text.clone())
        } else if let Some(summary) = value.get() {
            self.profile_summary(summary)
        } else if let Some(bits) = value.as_integer() {
            // LLVM's flags are `i32`, whatever type MLIR's text gives them. A wider value keeps its width.
            match value.as_i64().filter(|&number| i32::try_from(number).is_ok() || u32::try_from(number).is_ok()) {
                Some(number) => constant(32, if bits.width() == 1 { number & 1 } else { number }),
                None => Metadata::Constant(TypedValue::new(Type::integer(bits.width()), value.clone())),
            }
        } else {
            let edges = elements(Some(value)).filter_map(Attribute::get);
            let edges: Vec<Metadata> = edges.map(|edge| self.call_graph_edge(edge, find)).collect();
            let id = self.reserve();
            self.define(id, super::distinct_tuple(edges))
        };
        self.tuple([constant(32, flag.behavior().bits() as i64), Metadata::String(flag.key().clone()), value])
    }

    fn call_graph_edge<'m>(&mut self, edge: &CallGraphEdge, find: &dyn Fn(&Text) -> Option<Op<'m>>) -> Metadata {
        let address = |symbol: Option<&SymbolRef>| {
            let function = symbol.and_then(|symbol| find(symbol.root())?.cast::<Func>());
            let Some(function) = function else { return null() };
            let ty = pointer(function.addr_space().unwrap_or(0) as u32);
            Metadata::Constant(TypedValue::new(ty, SymbolRef::new(function.sym_name()).into()))
        };
        self.tuple([address(edge.caller()), address(edge.callee()), constant(64, edge.count() as i64)])
    }

    fn profile_summary(&mut self, summary: &ProfileSummary) -> Metadata {
        let count = |number: u64| constant(64, number as i64);
        let mut pairs = vec![
            ("ProfileFormat", Metadata::String(summary.format().keyword().into())),
            ("TotalCount", count(summary.total_count())),
            ("MaxCount", count(summary.max_count())),
            ("MaxInternalCount", count(summary.max_internal_count())),
            ("MaxFunctionCount", count(summary.max_function_count())),
            ("NumCounts", count(summary.num_counts())),
            ("NumFunctions", count(summary.num_functions())),
        ];
        if let Some(is_partial) = summary.is_partial_profile() {
            pairs.push(("IsPartialProfile", count(is_partial)));
        }
        if let Some(ratio) = summary.partial_profile_ratio().and_then(Attribute::as_float) {
            let ratio = TypedValue::new(Type::f64(), ratio.to_f64().into());
            pairs.push(("PartialProfileRatio", Metadata::Constant(ratio)));
        }
        let mut percentiles = Vec::new();
        for each in summary.detailed_summary().iter() {
            percentiles
                .push(self.tuple([each.cut_off().into(), each.min_count(), each.num_counts().into()].map(count)));
        }
        pairs.push(("DetailedSummary", self.tuple(percentiles)));
        let nodes: Vec<Metadata> =
            pairs.into_iter().map(|(name, value)| self.tuple([Metadata::String(name.into()), value])).collect();
        self.tuple(nodes)
    }
}

fn strings(value: &Attribute) -> Option<Vec<&Text>> {
    if let Some(libraries) = value.get::<DependentLibraries>() {
        Some(libraries.libraries().iter().collect())
    } else if let Some(array) = value.get::<Array>() {
        array.iter().map(Attribute::as_text).collect()
    } else {
        Some(vec![value.as_text()?])
    }
}

/// Named metadata that has been read, with its nodes as plain arrays.
pub(super) struct PlainList {
    pub(super) name: Text,
    pub(super) nodes: Vec<Attribute>,
}

/// Adds `lists`, which are all that the module had and have different names, to the root of `ir`.
pub(super) fn add_lists(ir: &mut Ir, lists: Vec<PlainList>) {
    let positions: Option<Vec<usize>> =
        lists.iter().map(|list| KNOWN_LISTS.iter().position(|&known| list.name == *known)).collect();
    let mut needs_attribute = !positions.is_some_and(|positions| positions.is_sorted());
    let mut entries = Vec::new();
    for PlainList { name, mut nodes } in lists {
        if !nodes.is_empty() && add_in_own_form(ir, &name, &nodes).is_some() {
            nodes.clear();
        } else {
            needs_attribute = true;
        }
        entries.push(Attribute::new(std::iter::once(name.into()).chain(nodes).collect::<Array>()));
    }
    if needs_attribute {
        ir.set_attribute(ir.root().id(), NAMED_METADATA, Attribute::new(Array::from_iter(entries)));
    }
}

/// Adds the list `name` in the form that MLIR has for it, if that says exactly the same.
fn add_in_own_form(ir: &mut Ir, name: &Text, nodes: &[Attribute]) -> Option<()> {
    let root = ir.root().id();
    let location = ir.root().location().clone();
    let texts = |node| Some(strings(node)?.into_iter().cloned().collect::<Vec<Text>>());
    let only_text = |node| <[Text; 1]>::try_from(texts(node)?).ok().map(|[text]| text);
    match (name.as_str()?, nodes) {
        (FLAGS, _) => {
            let flags: Array = nodes.iter().map(flag_for).collect::<Option<_>>()?;
            ModuleFlags::build(ir.builder_at_end().at(location), flags);
        }
        (LINKER_OPTIONS, _) => {
            for options in nodes.iter().map(texts).collect::<Option<Vec<_>>>()? {
                LinkerOptions::build(ir.builder_at_end().at(location.clone()), options);
            }
        }
        (name @ (IDENT | COMMAND_LINE), [node]) => ir.set_attribute(root, name, only_text(node)?),
        (LIBRARIES, _) => {
            let libraries: Array = nodes.iter().map(only_text).collect::<Option<_>>()?;
            ir.set_attribute(root, LIBRARIES_ATTRIBUTE, Attribute::new(libraries));
        }
        _ => return None,
    }
    Some(())
}

fn flag_for(node: &Attribute) -> Option<Attribute> {
    let [behavior, key, value] = elements(Some(node)).collect::<Vec<_>>()[..] else { return None };
    let is_i32 = |number: &Attribute| number.ty() == Some(Type::i32());
    if !is_i32(behavior) || (!is_i32(value) && value.as_text().is_none()) {
        return None;
    }
    let behavior = FlagBehavior::from_bits(behavior.as_i64()? as u64)?;
    Attribute::try_new(ModuleFlag::new(behavior, key.as_text()?.clone(), value.clone())).ok()
}
