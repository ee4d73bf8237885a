//! Regions, blocks and their arguments.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Printer;
use super::aliases::Placement;
use super::names::Names;
use crate::ir::{Block, Op, Region, Value};
use crate::values::Part;

/// What the custom form of an op leaves out of a region. The default leaves out only the label of an entry block that
/// takes no arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegionStyle {
    hides_arguments: bool,
    hides_terminator: bool,
    shows_empty_block: bool,
}

impl RegionStyle {
    pub(super) const GENERIC: Self = Self { hides_arguments: false, hides_terminator: false, shows_empty_block: true };

    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out the arguments of the entry block, because the op's syntax has named them.
    #[must_use]
    pub fn hide_arguments(self) -> Self {
        Self { hides_arguments: true, ..self }
    }

    /// Leaves out the op's implicit terminator where it has no operands, attributes or nested ops.
    #[must_use]
    pub fn hide_terminator(self) -> Self {
        Self { hides_terminator: true, ..self }
    }

    /// The line with the label of `block`, unless it is left out.
    #[inline]
    fn header(self, block: Block<'_>) -> Option<Line<'_>> {
        let shows_arguments = !self.hides_arguments && !block.arguments().is_empty();
        let is_target = block.incoming().next().is_some();
        let is_shown =
            !block.is_entry() || is_target || shows_arguments || (self.shows_empty_block && block.is_empty());
        is_shown.then_some(Line::Header(block))
    }

    /// The ops of `block` that are printed.
    #[inline]
    fn ops(self, block: Block<'_>) -> impl Iterator<Item = Op<'_>> {
        let hidden = block.last_op().filter(|&last| self.hides_terminator && is_implied(last));
        block.ops().filter(move |&op| Some(op) != hidden)
    }
}

/// A block header or an op directly in a region. It is the smallest unit that one thread prints.
#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Header(Block<'a>),
    Op(Op<'a>),
}

/// Whether the reader would add exactly this terminator if it were left out.
fn is_implied(op: Op<'_>) -> bool {
    let implicit = op.parent().and_then(|parent| parent.name().0.description.implicit_terminator);
    implicit.is_some_and(|name| name() == op.name())
        && op.operands().is_empty()
        && op.results().is_empty()
        && op.children().next().is_none()
        && op.discardable_attributes().is_empty()
        && op.stored_properties().is_empty()
}

impl Printer<'_> {
    /// Prints `region` in braces.
    pub fn region(&mut self, region: Region<'_>, style: RegionStyle) -> &mut Self {
        // The dry run has nothing to find in a body without aliases.
        if self.alias_candidates.is_some() && self.file.body_facts(region).is_some_and(|facts| !facts.needs_state) {
            return self;
        }
        self.text("{").end_line();
        let outer_dialect = std::mem::replace(&mut self.default_dialect, self.inner_dialect);
        self.in_region(region, |p| p.deeper(|p| p.blocks(region, style)));
        self.default_dialect = outer_dialect;
        self.start_line(self.indent).text("}")
    }

    /// Runs `print` with the values and blocks of `region` named. An isolated op needs this to print the arguments of
    /// its body in its signature, and should print that body inside it too.
    pub fn in_region(&mut self, region: Region<'_>, print: impl FnOnce(&mut Self)) -> &mut Self {
        // Only an isolated body that has not been entered yet has a start here. Any other region is already named.
        let start = region.data().body.zip(self.names.as_ref()).and_then(|(body, outer)| outer.bodies.get(&body));
        match start.map(|start| Arc::new(Names::of_body(self.file, region, start.clone()))) {
            Some(names) => {
                let outer = self.names.replace(names);
                print(self);
                self.names = outer;
            }
            None => print(self),
        }
        self
    }

    /// Prints `%name: type`, and the location if locations are printed.
    pub fn argument(&mut self, argument: Value<'_>) -> &mut Self {
        self.print(argument).text(": ").print(argument.ty()).argument_location(argument)
    }

    /// Prints ` loc(...)` for a block argument, if locations are printed.
    pub fn argument_location(&mut self, argument: Value<'_>) -> &mut Self {
        if self.file.options.debug_info {
            self.text(" ");
            match &mut self.alias_candidates {
                Some(candidates) => candidates.visit(Part::Location(argument.location()), Placement::BeforeOps),
                None => self.payload(argument.location()),
            }
        }
        self
    }

    fn blocks(&mut self, region: Region<'_>, style: RegionStyle) {
        self.indent += 2;
        if self.is_worth_parallel(region) {
            let lines = |block| style.header(block).into_iter().chain(style.ops(block).map(Line::Op));
            self.print_in_parallel(region.blocks().flat_map(lines));
        } else {
            for block in region.blocks() {
                if let Some(header) = style.header(block) {
                    self.line(header);
                }
                let start = self.out.len();
                for op in style.ops(block) {
                    self.op_line(op);
                }
                if self.listing.is_some() {
                    self.list_block(block, start);
                }
            }
        }
        self.indent -= 2;
    }

    #[inline]
    pub(super) fn line(&mut self, line: Line<'_>) {
        match line {
            Line::Op(op) => self.op_line(op),
            Line::Header(block) => {
                self.indent -= 2;
                self.block_header(block);
                self.indent += 2;
            }
        }
    }

    #[inline]
    pub(super) fn op_line(&mut self, op: Op<'_>) {
        self.start_line(self.indent).operation(op);
        self.end_line();
    }

    pub(super) fn label_and_arguments(&mut self, block: Block<'_>) -> &mut Self {
        self.print(block);
        if !block.arguments().is_empty() {
            self.text("(").group(|p| p.list_with(block.arguments(), Self::argument)).text(")");
        }
        self
    }

    /// Prints the line `^bb1(%0: i32):`, with a comment that lists the predecessors.
    fn block_header(&mut self, block: Block<'_>) {
        self.start_line(self.indent).label_and_arguments(block).text(":");
        let mut sources: SmallVec<[Block<'_>; 4]> = block.predecessors().collect();
        sources.sort_by_key(|&source| self.block_number(source));
        match sources.len() {
            0 if block.is_entry() => self.text(""),
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").print(count).text(" preds: "),
        };
        // No soft breaks: this is a comment.
        for (position, source) in sources.into_iter().enumerate() {
            self.text(if position == 0 { "" } else { ", " }).print(source);
        }
        self.end_line();
    }
}
