//! Facts about LLVM IR text that the reader and the writer share.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Op, OpDef, OpName};

use crate::attributes::{FastMathFlags, NoWrapFlags, OverflowFlags};
use crate::ops;

/// Starts the name of a global or a struct that has only a number. No name in LLVM can hold a zero byte.
pub(crate) const NAMELESS: &str = "\0nameless.";

/// The name of the `llvm.comdat` that holds a module's comdats.
pub(crate) const COMDATS: &str = "__llvm_global_comdat";

/// Whether a name, keyword or number can hold this byte without quotes.
pub(crate) const fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'$')
}

/// Whether a string can hold this byte without an escape.
pub(crate) const fn is_plain_in_string(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

/// Whether `text` is one keyword or number.
pub(crate) fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| is_in_word(byte) && byte != b'$')
}

/// Whether `text` can stand in the parentheses of an attribute, as `argmem: read` does.
pub(crate) fn is_attribute_argument(text: &[u8]) -> bool {
    text.iter().all(|&byte| is_in_word(byte) || b" ,:|()\"".contains(&byte))
}

/// Whether each parenthesis and quote that `text` opens is closed in it, and no other.
pub(crate) fn is_balanced(text: &str) -> bool {
    let step = |depth: u32, c| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    let unquoted = text.split('"').step_by(2).flat_map(str::chars);
    text.matches('"').count().is_multiple_of(2) && unquoted.into_iter().try_fold(0, step) == Some(0)
}

/// Whether `text` is one line that starts as an entry of a summary does, and closes all that it opens.
pub(crate) fn is_summary_entry(text: &str) -> bool {
    let Some((id, body)) = text.strip_prefix('^').and_then(|rest| rest.split_once(" = ")) else { return false };
    let mut unquoted = body.split('"').step_by(2).flat_map(str::bytes);
    id.parse::<u32>().is_ok()
        && is_balanced(body)
        && !body.contains(char::is_control)
        && unquoted.all(|byte| is_in_word(byte) || b" ,:^()[]".contains(&byte))
}

/// Whether LLVM, in any version from 17 to 23, has an attribute of this name.
#[rustfmt::skip]
pub(crate) fn is_attribute(word: &str) -> bool {
    matches!(word,
        "align" | "alignstack" | "allocalign" | "allockind" | "allocptr" | "allocsize" | "alwaysinline" | "argmemonly"
        | "builtin" | "byref" | "byval" | "captures" | "cold" | "convergent" | "coro_elide_safe"
        | "coro_only_destroy_when_complete" | "dead_on_return" | "dead_on_unwind" | "dereferenceable"
        | "dereferenceable_or_null" | "disable_sanitizer_instrumentation" | "elementtype" | "fn_ret_thunk_extern"
        | "hot" | "hybrid_patchable" | "immarg" | "inaccessiblemem_or_argmemonly" | "inaccessiblememonly" | "inalloca"
        | "initializes" | "inlinehint" | "inreg" | "jumptable" | "memory" | "minsize" | "mustprogress" | "naked"
        | "nest" | "noalias" | "nobuiltin" | "nocallback" | "nocapture" | "nocf_check" | "nocreateundeforpoison"
        | "nodivergencesource" | "noduplicate" | "noext" | "nofpclass" | "nofree" | "noimplicitfloat" | "noinline"
        | "nomerge" | "nonlazybind" | "nonnull" | "noprofile" | "norecurse" | "noredzone" | "noreturn"
        | "nosanitize_bounds" | "nosanitize_coverage" | "nosync" | "noundef" | "nounwind" | "null_pointer_is_valid"
        | "optdebug" | "optforfuzzing" | "optnone" | "optsize" | "preallocated" | "presplitcoroutine" | "range"
        | "readnone" | "readonly" | "returned" | "returns_twice" | "safestack" | "sanitize_address"
        | "sanitize_alloc_token" | "sanitize_hwaddress" | "sanitize_memory" | "sanitize_memtag"
        | "sanitize_numerical_stability" | "sanitize_realtime" | "sanitize_realtime_blocking" | "sanitize_thread"
        | "sanitize_type" | "shadowcallstack" | "signext" | "skipprofile" | "speculatable"
        | "speculative_load_hardening" | "sret" | "ssp" | "sspreq" | "sspstrong" | "strictfp" | "swiftasync"
        | "swifterror" | "swiftself" | "uwtable" | "vscale_range" | "willreturn" | "writable" | "writeonly"
        | "zeroext"
        // Since LLVM 23:
        | "denormal_fpenv" | "flatten" | "noipa" | "nooutline")
}

/// The keyword that a property of `op` holds.
pub(crate) fn keyword<E: Enumeration>(op: Op<'_>, property: &str) -> Option<E> {
    E::from_attribute(op.attribute(property)?)
}

/// How the flags of an instruction are kept.
#[derive(Clone, Copy)]
pub(crate) enum Flags {
    /// As a property that is present or not.
    One(&'static str),
    /// As bits, which the two functions turn into an attribute and back.
    Set(&'static [(&'static str, u64)], fn(u64) -> Option<Attribute>, fn(&Attribute) -> Option<u64>),
}

const fn set_of<E: Enumeration>(keywords: &'static [(&'static str, u64)]) -> Flags {
    Flags::Set(keywords, |bits| E::from_bits(bits).map(E::to_attribute), |value| E::from_attribute(value).map(E::bits))
}

/// The kinds of flags that follow the opcode of such an op, in their order, each with the slot of its property.
pub(crate) fn flags_of(name: OpName) -> impl Iterator<Item = (usize, Flags)> {
    const FASTMATH: (&str, Flags) = ("fastmathFlags", set_of::<FastMathFlags>(FastMathFlags::KEYWORDS));
    const OVERFLOW: (&str, Flags) = ("overflowFlags", set_of::<OverflowFlags>(OverflowFlags::KEYWORDS));
    const NO_WRAP: (&str, Flags) = ("noWrapFlags", set_of::<NoWrapFlags>(NoWrapFlags::KEYWORDS));
    const NON_NEGATIVE: (&str, Flags) = ("nonNeg", Flags::One("nneg"));
    let kinds: &[(&str, Flags)] = match name.as_str().strip_prefix("llvm.").unwrap_or_default() {
        "add" | "sub" | "mul" | "shl" | "trunc" => &[OVERFLOW],
        "getelementptr" => &[NO_WRAP],
        "udiv" | "sdiv" | "lshr" | "ashr" => &[("isExact", Flags::One("exact"))],
        "or" => &[("isDisjoint", Flags::One("disjoint"))],
        "zext" => &[NON_NEGATIVE],
        "uitofp" => &[FASTMATH, NON_NEGATIVE],
        "icmp" => &[("same_sign", Flags::One("samesign"))],
        _ => &[FASTMATH],
    };
    kinds.iter().filter_map(move |&(property, flags)| Some((name.property_slot(property)?, flags)))
}

/// The syntax that several instructions share after their opcode and flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// `i8 %a, %b`
    Binary,
    /// `i8 %a to i16`
    Cast,
    /// This many operands, each with its type. The result has the type of that at the second number.
    Typed(usize, usize),
}

/// The op and the form of an instruction whose form is a shared one. Its name is the opcode after `llvm.`.
pub(crate) fn plain_instruction(opcode: &str) -> Option<(OpName, Form)> {
    macro_rules! table {
        ($($form:expr => $($opcode:literal $op:ident)*;)*) => {
            match opcode {
                $($($opcode => Some((ops::$op::op_name(), $form)),)*)*
                _ => None,
            }
        };
    }
    table! {
        Form::Binary => "add" Add "sub" Sub "mul" Mul "shl" Shl "udiv" UDiv "sdiv" SDiv "urem" URem "srem" SRem
            "lshr" LShr "ashr" AShr "and" And "or" Or "xor" Xor "fadd" FAdd "fsub" FSub "fmul" FMul "fdiv" FDiv
            "frem" FRem;
        Form::Cast => "trunc" Trunc "zext" ZExt "sext" SExt "fptrunc" FPTrunc "fpext" FPExt "fptoui" FPToUI
            "fptosi" FPToSI "uitofp" UIToFP "sitofp" SIToFP "ptrtoint" PtrToInt "ptrtoaddr" PtrToAddr
            "inttoptr" IntToPtr "bitcast" Bitcast "addrspacecast" AddrSpaceCast;
        Form::Typed(1, 0) => "fneg" FNeg "freeze" Freeze;
        Form::Typed(3, 0) => "insertelement" InsertElement;
        Form::Typed(3, 1) => "select" Select;
    }
}
