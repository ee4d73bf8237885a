//! The ops that end a block.

use isogloss_ir::constraints::I1;
use isogloss_ir::interfaces::ConditionalBranch;
use isogloss_ir::traits::{HasParent, ReturnLike, Terminator};
use isogloss_ir::{Attribute, Op, Value, Verdict, counted, ensure, op, separated};

use super::syntax::{parse_predicate, parse_targets, print_predicate, print_targets};
use super::{Func, target_of};
use crate::rules::check_need;
use crate::types::{Register, Scalar, State};

/// Goes to a block.
#[op(
    "ptx.bra",
    traits(Terminator),
    syntax = "(`uni` $uni^)? (`implicit` $implicit^)? $target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct Bra {
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<State>>,
    /// All active threads of the warp go the same way.
    uni: Flag,
    /// It stands for falling through, so nothing is written for it while its target comes next.
    implicit: Flag,
}

/// A guarded branch: goes to the first block if the guard holds, and else to the second.
///
/// ```mlir
/// ptx.cond_bra !%done, ^loop(%i : i32), ^after
/// ```
#[op(
    "ptx.cond_bra",
    traits(Terminator),
    interfaces(ConditionalBranch),
    syntax = "(`uni` $uni^)? (`inline` $inline^)? custom<Predicate>($negated, $predicate) `,`
              $taken (`(` $taken_arguments^ `:` type($taken_arguments) `)`)? `,`
              $otherwise (`(` $otherwise_arguments^ `:` type($otherwise_arguments) `)`)? attr-dict"
)]
pub struct CondBra {
    predicate: Operand<I1>,
    #[operands(taken_arguments)]
    taken: Successor,
    taken_arguments: Vec<Operand<State>>,
    #[operands(otherwise_arguments)]
    otherwise: Successor,
    otherwise_arguments: Vec<Operand<State>>,
    /// The guard holds if the predicate is false.
    negated: Flag,
    /// All active threads of the warp go the same way.
    uni: Flag,
    /// The first block holds just a `ret`, `exit` or `brx`, which is written with this guard in place of the branch.
    inline: Flag,
}

impl<'a> ConditionalBranch<'a> for CondBra<'a> {
    fn selector(&self) -> Value<'a> {
        self.predicate()
    }

    fn successor_for(&self, constant: &Attribute) -> Option<usize> {
        constant.as_bool().map(|value| usize::from(value == self.negated()))
    }

    fn successor_labels(&self) -> Vec<String> {
        vec![(!self.negated()).to_string(), self.negated().to_string()]
    }
}

/// `brx.idx`: goes to the block at an index.
///
/// ```mlir
/// ptx.brx %i : i32 [^zero, ^one(%x : f32)]
/// ```
#[op(
    "ptx.brx",
    traits(Terminator),
    interfaces(ConditionalBranch),
    syntax = "(`uni` $uni^)? $index `:` type($index) custom<Targets>($targets, $arguments, type($arguments)) attr-dict",
    verify = verify_brx
)]
pub struct Brx {
    index: Operand<Register>,
    #[operands(arguments)]
    targets: Vec<Successor>,
    #[sizes = "argument_segments"]
    arguments: Vec<Vec<Operand<State>>>,
    /// All active threads of the warp go the same way.
    uni: Flag,
}

impl<'a> ConditionalBranch<'a> for Brx<'a> {
    fn selector(&self) -> Value<'a> {
        self.index()
    }

    fn successor_for(&self, constant: &Attribute) -> Option<usize> {
        usize::try_from(constant.as_i64()?).ok().filter(|&index| index < self.successors().len())
    }

    fn successor_labels(&self) -> Vec<String> {
        (0..self.successors().len()).map(|index| index.to_string()).collect()
    }
}

fn verify_brx(brx: Brx<'_>) -> Verdict {
    let ty = brx.index().ty();
    let targets = brx.successors().len();
    let lists = brx.arguments().count();
    ensure!(brx, Scalar::of(ty).is_some_and(|held| Scalar::U32.takes(held)), "needs an index of 32 bits, not '{ty}'");
    ensure!(brx, targets > 0, "needs a target");
    ensure!(brx, lists == targets, "has {}, but operands for {lists}", counted(targets, "target"));
    check_need(*brx, target_of(*brx), "an indexed branch", "6.0/30")
}

/// Returns from a function, with the values of the registers that it returns. In a kernel, it ends the thread.
#[op(
    "ptx.ret",
    traits(Terminator, ReturnLike, HasParent<Func>),
    syntax = "(`uni` $uni^)? (`implicit` $implicit^)? attr-dict ($values^ `:` type($values))?",
    verify = verify_ret
)]
pub struct Ret {
    values: Vec<Operand<Register>>,
    /// All active threads of the warp return.
    uni: Flag,
    /// It stands for running off the end, so nothing is written for it there.
    implicit: Flag,
}

fn verify_ret(ret: Ret<'_>) -> Verdict {
    let Some(function) = ret.parent().and_then(Op::cast_checked::<Func>) else { return Ok(()) };
    let given = ret.values().types();
    let declared = function.signature().result_types();
    let agree = given.clone().eq(declared.clone());
    ensure!(ret, agree, "returns ({}), but its function returns the registers {declared}", separated(given, ", "));
    Ok(())
}

/// Ends the thread.
#[op("ptx.exit", traits(Terminator), syntax = "attr-dict")]
pub struct Exit {}
