//! The table that tells a personality routine where each call goes if it throws, and what is caught there.
//!
//! GCC set its format, the *language-specific data area*, and C++ and Rust both read it. After a header, it has four parts:
//!
//! 1. For each call, its landing pad and its first action.
//! 2. The actions, as linked lists. A positive one is the number of a type to catch, a negative one an offset in part 4,
//!    and zero is a cleanup.
//! 3. The types, in reverse order, so that type 1 is the last.
//! 4. The filters: lists of the numbers of the types that may pass, each ended by zero.

use gimli::constants::{DW_EH_PE_omit, DW_EH_PE_uleb128};
use gimli::leb128::write::Leb128;

use super::frames::INDIRECT;
use crate::code::CallSite;
use crate::image::SymbolId;

/// The size of an entry in the list of types.
const TYPE_SIZE: usize = 4;

/// Types are known by their numbers, which start at 1.
pub(crate) enum Clause {
    Catch(usize),
    Filter(Vec<usize>),
}

pub(crate) struct Pad {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) is_cleanup: bool,
}

/// What the landing pads of one function catch.
#[derive(Default)]
pub(crate) struct ExceptionInfo {
    pub(crate) personality: Option<SymbolId>,
    pub(crate) pads: Vec<Pad>,
    /// The symbols that describe types. `None` catches all.
    types: Vec<Option<SymbolId>>,
}

pub(crate) struct Table {
    pub(crate) bytes: Vec<u8>,
    pub(crate) type_entries: Vec<TypeEntry>,
}

/// A place in the table that must get the distance to a word with the address of `symbol`.
pub(crate) struct TypeEntry {
    pub(crate) offset: u64,
    pub(crate) symbol: SymbolId,
}

fn push_unsigned(bytes: &mut Vec<u8>, number: usize) {
    bytes.extend_from_slice(Leb128::unsigned(number as u64).bytes());
}

impl ExceptionInfo {
    /// The number of a type, which is also the selector that a landing pad gets for it.
    pub(crate) fn type_id(&mut self, symbol: Option<SymbolId>) -> usize {
        let position = self.types.iter().position(|&known| known == symbol).unwrap_or_else(|| {
            self.types.push(symbol);
            self.types.len() - 1
        });
        position + 1
    }

    /// The table for a function with these `calls`. It must list them all, or an exception from another ends the program.
    pub(crate) fn table(&self, calls: &[CallSite]) -> Table {
        let (mut actions, mut filters) = (Vec::new(), Vec::new());
        let first_actions: Vec<usize> =
            self.pads.iter().map(|pad| push_actions(pad, &mut actions, &mut filters)).collect();
        let mut sites = Vec::new();
        for call in calls {
            // The unwinder looks for the last byte of the call.
            push_unsigned(&mut sites, call.return_offset as usize - 1);
            push_unsigned(&mut sites, 1);
            push_unsigned(&mut sites, call.handler.as_ref().map_or(0, |handler| handler.offset as usize));
            push_unsigned(&mut sites, call.handler.as_ref().map_or(0, |handler| first_actions[handler.pad]));
        }
        let mut middle = vec![DW_EH_PE_uleb128.0];
        push_unsigned(&mut middle, sites.len());
        middle.extend(sites);
        middle.extend(actions);

        // Landing pads are counted from the start of the function. The number is the distance to the end of the types.
        let mut bytes = vec![DW_EH_PE_omit.0, INDIRECT.0];
        push_unsigned(&mut bytes, middle.len() + TYPE_SIZE * self.types.len());
        bytes.extend(middle);
        let mut type_entries = Vec::new();
        for &symbol in self.types.iter().rev() {
            type_entries.extend(symbol.map(|symbol| TypeEntry { offset: bytes.len() as u64, symbol }));
            bytes.extend([0; TYPE_SIZE]);
        }
        bytes.extend(filters);
        Table { bytes, type_entries }
    }
}

/// Adds the list of actions of `pad`. It returns the offset of the first plus one, or zero for a pad that only cleans up.
fn push_actions(pad: &Pad, actions: &mut Vec<u8>, filters: &mut Vec<u8>) -> usize {
    if pad.clauses.is_empty() {
        return 0;
    }
    let mut numbers = Vec::new();
    for clause in &pad.clauses {
        match clause {
            Clause::Catch(id) => numbers.push(*id as i64),
            Clause::Filter(allowed) => {
                numbers.push(-1 - filters.len() as i64);
                for &id in allowed {
                    push_unsigned(filters, id);
                }
                filters.push(0);
            }
        }
    }
    numbers.extend(pad.is_cleanup.then_some(0));
    let first = actions.len() + 1;
    for (position, &number) in numbers.iter().enumerate() {
        actions.extend_from_slice(Leb128::signed(number).bytes());
        // The distance from this byte to the next action, or zero after the last.
        actions.push(u8::from(position + 1 < numbers.len()));
    }
    first
}
