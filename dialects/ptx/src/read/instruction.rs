//! Parses instructions and their operands.
//!
//! An operand becomes an [`Argument`], a tree with a hole for each register or variable. What fills the holes is
//! collected in [`OperandValues`], in order. The text does not mark destinations, so the ISA table says how many of the
//! first operands are. Whether the operands fit the instruction is left to the verifier.

use isogloss_ir::{Parsed, Scanner};

use super::body::BodyReader;
use super::expression::Number;
use super::scopes::Binding;
use super::statement::{Action, Guard, Instruction, RegisterId, Source, Statement, Terminator};
use super::{Kind, Token};
use crate::attributes::{Argument, Modifiers, TargetOption};
use crate::isa::{Form, Modifier, NameError, Opcode, SpecialRegister};
use crate::spelling::UNIFIED;
use crate::types::{Class, Scalar};

/// The registers and variables that the operands of an instruction name.
#[derive(Default)]
pub(super) struct OperandValues {
    pub(super) sources: Vec<Source>,
    destinations: Vec<RegisterId>,
    /// Whether the operand that is being read is a destination.
    is_destination: bool,
}

/// What an operand stands inside of. That limits what it may be, and so how deeply operands nest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    /// Nothing: it may be any operand.
    Outermost,
    /// The brackets of an address, or the parentheses of a call: it may still be a vector.
    InAddress,
    /// A vector, a pair or an index: it must be a scalar.
    Innermost,
}

impl OperandValues {
    fn first_special(&self) -> Option<SpecialRegister> {
        self.sources.iter().find_map(|source| match source {
            Source::Special(special) => Some(*special),
            _ => None,
        })
    }
    /// Records `source`, and returns the hole that stands for it.
    fn add(&mut self, source: Source) -> Argument {
        if self.is_destination
            && let Source::Register(register) = source
        {
            self.destinations.push(register);
            return Argument::Write;
        }
        self.sources.push(source);
        Argument::Read
    }
}

/// The opcode and the modifiers of an instruction, as far as they are known.
struct Mnemonic {
    opcode: Option<Opcode>,
    modifiers: Modifiers,
    form: Option<&'static Form>,
    has_unknown_modifier: bool,
}

/// Whether an instruction may name a special register: some integer forms may, and so may any that has a vector.
fn may_read_special(form: &Form, modifiers: &Modifiers, arguments: &[Argument]) -> bool {
    let is_integral = modifiers.types().all(|ty| matches!(ty.class(), Class::Bits | Class::Integer | Class::Predicate));
    let mut has_vector = false;
    for argument in arguments {
        argument.walk(&mut |part| has_vector |= matches!(part, Argument::Vector(_)));
    }
    has_vector || form.facts.reads_special && is_integral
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
                let uni = self.uni();
                let label = self.r.take(Kind::Name, "a label")?;
                Some(Action::Branch { label_use: self.scopes.label_use(label.text(), label.start), uni })
            }
            "brx" => self.indexed_branch()?,
            "ret" => {
                // Each `ret` gets an operand for every returned register.
                self.r.charge(self.body.returned.len(), 0)?;
                Some(Action::Terminator(Terminator::Return { uni: self.uni() }))
            }
            "exit" => Some(Action::Terminator(Terminator::Exit)),
            "call" => self.call(offset)?,
            _ => self.table_instruction(name)?,
        };
        self.r.expect(";")?;
        self.body.statements.extend(action.map(|action| Statement { offset, guard, action }));
        Ok(())
    }

    /// Reads `.uni`, which may be repeated, and returns whether it was there.
    pub(super) fn uni(&mut self) -> bool {
        let mut is_uni = false;
        while self.r.eat(".uni") {
            is_uni = true;
        }
        is_uni
    }

    /// Reads what follows `@`. Gives `None` after an error that was reported.
    fn guard(&mut self) -> Parsed<Option<Guard>> {
        let wanted = !self.r.eat("!");
        let name = self.r.take(Kind::Name, "a predicate")?;
        let mut named = OperandValues::default();
        let predicate = match (self.named(name, &mut named)?, &named.sources[..]) {
            (Argument::Sink, _) => return Ok(None),
            (Argument::Read, &[source]) if self.scalar_of(source) == Some(Scalar::Pred) => source,
            _ => {
                self.report(name.start, format_args!("a guard must be a predicate, which `{}` is not", name.text()));
                return Ok(None);
            }
        };
        Ok(Some(Guard { predicate, wanted }))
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
        let register = self.temporary(scalar);
        let copy = Instruction {
            opcode: Opcode::named(opcode).expect("PTX has it"),
            modifiers: types.parse().unwrap_or_default(),
            arguments: vec![Argument::Write, constant],
            sources: Vec::new(),
            destinations: vec![register],
            reads_carry: false,
            updates: false,
        };
        self.add(offset, Action::Instruction(copy));
        Source::Register(register)
    }

    /// Reads what follows `brx`.
    fn indexed_branch(&mut self) -> Parsed<Option<Action>> {
        self.r.expect(".idx")?;
        let uni = self.uni();
        let start = self.r.token.start;
        let mut named = OperandValues::default();
        let index = match (self.operand(&mut named, Nesting::Outermost)?, &named.sources[..]) {
            (Argument::Read, &[index @ Source::Register(_)]) => index,
            (constant @ Argument::Integer(_), _) => self.materialize(start, constant, Scalar::U32),
            _ => return Err(self.r.error_at(start, "expected a register or an integer as the index")),
        };
        self.r.expect(",")?;
        let Some((Binding::BranchTargets(label_uses), _)) = self.scopes.find(self.r.token.text()) else {
            return Err(self.r.expected("the label of an earlier `.branchtargets`"));
        };
        self.r.charge(label_uses.len(), 0)?;
        self.r.bump();
        Ok(Some(Action::Terminator(Terminator::Indexed { index, label_uses: label_uses.clone(), uni })))
    }

    /// Reads the modifiers after the opcode `name`, and finds the first form that has them. It reports if there is
    /// none.
    fn mnemonic(&mut self, name: Token<'s>) -> Parsed<Mnemonic> {
        let mut words = Vec::new();
        let mut first_unknown = None;
        while self.r.token.kind == Kind::Dotted {
            let word = self.r.bump();
            // `.unified` is valid only after an address.
            match Modifier::named(word.dotted()).filter(|modifier| modifier.name() != UNIFIED) {
                Some(modifier) => words.push(modifier),
                None => first_unknown = first_unknown.or(Some(word)),
            }
        }
        let modifiers: Modifiers = self.r.checked(name.start, words.into_iter().collect())?;
        let opcode = Opcode::named(name.text());
        let form = opcode.and_then(|opcode| opcode.forms_with(&modifiers).next());
        match (opcode, first_unknown) {
            (None, _) => self.report(name.start, NameError::Opcode(name.text().into())),
            (_, Some(word)) => self.report(word.start, NameError::Modifier(word.dotted().into())),
            (Some(opcode), None) if form.is_none() => {
                self.report(name.start, format_args!("`{opcode}{modifiers}` {}", opcode.explain(&modifiers)));
            }
            _ => {}
        }
        Ok(Mnemonic { opcode, modifiers, form, has_unknown_modifier: first_unknown.is_some() })
    }

    /// Reads an instruction of the ISA table, after its opcode `name`. Gives `None` after an error that was reported.
    fn table_instruction(&mut self, name: Token<'s>) -> Parsed<Option<Action>> {
        let Mnemonic { opcode, mut modifiers, form, has_unknown_modifier } = self.mnemonic(name)?;

        // The operands are read even without a form, so that reading can go on after the instruction.
        let mut named = OperandValues::default();
        let mut arguments = Vec::new();
        let destinations = form.map_or(0, Form::destinations);
        let mut has_more = !self.r.is_at(";");
        while has_more {
            named.is_destination = arguments.len() < destinations;
            arguments.push(self.operand(&mut named, Nesting::Outermost)?);
            if matches!(arguments.last(), Some(Argument::Address(_))) && self.r.token.dotted() == UNIFIED {
                modifiers = self.r.checked(name.start, modifiers.iter().chain(Modifier::named(UNIFIED)).collect())?;
                self.r.bump();
            }
            has_more = self.r.eat(",");
        }
        let (Some(opcode), Some(form)) = (opcode, form) else { return Ok(None) };
        if has_unknown_modifier {
            return Ok(None);
        }

        // In the IR a special register is a value like any other, so the verifier cannot check this.
        if let Some(special) = named.first_special()
            && !may_read_special(form, &modifiers, &arguments)
        {
            self.report(
                name.start,
                format_args!("`{opcode}{modifiers}` cannot read {special}: `mov` it to a register first"),
            );
        }
        Ok(Some(Action::Instruction(Instruction {
            opcode,
            modifiers,
            arguments,
            sources: named.sources,
            destinations: named.destinations,
            reads_carry: form.facts.reads_carry,
            updates: form.facts.updates,
        })))
    }

    /// Reads an operand, which at the outermost level may be a pair `a|b`.
    pub(super) fn operand(&mut self, named: &mut OperandValues, nesting: Nesting) -> Parsed<Argument> {
        let first = self.single(named, nesting)?;
        Ok(if nesting == Nesting::Outermost && self.r.eat("|") {
            Argument::Pair(Box::new(first), Box::new(self.single(named, Nesting::Innermost)?))
        } else {
            first
        })
    }

    /// Reads operands with commas between them, up to and including `close`.
    fn items(&mut self, close: &str, named: &mut OperandValues, nesting: Nesting) -> Parsed<Vec<Argument>> {
        let mut items = vec![self.single(named, nesting)?];
        while self.r.eat(",") {
            items.push(self.single(named, nesting)?);
        }
        self.r.expect(close).map(|()| items)
    }

    /// Reads an operand that is no pair.
    fn single(&mut self, named: &mut OperandValues, nesting: Nesting) -> Parsed<Argument> {
        if self.r.token.kind != Kind::Name || self.r.is_at_expression() {
            if nesting == Nesting::Outermost && self.r.eat("[") {
                // The registers in an address are read, even where the operand is a destination.
                named.is_destination = false;
                return self.items("]", named, Nesting::InAddress).map(Argument::Address);
            } else if nesting != Nesting::Innermost && self.r.eat("{") {
                return self.items("}", named, Nesting::Innermost).map(Argument::Vector);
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
            None if nesting == Nesting::Outermost && self.r.eat("[") => {
                named.is_destination = false;
                let index = self.single(named, Nesting::Innermost)?;
                self.r.expect("]").map(|()| Argument::Element(Box::new(whole), Box::new(index)))?
            }
            // Without optimisation, ptxas makes other code for `[a+0]` than for `[a]`.
            None if nesting == Nesting::InAddress && self.unit.target.has(TargetOption::Debug) && self.r.is_at("+") => {
                Argument::Offset(Box::new(whole), self.r.offset()?)
            }
            None => whole.plus(self.r.offset()?),
        })
    }

    /// Resolves `name`, and reads the `.x` or `.b0` that may follow it. Gives the sink after an error that was
    /// reported.
    fn named(&mut self, name: Token<'s>, named: &mut OperandValues) -> Parsed<Argument> {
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
            return Ok(match selector {
                Some(selector) => Argument::Select(Box::new(whole), selector),
                None => whole,
            });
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
                    // Skip a `.x` after it, which would cause a second error.
                    self.r.keyword(element);
                }
            },
        }
        Ok(Argument::Sink)
    }

    /// Resolves the special register `name`. For one with components, such as `%tid`, it gives the component that
    /// follows, or else all four.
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
