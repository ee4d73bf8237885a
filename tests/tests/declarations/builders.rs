//! Named options, the handle of a built op, and `try_build`.

use isogloss::constraints::{AnyType, I1, SignlessInteger};
use isogloss::prelude::*;
use isogloss::traits::NoTerminator;
use isogloss::{Invalid, Mapping, Text};

use crate::{round_trips, verified, with_values};

#[dialect("built", ops(Field, Tagged, Split, Scope), types(Record, Closure), attributes(Percent))]
struct BuiltDialect;

#[type_def("built.record")]
struct Record {
    fields: Vec<Type>,
}

#[type_def("built.closure")]
struct Closure {
    signature: FunctionType,
}

#[attr_def("built.percent", verify = verify_percent)]
struct Percent {
    value: u32,
}

fn verify_percent(percent: &Percent) -> Result<(), Invalid> {
    Invalid::unless(percent.value <= 100, || "a percentage is at most 100")
}

#[op("built.field")]
struct Field {
    record: Property<Type>,
    position: Property<i32>,
    #[infer(field_type(record, position))]
    result: Output<AnyType>,
}

fn field_type(record: Type, position: i32) -> Option<Type> {
    record.get::<Record>()?.fields().get(position.try_into().ok()?).copied()
}

#[op("built.tagged", verify = verify_tagged)]
struct Tagged {
    input: Operand<SignlessInteger>,
    label: Option<Property<Text>>,
    likelihood: Option<Property<Percent>>,
    is_hot: Flag,
    #[default(Type::i8())]
    element: Property<Type>,
    #[infer(element)]
    result: Output<AnyType>,
}

fn verify_tagged(op: Tagged<'_>) -> Verdict {
    ensure!(op, !op.is_hot() || op.label().is_some(), "needs a label if it is hot");
    Ok(())
}

#[op("built.split", same_type(first, input))]
struct Split {
    extra: Vec<Operand<AnyType>>,
    input: Operand<AnyType>,
    first: Output<AnyType>,
    given: Vec<Output<AnyType>>,
    #[infer(Some([first, first]))]
    last: Vec<Output<AnyType>>,
}

#[op("built.scope", traits(NoTerminator))]
struct Scope {
    condition: Operand<I1>,
    body: Region<OneBlock>,
}

#[test]
fn options_are_set_by_name_and_take_part_in_inference() {
    let (mut ir, [x, ..]) = with_values();
    let mut b = ir.builder_at_end();
    let plain = Tagged::builder(x).build(&mut b);
    let full = Tagged::builder(x).element(Type::f32()).is_hot(true).label(Text::from("a")).build(&mut b);
    let cleared = Tagged::builder(x).label(Text::from("a")).label(None).build(&mut b);

    assert_eq!(ir.value(plain.result()).ty(), Type::i8());
    assert_eq!(
        verified(&ir, full.id()),
        r#"%5 = "built.tagged"(%0) <{element = f32, is_hot, label = "a"}> : (i32) -> f32"#
    );
    assert!(full.view(&ir).is_hot() && cleared.view(&ir).label().is_none());
}

#[test]
fn inferred_and_given_results_keep_the_order_of_the_declaration() {
    let (mut ir, [x, y, _, float]) = with_values();
    let split = Split::builder(&[x, y], float, &[Type::i1()]).try_build(&mut ir.builder_at_end()).unwrap();
    let types: Vec<Type> = split.results().map(|result| ir.value(result).ty()).collect();
    assert_eq!(types, [Type::f32(), Type::i1(), Type::f32(), Type::f32()]);
    assert_eq!((split.view(&ir).given().len(), split.view(&ir).last().len()), (1, 2));
}

#[test]
fn try_build_reports_each_kind_of_mistake_at_the_location_and_builds_nothing() {
    let (mut ir, [x, _, _, float]) = with_values();
    let before = ir.to_string();
    let record = Type::new(Record::new(vec![Type::i8(), Type::f32()]));
    let mut b = ir.builder_at_end();
    b.at(Location::file("main.src", 4, 2));
    let mistakes = [
        (Field::builder(record, 2).try_build(&mut b).unwrap_err(), "that of `result` cannot follow"),
        (Tagged::builder(float).try_build(&mut b).unwrap_err(), "needs its operand `input` to be"),
        (Tagged::builder(x).is_hot(true).try_build(&mut b).unwrap_err(), "needs a label"),
        (Tagged::builder(x).likelihood(Percent::new(101)).try_build(&mut b).unwrap_err(), "at most 100"),
        (Scope::builder(x).try_build(&mut b).unwrap_err(), "needs its operand `condition` to be"),
    ];
    for (errors, wanted) in mistakes {
        let text = errors.to_string();
        assert!(text.starts_with("main.src:4:2: error: 'built.") && text.contains(wanted), "{text}");
    }
    assert_eq!(ir.to_string(), before);
    assert_eq!(ir.value(x).users().count(), 0);

    let mut b = ir.builder_at_end();
    let field = Field::builder(record, 1).try_build(&mut b).unwrap();
    Tagged::builder(x).likelihood(Percent::new(100)).try_build(&mut b).unwrap();
    assert_eq!(ir.value(field.result()).ty(), Type::f32());
}

#[test]
#[should_panic(expected = "'built.field' op has types from which that of `result` cannot follow")]
fn build_panics_where_no_op_can_be_made() {
    let (mut ir, _) = with_values();
    Field::build(&mut ir.builder_at_end(), Type::i8(), 0);
}

#[test]
fn blocks_and_clones_are_made_at_the_builders_own_point() {
    let (mut ir, [x, _, condition, _]) = with_values();
    let mut b = ir.builder_at_end();
    let original = Tagged::builder(x).build(&mut b);
    let scope = Scope::builder(condition).try_build(&mut b).unwrap();
    let body = b.add_block(scope.body(), &[Type::index()]);
    b.move_to(InsertPoint::End(body));
    let copy = b.clone_op(original.id(), b.point(), &mut Mapping::new()).unwrap();
    let next = b.create_block(BlockPoint::After(b.current_block()), []);

    assert_eq!(ir.op(copy).block(), Some(ir.block(body)));
    assert!(scope.view(&ir).body().blocks().map(Block::id).eq([body, next]));
}

#[test]
fn a_function_type_is_a_parameter() {
    round_trips(r#""t.use"() {of = !built.closure<(i8, f32) -> i1>} : () -> ()"#);
    crate::rejects(r#""t.use"() {of = !built.closure<i8>} : () -> ()"#, "expected a function type, not 'i8'");
}
