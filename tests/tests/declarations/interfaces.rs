//! Interfaces of types and attributes.

use isogloss::define::{AttributeSet, ParametricDescription, ParametricType};
use isogloss::types::{ComplexType, IntegerType};
use isogloss::{Attribute, Context, PayloadInterface, Registry, Type, attr_def, type_def};

trait Counted {
    fn count(&self) -> u64;
}

#[type_def("counted.queue", interfaces(Counted))]
struct Queue {
    depth: u64,
}

impl Counted for Queue {
    fn count(&self) -> u64 {
        self.depth
    }
}

#[attr_def("counted.pair", interfaces(Counted))]
struct Pair;

impl Counted for Pair {
    fn count(&self) -> u64 {
        2
    }
}

impl Counted for IntegerType {
    fn count(&self) -> u64 {
        self.width().into()
    }
}

struct Fixed(u64);

impl Counted for Fixed {
    fn count(&self) -> u64 {
        self.0
    }
}

fn count(ty: Type) -> Option<u64> {
    Some(ty.interface::<dyn Counted>()?.count())
}

/// Loads a dialect that attaches `interfaces`, and gives the error as text.
fn attach(dialect: &str, interfaces: impl IntoIterator<Item = PayloadInterface>) -> Result<(), String> {
    let mut registry = Registry::new(dialect);
    for interface in interfaces {
        registry.attach_to_payload(interface);
    }
    Context::new().add_dialect(registry).map_err(|error| error.to_string())
}

#[test]
fn a_declared_interface_is_found_and_no_other() {
    assert_eq!(count(Type::new(Queue::new(7))), Some(7));
    assert_eq!(count(Type::f32()), None);
    assert_eq!(Attribute::new(Pair).interface::<dyn Counted>().unwrap().count(), 2);
    assert!(Attribute::new(Pair).interface::<dyn std::fmt::Debug>().is_none());
    assert!(Attribute::UNIT.interface::<dyn Counted>().is_none());
}

#[test]
fn one_dialect_may_attach_an_interface_for_each_context_but_a_second_may_not() {
    let of_integers = || PayloadInterface::new::<IntegerType, dyn Counted>(|integer| integer);
    assert_eq!(count(Type::i8()), None);
    assert_eq!(attach("first", [of_integers()]), Ok(()));
    assert_eq!(attach("first", [of_integers()]), Ok(()));
    assert_eq!(count(Type::i8()), Some(8));
    assert_eq!(
        attach("second", [of_integers()]).unwrap_err(),
        "the dialect 'second' attaches `Counted` to `IntegerType`, which has it already"
    );
}

#[test]
fn attaching_twice_or_over_a_declaration_is_refused_and_changes_nothing() {
    let of_complex = || PayloadInterface::adapted::<ComplexType, dyn Counted>(|_| Box::new(Fixed(2)));
    assert!(attach("twice", [of_complex(), of_complex()]).is_err());
    assert_eq!(count(Type::new(ComplexType::new(Type::f32()))), None);
    assert!(attach("over", [PayloadInterface::new::<Queue, dyn Counted>(|queue| queue)]).is_err());
}

#[test]
fn a_type_that_is_defined_at_run_time_has_interfaces_of_its_own() {
    let by_depth = || {
        PayloadInterface::adapted::<ParametricType, dyn Counted>(|ty| {
            Box::new(Fixed(ty.parameters()[0].as_i64().unwrap().unsigned_abs()))
        })
    };
    let description = |interfaces: usize| {
        let mut stack = ParametricDescription::new("late.stack");
        stack.parameter("depth", AttributeSet::of::<i64>());
        for _ in 0..interfaces {
            stack.interface(by_depth());
        }
        stack.finish_type()
    };
    let made = |interfaces| description(interfaces).unwrap().make(vec![5_i64.into()]).unwrap();
    assert_eq!(count(made(1)), Some(5));
    assert_eq!(count(made(0)), None);
    assert!(description(2).unwrap_err().to_string().contains("`Counted` twice"));
}
