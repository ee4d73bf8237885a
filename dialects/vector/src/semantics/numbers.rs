//! Arithmetic on the elements of vectors. Wherever an element is poison, so is what is computed from it.

use isogloss_arith::attributes::AtomicRmwKind;
use isogloss_ir::Sign::{Signed, Unsigned};
use isogloss_ir::{BitInt, Float, Type};
use isogloss_passes::interpreter::Datum;

use crate::attributes::CombiningKind::{self, *};

/// Combines two numbers of one type, to which `kind` must apply.
pub(crate) fn combine(kind: CombiningKind, a: &Datum, b: &Datum) -> Datum {
    let is_float = a.as_float().is_some();
    let operation = match kind {
        Add if is_float => AtomicRmwKind::AddF,
        Mul if is_float => AtomicRmwKind::MulF,
        Add => AtomicRmwKind::AddI,
        Mul => AtomicRmwKind::MulI,
        MinUI => AtomicRmwKind::MinU,
        MinSI => AtomicRmwKind::MinS,
        MaxUI => AtomicRmwKind::MaxU,
        MaxSI => AtomicRmwKind::MaxS,
        And => AtomicRmwKind::AndI,
        Or => AtomicRmwKind::OrI,
        Xor => AtomicRmwKind::XOrI,
        MinNumF => AtomicRmwKind::MinNumF,
        MaxNumF => AtomicRmwKind::MaxNumF,
        MinimumF => AtomicRmwKind::MinimumF,
        MaximumF => AtomicRmwKind::MaximumF,
    };
    operation.combine(a, b).expect("the kind applies to the numbers")
}

/// The number of the type `ty` that leaves any other as it is when `kind` combines the two.
pub(crate) fn neutral(kind: CombiningKind, ty: Type) -> Datum {
    if let Some(format) = ty.float_format() {
        let number = match kind {
            Add => -0.0,
            Mul => 1.0,
            MinimumF => f64::INFINITY,
            MaximumF => f64::NEG_INFINITY,
            _ => f64::NAN,
        };
        return Float::from_f64(format, number).into();
    }
    let width = ty.bit_width().expect("the kind applies to the type");
    Datum::Integer(match kind {
        Mul => BitInt::new(width, 1),
        And | MinUI => BitInt::max_value(width, Unsigned),
        MinSI => BitInt::max_value(width, Signed),
        MaxSI => BitInt::min_value(width, Signed),
        _ => BitInt::new(width, 0),
    })
}

/// Whether [`fused_multiply_add`] takes numbers of the type `ty`.
pub(crate) fn can_fuse(ty: Type) -> bool {
    ty.float_format().is_some_and(|format| format.width() <= 64)
}

/// `a * b + c`, rounded once.
pub(crate) fn fused_multiply_add(a: &Datum, b: &Datum, c: &Datum) -> Datum {
    match (a, b, c) {
        (&Datum::Float(a), &Datum::Float(b), &Datum::Float(c)) => {
            a.mul_add(b, c).expect("the format can be fused").into()
        }
        (Datum::Poison(_), ..) => a.clone(),
        (_, Datum::Poison(_), _) => b.clone(),
        _ => c.clone(),
    }
}

/// The bits of `elements`, which have the type `from`, as elements of the type `to`. The first element has the lowest bits.
/// It is `None` unless both types are numbers that have bits.
pub(crate) fn cast_bits(elements: &[Datum], from: Type, to: Type) -> Option<Vec<Datum>> {
    let width_of = |ty: Type| ty.bit_width().filter(|&width| width > 0);
    let (from_width, to_width) = (width_of(from)? as usize, width_of(to)? as usize);
    let bytes_of = |element: &Datum| {
        let mut bytes = Vec::new();
        match element {
            Datum::Integer(integer) => integer.write_le_bytes(&mut bytes),
            Datum::Float(float) => bytes.extend(float.bits().to_le_bytes()),
            _ => {}
        }
        bytes
    };
    let sources: Vec<Vec<u8>> = elements.iter().map(bytes_of).collect();

    let mut cast = Vec::new();
    for start in (0..elements.len() * from_width).step_by(to_width) {
        let covered = &elements[start / from_width..(start + to_width).div_ceil(from_width)];
        if let Some(poison) = covered.iter().find(|element| matches!(element, Datum::Poison(_))) {
            cast.push(poison.clone());
            continue;
        }
        let mut bytes = vec![0; to_width.div_ceil(8)];
        for bit in 0..to_width {
            let (source, source_bit) = ((start + bit) / from_width, (start + bit) % from_width);
            bytes[bit / 8] |= (sources[source][source_bit / 8] >> (source_bit % 8) & 1) << (bit % 8);
        }
        let bits = BitInt::from_le_bytes(to_width as u32, &bytes);
        cast.push(match to.float_format() {
            Some(format) => Float::from_bits(format, bits.to_u128()?).into(),
            None => bits.into(),
        });
    }
    Some(cast)
}
