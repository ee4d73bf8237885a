//! Swift's builtins on integers.

use isogloss_arith::attributes::CmpIPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use isogloss_arith::ops::{self as arith, AddI, AndI, CmpI, Constant, SubI, XOrI};
use isogloss_ir::{Builder, Type, ValueId};

use super::body::Body;
use super::{Lowered, refuse};
use crate::ops::Builtin;

/// Splits `zext_Int1_Word` into `zext` and the types after it.
fn split(name: &str) -> Option<(&str, Vec<Type>)> {
    let start = name.find("_Int").into_iter().chain(name.find("_Word")).min().unwrap_or(name.len());
    let integer = |word: &str| match word.strip_prefix("Int") {
        Some(width) => width.parse().ok().filter(|width| (1..=64).contains(width)).map(Type::integer),
        None => (word == "Word").then(Type::i64),
    };
    Some((&name[..start], name[start..].split('_').skip(1).map(integer).collect::<Option<_>>()?))
}

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn builtin(&mut self, op: Builtin<'a>) -> Lowered {
        let mut operands = Vec::new();
        for argument in op.arguments() {
            operands.extend(self.object(argument)?.words);
        }
        let given: Vec<Type> = operands.iter().map(|&word| self.b.value(word).ty()).collect();
        let words = op.operation().as_str().and_then(split).and_then(|(stem, types)| match (&types[..], &given[..]) {
            ([], []) if stem == "int_trap" => {
                self.trap("the program trapped");
                let layout = self.module.layouts.of(op.result().ty()).ok()?;
                Some(layout.words.iter().map(|&word| self.zero(word)).collect())
            }
            ([], []) => (stem == "onFastPath").then(Vec::new),
            ([ty], [x]) if ty == x => (stem == "assumeNonNegative").then(|| operands.clone()),
            ([ty], [x, y]) if ty == x && ty == y => binary(self.b, stem, operands[0], operands[1]).map(|it| vec![it]),
            // The flag says whether the compiler is to report an overflow of constants.
            ([ty], [x, y, flag]) if ty == x && ty == y && flag.is_bool() => {
                with_overflow(self.b, stem.strip_suffix("_with_overflow")?, operands[0], operands[1]).map(Vec::from)
            }
            ([from, to], [x]) if from == x => cast(self.b, stem, operands[0], *to),
            _ => None,
        });
        match words {
            Some(words) => self.give(*op, words),
            None => refuse!("there is no lowering for the builtin `{}` with these operands", op.operation()),
        }
    }
}

fn binary(b: &mut Builder<'_>, stem: &str, x: ValueId, y: ValueId) -> Option<ValueId> {
    if let Some(test) = stem.strip_prefix("cmp_") {
        let all: [CmpIPredicate; 10] = [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge];
        return all.into_iter().find(|it| it.to_string() == test).map(|test| CmpI::build(b, test, x, y));
    }
    let build = match stem {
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
        "int_expect" => return Some(x),
        _ => return None,
    };
    Some(build(b, x, y))
}

/// The wrapped result, and whether it differs from the true one.
fn with_overflow(b: &mut Builder<'_>, stem: &str, x: ValueId, y: ValueId) -> Option<[ValueId; 2]> {
    let ty = b.value(x).ty();
    let zero = Constant::integer(b, ty, 0);
    // Whether the signs differ in both pairs.
    let signs_differ = |b: &mut Builder<'_>, pairs: [[ValueId; 2]; 2]| {
        let [first, second] = pairs.map(|[x, y]| XOrI::build(b, x, y));
        let both = AndI::build(b, first, second);
        CmpI::build(b, Slt, both, zero)
    };
    Some(match stem {
        "sadd" | "uadd" => {
            let sum = AddI::build(b, x, y);
            [sum, if stem == "sadd" { signs_differ(b, [[x, sum], [y, sum]]) } else { CmpI::build(b, Ult, sum, x) }]
        }
        "ssub" | "usub" => {
            let rest = SubI::build(b, x, y);
            [rest, if stem == "ssub" { signs_differ(b, [[x, y], [x, rest]]) } else { CmpI::build(b, Ult, x, y) }]
        }
        "smul" | "umul" => {
            let build = if stem == "smul" { arith::MulSIExtended::build } else { arith::MulUIExtended::build };
            let product = build(b, x, y);
            let [low, high] = [0, 1].map(|at| b.op(product).result(at).id());
            let extension = if stem == "smul" {
                let sign = Constant::integer(b, ty, i64::from(ty.bit_width()?) - 1);
                arith::ShRSI::build(b, low, sign)
            } else {
                zero
            };
            [low, CmpI::build(b, Ne, high, extension)]
        }
        _ => return None,
    })
}

fn resize(b: &mut Builder<'_>, x: ValueId, to: Type, is_signed: bool) -> ValueId {
    match b.value(x).ty().bit_width().cmp(&to.bit_width()) {
        std::cmp::Ordering::Equal => x,
        std::cmp::Ordering::Greater => arith::TruncI::build(b, x, to),
        std::cmp::Ordering::Less if is_signed => arith::ExtSI::build(b, x, to),
        std::cmp::Ordering::Less => arith::ExtUI::build(b, x, to),
    }
}

fn cast(b: &mut Builder<'_>, stem: &str, x: ValueId, to: Type) -> Option<Vec<ValueId>> {
    let from = b.value(x).ty();
    let (widens, narrows) = (from.bit_width() <= to.bit_width(), from.bit_width() >= to.bit_width());
    match stem.strip_suffix("OrBitCast").unwrap_or(stem) {
        "zext" if widens => Some(vec![resize(b, x, to, false)]),
        "sext" if widens => Some(vec![resize(b, x, to, true)]),
        "trunc" if narrows => Some(vec![resize(b, x, to, false)]),
        "s_to_s_checked_trunc" | "u_to_u_checked_trunc" if narrows => {
            let short = resize(b, x, to, false);
            let restored = resize(b, short, from, stem.starts_with('s'));
            Some(vec![short, CmpI::build(b, Ne, restored, x)])
        }
        _ => None,
    }
}
