//! The module: its items in order, each after the declarations that it needs.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Diagnostics, Op, SymbolRef, Text, Verdict, bail, separated};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{body, emit};
use crate::attributes::{Argument, Constant, Declaration, Initializer, Linkage, SectionEntry, Signature};
use crate::ops::{
    Alias, Call, File, Forward, Func, Global, Instruction, IntermediateLoc, IntermediateSource, Label, Loc, Module,
    Pragma, Section, Variable,
};
use crate::spelling::is_section_name;

pub(super) fn write(module: Module<'_>) -> Result<String, Diagnostics> {
    let symbols = module.children().filter_map(|op| Some((op.symbol_name()?, op))).collect();
    let mut writer = Writer { out: format!("{}\n", module.target()), symbols, declared: FxHashSet::default() };
    let has_body = |op: &Op<'_>| op.cast::<Func>().is_some_and(|function| !function.body().is_empty());
    let last_body = module.children().rfind(has_body);
    for op in module.children() {
        writer.item(op, &if Some(op) == last_body { lost_labels(module) } else { Vec::new() })?;
    }
    Ok(writer.out)
}

struct Writer<'a> {
    out: String,
    symbols: FxHashMap<&'a Text, Op<'a>>,
    declared: FxHashSet<&'a Text>,
}

impl<'a> Writer<'a> {
    /// `labels` are put at the end of the body of a function.
    fn item(&mut self, op: Op<'a>, labels: &[&Text]) -> Verdict {
        if let Some(function) = op.cast::<Func>().filter(|function| !function.body().is_empty()) {
            let used = symbols_in(op);
            self.declare(used.iter().copied().filter(|&name| name != function.sym_name()))?;
            self.declared.insert(function.sym_name());
            let (signature, statements) = body::write(function, &[&used, labels].concat())?;
            emit!(self.out, "\n{}", head(function, &signature));
            // ptxas takes directives on a definition only, so a declaration ahead of it has none.
            function.directives().into_iter().for_each(|directives| emit!(self.out, "{directives}"));
            function.pragmas().into_iter().for_each(|strings| emit!(self.out, "{}", pragma(strings)));
            let labels: String = labels.iter().map(|label| format!("{label}:\n")).collect();
            emit!(self.out, "{{\n{statements}{labels}}}");
        } else if op.is::<Func>() || op.is::<Global>() {
            self.declare(op.symbol_name())?;
        } else if let Some(forward) = op.cast::<Forward>() {
            self.declare(Some(forward.function()))?;
        } else if let Some(alias) = op.cast::<Alias>() {
            let (name, original) = (alias.alias().root(), alias.original().root());
            self.declare([name, original])?;
            emit!(self.out, ".alias {name}, {original};");
        } else if let Some(file) = op.cast::<File>() {
            let numbers: String = file.timestamp().into_iter().chain(file.size()).map(|it| format!(", {it}")).collect();
            emit!(self.out, ".file {} \"{}\"{numbers}", file.number(), file.path());
        } else if let Some(section) = op.cast::<Section>() {
            emit!(self.out, "\n.section {}\n{{\n{}\n}}", section.title(), section.data());
        } else if let Some(source) = op.cast::<IntermediateSource>() {
            let Some(text) = source.text().as_str() else { bail!(op, "cannot be written, as its text is not UTF-8") };
            emit!(self.out, "\n.nv_intermediate_source_section {{\n.code_block {{");
            emit!(self.out, ".ir_name: \"{}\"\n.sourceFileName: {}", source.language(), source.file());
            emit!(self.out, ".source_begin\n{text}\n.source_end\n}}\n}}");
        } else if let Some(text) = marker(op) {
            emit!(self.out, "{text}");
        } else {
            bail!(op, "cannot be written as PTX");
        }
        Ok(())
    }

    /// Declares those of `names` that are not yet. A variable comes after all that its initial value names.
    fn declare(&mut self, names: impl IntoIterator<Item = &'a Text>) -> Verdict {
        let mut pending: Vec<_> = names.into_iter().map(|name| (name, false)).collect();
        pending.reverse();
        let mut waiting = FxHashSet::default();
        while let Some((name, is_ready)) = pending.pop() {
            let Some(&op) = self.symbols.get(name).filter(|_| !self.declared.contains(name)) else { continue };
            if let Some(function) = op.cast::<Func>() {
                let directives = function.directives().filter(|_| function.body().is_empty());
                let directives = directives.map(|it| format!("\n{it}")).unwrap_or_default();
                emit!(self.out, "\n{}{directives};", head(function, function.signature()));
            } else if let Some(global) = op.cast::<Global>().filter(|_| is_ready) {
                let (linkage, value) = (linkage(global.linkage()), initial_value(global.initializer()));
                emit!(self.out, "{linkage}{}{value};", global.declaration());
            } else if waiting.insert(name) {
                pending.push((name, true));
                pending.extend(symbols_in(op).into_iter().rev().filter(|&it| it != name).map(|it| (it, false)));
                continue;
            } else {
                bail!(op, "and another variable name each other in their initial values, which PTX cannot say");
            }
            self.declared.insert(name);
        }
        Ok(())
    }
}

fn linkage(linkage: Option<Linkage>) -> String {
    linkage.map(|linkage| format!(".{} ", linkage.keyword())).unwrap_or_default()
}

pub(super) fn initial_value(initializer: Option<&Initializer>) -> String {
    initializer.map(|it| format!(" = {}", it.value())).unwrap_or_default()
}

fn head(function: Func<'_>, signature: &Signature) -> String {
    let (linkage, kind) = (linkage(function.linkage()), if function.kernel() { ".entry" } else { ".func" });
    let halves = function.unified().map(|halves| halves.integers().map(i64::cast_unsigned));
    let unified =
        halves.map(|halves| format!(".attribute(.unified({})) ", separated(halves, ", "))).unwrap_or_default();
    format!("{linkage}{kind} {unified}{}", signature.spell(function.sym_name()))
}

fn pragma(strings: &Array) -> String {
    let quoted = strings.iter().filter_map(|string| string.as_text()).map(|text| format!("\"{text}\""));
    format!(".pragma {};", quoted.collect::<Vec<_>>().join(", "))
}

/// The text of `op`, if it is a `.loc`, a `.loc_intermediate` or a `.pragma`.
pub(super) fn marker(op: Op<'_>) -> Option<String> {
    if let Some(loc) = op.cast::<IntermediateLoc>() {
        return Some(format!(".loc_intermediate {} {} {}", loc.file(), loc.line(), loc.column()));
    }
    let Some(loc) = op.cast::<Loc>() else { return op.cast::<Pragma>().map(|op| pragma(op.strings())) };
    let offset = loc.name_offset().map(|offset| format!("+{offset}")).unwrap_or_default();
    let inlined = loc
        .function_name()
        .zip(loc.inlined_at())
        .map(|(name, call)| format!(", function_name {name}{offset}, inlined_at {}", separated(call.integers(), " ")));
    Some(format!(".loc {} {} {}{}", loc.file(), loc.line(), loc.column(), inlined.unwrap_or_default()))
}

/// The symbols that a function or variable names, in the order of their first use.
fn symbols_in(item: Op<'_>) -> Vec<&Text> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for op in item.walk() {
        if let Some(instruction) = op.cast::<Instruction>() {
            for argument in instruction.arguments().iter() {
                argument
                    .walk(&mut |part| names.extend(if let Argument::Symbol(name) = part { Some(name) } else { None }));
            }
        } else if let Some(call) = op.cast::<Call>() {
            let targets =
                call.targets().into_iter().flat_map(|list| list.iter()).filter_map(|it| it.get::<SymbolRef>());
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
    names.retain(|&name| seen.insert(name));
    names
}

/// The names in sections that nothing defines any more, since a pass has erased the code that held them.
fn lost_labels(module: Module<'_>) -> Vec<&Text> {
    let (mut wanted, mut defined) = (Vec::new(), FxHashSet::default());
    for entry in module.children().filter_map(Op::cast::<Section>).flat_map(|section| section.data().iter()) {
        match entry {
            SectionEntry::Label(name) => _ = defined.insert(name),
            SectionEntry::Data(_, Constant::Name(name, _)) => wanted.push(name),
            SectionEntry::Data(_, Constant::Difference(end, start)) => wanted.extend([start, end]),
            SectionEntry::Data(..) => {}
        }
    }
    for op in module.walk().take_while(|_| !wanted.is_empty()) {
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
