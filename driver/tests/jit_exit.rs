//! A program that ends the process under `--jit`, which needs a process of its own.

#![cfg(all(target_os = "linux", target_env = "gnu", feature = "opt", feature = "machine"))]

use std::process::Command;

/// Each piece of late code prints its thread's `@letter`, and steps it.
const PROGRAM: &str = "
    @letter = thread_local global i32 63
    @key = global i32 0
    @register = global ptr @atexit
    @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @print, ptr null }]
    declare i32 @putchar(i32)
    declare i32 @atexit(ptr)
    declare void @exit(i32)
    declare i32 @pthread_atfork(ptr, ptr, ptr)
    declare i32 @pthread_key_create(ptr, ptr)
    declare i32 @pthread_setspecific(i32, ptr)
    declare i32 @pthread_create(ptr, ptr, ptr, ptr)
    declare i32 @pthread_join(i64, ptr)
    define void @print() {
      %letter = atomicrmw add ptr @letter, i32 1 monotonic
      call i32 @putchar(i32 %letter)
      ret void
    }
    define ptr @work(ptr %unused) {
      store i32 65, ptr @letter
      call i32 @pthread_key_create(ptr @key, ptr @print)
      %key = load i32, ptr @key
      call i32 @pthread_setspecific(i32 %key, ptr @key)
      ret ptr null
    }
    define void @main() {
      %slot = alloca i64
      call i32 @pthread_create(ptr %slot, ptr null, ptr @work, ptr null)
      %thread = load i64, ptr %slot
      call i32 @pthread_join(i64 %thread, ptr null)
      call i32 @pthread_atfork(ptr null, ptr null, ptr null)
      store i32 66, ptr @letter
      %register = load ptr, ptr @register
      call i32 %register(ptr @print)
      call void @exit(i32 7)
      unreachable
    }";

#[test]
fn handlers_and_destructors_run_and_still_have_their_thread_locals() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("exit.ll");
    std::fs::write(&path, PROGRAM).unwrap();
    let ran = Command::new(env!("CARGO_BIN_EXE_isogloss-opt")).arg(path).arg("--jit=main").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&ran.stderr), "");
    assert_eq!((ran.status.code(), &ran.stdout[..]), (Some(7), &b"ABC"[..]));
}
