//! The ops that run at most one of their regions, once.

use std::collections::HashSet;

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::{AnyType, I1, Index};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{NoRegionArguments, RecursiveEffects};
use isogloss_ir::{
    BlockId, Builder, Op, OpId, OpState, Parsed, Parser, Printer, Region, RegionStyle, Type, ValueId, Verdict, counted,
    ensure, op,
};
use isogloss_passes::interpreter::Interpret;

use super::syntax::{parse_arrow, print_arrow, print_arrow_with_parentheses};
use super::{Yield, add_block, exit_edge};

/// Runs one of two regions, and returns the values that it yields. If there are no results, the `else` region may be
/// left out.
///
/// ```mlir
/// %x = scf.if %flag -> (i32) {
///   scf.yield %a : i32
/// } else {
///   scf.yield %b : i32
/// }
/// ```
#[op(
    "scf.if",
    traits(NoRegionArguments, RecursiveEffects),
    interfaces(RegionBranch, Interpret),
    terminator = Yield,
    parse = parse_if,
    print = print_if,
    verify = verify_if
)]
pub struct If {
    condition: Operand<I1>,
    chosen: Vec<Output<AnyType>>,
    then_region: Region<OneBlock>,
    else_region: Region<AtMostOneBlock>,
}

impl<'a> If<'a> {
    /// Makes an `scf.if` with an empty block in each region, and returns it and the two blocks.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir, Type};
    /// use isogloss_arith::ops::Constant;
    /// use isogloss_scf::ops::{If, Yield};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_scf::ScfDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let condition = Constant::bool(b, true);
    /// let (_, then, otherwise) = If::define(b, condition, &[Type::i32()]);
    /// for (block, value) in [(then, 1), (otherwise, 2)] {
    ///     let value = Constant::integer(b.move_to(InsertPoint::End(block)), Type::i32(), value);
    ///     Yield::build(b, &[value]);
    /// }
    /// assert!(ir.to_string().contains("%0 = scf.if %true -> (i32) {"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(builder: &mut Builder<'_>, condition: ValueId, results: &[Type]) -> (OpId, BlockId, BlockId) {
        let op = If::build(builder, condition, results);
        (op, add_block(builder, op, 0, []), add_block(builder, op, 1, []))
    }

    /// Makes an `scf.if` with no results and no `else`, and returns it and its empty block.
    pub fn define_then(builder: &mut Builder<'_>, condition: ValueId) -> (OpId, BlockId) {
        let op = If::build(builder, condition, &[]);
        (op, add_block(builder, op, 0, []))
    }

    /// The region that runs for this value of the condition, unless it is left out.
    pub(crate) fn region_for(self, condition: bool) -> Option<Region<'a>> {
        let region = if condition { self.then_region() } else { self.else_region() };
        (!region.is_empty()).then_some(region)
    }
}

impl<'a> RegionBranch<'a> for If<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        if source != **self {
            return visit(exit_edge(**self, source));
        }
        let condition = known(self.condition()).and_then(|constant| constant.as_bool());
        for truth in [true, false] {
            if condition.is_none_or(|condition| condition == truth) {
                // Without an `else` region, the edge for `false` leads straight out of the op.
                visit(RegionEdge::new(source, self.region_for(truth)));
            }
        }
    }
}

fn verify_if(op: If<'_>) -> Verdict {
    ensure!(op, op.results().is_empty() || !op.else_region().is_empty(), "has results, so it needs an `else` region");
    Ok(())
}

fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let condition = p.value_name()?;
    state.add_operand(p.resolve(condition, Type::i1())?);
    state.add_results(parse_arrow(p)?.iter().copied());
    let then_region = p.region(&[])?;
    let else_region = if p.eat("else") { p.region(&[])? } else { Default::default() };
    state.add_regions([then_region, else_region]);
    p.attributes(state)
}

fn print_if(op: If<'_>, p: &mut Printer<'_>) {
    let style = RegionStyle::new().hide_terminator();
    print_arrow_with_parentheses(p.text(" ").print(op.condition()), op.results());
    p.text(" ").region(op.then_region(), style);
    if let Some(otherwise) = op.region_for(false) {
        p.text(" else ").region(otherwise, style);
    }
    p.attributes(*op, &[]);
}

/// Runs the region of the case that equals an index, or else the default region, and returns the values that it yields.
///
/// ```mlir
/// %x = scf.index_switch %index -> i32
/// case 2 {
///   scf.yield %a : i32
/// }
/// default {
///   scf.yield %b : i32
/// }
/// ```
#[op(
    "scf.index_switch",
    traits(RecursiveEffects),
    interfaces(RegionBranch, Interpret),
    terminator = Yield,
    parse = parse_switch,
    print = print_switch,
    verify = verify_switch
)]
pub struct IndexSwitch {
    index: Operand<Index>,
    /// The value of each case. No two are equal.
    cases: Property<Vec<i64>>,
    chosen: Vec<Output<AnyType>>,
    default_region: Region<OneBlock>,
    case_regions: Vec<Region<OneBlock>>,
}

impl<'a> IndexSwitch<'a> {
    /// The region that runs if the index is `value`.
    pub(crate) fn region_for(self, value: i64) -> Region<'a> {
        match self.cases().integers().position(|case| case == value) {
            // Region 0 is the default.
            Some(case) => self.region(1 + case),
            None => self.default_region(),
        }
    }
}

impl<'a> RegionBranch<'a> for IndexSwitch<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        if source != **self {
            return visit(exit_edge(**self, source));
        }
        match known(self.index()).and_then(|constant| constant.as_i64()) {
            Some(value) => visit(RegionEdge::new(source, Some(self.region_for(value)))),
            None => {
                for region in self.regions() {
                    visit(RegionEdge::new(source, Some(region)));
                }
            }
        }
    }
}

fn verify_switch(op: IndexSwitch<'_>) -> Verdict {
    let (values, regions) = (op.cases().len(), op.case_regions().len());
    ensure!(op, values == regions, "has {}, but regions for {regions}", counted(values, "case"));
    let mut seen = HashSet::new();
    for value in op.cases().integers() {
        ensure!(op, seen.insert(value), "has the case {value} twice");
    }
    Ok(())
}

fn parse_switch(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let index = p.value_name()?;
    p.attributes(state)?;
    if p.eat("->") {
        state.add_results(p.separated::<_, Vec<Type>>(Parser::ty)?);
    }
    let mut values: Vec<i64> = Vec::new();
    let mut regions = Vec::new();
    while p.eat("case") {
        values.push(p.integer()?);
        regions.push(p.region_as_written(&[])?);
    }
    p.expect("default")?;
    // The default region is written last, but stored first.
    state.add_regions([p.region(&[])?]).add_regions(regions).set_attribute("cases", DenseArray::from_iter(values));
    p.add_operands_of(state, &[index], Type::index())
}

fn print_switch(op: IndexSwitch<'_>, p: &mut Printer<'_>) {
    p.text(" ").print(op.index()).attributes(*op, &["cases"]);
    if !op.results().is_empty() {
        p.text(" -> ").list(op.results().types());
    }
    p.text(" ");
    for (value, region) in op.cases().integers().zip(op.case_regions()) {
        p.newline().text("case ").print(value).text(" ").region(region, RegionStyle::new());
    }
    p.newline().text("default ").region(op.default_region(), RegionStyle::new().hide_terminator());
}

/// Runs a region of any number of blocks once, and returns the values that it yields.
///
/// ```mlir
/// %x = scf.execute_region -> i32 {
///   cf.br ^next
/// ^next:
///   scf.yield %a : i32
/// }
/// ```
#[op(
    "scf.execute_region",
    traits(NoRegionArguments, RecursiveEffects),
    interfaces(RegionBranch, Interpret),
    parse = parse_execute,
    print = print_execute,
    verify = verify_execute
)]
pub struct ExecuteRegion {
    /// Keeps canonicalization from inlining the region.
    no_inline: Flag,
    yielded: Vec<Output<AnyType>>,
    body: Region,
}

impl<'a> RegionBranch<'a> for ExecuteRegion<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        visit(if source == **self { RegionEdge::new(source, Some(self.body())) } else { exit_edge(**self, source) });
    }
}

fn verify_execute(op: ExecuteRegion<'_>) -> Verdict {
    ensure!(op, !op.body().is_empty(), "needs a block in its region");
    Ok(())
}

fn parse_execute(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    state.add_results(parse_arrow(p)?.iter().copied());
    if p.eat("no_inline") {
        state.set_attribute("no_inline", isogloss_ir::Attribute::UNIT);
    }
    state.add_regions([p.region(&[])?]);
    p.attributes(state)
}

fn print_execute(op: ExecuteRegion<'_>, p: &mut Printer<'_>) {
    print_arrow(p, op.results());
    p.text(if op.no_inline() { " no_inline " } else { " " }).region(op.body(), RegionStyle::new());
    p.attributes(*op, &["no_inline"]);
}
