//! The `gpu` dialect.

use isogloss_ir::define::ArgumentKind::{Operands, Property, Types};
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, attributes_at};
use isogloss_ir::{
    Argument, Attribute, Dictionary, DirectiveArguments, DirectiveFields, Op, OpState, Parsed, Parser, Printer,
    RegionStyle, Type, ValueName, Values,
};
use isogloss_ods::Hooks;

use crate::functions::{self, function_type};
use crate::syntax::{
    Typed, array, directive, elements, enum_attribute, keyword_of, operands_named, print_each_typed, type_at,
};

const KERNEL: &str = "gpu.kernel";
/// The attribute that counts the arguments of the body that are memory of the workgroup. Private memory follows them.
const WORKGROUP_COUNT: &str = "workgroup_attributions";
const WORKGROUP_ATTRIBUTES: &str = "workgroup_attrib_attrs";
const PRIVATE_ATTRIBUTES: &str = "private_attrib_attrs";

/// The ops that give an index along one dimension, and name their result after it.
const INDEX_OPS: [&str; 9] = [
    "block_dim",
    "block_id",
    "cluster_block_id",
    "cluster_dim",
    "cluster_dim_blocks",
    "cluster_id",
    "global_id",
    "grid_dim",
    "thread_id",
];

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.directive("gpu", "AsyncDependencies", directive(&[Types, Operands], parse_dependencies, print_dependencies));
    hooks.directive("gpu", "AllReduceOperation", directive(&[Property], parse_reduction, print_reduction));
    let handler = directive(&[Property], parse_handler, print_handler);
    hooks.directive("gpu", "OffloadingHandler", handler.only_if(|fields| fields.property(0).is_some()));
    let size_type = directive(&[Types, Operands, Types, Types, Types], parse_size_type, print_size_type);
    hooks.directive(
        "gpu",
        "LaunchDimType",
        size_type.only_if(|fields| (2..5).all(|at| fields.values(at).types().all(|ty| Some(ty) == type_at(fields, 0)))),
    );
    hooks.directive(
        "gpu",
        "LaunchFuncOperands",
        directive(&[Operands, Types], parse_kernel_operands, print_kernel_operands),
    );
    hooks.payload("#gpu.object").directive("Object", parse_object, print_object);

    hooks
        .op("gpu.func")
        .only_if(functions::has_body_and_type)
        .syntax(parse_function, print_function)
        .custom_if(can_print_function);
    let launch = hooks.op("gpu.launch").only_if(|op| op.fields().map(|field| field.name()).eq(LAUNCH_FIELDS));
    launch.syntax(parse_launch, print_launch).custom_if(can_print_launch);
    hooks.op("gpu.warp_execute_on_lane_0").syntax_string(
        "`(` $laneid `)` `` `[` $warp_size `]` (`args` `(` $args^ `:` type($args) `)`)? (`->` custom<ResultTypes>(type($results))^)? $warpRegion attr-dict",
    );
    for name in INDEX_OPS {
        hooks.op(&format!("gpu.{name}")).result_names(move |op, names| {
            let dimension = op.attribute("dimension").and_then(|dimension| keyword_of(op, dimension));
            if let Some((result, dimension)) = op.results().next().zip(dimension) {
                names.suggest(result, &format!("{name}_{dimension}"));
            }
        });
    }
}

/// Reads `async [%a, %b]`, of which each part may be missing. It returns the type of the token, and the dependencies.
fn read_dependencies<'s>(p: &mut Parser<'s>) -> Parsed<(Option<Type>, Vec<ValueName<'s>>)> {
    let token = if p.eat("async") { Some(token_type(p)?) } else { None };
    Ok((token, if p.is_at("[") { p.delimited("[", "]", Parser::value_name)? } else { Vec::new() }))
}

fn token_type(p: &Parser<'_>) -> Parsed<Type> {
    Type::parse(p.context(), "!gpu.async.token").map_err(|why| p.op_error(why.message()))
}

fn write_dependencies(p: &mut Printer<'_>, is_async: bool, dependencies: Values<'_>) {
    p.text(if is_async { "async" } else { "" });
    if !dependencies.is_empty() {
        p.text(if is_async { " [" } else { "[" }).list(dependencies).text("]");
    }
}

fn parse_dependencies<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (token, dependencies) = read_dependencies(p)?;
    arguments.set_types(0, token.as_slice());
    arguments.set_operands(1, &dependencies);
    Ok(())
}

fn print_dependencies(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    write_dependencies(p, !fields.values(0).is_empty(), fields.values(1));
}

fn parse_reduction<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if !p.next_identifier().is_empty() {
        let keyword = p.identifier()?;
        arguments.set_property(0, Some(enum_attribute(p, "gpu.all_reduce_op", keyword)?));
    }
    Ok(())
}

fn print_reduction(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if let Some(keyword) = fields.property(0).and_then(|kind| keyword_of(fields.op(), kind)) {
        p.text(" ").text(keyword);
    }
}

const DEFAULT_HANDLER: &str = "#gpu.select_object";

fn parse_handler<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let handler = match p.is_at("<") {
        true => p.enclosed("<", ">", Parser::attribute)?,
        false => Attribute::parse(p.context(), DEFAULT_HANDLER).map_err(|why| p.op_error(why.message()))?,
    };
    arguments.set_property(0, Some(handler));
    Ok(())
}

fn print_handler(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if let Some(handler) = fields.property(0).filter(|handler| handler.to_string() != DEFAULT_HANDLER) {
        p.text("<").print(handler).text(">");
    }
}

/// Reads the type of the sizes of a launch, which is `index` unless it is given. The sizes of a cluster have it too.
fn parse_size_type<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ty = if p.eat(":") { p.ty()? } else { Type::index() };
    arguments.set_types(0, &[ty]);
    if !arguments.operands(1).is_empty() {
        for position in 2..5 {
            arguments.set_types(position, &[ty]);
        }
    }
    Ok(())
}

fn print_size_type(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if let Some(ty) = type_at(fields, 0).filter(|ty| !ty.is_index()) {
        p.text(": ").print(ty);
    }
}

fn parse_kernel_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut operands = Typed::default();
    if p.eat("args") {
        p.delimited::<(), ()>("(", ")", |p| operands.read_one(p))?;
    }
    operands.store(arguments, 0);
    Ok(())
}

fn print_kernel_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if !fields.values(0).is_empty() {
        print_each_typed(p.text("args("), fields.values(0)).text(")");
    }
}

/// The formats of an object with their numbers. The last is the default.
const OBJECT_FORMATS: [(&str, i64); 4] = [("offload", 1), ("assembly", 2), ("bin", 3), ("fatbin", 4)];

fn parse_object(p: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let given = OBJECT_FORMATS.iter().find(|(keyword, _)| p.eat(keyword));
    if given.is_some() {
        p.expect("=")?;
    }
    Ok(vec![given.unwrap_or(&OBJECT_FORMATS[3]).1.into(), p.string()?.into()])
}

fn print_object(parameters: &[Attribute], p: &mut Printer<'_>) {
    let [format, object] = parameters else { return };
    if let Some((keyword, _)) = OBJECT_FORMATS[..3].iter().find(|(_, number)| format.as_i64() == Some(*number)) {
        p.text(keyword).text(" = ");
    }
    p.print(object);
}

/// Reads `workgroup(..)` and `private(..)`, which declare further arguments of the body, and appends those.
fn read_attributions<'s>(p: &mut Parser<'s>, state: &mut OpState, arguments: &mut Vec<Argument<'s>>) -> Parsed<()> {
    for (keyword, property) in [("workgroup", WORKGROUP_ATTRIBUTES), ("private", PRIVATE_ATTRIBUTES)] {
        let mut dictionaries: Vec<Dictionary> = Vec::new();
        if p.eat(keyword) {
            dictionaries = p.delimited("(", ")", |p| {
                let argument = p.argument()?;
                let attributes = if p.is_at("{") { p.dictionary()? } else { Dictionary::new() };
                arguments.push(if p.is_at("loc") { p.with_location(argument)? } else { argument });
                Ok(attributes)
            })?;
        }
        if keyword == "workgroup" {
            state.set_attribute(WORKGROUP_COUNT, dictionaries.len() as i64);
        }
        if dictionaries.iter().any(|attributes| !attributes.is_empty()) {
            let dictionaries: Result<Vec<Attribute>, _> = dictionaries.into_iter().map(Attribute::try_new).collect();
            state.set_attribute(property, array(p, dictionaries.map_err(|why| p.op_error(why))?)?);
        }
    }
    Ok(())
}

/// The arguments of the body from `first` on, as those of the workgroup and the private ones.
fn attributions(op: Op<'_>, first: usize) -> Option<[Values<'_>; 2]> {
    let count = op.attribute(WORKGROUP_COUNT).filter(|count| count.ty() == Some(Type::i64()))?.as_i64()?;
    let arguments = op.region(0).entry()?.arguments();
    let middle = first.checked_add(count.try_into().ok()?).filter(|&middle| middle <= arguments.len())?;
    Some([arguments.slice(first..middle), arguments.slice(middle..)])
}

fn print_attributions(op: Op<'_>, p: &mut Printer<'_>, first: usize) {
    let clauses = [(" workgroup(", WORKGROUP_ATTRIBUTES), (" private(", PRIVATE_ATTRIBUTES)];
    for ((opening, property), values) in clauses.into_iter().zip(attributions(op, first).into_iter().flatten()) {
        if values.is_empty() {
            continue;
        }
        p.text(opening).list_with(values.enumerate(), |p, (position, value)| {
            p.print(value).text(" : ").print(value.ty());
            if let Some(attributes) = attributes_at(op, property, position) {
                p.text(" ").dictionary(attributes.iter());
            }
            p.argument_location(value)
        });
        p.text(")");
    }
}

fn parse_function(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let signature = functions::parse_head(p, state)?;
    let mut arguments = signature.arguments().to_vec();
    read_attributions(p, state, &mut arguments)?;
    if p.eat("kernel") {
        state.set_attribute(KERNEL, Attribute::UNIT);
    }
    p.attributes_with_keyword(state)?;
    state.add_regions([p.region(&arguments)?]);
    Ok(())
}

fn can_print_function(op: Op<'_>) -> bool {
    let Some(ty) = function_type(op) else { return false };
    let Some([workgroup, private]) = attributions(op, ty.inputs().len()) else { return false };
    let has_list_for = |property, count| op.attribute(property).is_none_or(|list| elements(Some(list)).len() == count);
    functions::has_plain_head(op)
        && op.region(0).entry().is_some_and(|entry| entry.arguments().types().zip(ty.inputs()).all(|(a, b)| a == b))
        && op.attribute(KERNEL).is_none_or(Attribute::is_unit)
        && has_list_for(ARGUMENT_ATTRIBUTES, ty.inputs().len())
        && has_list_for(WORKGROUP_ATTRIBUTES, workgroup.len())
        && has_list_for(PRIVATE_ATTRIBUTES, private.len())
}

fn print_function(op: Op<'_>, p: &mut Printer<'_>) {
    let (Some(name), Some(ty)) = (op.symbol_name(), function_type(op)) else { return };
    let mut spelled = vec![KERNEL, WORKGROUP_COUNT, WORKGROUP_ATTRIBUTES, PRIVATE_ATTRIBUTES];
    spelled.extend(functions::SPELLED.iter().filter(|&&name| name != isogloss_ir::symbols::VISIBILITY));
    p.text(" ").symbol_name(name).function_with(op, ty.inputs(), ty.results(), false, &spelled, |p| {
        print_attributions(op, p, ty.inputs().len());
        p.text(if op.attribute(KERNEL).is_some() { " kernel" } else { "" });
    });
}

const LAUNCH_FIELDS: [&str; 15] = [
    "asyncDependencies",
    "gridSizeX",
    "gridSizeY",
    "gridSizeZ",
    "blockSizeX",
    "blockSizeY",
    "blockSizeZ",
    "clusterSizeX",
    "clusterSizeY",
    "clusterSizeZ",
    "dynamicSharedMemorySize",
    "module",
    "function",
    "asyncToken",
    "body",
];

/// One level of a launch: `blocks(%x, %y, %z) in (%sx = %0, %sy = %1, %sz = %2)`. Each number is the position of the
/// first of three.
struct Level {
    keyword: &'static str,
    /// Among the arguments of the body.
    ids: usize,
    sizes: usize,
    /// Among the groups of operands.
    operands: usize,
}

/// In the order of the text. The first is optional.
const LEVELS: [Level; 3] = [
    Level { keyword: "clusters", ids: 12, sizes: 15, operands: 7 },
    Level { keyword: "blocks", ids: 0, sizes: 6, operands: 1 },
    Level { keyword: "threads", ids: 3, sizes: 9, operands: 4 },
];

fn parse_launch<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<()> {
    let (token, dependencies) = read_dependencies(p)?;
    let mut indices: [Option<ValueName<'s>>; 18] = [None; 18];
    let mut sizes: [Option<ValueName<'s>>; 10] = [None; 10];
    for level in &LEVELS[usize::from(!p.is_at("clusters"))..] {
        p.expect(level.keyword)?;
        for (axis, opening) in ["(", ",", ","].into_iter().enumerate() {
            p.expect(opening)?;
            indices[level.ids + axis] = Some(p.value_name()?);
        }
        p.expect(")")?;
        p.expect("in")?;
        for (axis, opening) in ["(", ",", ","].into_iter().enumerate() {
            p.expect(opening)?;
            indices[level.sizes + axis] = Some(p.value_name()?);
            p.expect("=")?;
            sizes[level.operands + axis] = Some(p.value_name()?);
        }
        p.expect(")")?;
    }
    let memory = if p.eat("dynamic_shared_memory_size") { Some(p.value_name()?) } else { None };
    for name in ["module", "function"] {
        if p.eat(name) {
            state.set_attribute(name, p.enclosed("(", ")", Parser::symbol_ref)?);
        }
    }

    let mut counts = vec![dependencies.len()];
    let dependency_type = token_type(p)?;
    p.add_operands_of(state, &dependencies, dependency_type)?;
    for size in &sizes[1..] {
        counts.push(size.iter().len());
        p.add_operands_of(state, size.as_slice(), Type::index())?;
    }
    counts.push(memory.iter().len());
    p.add_operands_of(state, memory.as_slice(), Type::i32())?;
    state.set_operand_sizes(&counts).add_results(token);

    let mut arguments = indices.into_iter().flatten().map(|name| Argument::new(name, Type::index())).collect();
    read_attributions(p, state, &mut arguments)?;
    state.add_regions([p.region(&arguments)?]);
    p.attributes(state)
}

/// How many arguments of the body of a launch are ids and sizes.
fn index_count(op: Op<'_>) -> usize {
    if operands_named(op, "clusterSizeX").is_empty() { 12 } else { 18 }
}

fn can_print_launch(op: Op<'_>) -> bool {
    let count = index_count(op);
    attributions(op, count).is_some()
        && op.region(0).entry().is_some_and(|entry| entry.arguments().types().take(count).all(Type::is_index))
        && (7..10).all(|group| op.operand_group(group).len() == op.operand_group(7).len())
        && (!op.results().is_empty() || op.operand_group(0).is_empty())
        && op.attribute(WORKGROUP_ATTRIBUTES).or(op.attribute(PRIVATE_ATTRIBUTES)).is_none()
}

fn print_launch(op: Op<'_>, p: &mut Printer<'_>) {
    let Some(arguments) = op.region(0).entry().map(|entry| entry.arguments()) else { return };
    if !op.results().is_empty() {
        write_dependencies(p.text(" "), true, op.operand_group(0));
    }
    for level in LEVELS.iter().filter(|level| level.ids < index_count(op)) {
        p.text(" ").text(level.keyword).text("(").list(arguments.slice(level.ids..level.ids + 3)).text(") in (");
        p.list_with(0..3, |p, axis| {
            p.list(arguments.get(level.sizes + axis)).text(" = ").list(op.operand_group(level.operands + axis))
        });
        p.text(")");
    }
    for memory in operands_named(op, "dynamicSharedMemorySize") {
        p.text(" dynamic_shared_memory_size ").print(memory);
    }
    for name in ["module", "function"] {
        if let Some(symbol) = op.attribute(name) {
            p.text(" ").text(name).text("(").print(symbol).text(")");
        }
    }
    print_attributions(op, p, index_count(op));
    p.text(" ").region(op.region(0), RegionStyle::new().hide_arguments());
    p.attributes(op, &["operandSegmentSizes", WORKGROUP_COUNT, "module", "function"]);
}
