//! One instruction, by the template in its declaration.

use std::sync::LazyLock;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Diagnostic, InsertPoint, OpDef, OpState, Parsed, Scanner, SymbolRef, Type, ValueId};
use rustc_hash::FxHashMap;

use super::Mode;
use super::body::Body;
use super::module::keep;
use crate::attributes::{FORWARDING, Ownership, SCOPE};
use crate::ops::form::{Form, Gives, set_word};
use crate::ops::{self, Br, CondBr, Unmodelled, UnmodelledTerminator};
use crate::types;

/// Each form by Swift's name, with the items of its template.
pub(super) static FORMS: LazyLock<FxHashMap<&str, (&Form, Vec<&str>)>> = LazyLock::new(|| {
    let forms = ops::forms().filter(|form| !matches!(form.gives, Gives::NotRead));
    forms
        .map(|form| (&(form.name)().as_str()["sil.".len()..], (form, form.template.split_whitespace().collect())))
        .collect()
});

/// An instruction, as far as it has been read.
pub(super) struct Draft<'s> {
    pub(super) state: OpState,
    pub(super) operands: Vec<ValueId>,
    /// The type for the result that the text gives, and whether it is lowered.
    pub(super) written: Option<(Type, bool)>,
    pub(super) options: Vec<&'s str>,
    pub(super) tail_types: Vec<Type>,
}

fn is_literal(item: &str) -> bool {
    item == "0" || (item != "<>" && !item.starts_with(['%', '$', '~', '#', '@', '"', '0', '!', '^', '&', '{', '}']))
}

impl<'s> Body<'_, 's> {
    pub(super) fn instruction(&mut self) -> Parsed<()> {
        let (start, mut names) = (self.r.c.offset, Vec::new());
        if matches!(self.r.c.peek(), b'%' | b'(') {
            let is_list = self.r.c.eat("(");
            while self.r.c.peek() == b'%' && (is_list || names.is_empty()) {
                names.push((self.r.c.offset, self.value_name()?));
                self.r.c.eat(",");
            }
            is_list.then(|| self.r.c.expect(")")).transpose()?;
            self.r.c.expect("=")?;
        }
        let before = self.r.c;
        let opcode = self.r.c.name("an instruction")?;
        let form = FORMS.get(match opcode {
            "debug_value" if self.is_after_options("(") => "debug_value_list",
            "checked_cast_addr_br" if self.is_after_options("test_only") => "checked_cast_addr_test",
            _ => opcode,
        });
        let name =
            form.map_or_else(if opcode == "br" { Br::op_name } else { CondBr::op_name }, |(form, _)| (form.name)());
        let (operands, options, tail_types) = (Vec::new(), Vec::new(), Vec::new());
        let mut draft = Draft { state: OpState::new(name), operands, written: None, options, tail_types };
        let (results, are_exact) = match form {
            Some((form, items)) => {
                self.items(&mut draft, items)?;
                self.results(&draft, form.gives, names.len(), start)?
            }
            None if opcode == "br" || opcode == "cond_br" => (self.branch(&mut draft).map(|()| Vec::new())?, true),
            None => {
                self.r.c = before;
                self.unmodelled(&mut draft, names.is_empty())?;
                let message =
                    format_args!("the instruction `{opcode}` is not modelled, so it is kept as text and not checked");
                self.warnings.push(Diagnostic::warning(self.r.c.location_at(start), message));
                (vec![types::unknown(); names.len()], false)
            }
        };
        if !names.is_empty() && names.len() != results.len() {
            let (has, named) = (isogloss_ir::counted(results.len(), "result"), names.len());
            return Err(self.r.c.error_at(start, format_args!("`{opcode}` has {has} here, not {named}")));
        }
        let callee = draft.operands.first().map(|&callee| self.ir.value(callee).ty());
        if opcode == "begin_apply" && callee.is_some_and(ops::has_frame) && names.len() >= 2 {
            // The op has the token last, after the frame.
            let count = names.len();
            names.swap(count - 2, count - 1);
        }
        self.trailer(&mut draft, start)?;
        let Draft { mut state, operands, options, .. } = draft;
        let has_guess = operands.iter().any(|operand| self.guesses.values.contains(operand));
        state.set_location(self.r.c.location_at(start)).add_operands(operands).add_results(results);
        keep(&mut state, &options);
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        if has_guess {
            self.guesses.users.push(op);
        }
        if !are_exact {
            self.guesses.values.extend(self.ir.op(op).results().ids());
        }
        for (position, (start, name)) in names.into_iter().enumerate() {
            self.define(start, name, self.ir.op(op).result(position).id())?;
        }
        Ok(())
    }

    /// Whether `token` is next, once any words in brackets are passed.
    fn is_after_options(&self, token: &str) -> bool {
        let mut ahead = self.r.c;
        while ahead.peek() == b'[' && ahead.enclosed("[]").is_ok() {}
        ahead.is_at(token)
    }

    fn trailer(&mut self, draft: &mut Draft<'s>, start: usize) -> Parsed<()> {
        self.options(draft)?;
        // Swift prints this twice for some casts.
        while self.r.c.eat_all([",", "forwarding", ":", "@"]) {
            let ownership =
                Ownership::from_keyword(self.r.c.word()).ok_or_else(|| self.r.c.expected("an ownership"))?;
            self.r.c.token();
            draft.state.set_attribute(FORWARDING, ownership);
        }
        if self.r.c.eat_all([",", "loc"]) {
            self.r.source_location(&mut draft.state)?;
        }
        if self.r.c.eat_all([",", "scope"]) {
            draft.state.set_attribute(SCOPE, self.r.scope_number(start)?);
        }
        self.r.c.end_line()
    }

    /// Reads words in brackets, and profile counts.
    pub(super) fn options(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        loop {
            let start = self.r.c.offset;
            if draft.state.name().property_slot("tail_types").is_some() && self.r.c.eat_all(["[", "tail_elems"]) {
                draft.tail_types.push(self.r.sil_type()?);
                self.r.c.expect("*")?;
                draft.operands.push(self.operand()?);
                self.r.c.expect("]")?;
            } else if self.r.indices(&mut draft.state)? {
            } else if self.r.c.peek() == b'[' {
                let word = self.r.c.enclosed("[]")?;
                draft.options.extend(Some(word).filter(|word| !set_word(&mut draft.state, word)));
            } else if self.r.c.eat("!") {
                self.r.c.name("the name of a count").and_then(|_| self.r.c.enclosed("()"))?;
                draft.options.push(self.r.c.since(start));
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn items(&mut self, draft: &mut Draft<'s>, mut items: &[&str]) -> Parsed<()> {
        while let Some(&item) = items.split_off_first() {
            // A formal type may start with a bracket, but never an instruction's first one.
            if !item.starts_with('~') || draft.operands.is_empty() {
                self.options(draft)?;
            }
            if item != "{" {
                self.item(draft, item)?;
                continue;
            }
            let (group, rest) = items.split_at(items.iter().position(|&it| it == "}").expect("a group is closed"));
            let (signs, mut ahead) = (group.iter().take_while(|it| is_literal(it)).count(), self.r.c);
            let is_there = ahead.eat_all(group[..signs].iter().copied())
                && match group.get(signs).map(|next| next.as_bytes()[0]) {
                    Some(b'%') => ahead.peek() == b'%' || ahead.is_at("undef"),
                    Some(b'"') => ahead.peek() == b'"',
                    _ => true,
                };
            is_there.then(|| self.items(draft, group)).transpose()?;
            items = &rest[1..];
        }
        Ok(())
    }

    fn item(&mut self, draft: &mut Draft<'s>, item: &str) -> Parsed<()> {
        let (sigil, name) = item.split_at(1);
        let value: Attribute = match sigil {
            _ if is_literal(item) => return self.r.c.expect(item),
            "%" => return self.operands(draft, name),
            "&" => return self.rule(draft, name.trim_end_matches('%')),
            "^" => return self.successor().map(|block| _ = draft.state.add_successors([block])),
            "<" => return self.substitutions(draft),
            "!" => {
                self.r.c.eat("@");
                if !set_word(&mut draft.state, self.r.c.word()) {
                    return Err(self.r.c.expected("a keyword of this instruction"));
                }
                self.r.c.token();
                return Ok(());
            }
            "$" | "~" => {
                let ty = match sigil {
                    "$" if name != "lookup_type" && name != "pack_type" => self.r.sil_type()?,
                    _ => Ok(self.r.c.eat("$")).and_then(|_| self.r.ty(Mode::Formal))?,
                };
                if name.is_empty() || draft.written.is_none() || name == "target_type" {
                    draft.written = Some((ty, name.is_empty()));
                }
                ty.into()
            }
            "#" if name.starts_with('#') => {
                draft.state.set_property(&name[1..], self.r.member_name()?);
                let is_end = |c: &super::Cursor<'_>| c.peek() == b',' || { *c }.eat_all([":", "$"]);
                let is_method = draft.state.name().property_slot("formal_type").is_some();
                if is_method && !is_end(&self.r.c) && self.r.c.eat(":") {
                    draft.state.set_property("formal_type", self.r.c.text_until(is_end)?);
                }
                return Ok(());
            }
            "#" => self.member()?.into(),
            "@" => SymbolRef::new(self.r.c.symbol()?).into(),
            "\"" => self.r.c.string()?.as_str().into(),
            _ => self.r.c.integer::<i64>()?.into(),
        };
        if !name.is_empty() {
            draft.state.set_property(name, value);
        }
        Ok(())
    }

    /// Reads `#Type.name` or `#Type.name!enumelt`, and returns the name.
    pub(super) fn member(&mut self) -> Parsed<&'s str> {
        let whole = self.r.member_name()?;
        let path = whole.split_once('!').map_or(whole, |(path, _)| path);
        Ok(path.rsplit('.').next().unwrap_or(path).trim_matches(['`', '"']))
    }

    pub(super) fn substitutions(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if self.r.c.peek() == b'<' {
            let (start, types) = (self.r.c.offset, self.r.arguments(Mode::Sugared)?);
            draft.state.set_property("substitutions", self.array(start, types)?);
        }
        Ok(())
    }

    pub(super) fn array(
        &self,
        start: usize,
        items: impl IntoIterator<Item = impl Into<Attribute>>,
    ) -> Parsed<Attribute> {
        self.r.c.made(start, Attribute::try_new(isogloss_ir::attributes::Array::from_iter(items)))
    }

    /// Reads what `%` and then `shape` stand for in a template.
    fn operands(&mut self, draft: &mut Draft<'s>, shape: &str) -> Parsed<()> {
        let (is_list, mut count) = (shape.ends_with(','), 0);
        while !is_list || self.is_at_value() {
            let mention = self.mention()?;
            let may_have_type = !shape.starts_with('_') && (shape != ":" || self.is_at_type_of_operand());
            let operand = if may_have_type { self.maybe_typed(mention) } else { self.untyped(mention) }?;
            draft.operands.push(operand);
            count += 1;
            let mut ahead = self.r.c;
            if !is_list || !ahead.eat(",") {
                break;
            }
            let starts_tail =
                draft.state.name() == ops::StaticObject::op_name() && ahead.eat_all(["[", "tail_elems", "]"]);
            if starts_tail {
                draft.state.set_property("field_count", count as i64);
            }
            if ahead.peek() == b'%' || ahead.is_at("undef") {
                self.r.c = ahead;
            }
        }
        Ok(())
    }

    /// Whether the `: $T` that is next belongs to the operand before it, in an instruction that has a `:` of its own
    /// later. It does if a `:` or a case follows.
    fn is_at_type_of_operand(&self) -> bool {
        let mut ahead = self.r.c;
        if !ahead.eat(":") || ahead.text_until(|c| matches!(c.peek(), b':' | b',')).is_err() {
            return false;
        }
        ahead.peek() == b':' || ahead.eat_all([",", "case"]) || ahead.eat_all([",", "default"])
    }

    fn branch(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        let target = ["^", "{", "(", "%,", ")", "}"];
        if draft.state.name() == Br::op_name() {
            return self.target(draft, &target);
        }
        draft.operands.push(self.operand()?);
        self.r.c.expect(",").and_then(|()| self.target(draft, &target))?;
        let middle = draft.operands.len();
        self.r.c.expect(",").and_then(|()| self.target(draft, &target))?;
        draft.state.set_operand_sizes(&[1, middle - 1, draft.operands.len() - middle]);
        Ok(())
    }

    fn target(&mut self, draft: &mut Draft<'s>, items: &[&str]) -> Parsed<()> {
        self.items(draft, items)?;
        self.r.c.eat_all(["(", ")"]);
        Ok(())
    }

    /// Reads an instruction that is not known. Each value and block that it names is an operand or successor.
    fn unmodelled(&mut self, draft: &mut Draft<'s>, may_end_block: bool) -> Parsed<()> {
        let (start, mut targets) = (self.r.c.offset, Vec::new());
        let is_trailer = |c: super::Cursor<'_>| ["loc", "scope"].iter().any(|word| { c }.eat_all([",", word]));
        while !self.r.c.is_at_line_end() && !is_trailer(self.r.c) {
            let mut ahead = self.r.c;
            let is_block = |word: &str| word.strip_prefix("bb").is_some_and(|it| it.parse::<u32>().is_ok());
            if self.r.c.peek() == b'%' && ahead.eat("%") && !ahead.word().is_empty() && ahead.peek() != b'$' {
                ahead.token();
                let operand = match ahead.eat_all([":", "$"]) {
                    true => self.operand()?,
                    false => self.mention().and_then(|mention| self.untyped(mention))?,
                };
                draft.operands.push(operand);
            } else if may_end_block && is_block(self.r.c.word()) {
                targets.push(self.successor()?);
            } else {
                self.r.c.token();
            }
        }
        let (text, here) = (self.r.c.since(start), self.r.c);
        self.r.c.line()?;
        self.r.c.skip_lines();
        let is_last = may_end_block && (!targets.is_empty() || self.r.c.peek() == b'}' || self.is_at_label());
        self.r.c = here;
        draft.state = OpState::new(if is_last { UnmodelledTerminator::op_name() } else { Unmodelled::op_name() });
        draft.state.add_successors(targets).set_property("text", text);
        Ok(())
    }
}
