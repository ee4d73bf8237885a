//! Each kind of field: its accessor, setter, builder argument and checks.

use isogloss::constraints::{AnyFloat, AnyFunction, AnyType, I1, I32, SignlessInteger};
use isogloss::define::TypedConstant;
use isogloss::interfaces::BranchOp;
use isogloss::traits::{NoTerminator, SameType, Terminator};
use isogloss::types::FunctionType;
use isogloss::{
    Attribute, BlockPoint, InsertPoint, Text, Type, Value, Values, Verdict, dialect, ensure, enumeration, flags, op,
};

use crate::{last, parsed, prints_as, rejects, round_trips, verified, with_values};

#[dialect(
    "field",
    ops(Add, Middle, Segments, Outputs, Twins, Widen, Apply, Constant, Lists, Tuned, Scope, End, Shapes, Fork),
    enums(Order, Hints)
)]
struct Fields;

#[op("field.add", traits(SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($sum)")]
struct Add {
    lhs: Operand<SignlessInteger>,
    rhs: Operand<SignlessInteger>,
    sum: Output<SignlessInteger>,
}

#[test]
fn a_binary_op_is_read_built_and_checked() {
    round_trips("%4 = field.add %0, %1 {note} : i32");
    rejects("field.add %3, %3 : f32", "needs its operand `lhs` to be a signless integer, not 'f32'");
    rejects(r#""field.add"(%0, %2) : (i32, i1) -> i32"#, "needs one type");
    rejects(r#""field.add"(%0) : (i32) -> i32"#, "must have 2 operands, not 1");
    rejects(r#""field.add"(%0, %0) : (i32, i32) -> ()"#, "must have 1 result, not 0");

    let (mut ir, [a, b, ..]) = with_values();
    let sum = Add::build(&mut ir.builder_at_end(), a, a);
    let op = last(&ir).id();
    Add::set_rhs(&mut ir, op, b);
    let add: Add<'_> = ir.value(sum).defined_by().unwrap();
    assert_eq!([add.lhs().id(), add.rhs().id(), add.sum().id()], [a, b, sum]);
    assert_eq!(verified(&ir, op), "%4 = field.add %0, %1 : i32");
}

#[test]
#[should_panic(expected = "the op is not a 'field.add'")]
fn a_setter_refuses_another_kind_of_op() {
    let (mut ir, [a, ..]) = with_values();
    let op = last(&ir).id();
    Add::set_lhs(&mut ir, op, a);
}

#[op("field.middle", syntax = "$first `[` $between `]` $end attr-dict")]
struct Middle {
    first: Operand<I1>,
    between: Vec<Operand<I32>>,
    end: Operand<I1>,
}

#[test]
fn one_group_of_varying_size_needs_no_property() {
    prints_as(r#""field.middle"(%2, %0, %1, %2) : (i1, i32, i32, i1) -> ()"#, "field.middle %2[%0, %1] %2");
    round_trips("field.middle %2[] %2");
    rejects(r#""field.middle"(%2) : (i1) -> ()"#, "must have at least 2 operands, not 1");
    rejects(r#""field.middle"(%2, %0) : (i1, i32) -> ()"#, "needs its operand `end` to be i1");

    let (mut ir, [a, b, flag, _]) = with_values();
    let op = Middle::build(&mut ir.builder_at_end(), flag, &[], flag);
    Middle::set_between(&mut ir, op, &[b, a]);
    let middle: Middle<'_> = ir.op(op).cast().unwrap();
    assert_eq!((middle.between().ids(), middle.end().id()), (vec![b, a], flag));
}

#[op("field.segments", syntax = "(`if` $guard^)? `(` $values `:` type($values) `)` $scale attr-dict")]
struct Segments {
    guard: Option<Operand<I1>>,
    values: Vec<Operand<AnyType>>,
    scale: Operand<I32>,
}

#[test]
fn several_groups_of_operands_are_counted_by_a_property() {
    let generic = |sizes| format!(r#""field.segments"(%2, %2, %0) <{{{sizes}}}> : (i1, i1, i32) -> ()"#);
    prints_as(&generic("operandSegmentSizes = array<i32: 1, 1, 1>"), "field.segments if %2(%2 : i1) %0");
    prints_as(&generic("operandSegmentSizes = array<i32: 0, 2, 1>"), "field.segments(%2, %2 : i1, i1) %0");
    rejects(&generic(""), "lacks the property `operandSegmentSizes`");
    rejects(&generic("operandSegmentSizes = array<i32: 2, 0, 1>"), "cannot have 2 operands for `guard`");
    rejects(&generic("operandSegmentSizes = array<i32: 1, 2, 0>"), "cannot have 0 operands for `scale`");
    rejects(&generic("operandSegmentSizes = array<i32: 1, 2>"), "needs 3 sizes");
    rejects(&generic("operandSegmentSizes = array<i32: 1, 2, 1>"), "counts 4");
    rejects(&generic("operandSegmentSizes = array<i32: 1, -1, 1>"), "negative size");
    rejects("field.segments(%0, %1 : i32) %0", "2 operands cannot have 1 type");

    let (mut ir, [a, b, flag, float]) = with_values();
    let op = Segments::build(&mut ir.builder_at_end(), None, &[a, b], a);
    assert_eq!(ir.op(op).cast::<Segments>().unwrap().guard(), None);
    Segments::set_guard(&mut ir, op, Some(flag));
    Segments::set_values(&mut ir, op, &[float]);
    Segments::set_scale(&mut ir, op, b);
    assert_eq!(verified(&ir, op), "field.segments if %2(%3 : f32) %1");
}

#[op("field.outputs", syntax = "attr-dict `[` type($many) `]` (`and` type($extra)^)?")]
struct Outputs {
    many: Vec<Output<AnyType>>,
    status: Output<I1>,
    extra: Option<Output<AnyFloat>>,
}

#[test]
fn several_groups_of_results_are_counted_by_a_property() {
    let generic = |sizes| format!(r#""field.outputs"() <{{resultSegmentSizes = {sizes}}}> : () -> (i1, i1, f32)"#);
    prints_as(&generic("array<i32: 1, 1, 1>"), "%4:3 = field.outputs[i1] and f32");
    rejects(&generic("array<i32: 2, 1, 0>"), "needs its result `status` to be i1");
    round_trips("%4 = field.outputs[]");

    let (mut ir, _) = with_values();
    let op = Outputs::build(&mut ir.builder_at_end(), &[Type::i8(), Type::i16()], Some(Type::f64()));
    assert_eq!(verified(&ir, op), "%4:4 = field.outputs[i8, i16] and f64");
    let outputs: Outputs<'_> = ir.op(op).cast().unwrap();
    assert_eq!(
        (outputs.many().len(), outputs.status(), outputs.extra()),
        (2, outputs.result(2), Some(outputs.result(3)))
    );
}

#[op("field.twins", same_type(left, right), syntax = "attr-dict `:` type($right)")]
struct Twins {
    left: Output<AnyType>,
    right: Output<AnyType>,
}

#[op("field.widen", syntax = "$input `by` $factor attr-dict `:` type($input)")]
struct Widen {
    input: Operand<SignlessInteger>,
    factor: Property<i32>,
    #[infer(input.integer_width().zip(u32::try_from(factor).ok()).map(|(width, factor)| Type::integer(width * factor)))]
    wide: Output<SignlessInteger>,
}

#[op("field.apply", syntax = "$function `(` $arguments `)` attr-dict `:` type($function)")]
struct Apply {
    function: Operand<AnyFunction>,
    #[infer(function.get().map(FunctionType::inputs))]
    arguments: Vec<Operand<AnyType>>,
    #[infer(function.get().map(FunctionType::results))]
    returned: Vec<Output<AnyType>>,
}

#[op("field.constant", same_type(value, result), syntax = "attr-dict $value")]
struct Constant {
    value: Property<TypedConstant>,
    result: Output<AnyType>,
}

#[test]
fn types_follow_from_other_fields_in_the_parser_and_the_verifier() {
    prints_as(r#""field.twins"() : () -> (i8, i8)"#, "%4:2 = field.twins : i8");
    rejects(r#""field.twins"() : () -> (i8, i9)"#, "needs one type for `left`, `right`, not 'i8', 'i9'");
    prints_as(r#""field.widen"(%0) <{factor = 2 : i32}> : (i32) -> i64"#, "%4 = field.widen %0 by 2 : i32");
    rejects(r#""field.widen"(%0) <{factor = 3 : i32}> : (i32) -> i64"#, "`wide` to have the types (i96), not (i64)");
    rejects("field.widen %0 by -1 : i32", "the type of `wide` cannot follow");
    prints_as(r#""field.constant"() <{value = 1 : i8}> : () -> i8"#, "%4 = field.constant 1 : i8");
    rejects(r#""field.constant"() <{value = 1 : i8}> : () -> i9"#, "needs one type");
    rejects("field.constant [1]", "the type of `result` cannot follow");

    let function = "%4 = \"t.value\"() : () -> ((i32, i1) -> (f32, i8))\n";
    round_trips(&format!("{function}%5:2 = field.apply %4(%0, %2) : (i32, i1) -> (f32, i8)"));
    rejects(&format!("{function}field.apply %4(%0) : (i32, i1) -> (f32, i8)"), "1 operand cannot have 2 types");
}

#[test]
fn builders_take_no_type_that_follows() {
    let mut ir = parsed(r#""t.value"() : () -> (() -> (f32, i8))"#);
    let (integer, function) = (ir.root().children().next().unwrap().result(0).id(), last(&ir).result(0).id());
    let mut builder = ir.builder_at_end();
    let wide = Widen::build(&mut builder, integer, 4);
    let constant = Constant::build(&mut builder, Attribute::integer(Type::i16(), 7));
    let (twins, apply) = (Twins::build(&mut builder, Type::i8()), Apply::build(&mut builder, function, &[]));
    assert_eq!([wide, constant].map(|value| ir.value(value).ty()), [Type::integer(128), Type::i16()]);
    assert_eq!(verified(&ir, twins), "%7:2 = field.twins : i8");
    assert!(ir.op(apply).results().types().eq([Type::f32(), Type::i8()]));
}

#[op("field.lists", syntax = "$rows `:` type($rows) (`with` $rest^)? attr-dict")]
struct Lists {
    #[sizes = "row_lengths"]
    rows: Vec<Vec<Operand<AnyType>>>,
    rest: Vec<Operand<I32>>,
}

#[test]
fn lists_of_operands_keep_their_lengths() {
    round_trips("field.lists (%0, %2), (), (%3) : (i32, i1), (), (f32) with %1");
    let sizes = "operandSegmentSizes = array<i32: 1, 0>, row_lengths = array<i32: 1, 1>";
    rejects(&format!(r#""field.lists"(%0) <{{{sizes}}}> : (i32) -> ()"#), "has 1 operand, but `row_lengths` counts 2");

    let (mut ir, [a, b, flag, _]) = with_values();
    let op = Lists::build(&mut ir.builder_at_end(), &[vec![a], vec![]], &[b]);
    assert_eq!(verified(&ir, op), "field.lists (%0), () : (i32), () with %1");
    Lists::set_rows(&mut ir, op, &[vec![flag, a, b]]);
    let lists: Lists<'_> = ir.op(op).cast().unwrap();
    assert_eq!((lists.rows().map(Values::ids).collect(), lists.rest().ids()), (vec![vec![flag, a, b]], vec![b]));
}

#[enumeration(i64)]
enum Level {
    Low = 1,
    #[keyword = "sky-high"]
    High = 9,
}

#[enumeration("field.order")]
enum Order {
    Relaxed,
    AcquireRelease,
}

#[flags("field.hints")]
enum Hints {
    None = 0,
    Hot = 1,
    Small = 2,
    Leaf = 4,
    HotLeaf = 1 | 4,
}

#[op(
    "field.tuned",
    syntax = "$level $r#type (`named` $label^)? (`times` $count^)? (`order` `` $order^)? (`hints` `` $hints^)?
              (`pinned` $pinned^)? attr-dict",
    verify = verify_tuned
)]
struct Tuned {
    level: Property<Level>,
    r#type: Property<Type>,
    #[name = "displayName"]
    label: Option<Property<Text>>,
    #[default(1)]
    count: Property<i64>,
    #[default(Order::Relaxed)]
    order: Property<Order>,
    #[default(Hints::NONE)]
    hints: Property<Hints>,
    pinned: Flag,
    weights: Option<Property<Vec<i32>>>,
}

/// It reads a required property, and so would panic if it ran on an op that lacks one.
fn verify_tuned(op: Tuned<'_>) -> Verdict {
    ensure!(op, op.level() == Level::High || !op.pinned(), "can only be pinned when it is high");
    Ok(())
}

#[test]
fn properties_are_required_optional_or_have_a_default() {
    round_trips("field.tuned low i8");
    round_trips(r#"field.tuned "sky-high" i8 named "x" times -2 order<acquire_release> hints<small> pinned"#);
    prints_as("field.tuned low i8 times 1 order<relaxed> hints<none>", "field.tuned low i8");
    prints_as("field.tuned low i8 hints<leaf, small, hot>", "field.tuned low i8 hints<hot_leaf, small>");
    prints_as("field.tuned low i8 order #field.order<acquire_release>", "field.tuned low i8 order<acquire_release>");
    prints_as(r#"field.tuned low i8 {displayName = "x"}"#, r#"field.tuned low i8 named "x""#);
    round_trips("field.tuned low i8 {a, weights = array<i32: 1>, z}");
    rejects("field.tuned middle i8", "expected one of low, sky-high");
    rejects("field.tuned low i8 hints<cold>", "expected any of none, hot");
    rejects("field.tuned low i8 {count = 1 : i32}", "needs `count` to be an integer of type i64, not 1 : i32");
    rejects("field.tuned low i8 {pinned = 1}", "needs `pinned` to be a flag");
    rejects(r#""field.tuned"() <{level = 2, type = i8}> : () -> ()"#, "needs `level` to be one of low, sky-high");
}

#[test]
fn properties_are_built_read_and_set() {
    let (mut ir, _) = with_values();
    let op = Tuned::build(&mut ir.builder_at_end(), Level::Low, Type::i8());
    let tuned: Tuned<'_> = ir.op(op).cast().unwrap();
    assert_eq!((tuned.r#type(), tuned.label(), tuned.count(), tuned.pinned()), (Type::i8(), None, 1, false));
    assert_eq!((tuned.level(), tuned.order(), tuned.hints()), (Level::Low, Order::Relaxed, Hints::NONE));

    Tuned::set_level(&mut ir, op, Level::High);
    Tuned::set_type(&mut ir, op, Type::i1());
    Tuned::set_label(&mut ir, op, Some("x".into()));
    Tuned::set_hints(&mut ir, op, Hints::HOT | Hints::SMALL);
    Tuned::set_pinned(&mut ir, op, true);
    assert_eq!(verified(&ir, op), r#"field.tuned "sky-high" i1 named "x" hints<hot, small> pinned"#);
    let hints = ir.op(op).cast::<Tuned>().unwrap().hints();
    assert!(hints.contains(Hints::HOT) && !hints.contains(Hints::HOT_LEAF));

    let (builder, order) = (&mut ir.builder_at_end(), Order::AcquireRelease);
    let op = Tuned::builder(Level::Low, Type::i8())
        .count(3)
        .order(order)
        .hints(Hints::NONE)
        .weights(vec![5])
        .build(builder)
        .id();
    assert_eq!(verified(&ir, op), "field.tuned low i8 times 3 order<acquire_release> {weights = array<i32: 5>}");
}

#[test]
fn an_own_verifier_runs_only_once_the_declaration_holds() {
    rejects(r#""field.tuned"() <{pinned, type = i8}> : () -> ()"#, "lacks the property `level`");
    rejects("field.tuned low i8 pinned", "can only be pinned when it is high");
    round_trips(r#"field.tuned "sky-high" i8 pinned"#);
}

#[test]
fn an_invalid_op_prints_in_generic_form() {
    let (mut ir, [a, _, flag, _]) = with_values();
    Add::build(&mut ir.builder_at_end(), a, flag);
    assert_eq!(last(&ir).to_string(), r#"%4 = "field.add"(%0, %2) : (i32, i1) -> i32"#);
    assert!(last(&ir).is::<Add>());

    let op = Tuned::build(&mut ir.builder_at_end(), Level::Low, Type::i8());
    Tuned::set_pinned(&mut ir, op, true);
    assert!(ir.op(op).to_string().starts_with(r#""field.tuned"() <{count = 1 : i64, hints = #field.hints<none>,"#));
    assert!(ir.op(op).cast_checked::<Tuned>().is_some());
    ir.remove_attribute(op, "level");
    assert!(ir.op(op).to_string().starts_with(r#""field.tuned"()"#) && ir.op(op).cast_checked::<Tuned>().is_none());
}

#[op(
    "field.scope",
    terminator = End,
    default_dialect = "field",
    syntax = "$body (`else` $other^)? attr-dict",
    verify_regions = verify_scope
)]
struct Scope {
    body: Region<OneBlock>,
    other: Region,
}

fn verify_scope(scope: Scope<'_>) -> Verdict {
    let mut ends = scope.children().filter_map(|op| op.cast::<End>());
    ensure!(scope, ends.all(|end| end.value().map(Value::ty) != Some(Type::i1())), "cannot end in a condition");
    Ok(())
}

#[op("field.end", traits(Terminator), syntax = "attr-dict ($value^ `:` type($value))?")]
struct End {
    value: Option<Operand<SignlessInteger>>,
}

#[test]
fn an_implicit_terminator_is_left_out_and_put_back() {
    prints_as("field.scope { field.end } else {}", "field.scope {\n} else {\n}");
    round_trips("field.scope {\n  %4 = add %0, %1 : i32\n  end %4 : i32\n}");
    round_trips("field.scope {\n  end {kept}\n}");
    let ir = parsed("field.scope {}");
    let scope: Scope<'_> = last(&ir).cast().unwrap();
    assert!(scope.body().ops().all(|op| op.is::<End>()) && scope.children().count() == 1 && scope.other().is_empty());

    rejects(r#""field.scope"() ({ "t.end"() : () -> () }, {}) : () -> ()"#, "must end its regions with 'field.end'");
    rejects(r#""field.scope"() ({}, {}) : () -> ()"#, "needs exactly one block in its region `body`");
    rejects("field.scope {} else { end ^next: end }", "allows at most one block in its region `other`");
    rejects("field.scope { end %2 : i1 }", "cannot end in a condition");
    rejects("field.scope { end %3 : f32 }", "needs its operand `value` to be a signless integer");
}

#[op("field.shapes", traits(NoTerminator), syntax = "attr-dict-with-keyword $first (`cases` $cases^)?")]
struct Shapes {
    first: Region<AtMostOneBlock>,
    cases: Vec<Region>,
}

#[test]
fn the_last_region_may_be_a_list() {
    round_trips("field.shapes attributes {a} {\n} cases {\n}, {\n^bb0(%arg0: i8):\n}");
    rejects(r#""field.shapes"() : () -> ()"#, "must have at least 1 region, not 0");

    let (mut ir, _) = with_values();
    let op = Shapes::build(&mut ir.builder_at_end(), 2);
    assert_eq!(verified(&ir, op), "field.shapes {\n} cases {\n}, {\n}");
    assert!(ir.op(op).cast::<Shapes>().unwrap().cases().map(|region| region.position()).eq([1, 2]));
}

#[op("field.fork", traits(Terminator), syntax = "$main `(` $to_main `)` (`or` $others^ `with` $to_others)? attr-dict")]
struct Fork {
    #[operands(to_main)]
    main: Successor,
    to_main: Vec<Operand<I32>>,
    #[operands(to_others)]
    others: Vec<Successor>,
    #[sizes = "lengths"]
    to_others: Vec<Vec<Operand<I1>>>,
}

fn in_blocks(branch: &str) -> String {
    let end = "  \"t.end\"() : () -> ()";
    let blocks = format!("^bb1(%4: i32):  // pred: ^bb0\n{end}\n^bb2(%5: i1):  // pred: ^bb0\n{end}");
    format!("\"t.body\"() ({{\n  {branch}\n{blocks}\n}}) : () -> ()")
}

#[test]
fn successors_take_their_operands() {
    round_trips(&in_blocks("field.fork ^bb1(%0) or ^bb2 with (%2)"));
    rejects(&in_blocks("field.fork ^bb1()"), "passes 0 values to successor #0, which takes 1");
    rejects(&in_blocks("field.fork ^bb1(%0) or ^bb1 with (%2)"), "passes 'i1' as argument #0 of successor #1");

    let (mut ir, [a, b, flag, _]) = with_values();
    let holder = Shapes::build(&mut ir.builder_at_end(), 1);
    let end = BlockPoint::End(ir.op(holder).region(1).id());
    let [entry, main, other] = [vec![], vec![Type::i32()], vec![Type::i1()]].map(|types| ir.create_block(end, types));
    let fork = Fork::build(&mut ir.builder(InsertPoint::End(entry)), main, &[a], &[other], &[vec![flag]]);
    ir.set_forwarded(fork, 0, &[b]);
    let edges = ir.op(fork).cast::<BranchOp>().unwrap().edges().map(|(block, values)| (block.id(), values.ids()));
    assert!(edges.eq([(main, vec![b]), (other, vec![flag])]));
}
