//! Enumerations and flags, with the numbers that MLIR gives them.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{enumeration, flags};

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident($($storage:tt)*) { $($variant:ident $keyword:literal $(= $value:literal)?),* })*) => {$(
        $(#[$doc])*
        #[enumeration($($storage)*)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] #[keyword = $keyword] $variant $(= $value)?),*
        }

        impl $name {
            /// How LLVM IR spells it: its keyword, without the `_` that MLIR puts before some.
            pub fn llvm_word(self) -> &'static str {
                match self { $(Self::$variant => $keyword),* }.trim_start_matches('_')
            }
        }
    )*};
}

keywords! {
    /// How an atomic access is ordered with others.
    Ordering(i64) {
        NotAtomic "not_atomic", Unordered "unordered", Monotonic "monotonic", Acquire "acquire" = 4, Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst"
    }
    /// What an `atomicrmw` computes.
    AtomicOp(i64) {
        Exchange "xchg", Add "add", Sub "sub", And "_and", Nand "nand", Or "_or", Xor "_xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", UIncWrap "uinc_wrap",
        UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat", FMaximum "fmaximum", FMinimum "fminimum"
    }
    /// What an `icmp` tests.
    ICmpPredicate(i64) {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge"
    }
    /// What an `fcmp` tests.
    FCmpPredicate(i64) {
        False "_false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord", Ueq "ueq",
        Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "_true"
    }
    /// How the linker treats a symbol.
    Linkage("llvm.linkage") {
        External "external", AvailableExternally "available_externally", Linkonce "linkonce",
        LinkonceOdr "linkonce_odr", Weak "weak", WeakOdr "weak_odr", Appending "appending", Internal "internal",
        Private "private", ExternWeak "extern_weak", Common "common"
    }
    /// Who sees a symbol outside of its shared library.
    Visibility(i64) { Default "default", Hidden "hidden", Protected "protected" }
    /// Where the address of a symbol does not matter.
    UnnamedAddress(i64) { None "none", Local "local_unnamed_addr", Global "unnamed_addr" }
    /// Whether a symbol comes from a Windows library, or is offered by one.
    DllStorage("llvm.dll_storage") { Import "dllimport", Export "dllexport" }
    /// How a thread finds its variable, where that is not the general way.
    TlsModel("llvm.tls_model") { LocalDynamic "localdynamic", InitialExec "initialexec", LocalExec "localexec" }
    /// Whether a call may or must reuse the caller's frame.
    TailCall("llvm.tailcallkind") { None "none", Tail "tail", MustTail "musttail", NoTail "notail" }
    /// Which of several sections with one key the linker keeps.
    ComdatKind(i64) {
        Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize"
    }
}

/// The case that LLVM IR spells `word`, where MLIR puts `_` before some keywords.
fn from_llvm_word<E: Enumeration>(word: &str) -> Option<E> {
    E::from_keyword(word).filter(|_| !word.starts_with('_')).or_else(|| E::from_keyword(&format!("_{word}")))
}

impl AtomicOp {
    /// What a word of LLVM IR stands for.
    pub fn from_llvm_word(word: &str) -> Option<Self> {
        from_llvm_word(word)
    }
}

impl FCmpPredicate {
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
