//! The most common hand-written syntax of `spirv`.

mod structure;

use isogloss_ir::define::ArgumentKind::{Operands, Property, Successors, Types};
use isogloss_ir::types::{OpaqueType, VectorType};
use isogloss_ir::{
    Attribute, DirectiveArguments, DirectiveFields, Op, Parsed, Parser, Printer, ResultNames, Type, separated,
};
use isogloss_ods::Hooks;

use crate::syntax::{Typed, directive, enum_attribute, print_lists, type_at};

const DIALECT: &str = "spirv";

pub(crate) fn register(hooks: &mut Hooks) {
    structure::register(hooks);
    hooks.directive(DIALECT, "ImageOperands", directive(&[Property], parse_image_operands, print_image_operands));

    hooks.directive(
        DIALECT,
        "Constant",
        directive(&[Property, Types], parse_constant, print_constant).only_if(|fields| {
            fields.property(0).and_then(Attribute::ty).is_none_or(|ty| Some(ty) == type_at(fields, 1) || !is_final(ty))
        }),
    );
    hooks.op("spirv.Constant").syntax_string("custom<Constant>($value, type($constant)) attr-dict");

    hooks.op("spirv.Constant").result_names(name_constant);

    let target = directive(&[Successors, Operands, Types], parse_target, print_target);
    hooks.directive(DIALECT, "Target", target);
    hooks
        .op("spirv.BranchConditional")
        .syntax_string(
            "$condition `,` custom<Target>($trueTarget, $trueTargetOperands, type($trueTargetOperands)) `,`
         custom<Target>($falseTarget, $falseTargetOperands, type($falseTargetOperands)) attr-dict",
        )
        // Weights have a syntax that this lacks.
        .custom_if(|op| op.attribute("branch_weights").is_none());

    let access = directive(
        &[Operands, Types, Types],
        |p, arguments| read_access(p, arguments, 1),
        |fields, p| print_access(fields, p, 1),
    )
    .only_if(|fields| {
        storage_class(type_at(fields, 1), type_at(fields, 2)).is_some()
            && fields.op().explicit_properties().next().is_none()
    });
    hooks.directive("spirv.Load", "Access", access);
    hooks.op("spirv.Load").syntax_string("custom<Access>($ptr, type($ptr), type($value)) attr-dict");
    let access = directive(
        &[Operands, Operands, Types, Types],
        |p, arguments| read_access(p, arguments, 2),
        |fields, p| print_access(fields, p, 2),
    )
    .only_if(|fields| {
        storage_class(type_at(fields, 2), type_at(fields, 3)).is_some()
            && fields.op().explicit_properties().next().is_none()
    });
    hooks.directive("spirv.Store", "Access", access);
    hooks.op("spirv.Store").syntax_string("custom<Access>($ptr, $value, type($ptr), type($value)) attr-dict");
    for name in ["spirv.Load", "spirv.Store", "spirv.Constant"] {
        hooks.op(name).custom_if(|op| op.discardable_attributes().is_empty());
    }
}

/// Reads `["Lod|Bias"]`, if it is next.
fn parse_image_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.eat("[") {
        let (start, bits) = (p.offset(), p.string()?);
        let text = format!("#spirv.image_operands<{}>", Printer::render(|p| _ = p.string(&bits)));
        arguments.set_property(
            0,
            Some(Attribute::parse(p.context(), &text).map_err(|why| p.error_at(start, why.message()))?),
        );
        p.expect("]")?;
    }
    Ok(())
}

fn print_image_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let text = fields.property(0).map(Attribute::to_string).unwrap_or_default();
    if let Some(bits) = text.strip_prefix("#spirv.image_operands<").and_then(|rest| rest.strip_suffix('>')) {
        p.text("[").string(bits).text("]");
    }
}

/// Whether a constant whose value is of type `ty` has that type too. A tensor stands for an array, whose type follows it.
fn is_final(ty: Type) -> bool {
    !ty.is::<isogloss_ir::types::TensorType>()
}

fn parse_constant<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let value = p.attribute()?;
    let ty = match value.ty().filter(|&ty| is_final(ty)) {
        Some(ty) => ty,
        None => p.expect(":").and_then(|()| p.ty())?,
    };
    arguments.set_property(0, Some(value));
    arguments.set_types(1, &[ty]);
    Ok(())
}

fn print_constant(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list(fields.property(0));
    if !fields.property(0).and_then(Attribute::ty).is_some_and(is_final) {
        p.text(" : ").list(type_at(fields, 1));
    }
}

/// Suggests names such as `true`, `cst_f32`, `cst4_i32` and `cst_vec_2xi32`.
fn name_constant(op: Op<'_>, names: &mut ResultNames<'_>) {
    let (Some(result), Some(value)) = (op.results().next(), op.attribute("value")) else { return };
    let ty = result.ty();
    let name = match (value.as_bool(), ty.get::<VectorType>()) {
        (Some(truth), _) => truth.to_string(),
        _ if ty.bit_width().is_some() => format!("cst{}_{ty}", separated(value.as_i64(), "")),
        (_, Some(vector)) => format!("cst_vec_{}x{}", vector.shape().element_count().unwrap_or(0), vector.element()),
        _ => "cst".to_owned(),
    };
    names.suggest(result, &name);
}

/// Reads `^block` or `^block(%a : type)`.
fn parse_target<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    arguments.set_successors(0, &[p.successor()?]);
    if p.is_at("(") {
        p.enclosed("(", ")", Typed::read_lists)?.store(arguments, 1);
    }
    Ok(())
}

fn print_target(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list(fields.successors(0));
    if !fields.values(1).is_empty() {
        print_lists(p.text("("), fields.values(1)).text(")");
    }
}

/// The storage class of `pointer`, if that is spelled just as [`read_access`] would spell a pointer to `pointee`.
fn storage_class(pointer: Option<Type>, pointee: Option<Type>) -> Option<&'static str> {
    pointer?.get::<OpaqueType>()?.text().strip_prefix(&format!("ptr<{}, ", pointee?))?.strip_suffix('>')
}

/// Reads `"Class" %pointer, %value : type` with `count` operands, and sets those and the types of the pointer and the value.
fn read_access<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>, count: usize) -> Parsed<()> {
    let class = p.name()?;
    // This checks the name.
    enum_attribute(p, "spirv.storage_class", class.as_str())?;
    for position in 0..count {
        if position > 0 {
            p.expect(",")?;
        }
        arguments.set_operands(position, &[p.value_name()?]);
    }
    if p.is_at("[") {
        return Err(p.error("an access with memory operands can only be read in generic form"));
    }
    p.expect(":")?;
    let pointee = p.ty()?;
    let pointer = Type::parse(p.context(), &format!("!spirv.ptr<{pointee}, {class}>"))
        .map_err(|why| p.op_error(why.message()))?;
    arguments.set_types(count, &[pointer]);
    arguments.set_types(count + 1, &[pointee]);
    Ok(())
}

fn print_access(fields: DirectiveFields<'_>, p: &mut Printer<'_>, count: usize) {
    let pointee = type_at(fields, count + 1);
    p.string(storage_class(type_at(fields, count), pointee).unwrap_or_default());
    p.text(" ").list(fields.op().operands()).text(" : ").list(pointee);
}
