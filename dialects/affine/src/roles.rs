//! Which values may be the dimensions and symbols of a map.
//!
//! The role of a result follows from those of its op's operands, so a check of one op may have to follow a long chain of
//! definitions. To keep that linear, the operands of all ops of a function are checked together, and the role of each op
//! is computed once, by a depth-first search with an explicit stack.
//!
//! An unregistered op may have any trait. So roles can be computed in two ways: as they would be if every such op had
//! the traits that help, and as they are if it has none. An op is rejected only if it is wrong in both.

use isogloss_arith::ops::{FloorDivSI, RemSI, RemUI};
use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::traits::{AffineScope, ConstantLike, IsolatedFromAbove, NoEffects, Pure, RecursiveEffects};
use isogloss_ir::{
    Definition, Diagnostic, Diagnostics, Op, OpId, Region, RegionId, ShortList, Value, ValueId, Verdict,
};
use isogloss_memref::ops as memref;
use isogloss_passes::SpeculatableOp;
use isogloss_passes::rewrite::constant_of;
use isogloss_shaped::{DimensionSize, sizes_of};
use rustc_hash::FxHashMap;

use crate::interfaces::{AppliesMapsOp, OperandRule};
use crate::ops::{Apply, DelinearizeIndex, For, LinearizeIndex, Max, Min, Parallel};

/// What a value may be in an affine map. Each role allows all that the ones before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is neither a valid dimension nor a valid symbol.
    Neither,
    /// It is the counter of an affine loop, or an affine function of such counters and of symbols.
    Dimension,
    /// It does not change within the nearest op that is an [`AffineScope`].
    Symbol,
}

impl Role {
    /// The role that `value` has as an operand of `user`, whatever traits unregistered ops have. The IR must be valid.
    ///
    /// It takes time linear in the number of ops that `value` is computed from.
    pub fn of<'a>(value: Value<'a>, user: Op<'a>) -> Self {
        Roles::default().at(value, user)
    }
}

/// A function's body, seen as if it stood in the place of a call.
#[derive(Clone)]
struct InlinedBody {
    call: OpId,
    body: RegionId,
    /// The argument of the call for each parameter.
    arguments: FxHashMap<ValueId, ValueId>,
}

/// How the role of an op's results follows from other values.
struct Derivation<'a> {
    inputs: ShortList<Value<'a>>,
    /// Whether the results are dimensions if all inputs are. In any case, they are symbols if all inputs are.
    keeps_dimensions: bool,
}

/// The roles of the values in some IR. It holds ids, so it does not borrow the IR.
#[derive(Default)]
struct Roles {
    /// Whether an unregistered op counts as a scope, and as pure.
    trusts_unknown: bool,
    inlined: Option<InlinedBody>,
    results: FxHashMap<OpId, Role>,
    scopes: FxHashMap<RegionId, Option<RegionId>>,
}

fn region_of(value: Value<'_>) -> Option<Region<'_>> {
    value.block()?.region()
}

impl Roles {
    fn is_scope(&self, region: Region<'_>) -> bool {
        let owner = region.parent();
        let has_trait = if self.trusts_unknown {
            owner.might_have_trait::<AffineScope>()
        } else {
            owner.has_trait::<AffineScope>()
        };
        has_trait && self.inlined.as_ref().is_none_or(|inlined| inlined.body != region.id())
    }

    fn is_top_level(&self, value: Value<'_>) -> bool {
        region_of(self.argument_for(value).unwrap_or(value)).is_some_and(|region| self.is_scope(region))
    }

    /// If `value` is a parameter of the inlined body, the argument that takes its place.
    fn argument_for<'a>(&self, value: Value<'a>) -> Option<Value<'a>> {
        let argument = *self.inlined.as_ref()?.arguments.get(&value.id())?;
        Some(value.block()?.ir().value(argument))
    }

    /// The nearest region of a scope that is `region` or holds it.
    fn scope_of(&mut self, mut region: Option<Region<'_>>) -> Option<RegionId> {
        let mut passed = ShortList::default();
        let scope = loop {
            let Some(current) = region else { break None };
            if self.is_scope(current) {
                break Some(current.id());
            }
            if let Some(&known) = self.scopes.get(&current.id()) {
                break known;
            }
            passed.push(current.id());
            region = current.parent().parent_region();
        };
        self.scopes.extend(passed.iter().map(|&region| (region, scope)));
        scope
    }

    /// The role of `value` as an operand of `user`.
    fn at<'a>(&mut self, value: Value<'a>, user: Op<'a>) -> Role {
        loop {
            match self.known_at(value, user) {
                Ok(role) => return role,
                Err(op) => self.derive(op),
            }
        }
    }

    /// The same, or else the op whose role must be derived first.
    fn known_at<'a>(&mut self, mut value: Value<'a>, mut user: Op<'a>) -> Result<Role, Op<'a>> {
        if let Some((argument, inlined)) = self.argument_for(value).zip(self.inlined.as_ref()) {
            (value, user) = (argument, user.ir().op(inlined.call));
        }
        if !value.ty().is_index() {
            return Ok(Role::Neither);
        }
        // All that comes from outside the user's scope is a symbol there.
        if self.is_top_level(value) || self.scope_of(region_of(value)) != self.scope_of(user.parent_region()) {
            return Ok(Role::Symbol);
        }
        match value.definition() {
            Definition::Result(op, _) => self.results.get(&op.id()).copied().ok_or(op),
            Definition::Argument(block, position) => {
                let is_counter = |owner: Op<'_>| owner.is::<Parallel>() || (owner.is::<For>() && position == 0);
                Ok(if block.parent().is_some_and(is_counter) { Role::Dimension } else { Role::Neither })
            }
            _ => Ok(Role::Neither),
        }
    }

    /// Finds the role of the results of `root`, and of all ops that it depends on.
    fn derive(&mut self, root: Op<'_>) {
        struct Frame<'a> {
            op: Op<'a>,
            derivation: Derivation<'a>,
            /// How many inputs have been seen, and the least of their roles.
            seen: usize,
            least: Role,
        }
        let mut stack: Vec<Frame<'_>> = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(op) = next.take() {
                // This also stands while the op is on the stack, and so ends a cycle of definitions.
                self.results.insert(op.id(), Role::Neither);
                stack.extend(self.derivation(op).map(|derivation| Frame {
                    op,
                    derivation,
                    seen: 0,
                    least: Role::Symbol,
                }));
            }
            let Some(frame) = stack.last_mut() else { return };
            if let Some(&input) = frame.derivation.inputs.get(frame.seen) {
                match self.known_at(input, frame.op) {
                    Ok(role) => {
                        frame.seen += 1;
                        frame.least = frame.least.min(role);
                    }
                    Err(op) => next = Some(op),
                }
            } else {
                if frame.least == Role::Symbol || frame.derivation.keeps_dimensions {
                    self.results.insert(frame.op.id(), frame.least);
                }
                stack.pop();
            }
        }
    }

    /// It is `None` if the results of `op` are neither dimensions nor symbols, whatever its operands are.
    fn derivation<'a>(&self, op: Op<'a>) -> Option<Derivation<'a>> {
        if op.has_trait::<DimensionSize>() {
            let inputs = if self.is_top_level(op.operand(0)) { ShortList::default() } else { size_operands(op)? };
            return Some(Derivation { inputs, keeps_dimensions: false });
        }
        let keeps_dimensions = op.is::<Apply>() || op.is::<DelinearizeIndex>() || op.is::<LinearizeIndex>();
        let is_pure = keeps_dimensions || is_pure(op) || (self.trusts_unknown && might_be_pure(op));
        is_pure.then(|| Derivation { inputs: op.operands().collect(), keeps_dimensions })
    }
}

/// Whether MLIR takes `op` to be pure. It does so for some ops that can divide by zero.
fn is_pure(op: Op<'_>) -> bool {
    let divides = op.is::<RemSI>() || op.is::<RemUI>() || op.is::<FloorDivSI>() || op.is::<Min>() || op.is::<Max>();
    let is_harmless =
        || op.has_trait::<NoEffects>() && op.cast::<SpeculatableOp>().is_some_and(|op| op.is_speculatable());
    op.has_trait::<ConstantLike>() || op.has_trait::<Pure>() || divides || is_harmless()
}

/// Whether `op` is unregistered, or has regions without effects. MLIR takes most of the latter to be pure.
fn might_be_pure(op: Op<'_>) -> bool {
    op.might_have_trait::<Pure>() || (op.has_trait::<RecursiveEffects>() && op.is_effect_free())
}

/// For an op that asks for a size of a new memref: the operand that gave this size, or none if the size is static.
fn size_operands(query: Op<'_>) -> Option<ShortList<Value<'_>>> {
    /// How many casts are looked through. In code that cannot be reached, they may form a cycle.
    const CAST_LIMIT: usize = 64;
    let dimension = usize::try_from(constant_of(query.operand(1))?.as_i64()?).ok()?;
    let source_of_cast =
        |op: &Op<'_>| op.cast::<memref::Cast>().is_some_and(|cast| cast.source().ty().shape().is_some());
    let mut maker = query.operand(0).defining_op()?;
    for _ in 0..CAST_LIMIT {
        if source_of_cast(&maker) {
            maker = maker.operand(0).defining_op()?;
        }
    }
    let dynamic_sizes = if let Some(alloc) = maker.cast::<memref::Alloc>() {
        alloc.dynamic_sizes()
    } else if let Some(view) = maker.cast::<memref::View>() {
        view.sizes()
    } else {
        maker.cast::<memref::SubView>()?.sizes()
    };
    let sizes = sizes_of(maker.result(0).ty());
    if sizes.get(dimension)?.is_some() {
        return Some(ShortList::default());
    }
    let earlier = sizes[..dimension].iter().filter(|size| size.is_none()).count();
    Some([dynamic_sizes.get(earlier)?].into_iter().collect())
}

/// An operand of a map that lacks the role which it needs.
#[derive(Clone, Copy)]
pub(crate) struct Violation {
    /// The position of the map among those of its op, and of the operand among those of the map.
    pub(crate) map: usize,
    pub(crate) input: usize,
    pub(crate) found: Role,
    needed: Role,
}

/// Checks ops against their [`OperandRule`].
pub(crate) struct RoleChecker {
    lenient: Roles,
    strict: Roles,
}

impl RoleChecker {
    pub(crate) fn new() -> Self {
        Self { lenient: Roles { trusts_unknown: true, ..Roles::default() }, strict: Roles::default() }
    }

    /// The first operand of `op` that breaks its rule.
    pub(crate) fn check(&mut self, op: AppliesMapsOp<'_>) -> Option<Violation> {
        let rule = op.operand_rule();
        for (map, used) in op.map_uses().iter().enumerate() {
            for (input, value) in used.operands().enumerate() {
                let needed = match (rule, input >= used.dimension_count()) {
                    (OperandRule::Free, _) | (OperandRule::NoDimensionAsSymbol, false) => continue,
                    (OperandRule::Dimensions, _) | (_, false) => Role::Dimension,
                    (_, true) => Role::Symbol,
                };
                let found = self.lenient.at(value, *op);
                let is_excused = |strict: &mut Roles| {
                    rule == OperandRule::NoDimensionAsSymbol && strict.at(value, *op) == Role::Neither
                };
                if found < needed && !is_excused(&mut self.strict) {
                    return Some(Violation { map, input, found, needed });
                }
            }
        }
        None
    }
}

/// Checks the operands of the maps in the isolated op `body`, but not those in the isolated ops within it.
pub(crate) fn verify_body(body: Op<'_>) -> Verdict {
    let mut checker = RoleChecker::new();
    let mut errors = Diagnostics::new();
    let mut walk = body.walk();
    while let Some(op) = walk.next() {
        if op != body && op.has_regions() && op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else if let Some(op) = op.cast::<AppliesMapsOp>() {
            errors.extend(checker.check(op).map(|violation| describe(op, violation)));
        }
    }
    errors.into_verdict()
}

fn describe(op: AppliesMapsOp<'_>, violation: Violation) -> Diagnostic {
    let used = op.map_uses()[violation.map];
    let variable = match violation.input.checked_sub(used.dimension_count()) {
        Some(symbol) => format!("the symbol s{symbol}"),
        None => format!("the dimension d{}", violation.input),
    };
    let fault = match (violation.found, violation.needed) {
        (Role::Dimension, _) => "follows the counter of a loop, and so can only be a dimension",
        (_, Role::Symbol) => "is not a valid symbol",
        _ => "is not a valid dimension",
    };
    let error = op.error(format_args!("gives {variable} a value that {fault}"));
    match used.operands().get(violation.input) {
        Some(value) => error.with_note(value.location().clone(), "the value is defined here"),
        None => error,
    }
}

/// Whether the operands of all maps in `callee` would keep their rules in the place of `call`.
pub(crate) fn hold_when_inlined<'a>(call: CallOp<'a>, callee: CallableOp<'a>) -> bool {
    if call.parent().is_some_and(|parent| parent.has_trait::<AffineScope>()) {
        return true;
    }
    let Some((body, entry)) = callee.callable_region().and_then(|body| Some((body, body.entry()?))) else {
        return true;
    };
    let arguments = entry.arguments().map(Value::id).zip(call.call_arguments().map(Value::id)).collect();
    let inlined = InlinedBody { call: call.id(), body: body.id(), arguments };
    let roles = || Roles { inlined: Some(inlined.clone()), ..Roles::default() };
    let mut checker = RoleChecker { lenient: roles(), strict: roles() };
    callee.walk().filter_map(Op::cast).all(|op| checker.check(op).is_none())
}
