//! The clauses of OpenACC.
//!
//! Most clauses can be given once for each kind of device. The op then holds arrays that say which device each operand,
//! or each segment of operands, is for. A clause that names no device is for the device `none`.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::define::ArgumentKind::{Operands, Property, Regions, Types};
use isogloss_ir::define::Directive;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{
    Argument, Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, RegionStyle, SymbolRef, Type,
    Values,
};
use isogloss_ods::Hooks;

use crate::classes::is_pointer_like;
use crate::syntax::{
    Typed, array, directive, elements, enum_attribute, integers, keyword_of, print_each_typed, print_lists, type_at,
};

pub(crate) fn register(hooks: &mut Hooks) {
    let mut add = |name: &str, directive: Directive| _ = hooks.directive("acc", name, directive);
    add("Var", directive(&[Operands], parse_variable, print_variable));
    add("VarPtrType", directive(&[Types, Property], parse_variable_type, print_variable_type));
    add("AccVar", directive(&[Operands, Types], parse_device_variable, print_device_variable));
    let recipe = directive(
        &[Property],
        |p, arguments| p.attribute().map(|symbol| arguments.set_property(0, Some(symbol))),
        |fields, p| _ = p.list(fields.property(0)),
    );
    add("RecipeSym", recipe);

    let operands = directive(&[Operands, Types, Property], parse_operands, print_operands);
    add("DeviceTypeOperands", operands.only_if(|fields| is_absent(fields) || has_device_for_each(fields)));
    let segments = directive(&[Operands, Types, Property, Property], parse_segments, print_segments);
    let segments = segments.only_if(|fields| is_absent(fields) || has_segments(fields, 2, 3));
    add("NumGangs", segments);
    add("DeviceTypeOperandsWithSegment", segments);
    let or_keyword =
        directive(&[Operands, Types, Property, Property], parse_operands_or_keyword, print_operands_or_keyword);
    let can_print = |fields: DirectiveFields<'_>| {
        is_bare(fields, 3) || (has_device_for_each(fields) && fields.property(3).is_none())
    };
    add("DeviceTypeOperandsWithKeywordOnly", or_keyword.only_if(can_print));
    let or_flag = directive(&[Operands, Types, Property], parse_operands_or_flag, print_operands_or_flag);
    let or_flag = or_flag.only_if(|fields| fields.values(0).is_empty() || fields.property(2).is_none());
    add("OperandWithKeywordOnly", or_flag);
    add("OperandsWithKeywordOnly", or_flag);

    let with_four_arrays = &[Operands, Types, Property, Property, Property, Property];
    add("WaitClause", directive(with_four_arrays, parse_wait, print_wait).only_if(can_print_wait));
    add("GangClause", directive(with_four_arrays, parse_gang, print_gang).only_if(can_print_gang));
    add("CombinedConstructsLoop", directive(&[Property], parse_combined, print_combined));
    let control =
        directive(&[Regions, Operands, Types, Operands, Types, Operands, Types], parse_control, print_control);
    add("LoopControl", control.only_if(can_print_control));

    let devices = directive(&[Property], parse_device_list, print_device_list);
    add("DeviceTypeArrayAttr", devices.only_if(|fields| is_absent(fields) || !elements(fields.property(0)).is_empty()));
    add(
        "RoutineGangClause",
        directive(&[Property; 3], parse_routine_gang, print_routine_gang).only_if(can_print_routine_gang),
    );
    add("BindName", directive(&[Property; 4], parse_bind, print_bind).only_if(can_print_bind));
}

fn parse_variable<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if !p.eat("varPtr") {
        p.expect("var")?;
    }
    p.expect("(")?;
    arguments.set_operands(0, &[p.value_name()?]);
    Ok(())
}

fn print_variable(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.text(if type_at(fields, 0).is_some_and(is_pointer_like) { "varPtr(" } else { "var(" }).list(fields.values(0));
}

/// The type of the data of a variable of type `ty`, unless `varType(..)` says otherwise.
fn data_type(ty: Type) -> Type {
    ty.get().map_or(ty, MemRefType::element)
}

fn parse_variable_type<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ty = p.ty()?;
    p.expect(")")?;
    let data = if p.eat("varType") { p.enclosed("(", ")", Parser::ty)? } else { data_type(ty) };
    arguments.set_types(0, &[ty]);
    arguments.set_property(1, Some(data.into()));
    Ok(())
}

fn print_variable_type(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let (ty, data) = (type_at(fields, 0), fields.property(1).and_then(Attribute::as_type));
    p.list(ty).text(")");
    let is_opaque_pointer = ty.is_some_and(|ty| is_pointer_like(ty) && !ty.is::<MemRefType>());
    if ty.map(data_type) != data || is_opaque_pointer {
        p.text(" varType(").list(data).text(")");
    }
}

fn parse_device_variable<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if !p.eat("accPtr") {
        p.expect("accVar")?;
    }
    p.enclosed("(", ")", Typed::read_lists).map(|operand| operand.store(arguments, 0))
}

fn print_device_variable(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.text(if type_at(fields, 0).is_some_and(is_pointer_like) { "accPtr(" } else { "accVar(" });
    print_lists(p, fields.values(0)).text(")");
}

fn no_device(p: &Parser<'_>) -> Parsed<Attribute> {
    enum_attribute(p, "acc.device_type", "none")
}

/// Reads the `[#device]` that may follow an operand or a segment.
fn read_device(p: &mut Parser<'_>) -> Parsed<Attribute> {
    if p.is_at("[") { p.enclosed("[", "]", Parser::attribute) } else { no_device(p) }
}

fn print_device<'p, 'a>(
    fields: DirectiveFields<'_>,
    p: &'p mut Printer<'a>,
    device: &Attribute,
) -> &'p mut Printer<'a> {
    if keyword_of(fields.op(), device) == Some("none") { p } else { p.text(" [").print(device).text("]") }
}

/// Reads how a clause starts. If it is a bare keyword, this sets the devices at `position` and returns `None`. Otherwise
/// it returns the devices in any `[#a, #b],` after the parenthesis, for which the clause has no operands.
fn read_opening(
    p: &mut Parser<'_>,
    arguments: &mut DirectiveArguments<'_, '_>,
    position: usize,
) -> Parsed<Option<Vec<Attribute>>> {
    if !p.eat("(") {
        arguments.set_property(position, Some(array(p, [no_device(p)?])?));
        return Ok(None);
    }
    if !p.is_at("[") {
        return Ok(Some(Vec::new()));
    }
    let devices = p.delimited("[", "]", Parser::attribute)?;
    p.expect(",").map(|()| Some(devices))
}

fn print_opening(fields: DirectiveFields<'_>, p: &mut Printer<'_>, position: usize) {
    let devices = elements(fields.property(position));
    p.text("(");
    if !devices.is_empty() {
        p.text("[").list(devices).text("], ");
    }
}

/// Whether the arguments that are operands are empty, and those that are properties are absent, but for `except`.
fn has_only(fields: DirectiveFields<'_>, except: Option<usize>) -> bool {
    let has_operands = fields.count() > 1 && fields.is_type(1) && !fields.values(0).is_empty();
    !has_operands && (0..fields.count()).all(|position| Some(position) == except || fields.property(position).is_none())
}

fn is_absent(fields: DirectiveFields<'_>) -> bool {
    has_only(fields, None)
}

/// Whether the clause is absent or only a keyword, whose devices are at `position`.
fn is_bare(fields: DirectiveFields<'_>, position: usize) -> bool {
    let is_none =
        |devices| matches!(elements(Some(devices))[..], [only] if keyword_of(fields.op(), only) == Some("none"));
    has_only(fields, Some(position)) && fields.property(position).is_none_or(is_none)
}

fn has_device_for_each(fields: DirectiveFields<'_>) -> bool {
    !fields.values(0).is_empty() && elements(fields.property(2)).len() == fields.values(0).len()
}

/// Whether the sizes at `sizes` divide the operands into segments, each with a device at `devices`.
fn has_segments(fields: DirectiveFields<'_>, devices: usize, sizes: usize) -> bool {
    let sizes = integers(fields.property(sizes));
    !sizes.is_empty()
        && sizes.iter().all(|&size| size > 0)
        && sizes.iter().sum::<i64>() == fields.values(0).len() as i64
        && elements(fields.property(devices)).len() == sizes.len()
}

/// Reads `%a : type [#device], ...`.
fn parse_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut operands = Typed::default();
    let devices: Vec<Attribute> = p.separated(|p| operands.read_one(p).and_then(|()| read_device(p)))?;
    operands.store(arguments, 0);
    arguments.set_property(2, Some(array(p, devices)?));
    Ok(())
}

fn print_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list_with(fields.values(0).zip(elements(fields.property(2))), |p, (value, device)| {
        print_device(fields, p.print(value).text(" : ").print(value.ty()), device)
    });
}

fn parse_operands_or_keyword<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let Some(bare) = read_opening(p, arguments, 3)? else { return Ok(()) };
    if !bare.is_empty() {
        arguments.set_property(3, Some(array(p, bare)?));
    }
    parse_operands(p, arguments)?;
    p.expect(")")
}

fn print_operands_or_keyword(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if !fields.values(0).is_empty() {
        print_operands(fields, p.text("("));
        p.text(")");
    }
}

fn parse_operands_or_flag<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.is_at("(") {
        p.enclosed("(", ")", Typed::read_lists)?.store(arguments, 0);
    } else {
        arguments.set_property(2, Some(Attribute::UNIT));
    }
    Ok(())
}

fn print_operands_or_flag(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if !fields.values(0).is_empty() {
        print_lists(p.text("("), fields.values(0)).text(")");
    }
}

/// Reads `{operands} [#device], ...`, and sets the operands, and the devices and the sizes at these positions.
/// `read_prefix` reads what stands before an operand, and is told whether that is the first of its segment.
fn read_segments<'s>(
    p: &mut Parser<'s>,
    arguments: &mut DirectiveArguments<'_, 's>,
    [devices_at, sizes_at]: [usize; 2],
    mut read_prefix: impl FnMut(&mut Parser<'s>, bool) -> Parsed<()>,
) -> Parsed<()> {
    let mut operands = Typed::default();
    let mut sizes = Vec::new();
    let devices: Vec<Attribute> = p.separated(|p| {
        let before = operands.names.len();
        p.expect("{")?;
        p.separated::<(), ()>(|p| read_prefix(p, operands.names.len() == before).and_then(|()| operands.read_one(p)))?;
        p.expect("}")?;
        sizes.push((operands.names.len() - before) as i32);
        read_device(p)
    })?;
    operands.store(arguments, 0);
    arguments.set_property(devices_at, Some(array(p, devices)?));
    arguments.set_property(sizes_at, Some(DenseArray::from_iter(sizes).into()));
    Ok(())
}

/// Prints what [`read_segments`] reads. `print_segment` is given the number of a segment, the position of its first
/// operand, and its operands.
fn write_segments(
    fields: DirectiveFields<'_>,
    p: &mut Printer<'_>,
    [devices_at, sizes_at]: [usize; 2],
    print_segment: impl Fn(&mut Printer<'_>, usize, usize, Values<'_>),
) {
    let mut end = 0;
    let segments = integers(fields.property(sizes_at)).into_iter().zip(elements(fields.property(devices_at)));
    p.list_with(segments.enumerate(), |p, (number, (size, device))| {
        let start = end;
        end += size as usize;
        print_segment(p.text("{"), number, start, fields.values(0).slice(start..end));
        print_device(fields, p.text("}"), device)
    });
}

fn parse_segments<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    read_segments(p, arguments, [2, 3], |_, _| Ok(()))
}

fn print_segments(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    write_segments(fields, p, [2, 3], |p, _, _, values| _ = print_each_typed(p, values));
}

fn parse_wait<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let Some(bare) = read_opening(p, arguments, 5)? else { return Ok(()) };
    let mut has_number = Vec::new();
    read_segments(p, arguments, [2, 3], |p, is_first| {
        let is_number = is_first && p.eat("devnum");
        has_number.extend(is_first.then_some(Attribute::from(is_number)));
        if is_number { p.expect(":") } else { Ok(()) }
    })?;
    arguments.set_property(4, Some(array(p, has_number)?));
    arguments.set_property(5, Some(array(p, bare)?));
    p.expect(")")
}

fn can_print_wait(fields: DirectiveFields<'_>) -> bool {
    let has_flags = elements(fields.property(4)).len() == integers(fields.property(3)).len();
    is_bare(fields, 5) || (has_segments(fields, 2, 3) && has_flags && fields.property(5).is_some())
}

fn print_wait(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.values(0).is_empty() {
        return;
    }
    let has_number = elements(fields.property(4));
    print_opening(fields, p, 5);
    write_segments(fields, p, [2, 3], |p, number, _, values| {
        let is_number = has_number.get(number).and_then(|flag| flag.as_bool()) == Some(true);
        print_each_typed(p.text(if is_number { "devnum: " } else { "" }), values);
    });
    p.text(")");
}

/// What an operand of `gang` may be: its word in the clause, and its case of `#acc.gang_arg_type`.
const GANG_ARGUMENTS: [(&str, &str); 3] = [("num", "Num"), ("dim", "Dim"), ("static", "Static")];

fn parse_gang<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let Some(bare) = read_opening(p, arguments, 5)? else { return Ok(()) };
    let mut kinds = Vec::new();
    read_segments(p, arguments, [3, 4], |p, _| {
        let found = GANG_ARGUMENTS.iter().find(|(word, _)| p.eat(word));
        let (_, case) = found.ok_or_else(|| p.expected("'num', 'dim' or 'static'"))?;
        kinds.push(enum_attribute(p, "acc.gang_arg_type", case)?);
        p.expect("=")
    })?;
    arguments.set_property(2, Some(array(p, kinds)?));
    arguments.set_property(5, Some(array(p, bare)?));
    p.expect(")")
}

fn can_print_gang(fields: DirectiveFields<'_>) -> bool {
    is_bare(fields, 5) || (has_segments(fields, 3, 4) && has_device_for_each(fields) && fields.property(5).is_some())
}

fn print_gang(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.values(0).is_empty() {
        return;
    }
    let kinds = elements(fields.property(2));
    print_opening(fields, p, 5);
    write_segments(fields, p, [3, 4], |p, _, start, values| {
        p.list_with(values.zip(&kinds[start..]), |p, (value, kind)| {
            let found = GANG_ARGUMENTS.iter().find(|(_, case)| keyword_of(fields.op(), kind) == Some(case));
            p.text(found.map_or("", |(word, _)| word)).text("=").print(value).text(" : ").print(value.ty())
        });
    });
    p.text(")");
}

fn parse_combined<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let case = format!("{}_loop", p.identifier()?);
    arguments.set_property(0, Some(enum_attribute(p, "acc.combined_constructs", &case)?));
    Ok(())
}

fn print_combined(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let keyword = fields.property(0).and_then(|kind| keyword_of(fields.op(), kind));
    p.text(keyword.unwrap_or_default().trim_end_matches("_loop"));
}

/// Reads `control(%i : index) = (..) to (..) step (..)` if it is next, and the body.
fn parse_control<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut counters: Vec<Argument<'s>> = Vec::new();
    if p.eat("control") {
        counters = p.delimited("(", ")", Parser::argument)?;
        for (word, position) in [("=", 1), ("to", 3), ("step", 5)] {
            p.expect(word)?;
            p.enclosed("(", ")", Typed::read_lists)?.store(arguments, position);
        }
    }
    arguments.set_regions(0, vec![p.region(&counters)?]);
    Ok(())
}

fn can_print_control(fields: DirectiveFields<'_>) -> bool {
    let counters =
        fields.regions(0).filter_map(|body| body.entry()).map(|entry| entry.arguments().len()).sum::<usize>();
    [1, 3, 5].iter().all(|&position| fields.values(position).len() == counters)
}

fn print_control(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for body in fields.regions(0) {
        if let Some(entry) = body.entry().filter(|entry| !entry.arguments().is_empty()) {
            print_each_typed(p.text("control("), entry.arguments());
            print_lists(p.text(") = ("), fields.values(1));
            print_lists(p.text(") to ("), fields.values(3));
            print_lists(p.text(")  step ("), fields.values(5)).text(") ");
        }
        p.region(body, RegionStyle::new().hide_arguments());
    }
}

fn parse_device_list<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let devices = if p.is_at("(") { p.enclosed("(", ")", Parser::attribute)? } else { array(p, [no_device(p)?])? };
    arguments.set_property(0, Some(devices));
    Ok(())
}

fn print_device_list(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if !is_bare(fields, 0) {
        p.text("(").list(fields.property(0)).text(")");
    }
}

fn parse_routine_gang<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let Some(bare) = read_opening(p, arguments, 0)? else { return Ok(()) };
    let mut dimensions = Vec::new();
    let devices: Vec<Attribute> = p.separated(|p| {
        p.expect("dim")?;
        p.expect(":")?;
        dimensions.push(p.attribute()?);
        read_device(p)
    })?;
    arguments.set_property(0, Some(array(p, bare)?));
    arguments.set_property(1, Some(array(p, dimensions)?));
    arguments.set_property(2, Some(array(p, devices)?));
    p.expect(")")
}

fn can_print_routine_gang(fields: DirectiveFields<'_>) -> bool {
    let count = elements(fields.property(1)).len();
    is_bare(fields, 0) || (count > 0 && elements(fields.property(2)).len() == count && fields.property(0).is_some())
}

fn print_routine_gang(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.property(1).is_some() {
        print_opening(fields, p, 0);
        let entries = elements(fields.property(1)).into_iter().zip(elements(fields.property(2)));
        p.list_with(entries, |p, (dimension, device)| print_device(fields, p.text("dim: ").print(dimension), device))
            .text(")");
    }
}

/// Reads names, each a symbol or a string, with their devices. The arguments are the symbols, the strings, and the devices
/// of each.
fn parse_bind<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut lists: [Vec<Attribute>; 4] = Default::default();
    p.separated::<(), ()>(|p| {
        let name = p.attribute()?;
        let position = usize::from(!name.is::<SymbolRef>());
        lists[position].push(name);
        lists[position + 2].push(read_device(p)?);
        Ok(())
    })?;
    for (position, list) in lists.into_iter().enumerate() {
        arguments.set_property(position, Some(array(p, list)?));
    }
    Ok(())
}

fn can_print_bind(fields: DirectiveFields<'_>) -> bool {
    let [symbols, strings, of_symbols, of_strings] =
        [0, 1, 2, 3].map(|position| elements(fields.property(position)).len());
    let has_all = (0..4).all(|position| fields.property(position).is_some());
    is_absent(fields) || (has_all && symbols + strings > 0 && symbols == of_symbols && strings == of_strings)
}

fn print_bind(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let entries =
        |position| elements(fields.property(position)).into_iter().zip(elements(fields.property(position + 2)));
    p.list_with(entries(0).chain(entries(1)), |p, (name, device)| print_device(fields, p.print(name), device));
}
