//! Calls.

use isogloss_ir::{Parsed, Payload, Scanner, Text};

use super::Token;
use super::body::BodyReader;
use super::instruction::Named;
use super::module::Meaning;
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
    /// Reads what follows `call`.
    pub(super) fn call(&mut self, offset: usize) -> Parsed<Option<Action>> {
        let (uni, known) = (self.uni(), self.r.findings.len());
        let returns =
            if self.r.eat("(") { self.passed().and_then(|it| self.r.expect(",").map(|()| it))? } else { Vec::new() };
        let name = self.r.name()?;
        let mut has_more = self.r.eat(",");
        let mut arguments = Vec::new();
        if has_more && self.r.eat("(") {
            arguments = self.passed()?;
            has_more = self.r.eat(",");
        }
        let hint = has_more.then(|| self.r.name()).transpose()?;
        let callee = self.callee(offset, name, hint)?;
        let Some(callee) = callee.filter(|_| self.r.findings.len() == known) else {
            self.body.is_broken = true;
            return Ok(None);
        };

        let signature = self.signature_of(&callee);
        let taken: Vec<_> = signature.into_iter().flat_map(Signature::parameters).map(Declaration::element).collect();
        let given: Vec<_> = signature.into_iter().flat_map(Signature::returns).map(Declaration::element).collect();
        let size = signature.map_or(0, Payload::text_size);
        self.r.spend(1, size)?;
        let (arguments, returns) =
            (self.sources(offset, arguments, &taken, false)?, self.sources(offset, returns, &given, true)?);
        Ok(Some(Action::Call(Box::new(Call { callee, arguments, returns, uni }))))
    }

    /// Reads a list after its opening parenthesis.
    fn passed(&mut self) -> Parsed<Vec<Passed>> {
        let mut list = Vec::new();
        while if list.is_empty() { !self.r.is_at(")") } else { self.r.eat(",") } {
            let (start, mut named) = (self.r.token.start, Named::default());
            let argument = self.operand(&mut named, 1)?;
            let is_special = named.sources.iter().any(|source| matches!(source, Source::Special(_)));
            match argument {
                Argument::Sink => list.push(Passed::Sink),
                Argument::Integer(_) | Argument::F32(_) | Argument::F64(_) => list.push(Passed::Constant(argument)),
                Argument::Read | Argument::Vector(_)
                    if !is_special && argument.parts().all(|it| *it == Argument::Read) =>
                {
                    list.extend(named.sources.into_iter().map(Passed::Named));
                }
                _ => {
                    return Err(self
                        .r
                        .error_at(start, "a call can pass only registers, constants and `.param` variables"));
                }
            }
        }
        self.r.expect(")").map(|()| list)
    }

    /// Gives each constant and sink a register of the type that the function declares.
    fn sources(
        &mut self,
        offset: usize,
        list: Vec<Passed>,
        formals: &[Scalar],
        are_written: bool,
    ) -> Parsed<Vec<Source>> {
        let source = |(position, passed)| {
            let scalar = formals
                .get(position)
                .copied()
                .filter(|it: &Scalar| it.register_type().is_some())
                .unwrap_or(Scalar::B64);
            match passed {
                Passed::Named(source) => Ok(source),
                Passed::Constant(constant) if !are_written => Ok(self.materialize(offset, constant, scalar)),
                Passed::Sink if are_written => Ok(Source::Register(self.temporary(scalar))),
                _ => Err(self.r.error_at(offset, "a call can neither return into a constant nor pass `_`")),
            }
        };
        list.into_iter().enumerate().map(source).collect()
    }

    fn callee(&mut self, offset: usize, name: Token<'s>, hint: Option<Token<'s>>) -> Parsed<Option<Callee>> {
        let text = name.text();
        let Some(pointer) = self.registers(text).filter(|it| it.len() == 1).map(|it| Source::Register(it.start)) else {
            let symbol = self.unit.symbols.get(text).filter(|_| self.scopes.find(text).is_none());
            match (symbol.map(|symbol| &symbol.meaning), hint) {
                (Some(Meaning::Function { .. }), None) => return Ok(Some(Callee::Named(text.into()))),
                (Some(Meaning::Function { .. }), Some(_)) => {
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
                self.r.spend(targets.len(), bytes / targets.len())?;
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

    /// The signature of one of the functions that it may be.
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
        match &self.unit.symbols.get(name.as_str()?)?.meaning {
            Meaning::Function { signature, is_kernel: false } => Some(signature),
            _ => None,
        }
    }
}
