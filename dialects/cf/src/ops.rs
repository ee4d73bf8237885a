//! The ops of the `cf` dialect.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::constraints::{AnyInteger, AnyType, I1};
use isogloss_ir::interfaces::{ConditionalBranch, Effect, EffectKind, MemoryEffects, verify_branch_weights};
use isogloss_ir::traits::{Mergeable, Pure, Terminator};
use isogloss_ir::{Attribute, BitInt, BlockId, Builder, OpId, Text, Value, ValueId, Verdict, counted, ensure, op};
use isogloss_passes::interpreter::Interpret;

use crate::cases::{dense_cases, parse_cases, print_cases};

/// Stops the program with a message unless a condition holds.
#[op(
    "cf.assert",
    traits(Mergeable),
    interfaces(MemoryEffects, Interpret),
    syntax = "$condition `,` $message attr-dict"
)]
pub struct Assert {
    condition: Operand<I1>,
    #[name = "msg"]
    message: Property<Text>,
}

impl<'a> MemoryEffects<'a> for Assert<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        // An assertion writes no memory. It claims to, so that no pass removes it or moves it past other effects.
        visit(Effect::anywhere(EffectKind::Write));
    }
}

/// Branches to a block.
#[op(
    "cf.br",
    traits(Mergeable, Terminator, Pure),
    interfaces(Interpret),
    syntax = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct Br {
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<AnyType>>,
}

/// Branches to one of two blocks, depending on a condition.
#[op(
    "cf.cond_br",
    traits(Mergeable, Terminator, Pure),
    interfaces(ConditionalBranch, Interpret),
    syntax = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
              $then_target (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,`
              $else_target (`(` $else_arguments^ `:` type($else_arguments) `)`)? attr-dict",
    verify = verify_weights
)]
pub struct CondBr {
    condition: Operand<I1>,
    #[operands(then_arguments)]
    then_target: Successor,
    then_arguments: Vec<Operand<AnyType>>,
    #[operands(else_arguments)]
    else_target: Successor,
    else_arguments: Vec<Operand<AnyType>>,
    /// The relative likelihood of each of the two successors.
    branch_weights: Option<Property<Vec<i32>>>,
}

impl<'a> ConditionalBranch<'a> for CondBr<'a> {
    fn selector(&self) -> Value<'a> {
        self.condition()
    }
}

fn verify_weights(branch: CondBr<'_>) -> Verdict {
    let Some(weights) = branch.branch_weights().filter(|weights| !weights.is_empty()) else { return Ok(()) };
    verify_branch_weights(*branch, Some(weights))?;
    ensure!(branch, weights.integers().any(|weight| weight != 0), "needs a weight that is not zero");
    Ok(())
}

/// Branches to the block of the first case that equals an integer, or else to the default.
///
/// ```mlir
/// cf.switch %flag : i32, [
///   default: ^other,
///   7: ^seven(%x : i64)
/// ]
/// ```
#[op(
    "cf.switch",
    traits(Mergeable, Terminator, Pure),
    interfaces(ConditionalBranch, Interpret),
    syntax = "$flag `:` type($flag) `,` `[` `\\n`
              custom<Cases>(ref(type($flag)), $default_target, $default_arguments, type($default_arguments),
                            $case_values, $case_targets, $case_arguments, type($case_arguments))
              `]` attr-dict",
    verify = verify_switch
)]
pub struct Switch {
    flag: Operand<AnyInteger>,
    #[operands(default_arguments)]
    default_target: Successor,
    default_arguments: Vec<Operand<AnyType>>,
    /// One value of the flag's type for each case.
    case_values: Option<Property<DenseElements>>,
    #[operands(case_arguments)]
    case_targets: Vec<Successor>,
    #[sizes = "case_operand_segments"]
    case_arguments: Vec<Vec<Operand<AnyType>>>,
}

impl Switch<'_> {
    /// Makes a switch from the value, the block and the arguments of each case.
    ///
    /// ```
    /// # use isogloss_ir::{Attribute, Context, InsertPoint, Ir, Type};
    /// use isogloss_cf::ops::Switch;
    ///
    /// let context = Context::new().with::<isogloss_cf::CfDialect>()?.allow_unregistered(true);
    /// let text = r#""t.function"() ({ ^entry(%flag: i8): ^other: ^seven: }) : () -> ()"#;
    /// let mut ir = Ir::parse(&context, text)?;
    /// let body = ir.root().children().next().unwrap().region(0);
    /// let blocks: Vec<_> = body.blocks().map(|block| block.id()).collect();
    /// let flag = body.entry().unwrap().argument(0).id();
    ///
    /// let case = (Attribute::integer(Type::i8(), 7).as_integer().unwrap(), blocks[2], Vec::new());
    /// Switch::with_cases(&mut ir.builder(InsertPoint::End(blocks[0])), flag, blocks[1], &[], [case]);
    /// assert!(ir.to_string().contains("7: ^bb2"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// Unless each value has the width of `flag`, which is an integer.
    #[track_caller]
    pub fn with_cases(
        builder: &mut Builder<'_>,
        flag: ValueId,
        default: BlockId,
        default_arguments: &[ValueId],
        cases: impl IntoIterator<Item = (BitInt, BlockId, Vec<ValueId>)>,
    ) -> OpId {
        let ty = builder.value(flag).ty();
        let mut values = Vec::new();
        let mut blocks = Vec::new();
        let mut lists = Vec::new();
        for (value, block, arguments) in cases {
            values.push(Attribute::from_bits(ty, value));
            blocks.push(block);
            lists.push(arguments);
        }
        let values = dense_cases(ty, values).expect("the values have the type of the flag");
        Switch::builder(flag, default, default_arguments, &blocks, &lists).case_values(values).build(builder).id()
    }

    /// The value of each case.
    pub fn values(self) -> impl Iterator<Item = BitInt> + Clone {
        self.case_values().into_iter().flat_map(DenseElements::scalars).filter_map(|value| value.as_integer())
    }

    /// The value of one case.
    pub(crate) fn value_of(self, case: usize) -> Option<BitInt> {
        self.case_values()?.scalar(case)?.as_integer()
    }

    /// The position of the successor that is taken if the flag is `value`. The default is successor 0, and the cases
    /// follow it.
    pub(crate) fn successor_for_value(self, value: &BitInt) -> usize {
        self.values().position(|case| case == *value).map_or(0, |case| case + 1)
    }
}

impl<'a> ConditionalBranch<'a> for Switch<'a> {
    fn selector(&self) -> Value<'a> {
        self.flag()
    }

    fn successor_for(&self, constant: &Attribute) -> Option<usize> {
        Some(self.successor_for_value(&constant.as_integer()?))
    }

    fn successor_labels(&self) -> Vec<String> {
        let mut labels = vec!["default".to_owned()];
        labels.extend(self.values().map(|case| case.to_string()));
        labels
    }
}

fn verify_switch(switch: Switch<'_>) -> Verdict {
    let targets = switch.case_targets().len();
    let values = switch.case_values().map_or(0, DenseElements::len);
    let lists = switch.case_arguments().count();
    ensure!(switch, values == targets as u64, "has {}, but values for {values}", counted(targets, "case"));
    ensure!(switch, lists == targets, "has {}, but operands for {lists}", counted(targets, "case"));

    let flag = switch.flag().ty();
    let compared = switch.case_values().map_or(flag, |values| values.ty().element_or_self());
    ensure!(switch, compared == flag, "compares a flag of type '{flag}' with cases of type '{compared}'");
    Ok(())
}
