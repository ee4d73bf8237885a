//! `call`, `invoke` and `callbr`.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Dictionary, OpState, Parsed, Scanner, SymbolRef, Text, Type, ValueId};

use super::attributes::set_lists;
use super::body::Body;
use super::instruction::add_targets;
use super::lexer::Kind;
use super::set_some;
use crate::attributes::{Field, TailCall};
use crate::ops;
use crate::types::{FunctionType, MetadataType, pointer, void};

/// The code of a call, before it is known whether that is a function with the type of the call.
enum Code {
    Symbol(Attribute, Option<Type>),
    /// An intrinsic, which since LLVM 19 needs no declaration.
    Undeclared(Text),
    Value(ValueId),
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self) -> Parsed<OpState> {
        let tail = self.r.keyword(TailCall::from_keyword);
        let opcode = if tail.is_some() { self.r.expect_word("call").map(|()| "call")? } else { self.r.bump().as_str() };
        let mut state = match opcode {
            "call" => self.state::<ops::Call>(),
            "invoke" => self.state::<ops::Invoke>(),
            _ => self.state::<ops::CallBr>(),
        };
        set_some(&mut state, "TailCallKind", tail);
        self.r.flags(&mut state);
        self.r.convention(&mut state)?;
        self.callee_and_arguments(&mut state)?;
        self.r.group_attributes(&mut state)?;
        let inputs = state.operand_count();
        let sizes = self.bundles(&mut state)?;
        let bundled = state.operand_count() - inputs;
        match opcode {
            "call" => _ = state.set_operand_sizes(&[inputs, bundled]).set_list_sizes(1, sizes),
            "invoke" => {
                state.set_operand_sizes(&[inputs, 0, 0, bundled]).set_list_sizes(3, sizes);
                ["to", "unwind"]
                    .iter()
                    .try_for_each(|word| self.r.expect_word(word).and_then(|()| self.target(&mut state)))?;
            }
            _ => {
                let next = self.r.expect_word("to").and_then(|()| self.label())?;
                let targets = [next].into_iter().chain(self.labels()?).collect();
                state.set_operand_sizes(&[inputs, 0, bundled]).set_list_sizes(2, sizes);
                add_targets(&mut state, "target_segments", targets);
            }
        }
        Ok(state)
    }

    fn callee_and_arguments(&mut self, state: &mut OpState) -> Parsed<()> {
        let (returned, space, stated) = (self.r.value_attributes()?, self.r.address_space()?, self.r.ty()?);
        let code_type = pointer(space.or(self.r.outline.code_space()).unwrap_or(0));
        let code = match self.r.outline.symbols.get(&self.r.token.name()).filter(|_| self.r.token.kind == Kind::Global)
        {
            Some(symbol) => {
                self.r.bump();
                Code::Symbol(symbol.reference.clone(), symbol.signature.get().copied())
            }
            None if self.r.token.kind == Kind::Global && self.r.token.text.starts_with(b"llvm.") => {
                Code::Undeclared(self.r.bump().name().to_text())
            }
            None => Code::Value(self.value(code_type)?),
        };
        let (mut arguments, mut attributes) = (Vec::new(), Vec::new());
        self.r.expect(b'(')?;
        while self.r.goes_on(b')', arguments.is_empty())? {
            // The writer knows when a `musttail` call passes on the rest of its caller's arguments.
            if self.r.eat_word("...") {
                self.r.expect(b')')?;
                break;
            }
            let (value, list) = self.argument()?;
            arguments.push(value);
            attributes.push(list);
        }
        let types = || arguments.iter().map(|&value| self.ir.value(value).ty());
        let signature = stated.get::<FunctionType>();
        if signature.is_some_and(|signature| !signature.is_variadic() && !types().eq(signature.inputs())) {
            return Err(self.r.error_at(self.start, format_args!("the arguments do not fit the type '{stated}'")));
        }
        let result = signature.map_or(stated, FunctionType::result);
        let is_declared_so = |declared: Type| match (signature, declared.get::<FunctionType>()) {
            (None, Some(declared)) => {
                !declared.is_variadic() && declared.result() == result && types().eq(declared.inputs())
            }
            _ => declared == stated,
        };
        match code {
            Code::Symbol(symbol, Some(declared)) if is_declared_so(declared) => {
                _ = state.set_property("callee", symbol)
            }
            Code::Symbol(symbol, _) => _ = state.add_operand(self.constant(code_type, symbol)),
            Code::Undeclared(name) => {
                let signature =
                    signature.cloned().unwrap_or_else(|| FunctionType::new(result, types().collect(), false));
                self.r.made(self.start, Type::try_new(signature.clone()))?;
                state.set_property("callee", SymbolRef::new(&name));
                self.intrinsics.push((name, signature, self.r.location_at(self.start)));
            }
            Code::Value(code) => _ = state.add_operand(code),
        }
        state.add_operands(arguments).add_results((result != void()).then_some(result));
        set_some(state, "var_callee_type", signature.is_some_and(FunctionType::is_variadic).then_some(stated));
        set_lists(&self.r, state, ARGUMENT_ATTRIBUTES, attributes)?;
        set_lists(&self.r, state, RESULT_ATTRIBUTES, vec![returned])
    }

    fn argument(&mut self) -> Parsed<(ValueId, Dictionary)> {
        let ty = self.r.ty()?;
        if !ty.is::<MetadataType>() {
            let attributes = self.r.value_attributes()?;
            return Ok((self.value(ty)?, attributes));
        }
        let mut state = self.state::<ops::MetadataValue>();
        state.add_result(ty);
        let op = self.observer(state, None, |r| Ok(vec![Field::new(None, r.metadata()?)]))?;
        Ok((self.ir.op(op).result(0).id(), Dictionary::new()))
    }

    /// Reads any bundles, and returns how many operands each has.
    fn bundles(&mut self, state: &mut OpState) -> Parsed<Vec<usize>> {
        let (mut tags, mut sizes) = (Vec::new(), Vec::new());
        let has_bundles = self.r.eat(b'[');
        while has_bundles && self.r.goes_on(b']', tags.is_empty())? {
            tags.push(self.r.string()?);
            self.r.expect(b'(')?;
            let before = state.operand_count();
            while self.r.goes_on(b')', state.operand_count() == before)? {
                let (start, (value, attributes)) = (self.r.token.start, self.argument()?);
                if !attributes.is_empty() {
                    return Err(self.r.error_at(start, "an operand of a bundle cannot have attributes"));
                }
                state.add_operand(value);
            }
            sizes.push(state.operand_count() - before);
        }
        set_some(state, "op_bundle_tags", (!tags.is_empty()).then(|| Attribute::new(Array::from_iter(tags))));
        Ok(sizes)
    }
}
