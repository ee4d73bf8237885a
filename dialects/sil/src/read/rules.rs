//! The syntax that a template cannot express. A template refers to each of these rules as `&name`.

use isogloss_ir::{Attribute, Float, Parsed, Scanner, SymbolRef, Type};

use super::Cursor;
use super::body::Body;
use super::instruction::Draft;
use super::template::{Item, OperandType};

const UNTYPED_OPERAND: Item = Item::Operand(OperandType::Never);

/// Whether `value` can be written for an integer of the type `ty`, as a signed or as an unsigned number.
fn fits_in(value: i64, ty: Type) -> bool {
    match ty.integer_width() {
        Some(width) if width < 63 => (-(1 << width) / 2..1 << width).contains(&value),
        _ => true,
    }
}

impl<'s> Body<'_, 's> {
    /// Runs the rule that a template calls `name`.
    pub(super) fn rule(&mut self, draft: &mut Draft<'s>, name: &str) -> Parsed<()> {
        match name {
            "variable" => self.reader.variable(&mut draft.state, &mut draft.options),
            "integer" => self.integer_literal(draft),
            "float" => self.float_literal(draft),
            "encoding" => self.encoding(draft),
            "tails" => self.store_tail_types(draft),
            "call" => self.call(draft),
            "invoke" => self.invoked_function(draft),
            "derivatives" => self.derivatives(draft),
            "witness" => self.reader.witness_subject(&mut draft.state),
            "archetype_id" => self.opened_archetype_id(draft),
            "hint" => self.skip_value_hint(),
            "tuple" => self.tuple(draft),
            "pattern" => self.key_path_pattern(draft),
            "opened_packs" => self.opened_packs(draft),
            "targets" => self.enum_cases(draft, Item::Successor),
            "choices" => self.enum_cases(draft, UNTYPED_OPERAND),
            "value_targets" => self.value_cases(draft),
            _ => unreachable!("a template names the unknown rule `{name}`"),
        }
    }

    /// Reads a decimal integer of any size, for the type that was written before it.
    fn integer_literal(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let start = self.reader.cursor.offset;
        let sign = if self.reader.cursor.eat("-") { "-" } else { "" };
        let digits = self.reader.cursor.word();
        if !digits.starts_with(|it: char| it.is_ascii_digit()) {
            return Err(self.reader.cursor.expected("an integer"));
        }
        self.reader.cursor.token();
        let text = format!("{sign}{digits}");
        let ty = draft.written.map_or_else(Type::i64, |written| written.ty);
        // `Builtin.IntLiteral` has no width, so its value gets a type that is wide enough.
        let has_width = ty.is_signless_integer() || ty.is_index();
        let value = match text.parse::<i64>() {
            Ok(small) if fits_in(small, ty) => Attribute::integer(if has_width { ty } else { Type::i64() }, small),
            // The parser of attributes reads large integers, and reports those that are out of range.
            _ => {
                // Four bits are enough for each digit, and one more for the sign.
                let ty = if has_width { ty.to_string() } else { format!("i{}", 4 * digits.len() + 1) };
                Attribute::parse(self.reader.context, &format!("{text} : {ty}"))
                    .map_err(|why| self.reader.cursor.error_at(start, why.message()))?
            }
        };
        draft.set("value", value);
        Ok(())
    }

    /// Reads a float, which Swift prints as its bits in hex.
    fn float_literal(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let Some(format) = draft.written.and_then(|written| written.ty.float_format()) else {
            return Err(self.reader.cursor.error("a float literal needs a builtin float type"));
        };
        let bits =
            self.reader.cursor.word().strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
        let Some(bits) = bits.filter(|bits| u128::BITS - bits.leading_zeros() <= format.width()) else {
            return Err(self.reader.cursor.expected("the bits of the float in hex"));
        };
        draft.set("value", Float::from_bits(format, bits));
        self.reader.cursor.token();
        Ok(())
    }

    /// Reads the encoding of a string literal.
    fn encoding(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let encoding = self.reader.cursor.name("an encoding")?;
        if encoding != "utf8" {
            draft.set("encoding", encoding);
        }
        Ok(())
    }

    /// Stores the types of the `[tail_elems $T * %count]` options, which have just been read.
    fn store_tail_types(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if !draft.tail_types.is_empty() {
            let types = self.array(self.reader.cursor.offset, draft.tail_types.iter().copied())?;
            draft.set("tail_types", types);
        }
        Ok(())
    }

    /// Reads `%callee<T>(%a, %b) : $type`. The type is that of the callee.
    fn call(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let callee = self.value_ref()?;
        self.substitutions(draft)?;
        self.reader.cursor.expect("(")?;
        let mut arguments = Vec::new();
        while !self.reader.cursor.eat(")") {
            if !arguments.is_empty() {
                self.reader.cursor.expect(",")?;
            }
            arguments.push(self.value_ref()?);
        }
        draft.operands.push(self.resolve_with_optional_type(callee)?);
        for argument in arguments {
            draft.operands.push(self.resolve_untyped(argument)?);
        }
        Ok(())
    }

    /// Reads `%function<T> : $type`.
    fn invoked_function(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let function = self.value_ref()?;
        self.substitutions(draft)?;
        draft.operands.push(self.resolve_with_optional_type(function)?);
        Ok(())
    }

    /// Reads `{%jvp, %vjp}`. In a template, the braces would mean a group.
    fn derivatives(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        const OPERAND: Item = Item::Operand(OperandType::Optional);
        self.reader.cursor.expect("{")?;
        self.items(draft, &[OPERAND, Item::Literal(","), OPERAND])?;
        self.reader.cursor.expect("}")
    }

    /// Reads `uuid "..."`, or the `id 1` of later versions of Swift.
    fn opened_archetype_id(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if !self.reader.cursor.eat("id") {
            self.reader.cursor.expect("uuid")?;
        }
        draft.set("archetype", self.reader.archetype_id()?.as_str());
        Ok(())
    }

    /// Skips `, value_hint %value`. It tells Swift's optimiser which value the memory holds, and means nothing else.
    fn skip_value_hint(&mut self) -> Parsed<()> {
        if self.reader.cursor.eat_all([",", "value_hint"]) {
            self.operand()?;
        }
        Ok(())
    }

    /// Reads `(%a : $A, %b : $B)` or `$(a: A, b: B) (%a, %b)`.
    fn tuple(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if self.reader.cursor.peek() == b'$' {
            draft.add_type("", self.reader.sil_type()?);
        }
        self.parenthesized_operands(draft)
    }

    /// Reads `<T> at <Pack{Int}>, shape $T`. The generic signature and the shape are kept as text.
    fn opened_packs(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let signature = self.reader.cursor.text_until(|cursor| cursor.is_at("at"))?;
        self.reader.cursor.expect("at")?;
        self.substitutions(draft)?;
        self.reader.cursor.expect(",")?;
        let shape = self.reader.cursor.text_until(|cursor| cursor.peek() == b',')?;
        draft.set("signature", format!("{signature}, {shape}").as_str());
        Ok(())
    }

    /// Reads `, case #E.a: x, default y`, where `arm` tells what `x` and `y` are.
    fn enum_cases(&mut self, draft: &mut Draft<'s>, arm: Item) -> Parsed<()> {
        let start = self.reader.cursor.offset;
        let arm = [arm];
        let mut cases = Vec::new();
        while self.reader.cursor.eat_all([",", "case"]) {
            cases.push(self.member()?);
            self.case_arm(draft, &arm)?;
        }
        self.default_arm(draft, &arm)?;
        draft.set("cases", self.array(start, cases)?);
        Ok(())
    }

    /// Reads `, case %a: bb1, default bb2`.
    fn value_cases(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        while self.reader.cursor.eat_all([",", "case"]) {
            self.items(draft, &[UNTYPED_OPERAND])?;
            self.case_arm(draft, &[Item::Successor])?;
        }
        self.default_arm(draft, &[Item::Successor])
    }

    fn case_arm(&mut self, draft: &mut Draft<'s>, arm: &[Item]) -> Parsed<()> {
        self.items(draft, &[Item::Literal(":")])?;
        self.items(draft, arm)?;
        // A profile count may follow.
        self.options(draft)
    }

    fn default_arm(&mut self, draft: &mut Draft<'s>, arm: &[Item]) -> Parsed<()> {
        self.options(draft)?;
        if self.reader.cursor.eat_all([",", "default"]) {
            self.items(draft, arm)?;
        }
        Ok(())
    }

    /// Reads the generic signature and the components of a key path, which are kept as text.
    fn key_path_pattern(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let mut inside = self.reader.cursor;
        self.reader.cursor.text_until(|cursor| cursor.peek() == b'(')?;
        self.reader.cursor.enclosed("()")?;
        draft.set("pattern", self.reader.cursor.since(inside.offset));

        // The functions in the text are listed as symbols too, so that they count as used. An attribute in a type also
        // starts with `@`, so only the names of the file's functions count.
        let is_function =
            |mut ahead: Cursor<'_>| ahead.symbol().is_ok_and(|name| self.reader.outline.functions.contains(&name));
        let mut functions = Vec::new();
        while inside.offset < self.reader.cursor.offset {
            if inside.is_at_symbol() && is_function(inside) {
                functions.push(SymbolRef::new(inside.symbol()?));
            } else {
                inside.token();
            }
        }
        if !functions.is_empty() {
            draft.set("functions", self.array(inside.offset, functions)?);
        }
        Ok(())
    }
}
