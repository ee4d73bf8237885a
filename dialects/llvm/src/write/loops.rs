//! MLIR's `#llvm.loop_annotation`, which becomes `!llvm.loop` metadata.
//!
//! A branch only gets the id of a node. The nodes are written at the end of the module from a queue, to which each
//! annotation adds its follow-ups: the annotations of the loops that a transformation leaves.

use std::collections::VecDeque;

use isogloss_ir::Op;
use rustc_hash::FxHashMap;

use super::Writer;
use super::carried::Fragment;

/// How deep follow-ups may nest. Each level reads the text of those in it again.
const FOLLOWUP_LIMIT: usize = 64;

/// What a field of an annotation becomes. Each string is the name of an option, after its `llvm.`.
#[derive(Clone, Copy)]
enum Meaning {
    /// An option without a value, if the field is true.
    Present(&'static str),
    /// One of two options without a value: the first if the field is true.
    Either(&'static str, &'static str),
    /// An option with an `i1`.
    Boolean(&'static str),
    /// An option with the opposite `i1`.
    Negated(&'static str),
    /// An option with an `i32`.
    Count(&'static str),
    /// An option with another annotation.
    Followup(&'static str),
    /// The options of an attribute with this mnemonic and these fields.
    Group(&'static str, Fields),
    /// A place in the source, which only has a meaning with debug information.
    Location,
}

use Meaning::{Boolean, Count, Either, Followup, Group, Location, Negated, Present};

type Fields = &'static [(&'static str, Meaning)];

#[rustfmt::skip]
const ANNOTATION: Fields = &[
    ("disableNonforced", Present("loop.disable_nonforced")),
    ("mustProgress", Present("loop.mustprogress")),
    ("isVectorized", Count("loop.isvectorized")),
    ("startLoc", Location),
    ("endLoc", Location),
    ("vectorize", Group("loop_vectorize", &[
        ("disable", Negated("loop.vectorize.enable")),
        ("predicateEnable", Boolean("loop.vectorize.predicate.enable")),
        ("scalableEnable", Boolean("loop.vectorize.scalable.enable")),
        ("width", Count("loop.vectorize.width")),
        ("followupVectorized", Followup("loop.vectorize.followup_vectorized")),
        ("followupEpilogue", Followup("loop.vectorize.followup_epilogue")),
        ("followupAll", Followup("loop.vectorize.followup_all")),
    ])),
    ("interleave", Group("loop_interleave", &[("count", Count("loop.interleave.count"))])),
    ("unroll", Group("loop_unroll", &[
        ("disable", Either("loop.unroll.disable", "loop.unroll.enable")),
        ("count", Count("loop.unroll.count")),
        ("runtimeDisable", Boolean("loop.unroll.runtime.disable")),
        ("full", Present("loop.unroll.full")),
        ("followupUnrolled", Followup("loop.unroll.followup_unrolled")),
        ("followupRemainder", Followup("loop.unroll.followup_remainder")),
        ("followupAll", Followup("loop.unroll.followup_all")),
    ])),
    ("unrollAndJam", Group("loop_unroll_and_jam", &[
        ("disable", Either("loop.unroll_and_jam.disable", "loop.unroll_and_jam.enable")),
        ("count", Count("loop.unroll_and_jam.count")),
        ("followupOuter", Followup("loop.unroll_and_jam.followup_outer")),
        ("followupInner", Followup("loop.unroll_and_jam.followup_inner")),
        ("followupRemainderOuter", Followup("loop.unroll_and_jam.followup_remainder_outer")),
        ("followupRemainderInner", Followup("loop.unroll_and_jam.followup_remainder_inner")),
        ("followupAll", Followup("loop.unroll_and_jam.followup_all")),
    ])),
    ("licm", Group("loop_licm", &[
        ("disable", Present("licm.disable")),
        ("versioningDisable", Present("loop.licm_versioning.disable")),
    ])),
    ("distribute", Group("loop_distribute", &[
        ("disable", Negated("loop.distribute.enable")),
        ("followupCoincident", Followup("loop.distribute.followup_coincident")),
        ("followupSequential", Followup("loop.distribute.followup_sequential")),
        ("followupFallback", Followup("loop.distribute.followup_fallback")),
        ("followupAll", Followup("loop.distribute.followup_all")),
    ])),
    ("pipeline", Group("loop_pipeline", &[
        ("disable", Boolean("loop.pipeline.disable")),
        ("initiationinterval", Count("loop.pipeline.initiationinterval")),
    ])),
    ("peeled", Group("loop_peeled", &[("count", Count("loop.peeled.count"))])),
    ("unswitch", Group("loop_unswitch", &[("partialDisable", Present("loop.unswitch.partial.disable"))])),
];

/// An annotation whose node has an id, but is not yet written.
#[derive(Clone, Copy)]
struct Pending<'a> {
    annotation: Fragment<'a>,
    id: i64,
    /// The first branch that has it.
    branch: Op<'a>,
    /// How many annotations it is a follow-up of.
    depth: usize,
}

/// The annotations of the module's branches.
#[derive(Default)]
pub(super) struct Loops<'a> {
    /// Equal annotations share a node, since LLVM wants the same one on all back edges of a loop.
    ids: FxHashMap<Fragment<'a>, i64>,
    queue: VecDeque<Pending<'a>>,
}

impl<'a> Writer<'a> {
    fn loop_id(&mut self, annotation: Fragment<'a>, branch: Op<'a>, depth: usize) -> i64 {
        if let Some(&id) = self.loops.ids.get(&annotation) {
            return id;
        }
        let id = self.new_metadata_id();
        self.loops.ids.insert(annotation, id);
        self.loops.queue.push_back(Pending { annotation, id, branch, depth });
        id
    }

    /// Writes the `!llvm.loop` of a branch. Front ends put the annotation under either of two names.
    pub(super) fn loop_attachment(&mut self, branch: Op<'a>) {
        let Some(value) = branch.attribute("loop_annotation").or(branch.attribute("llvm.loop_annotation")) else {
            return;
        };
        match Fragment::of(value) {
            Some(annotation) => {
                let id = self.loop_id(annotation, branch, 0);
                self.text(", !llvm.loop !").number(id)
            }
            None => self.unwritable("loop_annotation", value),
        };
    }

    /// Writes the node of each annotation that a branch has.
    pub(super) fn loop_nodes(&mut self) {
        self.text_if(!self.loops.queue.is_empty(), "\n");
        while let Some(node) = self.loops.queue.pop_front() {
            self.enter(node.branch);
            if node.depth > FOLLOWUP_LIMIT {
                self.fail(format_args!("has a loop annotation that nests past the limit of {FOLLOWUP_LIMIT}"));
                continue;
            }
            self.text("!").number(node.id).text(" = distinct !{!").number(node.id);
            if self.loop_options(node, node.annotation, "loop_annotation", ANNOTATION).is_none() {
                self.fail("has a loop annotation that is no `#llvm.loop_annotation`");
            }
            self.text("}\n");
        }
    }

    /// Writes the options for the fields of `group`, which is part of `node`. `None` if it has no fields to read.
    fn loop_options(&mut self, node: Pending<'a>, group: Fragment<'a>, mnemonic: &str, known: Fields) -> Option<()> {
        for (name, value) in group.fields(mnemonic)? {
            let meaning = known.iter().find(|(field, _)| *field == name);
            if meaning.and_then(|&(_, meaning)| self.loop_option(node, meaning, value)).is_none() {
                self.fail(format_args!("has a loop annotation whose {name:?} cannot be written as LLVM IR"));
            }
        }
        Some(())
    }

    /// Writes what one field means. `None` if it has the wrong kind of value.
    fn loop_option(&mut self, node: Pending<'a>, meaning: Meaning, value: Fragment<'a>) -> Option<()> {
        let (name, operand) = match meaning {
            Location => return Some(()),
            Group(mnemonic, known) => return self.loop_options(node, value, mnemonic, known),
            Present(_) if !value.as_bool()? => return Some(()),
            Present(name) => (name, String::new()),
            Either(if_true, if_false) => (if value.as_bool()? { if_true } else { if_false }, String::new()),
            Boolean(name) => (name, format!(", i1 {}", value.as_bool()?)),
            Negated(name) => (name, format!(", i1 {}", !value.as_bool()?)),
            Count(name) => {
                let count = value.as_bool().map(i64::from).or_else(|| value.as_integer())?;
                (name, format!(", i32 {}", i32::try_from(count).ok()?))
            }
            Followup(name) => (name, format!(", !{}", self.loop_id(value.resolved()?, node.branch, node.depth + 1))),
        };
        self.text(", !{!\"llvm.").text(name).text("\"").text(&operand).text("}");
        Some(())
    }
}
