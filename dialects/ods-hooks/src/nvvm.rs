//! The matrix multiplications of `nvvm`, and the buffer ops of `rocdl`.

use isogloss_ir::define::FieldKind;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Op, OpName, OpState, Parsed, Parser, Printer, Type, ValueName};
use isogloss_ods::Hooks;

use crate::syntax::{enum_attribute, keyword_of};

/// The syntax of one multiplication: `A[..] B[..] C[..] further[..] attr-dict : (a, b, c) -> type`.
#[derive(Clone, Copy)]
struct Multiplication {
    /// The keyword of each further bracket, with the number of single operands in it.
    further: &'static [(&'static str, usize)],
    /// What follows each bracket.
    padding: &'static str,
    /// Whether the flag `orderedMetadata` is set without being written.
    is_always_ordered: bool,
}

/// The properties that say of which PTX type the elements of `A` and `B` are.
const PTX_TYPES: [&str; 2] = ["multiplicandAPtxType", "multiplicandBPtxType"];

pub(crate) fn register(hooks: &mut Hooks) {
    let plain = Multiplication { further: &[], padding: "", is_always_ordered: false };
    let multiplications = [
        ("nvvm.mma.sync", Multiplication { padding: " ", ..plain }),
        ("nvvm.mma.sp.sync", Multiplication { further: &[("sparseMetadata", 1), ("selector", 1)], ..plain }),
        ("nvvm.mma.block_scale", Multiplication { further: &[("scaleA", 3), ("scaleB", 3)], ..plain }),
        (
            "nvvm.mma.sp.block_scale",
            Multiplication {
                further: &[("sparseMetadata", 1), ("selector", 1), ("scaleA", 3), ("scaleB", 3)],
                is_always_ordered: true,
                ..plain
            },
        ),
    ];
    for (name, syntax) in multiplications {
        let groups = 3 + syntax.further.iter().map(|(_, count)| count).sum::<usize>();
        hooks
            .op(name)
            .needing(&PTX_TYPES)
            .only_if(move |op| {
                op.fields().filter(|field| matches!(field.kind(), FieldKind::Operand(_))).count() == groups
            })
            .syntax(move |p, state| syntax.parse(p, state), move |op, p| syntax.print(op, p))
            .custom_if(move |op| syntax.can_print(op));
    }

    for name in ["load", "store", "atomic.fadd", "atomic.fmax", "atomic.smax", "atomic.umin"] {
        let op = hooks.op(&format!("rocdl.raw.buffer.{name}"));
        op.syntax_string(if name == "load" {
            "operands attr-dict `:` type($res)"
        } else {
            "operands attr-dict `:` type($vdata)"
        });
        // MLIR reads no attributes here.
        op.custom_if(|op| op.discardable_attributes().is_empty());
        op.inference("rsrc", &[], |_| Some([Type::new(VectorType::new([4], Type::i32()))].into_iter().collect()));
        for field in ["offset", "soffset", "aux"] {
            op.inference(field, &[], |_| Some([Type::i32()].into_iter().collect()));
        }
    }
}

/// The PTX type that registers of type `ty` must hold.
fn implied_ptx_type(ty: Type) -> Option<&'static str> {
    let is_pair = ty.shape().is_none_or(|shape| shape.rank() == 1 && shape.element_count() == Some(2));
    match ty.element_or_self().float_format()?.name() {
        "f16" if is_pair => Some("f16"),
        "f64" if !ty.is_shaped() => Some("f64"),
        _ => None,
    }
}

/// The one type that the group of operands at `group` can have.
fn only_type(name: OpName, group: usize) -> Option<Type> {
    name.description().fields().find_map(|field| match field.kind() {
        FieldKind::Operand(types) if field.index() == group => types.only(),
        _ => None,
    })
}

impl Multiplication {
    fn parse<'s>(self, p: &mut Parser<'s>, state: &mut OpState) -> Parsed<()> {
        let mut groups: Vec<Vec<ValueName<'s>>> = Vec::new();
        for keyword in ["A", "B", "C"] {
            p.expect(keyword)?;
            groups.push(p.delimited("[", "]", Parser::value_name)?);
        }
        for &(keyword, count) in self.further {
            p.expect(keyword)?;
            for position in 0..count {
                p.expect(if position == 0 { "[" } else { "," })?;
                groups.push(vec![p.value_name()?]);
            }
            p.expect("]")?;
        }
        p.attributes(state)?;
        p.expect(":")?;
        let start = p.offset();
        let (types, results) = p.functional_type()?;
        if types.len() != 3 {
            return Err(p.error_at(start, "expected three types, for the registers of A, B and C"));
        }
        for (group, names) in groups.iter().enumerate() {
            let ty = types.get(group).copied().or_else(|| only_type(state.name(), group));
            p.add_operands_of(state, names, ty.unwrap_or_else(Type::i32))?;
        }
        for (property, &ty) in PTX_TYPES.into_iter().zip(&types) {
            if let Some(implied) = implied_ptx_type(ty).filter(|_| state.property(property).is_none()) {
                state.set_attribute(property, enum_attribute(p, "nvvm.mma_type", implied)?);
            }
        }
        if self.is_always_ordered {
            state.set_attribute("orderedMetadata", Attribute::UNIT);
        }
        state.set_operand_sizes(&groups.iter().map(Vec::len).collect::<Vec<_>>()).add_results(results);
        Ok(())
    }

    fn can_print(self, op: Op<'_>) -> bool {
        let has_one_type = |group| {
            let mut types = op.operand_group(group).types();
            let first = types.next();
            first.is_some() && types.all(|ty| Some(ty) == first)
        };
        let keeps_ptx_type = |group: usize| {
            op.attribute(PTX_TYPES[group]).is_some()
                || op.operand_group(group).types().all(|ty| implied_ptx_type(ty).is_none())
        };
        (0..3).all(has_one_type)
            && (0..2).all(keeps_ptx_type)
            && (!self.is_always_ordered || op.attribute("orderedMetadata").is_some())
    }

    fn print(self, op: Op<'_>, p: &mut Printer<'_>) {
        let mut group = 0;
        for &(keyword, count) in [("A", 1), ("B", 1), ("C", 1)].iter().chain(self.further) {
            let operands = (group..group + count).flat_map(|group| op.operand_group(group));
            p.text(" ").text(keyword).text("[").list(operands).text("]").text(self.padding);
            group += count;
        }
        let types: Vec<Type> = (0..3).filter_map(|group| op.operand_group(group).types().next()).collect();
        let mut elided = vec!["operandSegmentSizes"];
        for (property, &ty) in PTX_TYPES.into_iter().zip(&types) {
            if op.attribute(property).and_then(|given| keyword_of(op, given)) == implied_ptx_type(ty) {
                elided.push(property);
            }
        }
        p.attributes(op, &elided).text(" : ").functional_type(types, op.result_types());
    }
}
