//! The functions of the C library that must know which module calls them.
//!
//! They register code to run later, and that must happen, or be forgotten, before the module is freed. A linker adds most
//! of them to each program, so a running process has no such symbols. The JIT defines each as a small function that calls
//! another with the module's handle.

use isogloss_ir::{Diagnostic, Type};
use isogloss_llvm::types::pointer;

use super::{AT_THREAD_EXIT, MODULE_HANDLE, THREAD_TEMPLATE};
use crate::abi::Prototype;
use crate::assemble::Assembler;
use crate::code::{Backend, Code, Reference, Workspace};
use crate::emit::Emitter;
use crate::shape::Scalar;
use crate::target::Freedom;
use crate::unsupported::Fallible;

#[derive(Clone, Copy)]
enum Argument {
    /// The parameter at this position.
    Own(usize),
    Null,
    /// The address of this symbol.
    Address(&'static str),
}

/// A function that takes pointers, and returns the `i32` that `callee` gives for the `arguments`.
struct Wrapper {
    name: &'static str,
    callee: &'static str,
    arguments: &'static [Argument],
}

const WRAPPERS: [Wrapper; 5] = {
    use Argument::{Address, Null, Own};
    const HANDLE: Argument = Address(MODULE_HANDLE);
    const FOR_THREAD: &[Argument] = &[Address(THREAD_TEMPLATE), Own(0), Own(1)];
    [
        Wrapper { name: "atexit", callee: "__cxa_atexit", arguments: &[Own(0), Null, HANDLE] },
        Wrapper { name: "at_quick_exit", callee: "__cxa_at_quick_exit", arguments: &[Own(0), HANDLE] },
        Wrapper { name: "pthread_atfork", callee: "__register_atfork", arguments: &[Own(0), Own(1), Own(2), HANDLE] },
        Wrapper { name: "__cxa_thread_atexit", callee: AT_THREAD_EXIT, arguments: FOR_THREAD },
        Wrapper { name: "__cxa_thread_atexit_impl", callee: AT_THREAD_EXIT, arguments: FOR_THREAD },
    ]
};

/// Defines each of these functions that the module imports, unless the host `supplies` it.
pub(super) fn add_wrappers(
    assembler: &mut Assembler<'_, '_>,
    backend: &Backend,
    supplies: impl Fn(&[u8]) -> bool,
) -> Result<(), Diagnostic> {
    for id in assembler.image.imports() {
        let name = &assembler.image.symbols[id].name;
        if let Some(wrapper) = WRAPPERS.iter().find(|wrapper| wrapper.name.as_bytes() == name && !supplies(name)) {
            let code = wrapper.compile(backend).map_err(|why| why.at(assembler.module))?;
            assembler.add_generated_code(id, code);
        }
    }
    Ok(())
}

impl Wrapper {
    fn compile(&self, backend: &Backend) -> Fallible<Code> {
        let mut workspace = Workspace::new(backend);
        let mut emit = Emitter::new(&mut workspace, backend);
        let parameters = self.arguments.iter().filter(|it| matches!(it, Argument::Own(_))).map(|_| pointer(0));
        let (entry, own) = emit.enter_function(&Prototype::plain(parameters, Some(Type::i32())), false)?;
        let mut passed = Vec::new();
        for &argument in self.arguments {
            let word = match argument {
                Argument::Own(position) => own[position][0],
                Argument::Null => emit.word(0),
                Argument::Address(symbol) => emit.address_of(Reference::Library(symbol)),
            };
            passed.push((Scalar::POINTER, word));
        }
        let status = emit.call_library(self.callee, &passed, Scalar::Integer(32))?;
        emit.leave_function(&entry, &[status])?;
        let references = emit.finish();
        workspace.compile(backend, Freedom::AsWritten, &references)
    }
}
