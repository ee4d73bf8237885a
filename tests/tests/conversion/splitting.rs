//! Where a value can become none or several, and where it cannot.

use isogloss::passes::conversion::{Conversion, Refusal};
use isogloss::passes::rewrite::Rewrite;
use isogloss::types::TupleType;
use isogloss::{OpDef, OpName, OpState, Type, arith};
use isogloss_tests::{context, read};

use crate::dialect::{BoxType, NumberType, Print, UnitType, Unwrap, Wrap, add_patterns, add_types};
use crate::{assert_has, convert};

fn splitting() -> Conversion<'static> {
    add_patterns(add_types(Conversion::new())).illegal_dialect("wide").retype_others()
}

/// `text` with `!n` for a number and `!u` for a unit, after `conversion`.
fn converted(conversion: &Conversion<'_>, text: &str) -> Result<String, String> {
    convert(conversion, &mut read(&format!("!n = !wide.number !u = !wide.unit {text}")))
}

#[test]
fn functions_calls_and_branches_take_the_parts() {
    let text = "
        func.func private @g(!u, !n {t.whole}, i8 {t.kept}) -> (!u, !n)
        func.func @f(%u: !u, %n: !n, %b: i8) -> !n {
          %g = constant @g : (!u, !n, i8) -> (!u, !n)
          %r:2 = call_indirect %g(%u, %n, %b) : (!u, !n, i8) -> (!u, !n)
          cf.switch %b : i8, [default: ^end(%r#1, %b : !n, i8), 1: ^unit(%r#0 : !u), 2: ^end(%n, %b : !n, i8)]
        ^unit(%v: !u):
          return %n : !n
        ^end(%m: !n, %c: i8):
          return %m : !n
        }";
    // The branch is served whether it is to be retyped itself, or only leads to blocks that were.
    for conversion in [splitting(), splitting().legal_dialect("cf"), splitting().in_parallel()] {
        let text = converted(&conversion, text).unwrap();
        assert!(!text.contains("wide"), "{text}");
        assert_has(
            &text,
            &[
                "@g(i32, index, i8 {t.kept}) -> (i32, index)",
                "%0:2 = call_indirect %f(%arg0, %arg1, %arg2) : (i32, index, i8) -> (i32, index)",
                "default: ^bb2(%0#0, %0#1, %arg2 : i32, index, i8),\n      1: ^bb1,\n      2: ^bb2(%arg0, %arg1, %arg2",
                "return %1, %2 : i32, index",
            ],
        );
    }
}

#[test]
fn the_ops_of_a_user_are_served_through_their_interfaces() {
    let text = r#"
        "own.function"() <{signature = (!n, !u, (!n) -> !n, i8) -> !n}> ({
        ^entry(%n: !n, %u: !u, %f: (!n) -> !n, %count: i8):
          %r:2 = "own.repeat"(%count, %u, %n) ({
          ^body(%v: !u, %m: !n):
            %next = "own.invoke"(%f, %m, %count) <{operandSegmentSizes = array<i32: 1, 1, 1>}> : ((!n) -> !n, !n, i8) -> !n
            "own.leave"(%v, %next) : (!u, !n) -> ()
          }) : (i8, !u, !n) -> (!u, !n)
          "own.jump"(%r#1)[^end] : (!n) -> ()
        ^end(%last: !n):
          "own.leave"(%last) : (!n) -> ()
        }) : () -> ()"#;
    let text = converted(&splitting(), text).unwrap();
    assert!(!text.contains("wide"), "{text}");
    assert_has(
        &text,
        &[
            "signature = (i32, index, (i32, index) -> (i32, index), i8) -> (i32, index)",
            "operandSegmentSizes = array<i32: 1, 2, 1>",
            "}) : (i8, i32, index) -> (i32, index)",
            "\"own.jump\"(%0#0, %0#1)",
        ],
    );
}

#[test]
fn an_op_that_does_more_than_pass_a_value_on_is_refused() {
    let wanted = "op cannot be converted: a '!wide.number' becomes 2 values, but it has room for just one";
    for body in [
        r#""own.print"(%n) : (!n) -> ()"#,
        r#""t.unknown"(%n) : (!n) -> ()"#,
        r#"%m = "t.unknown"() : () -> !n"#,
        r#""own.repeat"(%n) ({ "own.leave"() : () -> () }) : (!n) -> ()"#,
        r#""own.invoke"(%c, %n) <{operandSegmentSizes = array<i32: 1, 0, 1>}> : (i1, !n) -> ()"#,
        "%m = arith.select %c, %n, %n : !n",
    ] {
        let errors = converted(&splitting(), &format!("func.func @f(%n: !n, %c: i1) {{ {body} return }}")).unwrap_err();
        assert!(errors.contains(wanted) && errors.lines().count() == 1, "{body}: {errors}");
    }

    // A pattern that was written for one value is not applied to several.
    let text = r#"func.func @f(%n: !n) { "own.print"(%n) : (!n) -> () return }"#;
    let one_value = splitting().with_for::<Print>(|op, converted| {
        let value = converted.value(op.operand(0));
        Rewrite::replace(move |b| Print::build(b, &[value]))
    });
    assert_has(&converted(&one_value, text).unwrap_err(), &[wanted]);
    let renamed = splitting().with_for::<Print>(|_, _| Rewrite::rename(OpState::new(OpName::unregistered("t.print"))));
    assert_has(&converted(&renamed, text).unwrap_err(), &[wanted]);
    let all_values = splitting().with_for::<Print>(|op, converted| {
        let values = converted.values(op.values());
        Rewrite::replace(move |b| Print::build(b, &values))
    });
    assert_has(&converted(&all_values, text).unwrap(), &["\"own.print\"(%arg0, %arg1)"]);
}

#[test]
fn results_that_become_as_many_values_in_all_are_still_told_apart() {
    let text = r#"func.func @f(%x: i32, %i: index) -> (!u, !n) { %r:2 = "t.make"(%x, %i) : (i32, index) -> (!u, !n)
                  return %r#0, %r#1 : !u, !n }"#;
    let make = OpName::unregistered("t.make");
    let all = splitting().with_for_name(make, |op, converted| Rewrite::replace_by(converted.values(op.operands())));
    assert_has(&converted(&all, text).unwrap(), &["return %arg0, %arg1 : i32, index"]);
    let too_few = splitting().with_for_name(make, |op, _| Rewrite::replace_by([op.operand(0)]));
    assert_has(
        &converted(&too_few, text).unwrap_err(),
        &["its pattern gives 1 value, but its results become 2 values"],
    );
}

#[test]
fn types_are_converted_inside_others() {
    let ty =
        |text: &str| Type::parse(&context(), &text.replace("!n", "!wide.number").replace("!u", "!wide.unit")).unwrap();
    let of = |conversion: &Conversion<'_>, text: &str| conversion.type_converter().all([ty(text)]);
    let plain = splitting();
    assert_eq!(
        of(&plain, "tuple<!u, tuple<!n>, () -> !n>"),
        Ok(vec![ty("tuple<tuple<i32, index>, () -> (i32, index)>")])
    );
    assert_eq!(of(&plain, "!wide.box<(!u) -> i1>"), Ok(vec![ty("!wide.box<() -> i1>")]));
    assert!(of(&plain, "!wide.box<!n>").unwrap_err().to_string().contains("room for just one"));

    let packing = splitting().pack_with(|parts| Ok(Type::new(TupleType::new(parts.iter().copied()))));
    assert_eq!(of(&packing, "!wide.box<!n>"), Ok(vec![ty("!wide.box<tuple<i32, index>>")]));
    let opening = splitting().with_type(|boxed: &BoxType, _| Ok(vec![boxed.content(), Type::i1()]));
    assert_eq!(of(&opening, "!wide.box<!wide.box<!n>>"), Ok(vec![Type::i32(), Type::index(), Type::i1(), Type::i1()]));
    let refusing = splitting().with_type(|_: &BoxType, _| Err(Refusal::new("it is a secret")));
    assert_eq!(of(&refusing, "() -> !wide.box<i1>"), Err(Refusal::new("it is a secret")));
}

#[test]
fn rules_that_never_end_or_that_explode_meet_a_limit() {
    let (number, unit) = (Type::new(NumberType), Type::new(UnitType));
    let circle = Conversion::new()
        .with_type(move |_: &NumberType, _| Ok(vec![unit]))
        .with_type(move |_: &UnitType, _| Ok(vec![number]));
    assert!(circle.type_converter().all([number]).unwrap_err().to_string().contains("never come to an end"));

    let doubling = Conversion::new().with_type(|boxed: &BoxType, _| Ok(vec![boxed.content(); 2]));
    let nested = |depth: usize| (0..depth).fold(Type::i1(), |inner, _| Type::new(BoxType::new(inner)));
    assert_eq!(doubling.type_converter().all([nested(16)]).unwrap().len(), 1 << 16);
    assert!(doubling.type_converter().all([nested(1900)]).unwrap_err().to_string().contains("limit of 65536 values"));
}

#[test]
fn casts_join_and_split_at_the_edge_of_a_partial_conversion() {
    let text = "func.func @f(%n: !n, %u: !u) -> (!n, !u) { %x = wide.unwrap %n : !n  %m = wide.wrap %x : !n
                %v = wide.nothing : !u  return %m, %v : !n, !u }";
    let only_ops = add_patterns(add_types(Conversion::new())).illegal_dialect("wide");
    assert_has(
        &converted(&only_ops, text).unwrap(),
        &["%arg0 : !wide.number to i32, index", ": i32, index to !wide.number", "cast to !wide.unit"],
    );
}

#[test]
fn conversions_that_take_the_parts_to_different_stages_meet() {
    let text = "func.func @f(%n: !wide.number) -> i64 { %x = wide.unwrap %n : !wide.number  return %x : i64 }";
    let narrow = |ty: Type| ty.is_index().then(|| Ok(vec![Type::i64()]));
    let functions = add_types(Conversion::new()).with_any_type(move |ty, _| narrow(ty)).retype_dialect("func");
    let ops = add_patterns(add_types(Conversion::new())).illegal::<Unwrap>().illegal::<Wrap>();
    let indices = Conversion::new()
        .with_any_type(move |ty, _| narrow(ty))
        .with_for_name(arith::ops::IndexCast::op_name(), |op, converted| {
            Rewrite::replace_by(converted.values(op.operands()))
        });
    let run = |order: [&Conversion<'_>; 3]| {
        let mut ir = read(text);
        order.map(|conversion| convert(conversion, &mut ir).unwrap())[2].clone()
    };
    let wanted = run([&ops, &indices, &functions]);
    assert!(!wanted.contains("cast") && !wanted.contains("index"), "{wanted}");
    assert_eq!(run([&functions, &ops, &indices]), wanted);
    assert_eq!(run([&ops, &functions, &indices]), wanted);
}

#[test]
fn a_declaration_is_built_once_in_each_module_that_lacks_it() {
    let user = |name: &str| format!("func.func @{name}(%n: !n) {{ wide.check %n : !n  wide.check %n : !n  return }}");
    let text = format!(
        "module {{ {} {} module {{ {} }} module {{ func.func private @wide_overflow() {} }} }}",
        user("a"),
        user("b"),
        user("c"),
        user("d")
    );
    let sequential = converted(&splitting(), &text).unwrap();
    assert_eq!(sequential.matches("func.func private @wide_overflow()").count(), 3, "{sequential}");
    assert_eq!(converted(&splitting().in_parallel(), &text).unwrap(), sequential);
}

#[test]
fn wide_blocks_and_switches_take_linear_time() {
    let count = 20_000;
    let list = |entry: &dyn Fn(usize) -> String| (0..count).map(entry).collect::<Vec<_>>().join(", ");
    let text = format!(
        "func.func @f(%n: !n, %x: i32) {{ cf.switch %x : i32, [default: ^wide({} : {}), {}]
         ^wide({}): cf.br ^end(%a0 : !n)  ^end(%m: !n): return }}",
        list(&|_| "%n".into()),
        list(&|_| "!n".into()),
        list(&|case| format!("{case}: ^end(%n : !n)")),
        list(&|position| format!("%a{position}: !n")),
    );
    assert!(!converted(&splitting(), &text).unwrap().contains("wide"));
}
