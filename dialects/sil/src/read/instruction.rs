//! Reads one instruction: `%result = opcode operands, loc "file":1:2, scope 3`.
//!
//! What follows the opcode is read by the instruction's [template](super::template), into a [`Draft`]. The types of the
//! [results](super::results) are then worked out from that. An unknown instruction is kept as text.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{
    Attribute, Diagnostic, InsertPoint, OpDef, OpName, OpState, Parsed, Scanner, Type, ValueId, counted,
};

use super::Cursor;
use super::body::Body;
use super::module::store_options;
use super::results::ResultTypes;
use super::template::{Item, OperandType, Template, template_of};
use crate::attributes::{FORWARDING, Ownership, SCOPE};
use crate::ops::syntax::set_word;
use crate::ops::{self, Br, CondBr, Unmodelled, UnmodelledTerminator};
use crate::types;

/// An instruction, as far as it has been read.
pub(super) struct Draft<'s> {
    pub(super) state: OpState,
    pub(super) operands: Vec<ValueId>,
    /// The type in the text from which that of the result follows.
    pub(super) written: Option<WrittenType>,
    /// The options for which the op has no property.
    pub(super) options: Vec<&'s str>,
    /// The type in each `[tail_elems $T * %count]`.
    pub(super) tail_types: Vec<Type>,
}

#[derive(Clone, Copy)]
pub(super) struct WrittenType {
    pub(super) ty: Type,
    /// Whether it is written as the result's own type. If not, it is the formal type in a property.
    pub(super) is_lowered: bool,
}

impl Draft<'_> {
    fn new(name: OpName) -> Self {
        Self {
            state: OpState::new(name),
            operands: Vec::new(),
            written: None,
            options: Vec::new(),
            tail_types: Vec::new(),
        }
    }

    pub(super) fn has_property(&self, name: &str) -> bool {
        self.state.name().property_slot(name).is_some()
    }

    pub(super) fn set(&mut self, property: &str, value: impl Into<Attribute>) {
        self.state.set_property(property, value.into());
    }

    /// Records a type that the text gives for `property`, or for the result if `property` is empty.
    pub(super) fn add_type(&mut self, property: &str, ty: Type) {
        if property.is_empty() {
            self.written = Some(WrittenType { ty, is_lowered: true });
            return;
        }
        // Where the result has no type of its own, it has the target type of a cast, or else the first type.
        if self.written.is_none() || property == "target_type" {
            self.written = Some(WrittenType { ty, is_lowered: false });
        }
        self.set(property, ty);
    }
}

/// The name of a result in the text.
struct ResultName<'s> {
    start: usize,
    name: &'s str,
}

/// Whether `%name` is next, in an instruction whose syntax is not known. A `%` may also be an operator in a name.
fn is_at_named_value(mut ahead: Cursor<'_>) -> bool {
    ahead.eat("%") && !ahead.word().is_empty() && ahead.peek() != b'$'
}

fn is_block_name(word: &str) -> bool {
    word.strip_prefix("bb").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl<'s> Body<'_, 's> {
    /// Reads an instruction, and adds it to the current block.
    pub(super) fn instruction(&mut self) -> Parsed<()> {
        let start = self.reader.cursor.offset;
        let mut names = self.result_names()?;
        let at_opcode = self.reader.cursor;
        let opcode = self.reader.cursor.name("an instruction")?;
        let (mut draft, results) = if let Some(template) = self.template_for(opcode) {
            let mut draft = Draft::new((template.spec.name)());
            self.items(&mut draft, &template.items)?;
            let results = self.results(&draft, template.spec.result_rule, names.len(), start)?;
            (draft, results)
        } else if opcode == "br" {
            (self.branch()?, ResultTypes::NONE)
        } else if opcode == "cond_br" {
            (self.conditional_branch()?, ResultTypes::NONE)
        } else {
            self.reader.cursor = at_opcode;
            let draft = self.unmodelled(names.is_empty())?;
            let message =
                format_args!("the instruction `{opcode}` is not modelled, so it is kept as text and not checked");
            self.warnings.push(Diagnostic::warning(self.reader.cursor.location_at(start), message));
            (draft, ResultTypes { types: vec![types::unknown(); names.len()], are_exact: false })
        };

        // The results may be left unnamed, but only all together.
        let named = names.len();
        if named != 0 && named != results.types.len() {
            let has = counted(results.types.len(), "result");
            return Err(self.reader.cursor.error_at(start, format_args!("`{opcode}` has {has} here, not {named}")));
        }
        if opcode == "begin_apply" && named >= 2 && ops::has_frame(self.ir.value(draft.operands[0]).ty()) {
            // Swift prints the token before the frame, and the op has it after.
            names.swap(named - 2, named - 1);
        }
        self.trailer(&mut draft, start)?;
        self.insert(draft, results, &names, start)
    }

    /// Reads `%a =` or `(%a, %b) =`, if that is next.
    fn result_names(&mut self) -> Parsed<Vec<ResultName<'s>>> {
        let mut names = Vec::new();
        if !matches!(self.reader.cursor.peek(), b'%' | b'(') {
            return Ok(names);
        }
        let is_list = self.reader.cursor.eat("(");
        while self.reader.cursor.peek() == b'%' && (is_list || names.is_empty()) {
            names.push(ResultName { start: self.reader.cursor.offset, name: self.value_name()? });
            self.reader.cursor.eat(",");
        }
        if is_list {
            self.reader.cursor.expect(")")?;
        }
        self.reader.cursor.expect("=")?;
        Ok(names)
    }

    /// The template for the `opcode` that was just read. Two of Swift's instructions have a second form, each of which
    /// is an op of its own here.
    fn template_for(&self, opcode: &str) -> Option<&'static Template> {
        template_of(match opcode {
            "debug_value" if self.is_after_options("(") => "debug_value_list",
            "checked_cast_addr_br" if self.is_after_options("test_only") => "checked_cast_addr_test",
            _ => opcode,
        })
    }

    /// Whether `token` is next, apart from options in brackets.
    fn is_after_options(&self, token: &str) -> bool {
        let mut ahead = self.reader.cursor;
        while ahead.peek() == b'[' && ahead.enclosed("[]").is_ok() {}
        ahead.is_at(token)
    }

    /// Makes the op, binds the names of its results, and records what inference has to revisit.
    fn insert(&mut self, draft: Draft<'s>, results: ResultTypes, names: &[ResultName<'s>], start: usize) -> Parsed<()> {
        let Draft { mut state, operands, options, .. } = draft;
        let uses_guess = operands.iter().any(|operand| self.guesses.values.contains(operand));
        state.set_location(self.reader.cursor.location_at(start)).add_operands(operands).add_results(results.types);
        store_options(&mut state, &options);
        let op = self.ir.create_op(InsertPoint::End(self.block), state);
        if uses_guess {
            self.guesses.users.push(op);
        }
        if !results.are_exact {
            self.guesses.values.extend(self.ir.op(op).results().ids());
        }
        for (position, result) in names.iter().enumerate() {
            self.define(result.start, result.name, self.ir.op(op).result(position).id())?;
        }
        Ok(())
    }

    /// Reads what can end any instruction: options, the forwarded ownership, a source location and a scope.
    fn trailer(&mut self, draft: &mut Draft<'s>, start: usize) -> Parsed<()> {
        self.options(draft)?;
        // Swift prints this twice for some casts.
        while self.reader.cursor.eat_all([",", "forwarding", ":", "@"]) {
            let ownership = Ownership::from_keyword(self.reader.cursor.word())
                .ok_or_else(|| self.reader.cursor.expected("an ownership"))?;
            self.reader.cursor.token();
            draft.state.set_attribute(FORWARDING, ownership);
        }
        if self.reader.cursor.eat_all([",", "loc"]) {
            self.reader.source_location(&mut draft.state)?;
        }
        if self.reader.cursor.eat_all([",", "scope"]) {
            draft.state.set_attribute(SCOPE, self.reader.scope_number(start)?);
        }
        self.reader.cursor.end_line()
    }

    /// Reads any options in brackets, and profile counts such as `!true_count(7)`.
    pub(super) fn options(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        loop {
            let start = self.reader.cursor.offset;
            if self.reader.cursor.peek() == b'[' {
                self.bracketed_option(draft)?;
            } else if self.reader.cursor.eat("!") {
                self.reader.cursor.name("the name of a count")?;
                self.reader.cursor.enclosed("()")?;
                draft.options.push(self.reader.cursor.since(start));
            } else {
                return Ok(());
            }
        }
    }

    fn bracketed_option(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if draft.has_property("tail_types") && self.reader.cursor.eat_all(["[", "tail_elems"]) {
            draft.tail_types.push(self.reader.sil_type()?);
            self.reader.cursor.expect("*")?;
            draft.operands.push(self.operand()?);
            self.reader.cursor.expect("]")?;
        } else if !self.reader.indices(&mut draft.state)? {
            let word = self.reader.cursor.enclosed("[]")?;
            if !set_word(&mut draft.state, word) {
                draft.options.push(word);
            }
        }
        Ok(())
    }

    /// Reads what follows `br`.
    fn branch(&mut self) -> Parsed<Draft<'s>> {
        let mut draft = Draft::new(Br::op_name());
        self.branch_target(&mut draft)?;
        Ok(draft)
    }

    /// Reads what follows `cond_br`.
    fn conditional_branch(&mut self) -> Parsed<Draft<'s>> {
        let mut draft = Draft::new(CondBr::op_name());
        draft.operands.push(self.operand()?);
        self.reader.cursor.expect(",")?;
        let then_count = self.branch_target(&mut draft)?;
        self.reader.cursor.expect(",")?;
        let else_count = self.branch_target(&mut draft)?;
        draft.state.set_operand_sizes(&[1, then_count, else_count]);
        Ok(draft)
    }

    /// Reads `bb1` or `bb1(%a, %b)`, and returns the number of arguments.
    fn branch_target(&mut self, draft: &mut Draft<'s>) -> Parsed<usize> {
        let earlier_operands = draft.operands.len();
        self.items(draft, &[Item::Successor])?;
        self.options(draft)?;
        let mut ahead = self.reader.cursor;
        if ahead.eat("(") && ahead.is_at_value() {
            self.parenthesized_operands(draft)?;
        }
        self.reader.cursor.eat_all(["(", ")"]);
        Ok(draft.operands.len() - earlier_operands)
    }

    /// Reads `(%a : $A, %b)`.
    pub(super) fn parenthesized_operands(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        self.items(draft, &[Item::Literal("("), Item::Operands(OperandType::Optional), Item::Literal(")")])
    }

    /// Reads an unknown instruction, from its opcode up to its trailer.
    ///
    /// Each value that it names becomes an operand, and each block a successor, so that uses and control flow stay
    /// visible to the verifier. Only an instruction without results `may_be_terminator`.
    fn unmodelled(&mut self, may_be_terminator: bool) -> Parsed<Draft<'s>> {
        let start = self.reader.cursor.offset;
        let mut operands = Vec::new();
        let mut successors = Vec::new();
        while !self.reader.cursor.is_at_line_end()
            && !self.reader.cursor.is_at_all([",", "loc"])
            && !self.reader.cursor.is_at_all([",", "scope"])
        {
            if is_at_named_value(self.reader.cursor) {
                let value = self.value_ref()?;
                let has_type = self.reader.cursor.is_at_all([":", "$"]);
                operands.push(if has_type {
                    self.resolve_with_optional_type(value)?
                } else {
                    self.resolve_untyped(value)?
                });
            } else if may_be_terminator && is_block_name(self.reader.cursor.word()) {
                successors.push(self.successor()?);
            } else {
                self.reader.cursor.token();
            }
        }
        let text = self.reader.cursor.since(start);

        // It is a terminator if it names a block, or if the next line shows that its own block ends with it.
        let at_trailer = self.reader.cursor;
        self.reader.cursor.line()?;
        self.reader.cursor.skip_lines();
        let ends_block = self.reader.cursor.peek() == b'}' || self.is_at_label();
        self.reader.cursor = at_trailer;
        let is_terminator = may_be_terminator && (ends_block || !successors.is_empty());

        let mut draft = Draft::new(if is_terminator { UnmodelledTerminator::op_name() } else { Unmodelled::op_name() });
        draft.operands = operands;
        draft.state.add_successors(successors).set_property("text", text);
        Ok(draft)
    }
}
