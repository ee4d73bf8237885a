//! Transfers that go on while the program does other work.
//!
//! As in MLIR, the maps of these ops are ordinary attributes and not properties, and they decide where each run of
//! operands ends.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::constraints::AnyType;
use isogloss_ir::{
    Attribute, Builder, Diagnostic, Op, OpDef, OpId, OpState, Parsed, Parser, Printer, ShortList, Type, Value, ValueId,
    Values, Verdict, ensure, op,
};
use isogloss_memref::types::memref_rank;

use super::syntax::{can_be_subscripts, parse_subscripts, print_subscripts_of};
use crate::AppliedMap;
use crate::interfaces::{AppliesMaps, MapUse, OperandRule};

/// Starts to copy consecutive elements from one memref to another. An element of a third, the *tag*, stands for the
/// transfer until an `affine.dma_wait`.
///
/// The operands are the source, the target and the tag, each followed by the operands of its map, and then the number of
/// elements. A stride and the number of elements to copy at each stride may follow. The maps are the attributes
/// `src_map`, `dst_map` and `tag_map`.
///
/// ```mlir
/// affine.dma_start %far[%i * 64], %near[0], %tag[0], %count : memref<256xf32>, memref<64xf32, 1>, memref<1xi32>
/// ```
#[op(
    "affine.dma_start",
    interfaces(AppliesMaps),
    parse = |p, state| parse_transfer(p, state, &START_MAPS),
    print = |op: DmaStart<'_>, p: &mut Printer<'_>| op.layout().print(p),
    custom_if = |op: DmaStart<'_>| op.layout().has_custom_form(*op),
    verify = verify_start
)]
pub struct DmaStart {
    inputs: Vec<Operand<AnyType>>,
}

/// Waits until the transfer that has this tag is done.
///
/// The operands are the tag, those of its map, and the number of elements that the transfer copies. The map is the
/// attribute `tag_map`.
///
/// ```mlir
/// affine.dma_wait %tag[0], %count : memref<1xi32>
/// ```
#[op(
    "affine.dma_wait",
    interfaces(AppliesMaps),
    parse = |p, state| parse_transfer(p, state, &WAIT_MAPS),
    print = |op: DmaWait<'_>, p: &mut Printer<'_>| op.layout().print(p),
    custom_if = |op: DmaWait<'_>| op.layout().has_custom_form(*op),
    verify = verify_wait
)]
pub struct DmaWait {
    inputs: Vec<Operand<AnyType>>,
}

const START_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];
const WAIT_MAPS: [&str; 1] = ["tag_map"];

/// A memref, and the map to the indices of one of its elements.
#[derive(Clone, Copy, Debug)]
pub struct Subscripted<'a> {
    /// The memref.
    pub memref: Value<'a>,
    /// The map, with its operands.
    pub subscripts: MapUse<'a>,
}

/// The operands of a [`DmaStart`] or [`DmaWait`], by their roles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DmaLayout<'a> {
    /// The source, the target and the tag, or only the tag.
    pub elements: ShortList<Subscripted<'a>>,
    /// The number of elements, and perhaps the stride and the number of elements at each stride.
    pub counts: Values<'a>,
}

impl<'a> DmaLayout<'a> {
    /// Divides the operands of `op`, whose maps are the attributes with these `names`.
    fn of(op: Op<'a>, names: &[&'static str]) -> Result<Self, Diagnostic> {
        let mut elements = ShortList::default();
        let mut next = 0;
        for &name in names {
            let map = op.attribute(name).and_then(Attribute::get::<AffineMap>);
            let map = map.ok_or_else(|| op.error(format_args!("needs an affine map in the attribute `{name}`")))?;
            let memref = op.operands().get(next).filter(|memref| memref_rank(memref.ty()).is_some());
            let memref = memref.ok_or_else(|| op.error(format_args!("needs a ranked memref as operand #{next}")))?;
            elements.push(Subscripted { memref, subscripts: MapUse::new(op, name, map, next + 1) });
            next += 1 + map.input_count();
        }
        Ok(Self { elements, counts: op.operands().slice(next..) })
    }

    /// The custom form has no place for other attributes, or for a count that is no `index`.
    fn has_custom_form(&self, op: Op<'_>) -> bool {
        op.discardable_attributes().len() == self.elements.len()
            && self.counts.clone().types().all(Type::is_index)
            && self.elements.iter().all(|element| can_be_subscripts(element.subscripts))
    }

    fn print(self, p: &mut Printer<'_>) {
        p.text(" ");
        for element in &self.elements {
            print_subscripts_of(p.print(element.memref), element.subscripts);
            p.text(", ");
        }
        p.list(self.counts).soft_break().text(": ").list(self.elements.iter().map(|element| element.memref.ty()));
    }
}

macro_rules! transfers {
    ($($view:ident, $maps:ident, $count:literal;)*) => {$(
        impl<'a> $view<'a> {
            /// Makes the op from a memref and a map for each of its [elements](DmaLayout::elements), and its
            /// [counts](DmaLayout::counts).
            pub fn with_maps(b: &mut Builder<'_>, elements: [(ValueId, AppliedMap); $count], counts: &[ValueId]) -> OpId {
                let mut state = OpState::new(Self::op_name());
                for ((memref, subscripts), name) in elements.into_iter().zip($maps) {
                    state.add_operand(memref).add_operands(subscripts.operands);
                    state.set_attribute(name, Attribute::new(subscripts.map));
                }
                state.add_operands(counts.iter().copied());
                b.insert(state)
            }

            /// The operands by their roles.
            ///
            /// # Panics
            /// If the op is not valid.
            pub fn layout(self) -> DmaLayout<'a> {
                DmaLayout::of(*self, &$maps).expect("the op is valid")
            }
        }

        impl<'a> AppliesMaps<'a> for $view<'a> {
            fn map_uses(&self) -> ShortList<MapUse<'a>> {
                self.layout().elements.iter().map(|element| element.subscripts).collect()
            }

            fn operand_rule(&self) -> OperandRule {
                OperandRule::Dimensions
            }
        }
    )*};
}

transfers! {
    DmaStart, START_MAPS, 3;
    DmaWait, WAIT_MAPS, 1;
}

fn verify_start(op: DmaStart<'_>) -> Verdict {
    let counts = DmaLayout::of(*op, &START_MAPS)?.counts.len();
    ensure!(op, counts > 0, "needs a number of elements after the operands of its maps");
    ensure!(op, matches!(counts, 1 | 3), "needs both a stride and a number of elements per stride, or neither");
    Ok(())
}

fn verify_wait(op: DmaWait<'_>) -> Verdict {
    let counts = DmaLayout::of(*op, &WAIT_MAPS)?.counts.len();
    ensure!(op, counts == 1, "needs just a number of elements after the operands of its map");
    Ok(())
}

/// Reads a subscripted memref for each of `maps`, the counts, and the types of the memrefs.
fn parse_transfer(p: &mut Parser<'_>, state: &mut OpState, maps: &[&'static str]) -> Parsed<()> {
    let mut elements = Vec::new();
    for &name in maps {
        let memref = p.value_name()?;
        let (inputs, map) = parse_subscripts(p)?;
        state.set_attribute(name, map);
        elements.push((memref, inputs));
        p.expect(",")?;
    }
    let mut counts = vec![p.value_name()?];
    // MLIR allows a comma after the last count.
    while p.eat(",") && p.is_at("%") {
        counts.push(p.value_name()?);
    }
    p.expect(":")?;
    for (position, (memref, inputs)) in elements.into_iter().enumerate() {
        if position > 0 {
            p.expect(",")?;
        }
        let ty = p.ty()?;
        p.add_operands_of(state, &[memref], ty)?;
        p.add_operands_of(state, &inputs, Type::index())?;
    }
    p.add_operands_of(state, &counts, Type::index())
}
