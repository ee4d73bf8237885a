//! Calls.

use isogloss_ir::attributes::Array;
use isogloss_ir::constraints::I1;
use isogloss_ir::define::FlatSymbol;
use isogloss_ir::interfaces::{self, Callee};
use isogloss_ir::{Builder, OpId, SymbolRef, Type, ValueId, Values, Verdict, ensure, op};

use super::Guard;
use super::syntax::{parse_guard, print_guard};
use crate::attributes::Signature;
use crate::rules::check_call;
use crate::types::{Register, Source, VariableType};

/// Calls a device function, by its name or through a register.
///
/// An argument is a register or a `.param` variable. The function returns into the variables after `into`, or else into
/// the results. A call through a register has a `prototype`, its `targets`, or a `table`.
///
/// ```mlir
/// ptx.call @lerp(%a, %b : !ptx.variable, !ptx.variable) into(%r)
/// %y = ptx.call %f : i64(%x : f32) if !%p else(%x : f32) prototype<(reg f32 "_") -> (reg f32 "_")> -> f32
/// ```
#[op(
    "ptx.call",
    interfaces(interfaces::Call),
    syntax = "(`uni` $uni^)? ($callee^)? ($pointer^ `:` type($pointer))? `` `(` ($arguments^ `:` type($arguments))? `)`
              (`into` `` `(` $outputs^ `)`)? `` custom<Guard>($negated, $predicate)
              (`else` `` `(` $kept^ `:` type($kept) `)`)? (`prototype` `` $prototype^)? attr-dict (`->` type($returned)^)?",
    verify = verify_call,
    verify_symbols = check_call
)]
pub struct Call {
    callee: Option<Property<FlatSymbol>>,
    /// The address of the function, if there is no `callee`.
    pointer: Option<Operand<Register>>,
    arguments: Vec<Operand<Source>>,
    /// The `.param` variables that it returns into.
    outputs: Vec<Operand<VariableType>>,
    /// The guard.
    predicate: Option<Operand<I1>>,
    /// With a guard, what each result is if the call is not made.
    kept: Vec<Operand<Register>>,
    returned: Vec<Output<Register>>,
    /// The guard holds if the predicate is false.
    negated: Flag,
    /// All active threads of the warp call the same function.
    uni: Flag,
    /// `.callprototype`: the signature of all that it may call.
    prototype: Option<Property<Signature>>,
    /// `.calltargets`: the symbols of all that it may call.
    targets: Option<Property<Array>>,
    /// A variable whose initial value lists all that it may call.
    table: Option<Property<FlatSymbol>>,
}

impl<'a> Call<'a> {
    /// Makes an unguarded call of `callee`, which returns into `outputs` or gives results of the types `returned`.
    pub fn direct(
        builder: &mut Builder<'_>,
        callee: impl Into<SymbolRef>,
        arguments: &[ValueId],
        outputs: &[ValueId],
        returned: &[Type],
    ) -> OpId {
        let call = Call::build(builder, None, arguments, outputs, None, &[], returned);
        Call::set_callee(builder, call, Some(callee.into()));
        call
    }

    /// Its guard.
    pub fn guard(self) -> Option<Guard<'a>> {
        self.predicate().map(|predicate| Guard::new(predicate, self.negated()))
    }
}

impl<'a> interfaces::Call<'a> for Call<'a> {
    fn target(&self) -> Callee<'a> {
        self.callee().map_or_else(|| Callee::Value(self.operand(0)), Callee::Symbol)
    }

    /// The arguments and then the outputs, as the callee's entry block has them.
    fn call_arguments(&self) -> Values<'a> {
        let start = usize::from(self.pointer().is_some());
        self.operands().slice(start..start + self.arguments().len() + self.outputs().len())
    }
}

fn verify_call(call: Call<'_>) -> Verdict {
    ensure!(call, call.callee().is_some() != call.pointer().is_some(), "needs either a callee or a pointer");
    let hints = [call.prototype().is_some(), call.targets().is_some(), call.table().is_some()];
    let hints = hints.into_iter().filter(|&is_there| is_there).count();
    match call.pointer() {
        Some(_) => {
            ensure!(call, hints == 1, "goes through a register, so it needs one prototype, list of targets or table")
        }
        None => ensure!(call, hints == 0, "names its callee, so it cannot have a prototype, targets or a table"),
    }
    ensure!(call, call.outputs().is_empty() || call.returned().is_empty(), "returns into both variables and registers");
    let is_guarded = call.predicate().is_some();
    ensure!(call, is_guarded || !call.negated(), "has no guard to negate");
    let agree = call.kept().types().eq(call.returned().types().filter(|_| is_guarded));
    ensure!(call, agree, "must keep an old value for each result, of its type, if and only if it has a guard");
    Ok(())
}
