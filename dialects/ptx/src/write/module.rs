//! Writes a module: its items in order, each after the declarations that it needs.
//!
//! PTX requires a name to be declared before it is used, and the IR does not. So before each item, the writer declares
//! the symbols that it uses and that are not declared yet. For variables whose initial values name other variables,
//! that is a depth-first topological sort. Each symbol is declared once.

use std::io;

use isogloss_ir::{Op, SymbolRef, Text, WriteError, separated};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body;
use super::directives::{initial_value, loc_or_pragma, pragma};
use crate::attributes::{Argument, Constant, Declaration, Linkage, SectionEntry, Signature};
use crate::ops::{
    Alias, Call, File, Forward, Func, Global, Instruction, IntermediateSource, Label, Module, Section, Variable,
};
use crate::spelling::is_section_name;

pub(super) fn write(module: Module<'_>, out: &mut dyn io::Write) -> Result<(), WriteError> {
    writeln!(out, "{}", module.target())?;
    let symbols = module.children().filter_map(|op| Some((op.symbol_name()?, op))).collect();
    let mut writer = Writer { out, symbols, declared: FxHashSet::default() };
    let last_definition = module.children().rfind(|&op| as_definition(op).is_some());
    for op in module.children() {
        match as_definition(op) {
            // A label can stand only in a function, so those that have lost their place go into the last one.
            Some(function) if Some(op) == last_definition => writer.definition(function, &lost_labels(module))?,
            Some(function) => writer.definition(function, &[])?,
            None => writer.item(op)?,
        }
    }
    Ok(())
}

/// `op` as a function with a body.
fn as_definition(op: Op<'_>) -> Option<Func<'_>> {
    op.cast::<Func>().filter(|function| !function.body().is_empty())
}

struct Writer<'a, 'o> {
    out: &'o mut dyn io::Write,
    symbols: FxHashMap<&'a Text, Op<'a>>,
    /// The symbols that the text so far declares.
    declared: FxHashSet<&'a Text>,
}

/// A symbol on the stack of [`Writer::declare`].
struct Pending<'a> {
    name: &'a Text,
    /// Whether the symbols that its initial value names have been declared.
    is_ready: bool,
}

impl<'a> Writer<'a, '_> {
    /// Writes a function with its body, and puts `extra_labels` at the end of that.
    fn definition(&mut self, function: Func<'a>, extra_labels: &[&Text]) -> Result<(), WriteError> {
        let used = symbols_in(*function);
        self.declare(used.iter().copied().filter(|&name| name != function.sym_name()))?;
        self.declared.insert(function.sym_name());
        let body = body::write(function, &[&used, extra_labels].concat())?;
        writeln!(self.out, "\n{}", head(function, &body.signature))?;
        if let Some(directives) = function.directives() {
            writeln!(self.out, "{directives}")?;
        }
        if let Some(strings) = function.pragmas() {
            writeln!(self.out, "{}", pragma(strings))?;
        }
        write!(self.out, "{{\n{}", body.statements)?;
        for label in extra_labels {
            writeln!(self.out, "{label}:")?;
        }
        writeln!(self.out, "}}")?;
        Ok(())
    }

    /// Writes anything but a function with a body.
    fn item(&mut self, op: Op<'a>) -> Result<(), WriteError> {
        if op.is::<Func>() || op.is::<Global>() {
            self.declare(op.symbol_name())?;
        } else if let Some(forward) = op.cast::<Forward>() {
            self.declare([forward.function()])?;
        } else if let Some(alias) = op.cast::<Alias>() {
            let name = alias.alias().root();
            let original = alias.original().root();
            self.declare([name, original])?;
            writeln!(self.out, ".alias {name}, {original};")?;
        } else if let Some(file) = op.cast::<File>() {
            write!(self.out, ".file {} \"{}\"", file.number(), file.path())?;
            for number in file.timestamp().into_iter().chain(file.size()) {
                write!(self.out, ", {number}")?;
            }
            writeln!(self.out)?;
        } else if let Some(section) = op.cast::<Section>() {
            writeln!(self.out, "\n.section {}\n{{\n{}\n}}", section.title(), section.data())?;
        } else if let Some(source) = op.cast::<IntermediateSource>() {
            let Some(text) = source.text().as_str() else {
                return Err(op.error("cannot be written, as its text is not UTF-8").into());
            };
            writeln!(self.out, "\n.nv_intermediate_source_section {{\n.code_block {{")?;
            writeln!(self.out, ".ir_name: \"{}\"\n.sourceFileName: {}", source.language(), source.file())?;
            writeln!(self.out, ".source_begin\n{text}\n.source_end\n}}\n}}")?;
        } else if let Some(text) = loc_or_pragma(op) {
            writeln!(self.out, "{text}")?;
        } else {
            return Err(op.error("cannot be written as PTX").into());
        }
        Ok(())
    }

    /// Declares those of `names` that are not declared yet. A variable comes after all that its initial value names.
    fn declare(&mut self, names: impl IntoIterator<Item = &'a Text>) -> Result<(), WriteError> {
        // The stack is explicit, since a linked list in initial values can be long.
        let mut pending: Vec<_> = names.into_iter().map(|name| Pending { name, is_ready: false }).collect();
        pending.reverse();
        let mut started = FxHashSet::default();
        while let Some(Pending { name, is_ready }) = pending.pop() {
            let Some(&op) = self.symbols.get(name).filter(|_| !self.declared.contains(name)) else { continue };
            if let Some(function) = op.cast::<Func>() {
                self.declare_function(function)?;
            } else if is_ready && let Some(global) = op.cast::<Global>() {
                let value = initial_value(global.initializer());
                writeln!(self.out, "{}{}{value};", linkage(global.linkage()), global.declaration())?;
            } else if started.insert(name) {
                pending.push(Pending { name, is_ready: true });
                // A variable may name itself.
                for used in symbols_in(op).into_iter().rev().filter(|&used| used != name) {
                    pending.push(Pending { name: used, is_ready: false });
                }
                continue;
            } else {
                let message = "and another variable name each other in their initial values, which PTX cannot say";
                return Err(op.error(message).into());
            }
            self.declared.insert(name);
        }
        Ok(())
    }

    fn declare_function(&mut self, function: Func<'a>) -> io::Result<()> {
        write!(self.out, "\n{}", head(function, function.signature()))?;
        // If the function has a definition, ptxas accepts its directives only there.
        if function.body().is_empty()
            && let Some(directives) = function.directives()
        {
            write!(self.out, "\n{directives}")?;
        }
        writeln!(self.out, ";")
    }
}

fn linkage(linkage: Option<Linkage>) -> String {
    linkage.map(|linkage| format!(".{} ", linkage.keyword())).unwrap_or_default()
}

/// The head of a function, up to its directives.
fn head(function: Func<'_>, signature: &Signature) -> String {
    let mut text = linkage(function.linkage());
    text += if function.kernel() { ".entry " } else { ".func " };
    if let Some(halves) = function.unified() {
        let halves = halves.integers().map(i64::cast_unsigned);
        text += &format!(".attribute(.unified({})) ", separated(halves, ", "));
    }
    text + &signature.spell(function.sym_name())
}

/// The symbols that a function or variable names, in the order of their first use.
fn symbols_in(item: Op<'_>) -> Vec<&Text> {
    let mut names = Vec::new();
    for op in item.walk() {
        if let Some(instruction) = op.cast::<Instruction>() {
            for argument in instruction.arguments().iter() {
                argument.walk(&mut |part| {
                    if let Argument::Symbol(name) = part {
                        names.push(name);
                    }
                });
            }
        } else if let Some(call) = op.cast::<Call>() {
            let targets =
                call.targets().into_iter().flat_map(|list| list.iter()).filter_map(|target| target.get::<SymbolRef>());
            names.extend(call.callee().into_iter().chain(call.table()).chain(targets).map(SymbolRef::root));
        } else if let Some(initializer) =
            op.cast::<Global>().and_then(Global::initializer).or_else(|| op.cast::<Variable>()?.initializer())
        {
            initializer.value().walk(&mut |part| {
                if let Constant::Symbol(name, _) | Constant::Generic(name, _) = part {
                    names.push(name);
                }
            });
        }
    }
    let mut seen = FxHashSet::default();
    names.retain(|&name| seen.insert(name));
    names
}

/// The names that debug sections use but nothing defines, because a pass has erased the code that held them. They are
/// written as labels, so that the sections still assemble.
fn lost_labels(module: Module<'_>) -> Vec<&Text> {
    let mut wanted = Vec::new();
    let mut defined = FxHashSet::default();
    for entry in module.children().filter_map(Op::cast::<Section>).flat_map(|section| section.data().iter()) {
        match entry {
            SectionEntry::Label(name) => {
                defined.insert(name);
            }
            SectionEntry::Data(_, Constant::Name(name, _)) => wanted.push(name),
            SectionEntry::Data(_, Constant::Difference(end, start)) => wanted.extend([start, end]),
            SectionEntry::Data(..) => {}
        }
    }
    if wanted.is_empty() {
        return wanted;
    }
    for op in module.walk() {
        defined.extend(op.symbol_name());
        defined.extend(op.cast::<Label>().map(Label::text));
        defined.extend(op.cast::<Variable>().map(|variable| variable.declaration().name()));
        if let Some(signature) = op.cast::<Func>().map(Func::signature) {
            defined.extend(signature.parameters().chain(signature.returns()).map(Declaration::name));
        }
    }
    wanted.retain(|&name| !is_section_name(name) && defined.insert(name));
    wanted
}
