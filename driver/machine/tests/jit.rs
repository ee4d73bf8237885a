//! The JIT from Rust.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
// Each program here is safe to run.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};

use isogloss_ir::{Context, Diagnostics, Source};
use isogloss_llvm::LlvmDialect;
use isogloss_machine::{Jit, Module};

fn compile<'h>(jit: Jit<'h>, text: &str) -> Result<Module<'h>, Diagnostics> {
    let context = Context::new().with::<LlvmDialect>().unwrap();
    let ir = isogloss_llvm::read(&context, &Source::new("t.ll", text))?.into_ir();
    unsafe { jit.compile(ir.root()) }
}

#[test]
fn scalars_of_each_type_pass_both_ways() {
    let text = "
        declare double @host(i1, i8, i8, i16, i32, i64, float, double, ptr, i16)
        define double @through(i1 %a, i8 %b, i8 %c, i16 %d, i32 %e, i64 %f, float %g, double %h, ptr %i, i16 %j) {
          %result = call double @host(i1 %a, i8 %b, i8 %c, i16 %d, i32 %e, i64 %f, float %g, double %h, ptr %i, i16 %j)
          ret double %result
        }";
    type All = (bool, i8, u8, i16, u32, i64, f32, f64, *const u8, u16);
    let seen = Mutex::new(String::new());
    let host = |a: bool, b: i8, c: u8, d: i16, e: u32, f: i64, g: f32, h: f64, i: *const u8, j: u16| {
        *seen.lock().unwrap() = format!("{:?}", (a, i32::from(b), u32::from(c), i32::from(d), e, f, g, h, i, j));
        h * 2.0
    };
    let module = compile(Jit::new().function("host", host), text).unwrap();
    let arguments: All = (true, -2, 250, -300, u32::MAX, i64::MIN, 1.5, -0.25, std::ptr::dangling(), 65000);
    assert_eq!(unsafe { module.function::<All, f64>("through").unwrap().call(arguments) }, -0.5);
    assert_eq!(*seen.lock().unwrap(), format!("{arguments:?}"));
}

#[test]
fn a_signature_must_be_that_of_the_ir() {
    let text = "
        @data = global i32 0
        define i32 @plain(ptr addrspace(10) %p, i64 %x) { ret i32 0 }
        define void @copying(ptr byval(i64) %p) { ret void }
        define void @variadic(i32 %x, ...) { ret void }";
    let module = compile(Jit::new(), text).unwrap();
    assert!(module.function::<(*mut u8, u64), i32>("plain").is_ok());
    let error = module.function::<(*mut u8, i32), i32>("plain").unwrap_err().to_string();
    assert!(
        error.contains("t.ll:3:") && error.contains("i32 (ptr, i64)") && error.contains("i32 (ptr, i32)"),
        "{error}"
    );
    assert!(module.function::<(usize, u64), i32>("plain").is_err());
    assert!(module.function::<(*mut u8, u64), ()>("plain").is_err());
    assert!(module.function::<(*mut u8,), ()>("copying").is_err());
    assert!(module.function::<(i32,), ()>("variadic").is_err());
    assert!(module.function::<(), i32>("data").is_err() && module.function::<(), ()>("absent").is_err());
}

#[test]
fn nothing_runs_unless_all_imports_are_right() {
    let text = "
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
        declare void @note(i64)
        declare void @needed()
        declare void @never_used()
        define void @start() { call void @note(i64 1)  ret void }
        define void @later() { call void @needed()  ret void }";
    let count = AtomicI64::new(0);
    let note = |by: i64| _ = count.fetch_add(by, Ordering::Relaxed);
    let missing = compile(Jit::new().function("note", note), text).unwrap_err().to_string();
    assert!(
        missing.contains("t.ll:4:") && missing.contains("\"needed\"") && !missing.contains("never_used"),
        "{missing}"
    );
    let mistyped = compile(Jit::new().function("note", note).function("needed", |_: f32| ()), text).unwrap_err();
    assert!(mistyped.to_string().contains("void (f32)"), "{mistyped}");
    assert!(compile(Jit::new().library("no such library.so"), "").unwrap_err().to_string().contains("no such library"));
    assert_eq!(count.load(Ordering::Relaxed), 0);
    compile(Jit::new().function("note", note).function("needed", || ()), text).unwrap();
    assert_eq!(count.load(Ordering::Relaxed), 1);
}

#[test]
fn dropping_a_module_runs_its_exit_handlers_and_destructors() {
    let text = "
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }]
          [{ i32, ptr, ptr } { i32 65535, ptr @second, ptr null }, { i32, ptr, ptr } { i32 200, ptr @first, ptr null }]
        @llvm.global_dtors = appending global [2 x { i32, ptr, ptr }]
          [{ i32, ptr, ptr } { i32 200, ptr @fifth, ptr null }, { i32, ptr, ptr } { i32 300, ptr @fourth, ptr null }]
        declare void @note(i32)
        declare i32 @atexit(ptr)
        define internal void @first() { call void @note(i32 1)  ret void }
        define internal void @second() { call void @note(i32 2)  call i32 @atexit(ptr @third)  ret void }
        define internal void @third() { call void @note(i32 3)  ret void }
        define internal void @fourth() { call void @note(i32 4)  ret void }
        define internal void @fifth() { call void @note(i32 5)  ret void }";
    let notes = Mutex::new(Vec::new());
    let module = compile(Jit::new().function("note", |note: i32| notes.lock().unwrap().push(note)), text).unwrap();
    assert_eq!(*notes.lock().unwrap(), [1, 2]);
    drop(module);
    assert_eq!(*notes.lock().unwrap(), [1, 2, 3, 4, 5]);
}

#[test]
fn each_thread_and_each_module_has_its_own_thread_locals() {
    let text = "
        @step = global i64 2
        @count = thread_local global i64 10
        @link = thread_local global ptr @step, align 256
        define i64 @next() {
          %step = load ptr, ptr @link
          %by = load i64, ptr %step
          %address = ptrtoint ptr @link to i64
          %misalignment = and i64 %address, 255
          %old = load i64, ptr @count
          %sum = add i64 %old, %by
          %new = add i64 %sum, %misalignment
          store i64 %new, ptr @count
          ret i64 %new
        }";
    for _ in 0..3 {
        let module = compile(Jit::new(), text).unwrap();
        let next = module.function::<(), i64>("next").unwrap();
        let twice = || unsafe { [next.call(()), next.call(())] };
        assert_eq!(twice(), [12, 14]);
        assert_eq!(std::thread::scope(|scope| scope.spawn(twice).join().unwrap()), [12, 14]);
        assert_eq!(twice(), [16, 18]);
    }
}

/// Its `@touch` registers a destructor that reports this thread's `@own`, in the way of C++.
const THREAD_OBJECT: &str = "
    @own = thread_local global i32 0
    @__dso_handle = external hidden global i8
    declare void @note(i32)
    declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
    define internal void @destroy(ptr %object) { %x = load i32, ptr %object  call void @note(i32 %x)  ret void }
    define void @touch(i32 %x) {
      store i32 %x, ptr @own
      call i32 @__cxa_thread_atexit(ptr @destroy, ptr @own, ptr @__dso_handle)
      ret void
    }";

#[test]
fn the_destructor_of_a_thread_local_runs_only_while_its_code_exists() {
    static NOTES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    let note = |note: i32| NOTES.lock().unwrap().push(note);
    let module = compile(Jit::new().function("note", note), THREAD_OBJECT).unwrap();
    let touch = |module: &Module<'_>, x| unsafe { module.function::<(i32,), ()>("touch").unwrap().call((x,)) };
    std::thread::scope(|scope| scope.spawn(|| touch(&module, 1)).join().unwrap());
    assert_eq!(*NOTES.lock().unwrap(), [1]);

    // The outer thread ends after the inner one has dropped the module.
    let outlive = move || {
        touch(&module, 2);
        std::thread::spawn(move || touch(&{ module }, 3)).join().unwrap();
    };
    std::thread::spawn(outlive).join().unwrap();
    assert_eq!(*NOTES.lock().unwrap(), [1, 3]);
}

#[test]
fn an_exception_passes_a_call_with_a_highly_aligned_copy() {
    let text = "
        declare void @fail(i64)
        define void @inner(i64 %unused, ptr byval(i64) align 256 %copy) {
          %address = ptrtoint ptr %copy to i64
          %misalignment = and i64 %address, 255
          %x = load i64, ptr %copy
          %sum = add i64 %x, %misalignment
          call void @fail(i64 %sum)
          ret void
        }
        @seven = constant i64 7, align 256
        define void @outer() { call void @inner(i64 0, ptr byval(i64) align 256 @seven)  ret void }";
    fn fail(x: i64) {
        std::panic::resume_unwind(Box::new(x))
    }
    let compiled = compile(Jit::new().function("fail", fail), text);
    if cfg!(target_arch = "aarch64") {
        return assert!(compiled.unwrap_err().to_string().contains("at most 16 bytes"));
    }
    let module = compiled.unwrap();
    let outer = module.function::<(), ()>("outer").unwrap();
    let caught = std::panic::catch_unwind(|| unsafe { outer.call(()) }).unwrap_err();
    assert_eq!(caught.downcast_ref(), Some(&7i64));
}

#[test]
fn modules_and_the_host_share_data_by_address() {
    let shared = AtomicI64::new(40);
    let first =
        "@host = external global i64\n@own = global i64 1\ndefine i64 @get() { %x = load i64, ptr @host  ret i64 %x }";
    let first = compile(Jit::new().address("host", shared.as_ptr()), first).unwrap();
    let second = "declare i64 @get()\ndefine i64 @more() { %x = call i64 @get()  %y = add i64 %x, 2  ret i64 %y }";
    let second = compile(Jit::new().address("get", first.address("get").unwrap()), second).unwrap();
    assert_eq!(unsafe { second.function::<(), i64>("more").unwrap().call(()) }, 42);
    assert_eq!(unsafe { *first.address("own").unwrap().cast::<i64>() }, 1);
    assert!(first.address("host").is_none());
}

#[test]
fn a_panic_unwinds_through_compiled_code() {
    let fail = || -> i32 { std::panic::resume_unwind(Box::new("stop")) };
    let text = "declare i32 @fail()\ndefine i32 @outer() { %x = call i32 @fail()  %y = add i32 %x, 1  ret i32 %y }";
    let module = compile(Jit::new().function("fail", fail), text).unwrap();
    let outer = module.function::<(), i32>("outer").unwrap();
    let caught = std::panic::catch_unwind(|| unsafe { outer.call(()) }).unwrap_err();
    assert_eq!(caught.downcast_ref(), Some(&"stop"));
}

#[test]
fn constructors_that_would_not_run_are_refused() {
    let listed_in = |section| format!("@list = global ptr @f, section \"{section}\"  define void @f() {{ ret void }}");
    for section in [".ctors", ".dtors.5", ".preinit_array"] {
        let error = compile(Jit::new(), &listed_in(section)).unwrap_err().to_string();
        assert!(error.contains("the JIT runs only"), "{error}");
    }
    compile(Jit::new(), &listed_in(".init_array")).unwrap();
}

#[test]
fn a_wide_integer_is_rounded_to_bf16_only_once() {
    let text = "
        define i16 @signed(i64 %x) { %f = sitofp i64 %x to bfloat  %b = bitcast bfloat %f to i16  ret i16 %b }
        define i16 @wide(i64 %high, i64 %low) {
          %h = zext i64 %high to i128  %l = zext i64 %low to i128  %s = shl i128 %h, 64  %x = or i128 %s, %l
          %f = uitofp i128 %x to bfloat  %b = bitcast bfloat %f to i16  ret i16 %b
        }";
    let module = compile(Jit::new(), text).unwrap();
    let signed = module.function::<(i64,), i16>("signed").unwrap();
    let wide = module.function::<(i64, i64), i16>("wide").unwrap();
    let power_of_two = |exponent: i16| (127 + exponent) << 7;
    // This is halfway between 2^60 and the next `bf16`.
    let tie = 1 << 60 | 1 << 52;
    unsafe {
        assert_eq!(signed.call((tie,)), power_of_two(60));
        assert_eq!(signed.call((tie + 1,)), power_of_two(60) + 1);
        assert_eq!(signed.call((-tie - 1,)), i16::MIN | (power_of_two(60) + 1));
        assert_eq!(signed.call((-tie + 1,)), i16::MIN | power_of_two(60));
        assert_eq!(signed.call((-1,)), i16::MIN | power_of_two(0));
        assert_eq!(wide.call((tie, 0)), power_of_two(124));
        assert_eq!(wide.call((tie, 1)), power_of_two(124) + 1);
    }
}
