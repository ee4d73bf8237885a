//! The description of an op that is still to be made.

use smallvec::SmallVec;

use super::id::Stamp;
use super::properties::{self, PropertyList};
use super::store::Ends;
use crate::OpName;
use crate::ir::{BlockId, ValueId};
use crate::support::Identifier;
use crate::values::{Attribute, Dictionary, Location, Type};

/// The contents of a region of an [`OpState`]: empty by default, or what [`Parser::region`](crate::Parser::region)
/// read.
#[derive(Debug, Default)]
pub struct RegionDraft(pub(crate) Contents);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Contents {
    /// Blocks of the store that the op will be added to. They have no parent yet.
    Blocks(Ends),
    /// The store of an isolated body.
    Body(Stamp),
}

impl Default for Contents {
    fn default() -> Self {
        Self::Blocks(Ends::default())
    }
}

/// All the parts of an op, gathered to make it. A declared op's `build` function fills one in.
///
/// ```
/// use isogloss_ir::{Context, Ir, OpName, OpState, Type};
///
/// let mut ir = Ir::new(&Context::new());
/// let mut state = OpState::new(OpName::unregistered("t.answer"));
/// state.add_result(Type::i32()).set_attribute("value", 42);
/// let op = ir.builder_at_end().insert(state);
/// assert_eq!(ir.op(op).to_string(), r#"%0 = "t.answer"() {value = 42 : i32} : () -> i32"#);
/// ```
#[derive(Debug)]
pub struct OpState {
    pub(crate) name: OpName,
    pub(crate) location: Location,
    pub(crate) operands: SmallVec<[ValueId; 4]>,
    pub(crate) results: SmallVec<[Type; 2]>,
    pub(crate) successors: SmallVec<[BlockId; 2]>,
    pub(crate) regions: SmallVec<[RegionDraft; 2]>,
    pub(crate) properties: PropertyList,
    pub(crate) attributes: Dictionary,
}

impl OpState {
    /// An op called `name` with no parts. Unless it is given a location, it takes that of the builder.
    #[inline]
    pub fn new(name: OpName) -> Self {
        Self {
            name,
            location: Location::UNKNOWN,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            successors: SmallVec::new(),
            regions: SmallVec::new(),
            properties: SmallVec::new(),
            attributes: Dictionary::new(),
        }
    }

    /// The name.
    pub fn name(&self) -> OpName {
        self.name
    }

    /// The number of operands so far.
    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// The number of results so far.
    pub fn result_count(&self) -> usize {
        self.results.len()
    }

    /// Sets the location.
    pub fn set_location(&mut self, location: Location) -> &mut Self {
        self.location = location;
        self
    }

    /// Appends an operand.
    #[inline]
    pub fn add_operand(&mut self, value: ValueId) -> &mut Self {
        self.operands.push(value);
        self
    }

    /// Appends operands.
    #[inline]
    pub fn add_operands(&mut self, values: impl IntoIterator<Item = ValueId>) -> &mut Self {
        self.operands.extend(values);
        self
    }

    /// Appends a result.
    #[inline]
    pub fn add_result(&mut self, ty: Type) -> &mut Self {
        self.results.push(ty);
        self
    }

    /// Appends results.
    #[inline]
    pub fn add_results(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        for ty in types {
            self.results.push(ty);
        }
        self
    }

    /// Appends successors.
    pub fn add_successors(&mut self, blocks: impl IntoIterator<Item = BlockId>) -> &mut Self {
        self.successors.extend(blocks);
        self
    }

    /// Appends regions.
    pub fn add_regions(&mut self, regions: impl IntoIterator<Item = RegionDraft>) -> &mut Self {
        self.regions.extend(regions);
        self
    }

    /// Appends `count` regions with no blocks.
    pub fn add_empty_regions(&mut self, count: usize) -> &mut Self {
        self.add_regions(std::iter::repeat_with(RegionDraft::default).take(count))
    }

    /// Sets the property called `name` if the op declares one, and otherwise a discardable attribute.
    pub fn set_attribute(&mut self, name: impl Into<Identifier>, value: impl Into<Attribute>) -> &mut Self {
        let name = name.into();
        match self.name.property_slot(name.as_str()) {
            Some(slot) => return self.set_property_at(slot, Some(value.into())),
            None => self.attributes.insert(name, value),
        };
        self
    }

    /// Sets each of `attributes`, as [`set_attribute`](Self::set_attribute) does.
    pub fn set_attributes(&mut self, attributes: Dictionary) -> &mut Self {
        let name = self.name;
        let is_property = |key: Identifier| name.property_slot(key.as_str()).is_some();
        if self.attributes.is_empty() && !attributes.iter().any(|(key, _)| is_property(key)) {
            self.attributes = attributes;
        } else {
            for (key, value) in attributes.iter() {
                self.set_attribute(key, value.clone());
            }
        }
        self
    }

    /// Sets the property `name`.
    ///
    /// # Panics
    /// If the op does not declare it.
    #[track_caller]
    pub fn set_property(&mut self, name: &str, value: impl Into<Attribute>) -> &mut Self {
        let Some(slot) = self.name.property_slot(name) else { panic!("'{}' has no property `{name}`", self.name) };
        self.set_property_at(slot, Some(value.into()))
    }

    /// The property `name`, or its default.
    pub fn property(&self, name: &str) -> Option<&Attribute> {
        self.property_at(self.name.property_slot(name)?)
    }

    /// Sets or clears the property at `slot`, its position in the op's declaration. An op that is not registered has
    /// one slot, for all that stands between its angle brackets.
    ///
    /// # Panics
    /// If the op has no such slot.
    #[inline]
    pub fn set_property_at(&mut self, slot: usize, value: Option<Attribute>) -> &mut Self {
        properties::set(&mut self.properties, slot, self.name.unless_default(slot, value));
        self
    }

    /// The property at `slot`, or its default.
    #[inline]
    pub fn property_at(&self, slot: usize) -> Option<&Attribute> {
        properties::find(&self.properties, slot).or_else(|| self.name.default_at(slot))
    }
}
