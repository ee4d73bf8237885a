//! Traits, interfaces, a dialect's own checks, loading, and an op that no macro wrote.

use std::sync::LazyLock;

use isogloss::constraints::{AnyType, I32};
use isogloss::define::{Arity, OpDescription};
use isogloss::func::FuncDialect;
use isogloss::func::ops::{Call, Return};
use isogloss::symbols::SymbolTables;
use isogloss::traits::HasParent;
use isogloss::{
    AsOp, Attribute, Context, Dialect, Identifier, Ir, Op, OpDef, OpName, OpState, OpTrait, Parsed, Parser, Printer,
    Registry, RegistryError, Value, Verdict, dialect, ensure, interface, op,
};

use crate::{last, parsed, prints_as, rejects, round_trips};

/// Ops with a price.
#[dialect("shop", requires(FuncDialect), ops(Buy, Open, Refund), register = register)]
struct Shop;

fn register(registry: &mut Registry) {
    registry.attach::<dyn Priced, Call>().verify_attribute(verify_discount).verify_body(verify_budget);
}

/// An op with a cost.
#[interface(verify = verify_priced)]
trait Priced<'a> {
    /// What it costs.
    fn price(&self, per_operand: i64) -> i64 {
        per_operand * self.op().operands().len() as i64
    }

    /// The value that pays for it.
    fn payer(&self) -> Option<Value<'a>>;
}

fn verify_priced(op: PricedOp<'_>) -> Verdict {
    ensure!(op, op.price(1) <= 3, "costs too much");
    Ok(())
}

/// It stands first in its block.
enum First {}

impl OpTrait for First {
    fn verify(op: Op<'_>) -> Verdict {
        ensure!(op, op.previous().is_none(), "must come first");
        Ok(())
    }
}

/// Buys a thing.
#[op("shop.buy", interfaces(Priced), syntax = "$purse `for` $amount attr-dict")]
struct Buy {
    /// Who pays.
    purse: Operand<I32>,
    amount: Property<i64>,
}

impl<'a> Priced<'a> for Buy<'a> {
    fn price(&self, _per_operand: i64) -> i64 {
        self.amount()
    }

    fn payer(&self) -> Option<Value<'a>> {
        Some(self.purse())
    }
}

impl<'a> Priced<'a> for Call<'a> {
    fn payer(&self) -> Option<Value<'a>> {
        None
    }
}

#[op("shop.open", traits(First, HasParent<isogloss::func::ops::Func>), syntax = "attr-dict")]
struct Open;

fn in_function(body: &str) -> String {
    format!("func.func @f(%arg0: i32) {{\n  {}\n  return\n}}", body.replace('\n', "\n  "))
}

#[test]
fn a_crate_defines_an_interface() {
    let ir = parsed("shop.buy %0 for 3");
    let priced: PricedOp<'_> = last(&ir).cast().unwrap();
    assert_eq!((priced.price(10), priced.payer(), priced.name()), (3, Some(priced.operand(0)), Buy::op_name()));
    assert!(!ir.root().is::<PricedOp>());
    rejects("shop.buy %0 for 4", "'shop.buy' op costs too much");
}

#[test]
fn an_interface_is_attached_to_the_op_of_another_crate() {
    let call = |count| {
        let (values, types) = (vec!["%0"; count].join(", "), vec!["i32"; count].join(", "));
        format!("func.func private @f({types})\nfunc.call @f({values}) : ({types}) -> ()")
    };
    assert_eq!(last(&parsed(&call(3))).cast::<PricedOp>().map(|call| call.price(10)), Some(30));
    rejects(&call(4), "'func.call' op costs too much");
    assert!(Return::op_name().interface::<dyn Priced>().is_none());
}

#[test]
fn an_op_is_given_an_interface_once() {
    let mut context = Context::new().with::<Shop>().unwrap();
    let attaching = |attach: fn(&mut Registry) -> &mut Registry| {
        let mut rival = Registry::new("rival");
        attach(&mut rival);
        rival
    };
    let error = context.add_dialect(attaching(Registry::attach::<dyn Priced, Call>)).unwrap_err();
    assert_eq!(error.to_string(), "the dialect 'rival' attaches `Priced` to 'func.call', which has it already");
    let error = context.add_dialect(attaching(Registry::attach::<dyn Priced, Buy>)).unwrap_err();
    assert!(matches!(error, RegistryError::DuplicateInterface { op, .. } if op == Buy::op_name()));
    // The dialect that attached it can be loaded into any number of contexts.
    Context::new().with::<Shop>().unwrap();
}

#[test]
fn a_crate_defines_a_trait() {
    round_trips(&in_function("shop.open"));
    rejects(&in_function("shop.open\nshop.open"), "must come first");
    rejects("module { shop.open }", "must stand directly in 'func.func'");
    assert!(Open::op_name().has_trait::<First>() && !Buy::op_name().has_trait::<First>());
}

fn verify_discount(op: Op<'_>, name: Identifier, value: &Attribute) -> Verdict {
    ensure!(op, name.as_str() == "shop.discount" && value.as_i64().is_some(), "cannot have `{name}` = {value}");
    Ok(())
}

#[test]
fn a_dialect_checks_its_attributes_on_any_op() {
    round_trips(r#""t.any"() {shop.discount = 1 : i64, shopping.list} : () -> ()"#);
    rejects(r#""t.any"() {shop.discount} : () -> ()"#, "cannot have `shop.discount` = unit");
}

fn verify_budget(function: Op<'_>, _: &SymbolTables<'_>) -> Verdict {
    let spent: i64 = function.children().filter_map(|op| op.cast::<Buy>()).map(Buy::amount).sum();
    ensure!(function, spent <= 5, "spends {spent}");
    Ok(())
}

#[test]
fn a_dialect_checks_whole_bodies_once_they_are_sound() {
    round_trips(&in_function("shop.buy %arg0 for 3\nshop.buy %arg0 for 2"));
    rejects(&in_function("shop.buy %arg0 for 3\nshop.buy %arg0 for 3"), "'func.func' op spends 6");
    rejects(&in_function("\"shop.buy\"(%arg0) : (i32) -> ()"), "lacks the property `amount`");

    let around =
        |inner| in_function(&format!("shop.buy %arg0 for 3\nshop.buy %arg0 for 3\nbuiltin.module {{ {inner} }}"));
    rejects(&around("func.func @g() { return }"), "'func.func' op spends 6");
    rejects(&around("func.func @g() -> i8 { return }"), "'func.return' op returns ()");
}

#[test]
fn a_dialect_is_loaded_explicitly_with_those_that_it_requires() {
    let text = in_function("shop.open");
    assert!(Ir::parse(&Context::new(), text.as_str()).is_err());
    let context = Context::new().with::<Shop>().and_then(Context::with::<Shop>).unwrap();
    assert!(context.dialects().map(Registry::name).eq(["builtin", "func", "shop"]));
    assert!(Ir::parse(&context, text.as_str()).is_ok());
}

/// A dialect that is not linked, since no program could load it along with the others.
macro_rules! unlinked {
    ($name:ident = $namespace:literal: $($op:ty),*) => {
        struct $name;

        impl Dialect for $name {
            const NAME: &'static str = $namespace;

            fn register(registry: &mut Registry) {
                $(registry.op::<$op>();)*
            }
        }
    };
}

#[test]
fn clashing_names_are_refused() {
    unlinked!(Rival = "shop": Buy);
    unlinked!(Repeated = "shop": Buy, Buy);
    unlinked!(Thief = "sho": Buy);
    let rival = Context::new().with::<Rival>().unwrap();
    assert_eq!(rival.with::<Shop>().err(), Some(RegistryError::DuplicateDialect("shop")));
    assert_eq!(Context::new().load::<Repeated>(), Err(RegistryError::DuplicateName("shop.buy")));
    let refusal = Context::new().load::<Thief>();
    assert!(matches!(refusal, Err(RegistryError::ForeignName { name: "shop.buy", dialect: "sho", .. })));
}

#[test]
fn a_second_check_or_service_is_refused_rather_than_lost() {
    struct Twice<const KIND: u8>;

    impl<const KIND: u8> Dialect for Twice<KIND> {
        const NAME: &'static str = "twice";

        fn register(registry: &mut Registry) {
            registry.provide(1u8).verify_body(|_, _| Ok(())).verify_attribute(|_, _, _| Ok(()));
            match KIND {
                0 => registry.provide(2u8),
                1 => registry.verify_body(|_, _| Ok(())),
                2 => registry.verify_attribute(|_, _, _| Ok(())),
                _ => registry.provide(2u16),
            };
        }
    }
    assert_eq!(Context::new().load::<Twice<0>>(), Err(RegistryError::DuplicateName("u8")));
    assert_eq!(Context::new().load::<Twice<1>>(), Err(RegistryError::DuplicateName("verify_body")));
    assert_eq!(Context::new().load::<Twice<2>>(), Err(RegistryError::DuplicateName("verify_attribute")));
    assert_eq!(Context::new().load::<Twice<3>>(), Ok(()));
}

#[dialect("market", register = |registry: &mut Registry| _ = registry.allow_unknown())]
struct Market;

#[test]
fn only_an_open_dialect_carries_names_that_it_does_not_define() {
    round_trips(r#"%4 = "market.stall"() : () -> !market.coin"#);
    rejects(r#""shop.stall"() : () -> ()"#, "the dialect 'shop' has no op 'shop.stall'");
}

#[test]
fn the_reference_page_comes_from_the_declarations() {
    let page = Context::new().with::<Shop>().unwrap().dialect("shop").unwrap().reference();
    let lines = [
        "Ops with a price.",
        "Buys a thing.",
        "`shop.buy` $purse `for` $amount attr-dict",
        "| `purse` | operand | i32. Who pays. |",
        "Interfaces: `Priced`.",
        "Traits: `First`, `HasParent<Func>`.",
    ];
    for wanted in lines {
        assert!(page.lines().any(|line| line == wanted), "{wanted} is not in {page}");
    }
}

#[derive(Clone, Copy)]
struct Refund<'a>(Op<'a>);

impl<'a> AsOp<'a> for Refund<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for Refund<'a> {
    type View<'b> = Refund<'b>;

    fn op_name() -> OpName {
        static NAME: LazyLock<OpName> = LazyLock::new(|| {
            let mut op = OpDescription::new("shop.refund");
            op.operand::<AnyType>("purse", Arity::One).default_property::<i64>("fee", 0);
            op.interface::<dyn Priced, Refund>().syntax(parse_refund, print_refund);
            op.finish()
        });
        *NAME
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

impl<'a> Priced<'a> for Refund<'a> {
    fn payer(&self) -> Option<Value<'a>> {
        Some(self.0.operand(0))
    }
}

fn parse_refund(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let (purse, ty) = (p.value_name()?, p.enclosed("(", ")", Parser::ty)?);
    p.add_operands_of(state, &[purse], ty)?;
    p.attributes(state)
}

fn print_refund(op: Op<'_>, p: &mut Printer<'_>) {
    p.text(" ").print(op.operand(0)).text("(").print(op.operand(0).ty()).text(")").attributes(op, &[]);
}

#[test]
fn an_op_can_be_written_without_a_macro() {
    round_trips("shop.refund %3(f32) {fee = 2 : i64}");
    prints_as(r#""shop.refund"(%3) <{fee = 0}> : (f32) -> ()"#, "shop.refund %3(f32)");
    rejects(r#""shop.refund"() : () -> ()"#, "must have 1 operand, not 0");
    let ir = parsed("shop.refund %3(f32)");
    assert!(last(&ir).is::<Refund>() && last(&ir).cast::<PricedOp>().is_some_and(|op| op.price(7) == 7));
}
