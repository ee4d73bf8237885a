//! Regions, blocks and their arguments.
//!
//! A region is read before its op can be made, so it is returned as a [`RegionDraft`]. For an ordinary op, the draft is
//! a list of blocks in the current store, which the op adopts when it is added. For an op that is isolated from above,
//! the draft is the stamp of a new store, which is filled at once or [later on another thread](super::parallel).

use std::ops::Range;

use super::location::{LocationOwner, TrailingLocation};
use super::parallel::PendingLocation;
use super::{Parsed, Parser, ValueName};
use crate::definitions::OpName;
use crate::definitions::builtin::Module;
use crate::definitions::define::{Arity, OpDef, RegionShape};
use crate::definitions::traits::{IsolatedFromAbove, Terminator};
use crate::ir::id::Stamp;
use crate::ir::state::Contents;
use crate::ir::store::{BODY, Ends, NONE, Store};
use crate::ir::{OpState, RegionDraft};
use crate::support::NESTING_LIMIT;
use crate::support::limits::with_stack;
use crate::values::{Invalid, Type};

/// An argument of a region's entry block that the op's own syntax names, as a function's signature does.
#[derive(Clone, Debug)]
pub struct Argument<'s> {
    pub(super) name: ValueName<'s>,
    ty: Type,
    location: TrailingLocation,
}

impl<'s> Argument<'s> {
    /// The argument `name` of type `ty`, located where its name stands.
    pub fn new(name: ValueName<'s>, ty: Type) -> Self {
        Self { name, ty, location: TrailingLocation::Absent }
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        self.ty
    }
}

impl<'s> Parser<'s> {
    /// Reads `%name: type`, and a location if one follows.
    pub fn argument(&mut self) -> Parsed<Argument<'s>> {
        let name = self.value_name()?;
        self.expect(":")?;
        let argument = Argument::new(name, self.ty()?);
        self.with_location(argument)
    }

    /// Gives `argument` the `loc(...)` that is next, if one is.
    pub fn with_location(&mut self, argument: Argument<'s>) -> Parsed<Argument<'s>> {
        Ok(Argument { location: self.trailing_location()?, ..argument })
    }

    /// Reads a region in braces, whose entry block has `arguments`. With none, the block's label may declare some.
    ///
    /// If the op has an implicit terminator, it is added where it is left out. If all its regions need a block, `{}`
    /// has one.
    pub fn region(&mut self, arguments: &[Argument<'s>]) -> Parsed<RegionDraft> {
        if self.recovery.is_some() { self.recovering_region(arguments) } else { self.read_region(arguments) }
    }

    #[inline(always)]
    pub(super) fn read_region(&mut self, arguments: &[Argument<'s>]) -> Parsed<RegionDraft> {
        if self.region_depth > NESTING_LIMIT {
            return Err(self.error(Invalid::TooDeep));
        }
        if !self.current.name.has_trait::<IsolatedFromAbove>() {
            return Ok(RegionDraft(Contents::Blocks(self.blocks(arguments)?)));
        }
        // A region without blocks, such as that of a function's declaration, needs no store.
        if self.is_at_empty_region() && arguments.is_empty() && !self.needs_block() {
            return self.enclosed("{", "}", |_| Ok(RegionDraft::default()));
        }
        let body = Stamp::fresh();
        if !self.defer(body, arguments) {
            self.body(body, arguments)?;
        }
        Ok(RegionDraft(Contents::Body(body)))
    }

    /// Reads a region as [`region`](Self::region) does, but adds no block or terminator that is left out.
    pub fn region_as_written(&mut self, arguments: &[Argument<'s>]) -> Parsed<RegionDraft> {
        let was_custom = std::mem::replace(&mut self.current.is_custom, false);
        let region = self.region(arguments);
        self.current.is_custom = was_custom;
        region
    }

    /// Reads a region without arguments, for an op that wraps another. If the implicit terminator is left out after a
    /// single op, it takes the results of that op. [`Printer::wrapped_op`](crate::Printer::wrapped_op) prints such an op.
    ///
    /// # Panics
    /// If the current op is isolated from above.
    pub fn wrapping_region(&mut self) -> Parsed<RegionDraft> {
        let RegionDraft(Contents::Blocks(mut blocks)) = self.region_as_written(&[])? else {
            panic!("an op that wraps another cannot be isolated from above");
        };
        let mut yielded = 0..0;
        if blocks.first != NONE {
            let ops = &self.store.block(blocks.last).ops;
            if ops.first != NONE && ops.first == ops.last {
                let results = self.store.op(ops.first).results;
                yielded = results.start..results.start + results.len;
            }
        }
        self.add_implicit_parts(&mut blocks, yielded);
        Ok(RegionDraft(Contents::Blocks(blocks)))
    }

    /// Whether `{}` is next.
    pub fn is_at_empty_region(&mut self) -> bool {
        let start = self.checkpoint();
        let is_empty = self.eat("{") && self.is_at("}");
        self.backtrack(start);
        is_empty
    }

    /// Reads a region of an isolated op into a new store with this `stamp`.
    pub(super) fn body(&mut self, stamp: Stamp, arguments: &[Argument<'s>]) -> Parsed<()> {
        let mut scratch = self.spare_stores.pop().unwrap_or_else(|| Store::new(stamp));
        scratch.stamp = stamp;

        let outer_store = std::mem::replace(&mut self.store, scratch);
        let had_seen_body = std::mem::replace(&mut self.schedule.has_seen_body, false);
        let blocks = self.blocks(arguments);
        self.schedule.has_seen_body = had_seen_body;
        let mut scratch = std::mem::replace(&mut self.store, outer_store);

        scratch.regions[BODY as usize].blocks = blocks?;
        scratch.adopt_blocks(BODY);
        self.output.stores.push(scratch.take_compacted());
        self.spare_stores.push(scratch);
        Ok(())
    }

    /// Reads `{`, the blocks of a region and `}`, in a new scope of names.
    fn blocks(&mut self, arguments: &[Argument<'s>]) -> Parsed<Ends> {
        // An implicit module counts as a level too. Otherwise IR at the nesting limit could be read, but not read back
        // once it is printed with that module.
        let is_in_implicit_module = self.region_depth == 0 && self.current.name != Module::op_name();
        let levels = if is_in_implicit_module { 2 } else { 1 };
        self.region_depth += levels;
        let blocks = with_stack(self.region_depth, || {
            if self.recovery.is_some() {
                return self.recovering_blocks(arguments);
            }
            let outer = self.scope.enter();
            let mut blocks = self.enclosed("{", "}", |p| p.block_list(arguments))?;
            self.leave_scope(outer)?;
            self.add_implicit_parts(&mut blocks, 0..0);
            Ok(blocks)
        });
        self.region_depth -= levels;
        blocks
    }

    fn block_list(&mut self, arguments: &[Argument<'s>]) -> Parsed<Ends> {
        let mut blocks = Ends::default();
        self.check_entry_label(arguments)?;
        let has_unlabelled_entry = !(self.is_at("^") || self.is_at("}")) || !arguments.is_empty();
        if has_unlabelled_entry {
            let entry = self.store.add_block();
            for argument in arguments {
                self.add_argument(entry, argument)?;
            }
            self.block_contents(&mut blocks, entry)?;
        }
        while self.is_at("^") {
            let block = self.define_label()?;
            self.label_arguments(block)?;
            self.block_contents(&mut blocks, block)?;
        }
        Ok(blocks)
    }

    #[inline(always)]
    pub(super) fn check_entry_label(&self, arguments: &[Argument<'s>]) -> Parsed<()> {
        if self.is_at("^") && !arguments.is_empty() {
            return Err(self.error("the entry block takes its arguments from the op, so it cannot have a label"));
        }
        Ok(())
    }

    /// Reads what follows the label of `block`: its arguments, if it has any, and a colon.
    #[inline(always)]
    pub(super) fn label_arguments(&mut self, block: u32) -> Parsed<()> {
        if self.is_at("(") {
            self.delimited::<(), ()>("(", ")", |p| {
                let argument = p.argument()?;
                p.add_argument(block, &argument)
            })?;
        }
        self.expect(":")
    }

    /// Appends `block` to `blocks`, and reads its ops up to the next label or the end of the region.
    fn block_contents(&mut self, blocks: &mut Ends, block: u32) -> Parsed<()> {
        self.store.append_block(blocks, block);
        while !matches!(self.peek(), b'^' | b'}') {
            if self.is_at_end() {
                return Err(self.expected("'}'"));
            }
            self.operation(block)?;
        }
        Ok(())
    }

    /// Adds `argument` to `block`, and brings its name into scope.
    pub(super) fn add_argument(&mut self, block: u32, argument: &Argument<'s>) -> Parsed<()> {
        if argument.name.member > 0 {
            return Err(self.error_at(argument.name.offset, "the name of an argument cannot have a `#`"));
        }
        let location = match &argument.location {
            TrailingLocation::Known(location) => location.clone(),
            TrailingLocation::Absent | TrailingLocation::ForwardAlias(_) => self.location_at(argument.name.offset),
        };
        let value = self.store.add_argument(block, argument.ty, location);
        if let TrailingLocation::ForwardAlias(alias_offset) = argument.location {
            let owner = LocationOwner::Argument(self.store.value_id(value));
            self.output.pending_locations.push(PendingLocation { owner, alias_offset });
        }
        self.define(argument.name, value, 1)
    }

    /// Whether `{}` means one empty block in the current op, instead of a region without blocks.
    fn needs_block(&self) -> bool {
        let description = &self.current.name.0.description;
        let all_need_one = || description.regions.iter().all(|region| region.rule == RegionShape::OneBlock);
        self.current.is_custom
            && (description.implicit_terminator.is_some() || description.has_implicit_blocks || all_need_one())
    }

    /// Adds what the custom form may leave out: the only block, and the terminator of the last block. That takes the
    /// `yielded` values of the store as its operands.
    #[inline]
    pub(super) fn add_implicit_parts(&mut self, blocks: &mut Ends, yielded: Range<u32>) {
        if !self.needs_block() {
            return;
        }
        if blocks.first == NONE {
            let block = self.store.add_block();
            self.store.append_block(blocks, block);
        }
        let Some(terminator) = self.current.name.0.description.implicit_terminator else { return };
        let last = self.store.ops.get(self.store.block(blocks.last).ops.last as usize);
        // An unread op at the end may have been the terminator.
        if !last.is_some_and(|last| last.name.has_trait::<Terminator>() || last.name.is_unread()) {
            self.add_terminator(terminator(), blocks.last, yielded);
        }
    }

    /// Appends the implicit terminator `name` to `block`. Each region that it must have gets one empty block.
    fn add_terminator(&mut self, name: OpName, block: u32, yielded: Range<u32>) {
        let mut state = OpState::new(name);
        state.add_operands(yielded.map(|value| self.store.value_id(value)));
        state.location = self.current.location.into();
        for region in name.0.description.regions.iter() {
            if region.arity == Arity::One {
                let mut blocks = Ends::default();
                let empty_block = self.store.add_block();
                self.store.append_block(&mut blocks, empty_block);
                state.regions.push(RegionDraft(Contents::Blocks(blocks)));
            }
        }
        let op = self.store.add_op(&mut state);
        self.store.insert_op(op, block, NONE);
    }
}
