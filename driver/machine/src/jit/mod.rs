//! Compiling a module into this process, and calling it.
//!
//! The image of the module is [linked](link) into one mapping of memory, which is freed with the [`Module`]. Everything that
//! needs `unsafe` is in [`native`].

mod debugger;
mod handlers;
mod host;
mod link;
#[allow(unsafe_code)]
mod native;
mod results;
mod signature;
mod thread_locals;

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;

pub use host::HostFunction;
use isogloss_ir::{Diagnostic, Diagnostics, Location, Op};
use isogloss_llvm::ops::Func;
use rustc_hash::FxHashMap;
pub use signature::{Arguments, Returned, Scalar};

use self::host::Supplied;
use self::link::Linked;
use self::results::Entry;
use self::signature::Signature;
use crate::assemble::Assembler;
use crate::code::{Backend, Destination};
use crate::image::{Definition, SymbolKind};
use crate::target::Target;
use crate::unsupported::Unsupported;

/// The function that gives a thread its copy of a thread-local global, and the first argument of that function.
pub(crate) const THREAD_ADDRESS: &str = "isogloss.thread_address";
pub(crate) const THREAD_TEMPLATE: &str = "isogloss.thread_template";
/// The function that notes a destructor of a thread-local global. It takes the same first argument.
const AT_THREAD_EXIT: &str = "isogloss.at_thread_exit";
/// The symbol by whose address the C library knows which module an exit handler belongs to.
const MODULE_HANDLE: &str = "__dso_handle";

/// Compiles a module for this process. It collects what the module may import, and [`compile`](Self::compile) does the rest.
///
/// A symbol that the module only declares is looked for among the [functions](Self::function) and
/// [addresses](Self::address) that were supplied, then in the [libraries](Self::library), and then in the process and in
/// C's math library. One that is used and not found is an error before anything runs.
///
/// It needs Linux with the GNU C library, on x86-64 or AArch64. The lifetime is that of what the functions borrow.
#[derive(Default)]
pub struct Jit<'h> {
    supplied: FxHashMap<Vec<u8>, Supplied<'h>>,
    libraries: Vec<PathBuf>,
}

impl<'h> Jit<'h> {
    /// A compiler that has been supplied nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Supplies the function `name`, as a closure or a function of [scalars](Scalar). Its signature is checked against the
    /// module's declaration. If it panics, that unwinds through the compiled code.
    #[must_use]
    pub fn function<A: Arguments, R: Returned>(mut self, name: &str, function: impl HostFunction<A, R> + 'h) -> Self {
        self.supplied.insert(name.into(), Supplied::function(function));
        self
    }

    /// Supplies the symbol `name` as the address of data, or of a function with the C calling convention. Nothing is
    /// checked of it.
    #[must_use]
    pub fn address<T>(mut self, name: &str, address: *const T) -> Self {
        self.supplied.insert(name.into(), Supplied::Address(address.expose_provenance()));
        self
    }

    /// Has a shared library loaded and searched for symbols.
    #[must_use]
    pub fn library(mut self, path: impl Into<PathBuf>) -> Self {
        self.libraries.push(path.into());
        self
    }

    /// Compiles and links `module`, and runs nothing of it. `find` looks for a symbol in the libraries and the process.
    fn link(
        &self,
        module: Op<'_>,
        entry: Option<&Entry<'_>>,
        find: &dyn Fn(&[u8]) -> Option<usize>,
    ) -> Result<Prepared, Diagnostics> {
        let target =
            Target::host().and_then(|host| host.with_cpu("native")).map_err(|why| Unsupported::new(why).at(module))?;
        let backend = Backend::new(module, &target, Destination::Process)?;
        let mut assembler = Assembler::compile(module, &backend)?;
        handlers::add_wrappers(&mut assembler, &backend, |name| self.supplied.contains_key(name))?;
        host::add_thunks(&mut assembler, &backend, &self.supplied)?;
        let entry = entry.map(|entry| entry.add_caller(&mut assembler, &backend)).transpose()?;
        let mut signatures = FxHashMap::default();
        for function in module.children().filter_map(Op::cast::<Func>) {
            signatures.insert(assembler.symbols.of(*function).id, Signature::of(function));
        }
        let image = assembler.finish()?;

        let find = |name: &[u8]| match self.supplied.get(name) {
            Some(&Supplied::Address(address)) => Some(address),
            _ => find(name),
        };
        let linked = link::link(&image, module, &find)?;
        let mut exports = FxHashMap::default();
        for (id, symbol) in &image.symbols {
            if symbol.definition != Definition::Elsewhere && symbol.kind != SymbolKind::ThreadLocal {
                let (address, location) = (linked.symbols[id], symbol.location.clone());
                exports.insert(symbol.name.clone(), Export { address, signature: signatures.remove(&id), location });
            }
        }
        let symbol_file = debugger::symbol_file(&image, &linked);
        Ok(Prepared { entry: entry.map(|entry| linked.symbols[entry]), linked, exports, symbol_file })
    }
}

impl fmt::Debug for Jit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jit").field("libraries", &self.libraries).finish_non_exhaustive()
    }
}

/// A module that is in memory, and not yet executable.
struct Prepared {
    linked: Linked,
    exports: FxHashMap<Vec<u8>, Export>,
    /// An ELF file that describes it to a debugger.
    symbol_file: Vec<u8>,
    /// The address of the function that calls an [`Entry`].
    entry: Option<usize>,
}

/// A symbol that a module defines.
struct Export {
    address: usize,
    /// `None` for anything but a function.
    signature: Option<Signature>,
    location: Location,
}

/// A module that has been compiled into this process.
///
/// Dropping it runs its exit handlers and destructors, and frees its code and data. If the process exits first, they run
/// then.
pub struct Module<'h> {
    // The fields are dropped in this order. The destructors that `_loaded` runs may call what was supplied.
    _loaded: native::Loaded,
    _supplied: FxHashMap<Vec<u8>, Supplied<'h>>,
    exports: FxHashMap<Vec<u8>, Export>,
    location: Location,
}

impl Module<'_> {
    /// The function `name`, which takes the tuple `A` and returns `R`. It is an error if the IR gives it another signature.
    pub fn function<A: Arguments, R: Returned>(&self, name: &str) -> Result<Function<'_, A, R>, Diagnostics> {
        let Some(Export { address, signature: Some(signature), location }) = self.exports.get(name.as_bytes()) else {
            return Err(Diagnostic::error(
                self.location.clone(),
                format_args!("the module defines no function {name:?}"),
            )
            .into());
        };
        signature.check(name, &signature::of_rust::<A, R>(), location)?;
        Ok(Function { address: *address, module: PhantomData, signature: PhantomData })
    }

    /// The address of the global or function `name`, if the module defines it and it is not thread-local.
    pub fn address(&self, name: &str) -> Option<*mut u8> {
        self.exports.get(name.as_bytes()).map(|export| std::ptr::with_exposed_provenance_mut(export.address))
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("location", &self.location).finish_non_exhaustive()
    }
}

/// A compiled function that takes the tuple `A` and returns `R`. It borrows its [`Module`].
pub struct Function<'m, A, R> {
    address: usize,
    module: PhantomData<&'m ()>,
    signature: PhantomData<fn(A) -> R>,
}

impl<A, R> Clone for Function<'_, A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Function<'_, A, R> {}

impl<A, R> fmt::Debug for Function<'_, A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function({:#x})", self.address)
    }
}
