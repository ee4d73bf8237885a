//! The body of an op as a plain list, which can be written into a region or compared with one.

use isogloss_ir::{
    Attribute, Block, Builder, InsertPoint, Op, OpDef, OpName, OpState, Parsed, Parser, RegionDraft, RegionId,
    ShortList, Type, Value, ValueId,
};

use crate::ops::Yield;

/// One op of a [`Body`], which has one result.
pub(super) struct Step {
    pub(super) name: OpName,
    pub(super) operands: ShortList<usize>,
    pub(super) ty: Type,
    /// What its first property slot holds.
    pub(super) property: Option<Attribute>,
}

/// A block of scalar ops that yields one value. Its values are numbered: first the arguments, and then the results.
pub(crate) struct Body {
    pub(super) arguments: ShortList<Type>,
    pub(super) steps: Vec<Step>,
    pub(super) yielded: usize,
}

impl Body {
    /// Makes the ops with `append`, which returns their results. `values` starts as the arguments of the block.
    fn write(&self, mut values: Vec<ValueId>, mut append: impl FnMut(OpState) -> Option<ValueId>) {
        for step in &self.steps {
            let mut state = OpState::new(step.name);
            state.add_operands(step.operands.iter().map(|&at| values[at])).add_result(step.ty);
            if step.property.is_some() {
                state.set_property_at(0, step.property.clone());
            }
            values.extend(append(state));
        }
        let mut end = OpState::new(Yield::op_name());
        end.add_operand(values[self.yielded]);
        append(end);
    }

    /// The region of the op that is being read. `body` may be the reason why there is none.
    pub(crate) fn imply(p: &mut Parser<'_>, body: Result<Self, String>) -> Parsed<RegionDraft> {
        p.implied_region(|block| {
            let body = body?;
            let mut values = Vec::with_capacity(body.arguments.len() + body.steps.len());
            values.extend(body.arguments.iter().map(|&ty| block.add_argument(ty)));
            body.write(values, |state| block.append(state));
            Ok(())
        })
    }

    /// Fills the empty `region`.
    pub(crate) fn build(&self, builder: &mut Builder<'_>, region: RegionId) {
        let block = builder.add_block(region, &self.arguments);
        let mut inner = builder.fork(InsertPoint::End(block));
        self.write(inner.block(block).arguments().ids(), |state| {
            let op = inner.insert(state);
            inner.op(op).results().next().map(Into::into)
        });
    }

    /// Whether `block`, which takes the same arguments, has exactly these ops.
    pub(crate) fn matches(&self, block: Block<'_>) -> bool {
        let mut values: Vec<Value<'_>> = Vec::with_capacity(self.arguments.len() + self.steps.len());
        values.extend(block.arguments());
        let mut ops = block.ops();
        let takes = |op: Op<'_>, operands: &[usize], values: &[Value<'_>]| {
            op.discardable_attributes().is_empty()
                && op.operands().map(Value::id).eq(operands.iter().map(|&at| values[at].id()))
        };
        for step in &self.steps {
            match ops.next() {
                Some(op) if step.has_header_of(op) && takes(op, &step.operands, &values) => values.push(op.result(0)),
                _ => return false,
            }
        }
        ops.next().is_some_and(|end| end.is::<Yield>() && takes(end, &[self.yielded], &values))
    }
}

impl Step {
    /// Whether `op` has its name, type and properties.
    fn has_header_of(&self, op: Op<'_>) -> bool {
        if op.name() != self.name || !op.result_types().eq([self.ty]) || op.has_regions() {
            return false;
        }
        if op.name().is_registered() {
            op.explicit_properties().map(|(_, value)| value).eq(&self.property)
        } else {
            op.property_at(0) == self.property.as_ref()
        }
    }
}
