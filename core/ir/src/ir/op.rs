//! Reading an operation.

use std::fmt;

use super::StoreView;
use super::properties::{self, StoredProperty};
use super::store::{Extra, NONE, OpData, optional};
use super::value::ValueSource;
use crate::diagnostics::Diagnostic;
use crate::ir::{Block, OpState, Region, Value, Values};
use crate::support::Identifier;
use crate::values::{Attribute, Dictionary, Location, Type};
use crate::{Context, OpName};

/// The most operands of an op that is not [wide](Op::is_wide).
pub(super) const NARROW_OPERANDS: u32 = 16;

/// A borrowed view of an operation of any kind. [`cast`](Self::cast) gives a typed view.
///
/// `Display` prints it with all that is nested in it.
///
/// ```
/// use isogloss_ir::{Context, Ir, Type};
///
/// let text = r#"%x = "t.make"() {size = 4} : () -> i32"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let make = ir.root().children().next().unwrap();
/// assert_eq!(make.name(), "t.make");
/// assert_eq!(make.attribute("size").unwrap().as_i64(), Some(4));
/// assert!(make.result_types().eq([Type::i32()]));
/// assert_eq!(make.parent(), Some(ir.root()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Op<'a> {
    pub(crate) store: StoreView<'a>,
    pub(crate) index: u32,
}

impl<'a> Op<'a> {
    #[inline]
    pub(crate) fn data(self) -> &'a OpData {
        self.store.data.op(self.index)
    }

    #[inline]
    pub(crate) fn extra(self) -> &'a Extra {
        self.store.data.extra(self.index)
    }

    /// What kind of op it is.
    #[inline]
    pub fn name(self) -> OpName {
        self.data().name
    }

    /// Where it came from.
    #[inline]
    pub fn location(self) -> &'a Location {
        &self.data().location
    }

    /// The dialects and settings of its IR.
    pub fn context(self) -> &'a Context {
        self.store.ir.context()
    }

    /// The values that it uses.
    #[inline]
    pub fn operands(self) -> Values<'a> {
        Values::new(self.store, ValueSource::Operands, self.data().operands.range())
    }

    /// The operand at `position`. Panics if there is none.
    #[inline]
    #[track_caller]
    pub fn operand(self, position: usize) -> Value<'a> {
        self.store.value(self.store.data.operands.get(self.data().operands.at(position, "operand")).target)
    }

    /// The values that it defines.
    #[inline]
    pub fn results(self) -> Values<'a> {
        Values::new(self.store, ValueSource::Results, self.data().results.range())
    }

    /// The result at `position`. Panics if there is none.
    #[inline]
    #[track_caller]
    pub fn result(self, position: usize) -> Value<'a> {
        self.store.value(self.data().results.at(position, "result"))
    }

    /// The types of its operands.
    #[inline]
    pub fn operand_types(self) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        let store = self.store.data;
        self.data().operands.of(&store.operands.0).iter().map(|slot| store.value(slot.target).ty)
    }

    /// The types of its results.
    #[inline]
    pub fn result_types(self) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        self.data().results.of(&self.store.data.values).iter().map(|value| value.ty)
    }

    /// Whether any of its results is used.
    #[inline]
    pub fn is_used(self) -> bool {
        self.results().any(Value::is_used)
    }

    /// The blocks that it can branch to.
    #[inline]
    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'a>> + DoubleEndedIterator + Clone {
        self.extra().successors.range().map(move |slot| self.store.block(self.store.data.successors.get(slot).target))
    }

    /// The successor at `position`. Panics if there is none.
    #[track_caller]
    pub fn successor(self, position: usize) -> Block<'a> {
        self.store.block(self.store.data.successors.get(self.extra().successors.at(position, "successor")).target)
    }

    /// The regions nested in it.
    #[inline]
    pub fn regions(self) -> impl ExactSizeIterator<Item = Region<'a>> + DoubleEndedIterator + Clone {
        self.extra().regions.range().map(move |index| Region { store: self.store, index })
    }

    /// The region at `position`. Panics if there is none.
    #[track_caller]
    pub fn region(self, position: usize) -> Region<'a> {
        Region { store: self.store, index: self.extra().regions.at(position, "region") }
    }

    /// Whether it has a region, even an empty one.
    #[inline]
    pub fn has_regions(self) -> bool {
        self.extra().regions.len > 0
    }

    /// The ops in the blocks of its regions, without those nested deeper.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Op<'a>> + Clone {
        self.regions().flat_map(Region::ops)
    }

    /// The property at `slot`, or its default. See [`OpState::set_property_at`].
    #[inline]
    pub fn property_at(self, slot: usize) -> Option<&'a Attribute> {
        properties::find(self.stored_properties(), slot).or_else(|| self.name().default_at(slot))
    }

    /// Whether the property at `slot` is present and differs from its default.
    #[inline]
    pub fn is_property_set(self, slot: usize) -> bool {
        properties::find(self.stored_properties(), slot).is_some()
    }

    #[inline]
    pub(crate) fn stored_properties(self) -> &'a [StoredProperty] {
        self.data().properties.of(&self.store.data.properties)
    }

    /// The declared properties that are present and differ from their defaults, in the order of their declaration.
    #[inline]
    pub fn explicit_properties(self) -> impl Iterator<Item = (Identifier, &'a Attribute)> + Clone {
        let declared = &self.name().0.description.properties;
        self.stored_properties()
            .iter()
            .filter_map(|entry| Some((declared.get(entry.slot as usize)?.name, &entry.value)))
    }

    /// The values of its stored properties and its discardable attributes.
    pub(crate) fn attribute_values(self) -> impl Iterator<Item = &'a Attribute> + Clone {
        let own = self.stored_properties().iter().map(|entry| &entry.value);
        own.chain(self.discardable_attributes().iter().map(|(_, value)| value))
    }

    /// The attributes that are part of its meaning, defaults included, in the order of their names.
    pub fn properties(self) -> impl Iterator<Item = (Identifier, &'a Attribute)> + Clone {
        let declared =
            self.name().properties_by_name().filter_map(move |(name, at)| Some((name, self.property_at(at)?)));
        declared.chain(self.unregistered_properties().into_iter().flat_map(Dictionary::iter))
    }

    /// The `<{...}>` of an unregistered op, which is kept whole as its only property.
    #[inline]
    fn unregistered_properties(self) -> Option<&'a Dictionary> {
        if self.name().is_registered() { None } else { self.property_at(0)?.get() }
    }

    /// The attributes that are not properties. A pass that does not know one may discard it.
    #[inline]
    pub fn discardable_attributes(self) -> &'a Dictionary {
        &self.extra().attributes
    }

    /// The property or discardable attribute called `name`.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'a Attribute> {
        if let Some(slot) = self.name().property_slot(name) {
            return self.property_at(slot);
        }
        let property = self.unregistered_properties().and_then(|properties| properties.get(name));
        property.or_else(|| self.discardable_attributes().get(name))
    }

    /// Whether `other` has the same name, properties and discardable attributes.
    pub fn has_same_attributes(self, other: Op<'_>) -> bool {
        self.name() == other.name()
            && self.stored_properties() == other.stored_properties()
            && self.discardable_attributes() == other.discardable_attributes()
    }

    /// Its name, location, properties and attributes: the start of a similar op, with no operands, results,
    /// successors or regions.
    pub fn header(self) -> OpState {
        let mut state = OpState::new(self.name());
        state.location = self.location().clone();
        state.properties = self.stored_properties().into();
        state.attributes = self.discardable_attributes().clone();
        state
    }

    /// The block that holds it, unless it is detached or the root.
    #[inline]
    pub fn block(self) -> Option<Block<'a>> {
        optional(self.data().links.parent).map(|block| self.store.block(block))
    }

    /// The region that holds its block.
    #[inline]
    pub fn parent_region(self) -> Option<Region<'a>> {
        self.block()?.region()
    }

    /// The op that holds it.
    #[inline]
    pub fn parent(self) -> Option<Op<'a>> {
        self.parent_region().map(Region::parent)
    }

    /// Its parent, that op's parent, and so on.
    pub fn ancestors(self) -> impl Iterator<Item = Op<'a>> + Clone {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// Whether `other` is this op or is nested in it.
    pub fn contains(self, other: Op<'a>) -> bool {
        other == self || (self.has_regions() && other.ancestors().any(|ancestor| ancestor == self))
    }

    /// The op after it in its block.
    #[inline]
    pub fn next(self) -> Option<Op<'a>> {
        optional(self.data().links.next).map(|op| self.store.op(op))
    }

    /// The op before it in its block.
    #[inline]
    pub fn previous(self) -> Option<Op<'a>> {
        optional(self.data().links.prev).map(|op| self.store.op(op))
    }

    /// Whether it comes before `other` in the same block. Takes constant time.
    #[inline]
    pub fn is_before(self, other: Op<'a>) -> bool {
        let (this, that) = (self.data(), other.data());
        let is_beside = this.links.parent == that.links.parent && std::ptr::eq(self.store.data, other.store.data);
        is_beside && this.links.parent != NONE && self.store.data.is_before(self.index, other.index)
    }

    /// Whether it has more than 16 operands, so that to look at all of them for each edit of one would be slow.
    #[inline]
    pub fn is_wide(self) -> bool {
        self.data().operands.len > NARROW_OPERANDS
    }

    /// Whether it has the name of a registered op, but was read as an unregistered one because it has a property that
    /// the definition lacks. A rule of another op that requires this kind of op accepts it without a check. An
    /// [unread](OpName::is_unread) op may be a variant of any op.
    pub fn is_unknown_variant(self) -> bool {
        let name = self.name();
        !name.is_registered() && (name.is_unread() || self.context().op_name(name.as_str()).is_some())
    }

    /// An error at its location that reads `'name' op message`.
    #[cold]
    #[inline(never)]
    pub fn error(self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(self.location().clone(), format_args!("'{}' op {message}", self.name()))
    }

    /// A warning at its location that reads `'name' op message`.
    pub fn warning(self, message: impl fmt::Display) -> Diagnostic {
        self.error(message).with_severity(crate::diagnostics::Severity::Warning)
    }
}
