//! What the ops do in the interpreter. An object has one count, whichever family an op names.

mod heap;

use heap::{Address, Heap, Place, Reference, Released};
use isogloss_ir::{BitInt, Float, Type, Value};
use isogloss_passes::interpreter::{Datum, Exit, Interpret, Machine, Outcome, Step, Trap};

use crate::ops::{
    AddressOf, Alloc, Field, FixLifetime, Global, IsUnique, Load, Null, Release, Retain, RetainAndReturnThree, Same,
    Slot, Store,
};
use crate::types::reference;

fn heap<'m>(machine: &'m mut Machine<'_>) -> &'m mut Heap {
    machine.state()
}

fn reference_in<'a>(machine: &Machine<'a>, value: Value<'a>) -> Result<Reference, Trap> {
    machine.object(value).copied()
}

/// The address in `value`, which must not be in the slot of a call that has returned.
fn usable_address<'a>(machine: &Machine<'a>, value: Value<'a>) -> Result<Address, Trap> {
    match *machine.object(value)? {
        Address { place: Place::Slot(call, _), .. } if !machine.is_active(call) => {
            Err(Trap::undefined("uses a stack slot after its function has returned"))
        }
        address => Ok(address),
    }
}

fn first_word<'a>(place: Place) -> Outcome<'a> {
    Ok(Step::result(Datum::object(Address { place, word: 0 })))
}

/// What a word of a global holds before it is written.
fn zero(ty: Type) -> Option<Datum> {
    match ty.float_format() {
        Some(format) => Some(Float::from_bits(format, 0).into()),
        None if ty == reference() => Some(Datum::object(Reference(None))),
        None => ty.bit_width().map(|width| BitInt::new(width, 0).into()),
    }
}

impl<'a> Interpret<'a> for Retain<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = reference_in(machine, self.object())?;
        heap(machine).retain(object, self.count())?;
        Ok(Step::results(self.returned().map(|_| Datum::object(object))))
    }
}

impl<'a> Interpret<'a> for RetainAndReturnThree<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = reference_in(machine, self.object())?;
        heap(machine).retain(object, 1)?;
        machine.all(self.operands().skip(1)).map(Step::results)
    }
}

impl<'a> Release<'a> {
    fn free(self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = reference_in(machine, self.object())?;
        heap(machine).free(object, self.location().clone());
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for Release<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = reference_in(machine, self.object())?;
        match heap(machine).release(object, self.count())? {
            Released::Nothing => Ok(Step::done()),
            Released::Destroy(Some(destructor)) => Ok(Step::call(destructor, [Datum::object(object)])),
            Released::Destroy(None) => self.free(machine),
        }
    }

    /// The destructor has returned.
    fn resume(&self, machine: &mut Machine<'a>, _: Exit<'a>) -> Outcome<'a> {
        self.free(machine)
    }
}

impl<'a> Interpret<'a> for IsUnique<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = reference_in(machine, self.object())?;
        if self.is_non_null() && object.0.is_none() {
            return Err(Trap::undefined("is `non_null`, but is given null"));
        }
        Ok(Step::result(heap(machine).count(object)? == 1))
    }
}

impl<'a> Interpret<'a> for FixLifetime<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let object = reference_in(machine, self.object())?;
        // This traps if the object has been freed.
        heap(machine).count(object)?;
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for Alloc<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let destructor = self.destructor().map(|symbol| machine.function(*self, symbol)).transpose()?;
        let object = heap(machine).allocate(self.words(), destructor, self.location().clone());
        Ok(Step::result(Datum::object(object)))
    }
}

impl<'a> Interpret<'a> for Slot<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        // The heap is not told when a call returns, so the slots of finished calls are dropped here.
        while heap(machine).last_frame().is_some_and(|call| !machine.is_active(call)) {
            heap(machine).drop_last_frame();
        }
        let call = machine.activation();
        heap(machine).open_slot(call, self.id(), self.words());
        first_word(Place::Slot(call, self.id()))
    }
}

impl<'a> Interpret<'a> for AddressOf<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let global = machine.symbol(*self, self.global()).and_then(|found| found.cast::<Global>());
        let global = global.ok_or_else(|| Trap::undefined("refers to no global"))?;
        heap(machine).open_global(global.id(), global.words());
        first_word(Place::Global(global.id()))
    }
}

impl<'a> Interpret<'a> for Field<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        // Any address can be computed. It is checked when it is used.
        let Address { place, word } = if self.base().ty() == reference() {
            Address { place: Place::Object(reference_in(machine, self.base())?), word: 0 }
        } else {
            *machine.object(self.base())?
        };
        Ok(Step::result(Datum::object(Address { place, word: word.saturating_add(self.index().into()) })))
    }
}

impl<'a> Interpret<'a> for Load<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let address = usable_address(machine, self.address())?;
        let ty = self.result().ty();
        let mut datum = heap(machine).read(address, ty)?;
        if datum.is_none() && matches!(address.place, Place::Global(_)) {
            datum = zero(ty);
        }
        datum.map(Step::result).ok_or_else(|| Trap::undefined(format_args!("reads {address} before it is written")))
    }
}

impl<'a> Interpret<'a> for Store<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let address = usable_address(machine, self.address())?;
        let datum = machine.get(self.value())?;
        heap(machine).write(address, self.value().ty(), datum)?;
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for Null<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(Datum::object(Reference(None))))
    }
}

impl<'a> Interpret<'a> for Same<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(reference_in(machine, self.lhs())? == reference_in(machine, self.rhs())?))
    }
}
