//! The keywords, constants and metadata that ops of the `llvm` dialect hold, and the names of their attributes.

mod access;
mod class;
mod constant;
mod convention;
pub mod debug;
mod keywords;
mod loops;
mod metadata;

pub use access::{
    AccessGroup, AliasScope, AliasScopeDomain, MmraTag, TbaaMember, TbaaMembers, TbaaNode, TbaaRoot, TbaaTag, TbaaType,
};
pub use constant::{BlockTag, Expression, Poison, TypedValue, Undef, Zero};
pub use convention::CallingConvention;
use isogloss_ir::{Attribute, Dictionary, Invalid, Registry, attr_def};
pub use keywords::{
    AtomicOp, ComdatKind, DllStorage, FCmpPredicate, FastMathFlags, ICmpPredicate, Linkage, NoWrapFlags, Ordering,
    OverflowFlags, Sanitizers, TailCall, TlsModel, UnnamedAddress, Visibility,
};
pub use loops::{
    Distribute, Interleave, Licm, LoopAnnotation, Peeled, Pipeline, Unroll, UnrollAndJam, Unswitch, Vectorize,
};
pub use metadata::{Field, Metadata, Node};

/// The attribute of an op that holds the `!dbg` that it was read with: the id of a node, a location, or a subprogram.
pub const DEBUG_LOCATION: &str = "llvm.dbg";
/// The attribute of an inlined op that lists the [`DEBUG_LOCATION`] of each call it was inlined at, the innermost first.
pub const INLINED_AT: &str = "llvm.inlined_at";
/// The attribute of a branch that tells its `!llvm.loop` node from others with the same [`LoopAnnotation`].
pub const LOOP_ID: &str = "llvm.loop_id";
/// The attribute of an op that holds an [`MmraTag`], or an array of them.
pub const MMRA: &str = "llvm.mmra";
/// The attribute of an op that holds its other attachments, as a [`Node`] with a field for each.
pub const ATTACHMENTS: &str = "llvm.attached";
/// The attribute of a module that holds its `source_filename`.
pub const SOURCE_FILENAME: &str = "llvm.source_filename";
/// The attribute of a module that holds its `target datalayout`.
pub const DATA_LAYOUT: &str = "llvm.data_layout";
/// The attribute of a module that holds its `target triple`.
pub const TARGET_TRIPLE: &str = "llvm.target_triple";
/// The attribute of a module that holds the lines of its `module asm`. A line with settings of its own is a
/// dictionary: `{line = "nop", target_cpu = "generic"}`.
pub const MODULE_ASM: &str = "llvm.module_asm";
/// The key of the text in a line of [`MODULE_ASM`] that is a dictionary.
pub(crate) const ASM_LINE: &str = "line";
/// The other keys of such a line.
pub(crate) const ASM_SETTINGS: [&str; 2] = ["target_features", "target_cpu"];
/// The attribute of an `llvm.br` whose block only hands the result of a terminator to a phi.
pub const EDGE: &str = "llvm.edge";
/// The entry of a dictionary of LLVM attributes that holds those in quotes, each as `"key"` or `["key", "value"]`.
pub const QUOTED: &str = "llvm.passthrough";

/// The LLVM attributes of a function or call, in the form that those of an argument have:
/// `#llvm.attrs<{llvm.nounwind, llvm.memory = "none", llvm.passthrough = [["frame-pointer", "all"]]}>`.
#[attr_def("llvm.attrs", alias = "attrs", verify = verify_group)]
pub struct AttributeGroup {
    /// A dictionary.
    entries: Attribute,
}

fn verify_group(group: &AttributeGroup) -> Result<(), Invalid> {
    Invalid::unless(group.entries.is::<Dictionary>(), || "a group of attributes holds a dictionary")
}

impl AttributeGroup {
    /// The entries of `group`, if that is a group.
    pub(crate) fn entries_of(group: &Attribute) -> Option<&Dictionary> {
        group.get::<Self>()?.entries.get()
    }

    /// The entry for the LLVM attribute `name`, such as `llvm.nounwind`.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.entries.get::<Dictionary>()?.get(name)
    }
}

/// Registers MLIR's attributes for metadata.
pub(crate) fn register_metadata(registry: &mut Registry) {
    access::register(registry);
    debug::register(registry);
    loops::register(registry);
}
