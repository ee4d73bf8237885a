//! What the ops share whose custom form implies their body.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{
    Attribute, Builder, Context, Diagnostics, Op, OpId, OpState, Parsed, Parser, Printer, Type, Verdict, counted,
};

use super::syntax::{OperandTypes, parse_operands, parse_results, print_operands, print_results};
use crate::CACHED_MAPS;
use crate::attributes::TypeFn;
use crate::formula::{Body, Expression};

/// The body that an op implies, apart from its types.
#[derive(Clone, Copy)]
pub(super) struct Implied<'e> {
    pub(super) expression: &'e Expression,
    pub(super) input_count: usize,
    /// Whether the op has a property `cast`, and follows it.
    pub(super) follows_cast: bool,
}

impl Implied<'_> {
    fn body<'p>(
        self,
        context: &Context,
        operands: &OperandTypes,
        property: impl FnOnce(&str) -> Option<&'p Attribute>,
    ) -> Result<Body, String> {
        if operands.input_count != self.input_count || operands.outputs().len() != 1 {
            let (inputs, outputs) = (operands.input_count, operands.outputs().len());
            return Err(format!(
                "takes {} and 1 output, not {inputs} and {outputs}",
                counted(self.input_count, "input")
            ));
        }
        let stated = if self.follows_cast { property("cast").and_then(TypeFn::from_attribute) } else { None };
        Body::new(context, self.expression, operands.all.iter().copied(), stated.unwrap_or(TypeFn::CastSigned))
    }

    fn body_of(self, op: Op<'_>) -> Result<Body, String> {
        let operands = OperandTypes { all: op.operand_types().collect(), input_count: op.operand_group(0).len() };
        self.body(op.context(), &operands, |name| op.attribute(name))
    }

    /// Gives the op that is being read its body.
    pub(super) fn add_region(self, p: &mut Parser<'_>, state: &mut OpState, operands: &OperandTypes) -> Parsed<()> {
        let body = self.body(p.context(), operands, |name| state.property(name));
        state.add_regions([Body::imply(p, body)?]);
        Ok(())
    }

    /// Reads `{attributes} ins(..) outs(..) -> types`, and returns the type of the output.
    pub(super) fn parse(self, p: &mut Parser<'_>, state: &mut OpState) -> Parsed<Type> {
        let operands = parse_operands(p, state)?;
        p.attributes(state)?;
        parse_results(p, state)?;
        self.add_region(p, state, &operands)?;
        Ok(operands.outputs()[0])
    }

    /// Whether the valid `op` has this body. The generic form can give it any other, which is then what it computes.
    pub(super) fn is_body_of(self, op: Op<'_>) -> bool {
        self.body_of(op).ok().zip(op.region(0).entry()).is_some_and(|(body, block)| body.matches(block))
    }

    /// Gives the new `op` its body, and checks it. An op that is not valid is erased.
    pub(super) fn complete(self, builder: &mut Builder<'_>, op: OpId) -> Result<OpId, Diagnostics> {
        let verdict = self.fill_and_check(builder, op);
        if verdict.is_err() {
            builder.erase_op(op).expect("nothing uses an op that was just made");
        }
        verdict.map(|()| op)
    }

    fn fill_and_check(self, builder: &mut Builder<'_>, op: OpId) -> Verdict {
        let view = builder.op(op);
        let (body, region) = (self.body_of(view).map_err(|why| view.error(why))?, view.region(0).id());
        body.build(builder, region);
        let view = builder.op(op);
        view.check()?;
        view.children().try_for_each(Op::check)?;
        view.check_regions()
    }
}

/// Prints what [`Implied::parse`] reads. The properties `kind` and `indexing_maps` have syntax of their own, if the op
/// has them.
pub(super) fn print_implied(op: Op<'_>, p: &mut Printer<'_>) {
    let spelled = |name| if op.name().property_slot(name).is_some() { name } else { "" };
    p.attributes(op, &["operandSegmentSizes", CACHED_MAPS, spelled("indexing_maps"), spelled("kind")]);
    print_operands(op, p);
    print_results(op, p);
}
