//! Control flow between an op and its regions.

use std::ops::Range;

use crate::diagnostics::Verdict;
use crate::interface;
use crate::ir::{Op, Region, Value, Values};
use crate::support::counted;
use crate::values::Attribute;

/// Gives the constant that a value is known to hold, or `None` if it may hold anything.
pub type KnownConstants<'k, 'a> = &'k dyn Fn(Value<'a>) -> Option<Attribute>;

/// An op that runs its own regions, as a loop or a conditional does.
///
/// Control moves along [`RegionEdge`]s. An edge starts at a *source*: the op itself, as control reaches it, or an
/// *exit*, which is the last op of a block directly in one of its regions and has no successors. An edge ends at the
/// entry block of one of the regions, or just after the op. A region runs only if an edge leads to it.
///
/// An edge may hand a run of its source's operands to a run of the entry block's arguments, or of the op's results.
/// Any other argument or result gets a value that the op makes itself, such as a loop's counter, and of which an
/// analysis knows nothing. Any other operand is used by the op itself, such as a loop's bound.
///
/// The verifier checks that what each edge hands over agrees in number and types.
#[interface(verify_regions = verify_edges)]
pub trait RegionBranch<'a> {
    /// Shows `visit` each edge that control can take from `source`, which is this op or one of its exits.
    ///
    /// It may ask `known` about the operands of `source` and of this op, and leave out the edges that the answers rule
    /// out. Knowing less never gives fewer edges. So an optimistic solver asks once all those operands have a state,
    /// and again when one changes.
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>));
}

/// One way that control can go in a [`RegionBranch`] op.
#[derive(Clone, Debug)]
pub struct RegionEdge<'a> {
    source: Op<'a>,
    target: Option<Region<'a>>,
    first_operand: usize,
    receivers: Values<'a>,
    is_forwarding: bool,
}

impl<'a> RegionEdge<'a> {
    /// An edge that hands over nothing, from `source` into `target`, or for `None` to just after the op.
    #[inline]
    pub fn new(source: Op<'a>, target: Option<Region<'a>>) -> Self {
        Self { source, target, first_operand: 0, receivers: source.results().slice(..0), is_forwarding: false }
    }

    /// Lets it hand the operands of its source, from the one at `first_operand` to the last, to `receivers`.
    #[inline]
    #[must_use]
    pub fn forwarding(self, first_operand: usize, receivers: Values<'a>) -> Self {
        Self { first_operand, receivers, is_forwarding: true, ..self }
    }

    /// The op or exit where it starts.
    pub fn source(&self) -> Op<'a> {
        self.source
    }

    /// The region that it enters; `None` if it leaves the op.
    pub fn target(&self) -> Option<Region<'a>> {
        self.target
    }

    /// The positions of [`operands`](Self::operands) among all operands of the source.
    #[inline]
    pub fn operand_positions(&self) -> Range<usize> {
        self.first_operand..if self.is_forwarding { self.source.operands().len() } else { 0 }
    }

    /// The values that it hands over.
    #[inline]
    pub fn operands(&self) -> Values<'a> {
        self.source.operands().slice(self.operand_positions())
    }

    /// The block arguments or results that get the [`operands`](Self::operands), one each.
    #[inline]
    pub fn receivers(&self) -> Values<'a> {
        self.receivers.clone()
    }
}

impl<'a> RegionBranchOp<'a> {
    /// The ops at which control leaves its regions.
    pub fn exits(self) -> impl Iterator<Item = Op<'a>> + Clone {
        let ends = self.regions().flat_map(Region::blocks).filter_map(|block| block.last_op());
        ends.filter(|last| last.successors().len() == 0)
    }

    /// The edges from `source`. See [`RegionBranch::visit_edges`].
    pub fn edges_from(self, source: Op<'a>, known: KnownConstants<'_, 'a>) -> Vec<RegionEdge<'a>> {
        let mut edges = Vec::new();
        self.visit_edges(source, known, &mut |edge| edges.push(edge));
        edges
    }

    /// Shows `visit` the edges from the op and from each exit, whatever the operands are.
    pub fn visit_all_edges(self, mut visit: impl FnMut(RegionEdge<'a>)) {
        self.visit_edges(*self, &|_| None, &mut visit);
        for exit in self.exits() {
            self.visit_edges(exit, &|_| None, &mut visit);
        }
    }
}

fn verify_edges(branch: RegionBranchOp<'_>) -> Verdict {
    let mut faulty = None;
    branch.visit_all_edges(|edge| {
        if faulty.is_none() && !edge.operands().types().eq(edge.receivers().types()) {
            faulty = Some(edge);
        }
    });
    faulty.map_or(Ok(()), |edge| reject(*branch, &edge))
}

/// The error for an edge of `op` whose operands and receivers differ in number or types.
#[cold]
fn reject(op: Op<'_>, edge: &RegionEdge<'_>) -> Verdict {
    let (given, taken) = (edge.operands(), edge.receivers());
    let from = if edge.source == op { "its operands".to_owned() } else { format!("'{}'", edge.source.name()) };
    let to = edge.target.map_or_else(|| "its results".to_owned(), |region| format!("region #{}", region.position()));
    let error = match given.clone().types().zip(taken.clone().types()).enumerate().find(|(_, (a, b))| a != b) {
        Some((at, (given_type, taken_type))) if given.len() == taken.len() => {
            op.error(format_args!("passes '{given_type}' as value #{at} from {from} to {to}, not '{taken_type}'"))
        }
        _ => {
            op.error(format_args!("passes {} from {from} to {to}, not {}", counted(given.len(), "value"), taken.len()))
        }
    };
    Err(if edge.source == op { error } else { error.with_note(edge.source.location().clone(), "passed here") }.into())
}
