//! Branches and returns, and what belongs to a block.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::constraints::{I1, SignlessInteger};
use isogloss_ir::interfaces::{ConditionalBranch, Effect, EffectKind, MemoryEffects, verify_branch_weights};
use isogloss_ir::traits::{Mergeable, Pure, ReturnLike, Terminator};
use isogloss_ir::types::VectorType;
use isogloss_ir::{
    Attribute, Block, BlockId, Op, OpState, Parsed, Parser, Printer, SymbolRef, Type, Value, Values, Verdict, counted,
    ensure, op,
};

use super::call_syntax::{TypedNames, print_typed_values};
use super::function::function_around;
use crate::attributes::{self, FastMathFlags, LoopAnnotation};
use crate::types::{AnyValue, PointerType, void};

/// A successor with its operands, as it was read: `^block(%x : i32)`.
pub(super) struct Edge<'s> {
    target: BlockId,
    operands: TypedNames<'s>,
}

impl<'s> Edge<'s> {
    pub(super) fn parse(p: &mut Parser<'s>) -> Parsed<Self> {
        let target = p.successor()?;
        Ok(Self { target, operands: if p.is_at("(") { TypedNames::parse(p)? } else { TypedNames::default() } })
    }

    /// Adds the successor and the operands to `state`, and returns the number of the operands.
    pub(super) fn add_to(&self, p: &mut Parser<'s>, state: &mut OpState) -> Parsed<usize> {
        self.operands.add_to(p, state.add_successors([self.target]))
    }
}

pub(super) fn print_edge<'p, 'a>(
    target: Block<'_>,
    operands: Values<'_>,
    p: &'p mut Printer<'a>,
) -> &'p mut Printer<'a> {
    p.print(target);
    if operands.is_empty() { p } else { print_typed_values(operands, p) }
}

/// Reads `%value : type,` and adds that operand. It returns the type.
fn parse_selector(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<Type> {
    let name = p.value_name()?;
    p.expect(":")?;
    let ty = p.ty()?;
    p.add_operands(state, &[name], &[ty])?;
    p.expect(",")?;
    Ok(ty)
}

/// Leaves the function around it, or gives the value of a global or an alias.
#[op(
    "llvm.return",
    traits(Mergeable, Terminator, ReturnLike, Pure),
    syntax = "attr-dict ($value^ `:` type($value))?",
    verify = verify_return
)]
pub struct Return {
    value: Option<Operand<AnyValue>>,
}

fn verify_return(op: Return<'_>) -> Verdict {
    let Some(function) = function_around(*op) else { return Ok(()) };
    let (Some(signature), Some(name)) = (function.checked_signature(), function.symbol_name()) else { return Ok(()) };
    let found = op.value().map_or(void(), |value| value.ty());
    let wanted = signature.result();
    if found == wanted {
        return Ok(());
    }
    let error = op.error(format_args!("returns '{found}', but {} returns '{wanted}'", SymbolRef::new(name)));
    Err(error.with_note(function.location().clone(), "the function is declared here").into())
}

/// A place that no run reaches.
#[op("llvm.unreachable", traits(Mergeable, Terminator), syntax = "attr-dict")]
pub struct Unreachable {}

/// Goes to a block.
#[op(
    "llvm.br",
    traits(Mergeable, Terminator, Pure),
    syntax = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct Br {
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<AnyValue>>,
    /// The hints for the loop that this branch repeats.
    loop_annotation: Option<Property<LoopAnnotation>>,
}

/// Goes to one of two blocks.
#[op(
    "llvm.cond_br",
    traits(Mergeable, Terminator, Pure),
    interfaces(ConditionalBranch),
    verify = |branch: CondBr<'_>| verify_branch_weights(*branch, branch.branch_weights()),
    syntax = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
              $then_target (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,`
              $else_target (`(` $else_arguments^ `:` type($else_arguments) `)`)? attr-dict"
)]
pub struct CondBr {
    condition: Operand<I1>,
    #[operands(then_arguments)]
    then_target: Successor,
    then_arguments: Vec<Operand<AnyValue>>,
    #[operands(else_arguments)]
    else_target: Successor,
    else_arguments: Vec<Operand<AnyValue>>,
    /// How likely each way is, in proportion.
    branch_weights: Option<Property<Vec<i32>>>,
    /// The hints for the loop that this branch repeats.
    loop_annotation: Option<Property<LoopAnnotation>>,
}

impl<'a> ConditionalBranch<'a> for CondBr<'a> {
    fn selector(&self) -> Value<'a> {
        self.condition()
    }
}

/// Goes to the block of the case that equals an integer, or else to the default.
///
/// ```mlir
/// llvm.switch %x : i32, ^other [
///   -1: ^failed(%x : i32),
///   7: ^found
/// ]
/// ```
#[op("llvm.switch", traits(Mergeable, Terminator, Pure), interfaces(ConditionalBranch), parse = parse_switch, print = print_switch, verify = verify_switch)]
pub struct Switch {
    value: Operand<SignlessInteger>,
    #[operands(default_arguments)]
    default_target: Successor,
    default_arguments: Vec<Operand<AnyValue>>,
    case_values: Option<Property<DenseElements>>,
    #[operands(case_arguments)]
    case_targets: Vec<Successor>,
    #[sizes = "case_operand_segments"]
    case_arguments: Vec<Vec<Operand<AnyValue>>>,
    /// How likely each way is, in proportion.
    branch_weights: Option<Property<Vec<i32>>>,
}

impl<'a> Switch<'a> {
    /// The value of each case.
    pub fn cases(self) -> impl Iterator<Item = Attribute> + use<'a> {
        self.case_values().into_iter().flat_map(DenseElements::scalars)
    }
}

impl<'a> ConditionalBranch<'a> for Switch<'a> {
    fn selector(&self) -> Value<'a> {
        self.value()
    }

    fn successor_for(&self, constant: &Attribute) -> Option<usize> {
        // The value of an `llvm.mlir.constant` may have another width than its result.
        let bits = constant.as_integer().filter(|bits| Some(bits.width()) == self.value().ty().integer_width())?;
        Some(self.cases().position(|case| case.as_integer().as_ref() == Some(&bits)).map_or(0, |case| case + 1))
    }

    fn successor_labels(&self) -> Vec<String> {
        let cases = self.cases().filter_map(|case| Some(case.as_integer()?.to_string()));
        std::iter::once("default".into()).chain(cases).collect()
    }
}

fn parse_switch(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let ty = parse_selector(p, state)?;
    if !ty.is_signless_integer() {
        return Err(p.op_error(format_args!("a switch needs a signless integer, not a '{ty}'")));
    }
    let default_count = Edge::parse(p)?.add_to(p, state)?;
    let mut values = Vec::new();
    let case_counts: Vec<usize> = p.delimited("[", "]", |p| {
        values.push(Attribute::from_bits(ty, p.integer_of(ty)?));
        p.expect(":")?;
        Edge::parse(p)?.add_to(p, state)
    })?;
    state.set_operand_sizes(&[1, default_count, case_counts.iter().sum()]).set_list_sizes(2, case_counts);
    if !values.is_empty() {
        let dense =
            Type::try_new(VectorType::new([values.len() as u64], ty)).and_then(|ty| DenseElements::new(ty, values));
        state.set_attribute("case_values", dense.and_then(Attribute::try_new).map_err(|why| p.op_error(why))?);
    }
    p.attributes(state)
}

fn print_switch(switch: Switch<'_>, p: &mut Printer<'_>) {
    p.text(" ").print(switch.value()).text(" : ").print(switch.value().ty()).text(", ");
    print_edge(switch.default_target(), switch.default_arguments(), p).text(" [");
    let edges = switch.case_targets().zip(switch.case_arguments());
    for (position, (value, (target, operands))) in
        switch.cases().filter_map(|case| case.as_integer()).zip(edges).enumerate()
    {
        p.text(if position > 0 { "," } else { "" }).newline().text("  ").text(&value.to_string()).text(": ");
        print_edge(target, operands, p);
    }
    p.newline().text("]").attributes(*switch, &["case_values", "case_operand_segments", "operandSegmentSizes"]);
}

fn verify_switch(switch: Switch<'_>) -> Verdict {
    verify_branch_weights(*switch, switch.branch_weights())?;
    let (cases, ty) = (switch.case_targets().len(), switch.value().ty());
    let is_paired =
        switch.case_values().map_or(0, DenseElements::len) == cases as u64 && switch.case_arguments().count() == cases;
    ensure!(switch, is_paired, "needs a value and a list of operands for each of its {}", counted(cases, "case"));
    let Some(values) = switch.case_values() else { return Ok(()) };
    ensure!(switch, values.ty().element_or_self() == ty, "needs its cases to be of the type '{ty}'");
    Ok(())
}

/// Goes to the block whose address it is given, which is one of those listed.
///
/// ```mlir
/// llvm.indirectbr %address : !llvm.ptr, [^first(%x : i32), ^second]
/// ```
#[op("llvm.indirectbr", traits(Terminator, Pure), parse = parse_indirect_branch, print = print_indirect_branch, verify = |op: IndirectBr<'_>| check_lists(*op, 1))]
pub struct IndirectBr {
    address: Operand<PointerType>,
    #[operands(arguments)]
    targets: Vec<Successor>,
    #[sizes = "indbr_operand_segments"]
    arguments: Vec<Vec<Operand<AnyValue>>>,
}

fn parse_indirect_branch(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_selector(p, state)?;
    let counts: Vec<usize> = p.delimited("[", "]", |p| Edge::parse(p)?.add_to(p, state))?;
    p.attributes(state.set_list_sizes(1, counts))
}

fn print_indirect_branch(branch: IndirectBr<'_>, p: &mut Printer<'_>) {
    p.text(" ").print(branch.address()).text(" : ").print(branch.address().ty()).text(", [");
    for (position, (target, operands)) in branch.targets().zip(branch.arguments()).enumerate() {
        print_edge(target, operands, p.text(if position > 0 { "," } else { "" }).newline());
    }
    if branch.targets().len() > 0 {
        p.newline();
    }
    p.text("]").attributes(*branch, &["indbr_operand_segments"]);
}

/// Checks that the operands at `group` have a list for each successor.
pub(super) fn check_lists(op: Op<'_>, group: usize) -> Verdict {
    let (lists, targets) = (op.operand_lists(group).count(), op.successors().len());
    ensure!(op, lists == targets, "has {}, but operands for {lists}", counted(targets, "target"));
    Ok(())
}

/// Gives its block the number by which a `blockaddress` knows it.
#[op("llvm.blocktag", interfaces(MemoryEffects), syntax = "$tag attr-dict")]
pub struct BlockTag {
    tag: Property<attributes::BlockTag>,
}

impl<'a> MemoryEffects<'a> for BlockTag<'a> {
    /// It must be neither removed nor moved.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::anywhere(EffectKind::Write));
    }
}

/// Holds what a phi has and a block argument lacks: flags, metadata, and the order of its entries.
///
/// It can be removed, as all of those can.
#[op("llvm.phi", traits(Pure), syntax = "$argument attr-dict `:` type($argument)")]
pub struct Phi {
    argument: Operand<AnyValue>,
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// For each entry, which edge it is for. The edges into the block are counted in the order of the text.
    order: Option<Property<Vec<i32>>>,
}
