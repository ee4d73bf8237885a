//! The statements of a function, other than instructions and calls.

use std::ops::Range;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Invalid, NESTING_LIMIT, Parsed, Scanner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declaration::Declared;
use super::function::{self, Formals};
use super::module::Unit;
use super::scopes::{Binding, Scopes};
use super::statement::{Action, Body, Label, Register, Source, Statement, Variable};
use super::{Kind, Reader, Token};
use crate::attributes::{Linkage, StateSpace};
use crate::types::Scalar;

/// Reads one body.
pub(super) struct BodyReader<'s, 'r, 'i> {
    pub(super) r: &'r mut Reader<'s>,
    pub(super) unit: &'r mut Unit<'i>,
    pub(super) scopes: Scopes,
    pub(super) body: Body<'s>,
    pub(super) is_kernel: bool,
    /// The first register of each member of a family that has been used.
    made: FxHashMap<(usize, usize), usize>,
    /// The names that have been reported as not declared.
    missing: FxHashSet<&'s str>,
}

/// Reads from the opening brace to the closing one.
pub(super) fn read<'s>(
    r: &mut Reader<'s>,
    unit: &mut Unit<'_>,
    formals: &Formals<'s>,
    is_kernel: bool,
) -> Parsed<Body<'s>> {
    let (scopes, body, made, missing) = Default::default();
    let mut reader = BodyReader { r, unit, scopes, body, is_kernel, made, missing };
    reader.r.expect("{")?;
    reader.scopes.open();
    reader.formals(formals)?;
    while reader.scopes.depth() > 0 {
        reader.statement()?;
    }
    let BodyReader { r, scopes, mut body, .. } = reader;
    match scopes.finish() {
        Ok(mentions) => {
            mentions.iter().for_each(|&label| body.labels[label].is_target = true);
            body.mentions = mentions;
        }
        Err(missing) => {
            missing.into_iter().for_each(|(offset, name)| {
                r.report(offset, format_args!("`{name}` is no label that can be seen from here"))
            });
            body.is_broken = true;
        }
    }
    Ok(body)
}

impl<'s> BodyReader<'s, '_, '_> {
    pub(super) fn report(&mut self, offset: usize, message: impl std::fmt::Display) {
        self.r.report(offset, message);
        self.body.is_broken = true;
    }

    pub(super) fn report_missing(&mut self, name: Token<'s>) {
        if self.missing.insert(name.text()) {
            self.report(name.start, format_args!("`{}` is not declared", name.text()));
        }
    }

    pub(super) fn add(&mut self, offset: usize, action: Action) {
        self.body.statements.push(Statement { offset, guard: None, action });
    }

    /// Makes a register that has no name.
    pub(super) fn temporary(&mut self, scalar: Scalar) -> usize {
        self.body.registers.push(Register { scalar, name: "" });
        self.body.registers.len() - 1
    }

    /// The registers that `name` stands for, if any: one, or the elements of a vector.
    pub(super) fn registers(&mut self, name: &'s str) -> Option<Range<usize>> {
        let found = self.scopes.find(name).or_else(|| self.unit.registers.find(name))?;
        let (&Binding::Registers { family, scalar, vector }, index) = found else { return None };
        let (count, registers) = (vector.unwrap_or(1) as usize, &mut self.body.registers);
        let first = *self.made.entry((family, index)).or_insert_with(|| {
            registers.extend((0..count).map(|_| Register { scalar, name: if vector.is_some() { "" } else { name } }));
            registers.len() - count
        });
        Some(first..first + count)
    }

    fn bind(&mut self, name: Token<'s>, binding: Binding) -> Parsed<()> {
        self.scopes.bind(name.text(), name.start, binding).map_err(|first| self.r.redefined(name, first))
    }

    /// Binds the names of a declaration, and returns the variables that it makes.
    fn declare(&mut self, declared: Declared<'s>) -> Parsed<Range<usize>> {
        let (name, declaration, first) = (declared.name, &declared.declaration, self.body.variables.len());
        if declaration.space() == StateSpace::Reg {
            self.scopes.bind_registers(&declared).map_err(|first| self.r.redefined(name, first))?;
            return Ok(first..first);
        }
        for declaration in declared.each() {
            let binding = Binding::Variable(self.body.variables.len());
            self.scopes
                .bind(&declaration.name().to_string(), name.start, binding)
                .map_err(|first| self.r.redefined(name, first))?;
            self.body.variables.push(Variable { declaration, initializer: declared.initializer.clone() });
        }
        Ok(first..self.body.variables.len())
    }

    fn formals(&mut self, formals: &Formals<'s>) -> Parsed<()> {
        for (position, (name, declaration)) in formals.parameters.iter().chain(&formals.returns).enumerate() {
            let declared = Declared { name: *name, declaration: declaration.clone(), count: None, initializer: None };
            let (variables, registers) = (self.declare(declared)?, self.registers(name.text()).unwrap_or_default());
            self.body.arguments.extend(variables.map(|variable| (name.start, Source::Variable(variable))));
            match position < formals.parameters.len() {
                true => self.body.arguments.extend(registers.map(|register| (name.start, Source::Register(register)))),
                false => self.body.returned.extend(registers),
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<()> {
        let start = self.r.token.start;
        match self.r.token.kind {
            Kind::Name if self.r.peek().text() == ":" => return self.label(),
            Kind::Name => return self.instruction(),
            Kind::Sign if self.r.is_at("@") => return self.instruction(),
            _ => {}
        }
        if self.r.eat(".loc") {
            let place = self.r.place()?;
            self.add(start, Action::Place(Box::new(place)));
        } else if self.r.eat(".loc_intermediate") {
            let position = self.r.position()?;
            self.add(start, Action::IntermediatePlace(position));
        } else if self.r.is_at("{") {
            if self.scopes.depth() >= NESTING_LIMIT {
                return Err(self.r.error(Invalid::TooDeep));
            }
            self.r.bump();
            self.scopes.open();
        } else if self.r.eat("}") {
            self.body.end = start;
            self.scopes.close();
        } else if self.r.eat(".pragma") {
            let strings = self.r.pragma()?;
            self.add(start, Action::Pragma(strings.into_iter().collect()));
        } else if self.r.is_at_declaration() {
            let (scopes, symbols) = (&self.scopes, &self.unit.symbols);
            let resolve = |name: &str| match scopes.find(name) {
                Some((binding, _)) => matches!(binding, Binding::Variable(_)).then_some(false),
                None => symbols.contains_key(name).then_some(true),
            };
            for declared in self.r.variables(&resolve)? {
                let offset = declared.name.start;
                self.declare(declared)?.for_each(|variable| self.add(offset, Action::Declare(variable)));
            }
        } else {
            let linkage = self.r.keyword(Linkage::from_keyword);
            if !self.r.is_at(".func") {
                return Err(self.r.expected("an instruction, a declaration or `}`"));
            }
            function::read(self.r, self.unit, linkage, start, false)?;
        }
        Ok(())
    }

    fn label(&mut self) -> Parsed<()> {
        let name = self.r.bump();
        self.r.bump();
        let binding = if self.r.eat(".branchtargets") {
            self.branch_targets()?
        } else if self.r.eat(".calltargets") {
            let names = self.r.separated(Reader::name)?;
            let unknown: Vec<_> = names.iter().filter(|name| !self.unit.symbols.contains_key(name.text())).collect();
            unknown.into_iter().for_each(|name| self.report_missing(*name));
            Binding::CallTargets(names.iter().map(|name| name.text().into()).collect())
        } else if self.r.eat(".callprototype") {
            let returns = self.r.formals()?;
            if !self.r.eat("_") {
                self.r.name()?;
            }
            let formals = Formals { parameters: self.r.formals()?, returns };
            Binding::Prototype(self.r.signature(name.start, &formals)?.into())
        } else {
            let label = self.body.labels.len();
            self.body.labels.push(Label { name: name.text(), is_target: false });
            self.add(name.start, Action::Label(label));
            return self.bind(name, Binding::Label(label));
        };
        self.r.expect(";")?;
        self.bind(name, binding)
    }

    fn branch_targets(&mut self) -> Parsed<Binding> {
        let (first, scopes) = (self.scopes.mention_count(), &mut self.scopes);
        self.r.separated(|r| {
            let name = r.name()?;
            if !r.eat("<") {
                scopes.mention(name.text(), name.start);
                return Ok(());
            }
            let count = r.integer()?;
            r.spend(count, name.bytes.len())?;
            (0..count).for_each(|index| _ = scopes.mention(&format!("{}{index}", name.text()), name.start));
            r.expect(">")
        })?;
        Ok(Binding::BranchTargets(first..self.scopes.mention_count()))
    }
}
