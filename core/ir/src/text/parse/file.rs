//! A whole file: its aliases, its ops and the module around them.
//!
//! Whether the file needs an implicit module is only known at its end. So the top-level ops are read into a block of a
//! store of their own. If there turns out to be a single op that can be the root, it is taken out of that block.
//! Otherwise the store becomes the body of a new module.

use std::ops::Range;
use std::sync::Arc;

use super::lines::Line;
use super::location::LocationOwner;
use super::outline::Outline;
use super::parallel::{BATCH_BYTES, MAX_ROUNDS};
use super::recover::{Recovery, braces_pair_up};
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
    recovers: bool,
    wants_outline: bool,
}

/// As much of a text as could be read. [`ParseOptions::parse_partly`] gives it.
#[derive(Debug)]
#[non_exhaustive]
pub struct PartialReading {
    /// The IR, unless the reader gave up. If there are errors, it is [partial](Ir::is_partial).
    pub ir: Option<Ir>,
    /// The errors and warnings, in the order of the text.
    pub diagnostics: Diagnostics,
    /// Where the IR is in the text. It is empty unless it was [asked for](ParseOptions::outline).
    pub outline: Outline,
}

/// A way to read a text once.
#[derive(Clone, Copy)]
enum Attempt {
    /// Up to the first error, with this many rounds of deferred bodies.
    Strict { rounds: usize },
    /// In order, and on past errors.
    Recovering { trusts_layout: bool },
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ParseOptions {
    /// Reads the whole source, and puts its ops into a module unless it is one.
    pub fn new() -> Self {
        Self { implicit_module: true, range: None, recovers: true, wants_outline: false }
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

    /// Whether to go on after an error, as it does by default.
    #[must_use]
    pub fn recover(self, recovers: bool) -> Self {
        Self { recovers, ..self }
    }

    /// Whether [`parse_partly`](Self::parse_partly) records an [`Outline`]. It then reads on one thread, and locates each
    /// op and argument where it stands in the text, whatever `loc(...)` it has.
    #[must_use]
    pub fn outline(self, wants_outline: bool) -> Self {
        Self { wants_outline, ..self }
    }

    /// Reads `source`. It checks syntax, names and the types of uses; all else is for the verifier.
    ///
    /// # Panics
    /// If the range lies outside `source`.
    pub fn parse(&self, context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
        let PartialReading { ir, diagnostics, .. } = self.parse_partly(context, source);
        match ir {
            Some(ir) if !ir.is_partial() => Ok(Reading::new(ir, diagnostics)),
            _ => Err(diagnostics),
        }
    }

    /// Reads `source` as [`parse`](Self::parse) does, but also after errors gives the IR that it could read, so that the
    /// verifier can check that too.
    ///
    /// ```
    /// use isogloss_ir::{Context, ParseOptions, Source};
    ///
    /// let source = Source::new("a.mlir", "module @a {}\nmodule b {}\nmodule @c {}");
    /// let read = ParseOptions::new().parse_partly(&Context::new(), &source);
    /// assert_eq!(read.diagnostics.len(), 1);
    /// let ir = read.ir.unwrap();
    /// assert!(ir.root().children().map(|op| op.name().is_unread()).eq([false, true, false]));
    /// ```
    ///
    /// # Panics
    /// If the range lies outside `source`.
    pub fn parse_partly(&self, context: &Context, source: &Source) -> PartialReading {
        if let Err(error) = source.check_is_text() {
            return PartialReading { ir: None, diagnostics: error.into(), outline: Outline::default() };
        }
        let range = self.range.clone().unwrap_or(0..source.bytes().len());
        let attempt = |attempt| self.attempt(context, source, range.clone(), attempt);
        let in_order = Attempt::Strict { rounds: 0 };

        let mut read_in_order = None;
        if !self.wants_outline {
            let rounds = if context.is_threaded() && range.len() > BATCH_BYTES { MAX_ROUNDS } else { 0 };
            let read = attempt(Attempt::Strict { rounds });
            if read.ir.is_some() {
                return read;
            }
            // If bodies were deferred, the error may come from a wrong count of braces.
            read_in_order = (rounds == 0).then_some(read);
            if !self.recovers {
                return read_in_order.unwrap_or_else(|| attempt(in_order));
            }
        }
        // The body of an unknown attribute can upset the count of braces, and valid text must not depend on its layout.
        let trusts_layout = !braces_pair_up(&source.bytes()[range.clone()])
            && read_in_order.unwrap_or_else(|| attempt(in_order)).ir.is_none();
        attempt(Attempt::Recovering { trusts_layout })
    }

    fn attempt(&self, context: &Context, source: &Source, range: Range<usize>, attempt: Attempt) -> PartialReading {
        let file = File::new(context, source.name(), source.bytes(), range.clone());
        let mut parser = Parser::new(&file, Line::at(range.start, source.position(range.start)));
        match attempt {
            Attempt::Strict { rounds } => parser.schedule.rounds_left = rounds,
            Attempt::Recovering { trusts_layout } => {
                parser.recovery = Some(Recovery::new(source, trusts_layout, self.wants_outline));
            }
        }
        let outcome = parser.file_contents(self.implicit_module);
        let mut diagnostics = parser.output.diagnostics;
        diagnostics.extend(parser.recovery.iter_mut().flat_map(|recovery| recovery.errors.drain(..)));
        // The order in which threads finish must not show.
        diagnostics.sort_by_position();
        match outcome {
            Ok(ir) => {
                let outline = parser.recovery.and_then(|recovery| recovery.outline).unwrap_or_default();
                PartialReading { ir: Some(ir), diagnostics, outline }
            }
            Err(error) => {
                diagnostics.push(error);
                PartialReading { ir: None, diagnostics, outline: Outline::default() }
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
        // After an error, how many ops there are says nothing.
        let implicit_module = implicit_module || self.has_recovered();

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
        if self.has_recovered() {
            self.define_abandoned(&mut ir);
        }
        Ok(ir)
    }

    /// Reads alias definitions, resource sections and ops up to the end of the text. The ops are appended to `block`.
    fn top_level(&mut self, block: u32, resources: &mut Vec<ResourceEntry>) -> Parsed<()> {
        let outer = self.scope.enter();
        self.advance(0);
        if self.recovery.is_some() {
            self.recovering_top_level(block, resources)?;
        }
        while !self.is_at_end() {
            self.top_level_item(block, resources)?;
        }
        self.leave_scope(outer)?;
        self.check_forward_uses()?;
        self.read_deferred()
    }

    #[inline]
    pub(super) fn top_level_item(&mut self, block: u32, resources: &mut Vec<ResourceEntry>) -> Parsed<()> {
        match self.peek() {
            b'#' | b'!' => self.alias_definition(),
            _ if self.is_at("{-#") => self.resource_section(resources),
            _ => self.operation(block),
        }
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
    fn resolve_pending_locations(&mut self, ir: &mut Ir) -> Parsed<()> {
        let ignores_locations = self.ignores_locations();
        for pending in std::mem::take(&mut self.output.pending_locations) {
            let location = match self.location_of_alias(pending.alias_offset) {
                Ok(location) => location,
                Err(error) => {
                    self.tolerate(error)?;
                    continue;
                }
            };
            match pending.owner {
                _ if ignores_locations => {}
                LocationOwner::Op(op) => ir.store_mut(op.stamp).ops[op.index as usize].location = location,
                LocationOwner::Argument(value) => {
                    ir.store_mut(value.stamp).argument_mut(value.index).location = location
                }
            }
        }
        Ok(())
    }
}
