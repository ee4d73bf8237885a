//! Pieces of syntax that the hooks of several dialects share.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::{ArgumentKind, Directive, Input};
use isogloss_ir::{
    Attribute, DirectiveArguments, DirectiveFields, Op, Parsed, Parser, Printer, ShortList, Type, ValueName, Values,
};
use isogloss_ods::LoadedDialect;

/// A directive for the calls whose arguments are of just these `kinds`.
pub(crate) fn directive(
    kinds: &'static [ArgumentKind<'static>],
    parse: impl for<'s> Fn(&mut Parser<'s>, &mut DirectiveArguments<'_, 's>) -> Parsed<()> + Send + Sync + 'static,
    print: impl Fn(DirectiveFields<'_>, &mut Printer<'_>) + Send + Sync + 'static,
) -> Directive {
    Directive::by_arguments(parse, print).taking(move |found| found == kinds)
}

/// Operands that have been read, each with its type.
#[derive(Default)]
pub(crate) struct Typed<'s> {
    pub(crate) names: Vec<ValueName<'s>>,
    pub(crate) types: Vec<Type>,
}

impl<'s> Typed<'s> {
    /// Reads `%a : type`.
    pub(crate) fn read_one(&mut self, p: &mut Parser<'s>) -> Parsed<()> {
        self.names.push(p.value_name()?);
        p.expect(":")?;
        self.types.push(p.ty()?);
        Ok(())
    }

    /// Reads `%a, %b : type, type`.
    pub(crate) fn read_lists(p: &mut Parser<'s>) -> Parsed<Self> {
        let names = p.value_names()?.to_vec();
        p.expect(":")?;
        Ok(Self { names, types: p.type_list()?.to_vec() })
    }

    /// Sets the operands at `position`, and their types at the next position.
    pub(crate) fn store(&self, arguments: &mut DirectiveArguments<'_, 's>, position: usize) {
        arguments.set_operands(position, &self.names);
        arguments.set_types(position + 1, &self.types);
    }
}

/// Prints `%a : type, %b : type`.
pub(crate) fn print_each_typed<'p, 'a>(p: &'p mut Printer<'a>, values: Values<'_>) -> &'p mut Printer<'a> {
    p.list_with(values, |p, value| p.print(value).text(" : ").print(value.ty()))
}

/// Prints `%a, %b : type, type`.
pub(crate) fn print_lists<'p, 'a>(p: &'p mut Printer<'a>, values: Values<'_>) -> &'p mut Printer<'a> {
    p.list(values.clone()).text(" : ").list(values.types())
}

/// The type of the first value of the argument at `position`.
pub(crate) fn type_at(fields: DirectiveFields<'_>, position: usize) -> Option<Type> {
    fields.values(position).types().next()
}

/// An array of what has been read.
pub(crate) fn array(p: &Parser<'_>, elements: impl IntoIterator<Item = Attribute>) -> Parsed<Attribute> {
    Attribute::try_new(Array::from_iter(elements)).map_err(|why| p.op_error(why))
}

/// The elements of `attribute`. There are none if it is absent or no array.
pub(crate) fn elements(attribute: Option<&Attribute>) -> Vec<&Attribute> {
    attribute.and_then(Attribute::get::<Array>).map_or_else(Vec::new, |array| array.iter().collect())
}

pub(crate) fn dense_i64(numbers: impl IntoIterator<Item = i64>) -> Attribute {
    DenseArray::from_iter(numbers).into()
}

/// The numbers in a dense array, or in an array of integers.
pub(crate) fn integers(attribute: Option<&Attribute>) -> Vec<i64> {
    match attribute.and_then(Attribute::get::<DenseArray>) {
        Some(dense) => dense.integers().collect(),
        None => elements(attribute).into_iter().filter_map(Attribute::as_i64).collect(),
    }
}

/// Reads `[1, 2]`.
pub(crate) fn read_integers(p: &mut Parser<'_>) -> Parsed<Vec<i64>> {
    p.delimited("[", "]", Parser::integer::<i64>)
}

/// Prints `[1, 2]`.
pub(crate) fn print_integers<'p, 'a>(p: &'p mut Printer<'a>, attribute: Option<&Attribute>) -> &'p mut Printer<'a> {
    p.text("[").list(integers(attribute)).text("]")
}

/// The loaded dialect that the type or attribute `name` belongs to.
fn dialect_of<'s>(p: &Parser<'s>, name: &str) -> Option<&'s LoadedDialect> {
    LoadedDialect::of(p.context(), name.split_once('.')?.0)
}

/// The `EnumAttr` called `name` that holds the case `keyword`.
pub(crate) fn enum_attribute(p: &Parser<'_>, name: &str, keyword: &str) -> Parsed<Attribute> {
    let found = dialect_of(p, name).and_then(|dialect| dialect.enum_attribute(name, keyword));
    found.ok_or_else(|| p.op_error(format_args!("`{keyword}` is no case of '#{name}'")))
}

/// The keyword of the case that `attribute`, an `EnumAttr` of the dialect of `op`, holds.
pub(crate) fn keyword_of<'a>(op: Op<'a>, attribute: &Attribute) -> Option<&'a str> {
    LoadedDialect::of(op.context(), op.name().dialect())?.keyword_of(attribute)
}

/// The loaded attribute called `name` with these parameters.
pub(crate) fn make_attribute(p: &Parser<'_>, name: &str, parameters: Vec<Attribute>) -> Parsed<Attribute> {
    let kind = dialect_of(p, name).and_then(|dialect| dialect.attribute_named(name));
    let kind = kind.ok_or_else(|| p.op_error(format_args!("the attribute '#{name}' is not defined")))?;
    kind.make(parameters).map_err(|why| p.op_error(why))
}

/// The loaded type called `name` with these parameters.
pub(crate) fn make_type(p: &Parser<'_>, name: &str, parameters: Vec<Attribute>) -> Parsed<Type> {
    let kind = dialect_of(p, name).and_then(|dialect| dialect.type_named(name));
    let kind = kind.ok_or_else(|| p.op_error(format_args!("the type '!{name}' is not defined")))?;
    kind.make(parameters).map_err(|why| p.op_error(why))
}

/// The first parameter of `ty`, if it is a loaded type called `name` and that parameter is a type.
pub(crate) fn content_of(ty: Type, name: &str) -> Option<Type> {
    let loaded = ty.get::<isogloss_ir::define::ParametricType>().filter(|loaded| loaded.name().as_str() == name)?;
    loaded.parameters().first()?.as_type()
}

/// An inference that gives the type of its one input.
pub(crate) fn same_as_input(inputs: &[Input<'_>]) -> Option<ShortList<Type>> {
    Some([inputs[0].ty().or_else(|| inputs[0].property()?.ty())?].into_iter().collect())
}

/// The operands of the field `name`.
pub(crate) fn operands_named<'a>(op: Op<'a>, name: &str) -> Values<'a> {
    let field = op.name().description().fields().find(|field| field.name() == name);
    field.map_or_else(|| op.operands().slice(..0), |field| op.operand_group(field.index()))
}

/// Reads `{"name" = %value, ...}` if it is next, into a field of operands and an array of their names.
pub(crate) fn read_named_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut names = Vec::new();
    let mut values = Vec::new();
    // The attribute dictionary may come next instead.
    if p.look_ahead(|p| p.eat("{") && (p.is_at("}") || (p.string().is_ok() && p.eat("=") && p.is_at("%")))) {
        values = p.delimited("{", "}", |p| {
            names.push(p.string()?.into());
            p.expect("=")?;
            p.value_name()
        })?;
    }
    arguments.set_operands(0, &values);
    arguments.set_property(1, Some(array(p, names)?));
    Ok(())
}

/// Prints what [`read_named_operands`] reads, after `prefix`.
pub(crate) fn print_named_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>, prefix: &str) {
    if !fields.values(0).is_empty() {
        let entries = elements(fields.property(1)).into_iter().zip(fields.values(0));
        p.text(prefix)
            .text("{")
            .list_with(entries, |p, (name, value)| p.print(name).text(" = ").print(value))
            .text("}");
    }
}

/// Whether the array at position 1 has an element for each operand at position 0.
pub(crate) fn names_each_operand(fields: DirectiveFields<'_>) -> bool {
    elements(fields.property(1)).len() == fields.values(0).len()
}
