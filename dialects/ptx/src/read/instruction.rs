//! Instructions and their operands.

use isogloss_ir::{Parsed, Scanner};

use super::body::BodyReader;
use super::expression::Number;
use super::scopes::Binding;
use super::statement::{Action, Instruction, Leave, Source, Statement};
use super::{Kind, Token};
use crate::attributes::{Argument, Modifiers, TargetOption};
use crate::isa::{Modifier, NameError, Opcode, SpecialRegister};
use crate::spelling::UNIFIED;
use crate::types::{Class, Scalar};

/// The registers and variables that the operands of an instruction name.
#[derive(Default)]
pub(super) struct Named {
    pub(super) sources: Vec<Source>,
    destinations: Vec<usize>,
    is_destination: bool,
}

impl Named {
    fn add(&mut self, source: Source) -> Argument {
        if let (Source::Register(register), true) = (source, self.is_destination) {
            self.destinations.push(register);
            return Argument::Write;
        }
        self.sources.push(source);
        Argument::Read
    }
}

/// The position of `.x` or `.r` in a vector.
fn element(word: &str) -> Option<usize> {
    ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|known| *known == word).map(|position| position % 4)
}

impl<'s> BodyReader<'s, '_, '_> {
    pub(super) fn instruction(&mut self) -> Parsed<()> {
        let offset = self.r.token.start;
        let guard = if self.r.eat("@") { self.guard()? } else { None };
        let name = self.r.take(Kind::Name, "an instruction")?;
        let action = match name.text() {
            "bra" => {
                let (uni, label) = (self.uni(), self.r.take(Kind::Name, "a label")?);
                Some(Action::Branch { mention: self.scopes.mention(label.text(), label.start), uni })
            }
            "brx" => self.indexed_branch()?,
            "ret" => {
                self.r.spend(self.body.returned.len(), 0)?;
                Some(Action::Leave(Leave::Return { uni: self.uni() }))
            }
            "exit" => Some(Action::Leave(Leave::Exit)),
            "call" => self.call(offset)?,
            _ => self.ordinary(name)?,
        };
        self.r.expect(";")?;
        self.body.statements.extend(action.map(|action| Statement { offset, guard, action }));
        Ok(())
    }

    pub(super) fn uni(&mut self) -> bool {
        std::iter::from_fn(|| self.r.eat(".uni").then_some(())).count() > 0
    }

    fn guard(&mut self) -> Parsed<Option<(Source, bool)>> {
        let (wanted, name) = (!self.r.eat("!"), self.r.take(Kind::Name, "a predicate")?);
        let mut named = Named::default();
        let predicate = match (self.named(name, &mut named)?, &named.sources[..]) {
            (Argument::Sink, _) => return Ok(None),
            (Argument::Read, &[source]) if self.scalar_of(source) == Some(Scalar::Pred) => source,
            _ => {
                self.report(name.start, format_args!("a guard must be a predicate, which `{}` is not", name.text()));
                return Ok(None);
            }
        };
        Ok(Some((predicate, wanted)))
    }

    pub(super) fn scalar_of(&self, source: Source) -> Option<Scalar> {
        match source {
            Source::Register(register) => Some(self.body.registers[register].scalar),
            Source::Special(special) => Some(special.scalar()),
            Source::Variable(_) => None,
        }
    }

    /// Puts a constant in a register, for an op that takes only values.
    pub(super) fn materialize(&mut self, offset: usize, constant: Argument, scalar: Scalar) -> Source {
        // `mov` has no type of 8 bits, and `cvt` takes a constant too.
        let (opcode, types) = if scalar.width() == 8 { ("cvt", "u8.u16") } else { ("mov", scalar.keyword()) };
        let (opcode, modifiers) = (Opcode::named(opcode).expect("PTX has it"), types.parse().unwrap_or_default());
        let register = self.temporary(scalar);
        let (arguments, sources, destinations) = (vec![Argument::Write, constant], Vec::new(), vec![register]);
        let copy =
            Instruction { opcode, modifiers, arguments, sources, destinations, reads_carry: false, updates: false };
        self.add(offset, Action::Instruction(copy));
        Source::Register(register)
    }

    fn indexed_branch(&mut self) -> Parsed<Option<Action>> {
        self.r.expect(".idx")?;
        let (uni, start, mut named) = (self.uni(), self.r.token.start, Named::default());
        let index = match (self.operand(&mut named, 0)?, &named.sources[..]) {
            (Argument::Read, &[index @ Source::Register(_)]) => index,
            (constant @ Argument::Integer(_), _) => self.materialize(start, constant, Scalar::U32),
            _ => return Err(self.r.error_at(start, "expected a register or an integer as the index")),
        };
        self.r.expect(",")?;
        let Some((Binding::BranchTargets(mentions), _)) = self.scopes.find(self.r.token.text()) else {
            return Err(self.r.expected("the label of an earlier `.branchtargets`"));
        };
        self.r.spend(mentions.len(), 0)?;
        self.r.bump();
        Ok(Some(Action::Leave(Leave::Indexed { index, mentions: mentions.clone(), uni })))
    }

    fn ordinary(&mut self, name: Token<'s>) -> Parsed<Option<Action>> {
        let (opcode, mut words, mut fault) = (Opcode::named(name.text()), Vec::new(), None);
        while self.r.token.kind == Kind::Dotted {
            let word = self.r.bump();
            match Modifier::named(word.dotted()).filter(|modifier| modifier.name() != UNIFIED) {
                Some(modifier) => words.push(modifier),
                None => _ = fault.get_or_insert((word.start, NameError::Modifier(word.dotted().into()).to_string())),
            }
        }
        let mut modifiers: Modifiers = self.r.checked(name.start, words.into_iter().collect())?;
        let form = opcode.and_then(|opcode| opcode.forms_with(&modifiers).next());
        let fault = match (opcode, form) {
            (None, _) => Some((name.start, NameError::Opcode(name.text().into()).to_string())),
            (Some(opcode), None) => {
                fault.or_else(|| Some((name.start, format!("`{opcode}{modifiers}` {}", opcode.explain(&modifiers)))))
            }
            _ => fault,
        };
        let is_faulty = fault.map(|(offset, why)| self.report(offset, why)).is_some();

        let (mut named, mut arguments) = (Named::default(), Vec::new());
        let destinations = form.map_or(0, |form| form.destinations());
        while if arguments.is_empty() { !self.r.is_at(";") } else { self.r.eat(",") } {
            named.is_destination = arguments.len() < destinations;
            arguments.push(self.operand(&mut named, 0)?);
            if matches!(arguments.last(), Some(Argument::Address(_))) && self.r.token.dotted() == UNIFIED {
                modifiers = self.r.checked(name.start, modifiers.iter().chain(Modifier::named(UNIFIED)).collect())?;
                self.r.bump();
            }
        }
        let Some((opcode, form)) = opcode.zip(form).filter(|_| !is_faulty) else { return Ok(None) };
        let is_integral =
            modifiers.types().all(|ty| matches!(ty.class(), Class::Bits | Class::Integer | Class::Predicate));
        let mut in_vectors = 0;
        let mut count = |part: &Argument| {
            if let Argument::Vector(elements) = part {
                in_vectors += elements.len()
            }
        };
        arguments.iter().for_each(|argument| argument.walk(&mut count));
        let special =
            named.sources.iter().find_map(|it| if let Source::Special(special) = it { Some(special) } else { None });
        if let Some(special) = special.filter(|_| in_vectors == 0 && !(form.facts.reads_special && is_integral)) {
            self.report(
                name.start,
                format_args!("`{opcode}{modifiers}` cannot read {special}: `mov` it to a register first"),
            );
        }
        let Named { sources, destinations, .. } = named;
        let (reads_carry, updates) = (form.facts.reads_carry, form.facts.updates);
        Ok(Some(Action::Instruction(Instruction {
            opcode,
            modifiers,
            arguments,
            sources,
            destinations,
            reads_carry,
            updates,
        })))
    }

    /// Reads an operand that stands in `depth` pairs of brackets: 1 for those of an address, and 2 for a vector's.
    pub(super) fn operand(&mut self, named: &mut Named, depth: usize) -> Parsed<Argument> {
        let first = self.single(named, depth)?;
        Ok(if depth == 0 && self.r.eat("|") {
            Argument::Pair(Box::new(first), Box::new(self.single(named, 2)?))
        } else {
            first
        })
    }

    fn items(&mut self, close: &str, named: &mut Named, depth: usize) -> Parsed<Vec<Argument>> {
        let mut items = vec![self.single(named, depth)?];
        while self.r.eat(",") {
            items.push(self.single(named, depth)?);
        }
        self.r.expect(close).map(|()| items)
    }

    fn single(&mut self, named: &mut Named, depth: usize) -> Parsed<Argument> {
        if self.r.token.kind != Kind::Name || self.r.is_at_expression() {
            if depth == 0 && self.r.eat("[") {
                named.is_destination = false;
                return self.items("]", named, 1).map(Argument::Address);
            } else if depth < 2 && self.r.eat("{") {
                return self.items("}", named, 2).map(Argument::Vector);
            } else if self.r.eat("_") {
                return Ok(Argument::Sink);
            } else if self.r.is_at_expression() {
                return self.r.expression().map(|number| match number {
                    Number::Single(bits) => Argument::F32(bits),
                    Number::Double(value) => Argument::F64(value.to_bits()),
                    _ => Argument::Integer(number.bits().unwrap_or_default()),
                });
            }
        }
        let sign = (self.r.is_at("!") || self.r.is_at("-")).then(|| self.r.bump().text());
        let name = self.r.take(Kind::Name, "an operand")?;
        let whole = self.named(name, named)?;
        Ok(match sign {
            Some("!") => Argument::Not(Box::new(whole)),
            Some(_) => Argument::Minus(Box::new(whole)),
            None if depth == 0 && self.r.eat("[") => {
                named.is_destination = false;
                let index = self.single(named, 2)?;
                self.r.expect("]").map(|()| Argument::Element(Box::new(whole), Box::new(index)))?
            }
            // Without optimisation, ptxas makes other code for `[a+0]` than for `[a]`.
            None if depth == 1 && self.unit.target.has(TargetOption::Debug) && self.r.is_at("+") => {
                Argument::Offset(Box::new(whole), self.r.offset()?)
            }
            None => whole.plus(self.r.offset()?),
        })
    }

    /// What `name` stands for, with the part of it that may be next. It is the sink if that was an error.
    fn named(&mut self, name: Token<'s>, named: &mut Named) -> Parsed<Argument> {
        let text = name.text();
        if let Some(registers) = self.registers(text) {
            if !self.is_kernel && self.scopes.find(text).is_none() {
                self.report(
                    name.start,
                    format_args!("`{text}` is a register of the module, which only a kernel can use here"),
                );
            }
            let part = self.r.keyword(|word| element(word).filter(|&at| registers.len() > 1 && at < registers.len()));
            let mut add = |register| named.add(Source::Register(register));
            let whole = match part {
                None if registers.len() > 1 => return Ok(Argument::Vector(registers.map(add).collect())),
                _ => add(registers.start + part.unwrap_or(0)),
            };
            let selector = self.r.keyword(|word| Argument::is_selector(word.as_bytes()).then(|| word.into()));
            return Ok(selector.into_iter().fold(whole, |whole, part| Argument::Select(Box::new(whole), part)));
        }
        match self.scopes.find(text) {
            Some((&Binding::Variable(variable), _)) => return Ok(named.add(Source::Variable(variable))),
            Some(_) => {
                self.report(name.start, format_args!("`{text}` is a label, which only a branch or call can name"))
            }
            None if self.unit.symbols.contains_key(text) => return Ok(Argument::Symbol(text.into())),
            None => match self.special(text) {
                Some(_) if named.is_destination => {
                    self.report(name.start, format_args!("`{text}` is a special register, which cannot be written"))
                }
                Some(parts) => {
                    let mut parts: Vec<_> = parts.into_iter().map(|part| named.add(Source::Special(part))).collect();
                    return Ok(if parts.len() == 1 { parts.remove(0) } else { Argument::Vector(parts) });
                }
                None => {
                    self.report_missing(name);
                    self.r.keyword(element);
                }
            },
        }
        Ok(Argument::Sink)
    }

    /// The special register called `name`, or the part of it that is next, or all its parts.
    fn special(&mut self, name: &str) -> Option<Vec<SpecialRegister>> {
        let name = name.strip_prefix('%')?;
        if let Some(whole) = SpecialRegister::named(name) {
            return Some(vec![whole]);
        }
        let part = |position: usize| SpecialRegister::named(&format!("{name}.{}", ["x", "y", "z", "w"][position]));
        match self.r.keyword(|word| part(element(word)?)) {
            Some(part) => Some(vec![part]),
            None => (0..4).map(part).collect(),
        }
    }
}
