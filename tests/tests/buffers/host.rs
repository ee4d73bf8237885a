//! Passing memrefs between Rust and the interpreter.

use isogloss::Type;
use isogloss::memref::interpret::MemRef;
use isogloss::passes::interpreter::{Machine, TrapKind};
use isogloss_tests::read;

#[test]
fn the_host_sees_what_a_program_writes_and_frees() {
    let ir = read(
        "func.func @set(%m: memref<?xi32>, %i: index, %x: i32) { memref.store %x, %m[%i] : memref<?xi32>  return }
         func.func @free(%m: memref<?xi32>) { memref.dealloc %m : memref<?xi32>  return }",
    );
    let mut machine = Machine::new(ir.root());
    let row = MemRef::new(Type::i32(), &[3], [1.into()]).unwrap();
    machine.call("set", [row.clone().into(), 2_i64.into(), 7.into()]).unwrap();
    assert_eq!(row.to_string(), "[1, ?, 7]");
    let past_the_end = machine.call("set", [row.clone().into(), 3_i64.into(), 7.into()]);
    assert_eq!(past_the_end.unwrap_err().kind(), TrapKind::Undefined);
    let scalar = MemRef::new(Type::i32(), &[], []).unwrap();
    assert_eq!(machine.call("free", [scalar.into()]).unwrap_err().kind(), TrapKind::Mismatch);
    machine.call("free", [row.clone().into()]).unwrap();
    assert!(row.read(&machine, &[0]).unwrap_err().to_string().contains("after its dealloc"));
}

#[test]
fn a_buffer_needs_sizes_that_hold_its_elements() {
    assert!(MemRef::new(Type::i32(), &[1], [1.into(), 2.into()]).is_none());
    assert!(MemRef::new(Type::i32(), &[-1], []).is_none());
    assert!(MemRef::new(Type::i32(), &[i64::MAX, 2], []).is_none());
}
