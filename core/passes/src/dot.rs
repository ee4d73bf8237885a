//! Pictures of control flow, in Graphviz's language.
//!
//! Each outermost function with a body is a cluster, and each block of it a box that holds its ops. IR that has no such
//! function is drawn as one itself.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//!
//! let picture = isogloss_passes::dot::control_flow(Ir::new(&Context::new()).root());
//! assert!(picture.starts_with("digraph"));
//! ```

use std::fmt::Write;

use isogloss_ir::interfaces::{CallableOp, ConditionalBranchOp};
use isogloss_ir::{Block, BlockId, DominatorTree, Format, Listing, Op, PrintOptions, Region, SymbolRef, link_format};
use rustc_hash::FxHashMap;

/// `--emit=dot`: see [`control_flow`].
pub static CONTROL_FLOW: Format = Format::new("dot", "a Graphviz picture of each function's blocks")
    .with_extensions(&["dot", "gv"])
    .with_writer(|root, out| Ok(out.write_all(control_flow(root).as_bytes())?));

/// `--emit=dot-dominators`: see [`dominators`].
pub static DOMINATORS: Format = Format::new("dot-dominators", "a Graphviz picture of each function's dominator tree")
    .with_writer(|root, out| Ok(out.write_all(dominators(root).as_bytes())?));

link_format!(CONTROL_FLOW);
link_format!(DOMINATORS);

/// Longer lines are wrapped. Graphviz also refuses very long strings.
const LINE_WIDTH: usize = 100;

/// The blocks of each function in `root`, with the branches between them.
pub fn control_flow(root: Op<'_>) -> String {
    draw(root, false)
}

/// The same blocks, laid out as their dominator tree, with the branches faint behind it.
pub fn dominators(root: Op<'_>) -> String {
    draw(root, true)
}

fn draw(root: Op<'_>, shows_dominators: bool) -> String {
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
    let listing = PrintOptions::new().local_scope(true).listing(root);
    let mut picture = Picture { out: String::from("digraph {\n"), listing, shows_dominators };
    for (part, style) in [("graph", "labeljust=l"), ("node", "shape=box, fontsize=11"), ("edge", "fontsize=10")] {
        let _ = writeln!(picture.out, "  {part} [fontname=monospace, {style}]");
    }
    for (number, body) in bodies.into_iter().enumerate() {
        picture.function(number, body);
    }
    picture.out + "}\n"
}

struct Picture {
    out: String,
    listing: Listing,
    shows_dominators: bool,
}

impl Picture {
    fn function(&mut self, number: usize, body: Region<'_>) {
        let owner = body.parent();
        let title =
            owner.symbol_name().map_or_else(|| owner.name().to_string(), |name| SymbolRef::new(name).to_string());
        let _ = writeln!(self.out, "  subgraph cluster_{number} {{\n    label={}", label([title]));
        let names: FxHashMap<BlockId, String> =
            body.blocks().enumerate().map(|(at, block)| (block.id(), format!("f{number}_bb{at}"))).collect();
        let tree = DominatorTree::new(body);
        for block in body.blocks() {
            let header = self.listing.header(block.id()).map(|header| format!("{header}:"));
            let ops = self.listing.lines(block.id()).map(|line| format!("  {line}"));
            let style = if tree.contains(block.id()) { "" } else { "style=dashed, " };
            let _ = writeln!(
                self.out,
                "    {} [{style}label={}]",
                names[&block.id()],
                label(header.into_iter().chain(ops))
            );
        }
        for block in body.blocks() {
            let from = &names[&block.id()];
            for (successor, text) in block.successors().zip(edge_labels(block)) {
                let Some(to) = names.get(&successor.id()) else { continue };
                let mut style = Vec::from_iter(text.map(|text| format!("label={}", label([format!(" {text} ")]))));
                if self.shows_dominators {
                    style.push("color=gray, fontcolor=gray50, style=dashed, constraint=false".into());
                }
                let style = if style.is_empty() { String::new() } else { format!(" [{}]", style.join(", ")) };
                let _ = writeln!(self.out, "    {from} -> {to}{style}");
            }
            if let Some(dominator) = tree.parent(block.id()).filter(|_| self.shows_dominators) {
                let _ = writeln!(self.out, "    {} -> {from} [color=blue, penwidth=2]", names[&dominator]);
            }
        }
        self.out.push_str("  }\n");
    }
}

/// When each successor of `block` is taken, or else its position; nothing if there is only one.
fn edge_labels(block: Block<'_>) -> impl Iterator<Item = Option<String>> {
    let branch = block.last_op().and_then(Op::cast_checked::<ConditionalBranchOp>);
    let mut given = branch.map(ConditionalBranchOp::successor_labels).unwrap_or_default().into_iter();
    let count = block.successors().len();
    (0..count).map(move |position| given.next().or_else(|| (count > 1).then(|| format!("#{position}"))))
}

/// A string that Graphviz shows as `lines`, flush left.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let mut out = String::from('"');
    for (number, line) in lines.into_iter().enumerate() {
        for (column, character) in line.chars().enumerate() {
            // Each line is a string of its own, joined by `+`. In a label, `\l` ends a line that is flush left.
            match (number, column) {
                (1.., 0) => out.push_str("\\l\"\n      + \""),
                (_, 1..) if column % LINE_WIDTH == 0 => out.push_str("\\l\"\n      + \"      "),
                _ => {}
            }
            match character {
                '"' | '\\' => out.extend(['\\', character]),
                // Graphviz reads HTML's entities in any label.
                '&' => out.push_str("&amp;"),
                _ if character.is_control() => _ = write!(out, "\\\\{:02X}", u32::from(character)),
                _ => out.push(character),
            }
        }
    }
    out + "\\l\""
}
