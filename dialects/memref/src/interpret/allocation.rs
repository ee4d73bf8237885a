//! Running the ops that make and free buffers.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::{Op, OpId, ShortList, Type, Values, separated};
use isogloss_passes::interpreter::{Activation, Exit, Interpret, Machine, Outcome, State, Step, Trap, TrapKind};
use isogloss_shaped::{Strides, sizes_of};
use rustc_hash::FxHashMap;

use super::buffer::{Buffer, ScopeEnd, Storage};
use super::memref::{LENGTH_LIMIT, element_count, row_major, too_long};
use super::{MemRef, actual_sizes, fill_in, index_values};
use crate::ops::{Alloc, Alloca, AllocaScope, AllocaScopeReturn, Dealloc, GetGlobal, Global, Realloc};
use crate::types::layout_of;

/// What the dialect keeps in a machine.
#[derive(Default)]
pub(super) struct Memory {
    /// The buffer of each global that has been asked for.
    globals: FxHashMap<OpId, MemRef>,
    /// The `memref.alloca_scope` ops that are running, outermost first, each with the call that it is in.
    scopes: Vec<(Activation, ScopeEnd)>,
    /// How many buffers have been given an address.
    pub(super) addresses: i64,
}

impl State for Memory {}

/// The offset and the strides of a new buffer of type `ty`.
fn new_layout<'a>(
    machine: &Machine<'a>,
    ty: Type,
    sizes: &[i64],
    mut symbols: Values<'a>,
) -> Result<(i64, ShortList<i64>), Trap> {
    // No view can be taken of a memref without strides, so a program cannot tell how its elements are laid out.
    let (Some(layout), Some(stated)) = (layout_of(ty), Strides::of(ty)) else { return Ok((0, row_major(sizes))) };
    let Some(map) = layout.get::<AffineMap>() else {
        let offset = fill_in(machine, &[stated.offset], &mut symbols)?[0];
        return Ok((offset, fill_in(machine, &stated.strides, &mut symbols)?));
    };
    // The map is linear, so a stride is the change that one step from the origin makes.
    let symbols = index_values(machine, symbols)?;
    let address = |step: Option<usize>| {
        let indices: Vec<i64> = (0..sizes.len()).map(|position| i64::from(Some(position) == step)).collect();
        map.result(0).evaluate(&indices, &symbols).map_err(|_| Trap::undefined("has a layout that overflows"))
    };
    let offset = address(None)?;
    let strides = (0..sizes.len()).map(|position| Ok(address(Some(position))?.wrapping_sub(offset)));
    Ok((offset, strides.collect::<Result<_, Trap>>()?))
}

/// How many elements a buffer needs to hold each position of this layout that is not negative.
fn span(offset: i64, sizes: &[i64], strides: &[i64]) -> Option<i64> {
    if element_count(sizes).filter(|&count| count <= LENGTH_LIMIT)? == 0 {
        return Some(0);
    }
    let mut last = offset;
    for (&size, &stride) in sizes.iter().zip(strides) {
        last = last.checked_add((size - 1).checked_mul(stride.max(0))?)?;
    }
    Some(last.checked_add(1)?.max(0))
}

/// The buffer that is the result of `op`.
fn allocate<'a>(
    op: Op<'a>,
    machine: &Machine<'a>,
    dynamic_sizes: Values<'a>,
    symbols: Values<'a>,
    storage: Storage,
) -> Result<MemRef, Trap> {
    let ty = op.result(0).ty();
    let sizes = actual_sizes(machine, ty, dynamic_sizes)?;
    if sizes.iter().any(|&size| size < 0) {
        return Err(Trap::undefined(format_args!("allocates the negative sizes [{}]", separated(&sizes, ", "))));
    }
    let (offset, strides) = new_layout(machine, ty, &sizes, symbols)?;
    let length = span(offset, &sizes, &strides).filter(|&length| length <= LENGTH_LIMIT).ok_or_else(too_long)?;
    let buffer = Buffer::new(length.cast_unsigned(), storage, op.location().clone());
    Ok(MemRef { offset, strides, ..MemRef::whole(buffer, ty.element_or_self(), &sizes) })
}

impl<'a> Interpret<'a> for Alloc<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        allocate(**self, machine, self.dynamic_sizes(), self.symbols(), Storage::Heap).map(Step::result)
    }
}

impl<'a> Interpret<'a> for Alloca<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let call = machine.activation();
        let innermost = machine.state::<Memory>().scopes.last();
        let scope = innermost.filter(|(owner, _)| *owner == call).map(|(_, scope)| scope.clone());
        allocate(**self, machine, self.dynamic_sizes(), self.symbols(), Storage::Stack { call, scope })
            .map(Step::result)
    }
}

impl<'a> Interpret<'a> for AllocaScope<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let call = machine.activation();
        machine.state::<Memory>().scopes.push((call, ScopeEnd::default()));
        Ok(Step::enter(self.body(), []))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let call = machine.activation();
        // A call that the host made from inside the scope, and that trapped, may have left scopes of its own.
        while let Some((owner, scope)) = machine.state::<Memory>().scopes.pop() {
            scope.reach();
            if owner == call {
                break;
            }
        }
        Ok(Step::results(exit.into_values()))
    }
}

impl<'a> Interpret<'a> for AllocaScopeReturn<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.all(self.values()).map(Step::leave)
    }
}

impl<'a> Interpret<'a> for Dealloc<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        MemRef::of(machine, self.memref())?.buffer.free(self.location())?;
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for Realloc<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let old = MemRef::of(machine, self.source())?;
        let (size, no_symbols) = (self.operands().slice(1..), self.operands().slice(..0));
        let new = allocate(**self, machine, size, no_symbols, Storage::Heap)?;
        let kept = [old.sizes[0].min(new.sizes[0])];
        old.with_layout(old.offset, &kept, &old.strides).copy_to(machine, &new.with_layout(0, &kept, &[1]))?;
        old.buffer.free(self.location())?;
        Ok(Step::result(new))
    }
}

impl<'a> Interpret<'a> for GetGlobal<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let missing = || Trap::new(TrapKind::Mismatch, format_args!("refers to {}, which is no global", self.global()));
        let global = machine.symbol(*self, self.global()).and_then(Op::cast::<Global>).ok_or_else(missing)?;
        let globals = &mut machine.state::<Memory>().globals;
        if let Some(known) = globals.get(&global.id()) {
            return Ok(Step::result(known.clone()));
        }
        let memref = buffer_of(global).map_err(|trap| trap.with_note(global.location().clone(), "the global"))?;
        globals.insert(global.id(), memref.clone());
        Ok(Step::result(memref))
    }
}

fn buffer_of(global: Global<'_>) -> Result<MemRef, Trap> {
    let (ty, element) = (global.ty(), global.ty().element_or_self());
    let initial = match global.initial_value() {
        None => return Err(Trap::unsupported("refers to a global that is defined elsewhere")),
        Some(value) if value.is_unit() => None,
        Some(_) => {
            let numbers = global.dense_value().filter(|_| element.bit_width().is_some());
            Some(numbers.ok_or_else(|| Trap::unsupported("refers to a global whose initial value cannot be read"))?)
        }
    };
    if !global.is_row_major() {
        return Err(Trap::unsupported("refers to a global that is not in row-major order"));
    }
    let sizes: ShortList<i64> = sizes_of(ty).iter().flatten().copied().collect();
    let length = element_count(&sizes).filter(|&length| length <= LENGTH_LIMIT).ok_or_else(too_long)?;
    let storage = Storage::Global { initial, is_constant: global.is_constant() };
    Ok(MemRef::whole(Buffer::new(length.cast_unsigned(), storage, global.location().clone()), element, &sizes))
}
