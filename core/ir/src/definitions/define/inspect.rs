//! Looking at the description of an op, as a reference page or an editor does.

use crate::ir::Region;
use crate::ir::traits::GraphRegions;
use isogloss_syntax::op::Kind;

use super::description::{FieldId, OpDescription};
use super::{Arity, AttributeSet, NativeEncoding, RegionShape, Trait, TypeSet};
use crate::definitions::OpName;
use crate::values::Attribute;

/// One field of an op.
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo<'a> {
    description: &'a OpDescription,
    id: FieldId,
}

/// What a field of an op is, with its constraint.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum FieldKind<'a> {
    /// Operands of these types.
    Operand(TypeSet),
    /// Results of these types.
    Result(TypeSet),
    /// A property.
    #[non_exhaustive]
    Property {
        /// What it may hold.
        values: AttributeSet,
        /// What it holds unless it is set.
        default: Option<&'a Attribute>,
    },
    /// Blocks to go to.
    Successor,
    /// Regions of this shape.
    Region(RegionShape),
}

impl<'a> FieldInfo<'a> {
    /// Its name in text and messages.
    pub fn name(&self) -> &'static str {
        self.description.name_of(self.id)
    }

    /// What it is.
    pub fn kind(&self) -> FieldKind<'a> {
        let (description, index) = (self.description, self.id.index);
        match self.id.kind {
            Kind::Operand => FieldKind::Operand(description.operands[index].rule),
            Kind::Output => FieldKind::Result(description.results[index].rule),
            Kind::Successor => FieldKind::Successor,
            Kind::Region => FieldKind::Region(description.regions[index].rule),
            Kind::Property | Kind::Flag => {
                let property = &description.properties[index];
                FieldKind::Property { values: property.values, default: property.default.as_ref() }
            }
        }
    }

    /// How many there are. A property is [optional](Arity::Optional) if an op may have no value for it.
    pub fn arity(&self) -> Arity {
        if self.id.kind == Kind::Flag { Arity::Optional } else { self.description.arity_of(self.id) }
    }

    /// Its position among the fields of its kind: the number of its group, or the slot of a property.
    pub fn index(&self) -> usize {
        self.id.index
    }

    /// How MLIR keeps it, if it is a property that is no attribute there.
    pub fn native_encoding(&self) -> Option<&'a NativeEncoding> {
        self.description
            .native_properties
            .iter()
            .find(|(name, _)| name.as_str() == self.name())
            .map(|(_, encoding)| encoding)
    }

    /// What its documentation says; empty if nothing.
    pub fn documentation(&self) -> &'a str {
        let found = self.description.field_docs.iter().find(|(field, _)| field.as_str() == self.name());
        found.map_or("", |(_, doc)| doc)
    }
}

impl OpDescription {
    /// The fields, in the order in which they were added.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldInfo<'_>> + Clone {
        self.fields.iter().map(|&id| FieldInfo { description: self, id })
    }

    /// The traits.
    pub fn traits(&self) -> impl ExactSizeIterator<Item = &Trait> + Clone {
        self.traits.iter()
    }

    /// The names of the interfaces that it declares, without those that dialects attach.
    pub fn interface_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.interfaces.iter().map(|interface| interface.name.as_str())
    }

    /// Whether MLIR keeps its properties [among its attributes](Self::properties_as_attributes).
    pub fn has_properties_as_attributes(&self) -> bool {
        self.has_properties_as_attributes
    }

    /// Its Markdown.
    pub fn documentation(&self) -> &str {
        &self.doc
    }

    /// The dialect whose prefix the ops in its regions may leave out; empty if there is none.
    pub fn default_dialect_name(&self) -> &'static str {
        self.default_dialect
    }

    /// Its syntax string; empty if it has none.
    pub fn syntax_text(&self) -> &str {
        &self.syntax
    }
}

impl OpName {
    /// All that defines this kind of op. That of an unregistered one is empty.
    ///
    /// ```
    /// use isogloss_ir::OpDef;
    /// use isogloss_ir::builtin::Module;
    ///
    /// let description = Module::op_name().description();
    /// assert!(description.fields().any(|field| field.name() == "sym_name"));
    /// assert!(description.traits().any(|it| it.name() == "SymbolTable"));
    /// ```
    pub fn description(self) -> &'static OpDescription {
        &self.0.description
    }
}

impl Region<'_> {
    /// Whether its op lets it have more than one block, as one that is not registered may.
    pub fn allows_several_blocks(self) -> bool {
        let (op, position) = (self.parent(), self.position());
        let description = &op.name().0.description;
        let field = description.regions.get(position).or(description.regions.last());
        field.is_none_or(|field| field.rule == RegionShape::AnyBlocks)
            && description.implicit_terminator.is_none()
            && !op.has_trait::<GraphRegions>()
    }
}
