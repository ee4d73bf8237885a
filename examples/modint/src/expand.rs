//! The pass that turns powers into multiplications.

use isogloss::prelude::*;

use crate::ops::{Mul, Pow};

pass! {
    /// Replaces each power by squarings and multiplications.
    pub struct ExpandPow("modint-expand-pow", Functions, expand_powers) {
        /// Powers with a larger exponent are left alone.
        max_exponent: i64 = i64::MAX,
    }
    statistics {
        /// Powers that were replaced.
        EXPANDED = "num-expanded",
    }
}

fn expand_powers(options: &ExpandPow, run: &mut Run<'_>) -> Verdict {
    // A view borrows the IR, so collect ids first and edit afterwards.
    let mut powers = Vec::new();
    for pow in run.root().walk().filter_map(Op::cast::<Pow>) {
        if pow.exponent() <= options.max_exponent {
            powers.push(pow.id());
        }
    }

    for id in powers {
        // The base is read only now, since it may be a power that this loop has already replaced.
        let pow: Pow<'_> = run.op(id).cast().expect("only powers were collected");
        let (base, exponent) = (pow.base().id(), pow.exponent());
        let product = square_and_multiply(&mut run.builder_before(id), base, exponent);
        run.replace_op(id, &[product])?;
        run.count(ExpandPow::EXPANDED, 1);
    }
    Ok(())
}

/// Builds `base` to the power `exponent`, going through the bits of the exponent from the second highest down.
fn square_and_multiply(builder: &mut Builder<'_>, base: ValueId, exponent: i64) -> ValueId {
    let mut product = base;
    for bit in (0..exponent.ilog2()).rev() {
        product = Mul::build(builder, product, product);
        if exponent & (1 << bit) != 0 {
            product = Mul::build(builder, product, base);
        }
    }
    product
}
