//! The sequential loops.

use isogloss_ir::constraints::{AnyType, I1, SignlessIntegerOrIndex};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{HasParent, Pure, RecursiveEffects, Terminator};
use isogloss_ir::{
    Argument, Assignments, Attribute, BlockId, Builder, Op, OpId, OpState, Parsed, Parser, Printer, RegionStyle,
    ShortList, Sign, Type, Value, ValueId, Values, Verdict, counted, ensure, op,
};
use isogloss_passes::interpreter::Interpret;
use isogloss_passes::{InductionVariable, LoopBound};

use super::syntax::print_arrow_with_parentheses;
use super::{Yield, add_block, block_of, check_terminator, types_of};

const UNSIGNED: &str = "unsignedCmp";

/// The position of the first initial value among the operands of an `scf.for`, after the two bounds and the step.
const FIRST_INITIAL_VALUE: usize = 3;

/// Runs its body for each value of a counter, from a lower bound up to but not including an upper bound.
///
/// The step must be positive, and adding it must not make the counter wrap. The body takes the counter and the carried
/// values, and yields the carried values of the next iteration. The results are the last carried values.
///
/// ```mlir
/// %sum = scf.for %i = %low to %high step %one iter_args(%total = %zero) -> (i32) : i32 {
///   %next = arith.addi %total, %i : i32
///   scf.yield %next : i32
/// }
/// ```
#[op(
    "scf.for",
    traits(RecursiveEffects),
    interfaces(RegionBranch, Interpret),
    same_type(lower_bound, upper_bound, step),
    terminator = Yield,
    parse = parse_for,
    print = print_for,
    verify = verify_for
)]
pub struct For {
    lower_bound: Operand<SignlessIntegerOrIndex>,
    upper_bound: Operand<SignlessIntegerOrIndex>,
    step: Operand<SignlessIntegerOrIndex>,
    /// The carried values of the first iteration.
    initial: Vec<Operand<AnyType>>,
    /// Whether the counter and the bounds compare as unsigned numbers.
    #[name = "unsignedCmp"]
    is_unsigned: Flag,
    last: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

impl<'a> For<'a> {
    /// Makes a signed loop, and returns it and its empty body, which takes the counter and then the carried values.
    pub fn define(
        builder: &mut Builder<'_>,
        lower_bound: ValueId,
        upper_bound: ValueId,
        step: ValueId,
        initial: &[ValueId],
    ) -> (OpId, BlockId) {
        let counter_type = builder.value(lower_bound).ty();
        let carried_types = types_of(builder, initial);
        let op = For::build(builder, lower_bound, upper_bound, step, initial, &carried_types);
        let body = add_block(builder, op, 0, std::iter::once(counter_type).chain(carried_types));
        (op, body)
    }

    /// The induction variable, which is the first argument of the body.
    pub fn counter(self) -> Value<'a> {
        block_of(self.body()).argument(0)
    }

    /// The arguments of the body that hold the carried values.
    pub fn carried(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(1..)
    }

    /// What the arguments of the body are in the first iteration: the lower bound, and then the initial values.
    pub(crate) fn first_arguments(self) -> Vec<ValueId> {
        std::iter::once(self.lower_bound()).chain(self.initial()).map(Value::id).collect()
    }

    /// How many times the body runs, if that follows from what is `known` of the bounds and the step.
    pub fn trip_count(self, known: KnownConstants<'_, 'a>) -> Option<u128> {
        self.induction_variable().trip_count(known)
    }

    /// The counter with its bounds and step.
    pub(crate) fn induction_variable(self) -> InductionVariable<'a> {
        InductionVariable {
            value: self.counter(),
            lower: LoopBound::Value(self.lower_bound()),
            upper: LoopBound::Value(self.upper_bound()),
            step: LoopBound::Value(self.step()),
            sign: if self.is_unsigned() { Sign::Unsigned } else { Sign::Signed },
        }
    }
}

impl<'a> RegionBranch<'a> for For<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        // `trip_count` knows that equal bounds mean zero iterations even if they are not constants. But the verifier,
        // which passes no constants, must see all edges of such a loop too.
        let trip_count = if known(self.lower_bound()).is_some() { self.trip_count(known) } else { None };
        let may_run_more_than = |iterations| trip_count.is_none_or(|count| count > iterations);
        let into_body = RegionEdge::new(source, Some(self.body()));
        let out_of_loop = RegionEdge::new(source, None);
        if source == **self {
            if may_run_more_than(0) {
                visit(into_body.forwarding(FIRST_INITIAL_VALUE, self.carried()));
            }
            if trip_count.is_none_or(|count| count == 0) {
                visit(out_of_loop.forwarding(FIRST_INITIAL_VALUE, self.results()));
            }
        } else {
            // The source is the `scf.yield`.
            if may_run_more_than(1) {
                visit(into_body.forwarding(0, self.carried()));
            }
            visit(out_of_loop.forwarding(0, self.results()));
        }
    }
}

fn verify_for(op: For<'_>) -> Verdict {
    let counter = block_of(op.body()).arguments().next().map(Value::ty);
    let wanted = op.lower_bound().ty();
    ensure!(op, counter == Some(wanted), "needs its body to take a counter of type '{wanted}' first");
    let (carried, results) = (op.initial().len(), op.results().len());
    ensure!(op, carried == results, "carries {}, but has {}", counted(carried, "value"), counted(results, "result"));
    Ok(())
}

fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("unsigned") {
        state.set_attribute(UNSIGNED, Attribute::UNIT);
    }
    let counter = p.value_name()?;
    p.expect("=")?;
    let lower_bound = p.value_name()?;
    p.expect("to")?;
    let upper_bound = p.value_name()?;
    p.expect("step")?;
    let step = p.value_name()?;
    let (carried, types) = Assignments::parse_clause(p, "iter_args")?;
    let ty = if p.eat(":") { p.ty()? } else { Type::index() };
    let arguments: ShortList<_> =
        std::iter::once(Argument::new(counter, ty)).chain(carried.arguments(p, &types)?).collect();
    state.add_results(types.iter().copied()).add_regions([p.region(&arguments)?]);
    p.add_operands_of(state, &[lower_bound, upper_bound, step], ty)?;
    carried.add_operands(p, state, &types)?;
    p.attributes(state)
}

fn print_for(op: For<'_>, p: &mut Printer<'_>) {
    p.text(if op.is_unsigned() { " unsigned " } else { " " }).print(op.counter()).text(" = ").print(op.lower_bound());
    p.text(" to ").print(op.upper_bound()).text(" step ").print(op.step());
    if !op.results().is_empty() {
        Assignments::print(p.soft_break().text("iter_args"), op.carried(), op.initial());
        print_arrow_with_parentheses(p, op.results());
    }
    if !op.counter().ty().is_index() {
        // MLIR prints two spaces here.
        p.text("  : ").print(op.counter().ty());
    }
    p.text(" ").region(op.body(), RegionStyle::new().hide_arguments().hide_terminator()).attributes(*op, &[UNSIGNED]);
}

/// Runs two regions alternately, until the condition of the `scf.condition` that ends the first is false.
///
/// The first region receives the operands in the first iteration, and after that the values that the second yields. The
/// second receives the values that the `scf.condition` passes on. The results are the values that it passes last.
///
/// ```mlir
/// %last = scf.while (%x = %start) : (i32) -> i32 {
///   %more = arith.cmpi slt, %x, %end : i32
///   scf.condition(%more) %x : i32
/// } do {
/// ^bb0(%y: i32):
///   %twice = arith.addi %y, %y : i32
///   scf.yield %twice : i32
/// }
/// ```
#[op(
    "scf.while",
    traits(RecursiveEffects),
    interfaces(RegionBranch, Interpret),
    parse = parse_while,
    print = print_while,
    verify_regions = verify_while
)]
pub struct While {
    initial: Vec<Operand<AnyType>>,
    last: Vec<Output<AnyType>>,
    before: Region<OneBlock>,
    after: Region<OneBlock>,
}

impl While<'_> {
    /// Makes a loop, and returns it and the empty blocks of its two regions.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir};
    /// use isogloss_arith::ops::Constant;
    /// use isogloss_scf::ops::{Condition, While, Yield};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_scf::ScfDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let (_, before, after) = While::define(b, &[], &[]);
    /// let goes_on = Constant::bool(b.move_to(InsertPoint::End(before)), false);
    /// Condition::build(b, goes_on, &[]);
    /// Yield::build(b.move_to(InsertPoint::End(after)), &[]);
    /// assert!(ir.to_string().contains("scf.condition(%false)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(builder: &mut Builder<'_>, initial: &[ValueId], results: &[Type]) -> (OpId, BlockId, BlockId) {
        let initial_types = types_of(builder, initial);
        let op = While::build(builder, initial, results);
        let before = add_block(builder, op, 0, initial_types);
        let after = add_block(builder, op, 1, results.iter().copied());
        (op, before, after)
    }
}

impl<'a> RegionBranch<'a> for While<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        let edge_into = |region, first_operand| {
            RegionEdge::new(source, Some(region)).forwarding(first_operand, block_of(region).arguments())
        };
        let Some(terminator) = source.cast::<Condition>() else {
            // Both the loop itself and its `scf.yield` lead to the first region.
            visit(edge_into(self.before(), 0));
            return;
        };
        // Operand 0 of the terminator is the condition, which is not forwarded.
        let condition = known(terminator.condition()).and_then(|constant| constant.as_bool());
        if condition != Some(false) {
            visit(edge_into(self.after(), 1));
        }
        if condition != Some(true) {
            visit(RegionEdge::new(source, None).forwarding(1, self.results()));
        }
    }
}

fn verify_while(op: While<'_>) -> Verdict {
    check_terminator::<Condition>(op.before(), "its first region")?;
    check_terminator::<Yield>(op.after(), "its second region")
}

fn parse_while(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let carried = if p.is_at("(") { Assignments::parse(p)? } else { Assignments::default() };
    p.expect(":")?;
    let (types, results) = p.functional_type()?;
    let arguments: ShortList<_> = carried.arguments(p, &types)?.collect();
    carried.add_operands(p, state, &types)?;
    state.add_results(results.iter().copied()).add_regions([p.region(&arguments)?]);
    p.expect("do")?;
    state.add_regions([p.region(&[])?]);
    p.attributes_with_keyword(state)
}

fn print_while(op: While<'_>, p: &mut Printer<'_>) {
    if !op.initial().is_empty() {
        Assignments::print(p.text(" "), block_of(op.before()).arguments(), op.initial());
    }
    p.soft_break().text(": ").functional_type(op.initial().types(), op.results().types());
    p.text(" ").region(op.before(), RegionStyle::new().hide_arguments());
    p.text(" do ").region(op.after(), RegionStyle::new()).attributes_with_keyword(*op, &[]);
}

/// Ends the first region of an `scf.while`. If the condition is true, it passes its values to the second
/// region. Otherwise they become the results of the loop.
#[op(
    "scf.condition",
    traits(Terminator, HasParent<While>, Pure),
    interfaces(Interpret),
    syntax = "`(` $condition `)` attr-dict ($values^ `:` type($values))?"
)]
pub struct Condition {
    condition: Operand<I1>,
    values: Vec<Operand<AnyType>>,
}
