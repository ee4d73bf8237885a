//! Swift's builtins on integers.

use isogloss_arith::attributes::CmpIPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use isogloss_arith::ops::{self as arith, AddI, AndI, CmpI, Constant, SubI, XOrI};
use isogloss_ir::{Attribute, Builder, OpDef, Sign, Type, ValueId};
use isogloss_passes::rewrite::Rewrite;

use super::control::trap;
use super::function::{Instruction, Matched, Pattern, zero};
use super::refuse;
use crate::ops;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![(ops::Builtin::op_name(), builtin), (ops::IntegerLiteral::op_name(), literal)]
}

fn literal(it: Instruction<'_>) -> Matched {
    let layout = it.layout_of(it.op.result(0))?;
    let value = it.op.attribute("value").and_then(Attribute::as_integer).and_then(|bits| bits.to_i64());
    let (&[ty], Some(value)) = (&layout.words[..], value) else { refuse!("it is no integer of at most 64 bits") };
    Ok(Rewrite::replace(move |b| Constant::integer(b, ty, value)))
}

/// Splits `zext_Int1_Word` into `zext` and the types after it.
fn split_name(name: &str) -> Option<(&str, Vec<Type>)> {
    let start = name.find("_Int").into_iter().chain(name.find("_Word")).min().unwrap_or(name.len());
    let integer = |word: &str| match word.strip_prefix("Int") {
        Some(width) => width.parse().ok().filter(|width| (1..=64).contains(width)).map(Type::integer),
        None => (word == "Word").then(Type::i64),
    };
    Some((&name[..start], name[start..].split('_').skip(1).map(integer).collect::<Option<_>>()?))
}

/// A builtin that can be lowered.
#[derive(Clone, Copy)]
enum Operation {
    Trap,
    /// A hint with no result.
    Nothing,
    /// A hint whose result is its first operand.
    Identity,
    Binary(fn(&mut Builder<'_>, ValueId, ValueId) -> ValueId),
    Compare(CmpIPredicate),
    /// It gives the wrapped result, and whether that differs from the true one.
    WithOverflow(Arithmetic, Sign),
    Resize(Type, Sign),
    /// It gives the truncated integer, and whether that differs from the whole one.
    CheckedTruncate(Type, Sign),
}

#[derive(Clone, Copy)]
enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

fn builtin(it: Instruction<'_>) -> Matched {
    let op: ops::Builtin<'_> = it.view();
    let operands = it.converted.values(op.arguments());
    let given: Vec<Type> = operands.iter().map(|&word| op.ir().value(word).ty()).collect();
    let Some(operation) = op.operation().as_str().and_then(|name| Operation::named(name, &given)) else {
        refuse!("there is no lowering for the builtin `{}` with these operands", op.operation())
    };
    let results = it.layout_of(op.result())?.words.clone();
    if operation.result_types(&given).is_some_and(|types| types != results) {
        refuse!("it has another value where a '{}' belongs", op.result().ty());
    }
    Ok(Rewrite::replace(move |b| operation.build(b, &operands, &results)))
}

impl Operation {
    /// The builtin called `name`, if it takes operands of the types `given`.
    fn named(name: &str, given: &[Type]) -> Option<Self> {
        let (stem, named) = split_name(name)?;
        match (&named[..], given) {
            ([], []) if stem == "int_trap" => Some(Self::Trap),
            ([], []) if stem == "onFastPath" => Some(Self::Nothing),
            ([ty], [x]) if ty == x && stem == "assumeNonNegative" => Some(Self::Identity),
            ([ty], [x, y]) if ty == x && ty == y => Self::binary(stem),
            // The flag says whether the compiler is to report an overflow of constants.
            ([ty], [x, y, flag]) if ty == x && ty == y && flag.is_bool() => Self::with_overflow(stem),
            ([from, to], [x]) if from == x => Self::cast(stem, *from, *to),
            _ => None,
        }
    }

    fn binary(stem: &str) -> Option<Self> {
        if let Some(test) = stem.strip_prefix("cmp_") {
            let all: [CmpIPredicate; 10] = [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge];
            return all.into_iter().find(|it| it.to_string() == test).map(Self::Compare);
        }
        Some(Self::Binary(match stem {
            "add" => AddI::build,
            "sub" => SubI::build,
            "mul" => arith::MulI::build,
            "sdiv" | "sdiv_exact" => arith::DivSI::build,
            "udiv" | "udiv_exact" => arith::DivUI::build,
            "srem" => arith::RemSI::build,
            "urem" => arith::RemUI::build,
            "and" => AndI::build,
            "or" => arith::OrI::build,
            "xor" => XOrI::build,
            "shl" => arith::ShLI::build,
            "lshr" => arith::ShRUI::build,
            "ashr" => arith::ShRSI::build,
            "int_expect" => return Some(Self::Identity),
            _ => return None,
        }))
    }

    fn with_overflow(stem: &str) -> Option<Self> {
        Some(match stem.strip_suffix("_with_overflow")? {
            "sadd" => Self::WithOverflow(Arithmetic::Add, Sign::Signed),
            "uadd" => Self::WithOverflow(Arithmetic::Add, Sign::Unsigned),
            "ssub" => Self::WithOverflow(Arithmetic::Subtract, Sign::Signed),
            "usub" => Self::WithOverflow(Arithmetic::Subtract, Sign::Unsigned),
            "smul" => Self::WithOverflow(Arithmetic::Multiply, Sign::Signed),
            "umul" => Self::WithOverflow(Arithmetic::Multiply, Sign::Unsigned),
            _ => return None,
        })
    }

    fn cast(stem: &str, from: Type, to: Type) -> Option<Self> {
        let widens = from.bit_width() <= to.bit_width();
        let narrows = from.bit_width() >= to.bit_width();
        match stem.strip_suffix("OrBitCast").unwrap_or(stem) {
            "zext" if widens => Some(Self::Resize(to, Sign::Unsigned)),
            "sext" if widens => Some(Self::Resize(to, Sign::Signed)),
            "trunc" if narrows => Some(Self::Resize(to, Sign::Unsigned)),
            "s_to_s_checked_trunc" if narrows => Some(Self::CheckedTruncate(to, Sign::Signed)),
            "u_to_u_checked_trunc" if narrows => Some(Self::CheckedTruncate(to, Sign::Unsigned)),
            _ => None,
        }
    }

    /// The types of the words that it gives; `None` if it never gives any, so that all types will do.
    fn result_types(self, operands: &[Type]) -> Option<Vec<Type>> {
        Some(match self {
            Self::Trap => return None,
            Self::Nothing => Vec::new(),
            Self::Identity | Self::Binary(_) => vec![operands[0]],
            Self::Compare(_) => vec![Type::i1()],
            Self::WithOverflow(..) => vec![operands[0], Type::i1()],
            Self::Resize(to, _) => vec![to],
            Self::CheckedTruncate(to, _) => vec![to, Type::i1()],
        })
    }

    fn build(self, b: &mut Builder<'_>, operands: &[ValueId], results: &[Type]) -> Vec<ValueId> {
        match self {
            Self::Trap => {
                trap(b, "the program trapped");
                results.iter().map(|&word| zero(b, word)).collect()
            }
            Self::Nothing => Vec::new(),
            Self::Identity => vec![operands[0]],
            Self::Binary(build) => vec![build(b, operands[0], operands[1])],
            Self::Compare(test) => vec![CmpI::build(b, test, operands[0], operands[1])],
            Self::WithOverflow(arithmetic, sign) => with_overflow(b, arithmetic, sign, operands[0], operands[1]).into(),
            Self::Resize(to, sign) => vec![resize(b, operands[0], to, sign)],
            Self::CheckedTruncate(to, sign) => {
                let whole = operands[0];
                let from = b.value(whole).ty();
                let short = resize(b, whole, to, sign);
                let restored = resize(b, short, from, sign);
                vec![short, CmpI::build(b, Ne, restored, whole)]
            }
        }
    }
}

/// Whether the signs differ in both pairs.
fn signs_differ(b: &mut Builder<'_>, pairs: [[ValueId; 2]; 2], zero: ValueId) -> ValueId {
    let [first, second] = pairs.map(|[x, y]| XOrI::build(b, x, y));
    let both = AndI::build(b, first, second);
    CmpI::build(b, Slt, both, zero)
}

/// The wrapped result, and whether it differs from the true one.
fn with_overflow(b: &mut Builder<'_>, arithmetic: Arithmetic, sign: Sign, x: ValueId, y: ValueId) -> [ValueId; 2] {
    let ty = b.value(x).ty();
    let zero = Constant::integer(b, ty, 0);
    let is_signed = sign == Sign::Signed;
    match arithmetic {
        Arithmetic::Add => {
            let sum = AddI::build(b, x, y);
            [sum, if is_signed { signs_differ(b, [[x, sum], [y, sum]], zero) } else { CmpI::build(b, Ult, sum, x) }]
        }
        Arithmetic::Subtract => {
            let rest = SubI::build(b, x, y);
            [rest, if is_signed { signs_differ(b, [[x, y], [x, rest]], zero) } else { CmpI::build(b, Ult, x, y) }]
        }
        Arithmetic::Multiply => {
            let build = if is_signed { arith::MulSIExtended::build } else { arith::MulUIExtended::build };
            let product = build(b, x, y);
            let [low, high] = [0, 1].map(|at| b.op(product).result(at).id());
            // The product fits if the high half only extends the low one.
            let mut extension = zero;
            if is_signed {
                let sign_bit = Constant::integer(b, ty, i64::from(ty.bit_width().expect("it is an integer")) - 1);
                extension = arith::ShRSI::build(b, low, sign_bit);
            }
            [low, CmpI::build(b, Ne, high, extension)]
        }
    }
}

fn resize(b: &mut Builder<'_>, x: ValueId, to: Type, sign: Sign) -> ValueId {
    match b.value(x).ty().bit_width().cmp(&to.bit_width()) {
        std::cmp::Ordering::Equal => x,
        std::cmp::Ordering::Greater => arith::TruncI::build(b, x, to),
        std::cmp::Ordering::Less if sign == Sign::Signed => arith::ExtSI::build(b, x, to),
        std::cmp::Ordering::Less => arith::ExtUI::build(b, x, to),
    }
}
