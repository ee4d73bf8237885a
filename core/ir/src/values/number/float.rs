//! Binary floating-point formats: their bit layouts and conversion between them.
//!
//! A conversion decodes the bits to an exact sign and [`Magnitude`], and encodes those in the other format, with one
//! rounding. One routine for each direction serves all formats, driven by a table of their layouts. The crate
//! `rustc_apfloat` (0.2) has 8 of MLIR's 18 formats and cannot describe those with no sign, no zero or no NaN, so these
//! routines would be needed beside it anyway.

use std::fmt;

/// A floating-point format of MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatFormat {
    /// 4 bits, finite values only.
    F4E2M1FN,
    /// 6 bits with a 2-bit exponent, finite values only.
    F6E2M3FN,
    /// 6 bits with a 3-bit exponent, finite values only.
    F6E3M2FN,
    /// 8 bits with a 3-bit exponent, in the manner of IEEE 754.
    F8E3M4,
    /// 8 bits with a 4-bit exponent, in the manner of IEEE 754.
    F8E4M3,
    /// 8 bits with a 4-bit exponent and no infinity.
    F8E4M3FN,
    /// 8 bits with a 4-bit exponent, no infinity and no negative zero.
    F8E4M3FNUZ,
    /// [`F8E4M3FNUZ`](Self::F8E4M3FNUZ) with a bias of 11.
    F8E4M3B11FNUZ,
    /// 8 bits with a 5-bit exponent, in the manner of IEEE 754.
    F8E5M2,
    /// 8 bits with a 5-bit exponent, no infinity and no negative zero.
    F8E5M2FNUZ,
    /// A power of two: 8 bits of exponent, with no sign, zero or infinity.
    F8E8M0FNU,
    /// The top 16 bits of an `f32`.
    BF16,
    /// IEEE 754 binary16.
    F16,
    /// 19 bits: the exponent of `f32` and the fraction of `f16`.
    TF32,
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
    /// The x87 extended format.
    F80,
    /// IEEE 754 binary128.
    F128,
}

/// Which neighbour stands for a number that a [`FloatFormat`] cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// The nearer one; of two, that whose last bit is clear.
    NearestEven,
    /// The nearer one; of two, that farther from zero.
    NearestAway,
    /// The lower one.
    Down,
    /// The higher one.
    Up,
    /// That nearer to zero.
    TowardZero,
}

impl Rounding {
    /// The rounding of the absolute value of a number with this sign. It is never `Down`.
    fn of_magnitude(self, negative: bool) -> Self {
        match (self, negative) {
            (Self::Down, true) => Self::Up,
            (Self::Down, false) | (Self::Up, true) => Self::TowardZero,
            _ => self,
        }
    }
}

/// Which bit patterns are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds infinities and NaNs.
    Ieee,
    /// There is no infinity, and the NaN has every bit of the exponent and the fraction set.
    NanIsAllOnes,
    /// There is no infinity, and the NaN has the bits that would be those of -0.
    NanIsNegativeZero,
    None,
}

struct Layout {
    name: &'static str,
    exponent_bits: u32,
    /// The bits of the significand after its leading bit.
    fraction_bits: u32,
    /// The exponent field minus this is the power of two of the leading bit.
    bias: i32,
    specials: Specials,
}

impl FloatFormat {
    #[rustfmt::skip]
    /// All formats.
    pub const ALL: [Self; 18] = [
        Self::F4E2M1FN, Self::F6E2M3FN, Self::F6E3M2FN, Self::F8E3M4, Self::F8E4M3, Self::F8E4M3FN, Self::F8E4M3FNUZ,
        Self::F8E4M3B11FNUZ, Self::F8E5M2, Self::F8E5M2FNUZ, Self::F8E8M0FNU, Self::BF16, Self::F16, Self::TF32,
        Self::F32, Self::F64, Self::F80, Self::F128,
    ];

    fn layout(self) -> Layout {
        let (name, exponent_bits, fraction_bits, bias, specials) = match self {
            Self::F4E2M1FN => ("f4E2M1FN", 2, 1, 1, Specials::None),
            Self::F6E2M3FN => ("f6E2M3FN", 2, 3, 1, Specials::None),
            Self::F6E3M2FN => ("f6E3M2FN", 3, 2, 3, Specials::None),
            Self::F8E3M4 => ("f8E3M4", 3, 4, 3, Specials::Ieee),
            Self::F8E4M3 => ("f8E4M3", 4, 3, 7, Specials::Ieee),
            Self::F8E4M3FN => ("f8E4M3FN", 4, 3, 7, Specials::NanIsAllOnes),
            Self::F8E4M3FNUZ => ("f8E4M3FNUZ", 4, 3, 8, Specials::NanIsNegativeZero),
            Self::F8E4M3B11FNUZ => ("f8E4M3B11FNUZ", 4, 3, 11, Specials::NanIsNegativeZero),
            Self::F8E5M2 => ("f8E5M2", 5, 2, 15, Specials::Ieee),
            Self::F8E5M2FNUZ => ("f8E5M2FNUZ", 5, 2, 16, Specials::NanIsNegativeZero),
            Self::F8E8M0FNU => ("f8E8M0FNU", 8, 0, 127, Specials::NanIsAllOnes),
            Self::BF16 => ("bf16", 8, 7, 127, Specials::Ieee),
            Self::F16 => ("f16", 5, 10, 15, Specials::Ieee),
            Self::TF32 => ("tf32", 8, 10, 127, Specials::Ieee),
            Self::F32 => ("f32", 8, 23, 127, Specials::Ieee),
            Self::F64 => ("f64", 11, 52, 1023, Specials::Ieee),
            Self::F80 => ("f80", 15, 63, 16383, Specials::Ieee),
            Self::F128 => ("f128", 15, 112, 16383, Specials::Ieee),
        };
        Layout { name, exponent_bits, fraction_bits, bias, specials }
    }

    /// The keyword of its type.
    pub fn name(self) -> &'static str {
        self.layout().name
    }

    /// The number of bits in a value.
    pub fn width(self) -> u32 {
        u32::from(!self.is_exponent_only()) + self.layout().exponent_bits + self.stored_significand_bits()
    }

    /// The number of bits in the significand, the leading one included.
    pub fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// Only the x87 format stores the leading bit of the significand. In the others it is implied.
    fn stored_significand_bits(self) -> u32 {
        self.layout().fraction_bits + u32::from(self == Self::F80)
    }

    fn is_exponent_only(self) -> bool {
        self == Self::F8E8M0FNU
    }

    /// The mask of the sign, which is 0 in a format without one.
    pub(super) fn sign_bit(self) -> u128 {
        if self.is_exponent_only() { 0 } else { 1 << (self.width() - 1) }
    }
}

/// A value of a [`FloatFormat`]. Equality is of the bits: zeros differ by sign, and a NaN equals itself.
///
/// `Display` gives the literal that MLIR prints.
///
/// ```
/// use isogloss_ir::{Float, FloatFormat};
///
/// let half = |value| Float::from_f64(FloatFormat::F16, value);
/// assert_eq!((half(2048.0) + half(1.0)).to_f64(), 2048.0);
/// assert_eq!(half(1.5).to_string(), "1.500000e+00");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    bits: u128,
}

/// A float without its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Magnitude {
    Zero,
    /// `significand * 2^exponent`
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The fraction bits, moved to the top.
    Nan {
        payload: u128,
    },
}

/// A mask of the lowest `count` bits.
fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

impl Float {
    /// The value with these bits; those past the format's width are ignored.
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        Self { format, bits: bits & ones(format.width()) }
    }

    /// The value of `format` nearest to `value`.
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        Self::from(value).convert(format)
    }

    /// The format.
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// The bits.
    pub fn bits(self) -> u128 {
        self.bits
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatFormat::F64).bits as u64)
    }

    /// The nearest value of `format`, ties to even.
    ///
    /// Overflow gives infinity; in a format without it, NaN; in one without either, the largest value.
    #[must_use]
    pub fn convert(self, format: FloatFormat) -> Self {
        self.convert_rounding(format, Rounding::NearestEven)
    }

    /// [`convert`](Self::convert) with any rounding. One that goes toward zero never overflows.
    #[must_use]
    pub fn convert_rounding(self, format: FloatFormat, rounding: Rounding) -> Self {
        if format == self.format { self } else { Self::encode(format, self.is_negative(), self.magnitude(), rounding) }
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self) -> bool {
        self.bits & self.format.sign_bit() != 0
    }

    /// Whether it is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.magnitude() == Magnitude::Zero
    }

    /// Whether it is nearer to zero than any normal number, and is no zero.
    pub fn is_subnormal(self) -> bool {
        let fraction_bits = self.format.layout().fraction_bits;
        matches!(self.magnitude(), Magnitude::Finite { significand, .. } if significand >> fraction_bits == 0)
    }

    /// Whether it is an infinity.
    pub fn is_infinite(self) -> bool {
        self.magnitude() == Magnitude::Infinite
    }

    /// Whether it is not a number.
    pub fn is_nan(self) -> bool {
        matches!(self.magnitude(), Magnitude::Nan { .. })
    }

    /// Decodes the bits apart from the sign.
    pub(crate) fn magnitude(self) -> Magnitude {
        let Layout { exponent_bits, fraction_bits, bias, specials, .. } = self.format.layout();
        let fraction = self.bits & ones(fraction_bits);
        let field = (self.bits >> self.format.stored_significand_bits()) & ones(exponent_bits);
        let at_top = field == ones(exponent_bits);
        let leading = match self.format {
            FloatFormat::F80 => self.bits >> fraction_bits & 1 == 1,
            FloatFormat::F8E8M0FNU => true,
            _ => field != 0,
        };
        match specials {
            Specials::Ieee if at_top && fraction == 0 && leading => Magnitude::Infinite,
            // The second case is an x87 "unnormal", whose stored leading bit contradicts its exponent.
            Specials::Ieee if at_top || (field != 0 && !leading) => {
                Magnitude::Nan { payload: fraction << (128 - fraction_bits) }
            }
            Specials::NanIsAllOnes if at_top && fraction == ones(fraction_bits) => Magnitude::Nan { payload: 0 },
            Specials::NanIsNegativeZero if self.bits == self.format.sign_bit() => Magnitude::Nan { payload: 0 },
            _ if !leading && fraction == 0 => Magnitude::Zero,
            _ => {
                // A subnormal number has the exponent of the smallest normal one.
                let field = if self.format.is_exponent_only() { field } else { field.max(1) };
                let significand = u128::from(leading) << fraction_bits | fraction;
                Magnitude::Finite { significand, exponent: field as i32 - bias - fraction_bits as i32 }
            }
        }
    }

    /// The value of `format` for this sign and magnitude. A result that the format lacks is replaced as
    /// [`convert`](Self::convert) says.
    pub(crate) fn encode(format: FloatFormat, negative: bool, magnitude: Magnitude, rounding: Rounding) -> Self {
        let Layout { exponent_bits, fraction_bits, specials, .. } = format.layout();
        let top_exponent = ones(exponent_bits) << fraction_bits;
        let all_ones = ones(exponent_bits + fraction_bits);
        // Exponent and fraction as one number, which grows with the value.
        let packed = match (magnitude, specials) {
            (Magnitude::Zero, Specials::NanIsNegativeZero) => return Self { format, bits: 0 },
            (Magnitude::Zero, _) | (Magnitude::Nan { .. }, Specials::None) => 0,
            (Magnitude::Infinite, Specials::Ieee) => top_exponent,
            (Magnitude::Nan { payload }, Specials::Ieee) => {
                // The top bit of the fraction makes it a quiet NaN, and keeps it from becoming an infinity when the
                // payload is cut.
                top_exponent | (payload | 1 << 127) >> (128 - fraction_bits)
            }
            (Magnitude::Infinite | Magnitude::Nan { .. }, Specials::NanIsNegativeZero) => {
                return Self { format, bits: format.sign_bit() };
            }
            (Magnitude::Infinite | Magnitude::Nan { .. }, _) => all_ones,
            (Magnitude::Finite { significand, exponent }, _) => {
                let largest = match specials {
                    Specials::Ieee => top_exponent - 1,
                    Specials::NanIsAllOnes => all_ones - 1,
                    Specials::NanIsNegativeZero | Specials::None => all_ones,
                };
                let rounding = rounding.of_magnitude(negative);
                match round(format, significand, exponent, rounding) {
                    0 => return Self::encode(format, negative, Magnitude::Zero, rounding),
                    packed if packed <= largest || rounding == Rounding::TowardZero => packed.min(largest),
                    _ => return Self::encode(format, negative, Magnitude::Infinite, rounding),
                }
            }
        };
        let field = packed >> fraction_bits;
        let leading = u128::from(format == FloatFormat::F80 && field != 0) << fraction_bits;
        let sign = if negative { format.sign_bit() } else { 0 };
        Self { format, bits: sign | field << format.stored_significand_bits() | leading | packed & ones(fraction_bits) }
    }
}

/// Rounds `significand * 2^exponent` to `format`, and returns its exponent and fraction fields as one number. The
/// result may be greater than that of the largest finite value, and the caller then handles the overflow.
fn round(format: FloatFormat, significand: u128, exponent: i32, rounding: Rounding) -> u128 {
    let Layout { exponent_bits, fraction_bits, bias, .. } = format.layout();
    let lowest_field = i32::from(!format.is_exponent_only());
    let field = (exponent + significand.ilog2() as i32 + bias).max(lowest_field);
    if field >= 1 << exponent_bits {
        return u128::MAX;
    }
    // How many low bits of the significand do not fit. If it is negative, there are bits to spare.
    let dropped = field - bias - fraction_bits as i32 - exponent;
    let kept = match dropped {
        ..=0 => significand << -dropped,
        1..=128 => {
            let kept = significand.checked_shr(dropped as u32).unwrap_or(0);
            let rest = significand & ones(dropped as u32);
            let half = 1 << (dropped - 1);
            let rounds_up = match rounding {
                Rounding::NearestEven => rest > half || (rest == half && kept & 1 == 1),
                Rounding::NearestAway => rest >= half,
                Rounding::Up => rest > 0,
                Rounding::Down | Rounding::TowardZero => false,
            };
            kept + u128::from(rounds_up)
        }
        _ => u128::from(rounding == Rounding::Up),
    };
    // `kept` is added to an exponent field that is one too small. Its leading bit then supplies the missing one. If the
    // rounding carried, it supplies two, and for a subnormal number it supplies none, both of which are right.
    (((field as u128) << fraction_bits) + kept).saturating_sub(1 << fraction_bits)
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self { format: FloatFormat::F64, bits: value.to_bits().into() }
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self { format: FloatFormat::F32, bits: value.to_bits().into() }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.format.name())
    }
}
