//! The transfer functions of the points-to analysis: what each op does with private addresses.
//!
//! PTX has no pointer type, so any integer may be an address. The arithmetic that compilers use on addresses is
//! modelled exactly. Any other pure op may point anywhere in the objects of its operands, and any other op with an
//! effect lets its operands escape. Every rule only adds to points-to sets, so it is safe to run one again.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Op, Value};

use super::pointees::StridedInterval;
use super::solver::{Dependency, Held, Solver, Task};
use super::{InstanceId, PointsTo, may_be_private};
use crate::analysis::access::{Access, Displacement};
use crate::analysis::callees::{Returned, Targets, returned_by};
use crate::analysis::integers::{Bounds, evaluate};
use crate::attributes::Argument;
use crate::isa::Impact;
use crate::ops::{Call, Instruction, Ret, Undef};
use crate::types::Scalar;

/// What `printf` calls. It reads its arguments from memory, and keeps no address.
const PRINT: &str = "vprintf";

impl<'a> Solver<'_, '_, 'a> {
    /// Applies the rule for the op of `task`.
    pub(super) fn run(&mut self, task: Task<'a>) {
        let op = task.op;
        if let Some(instruction) = op.cast::<Instruction>() {
            match Access::of(instruction) {
                Some(access) if access.is_store => self.run_store(task, &access),
                Some(access) => self.run_load(task, &access),
                None => self.run_computation(task, instruction),
            }
            self.merge_kept_values(task, instruction.kept());
        } else if let Some(call) = op.cast::<Call>() {
            self.run_call(task, call);
            self.merge_kept_values(task, call.kept());
        } else if let Some(branch) = op.cast::<BranchOp>() {
            for (target, passed) in branch.edges() {
                for (argument, value) in target.arguments().rev().zip(passed.rev()) {
                    let pointees = self.operand(task, value);
                    self.define(task.instance, argument, &pointees);
                }
            }
        } else if !op.is::<Ret>() && !op.is::<Undef>() {
            // Nothing is known of this op. What it is given escapes, and what it defines is no private address.
            self.escape_all(task, op.operands());
            for value in op.results().chain(op.successors().flat_map(|block| block.arguments())) {
                if self.pointers.instances[task.instance].variable(value).is_none() {
                    self.define(task.instance, value, &PointsTo::ELSEWHERE);
                }
            }
        }
    }

    /// Under a guard, each result may be what its register held before.
    fn merge_kept_values(&mut self, task: Task<'a>, kept: impl Iterator<Item = Value<'a>>) {
        for (result, old) in task.op.results().zip(kept) {
            let pointees = self.operand(task, old);
            self.define(task.instance, result, &pointees);
        }
    }

    fn escape_all(&mut self, task: Task<'a>, values: impl Iterator<Item = Value<'a>>) {
        for value in values {
            let pointees = self.operand(task, value);
            self.escape(&pointees);
        }
    }

    fn run_computation(&mut self, task: Task<'a>, op: Instruction<'a>) {
        if let Some(pointees) = self.address_arithmetic(task, op) {
            return self.define(task.instance, op.result(0), &pointees);
        }
        // Any other arithmetic may take an address apart and put it together again.
        let mut made = PointsTo::ELSEWHERE;
        if op.facts().impact == Impact::Pure {
            for source in op.sources() {
                made.join(&self.operand(task, source).moved(None), false);
            }
        } else {
            // If the op names another state space, its first source is an address there. It is no private address, even
            // if its index was computed from one.
            let skipped = if may_be_private(op.modifiers().space()) { 0 } else { 1 };
            self.escape_all(task, op.sources().skip(skipped));
        }
        for result in op.results() {
            let is_too_narrow = Scalar::of(result.ty()).is_none_or(|scalar| scalar == Scalar::Pred);
            self.define(task.instance, result, &if is_too_narrow { PointsTo::ELSEWHERE } else { made.clone() });
        }
    }

    /// Where the first result of `op` points, if `op` is one that compilers use on addresses.
    fn address_arithmetic(&mut self, task: Task<'a>, op: Instruction<'a>) -> Option<PointsTo> {
        use Argument::{Integer, Read, Write};
        let block = op.block()?.id();
        let source = |position: usize| op.operand(position);
        let bounds = |solver: &Self, position: usize| {
            solver.pointers.instances[task.instance].bounds_in(source(position), block)
        };
        let exactly = |number: i64| Some(Bounds::exactly(number.into()));
        Some(match (op.opcode().name(), op.arguments().as_slice()) {
            ("mov" | "cvta" | "cvt", [Write, from]) => {
                let added = Displacement::of(from)?.constant();
                self.operand(task, source(0)).moved(added.and_then(exactly))
            }
            ("add", [Write, Read, Integer(offset)] | [Write, Integer(offset), Read]) => {
                let base = self.operand(task, source(0));
                match base.places[..] {
                    // An offset from the frame picks one of its objects.
                    [place] if self.pointers.instances[task.instance].frames.contains(&source(0).id()) => {
                        let object = self.pointers.object_at(self.pointers.objects[place.object].variable, *offset);
                        PointsTo::at(StridedInterval::exact(object, *offset))
                    }
                    _ => base.moved(exactly(*offset)),
                }
            }
            ("add", [Write, Read, Read]) => {
                // Either operand may be the address, with the other as its index.
                let first = self.operand(task, source(0));
                let second = self.operand(task, source(1));
                let mut sum = first.moved(Some(bounds(self, 1)));
                sum.join(&second.moved(Some(bounds(self, 0))), false);
                PointsTo { elsewhere: first.elsewhere && second.elsewhere, ..sum }
            }
            ("sub", [Write, Read, Integer(offset)]) => {
                self.operand(task, source(0)).moved(exactly(offset.wrapping_neg()))
            }
            ("sub", [Write, Read, Read]) => {
                let first = self.operand(task, source(0));
                let second = self.operand(task, source(1));
                // The distance between two addresses is no address.
                let mut difference = if second.is_private() { PointsTo::ELSEWHERE } else { PointsTo::default() };
                if second.elsewhere {
                    difference.join(&first.moved(Some(bounds(self, 1).negated())), false);
                }
                difference
            }
            // `index * size + base`
            ("mad", [Write, _, _, Read]) => {
                let index = match op.arguments().as_slice() {
                    [_, Read, Integer(factor), _] => evaluate(op, &[bounds(self, 0), exactly(*factor)?, exactly(0)?]),
                    _ => None,
                };
                self.operand(task, op.sources().next_back()?).moved(index)
            }
            // These round an address, or add to one that is aligned.
            ("and" | "or", [Write, Read, Integer(_)]) => self.operand(task, source(0)).moved(None),
            ("selp", [Write, first, second, _]) => {
                let registers = [first, second].into_iter().filter(|&operand| *operand == Read).count();
                let mut either = if registers < 2 { PointsTo::ELSEWHERE } else { PointsTo::default() };
                for position in 0..registers {
                    either.join(&self.operand(task, source(position)), false);
                }
                either
            }
            _ => return None,
        })
    }

    /// Where the address of `access` points.
    fn access_target(&mut self, task: Task<'a>, access: &Access<'a>) -> PointsTo {
        match access.base.filter(|base| may_be_private(access.space) && base.defined_by::<Undef>().is_none()) {
            Some(base) => self.operand(task, base).moved(access.offset.map(|offset| Bounds::exactly(offset.into()))),
            None => PointsTo::ELSEWHERE,
        }
    }

    fn run_load(&mut self, task: Task<'a>, access: &Access<'a>) {
        let target = self.access_target(task, access);
        for (position, result) in access.elements.iter().enumerate() {
            let Some(result) = *result else { continue };
            let mut loaded = PointsTo { places: Vec::new(), elsewhere: target.elsewhere };
            for part in self.pointers.parts(&target, access, position) {
                loaded.join(&self.load(task, part.variable, &part.bytes), false);
            }
            self.define(task.instance, result, &loaded);
        }
    }

    fn run_store(&mut self, task: Task<'a>, access: &Access<'a>) {
        let target = self.access_target(task, access);
        if self.run_copy(task) {
            return;
        }
        for (position, value) in access.elements.iter().enumerate() {
            let stored = value.map_or(PointsTo::ELSEWHERE, |value| self.operand(task, value));
            // The address may be written to memory that is not tracked.
            if target.elsewhere && stored.is_private() {
                self.pointers.instances[self.root].leaks = true;
                self.escape(&stored);
            }
            for part in self.pointers.parts(&target, access, position) {
                self.store(part.variable, part.bytes, &stored);
            }
        }
    }

    /// If `task` is the store of a copy loop, copies element by element and returns true.
    fn run_copy(&mut self, task: Task<'a>) -> bool {
        let Some(&load) = self.pointers.instances[task.instance].copies.get(&task.op.id()) else { return false };
        let load = task.op.ir().op(load);
        // If the source turns out to point to more places, this is no longer a copy loop, and must run as a plain
        // store.
        self.watch(Dependency::Value(task.instance, load.operand(0)), task);
        let parts = |op: Op<'a>| self.pointers.copied_parts(task.instance, op);
        let Some((sources, destinations)) = parts(load).zip(parts(task.op)) else { return false };
        for (from, to) in sources.into_iter().zip(destinations) {
            let held = self.load(task, from.variable, &from.bytes);
            self.store(to.variable, to.bytes, &held);
        }
        true
    }

    /// What the register or variable `value` of `instance` holds.
    fn passed(&mut self, task: Task<'a>, instance: InstanceId, value: Value<'a>) -> Vec<Held> {
        if let Some(variable) = self.pointers.instances[instance].variable(value) {
            return self.load_all(task, variable);
        }
        if instance == task.instance {
            return vec![Held::everywhere(self.operand(task, value))];
        }
        // The call is no user of its callee's values, so it must ask to be run again.
        self.watch(Dependency::Value(instance, value), task);
        match self.pointers.instances[instance].values.get(&value.id()) {
            Some(pointees) => vec![Held::everywhere(pointees.clone())],
            None => Vec::new(),
        }
    }

    /// Puts `passed` into the register or variable `value` of `instance`.
    fn receive(&mut self, instance: InstanceId, value: Value<'a>, passed: &[Held]) {
        for Held { bytes, pointees } in passed {
            match self.pointers.instances[instance].variable(value) {
                Some(variable) => self.store(variable, bytes.clone(), pointees),
                None => self.define(instance, value, pointees),
            }
        }
    }

    /// Whether the module has a body for a target of `call`.
    fn is_defined(&self, call: Call<'a>) -> bool {
        self.module.is_some_and(|module| !module.callees.targets(call).functions().is_empty())
    }

    fn run_call(&mut self, task: Task<'a>, call: Call<'a>) {
        let arguments: Vec<Vec<Held>> = call.arguments().map(|value| self.passed(task, task.instance, value)).collect();
        if let Some(&callee) = self.pointers.instances[task.instance].callees.get(&call.id()) {
            return self.connect_call(task, call, callee, &arguments);
        }
        let passes_address = arguments.iter().flatten().any(|held| held.pointees.is_private());
        let only_reads = call.callee().is_some_and(|callee| callee.root() == PRINT) && !self.is_defined(call);
        if !passes_address || only_reads {
            return self.waiting_calls.push_back(task);
        }
        if let Some(Targets::Direct(function)) = self.module.map(|module| module.callees.targets(call))
            && let Some(callee) = self.instantiate(task.instance, call, function)
        {
            return self.connect_call(task, call, callee, &arguments);
        }
        // The callee cannot be cloned, so the addresses escape.
        for (position, passed) in arguments.iter().enumerate() {
            for held in passed.iter().filter(|held| held.pointees.is_private()) {
                self.escape(&held.pointees);
                self.pointers.instances[task.instance].escaping_arguments.insert((call.id(), position));
            }
        }
        self.finish_call(task);
    }

    /// Passes `arguments` into the clone `callee`, and its results back to `call`.
    fn connect_call(&mut self, task: Task<'a>, call: Call<'a>, callee: InstanceId, arguments: &[Vec<Held>]) {
        let info = self.pointers.instances[callee].info;
        for (parameter, passed) in info.blocks[0].arguments().zip(arguments) {
            self.receive(callee, parameter, passed);
        }
        for (receiver, returned) in call.outputs().chain(call.returned()).zip(returned_by(info.function)) {
            let values = match returned {
                Returned::Variable(handle) => vec![handle],
                Returned::Register(position) => info.returns().map(|ret| ret.operand(position)).collect(),
            };
            for value in values {
                let passed = self.passed(task, callee, value);
                self.receive(task.instance, receiver, &passed);
            }
        }
    }

    /// Defines the results of a call that got no clone. They hold no private address that is tracked.
    pub(super) fn finish_call(&mut self, task: Task<'a>) {
        let Some(call) = task.op.cast::<Call>() else { return };
        if !self.pointers.instances[task.instance].callees.contains_key(&call.id()) {
            for receiver in call.outputs().chain(call.returned()) {
                self.receive(task.instance, receiver, &[Held::everywhere(PointsTo::ELSEWHERE)]);
            }
        }
    }
}
