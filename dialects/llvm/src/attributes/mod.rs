//! The keywords, constants and metadata that ops of the `llvm` dialect hold, and the names of their attributes.

mod access;
mod class;
mod constant;
mod convention;
pub mod debug;
mod function;
mod keywords;
mod loops;
mod metadata;
mod module;
pub(crate) mod passthrough;

pub use access::{
    AccessGroup, AliasScope, AliasScopeDomain, MmraTag, TbaaMember, TbaaMembers, TbaaNode, TbaaRoot, TbaaTag, TbaaType,
};
pub use constant::{BlockAddress, BlockTag, DsoLocalEquivalent, Expression, Poison, TypedValue, Undef, Zero};
pub use convention::CallingConvention;
pub use function::{
    ConstantRange, Dereferenceable, FramePointer, MemoryEffects, ModRef, TargetFeatures, UnwindTable, VScaleRange,
    VectorTypeHint, WorkgroupAttribution,
};
use isogloss_ir::{Attribute, Dictionary, Invalid, Registry, attr_def};
pub(crate) use keywords::MetadataSpelling;
pub use keywords::{
    AsmDialect, AtomicOp, ComdatKind, ComdatSelection, DllStorage, ExceptionBehavior, FCmpPredicate, FastMathFlags,
    ICmpPredicate, Linkage, NamedOverflow, NoWrapFlags, Ordering, OverflowFlags, OverflowProperty, RoundingMode,
    Sanitizers, TailCall, TlsModel, UnnamedAddress, Visibility,
};
pub use loops::{
    Distribute, Interleave, Licm, LoopAnnotation, Peeled, Pipeline, Unroll, UnrollAndJam, Unswitch, Vectorize,
};
pub use metadata::{Field, Metadata, Node};
pub use module::{
    AddressSpace, CallGraphEdge, DependentLibraries, FlagBehavior, ModuleFlag, ProfileFormat, ProfilePercentile,
    ProfileSummary, Target,
};
pub(crate) use passthrough::{attribute_value, may_change_thread};
pub use passthrough::{has_attribute, memory_effects_of};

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
/// The attribute of a module that holds named metadata: for each list an array of its name and its nodes, each of which is
/// an array of strings, numbers and such arrays. The lists are written in this order, also those that ops add to.
pub const NAMED_METADATA: &str = "llvm.named_metadata";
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
pub const ASM_LINE: &str = "line";
/// The other keys of such a line.
pub(crate) const ASM_SETTINGS: [&str; 2] = ["target_features", "target_cpu"];
/// The attribute of an `llvm.br` whose block only hands the result of a terminator to a phi.
pub const EDGE: &str = "llvm.edge";
/// The attribute of a call that holds the LLVM attributes for which it has no property, in the form that the property
/// `passthrough` of a function has.
pub const PASSTHROUGH: &str = "llvm.passthrough";
/// The attribute of an intrinsic's op that holds the `tail` or `notail` of its call, as a [`TailCall`].
pub const TAIL_CALL: &str = "llvm.tail";
/// The attribute that stands in for `arg_attrs` on an intrinsic or inline assembly that has no such property.
pub const CALL_ARGUMENT_ATTRIBUTES: &str = "llvm.arg_attrs";
/// The attribute that stands in for `res_attrs` in the same way.
pub const CALL_RESULT_ATTRIBUTES: &str = "llvm.res_attrs";
/// The attribute of an op that is part of a constant in LLVM IR, and no instruction, while its operands are constants.
pub const CONSTANT_EXPRESSION: &str = "llvm.constant_expr";
/// The attribute of a constant `llvm.getelementptr` that holds its `inrange`, as [`Expression::range`] does.
pub const IN_RANGE: &str = "llvm.inrange";
/// The attribute of a terminator that holds the order of the entries of its block's phis, if that is not the order of
/// the edges. It has the number of an edge for each entry of each phi, or of just one if they all agree.
pub const PHI_ORDER: &str = "llvm.phi_order";
/// The entry of a dictionary of LLVM attributes that holds those in quotes, each as `"key"` or `["key", "value"]`.
pub const QUOTED: &str = "llvm.passthrough";

/// The LLVM attributes of a function or call that MLIR cannot hold, in the form that those of an argument have:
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

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($method:ident: $($kind:ident)*) => { $(registry.$method::<$kind>();)* };
    }
    each! {
        attribute: AddressSpace AttributeGroup BlockAddress BlockTag CallGraphEdge CallingConvention ComdatSelection
        ConstantRange DependentLibraries Dereferenceable DsoLocalEquivalent Expression MemoryEffects ModuleFlag
        NamedOverflow Node Poison ProfilePercentile ProfileSummary Target TargetFeatures TypedValue Undef VScaleRange
        VectorTypeHint WorkgroupAttribution Zero
    }
    each!(enumeration: DllStorage FastMathFlags FramePointer Linkage Sanitizers TailCall TlsModel UnwindTable);
    access::register(registry);
    debug::register(registry);
    loops::register(registry);
}
