//! Checking that an op's syntax says enough to build the op.
//!
//! Every operand, region and successor must be spelled. So must the type of every operand and result, unless it can be
//! inferred. Properties need not be, since `attr-dict` holds whichever are left.

use super::{Inference, Kind, Piece, Shape};
use crate::{Mistake, Rules, fail, fail_at};

/// Checks that the `spelled` pieces cover the op exactly once, and returns how to infer the types that they leave out.
pub(super) fn check(shape: &Shape<'_>, spelled: &[Piece], rules: Rules) -> Result<Vec<Inference>, Mistake> {
    let spells = |piece| spelled.contains(&piece);
    if !spells(Piece::Attributes) {
        return fail("`attr-dict` is missing, for the attributes that it does not spell");
    }
    if spells(Piece::Operands) && !spells(Piece::AllTypes(Kind::Operand)) {
        return fail("`operands` of varying number need `type(operands)`");
    }

    // `type(operands)` and `type(results)` give one flat list. The types in it need no inference, and no other type is
    // inferred from them.
    let is_in_flat_list = |position: usize| spells(Piece::AllTypes(shape.fields[position].kind));
    let mut known = Vec::new();
    for (position, field) in shape.fields.iter().enumerate() {
        known.push(!field.kind.is_value() || spells(Piece::Types(position)));
    }
    let mut inferences = shape.infer_types(known.clone(), |position| !is_in_flat_list(position));
    if rules == Rules::Lenient {
        shape.infer_from_lists(known, &mut inferences);
    }
    inferences.retain(|inference| !is_in_flat_list(inference.field));

    for (position, field) in shape.fields.iter().enumerate() {
        let name = field.names.in_rust;
        let is_spelled_alone = spells(Piece::Field(position));
        let is_among_operands = field.kind == Kind::Operand && spells(Piece::Operands);
        let type_is_spelled_alone = spells(Piece::Types(position));
        let type_is_in_list = is_in_flat_list(position);
        let type_is_inferred = inferences.iter().any(|inference| inference.field == position);

        let must_be_spelled = matches!(field.kind, Kind::Operand | Kind::Region | Kind::Successor);
        if must_be_spelled && !is_spelled_alone && !is_among_operands {
            return fail_at(position, format!("the {} `{name}` is missing from the syntax", field.kind.noun()));
        }
        if (is_spelled_alone && is_among_operands) || (type_is_spelled_alone && type_is_in_list) {
            return fail_at(position, format!("the syntax spells `{name}` or its type twice"));
        }
        if field.kind.is_value() && !type_is_spelled_alone && !type_is_in_list && !type_is_inferred {
            let message = format!("the type of `{name}` cannot be inferred; add `type(${name})` to the syntax");
            return fail_at(position, message);
        }
    }
    Ok(inferences)
}
