//! Types and attributes with parameters.

use isogloss::constraints::AnyType;
use isogloss::define::Enumeration;
use isogloss::{
    Attribute, Identifier, Invalid, Parsed, Parser, Printer, SymbolRef, Text, Type, attr_def, dialect, enumeration,
    flags, op, type_def,
};

use crate::{prints_as, rejects, round_trips, verified, with_values};

#[dialect(
    "data",
    types(Token, Array, Pointer, Grid, Range, Record, File, Fence),
    attributes(Marker, Zero, Layout, Origin),
    ops(Start, Load, Place, Constant)
)]
struct Data;

#[track_caller]
fn type_prints_as(text: &str, wanted: &str) {
    prints_as(&format!("\"t.use\"() {{a = {text}}} : () -> ()"), &format!("\"t.use\"() {{a = {wanted}}} : () -> ()"));
}

#[track_caller]
fn is_kept(text: &str) {
    type_prints_as(text, text);
}

#[track_caller]
fn is_refused(text: &str, why: &str) {
    rejects(&format!("\"t.use\"() {{a = {text}}} : () -> ()"), why);
}

#[type_def("data.token")]
struct Token;

#[type_def("data.array", syntax = "`<` $length `x` $element `>`", verify = verify_array)]
struct Array {
    length: u64,
    element: Type,
}

fn verify_array(array: &Array) -> Result<(), Invalid> {
    Invalid::unless(!array.element().is::<Token>(), || "an array cannot hold tokens")
}

#[test]
fn a_type_is_read_made_and_checked() {
    ["!data.token", "!data.array<4 x !data.array<0 x i8>>"].into_iter().for_each(is_kept);
    type_prints_as("!data<array<4 x i8>>", "!data.array<4 x i8>");
    is_refused("!data.array<4 x !data.token>", "an array cannot hold tokens");
    is_refused("!data.array<4, i8>", "expected 'x'");
    is_refused("!data.list", "the dialect 'data' has no type 'data.list'");

    let ty = Type::new(Array::new(4, Type::i8()));
    assert_eq!(ty, Type::new(Array::new(4, Type::i8())));
    assert_eq!(ty.get().map(|array: &Array| (array.length(), array.element())), Some((4, Type::i8())));
    assert_eq!(Type::try_new(Array::new(1, Type::new(Token))), Err(Invalid::rule("an array cannot hold tokens")));
}

#[test]
fn nesting_through_a_declared_type_has_the_limit() {
    let nest = |ty, _| Type::try_new(Array::new(1, ty));
    assert_eq!((0..=isogloss::NESTING_LIMIT).try_fold(Type::i8(), nest), Err(Invalid::TooDeep));
}

#[enumeration(i32)]
enum Access {
    ReadWrite,
    ReadOnly,
}

#[type_def("data.ptr", element, syntax = "(`<` $space^ (`,` $access^)? `>`)?")]
struct Pointer {
    space: u32,
    #[default(Access::ReadWrite)]
    access: Access,
}

#[test]
fn a_parameter_in_an_optional_group_has_a_default() {
    ["!data.ptr", "!data.ptr<1>", "!data.ptr<0, read_only>"].into_iter().for_each(is_kept);
    type_prints_as("!data.ptr<0, read_write>", "!data.ptr");
}

#[test]
fn only_a_type_marked_so_can_be_an_element() {
    is_kept("vector<2x!data.ptr>");
    is_refused("vector<2x!data.token>", "!data.token");
}

#[flags(i32, separator = " | ")]
enum Rights {
    None = 0,
    Read = 1 << 0,
    Write = 1 << 1,
}

#[type_def("data.file")]
struct File {
    rights: Rights,
}

#[test]
fn flags_have_a_separator() {
    type_prints_as("!data.file<write|read>", "!data.file<read | write>");
    assert_eq!(((Rights::READ | Rights::WRITE) & Rights::WRITE).to_string(), "write");
    assert_eq!(Attribute::from(Rights::WRITE).to_string(), "2 : i32");
}

#[flags(i32)]
enum Sides {
    None = 0,
    Left = 0b011,
    Right = 0b110,
}

#[type_def("data.fence")]
struct Fence {
    sides: Sides,
}

#[test]
fn flags_that_share_bits_are_whole_keywords() {
    type_prints_as("!data.fence<left, right>", "!data.fence<right, left>");
    let spelled: Vec<u64> = (0..16).filter(|&bits| Sides::from_bits(bits).is_some()).collect();
    assert_eq!(spelled, [0, 0b011, 0b110, 0b111]);
}

#[type_def("data.grid", syntax = "`<` custom<Size>($rows, $columns) (`of` $cell^):(`empty`)? `>`")]
struct Grid {
    rows: u8,
    columns: u8,
    cell: Option<Type>,
}

fn parse_size(p: &mut Parser<'_>) -> Parsed<(u8, u8)> {
    let rows = p.integer()?;
    Ok((rows, if p.eat("*") { p.integer()? } else { rows }))
}

fn print_size(grid: &Grid, p: &mut Printer<'_>) {
    p.print(grid.rows());
    if grid.columns() != grid.rows() {
        p.text("*").print(grid.columns());
    }
}

#[type_def("data.range", parse = parse_range, print = print_range)]
struct Range {
    low: i64,
    high: i64,
}

fn parse_range(p: &mut Parser<'_>) -> Parsed<Range> {
    let low = p.enclosed("<", ":", Parser::integer)?;
    let high = p.integer()?;
    p.expect(">").map(|()| Range::new(low, high))
}

fn print_range(range: &Range, p: &mut Printer<'_>) {
    p.text("<").print(range.low()).text(":").print(range.high()).text(">");
}

#[type_def("data.record")]
struct Record {
    name: Identifier,
    r#type: Vec<Type>,
    packed: bool,
}

#[test]
fn a_syntax_may_be_custom_hand_written_or_left_out() {
    ["!data.grid<2*3 of i8>", "!data.grid<2 empty>", "!data.range<-1:5>"].into_iter().for_each(is_kept);
    is_refused("!data.grid<256 empty>", "fits u8");
    ["!data.record<point, [i8, f32], true>", r#"!data.record<"a b", [], false>"#].into_iter().for_each(is_kept);
    assert!(Record::new("a".into(), vec![Type::i8()], true).r#type().eq(&[Type::i8()]));
}

#[attr_def("data.marker")]
struct Marker;

#[attr_def("data.zero", ty = of)]
struct Zero {
    of: Type,
}

#[attr_def("data.layout", syntax = "`<` struct(params) `>`")]
struct Layout {
    size: u64,
    #[name = "alignTo"]
    #[default(1)]
    align: u32,
    section: Option<Text>,
}

#[attr_def("data.origin", alias = "origin", syntax = "`<` params `>`")]
struct Origin {
    symbol: SymbolRef,
    detail: Attribute,
}

#[test]
fn keyed_parameters_stand_in_any_order() {
    type_prints_as(
        r#"#data.layout<section = "x", alignTo = 4, size = 8>"#,
        r#"#data.layout<size = 8, alignTo = 4, section = "x">"#,
    );
    type_prints_as("#data.layout<alignTo = 1, size = 8>", "#data.layout<size = 8>");
    is_refused("#data.layout<>", "the parameter `size` is missing");
    is_refused("#data.layout<size = 1, size = 1>", "`size` is given twice");
    is_refused("#data.layout<size = 1, align = 1>", "expected one of `size`, `alignTo`, `section`");
}

#[test]
fn an_attribute_may_ask_for_an_alias() {
    let ir = crate::parsed(r#""t.use"() {a = #data.origin<@f, #data.origin<@g::@h, #data.marker>>} : () -> ()"#);
    assert!(
        ir.to_string()
            .starts_with("#origin = #data.origin<@g::@h, #data.marker>\n#origin1 = #data.origin<@f, #origin>\n")
    );
}

#[op("data.start", syntax = "attr-dict")]
struct Start {
    token: Output<Token>,
}

#[op("data.load", syntax = "$array attr-dict `:` type($array)")]
struct Load {
    array: Operand<Array>,
    #[infer(array.get().map(Array::element))]
    element: Output<AnyType>,
}

#[test]
fn a_declared_type_is_a_constraint() {
    prints_as(r#""data.start"() : () -> !data.token"#, "%4 = data.start");
    rejects(r#""data.start"() : () -> i8"#, "needs its result `token` to be a !data.token, not 'i8'");
    round_trips("%4 = \"t.value\"() : () -> !data.array<1 x i8>\n%5 = data.load %4 : !data.array<1 x i8>");
    rejects(r#""data.load"(%0) : (i32) -> i8"#, "needs its operand `array` to be a !data.array");
}

#[op("data.place", syntax = "$layout (`marked` $marker^)? attr-dict")]
struct Place {
    layout: Property<Layout>,
    marker: Option<Property<Marker>>,
}

#[op("data.constant", same_type(value, result), syntax = "$value attr-dict")]
struct Constant {
    value: Property<Zero>,
    result: Output<AnyType>,
}

#[test]
fn a_declared_attribute_is_the_type_of_a_property() {
    prints_as("data.place #data.layout<size = 2> marked #data.marker", "data.place <size = 2> marked #data.marker");
    prints_as(r#""data.constant"() <{value = #data.zero<i8>}> : () -> i8"#, "%4 = data.constant <i8>");
    rejects("data.place #data.marker", "needs `layout` to be a #data.layout, not #data.marker");

    let (mut ir, _) = with_values();
    let op = Place::build(&mut ir.builder_at_end(), Layout::new(2, 2, None));
    assert_eq!(verified(&ir, op), "data.place <size = 2, alignTo = 2>");
    assert_eq!(ir.op(op).cast::<Place>().unwrap().layout().align(), 2);
}
