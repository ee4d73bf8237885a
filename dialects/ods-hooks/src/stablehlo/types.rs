//! The short spellings of an op's types. Most fall back to `(operands) -> result` where the short one does not apply.

use isogloss_ir::define::ArgumentKind::{Operands, Types};
use isogloss_ir::define::Directive;
use isogloss_ir::types::{ComplexType, TupleType};
use isogloss_ir::{DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, Type};
use isogloss_ods::Hooks;

use super::DIALECT;
use crate::syntax::{directive, type_at};

pub(super) fn register(hooks: &mut Hooks) {
    let same = short_or_functional(1, |types, _| Some(types[0]));
    hooks.directive(DIALECT, "SameOperandsAndResultType", same);
    let real =
        |types: &[Type], _| types[0].with_element(types[0].element_or_self().get::<ComplexType>()?.element()).ok();
    hooks.directive(DIALECT, "ComplexOpType", short_or_functional(1, real));
    hooks.directive(DIALECT, "SelectOpType", short_or_functional(2, |types, position| Some(types[position.min(1)])));

    hooks.directive(
        DIALECT,
        "VariadicSameOperandsAndResultType",
        directive(&[Operands, Types, Types], parse_variadic, print_variadic),
    );
    let pairwise = directive(&[Types, Types], parse_pairwise, |fields, p| _ = p.list(fields.values(0).types()));
    hooks.directive(
        DIALECT,
        "PairwiseOpType",
        pairwise.only_if(|fields| fields.values(0).types().eq(fields.values(1).types())),
    );
    let tuple = directive(&[Types, Types], parse_tuple, |fields, p| _ = p.list(type_at(fields, 1))).only_if(|fields| {
        type_at(fields, 1)
            .and_then(Type::get::<TupleType>)
            .is_some_and(|tuple| tuple.elements().eq(fields.values(0).types()))
    });
    hooks.directive(DIALECT, "TupleOpType", tuple);
}

/// A directive for the types of some operands and then of one result. Its short form has `count` types: that of the
/// result, after that of the first operand if there are two. From those, `operand_type` gives the type of the operand at a
/// position.
fn short_or_functional(count: usize, operand_type: fn(&[Type], usize) -> Option<Type>) -> Directive {
    let both = Directive::by_arguments(
        move |p, arguments| {
            let (start, operands) = (p.offset(), arguments.count() - 1);
            let (inputs, results) = if p.is_at("(") {
                let (inputs, results) = p.functional_type()?;
                (inputs.to_vec(), results.to_vec())
            } else {
                let short = Some(p.type_list()?).filter(|short| short.len() == count).unwrap_or_default();
                let inputs =
                    (0..operands).filter(|_| !short.is_empty()).filter_map(|position| operand_type(&short, position));
                (inputs.collect(), short.last().copied().into_iter().collect())
            };
            if inputs.len() != operands || results.len() != 1 {
                return Err(p.error_at(start, "these types do not fit the op's operands and result"));
            }
            for (position, ty) in inputs.into_iter().chain(results).enumerate() {
                arguments.set_types(position, &[ty]);
            }
            Ok(())
        },
        move |fields, p| {
            let types: Vec<Type> = (0..fields.count()).filter_map(|position| type_at(fields, position)).collect();
            let Some((&result, inputs)) = types.split_last() else { return };
            let short = &[types[0], result][2 - count..];
            match inputs.iter().enumerate().all(|(position, &ty)| operand_type(short, position) == Some(ty)) {
                true => p.list(short.iter().copied()),
                false => p.functional_type(inputs.iter().copied(), [result]),
            };
        },
    );
    both.taking(|kinds| !kinds.is_empty() && kinds.iter().all(|&kind| kind == Types))
}

fn parse_variadic<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (inputs, results) = match p.is_at("(") {
        true => p.functional_type().map(|(inputs, results)| (inputs.to_vec(), results.to_vec()))?,
        false => p.ty().map(|ty| (vec![ty; arguments.operands(0).len()], vec![ty]))?,
    };
    arguments.set_types(1, &inputs);
    arguments.set_types(2, &results);
    Ok(())
}

fn print_variadic(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let result = type_at(fields, 2);
    match fields.values(1).types().all(|ty| Some(ty) == result) {
        true => p.list(result),
        false => p.functional_type(fields.values(1).types(), result),
    };
}

fn parse_pairwise<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let types = p.type_list()?;
    arguments.set_types(0, &types);
    arguments.set_types(1, &types);
    Ok(())
}

fn parse_tuple<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (start, ty) = (p.offset(), p.ty()?);
    let tuple = ty.get::<TupleType>().ok_or_else(|| p.error_at(start, "expected a tuple"))?;
    arguments.set_types(0, &tuple.elements().collect::<Vec<_>>());
    arguments.set_types(1, &[ty]);
    Ok(())
}
