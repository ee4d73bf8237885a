//! The encodings that the types of the `quant` dialect have in bytecode.
//!
//! These types have no records in TableGen, and are carried as text. So each is decoded to the text that MLIR prints for it, and is
//! written as that text.

use isogloss_bytecode::{Decoded, Decoder, Encodings};
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Attribute, FloatFormat, Printer, Type, separated};
use isogloss_ods::Hooks;

const ANY: u64 = 1;
const ANY_WITH_EXPRESSED_TYPE: u64 = 2;
const CALIBRATED: u64 = 3;
const UNIFORM: u64 = 4;
const UNIFORM_PER_AXIS: u64 = 5;
const UNIFORM_SUB_CHANNEL: u64 = 6;

/// The one flag that a quantized type has.
const SIGNED: u64 = 1;

/// About how long the text of one scale and its zero point is.
const PARAMETER_BYTES: usize = 48;

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.dialect("quant", |registry| _ = registry.provide(Encodings::new().types(read_type, |_, _| false)));
}

fn read_type(decoder: &mut Decoder<'_>) -> Decoded<Type> {
    let body = match decoder.number()? {
        ANY => format!("any<{}>", Storage::read(decoder)?.with_range(decoder)?),
        ANY_WITH_EXPRESSED_TYPE => {
            let (storage, expressed) = (Storage::read(decoder)?, read_expressed_type(decoder)?);
            format!("any<{}:{expressed}>", storage.with_range(decoder)?)
        }
        CALIBRATED => {
            format!("calibrated<{}<{}:{}>>", read_expressed_type(decoder)?, read_float(decoder)?, read_float(decoder)?)
        }
        code @ (UNIFORM | UNIFORM_PER_AXIS | UNIFORM_SUB_CHANNEL) => read_uniform(decoder, code)?,
        code => return Err(decoder.error(format_args!("there is no encoding with the number {code}"))),
    };
    Type::parse(decoder.context(), &format!("!quant.{body}")).map_err(|error| decoder.error(error.message()))
}

fn read_uniform(decoder: &mut Decoder<'_>, code: u64) -> Decoded<String> {
    let (storage, expressed) = (Storage::read(decoder)?, read_expressed_type(decoder)?);
    Ok(match code {
        UNIFORM => {
            let parameters = with_zero_point(read_float(decoder)?, decoder.signed_number()?);
            format!("uniform<{}:{expressed}, {parameters}>", storage.with_range(decoder)?)
        }
        UNIFORM_PER_AXIS => {
            let (axis, storage): (u32, _) = (decoder.number()?, storage.with_range(decoder)?);
            let (scales, zero_points) = (decoder.list(read_float)?, decoder.list(Decoder::signed_number)?);
            if scales.len() != zero_points.len() {
                return Err(decoder.error("there must be a zero point for each scale"));
            }
            let parameters =
                scales.into_iter().zip(zero_points).map(|(scale, zero_point)| with_zero_point(scale, zero_point));
            format!("uniform<{storage}:{expressed}:{axis}, {{{}}}>", separated(parameters, ","))
        }
        _ => {
            let storage = storage.with_range(decoder)?;
            let (axes, sizes) = (decoder.list(Decoder::signed_number)?, decoder.list(Decoder::signed_number)?);
            if axes.len() != sizes.len() {
                return Err(decoder.error("there must be a block size for each axis"));
            }
            let blocks = separated(axes.iter().zip(&sizes).map(|(axis, size)| format!("{axis}:{size}")), ", ");
            format!("uniform<{storage}:{expressed}:{{{blocks}}}, {}>", read_parameter_table(decoder)?)
        }
    })
}

/// The integers that hold the values.
struct Storage {
    is_signed: bool,
    width: u32,
}

impl Storage {
    fn read(decoder: &mut Decoder<'_>) -> Decoded<Self> {
        match (decoder.number()?, decoder.ty()?.integer_width()) {
            (flags @ (0 | SIGNED), Some(width @ 1..=32)) => Ok(Self { is_signed: flags == SIGNED, width }),
            _ => Err(decoder.error("the storage must be a signed or unsigned integer of up to 32 bits")),
        }
    }

    /// Reads the least and the greatest stored value, and gives a text such as `i8` or `u8<1:200>`.
    fn with_range(self, decoder: &mut Decoder<'_>) -> Decoded<String> {
        let (least, greatest) = (decoder.signed_number()?, decoder.signed_number()?);
        let count = 1_i64 << self.width;
        let (letter, lowest) = if self.is_signed { ('i', -count / 2) } else { ('u', 0) };
        let is_full = (least, greatest) == (lowest, lowest + count - 1);
        Ok(if is_full {
            format!("{letter}{}", self.width)
        } else {
            format!("{letter}{}<{least}:{greatest}>", self.width)
        })
    }
}

fn read_expressed_type(decoder: &mut Decoder<'_>) -> Decoded<Type> {
    Some(decoder.ty()?).filter(|ty| ty.is_float()).ok_or_else(|| decoder.error("the expressed type must be a float"))
}

fn read_float(decoder: &mut Decoder<'_>) -> Decoded<String> {
    decoder.float(FloatFormat::F64).map(|float| Printer::render(|p| _ = p.print(float)))
}

fn with_zero_point(scale: String, zero_point: i64) -> String {
    if zero_point == 0 { scale } else { format!("{scale}:{zero_point}") }
}

/// Reads the scales and the zero points of all blocks, and gives them in nested braces.
fn read_parameter_table(decoder: &mut Decoder<'_>) -> Decoded<String> {
    let (scales, zero_points) = (decoder.attribute()?, decoder.attribute()?);
    let mismatch = || decoder.error("the scales and the zero points must be floats and integers of one shape");
    let (scales, zero_points): (&DenseElements, &DenseElements) =
        scales.get().zip(zero_points.get()).ok_or_else(mismatch)?;
    let shape = scales.ty().shape().filter(|&shape| zero_points.ty().shape() == Some(shape)).ok_or_else(mismatch)?;
    // A splat stands for any number of them.
    decoder.spend(
        usize::try_from(scales.len()).unwrap_or(usize::MAX).saturating_mul(PARAMETER_BYTES + 2 * shape.rank()),
    )?;
    let spell = |(scale, zero_point): (Attribute, Attribute)| {
        let scale = scale.as_float()?;
        Some(with_zero_point(Printer::render(|p| _ = p.print(scale)), zero_point.as_integer()?.to_i64()?))
    };
    // How many parameters a pair of braces holds, from the innermost pair.
    let mut group_sizes = Vec::new();
    for dimension in shape.dimensions().rev() {
        group_sizes.push(dimension.size().unwrap_or(1).saturating_mul(group_sizes.last().copied().unwrap_or(1)));
    }
    let groups_ending_at = |count: u64| group_sizes.iter().take_while(|&&size| count.is_multiple_of(size)).count();
    let mut text = String::new();
    for (position, pair) in (0..).zip(scales.scalars().zip(zero_points.scalars())) {
        text.push_str(if position == 0 { "" } else { ", " });
        text.push_str(&"{".repeat(groups_ending_at(position)));
        text.push_str(&spell(pair).ok_or_else(mismatch)?);
        text.push_str(&"}".repeat(groups_ending_at(position + 1)));
    }
    Ok(text)
}
