//! The head of a file, and what stands in it besides functions.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{BlockId, Builder, Diagnostic, InsertPoint, Ir, OpId, Parsed, Scanner, Text};
use rustc_hash::FxHashMap;

use super::declaration::Declared;
use super::scopes::Scopes;
use super::{Kind, Reader, function, intermediate};
use crate::attributes::{
    Constant, Declaration, Linkage, SectionData, SectionEntry, Signature, StateSpace, Target, TargetOption,
};
use crate::isa::{Architecture, Version};
use crate::ops::{Alias, File, Global, Module, Pragma, Section};
use crate::types::Scalar;

/// A name of the module.
pub(super) struct Symbol {
    pub(super) offset: usize,
    pub(super) meaning: Meaning,
    pub(super) linkage: Option<Linkage>,
    pub(super) is_defined: bool,
    /// `None` while its body is being read.
    pub(super) op: Option<OpId>,
}

pub(super) enum Meaning {
    Variable(Declaration),
    Function { signature: Signature, is_kernel: bool },
}

/// The module as far as it is read.
pub(super) struct Unit<'i> {
    pub(super) ir: &'i mut Ir,
    block: BlockId,
    pub(super) symbols: FxHashMap<String, Symbol>,
    /// Those that stand outside of functions, as they could before PTX 3.0. Each kernel gets its own.
    pub(super) registers: Scopes,
    pub(super) target: Target,
    /// Whether sections may name labels and symbols, so that all of those must stay.
    pub(super) has_sections: bool,
}

impl Unit<'_> {
    pub(super) fn builder(&mut self, r: &Reader<'_>, offset: usize) -> Builder<'_> {
        let mut builder = self.ir.builder(InsertPoint::End(self.block));
        builder.at(r.location_at(offset));
        builder
    }

    /// The visibility of a symbol that the host cannot look up.
    pub(super) fn hidden(&self, linkage: Option<Linkage>) -> Option<Text> {
        (matches!(linkage, None | Some(Linkage::Extern)) && !self.has_sections).then(|| "private".into())
    }
}

pub(super) fn read(r: &mut Reader<'_>, ir: &mut Ir) -> Parsed<()> {
    let (start, target) = r.target()?;
    let is_debug = target.has(TargetOption::Debug);
    let (_, block) = Module::define(ir.builder_at_end().at(r.location_at(start)), target.clone());
    let has_sections = is_debug || memchr::memmem::find(r.source.bytes(), b".section").is_some();
    let unit =
        &mut Unit { ir, block, symbols: FxHashMap::default(), registers: Scopes::default(), target, has_sections };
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
            r.place()?.build(&mut unit.builder(r, start));
        } else if r.eat(".alias") {
            let (alias, original) = (r.name()?, r.expect(",").and_then(|()| r.name())?);
            r.expect(";")?;
            Alias::build(&mut unit.builder(r, start), alias.text(), original.text());
        } else {
            let linkage = r.keyword(Linkage::from_keyword);
            if r.is_at(".func") || r.is_at(".entry") {
                function::read(r, unit, linkage, start, true)?;
            } else if r.is_at_declaration() {
                let variables = r.variables(&|name| unit.symbols.contains_key(name).then_some(true))?;
                variables.iter().try_for_each(|declared| global(r, unit, declared, linkage))?;
            } else {
                return Err(r.expected("a function, a variable or a directive"));
            }
        }
    }
    Ok(())
}

fn file(r: &mut Reader<'_>, unit: &mut Unit<'_>, start: usize) -> Parsed<()> {
    let (number, path) = (r.integer::<i64>()?, r.string()?);
    let timestamp = r.eat(",").then(|| r.integer()).transpose()?;
    let size = r.eat(",").then(|| r.integer()).transpose()?;
    File::builder(number, path).timestamp(timestamp).size(size).build(&mut unit.builder(r, start));
    Ok(())
}

fn global(r: &mut Reader<'_>, unit: &mut Unit<'_>, declared: &Declared<'_>, linkage: Option<Linkage>) -> Parsed<()> {
    let (offset, is_defined) = (declared.name.start, linkage != Some(Linkage::Extern));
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
            let agree = matches!(&earlier.meaning, Meaning::Variable(first) if first.is_like(&declaration));
            if !agree || earlier.is_defined && is_defined || earlier.linkage.and(linkage).is_none() {
                return Err(r.redefined(declared.name, earlier.offset));
            }
            if !is_defined {
                continue;
            }
        }
        let earlier = earlier.and_then(|earlier| earlier.op);
        // The host can look up any variable in global or constant memory.
        let is_found =
            is_defined && matches!(declaration.space(), StateSpace::Global | StateSpace::Const | StateSpace::Tex);
        let visibility = unit.hidden(linkage).filter(|_| !is_found);
        let mut builder = unit.builder(r, offset);
        // What was read since may refer to it, so it takes the place of its `.extern`.
        earlier.into_iter().for_each(|op| _ = builder.move_to(InsertPoint::Before(op)));
        let initializer = declared.initializer.clone();
        let op = Some(
            Global::builder(&*name, declaration.clone())
                .initializer(initializer)
                .linkage(linkage)
                .sym_visibility(visibility)
                .build(&mut builder)
                .id(),
        );
        earlier.into_iter().for_each(|op| unit.ir.erase_op(op).expect("a variable has no results"));
        unit.symbols.insert(name, Symbol { offset, meaning: Meaning::Variable(declaration), linkage, is_defined, op });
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
            self.findings.push(Diagnostic::warning(self.location_at(self.token.start), message));
        }
        self.bump();
        let start = self.token.start;
        self.expect(".target")?;
        let first = Architecture::named_in(self.token.text(), version);
        let (mut architecture, mut options) =
            (first.ok_or_else(|| self.expected("an architecture such as `sm_80`"))?, Vec::new());
        self.bump();
        while self.eat(",") || self.eat(".target") {
            match Architecture::named_in(self.token.text(), version) {
                Some(later) => architecture = later,
                None => options.push(
                    TargetOption::from_keyword(self.token.text())
                        .ok_or_else(|| self.expected("an option of `.target`"))?,
                ),
            }
            self.bump();
        }
        let mut target =
            self.checked(start, options.into_iter().fold(Target::new(version, architecture), Target::with))?;
        if self.eat(".address_size") {
            let (offset, bits) = (self.token.start, self.integer()?);
            target = self.checked(offset, target.with_address_size(bits))?;
        }
        Ok((start, target))
    }

    fn section(&mut self) -> Parsed<(Text, SectionData)> {
        let title = if self.token.kind == Kind::Dotted { self.bump() } else { self.name()? };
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
                let (start, entry) = (r.token.start, SectionEntry::Data(width, r.datum()?));
                entry.check().map(|()| entries.push(entry)).map_err(|why| r.error_at(start, why))
            })?;
        }
        Ok((title.text().into(), SectionData::new(entries)))
    }

    fn datum(&mut self) -> Parsed<Constant> {
        if self.is_at_expression() {
            return self.integer_expression().map(Constant::Integer);
        }
        let name = if self.token.kind == Kind::Dotted { self.bump() } else { self.name()? }.text().into();
        Ok(if self.eat("-") {
            Constant::Difference(name, self.name()?.text().into())
        } else {
            Constant::Name(name, self.offset()?)
        })
    }
}
