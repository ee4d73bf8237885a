//! `call`, `invoke` and `callbr`.
//!
//! In LLVM IR the callee is just a pointer, and a call may give it any type. The dialect's direct call, `llvm.call @f`,
//! must have the type that `@f` is declared with. So a call is made direct only if the types agree. Otherwise the callee
//! is its first operand, even if that is the address of a function.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Dictionary, OpDef, OpState, Parsed, Scanner, SymbolRef, Text, Type, ValueId};

use super::attributes::GroupUse;
use super::body::{BodyReader, UndeclaredIntrinsic};
use super::instruction::add_successor_list;
use super::lexer::Kind;
use super::set_optional;
use crate::attributes::{CallingConvention, FastMathFlags, TailCall};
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

/// All of a call up to its successors, before it is known which op it becomes.
pub(super) struct ParsedCall<'s> {
    /// The plain op for it, which so far has only its flags and its convention.
    state: OpState,
    pub(super) tail: TailCall,
    pub(super) result_attributes: Dictionary,
    /// The type of the result, or that of the whole function, which a variadic call must state.
    stated: Type,
    pub(super) result: Type,
    callee_type: Type,
    callee: Callee,
    pub(super) arguments: Vec<ValueId>,
    pub(super) argument_attributes: Vec<Dictionary>,
    pub(super) attributes: Option<GroupUse<'s>>,
    pub(super) bundles: Vec<Bundle>,
}

pub(super) struct Bundle {
    tag: Text,
    operands: Vec<ValueId>,
}

impl ParsedCall<'_> {
    fn is_variadic(&self) -> bool {
        self.stated.get().is_some_and(FunctionType::is_variadic)
    }

    /// Whether it has nothing that only an `llvm.call` can say.
    pub(super) fn is_plain(&self) -> bool {
        let convention = self.state.property("CConv").and_then(Attribute::get);
        convention == Some(&CallingConvention::C) && self.tail != TailCall::MustTail && !self.is_variadic()
    }

    pub(super) fn fastmath(&self) -> FastMathFlags {
        self.state.property("fastmathFlags").and_then(FastMathFlags::from_attribute).unwrap_or(FastMathFlags::NONE)
    }

    /// Adds the bundles to `state` as its last operands, which are the group at `group`.
    pub(super) fn add_bundles(&self, state: &mut OpState, group: usize) {
        add_bundles(&self.bundles, state, group);
    }
}

fn add_bundles(bundles: &[Bundle], state: &mut OpState, group: usize) {
    for bundle in bundles {
        state.add_operands(bundle.operands.iter().copied());
    }
    state.set_list_sizes(group, bundles.iter().map(|bundle| bundle.operands.len()));
    if !bundles.is_empty() {
        let tags: Array = bundles.iter().map(|bundle| bundle.tag.clone()).collect();
        state.set_property("op_bundle_tags", Attribute::new(tags));
    }
}

impl<'s> BodyReader<'_, 's> {
    /// Reads a call of any of the three kinds, from its opcode or its `tail` on.
    pub(super) fn call(&mut self) -> Parsed<OpState> {
        let call = self.parse_call()?;
        let is_direct = match &call.callee {
            Callee::Symbol { declared, .. } => declared.is_some_and(|declared| self.has_type(&call, declared)),
            Callee::UndeclaredIntrinsic(_) => true,
            Callee::Pointer(_) => false,
        };
        let name = call.state.name();
        if name == ops::Call::op_name()
            && let Some(state) = self.special_op(&call, is_direct)
        {
            return Ok(state);
        }

        let bundled: usize = call.bundles.iter().map(|bundle| bundle.operands.len()).sum();
        let (mut state, bundles) = self.plain_op(call, is_direct)?;
        let inputs = state.operand_count();
        // The inputs are the first group of operands, and the bundles the last. The groups between them are the
        // arguments for successors, which stay empty until the phis are known.
        if name == ops::Call::op_name() {
            add_bundles(&bundles, state.set_operand_sizes(&[inputs, bundled]), 1);
        } else if name == ops::Invoke::op_name() {
            add_bundles(&bundles, state.set_operand_sizes(&[inputs, 0, 0, bundled]), 3);
            self.reader.expect_word("to")?;
            self.successor(&mut state)?;
            self.reader.expect_word("unwind")?;
            self.successor(&mut state)?;
        } else {
            add_bundles(&bundles, state.set_operand_sizes(&[inputs, 0, bundled]), 2);
            self.reader.expect_word("to")?;
            let mut targets = vec![self.label()?];
            targets.extend(self.label_list()?);
            add_successor_list(&mut state, "target_segments", targets);
        }
        Ok(state)
    }

    /// Reads `tail call fastcc noundef i32 @callee(ptr nonnull %argument) #7 [ "tag"() ]`.
    fn parse_call(&mut self) -> Parsed<ParsedCall<'s>> {
        let tail = self.reader.eat_keyword(TailCall::from_keyword);
        if tail.is_some() && !self.reader.token.is_word("call") {
            return Err(self.reader.expected("`call`"));
        }
        let mut state = match self.reader.bump().as_str() {
            "call" => self.state::<ops::Call>(),
            "invoke" => self.state::<ops::Invoke>(),
            _ => self.state::<ops::CallBr>(),
        };
        set_optional(&mut state, "TailCallKind", tail);
        self.reader.flags(&mut state);
        self.reader.calling_convention(&mut state)?;
        let result_attributes = self.reader.value_attributes()?;
        let space = self.reader.address_space()?.or(self.reader.definitions.address_spaces.default_for_code());
        let callee_type = pointer(space.unwrap_or(0));
        let stated = self.reader.ty()?;
        let callee = self.callee(callee_type)?;
        let (arguments, argument_attributes) = self.arguments()?;

        let signature = stated.get::<FunctionType>();
        let argument_types = arguments.iter().map(|&value| self.ir.value(value).ty());
        if signature.is_some_and(|signature| !signature.is_variadic() && !argument_types.eq(signature.inputs())) {
            return Err(self.reader.error_at(self.start, format_args!("the arguments do not fit the type '{stated}'")));
        }
        Ok(ParsedCall {
            state,
            tail: tail.unwrap_or(TailCall::None),
            result_attributes,
            stated,
            result: signature.map_or(stated, FunctionType::result),
            callee_type,
            callee,
            arguments,
            argument_attributes,
            attributes: self.reader.function_attributes()?,
            bundles: self.operand_bundles()?,
        })
    }

    /// Whether `call` has the type `declared`. It is compared piece by piece, which is quicker than to intern it.
    fn has_type(&self, call: &ParsedCall<'_>, declared: Type) -> bool {
        match declared.get::<FunctionType>() {
            Some(declared) if !call.stated.is::<FunctionType>() => {
                let argument_types = call.arguments.iter().map(|&value| self.ir.value(value).ty());
                !declared.is_variadic() && declared.result() == call.result && argument_types.eq(declared.inputs())
            }
            _ => declared == call.stated,
        }
    }

    /// The op for `call` if it is no `llvm.call`, but [that of an intrinsic or of assembly](super::intrinsic).
    fn special_op(&mut self, call: &ParsedCall<'_>, is_direct: bool) -> Option<OpState> {
        if call.callee_type != pointer(0) {
            return None;
        }
        match &call.callee {
            &Callee::Pointer(code) => self.inline_assembly(call, code),
            _ if !is_direct => None,
            Callee::Symbol { reference, .. } => self.intrinsic(call, reference.get::<SymbolRef>()?.root().as_str()?),
            Callee::UndeclaredIntrinsic(name) => self.intrinsic(call, name.as_str()?),
        }
    }

    /// The `llvm.call`, `llvm.invoke` or `llvm.callbr` for `call`, and the bundles that it still lacks.
    fn plain_op(&mut self, call: ParsedCall<'_>, is_direct: bool) -> Parsed<(OpState, Vec<Bundle>)> {
        let is_variadic = call.is_variadic();
        let mut state = call.state;
        match call.callee {
            Callee::Symbol { reference, .. } if is_direct => state.set_property("callee", reference),
            Callee::Symbol { reference, .. } => state.add_operand(self.use_constant(call.callee_type, reference)),
            Callee::Pointer(code) => state.add_operand(code),
            Callee::UndeclaredIntrinsic(name) => {
                let signature = call.stated.get().cloned().unwrap_or_else(|| {
                    let inputs = call.arguments.iter().map(|&value| self.ir.value(value).ty()).collect();
                    FunctionType::new(call.result, inputs, false)
                });
                // The declaration is made later, where an invalid type could no longer be reported.
                self.reader.made(self.start, Type::try_new(signature.clone()))?;
                let reference = SymbolRef::new(&name);
                let location = self.reader.location_at(self.start);
                self.undeclared_intrinsics.push(UndeclaredIntrinsic { name, signature, location });
                state.set_property("callee", reference)
            }
        };
        state.add_operands(call.arguments).add_results(Some(call.result).filter(|&ty| ty != void()));
        if is_variadic {
            state.set_property("var_callee_type", call.stated);
        }
        if let Some(attributes) = call.attributes {
            attributes.apply(&mut state);
        }
        self.reader.set_value_attributes(&mut state, ARGUMENT_ATTRIBUTES, call.argument_attributes)?;
        self.reader.set_value_attributes(&mut state, RESULT_ATTRIBUTES, vec![call.result_attributes])?;
        Ok((state, call.bundles))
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

    /// Reads `[ "tag"(i32 %x), ... ]` if it is next.
    fn operand_bundles(&mut self) -> Parsed<Vec<Bundle>> {
        let mut bundles = Vec::new();
        if !self.reader.eat(b'[') {
            return Ok(bundles);
        }
        while self.reader.has_next_item(b']', bundles.is_empty())? {
            let tag = self.reader.string()?;
            self.reader.expect(b'(')?;
            let mut operands = Vec::new();
            while self.reader.has_next_item(b')', operands.is_empty())? {
                let start = self.reader.token.start;
                let (value, attributes) = self.argument()?;
                if !attributes.is_empty() {
                    return Err(self.reader.error_at(start, "an operand of a bundle cannot have attributes"));
                }
                operands.push(value);
            }
            bundles.push(Bundle { tag, operands });
        }
        Ok(bundles)
    }
}
