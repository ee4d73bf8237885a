//! The sizes of LLVM's types, and the string in which LLVM states a data layout.

use isogloss_dlti::layout::{self as dlti, LayoutKey};
use isogloss_ir::layout::{Alignment, DataLayout, HasLayout, Layout, LayoutSource, Layouts, PointerLayout, Record};
use isogloss_ir::{Attribute, Invalid, Text};

use super::{ArrayType, ByteType, PointerType, PpcFp128Type, StructType, X86AmxType, X86MmxType};
use crate::attributes::DATA_LAYOUT;

impl HasLayout for PointerType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().pointer(self.address_space))
    }
}

impl HasLayout for ArrayType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        layouts.of(self.element)?.repeated(self.length)
    }
}

impl HasLayout for ByteType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().integer(self.width))
    }
}

impl HasLayout for PpcFp128Type {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().float(128))
    }
}

impl HasLayout for X86MmxType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(layouts.data_layout().vector(64))
    }
}

impl HasLayout for X86AmxType {
    fn layout(&self, _layouts: &mut Layouts) -> Option<Layout> {
        Some(Layout::new(8192, Alignment::new(64, 64)?))
    }
}

impl HasLayout for StructType {
    fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
        Some(record(self, layouts)?.layout)
    }

    fn field_offsets(&self, layouts: &mut Layouts) -> Option<Vec<u64>> {
        Some(record(self, layouts)?.offsets)
    }
}

fn record(structure: &StructType, layouts: &mut Layouts) -> Option<Record> {
    if structure.is_opaque() {
        return None;
    }
    let fields: Vec<Layout> = structure.fields().map(|field| layouts.of(field)).collect::<Option<_>>()?;
    layouts.data_layout().record(fields, structure.is_packed())
}

impl LayoutKey for PointerType {
    fn apply_entry(&self, value: &Attribute, layout: &mut DataLayout) -> Result<(), Invalid> {
        let stated = dlti::numbers(value).filter(|numbers| numbers.len() >= 3).and_then(|numbers| pointer(&numbers));
        let wanted = "the value must be a width, two alignments, and perhaps the width of offsets";
        layout.pointers.insert(self.address_space, stated.ok_or_else(|| Invalid::rule(wanted))?);
        Ok(())
    }
}

/// MLIR allows any entry for an array, and ignores it: the layout follows from that of the elements.
impl LayoutKey for ArrayType {
    fn apply_entry(&self, _: &Attribute, _: &mut DataLayout) -> Result<(), Invalid> {
        Ok(())
    }
}

impl LayoutKey for StructType {
    fn apply_entry(&self, value: &Attribute, layout: &mut DataLayout) -> Result<(), Invalid> {
        Invalid::unless(self.fields().is_empty(), || "only the empty struct can stand for all structs")?;
        let numbers = dlti::numbers(value).ok_or_else(|| Invalid::rule("the value must be a vector of i64"))?;
        layout.records = dlti::alignment(&numbers)?;
        Ok(())
    }
}

/// Makes `llvm.data_layout` on a module state the layout in it.
pub(crate) const LAYOUT_SOURCE: LayoutSource = LayoutSource(|name, value, layout| {
    if name.as_str() != DATA_LAYOUT {
        return Ok(false);
    }
    let text = value.get::<Text>().ok_or_else(|| Invalid::rule("it must be a string"))?;
    apply_layout_string(&String::from_utf8_lossy(text.as_bytes()), layout)?;
    Ok(!text.is_empty())
});

/// Changes `layout` as a data layout string of LLVM says. Entries that have no bearing on the size of types are passed over.
///
/// ```
/// use isogloss_ir::layout::DataLayout;
/// use isogloss_llvm::types::apply_layout_string;
///
/// let mut layout = DataLayout::default();
/// apply_layout_string("e-m:e-p:32:32-i64:64-n8:16:32", &mut layout)?;
/// assert_eq!(layout.pointer(0).size(), 4);
/// assert_eq!(layout.integer(64).alignment().required(), 8);
/// # Ok::<(), isogloss_ir::Invalid>(())
/// ```
pub fn apply_layout_string(text: &str, layout: &mut DataLayout) -> Result<(), Invalid> {
    for entry in text.split('-').filter(|_| !text.is_empty()) {
        if apply_entry(entry, layout).is_none() {
            return Err(Invalid::rule(format_args!("'{entry}' is no valid entry of a data layout")));
        }
    }
    Ok(())
}

/// An entry is a letter, perhaps a number, and more numbers after colons: `i64:32:64`.
fn apply_entry(entry: &str, layout: &mut DataLayout) -> Option<()> {
    let (letter, rest) = entry.split_at_checked(1)?;
    let (key, fields) = rest.split_once(':').unwrap_or((rest, ""));
    let numbers = || fields.split(':').map(|field| field.parse().ok()).collect::<Option<Vec<u32>>>();
    match letter {
        "e" | "E" if rest.is_empty() => layout.is_big_endian = letter == "E",
        "i" => _ = layout.integers.insert(key.parse().ok()?, alignment(&numbers()?)?),
        "f" => _ = layout.floats.insert(key.parse().ok()?, alignment(&numbers()?)?),
        "v" => _ = layout.vectors.insert(key.parse().ok()?, alignment(&numbers()?)?),
        "a" => {
            // Only here may an alignment be 0, which stands for one byte.
            let numbers: Vec<u32> = numbers()?.into_iter().map(|bits| if bits == 0 { 8 } else { bits }).collect();
            layout.records = alignment(&numbers)?;
        }
        "p" => {
            // Flags may come before the address space, and its name after it.
            let space = key.trim_start_matches(['u', 'e']).split('(').next()?;
            let space = if space.is_empty() { 0 } else { space.parse().ok()? };
            layout.pointers.insert(space, pointer(&numbers()?)?);
        }
        "A" => layout.stack_address_space = rest.parse().ok()?,
        // Mangling, native widths, the alignment of the stack and of functions, and the spaces of code and globals.
        "m" | "n" | "s" | "S" | "F" | "P" | "G" => {}
        _ => return None,
    }
    Some(())
}

/// The size, the alignments and the width of offsets. The last two may be left out.
fn pointer(numbers: &[u32]) -> Option<PointerLayout> {
    let (bits, alignments, offset_bits) = match numbers {
        [bits, alignments @ .., offset_bits] if alignments.len() == 2 => (*bits, alignments, *offset_bits),
        [bits, alignments @ ..] => (*bits, alignments, *bits),
        [] => return None,
    };
    let alignment = alignment(alignments)?;
    (1..=bits).contains(&offset_bits).then_some(PointerLayout { bits, alignment, offset_bits })
}

/// The required alignment in bits, and perhaps the preferred one.
fn alignment(numbers: &[u32]) -> Option<Alignment> {
    let bytes = |bits: u32| bits.is_multiple_of(8).then_some(u64::from(bits / 8));
    match *numbers {
        [required] => Alignment::new(bytes(required)?, bytes(required)?),
        [required, preferred] => Alignment::new(bytes(required)?, bytes(preferred)?),
        _ => None,
    }
}
