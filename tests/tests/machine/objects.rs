//! What an object file is like, beyond what its code computes.

use std::process::Command;

use isogloss::opt::Status;
use isogloss_tests::run;

use crate::generate::Program;
use crate::toolchain::{Toolchain, has, output_of};

#[test]
fn the_bytes_do_not_depend_on_threads() {
    let folder = tempfile::tempdir().unwrap();
    let text = Program::of_operations(7, 40).whole();
    let [parallel, serial] = [&[][..], &["--mlir-disable-threading"]].map(|flags| {
        let path = folder.path().join("a.O");
        let compiled = run(&[&["--from=llvm", "-o", path.to_str().unwrap()], flags].concat(), &text);
        assert_eq!(compiled.status, Status::Success, "{}", compiled.errors);
        std::fs::read(path).unwrap()
    });
    assert!(parallel.starts_with(b"\x7fELF") && parallel == serial);
}

#[test]
fn a_failure_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.o");
    let failed = run(&["--from=llvm", "-o", path.to_str().unwrap()], "define void @f(x86_fp80 %x) { ret void }");
    assert!(failed.status == Status::Failure && failed.errors.contains("x86_fp80"), "{}", failed.errors);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    let wrong: [&[&str]; 5] = [
        &["--emit=object", "--target=riscv64-linux-gnu"],
        &["--emit=object", "--target=x86_64-pc-windows-msvc"],
        &["--emit=object", "--target-cpu=abacus"],
        &["--emit=llvm", "--target=aarch64-linux-gnu"],
        &["--emit=object", "--jit=main"],
    ];
    for flags in wrong {
        assert_eq!(run(flags, "").status, Status::Usage, "{flags:?}");
    }
}

#[test]
fn objects_link_into_a_shared_library_and_share_what_is_merged() {
    let library = "
        $once = comdat any
        @counter = thread_local global i32 40
        @common = common global i32 0
        @table = constant [1 x ptr] [ptr @next]
        define i32 @once() comdat { ret i32 1 }
        define weak i32 @replaced() { ret i32 100 }
        define i32 @next() {
          %old = load i32, ptr @counter
          %step = call i32 @once()
          %more = call i32 @replaced()
          %sum = add i32 %old, %step
          %new = add i32 %sum, %more
          store i32 %new, ptr @common
          ret i32 %new
        }";
    let program = r#"
        @table = external constant [1 x ptr]
        @counter = external thread_local global i32
        @common = common global i32 0
        @missing = extern_weak global i32
        @format = private constant [13 x i8] c"%d %d %d %d\0A\00"
        declare i32 @printf(ptr, ...)
        define i32 @replaced() { ret i32 1 }
        define i32 @main() {
          %next = load ptr, ptr @table
          %new = call i32 %next()
          %old = load i32, ptr @counter
          %shared = load i32, ptr @common
          %is_null = icmp eq ptr @missing, null
          %flag = zext i1 %is_null to i32
          call i32 (ptr, ...) @printf(ptr @format, i32 %new, i32 %old, i32 %shared, i32 %flag)
          ret i32 0
        }"#;
    for toolchain in Toolchain::all() {
        let objects = [("library", library), ("twin", "$once = comdat any\ndefine i32 @once() comdat { ret i32 1 }")];
        let objects = objects.map(|(name, text)| toolchain.compile(name, text, &[]));
        let shared = toolchain.path("library.so");
        output_of(Command::new(toolchain.linker).args(["-shared", "-Wl,-z,text", "-o"]).arg(&shared).args(&objects));
        let main = toolchain.compile("main", program, &[]);
        assert_eq!(toolchain.link_and_run(&[&main, &shared], &[]), "42 40 42 1\n");
        assert_eq!(toolchain.link_and_run(&[&main, &objects[0], &objects[1]], &[]), "42 40 42 1\n");
    }
}

#[test]
fn a_named_section_is_one_array_and_globl_takes_in_a_symbol() {
    let program = r#"
        module asm ".globl wanted"
        @first = global i32 1, section "list"
        @empty = global [0 x i32] zeroinitializer, section "list"
        @second = global i32 66, section "list"
        @__start_list = external global i32
        declare i32 @putchar(i32)
        define i32 @main() {
          %letter = load i32, ptr getelementptr (i32, ptr @__start_list, i64 1)
          call i32 @putchar(i32 %letter)
          ret i32 0
        }"#;
    let member = "
        @wanted = global i8 0
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @start, ptr null }]
        declare i32 @putchar(i32)
        define internal void @start() { call i32 @putchar(i32 65)  ret void }";
    let Some(host) = Toolchain::host().filter(|_| has(&["ar"])) else { return };
    let archive = host.path("member.a");
    output_of(Command::new("ar").arg("rcs").arg(&archive).arg(host.compile("member", member, &[])));
    assert_eq!(host.link_and_run(&[&host.compile("main", program, &[]), &archive], &[]), "AB");
}

#[test]
fn near_misses_of_what_is_refused_compile() {
    let text = r#"
        @table = constant [1 x x86_fp80] [x86_fp80 0xK3FFF8000000000000000]
        @wide = global i256 -1
        @zeros = global [4000000000 x i8] zeroinitializer
        declare x86_fp80 @only_declared(x86_fp80)
        define i64 @barriers(i64 %x, ptr %p) {
          call void asm sideeffect "", "~{memory}"()
          %same = call i64 asm "", "=r,0"(i64 %x)
          store [1000000 x i64] zeroinitializer, ptr %p
          %most = load [4096 x i8], ptr %p
          ret i64 %same
        }
        define internal i64 @count_down(i64 %n, i64 %total) {
          %is_done = icmp eq i64 %n, 0
          br i1 %is_done, label %done, label %again
        again:
          %less = sub i64 %n, 1
          %more = add i64 %total, 2
          %result = musttail call i64 @count_down(i64 %less, i64 %more)
          ret i64 %result
        done:
          ret i64 %total
        }
        define i64 @main() {
          %total = call i64 @count_down(i64 10000000, i64 0)
          ret i64 %total
        }"#;
    if cfg!(target_arch = "x86_64") {
        let outcome = run(&["--from=llvm", "--jit=main"], text);
        assert_eq!((outcome.errors.as_str(), outcome.output.as_str()), ("", "20000000\n"));
    }
    let elsewhere = run(&["--from=llvm", "--emit=object", "--target=aarch64-linux-gnu"], text);
    assert_eq!(elsewhere.errors.matches("error:").count(), 1, "{}", elsewhere.errors);
    assert!(elsewhere.errors.contains("`musttail` is supported only on x86-64"));
}

#[test]
fn a_debugger_shows_the_lines_of_each_frame() {
    let Some(host) = Toolchain::host().filter(|_| has(&["gdb"])) else { return };
    let text = r#"
        llvm.func @abort()
        llvm.func @middle() {
          llvm.call @abort() : () -> () loc(callsite("inner"("demo.src":3:5) at "demo.src":7:5))
          llvm.return loc("demo.src":8:1)
        } loc("demo.src":6:1)
        llvm.func @main() {
          llvm.call @middle() : () -> () loc("demo.src":11:5)
          llvm.return loc("demo.src":12:1)
        } loc("demo.src":10:1)"#;
    let object = host.path("demo.o");
    assert_eq!(run(&["-o", object.to_str().unwrap()], text).status, Status::Success);
    let program = host.link(&[&object], &[]);
    let trace = output_of(Command::new("gdb").args(["-nx", "-batch", "-ex", "run", "-ex", "backtrace"]).arg(program));
    for frame in ["inner () at demo.src:3", "middle () at demo.src:7", "main () at demo.src:11"] {
        assert!(trace.contains(frame), "{trace}");
    }
}
