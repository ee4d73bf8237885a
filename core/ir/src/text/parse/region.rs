//! Regions, blocks and their arguments.

use super::location::{Located, Trailing};
use super::{Parsed, Parser, ValueName};
use crate::definitions::OpName;
use crate::definitions::builtin::Module;
use crate::definitions::define::{OpDef, RegionShape};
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
    name: ValueName<'s>,
    ty: Type,
    location: Trailing,
}

impl<'s> Argument<'s> {
    /// The argument `name` of type `ty`, located where its name stands.
    pub fn new(name: ValueName<'s>, ty: Type) -> Self {
        Self { name, ty, location: Trailing::Absent }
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
        if self.region_depth > NESTING_LIMIT {
            return Err(self.error(Invalid::TooDeep));
        }
        if !self.current.name.has_trait::<IsolatedFromAbove>() {
            return Ok(RegionDraft(Contents::Blocks(self.blocks(arguments)?)));
        }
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

    /// Whether `{}` is next.
    pub fn is_at_empty_region(&mut self) -> bool {
        let resume = (self.offset, self.previous_end);
        let is_empty = self.eat("{") && self.is_at("}");
        (self.offset, self.previous_end) = resume;
        is_empty
    }

    /// Reads a region of an isolated op into a store of its own.
    pub(super) fn body(&mut self, stamp: Stamp, arguments: &[Argument<'s>]) -> Parsed<()> {
        let mut scratch = self.spare_stores.pop().unwrap_or_else(|| Store::new(stamp));
        scratch.stamp = stamp;
        let outer = std::mem::replace(&mut self.store, scratch);
        let had_sibling = std::mem::replace(&mut self.schedule.has_sibling, false);
        let blocks = self.blocks(arguments);
        self.schedule.has_sibling = had_sibling;
        let mut body = std::mem::replace(&mut self.store, outer);
        body.regions[BODY as usize].blocks = blocks?;
        body.adopt_blocks(BODY);
        self.harvest.stores.push(body.settle());
        self.spare_stores.push(body);
        Ok(())
    }

    fn blocks(&mut self, arguments: &[Argument<'s>]) -> Parsed<Ends> {
        // The module around a file is a level of its own, whether it is written or not.
        let levels = 1 + usize::from(self.region_depth == 0 && self.current.name != Module::op_name());
        self.region_depth += levels;
        let blocks = with_stack(self.region_depth, || {
            let outer = self.scope.enter();
            let mut blocks = self.enclosed("{", "}", |p| p.block_list(arguments))?;
            self.leave_scope(outer)?;
            self.complete(&mut blocks);
            Ok(blocks)
        });
        self.region_depth -= levels;
        blocks
    }

    fn block_list(&mut self, arguments: &[Argument<'s>]) -> Parsed<Ends> {
        let mut blocks = Ends::default();
        if self.is_at("^") && !arguments.is_empty() {
            return Err(self.error("the entry block takes its arguments from the op, so it cannot have a label"));
        }
        if !(self.is_at("^") || self.is_at("}")) || !arguments.is_empty() {
            let entry = self.store.add_block();
            arguments.iter().try_for_each(|argument| self.add_argument(entry, argument))?;
            self.block_contents(&mut blocks, entry)?;
        }
        while self.is_at("^") {
            let block = self.define_label()?;
            if self.is_at("(") {
                self.delimited::<(), ()>("(", ")", |p| p.argument().and_then(|read| p.add_argument(block, &read)))?;
            }
            self.expect(":")?;
            self.block_contents(&mut blocks, block)?;
        }
        Ok(blocks)
    }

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

    fn add_argument(&mut self, block: u32, argument: &Argument<'s>) -> Parsed<()> {
        if argument.name.member > 0 {
            return Err(self.error_at(argument.name.offset, "the name of an argument cannot have a `#`"));
        }
        let location = match &argument.location {
            Trailing::Known(location) => location.clone(),
            Trailing::Absent | Trailing::Later(_) => self.location_at(argument.name.offset),
        };
        let value = self.store.add_argument(block, argument.ty, location);
        if let Trailing::Later(alias) = argument.location {
            self.harvest.waiting.push((Located::Argument(self.store.value_id(value)), alias));
        }
        self.define(argument.name, value, 1)
    }

    /// Whether the custom form of the current op gives `{}` a block.
    fn needs_block(&self) -> bool {
        let description = &self.current.name.0.description;
        let all_need_one = || description.regions.iter().all(|region| region.rule == RegionShape::OneBlock);
        self.current.is_custom && (description.implicit_terminator.is_some() || all_need_one())
    }

    /// Adds what the custom form may leave out.
    fn complete(&mut self, blocks: &mut Ends) {
        if !self.needs_block() {
            return;
        }
        if blocks.first == NONE {
            let block = self.store.add_block();
            self.store.append_block(blocks, block);
        }
        let Some(terminator) = self.current.name.0.description.implicit_terminator else { return };
        let last = self.store.ops.get(self.store.block(blocks.last).ops.last as usize);
        if !last.is_some_and(|last| last.name.has_trait::<Terminator>()) {
            self.add_terminator(terminator(), blocks.last);
        }
    }

    fn add_terminator(&mut self, name: OpName, block: u32) {
        let mut state = OpState::new(name);
        state.location = self.current.location.into();
        for _ in
            name.0.description.regions.iter().filter(|region| region.arity == crate::definitions::define::Arity::One)
        {
            let (mut blocks, block) = (Ends::default(), self.store.add_block());
            self.store.append_block(&mut blocks, block);
            state.regions.push(RegionDraft(Contents::Blocks(blocks)));
        }
        let op = self.store.add_op(&mut state);
        self.store.insert_op(op, block, NONE);
    }
}
