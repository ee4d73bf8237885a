//! Lowering objects and slices to the `gc` dialect.
//!
//! A slice becomes two values: a tracked pointer to its whole array, and its *bounds*. A pointer to its first element would
//! not do, since the collector can follow only pointers to the start of an object. The bounds are one word, with the position
//! of the first element in the upper half and the length in the lower. Their top bit is set, so that the collector never takes
//! them for an address in the heap.

use isogloss::arith::ops::{AddI, AndI, Constant, MulI, OrI, ShLI, ShRUI, SubI};
use isogloss::gc::ops as gc;
use isogloss::gc::passes::add_splitting_patterns;
use isogloss::gc::types::Space;
use isogloss::passes::conversion::{Conversion, Converted};
use isogloss::prelude::*;

use super::layout::{HEADER_BYTES, Layout, WORD_BYTES, is_scanned, words_of};
use super::{Slice, element_of, ops};

const TOP_BIT: i64 = i64::MIN;
const HALF_BITS: i64 = 32;
/// Takes a position or a length out of its half of the bounds.
const HALF_MASK: i64 = i32::MAX as i64;

pass! {
    /// Lowers the objects and slices of `sprig` to `gc` and `arith`.
    pub(crate) struct ConvertSprigToGc("convert-sprig-to-gc", Anchor, convert);
}

fn convert(_: &ConvertSprigToGc, run: &mut Run<'_>) -> Verdict {
    let conversion = add_splitting_patterns(Conversion::new())
        .with_type(|_: &Slice, _| Ok(vec![Space::Tracked.pointer(), Type::i64()]))
        .illegal_dialect("sprig")
        .legal::<ops::Print>()
        .legal::<ops::StackHasRoom>()
        .legal::<ops::Fail>()
        .retype_others()
        .with(lower_new)
        .with(lower_get)
        .with(lower_set)
        .with(lower_new_array)
        .with(lower_length)
        .with(lower_subslice)
        .with(lower_get_element)
        .with(lower_set_element);
    let module = run.root().id();
    conversion.apply(run, module)
}

fn number(b: &mut Builder<'_>, value: i64) -> ValueId {
    Constant::integer(b, Type::i64(), value)
}

/// The operands of `gc.alloc` are passed on to `@sprig.allocate`, which gives them their meaning.
fn build_alloc(b: &mut Builder<'_>, check: i64, bytes: ValueId, scanned_words: ValueId) -> ValueId {
    let check = number(b, check);
    gc::Alloc::build(b, Some(check), bytes, Some(scanned_words))
}

/// A value that is to be written into an object.
struct Stored {
    /// It may be a slice. The patterns of `gc` store the parts of that as a tuple.
    value: ValueId,
    /// The tracked pointer in it, if it has one.
    pointer: Option<ValueId>,
}

impl Stored {
    fn of(value: Value<'_>, converted: &Converted<'_>) -> Self {
        let has_pointer = value.ty().is::<Slice>() || value.ty() == Space::Tracked.pointer();
        Self { value: value.id(), pointer: has_pointer.then(|| converted.parts(value)[0]) }
    }

    /// Each store of a pointer gets a barrier. A later pass removes those that are needless.
    fn build(&self, b: &mut Builder<'_>, object: ValueId, address: ValueId) -> OpId {
        let store = gc::Store::build(b, self.value, address);
        if let Some(pointer) = self.pointer {
            gc::WriteBarrier::build(b, object, None, &[pointer]);
        }
        store
    }
}

fn lower_new(op: ops::New<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let layout = Layout::of(&op.fields().types().collect::<Vec<_>>());
    let fields: Vec<Stored> = op.fields().map(|field| Stored::of(field, converted)).collect();
    let check = op.check();
    Rewrite::replace(move |b| {
        let (bytes, scanned_words) = (number(b, layout.bytes), number(b, layout.scanned_words));
        let object = build_alloc(b, check, bytes, scanned_words);
        for (field, offset) in fields.iter().zip(layout.offsets) {
            let address = gc::Field::build(b, object, offset);
            field.build(b, object, address);
        }
        object
    })
}

fn lower_get(op: ops::Get<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (object, offset, ty) = (converted.value(op.object()), op.offset(), op.value().ty());
    Rewrite::replace(move |b| {
        let address = gc::Field::build(b, object, offset);
        gc::Load::build(b, address, ty)
    })
}

fn lower_set(op: ops::Set<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (object, offset, stored) = (converted.value(op.object()), op.offset(), Stored::of(op.value(), converted));
    Rewrite::replace(move |b| {
        let address = gc::Field::build(b, object, offset);
        stored.build(b, object, address)
    })
}

/// The two values that a slice has become.
#[derive(Clone, Copy)]
struct SliceParts {
    array: ValueId,
    bounds: ValueId,
}

impl SliceParts {
    fn of(slice: Value<'_>, converted: &Converted<'_>) -> Self {
        let parts = converted.parts(slice);
        Self { array: parts[0], bounds: parts[1] }
    }

    /// The position in the array of the slice's element `index`.
    fn build_position(self, b: &mut Builder<'_>, index: ValueId) -> ValueId {
        let (half, mask) = (number(b, HALF_BITS), number(b, HALF_MASK));
        let upper = ShRUI::build(b, self.bounds, half);
        let start = AndI::build(b, upper, mask);
        AddI::build(b, start, index)
    }

    /// A derived pointer to the slice's element `index`.
    fn build_address(self, b: &mut Builder<'_>, index: ValueId, element: Type) -> ValueId {
        let (position, stride) = (self.build_position(b, index), number(b, words_of(element)));
        let words = MulI::build(b, position, stride);
        let elements = gc::Field::build(b, self.array, HEADER_BYTES);
        gc::Offset::build(b, elements, &[words], Type::i64(), Space::Derived.pointer())
    }
}

fn build_bounds(b: &mut Builder<'_>, start: ValueId, length: ValueId) -> ValueId {
    let (half, top_bit) = (number(b, HALF_BITS), number(b, TOP_BIT));
    let upper = ShLI::build(b, start, half);
    let both = OrI::build(b, upper, length);
    OrI::build(b, both, top_bit)
}

fn lower_new_array(op: ops::NewArray<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (length, check, element) = (converted.value(op.length()), op.check(), element_of(op.slice().ty())?);
    Rewrite::replace(move |b| {
        let [zero, stride, word, header] = [0, words_of(element), WORD_BYTES, HEADER_BYTES].map(|it| number(b, it));
        let words = MulI::build(b, length, stride);
        let element_bytes = MulI::build(b, words, word);
        let bytes = AddI::build(b, element_bytes, header);
        let array = build_alloc(b, check, bytes, if is_scanned(element) { words } else { zero });
        [array, build_bounds(b, zero, length)]
    })
}

fn lower_length(op: ops::Length<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let slice = SliceParts::of(op.slice(), converted);
    Rewrite::replace(move |b| {
        let mask = number(b, HALF_MASK);
        AndI::build(b, slice.bounds, mask)
    })
}

fn lower_subslice(op: ops::Subslice<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let slice = SliceParts::of(op.slice(), converted);
    let (from, to) = (converted.value(op.from()), converted.value(op.to()));
    Rewrite::replace(move |b| {
        let (start, length) = (slice.build_position(b, from), SubI::build(b, to, from));
        [slice.array, build_bounds(b, start, length)]
    })
}

fn lower_get_element(op: ops::GetElement<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (slice, index, element) = (SliceParts::of(op.slice(), converted), converted.value(op.index()), op.value().ty());
    Rewrite::replace(move |b| {
        let address = slice.build_address(b, index, element);
        gc::Load::build(b, address, element)
    })
}

fn lower_set_element(op: ops::SetElement<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (slice, index, element) = (SliceParts::of(op.slice(), converted), converted.value(op.index()), op.value().ty());
    let stored = Stored::of(op.value(), converted);
    Rewrite::replace(move |b| {
        let address = slice.build_address(b, index, element);
        stored.build(b, slice.array, address)
    })
}
