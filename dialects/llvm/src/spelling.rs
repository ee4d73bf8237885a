//! Facts about LLVM IR text that the reader and the writer share.

use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::{Attribute, Op, OpDef, OpName};

use crate::attributes::{FastMathFlags, NoWrapFlags, OverflowFlags, OverflowProperty};
use crate::ops;

/// The prefix of the name that a global or struct gets if LLVM IR gives it only a number, such as `@7`. No name in LLVM
/// can hold a zero byte, so these never clash with real names.
pub(crate) const UNNAMED_PREFIX: &str = "\0nameless.";

/// The name of the `llvm.comdat` op that holds a module's comdats. It is the name that MLIR uses.
pub(crate) const COMDAT_TABLE: &str = "__llvm_global_comdat";

/// The global that lists the functions which run when a module is loaded.
pub(crate) const CONSTRUCTORS: &str = "llvm.global_ctors";
/// The global that lists those which run when it is unloaded.
pub(crate) const DESTRUCTORS: &str = "llvm.global_dtors";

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

/// The bytes of `text` that are outside of string literals. LLVM has no escaped quote, so each `"` opens or closes one.
fn unquoted_bytes(text: &str) -> impl Iterator<Item = u8> {
    text.split('"').step_by(2).flat_map(str::bytes)
}

/// Whether the parentheses and quotes in `text` are balanced.
pub(crate) fn is_balanced(text: &str) -> bool {
    let mut depth = 0u32;
    for byte in unquoted_bytes(text) {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 0 => return false,
            b')' => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && text.matches('"').count().is_multiple_of(2)
}

/// Whether `text` has the shape of one entry of a module summary: a single line `^7 = ...` with balanced parentheses.
pub(crate) fn is_summary_entry(text: &str) -> bool {
    let Some((id, body)) = text.strip_prefix('^').and_then(|rest| rest.split_once(" = ")) else { return false };
    id.parse::<u32>().is_ok()
        && is_balanced(body)
        && !body.contains(char::is_control)
        && unquoted_bytes(body).all(|byte| is_in_word(byte) || b" ,:^()[]".contains(&byte))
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

/// The value of a property of `op` that is an enumeration, for code that handles several kinds of op alike.
pub(crate) fn enum_property<E: Enumeration>(op: Op<'_>, property: &str) -> Option<E> {
    E::from_attribute(op.attribute(property)?)
}

/// How one property stores some of the flags of an instruction.
#[derive(Clone, Copy)]
pub(crate) enum FlagEncoding {
    /// The property is a unit attribute, which is present if the instruction has this keyword.
    Unit(&'static str),
    /// The property is a set of bits.
    Bits {
        /// Each keyword, with the bits that it stands for.
        keywords: &'static [(&'static str, u64)],
        to_attribute: fn(u64) -> Option<Attribute>,
        to_bits: fn(&Attribute) -> Option<u64>,
    },
}

impl FlagEncoding {
    const fn bits_of<E: Enumeration>(keywords: &'static [(&'static str, u64)]) -> Self {
        Self::Bits {
            keywords,
            to_attribute: |bits| E::from_bits(bits).map(E::to_attribute),
            to_bits: |value| E::from_attribute(value).map(E::bits),
        }
    }
}

/// A property of an op that holds flags, such as `nuw nsw` or `exact`.
pub(crate) struct FlagProperty {
    /// The position of the property among those of the op.
    pub(crate) slot: usize,
    pub(crate) encoding: FlagEncoding,
}

/// The properties of the op `name` that hold flags, in the order in which their keywords follow the opcode.
pub(crate) fn flag_properties(name: OpName) -> impl Iterator<Item = FlagProperty> {
    type Named = (&'static str, FlagEncoding);
    const FASTMATH: Named = ("fastmathFlags", FlagEncoding::bits_of::<FastMathFlags>(FastMathFlags::KEYWORDS));
    const OVERFLOW: Named = (
        "overflowFlags",
        FlagEncoding::Bits {
            keywords: OverflowFlags::KEYWORDS,
            to_attribute: |bits| OverflowFlags::from_bits(bits).map(Attribute::from),
            to_bits: |value| <OverflowProperty as PropertyValue>::read(value).map(Enumeration::bits),
        },
    );
    const NO_WRAP: Named = ("noWrapFlags", FlagEncoding::bits_of::<NoWrapFlags>(NoWrapFlags::KEYWORDS));
    const NON_NEGATIVE: Named = ("nonNeg", FlagEncoding::Unit("nneg"));
    let candidates: &[Named] = match name.as_str().strip_prefix("llvm.").unwrap_or_default() {
        "add" | "sub" | "mul" | "shl" | "trunc" => &[OVERFLOW],
        "getelementptr" => &[NO_WRAP],
        "udiv" | "sdiv" | "lshr" | "ashr" => &[("isExact", FlagEncoding::Unit("exact"))],
        "or" => &[("isDisjoint", FlagEncoding::Unit("disjoint"))],
        "zext" => &[NON_NEGATIVE],
        "uitofp" => &[FASTMATH, NON_NEGATIVE],
        "icmp" => &[("same_sign", FlagEncoding::Unit("samesign"))],
        // Any other op takes fast-math flags if it declares the property, and no flags if it does not.
        _ => &[FASTMATH],
    };
    candidates
        .iter()
        .filter_map(move |&(property, encoding)| Some(FlagProperty { slot: name.property_slot(property)?, encoding }))
}

/// The keywords for the bits in `set`. A keyword for several bits must stand before those for each of them.
pub(crate) fn keywords_for(keywords: &'static [(&'static str, u64)], set: u64) -> impl Iterator<Item = &'static str> {
    let mut unspelled = set;
    keywords.iter().filter_map(move |&(keyword, bits)| {
        let is_set = unspelled & bits == bits;
        if is_set {
            unspelled &= !bits;
        }
        is_set.then_some(keyword)
    })
}

/// Shows `visit` each keyword that follows the opcode of `op`.
pub(crate) fn visit_flags(op: Op<'_>, mut visit: impl FnMut(&'static str)) {
    for property in flag_properties(op.name()) {
        match (op.property_at(property.slot), property.encoding) {
            (None, _) => {}
            (Some(_), FlagEncoding::Unit(keyword)) => visit(keyword),
            (Some(value), FlagEncoding::Bits { keywords, to_bits, .. }) => {
                keywords_for(keywords, to_bits(value).unwrap_or(0)).for_each(&mut visit);
            }
        }
    }
}

/// The syntax that several instructions share after their opcode and flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// `i8 %a, %b`
    Binary,
    /// `i8 %a to i16`
    Cast,
    /// `count` operands, each with its type. The result has the type of the operand at the position `result_like`.
    TypedOperands { count: usize, result_like: usize },
}

/// The form of the instruction `opcode`, if it is a [regular](regular_instruction) one.
pub(crate) fn form_of(opcode: &str) -> Option<Form> {
    regular_instruction(opcode).map(|(_, form)| form)
}

/// The op and the form of `opcode`, if that instruction is regular: it has one of the shared forms, and its op is called
/// `llvm.OPCODE`.
pub(crate) fn regular_instruction(opcode: &str) -> Option<(OpName, Form)> {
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
        Form::TypedOperands { count: 1, result_like: 0 } => "fneg" FNeg "freeze" Freeze;
        Form::TypedOperands { count: 3, result_like: 0 } => "insertelement" InsertElement;
        Form::TypedOperands { count: 3, result_like: 1 } => "select" Select;
    }
}
