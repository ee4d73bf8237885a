//! Closures of Rust as functions that compiled code calls.
//!
//! A closure needs its captured state, which the caller knows nothing of. So each gets a *thunk*: a small compiled function
//! that defines the symbol, puts the address of the closure before the arguments, and calls a *trampoline* in Rust.

use isogloss_ir::{Diagnostic, Diagnostics};
use isogloss_llvm::ops::Func;
use isogloss_llvm::types::pointer;
use rustc_hash::FxHashMap;

use super::signature::{self, Arguments, Returned, Scalar, Signature, for_each_tuple};
use crate::abi::{Parameter, Prototype};
use crate::assemble::Assembler;
use crate::code::{Backend, Code, Workspace};
use crate::emit::{Callee, Continuation, Emitter, Parts};
use crate::target::Freedom;
use crate::unsupported::Fallible;

mod sealed {
    pub trait Trampoline<A, R> {
        /// The address of an `extern "C"` function that takes a reference to `Self`, and then the arguments.
        fn trampoline() -> usize;
    }
}

/// A closure or a function that compiled code can call: it takes the [scalars](Scalar) of the tuple `A`, and returns `R`.
///
/// It is `Sync`, since compiled code may call it from any thread.
pub trait HostFunction<A, R>: sealed::Trampoline<A, R> + Send + Sync {}

impl<A, R, T: sealed::Trampoline<A, R> + Send + Sync> HostFunction<A, R> for T {}

macro_rules! trampoline {
    ($($member:ident $variable:ident)*) => {
        impl<T: Fn($($member),*) -> R, R: Returned, $($member: Scalar),*> sealed::Trampoline<($($member,)*), R> for T {
            fn trampoline() -> usize {
                extern "C-unwind" fn call<T: Fn($($member),*) -> R, R, $($member),*>(closure: &T, $($variable: $member),*) -> R {
                    closure($($variable),*)
                }
                (call::<T, R, $($member),*> as *const ()).expose_provenance()
            }
        }
    };
}

for_each_tuple!(trampoline);

/// What the host has for a symbol.
pub(super) enum Supplied<'h> {
    Address(usize),
    Function(Box<Closure<'h>>),
}

pub(super) struct Closure<'h> {
    state: Box<dyn Send + Sync + 'h>,
    trampoline: usize,
    prototype: Prototype,
}

impl<'h> Supplied<'h> {
    pub(super) fn function<A: Arguments, R: Returned, T: HostFunction<A, R> + 'h>(function: T) -> Self {
        let (state, prototype) = (Box::new(function), signature::of_rust::<A, R>());
        Self::Function(Box::new(Closure { state, trampoline: T::trampoline(), prototype }))
    }
}

/// Defines each import that is supplied as a closure.
pub(super) fn add_thunks(
    assembler: &mut Assembler<'_, '_>,
    backend: &Backend,
    supplied: &FxHashMap<Vec<u8>, Supplied<'_>>,
) -> Result<(), Diagnostics> {
    let mut errors = Diagnostics::new();
    let mut workspace = Workspace::new(backend);
    for id in assembler.image.imports() {
        let symbol = &assembler.image.symbols[id];
        let Some(Supplied::Function(closure)) = supplied.get(&symbol.name) else { continue };
        let (name, location) = (String::from_utf8_lossy(&symbol.name).into_owned(), symbol.location.clone());
        // A function such as `memcpy` can be imported without a declaration.
        let declared = assembler.symbols.named(&name.as_str().into()).filter(|declared| declared.id == id);
        let checked = match declared.map(|declared| declared.op.cast::<Func>()) {
            Some(Some(function)) => Signature::of(function).check(&name, &closure.prototype, &location),
            Some(None) => Err(Diagnostic::error(
                location.clone(),
                format_args!("{name:?} is a global, but is supplied as a function"),
            )),
            None => Ok(()),
        };
        match checked.and_then(|()| thunk(closure, &mut workspace, backend).map_err(|why| why.at(assembler.module))) {
            Ok(code) => assembler.add_generated_code(id, code),
            Err(error) => errors.push(error),
        }
    }
    errors.into_verdict()
}

fn thunk(closure: &Closure<'_>, workspace: &mut Workspace, backend: &Backend) -> Fallible<Code> {
    let mut emit = Emitter::new(workspace, backend);
    let (entry, mut arguments) = emit.enter_function(&closure.prototype, false)?;
    let state = std::ptr::from_ref(&*closure.state).cast::<()>().expose_provenance();
    arguments.insert(0, Parts::from_elem(emit.word(state as i64), 1));
    let mut prototype = closure.prototype.clone();
    prototype.parameters.insert(0, Parameter::plain(pointer(0)));
    let (plan, trampoline) = (emit.plan(&prototype)?, Callee::Indirect(emit.word(closure.trampoline as i64)));
    let result = emit.call(trampoline, &prototype, &plan, &arguments, Continuation::Next)?;
    emit.leave_function(&entry, &result)?;
    let references = emit.finish();
    workspace.compile(backend, Freedom::AsWritten, &references)
}
