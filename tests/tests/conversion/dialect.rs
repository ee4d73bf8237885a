//! A dialect as a user would write it, whose types become none, one or several values.

use isogloss::arith::attributes::CmpIPredicate;
use isogloss::constraints::{AnyType, I64};
use isogloss::func::ops as func;
use isogloss::interfaces::{self, Callable, Callee, KnownConstants, RegionBranch, RegionEdge};
use isogloss::passes::conversion::{Conversion, Converted, Lowering};
use isogloss::passes::rewrite::Rewrite;
use isogloss::traits::{IsolatedFromAbove, Pure, ReturnLike, Terminator};
use isogloss::types::{FunctionType, Types};
use isogloss::{InsertPoint, Op, Region, Registry, Type, Values, arith, dialect, op, scf, type_def};

/// Values. It offers a lowering.
#[dialect("wide", ops(Check, Nothing, Unwrap, Wrap), types(BoxType, NumberType, UnitType), register = register)]
pub struct WideDialect;

fn register(registry: &mut Registry) {
    registry.provide(Lowering::new().with_patterns(|conversion| add_patterns(add_types(conversion))));
}

/// An `i64` that is kept as its low half, a unit and its high half.
#[type_def("wide.number")]
pub struct NumberType;

/// It has no value at run time.
#[type_def("wide.unit")]
pub struct UnitType;

/// An aggregate for which there is no rule.
#[type_def("wide.box", syntax = "`<` $content `>`")]
pub struct BoxType {
    content: Type,
}

#[op("wide.wrap", traits(Pure), syntax = "$integer attr-dict `:` type($number)")]
pub struct Wrap {
    integer: Operand<I64>,
    number: Output<AnyType>,
}

#[op("wide.unwrap", traits(Pure), syntax = "$number attr-dict `:` type($number)")]
pub struct Unwrap {
    number: Operand<AnyType>,
    integer: Output<I64>,
}

#[op("wide.nothing", traits(Pure), syntax = "attr-dict `:` type($unit)")]
pub struct Nothing {
    unit: Output<AnyType>,
}

/// Calls the runtime's `wide_overflow` if the high half of a number is not zero.
#[op("wide.check", syntax = "$number attr-dict `:` type($number)")]
pub struct Check {
    number: Operand<AnyType>,
}

pub fn add_types(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with_type(|_: &NumberType, _| Ok(vec![Type::i32(), Type::new(UnitType), Type::index()]))
        .with_type(|_: &UnitType, _| Ok(Vec::new()))
}

pub fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(wrap).with(unwrap).with(check).with_for::<Nothing>(|_, _| Rewrite::replace(|_| []))
}

/// It gives parts whose types are yet to be converted.
fn wrap(op: Wrap<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let integer = converted.value(op.integer());
    Rewrite::replace(move |b| {
        let low = arith::ops::TruncI::build(b, integer, Type::i32());
        let half = arith::ops::Constant::integer(b, Type::i64(), 32);
        let high = arith::ops::ShRUI::build(b, integer, half);
        [low, Nothing::build(b, Type::new(UnitType)), arith::ops::IndexCast::build(b, high, Type::index())]
    })
}

/// The high half as an `i64`, whatever has become of `index`.
fn widen(b: &mut isogloss::Builder<'_>, high: isogloss::ValueId) -> isogloss::ValueId {
    match b.value(high).ty() {
        ty if ty.is_index() => arith::ops::IndexCast::build(b, high, Type::i64()),
        ty if ty == Type::i64() => high,
        _ => arith::ops::ExtUI::build(b, high, Type::i64()),
    }
}

fn unwrap(op: Unwrap<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let [low, high] = converted.parts(op.number()).try_into().ok()?;
    Rewrite::replace(move |b| {
        let low = arith::ops::ExtUI::build(b, low, Type::i64());
        let high = widen(b, high);
        let half = arith::ops::Constant::integer(b, Type::i64(), 32);
        let high = arith::ops::ShLI::build(b, high, half);
        arith::ops::OrI::build(b, low, high)
    })
}

/// It makes ops of `scf` and `func`, and needs a declaration in the module.
fn check(op: Check<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let high = converted.parts(op.number())[1];
    converted.declare("wide_overflow", |b| _ = func::Func::declare(b, "wide_overflow", FunctionType::new([], [])));
    Rewrite::replace(move |b| {
        let high = widen(b, high);
        let zero = arith::ops::Constant::integer(b, Type::i64(), 0);
        let overflows = arith::ops::CmpI::build(b, CmpIPredicate::Ne, high, zero);
        let (_, then) = scf::ops::If::define_then(b, overflows);
        func::Call::build(b.move_to(InsertPoint::End(then)), "wide_overflow", &[], &[]);
        scf::ops::Yield::build(b, &[])
    })
}

/// Functions and control flow. It only has interfaces, and offers no lowering.
#[dialect("own", ops(Function, Invoke, Jump, Leave, Print, Repeat))]
pub struct OwnDialect;

#[op("own.function", traits(IsolatedFromAbove), interfaces(Callable))]
pub struct Function {
    signature: Property<FunctionType>,
    body: Region,
}

impl<'a> Callable<'a> for Function<'a> {
    fn callable_region(&self) -> Option<Region<'a>> {
        Some(self.body())
    }

    fn parameter_types(&self) -> Types<'a> {
        self.signature().inputs()
    }

    fn return_types(&self) -> Types<'a> {
        self.signature().results()
    }
}

#[op("own.invoke", interfaces(interfaces::Call))]
pub struct Invoke {
    callee: Operand<AnyType>,
    arguments: Vec<Operand<AnyType>>,
    hints: Vec<Operand<AnyType>>,
    returned: Vec<Output<AnyType>>,
}

impl<'a> interfaces::Call<'a> for Invoke<'a> {
    fn target(&self) -> Callee<'a> {
        Callee::Value(self.callee())
    }

    fn call_arguments(&self) -> Values<'a> {
        self.arguments()
    }
}

#[op("own.jump", traits(Terminator))]
pub struct Jump {
    #[operands(arguments)]
    to: Successor,
    arguments: Vec<Operand<AnyType>>,
}

#[op("own.leave", traits(Terminator, ReturnLike))]
pub struct Leave {
    values: Vec<Operand<AnyType>>,
}

/// It takes any number of values, but does more than pass them on.
#[op("own.print")]
pub struct Print {
    values: Vec<Operand<AnyType>>,
}

/// Runs its body at least once.
#[op("own.repeat", interfaces(RegionBranch))]
pub struct Repeat {
    count: Operand<AnyType>,
    initial: Vec<Operand<AnyType>>,
    last: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

impl<'a> RegionBranch<'a> for Repeat<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        let is_entry = source == **self;
        let arguments = self.body().entry().unwrap().arguments();
        visit(RegionEdge::new(source, Some(self.body())).forwarding(is_entry.into(), arguments));
        if !is_entry {
            visit(RegionEdge::new(source, None).forwarding(0, self.results()));
        }
    }
}
