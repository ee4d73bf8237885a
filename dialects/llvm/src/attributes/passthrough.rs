//! The attributes that LLVM gives a function, a call or a global, and the three places where an op holds them.
//!
//! 1. MLIR has a *property* for some, such as `no_unwind` or `target_cpu`. [`PROPERTIES`] lists those.
//! 2. The *passthrough* list holds others, each as `"key"` or `["key", "value"]`. A key that is a keyword of LLVM 22
//!    stands for that keyword, and its value is the number by which LLVM holds its argument. Any other key stands for
//!    an attribute in quotes.
//! 3. What is left, such as a keyword of LLVM 23, is in the [group](AttributeGroup) `attrs`, which MLIR does not know.
//!    Release 0.1 kept all attributes there.
//!
//! [`has_attribute`] and [`memory_effects_of`] look in all three.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Op, OpName, Text};

use super::{AttributeGroup, MemoryEffects, ModRef, PASSTHROUGH, QUOTED};
use crate::spelling::is_attribute;

/// How LLVM IR spells a property of a function or call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// A flag, as a keyword.
    Keyword,
    /// A flag, as `"key"`.
    QuotedFlag,
    /// A string, as `"key"="value"`.
    QuotedText,
    /// A boolean, as `"key"="true"`.
    QuotedBool,
    FramePointer,
    TargetFeatures,
    Memory,
    UnwindTable,
    VScaleRange,
}

impl Spelling {
    pub(crate) fn is_quoted(self) -> bool {
        !matches!(self, Self::Keyword | Self::Memory | Self::UnwindTable | Self::VScaleRange)
    }
}

/// A property that stands for an attribute of LLVM.
pub(crate) struct AttributeProperty {
    pub(crate) property: &'static str,
    pub(crate) key: &'static str,
    pub(crate) spelling: Spelling,
}

const fn row(property: &'static str, key: &'static str, spelling: Spelling) -> AttributeProperty {
    AttributeProperty { property, key, spelling }
}

pub(crate) const PROPERTIES: &[AttributeProperty] = &[
    row("convergent", "convergent", Spelling::Keyword),
    row("no_unwind", "nounwind", Spelling::Keyword),
    row("will_return", "willreturn", Spelling::Keyword),
    row("no_inline", "noinline", Spelling::Keyword),
    row("always_inline", "alwaysinline", Spelling::Keyword),
    row("inline_hint", "inlinehint", Spelling::Keyword),
    row("optimize_none", "optnone", Spelling::Keyword),
    row("memory_effects", "memory", Spelling::Memory),
    row("uwtable_kind", "uwtable", Spelling::UnwindTable),
    row("vscale_range", "vscale_range", Spelling::VScaleRange),
    row("frame_pointer", "frame-pointer", Spelling::FramePointer),
    row("target_features", "target-features", Spelling::TargetFeatures),
    row("target_cpu", "target-cpu", Spelling::QuotedText),
    row("tune_cpu", "tune-cpu", Spelling::QuotedText),
    row("reciprocal_estimates", "reciprocal-estimates", Spelling::QuotedText),
    row("prefer_vector_width", "prefer-vector-width", Spelling::QuotedText),
    row("denormal_fp_math", "denormal-fp-math", Spelling::QuotedText),
    row("denormal_fp_math_f32", "denormal-fp-math-f32", Spelling::QuotedText),
    row("fp_contract", "fp-contract", Spelling::QuotedText),
    row("instrument_function_entry", "instrument-function-entry", Spelling::QuotedText),
    row("instrument_function_exit", "instrument-function-exit", Spelling::QuotedText),
    row("no_infs_fp_math", "no-infs-fp-math", Spelling::QuotedBool),
    row("no_nans_fp_math", "no-nans-fp-math", Spelling::QuotedBool),
    row("no_signed_zeros_fp_math", "no-signed-zeros-fp-math", Spelling::QuotedBool),
    row("arm_streaming", "aarch64_pstate_sm_enabled", Spelling::QuotedFlag),
    row("arm_locally_streaming", "aarch64_pstate_sm_body", Spelling::QuotedFlag),
    row("arm_streaming_compatible", "aarch64_pstate_sm_compatible", Spelling::QuotedFlag),
    row("arm_new_za", "aarch64_new_za", Spelling::QuotedFlag),
    row("arm_in_za", "aarch64_in_za", Spelling::QuotedFlag),
    row("arm_out_za", "aarch64_out_za", Spelling::QuotedFlag),
    row("arm_inout_za", "aarch64_inout_za", Spelling::QuotedFlag),
    row("arm_preserves_za", "aarch64_preserves_za", Spelling::QuotedFlag),
];

/// The property or attribute that holds the passthrough list of an op called `name`. MLIR has none for calls.
pub(crate) fn passthrough_name(name: OpName) -> &'static str {
    match name.as_str() {
        "llvm.func" => "passthrough",
        "llvm.mlir.global" => "target_specific_attrs",
        _ => PASSTHROUGH,
    }
}

/// Whether `key` stands for a keyword in a passthrough list, and not for an attribute in quotes.
pub(crate) fn is_passthrough_keyword(key: &str) -> bool {
    let is_older = matches!(key, "argmemonly" | "inaccessiblememonly" | "inaccessiblemem_or_argmemonly" | "nocapture");
    let is_newer = matches!(key, "denormal_fpenv" | "flatten" | "noipa" | "nooutline");
    is_attribute(key) && !is_older && !is_newer
}

/// An entry of a passthrough list.
pub(crate) struct Entry<'a> {
    pub(crate) key: &'a Text,
    pub(crate) value: Option<&'a Text>,
}

impl<'a> Entry<'a> {
    /// `None` unless `entry` is a string or a pair of them.
    pub(crate) fn of(entry: &'a Attribute) -> Option<Self> {
        if let Some(key) = entry.as_text() {
            return Some(Self { key, value: None });
        }
        let pair = entry.get::<Array>().filter(|pair| pair.len() == 2)?;
        Some(Self { key: pair.get(0)?.as_text()?, value: Some(pair.get(1)?.as_text()?) })
    }

    /// The value as a number, which may be decimal or hexadecimal.
    pub(crate) fn number(&self) -> Option<u64> {
        let text = self.value?.as_str()?;
        match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok().or_else(|| text.parse::<i64>().ok().map(|signed| signed as u64)),
        }
    }
}

fn find_entry<'a>(list: Option<&'a Attribute>, key: &str) -> Option<Entry<'a>> {
    list?.get::<Array>()?.iter().filter_map(Entry::of).find(|entry| entry.key == key)
}

/// The words of `allockind`, in the order of their bits.
const ALLOCATION_KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];

/// The number for the keyword `key` with `argument`, which is a number or the text in its parentheses.
pub(crate) fn argument_to_number(key: &str, argument: &Attribute) -> Option<u64> {
    let text = argument.as_text().and_then(Text::as_str);
    match key {
        "alignstack" => argument.as_i64()?.try_into().ok(),
        "memory" => MemoryEffects::from_llvm_text(text?).map(|effects| effects.to_number()),
        "allocsize" => {
            // The high half is the position of the size. The low half is that of the count, or all ones for none.
            let (size, count) = argument_pair(argument)?;
            Some(u64::from(size) << 32 | u64::from(count.unwrap_or(u32::MAX)))
        }
        "allockind" => {
            let mut bits = 0;
            for word in text?.trim_matches('"').split(',') {
                bits |= 1 << ALLOCATION_KINDS.iter().position(|&kind| kind == word)?;
            }
            Some(bits)
        }
        _ => None,
    }
}

/// The one or two numbers of an argument such as that of `allocsize(0, 1)`.
pub(crate) fn argument_pair(argument: &Attribute) -> Option<(u32, Option<u32>)> {
    if let Some(only) = argument.as_i64() {
        return Some((only.try_into().ok()?, None));
    }
    let (first, second) = argument.as_text()?.as_str()?.split_once(',')?;
    Some((first.trim().parse().ok()?, Some(second.trim().parse().ok()?)))
}

/// What follows the keyword `key` in a group of attributes, if LLVM holds its argument as `number`.
pub(crate) fn number_to_argument(key: &str, number: u64) -> Option<String> {
    let (high, low) = (number >> 32, number as u32);
    Some(match key {
        "alignstack" | "align" => format!("={number}"),
        "memory" => format!("({})", MemoryEffects::from_number(number)?.to_llvm_text()),
        "allocsize" if low == u32::MAX => format!("({high})"),
        "allocsize" | "vscale_range" => format!("({high},{low})"),
        "uwtable" if number == 1 => "(sync)".to_owned(),
        "uwtable" if number == 2 => String::new(),
        "allockind" if number >> ALLOCATION_KINDS.len() == 0 => {
            let set = ALLOCATION_KINDS.iter().enumerate().filter(|&(bit, _)| number >> bit & 1 == 1);
            format!("(\"{}\")", set.map(|(_, &word)| word).collect::<Vec<_>>().join(","))
        }
        _ => return None,
    })
}

fn group_of(op: Op<'_>) -> Option<&AttributeGroup> {
    op.attribute("attrs")?.get()
}

/// Whether the function, call or global `op` has the attribute that LLVM IR calls `key`, with any value or none. For a
/// call, it does not look at the callee.
///
/// ```
/// # use isogloss_ir::{Context, Ir};
/// use isogloss_llvm::attributes::has_attribute;
///
/// let text = r#"llvm.func @jump() attributes {no_unwind, passthrough = ["returns_twice"]}"#;
/// let ir = Ir::parse(&Context::new().with::<isogloss_llvm::LlvmDialect>()?, text)?;
/// let function = ir.root().children().next().unwrap();
/// assert!(has_attribute(function, "nounwind") && has_attribute(function, "returns_twice"));
/// assert!(!has_attribute(function, "noinline"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn has_attribute(op: Op<'_>, key: &str) -> bool {
    attribute_value(op, key).is_some()
}

/// Whether `op` is in a coroutine that is not yet split. That may go on in another thread after it is suspended, so what
/// depends only on the thread must count as a read of memory.
pub(crate) fn may_change_thread(op: Op<'_>) -> bool {
    op.ancestors().any(|outer| has_attribute(outer, "presplitcoroutine"))
}

/// The value of the attribute of `op` that LLVM IR calls `key`, as the place that holds it has it. An attribute without
/// a value gives `unit`.
pub(crate) fn attribute_value(op: Op<'_>, key: &str) -> Option<Attribute> {
    let in_list = |list| find_entry(list, key).map(|entry| entry.value.cloned().map_or(Attribute::UNIT, Into::into));
    let in_property = PROPERTIES.iter().find(|row| row.key == key).and_then(|row| op.attribute(row.property));
    in_property.cloned().or_else(|| in_list(op.attribute(passthrough_name(op.name())))).or_else(|| {
        let group = group_of(op)?;
        group.get(&format!("llvm.{key}")).cloned().or_else(|| in_list(group.get(QUOTED)))
    })
}

/// What the function or call `op` says that it does to memory, if it says anything. For a call, it does not look at the
/// callee.
pub fn memory_effects_of(op: Op<'_>) -> Option<MemoryEffects> {
    if let Some(effects) = op.attribute("memory_effects") {
        effects.get().cloned()
    } else if let Some(entry) = find_entry(op.attribute(passthrough_name(op.name())), "memory") {
        MemoryEffects::from_number(entry.number()?)
    } else if let Some(text) = group_of(op).and_then(|group| group.get("llvm.memory")) {
        MemoryEffects::from_llvm_text(text.as_text()?.as_str()?)
    } else if has_attribute(op, "readnone") {
        Some(MemoryEffects::uniform(ModRef::None))
    } else {
        has_attribute(op, "readonly").then(|| MemoryEffects::uniform(ModRef::Read))
    }
}
