//! Making code executable, and calling it. This is the only module of the library with `unsafe` code.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use isogloss_ir::{Diagnostics, Op};
use libloading::Library;
use region::Protection;

use super::link::Linked;
use super::results::Entry;
use super::signature::{Arguments, Returned, Scalar, for_each_tuple};
use super::{Function, Jit, Module, Prepared, thread_locals};
use crate::unsupported::Unsupported;

impl<'h> Jit<'h> {
    /// Compiles `module` into this process, and runs its constructors.
    ///
    /// The module must be verified, and hold only ops of the `llvm` dialect. What cannot be compiled is an error at its op,
    /// and so is a symbol that cannot be found. Nothing of the module has run if there is an error.
    ///
    /// # Safety
    ///
    /// The constructors and destructors of the module and of the libraries must be safe to run, as if they were C. Once the
    /// result is dropped, nothing may use the module's code or data: no thread, and no pointer that the code has stored.
    /// If it is never dropped, its destructors run when the process exits, so what they call must last until then.
    pub unsafe fn compile(self, module: Op<'_>) -> Result<Module<'h>, Diagnostics> {
        // SAFETY: the caller promises the same.
        unsafe { self.load(module, None) }.map(|(module, _)| module)
    }

    /// Compiles `module`, calls its function `name`, which takes no arguments, and returns the results as the interpreter
    /// prints them, one on each line. What the code has printed through C's streams is flushed.
    ///
    /// # Safety
    ///
    /// As for [`compile`](Self::compile), and the function must be safe to call.
    pub unsafe fn run(self, module: Op<'_>, name: &str) -> Result<String, Diagnostics> {
        let entry = Entry::find(module, name)?;
        let mut result = vec![0u8; entry.result_size];
        // SAFETY: the caller vouches for the code. The address is that of a function which writes the result through its
        // argument, and `loaded` keeps it alive.
        unsafe {
            let (loaded, address) = self.load(module, Some(&entry))?;
            (result.as_mut_ptr(),).call_at::<()>(address.expect("an entry was asked for"));
            drop(loaded);
            system::fflush(std::ptr::null_mut());
        }
        Ok(entry.print(result))
    }

    /// Also returns the address of the function that calls `entry`.
    unsafe fn load(
        self,
        module: Op<'_>,
        entry: Option<&Entry<'_>>,
    ) -> Result<(Module<'h>, Option<usize>), Diagnostics> {
        let Some(process) = system::process() else {
            return Err(Unsupported::new("the JIT needs Linux with the GNU C library").at(module).into());
        };
        let mut libraries = Vec::new();
        for path in &self.libraries {
            // SAFETY: the caller vouches for the library's constructors.
            let library = unsafe { Library::new(path) };
            libraries.push(
                library.map_err(|why| module.error(format_args!("needs the library {path:?}: {}", describe(&why))))?,
            );
        }
        libraries.push(process);
        // SAFETY: it is part of the C library.
        libraries.extend(unsafe { Library::new("libm.so.6") });
        // SAFETY: a symbol is only taken as its address.
        let find = |name: &[u8]| {
            libraries.iter().find_map(|it| Some(unsafe { it.get::<*const ()>(name) }.ok()?.expose_provenance()))
        };

        let Prepared { linked, exports, symbol_file, entry } = self.link(module, entry, &find)?;
        protect(&linked.code, Protection::READ_EXECUTE)
            .and_then(|()| protect(&linked.read_only, Protection::READ))
            .map_err(|why| module.error(format_args!("cannot be made executable: {why}")))?;
        let loaded = Loaded { _listing: Listing::new(symbol_file), linked, _libraries: libraries };
        // SAFETY: the code and its unwind table stay in place until `loaded` is dropped, which removes that table again.
        // The caller vouches for the constructors.
        unsafe {
            #[cfg(target_arch = "aarch64")]
            system::__clear_cache(loaded.linked.code.start, loaded.linked.code.end);
            if let Some(frames) = loaded.linked.frames {
                system::__register_frame(frames);
            }
            // As exit handlers they also run if the code calls `exit`, and after all handlers that it adds itself.
            for &destructor in &loaded.linked.destructors {
                system::__cxa_atexit(destructor, 0, loaded.linked.code.start);
            }
            // The C library passes each constructor the arguments and the environment of the program. Here both are empty.
            static EMPTY_LIST: usize = 0;
            for &constructor in &loaded.linked.constructors {
                (0i32, &raw const EMPTY_LIST, &raw const EMPTY_LIST).call_at::<()>(constructor);
            }
        }
        Ok((Module { _loaded: loaded, _supplied: self.supplied, exports, location: module.location().clone() }, entry))
    }
}

/// `error` with its cause, which holds the words of the system's loader.
fn describe(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

fn protect(pages: &Range<usize>, protection: Protection) -> region::Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    // SAFETY: these are whole pages of a module's own mapping, which Rust no longer writes.
    unsafe { region::protect(std::ptr::with_exposed_provenance::<u8>(pages.start), pages.len(), protection) }
}

impl<A: Arguments, R: Returned> Function<'_, A, R> {
    /// Calls it.
    ///
    /// # Safety
    ///
    /// The signature has been checked, but nothing else can be. The function must be safe to call with these arguments, as
    /// if it were C: it has no undefined behaviour, and each pointer that it uses is valid. A trap ends the process.
    pub unsafe fn call(self, arguments: A) -> R {
        // SAFETY: the module is borrowed, so the code exists, and it has this signature. The caller promises the rest.
        unsafe { arguments.call_at(self.address) }
    }
}

/// A tuple that can be passed to machine code. It cannot be named outside this crate, which seals [`Arguments`].
pub trait Callable {
    /// # Safety
    ///
    /// `address` must be that of a function with the C calling convention that is safe to call with these arguments.
    unsafe fn call_at<R>(self, address: usize) -> R;
}

macro_rules! callable {
    ($($member:ident $variable:ident)*) => {
        impl<$($member: Scalar),*> Callable for ($($member,)*) {
            unsafe fn call_at<R>(self, address: usize) -> R {
                let ($($variable,)*) = self;
                let code = std::ptr::with_exposed_provenance::<()>(address);
                // SAFETY: the caller promises it.
                unsafe { std::mem::transmute::<*const (), extern "C-unwind" fn($($member),*) -> R>(code)($($variable),*) }
            }
        }
    };
}

for_each_tuple!(callable);

/// A module that can run. The fields are dropped in order, so its memory goes before the libraries that it calls.
pub(super) struct Loaded {
    _listing: Listing,
    linked: Linked,
    _libraries: Vec<Library>,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: whoever compiled the module has vouched for its exit handlers and destructors, and the code is still there.
        unsafe {
            self.linked.template.destroy_own_objects();
            system::__cxa_finalize(self.linked.code.start);
            self.linked.template.mark_unloaded();
            if let Some(frames) = self.linked.frames {
                system::__deregister_frame(frames);
            }
        }
    }
}

/// Has this thread's [copies of thread-local globals](thread_locals) freed when nothing can use them any more.
///
/// The last code that a thread runs is the destructors of POSIX's keys. Those run in rounds, for as long as one of them
/// sets a key again, and at least four times if so. So this key is set again twice, and its value counts the rounds.
pub(super) fn free_at_thread_end() {
    const LAST_ROUND: usize = 3;
    static KEY: OnceLock<Option<u32>> = OnceLock::new();

    fn set_round(round: usize) {
        let create = || {
            let mut key = 0;
            // SAFETY: `key` can be written. If no key is left, the copies are only not freed.
            (unsafe { system::pthread_key_create(&raw mut key, end_round) } == 0).then_some(key)
        };
        if let &Some(key) = KEY.get_or_init(create) {
            // SAFETY: the key exists, and its value is never used as a pointer.
            unsafe { system::pthread_setspecific(key, round) };
        }
    }

    extern "C" fn end_round(round: usize) {
        if round < LAST_ROUND { set_round(round + 1) } else { thread_locals::free_all() }
    }

    set_round(1);
}

/// An entry in the list of symbol files that a debugger reads. Its layout is that of gdb's JIT interface.
#[repr(C)]
struct ListEntry {
    next: *mut ListEntry,
    previous: *mut ListEntry,
    file: *const u8,
    file_size: u64,
}

/// The head of that list, and what has last happened to it.
#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut ListEntry,
    first: *mut ListEntry,
}

const ADDED: u32 = 1;
const REMOVED: u32 = 2;

static LIST_LOCK: Mutex<()> = Mutex::new(());

/// Keeps a symbol file in the debugger's list.
struct Listing {
    /// The address of a `Box<ListEntry>`.
    entry: usize,
    _file: Vec<u8>,
}

impl Listing {
    fn new(file: Vec<u8>) -> Self {
        let _guard = LIST_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock guards the list, and each entry in it lives until its listing has taken it out.
        unsafe {
            let list = system::descriptor();
            let (next, previous) = ((*list).first, std::ptr::null_mut());
            let entry = Box::into_raw(Box::new(ListEntry {
                next,
                previous,
                file: file.as_ptr(),
                file_size: file.len() as u64,
            }));
            if let Some(next) = next.as_mut() {
                next.previous = entry;
            }
            *list = Descriptor { version: 1, action: ADDED, relevant: entry, first: entry };
            system::__jit_debug_register_code();
            Self { entry: entry.expose_provenance(), _file: file }
        }
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        let _guard = LIST_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: as in `new`. The entry is freed only after the debugger has been told.
        unsafe {
            let (list, entry) = (system::descriptor(), std::ptr::with_exposed_provenance_mut::<ListEntry>(self.entry));
            let ListEntry { next, previous, .. } = *entry;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => (*list).first = next,
            }
            ((*list).action, (*list).relevant) = (REMOVED, entry);
            system::__jit_debug_register_code();
            drop(Box::from_raw(entry));
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod system {
    use super::{Descriptor, Library, c_void};

    // A debugger finds these two by their names, and stops in the function. They are weak, since LLVM and other compilers
    // that may be in the same program define them too.
    std::arch::global_asm!(
        ".pushsection .text.__jit_debug_register_code, \"ax\"",
        ".weak __jit_debug_register_code",
        ".type __jit_debug_register_code, %function",
        ".balign 4",
        "__jit_debug_register_code: ret",
        ".size __jit_debug_register_code, . - __jit_debug_register_code",
        ".popsection",
        ".pushsection .data.__jit_debug_descriptor, \"aw\"",
        ".weak __jit_debug_descriptor",
        ".type __jit_debug_descriptor, %object",
        ".balign 8",
        "__jit_debug_descriptor: .quad 1, 0, 0",
        ".size __jit_debug_descriptor, 24",
        ".popsection",
    );

    unsafe extern "C" {
        static mut __jit_debug_descriptor: Descriptor;
        pub(super) fn __jit_debug_register_code();
        pub(super) fn __register_frame(table: usize);
        pub(super) fn __deregister_frame(table: usize);
        pub(super) fn __cxa_atexit(handler: usize, argument: usize, module: usize) -> i32;
        pub(super) fn __cxa_finalize(module: usize);
        pub(super) fn pthread_key_create(key: *mut u32, destructor: extern "C" fn(usize)) -> i32;
        pub(super) fn pthread_setspecific(key: u32, value: usize) -> i32;
        #[cfg(target_arch = "aarch64")]
        pub(super) fn __clear_cache(start: usize, end: usize);
        pub(super) fn fflush(stream: *mut c_void) -> i32;
    }

    pub(super) fn descriptor() -> *mut Descriptor {
        &raw mut __jit_debug_descriptor
    }

    /// The symbols of the program, and of the libraries that it was linked with.
    pub(super) fn process() -> Option<Library> {
        Some(libloading::os::unix::Library::this().into())
    }
}

/// Elsewhere the crate builds, but `process` stops the JIT before it needs anything else.
#[cfg(not(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    use super::{Descriptor, Library, c_void};

    pub(super) unsafe fn __jit_debug_register_code() {}
    pub(super) unsafe fn __register_frame(_: usize) {}
    pub(super) unsafe fn __deregister_frame(_: usize) {}
    pub(super) unsafe fn __cxa_atexit(_: usize, _: usize, _: usize) {}
    pub(super) unsafe fn __cxa_finalize(_: usize) {}
    pub(super) unsafe fn pthread_setspecific(_: u32, _: usize) {}
    #[cfg(target_arch = "aarch64")]
    pub(super) unsafe fn __clear_cache(_: usize, _: usize) {}
    pub(super) unsafe fn fflush(_: *mut c_void) {}

    pub(super) unsafe fn pthread_key_create(_: *mut u32, _: extern "C" fn(usize)) -> i32 {
        unreachable!("no module is loaded on this system")
    }

    pub(super) fn descriptor() -> *mut Descriptor {
        unreachable!("no module is loaded on this system")
    }

    pub(super) fn process() -> Option<Library> {
        None
    }
}
