//! Each element of an op's syntax string, and the hooks that stand in for one.

use isogloss::constraints::{AnyType, I1, I32, SignlessInteger};
use isogloss::define::FlatSymbol;
use isogloss::symbols::SymbolTables;
use isogloss::traits::{NoTerminator, SameType};
use isogloss::{
    Attribute, Dictionary, Op, OpState, Parsed, Parser, Printer, RegionDraft, RegionStyle, ResultNames, Type,
    ValueName, Verdict, dialect, op,
};

use crate::{prints_as, rejects, round_trips};

#[dialect(
    "text",
    ops(
        Spaced, Whole, Listed, Fixed, Convert, Either, Nested, Limited, Starts, Clauses, Masked, Repeat, Let, Pair,
        Named, Refer, Bare
    )
)]
struct Syntax;

#[op("text.spaced", syntax = "`<` $a `,` $b `>` `->` `[` `x` `]` `` `*` `` $c ` ` `(` `?` `)` `\\n` `=` attr-dict")]
struct Spaced {
    a: Property<i32>,
    b: Property<bool>,
    c: Operand<I32>,
}

#[test]
fn literals_are_spaced_as_mlir_does() {
    prints_as("text.spaced < 1 , true > -> [ x ] * %0 ( ? ) =", "text.spaced<1, true> -> [x]*%0 (?)\n =");
    rejects("text.spaced<1, true> -> [xy]", "expected 'x'");
}

#[op("text.whole", syntax = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
struct Whole {
    head: Operand<I1>,
    tail: Vec<Operand<AnyType>>,
    first: Output<AnyType>,
    second: Option<Output<AnyType>>,
}

#[op("text.listed", syntax = "$head `[` $tail `]` attr-dict `:` type(operands) `->` type(results)")]
struct Listed {
    head: Option<Operand<AnyType>>,
    tail: Vec<Operand<AnyType>>,
    first: Output<AnyType>,
    second: Output<AnyType>,
}

#[op("text.fixed", traits(SameType), syntax = "operands attr-dict `:` qualified(type(results))")]
struct Fixed {
    lhs: Operand<AnyType>,
    rhs: Operand<AnyType>,
    result: Output<AnyType>,
}

#[test]
fn operands_and_results_stand_for_all() {
    round_trips("%4 = text.whole(%2) : (i1) -> i8");
    round_trips("%4:2 = text.whole(%2, %0, %3) : (i1, i32, f32) -> (i8, i9)");
    rejects("text.whole(%2) : (i1) -> (i8, i8, i8)", "must have at most 2 results, not 3");
    round_trips("%4:2 = text.listed %0[%2, %3] : i32, i1, f32 -> i8, i9");
    round_trips("%4:2 = text.listed [%2] : i1 -> i8, i9");
    rejects("text.listed %0[%2] : i32 -> i8, i9", "2 operands cannot have 1 type");
    round_trips("%4 = text.fixed %0, %1 : i32");
    rejects("text.fixed %0 : i32", "expected ','");
}

#[op("text.convert", syntax = "$input attr-dict `:` functional-type($input, $output)")]
struct Convert {
    input: Operand<AnyType>,
    output: Option<Output<AnyType>>,
}

#[test]
fn a_functional_type_has_as_many_types_as_its_fields() {
    round_trips("%4 = text.convert %0 : (i32) -> (() -> i8)");
    round_trips("text.convert %0 : (i32) -> ()");
    rejects("text.convert %0 : () -> ()", "expected one type on this side");
    rejects("text.convert %0 : (i32) -> (i8, i8)", "expected at most one type on this side");
}

#[op("text.either", syntax = "`<` (`up` $rising^):(`down` (`to` $floor^)?)? `>` attr-dict")]
struct Either {
    rising: Flag,
    floor: Option<Property<i64>>,
}

#[op("text.nested", syntax = "(`from` $start^ `:` type($start) (`step` $step^)?)? attr-dict")]
struct Nested {
    start: Option<Operand<AnyType>>,
    step: Option<Property<i64>>,
}

#[test]
fn optional_groups_nest_and_have_an_else() {
    ["text.either<up>", "text.either<down>", "text.either<down to 3>"].into_iter().for_each(round_trips);
    ["text.nested", "text.nested from %0 : i32", "text.nested from %0 : i32 step 2"].into_iter().for_each(round_trips);
    rejects("text.either<>", "expected 'down'");
}

#[test]
fn a_property_in_a_group_that_is_left_out_goes_to_the_dictionary() {
    round_trips("text.either<up> {floor = 3 : i64}");
    round_trips("text.nested {step = 2 : i64}");
}

#[op("text.limited", syntax = "(`limit` `(` $most^ `:` $values `)`)? attr-dict")]
struct Limited {
    #[default(0)]
    most: Property<i32>,
    values: Vec<Operand<I32>>,
}

#[test]
fn an_operand_brings_out_its_group_without_the_anchor() {
    ["text.limited", "text.limited limit(1 : )", "text.limited limit(0 : %1)"].into_iter().for_each(round_trips);
}

#[op("text.starts", syntax = "($on^)? ($ty^)? ($options^)? `[` (type($result)^)? `]` attr-dict")]
struct Starts {
    on: Option<Property<bool>>,
    ty: Option<Property<Type>>,
    options: Option<Property<Dictionary>>,
    result: Option<Output<AnyType>>,
}

#[test]
fn a_group_may_start_with_a_property_or_a_type() {
    ["text.starts[]", "text.starts true[]", "text.starts i8[]", "text.starts {a}[]"].into_iter().for_each(round_trips);
    round_trips("%4 = text.starts false i8 {a}[f32] {b}");
}

#[op(
    "text.clauses",
    syntax = "oilist(`if` `(` $guard `)` | `nowait` $nowait | `shared` `(` $shared `:` type($shared) `)` | `limit` $limit)
              attr-dict"
)]
struct Clauses {
    guard: Option<Operand<I1>>,
    shared: Vec<Operand<AnyType>>,
    nowait: Flag,
    #[default(8)]
    limit: Property<i32>,
}

#[test]
fn clauses_stand_in_any_order_but_once() {
    round_trips("text.clauses");
    prints_as(
        "text.clauses limit 2 shared(%3 : f32) nowait if(%2)",
        "text.clauses if(%2) nowait shared(%3 : f32) limit 2",
    );
    rejects("text.clauses nowait limit 8 nowait", "`nowait` is given twice");
}

/// `text.masked %0 : i32 mask 5 or %1`, whose mask has the type of the value.
#[op(
    "text.masked",
    syntax = "$value `:` type($value) (`mask` custom<Mask>(ref(type($value)), $mask, $fill)^)? attr-dict"
)]
struct Masked {
    value: Operand<SignlessInteger>,
    mask: Option<Property<Attribute>>,
    fill: Option<Operand<I32>>,
}

fn parse_mask<'s>(p: &mut Parser<'s>, ty: Type) -> Parsed<(Option<Attribute>, Option<ValueName<'s>>)> {
    let mask = if p.eat("all") { None } else { Some(p.attribute_of(ty)?) };
    Ok((mask, p.eat("or").then(|| p.value_name()).transpose()?))
}

fn print_mask(op: Masked<'_>, p: &mut Printer<'_>) {
    match op.mask() {
        Some(mask) => p.attribute_without_type(mask),
        None => p.text("all"),
    };
    if let Some(fill) = op.fill() {
        p.text(" or ").print(fill);
    }
}

#[test]
fn a_custom_directive_sees_what_was_read_before() {
    prints_as(r#""text.masked"(%0) <{mask = 5 : i32}> : (i32) -> ()"#, "text.masked %0 : i32 mask 5");
    ["text.masked %0 : i32", "text.masked %0 : i32 mask 5 or %1", "text.masked %0 : i32 mask all or %1"]
        .into_iter()
        .for_each(round_trips);
    rejects("text.masked %2 : i1 mask 5", "i1");
}

/// `text.repeat 2 {...} {...} eagerly`, with as many regions as it says.
#[op("text.repeat", traits(NoTerminator), syntax = "$count custom<Bodies>(ref($count), $bodies, $eager) attr-dict")]
struct Repeat {
    count: Property<i64>,
    eager: Flag,
    bodies: Vec<Region>,
}

fn parse_bodies(p: &mut Parser<'_>, count: Option<&Attribute>) -> Parsed<(Vec<RegionDraft>, Option<Attribute>)> {
    let bodies = (0..count.and_then(Attribute::as_i64).unwrap_or(0)).map(|_| p.region(&[])).collect::<Parsed<_>>()?;
    Ok((bodies, p.eat("eagerly").then_some(Attribute::UNIT)))
}

fn print_bodies(op: Repeat<'_>, p: &mut Printer<'_>) {
    op.bodies().for_each(|body| _ = p.region(body, RegionStyle::new()).text(" "));
    p.text(if op.eager() { "eagerly" } else { "" });
}

#[test]
fn a_custom_directive_reads_regions_and_flags() {
    round_trips("text.repeat 2 {\n} {\n} eagerly {a}");
    rejects("text.repeat 2 {} eagerly", "expected '{'");
}

/// `text.let %x = %0 : i32 {...}`
#[op("text.let", traits(NoTerminator), parse = parse_let, print = print_let)]
struct Let {
    value: Operand<AnyType>,
    body: Region<OneBlock>,
}

fn parse_let(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let name = p.value_name()?;
    let value = p.enclosed("=", ":", Parser::value_name)?;
    let ty = p.ty()?;
    p.add_operands_of(state, &[value], ty)?;
    state.add_regions([p.region(&[isogloss::Argument::new(name, ty)])?]);
    p.attributes(state)
}

fn print_let(op: Let<'_>, p: &mut Printer<'_>) {
    let names = op.body().blocks().flat_map(|block| block.arguments());
    p.text(" ").list(names).text(" = ").print(op.value()).text(" : ").print(op.value().ty()).text(" ");
    p.region(op.body(), RegionStyle::new().hide_arguments()).attributes(*op, &[]);
}

#[test]
fn hooks_can_stand_in_for_a_syntax() {
    round_trips("text.let %arg0 = %0 : i32 {\n  %4 = text.fixed %arg0, %0 : i32\n} {a}");
}

#[op("text.pair", syntax = "$number attr-dict", names = name_pair)]
struct Pair {
    number: Property<i32>,
    low: Output<I32>,
    carry: Output<I1>,
}

fn name_pair(pair: Pair<'_>, names: &mut ResultNames<'_>) {
    names.suggest(pair.low(), &format!("c{}_i32", pair.number()));
    names.suggest(pair.carry(), "carry");
}

#[test]
fn an_op_suggests_names_for_its_results() {
    prints_as("text.pair 1 text.pair 2", "%c1_i32, %carry = text.pair 1\n%c2_i32, %carry_0 = text.pair 2");
}

#[op("text.named", syntax = "$hint attr-dict", names = name_by_hint)]
struct Named {
    hint: Property<isogloss::Text>,
    value: Output<I1>,
}

fn name_by_hint(named: Named<'_>, names: &mut ResultNames<'_>) {
    names.suggest(named.value(), &String::from_utf8_lossy(named.hint().as_bytes()));
}

#[test]
fn a_suggested_name_and_a_counted_one_never_clash() {
    for (hints, names) in
        [(["x", "x", "x_0", "x"], ["x", "x_0", "x_0_1", "x_2"]), (["x_0", "x", "x", "y"], ["x_0", "x", "x_1", "y"])]
    {
        let ops = hints.map(|hint| format!("text.named \"{hint}\""));
        let lines: Vec<_> = names.iter().zip(&ops).map(|(name, op)| format!("%{name} = {op}")).collect();
        prints_as(&ops.join(" "), &lines.join("\n"));
    }
}

#[op("text.refer", syntax = "$target attr-dict", verify_symbols = verify_target)]
struct Refer {
    target: Property<FlatSymbol>,
}

/// A hook may take any op.
fn verify_target<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let symbol = op.attribute("target").and_then(Attribute::get).expect("the declaration holds");
    tables.require(op, symbol).map(|_| ())
}

#[test]
fn an_op_checks_its_symbols() {
    round_trips("text.refer @f\nfunc.func private @f()");
    rejects("text.refer @g\nfunc.func private @f()", "@g");
    rejects("text.refer @f::@g", "needs `target` to be a reference to one symbol");
}

#[op("text.bare")]
struct Bare;

#[test]
fn an_op_without_a_syntax_has_the_generic_form() {
    round_trips(r#""text.bare"() : () -> ()"#);
    rejects("text.bare", "has no custom form");
}
