//! The sequential loops.

use isogloss_ir::constraints::{AnyType, I1, SignlessIntegerOrIndex};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{HasParent, Pure, RecursiveEffects, Terminator};
use isogloss_ir::{
    Argument, Attribute, BlockId, Builder, Op, OpId, OpState, Parsed, Parser, Printer, RegionStyle, ShortList, Type,
    Value, ValueId, Values, Verdict, counted, ensure, op,
};
use isogloss_passes::interpreter::Interpret;

use super::syntax::{Assignments, print_arrow_with_parentheses, print_assignments};
use super::{Yield, add_block, block_of, check_end, leaving, types_of};

const UNSIGNED: &str = "unsignedCmp";

/// Runs its body for each value of a counter, from a lower bound up to but without an upper bound.
///
/// The step must be positive, and adding it must not make the counter wrap. The body takes the counter and the carried
/// values, and yields those of the next turn. The results are the last carried values.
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
    /// The carried values of the first turn.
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
        let (counter, carried) = (builder.value(lower_bound).ty(), types_of(builder, initial));
        let op = For::build(builder, lower_bound, upper_bound, step, initial, &carried);
        (op, add_block(builder, op, 0, [counter].into_iter().chain(carried)))
    }

    /// The argument of the body that counts.
    pub fn counter(self) -> Value<'a> {
        block_of(self.body()).argument(0)
    }

    /// The other arguments of the body.
    pub fn carried(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(1..)
    }

    /// How many times the body runs, if that follows from what is `known` of the bounds and the step.
    pub fn trip_count(self, known: KnownConstants<'_, 'a>) -> Option<u128> {
        if self.lower_bound() == self.upper_bound() {
            return Some(0);
        }
        let number = |value| {
            let bits = known(value)?.as_integer()?;
            if self.is_unsigned() { bits.to_u64().map(i128::from) } else { bits.to_i64().map(i128::from) }
        };
        match u128::try_from(number(self.upper_bound())? - number(self.lower_bound())?) {
            Ok(0) | Err(_) => Some(0),
            Ok(span) => Some(span.div_ceil(u128::try_from(number(self.step())?).ok().filter(|&step| step > 0)?)),
        }
    }
}

impl<'a> RegionBranch<'a> for For<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        let is_entry = source == **self;
        // Equal bounds need no constants, but the verifier must see the edges of such a loop too.
        let trips = known(self.lower_bound()).and_then(|_| self.trip_count(known));
        let first_operand = if is_entry { self.operand_group_range(3).start } else { 0 };
        if trips.is_none_or(|trips| trips > u128::from(!is_entry)) {
            visit(RegionEdge::new(source, Some(self.body())).forwarding(first_operand, self.carried()));
        }
        if !is_entry || trips.is_none_or(|trips| trips == 0) {
            visit(RegionEdge::new(source, None).forwarding(first_operand, self.results()));
        }
    }
}

fn verify_for(op: For<'_>) -> Verdict {
    let (counter, wanted) = (block_of(op.body()).arguments().next().map(Value::ty), op.lower_bound().ty());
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
    let mut after = |token| p.expect(token).and_then(|()| p.value_name());
    let bounds = [after("=")?, after("to")?, after("step")?];
    let (carried, types) = Assignments::parse_clause(p, "iter_args")?;
    let ty = if p.eat(":") { p.ty()? } else { Type::index() };
    let arguments: ShortList<_> =
        [Argument::new(counter, ty)].into_iter().chain(carried.arguments(p, &types)?).collect();
    state.add_results(types.iter().copied()).add_regions([p.region(&arguments)?]);
    p.add_operands_of(state, &bounds, ty)?;
    carried.add_operands(p, state, &types)?;
    p.attributes(state)
}

fn print_for(op: For<'_>, p: &mut Printer<'_>) {
    p.text(if op.is_unsigned() { " unsigned " } else { " " }).print(op.counter()).text(" = ").print(op.lower_bound());
    p.text(" to ").print(op.upper_bound()).text(" step ").print(op.step());
    if !op.results().is_empty() {
        print_assignments(p.soft_break().text("iter_args"), op.carried(), op.initial());
        print_arrow_with_parentheses(p, op.results());
    }
    if !op.counter().ty().is_index() {
        p.text("  : ").print(op.counter().ty());
    }
    p.text(" ").region(op.body(), RegionStyle::new().hide_arguments().hide_terminator()).attributes(*op, &[UNSIGNED]);
}

/// Runs two regions in turn, until the `scf.condition` that ends the first is given false.
///
/// The first region takes the operands, and after that what the second yields. The second takes what the condition
/// passes on, and the results are what it passes last.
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
        let (carried, op) = (types_of(builder, initial), While::build(builder, initial, results));
        (op, add_block(builder, op, 0, carried), add_block(builder, op, 1, results.iter().copied()))
    }
}

impl<'a> RegionBranch<'a> for While<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        let into =
            |region, first| RegionEdge::new(source, Some(region)).forwarding(first, block_of(region).arguments());
        let Some(test) = source.cast::<Condition>() else { return visit(into(self.before(), 0)) };
        let goes_on = known(test.condition()).and_then(|constant| constant.as_bool());
        if goes_on != Some(false) {
            visit(into(self.after(), 1));
        }
        if goes_on != Some(true) {
            visit(leaving(**self, source).forwarding(1, self.results()));
        }
    }
}

fn verify_while(op: While<'_>) -> Verdict {
    check_end::<Condition>(op.before(), "its first region")?;
    check_end::<Yield>(op.after(), "its second region")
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
        print_assignments(p.text(" "), block_of(op.before()).arguments(), op.initial());
    }
    p.soft_break().text(": ").functional_type(op.initial().types(), op.results().types());
    p.text(" ").region(op.before(), RegionStyle::new().hide_arguments());
    p.text(" do ").region(op.after(), RegionStyle::new()).attributes_with_keyword(*op, &[]);
}

/// Ends the first region of an `scf.while`. It passes values to the second if the condition holds, else to the results.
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
