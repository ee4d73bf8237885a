//! Where in the source an op comes from, whichever way the module says so.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Location, LocationKind, Op, Text};
use rustc_hash::FxHashMap;

use super::subprogram_of;
use crate::attributes::debug::{LexicalBlock, LexicalBlockFile, Subprogram};
use crate::attributes::{DEBUG_LOCATION, INLINED_AT, Metadata, Node};
use crate::metadata::{as_number, field_of};
use crate::ops::MetadataEntry;

/// The most steps along a chain of calls or scopes. The nodes of a module's table may form a cycle.
const LONGEST_CHAIN: usize = 256;

/// A position in one function of the source. A name that is not known is empty, and such a number is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The name of the function.
    pub function: &'a [u8],
    /// The directory that a relative name of the file starts from.
    pub directory: &'a [u8],
    /// The name of the file.
    pub file: &'a [u8],
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
}

/// Finds the source positions of the ops of a module.
///
/// It reads the `!dbg` that an op had in LLVM IR, or else the op's location.
///
/// ```
/// # use isogloss_ir::{Context, Ir};
/// use isogloss_llvm::debug::SourceMap;
///
/// let text = r#"llvm.func @f() { llvm.return loc(callsite("inner"("a.src":2:3) at "a.src":9:1)) }"#;
/// let ir = Ir::parse(&Context::new().with::<isogloss_llvm::LlvmDialect>()?, text)?;
/// let function = ir.root().children().next().unwrap();
/// let mut frames = Vec::new();
/// SourceMap::new(ir.root()).push_frames(function.children().next().unwrap(), &mut frames);
/// assert_eq!((frames[0].function, frames[0].line, frames[1].line), (&b"inner"[..], 2, 9));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SourceMap<'a> {
    nodes: FxHashMap<i64, &'a Node>,
}

impl<'a> SourceMap<'a> {
    /// Indexes the table of metadata of `module`.
    pub fn new(module: Op<'a>) -> Self {
        let entries = module.children().filter_map(Op::cast::<MetadataEntry>);
        Self { nodes: entries.map(|entry| (entry.id(), entry.node())).collect() }
    }

    /// Where `function` starts.
    pub fn function(&self, function: Op<'a>) -> Frame<'a> {
        let stated = function.attribute(DEBUG_LOCATION);
        let mut frame = Frame::default();
        if let Some(subprogram) = stated.and_then(|stated| self.nodes.get(&stated.as_i64()?)) {
            frame.line = number_in(subprogram, "line");
            self.apply_node_scope(subprogram, &mut frame);
        } else if let Some(scope) = stated.filter(|stated| stated.is::<Subprogram>()) {
            frame.line = scope.get::<Subprogram>().map_or(0, |subprogram| subprogram.line);
            apply_scope(scope, &mut frame);
        } else {
            let mut frames = Vec::new();
            push_location(function.location(), &mut frames);
            frame = frames.pop().unwrap_or_default();
            if subprogram_of(function).is_none() {
                // That would only be the name of a named location.
                frame.function = b"";
            }
        }
        frame
    }

    /// Adds the position of `op` to `frames`, and then that of each call that it was inlined at, the innermost first.
    /// It adds nothing for an op without a position.
    pub fn push_frames(&self, op: Op<'a>, frames: &mut Vec<Frame<'a>>) {
        let attributes = op.discardable_attributes();
        let Some(stated) = attributes.get(DEBUG_LOCATION) else {
            // In a function that came with debug information, the location is only a line of the `.ll` file.
            if op.parent().is_none_or(|function| function.discardable_attributes().get(DEBUG_LOCATION).is_none()) {
                push_location(op.location(), frames);
            }
            return;
        };
        self.push_stated(stated, frames);
        for call in attributes.get(INLINED_AT).and_then(Attribute::get).into_iter().flat_map(Array::iter) {
            self.push_stated(call, frames);
        }
    }

    /// Adds the frames of a value of `llvm.dbg`.
    fn push_stated(&self, stated: &'a Attribute, frames: &mut Vec<Frame<'a>>) {
        if let Some(location) = stated.get() {
            return push_location(location, frames);
        }
        let innermost = stated.as_i64().and_then(|id| self.nodes.get(&id).copied());
        for location in std::iter::successors(innermost, |node| self.child(node, "inlinedAt")).take(LONGEST_CHAIN) {
            let mut frame =
                Frame { line: number_in(location, "line"), column: number_in(location, "column"), ..Frame::default() };
            if let Some(scope) = self.child(location, "scope") {
                self.apply_node_scope(scope, &mut frame);
            }
            frames.push(frame);
        }
    }

    /// Takes the file from the nearest scope that has one, and the function from the subprogram around it.
    fn apply_node_scope(&self, innermost: &'a Node, frame: &mut Frame<'a>) {
        for scope in std::iter::successors(Some(innermost), |node| self.child(node, "scope")).take(LONGEST_CHAIN) {
            if frame.file.is_empty()
                && let Some(file) = self.child(scope, "file")
            {
                frame.file = text_in(file, "filename");
                frame.directory = text_in(file, "directory");
            }
            if scope.kind().is_some_and(|kind| kind.as_str() == "DISubprogram") {
                frame.function = text_in(scope, "name");
                return;
            }
        }
    }

    /// The node that the field `name` of `node` holds or refers to.
    fn child(&self, node: &'a Node, name: &str) -> Option<&'a Node> {
        match field_of(node, name)? {
            &Metadata::Id(id) => self.nodes.get(&id.into()).copied(),
            Metadata::Node(inner) => inner.get(),
            _ => None,
        }
    }
}

fn number_in(node: &Node, name: &str) -> u32 {
    field_of(node, name).and_then(as_number).and_then(|number| number.try_into().ok()).unwrap_or(0)
}

fn text_in<'a>(node: &'a Node, name: &str) -> &'a [u8] {
    match field_of(node, name) {
        Some(Metadata::Quoted(text)) => text.as_bytes(),
        _ => b"",
    }
}

/// Adds the frames of `location`. A fused location counts as the first of its parts.
fn push_location<'a>(location: &'a Location, frames: &mut Vec<Frame<'a>>) {
    let mut callers = Vec::new();
    let mut next = Some(location);
    // What the locations around the current one have said of it.
    let mut frame = Frame::default();
    while let Some(location) = next.take().or_else(|| callers.pop())
        && frames.len() < LONGEST_CHAIN
    {
        match location.kind() {
            LocationKind::File(start) | LocationKind::Range { start, .. } => {
                let file = start.file().as_str().as_bytes();
                frames.push(Frame { file, line: start.line(), column: start.column(), ..frame });
                frame = Frame::default();
            }
            LocationKind::Named { name, child } => {
                if frame.function.is_empty() {
                    frame.function = name.as_bytes();
                }
                next = Some(child);
            }
            LocationKind::CallSite { callee, caller } => {
                callers.push(caller);
                frame = Frame::default();
                next = Some(callee);
            }
            LocationKind::Fused { metadata } => {
                if let Some(scope) = metadata {
                    apply_scope(scope, &mut frame);
                }
                next = location.fused_parts().next();
            }
            _ => frame = Frame::default(),
        }
    }
}

/// Takes the function and its file from the subprogram that `scope` is in, if it is a scope.
fn apply_scope<'a>(mut scope: &'a Attribute, frame: &mut Frame<'a>) {
    loop {
        if let Some(block) = scope.get::<LexicalBlock>() {
            scope = &block.scope;
        } else if let Some(block) = scope.get::<LexicalBlockFile>() {
            scope = &block.scope;
        } else {
            break;
        }
    }
    let Some(subprogram) = scope.get::<Subprogram>() else { return };
    frame.function = subprogram.name.as_ref().map_or(b"", Text::as_bytes);
    if let Some(file) = &subprogram.file {
        frame.directory = file.directory.as_bytes();
        frame.file = file.name.as_bytes();
    }
}
