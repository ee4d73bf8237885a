//! The name of an op, which carries its definition.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::{fmt, iter};

use rustc_hash::FxHashMap;

use super::{Arity, ImplementedBy, Interface, OpDescription, short_type_name};
use crate::definitions::traits;
use crate::diagnostics::Verdict;
use crate::ir::{Op, OpTrait};
use crate::support::Identifier;
use crate::values::Attribute;

pub(crate) struct InterfaceEntry {
    id: TypeId,
    table: Box<dyn Any + Send + Sync>,
    pub(crate) name: String,
    pub(crate) verify: Option<fn(Op<'_>) -> Verdict>,
    pub(crate) verify_regions: fn(Op<'_>) -> Verdict,
    /// The dialect that attached it, if the op's description does not have it.
    attached_by: Option<&'static str>,
}

impl InterfaceEntry {
    pub(crate) fn new<I: ImplementedBy<O> + ?Sized, O>() -> Self {
        Self::with_table::<I>(I::table())
    }

    /// Compiled once for each interface, and not for each op that has it.
    #[inline(never)]
    fn with_table<I: Interface + ?Sized>(table: I::Table) -> Self {
        let (id, table, name) = (TypeId::of::<I>(), Box::new(table), short_type_name::<I>());
        Self {
            id,
            table,
            name,
            verify: I::HAS_RULE.then_some(I::verify),
            verify_regions: I::verify_regions,
            attached_by: None,
        }
    }

    pub(super) fn is_same_interface(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// The interfaces that other crates attach, as an append-only linked list. It grows behind a shared reference, and is
/// read without a lock.
#[derive(Default)]
struct Attached(OnceLock<Box<AttachedNode>>);

struct AttachedNode {
    entry: InterfaceEntry,
    rest: Attached,
}

/// The description of an op, with what is derived from it for fast access. It lives as long as the process.
pub(crate) struct OpInfo {
    pub(crate) description: OpDescription,
    /// The slot of `operandSegmentSizes`.
    pub(crate) operand_sizes: Option<usize>,
    /// The slot of `resultSegmentSizes`.
    pub(crate) result_sizes: Option<usize>,
    /// The name as a string literal.
    pub(crate) quoted: String,
    /// The namespace and the rest, if the rest alone can stand for the name.
    pub(crate) short: Option<(&'static str, &'static str)>,
    /// Whether each field of operands or results is one value, and there are no successors or regions.
    pub(crate) is_plain: bool,
    /// The slots of the properties that must be set.
    pub(crate) required_slots: Vec<usize>,
    namespace: &'static str,
    registered: bool,
    /// The [`core_bit`] of each of its traits.
    core_traits: u32,
    /// The slot of each property, which is its position among the declared properties.
    slots: FxHashMap<&'static str, usize>,
    /// The [`name_bit`] of each property. Most searches for a name that is no property end here.
    property_names: u64,
    /// All slots, sorted by the names of their properties, which is the order of printing.
    slots_by_name: Vec<usize>,
    attached: Attached,
}

/// The name of a kind of op, with its definition if it is registered. It compares by address.
#[derive(Clone, Copy)]
pub struct OpName(pub(crate) &'static OpInfo);

/// The bit of a trait that the core asks about for every op; 0 for any other. It folds to a constant.
#[inline(always)]
fn core_bit(id: TypeId) -> u32 {
    macro_rules! bits {
        ($($name:ident = $bit:literal),*) => { $(u32::from(id == TypeId::of::<traits::$name>()) << $bit)|* };
    }
    bits!(
        Terminator = 0,
        IsolatedFromAbove = 1,
        GraphRegions = 2,
        NoTerminator = 3,
        SymbolTable = 4,
        Pure = 5,
        NoEffects = 6,
        RecursiveEffects = 7,
        ConstantLike = 8,
        Commutative = 9
    )
}

/// One of 64 bits, which depends on little of `name`. It folds to a constant if that is one.
#[inline]
fn name_bit(name: &str) -> u64 {
    let first = name.bytes().next().unwrap_or(0);
    1 << ((name.len() + 7 * usize::from(first)) % 64)
}

impl OpName {
    pub(super) fn define(description: OpDescription, registered: bool) -> Self {
        let slot_of = |name: &str| description.properties.iter().rposition(|property| property.name.as_str() == name);
        let operand_sizes =
            slot_of("operandSegmentSizes").filter(|_| description.operand_sizing.is_recorded(&description.operands));
        let result_sizes =
            slot_of("resultSegmentSizes").filter(|_| description.result_sizing.is_recorded(&description.results));
        let mut slots_by_name: Vec<usize> = (0..description.properties.len()).collect();
        slots_by_name.sort_by_key(|&slot| description.properties[slot].name);
        let (name, slots) = (description.name.as_str(), description.properties.iter().enumerate());
        Self(Box::leak(Box::new(OpInfo {
            operand_sizes,
            result_sizes,
            quoted: crate::Printer::render(|p| _ = p.string(name)),
            short: name.split_once('.').filter(|(_, rest)| !rest.contains('.')),
            is_plain: description.operands.iter().chain(&description.results).all(|field| field.arity == Arity::One)
                && operand_sizes.or(result_sizes).is_none()
                && description.successors.is_empty()
                && description.regions.is_empty(),
            required_slots: slots.clone().filter(|(_, property)| property.required).map(|(slot, _)| slot).collect(),
            // Interned, so that those of one dialect mostly compare by address.
            namespace: Identifier::new(description.name.namespace().unwrap_or_default()).as_str(),
            property_names: slots.clone().fold(0, |bits, (_, property)| bits | name_bit(property.name.as_str())),
            slots: slots.map(|(slot, property)| (property.name.as_str(), slot)).collect(),
            registered,
            core_traits: description
                .traits
                .iter()
                .filter_map(|it| it.rust_type)
                .fold(0, |bits, id| bits | core_bit(id)),
            slots_by_name,
            attached: Attached::default(),
            description,
        })))
    }

    /// The name of an op that has no definition. [`Context::op_name`](crate::Context::op_name) finds those that do.
    pub fn unregistered(name: impl Into<Identifier>) -> Self {
        static NAMES: LazyLock<Mutex<FxHashMap<Identifier, OpName>>> = LazyLock::new(Mutex::default);
        let name = name.into();
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        *names.entry(name).or_insert_with(|| Self::define(OpDescription::new(name.as_str()), false))
    }

    /// The name of the ops that stand for text which could not be read.
    pub(crate) fn unread() -> Self {
        static UNREAD: LazyLock<OpName> = LazyLock::new(|| {
            let mut description = OpDescription::new("<unread>");
            // The result of a pure op without operands passes most rules on where a value may come from.
            description.with_trait::<traits::Pure>();
            OpName::define(description, false)
        });
        *UNREAD
    }

    /// Whether ops of this kind stand for text that had an error, in [partial](crate::Ir::is_partial) IR. Such an op has
    /// the regions that could be read of that text, and the name of the symbol that it seems to define.
    pub fn is_unread(self) -> bool {
        !self.is_registered() && self == Self::unread()
    }

    /// The whole name: `arith.addi`.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.identifier().as_str()
    }

    /// The whole name, interned.
    #[inline]
    pub fn identifier(self) -> Identifier {
        self.0.description.name
    }

    /// The part before the first dot; empty if there is no dot.
    #[inline]
    pub fn dialect(self) -> &'static str {
        self.0.namespace
    }

    /// Whether it has a definition.
    #[inline]
    pub fn is_registered(self) -> bool {
        self.0.registered
    }

    /// Whether ops of this kind are known to have the trait.
    #[inline]
    pub fn has_trait<T: OpTrait>(self) -> bool {
        match core_bit(TypeId::of::<T>()) {
            0 => self.0.description.traits.iter().any(|it| it.rust_type == Some(TypeId::of::<T>())),
            bit => self.0.core_traits & bit != 0,
        }
    }

    /// The methods of the interface `I` for this kind of op.
    #[inline]
    pub fn interface<I: Interface + ?Sized>(self) -> Option<&'static I::Table> {
        self.interfaces().find(|entry| entry.id == TypeId::of::<I>())?.table.downcast_ref()
    }

    #[inline]
    pub(crate) fn interfaces(self) -> impl Iterator<Item = &'static InterfaceEntry> {
        let attached = iter::successors(self.0.attached.0.get(), |node| node.rest.0.get());
        self.0.description.interfaces.iter().chain(attached.map(|node| &node.entry))
    }

    /// Whether the op has the interface of `entry` from anywhere but `dialect`, which attaches it again for each
    /// context.
    pub(super) fn has_from_another(self, entry: &InterfaceEntry, dialect: &str) -> bool {
        self.interfaces().any(|known| known.is_same_interface(entry) && known.attached_by != Some(dialect))
    }

    /// Adds an interface for `dialect`, unless the op has it.
    pub(super) fn attach(self, entry: InterfaceEntry, dialect: &'static str) {
        let id = entry.id;
        let mut entry = Some(InterfaceEntry { attached_by: Some(dialect), ..entry });
        let mut list = &self.0.attached;
        // Another thread may take the end of the list first.
        while !self.interfaces().any(|known| known.id == id) {
            let new_node =
                || Box::new(AttachedNode { entry: entry.take().expect("added once"), rest: Attached::default() });
            list = &list.0.get_or_init(new_node).rest;
        }
    }

    /// The value of type `T` that was [kept](OpDescription::with_data) with the definition.
    #[inline]
    pub fn data<T: 'static>(self) -> Option<&'static T> {
        self.0.description.data.iter().find_map(|data| data.downcast_ref())
    }

    /// The slot of the declared property called `name`.
    #[inline]
    pub fn property_slot(self, name: &str) -> Option<usize> {
        if self.0.property_names & name_bit(name) == 0 {
            return None;
        }
        self.0.slots.get(name).copied()
    }

    /// The number of slots. An unregistered op has one, which holds all that stood in its `<...>`.
    #[inline]
    pub(crate) fn property_slots(self) -> usize {
        if self.0.registered { self.0.description.properties.len() } else { 1 }
    }

    pub(crate) fn properties_by_name(self) -> impl Iterator<Item = (Identifier, usize)> + Clone {
        self.0.slots_by_name.iter().map(move |&slot| (self.0.description.properties[slot].name, slot))
    }

    #[inline]
    pub(crate) fn default_at(self, slot: usize) -> Option<&'static Attribute> {
        self.0.description.properties.get(slot)?.default.as_ref()
    }

    /// What to store for `value`, so that a default costs nothing and equal ops are stored alike.
    #[inline]
    #[track_caller]
    pub(crate) fn unless_default(self, slot: usize, value: Option<Attribute>) -> Option<Attribute> {
        assert!(slot < self.property_slots(), "'{self}' has no property slot {slot}");
        value.filter(|value| Some(value) != self.default_at(slot))
    }
}

impl PartialEq for OpName {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for OpName {}

impl PartialEq<&str> for OpName {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for OpName {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for OpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for OpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
