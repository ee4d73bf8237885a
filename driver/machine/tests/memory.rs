//! A module's memory is freed with it. This test has a process of its own, since it measures that.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(unsafe_code)]

use isogloss_ir::{Context, Source};
use isogloss_machine::Jit;

/// The pages of the process that are mapped, and those that are resident.
fn pages() -> [usize; 2] {
    let status = std::fs::read_to_string("/proc/self/statm").unwrap();
    let mut numbers = status.split(' ').map(|number| number.parse().unwrap());
    [numbers.next().unwrap(), numbers.next().unwrap()]
}

#[test]
fn a_host_that_compiles_many_modules_does_not_grow() {
    let context = Context::new().with::<isogloss_llvm::LlvmDialect>().unwrap().threading(false);
    let compile_and_call = |number: i64| {
        let text = format!(
            "@own = thread_local global [4096 x i64] zeroinitializer\ndeclare i64 @host()\n\
             define i64 @f{number}() {{ %x = call i64 @host()  store i64 %x, ptr @own  ret i64 %x }}"
        );
        let ir = isogloss_llvm::read(&context, &Source::new("t.ll", text)).unwrap().into_ir();
        // SAFETY: the function only stores to its own global.
        let module = unsafe { Jit::new().function("host", move || number).compile(ir.root()) }.unwrap();
        assert_eq!(unsafe { module.function::<(), i64>(&format!("f{number}")).unwrap().call(()) }, number);
    };
    let count: i64 = std::env::var("MODULES").map_or(300, |count| count.parse().unwrap());
    (0..20).for_each(compile_and_call);
    let before = pages();
    (20..20 + count).for_each(compile_and_call);
    let after = pages();
    // One module alone takes over ten pages.
    assert!(after[0] < before[0] + 100 && after[1] < before[1] + 100, "{before:?} became {after:?}");
}
