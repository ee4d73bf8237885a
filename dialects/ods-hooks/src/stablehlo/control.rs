//! The ops with regions: `stablehlo.while`, `stablehlo.reduce` and `chlo.scan`.

use isogloss_ir::define::ArgumentKind::{Operands, Types};
use isogloss_ir::traits::Commutative;
use isogloss_ir::types::TensorType;
use isogloss_ir::{
    Argument, DirectiveArguments, Op, OpState, Parsed, Parser, Printer, Region, RegionDraft, RegionStyle, Type,
    ValueName,
};
use isogloss_ods::Hooks;

use crate::syntax::{dense_i64, directive, print_integers, read_integers};

const RETURN: &str = "stablehlo.return";

pub(super) fn register(hooks: &mut Hooks) {
    hooks
        .op("stablehlo.while")
        .needing(&["cond", "body"])
        .syntax(parse_while, print_while)
        .custom_if(can_print_while)
        .result_names(|op, names| {
            for argument in op.regions().filter_map(Region::entry).flat_map(|entry| entry.arguments()) {
                names.suggest(argument, "iterArg");
            }
        });
    hooks.op("stablehlo.reduce").needing(&["dimensions", "body"]).syntax(parse_reduce, print_reduce).custom_if(|op| {
        !op.operands().is_empty()
            && op.region(0).entry().is_some_and(|entry| entry.arguments().len() == op.operands().len())
    });

    let types = directive(&[Operands, Types, Types, Types, Types], parse_scan_types, |fields, p| {
        p.functional_type(fields.op().operand_types(), fields.op().result_types());
    });
    hooks.directive("chlo", "ScanTypes", types.only_if(|fields| fields.values(0).len() == fields.values(4).len()));
    hooks.op("chlo.scan").needing(&["inputs", "inits", "dimension", "body", "outputs", "carries"]).syntax_string(
        "`(` $inputs `)` `inits` ` ` `(` $inits `)` `dimension` `` `=` `` $dimension ` ` attr-dict-with-keyword ` ` $body
         `:` custom<ScanTypes>(ref($inits), type($inputs), type($inits), type($outputs), type($carries))",
    );
}

/// Reads `(inputs, inits) -> (outputs, carries)`. There is one carry for each initial value.
fn parse_scan_types<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (start, (operands, results)) = (p.offset(), p.functional_type()?);
    let carried = arguments.operands(0).len();
    for (position, types) in [(1, operands), (3, results)] {
        let others = types.len().checked_sub(carried);
        let others = others.ok_or_else(|| p.error_at(start, "expected a type on each side for each initial value"))?;
        arguments.set_types(position, &types[..others]);
        arguments.set_types(position + 1, &types[others..]);
    }
    Ok(())
}

/// Reads `(%argument = %initial, ...) : types cond { .. } do { .. }`. Both regions have those arguments.
fn parse_while<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<()> {
    let mut names = Vec::new();
    let operands: Vec<ValueName<'s>> = p.delimited("(", ")", |p| {
        names.push(p.value_name()?);
        p.expect("=")?;
        p.value_name()
    })?;
    let types = if p.eat(":") { p.type_list()? } else { Default::default() };
    p.add_operands(state.add_results(types.iter().copied()), &operands, &types)?;
    p.attributes_with_keyword(state)?;
    let arguments: Vec<Argument<'s>> = names.into_iter().zip(types).map(|(name, ty)| Argument::new(name, ty)).collect();
    for keyword in ["cond", "do"] {
        p.expect(keyword)?;
        state.add_regions([p.region(&arguments)?]);
    }
    Ok(())
}

fn can_print_while(op: Op<'_>) -> bool {
    let takes_operands =
        |region: Region<'_>| region.entry().is_some_and(|entry| entry.arguments().types().eq(op.operand_types()));
    op.result_types().eq(op.operand_types()) && op.regions().all(takes_operands)
}

fn print_while(op: Op<'_>, p: &mut Printer<'_>) {
    // The two regions name their arguments alike, because neither sees the names of the other.
    let arguments = op.region(1).entry().into_iter().flat_map(|entry| entry.arguments());
    p.text("(")
        .list_with(arguments.zip(op.operands()), |p, (argument, initial)| p.print(argument).text(" = ").print(initial))
        .text(")");
    if !op.operands().is_empty() {
        p.text(" : ").list(op.operand_types());
    }
    let style = RegionStyle::new().hide_arguments();
    p.attributes_with_keyword(op, &[])
        .newline()
        .text("cond ")
        .region(op.region(0), style)
        .text(" do ")
        .region(op.region(1), style);
}

/// The type of the values that a reduction of a tensor of type `input` combines.
fn scalar_tensor(input: Type) -> Option<Type> {
    Type::try_new(TensorType::ranked([0_u64; 0], input.element_or_self())).ok()
}

/// Reads `(%input init: %initial), ... across dimensions = [..] : types reducer(..) { .. }`. For a body that is one op,
/// `applies name` stands before `across` instead.
fn parse_reduce<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<()> {
    let mut inputs = Vec::new();
    let initial: Vec<ValueName<'s>> = p.separated(|p| {
        p.enclosed("(", ")", |p| {
            inputs.push(p.value_name()?);
            p.expect("init")?;
            p.expect(":")?;
            p.value_name()
        })
    })?;
    let applied = if p.eat("applies") { Some(p.identifier()?) } else { None };
    ["across", "dimensions", "="].into_iter().try_for_each(|token| p.expect(token))?;
    state.set_attribute("dimensions", dense_i64(read_integers(p)?));
    p.attributes(state)?;
    p.expect(":")?;
    let (types, results) = p.functional_type()?;
    p.add_operands(state.add_results(results), &[inputs, initial].concat(), &types)?;
    let body = match applied {
        Some(name) => apply(p, name, types[0])?,
        None => read_reducer(p)?,
    };
    state.add_regions([body]);
    Ok(())
}

/// Makes the body that applies the op `name` to two elements of `input`.
fn apply(p: &mut Parser<'_>, name: &str, input: Type) -> Parsed<RegionDraft> {
    let context = p.context();
    let (Some(applied), Some(terminator), Some(ty)) =
        (context.op_name(name), context.op_name(RETURN), scalar_tensor(input))
    else {
        return Err(p.op_error(format_args!("there is no op '{name}' to apply")));
    };
    p.implied_region(|block| {
        let mut combined = OpState::new(applied);
        combined.add_operands([block.add_argument(ty), block.add_argument(ty)]).add_result(ty);
        let mut returned = OpState::new(terminator);
        returned.add_operands(block.append(combined));
        block.append(returned);
        Ok(())
    })
}

/// Reads `reducer(%a: type, %b: type) (..) { .. }`. The body takes the first of each pair, and then the second of each.
fn read_reducer<'s>(p: &mut Parser<'s>) -> Parsed<RegionDraft> {
    let mut firsts: Vec<Argument<'s>> = Vec::new();
    let mut seconds = Vec::new();
    p.expect("reducer")?;
    while p.eat("(") {
        firsts.push(p.argument()?);
        p.expect(",")?;
        seconds.push(p.argument()?);
        p.expect(")")?;
    }
    p.region(&[firsts, seconds].concat())
}

/// The op in the body of `reduce`, if [`apply`] would make just that body.
fn applied_op(reduce: Op<'_>) -> Option<Op<'_>> {
    let body = reduce.region(0).single_block().filter(|_| reduce.operands().len() == 2)?;
    let (applied, terminator) = (body.first_op()?, body.last_op()?);
    let ty = scalar_tensor(reduce.operand(0).ty());
    let is_bare = |op: Op<'_>| {
        op.explicit_properties().next().is_none() && op.discardable_attributes().is_empty() && !op.has_regions()
    };
    let fits = applied.next() == Some(terminator)
        && applied.name().dialect() == super::DIALECT
        && applied.has_trait::<Commutative>()
        && applied.operands().eq(body.arguments())
        && applied.results().len() == 1
        && applied.operand_types().chain(applied.result_types()).all(|found| Some(found) == ty)
        && terminator.name() == RETURN
        && terminator.operands().eq(applied.results());
    (fits && is_bare(applied) && is_bare(terminator)).then_some(applied)
}

fn print_reduce(op: Op<'_>, p: &mut Printer<'_>) {
    let count = op.operands().len() / 2;
    p.list_with(0..count, |p, at| {
        p.text("(").print(op.operand(at)).text(" init: ").print(op.operand(count + at)).text(")")
    });
    let applied = applied_op(op);
    if let Some(applied) = applied {
        p.text(" applies ").text(applied.name().as_str());
    }
    print_integers(p.text(" across dimensions = "), op.attribute("dimensions"));
    p.attributes(op, &["dimensions"]).text(" : ").functional_type(op.operand_types(), op.result_types());
    if let (None, Some(entry)) = (applied, op.region(0).entry()) {
        p.newline().text(" reducer");
        for at in 0..count {
            p.text("(").argument(entry.argument(at)).text(", ").argument(entry.argument(count + at)).text(") ");
        }
        p.text(" ").region(op.region(0), RegionStyle::new().hide_arguments());
    }
}
