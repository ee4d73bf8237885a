//! Actors and continuations.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{Op, Type, Verdict, ensure};

use super::check::signature_around;
use super::spec::instructions;
use crate::types::{self, Address, ExistentialType, Function, Object};

instructions! {
    /// Goes on with the executor of an actor.
    HopToExecutor("sil.hop_to_executor", "%", Nothing) { actor: Operand<Object>, mandatory: Flag }
    /// The executor of an actor.
    ExtractExecutor("sil.extract_executor", "%", Builtin("Executor")) { actor: Operand<Object>, result: Output<Object> }
    /// The actor that a closure is isolated to, if any.
    FunctionExtractIsolation("sil.function_extract_isolation", "%", Fixed(optional_actor)) {
        closure: Operand<Function>,
        result: Output<Object>,
    }
    /// The actor, if any, in the hidden parameter of a function that runs where its caller does.
    ImplicitActorToOpaqueIsolationCast("sil.implicitactor_to_opaqueisolation_cast", "%", Fixed(optional_actor)) {
        actor: Operand<Object>,
        result: Output<Object>,
    }
    /// Tells the check for data races that some values may refer to each other.
    MergeIsolationRegion("sil.merge_isolation_region", "%,", Nothing) { values: Vec<Operand<AnyType>> }
    /// A continuation that resumes the function with a value.
    GetAsyncContinuation(
        "sil.get_async_continuation", "~resume_type", Builtin("RawUnsafeContinuation"), verify = verify_async
    ) {
        resume_type: Property<Type>,
        result: Output<Object>,
        throws: Flag,
    }
    /// A continuation that resumes the function with a value in memory.
    GetAsyncContinuationAddr(
        "sil.get_async_continuation_addr", "~resume_type , %", Builtin("RawUnsafeContinuation"), verify = verify_async
    ) {
        resume_type: Property<Type>,
        address: Operand<Address>,
        result: Output<Object>,
        throws: Flag,
    }
    /// Suspends until a continuation is resumed. A second successor takes an error.
    AwaitAsyncContinuation(
        "sil.await_async_continuation", "% , resume ^ { , error ^ }", Nothing, traits(Terminator), verify = verify_await
    ) {
        continuation: Operand<Object>,
        resume: Successor,
        error_target: Vec<Successor>,
    }
}

fn optional_actor() -> Type {
    types::optional(Type::new(ExistentialType::new(vec![types::named("Actor")])))
}

fn verify_async(op: Op<'_>) -> Verdict {
    ensure!(op, signature_around(op).is_none_or(|it| it.is_async()), "can stand only in an asynchronous function");
    Ok(())
}

fn verify_await(op: Op<'_>) -> Verdict {
    ensure!(op, op.successors().len() <= 2, "can have one successor for an error, but no more");
    verify_async(op)
}
