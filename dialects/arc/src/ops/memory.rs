//! Objects, stack slots and globals, and the words in them.

use isogloss_ir::constraints::{I1, Or, SignlessInteger};
use isogloss_ir::define::{FlatSymbol, SymbolName};
use isogloss_ir::interfaces::{CallableOp, Effect, EffectKind, MemoryEffects};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{Commutative, Mergeable, Pure, Symbol};
use isogloss_ir::{Dictionary, Op, Text, Value, Verdict, bail, ensure, op};
use isogloss_passes::interpreter::Interpret;

use crate::interfaces::{Access, NullTest, Origin, PointerUse, Role, WordAccess};
use crate::types::{AddressType, Object, ReferenceType, Word, reference};

/// The bytes of a word.
pub(crate) const WORD_SIZE: u64 = 8;
/// The bytes of an object that hold its metadata and its count. Its words come after them.
pub(crate) const HEADER_SIZE: u64 = 2 * WORD_SIZE;

fn check_size(op: Op<'_>, words: i32) -> Verdict {
    ensure!(op, words >= 0, "cannot have {words} words");
    Ok(())
}

/// A new native object with one reference, whose words are not yet written.
///
/// When its last reference goes, the destructor is called with it, and when that returns it is freed. It is for the
/// destructor to release what the words refer to.
///
/// ```mlir
/// %node = arc.alloc 2 destructor @destroy_node
/// ```
#[op(
    "arc.alloc",
    traits(Mergeable), interfaces(MemoryEffects, Interpret),
    syntax = "$words (`destructor` $destructor^)? attr-dict",
    verify = |alloc: Alloc<'_>| check_size(*alloc, alloc.words()),
    verify_symbols = verify_destructor
)]
pub struct Alloc {
    words: Property<i32>,
    /// A function that takes an `!arc.ref` and returns nothing.
    destructor: Option<Property<FlatSymbol>>,
    result: Output<ReferenceType>,
}

fn verify_destructor<'a>(alloc: Alloc<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(symbol) = alloc.destructor() else { return Ok(()) };
    let Some(found) = tables.require(*alloc, symbol)? else { return Ok(()) };
    // A function that was lowered before this op takes the pointer of its own dialect.
    let takes_it = |ty| ty == reference() || Some(ty) == crate::types::lowered_pointer();
    let fits = found.cast::<CallableOp>().is_some_and(|function| {
        let mut parameters = function.parameter_types();
        function.return_types().is_empty() && parameters.len() == 1 && parameters.all(takes_it)
    });
    ensure!(alloc, fits, "needs its destructor {symbol} to be a function that takes an '!arc.ref' and returns nothing");
    Ok(())
}

/// A new native object with one reference, as Swift's runtime makes it. The size is in bytes, with the header.
///
/// Its destructor is two words below `metadata`. It has no semantics in the interpreter.
#[op(
    "arc.alloc_object",
    interfaces(MemoryEffects),
    same_type(metadata, result),
    same_type(size, alignment_mask),
    syntax = "$metadata `,` $size `,` $alignment_mask attr-dict `:` type($metadata) `,` type($size)"
)]
pub struct AllocObject {
    metadata: Operand<Object>,
    size: Operand<SignlessInteger>,
    alignment_mask: Operand<SignlessInteger>,
    result: Output<Object>,
    lowering: Option<Property<Dictionary>>,
}

/// Words on the stack that are not yet written, and last until the function returns.
///
/// If the op runs again in the same call, it gives the same words.
#[op(
    "arc.slot",
    interfaces(MemoryEffects, Interpret),
    syntax = "$words attr-dict",
    verify = |slot: Slot<'_>| check_size(*slot, slot.words())
)]
pub struct Slot {
    words: Property<i32>,
    result: Output<AddressType>,
}

macro_rules! allocations {
    ($($name:ident)*) => {$(
        impl<'a> MemoryEffects<'a> for $name<'a> {
            fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
                visit(Effect::on(EffectKind::Allocate, self.result()));
            }
        }
    )*};
}
allocations!(Alloc AllocObject Slot);

/// Words that last as long as the program. At first each is zero or null.
#[op(
    "arc.global",
    traits(Symbol),
    syntax = "$sym_name $words attr-dict",
    verify = |global: Global<'_>| check_size(*global, global.words())
)]
pub struct Global {
    sym_name: Property<SymbolName>,
    words: Property<i32>,
    sym_visibility: Option<Property<Text>>,
}

/// The address of the first word of an `arc.global`.
#[op(
    "arc.address_of",
    traits(Mergeable, Pure),
    interfaces(Interpret),
    syntax = "$global attr-dict",
    verify_symbols = verify_global
)]
pub struct AddressOf {
    global: Property<FlatSymbol>,
    result: Output<AddressType>,
}

fn verify_global<'a>(address: AddressOf<'a>, tables: &SymbolTables<'a>) -> Verdict {
    match tables.require(*address, address.global())?.filter(|found| !found.is::<Global>()) {
        Some(found) => bail!(address, "refers to {}, which is a '{}' and no global", address.global(), found.name()),
        None => Ok(()),
    }
}

/// The address of a word of an object, or of the word that lies this many after an address.
#[op(
    "arc.field",
    traits(Mergeable, Pure),
    interfaces(Interpret, PointerUse),
    syntax = "$base `[` $index `]` attr-dict `:` type($base)",
    verify = verify_field
)]
pub struct Field {
    base: Operand<Or<ReferenceType, AddressType>>,
    index: Property<i32>,
    result: Output<AddressType>,
}

impl Field<'_> {
    /// How many bytes lie between its base and its result.
    pub(crate) fn offset(self) -> u64 {
        let header = if self.base().ty() == reference() { HEADER_SIZE } else { 0 };
        header + WORD_SIZE * u64::from(self.index().unsigned_abs())
    }
}

impl<'a> PointerUse<'a> for Field<'a> {
    fn origin(&self) -> Origin<'a> {
        Origin::At(self.base(), self.offset())
    }
}

fn verify_field(field: Field<'_>) -> Verdict {
    ensure!(field, field.index() >= 0, "cannot have the negative index {}", field.index());
    Ok(())
}

/// Reads a word, with the type that it was written with. It retains nothing.
#[op(
    "arc.load",
    traits(Mergeable),
    interfaces(MemoryEffects, Interpret, PointerUse),
    syntax = "$address attr-dict `:` type($result)"
)]
pub struct Load {
    address: Operand<AddressType>,
    result: Output<Word>,
}

impl<'a> MemoryEffects<'a> for Load<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Read, self.address()));
    }
}

impl<'a> PointerUse<'a> for Load<'a> {
    fn role(&self, _: usize) -> Role {
        Role::Inspected
    }
}

impl<'a> WordAccess<'a> for Load<'a> {
    fn access(&self) -> Option<Access<'a>> {
        Some(Access::Loads(self.address()))
    }
}

/// Writes a word. It retains and releases nothing.
#[op(
    "arc.store",
    traits(Mergeable),
    interfaces(MemoryEffects, Interpret, PointerUse),
    syntax = "$value `,` $address attr-dict `:` type($value)"
)]
pub struct Store {
    value: Operand<Word>,
    address: Operand<AddressType>,
}

impl<'a> MemoryEffects<'a> for Store<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Write, self.address()));
    }
}

impl<'a> PointerUse<'a> for Store<'a> {
    fn role(&self, operand: usize) -> Role {
        let is_address = operand == 1;
        if is_address { Role::Filled } else { Role::Escapes }
    }
}

impl<'a> WordAccess<'a> for Store<'a> {
    fn access(&self) -> Option<Access<'a>> {
        Some(Access::Stores { value: self.value(), address: self.address() })
    }
}

/// The reference to no object.
#[op("arc.null", traits(Mergeable, Pure), interfaces(Interpret, PointerUse), syntax = "attr-dict")]
pub struct Null {
    result: Output<ReferenceType>,
}

impl<'a> PointerUse<'a> for Null<'a> {
    fn origin(&self) -> Origin<'a> {
        Origin::Null
    }
}

/// Whether two references are to one object, or are both null.
#[op(
    "arc.same",
    traits(Mergeable, Pure, Commutative),
    interfaces(Interpret, PointerUse),
    syntax = "$lhs `,` $rhs attr-dict"
)]
pub struct Same {
    lhs: Operand<ReferenceType>,
    rhs: Operand<ReferenceType>,
    result: Output<I1>,
}

impl<'a> PointerUse<'a> for Same<'a> {
    fn role(&self, _: usize) -> Role {
        Role::Inspected
    }
}

impl<'a> NullTest<'a> for Same<'a> {
    fn tested(&self) -> Option<(Value<'a>, bool)> {
        if self.rhs().defined_by::<Null>().is_some() {
            Some((self.lhs(), true))
        } else if self.lhs().defined_by::<Null>().is_some() {
            Some((self.rhs(), true))
        } else {
            None
        }
    }
}
