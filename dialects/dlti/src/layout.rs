//! What the entries of a [`DataLayoutSpec`] mean.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::layout::{Alignment, DataLayout, LayoutSource};
use isogloss_ir::types::OpaqueType;
use isogloss_ir::{Attribute, Invalid, Op, Text, Type, Verdict, bail, ensure};

use crate::DATA_LAYOUT;
use crate::attributes::DataLayoutSpec;

/// The key of the byte order: `"little"` or `"big"`.
pub const ENDIANNESS: &str = "dlti.endianness";
/// The key of the way in which symbols are named in object files, as LLVM's letter for it.
pub const MANGLING: &str = "dlti.mangling_mode";
/// The key of the address space that memory is in unless it says another.
pub const DEFAULT_SPACE: &str = "dlti.default_memory_space";
/// The key of the address space of stack slots.
pub const STACK_SPACE: &str = "dlti.alloca_memory_space";
/// The key of the address space of code.
pub const PROGRAM_SPACE: &str = "dlti.program_memory_space";
/// The key of the address space of globals.
pub const GLOBAL_SPACE: &str = "dlti.global_memory_space";
/// The key of the alignment of the stack, in bits.
pub const STACK_ALIGNMENT: &str = "dlti.stack_alignment";
/// The key of a [`FunctionPointerAlignment`](crate::attributes::FunctionPointerAlignment).
pub const FUNCTION_POINTER_ALIGNMENT: &str = "dlti.function_pointer_alignment";
/// The key of the widths of the integers that the processor has, as an `array<i32>`.
pub const NATIVE_WIDTHS: &str = "dlti.legal_int_widths";

/// The interface of a type of another dialect that can be the key of an entry, as `!llvm.ptr` can.
pub trait LayoutKey {
    /// Changes `layout` as the entry for this type with `value` says.
    fn apply_entry(&self, value: &Attribute, layout: &mut DataLayout) -> Result<(), Invalid>;
}

/// The numbers in the value of an entry, which is a vector of at most four `i64`.
pub fn numbers(value: &Attribute) -> Option<Vec<u32>> {
    let dense = value.get::<DenseElements>().filter(|dense| dense.ty().element_or_self() == Type::i64())?;
    (dense.len() <= 4).then(|| dense.scalars().map(|number| number.as_i64()?.try_into().ok()).collect())?
}

/// The alignment for the required one in bits, and perhaps the preferred one.
pub fn alignment(bits: &[u32]) -> Result<Alignment, Invalid> {
    let bytes = |bits: u32| bits.is_multiple_of(8).then_some(u64::from(bits / 8));
    let found = match *bits {
        [required] | [required, _] => bytes(required).zip(bytes(bits[bits.len() - 1])),
        _ => None,
    };
    found.and_then(|(required, preferred)| Alignment::new(required, preferred)).ok_or_else(|| {
        Invalid::rule("an alignment must be a power of two of bytes, and a preferred one at least as large")
    })
}

pub(crate) const SOURCE: LayoutSource = LayoutSource(|name, value, layout| match value.get() {
    Some(spec) if name.as_str() == DATA_LAYOUT => apply(spec, layout),
    _ => Ok(false),
});

/// Changes `layout` as `spec` says, and returns whether that states how memory is laid out. The width of `index` alone
/// does not, since it leaves a back end free to choose the rest.
fn apply(spec: &DataLayoutSpec, layout: &mut DataLayout) -> Result<bool, Invalid> {
    let mut is_stated = false;
    for entry in spec.entries().iter() {
        let (key, value) = (entry.key(), entry.value());
        let outcome = match key.as_type() {
            Some(ty) => apply_type_entry(ty, value, layout),
            None => apply_named_entry(key.as_text().and_then(Text::as_str).unwrap_or_default(), value, layout),
        };
        outcome.map_err(|why| Invalid::rule(format_args!("in the entry for {key}, {why}")))?;
        is_stated |= key.as_type().is_some_and(|ty| !ty.is_index());
    }
    Ok(is_stated)
}

fn apply_type_entry(ty: Type, value: &Attribute, layout: &mut DataLayout) -> Result<(), Invalid> {
    let stated_alignment =
        || alignment(&numbers(value).ok_or_else(|| Invalid::rule("the value must be a vector of i64"))?);
    if ty.is_index() {
        let width = value.as_i64().and_then(|bits| bits.try_into().ok()).filter(|bits| (1..=1 << 23).contains(bits));
        layout.index_bits = width.ok_or_else(|| Invalid::rule("the value must be a number of bits"))?;
    } else if let Some(width) = ty.integer_width() {
        layout.integers.insert(width, stated_alignment()?);
    } else if let Some(format) = ty.float_format() {
        layout.floats.insert(format.width(), stated_alignment()?);
    } else if let Some(key) = ty.interface::<dyn LayoutKey>() {
        key.apply_entry(value, layout)?;
    } else if !ty.is::<OpaqueType>() && !ty.is::<isogloss_ir::define::ParametricType>() {
        return Err(Invalid::rule("the key is a type whose layout cannot be stated"));
    }
    Ok(())
}

fn apply_named_entry(key: &str, value: &Attribute, layout: &mut DataLayout) -> Result<(), Invalid> {
    match key {
        ENDIANNESS => match value.as_text().and_then(Text::as_str) {
            Some(order @ ("big" | "little")) => layout.is_big_endian = order == "big",
            _ => return Err(Invalid::rule("the value must be \"big\" or \"little\"")),
        },
        STACK_SPACE => {
            // Another dialect may name its spaces by attributes of its own.
            if let Some(space) = value.as_i64().and_then(|space| space.try_into().ok()) {
                layout.stack_address_space = space;
            }
        }
        MANGLING
        | DEFAULT_SPACE
        | PROGRAM_SPACE
        | GLOBAL_SPACE
        | STACK_ALIGNMENT
        | FUNCTION_POINTER_ALIGNMENT
        | NATIVE_WIDTHS => {}
        _ => Invalid::unless(!key.starts_with("dlti."), || "the dlti dialect has no such key")?,
    }
    Ok(())
}

/// Checks the layout `spec` of `module`, also against those of the modules around it.
pub(crate) fn verify(module: Op<'_>, spec: &DataLayoutSpec) -> Verdict {
    if let Err(why) = apply(spec, &mut DataLayout::default()) {
        bail!(module, "has a wrong `{DATA_LAYOUT}`: {why}");
    }
    for outer in module.ancestors().filter_map(|outer| outer.attribute(DATA_LAYOUT)?.get::<DataLayoutSpec>()) {
        // Only a few keys start so, which keeps this from being quadratic.
        let is_own = |key: &Attribute| key.as_text().is_some_and(|key| key.as_bytes().starts_with(b"dlti."));
        for entry in spec.entries().iter().filter(|entry| is_own(entry.key())) {
            let agrees = outer.entries().get(entry.key().clone()).is_none_or(|value| value == entry.value());
            ensure!(module, agrees, "has another value for {} than a module around it", entry.key());
        }
    }
    Ok(())
}
