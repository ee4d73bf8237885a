//! The first pass over a function's body: parses its statements and resolves their names.
//!
//! This file has the scopes, declarations and labels. Instructions are in [`instruction`](super::instruction), and
//! calls in [`call`](super::call).

use std::ops::Range;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Invalid, NESTING_LIMIT, Parsed, Scanner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declaration::{Declared, Owner};
use super::function::{self, Formals};
use super::module::ModuleState;
use super::scopes::{Binding, MissingLabel, Scopes};
use super::statement::{
    Action, Body, EntryArgument, Label, Register, RegisterId, Source, Statement, Variable, VariableId,
};
use super::{Kind, Reader, Token};
use crate::attributes::{Linkage, StateSpace};
use crate::types::Scalar;

/// Reads one body.
pub(super) struct BodyReader<'s, 'r, 'i> {
    pub(super) r: &'r mut Reader<'s>,
    pub(super) unit: &'r mut ModuleState<'i>,
    pub(super) scopes: Scopes,
    pub(super) body: Body<'s>,
    pub(super) is_kernel: bool,
    /// The first register of each declared name that has been used, by its declaration and its index in the range.
    /// Registers are made on first use, so `%r<1000000>` costs nothing.
    made: FxHashMap<(usize, usize), RegisterId>,
    /// The names that have been reported as not declared.
    missing: FxHashSet<&'s str>,
}

/// Reads from the opening brace to the closing one.
pub(super) fn read<'s>(
    r: &mut Reader<'s>,
    unit: &mut ModuleState<'_>,
    formals: &Formals<'s>,
    is_kernel: bool,
) -> Parsed<Body<'s>> {
    let mut reader = BodyReader {
        r,
        unit,
        scopes: Scopes::default(),
        body: Body::default(),
        is_kernel,
        made: FxHashMap::default(),
        missing: FxHashSet::default(),
    };
    reader.r.expect("{")?;
    reader.scopes.open();
    reader.formals(formals)?;
    while reader.scopes.depth() > 0 {
        reader.statement()?;
    }
    let BodyReader { r, scopes, mut body, .. } = reader;
    match scopes.finish() {
        Ok(label_uses) => {
            for &label in &label_uses {
                body.labels[label].is_target = true;
            }
            body.label_uses = label_uses;
        }
        Err(missing) => {
            for MissingLabel { offset, name } in missing {
                r.report(offset, format_args!("`{name}` is no label that can be seen from here"));
            }
            body.has_errors = true;
        }
    }
    Ok(body)
}

impl<'s> BodyReader<'s, '_, '_> {
    /// Reports an error after which parsing goes on, but the body is not lowered.
    pub(super) fn report(&mut self, offset: usize, message: impl std::fmt::Display) {
        self.r.report(offset, message);
        self.body.has_errors = true;
    }

    /// Reports that `name` is not declared, once for each name.
    pub(super) fn report_missing(&mut self, name: Token<'s>) {
        if self.missing.insert(name.text()) {
            self.report(name.start, format_args!("`{}` is not declared", name.text()));
        }
    }

    /// Appends a statement without a guard.
    pub(super) fn add(&mut self, offset: usize, action: Action) {
        self.body.statements.push(Statement { offset, guard: None, action });
    }

    /// Makes a register that has no name.
    pub(super) fn temporary(&mut self, scalar: Scalar) -> RegisterId {
        self.body.registers.push(Register { scalar, name: "" });
        self.body.registers.len() - 1
    }

    /// The registers that `name` stands for, if any: one, or the elements of a vector.
    pub(super) fn registers(&mut self, name: &'s str) -> Option<Range<RegisterId>> {
        let found = self.scopes.find(name).or_else(|| self.unit.registers.find(name))?;
        let (&Binding::Registers { family, scalar, vector }, index) = found else { return None };
        let count = vector.unwrap_or(1) as usize;
        let first = *self.made.entry((family, index)).or_insert_with(|| {
            let first = self.body.registers.len();
            let name = if vector.is_some() { "" } else { name };
            self.body.registers.extend((0..count).map(|_| Register { scalar, name }));
            first
        });
        Some(first..first + count)
    }

    fn bind(&mut self, name: Token<'s>, binding: Binding) -> Parsed<()> {
        self.scopes.bind(name.text(), name.start, binding).map_err(|first| self.r.redefined(name, first))
    }

    /// Binds the names of a declaration, and returns the variables that it makes.
    fn declare(&mut self, declared: Declared<'s>) -> Parsed<Range<VariableId>> {
        let name = declared.name;
        let first = self.body.variables.len();
        if declared.declaration.space() == StateSpace::Reg {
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

    /// Declares the parameters and results, and lists those that are arguments of the entry block.
    fn formals(&mut self, formals: &Formals<'s>) -> Parsed<()> {
        for (position, formal) in formals.parameters.iter().chain(&formals.returns).enumerate() {
            let name = formal.name;
            let declared = Declared { name, declaration: formal.declaration.clone(), count: None, initializer: None };
            for variable in self.declare(declared)? {
                self.body.arguments.push(EntryArgument { offset: name.start, source: Source::Variable(variable) });
            }
            for register in self.registers(name.text()).unwrap_or_default() {
                if position < formals.parameters.len() {
                    self.body.arguments.push(EntryArgument { offset: name.start, source: Source::Register(register) });
                } else {
                    self.body.returned.push(register);
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<()> {
        let start = self.r.token.start;
        match self.r.token.kind {
            Kind::Name if self.r.peek().text() == ":" => return self.label(),
            Kind::Name => return self.instruction(),
            Kind::Punctuation if self.r.is_at("@") => return self.instruction(),
            _ => {}
        }
        if self.r.eat(".loc") {
            let source_loc = self.r.source_loc()?;
            self.add(start, Action::SourceLoc(Box::new(source_loc)));
        } else if self.r.eat(".loc_intermediate") {
            let position = self.r.position()?;
            self.add(start, Action::IntermediateLoc(position));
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
            self.declaration()?;
        } else {
            // A function may be declared inside another, but not defined there.
            let linkage = self.r.keyword(Linkage::from_keyword);
            if !self.r.is_at(".func") {
                return Err(self.r.expected("an instruction, a declaration or `}`"));
            }
            function::read(self.r, self.unit, linkage, start, false)?;
        }
        Ok(())
    }

    /// Reads a declaration of registers or variables.
    fn declaration(&mut self) -> Parsed<()> {
        let resolve = |name: &str| match self.scopes.find(name) {
            Some((Binding::Variable(_), _)) => Some(Owner::Function),
            Some(_) => None,
            None => self.unit.symbols.contains_key(name).then_some(Owner::Module),
        };
        for declared in self.r.variables(&resolve)? {
            let offset = declared.name.start;
            for variable in self.declare(declared)? {
                self.add(offset, Action::Declare(variable));
            }
        }
        Ok(())
    }

    /// Reads `name:`. That labels either a place in the code, or a directive that an indirect branch or call refers to.
    fn label(&mut self) -> Parsed<()> {
        let name = self.r.bump();
        self.r.bump();
        let binding = if self.r.eat(".branchtargets") {
            self.branch_targets()?
        } else if self.r.eat(".calltargets") {
            let names = self.r.separated(Reader::name)?;
            for &name in &names {
                if !self.unit.symbols.contains_key(name.text()) {
                    self.report_missing(name);
                }
            }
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

    /// Reads the list after `.branchtargets`, in which `L<3>` stands for `L0, L1, L2`.
    fn branch_targets(&mut self) -> Parsed<Binding> {
        let first = self.scopes.label_use_count();
        let scopes = &mut self.scopes;
        self.r.separated(|r| {
            let name = r.name()?;
            if !r.eat("<") {
                scopes.label_use(name.text(), name.start);
                return Ok(());
            }
            let count = r.integer()?;
            r.charge(count, name.bytes.len())?;
            for index in 0..count {
                scopes.label_use(&format!("{}{index}", name.text()), name.start);
            }
            r.expect(">")
        })?;
        Ok(Binding::BranchTargets(first..self.scopes.label_use_count()))
    }
}
