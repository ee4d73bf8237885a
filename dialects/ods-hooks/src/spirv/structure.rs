//! The modules, functions, variables and structured control flow of `spirv`.

use isogloss_ir::define::ArgumentKind::{Attributes, Operands, Property, Types};
use isogloss_ir::define::Directive;
use isogloss_ir::symbols::VISIBILITY;
use isogloss_ir::{
    Attribute, DirectiveArguments, DirectiveFields, Op, OpState, Parsed, Parser, Printer, SymbolRef, Type,
};
use isogloss_ods::Hooks;

use crate::carried::parts;
use crate::functions::{SPELLED, function_type, has_body_and_type, has_plain_head, parse_head};
use crate::syntax::{array, directive, elements, enum_attribute, keyword_of, type_at};

const DIALECT: &str = "spirv";
const FUNCTION_CONTROL: &str = "function_control";

pub(super) fn register(hooks: &mut Hooks) {
    let mut add = |name: &str, directive: Directive| _ = hooks.directive(DIALECT, name, directive);
    let symbol = directive(
        &[Property],
        |p, arguments| p.symbol_name().map(|name| arguments.set_property(0, Some(name.into()))),
        |fields, p| _ = p.list_with(fields.property(0).and_then(Attribute::as_text), |p, name| p.symbol_name(name)),
    );
    add("Symbol", symbol.starting(|p| p.is_at("@")));
    add("AddressingModel", case("spirv.addressing_model", false));
    add("MemoryModel", case("spirv.memory_model", false));
    add("ExecutionModel", case("spirv.execution_model", true));
    add("ExecutionMode", case("spirv.execution_mode", true));
    add("LoopControl", control("spirv.loop_control"));
    add("SelectionControl", control("spirv.selection_control"));
    add("FurtherSymbols", further(|p| p.symbol_ref().map(Attribute::from)));
    add("FurtherNumbers", further(|p| p.attribute_of(Type::i32())));
    let binding = directive(&[Property, Property], parse_binding, print_binding);
    add("Binding", binding.only_if(|fields| fields.property(0).is_some() == fields.property(1).is_some()));
    let pointer =
        directive(&[Operands, Types, Types, Property], parse_pointer, |fields, p| _ = p.list(type_at(fields, 2)));
    add("Pointer", pointer.only_if(follows_from_pointer));
    add("Identified", directive(&[Attributes], parse_identifier, print_identifier).only_if(has_only_identifier));

    let syntaxes = [
        (
            "module",
            "(custom<Symbol>($sym_name)^)? custom<AddressingModel>($addressing_model) custom<MemoryModel>($memory_model)
             (`requires` $vce_triple^)? attr-dict-with-keyword regions",
        ),
        (
            "GlobalVariable",
            "custom<Symbol>($sym_name) (`initializer` `(` $initializer^ `)`)?
             (`bind` `(` custom<Binding>($descriptor_set, $binding)^ `)`)? (`built_in` `(` $built_in^ `)`)?
             attr-dict `:` $type",
        ),
        (
            "Variable",
            "(`init` `(` $initializer^ `)`)? attr-dict
             `:` custom<Pointer>(ref($initializer), type($initializer), type($pointer), $storage_class)",
        ),
        ("SpecConstant", "custom<Symbol>($sym_name) `` custom<Identified>(attr-dict) `=` $default_value"),
        ("EntryPoint", "custom<ExecutionModel>($execution_model) $fn `` custom<FurtherSymbols>($interface) attr-dict"),
        ("ExecutionMode", "$fn custom<ExecutionMode>($execution_mode) `` custom<FurtherNumbers>($values) attr-dict"),
        ("mlir.loop", "`` custom<LoopControl>($loop_control) (`->` type($results)^)? $body attr-dict"),
        ("mlir.selection", "`` custom<SelectionControl>($selection_control) (`->` type($results)^)? $body attr-dict"),
    ];
    for (name, syntax) in syntaxes {
        hooks.op(&format!("spirv.{name}")).syntax_string(syntax);
    }
    // MLIR reads no attributes in these.
    for name in ["EntryPoint", "ExecutionMode", "mlir.loop", "mlir.selection"] {
        hooks.op(&format!("spirv.{name}")).custom_if(|op| op.discardable_attributes().is_empty());
    }
    for name in ["FClamp", "SClamp", "UClamp", "Fma"] {
        hooks
            .op(&format!("spirv.GL.{name}"))
            .needing(&["x", "y", "z", "result"])
            .describe(|op| _ = op.assume_same_type(&["x", "y", "z", "result"]))
            .syntax_string("operands attr-dict `:` type($result)");
    }
    hooks.op("spirv.mlir.addressof").result_names(|op, names| {
        let variable = op.attribute("variable").and_then(Attribute::get::<SymbolRef>);
        if let Some((result, name)) = op.results().next().zip(variable.and_then(|symbol| symbol.root().as_str())) {
            names.suggest(result, &format!("{name}_addr"));
        }
    });
    hooks.op("spirv.func").only_if(has_body_and_type).syntax(parse_function, print_function).custom_if(|op| {
        has_plain_head(op) && op.attribute(VISIBILITY).is_none() && op.attribute(FUNCTION_CONTROL).is_some()
    });
}

/// Reads a case of the enumeration `kind` as a word or a string. Several bits have `|` between them.
fn read_case(p: &mut Parser<'_>, kind: &str) -> Parsed<Attribute> {
    let (start, words) = (p.offset(), p.name()?);
    if !words.as_str().contains('|') {
        return enum_attribute(p, kind, words.as_str());
    }
    let text = format!("#{kind}<{}>", Printer::render(|p| _ = p.string(words.as_str())));
    Attribute::parse(p.context(), &text).map_err(|why| p.error_at(start, why.message()))
}

/// What stands between the angle brackets of an enumeration's attribute.
fn case_text(attribute: Option<&Attribute>) -> String {
    let text = attribute.map(Attribute::to_string).unwrap_or_default();
    text.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or_default().to_owned()
}

fn case(kind: &'static str, is_quoted: bool) -> Directive {
    directive(
        &[Property],
        move |p, arguments| read_case(p, kind).map(|case| arguments.set_property(0, Some(case))),
        move |fields, p| {
            let text = case_text(fields.property(0));
            _ = if is_quoted { p.string(text) } else { p.text(&text) };
        },
    )
}

/// `control(Case)`, which is left out for the case `None`.
fn control(kind: &'static str) -> Directive {
    let control = directive(
        &[Property],
        move |p, arguments| {
            let case = match p.eat("control") {
                true => p.enclosed("(", ")", |p| read_case(p, kind))?,
                false => enum_attribute(p, kind, "None")?,
            };
            arguments.set_property(0, Some(case));
            Ok(())
        },
        |fields, p| {
            let text = case_text(fields.property(0));
            if text != "None" {
                p.text(" control(").text(&text).text(")");
            }
        },
    );
    // MLIR reads only one bit here.
    control.only_if(|fields| !case_text(fields.property(0)).contains('|'))
}

/// The elements of an array, each after a comma.
fn further(read: fn(&mut Parser<'_>) -> Parsed<Attribute>) -> Directive {
    directive(
        &[Property],
        move |p, arguments| {
            let mut items = Vec::new();
            while p.eat(",") {
                items.push(read(p)?);
            }
            arguments.set_property(0, Some(array(p, items)?));
            Ok(())
        },
        |fields, p| {
            for item in elements(fields.property(0)) {
                p.text(", ").attribute_without_type(item);
            }
        },
    )
}

/// Reads `set, binding`.
fn parse_binding<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    arguments.set_property(0, Some(p.attribute_of(Type::i32())?));
    p.expect(",")?;
    arguments.set_property(1, Some(p.attribute_of(Type::i32())?));
    Ok(())
}

fn print_binding(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list((0..2).filter_map(|position| fields.property(position)?.as_i64()));
}

/// Reads the type of a variable's pointer, which gives its storage class and the type of its initial value.
fn parse_pointer<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (start, pointer) = (p.offset(), p.ty()?);
    let Some(&[pointee, class]) = parts(&pointer.into(), DIALECT, "ptr").as_deref() else {
        return Err(p.error_at(start, "expected a '!spirv.ptr'"));
    };
    if !arguments.operands(0).is_empty() {
        let pointee = Type::parse(p.context(), pointee).map_err(|why| p.error_at(start, why.message()))?;
        arguments.set_types(1, &[pointee]);
    }
    arguments.set_types(2, &[pointer]);
    arguments.set_property(3, Some(enum_attribute(p, "spirv.storage_class", class)?));
    Ok(())
}

fn follows_from_pointer(fields: DirectiveFields<'_>) -> bool {
    let parts = type_at(fields, 2).and_then(|pointer| parts(&pointer.into(), DIALECT, "ptr"));
    let Some(&[pointee, class]) = parts.as_deref() else { return false };
    fields.property(3).and_then(|given| keyword_of(fields.op(), given)) == Some(class)
        && type_at(fields, 1).is_none_or(|initial| initial.to_string() == pointee)
}

/// The attribute that numbers a specialization constant.
const IDENTIFIER: &str = "spec_id";

/// Reads `spec_id(number)`, if it is next.
fn parse_identifier<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.eat(IDENTIFIER) {
        let number = p.enclosed("(", ")", |p| p.attribute_of(Type::i64()))?;
        arguments.state().set_attribute(IDENTIFIER, number);
    }
    Ok(())
}

fn has_only_identifier(fields: DirectiveFields<'_>) -> bool {
    let has_identifier = fields.op().attribute(IDENTIFIER).is_some_and(|number| number.ty() == Some(Type::i64()));
    fields.op().discardable_attributes().len() == usize::from(has_identifier)
}

fn print_identifier(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if let Some(number) = fields.op().attribute(IDENTIFIER) {
        p.text(" spec_id(").attribute_without_type(number).text(")");
    }
}

/// Reads a function, whose signature is followed by a string such as `"Inline"`.
fn parse_function(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let signature = parse_head(p, state)?;
    state.set_attribute(FUNCTION_CONTROL, read_case(p, "spirv.function_control")?);
    p.attributes_with_keyword(state)?;
    signature.parse_body(p, state)
}

fn print_function(op: Op<'_>, p: &mut Printer<'_>) {
    let (Some(name), Some(ty)) = (op.symbol_name(), function_type(op)) else { return };
    let elided = [&SPELLED[..], &[FUNCTION_CONTROL]].concat();
    p.text(" ").symbol_name(name).function_with(op, ty.inputs(), ty.results(), false, &elided, |p| {
        p.text(" ").string(case_text(op.attribute(FUNCTION_CONTROL)));
    });
}
