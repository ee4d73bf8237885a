//! `call`, `invoke` and `callbr`.
//!
//! In LLVM IR the callee is just a pointer, and a call may give it any type. The dialect's direct call, `llvm.call @f`,
//! must have the type that `@f` is declared with. So a call is made direct only if the types agree. Otherwise the callee
//! is its first operand, even if that is the address of a function.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Dictionary, OpState, Parsed, Scanner, SymbolRef, Text, Type, ValueId};

use super::body::{BodyReader, UndeclaredIntrinsic};
use super::instruction::add_successor_list;
use super::lexer::Kind;
use super::set_optional;
use crate::attributes::TailCall;
use crate::ops;
use crate::types::{FunctionType, MetadataType, pointer, void};

/// What a call names before its arguments.
enum Callee {
    /// A symbol of the module, with its declared type if it is a function.
    Symbol { reference: Attribute, declared: Option<Type> },
    /// An intrinsic that the module does not declare, which LLVM allows since version 19.
    UndeclaredIntrinsic(Text),
    /// A local value, or any other constant.
    Pointer(ValueId),
}

impl BodyReader<'_, '_> {
    /// Reads a call of any of the three kinds, from its opcode or its `tail` on.
    pub(super) fn call(&mut self) -> Parsed<OpState> {
        let tail = self.reader.eat_keyword(TailCall::from_keyword);
        if tail.is_some() && !self.reader.token.is_word("call") {
            return Err(self.reader.expected("`call`"));
        }
        let opcode = self.reader.bump().as_str();
        let mut state = match opcode {
            "call" => self.state::<ops::Call>(),
            "invoke" => self.state::<ops::Invoke>(),
            _ => self.state::<ops::CallBr>(),
        };
        set_optional(&mut state, "TailCallKind", tail);
        self.reader.flags(&mut state);
        self.reader.calling_convention(&mut state)?;
        self.callee_and_arguments(&mut state)?;
        self.reader.function_attributes(&mut state)?;
        let inputs = state.operand_count();
        let bundle_sizes = self.operand_bundles(&mut state)?;
        let bundled = state.operand_count() - inputs;

        // The inputs are the first group of operands, and the bundles the last. The groups between them are the
        // arguments for successors, which stay empty until the phis are known.
        match opcode {
            "call" => {
                state.set_operand_sizes(&[inputs, bundled]).set_list_sizes(1, bundle_sizes);
            }
            "invoke" => {
                state.set_operand_sizes(&[inputs, 0, 0, bundled]).set_list_sizes(3, bundle_sizes);
                self.reader.expect_word("to")?;
                self.successor(&mut state)?;
                self.reader.expect_word("unwind")?;
                self.successor(&mut state)?;
            }
            _ => {
                state.set_operand_sizes(&[inputs, 0, bundled]).set_list_sizes(2, bundle_sizes);
                self.reader.expect_word("to")?;
                let mut targets = vec![self.label()?];
                targets.extend(self.label_list()?);
                add_successor_list(&mut state, "target_segments", targets);
            }
        }
        Ok(state)
    }

    /// Reads `noundef i32 @callee(ptr nonnull %argument)`.
    fn callee_and_arguments(&mut self, state: &mut OpState) -> Parsed<()> {
        let result_attributes = self.reader.value_attributes()?;
        let space = self.reader.address_space()?.or(self.reader.definitions.address_spaces.default_for_code());
        let callee_type = pointer(space.unwrap_or(0));
        // This is either the type of the result, or that of the whole function, which a variadic call must state.
        let stated = self.reader.ty()?;
        let callee = self.callee(callee_type)?;
        let (arguments, argument_attributes) = self.arguments()?;

        let argument_types = || arguments.iter().map(|&value| self.ir.value(value).ty());
        let stated_signature = stated.get::<FunctionType>();
        if stated_signature.is_some_and(|stated| !stated.is_variadic() && !argument_types().eq(stated.inputs())) {
            return Err(self.reader.error_at(self.start, format_args!("the arguments do not fit the type '{stated}'")));
        }
        let result = stated_signature.map_or(stated, FunctionType::result);
        // The type of the call is compared piece by piece, which is quicker than to intern it.
        let is_type_of_call = |declared: Type| match (stated_signature, declared.get::<FunctionType>()) {
            (None, Some(declared)) => {
                !declared.is_variadic() && declared.result() == result && argument_types().eq(declared.inputs())
            }
            _ => declared == stated,
        };
        match callee {
            Callee::Symbol { reference, declared: Some(declared) } if is_type_of_call(declared) => {
                state.set_property("callee", reference);
            }
            Callee::Symbol { reference, .. } => {
                state.add_operand(self.use_constant(callee_type, reference));
            }
            Callee::UndeclaredIntrinsic(name) => {
                let signature = match stated_signature {
                    Some(signature) => signature.clone(),
                    None => FunctionType::new(result, argument_types().collect(), false),
                };
                // The declaration is made later, where an invalid type could no longer be reported.
                self.reader.made(self.start, Type::try_new(signature.clone()))?;
                state.set_property("callee", SymbolRef::new(&name));
                let location = self.reader.location_at(self.start);
                self.undeclared_intrinsics.push(UndeclaredIntrinsic { name, signature, location });
            }
            Callee::Pointer(code) => {
                state.add_operand(code);
            }
        }

        state.add_operands(arguments);
        if result != void() {
            state.add_result(result);
        }
        if stated_signature.is_some_and(FunctionType::is_variadic) {
            state.set_property("var_callee_type", stated);
        }
        self.reader.set_value_attributes(state, ARGUMENT_ATTRIBUTES, argument_attributes)?;
        self.reader.set_value_attributes(state, RESULT_ATTRIBUTES, vec![result_attributes])
    }

    /// Reads the callee, which is a pointer of the type `ty`.
    fn callee(&mut self, ty: Type) -> Parsed<Callee> {
        let token = self.reader.token;
        if token.kind == Kind::Global {
            if let Some(symbol) = self.reader.definitions.symbols.get(&token.name()) {
                self.reader.bump();
                let declared = symbol.signature.get().copied();
                return Ok(Callee::Symbol { reference: symbol.reference.clone(), declared });
            }
            if token.text.starts_with(b"llvm.") {
                self.reader.bump();
                return Ok(Callee::UndeclaredIntrinsic(token.name().to_text()));
            }
        }
        self.value(ty).map(Callee::Pointer)
    }

    /// Reads the arguments in parentheses, and returns their values and their attributes.
    fn arguments(&mut self) -> Parsed<(Vec<ValueId>, Vec<Dictionary>)> {
        let mut values = Vec::new();
        let mut attribute_lists = Vec::new();
        self.reader.expect(b'(')?;
        while self.reader.has_next_item(b')', values.is_empty())? {
            // A `musttail` call in a variadic function ends in `...`. It is not stored, since the writer can infer it.
            if self.reader.eat_word("...") {
                self.reader.expect(b')')?;
                break;
            }
            let (value, attributes) = self.argument()?;
            values.push(value);
            attribute_lists.push(attributes);
        }
        Ok((values, attribute_lists))
    }

    fn argument(&mut self) -> Parsed<(ValueId, Dictionary)> {
        let ty = self.reader.ty()?;
        if ty.is::<MetadataType>() {
            return Ok((self.metadata_argument(ty)?, Dictionary::new()));
        }
        let attributes = self.reader.value_attributes()?;
        Ok((self.value(ty)?, attributes))
    }

    /// Reads `[ "tag"(i32 %x), ... ]` if it is next, and returns how many operands each bundle has.
    fn operand_bundles(&mut self, state: &mut OpState) -> Parsed<Vec<usize>> {
        let mut sizes = Vec::new();
        if !self.reader.eat(b'[') {
            return Ok(sizes);
        }
        let mut tags = Vec::new();
        while self.reader.has_next_item(b']', tags.is_empty())? {
            tags.push(self.reader.string()?);
            self.reader.expect(b'(')?;
            let mut size = 0;
            while self.reader.has_next_item(b')', size == 0)? {
                let start = self.reader.token.start;
                let (value, attributes) = self.argument()?;
                if !attributes.is_empty() {
                    return Err(self.reader.error_at(start, "an operand of a bundle cannot have attributes"));
                }
                state.add_operand(value);
                size += 1;
            }
            sizes.push(size);
        }
        if !tags.is_empty() {
            state.set_property("op_bundle_tags", Attribute::new(Array::from_iter(tags)));
        }
        Ok(sizes)
    }
}
