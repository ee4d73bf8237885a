//! Finding a value to take the place of one whose definition is erased.

use isogloss_ir::traits::{ConstantLike, IsolatedFromAbove};
use isogloss_ir::{Attribute, Block, InsertPoint, Ir, Op, OpId, Region, Type, Value, ValueId};
use isogloss_passes::rewrite::{constant_of, make_constant};

use super::signatures;

/// How many ops are searched for a value, so that erasing all ops of a huge block stays linear.
const SEARCHED_OPS: usize = 64;

/// What takes the place of a value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Substitute {
    /// A constant of this number, or an argument if the type has no constants.
    Constant(u8),
    /// An argument of a block around it.
    Argument,
    /// An operand of its op, or the result of an op before that.
    Earlier,
    /// An argument that is added to the function for this.
    NewArgument,
}

/// Gives all uses of `value` a substitute that is available at the op `place`, if there is one.
pub(super) fn replace_value(ir: &mut Ir, value: ValueId, place: OpId, substitute: Substitute) -> Option<()> {
    if ir.value(value).is_used() {
        let replacement = value_at(ir, place, ir.value(value).ty(), substitute)?;
        ir.replace_all_uses(value, replacement);
    }
    Some(())
}

/// A value of type `ty` that is available at `place`, and is none of its results.
pub(super) fn value_at(ir: &mut Ir, place: OpId, ty: Type, substitute: Substitute) -> Option<ValueId> {
    let op = ir.op(place);
    match substitute {
        // A new constant is no gain over an old one.
        Substitute::Constant(_) if op.has_trait::<ConstantLike>() => None,
        Substitute::Constant(number) => constant(ir, place, ty, number).or_else(|| argument(ir.op(place), ty)),
        Substitute::Argument => argument(op, ty),
        Substitute::Earlier => {
            let before = std::iter::successors(op.previous(), |earlier| earlier.previous()).take(SEARCHED_OPS);
            let mut values = op.operands().chain(before.flat_map(Op::results));
            values.find(|value| value.ty() == ty && value.defining_op() != Some(op)).map(Value::id)
        }
        Substitute::NewArgument => signatures::add_argument(ir, place, ty),
    }
}

/// The regions around `op` whose values it may use, from the inside out.
pub(super) fn regions_around(op: Op<'_>) -> impl Iterator<Item = Region<'_>> {
    std::iter::successors(op.parent_region(), |region| {
        let owner = region.parent();
        if owner.has_trait::<IsolatedFromAbove>() { None } else { owner.parent_region() }
    })
}

fn argument(op: Op<'_>, ty: Type) -> Option<ValueId> {
    let mut blocks: Vec<Block<'_>> =
        op.block().into_iter().chain(regions_around(op).filter_map(Region::entry)).collect();
    // The outermost one keeps nothing else from being erased.
    blocks.reverse();
    blocks.into_iter().flat_map(Block::arguments).find(|argument| argument.ty() == ty).map(Value::id)
}

/// A constant at the start of the function around `place`. It is made by any dialect that can.
fn constant(ir: &mut Ir, place: OpId, ty: Type, number: u8) -> Option<ValueId> {
    let context = ir.context().clone();
    let spellings =
        [format!("{number}"), format!("{number}.0"), format!("dense<{number}>"), format!("dense<{number}.0>")];
    let typed = spellings.iter().find_map(|spelling| Attribute::parse(&context, &format!("{spelling} : {ty}")).ok());
    // A dialect mostly takes a plain integer for a constant of its own type.
    let value = typed.unwrap_or_else(|| Attribute::integer(Type::i64(), number.into()));

    let op = ir.op(place);
    let outermost = regions_around(op).last()?;
    let entry = outermost.entry()?;
    let constants = entry.ops().take(SEARCHED_OPS).take_while(|op| op.has_trait::<ConstantLike>());
    let is_same = |result: &Value<'_>| result.ty() == ty && constant_of(*result).as_ref() == Some(&value);
    if let Some(existing) = constants.flat_map(Op::results).find(is_same) {
        return Some(existing.id());
    }

    // A dialect that is in use here is likelier to be one that the test can handle.
    let mut dialects = vec![op.name().dialect(), outermost.parent().name().dialect()];
    dialects.extend(context.dialects().map(|dialect| dialect.name()));
    let point = InsertPoint::Start(entry.id());
    let mut builder = ir.builder(point);
    let made = dialects.into_iter().find_map(|dialect| make_constant(&mut builder, dialect, &value, ty))?;
    (ir.value(made).ty() == ty).then_some(made)
}
