//! Enumerations and flags, with the numbers that MLIR gives them.

use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{Attribute, Parsed, Parser, Printer, attr_def, enumeration, flags};

/// How an atomic access is ordered with others.
#[enumeration(i64)]
#[non_exhaustive]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire = 4,
    Release,
    AcqRel,
    SeqCst,
}

/// What an `atomicrmw` computes.
#[enumeration(i64)]
#[non_exhaustive]
pub enum AtomicOp {
    #[keyword = "xchg"]
    Exchange,
    Add,
    Sub,
    #[keyword = "_and"]
    And,
    Nand,
    #[keyword = "_or"]
    Or,
    #[keyword = "_xor"]
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    UIncWrap,
    UDecWrap,
    USubCond,
    USubSat,
    FMaximum,
    FMinimum,
    #[keyword = "fmaximumnum"]
    FMaximumNum,
    #[keyword = "fminimumnum"]
    FMinimumNum,
}

/// What an `icmp` tests.
#[enumeration(i64)]
#[non_exhaustive]
pub enum ICmpPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// What an `fcmp` tests.
#[enumeration(i64)]
#[non_exhaustive]
pub enum FCmpPredicate {
    #[keyword = "_false"]
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    #[keyword = "_true"]
    True,
}

/// How the linker treats a symbol.
#[enumeration("llvm.linkage")]
#[non_exhaustive]
pub enum Linkage {
    External,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Appending,
    Internal,
    Private,
    ExternWeak,
    Common,
}

impl Linkage {
    /// Whether the linker may put another definition, which does other things, in the place of one with this linkage.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::ExternWeak | Self::Common)
    }

    /// Whether no other object file sees a symbol with this linkage.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

/// Who sees a symbol outside of its shared library.
#[enumeration(i64)]
#[non_exhaustive]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

/// Where the address of a symbol does not matter.
#[enumeration(i64)]
#[non_exhaustive]
pub enum UnnamedAddress {
    None,
    #[keyword = "local_unnamed_addr"]
    Local,
    #[keyword = "unnamed_addr"]
    Global,
}

/// Whether a symbol comes from a Windows library, or is offered by one.
#[enumeration("llvm.dll_storage")]
#[non_exhaustive]
pub enum DllStorage {
    #[keyword = "dllimport"]
    Import,
    #[keyword = "dllexport"]
    Export,
}

/// How a thread finds its variable, where that is not the general way.
#[enumeration("llvm.tls_model")]
#[non_exhaustive]
pub enum TlsModel {
    #[keyword = "localdynamic"]
    LocalDynamic,
    #[keyword = "initialexec"]
    InitialExec,
    #[keyword = "localexec"]
    LocalExec,
}

/// Whether a call may or must reuse the caller's frame.
#[enumeration("llvm.tailcallkind")]
#[non_exhaustive]
pub enum TailCall {
    None,
    Tail,
    #[keyword = "musttail"]
    MustTail,
    #[keyword = "notail"]
    NoTail,
}

/// Which of several sections with one key the linker keeps.
#[enumeration(i64)]
#[non_exhaustive]
pub enum ComdatKind {
    Any,
    #[keyword = "exactmatch"]
    ExactMatch,
    Largest,
    #[keyword = "nodeduplicate"]
    NoDeduplicate,
    #[keyword = "samesize"]
    SameSize,
}

/// A [`ComdatKind`] as an attribute of its own: `#llvm<comdat any>`.
#[attr_def("llvm.comdat", parse = parse_selection, print = print_selection)]
pub struct ComdatSelection {
    kind: ComdatKind,
}

fn parse_selection(p: &mut Parser<'_>) -> Parsed<ComdatSelection> {
    ComdatKind::parse_keywords(p).map(ComdatSelection::new)
}

fn print_selection(selection: &ComdatSelection, p: &mut Printer<'_>) {
    p.text(" ").text(selection.kind.keyword());
}

/// [`OverflowFlags`] as an attribute of their own: `#llvm.overflow<nsw, nuw>`.
#[attr_def("llvm.overflow")]
pub struct NamedOverflow {
    flags: OverflowFlags,
}

/// A property that holds [`OverflowFlags`]. As in MLIR, it may be given as a number or as a [`NamedOverflow`].
#[derive(Debug)]
pub enum OverflowProperty {}

impl PropertyValue for OverflowProperty {
    type Owned = OverflowFlags;
    type Ref<'a> = OverflowFlags;

    fn summary() -> String {
        OverflowFlags::summary()
    }

    #[inline]
    fn read(attribute: &Attribute) -> Option<OverflowFlags> {
        OverflowFlags::read(attribute).or_else(|| attribute.get().map(NamedOverflow::flags).copied())
    }

    fn write(flags: OverflowFlags) -> Attribute {
        flags.into()
    }

    fn starts(p: &Parser<'_>) -> bool {
        <OverflowFlags as PropertyValue>::starts(p)
    }

    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        <OverflowFlags as PropertyValue>::parse(p)
    }

    fn print(attribute: &Attribute, p: &mut Printer<'_>) {
        if let Some(flags) = Self::read(attribute) {
            flags.print_keywords(p);
        }
    }
}

/// The syntax of inline assembly for x86.
#[enumeration(i64)]
#[non_exhaustive]
pub enum AsmDialect {
    Att,
    Intel,
}

/// How a constrained intrinsic rounds.
#[enumeration(i64)]
#[non_exhaustive]
pub enum RoundingMode {
    #[keyword = "towardzero"]
    TowardZero,
    #[keyword = "tonearest"]
    ToNearest,
    Upward,
    Downward,
    #[keyword = "tonearestaway"]
    ToNearestAway,
    /// As the processor is set to.
    Dynamic = 7,
}

/// Whether the exceptions that a constrained intrinsic raises can be observed.
#[enumeration(i64)]
#[non_exhaustive]
pub enum ExceptionBehavior {
    Ignore,
    #[keyword = "maytrap"]
    MayTrap,
    Strict,
}

/// An enumeration that LLVM IR spells as a string of metadata: a prefix and its keyword.
pub(crate) trait MetadataSpelling: Enumeration + std::fmt::Display {
    const PREFIX: &str;

    fn to_metadata(self) -> String {
        format!("{}{self}", Self::PREFIX)
    }

    fn from_metadata(text: &str) -> Option<Self> {
        Self::from_keyword(text.strip_prefix(Self::PREFIX)?)
    }
}

impl MetadataSpelling for RoundingMode {
    const PREFIX: &str = "round.";
}

impl MetadataSpelling for ExceptionBehavior {
    const PREFIX: &str = "fpexcept.";
}

/// The case that LLVM IR spells `word`, where MLIR puts `_` before some keywords.
fn from_llvm_word<E: Enumeration>(word: &str) -> Option<E> {
    E::from_keyword(word).filter(|_| !word.starts_with('_')).or_else(|| E::from_keyword(&format!("_{word}")))
}

impl AtomicOp {
    /// How LLVM IR spells it: its keyword, without the `_` that MLIR puts before some.
    pub fn llvm_word(self) -> &'static str {
        self.keyword().trim_start_matches('_')
    }

    /// What a word of LLVM IR stands for.
    pub fn from_llvm_word(word: &str) -> Option<Self> {
        from_llvm_word(word)
    }
}

impl FCmpPredicate {
    /// How LLVM IR spells it: its keyword, without the `_` that MLIR puts before some.
    pub fn llvm_word(self) -> &'static str {
        self.keyword().trim_start_matches('_')
    }

    /// What a word of LLVM IR stands for.
    pub fn from_llvm_word(word: &str) -> Option<Self> {
        from_llvm_word(word)
    }
}

macro_rules! flag_sets {
    ($($(#[$doc:meta])* $name:ident($($storage:tt)*) { $($variant:ident $keyword:literal = $value:tt),* })*) => {$(
        $(#[$doc])*
        #[flags($($storage)*)]
        pub enum $name {
            /// No flag.
            None = 0,
            $(#[doc = concat!("`", $keyword, "`")] #[keyword = $keyword] $variant = $value),*
        }

        impl $name {
            /// Each keyword with the flags that it stands for, in the order in which LLVM IR spells them.
            pub(crate) const KEYWORDS: &[(&str, u64)] = &[$(($keyword, $value)),*];
        }
    )*};
}

flag_sets! {
    /// The kinds of wrapping that make the result poison.
    OverflowFlags(i32) { Nsw "nsw" = 1, Nuw "nuw" = 2 }
    /// The kinds of wrapping that make an address poison.
    NoWrapFlags(i32, separator = "|") { Inbounds "inbounds" = 3, Nusw "nusw" = 2, Nuw "nuw" = 4 }
    /// The liberties that may be taken with floats.
    FastMathFlags("llvm.fastmath") {
        Fast "fast" = 127, Nnan "nnan" = 1, Ninf "ninf" = 2, Nsz "nsz" = 4, Arcp "arcp" = 8, Contract "contract" = 16,
        Afn "afn" = 32, Reassoc "reassoc" = 64
    }
    /// How sanitizers treat a global.
    Sanitizers("llvm.sanitizers") {
        NoAddress "no_sanitize_address" = 1, NoHwaddress "no_sanitize_hwaddress" = 2, Memtag "sanitize_memtag" = 4,
        AddressDyninit "sanitize_address_dyninit" = 8
    }
}
