//! Making sure that no collected program is lowered without its roots, and the dialect's part in `--lower-to-llvm`.

use isogloss_ir::attributes::Array;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Diagnostic, Diagnostics, Ir, Op, OpId, Region, Verdict};
use isogloss_llvm::attributes::has_attribute;
use isogloss_passes::{Pass, Run, Target};

use super::intrinsics::Intrinsic;
use super::lower::ops_of_module;
use super::{frames, lower};
use crate::attributes::{Collector, ROOTS};
use crate::ops;
use crate::roots::check_roots;
use crate::roots::place::first_need;
use crate::roots::shapes::Shapes;
use crate::roots::survey::{Module, ops_in};
use crate::types::PointerType;

/// What [`ROOTS`] is called among the attributes of a function in LLVM IR.
const LLVM_ROOTS: &str = "gc-roots";
/// The list of those attributes.
const PASSTHROUGH: &str = "passthrough";

/// When a function counts as needing roots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    UnderMarking,
    /// Also if it only uses a parameter after a safepoint, which a moving collector would have made stale.
    UnderAnyCollector,
}

/// Fails if a function directly in `module` needs roots, and has none.
pub(super) fn require_roots(module: Op<'_>, need: Need) -> Verdict {
    let surveyed = Module::new(module);
    let mut functions = surveyed.functions();
    let nearest_table = |op: Op<'_>| op.ancestors().find(|outer| outer.has_trait::<SymbolTable>()).map(Op::id);
    functions.retain(|&it| Collector::of(it).is_none() && !has_attribute(it, LLVM_ROOTS));
    functions.retain(|&it| it == module || nearest_table(it) == Some(module.id()));
    let found = module.context().map(functions, |function| missing_roots(function, &surveyed, need));
    found.into_iter().flatten().collect::<Diagnostics>().into_verdict()
}

/// Gives the placed functions of `module` the attribute [`LLVM_ROOTS`]. Once their frames are plain memory and they are
/// written as LLVM IR, nothing else shows that they have roots.
pub(super) fn record_placement(ir: &mut Ir, module: OpId) {
    let unrecorded = ops_of_module(ir.op(module)).filter(|&op| op.has_regions() && !has_attribute(op, LLVM_ROOTS));
    let placed: Vec<(OpId, Collector)> = unrecorded.filter_map(|op| Some((op.id(), Collector::of(op)?))).collect();
    for (function, collector) in placed {
        let listed = ir.op(function).attribute(PASSTHROUGH).and_then(Attribute::get::<Array>);
        let mut entries: Vec<Attribute> = listed.into_iter().flat_map(Array::iter).cloned().collect();
        let entry = Attribute::new(Array::from_iter([LLVM_ROOTS, collector.keyword()]));
        // `has_attribute` does not see the list of a function that is not yet of `llvm`.
        if !entries.contains(&entry) {
            entries.push(entry);
            ir.set_attribute(function, PASSTHROUGH, Attribute::new(Array::from_iter(entries)));
        }
    }
}

fn missing_roots<'a>(function: Op<'a>, module: &Module<'a>, need: Need) -> Option<Diagnostic> {
    let collectors: &[Collector] =
        if need == Need::UnderMarking { &[Collector::Marking] } else { &[Collector::Marking, Collector::Moving] };
    let (location, reason) = match first_need(function, module, collectors) {
        Ok(first) => (function.ir().op(first?).location().clone(), "a root is needed here".to_owned()),
        Err(obstacle) => (obstacle.location().clone(), obstacle.message().to_owned()),
    };
    let is_placed_by_julia = ops_in(function).any(|op| Intrinsic::called_by(op) == Some(Intrinsic::NewFrame));
    let has_frame = ops_in(function).any(Op::is::<ops::Frame>);
    if is_placed_by_julia || (has_frame && check_roots(function, Collector::Marking).is_ok()) {
        return None;
    }
    let remedy = match has_frame {
        true => format!("see --gc-check-roots, or vouch for its frames with the attribute `{ROOTS}`"),
        false => "run --gc-place-roots or --gc-place-roots=moving first".to_owned(),
    };
    let message = format_args!("has collected pointers that are live across a safepoint without roots; {remedy}");
    let error = function.error(message).with_note(location, reason);
    if uses_dialect(function) {
        return Some(error);
    }
    let hint = format_args!(
        "the address spaces 10 to 13 count as collected; if they are not, or the roots are placed elsewhere, use \
         --convert-to-llvm, or give the function the attribute \"{LLVM_ROOTS}\" of LLVM"
    );
    Some(error.with_note(function.location().clone(), hint))
}

/// Whether `function` has an op of this dialect, or a pointer that is not yet one of LLVM.
fn uses_dialect(function: Op<'_>) -> bool {
    let shapes = Shapes::default();
    let arguments = function.regions().flat_map(Region::blocks).flat_map(|block| block.arguments());
    let mut types = arguments.chain(ops_in(function).flat_map(Op::results)).map(|value| value.ty());
    let is_foreign =
        |op: Op<'_>| op.is::<isogloss_ir::builtin::UnrealizedConversionCast>() || op.name().dialect() == "gc";
    ops_in(function).any(is_foreign)
        || types.any(|ty| shapes.hides_pointers(ty) || shapes.leaves(ty).iter().any(|leaf| leaf.ty.is::<PointerType>()))
}

/// The last step of `--lower-to-llvm`. By then the other dialects have made all their allocations and pointers. It has no
/// flag of its own.
#[derive(Clone, Debug, Default)]
pub(super) struct FinishLowering;

impl Pass for FinishLowering {
    const NAME: &'static str = "gc-finish-lowering";
    const DOC: &'static str = "Lowers frames and the ops of `gc`, if each function that needs roots has them.";
    const TARGET: Target = Target::Anchor;

    fn run(&self, run: &mut Run<'_>) -> Verdict {
        let modules = lower::modules_in(run.root());
        for &module in &modules {
            require_roots(run.op(module), Need::UnderAnyCollector)?;
        }
        let has_work =
            |part: Op<'_>| part.attribute(ROOTS).is_some() || part.walk().any(|op| op.name().dialect() == "gc");
        if !run.context().map(run.root().children().collect(), has_work).contains(&true) {
            return Ok(());
        }
        for module in modules {
            frames::lower_to_memory(run, module)?;
        }
        lower::lower_ops(run)
    }
}
