//! The header of a function: all of a `declare`, and a `define` up to its body.

use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Ir, OpDef, OpState, Parsed, Scanner, Type};

use super::body::{Parameter, PendingBody};
use super::lexer::{Kind, Token, skip_brackets};
use super::{Reader, set_optional};
use crate::ops;
use crate::types::FunctionType;

impl<'s> Reader<'s> {
    /// Reads a `declare` or a `define`, and makes its op. The body of a `define` is skipped, and returned.
    pub(super) fn function(&mut self, ir: &mut Ir) -> Parsed<Option<PendingBody<'s>>> {
        let keyword = self.bump();
        let mut state = self.state_at(ops::Func::op_name(), keyword.start);
        // A declaration has its attachments here, and a definition has them before its body.
        self.function_attachments(&mut state)?;
        let linking = self.linking()?;
        self.set_linking(&mut state, linking, keyword.start)?;
        self.calling_convention(&mut state)?;
        let (name, parameters) = self.prototype(&mut state)?;

        state.set_property("unnamed_addr", self.unnamed_address());
        let space = self.address_space()?.or(self.definitions.address_spaces.default_for_code());
        set_optional(&mut state, "addr_space", space.map(|space| space as i32));
        // The alignment may stand before the attributes, as well as among the settings after them.
        if self.token.is_word("align") {
            self.eat_setting(&mut state, name)?;
        }
        if let Some(attributes) = self.function_attributes()? {
            attributes.apply(&mut state);
        }
        while self.eat_setting(&mut state, name)? {}
        state.add_empty_regions(1);
        if keyword.is_word("declare") {
            ir.builder_at_end().insert(state);
            return Ok(None);
        }

        self.function_attachments(&mut state)?;
        let brace = self.expect_token(Kind::Punct(b'{'), "`{`")?;
        self.seek(skip_brackets(self.source.bytes(), brace.start, b'}'));
        let function = ir.builder_at_end().insert(state);
        Ok(Some(PendingBody { function, name, parameters, text: brace.end..self.token.start }))
    }

    /// Reads `noundef i32 @name(ptr nonnull %a, ...)`, and returns the name and the parameters.
    fn prototype(&mut self, state: &mut OpState) -> Parsed<(Token<'s>, Vec<Parameter<'s>>)> {
        let result_attributes = self.value_attributes()?;
        let result = self.ty()?;
        let name = self.expect_token(Kind::Global, "the name of the function")?;
        self.expect(b'(')?;
        let mut parameter_attributes = Vec::new();
        let (parameters, is_variadic) = self.parameter_list(|r| {
            let start = r.token.start;
            let ty = r.ty()?;
            parameter_attributes.push(r.value_attributes()?);
            Ok(Parameter { ty, start, name: r.eat_token(Kind::Local) })
        })?;

        let inputs = parameters.iter().map(|parameter| parameter.ty).collect();
        let ty = self.made(name.start, Type::try_new(FunctionType::new(result, inputs, is_variadic)))?;
        // Calls need the type to tell whether they are direct. No body is read before all headers have been.
        if let Some(symbol) = self.definitions.symbols.get(&name.name()) {
            symbol.signature.get_or_init(|| ty);
        }
        state.set_property("sym_name", name.name().to_text());
        state.set_property("function_type", ty);
        self.set_value_attributes(state, ARGUMENT_ATTRIBUTES, parameter_attributes)?;
        self.set_value_attributes(state, RESULT_ATTRIBUTES, vec![result_attributes])?;
        Ok((name, parameters))
    }
}
