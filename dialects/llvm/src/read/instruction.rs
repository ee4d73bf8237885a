//! Instructions, apart from phis and calls.

use isogloss_ir::attributes::{Array, DenseArray, DenseElements};
use isogloss_ir::define::Enumeration;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, BlockId, Diagnostic, OpState, Parsed, Scanner, Type};

use super::body::Body;
use super::lexer::Kind;
use super::set_flag;
use crate::attributes::{AtomicOp, Expression, FCmpPredicate, ICmpPredicate, Ordering, Poison, Undef, Zero};
use crate::ops::{self, GetElementPtr};
use crate::spelling::{Form, plain_instruction};
use crate::types::{ArrayType, TokenType, lanes, pointer, scalar, shaped_like, void};

impl Body<'_, '_> {
    pub(super) fn instruction(&mut self) -> Parsed<OpState> {
        let opcode = self.r.word();
        if let Some((name, form)) = plain_instruction(opcode) {
            self.r.bump();
            let mut state = self.r.state_at(name, self.start);
            return self.plain(&mut state, form).map(|()| state);
        }
        type Rule<'b, 's> = fn(&mut Body<'b, 's>, &mut OpState) -> Parsed<()>;
        let (mut state, rule): (_, Rule<'_, '_>) = match opcode {
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => return self.call(),
            "br" if self.r.peek().is_word("label") => (self.state::<ops::Br>(), |b, state| b.target(state)),
            "br" => (self.state::<ops::CondBr>(), Self::conditional_branch),
            "ret" => (self.state::<ops::Return>(), Self::ret),
            "switch" => (self.state::<ops::Switch>(), Self::switch),
            "indirectbr" => (self.state::<ops::IndirectBr>(), Self::indirect_branch),
            "unreachable" => (self.state::<ops::Unreachable>(), |_, _| Ok(())),
            "resume" => (self.state::<ops::Resume>(), |b, state| b.operands(state).map(|[_]| ())),
            "alloca" => (self.state::<ops::Alloca>(), Self::alloca),
            "load" => (self.state::<ops::Load>(), Self::load_or_store),
            "store" => (self.state::<ops::Store>(), Self::load_or_store),
            "cmpxchg" => (self.state::<ops::CmpXchg>(), Self::exchange),
            "atomicrmw" => (self.state::<ops::AtomicRmw>(), Self::update),
            "fence" => (self.state::<ops::Fence>(), |b, state| b.orderings(state, &["ordering"])),
            "getelementptr" => (self.state::<GetElementPtr>(), Self::address),
            "va_arg" => (self.state::<ops::VaArg>(), Self::next_argument),
            "icmp" => (self.state::<ops::ICmp>(), Self::compare),
            "fcmp" => (self.state::<ops::FCmp>(), Self::compare),
            "extractelement" => (self.state::<ops::ExtractElement>(), |b, state| {
                b.operands(state).map(|[ty, _]| _ = state.add_result(scalar(ty)))
            }),
            "shufflevector" => (self.state::<ops::ShuffleVector>(), Self::shuffle),
            "extractvalue" => (self.state::<ops::ExtractValue>(), Self::member),
            "insertvalue" => (self.state::<ops::InsertValue>(), Self::member),
            "landingpad" => (self.state::<ops::LandingPad>(), Self::landing_pad),
            "catchswitch" => (self.state::<ops::CatchSwitch>(), Self::catch_switch),
            "catchpad" => (self.state::<ops::CatchPad>(), Self::pad),
            "cleanuppad" => (self.state::<ops::CleanupPad>(), Self::pad),
            "catchret" => (self.state::<ops::CatchRet>(), Self::catch_return),
            "cleanupret" => (self.state::<ops::CleanupRet>(), Self::cleanup_return),
            _ if self.r.is_at(b'}') || self.r.token.kind == Kind::Label || opcode == "uselistorder" => {
                return Err(self.r.expected("a terminator"));
            }
            _ => return Err(self.r.expected("an instruction")),
        };
        self.r.bump();
        rule(self, &mut state).map(|()| state)
    }

    fn misfit(&self, what: &str) -> Diagnostic {
        self.r.error_at(self.start, format_args!("the types of the operands do not fit {what}"))
    }

    /// Reads an operand with its type, after a comma unless it is the first.
    fn operand(&mut self, state: &mut OpState) -> Parsed<Type> {
        if state.operand_count() > 0 {
            self.r.expect(b',')?;
        }
        let (ty, value) = self.typed_value()?;
        state.add_operand(value);
        Ok(ty)
    }

    fn operands<const N: usize>(&mut self, state: &mut OpState) -> Parsed<[Type; N]> {
        let mut types = [void(); N];
        types.iter_mut().try_for_each(|ty| self.operand(state).map(|found| *ty = found)).map(|()| types)
    }

    /// Reads `i8 %a, %b`.
    fn pair(&mut self, state: &mut OpState) -> Parsed<Type> {
        let ty = self.operand(state)?;
        state.add_operand(self.r.expect(b',').and_then(|()| self.value(ty))?);
        Ok(ty)
    }

    fn plain(&mut self, state: &mut OpState, form: Form) -> Parsed<()> {
        self.r.flags(state);
        let result = match form {
            Form::Binary => self.pair(state)?,
            Form::Cast => self.operand(state).and_then(|_| self.r.expect_word("to")).and_then(|()| self.r.ty())?,
            Form::Typed(count, like) => (0..count).map(|_| self.operand(state)).collect::<Parsed<Vec<_>>>()?[like],
        };
        state.add_result(result);
        Ok(())
    }

    fn compare(&mut self, state: &mut OpState) -> Parsed<()> {
        self.r.flags(state);
        let predicate: Attribute = match state.name() == "llvm.icmp" {
            true => self.r.required("a predicate of integers", ICmpPredicate::from_keyword)?.into(),
            false => self.r.required("a predicate of floats", FCmpPredicate::from_llvm_word)?.into(),
        };
        state.set_property("predicate", predicate);
        let result = shaped_like(self.pair(state)?, Type::i1());
        state.add_results(result);
        Ok(())
    }

    pub(super) fn target(&mut self, state: &mut OpState) -> Parsed<()> {
        self.label().map(|block| _ = state.add_successors([block]))
    }

    /// Reads `[label %a, label %b]`.
    pub(super) fn labels(&mut self) -> Parsed<Vec<BlockId>> {
        let mut blocks = Vec::new();
        self.r.expect(b'[')?;
        while self.r.goes_on(b']', blocks.is_empty())? {
            blocks.push(self.label()?);
        }
        Ok(blocks)
    }

    fn ret(&mut self, state: &mut OpState) -> Parsed<()> {
        let ty = self.r.ty()?;
        state.add_operands((ty != void()).then(|| self.value(ty)).transpose()?);
        Ok(())
    }

    fn conditional_branch(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        state.set_operand_sizes(&[1, 0, 0]);
        (0..2).try_for_each(|_| self.r.expect(b',').and_then(|()| self.target(state)))
    }

    fn switch(&mut self, state: &mut OpState) -> Parsed<()> {
        let (ty, mut values) = (self.operand(state)?, Vec::new());
        self.r.expect(b',').and_then(|()| self.target(state))?;
        self.r.expect(b'[')?;
        while !self.r.eat(b']') {
            let (start, case) = (self.r.token.start, self.r.typed_constant()?);
            if case.ty() != ty || case.value().as_integer().is_none() {
                return Err(self
                    .r
                    .error_at(start, format_args!("a case of this switch must be a number of type '{ty}'")));
            }
            // The cases are stored at their full width.
            self.r.spend(start, ty.integer_width().unwrap_or(0) as usize / 8)?;
            values.push(case.value().clone());
            self.r.expect(b',').and_then(|()| self.target(state))?;
        }
        set_no_arguments(state.set_operand_sizes(&[1, 0, 0]), "case_operand_segments", values.len());
        if !values.is_empty() {
            let dense =
                Type::try_new(VectorType::new([values.len() as u64], ty)).and_then(|ty| DenseElements::new(ty, values));
            state.set_property("case_values", Attribute::new(self.r.made(self.start, dense)?));
        }
        Ok(())
    }

    fn indirect_branch(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        let targets = self.r.expect(b',').and_then(|()| self.labels())?;
        add_targets(state, "indbr_operand_segments", targets);
        Ok(())
    }

    fn alloca(&mut self, state: &mut OpState) -> Parsed<()> {
        set_flag(state, "inalloca", self.r.eat_word("inalloca"));
        set_flag(state, "swifterror", self.r.eat_word("swifterror"));
        state.set_property("elem_type", self.r.ty()?);
        let (mut count, mut space) = (None, None);
        while self.r.eat_inner_comma() {
            match self.r.word() {
                "addrspace" => space = self.r.address_space()?,
                _ if self.r.eat_word("align") => _ = state.set_property("alignment", self.r.integer::<i64>()?),
                _ if count.is_none() => count = Some(self.typed_value()?.1),
                _ => return Err(self.r.expected("`align` or `addrspace`")),
            }
        }
        state.add_operand(count.unwrap_or_else(|| self.constant(Type::i32(), 1.into())));
        state.add_result(pointer(space.unwrap_or(0)));
        Ok(())
    }

    /// Reads a scope if there is one, and an ordering for each of `properties`.
    fn orderings(&mut self, state: &mut OpState, properties: &[&str]) -> Parsed<()> {
        if self.r.eat_word("syncscope") {
            state.set_property("syncscope", self.r.parenthesized(super::Reader::string)?);
        }
        let ordering = |word: &str| Ordering::from_keyword(word).filter(|&ordering| ordering != Ordering::NotAtomic);
        properties.iter().try_for_each(|name| {
            self.r.required("an ordering", ordering).map(|found| _ = state.set_property(name, found))
        })
    }

    fn alignment(&mut self, state: &mut OpState) -> Parsed<()> {
        if self.r.eat_inner_comma() {
            state.set_property("alignment", self.r.expect_word("align").and_then(|()| self.r.integer::<i64>())?);
        }
        Ok(())
    }

    fn load_or_store(&mut self, state: &mut OpState) -> Parsed<()> {
        let is_atomic = self.r.eat_word("atomic");
        set_flag(state, "volatile_", self.r.eat_word("volatile"));
        if state.name() == "llvm.load" {
            set_flag(state, "elementwise", self.r.eat_word("elementwise"));
            state.add_result(self.r.ty()?);
            self.r.expect(b',')?;
        } else {
            self.operand(state)?;
        }
        self.operand(state)?;
        if is_atomic {
            self.orderings(state, &["ordering"])?;
        }
        self.alignment(state)
    }

    fn exchange(&mut self, state: &mut OpState) -> Parsed<()> {
        set_flag(state, "weak", self.r.eat_word("weak"));
        set_flag(state, "volatile_", self.r.eat_word("volatile"));
        let [_, _, value] = self.operands(state)?;
        state.add_result(ops::exchanged_type(value).ok_or_else(|| self.misfit("an exchange"))?);
        self.orderings(state, &["success_ordering", "failure_ordering"]).and_then(|()| self.alignment(state))
    }

    fn update(&mut self, state: &mut OpState) -> Parsed<()> {
        set_flag(state, "volatile_", self.r.eat_word("volatile"));
        set_flag(state, "elementwise", self.r.eat_word("elementwise"));
        state.set_property("bin_op", self.r.required("an atomic operation", AtomicOp::from_llvm_word)?);
        let [_, value] = self.operands(state)?;
        self.orderings(state.add_result(value), &["ordering"]).and_then(|()| self.alignment(state))
    }

    fn next_argument(&mut self, state: &mut OpState) -> Parsed<()> {
        self.operand(state)?;
        state.add_result(self.r.expect(b',').and_then(|()| self.r.ty())?);
        Ok(())
    }

    fn address(&mut self, state: &mut OpState) -> Parsed<()> {
        self.r.flags(state);
        state.set_property("elem_type", self.r.ty()?);
        let (mut result, mut raw) = (self.r.expect(b',').and_then(|()| self.operand(state))?, Vec::new());
        while self.r.eat_inner_comma() {
            let ty = self.r.ty()?;
            let number =
                |word: &str| word.parse().ok().filter(|&index| ty == Type::i32() && index != GetElementPtr::DYNAMIC);
            raw.push(self.r.keyword(number).unwrap_or(GetElementPtr::DYNAMIC));
            if raw.last() == Some(&GetElementPtr::DYNAMIC) {
                state.add_operand(self.value(ty)?);
                result = ops::address_type(result, [result, ty]).ok_or_else(|| self.misfit("an address"))?;
            }
        }
        state.add_result(result).set_property("rawConstantIndices", raw.into_iter().collect::<DenseArray>());
        Ok(())
    }

    fn shuffle(&mut self, state: &mut OpState) -> Parsed<()> {
        let [vector, _] = self.operands(state)?;
        let mask = self.r.expect(b',').and_then(|()| self.r.typed_constant())?;
        let count = lanes(mask.ty()).and_then(|count| count.size()).filter(|_| scalar(mask.ty()) == Type::i32());
        let result =
            count.and_then(|count| ops::shuffled_type(vector, count)).filter(|&ty| lanes(ty) == lanes(mask.ty()));
        let (count, result) = count.zip(result).ok_or_else(|| self.misfit("a shuffle"))?;
        let lane = |lane: &Attribute| match lane.as_i64() {
            Some(number @ 0..) => Ok(number as i32),
            _ if lane.is::<Zero>() => Ok(0),
            _ if lane.is::<Undef>() || lane.is::<Poison>() => Ok(-1),
            _ => Err(self.r.error_at(self.start, "each lane of a mask must be a number from 0 on, or `poison`")),
        };
        let splat = mask.value().get::<Expression>().filter(|expression| expression.opcode().as_str() == "splat");
        let each = splat.and_then(|splat| splat.operands().next()).unwrap_or(&mask);
        let mask: DenseArray = match mask.value().get::<Array>() {
            Some(lanes) => lanes.iter().map(lane).collect::<Parsed<_>>()?,
            None => {
                let count = usize::try_from(count).unwrap_or(usize::MAX);
                self.r.spend(self.start, count.saturating_mul(size_of::<i32>()))?;
                std::iter::repeat_n(lane(each.value())?, count).collect()
            }
        };
        state.add_result(result).set_property("mask", mask);
        Ok(())
    }

    fn member(&mut self, state: &mut OpState) -> Parsed<()> {
        let (container, is_inserted) = (self.operand(state)?, state.name() == "llvm.insertvalue");
        if is_inserted {
            self.operand(state)?;
        }
        let mut position = vec![i64::from(self.r.expect(b',').and_then(|()| self.r.integer::<u32>())?)];
        while self.r.eat_inner_comma() {
            position.push(self.r.integer::<u32>()?.into());
        }
        let position: DenseArray = position.into_iter().collect();
        let missing = || self.r.error_at(self.start, format_args!("'{container}' has no member at this position"));
        let member = ops::member_type(container, &position).ok_or_else(missing)?;
        state.add_result(if is_inserted { container } else { member }).set_property("position", position);
        Ok(())
    }

    fn landing_pad(&mut self, state: &mut OpState) -> Parsed<()> {
        state.add_result(self.r.ty()?);
        set_flag(state, "cleanup", self.r.eat_word("cleanup"));
        while matches!(self.r.word(), "catch" | "filter") {
            let (keyword, (ty, clause)) = (self.r.bump(), self.typed_value()?);
            if keyword.is_word("filter") != ty.is::<ArrayType>() {
                return Err(self.r.error_at(keyword.start, "a `filter` takes an array, and a `catch` does not"));
            }
            state.add_operand(clause);
        }
        Ok(())
    }

    /// Reads `keyword` and a token without its type.
    fn token(&mut self, state: &mut OpState, keyword: &str) -> Parsed<()> {
        state.add_operand(self.r.expect_word(keyword).and_then(|()| self.value(Type::new(TokenType)))?);
        Ok(())
    }

    /// Reads `unwind to caller` or `unwind label %name`.
    fn unwind(&mut self) -> Parsed<Option<BlockId>> {
        self.r.expect_word("unwind")?;
        if self.r.eat_word("to") { self.r.expect_word("caller").map(|()| None) } else { self.label().map(Some) }
    }

    fn catch_switch(&mut self, state: &mut OpState) -> Parsed<()> {
        self.token(state, "within")?;
        let (handlers, unwind) = (self.labels()?, self.unwind()?);
        set_flag(state.add_result(Type::new(TokenType)), "has_unwind", unwind.is_some());
        add_targets(state, "target_segments", handlers.into_iter().chain(unwind).collect());
        Ok(())
    }

    fn pad(&mut self, state: &mut OpState) -> Parsed<()> {
        self.token(state.add_result(Type::new(TokenType)), "within")?;
        self.r.expect(b'[')?;
        while self.r.goes_on(b']', state.operand_count() == 1)? {
            state.add_operand(self.typed_value()?.1);
        }
        Ok(())
    }

    fn catch_return(&mut self, state: &mut OpState) -> Parsed<()> {
        self.token(state, "from").and_then(|()| self.r.expect_word("to")).and_then(|()| self.target(state))
    }

    fn cleanup_return(&mut self, state: &mut OpState) -> Parsed<()> {
        self.token(state, "from")?;
        add_targets(state, "target_segments", self.unwind()?.into_iter().collect());
        Ok(())
    }
}

/// Records `count` lists of operands, which are empty until the phis are known.
fn set_no_arguments(state: &mut OpState, sizes: &str, count: usize) {
    state.set_property(sizes, std::iter::repeat_n(0i32, count).collect::<DenseArray>());
}

pub(super) fn add_targets(state: &mut OpState, sizes: &str, targets: Vec<BlockId>) {
    set_no_arguments(state, sizes, targets.len());
    state.add_successors(targets);
}
