//! The dialect's part in `--lower-to-llvm`: the ops that are left by then become calls of the functions in `runtime.ll`.

use isogloss::llvm::ops::{Call, Unreachable, build_constant};
use isogloss::passes::conversion::{Conversion, Converted};
use isogloss::prelude::*;

use super::ops::{Fail, Print, StackHasRoom};
use crate::checks::Details;

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(lower_print).with(lower_stack_has_room).with(lower_fail)
}

fn lower_print(op: Print<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let number = converted.value(op.number());
    Rewrite::replace(move |b| Call::direct(b, "sprig.print", &[number], None))
}

fn lower_stack_has_room(_: StackHasRoom<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    Rewrite::replace(|b| Call::direct(b, "sprig.stack_has_room", &[], Some(Type::i1())))
}

fn lower_fail(op: Fail<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (check, details) = (op.check(), converted.values(op.details()));
    Rewrite::replace(move |b| {
        let [check, zero] = [check, 0].map(|number| build_constant(b, Type::i64(), &number.into()));
        let mut arguments = vec![check];
        arguments.extend(details);
        arguments.resize(1 + Details::default().len(), zero);
        Call::direct(b, "sprig.fail", &arguments, None);
        Unreachable::build(b)
    })
}
