//! Terminators, other than those that call or cast.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{HasParent, Terminator};
use isogloss_ir::{Op, Text, Verdict, bail, ensure, op};

use super::Func;
use super::aggregates::{case_count, verify_cases};
use super::check::{expect_successor_argument, expect_type, expect_types, signature_around};
use super::spec::instructions;
use crate::Typing;
use crate::attributes::has_early_rules;
use crate::types::{Address, AddressType, Condition, Convention, FunctionType, Object, Slot, unknown};

/// Goes to a block.
#[op("sil.br", traits(Terminator), syntax = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict", verify = verify_br)]
pub struct Br {
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<AnyType>>,
}

/// Goes to one of two blocks.
#[op(
    "sil.cond_br",
    traits(Terminator),
    syntax = "$condition `,` $then_target (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,`
              $else_target (`(` $else_arguments^ `:` type($else_arguments) `)`)? attr-dict",
    verify = verify_cond_br
)]
pub struct CondBr {
    #[infer(isogloss_ir::Type::i1())]
    condition: Operand<Condition>,
    #[operands(then_arguments)]
    then_target: Successor,
    then_arguments: Vec<Operand<AnyType>>,
    #[operands(else_arguments)]
    else_target: Successor,
    else_arguments: Vec<Operand<AnyType>>,
}

instructions! {
    /// Leaves the function with its direct results: one value, or else a tuple of them.
    Return("sil.return", "%", Nothing, traits(Terminator, HasParent<Func>), verify = verify_return) {
        value: Operand<AnyType>,
    }
    /// Leaves the function with a borrowed result, and hands the borrows around that to the caller.
    ReturnBorrow(
        "sil.return_borrow", "% from_scopes ( %, )", Nothing,
        traits(Terminator, HasParent<Func>), verify = verify_return_borrow
    ) {
        value: Operand<Object>,
        scopes: Vec<Operand<AnyType>>,
    }
    /// Leaves the function with an error.
    Throw("sil.throw", "%", Nothing, traits(Terminator, HasParent<Func>), verify = verify_throw) {
        value: Operand<Object>,
    }
    /// Leaves the function with the error that is at the address for it.
    ThrowAddr("sil.throw_addr", "", Nothing, traits(Terminator, HasParent<Func>), verify = verify_throw) {}
    /// Hands values to the caller of a coroutine, which then resumes or aborts it.
    Yield(
        "sil.yield", "{ ( } %, { ) } , resume ^ , unwind ^", Nothing,
        traits(Terminator, HasParent<Func>), verify = verify_yield
    ) {
        values: Vec<Operand<AnyType>>,
        resume: Successor,
        unwind: Successor,
    }
    /// Leaves a coroutine that was aborted.
    Unwind("sil.unwind", "", Nothing, traits(Terminator, HasParent<Func>), verify = verify_coroutine) {}
    /// A place that is never reached.
    Unreachable("sil.unreachable", "", Nothing, traits(Terminator)) {}
    /// Goes to the block for the case of an enum, with its payload. One more block than there are cases is the default.
    SwitchEnum("sil.switch_enum", "% &targets", Nothing, traits(Terminator), verify_symbols = verify_switch_enum) {
        value: Operand<Object>,
        cases: Property<Vec<Text>>,
        targets: Vec<Successor>,
    }
    /// A `switch_enum` of an enum in memory, which passes nothing.
    SwitchEnumAddr(
        "sil.switch_enum_addr", "% &targets", Nothing, traits(Terminator), verify_symbols = verify_switch_addr
    ) {
        address: Operand<Address>,
        cases: Property<Vec<Text>>,
        targets: Vec<Successor>,
    }
    /// Goes to the block for the case that equals a value. One more block than there are cases is the default.
    SwitchValue("sil.switch_value", "% &value_targets", Nothing, traits(Terminator), verify = verify_switch_value) {
        value: Operand<Object>,
        cases: Vec<Operand<Object>>,
        targets: Vec<Successor>,
    }
    /// A terminator that the dialect does not know. It may do anything to its operands, and pass anything.
    UnmodelledTerminator("sil.unmodelled_terminator", "%", NotRead, traits(Terminator)) {
        /// Swift's text for it.
        text: Property<Text>,
        values: Vec<Operand<AnyType>>,
        targets: Vec<Successor>,
    }
}

fn verify_br(op: Br<'_>) -> Verdict {
    let passes_address = op.operand_types().any(|ty| ty.is::<AddressType>());
    ensure!(op, !passes_address || has_early_rules(*op), "cannot pass an address to a block");
    Ok(())
}

fn verify_cond_br(op: CondBr<'_>) -> Verdict {
    ensure!(op, op.then_target() != op.else_target(), "needs two different successors");
    Ok(())
}

fn verify_return(op: Op<'_>) -> Verdict {
    let Some(function) = signature_around(op) else { return Ok(()) };
    expect_type(op, "the returned value", op.operand(0).ty(), function.return_type())
}

fn verify_return_borrow(op: Op<'_>) -> Verdict {
    let lends = |function: &FunctionType| function.results().any(|it| it.convention() == Convention::Guaranteed);
    let fits = signature_around(op).is_none_or(|function| lends(&function));
    ensure!(op, fits, "can stand only in a function whose result is `guaranteed`");
    verify_return(op)
}

fn verify_throw(op: Op<'_>) -> Verdict {
    let Some(function) = signature_around(op) else { return Ok(()) };
    let Some(error) = function.error() else { bail!(op, "stands in a function that has no error result") };
    let (is_indirect, thrown) = (error.convention().is_indirect(), op.operand_types().next());
    let how = if is_indirect { "by address" } else { "directly" };
    ensure!(op, is_indirect == thrown.is_none(), "stands in a function that throws {how}");
    let Some(thrown) = thrown else { return Ok(()) };
    expect_type(op, "the error", thrown, error.ty())
}

fn verify_coroutine(op: Op<'_>) -> Verdict {
    ensure!(op, signature_around(op).is_none_or(|it| it.coroutine().is_some()), "can stand only in a coroutine");
    Ok(())
}

/// The verifier of a terminator whose successors take no arguments.
pub(super) fn passes_nothing(op: Op<'_>) -> Verdict {
    for (position, block) in op.successors().enumerate() {
        expect_successor_argument(op, format_args!("successor #{position}"), block, None)?;
    }
    Ok(())
}

fn verify_yield(op: Yield<'_>) -> Verdict {
    verify_coroutine(*op)?;
    passes_nothing(*op)?;
    let Some(function) = signature_around(*op) else { return Ok(()) };
    expect_types(*op, "yielded value", op.values().types(), function.yields().map(Slot::value_type))
}

fn verify_switch_enum<'a>(op: SwitchEnum<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let ty = op.value().ty();
    let typing = Typing::at(*op, tables);
    let payloads = verify_cases(*op, op.successors().len(), &typing)?;
    let case_count = case_count(ty, &typing);
    let is_ossa = op.parent().and_then(Op::cast_checked).is_some_and(Func::ossa);
    for (position, block) in op.successors().enumerate() {
        let is_default = position == payloads.len();
        let offered = if !is_default {
            payloads[position]
        } else if case_count.is_none_or(|count| count == payloads.len() + 1) {
            // A default that stands for just one case may take the payload of that case in place of the enum.
            Some(unknown())
        } else {
            is_ossa.then_some(ty)
        };
        // Only with ownership must a block take its payload, and only if the case is known to have one.
        let must_take = is_ossa && !is_default && case_count.is_some();
        let given = if must_take || !block.arguments().is_empty() { offered } else { None };
        expect_successor_argument(*op, format_args!("successor #{position}"), block, given)?;
    }
    Ok(())
}

fn verify_switch_addr<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    verify_cases(op, op.successors().len(), &Typing::at(op, tables))?;
    passes_nothing(op)
}

fn verify_switch_value(op: SwitchValue<'_>) -> Verdict {
    let (cases, ways) = (op.cases().len(), op.successors().len());
    ensure!(op, ways == cases || ways == cases + 1, "has {ways} ways to go for {cases} cases and a default");
    for case in op.cases() {
        expect_type(*op, "each case", case.ty(), op.value().ty())?;
    }
    passes_nothing(*op)
}
