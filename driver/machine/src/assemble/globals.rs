//! Placing globals, aliases, and the lists of constructors and destructors.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Diagnostics, Op, SymbolRef};
use isogloss_llvm::attributes::{Linkage, Zero};
use isogloss_llvm::ops::{self, Alias, Global, evaluate_constant};
use isogloss_llvm::types::pointer;

use super::{Assembler, alignment_of, section_of};
use crate::code::Destination;
use crate::data::{Data, Evaluator, Field, is_blank, signed};
use crate::image::{Definition, Position, RelocationKind, RelocationTarget, SectionKind};
use crate::shape::Shapes;
use crate::symbols::is_defined;
use crate::unsupported::{Fallible, Unsupported, refuse};

/// The most bytes of globals that have a value. Code reaches them by offsets of 32 bits.
const MOST_DATA: u64 = 1 << 31;
/// The most bytes of all globals, with those that start as zeros.
const MOST_ROOM: u64 = 1 << 44;
/// The most aliases that may lead to each other in a row.
const LONGEST_ALIAS_CHAIN: usize = 256;
/// The priority of a constructor that asks for none.
const DEFAULT_PRIORITY: i64 = 65535;

/// A global that is in place, with the fields that have yet to get their relocations.
struct Placed<'a> {
    global: Global<'a>,
    start: Position,
    fields: Vec<Field<'a>>,
}

/// The bytes that the globals so far take.
#[derive(Default)]
struct Totals {
    data: u64,
    room: u64,
}

/// The kind and the usual name of the section for a global.
fn classify(global: Global<'_>, data: &Data<'_>) -> (SectionKind, &'static str) {
    let named = section_of(*global);
    let is_named = |start: &str| named.is_some_and(|name| name.starts_with(start.as_bytes()));
    let may_be_zeroed = named.is_none() || is_named(".bss") || is_named(".tbss");
    let is_zeroed = may_be_zeroed && data.fields.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
    if is_named(".init_array") {
        (SectionKind::Constructors, ".init_array")
    } else if is_named(".fini_array") {
        (SectionKind::Destructors, ".fini_array")
    } else if global.is_thread_local() {
        if is_zeroed { (SectionKind::ThreadZeroed, ".tbss") } else { (SectionKind::ThreadData, ".tdata") }
    } else if global.is_constant() && !global.externally_initialized() {
        // A distance is known once the program is linked. An address must be written when it is loaded.
        let has_address = data.fields.iter().any(|field| field.value.base.is_none());
        if has_address { (SectionKind::Relocated, ".data.rel.ro") } else { (SectionKind::ReadOnly, ".rodata") }
    } else if is_zeroed {
        (SectionKind::Zeroed, ".bss")
    } else {
        (SectionKind::Data, ".data")
    }
}

impl<'a> Assembler<'_, 'a> {
    pub(super) fn add_globals(&mut self, errors: &mut Diagnostics) {
        let mut shapes = Shapes::new(&self.backend.data_layout);
        let (mut placed, mut totals) = (Vec::new(), Totals::default());
        for global in self.module.children().filter(|&op| is_defined(op)).filter_map(Op::cast::<Global>) {
            match self.add_global(global, &mut shapes, &mut totals) {
                Ok(new) => placed.extend(new),
                Err(why) => errors.push(why.at(*global)),
            }
        }
        // What follows needs the places of all symbols, and would only repeat an error about one that has none.
        if errors.has_errors() {
            return;
        }
        for op in self.module.children() {
            let outcome = if let Some(alias) = op.cast::<Alias>().filter(|_| is_defined(op)) {
                self.add_alias(alias, &mut shapes)
            } else if let Some(list) = op.cast::<ops::GlobalCtors>() {
                self.add_startup_functions(
                    SectionKind::Constructors,
                    [list.functions(), list.priorities(), list.data()],
                )
            } else if let Some(list) = op.cast::<ops::GlobalDtors>() {
                self.add_startup_functions(SectionKind::Destructors, [list.functions(), list.priorities(), list.data()])
            } else {
                continue;
            };
            errors.extend(outcome.err().map(|why| why.at(op)));
        }
        for Placed { global, start, fields } in placed {
            let outcome = fields.into_iter().try_for_each(|field| self.add_field(start, field));
            errors.extend(outcome.err().map(|why| why.at(*global)));
        }
    }

    fn add_global(
        &mut self,
        global: Global<'a>,
        shapes: &mut Shapes,
        totals: &mut Totals,
    ) -> Fallible<Option<Placed<'a>>> {
        // These only tell an optimiser what to keep, or hold annotations.
        let name = global.sym_name().as_bytes();
        if matches!(name, b"llvm.used" | b"llvm.compiler.used") || section_of(*global) == Some(b"llvm.metadata") {
            return Ok(None);
        }
        if global.linkage() == Linkage::Appending {
            refuse!("the linkage `appending` is not supported");
        }
        let value = match global.initial_value() {
            Some(value) => value,
            None if global.initializer().is_empty() => Attribute::new(Zero),
            None => refuse!("its region does not compute a constant"),
        };
        let layout = shapes.layout(global.global_type())?;
        // Even an empty object has an address of its own. But a program may read a section that it has named as one array.
        let size = if section_of(*global).is_some() { layout.stride() } else { layout.stride().max(1) };
        let alignment = alignment_of(*global)?.unwrap_or(layout.alignment().preferred());
        let takes_no_bytes = is_blank(&value) && !global.is_constant() && section_of(*global).is_none();
        totals.room = totals.room.saturating_add(size).saturating_add(alignment);
        totals.data = totals.data.saturating_add(if takes_no_bytes { 0 } else { size.saturating_add(alignment) });
        if totals.data > MOST_DATA || totals.room > MOST_ROOM {
            *totals = Totals::default();
            refuse!(
                "the globals are past the limit of {MOST_DATA} bytes, or of {MOST_ROOM} with the variables that are zero"
            );
        }

        let symbol = self.symbols.of(*global).id;
        if global.linkage() == Linkage::Common
            && self.backend.destination == Destination::File
            && !global.is_thread_local()
        {
            self.image.symbols[symbol].definition = Definition::Common { alignment };
            self.image.symbols[symbol].size = size;
            return Ok(None);
        }
        let data = Evaluator { symbols: &self.symbols, shapes }.data(global.global_type(), &value)?;
        let (kind, usual_name) = classify(global, &data);
        let section = self.section_for(*global, usual_name, kind)?;
        let start = self.define(symbol, section, &data.bytes, size, alignment);
        Ok(Some(Placed { global, start, fields: data.fields }))
    }

    /// Adds the relocation for a `field` of the global at `start`.
    fn add_field(&mut self, start: Position, field: Field<'a>) -> Fallible<()> {
        let inexpressible = || Unsupported::new("the linker cannot compute its value");
        let position = Position { offset: start.offset + field.offset, ..start };
        let symbol = field.value.symbol.filter(|symbol| !symbol.is_thread_local).ok_or_else(inexpressible)?;
        let mut addend = signed(field.value.number, field.width) as i64;
        let kind = match (field.value.base, field.width) {
            (None, 64) => RelocationKind::Absolute64,
            (Some(base), 32 | 64) => {
                // A relocation can subtract only the address of the field. A base in the same section is a known
                // distance from that.
                match self.image.symbols[base.id].definition {
                    Definition::At(base) if base.section == position.section => {
                        addend = addend.wrapping_add(position.offset as i64 - base.offset as i64);
                    }
                    _ => return Err(inexpressible()),
                }
                match (field.width, field.value.is_equivalent) {
                    (64, _) => RelocationKind::Relative64,
                    (_, true) => RelocationKind::Relative32ToCode,
                    (_, false) => RelocationKind::Relative32,
                }
            }
            _ => return Err(inexpressible()),
        };
        self.relocate(position, kind, RelocationTarget::Symbol(symbol.id), addend);
        Ok(())
    }

    fn add_alias(&mut self, alias: Alias<'a>, shapes: &mut Shapes) -> Fallible<()> {
        let (mut current, mut offset) = (alias, 0u64);
        for _ in 0..LONGEST_ALIAS_CHAIN {
            let Some(address) = current.aliasee().and_then(evaluate_constant) else { break };
            let sum = Evaluator { symbols: &self.symbols, shapes }.scalar(pointer(0), &address)?;
            let Some(aliasee) = sum.symbol.filter(|_| sum.base.is_none()) else { break };
            offset = offset.wrapping_add(sum.number as u64);
            if let Some(next) = aliasee.op.cast() {
                current = next;
                continue;
            }
            let target = &self.image.symbols[aliasee.id];
            let Definition::At(start) = target.definition else { break };
            if offset > target.size || aliasee.is_thread_local != alias.is_thread_local() {
                break;
            }
            let (kind, size) = (target.kind, target.size - offset);
            let symbol = &mut self.image.symbols[self.symbols.of(*alias).id];
            symbol.definition = Definition::At(Position { offset: start.offset + offset, ..start });
            symbol.kind = kind;
            symbol.size = size;
            return Ok(());
        }
        refuse!("it does not lead into a function or a global that the module defines")
    }

    /// The lists are the functions, their priorities, and the symbols that each is kept or dropped with.
    fn add_startup_functions(&mut self, kind: SectionKind, [functions, priorities, keys]: [&Array; 3]) -> Fallible<()> {
        let stem = if kind == SectionKind::Constructors { ".init_array" } else { ".fini_array" };
        for ((function, priority), key) in functions.iter().zip(priorities.iter()).zip(keys.iter()) {
            let key = key.get::<SymbolRef>().map(|key| self.symbols.find(key)).transpose()?;
            let Some(function) = function.get::<SymbolRef>().filter(|_| key.is_none_or(|key| is_defined(key.op)))
            else {
                continue;
            };
            // The linker sorts the sections by this number, and puts the one without any last.
            let name = match priority.as_i64().unwrap_or(DEFAULT_PRIORITY) {
                priority @ 0..DEFAULT_PRIORITY => format!("{stem}.{priority:05}"),
                _ => stem.to_owned(),
            };
            let comdat = key.map(|key| self.comdat(key.op)).transpose()?.flatten();
            let (section, function) = (self.section(name.as_bytes(), kind, comdat), self.symbols.find(function)?);
            self.add_address(section, function.id);
        }
        Ok(())
    }
}
