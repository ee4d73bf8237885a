//! The ops of the `mach` dialect.

use isogloss::define::FlatSymbol;
use isogloss::func::ops::Func;
use isogloss::interfaces::{self, Callee};
use isogloss::symbols::SymbolTables;
use isogloss::traits::{HasParent, Pure, Terminator};
use isogloss::types::FunctionType;
use isogloss::{Op, ResultNames, Type, Values, Verdict, bail, ensure, op};

use crate::frame::UsesStack;
use crate::types::{Reg, bytes_of};

/// Loads a signed number into a register.
#[op("mach.imm", traits(Pure), syntax = "$value attr-dict `:` type($result)", verify = verify_imm, names = name_imm)]
pub struct Imm {
    value: Property<i64>,
    result: Output<Reg>,
}

fn verify_imm(imm: Imm<'_>) -> Verdict {
    let value = imm.value();
    let bits = 8 * bytes_of(imm.result());
    // A signed number fits if all bits from the register's top bit upward are equal.
    ensure!(imm, matches!(value >> (bits - 1), 0 | -1), "cannot fit {value} in {bits} bits");
    Ok(())
}

fn name_imm(imm: Imm<'_>, names: &mut ResultNames<'_>) {
    names.suggest(imm.result(), &format!("imm{}", imm.value()));
}

/// The stack pointer is always a multiple of this.
const ALIGNMENT: i64 = 4;

fn verify_aligned(op: Op<'_>, what: &str, bytes: i64) -> Verdict {
    ensure!(op, bytes % ALIGNMENT == 0, "needs {what} to be a multiple of {ALIGNMENT} bytes, not {bytes}");
    Ok(())
}

/// Moves the stack pointer down by the size of a register, and stores that register there.
#[op(
    "mach.push",
    traits(HasParent<Func>),
    interfaces(UsesStack),
    syntax = "$value attr-dict `:` type($value)",
    verify = verify_push
)]
pub struct Push {
    value: Operand<Reg>,
}

fn verify_push(push: Push<'_>) -> Verdict {
    verify_aligned(*push, "its register", bytes_of(push.value()))
}

/// Loads a register from the top of the stack, and moves the stack pointer up by its size.
#[op(
    "mach.pop",
    traits(HasParent<Func>),
    interfaces(UsesStack),
    syntax = "attr-dict `:` type($value)",
    verify = verify_pop
)]
pub struct Pop {
    value: Output<Reg>,
}

fn verify_pop(pop: Pop<'_>) -> Verdict {
    verify_aligned(*pop, "its register", bytes_of(pop.value()))
}

/// Adds to the stack pointer. A negative number makes room.
#[op(
    "mach.adjust_sp",
    traits(HasParent<Func>),
    interfaces(UsesStack),
    syntax = "$bytes attr-dict",
    verify = verify_adjust_sp
)]
pub struct AdjustSp {
    bytes: Property<i32>,
}

fn verify_adjust_sp(adjust: AdjustSp<'_>) -> Verdict {
    verify_aligned(*adjust, "its step", adjust.bytes().into())
}

/// Stores an argument of the next call above the stack pointer. This is a pseudo-instruction.
#[op(
    "mach.store_arg",
    traits(HasParent<Func>),
    interfaces(UsesStack),
    syntax = "$value `at` $offset attr-dict `:` type($value)",
    verify = verify_store_arg
)]
pub struct StoreArg {
    value: Operand<Reg>,
    /// How many bytes above the stack pointer it goes.
    offset: Property<i32>,
}

fn verify_store_arg(store: StoreArg<'_>) -> Verdict {
    ensure!(store, store.offset() >= 0, "cannot store below the stack pointer");
    verify_aligned(*store, "its offset", store.offset().into())?;
    verify_aligned(*store, "its register", bytes_of(store.value()))
}

/// Calls a function, with arguments in registers and on top of the stack. The caller removes those on the stack.
#[op(
    "mach.call",
    traits(HasParent<Func>),
    interfaces(UsesStack, interfaces::Call),
    syntax = "$callee `(` $arguments `)` (`stack` $stack^)? attr-dict `:` functional-type($arguments, $returned)",
    verify = verify_call,
    verify_symbols = verify_callee
)]
pub struct Call {
    callee: Property<FlatSymbol>,
    arguments: Vec<Operand<Reg>>,
    /// How many bytes of arguments are on the stack.
    #[default(0)]
    stack: Property<i32>,
    returned: Vec<Output<Reg>>,
}

fn verify_call(call: Call<'_>) -> Verdict {
    ensure!(call, call.stack() >= 0, "cannot pass a negative number of bytes");
    verify_aligned(*call, "its stack arguments", call.stack().into())
}

fn verify_callee<'a>(call: Call<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(found) = tables.require(*call, call.callee())? else { return Ok(()) };
    let Some(function) = found.cast_checked::<Func>() else {
        bail!(call, "calls {}, which is no valid function", call.callee());
    };
    let used = Type::new(FunctionType::new(call.arguments().types(), call.returned().types()));
    let declared = Type::new(function.function_type().clone());
    ensure!(call, used == declared, "calls {} as '{used}', but it is '{declared}'", call.callee());
    Ok(())
}

impl<'a> interfaces::Call<'a> for Call<'a> {
    fn target(&self) -> Callee<'a> {
        Callee::Symbol(self.callee())
    }

    fn call_arguments(&self) -> Values<'a> {
        self.arguments()
    }
}

/// Goes to a block.
#[op(
    "mach.jmp",
    traits(Terminator, HasParent<Func>),
    syntax = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct Jump {
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<Reg>>,
}

/// Goes to one block if a register is zero, and to another if not.
#[op(
    "mach.jz",
    traits(Terminator, HasParent<Func>),
    syntax = "$tested `:` type($tested) `,`
              $zero (`(` $zero_arguments^ `:` type($zero_arguments) `)`)? `,`
              $other (`(` $other_arguments^ `:` type($other_arguments) `)`)? attr-dict"
)]
pub struct JumpIfZero {
    tested: Operand<Reg>,
    #[operands(zero_arguments)]
    zero: Successor,
    zero_arguments: Vec<Operand<Reg>>,
    #[operands(other_arguments)]
    other: Successor,
    other_arguments: Vec<Operand<Reg>>,
}
