//! Triton's dialect `tt`.

use isogloss_ir::Type;
use isogloss_ods::Hooks;

use crate::classes::with_element;
use crate::syntax::content_of;

pub(crate) fn register(hooks: &mut Hooks) {
    // A pointer is into global memory, whose number is 1, unless it says otherwise.
    hooks
        .payload("!tt.ptr")
        .syntax_string("`<` $pointeeType (`,` $addressSpace^)? `>`")
        .default_value("addressSpace", 1_i64.into());
    hooks.function("triton::getPointeeType", |it| {
        let ty = it.first()?.as_type()?;
        with_element(ty, pointee_or_self(ty.element_or_self()))
    });
    hooks.define_function(
        "triton::getPointerTypeSameShape",
        "isa<RankedTensorType>($_self) ? $_self.clone(PointerType::get($_self.getElementType())) : PointerType::get($_self)",
    );
}

fn pointee_or_self(ty: Type) -> Type {
    content_of(ty, "tt.ptr").unwrap_or(ty)
}
