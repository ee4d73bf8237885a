//! How a custom directive gets at the fields of the op that is being read.

use isogloss_syntax::op::{Argument, Kind, Piece};

use super::collected::Collected;
use crate::definitions::define::custom_form::SyntaxField;
use crate::ir::{BlockId, OpState, RegionDraft};
use crate::text::ValueName;
use crate::values::{Attribute, Type};

/// The arguments of a custom [directive](crate::define::Directive) that is being read, by their positions in
/// `custom<Name>(..)`. It gets those in `ref(..)`, and sets the others; one that it does not set is absent.
///
/// Each method panics if the argument at that position is of another kind.
pub struct DirectiveArguments<'r, 's> {
    pub(super) arguments: &'r [Argument],
    pub(super) fields: &'r [SyntaxField],
    pub(super) state: &'r mut OpState,
    pub(super) collected: &'r mut Collected<'s>,
}

impl std::fmt::Debug for DirectiveArguments<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.arguments).finish()
    }
}

impl<'s> DirectiveArguments<'_, 's> {
    /// The position in `collected` of the argument at `position`, which must be a field of this `kind`, or `operands`.
    #[track_caller]
    fn field(&self, position: usize, kind: Kind) -> usize {
        let piece = self.arguments[position].piece;
        let fits = match piece {
            Piece::Field(at) => self.fields[at].kind.noun() == kind.noun(),
            _ => piece == Piece::Operands && kind == Kind::Operand,
        };
        assert!(fits, "argument #{position} of the directive is no {}", kind.noun());
        self.collected.position(piece)
    }

    /// The position in `collected` of the argument at `position`, which must be a `type(..)`.
    #[track_caller]
    fn typed(&self, position: usize) -> usize {
        assert!(self.is_type(position), "argument #{position} of the directive is no type");
        self.collected.position(self.arguments[position].piece)
    }

    /// The number of arguments.
    pub fn count(&self) -> usize {
        self.arguments.len()
    }

    /// Whether the argument at `position` is a `type(..)`.
    pub fn is_type(&self, position: usize) -> bool {
        matches!(self.arguments[position].piece, Piece::Types(_) | Piece::AllTypes(_))
    }

    /// The operands that have been read.
    #[track_caller]
    pub fn operands(&self, position: usize) -> &[ValueName<'s>] {
        self.collected.names(self.field(position, Kind::Operand))
    }

    /// The types that have been read.
    #[track_caller]
    pub fn types(&self, position: usize) -> &[Type] {
        self.collected.types(self.typed(position))
    }

    /// The lists of operands that have been read.
    #[track_caller]
    pub fn operand_lists(&self, position: usize) -> Vec<Vec<ValueName<'s>>> {
        self.collected.split(self.arguments[position].piece, self.operands(position))
    }

    /// The types of lists of operands that have been read.
    #[track_caller]
    pub fn type_lists(&self, position: usize) -> Vec<Vec<Type>> {
        self.collected.split(self.arguments[position].piece, self.types(position))
    }

    /// The successors that have been read.
    #[track_caller]
    pub fn successors(&self, position: usize) -> &[BlockId] {
        self.collected.spans[self.field(position, Kind::Successor)].items.of(&self.collected.blocks)
    }

    /// The property that has been read, or its default.
    #[track_caller]
    pub fn property(&self, position: usize) -> Option<&Attribute> {
        self.state.property_at(self.fields[self.field(position, Kind::Property)].index)
    }

    /// The op that is being read, for its attributes. Its other parts are added later.
    pub fn state(&mut self) -> &mut OpState {
        self.state
    }

    /// Sets operands.
    #[track_caller]
    pub fn set_operands(&mut self, position: usize, names: &[ValueName<'s>]) {
        self.collected.set_names(self.field(position, Kind::Operand), names);
    }

    /// Sets a field of lists of operands.
    #[track_caller]
    pub fn set_operand_lists(&mut self, position: usize, lists: &[Vec<ValueName<'s>>]) {
        let at = self.field(position, Kind::Operand);
        self.collected.set_names(at, &lists.concat());
        self.state.set_list_sizes(self.fields[at].index, lists.iter().map(Vec::len));
        self.set_lengths(position, lists);
    }

    /// Sets the types of a field of lists of operands.
    #[track_caller]
    pub fn set_type_lists(&mut self, position: usize, lists: &[Vec<Type>]) {
        self.set_types(position, &lists.concat());
        self.set_lengths(position, lists);
    }

    fn set_lengths<T>(&mut self, position: usize, lists: &[Vec<T>]) {
        let piece = self.arguments[position].piece;
        self.collected.lengths.retain(|(of, _)| *of != piece);
        self.collected.lengths.push((piece, lists.iter().map(Vec::len).collect()));
    }

    /// Sets types.
    #[track_caller]
    pub fn set_types(&mut self, position: usize, types: &[Type]) {
        self.collected.set_types(self.typed(position), types);
    }

    /// Sets successors.
    #[track_caller]
    pub fn set_successors(&mut self, position: usize, blocks: &[BlockId]) {
        self.collected.set_blocks(self.field(position, Kind::Successor), blocks);
    }

    /// Sets regions.
    #[track_caller]
    pub fn set_regions(&mut self, position: usize, regions: Vec<RegionDraft>) {
        let at = self.field(position, Kind::Region);
        self.collected.regions.extend(regions.into_iter().map(|region| (at, region)));
    }

    /// Sets or clears a property or flag.
    #[track_caller]
    pub fn set_property(&mut self, position: usize, value: Option<Attribute>) {
        self.state.set_property_at(self.fields[self.field(position, Kind::Property)].index, value);
    }
}
