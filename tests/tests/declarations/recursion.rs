//! Named types that hold themselves.

use isogloss::define::{AttributeSet, ParametricDescription};
use isogloss::llvm::types::StructType;
use isogloss::types::TupleType;
use isogloss::{Attribute, Text, Type};
use isogloss_tests::context;
use isogloss_tests::random::Random;

use crate::{rejects, round_trips};

fn using(ty: &str) -> String {
    format!("\"t.use\"() {{a = {ty}}} : () -> ()")
}

fn field(ty: Type, index: usize) -> Type {
    ty.get::<StructType>().unwrap().field(index).unwrap()
}

#[test]
fn a_struct_that_holds_itself_is_its_own_field() {
    let text = r#"!llvm.struct<"link", (ptr, struct<"link">)>"#;
    round_trips(&using(text));
    let link = Type::parse(&context(), text).unwrap();
    assert_eq!(field(link, 1), link);
}

#[test]
fn a_name_has_one_body() {
    let point = |body: &str| using(&format!("!llvm.struct<\"point\", {body}>"));
    round_trips(&format!("{}\n{}", point("(i32)"), point("(i32)")));
    for other in ["(f64)", "opaque", "packed (i32)"] {
        rejects(&format!("{}\n{}", point("(i32)"), point(other)), "that name has another body");
        // Other IR may give the name another body.
        round_trips(&point(other));
    }
    rejects(&point(r#"(array<2 x struct<"point", (i8)>>)"#), "that name has another body");
    let argument =
        r#""t.region"() ({ ^entry(%a: tuple<!llvm.struct<"point", (i8)>>): "t.end"() : () -> () }) : () -> ()"#;
    rejects(&format!("{}\n{argument}", point("(i32)")), "that name has another body");
}

#[test]
fn two_spellings_of_types_that_hold_each_other_agree() {
    let a = using(r#"!llvm.struct<"a", (i8, struct<"b", (i16, struct<"a">)>)>"#);
    round_trips(&format!("{a}\n{}", using(r#"!llvm.struct<"b", (i16, struct<"a", (i8, struct<"b">)>)>"#)));
    rejects(&format!("{a}\n{}", using(r#"!llvm.struct<"b", (i16)>"#)), "that name has another body");
}

#[test]
fn a_reference_stands_only_inside_its_body() {
    rejects(&using(r#"!llvm.struct<"alone">"#), "outside of that type's body");
    rejects(&using(r#"!llvm.struct<"outer", (struct<"other">)>"#), "outside of that type's body");
}

/// The struct `at` of `graph`, spelled as MLIR does: one that is open around it is a reference.
fn spelled(graph: &[Vec<usize>], at: usize, open: &mut Vec<usize>) -> Type {
    let name = format!("s{at}");
    if open.contains(&at) {
        return Type::new(StructType::reference(name.as_str()));
    }
    open.push(at);
    let fields: Vec<Type> = graph[at].iter().map(|&inner| spelled(graph, inner, open)).collect();
    open.pop();
    Type::new(StructType::new(fields).with_name(name.as_str()))
}

#[test]
fn a_type_has_one_form_however_it_is_reached() {
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let graph: Vec<Vec<usize>> = (0..5).map(|_| (0..random.below(4)).map(|_| random.below(5)).collect()).collect();
        for (at, fields) in graph.iter().enumerate() {
            let whole = spelled(&graph, at, &mut Vec::new());
            for (index, &inner) in fields.iter().enumerate() {
                assert_eq!(field(whole, index), spelled(&graph, inner, &mut Vec::new()), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_type_that_is_defined_at_run_time_may_hold_itself() {
    let mut named = ParametricDescription::new("late.named");
    named.parameter("name", AttributeSet::of::<Text>());
    named.default_parameter("body", AttributeSet::of::<Type>(), Type::none().into()).recursive();
    let named = named.finish_type().unwrap();
    let make = |body: Type| named.make(vec![Attribute::from("list"), body.into()]).unwrap();

    let body = Type::new(TupleType::new([make(Type::none())]));
    let list = make(body);
    assert!(list.is_closed() && !body.is_closed());
    assert_eq!(list.unfold(body), Ok(Type::new(TupleType::new([list]))));
}
