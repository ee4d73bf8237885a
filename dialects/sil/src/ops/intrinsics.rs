//! Swift's builtins, and LLVM's intrinsics among them.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::{Builder, Text, Type, ValueId, Verdict, bail, ensure};

use super::spec::instructions;
use super::{IntegerLiteral, TupleExtract};
use crate::attributes::has_early_rules;
use crate::types;

instructions! {
    /// An operation that the back end knows by its name, such as `sadd_with_overflow_Int64` or `int_trap`.
    Builtin("sil.builtin", "\"operation <> ( %, ) : $", Written, verify = verify_literals) {
        operation: Property<Text>,
        substitutions: Option<Property<Vec<Type>>>,
        arguments: Vec<Operand<AnyType>>,
        result: Output<AnyType>,
    }
}

impl Builtin<'_> {
    /// Makes the builtin on two integers whose name is `stem` and then their type: `sdiv`, `and`, `cmp_slt`.
    ///
    /// ```
    /// # use isogloss_ir::{Context, Ir, Type};
    /// use isogloss_sil::ops::{Builtin, IntegerLiteral};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_sil::SilDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let one = IntegerLiteral::of(b, Type::i64(), 1);
    /// let is_less = Builtin::on_integers(b, "cmp_slt", one, one);
    /// assert_eq!(ir.value(is_less).ty(), Type::i1());
    /// assert!(ir.to_string().contains("cmp_slt_Int64"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// Unless `left` is a builtin integer.
    #[track_caller]
    pub fn on_integers(builder: &mut Builder<'_>, stem: &str, left: ValueId, right: ValueId) -> ValueId {
        let ty = builder.value(left).ty();
        Self::build(
            builder,
            full_name(stem, ty),
            &[left, right],
            if stem.starts_with("cmp_") { Type::i1() } else { ty },
        )
    }

    /// Makes the builtin `sadd`, `usub`, `smul` or the like `_with_overflow`, and returns the two parts of its result:
    /// the wrapped value, and whether it overflowed.
    ///
    /// # Panics
    /// Unless `left` is a builtin integer.
    #[track_caller]
    pub fn with_overflow(builder: &mut Builder<'_>, stem: &str, left: ValueId, right: ValueId) -> (ValueId, ValueId) {
        let ty = builder.value(left).ty();
        // The third operand asks Swift to report an overflow that it finds while folding constants.
        let reports = IntegerLiteral::of(builder, Type::i1(), 1);
        let name = full_name(&format!("{stem}_with_overflow"), ty);
        let both = Self::build(builder, name, &[left, right, reports], types::tuple([ty, Type::i1()]));
        (TupleExtract::build(builder, both, 0, ty), TupleExtract::build(builder, both, 1, Type::i1()))
    }
}

#[track_caller]
fn full_name(stem: &str, ty: Type) -> String {
    if ty.is_index() {
        return format!("{stem}_Word");
    }
    format!("{stem}_Int{}", ty.integer_width().expect("the operand is a builtin integer"))
}

/// The intrinsics of LLVM that need a constant operand: the name, the position of that operand, and what it means.
const LITERALS: [(&str, usize, &str); 9] = [
    ("int_ctlz", 1, "flag for a zero operand"),
    ("int_cttz", 1, "flag for a zero operand"),
    ("int_memcpy", 3, "volatile flag"),
    ("int_memmove", 3, "volatile flag"),
    ("int_memset", 3, "volatile flag"),
    ("int_lifetime_start", 0, "size"),
    ("int_lifetime_end", 0, "size"),
    ("int_invariant_start", 0, "size"),
    ("int_invariant_end", 1, "size"),
];

fn verify_literals(op: Builtin<'_>) -> Verdict {
    let name = op.operation().as_bytes();
    // The types of the operands follow the name.
    let is_meant = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'_', b'A'..=b'Z', ..]));
    let Some(&(stem, position, what)) = LITERALS.iter().find(|(stem, ..)| is_meant(stem)) else { return Ok(()) };
    let is_early = has_early_rules(*op);
    // Only the early rules restrict the flag of `ctlz` and `cttz`.
    if !is_early && stem.starts_with("int_ct") {
        return Ok(());
    }
    let Some(operand) = op.arguments().get(position) else {
        bail!(op, "lacks operand #{position} of `{stem}`, its {what}")
    };
    // The current rules accept the result of any instruction, which the optimiser may still fold to a literal.
    let is_literal = operand.defining_op().is_some_and(|producer| !is_early || producer.is::<IntegerLiteral>());
    ensure!(op, is_literal, "needs operand #{position} of `{stem}`, its {what}, to be an integer literal");
    Ok(())
}
