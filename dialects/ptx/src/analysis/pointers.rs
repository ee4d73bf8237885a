//! Which values of a function point into memory that each thread has for itself.

use std::ops::Range;

use isogloss_ir::interfaces::{BranchOp, Call as _};
use isogloss_ir::{Block, Op, OpId, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Access, displacement};
use crate::attributes::{Argument, StateSpace};
use crate::ops::{Call, Func, Instruction, Undef, declaration_of, target_of};
use crate::types::Scalar;

/// All bytes, wherever a variable starts and ends.
pub(super) const ALL_BYTES: Range<i64> = i64::MIN..i64::MAX;

/// What LLVM, and so NVIDIA's compiler, calls the one variable that holds all the objects on a function's stack.
const STACK_FRAME: &[u8] = b"__local_depot";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    /// One that the body declares.
    Declared,
    /// The entry block's argument at this position, in `.param` space.
    Parameter(usize),
    /// What the parameter at this position points to, should it be a pointer.
    Lent(usize),
}

/// Bytes of a variable, which a pointer into them is taken never to leave.
pub(super) struct Object {
    pub(super) variable: usize,
    pub(super) bytes: Range<i64>,
    /// Whether a pointer into it goes where it is not followed.
    pub(super) escapes: bool,
}

/// Where a pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) variable: usize,
    pub(super) object: usize,
    /// From the start of the variable; `None` if it is not always the same.
    pub(super) offset: Option<i64>,
}

#[derive(Default)]
pub(super) struct Pointers {
    pub(super) variables: Vec<Variable>,
    /// Those of one variable are in a row, and in order.
    pub(super) objects: Vec<Object>,
    /// `None` for a value that can point into several objects.
    places: FxHashMap<ValueId, Option<Place>>,
    /// The values that hold the start of a stack frame of several objects.
    frames: FxHashSet<ValueId>,
    /// The pointers that go where they are not followed.
    pub(super) escaping: FxHashSet<ValueId>,
    /// The pointers that each call is given, with the positions of their arguments.
    pub(super) loans: FxHashMap<OpId, Vec<(usize, Place)>>,
}

/// What an instruction that only computes makes of a pointer.
#[derive(Clone, Copy)]
enum Step {
    Add(i64),
    /// It stays in its object.
    Index,
    /// It is this pointer or another.
    Choose,
}

/// The step from the operand of `op` at `position` to its result.
fn step(op: Instruction<'_>, position: usize) -> Option<Step> {
    use Argument::{Integer, Read, Write};
    if position >= op.sources().len() {
        return (op.kept().len() == 1 && position + 1 == op.operands().len()).then_some(Step::Choose);
    }
    Some(match (op.opcode().name(), op.arguments().as_slice()) {
        ("mov" | "cvta" | "cvt", [Write, from]) if position == 0 => displacement(from)?.map_or(Step::Index, Step::Add),
        ("add", [Write, Read, Integer(offset)] | [Write, Integer(offset), Read]) => Step::Add(*offset),
        ("sub", [Write, Read, Integer(offset)]) => Step::Add(offset.wrapping_neg()),
        ("add", [Write, ..]) | ("and" | "or", [Write, Read, Integer(_)]) => Step::Index,
        ("sub", [Write, Read, Read]) if position == 0 => Step::Index,
        ("mad", [Write, _, _, Read]) if position + 1 == op.sources().len() => Step::Index,
        ("selp", [Write, Read, Read, _]) if position < 2 => Step::Choose,
        _ => return None,
    })
}

/// The values that hold the start of the stack frame `handle`, and the offsets at which its objects start.
///
/// A compiler adds an object's offset to the frame, and then indexes from there. `None` if anything else is done.
fn frame_layout(handle: Value<'_>) -> Option<(FxHashSet<ValueId>, Vec<i64>)> {
    declaration_of(handle).filter(|it| it.name().as_bytes().starts_with(STACK_FRAME))?;
    let (mut frames, mut starts, mut pending) = (FxHashSet::default(), Vec::new(), vec![handle]);
    while let Some(frame) = pending.pop() {
        for used in frames.insert(frame.id()).then(|| frame.uses()).into_iter().flatten() {
            let op = used.op().cast::<Instruction>()?;
            match step(op, used.position()) {
                Some(Step::Add(offset)) if op.opcode().name() == "add" => starts.push(offset),
                Some(Step::Add(0)) => pending.push(op.result(0)),
                _ => _ = Access::of(op).filter(|access| used.position() == 0 && access.base.is_some())?.offset?,
            }
        }
    }
    starts.retain(|&start| start > 0);
    starts.sort_unstable();
    starts.dedup();
    Some((frames, starts))
}

/// The values that are the parameter `argument`, if it has the size of an address and is only ever read whole.
fn copies_of(argument: Value<'_>, size: u64) -> Option<Vec<Value<'_>>> {
    declaration_of(argument).filter(|it| !it.is_array() && it.byte_size() == Some(size))?;
    if Scalar::of(argument.ty()).is_some() {
        return Some(vec![argument]);
    }
    let is_whole = |it: &Access<'_>| !it.is_store && it.offset == Some(0) && it.element_size.unsigned_abs() == size;
    let loaded = |user| {
        let load = Op::cast::<Instruction>(user).filter(|op| op.guard().is_none())?;
        Access::of(load).filter(is_whole)?.elements.pop()?
    };
    argument.users().map(loaded).collect()
}

impl Pointers {
    /// `is_kept_in_sight` tells whether all is known that a call does with a pointer that it gets at a position.
    pub(super) fn new<'a>(function: Func<'a>, is_kept_in_sight: impl Fn(Call<'a>, usize) -> bool) -> Self {
        let (mut pointers, mut seeds) = (Self::default(), Vec::new());
        let address_bits = target_of(*function).and_then(|target| target.address_size()).unwrap_or(32);
        // All threads have the same parameters of a kernel.
        let arguments = function.body().entry().filter(|_| !function.kernel()).into_iter().flat_map(Block::arguments);
        for (position, argument) in arguments.enumerate() {
            if Scalar::of(argument.ty()).is_none() {
                seeds.push((argument, pointers.add_variable(Variable::Parameter(position), &[])));
            }
            if let Some(copies) = copies_of(argument, (address_bits / 8).into()) {
                let place = pointers.add_variable(Variable::Lent(position), &[]);
                seeds.extend(copies.into_iter().map(|copy| (copy, place)));
            }
        }
        for declared in function.body().ops().filter_map(Op::cast::<crate::ops::Variable>) {
            if matches!(declared.declaration().space(), StateSpace::Local | StateSpace::Param) {
                let (frames, starts) = frame_layout(declared.handle()).unwrap_or_default();
                pointers.frames.extend(frames);
                seeds.push((declared.handle(), pointers.add_variable(Variable::Declared, &starts)));
            }
        }
        let edges = function.body().ops().filter_map(Op::cast::<BranchOp>).flat_map(BranchOp::edges);
        let passes: Vec<_> = edges.flat_map(|(target, passed)| passed.zip(target.arguments())).collect();
        pointers.follow(seeds, &passes);
        pointers.find_escapes(function, &passes, is_kept_in_sight);
        pointers
    }

    fn add_variable(&mut self, kind: Variable, starts: &[i64]) -> Place {
        let place = Place { variable: self.variables.len(), object: self.objects.len(), offset: Some(0) };
        let bounds = [&[ALL_BYTES.start], starts, &[ALL_BYTES.end]].concat();
        let object = |pair: &[i64]| Object { variable: place.variable, bytes: pair[0]..pair[1], escapes: false };
        self.objects.extend(bounds.windows(2).map(object));
        self.variables.push(kind);
        place
    }

    /// Where `pointer` points, if that is into one object.
    pub(super) fn place_of(&self, pointer: Value<'_>) -> Option<Place> {
        *self.places.get(&pointer.id())?
    }

    fn moved(&self, pointer: Value<'_>, by: Option<i64>) -> Option<Place> {
        let place = self.place_of(pointer)?;
        let offset = place.offset.zip(by).and_then(|(offset, by)| offset.checked_add(by));
        let object = match offset.filter(|_| self.frames.contains(&pointer.id())) {
            Some(offset) => {
                self.objects.partition_point(|it| (it.variable, it.bytes.start) <= (place.variable, offset)) - 1
            }
            None => place.object,
        };
        Some(Place { offset, object, ..place })
    }

    /// Where `access` starts.
    pub(super) fn place(&self, access: &Access<'_>) -> Option<Place> {
        self.moved(access.base?, access.offset)
    }

    /// Whether a variable lives only as long as the function runs.
    pub(super) fn is_own(&self, variable: usize) -> bool {
        !matches!(self.variables[variable], Variable::Lent(_))
    }

    fn follow<'a>(&mut self, seeds: Vec<(Value<'a>, Place)>, passes: &[(Value<'a>, Value<'a>)]) {
        let mut receivers = FxHashMap::<ValueId, Vec<Value<'a>>>::default();
        passes.iter().for_each(|&(value, argument)| receivers.entry(value.id()).or_default().push(argument));
        let mut pending: Vec<_> = seeds.into_iter().map(|(value, place)| (value, Some(place))).collect();
        while let Some((value, place)) = pending.pop() {
            let known = self.places.get(&value.id()).copied();
            let joined = match (known.unwrap_or(place), place) {
                (first, second) if first == second => first,
                (Some(first), Some(second)) if first.object == second.object => Some(Place { offset: None, ..first }),
                _ => None,
            };
            if known == Some(joined) {
                continue;
            }
            self.places.insert(value.id(), joined);
            pending.extend(receivers.get(&value.id()).into_iter().flatten().map(|&argument| (argument, joined)));
            for used in value.uses() {
                let Some(op) = used.op().cast::<Instruction>() else { continue };
                pending.extend(step(op, used.position()).map(|step| match step {
                    Step::Add(offset) => (op.result(0), self.moved(value, Some(offset))),
                    Step::Index => (op.result(0), self.moved(value, None)),
                    Step::Choose => (op.result(0), joined),
                }));
            }
        }
    }

    fn escape(&mut self, pointer: Value<'_>) {
        if let Some(place) = self.place_of(pointer) {
            self.objects[place.object].escapes = true;
            self.escaping.insert(pointer.id());
        }
    }

    /// Notes that `result` may be `input`, so that neither is followed unless both are.
    fn check_choice(&mut self, input: Value<'_>, result: Value<'_>) {
        if self.place_of(result).is_none() {
            self.escape(input);
        } else if self.place_of(input).is_none() && input.defined_by::<Undef>().is_none() {
            self.escape(result);
        }
    }

    fn find_escapes<'a>(
        &mut self,
        function: Func<'a>,
        passes: &[(Value<'a>, Value<'a>)],
        is_kept_in_sight: impl Fn(Call<'a>, usize) -> bool,
    ) {
        passes.iter().for_each(|&(value, argument)| self.check_choice(value, argument));
        // The call and position at which each variable is passed; `None` if there are several.
        let mut passed = FxHashMap::<ValueId, Option<(Call<'a>, usize)>>::default();
        let mut given = Vec::new();
        for call in function.body().ops().filter_map(Op::cast::<Call>) {
            for (position, argument) in call.call_arguments().enumerate() {
                match Scalar::of(argument.ty()) {
                    Some(_) => given.push((argument, Some((call, position)))),
                    None => {
                        _ = passed.entry(argument.id()).and_modify(|it| *it = None).or_insert(Some((call, position)))
                    }
                }
            }
            call.pointer().into_iter().chain(call.kept()).for_each(|value| self.escape(value));
        }
        for op in function.body().ops().filter(|op| !op.is::<Call>() && !op.is::<BranchOp>()) {
            let Some(op) = op.cast::<Instruction>() else {
                op.operands().for_each(|value| self.escape(value));
                continue;
            };
            let access = Access::of(op);
            for (position, value) in op.operands().enumerate() {
                match (step(op, position), &access) {
                    (Some(Step::Choose), _) => self.check_choice(value, op.result(0)),
                    (Some(_), _) if self.place_of(op.result(0)).is_some() => {}
                    (_, Some(access)) if position == 0 && access.base.is_some() => {}
                    (_, Some(Access { base: Some(base), offset: Some(0), is_store: true, elements, .. }))
                        if elements[..] == [Some(value)] =>
                    {
                        given.push((value, passed.get(&base.id()).copied().flatten()));
                    }
                    _ if matches!(op.opcode().name(), "setp" | "isspacep") => {}
                    _ => self.escape(value),
                }
            }
            // A guarded op gives what it computes or else what was kept, and both must be pointers.
            if op.guard().is_some() && op.sources().all(|source| self.place_of(source).is_none()) || access.is_some() {
                op.kept().for_each(|kept| self.escape(kept));
            }
        }
        for (pointer, receiver) in given {
            match (self.place_of(pointer), receiver) {
                (Some(place), Some((call, position))) if is_kept_in_sight(call, position) => {
                    self.loans.entry(call.id()).or_default().push((position, place));
                }
                _ => self.escape(pointer),
            }
        }
    }
}
