//! Parses the top level of a file: its target, variables, sections and other directives.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{BlockId, Builder, Diagnostic, InsertPoint, Ir, OpId, Parsed, Scanner, Text};
use rustc_hash::FxHashMap;

use super::declaration::{Declared, Owner};
use super::scopes::Scopes;
use super::{Kind, Reader, function, intermediate};
use crate::attributes::{
    Constant, Declaration, Linkage, SectionData, SectionEntry, Signature, StateSpace, Target, TargetOption,
};
use crate::isa::{Architecture, Version};
use crate::ops::{Alias, File, Global, Module, Pragma, Section};
use crate::types::Scalar;

/// A function or variable that the module has declared so far.
pub(super) struct Symbol {
    /// Where its name stands in the text.
    pub(super) offset: usize,
    pub(super) kind: SymbolKind,
    pub(super) linkage: Option<Linkage>,
    pub(super) is_defined: bool,
    /// `None` while its body is being read.
    pub(super) op: Option<OpId>,
}

pub(super) enum SymbolKind {
    Variable(Declaration),
    Function { signature: Signature, is_kernel: bool },
}

/// The module that is being read.
pub(super) struct ModuleState<'i> {
    pub(super) ir: &'i mut Ir,
    block: BlockId,
    pub(super) symbols: FxHashMap<String, Symbol>,
    /// The registers that are declared outside functions, which PTX allowed before 3.0. Each kernel gets its own copy.
    pub(super) registers: Scopes,
    pub(super) target: Target,
    /// Whether the file may have debug sections. They name labels and symbols by their text, so all of those must be
    /// kept.
    pub(super) has_sections: bool,
}

impl ModuleState<'_> {
    /// A builder at the end of the module, for an op whose text starts at `offset`.
    pub(super) fn builder(&mut self, r: &Reader<'_>, offset: usize) -> Builder<'_> {
        let mut builder = self.ir.builder(InsertPoint::End(self.block));
        builder.at(r.location_at(offset));
        builder
    }

    /// The visibility for a symbol that the host cannot look up. It is `private`, so that passes may remove it, unless
    /// other modules or debug sections may name it.
    pub(super) fn visibility(&self, linkage: Option<Linkage>) -> Option<Text> {
        (matches!(linkage, None | Some(Linkage::Extern)) && !self.has_sections).then(|| "private".into())
    }
}

/// Reads the whole file into a new `ptx.module` in `ir`.
pub(super) fn read(r: &mut Reader<'_>, ir: &mut Ir) -> Parsed<()> {
    let (start, target) = r.target()?;
    let is_debug = target.has(TargetOption::Debug);
    let (_, block) = Module::define(ir.builder_at_end().at(r.location_at(start)), target.clone());
    // Sections come last, but matter from the first function on. A false hit in a comment only keeps more than is
    // needed.
    let has_sections = is_debug || memchr::memmem::find(r.source.bytes(), b".section").is_some();
    let unit = &mut ModuleState {
        ir,
        block,
        symbols: FxHashMap::default(),
        registers: Scopes::default(),
        target,
        has_sections,
    };
    unit.registers.open();
    while r.token.kind != Kind::End {
        let start = r.token.start;
        if r.eat(".file") {
            file(r, unit, start)?;
        } else if r.eat(".section") {
            let (title, data) = r.section()?;
            Section::build(&mut unit.builder(r, start), title, data);
        } else if r.eat(".nv_intermediate_source_section") {
            intermediate::read(r, unit)?;
        } else if r.eat(".pragma") {
            let strings = r.pragma()?;
            Pragma::build(&mut unit.builder(r, start), strings.into_iter().collect::<Array>());
        } else if r.eat(".loc") {
            r.source_loc()?.build(&mut unit.builder(r, start));
        } else if r.eat(".alias") {
            let alias = r.name()?;
            r.expect(",")?;
            let original = r.name()?;
            r.expect(";")?;
            Alias::build(&mut unit.builder(r, start), alias.text(), original.text());
        } else {
            let linkage = r.keyword(Linkage::from_keyword);
            if r.is_at(".func") || r.is_at(".entry") {
                function::read(r, unit, linkage, start, true)?;
            } else if r.is_at_declaration() {
                let variables = r.variables(&|name| unit.symbols.contains_key(name).then_some(Owner::Module))?;
                for declared in &variables {
                    global(r, unit, declared, linkage)?;
                }
            } else {
                return Err(r.expected("a function, a variable or a directive"));
            }
        }
    }
    Ok(())
}

/// Reads what follows `.file`.
fn file(r: &mut Reader<'_>, unit: &mut ModuleState<'_>, start: usize) -> Parsed<()> {
    let number: i64 = r.integer()?;
    let path = r.string()?;
    let timestamp = r.after(",", Reader::integer)?;
    let size = r.after(",", Reader::integer)?;
    File::builder(number, path).timestamp(timestamp).size(size).build(&mut unit.builder(r, start));
    Ok(())
}

/// Adds the variables that one name of a top-level declaration stands for.
fn global(
    r: &mut Reader<'_>,
    unit: &mut ModuleState<'_>,
    declared: &Declared<'_>,
    linkage: Option<Linkage>,
) -> Parsed<()> {
    let offset = declared.name.start;
    let is_defined = linkage != Some(Linkage::Extern);
    if declared.declaration.space() == StateSpace::Reg {
        if unit.target.version().major() >= 3 || linkage.is_some() {
            return Err(r.error_at(offset, "a register must be declared in a function"));
        }
        return unit.registers.bind_registers(declared).map_err(|first| r.redefined(declared.name, first));
    }
    for declaration in declared.each() {
        let name = declaration.name().to_string();
        let earlier = unit.symbols.get(&name);
        if let Some(earlier) = earlier {
            // A variable may be declared again if both declarations have a linkage, and at most one is a definition.
            let agree = matches!(&earlier.kind, SymbolKind::Variable(first) if first.is_like(&declaration));
            if !agree || earlier.is_defined && is_defined || earlier.linkage.and(linkage).is_none() {
                return Err(r.redefined(declared.name, earlier.offset));
            }
            if !is_defined {
                continue;
            }
        }
        let earlier = earlier.and_then(|earlier| earlier.op);
        // The host can look up any variable in global or constant memory.
        let is_host_visible =
            is_defined && matches!(declaration.space(), StateSpace::Global | StateSpace::Const | StateSpace::Tex);
        let visibility = unit.visibility(linkage).filter(|_| !is_host_visible);
        let mut builder = unit.builder(r, offset);
        // The definition takes the place of an earlier `.extern`, since the items in between may refer to it.
        if let Some(declaration) = earlier {
            builder.move_to(InsertPoint::Before(declaration));
        }
        let op = Global::builder(&*name, declaration.clone())
            .initializer(declared.initializer.clone())
            .linkage(linkage)
            .sym_visibility(visibility)
            .build(&mut builder)
            .id();
        if let Some(declaration) = earlier {
            unit.ir.erase_op(declaration).expect("a variable has no results");
        }
        unit.symbols.insert(
            name,
            Symbol { offset, kind: SymbolKind::Variable(declaration), linkage, is_defined, op: Some(op) },
        );
    }
    Ok(())
}

impl Reader<'_> {
    /// Reads the head of the file, and gives where its `.target` stands.
    fn target(&mut self) -> Parsed<(usize, Target)> {
        self.expect(".version")?;
        let version = Version::named(self.token.text()).ok_or_else(|| self.expected("a version of PTX"))?;
        if version > Version::LATEST {
            let latest = Version::LATEST;
            let message =
                format!("PTX {version} is read as {latest}, the newest that is known; what it has added is an error");
            self.diagnostics.push(Diagnostic::warning(self.location_at(self.token.start), message));
        }
        self.bump();
        let start = self.token.start;
        self.expect(".target")?;
        let first = Architecture::named_in(self.token.text(), version);
        let mut architecture = first.ok_or_else(|| self.expected("an architecture such as `sm_80`"))?;
        let mut options = Vec::new();
        self.bump();
        // `.target` may be repeated, and the last architecture counts.
        while self.eat(",") || self.eat(".target") {
            if let Some(later) = Architecture::named_in(self.token.text(), version) {
                architecture = later;
            } else {
                let option = TargetOption::from_keyword(self.token.text());
                options.push(option.ok_or_else(|| self.expected("an option of `.target`"))?);
            }
            self.bump();
        }
        let mut target = Target::new(version, architecture);
        for option in options {
            target = target.with(option);
        }
        target = self.checked(start, target)?;
        if self.eat(".address_size") {
            let offset = self.token.start;
            let bits = self.integer()?;
            target = self.checked(offset, target.with_address_size(bits))?;
        }
        Ok((start, target))
    }

    /// Reads what follows `.section`, and gives its title and its data.
    fn section(&mut self) -> Parsed<(Text, SectionData)> {
        let title = self.name_or_section()?;
        self.expect("{")?;
        let mut entries = Vec::new();
        while !self.eat("}") {
            if self.token.kind == Kind::Name && self.peek().text() == ":" {
                entries.push(SectionEntry::Label(self.bump().text().into()));
                self.bump();
                continue;
            }
            let width = self.keyword(Scalar::from_keyword).ok_or_else(|| self.expected("a label, data or `}`"))?;
            self.separated(|r| {
                let start = r.token.start;
                let entry = SectionEntry::Data(width, r.datum()?);
                entry.check().map_err(|why| r.error_at(start, why))?;
                entries.push(entry);
                Ok(())
            })?;
        }
        Ok((title.text().into(), SectionData::new(entries)))
    }

    /// Reads one value of a section: an integer, a name with an offset, or the difference of two labels.
    fn datum(&mut self) -> Parsed<Constant> {
        if self.is_at_expression() {
            return self.integer_expression().map(Constant::Integer);
        }
        let name = self.name_or_section()?.text().into();
        Ok(if self.eat("-") {
            Constant::Difference(name, self.name()?.text().into())
        } else {
            Constant::Name(name, self.offset()?)
        })
    }
}
