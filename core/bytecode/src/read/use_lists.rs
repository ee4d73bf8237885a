//! The order of the uses of a value.
//!
//! By default the uses are listed from the last in the file to the first, which is the order that reading gives them. For a value
//! with another order, the file says where each use of the default order goes.

use isogloss_ir::__private::BodyBuilder;

use crate::Decoded;
use crate::wire::Input;

pub(super) struct UseOrder {
    /// The value, or at first its position among the results or arguments.
    value: u32,
    /// Whether `numbers` lists only the uses that move, each as its old and its new position.
    has_pairs: bool,
    numbers: Vec<u64>,
}

/// Reads the orders for the results of an op or the arguments of a block, of which there are `value_count`.
pub(super) fn read(input: &mut Input<'_>, value_count: usize) -> Decoded<Vec<UseOrder>> {
    let mut orders = Vec::new();
    for _ in 0..if value_count > 1 { input.count()? } else { 1 } {
        let value = if value_count > 1 { input.number()? } else { 0 };
        if value >= value_count as u64 {
            return Err(input.error(format_args!("an order of uses is for value #{value} among {value_count}")));
        }
        let (count, has_pairs) = input.flagged()?;
        let numbers = (0..count).map(|_| input.number()).collect::<Decoded<_>>()?;
        orders.push(UseOrder { value: value as u32, has_pairs, numbers });
    }
    orders.sort_by_key(|order| order.value);
    if orders.windows(2).any(|pair| pair[0].value == pair[1].value) {
        return Err(input.error("a value has two orders of uses"));
    }
    Ok(orders)
}

impl UseOrder {
    /// Says that the results or arguments start with `first_value`.
    pub(super) fn among(self, first_value: u32) -> Self {
        Self { value: first_value + self.value, ..self }
    }

    /// Reorders the uses. Gives `None` if the order is no permutation of them.
    pub(super) fn apply(self, builder: &mut BodyBuilder) -> Option<()> {
        let uses: Vec<u32> = builder.uses(self.value).collect();
        let mut positions = self.numbers;
        if self.has_pairs {
            let (pairs, []) = positions.as_chunks() else { return None };
            let mut all: Vec<u64> = (0..uses.len() as u64).collect();
            for &[old, new] in pairs {
                *all.get_mut(usize::try_from(old).ok()?)? = new;
            }
            positions = all;
        }
        if positions.len() != uses.len() {
            return None;
        }
        let mut ordered = vec![None; uses.len()];
        for (operand, position) in uses.into_iter().zip(positions) {
            *ordered.get_mut(usize::try_from(position).ok()?)? = Some(operand);
        }
        for operand in ordered.into_iter().rev() {
            builder.set_use(operand?, self.value);
        }
        Some(())
    }
}
