//! Instructions, apart from [phis](super::phi) and [calls](super::call).
//!
//! Each rule reads what follows an opcode into an [`OpState`]. LLVM IR leaves out the type of most results, so the rule
//! also derives that from the operands. A branch gets its successors here, and the operands for them later, from the phis.

use isogloss_ir::attributes::{Array, DenseArray, DenseElements};
use isogloss_ir::define::Enumeration;
use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{Attribute, BlockId, Diagnostic, OpDef, OpState, Parsed, Scanner, Type};

use super::body::BodyReader;
use super::lexer::Kind;
use super::{Reader, set_flag};
use crate::attributes::{
    AtomicOp, Expression, FCmpPredicate, ICmpPredicate, Ordering, Poison, TypedValue, Undef, Zero,
};
use crate::ops::{self, GetElementPtr};
use crate::spelling::{Form, regular_instruction};
use crate::types::{ArrayType, TokenType, lanes, pointer, scalar, shaped_like, void};

impl BodyReader<'_, '_> {
    /// Reads an instruction from its opcode up to its attachments.
    pub(super) fn instruction(&mut self) -> Parsed<OpState> {
        let opcode = self.reader.word();
        if let Some((name, form)) = regular_instruction(opcode) {
            self.reader.bump();
            let mut state = self.reader.state_at(name, self.start);
            self.regular(&mut state, form)?;
            return Ok(state);
        }
        type Rule<'b, 's> = fn(&mut BodyReader<'b, 's>, &mut OpState) -> Parsed<()>;
        let (name, rule): (_, Rule<'_, '_>) = match opcode {
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => return self.call(),
            "br" if self.reader.peek().is_word("label") => (ops::Br::op_name(), Self::successor),
            "br" => (ops::CondBr::op_name(), Self::conditional_branch),
            "ret" => (ops::Return::op_name(), Self::ret),
            "switch" => (ops::Switch::op_name(), Self::switch),
            "indirectbr" => (ops::IndirectBr::op_name(), Self::indirect_branch),
            "unreachable" => (ops::Unreachable::op_name(), |_, _| Ok(())),
            "resume" => (ops::Resume::op_name(), Self::resume),
            "alloca" => (ops::Alloca::op_name(), Self::alloca),
            "load" => (ops::Load::op_name(), Self::load),
            "store" => (ops::Store::op_name(), Self::store),
            "cmpxchg" => (ops::CmpXchg::op_name(), Self::cmpxchg),
            "atomicrmw" => (ops::AtomicRmw::op_name(), Self::atomicrmw),
            "fence" => (ops::Fence::op_name(), Self::scope_and_ordering),
            "getelementptr" => (GetElementPtr::op_name(), Self::getelementptr),
            "va_arg" => (ops::VaArg::op_name(), Self::va_arg),
            "icmp" => (ops::ICmp::op_name(), Self::icmp),
            "fcmp" => (ops::FCmp::op_name(), Self::fcmp),
            "extractelement" => (ops::ExtractElement::op_name(), Self::extractelement),
            "shufflevector" => (ops::ShuffleVector::op_name(), Self::shufflevector),
            "extractvalue" => (ops::ExtractValue::op_name(), Self::extractvalue),
            "insertvalue" => (ops::InsertValue::op_name(), Self::insertvalue),
            "landingpad" => (ops::LandingPad::op_name(), Self::landingpad),
            "catchswitch" => (ops::CatchSwitch::op_name(), Self::catchswitch),
            "catchpad" => (ops::CatchPad::op_name(), Self::funclet_pad),
            "cleanuppad" => (ops::CleanupPad::op_name(), Self::funclet_pad),
            "catchret" => (ops::CatchRet::op_name(), Self::catchret),
            "cleanupret" => (ops::CleanupRet::op_name(), Self::cleanupret),
            // These can only follow a complete block.
            _ if self.reader.is_at(b'}') || self.reader.token.kind == Kind::Label || opcode == "uselistorder" => {
                return Err(self.reader.expected("a terminator"));
            }
            _ => return Err(self.reader.expected("an instruction")),
        };
        self.reader.bump();
        let mut state = self.reader.state_at(name, self.start);
        rule(self, &mut state)?;
        Ok(state)
    }

    /// The error for operands from whose types no result type follows.
    fn operands_do_not_fit(&self, what: &str) -> Diagnostic {
        self.reader.error_at(self.start, format_args!("the types of the operands do not fit {what}"))
    }

    /// Reads an operand with its type, after a comma unless it is the first, and returns the type.
    fn operand(&mut self, state: &mut OpState) -> Parsed<Type> {
        if state.operand_count() > 0 {
            self.reader.expect(b',')?;
        }
        let (ty, value) = self.typed_value()?;
        state.add_operand(value);
        Ok(ty)
    }

    /// Reads two operands of one type, as in `i8 %a, %b`, and returns the type.
    fn operand_pair(&mut self, state: &mut OpState) -> Parsed<Type> {
        let ty = self.operand(state)?;
        self.reader.expect(b',')?;
        state.add_operand(self.value(ty)?);
        Ok(ty)
    }

    fn regular(&mut self, state: &mut OpState, form: Form) -> Parsed<()> {
        self.reader.flags(state);
        let result = match form {
            Form::Binary => self.operand_pair(state)?,
            Form::Cast => {
                self.operand(state)?;
                self.reader.expect_word("to")?;
                self.reader.ty()?
            }
            Form::TypedOperands { count, result_like } => {
                let mut types = Vec::with_capacity(count);
                for _ in 0..count {
                    types.push(self.operand(state)?);
                }
                types[result_like]
            }
        };
        state.add_result(result);
        Ok(())
    }

    fn icmp(&mut self, state: &mut OpState) -> Parsed<()> {
        self.reader.flags(state);
        let predicate = self.reader.expect_keyword("a predicate of integers", ICmpPredicate::from_keyword)?;
        self.comparison(state, predicate.into())
    }

    fn fcmp(&mut self, state: &mut OpState) -> Parsed<()> {
        self.reader.flags(state);
        let predicate = self.reader.expect_keyword("a predicate of floats", FCmpPredicate::from_llvm_word)?;
        self.comparison(state, predicate.into())
    }

    fn comparison(&mut self, state: &mut OpState, predicate: Attribute) -> Parsed<()> {
        state.set_property("predicate", predicate);
        let compared = self.operand_pair(state)?;
        state.add_results(shaped_like(compared, Type::i1()));
        Ok(())
    }
}

// Branches and returns.
impl BodyReader<'_, '_> {
    /// Reads `label %name`, and adds that block as a successor.
    pub(super) fn successor(&mut self, state: &mut OpState) -> Parsed<()> {
        state.add_successors([self.label()?]);
        Ok(())
    }

    /// Reads `[label %a, label %b]`.
    pub(super) fn label_list(&mut self) -> Parsed<Vec<BlockId>> {
        let mut blocks = Vec::new();
        self.reader.expect(b'[')?;
        while self.reader.has_next_item(b']', blocks.is_empty())? {
            blocks.push(self.label()?);
        }
        Ok(blocks)
    }

    fn ret(&mut self, state: &mut OpState) -> Parsed<()> {
        let ty = self.reader.ty()?;
        if ty != void() {
            state.add_operand(self.value(ty)?);
        }
        Ok(())
    }

    fn conditional_branch(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        // The groups of operands are the condition, and the arguments for each of the two successors.
        state.set_operand_sizes(&[1, 0, 0]);
        self.reader.expect(b',')?;
        self.successor(state)?;
        self.reader.expect(b',')?;
        self.successor(state)
    }

    fn switch(&mut self, state: &mut OpState) -> Parsed<()> {
        let ty = self.operand(state)?;
        self.reader.expect(b',')?;
        self.successor(state)?;
        self.reader.expect(b'[')?;
        let mut case_values = Vec::new();
        while !self.reader.eat(b']') {
            let start = self.reader.token.start;
            let case = self.reader.typed_constant()?;
            if case.ty() != ty || case.value().as_integer().is_none() {
                let message = format_args!("a case of this switch must be a number of type '{ty}'");
                return Err(self.reader.error_at(start, message));
            }
            // Each case is stored at its full width, however short its text is.
            self.reader.charge(start, ty.integer_width().unwrap_or(0) as usize / 8)?;
            case_values.push(case.value().clone());
            self.reader.expect(b',')?;
            self.successor(state)?;
        }

        // The groups of operands are the value, the arguments for the default, and those for all cases.
        state.set_operand_sizes(&[1, 0, 0]);
        set_empty_argument_lists(state, "case_operand_segments", case_values.len());
        if !case_values.is_empty() {
            let vector = Type::try_new(VectorType::new([case_values.len() as u64], ty));
            let dense = DenseElements::new(self.reader.made(self.start, vector)?, case_values);
            state.set_property("case_values", Attribute::new(self.reader.made(self.start, dense)?));
        }
        Ok(())
    }

    fn indirect_branch(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        self.reader.expect(b',')?;
        add_successor_list(state, "indbr_operand_segments", self.label_list()?);
        Ok(())
    }
}

// Memory.
impl BodyReader<'_, '_> {
    fn alloca(&mut self, state: &mut OpState) -> Parsed<()> {
        set_flag(state, "inalloca", self.reader.eat_word("inalloca"));
        set_flag(state, "swifterror", self.reader.eat_word("swifterror"));
        state.set_property("elem_type", self.reader.ty()?);
        let mut count = None;
        let mut space = None;
        while self.reader.eat_operand_comma() {
            if self.reader.token.is_word("addrspace") {
                space = self.reader.address_space()?;
            } else if self.reader.eat_word("align") {
                state.set_property("alignment", self.reader.integer::<i64>()?);
            } else if count.is_none() {
                let (_, value) = self.typed_value()?;
                count = Some(value);
            } else {
                return Err(self.reader.expected("`align` or `addrspace`"));
            }
        }
        // The op always has a count, which LLVM IR leaves out if it is `i32 1`.
        state.add_operand(count.unwrap_or_else(|| self.use_constant(Type::i32(), 1.into())));
        state.add_result(pointer(space.unwrap_or(0)));
        Ok(())
    }

    /// Reads `syncscope("name")` if it is next.
    fn sync_scope(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.reader.eat_word("syncscope") {
            state.set_property("syncscope", self.reader.parenthesized(Reader::string)?);
        }
        Ok(())
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        // `not_atomic` is a keyword of MLIR only.
        let lookup = |word: &str| Ordering::from_keyword(word).filter(|&ordering| ordering != Ordering::NotAtomic);
        self.reader.expect_keyword("an ordering", lookup)
    }

    fn scope_and_ordering(&mut self, state: &mut OpState) -> Parsed<()> {
        self.sync_scope(state)?;
        state.set_property("ordering", self.ordering()?);
        Ok(())
    }

    /// Reads `, align 8` if it is next.
    fn alignment(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.reader.eat_operand_comma() {
            self.reader.expect_word("align")?;
            state.set_property("alignment", self.reader.integer::<i64>()?);
        }
        Ok(())
    }

    fn load(&mut self, state: &mut OpState) -> Parsed<()> {
        let is_atomic = self.reader.eat_word("atomic");
        set_flag(state, "volatile_", self.reader.eat_word("volatile"));
        set_flag(state, "elementwise", self.reader.eat_word("elementwise"));
        state.add_result(self.reader.ty()?);
        self.reader.expect(b',')?;
        self.operand(state)?;
        if is_atomic {
            self.scope_and_ordering(state)?;
        }
        self.alignment(state)
    }

    fn store(&mut self, state: &mut OpState) -> Parsed<()> {
        let is_atomic = self.reader.eat_word("atomic");
        set_flag(state, "volatile_", self.reader.eat_word("volatile"));
        let _value = self.operand(state)?;
        let _address = self.operand(state)?;
        if is_atomic {
            self.scope_and_ordering(state)?;
        }
        self.alignment(state)
    }

    fn cmpxchg(&mut self, state: &mut OpState) -> Parsed<()> {
        set_flag(state, "weak", self.reader.eat_word("weak"));
        set_flag(state, "volatile_", self.reader.eat_word("volatile"));
        let _address = self.operand(state)?;
        let _expected = self.operand(state)?;
        let value = self.operand(state)?;
        state.add_result(ops::exchanged_type(value).ok_or_else(|| self.operands_do_not_fit("an exchange"))?);
        self.sync_scope(state)?;
        state.set_property("success_ordering", self.ordering()?);
        state.set_property("failure_ordering", self.ordering()?);
        self.alignment(state)
    }

    fn atomicrmw(&mut self, state: &mut OpState) -> Parsed<()> {
        set_flag(state, "volatile_", self.reader.eat_word("volatile"));
        set_flag(state, "elementwise", self.reader.eat_word("elementwise"));
        state.set_property("bin_op", self.reader.expect_keyword("an atomic operation", AtomicOp::from_llvm_word)?);
        let _address = self.operand(state)?;
        let value = self.operand(state)?;
        state.add_result(value);
        self.scope_and_ordering(state)?;
        self.alignment(state)
    }

    fn va_arg(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        self.reader.expect(b',')?;
        state.add_result(self.reader.ty()?);
        Ok(())
    }

    fn getelementptr(&mut self, state: &mut OpState) -> Parsed<()> {
        self.reader.flags(state);
        state.set_property("elem_type", self.reader.ty()?);
        self.reader.expect(b',')?;
        let mut result = self.operand(state)?;
        let mut raw_indices = Vec::new();
        while self.reader.eat_operand_comma() {
            // An `i32` literal is stored in the op. Any other index is an operand, so that it keeps its type.
            let ty = self.reader.ty()?;
            let literal =
                |word: &str| word.parse().ok().filter(|&index| ty == Type::i32() && index != GetElementPtr::DYNAMIC);
            if let Some(index) = self.reader.eat_keyword(literal) {
                raw_indices.push(index);
                continue;
            }
            raw_indices.push(GetElementPtr::DYNAMIC);
            state.add_operand(self.value(ty)?);
            // A vector of indices makes the result a vector of pointers.
            result = ops::address_type(result, [result, ty]).ok_or_else(|| self.operands_do_not_fit("an address"))?;
        }
        state.add_result(result);
        state.set_property("rawConstantIndices", raw_indices.into_iter().collect::<DenseArray>());
        Ok(())
    }
}

// Vectors and aggregates.
impl BodyReader<'_, '_> {
    fn extractelement(&mut self, state: &mut OpState) -> Parsed<()> {
        let vector = self.operand(state)?;
        let _position = self.operand(state)?;
        state.add_result(scalar(vector));
        Ok(())
    }

    fn shufflevector(&mut self, state: &mut OpState) -> Parsed<()> {
        let first = self.operand(state)?;
        let _second = self.operand(state)?;
        self.reader.expect(b',')?;
        let mask = self.reader.typed_constant()?;
        let mask_lanes = lanes(mask.ty());
        if scalar(mask.ty()) == Type::i32()
            && let Some(count) = mask_lanes.and_then(Dimension::size)
            && let Some(result) = ops::shuffled_type(first, count)
            // The mask must be scalable if, and only if, the operands are.
            && lanes(result) == mask_lanes
        {
            state.add_result(result).set_property("mask", self.shuffle_mask(&mask, count)?);
            return Ok(());
        }
        Err(self.operands_do_not_fit("a shuffle"))
    }

    /// The `count` lanes of `mask` as numbers, with -1 for poison.
    fn shuffle_mask(&self, mask: &TypedValue, count: u64) -> Parsed<DenseArray> {
        let lane_number = |lane: &Attribute| match lane.as_i64() {
            Some(number @ 0..) => Ok(number as i32),
            _ if lane.is::<Zero>() => Ok(0),
            _ if lane.is::<Undef>() || lane.is::<Poison>() => Ok(-1),
            _ => Err(self.reader.error_at(self.start, "each lane of a mask must be a number from 0 on, or `poison`")),
        };
        if let Some(lanes) = mask.value().get::<Array>() {
            return lanes.iter().map(lane_number).collect();
        }
        // All lanes are the same: the mask is `splat (i32 7)`, or one word such as `zeroinitializer`.
        let splat = mask.value().get::<Expression>().filter(|expression| expression.opcode().as_str() == "splat");
        let lane = splat.and_then(|splat| splat.operands().next()).unwrap_or(mask);
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.reader.charge(self.start, count.saturating_mul(size_of::<i32>()))?;
        Ok(std::iter::repeat_n(lane_number(lane.value())?, count).collect())
    }

    fn extractvalue(&mut self, state: &mut OpState) -> Parsed<()> {
        let container = self.operand(state)?;
        let member = self.member_position(state, container)?;
        state.add_result(member);
        Ok(())
    }

    fn insertvalue(&mut self, state: &mut OpState) -> Parsed<()> {
        let container = self.operand(state)?;
        let _inserted = self.operand(state)?;
        self.member_position(state, container)?;
        state.add_result(container);
        Ok(())
    }

    /// Reads `, 1, 0`, and returns the type of the member of `container` at that position.
    fn member_position(&mut self, state: &mut OpState, container: Type) -> Parsed<Type> {
        self.reader.expect(b',')?;
        let mut indices = vec![i64::from(self.reader.integer::<u32>()?)];
        while self.reader.eat_operand_comma() {
            indices.push(self.reader.integer::<u32>()?.into());
        }
        let position: DenseArray = indices.into_iter().collect();
        let Some(member) = ops::member_type(container, &position) else {
            return Err(self.reader.error_at(self.start, format_args!("'{container}' has no member at this position")));
        };
        state.set_property("position", position);
        Ok(member)
    }
}

// Exception handling.
impl BodyReader<'_, '_> {
    fn landingpad(&mut self, state: &mut OpState) -> Parsed<()> {
        state.add_result(self.reader.ty()?);
        set_flag(state, "cleanup", self.reader.eat_word("cleanup"));
        while matches!(self.reader.word(), "catch" | "filter") {
            let keyword = self.reader.bump();
            let (ty, clause) = self.typed_value()?;
            // The op does not store the keyword, so it must follow from the type.
            if keyword.is_word("filter") != ty.is::<ArrayType>() {
                return Err(self.reader.error_at(keyword.start, "a `filter` takes an array, and a `catch` does not"));
            }
            state.add_operand(clause);
        }
        Ok(())
    }

    fn resume(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        Ok(())
    }

    /// Reads `keyword` and an operand of the type `token`, which is not spelled: `within none` or `from %pad`.
    fn pad_operand(&mut self, state: &mut OpState, keyword: &str) -> Parsed<()> {
        self.reader.expect_word(keyword)?;
        state.add_operand(self.value(Type::new(TokenType))?);
        Ok(())
    }

    /// Reads `unwind label %name`, or `unwind to caller`, for which it returns `None`.
    fn unwind_target(&mut self) -> Parsed<Option<BlockId>> {
        self.reader.expect_word("unwind")?;
        if self.reader.eat_word("to") {
            self.reader.expect_word("caller")?;
            return Ok(None);
        }
        self.label().map(Some)
    }

    fn catchswitch(&mut self, state: &mut OpState) -> Parsed<()> {
        self.pad_operand(state, "within")?;
        let mut targets = self.label_list()?;
        let unwind_target = self.unwind_target()?;
        targets.extend(unwind_target);
        state.add_result(Type::new(TokenType));
        set_flag(state, "has_unwind", unwind_target.is_some());
        add_successor_list(state, "target_segments", targets);
        Ok(())
    }

    /// Reads the rest of a `catchpad` or a `cleanuppad`.
    fn funclet_pad(&mut self, state: &mut OpState) -> Parsed<()> {
        state.add_result(Type::new(TokenType));
        self.pad_operand(state, "within")?;
        self.reader.expect(b'[')?;
        let mut is_first = true;
        while self.reader.has_next_item(b']', is_first)? {
            let (_, argument) = self.typed_value()?;
            state.add_operand(argument);
            is_first = false;
        }
        Ok(())
    }

    fn catchret(&mut self, state: &mut OpState) -> Parsed<()> {
        self.pad_operand(state, "from")?;
        self.reader.expect_word("to")?;
        self.successor(state)
    }

    fn cleanupret(&mut self, state: &mut OpState) -> Parsed<()> {
        self.pad_operand(state, "from")?;
        add_successor_list(state, "target_segments", Vec::from_iter(self.unwind_target()?));
        Ok(())
    }
}

/// Says in `sizes_property` that each of `count` successors is passed nothing. That holds until the phis are known.
fn set_empty_argument_lists(state: &mut OpState, sizes_property: &str, count: usize) {
    state.set_property(sizes_property, std::iter::repeat_n(0i32, count).collect::<DenseArray>());
}

/// Adds `targets` to an op with any number of successors, which keeps their numbers of arguments in `sizes_property`.
pub(super) fn add_successor_list(state: &mut OpState, sizes_property: &str, targets: Vec<BlockId>) {
    set_empty_argument_lists(state, sizes_property, targets.len());
    state.add_successors(targets);
}
