//! The body of one function: its values, blocks, calls and counting.

use isogloss_arc::ops as arc;
use isogloss_arc::types::reference;
use isogloss_arith::ops as arith;
use isogloss_cf::ops as cf;
use isogloss_func::ops as func;
use isogloss_ir::{
    Block, BlockId, BlockPoint, Builder, Diagnostic, DominatorTree, InsertPoint, Op, Text, Type, Value, ValueId, Values,
};
use isogloss_passes::ssa::SsaBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Shape;
use super::memory::{Address, Place};
use super::module::Module;
use super::{Lowered, Refusal, refuse};
use crate::ops::{self, Func};
use crate::types::{self, AddressType, Convention, strip_wrappers};

/// Whether `op` is one of these instructions.
macro_rules! is_any {
    ($op:expr, $($name:ident)|+) => { $($op.is::<crate::ops::$name>())||+ };
}
pub(super) use is_any;

/// A value that is no address. Its type is known here even where the reader could not tell it.
#[derive(Clone)]
pub(super) struct Object {
    pub(super) ty: Type,
    pub(super) words: Vec<ValueId>,
}

pub(super) struct Body<'m, 'b, 'a> {
    pub(super) module: &'m mut Module,
    pub(super) b: &'m mut Builder<'b>,
    pub(super) function: Func<'a>,
    pub(super) variables: SsaBuilder,
    pub(super) objects: FxHashMap<ValueId, Object>,
    pub(super) addresses: FxHashMap<ValueId, Address>,
    /// Whether memory without a value must hold null, for a `destroy_addr [if_initialized]`.
    pub(super) clears_memory: bool,
    /// For each access that is recorded at run time, the address of the word that records it.
    pub(super) recorded_accesses: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<BlockId, BlockId>,
}

/// Lowers the body of `function` into the entry block at which `b` is. Blocks that cannot be reached are left out.
pub(super) fn lower(module: &mut Module, b: &mut Builder<'_>, function: Func<'_>) -> Result<(), Diagnostic> {
    if module.deallocators.contains_key(function.sym_name())
        && let Some(exit) = return_without_freeing(function)
    {
        return Err(Refusal("a deallocator must free its object before it returns".into()).at(exit));
    }
    let (entry, reachable) = (b.current_block(), DominatorTree::new(function.body()));
    let region = b.block(entry).region().expect("the entry block is in a function").id();
    let clears_memory = function.children().filter_map(Op::cast).any(ops::DestroyAddr::if_initialized);
    let (objects, addresses, recorded_accesses, blocks) = Default::default();
    let variables = SsaBuilder::new(region);
    let mut body =
        Body { module, b, function, variables, objects, addresses, clears_memory, recorded_accesses, blocks };
    for block in function.body().blocks().filter(|block| reachable.contains(block.id())) {
        let new = if block.is_entry() { entry } else { body.b.create_block(BlockPoint::End(region), []) };
        body.blocks.insert(block.id(), new);
    }
    for block in reachable.blocks().map(|block| function.ir().block(block)) {
        body.open(block).map_err(|why| why.at(block.incoming().next().map_or(*function, |edge| edge.op())))?;
        for op in block.ops() {
            body.b.at(op.location().clone());
            body.instruction(op).map_err(|why| why.at(op))?;
        }
    }
    body.variables.finish(body.b).map(drop).map_err(|why| function.error(why))
}

/// A `return` that `function` can reach without a `dealloc_ref`. The lowered code would free the object all the same.
fn return_without_freeing(function: Func<'_>) -> Option<Op<'_>> {
    let mut pending = Vec::from_iter(function.body().entry());
    let mut seen = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if !seen.insert(block) || block.ops().any(Op::is::<ops::DeallocRef>) {
            continue;
        } else if let Some(exit) = block.last_op().filter(|op| op.is::<ops::Return>()) {
            return Some(exit);
        }
        pending.extend(block.successors());
    }
    None
}

impl<'a> Body<'_, '_, 'a> {
    fn open(&mut self, block: Block<'a>) -> Lowered {
        let (new, mut start) = (self.block(block), 0);
        self.b.move_to(InsertPoint::End(new));
        for argument in block.arguments() {
            let types = self.module.layouts.passed(argument.ty())?;
            if !block.is_entry() {
                types.iter().for_each(|&ty| _ = self.b.add_argument(new, ty, argument.location().clone()));
            }
            let words = self.b.block(new).arguments().slice(start..start + types.len()).ids();
            start += words.len();
            match argument.ty().get::<AddressType>() {
                Some(it) => self.set_address(argument, it.pointee(), Place::Memory(words[0])),
                None => self.set(argument, argument.ty(), words)?,
            }
        }
        Ok(())
    }

    pub(super) fn block(&self, block: Block<'a>) -> BlockId {
        self.blocks[&block.id()]
    }

    pub(super) fn object(&self, value: Value<'a>) -> Lowered<Object> {
        match self.objects.get(&value.id()) {
            Some(object) => Ok(object.clone()),
            None => refuse!("there is no lowering for this use of a '{}'", value.ty()),
        }
    }

    /// Checks that `words` can be a `ty`. The verifier has seen to that, unless it did not know their type.
    pub(super) fn check(&mut self, words: &[ValueId], ty: Type) -> Lowered {
        let layout = self.module.layouts.of(ty)?;
        if !words.iter().map(|&word| self.b.value(word).ty()).eq(layout.words.iter().copied()) {
            refuse!("it has another value where a '{ty}' belongs");
        }
        Ok(())
    }

    pub(super) fn set(&mut self, value: Value<'a>, ty: Type, words: Vec<ValueId>) -> Lowered {
        self.check(&words, ty)?;
        self.objects.insert(value.id(), Object { ty, words });
        Ok(())
    }

    /// Gives the one result of `op` its words.
    pub(super) fn give(&mut self, op: Op<'a>, words: Vec<ValueId>) -> Lowered {
        self.set(op.result(0), op.result(0).ty(), words)
    }

    /// The words of `value` as a `ty`, which may be an address.
    pub(super) fn words(&mut self, value: Value<'a>, ty: Type) -> Lowered<Vec<ValueId>> {
        let Some(wanted) = ty.get().map(AddressType::pointee) else {
            let words = self.object(value)?.words;
            return self.check(&words, ty).map(|()| words);
        };
        let Address { pointee, place } = self.address(value)?;
        let fits = self.module.layouts.of(pointee)?.words == self.module.layouts.of(wanted)?.words;
        match place {
            Place::Memory(address) if fits => Ok(vec![address]),
            _ => refuse!("it has another value where a '{ty}' belongs"),
        }
    }

    pub(super) fn all_words(&mut self, values: Values<'a>, types: impl Iterator<Item = Type>) -> Lowered<Vec<ValueId>> {
        let lists: Lowered<Vec<_>> = values.zip(types).map(|(value, ty)| self.words(value, ty)).collect();
        Ok(lists?.concat())
    }

    pub(super) fn zero(&mut self, word: Type) -> ValueId {
        if word == reference() { arc::Null::build(self.b) } else { arith::Constant::integer(self.b, word, 0) }
    }

    /// Makes an op for each reference among `words`.
    pub(super) fn each_reference<R>(&mut self, words: &[ValueId], build: fn(&mut Builder<'_>, ValueId) -> R) {
        for &word in words {
            if self.b.value(word).ty() == reference() {
                build(self.b, word);
            }
        }
    }

    fn instruction(&mut self, op: Op<'a>) -> Lowered {
        if is_any!(op, Argument | DeallocStackRef | DebugStep | DebugValue | DebugValueList | EndBorrow | EndLifetime)
            || is_any!(op, EndFormalScope | ExtendLifetime | IgnoredUse | MarkDependenceAddr | MergeIsolationRegion)
            || self.forward(op)?
            || self.count(op)?
            || self.control(op)?
            || self.aggregate(op)?
            || self.memory(op)?
        {
            Ok(())
        } else if let Some(reference) = op.cast::<ops::FunctionRef>() {
            if self.module.deallocators.contains_key(reference.function().root()) {
                refuse!("only the last release can call a deallocator");
            }
            Ok(())
        } else if let Some(call) = op.cast() {
            self.call(call)
        } else if let Some(builtin) = op.cast() {
            self.builtin(builtin)
        } else if let Some(literal) = op.cast::<ops::IntegerLiteral>() {
            let layout = self.module.layouts.of(literal.result().ty())?;
            let (&[ty], Some(value)) = (&layout.words[..], literal.value().as_integer().and_then(|it| it.to_i64()))
            else {
                refuse!("it is no integer of at most 64 bits")
            };
            let constant = arith::Constant::integer(self.b, ty, value);
            self.give(op, vec![constant])
        } else if op.is::<ops::Undef>() && op.result(0).users().all(Op::is::<ops::DebugValue>) {
            Ok(())
        } else if is_any!(op, MetatypeOf | Undef) {
            let layout = self.module.layouts.of(op.result(0).ty())?;
            let words = layout.words.iter().map(|&word| self.zero(word)).collect();
            self.give(op, words)
        } else if let Some(allocation) = op.cast() {
            self.allocate(allocation)
        } else if let Some(deallocation) = op.cast() {
            self.deallocate(deallocation)
        } else {
            refuse!("there is no lowering for it")
        }
    }

    /// The instructions whose result is their operand.
    fn forward(&mut self, op: Op<'a>) -> Lowered<bool> {
        if is_any!(op, CopyValue | ExplicitCopyValue) {
            let object = self.object(op.operand(0))?;
            self.each_reference(&object.words, arc::Retain::native);
            self.objects.insert(op.result(0).id(), object);
        } else if is_any!(op, BeginBorrow | Borrowed | EndInitLetRef | MarkDependence | MoveValue)
            || is_any!(op, UncheckedOwnership | UncheckedOwnershipConversion)
        {
            self.objects.insert(op.result(0).id(), self.object(op.operand(0))?);
        } else if op.is::<ops::UncheckedRefCast>() {
            let words = self.object(op.operand(0))?.words;
            if !matches!(self.module.layouts.of(op.result(0).ty())?.shape, Shape::Object | Shape::Nullable) {
                refuse!("it gives no reference");
            }
            self.give(op, words)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn count(&mut self, op: Op<'a>) -> Lowered<bool> {
        let build = if is_any!(op, RetainValue | RetainValueAddr | StrongRetain | UnmanagedRetainValue) {
            arc::Retain::native
        } else if is_any!(op, DestroyValue | ReleaseValue | ReleaseValueAddr | StrongRelease | UnmanagedReleaseValue) {
            arc::Release::native
        } else if op.is::<ops::FixLifetime>() {
            arc::FixLifetime::build
        } else {
            return Ok(false);
        };
        let words = self.object_or_contents(op.operand(0))?.words;
        self.each_reference(&words, build);
        Ok(true)
    }

    fn control(&mut self, op: Op<'a>) -> Lowered<bool> {
        if let Some(branch) = op.cast::<ops::Br>() {
            let (target, arguments) = self.edge(branch.target(), branch.arguments())?;
            cf::Br::build(self.b, target, &arguments);
        } else if let Some(branch) = op.cast::<ops::CondBr>() {
            let condition = self.words(branch.condition(), Type::i1())?[0];
            let (then, then_arguments) = self.edge(branch.then_target(), branch.then_arguments())?;
            let (other, other_arguments) = self.edge(branch.else_target(), branch.else_arguments())?;
            cf::CondBr::build(self.b, condition, then, &then_arguments, other, &other_arguments);
        } else if let Some(exit) = op.cast::<ops::Return>() {
            let words = self.words(exit.value(), self.function.signature().return_type())?;
            func::Return::build(self.b, &words);
        } else if let Some(check) = op.cast::<ops::CondFail>() {
            let fails = self.words(check.condition(), Type::i1())?[0];
            let all = arith::Constant::bool(self.b, true);
            let holds = arith::XOrI::build(self.b, fails, all);
            cf::Assert::build(self.b, holds, check.message().cloned().unwrap_or_else(|| "a check failed".into()));
        } else if op.is::<ops::Unreachable>() {
            self.halt();
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn edge(&mut self, target: Block<'a>, arguments: Values<'a>) -> Lowered<(BlockId, Vec<ValueId>)> {
        Ok((self.block(target), self.all_words(arguments, target.arguments().types())?))
    }

    pub(super) fn trap(&mut self, message: &str) {
        let never = arith::Constant::bool(self.b, false);
        cf::Assert::build(self.b, never, Text::from(message));
    }

    /// Ends the block with a trap. `cf` has no terminator that goes nowhere, so an empty loop follows.
    pub(super) fn halt(&mut self) {
        self.trap("unreachable code was reached");
        let here = self.b.current_block();
        let end = self.b.create_block(BlockPoint::After(here), []);
        cf::Br::build(self.b, end, &[]);
        cf::Br::build(self.b.move_to(InsertPoint::End(end)), end, &[]);
    }

    fn call(&mut self, call: ops::Apply<'a>) -> Lowered {
        let Some(callee) = call.callee().defined_by::<ops::FunctionRef>() else {
            refuse!("there is no lowering for a call of anything but a `function_ref`")
        };
        let declared = self.module.signatures.get(callee.function().root()).copied();
        let Some(ty) = declared.filter(|ty| ty.arguments().count() == call.arguments().len()) else {
            refuse!("it does not fit the function {}", callee.function())
        };
        let results: Vec<Type> = self.module.layouts.signature(ty)?.results().collect();
        let arguments = self.all_words(call.arguments(), ty.arguments().map(types::Slot::value_type))?;
        let new = func::Call::build(self.b, callee.function(), &arguments, &results);
        for (argument, _) in call.arguments().zip(ty.arguments()).filter(|(_, it)| it.convention() == Convention::In) {
            self.clear(&self.address(argument)?)?;
        }
        self.set(call.result(), ty.return_type(), self.b.op(new).results().ids())
    }

    fn allocate(&mut self, op: ops::AllocRef<'a>) -> Lowered {
        if op.objc() || op.bare() || !op.tail_counts().is_empty() {
            refuse!("there is no lowering for an object with tail elements, or one marked `objc` or `bare`");
        }
        let fields = self.module.layouts.of_object(op.result().ty())?;
        let destructor = self.module.destructor(op.result().ty(), &fields);
        let records = self.module.exclusivity.record_words(op.result().ty(), &fields);
        let object = arc::Alloc::builder(records.end as i32).destructor(destructor).build(self.b).result();
        self.clear_records(object, records);
        self.give(*op, vec![object])
    }

    /// An object is freed when its destructor returns, so this is nothing there, and cannot be had elsewhere.
    fn deallocate(&mut self, op: ops::DeallocRef<'a>) -> Lowered {
        let Object { ty, words } = self.object(op.object())?;
        let is_new = words.iter().any(|&word| self.b.value(word).defined_by::<arc::Alloc>().is_some());
        if is_new || self.module.deallocators.get(self.function.sym_name()) != Some(&strip_wrappers(ty)) {
            refuse!("only the deallocator in the vtable of a class can free its object");
        }
        let entry = self.function.body().entry().expect("the function has this op");
        let own = self.object(entry.argument(0))?.words;
        if words != own {
            // Swift's deallocators get their object back from another function, so only the run can tell.
            let is_own = arc::Same::build(self.b, words[0], own[0]);
            cf::Assert::build(self.b, is_own, Text::from("a deallocator frees another object than its own"));
        }
        Ok(())
    }
}
