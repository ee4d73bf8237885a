//! Structs, tuples and enums, which become their words.

use std::ops::Range;
use std::sync::Arc;

use isogloss_arc::ops as arc;
use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops as arith;
use isogloss_cf::ops as cf;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::{BitInt, BlockId, Builder, OpDef, OpId, Text, ValueId};
use isogloss_passes::rewrite::Rewrite;

use super::control::{check_edge, unreachable};
use super::function::{Instruction, Matched, Pattern, zero};
use super::layout::{Layout, Part, Shape};
use super::memory::Contents;
use super::prepare::named_part;
use super::{Lowered, refuse};
use crate::{ops, types};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        (ops::DestructureStruct::op_name(), destructure),
        (ops::DestructureTuple::op_name(), destructure),
        (ops::Enum::op_name(), make_enum),
        (ops::MetatypeOf::op_name(), any_value),
        (ops::SelectEnum::op_name(), select),
        (ops::SelectEnumAddr::op_name(), select),
        (ops::Struct::op_name(), make_product),
        (ops::StructExtract::op_name(), extract),
        (ops::SwitchEnum::op_name(), switch),
        (ops::SwitchEnumAddr::op_name(), switch),
        (ops::Tuple::op_name(), make_product),
        (ops::TupleExtract::op_name(), extract),
        (ops::UncheckedEnumData::op_name(), extract),
        (ops::Undef::op_name(), any_value),
    ]
}

/// A value that nothing looks at, but that may be counted.
fn any_value(it: Instruction<'_>) -> Matched {
    let layout = it.layout_of(it.op.result(0))?;
    Ok(Rewrite::replace(move |b| layout.words.iter().map(|&word| zero(b, word)).collect::<Vec<_>>()))
}

/// A struct or a tuple.
fn make_product(it: Instruction<'_>) -> Matched {
    let layout = it.layout_of(it.op.result(0))?;
    if layout.parts.len() != it.op.operands().len() {
        refuse!("it lacks an operand for each field");
    }
    Ok(Rewrite::replace_by(it.all_words(it.op.operands(), layout.parts.iter().map(|part| part.ty))?))
}

fn extract(it: Instruction<'_>) -> Matched {
    let part = named_part(it.op, it.layouts())?;
    Ok(Rewrite::replace_by(it.converted.parts(it.op.operand(0)).drain(part.words)))
}

fn destructure(it: Instruction<'_>) -> Matched {
    let layout = it.layout_of(it.op.operand(0))?;
    let whole = it.converted.parts(it.op.operand(0));
    let mut words = Vec::new();
    for position in 0..it.op.results().len() {
        words.extend_from_slice(&whole[layout.numbered(position)?.words]);
    }
    Ok(Rewrite::replace_by(words))
}

/// The first word of an enum of that case, unless its payload tells the case.
pub(super) fn tag_of_case(b: &mut Builder<'_>, layout: &Layout, case: &Part) -> Option<ValueId> {
    (layout.shape == Shape::Tagged).then(|| arith::Constant::integer(b, layout.words[0], case.position as i64))
}

fn make_enum(it: Instruction<'_>) -> Matched {
    let op: ops::Enum<'_> = it.view();
    let layout = it.layout_of(op.result())?;
    let case = layout.case(op.case())?;
    it.check(op.payload().map_or(types::unit(), |payload| payload.ty()), case.ty)?;
    let payload = it.converted.values(op.payload());
    Ok(Rewrite::replace(move |b| {
        let mut words = Vec::from_iter(tag_of_case(b, &layout, &case));
        for index in words.len()..layout.words.len() {
            let is_payload = case.words.contains(&index);
            words.push(if is_payload { payload[index - case.words.start] } else { zero(b, layout.words[index]) });
        }
        words
    }))
}

/// The enum that a `switch_enum` or `select_enum` looks at.
struct Subject {
    contents: Contents,
    layout: Arc<Layout>,
    /// The cases that the instruction lists.
    cases: Vec<Part>,
}

impl Subject {
    fn of(it: Instruction<'_>) -> Lowered<Self> {
        let operand = it.op.operand(0);
        let layout = it.layouts().of(types::object(operand.ty()))?;
        if !matches!(layout.shape, Shape::Tagged | Shape::Nullable) {
            refuse!("it works on no enum");
        }
        let names = it.op.attribute("cases").and_then(Vec::<Text>::read).unwrap_or_default();
        let cases = names.into_iter().map(|name| layout.named(name)).collect::<Lowered<_>>()?;
        Ok(Self { contents: it.contents(operand)?, layout, cases })
    }
}

/// The position of the case of the enum that has these `words`.
fn read_tag(b: &mut Builder<'_>, layout: &Layout, words: &[ValueId]) -> ValueId {
    if layout.shape == Shape::Tagged {
        return words[0];
    }
    // `some` is case 0, and `none` is case 1.
    let null = arc::Null::build(b);
    arc::Same::build(b, words[0], null)
}

/// One way out of a `switch_enum`.
struct Edge {
    target: BlockId,
    /// The words of the enum that it passes.
    words: Range<usize>,
}

fn switch(it: Instruction<'_>) -> Matched {
    let Subject { contents, layout, cases } = Subject::of(it)?;
    let mut edges = Vec::new();
    for (position, target) in it.op.successors().enumerate() {
        // A block may take the payload of its case, or the whole enum if it is the default, or nothing.
        let offered = cases.get(position).map_or(0..layout.words.len(), |case| case.words.clone());
        let words = if target.arguments().is_empty() { 0..0 } else { offered };
        check_edge(it, layout.words[words.clone()].iter().copied(), target)?;
        edges.push(Edge { target: target.id(), words });
    }
    // The last way needs no test, be it a default or not.
    let Some(last) = edges.pop() else { return unreachable(it) };
    Ok(Rewrite::replace(move |b| {
        let words = contents.read(b);
        let tag = read_tag(b, &layout, &words);
        build_switch(b, tag, &words, &cases, &edges, &last)
    }))
}

/// Branches along the one of `edges` whose case is `tag`, or else along `last`.
fn build_switch(
    b: &mut Builder<'_>,
    tag: ValueId,
    words: &[ValueId],
    cases: &[Part],
    edges: &[Edge],
    last: &Edge,
) -> OpId {
    let passed = |edge: &Edge| &words[edge.words.clone()];
    let Some(first) = edges.first() else { return cf::Br::build(b, last.target, passed(last)) };
    if b.value(tag).ty().is_bool() {
        let other = edges.get(1).unwrap_or(last);
        let (if_one, if_zero) = if cases[0].position == 0 { (other, first) } else { (first, other) };
        return cf::CondBr::build(b, tag, if_one.target, passed(if_one), if_zero.target, passed(if_zero));
    }
    let listed = cases.iter().zip(edges);
    let listed = listed.map(|(case, edge)| (BitInt::new(32, case.position as i64), edge.target, passed(edge).to_vec()));
    cf::Switch::with_cases(b, tag, last.target, passed(last), listed)
}

fn select(it: Instruction<'_>) -> Matched {
    let Subject { contents, layout, cases } = Subject::of(it)?;
    let ty = it.op.result(0).ty();
    it.layouts().of(ty)?;
    let mut choices: Vec<_> = it.op.operands().skip(1).map(|choice| it.words(choice, ty)).collect::<Lowered<_>>()?;
    // The last choice needs no test, be it a default or not.
    let Some(mut chosen) = choices.pop() else { refuse!("it has nothing to choose from") };
    Ok(Rewrite::replace(move |b| {
        let words = contents.read(b);
        let tag = read_tag(b, &layout, &words);
        let tag_type = b.value(tag).ty();
        for (case, choice) in cases.iter().zip(choices) {
            let position = arith::Constant::integer(b, tag_type, case.position as i64);
            let holds = arith::CmpI::build(b, CmpIPredicate::Eq, tag, position);
            for (word, candidate) in chosen.iter_mut().zip(choice) {
                *word = arith::Select::build(b, holds, candidate, *word);
            }
        }
        chosen
    }))
}
