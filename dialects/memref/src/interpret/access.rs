//! Running the ops that read and write elements.

use isogloss_passes::interpreter::{Exit, Interpret, Machine, Outcome, Step, Trap};

use super::{MemRef, index_values};
use crate::ops::{
    self, AtomicRmw, AtomicYield, DmaStart, DmaWait, GenericAtomicRmw, IndexedMemRef, Load, Prefetch, Store,
};

impl<'a> Interpret<'a> for Load<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let indices = index_values(machine, self.indices())?;
        MemRef::of(machine, self.memref())?.read(machine, &indices).map(Step::result)
    }
}

impl<'a> Interpret<'a> for Store<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let indices = index_values(machine, self.indices())?;
        MemRef::of(machine, self.memref())?.write(machine, &indices, machine.get(self.value())?)?;
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for ops::Copy<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        MemRef::of(machine, self.source())?.copy_to(machine, MemRef::of(machine, self.target())?)?;
        Ok(Step::done())
    }
}

/// A prefetch may name any address.
impl<'a> Interpret<'a> for Prefetch<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for AtomicRmw<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (memref, indices) = (MemRef::of(machine, self.memref())?, index_values(machine, self.indices())?);
        let old = memref.read(machine, &indices)?;
        let (kind, ty) = (self.kind(), self.value().ty());
        let unsupported = || Trap::unsupported(format_args!("cannot apply `{}` to a '{ty}'", kind.keyword()));
        let new = kind.combine(&old, &machine.get(self.value())?).ok_or_else(unsupported)?;
        memref.write(machine, &indices, new)?;
        Ok(Step::result(old))
    }
}

impl<'a> Interpret<'a> for GenericAtomicRmw<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let old = MemRef::of(machine, self.memref())?.read(machine, &index_values(machine, self.indices())?)?;
        Ok(Step::enter(self.body(), [old.clone()]).with_memo(old))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let (old, indices) = (exit.memo().cloned(), index_values(machine, self.indices())?);
        MemRef::of(machine, self.memref())?.overwrite(machine, &indices, exit.into_values().next())?;
        Ok(Step::results(old))
    }
}

impl<'a> Interpret<'a> for AtomicYield<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::leave([machine.get(self.value())?]))
    }
}

/// The `count` elements that follow each other in memory from `first` on.
fn run_from<'a>(machine: &Machine<'a>, first: IndexedMemRef<'a>, count: i64, verb: &str) -> Result<MemRef, Trap> {
    MemRef::of(machine, first.memref)?.run_from(&index_values(machine, first.indices)?, count, verb)
}

/// The transfer is done at once.
impl<'a> Interpret<'a> for DmaStart<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let transfer = self.transfer();
        if !transfer.is_plain() {
            return Err(Trap::unsupported("runs only without a stride, and between memrefs of one element type"));
        }
        let count = machine.i64(transfer.count)?;
        let source = run_from(machine, transfer.source, count, "reads")?;
        source.copy_to(machine, &run_from(machine, transfer.target, count, "writes")?)?;
        Ok(Step::done())
    }
}

impl<'a> Interpret<'a> for DmaWait<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::done())
    }
}
