//! A whole file: its aliases, its ops and the module around them.
//!
//! Whether the file needs an implicit module is only known at its end. So the top-level ops are read into a block of a
//! store of their own. If there turns out to be a single op that can be the root, it is taken out of that block.
//! Otherwise the store becomes the body of a new module.

use std::ops::Range;
use std::sync::Arc;

use super::lines::Line;
use super::location::LocationOwner;
use super::parallel::{BATCH_BYTES, MAX_ROUNDS};
use super::{File, Parsed, Parser};
use crate::definitions::builtin::Module;
use crate::definitions::{Context, OpDef};
use crate::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::ir::id::Stamp;
use crate::ir::state::Contents;
use crate::ir::store::{BODY, NONE, Store};
use crate::ir::{Ir, OpState, Reading, RegionDraft};
use crate::support::counted;
use crate::values::attributes::ResourceEntry;
use crate::values::{Attribute, Location, Type};

/// How to read MLIR text. [`Ir::parse`] is the short way.
///
/// ```
/// use isogloss_ir::{Context, ParseOptions, Source};
///
/// let source = Source::new("one.mlir", r#""t.root"() : () -> ()"#);
/// let context = Context::new().allow_unregistered(true);
/// let (ir, warnings) = ParseOptions::new().implicit_module(false).parse(&context, &source)?.into_parts();
/// assert_eq!(ir.root().name(), "t.root");
/// assert!(warnings.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ParseOptions {
    implicit_module: bool,
    range: Option<Range<usize>>,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ParseOptions {
    /// Reads the whole source, and puts its ops into a module unless it is one.
    pub fn new() -> Self {
        Self { implicit_module: true, range: None }
    }

    /// Whether to put the ops into a module. If not, the text must hold exactly one op, which becomes the root.
    #[must_use]
    pub fn implicit_module(self, implicit_module: bool) -> Self {
        Self { implicit_module, ..self }
    }

    /// Reads only these bytes of the source. Lines are still counted from its start.
    #[must_use]
    pub fn range(self, range: Range<usize>) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Reads `source`. It checks syntax, names and the types of uses; all else is for the verifier.
    ///
    /// # Panics
    /// If the range lies outside `source`.
    pub fn parse(&self, context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
        source.check_is_text()?;
        let range = self.range.clone().unwrap_or(0..source.bytes().len());
        let mut rounds = if context.is_threaded() && range.len() > BATCH_BYTES { MAX_ROUNDS } else { 0 };
        // This runs at most twice: with deferred bodies, and after an error without them.
        loop {
            let file = File::new(context, source.name(), source.bytes(), range.clone());
            let mut parser = Parser::new(&file, Line::at(range.start, source.position(range.start)));
            parser.schedule.rounds_left = rounds;
            let outcome = parser.file_contents(self.implicit_module);
            let mut diagnostics: Vec<_> = parser.output.diagnostics.into_iter().collect();
            // The order in which threads finish must not show.
            diagnostics.sort_by_key(|found| found.location().position().map(|at| (at.line(), at.column())));
            match outcome {
                Ok(ir) => return Ok(Reading::new(ir, diagnostics.into_iter().collect())),
                Err(_) if parser.schedule.has_deferred => rounds = 0,
                Err(error) => return Err(diagnostics.into_iter().chain([error]).collect()),
            }
        }
    }
}

impl Ir {
    /// Reads MLIR text, whose locations name the file `-`. It does not verify the IR, and a warning counts as an error;
    /// [`ParseOptions`] gives more control.
    pub fn parse(context: &Context, text: &str) -> Result<Self, Diagnostics> {
        let (ir, warnings) = ParseOptions::new().parse(context, &Source::new("-", text))?.into_parts();
        warnings.into_verdict().map(|()| ir)
    }
}

/// Reads all of `text` by `rule`.
fn parse_whole<T>(context: &Context, text: &str, rule: fn(&mut Parser<'_>) -> Parsed<T>) -> Parsed<T> {
    let source = Source::new("-", text);
    let file = File::new(context, source.name(), source.bytes(), 0..source.bytes().len());
    let mut parser = Parser::new(&file, Line::at(0, source.position(0)));
    parser.advance(0);
    let read = rule(&mut parser)?;
    if parser.is_at_end() { Ok(read) } else { Err(parser.expected("nothing more")) }
}

impl Type {
    /// Reads the text of one type.
    pub fn parse(context: &Context, text: &str) -> Parsed<Self> {
        parse_whole(context, text, |p| p.ty())
    }
}

impl Attribute {
    /// Reads the text of one attribute.
    pub fn parse(context: &Context, text: &str) -> Parsed<Self> {
        parse_whole(context, text, |p| p.attribute())
    }
}

impl Parser<'_> {
    /// Reads the whole file and assembles its stores.
    fn file_contents(&mut self, implicit_module: bool) -> Parsed<Ir> {
        let start = self.position_at(self.offset);
        let block = self.store.add_block();
        self.store.insert_block(block, BODY, NONE);
        let mut resources = Vec::new();
        self.top_level(block, &mut resources)?;

        let ops = self.store.block(block).ops;
        let only = self.store.ops.get(ops.first as usize).filter(|_| ops.first == ops.last);
        if let Some(only) = only
            && !implicit_module
            && only.operands.len > 0
        {
            return Err(Diagnostic::error(only.location.clone(), "the outermost op cannot have operands"));
        }
        let is_root = only.is_some_and(|only| !implicit_module || only.name == Module::op_name());
        if !is_root && !implicit_module {
            let count = self.store.ops.iter().filter(|op| op.links.parent == block).count();
            let message = format!("without an implicit module the text must hold one op, not {}", counted(count, "op"));
            return Err(self.error_at(self.file.start, message));
        }
        let mut top = std::mem::replace(&mut self.store, Store::new(Stamp::fresh()));
        let root = if is_root {
            top.detach_op(ops.first);
            top.op_id(ops.first)
        } else {
            let mut module = OpState::new(Module::op_name());
            module.location = if self.file.start == 0 { Location::file(self.file.name, 0, 0) } else { start.into() };
            module.regions.push(RegionDraft(Contents::Body(top.stamp)));
            let mut root_store = Store::new(Stamp::fresh());
            let root = root_store.add_op(&mut module);
            let root = root_store.op_id(root);
            self.output.stores.push(root_store);
            root
        };
        let mut ir = Ir::assemble(self.context(), root, self.output.stores.drain(..).chain([top]));
        ir.set_resources(resources);
        self.resolve_pending_locations(&mut ir)?;
        Ok(ir)
    }

    /// Reads alias definitions, resource sections and ops up to the end of the text. The ops are appended to `block`.
    fn top_level(&mut self, block: u32, resources: &mut Vec<ResourceEntry>) -> Parsed<()> {
        let outer = self.scope.enter();
        self.advance(0);
        while !self.is_at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                _ if self.is_at("{-#") => self.resource_section(resources)?,
                _ => self.operation(block)?,
            }
        }
        self.leave_scope(outer)?;
        self.check_forward_uses()?;
        self.read_deferred()
    }

    /// Reads `#name = attribute` or `!name = type`.
    fn alias_definition(&mut self) -> Parsed<()> {
        self.read_deferred()?;
        let start = self.offset;
        let sigil = self.peek();
        let name = self.prefixed_name(sigil, "the name of an alias")?;
        let is_taken = if sigil == b'#' {
            self.aliases.attributes.contains_key(name)
        } else {
            self.aliases.types.contains_key(name)
        };
        if is_taken {
            return Err(self.error_at(start, "this alias is defined twice"));
        }
        if name.contains(&b'.') {
            return Err(self.error_at(start, "a name with a dot is a dialect's, and cannot be an alias"));
        }
        self.expect("=")?;
        if sigil == b'#' {
            let attribute = self.attribute()?;
            Arc::make_mut(&mut self.aliases).attributes.insert(name, attribute);
        } else {
            let ty = self.ty()?;
            Arc::make_mut(&mut self.aliases).types.insert(name, ty);
        }
        Ok(())
    }

    /// Sets the locations that were given by an alias before its definition.
    fn resolve_pending_locations(&self, ir: &mut Ir) -> Parsed<()> {
        for pending in &self.output.pending_locations {
            let location = self.location_of_alias(pending.alias_offset)?;
            match pending.owner {
                LocationOwner::Op(op) => ir.store_mut(op.stamp).ops[op.index as usize].location = location,
                LocationOwner::Argument(value) => {
                    ir.store_mut(value.stamp).argument_mut(value.index).location = location
                }
            }
        }
        Ok(())
    }
}
