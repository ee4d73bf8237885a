//! Parses `call (results), callee, (arguments), hint`.
//!
//! The results and the arguments are optional. The *hint* is required just for an indirect call, and says what it may
//! run: it names a `.callprototype`, a `.calltargets` list, or a table of functions.

use isogloss_ir::{Parsed, Payload, Scanner, Text};

use super::Token;
use super::body::BodyReader;
use super::instruction::{Nesting, OperandValues};
use super::module::SymbolKind;
use super::scopes::Binding;
use super::statement::{Action, Call, Callee, Source};
use crate::attributes::{Argument, Declaration, Signature};
use crate::ops::Global;
use crate::types::Scalar;

/// An argument of a call, or what it returns into.
enum Passed {
    Named(Source),
    Constant(Argument),
    Sink,
}

impl<'s> BodyReader<'s, '_, '_> {
    /// Reads what follows `call`. Gives `None` after an error that was reported.
    pub(super) fn call(&mut self, offset: usize) -> Parsed<Option<Action>> {
        let uni = self.uni();
        let earlier_diagnostics = self.r.diagnostics.len();
        let mut returns = Vec::new();
        if self.r.eat("(") {
            returns = self.passed()?;
            self.r.expect(",")?;
        }
        let name = self.r.name()?;
        let mut has_more = self.r.eat(",");
        let mut arguments = Vec::new();
        if has_more && self.r.eat("(") {
            arguments = self.passed()?;
            has_more = self.r.eat(",");
        }
        let hint = if has_more { Some(self.r.name()?) } else { None };
        let callee = self.callee(offset, name, hint)?;
        let Some(callee) = callee.filter(|_| self.r.diagnostics.len() == earlier_diagnostics) else {
            self.body.has_errors = true;
            return Ok(None);
        };

        let signature = self.signature_of(&callee);
        let taken: Vec<_> = signature.into_iter().flat_map(Signature::parameters).map(Declaration::element).collect();
        let given: Vec<_> = signature.into_iter().flat_map(Signature::returns).map(Declaration::element).collect();
        // A prototype is copied into each call that names it.
        let size = signature.map_or(0, Payload::text_size);
        self.r.charge(1, size)?;
        let arguments = self.sources(offset, arguments, &taken, false)?;
        let returns = self.sources(offset, returns, &given, true)?;
        Ok(Some(Action::Call(Box::new(Call { callee, arguments, returns, uni }))))
    }

    /// Reads a list after its opening parenthesis.
    fn passed(&mut self) -> Parsed<Vec<Passed>> {
        let mut list = Vec::new();
        let mut has_more = !self.r.is_at(")");
        while has_more {
            let start = self.r.token.start;
            let mut named = OperandValues::default();
            let argument = self.operand(&mut named, Nesting::InAddress)?;
            let is_special = named.sources.iter().any(|source| matches!(source, Source::Special(_)));
            match argument {
                Argument::Sink => list.push(Passed::Sink),
                Argument::Integer(_) | Argument::F32(_) | Argument::F64(_) => list.push(Passed::Constant(argument)),
                Argument::Read | Argument::Vector(_)
                    if !is_special && argument.parts().all(|part| *part == Argument::Read) =>
                {
                    list.extend(named.sources.into_iter().map(Passed::Named));
                }
                _ => {
                    return Err(self
                        .r
                        .error_at(start, "a call can pass only registers, constants and `.param` variables"));
                }
            }
            has_more = self.r.eat(",");
        }
        self.r.expect(")").map(|()| list)
    }

    /// Turns `list` into registers and variables, which is all that `ptx.call` takes. Each constant and each `_` gets a
    /// temporary register, of the type that `formals` has at its position.
    fn sources(
        &mut self,
        offset: usize,
        list: Vec<Passed>,
        formals: &[Scalar],
        are_written: bool,
    ) -> Parsed<Vec<Source>> {
        let mut sources = Vec::new();
        for (position, passed) in list.into_iter().enumerate() {
            let scalar = match formals.get(position) {
                Some(&scalar) if scalar.register_type().is_some() => scalar,
                // The call does not fit its function, which the verifier will report.
                _ => Scalar::B64,
            };
            sources.push(match passed {
                Passed::Named(source) => source,
                Passed::Constant(constant) if !are_written => self.materialize(offset, constant, scalar),
                Passed::Sink if are_written => Source::Register(self.temporary(scalar)),
                _ => return Err(self.r.error_at(offset, "a call can neither return into a constant nor pass `_`")),
            });
        }
        Ok(sources)
    }

    /// Resolves the callee `name` and its `hint`. Gives `None` after an error that was reported.
    fn callee(&mut self, offset: usize, name: Token<'s>, hint: Option<Token<'s>>) -> Parsed<Option<Callee>> {
        let text = name.text();
        let Some(pointer) = self
            .registers(text)
            .filter(|registers| registers.len() == 1)
            .map(|registers| Source::Register(registers.start))
        else {
            // It is no register, so the call is direct. A local name hides a function of the module.
            let symbol = self.unit.symbols.get(text).filter(|_| self.scopes.find(text).is_none());
            match (symbol.map(|symbol| &symbol.kind), hint) {
                (Some(SymbolKind::Function { .. }), None) => return Ok(Some(Callee::Named(text.into()))),
                (Some(SymbolKind::Function { .. }), Some(_)) => {
                    self.report(offset, "only a call through a register has a prototype or targets")
                }
                _ => self.report(offset, format_args!("this calls `{text}`, which is not declared as a function yet")),
            }
            return Ok(None);
        };
        let Some(hint) = hint.map(Token::text) else {
            self.report(
                offset,
                format_args!("a call through `{text}` needs a `.callprototype`, `.calltargets` or a table"),
            );
            return Ok(None);
        };
        Ok(match self.scopes.find(hint) {
            Some((Binding::Prototype(signature), _)) => Some(Callee::Prototype(pointer, (**signature).clone())),
            Some((Binding::CallTargets(targets), _)) => {
                let bytes: usize = targets.iter().map(Text::len).sum();
                self.r.charge(targets.len(), bytes / targets.len())?;
                Some(Callee::Targets(pointer, targets.to_vec()))
            }
            None if self.unit.symbols.contains_key(hint) => Some(Callee::Table(pointer, hint.into())),
            _ => {
                self.report(
                    offset,
                    format_args!("`{hint}` is no earlier `.callprototype`, `.calltargets` or table of the module"),
                );
                None
            }
        })
    }

    /// The signature of `callee`. For a list or a table of targets, that of the first.
    fn signature_of<'c>(&'c self, callee: &'c Callee) -> Option<&'c Signature> {
        let name = match callee {
            Callee::Prototype(_, signature) => return Some(signature),
            Callee::Named(name) => name,
            Callee::Targets(_, targets) => targets.first()?,
            Callee::Table(_, table) => {
                let table = self.unit.ir.op(self.unit.symbols.get(table.as_str()?)?.op?).cast::<Global>()?;
                table.initializer()?.first_symbol()?.root()
            }
        };
        match &self.unit.symbols.get(name.as_str()?)?.kind {
            SymbolKind::Function { signature, is_kernel: false } => Some(signature),
            _ => None,
        }
    }
}
