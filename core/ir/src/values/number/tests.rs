//! The arithmetic against Rust's own, and against plain searches.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Rem, Sub};

use super::Sign::{Signed, Unsigned};
use super::{BitInt, Float, FloatFormat, Rounding};

/// Values around each edge of the common widths, and some with mixed bits.
fn samples() -> Vec<u128> {
    let powers = [0, 1, 3, 7, 31, 32, 63, 64, 100, 127].map(|count| 1u128 << count);
    let mixed = (1..6u128).map(|seed| seed.wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835));
    powers.into_iter().chain(mixed).flat_map(|value| [value, value - 1, value.wrapping_neg()]).collect()
}

macro_rules! agrees_with {
    ($($test:ident: $rust:ty, $sign:expr;)*) => {$(
        #[test]
        fn $test() {
            const BITS: u32 = <$rust>::BITS;
            let int = |value: $rust| BitInt::from_u128(BITS, value as u128);
            let flagged = |(value, overflows)| (int(value), overflows);
            assert_eq!(BitInt::min_value(BITS, $sign), int(<$rust>::MIN));
            assert_eq!(BitInt::max_value(BITS, $sign), int(<$rust>::MAX));
            let values: Vec<_> = samples().into_iter().map(|value| value as $rust).collect();
            for &a in &values {
                let x = int(a);
                assert_eq!((!&x, x.wrapping_neg()), (int(!a), int(a.wrapping_neg())));
                assert_eq!((x.is_one(), x.is_all_ones()), (a == 1, a == !0));
                assert_eq!(x.resize(128, $sign), BitInt::from_u128(128, a as u128));
                assert_eq!(x.resize(16, $sign), BitInt::new(16, a as i64));
                let fits =
                    if $sign == Signed { i16::try_from(a as i128).is_ok() } else { u16::try_from(a as u128).is_ok() };
                assert_eq!(x.resize_exactly(16, $sign).is_some(), fits);
                assert_eq!(Float::from_integer(FloatFormat::F32, &x, $sign), (a as f32).into());
                for count in [0, 1, BITS - 1, BITS, 1000] {
                    assert_eq!(x.shift_left(count), int(a.unbounded_shl(count)));
                    assert_eq!(x.shift_right(count, $sign), int(a.unbounded_shr(count)));
                }
                for &b in &values {
                    let y = int(b);
                    assert_eq!(x.overflowing_add(&y, $sign), flagged(a.overflowing_add(b)));
                    assert_eq!(x.overflowing_sub(&y, $sign), flagged(a.overflowing_sub(b)));
                    assert_eq!(x.overflowing_mul(&y, $sign), flagged(a.overflowing_mul(b)));
                    assert_eq!(x.checked_div(&y, $sign), a.checked_div(b).map(int));
                    assert_eq!(x.checked_rem(&y, $sign), (b != 0).then(|| int(a.wrapping_rem(b))));
                    assert_eq!([&x & &y, &x | &y, &x ^ &y], [a & b, a | b, a ^ b].map(int));
                    assert_eq!(x.compare(&y, $sign), a.cmp(&b));
                }
            }
        }
    )*};
}

agrees_with! {
    integers_agree_with_i8: i8, Signed;
    integers_agree_with_u8: u8, Unsigned;
    integers_agree_with_i64: i64, Signed;
    integers_agree_with_u64: u64, Unsigned;
    integers_agree_with_i128: i128, Signed;
    integers_agree_with_u128: u128, Unsigned;
}

#[test]
fn the_narrowest_integers_follow_the_same_rules() {
    let (empty, bit) = (BitInt::new(0, 0), BitInt::new(1, 1));
    assert_eq!([BitInt::min_value(0, Signed), BitInt::max_value(0, Signed), !&empty], [0; 3].map(|_| empty.clone()));
    assert!(!empty.is_one() && !empty.is_all_ones() && bit.is_one() && bit.is_all_ones());
    assert_eq!((bit.checked_div(&bit, Signed), bit.checked_div(&bit, Unsigned)), (None, Some(bit.clone())));
    assert_eq!([Signed, Unsigned].map(|sign| bit.resize(200, sign)), [-1, 1].map(|value| BitInt::new(200, value)));
}

type Operators<T> = [fn(T, T) -> T; 5];

fn operators<T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T> + Rem<Output = T>>()
-> Operators<T> {
    [T::add, T::sub, T::mul, T::div, T::rem]
}

#[track_caller]
fn assert_same(found: Float, wanted: Float, operands: (Float, Float)) {
    assert!(found == wanted || (found.is_nan() && wanted.is_nan()), "{operands:?} give {found:?}, not {wanted:?}");
}

/// A result that is rounded to over twice the digits first still rounds right, so `f64` checks the narrow formats.
#[test]
fn narrow_floats_agree_with_f64() {
    for format in FloatFormat::ALL.into_iter().filter(|format| format.width() <= 32) {
        let top = 1u128 << (format.width() - 1);
        let edges = [f64::INFINITY, -f64::INFINITY, 1.0, 1.5, -3.0].map(|value| Float::from_f64(format, value));
        let patterns = samples().into_iter().chain([top, top - 1, top + 1]);
        let values: Vec<_> = patterns.map(|bits| Float::from_bits(format, bits)).chain(edges).collect();
        for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
            assert_eq!(a.compare(b), a.to_f64().partial_cmp(&b.to_f64()), "{a:?}, {b:?}");
            for (ours, rusts) in operators::<Float>().into_iter().zip(operators::<f64>()) {
                let exact = rusts(a.to_f64(), b.to_f64());
                let is_signless = format == FloatFormat::F8E8M0FNU;
                let wanted = Float::from_f64(format, if is_signless && exact < 0.0 { f64::NAN } else { exact });
                // A format without NaN has only a zero for it, whose sign means nothing.
                if !exact.is_nan() || wanted.is_nan() {
                    assert_same(ours(a, b), wanted, (a, b));
                }
            }
        }
    }
}

/// For the same reason `f64` can check `f128`.
#[test]
fn wide_floats_agree_with_f64() {
    let values: Vec<_> = samples().into_iter().map(|bits| f64::from_bits(bits as u64)).chain([0.1, -3.0]).collect();
    let wide = |value| Float::from_f64(FloatFormat::F128, value);
    for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
        for (ours, rusts) in operators::<Float>().into_iter().zip(operators::<f64>()) {
            assert_same(ours(wide(a), wide(b)).convert(FloatFormat::F64), rusts(a, b).into(), (a.into(), b.into()));
        }
    }
    assert_eq!((wide(1.0) / wide(3.0)).bits(), 0x3FFD_5555_5555_5555_5555_5555_5555_5555);
    let extended = |value| Float::from_f64(FloatFormat::F80, value);
    assert_eq!((extended(1.0) / extended(3.0)).bits(), 0x3FFD_AAAA_AAAA_AAAA_AAAB);
}

#[test]
fn a_nan_comes_back_quiet_and_a_new_one_is_positive() {
    let single = |bits| Float::from_bits(FloatFormat::F32, bits);
    assert_eq!(single(0xFF80_0001) + single(0x7FC0_0002), single(0xFFC0_0001));
    assert_eq!(single(0) / single(0), single(0x7FC0_0000));
    assert_eq!(-single(0x7F80_0001), single(0xFF80_0001));
}

#[test]
fn negation_makes_no_value_that_the_format_lacks() {
    let unsigned_zero = |bits| Float::from_bits(FloatFormat::F8E4M3FNUZ, bits);
    assert_eq!([0, 0x80, 1].map(|bits| -unsigned_zero(bits)), [0, 0x80, 0x81].map(unsigned_zero));
    assert!((-Float::from_f64(FloatFormat::F8E8M0FNU, 2.0)).is_nan());
}

#[test]
fn conversion_to_an_integer_truncates_and_checks_the_range() {
    let cases = [
        (127.9, Signed, Some(127)),
        (128.0, Signed, None),
        (-128.9, Signed, Some(-128)),
        (-129.0, Signed, None),
        (255.5, Unsigned, Some(255)),
        (256.0, Unsigned, None),
        (-0.9, Unsigned, Some(0)),
        (-1.0, Unsigned, None),
        (f64::NAN, Signed, None),
        (f64::INFINITY, Unsigned, None),
    ];
    for (value, sign, wanted) in cases {
        assert_eq!(Float::from(value).to_integer(8, sign), wanted.map(|wanted| BitInt::new(8, wanted)), "{value}");
    }
    assert_eq!(Float::from(2f64.powi(199)).to_integer(200, Unsigned), Some(BitInt::min_value(200, Signed)));
}

#[test]
fn each_rounding_finds_the_neighbour_that_a_search_finds() {
    let format = FloatFormat::F8E5M2;
    let all: Vec<_> = (0..256).map(|bits| Float::from_bits(format, bits).to_f64()).collect();
    for value in (0..0x7C00)
        .step_by(32)
        .flat_map(|bits| [bits, bits | 0x8001])
        .map(|bits| Float::from_bits(FloatFormat::F16, bits))
    {
        let exact = value.to_f64();
        let below = all.iter().copied().filter(|&other| other <= exact).fold(f64::NEG_INFINITY, f64::max);
        let above = all.iter().copied().filter(|&other| other >= exact).fold(f64::INFINITY, f64::min);
        let (inner, outer) = if exact < 0.0 { (above, below) } else { (below, above) };
        let rounded = |rounding| value.convert_rounding(format, rounding).to_f64();
        assert_eq!([Rounding::Down, Rounding::Up, Rounding::TowardZero].map(rounded), [below, above, inner]);
        let is_tie = (exact - below).partial_cmp(&(above - exact)) == Some(Ordering::Equal);
        assert_eq!(rounded(Rounding::NearestAway), if is_tie { outer } else { rounded(Rounding::NearestEven) });
    }
    assert_eq!(Float::from(1e-300).convert_rounding(format, Rounding::Up).bits(), 1);
}

#[test]
fn a_literal_is_rounded_once() {
    let read = |format, text: &str| Float::from_literal(format, text, super::Rounding::NearestEven);
    // Just above the middle between two floats. By way of a double it would be the middle itself, and round down.
    let above_the_middle = format!("1.000000059604644775390625{}1", "0".repeat(20_000));
    let texts = ["0.1", "-0.0", "1.", "4.9e-324", "1.0e-45", "3.4028236e38", "1.0e99999999999999999999", "7.0E-9999"];
    for text in texts.into_iter().chain([above_the_middle.as_str()]) {
        assert_eq!(read(FloatFormat::F32, text), Some(text.parse::<f32>().unwrap().into()), "{text:.40}");
        assert_eq!(read(FloatFormat::F64, text), Some(text.parse::<f64>().unwrap().into()), "{text:.40}");
    }
    assert_eq!(read(FloatFormat::F128, "0.1").unwrap().bits(), 0x3FFB_9999_9999_9999_9999_9999_9999_999A);
    assert_eq!(read(FloatFormat::F32, "+0x1.0000011p+0").unwrap().bits(), 0x3F80_0001);
    for text in ["", ".5", "1.0e", "0x1.8", "1.0.0", "1_0.0", "--1.0"] {
        assert_eq!(read(FloatFormat::F32, text), None, "{text}");
    }
}
