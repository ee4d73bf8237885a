//! The parts of instructions that a template names as `&rule`.

use isogloss_ir::{Attribute, Float, Parsed, Scanner, SymbolRef, Type};

use super::Cursor;
use super::body::Body;
use super::instruction::Draft;

impl<'s> Body<'_, 's> {
    pub(super) fn rule(&mut self, draft: &mut Draft<'s>, name: &str) -> Parsed<()> {
        let start = self.r.c.offset;
        match name {
            "variable" => self.r.variable(&mut draft.state, &mut draft.options)?,
            "integer" => {
                _ = draft.state.set_property("value", self.integer(draft.written.map_or_else(Type::i64, |it| it.0))?)
            }
            "float" => {
                let format = draft.written.and_then(|(ty, _)| ty.float_format());
                let format = format.ok_or_else(|| self.r.c.error("a float literal needs a builtin float type"))?;
                let bits = self.r.c.word().strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
                let bits = bits.filter(|bits| 128 - bits.leading_zeros() <= format.width());
                let bits = bits.ok_or_else(|| self.r.c.expected("the bits of the float in hex"))?;
                draft.state.set_property("value", Float::from_bits(format, bits));
                self.r.c.token();
            }
            "encoding" => match self.r.c.name("an encoding")? {
                "utf8" => {}
                other => _ = draft.state.set_property("encoding", other),
            },
            "tails" if draft.tail_types.is_empty() => {}
            "tails" => _ = draft.state.set_property("tail_types", self.array(start, draft.tail_types.iter().copied())?),
            "call" => self.call(draft)?,
            "invoke" => {
                let function = self.mention()?;
                self.substitutions(draft)?;
                draft.operands.push(self.maybe_typed(function)?);
            }
            "derivatives" => {
                self.r.c.expect("{")?;
                self.items(draft, &["%", ",", "%"])?;
                self.r.c.expect("}")?;
            }
            "witness" => self.r.witness_subject(&mut draft.state)?,
            "archetype_id" => {
                if !self.r.c.eat("id") {
                    self.r.c.expect("uuid")?;
                }
                draft.state.set_property("archetype", self.r.archetype_id()?.as_str());
            }
            // It tells the optimizer which value the memory holds, and means nothing else.
            "hint" if self.r.c.eat_all([",", "value_hint"]) => _ = self.operand()?,
            "hint" => {}
            "tuple" => self.tuple(draft)?,
            "pattern" => self.key_path(draft)?,
            "opened_packs" => {
                let signature = self.r.c.text_until(|c| c.is_at("at"))?;
                self.r.c.expect("at").and_then(|()| self.substitutions(draft))?;
                self.r.c.expect(",")?;
                draft.state.set_property(
                    "signature",
                    &*format!("{signature}, {}", self.r.c.text_until(|c| c.peek() == b',')?),
                );
            }
            _ => self.cases(draft, name)?,
        }
        Ok(())
    }

    fn integer(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.r.c.offset;
        let sign = if self.r.c.eat("-") { "-" } else { "" };
        let digits = self.r.c.word();
        if !digits.starts_with(|it: char| it.is_ascii_digit()) {
            return Err(self.r.c.expected("an integer"));
        }
        self.r.c.token();
        let (text, is_sized) = (format!("{sign}{digits}"), ty.is_signless_integer() || ty.is_index());
        let fits = |value: &i64| {
            ty.integer_width().is_none_or(|width| width >= 63 || (-(1 << width) / 2..1 << width).contains(value))
        };
        if let Some(small) = text.parse().ok().filter(fits) {
            return Ok(Attribute::integer(if is_sized { ty } else { Type::i64() }, small));
        }
        // No digit needs more than four bits.
        let ty = if is_sized { ty.to_string() } else { format!("i{}", 4 * digits.len() + 1) };
        Attribute::parse(self.r.context, &format!("{text} : {ty}"))
            .map_err(|why| self.r.c.error_at(start, why.message()))
    }

    /// Reads `%callee<T>(%a, %b) : $type`.
    fn call(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let (callee, mut arguments) = (self.mention()?, Vec::new());
        self.substitutions(draft)?;
        self.r.c.expect("(")?;
        while !self.r.c.eat(")") {
            (!arguments.is_empty()).then(|| self.r.c.expect(",")).transpose()?;
            arguments.push(self.mention()?);
        }
        draft.operands.push(self.maybe_typed(callee)?);
        for argument in arguments {
            draft.operands.push(self.untyped(argument)?);
        }
        Ok(())
    }

    /// Reads `(%a : $A, %b : $B)` or `$(a: A, b: B) (%a, %b)`.
    fn tuple(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if self.r.c.peek() == b'$' {
            draft.written = Some((self.r.sil_type()?, true));
        }
        self.items(draft, &["(", "%,", ")"])
    }

    /// Reads `, case A: x, default y`, where `rule` tells what those are.
    fn cases(&mut self, draft: &mut Draft<'s>, rule: &str) -> Parsed<()> {
        let (start, mut cases) = (self.r.c.offset, Vec::new());
        let way = if rule == "choices" { "%_" } else { "^" };
        while self.r.c.eat_all([",", "case"]) {
            if rule == "value_targets" {
                self.items(draft, &["%_"])?;
            } else {
                cases.push(self.member()?);
            }
            self.items(draft, &[":", way])?;
            self.options(draft)?;
        }
        self.items(draft, &["{", ",", "default", way, "}"])?;
        if rule != "value_targets" {
            draft.state.set_property("cases", self.array(start, cases)?);
        }
        Ok(())
    }

    /// Reads the generic signature and the components of a key path.
    fn key_path(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let mut inside = self.r.c;
        self.r.c.text_until(|c| c.peek() == b'(')?;
        self.r.c.enclosed("()")?;
        draft.state.set_property("pattern", self.r.c.since(inside.offset));
        let mut functions = Vec::new();
        let is_function = |c: &Cursor<'_>| { *c }.symbol().is_ok_and(|name| self.r.outline.functions.contains(&name));
        while inside.offset < self.r.c.offset {
            if inside.is_at_symbol() && is_function(&inside) {
                functions.push(SymbolRef::new(inside.symbol()?));
            } else {
                inside.token();
            }
        }
        if !functions.is_empty() {
            draft.state.set_property("functions", self.array(inside.offset, functions)?);
        }
        Ok(())
    }
}
