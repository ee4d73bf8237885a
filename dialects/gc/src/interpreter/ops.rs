//! The semantics of each op.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::layout::Layouts;
use isogloss_ir::{BitInt, Op, Registry, Sign, Type, Value};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap};
use isogloss_passes::memory::Environment;

use super::heap::{Heap, Kind};
use super::memory::{Pointer, member, no_layout, with_member, zero};
use crate::attributes::Collector;
use crate::layout::{FRAME_HEADER_WORDS, layout_of, offset_of, word_size};
use crate::ops;

/// The value of a `!gc.token`.
#[derive(Debug, PartialEq)]
struct Token;

impl std::fmt::Display for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a token")
    }
}

macro_rules! semantics {
    ($($name:ident |$op:ident, $machine:ident| $body:expr;)*) => {
        $(impl<'a> Interpret<'a> for ops::$name<'a> {
            fn interpret(&self, $machine: &mut Machine<'a>) -> Outcome<'a> {
                let $op = *self;
                $body
            }
        })*

        pub(crate) fn register(registry: &mut Registry) {
            $(registry.attach::<dyn Interpret, ops::$name>();)*
        }
    };
}

semantics! {
    Null |op, _machine| zero(op.result().ty(), 0).map(Step::result);
    Cast |op, machine| machine.get(op.source()).map(Step::result);
    Loaded |op, machine| machine.get(op.address()).map(Step::result);
    Address |op, machine| valid(machine, op.pointer()).map(Step::result);
    Same |op, machine| Ok(Step::result(defined(machine, op.lhs())? == defined(machine, op.rhs())?));
    IntToPtr |op, machine| {
        let bits = machine.integer(op.source())?.resize(64, Sign::Unsigned);
        Ok(Step::result(Pointer(bits.to_u64().unwrap_or(0))))
    };
    PtrToInt |op, machine| {
        let bits = BitInt::from_u128(64, pointer(machine, op.source())?.0.into());
        Ok(Step::result(bits.resize(op.result().ty().bit_width().unwrap_or(64), Sign::Unsigned)))
    };
    Field |op, machine| Ok(Step::result(pointer(machine, op.base())?.plus(op.offset())));
    Offset |op, machine| {
        let indices: Vec<i64> = op.indices().map(|index| machine.i64(index)).collect::<Result<_, _>>()?;
        let offset = with_layouts(machine, *op, |layouts| offset_of(op.elem_type(), &indices, layouts));
        Ok(Step::result(pointer(machine, op.base())?.plus(offset.ok_or_else(|| no_layout(op.elem_type()))?)))
    };
    Distance |op, machine| {
        Ok(Step::result(pointer(machine, op.pointer())?.0.wrapping_sub(pointer(machine, op.base())?.0) as i64))
    };
    Derive |op, machine| {
        let distance = op.distance().map_or(Ok(0), |distance| machine.i64(distance))?;
        Ok(Step::result(pointer(machine, op.base())?.plus(distance)))
    };
    Extract |op, machine| Ok(Step::result(member(&machine.get(op.container())?, op.position() as u64)?.clone()));
    Insert |op, machine| {
        let (container, new) = (machine.get(op.container())?, machine.get(op.value())?);
        with_member(&container, op.container().ty(), op.position() as u64, new).map(Step::result)
    };

    Load |op, machine| {
        let address = pointer(machine, op.address())?;
        read(machine, *op, address, op.result().ty()).map(Step::result)
    };
    Store |op, machine| {
        let (address, value) = (pointer(machine, op.address())?, valid(machine, op.value())?);
        write(machine, *op, address, op.value().ty(), &value).map(|()| Step::done())
    };
    CmpXchg |op, machine| {
        let (address, ty) = (pointer(machine, op.address())?, op.value().ty());
        let (old, new) = (read(machine, *op, address, ty)?, valid(machine, op.value())?);
        let succeeded = old == defined(machine, op.expected())?;
        if succeeded {
            write(machine, *op, address, ty, &new)?;
        }
        Ok(Step::results([old, succeeded.into()]))
    };
    AtomicRmw |op, machine| {
        let (address, ty) = (pointer(machine, op.address())?, op.value().ty());
        let (old, given) = (read(machine, *op, address, ty)?, valid(machine, op.value())?);
        write(machine, *op, address, ty, &updated(op, &old, given)?)?;
        Ok(Step::result(old))
    };
    Call |op, machine| {
        op.roots().try_for_each(|root| valid(machine, root).map(drop))?;
        machine.invoke(op)
    };
    Return |op, machine| machine.all(op.operands()).map(Step::leave);

    Alloc |op, machine| {
        let size = machine.integer(op.size())?.to_u64().unwrap_or(u64::MAX);
        safepoint(machine, *op)?;
        machine.state::<Heap>().allocate(size, Kind::Object { is_old: false, is_remembered: false }).map(Step::result)
    };
    Safepoint |op, machine| safepoint(machine, *op).map(|()| Step::done());
    WriteBarrier |op, machine| {
        op.stored().try_for_each(|stored| valid(machine, stored).map(drop))?;
        let parent = pointer(machine, op.parent())?;
        if let Kind::Object { is_remembered, .. } = &mut machine.state::<Heap>().block(parent)?.kind {
            *is_remembered = true;
        }
        Ok(Step::done())
    };
    PreserveBegin |op, machine| {
        op.values().try_for_each(|value| valid(machine, value).map(drop))?;
        Ok(Step::result(Datum::object(Token)))
    };
    PreserveEnd |_op, _machine| Ok(Step::done());

    Alloca |op, machine| {
        let size = size_of(machine, *op, op.content())?;
        allocate_local(machine, size)
    };
    AddressOf |op, machine| {
        let global = machine.symbol(op, op.global()).and_then(Op::cast::<ops::Global>);
        let global = global.ok_or_else(|| Trap::unsupported("refers to no global"))?;
        let size = size_of(machine, *op, global.content())?;
        let heap = machine.state::<Heap>();
        if !heap.globals.contains_key(&global.id()) {
            let block = heap.allocate(size, Kind::Global)?.block();
            heap.globals.insert(global.id(), block);
        }
        Ok(Step::result(Pointer::to_start_of(heap.globals[&global.id()])))
    };

    Frame |op, machine| {
        let size = slot_offset(machine, *op, op.slots());
        allocate_local(machine, size as u64)
    };
    FramePush |op, machine| {
        let frame = pointer(machine, op.frame())?.block();
        machine.state::<Heap>().frames.push(frame);
        Ok(Step::done())
    };
    FramePop |op, machine| {
        let frame = pointer(machine, op.frame())?.block();
        Heap::release_locals(machine);
        let is_newest = machine.state::<Heap>().frames.pop() == Some(frame);
        if is_newest { Ok(Step::done()) } else { Err(Trap::undefined("pops a frame that is not the newest on the list")) }
    };
    Slot |op, machine| slot(machine, *op, op.frame(), op.slot()).map(Step::result);
    Root |op, machine| {
        let (address, value) = (slot(machine, *op, op.frame(), op.slot())?, valid(machine, op.value())?);
        write(machine, *op, address, op.value().ty(), &value).map(|()| Step::done())
    };
    Reload |op, machine| {
        let address = slot(machine, *op, op.frame(), op.slot())?;
        read(machine, *op, address, op.result().ty()).map(Step::result)
    };
}

fn pointer<'a>(machine: &Machine<'a>, value: Value<'a>) -> Result<Pointer, Trap> {
    machine.object::<Pointer>(value).copied()
}

/// What `value` holds, unless that has a dangling pointer.
fn valid<'a>(machine: &mut Machine<'a>, value: Value<'a>) -> Result<Datum, Trap> {
    let datum = machine.get(value)?;
    machine.state::<Heap>().check(&datum, "uses")?;
    Ok(datum)
}

/// The same, and it must not be poison either.
fn defined<'a>(machine: &mut Machine<'a>, value: Value<'a>) -> Result<Datum, Trap> {
    let datum = valid(machine, value)?;
    machine.inspect(&datum, "a value", Some).cloned()
}

/// Calls `work` with the heap, and with the layouts of the module around `op`.
fn with_heap<R>(
    machine: &mut Machine<'_>,
    op: Op<'_>,
    work: impl FnOnce(&mut Heap, &mut Layouts) -> Option<R>,
) -> Option<R> {
    let heap = machine.state::<Heap>();
    let environment = heap.environment.take().unwrap_or_else(|| Environment::of(op));
    let result = environment.layouts(|layouts| work(heap, layouts));
    heap.environment = Some(environment);
    result
}

fn with_layouts<R>(machine: &mut Machine<'_>, op: Op<'_>, work: impl FnOnce(&mut Layouts) -> Option<R>) -> Option<R> {
    with_heap(machine, op, |_, layouts| work(layouts))
}

fn size_of(machine: &mut Machine<'_>, op: Op<'_>, ty: Type) -> Result<u64, Trap> {
    with_layouts(machine, op, |layouts| Some(layout_of(ty, layouts)?.stride())).ok_or_else(|| no_layout(ty))
}

fn read(machine: &mut Machine<'_>, op: Op<'_>, address: Pointer, ty: Type) -> Result<Datum, Trap> {
    Heap::release_locals(machine);
    let read =
        |heap: &mut Heap, layouts: &mut Layouts| heap.block(address)?.memory.read(address.offset(), ty, layouts, 0);
    with_heap(machine, op, |heap, layouts| Some(read(heap, layouts))).unwrap_or_else(|| Err(no_layout(ty)))
}

fn write(machine: &mut Machine<'_>, op: Op<'_>, address: Pointer, ty: Type, value: &Datum) -> Result<(), Trap> {
    Heap::release_locals(machine);
    let write = |heap: &mut Heap, layouts: &mut Layouts| {
        heap.block(address)?.memory.write(address.offset(), ty, value, layouts, 0)
    };
    with_heap(machine, op, |heap, layouts| Some(write(heap, layouts))).unwrap_or_else(|| Err(no_layout(ty)))
}

fn allocate_local<'a>(machine: &mut Machine<'a>, size: u64) -> Outcome<'a> {
    Heap::release_locals(machine);
    let call = machine.activation();
    machine.state::<Heap>().allocate(size, Kind::Local(call)).map(Step::result)
}

/// How far the slot at `position` lies from the start of its frame.
fn slot_offset(machine: &mut Machine<'_>, op: Op<'_>, position: i64) -> i64 {
    (FRAME_HEADER_WORDS + position) * with_layouts(machine, op, word_size).unwrap_or(8)
}

fn slot<'a>(machine: &mut Machine<'a>, op: Op<'a>, frame: Value<'a>, position: i64) -> Result<Pointer, Trap> {
    let offset = slot_offset(machine, op, position);
    Ok(pointer(machine, frame)?.plus(offset))
}

fn safepoint<'a>(machine: &mut Machine<'a>, op: Op<'a>) -> Result<(), Trap> {
    op.operands().try_for_each(|operand| valid(machine, operand).map(drop))?;
    let stated = || Collector::of(op.ancestors().find(|outer| outer.is::<CallableOp>())?);
    match machine.state::<Heap>().forced.or_else(stated) {
        Some(collector) => Heap::collect(machine, collector, op.location()),
        None => Ok(()),
    }
}

/// What the atomic update `op` writes in the place of `old`.
fn updated(op: ops::AtomicRmw<'_>, old: &Datum, given: Datum) -> Result<Datum, Trap> {
    let operation = op.operation().as_str().unwrap_or_default();
    let result = match (operation, old.as_integer().zip(given.as_integer())) {
        ("xchg", _) => return Ok(given),
        ("add", Some((old, given))) => old.wrapping_add(given),
        ("sub", Some((old, given))) => old.wrapping_sub(given),
        ("and", Some((old, given))) => old & given,
        ("or", Some((old, given))) => old | given,
        ("xor", Some((old, given))) => old ^ given,
        _ => return Err(Trap::unsupported(format_args!("cannot apply {operation:?} to {old} and {given}"))),
    };
    Ok(result.into())
}
