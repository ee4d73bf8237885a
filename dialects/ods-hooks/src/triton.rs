//! Triton's dialect `tt`.

use isogloss_ir::define::AttributeSet;
use isogloss_ir::{Attribute, Parsed, Parser, Printer, Type};
use isogloss_ods::Hooks;

use crate::classes::with_element;
use crate::syntax::{array, content_of, elements};

pub(crate) fn register(hooks: &mut Hooks) {
    // The record of the address spaces is in a file that the ops do not include. So one is kept as it is written, and
    // `unit` stands for none.
    let spaces = AttributeSet::of::<Attribute>().spelled(|p| !p.is_at(">"), read_space, print_space);
    hooks.parameter("triton::PtrAddrSpace", spaces);
    let pointer = hooks.payload("!tt.ptr").syntax_string("`<` $pointeeType (`,` $addressSpace^)? `>`");
    pointer.default_value("addressSpace", Attribute::UNIT);
    hooks
        .op("tt.unsplat")
        .inference("result", &["src"], |it| Some([it[0].ty()?.element_or_self()].into_iter().collect()));
    hooks.function("triton::getPointeeType", |it| {
        let ty = it.first()?.as_type().filter(|ty| !ty.element_or_self().is::<isogloss_ir::types::OpaqueType>())?;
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

/// Reads a number, a string, or a keyword, which is held as an array of one string.
fn read_space(p: &mut Parser<'_>) -> Parsed<Attribute> {
    if p.is_at_attribute() { p.attribute() } else { p.identifier().and_then(|word| array(p, [word.into()])) }
}

fn print_space(space: &Attribute, p: &mut Printer<'_>) {
    match elements(Some(space)).first().and_then(|word| word.as_text()) {
        Some(word) => p.identifier_or_string(word),
        None => p.attribute_without_type(space),
    };
}
