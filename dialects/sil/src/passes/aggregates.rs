//! Structs, tuples and enums, which become their words.

use isogloss_arc::ops as arc;
use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops::{self as arith};
use isogloss_cf::ops as cf;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::{BitInt, Block, BlockId, Op, Text, Type, ValueId};

use super::body::{Body, Object, is_any};
use super::layout::{Layout, Part, Shape};
use super::{Lowered, Refusal, refuse};
use crate::ops;
use crate::types::{TupleType, make};

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn aggregate(&mut self, op: Op<'a>) -> Lowered<bool> {
        if op.is::<ops::Struct>() {
            let layout = self.module.layouts.of(op.result(0).ty())?;
            if layout.parts.len() != op.operands().len() {
                refuse!("it lacks an operand for each field");
            }
            let words = self.all_words(op.operands(), layout.parts.iter().map(|part| part.ty))?;
            self.give(op, words)?;
        } else if op.is::<ops::Tuple>() {
            let elements: Vec<Object> = op.operands().map(|it| self.object(it)).collect::<Lowered<_>>()?;
            let ty = make(TupleType::of(elements.iter().map(|it| it.ty))).map_err(|why| Refusal(why.to_string()))?;
            self.module.layouts.of(ty)?;
            self.set(op.result(0), ty, elements.into_iter().flat_map(|it| it.words).collect())?;
        } else if is_any!(op, StructExtract | TupleExtract | UncheckedEnumData) {
            let whole = self.object(op.operand(0))?;
            let part = self.part(op, whole.ty)?;
            self.set(op.result(0), part.ty, whole.words[part.words].to_vec())?;
        } else if is_any!(op, DestructureStruct | DestructureTuple) {
            let whole = self.object(op.operand(0))?;
            let layout = self.module.layouts.of(whole.ty)?;
            for (position, result) in op.results().enumerate() {
                let part = layout.numbered(position)?;
                self.set(result, part.ty, whole.words[part.words].to_vec())?;
            }
        } else if let Some(value) = op.cast() {
            self.make_enum(value)?;
        } else if is_any!(op, SwitchEnum | SwitchEnumAddr) {
            self.switch(op)?;
        } else if is_any!(op, SelectEnum | SelectEnumAddr) {
            self.select(op)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The field, element or payload of `whole` that `op` names.
    pub(super) fn part(&mut self, op: Op<'a>, whole: Type) -> Lowered<Part> {
        let layout = self.module.layouts.of(whole)?;
        match ["field", "case"].into_iter().find_map(|name| op.attribute(name)?.as_text()) {
            Some(name) => layout.named(name),
            None => layout.numbered(op.attribute("index").and_then(|it| it.as_i64()).unwrap_or(-1) as usize),
        }
    }

    pub(super) fn case(layout: &Layout, name: &Text) -> Lowered<Part> {
        match layout.shape {
            Shape::Tagged | Shape::Nullable => layout.named(name),
            Shape::Product | Shape::Object => refuse!("it works on no enum"),
        }
    }

    /// The first word of an enum of that case, unless its payload tells the case.
    pub(super) fn tag_of_case(&mut self, layout: &Layout, case: &Part) -> Option<ValueId> {
        (layout.shape == Shape::Tagged).then(|| arith::Constant::integer(self.b, layout.words[0], case.position as i64))
    }

    fn make_enum(&mut self, op: ops::Enum<'a>) -> Lowered {
        let layout = self.module.layouts.of(op.result().ty())?;
        let case = Self::case(&layout, op.case())?;
        let payload = op.payload().map_or(Ok(Vec::new()), |payload| self.object(payload).map(|it| it.words))?;
        self.check(&payload, case.ty)?;
        let mut words: Vec<ValueId> = self.tag_of_case(&layout, &case).into_iter().collect();
        for index in words.len()..layout.words.len() {
            words.push(match case.words.contains(&index) {
                true => payload[index - case.words.start],
                false => self.zero(layout.words[index]),
            });
        }
        self.give(*op, words)
    }

    /// The enum that `op` looks at, the position of its case, and the cases that `op` lists.
    fn inspect(&mut self, op: Op<'a>) -> Lowered<(Vec<ValueId>, ValueId, Vec<Part>)> {
        let Object { ty, words } = self.object_or_contents(op.operand(0))?;
        let layout = self.module.layouts.of(ty)?;
        let names = op.attribute("cases").and_then(Vec::<Text>::read).unwrap_or_default();
        let cases: Vec<Part> = names.into_iter().map(|name| layout.named(name)).collect::<Lowered<_>>()?;
        let tag = match layout.shape {
            Shape::Tagged => words[0],
            Shape::Nullable => {
                let null = arc::Null::build(self.b);
                arc::Same::build(self.b, words[0], null)
            }
            Shape::Product | Shape::Object => refuse!("it works on no enum"),
        };
        Ok((words, tag, cases))
    }

    fn pass(&mut self, target: Block<'a>, words: &[ValueId]) -> Lowered<(BlockId, Vec<ValueId>)> {
        match target.arguments().get(0) {
            Some(argument) => self.check(words, argument.ty()).map(|()| (self.block(target), words.to_vec())),
            None => Ok((self.block(target), Vec::new())),
        }
    }

    fn switch(&mut self, op: Op<'a>) -> Lowered {
        let (words, tag, cases) = self.inspect(op)?;
        let payload = |at: usize| cases.get(at).map_or(&words[..], |case| &words[case.words.clone()]);
        let edges = op.successors().enumerate().map(|(at, target)| self.pass(target, payload(at)));
        let mut edges: Vec<_> = edges.collect::<Lowered<_>>()?;
        // The last way needs no test, be it a default or not.
        let Some((default, passed)) = edges.pop() else {
            self.halt();
            return Ok(());
        };
        match (edges.first(), self.b.value(tag).ty().is_bool()) {
            (None, _) => cf::Br::build(self.b, default, &passed),
            (Some(first), true) => {
                let (other, other_passed) = edges.get(1).map_or((default, &passed), |(block, list)| (*block, list));
                match cases[0].position {
                    0 => cf::CondBr::build(self.b, tag, other, other_passed, first.0, &first.1),
                    _ => cf::CondBr::build(self.b, tag, first.0, &first.1, other, other_passed),
                }
            }
            (Some(_), false) => {
                let listed = cases.iter().zip(edges);
                let listed = listed.map(|(case, (block, list))| (BitInt::new(32, case.position as i64), block, list));
                cf::Switch::with_cases(self.b, tag, default, &passed, listed)
            }
        };
        Ok(())
    }

    fn select(&mut self, op: Op<'a>) -> Lowered {
        let ((_, tag, cases), ty) = (self.inspect(op)?, op.result(0).ty());
        self.module.layouts.of(ty)?;
        let mut choices: Vec<_> = op.operands().skip(1).map(|it| self.words(it, ty)).collect::<Lowered<_>>()?;
        let Some(mut chosen) = choices.pop() else { refuse!("it has nothing to choose from") };
        for (case, choice) in cases.iter().zip(choices) {
            let position = arith::Constant::integer(self.b, self.b.value(tag).ty(), case.position as i64);
            let holds = arith::CmpI::build(self.b, CmpIPredicate::Eq, tag, position);
            for (word, candidate) in chosen.iter_mut().zip(choice) {
                *word = arith::Select::build(self.b, holds, candidate, *word);
            }
        }
        self.give(op, chosen)
    }
}
