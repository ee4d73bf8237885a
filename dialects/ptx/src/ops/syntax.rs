//! The hand-written parts of the ops' syntax: guards, the targets of `ptx.brx`, and instructions.

use isogloss_ir::define::PropertyValue;
use isogloss_ir::{Attribute, BlockId, OpState, Parsed, Parser, Printer, Type, ValueName};

use super::instruction::{ARGUMENTS, GUARD, MODIFIERS};
use super::{Brx, Call, CondBra, Guard, Instruction};
use crate::attributes::{Argument, Arguments, Modifiers};
use crate::types;

/// Reads `%p` or `!%p`.
pub(super) fn parse_predicate<'s>(p: &mut Parser<'s>) -> Parsed<(Option<Attribute>, ValueName<'s>)> {
    Ok((p.eat("!").then_some(Attribute::UNIT), p.value_name()?))
}

fn print_condition(guard: Guard<'_>, p: &mut Printer<'_>) {
    p.text(if guard.is_negated() { "!" } else { "" }).print(guard.predicate());
}

pub(super) fn print_predicate(branch: CondBra<'_>, p: &mut Printer<'_>) {
    print_condition(Guard::new(branch.predicate(), branch.negated()), p);
}

/// Reads `if !%p`, if it is next.
pub(super) fn parse_guard<'s>(p: &mut Parser<'s>) -> Parsed<(Option<Attribute>, Option<ValueName<'s>>)> {
    if p.eat("if") { parse_predicate(p).map(|(negated, name)| (negated, Some(name))) } else { Ok((None, None)) }
}

pub(super) fn print_guard(call: Call<'_>, p: &mut Printer<'_>) {
    if let Some(guard) = call.guard() {
        print_condition(guard, p.text(" if "));
    }
}

/// The successors of a `ptx.brx`, the operands for each, and their types.
type Targets<'s> = (Vec<BlockId>, Vec<Vec<ValueName<'s>>>, Vec<Vec<Type>>);

/// Reads `[^a, ^b(%x : i32)]`.
pub(super) fn parse_targets<'s>(p: &mut Parser<'s>) -> Parsed<Targets<'s>> {
    p.delimited("[", "]", |p| {
        let block = p.successor()?;
        if !p.is_at("(") {
            return Ok((block, Vec::new(), Vec::new()));
        }
        p.enclosed("(", ")", |p| {
            let start = p.offset();
            let names = p.value_names()?.to_vec();
            p.expect(":")?;
            let types = p.type_list()?.to_vec();
            if names.len() != types.len() {
                return Err(p.error_at(start, "each operand needs one type"));
            }
            Ok((block, names, types))
        })
    })
}

pub(super) fn print_targets(brx: Brx<'_>, p: &mut Printer<'_>) {
    p.text("[").list_with(brx.targets().zip(brx.arguments()), |p, (block, values)| {
        p.print(block);
        if !values.is_empty() {
            p.text("(").list(values.clone()).text(" : ").list(values.types()).text(")");
        }
        p
    });
    p.text("]");
}

/// Reads `<modifiers>(operands) carry(%c) if !%p else(%old) {attributes} : (sources) -> results`. Only the operands are
/// required.
pub(super) fn parse_instruction<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<()> {
    let modifiers =
        if p.is_at("<") { <Modifiers as PropertyValue>::parse(p)? } else { Attribute::new(Modifiers::default()) };
    let mut sources = Vec::new();
    let mut source = |p: &mut Parser<'s>| {
        let is_value = p.is_at("%");
        if is_value {
            sources.push(p.value_name()?);
        }
        Ok(is_value)
    };
    let mut list: Vec<Argument> = p.delimited("(", ")", |p| Argument::parse(p, 0, &mut source))?;
    let carry = p.eat("carry").then(|| p.enclosed("(", ")", Parser::value_name)).transpose()?;
    let (negated, predicate) = parse_guard(p)?;
    let kept = p.eat("else").then(|| p.enclosed("(", ")", Parser::value_names)).transpose()?;
    p.attributes(state)?;
    let (inputs, outputs) = if p.eat(":") { p.functional_type()? } else { Default::default() };

    // The `*` is left out where the first operand is the only destination.
    let mut has_marks = false;
    for argument in &list {
        argument.walk(&mut |part| has_marks |= *part == Argument::Write);
    }
    if !has_marks && outputs.first().is_some_and(|&ty| ty != types::carry()) {
        list.insert(0, Argument::Write);
    }
    p.add_operands(state, &sources, &inputs)?;
    p.add_operands_of(state, carry.as_slice(), types::carry())?;
    p.add_operands_of(state, predicate.as_slice(), Type::i1())?;
    if let Some(kept) = kept {
        p.add_operands(state, &kept, &outputs)?;
    }
    let arguments = Attribute::try_new(Arguments::new(list)).map_err(|why| p.op_error(why))?;
    state.add_results(outputs.iter().copied());
    state.set_property_at(MODIFIERS, Some(modifiers)).set_property_at(ARGUMENTS, Some(arguments));
    state.set_property_at(GUARD, predicate.map(|_| negated.is_none().into()));
    Ok(())
}

pub(super) fn print_instruction(instruction: Instruction<'_>, p: &mut Printer<'_>) {
    if let Some(modifiers) = instruction.property_at(MODIFIERS).filter(|_| instruction.modifiers().iter().len() > 0) {
        <Modifiers as PropertyValue>::print(modifiers, p);
    }
    let arguments = instruction.arguments();
    let mut sources = instruction.sources();
    let is_implied = arguments.writes() == 1 && arguments.iter().next() == Some(&Argument::Write);
    p.text("(").list_with(arguments.iter().skip(is_implied.into()), |p, argument| {
        argument.print(p, &mut |p| _ = p.list(sources.next()));
        p
    });
    p.text(")");
    if let Some(carry) = instruction.carry_in() {
        p.text(" carry(").print(carry).text(")");
    }
    if let Some(guard) = instruction.guard() {
        print_condition(guard, p.text(" if "));
    }
    if !instruction.kept().is_empty() {
        p.text(" else(").list(instruction.kept()).text(")");
    }
    p.attributes(*instruction, &["modifiers", "arguments", "guard"]);
    if arguments.reads() > 0 || !instruction.results().is_empty() {
        p.text(" : ").functional_type(instruction.sources().types(), instruction.result_types());
    }
}
