//! The header of a function: all of a `declare`, and a `define` up to its body.

use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};

use super::Writer;
use super::locals::Locals;
use crate::ops::Func;

impl<'a> Writer<'a> {
    pub(super) fn function(&mut self, function: Func<'a>) -> &mut Self {
        let op = *function;
        let has_body = !function.body().is_empty();
        // A declaration has its attachments first, and a definition has them before its body.
        if has_body {
            self.locals = Locals::of(function.body());
            self.text("define");
        } else {
            self.text("declare").attachments(op, " ");
        }
        self.linking(op).convention(op).prototype(function);
        self.unnamed_address(op).address_space(function.addr_space());
        self.function_attributes(op).settings(op, " ").function_settings(function);
        if has_body {
            self.attachments(op, " ").text(" {\n").body(function.body()).text("}");
        }
        self
    }

    /// Writes ` noundef i32 @name(ptr nonnull %0, ...)`.
    fn prototype(&mut self, function: Func<'a>) -> &mut Self {
        let signature = function.signature();
        self.value_attributes(*function, RESULT_ATTRIBUTES, 0).text(" ").ty(signature.result());
        self.text(" ").name("@", function.sym_name()).text("(");
        for (position, ty) in signature.inputs().enumerate() {
            self.text_if(position > 0, ", ").ty(ty).value_attributes(*function, ARGUMENT_ATTRIBUTES, position);
            if let Some(entry) = function.body().entry() {
                self.text(" ").value(entry.argument(position));
            }
        }
        self.close_parameters(signature)
    }

    /// Writes the settings that only a function has.
    fn function_settings(&mut self, function: Func<'a>) -> &mut Self {
        if let Some(bytes) = function.preferred_alignment().filter(|&bytes| bytes != 0) {
            self.text(" prefalign(").number(bytes).text(")");
        }
        if let Some(collector) = function.collector() {
            self.text(" gc ").string(collector);
        }
        let data = [
            (" prefix ", function.prefix()),
            (" prologue ", function.prologue()),
            (" personality ", function.personality_value()),
        ];
        for (keyword, value) in data {
            if let Some(value) = value {
                self.text(keyword).typed_constant(value);
            }
        }
        if let Some(personality) = function.personality() {
            self.text(" personality ptr ").symbol(personality.root());
        }
        self
    }
}
