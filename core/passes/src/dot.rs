//! Pictures of control flow, in Graphviz's language.
//!
//! Each outermost function with a body is a cluster, and each of its blocks is a box that lists its ops. If there is no
//! such function, the regions of the root are drawn instead. The two formats write to their output block by block.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//!
//! let picture = isogloss_passes::dot::control_flow(Ir::new(&Context::new()).root());
//! assert!(picture.starts_with("digraph"));
//! ```

use std::io::{self, Write};

use isogloss_ir::interfaces::{CallableOp, ConditionalBranchOp};
use isogloss_ir::{Block, BlockId, DominatorTree, Format, Listing, Op, PrintOptions, Region, SymbolRef, link_format};
use rustc_hash::FxHashMap;

/// `--emit=dot`: see [`control_flow`].
pub static CONTROL_FLOW: Format = Format::new("dot", "a Graphviz picture of each function's blocks")
    .with_extensions(&["dot", "gv"])
    .with_writer(|root, out| Ok(write_picture(root, View::ControlFlow, out)?));

/// `--emit=dot-dominators`: see [`dominators`].
pub static DOMINATORS: Format = Format::new("dot-dominators", "a Graphviz picture of each function's dominator tree")
    .with_writer(|root, out| Ok(write_picture(root, View::Dominators, out)?));

link_format!(CONTROL_FLOW);
link_format!(DOMINATORS);

/// Longer lines are wrapped. Graphviz also refuses very long strings.
const LINE_WIDTH: usize = 100;

/// The blocks of each function in `root`, with the branches between them.
pub fn control_flow(root: Op<'_>) -> String {
    picture_as_string(root, View::ControlFlow)
}

/// The same blocks, laid out as their dominator tree, with the branches faint behind it.
pub fn dominators(root: Op<'_>) -> String {
    picture_as_string(root, View::Dominators)
}

/// Which edges decide the layout.
#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    ControlFlow,
    Dominators,
}

fn picture_as_string(root: Op<'_>, view: View) -> String {
    let mut bytes = Vec::new();
    write_picture(root, view, &mut bytes).expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("only text was written")
}

fn write_picture(root: Op<'_>, view: View, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph {{")?;
    writeln!(out, "  graph [fontname=monospace, labeljust=l]")?;
    writeln!(out, "  node [fontname=monospace, shape=box, fontsize=11]")?;
    writeln!(out, "  edge [fontname=monospace, fontsize=10]")?;
    let listing = PrintOptions::new().local_scope(true).listing(root);
    for (number, body) in bodies_to_draw(root).into_iter().enumerate() {
        Cluster::new(number, body, &listing, view).write(out)?;
    }
    writeln!(out, "}}")
}

fn bodies_to_draw(root: Op<'_>) -> Vec<Region<'_>> {
    let mut bodies = Vec::new();
    let mut walk = root.walk();
    while let Some(op) = walk.next() {
        if let Some(body) = op.cast::<CallableOp>().and_then(|function| function.callable_region()) {
            bodies.push(body);
            walk.skip_regions();
        }
    }
    if bodies.is_empty() {
        bodies.extend(root.regions());
    }
    bodies
}

/// The part of the picture that shows one function.
struct Cluster<'a> {
    number: usize,
    body: Region<'a>,
    /// The text of the ops.
    listing: &'a Listing,
    view: View,
    /// The name of each block's node, which is unique in the whole picture.
    nodes: FxHashMap<BlockId, String>,
    tree: DominatorTree,
}

impl<'a> Cluster<'a> {
    fn new(number: usize, body: Region<'a>, listing: &'a Listing, view: View) -> Self {
        let mut nodes = FxHashMap::default();
        for (index, block) in body.blocks().enumerate() {
            nodes.insert(block.id(), format!("f{number}_bb{index}"));
        }
        Self { number, body, listing, view, nodes, tree: DominatorTree::new(body) }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let function = self.body.parent();
        let title = match function.symbol_name() {
            Some(name) => SymbolRef::new(name).to_string(),
            None => function.name().to_string(),
        };
        writeln!(out, "  subgraph cluster_{} {{", self.number)?;
        writeln!(out, "    label={}", label([title]))?;
        for block in self.body.blocks() {
            self.write_node(block.id(), out)?;
        }
        for block in self.body.blocks() {
            self.write_edges(block, out)?;
        }
        writeln!(out, "  }}")
    }

    fn write_node(&self, block: BlockId, out: &mut dyn Write) -> io::Result<()> {
        let header = self.listing.header(block).map(|header| format!("{header}:"));
        let ops = self.listing.lines(block).map(|line| format!("  {line}"));
        let is_reachable = self.tree.contains(block);
        let style = if is_reachable { "" } else { "style=dashed, " };
        writeln!(out, "    {} [{style}label={}]", self.nodes[&block], label(header.into_iter().chain(ops)))
    }

    /// Writes the branches out of `block`, and in a dominator tree also the edge from its immediate dominator.
    fn write_edges(&self, block: Block<'_>, out: &mut dyn Write) -> io::Result<()> {
        let node = &self.nodes[&block.id()];
        for (successor, text) in block.successors().zip(edge_labels(block)) {
            // Only in invalid IR does a branch leave its region.
            let Some(target) = self.nodes.get(&successor.id()) else { continue };
            let mut attributes = Vec::new();
            if let Some(text) = text {
                attributes.push(format!("label={}", label([format!(" {text} ")])));
            }
            if self.view == View::Dominators {
                // `constraint=false` keeps the edge from moving any node.
                attributes.push("color=gray, fontcolor=gray50, style=dashed, constraint=false".to_owned());
            }
            if attributes.is_empty() {
                writeln!(out, "    {node} -> {target}")?;
            } else {
                writeln!(out, "    {node} -> {target} [{}]", attributes.join(", "))?;
            }
        }
        if self.view == View::Dominators
            && let Some(dominator) = self.tree.parent(block.id())
        {
            writeln!(out, "    {} -> {node} [color=blue, penwidth=2]", self.nodes[&dominator])?;
        }
        Ok(())
    }
}

/// The label of each edge out of `block`: when the edge is taken, if the branch says so, or else its position. A lone
/// edge needs no label.
fn edge_labels(block: Block<'_>) -> impl Iterator<Item = Option<String>> {
    let branch = block.last_op().and_then(Op::cast_checked::<ConditionalBranchOp>);
    let mut given = branch.map(ConditionalBranchOp::successor_labels).unwrap_or_default().into_iter();
    let count = block.successors().len();
    (0..count).map(move |position| given.next().or_else(|| (count > 1).then(|| format!("#{position}"))))
}

/// A quoted string that Graphviz shows as `lines`, flush left.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    // In a label, `\l` ends a line that is flush left. Each line is a string of its own, joined by `+`.
    const NEXT_LINE: &str = "\\l\"\n      + \"";
    const WRAP_INDENT: &str = "      ";

    let mut out = String::from('"');
    for (number, line) in lines.into_iter().enumerate() {
        for (column, character) in line.chars().enumerate() {
            if column == 0 && number > 0 {
                out.push_str(NEXT_LINE);
            } else if column > 0 && column % LINE_WIDTH == 0 {
                out.push_str(NEXT_LINE);
                out.push_str(WRAP_INDENT);
            }
            match character {
                '"' | '\\' => out.extend(['\\', character]),
                // Graphviz reads HTML's entities in any label.
                '&' => out.push_str("&amp;"),
                _ if character.is_control() => out.push_str(&format!("\\\\{:02X}", u32::from(character))),
                _ => out.push(character),
            }
        }
    }
    out + "\\l\""
}
