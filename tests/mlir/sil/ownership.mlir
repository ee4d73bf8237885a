// RUN: --split-input-file --verify-diagnostics
// The ownership of values. Each `_wrong` function differs a little from the valid one before it.

!C = !sil.named<C>
!S = !sil.named<S>
!File = !sil.named<File>
!Imported = !sil.named<Imported>
!O = !sil.optional<!C>
!U = !sil.tuple<>
!CC = !sil.tuple<!C, !C>
!Box = !sil.box<i64>
!Token = !sil.builtin<SILToken>
!Two = !sil.function<thin (owned !C, guaranteed !C) -> ()>
!Lend = !sil.function<thin (guaranteed !C) -> ()>
!Try = !sil.function<thin () -> (owned !C) throws owned !C>
!Co = !sil.function<thin yield_once (guaranteed !C) -> () yields (guaranteed !C)>
!Heap = !sil.function<callee_guaranteed () -> ()>
!OnStack = !sil.function<callee_guaranteed noescape () -> ()>
!Once = !sil.function<callee_owned () -> ()>
!PI = !sil.address<i64>
module attributes {sil.current_rules} {
sil.declare class C members [next: !sil.named<C>, count: i64]
sil.declare struct S members [first: !C, second: !C, count: i64]
sil.declare struct File noncopyable members [descriptor: i64]

sil.func ossa @copy : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %c = sil.copy_value %g : !C -> !C
  sil.destroy_value %c : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @copy_wrong : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  // expected-error @below {{the value is never consumed}}
  %c = sil.copy_value %g : !C -> !C
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func ossa @named : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  sil.debug_value %o {variable = #sil.variable<name = "x">} : !C
  %m = sil.copy_value %o : !C -> !C
  sil.fix_lifetime %o : !C
  sil.destroy_value %m : !C
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @named_wrong : !sil.function<thin (owned !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%o: !C):
  sil.debug_value %o {variable = #sil.variable<name = "x">} : !C
  // expected-note @below {{it is consumed here}}
  %m = sil.move_value %o : !C -> !C
  // expected-error @below {{'x' is used after it was consumed}}
  sil.fix_lifetime %o : !C
  sil.destroy_value %m : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @returned : !sil.function<thin (owned !C) -> (owned !C)> {
^entry(%g: !C):
  sil.return %g : !C
}

sil.func ossa @returned_wrong : !sil.function<thin (guaranteed !C) -> (owned !C)> {
// expected-note @below {{it is defined here}}
^entry(%g: !C):
  // expected-error @below {{the value is guaranteed, so it cannot be consumed}}
  sil.return %g : !C
}

sil.func ossa @pair : !sil.function<thin (owned !C) -> (owned !CC)> {
^entry(%o: !C):
  %c = sil.copy_value %o : !C -> !C
  %t = sil.tuple %o, %c : !C, !C -> !CC
  sil.return %t : !CC
}

sil.func ossa @pair_wrong : !sil.function<thin (owned !C) -> (owned !CC)> {
// expected-note @below {{it is defined here}}
^entry(%o: !C):
  %c = sil.copy_value %o : !C -> !C
  sil.destroy_value %c : !C
  // expected-error @below {{the value is consumed twice}}
  %t = sil.tuple %o, %o : !C, !C -> !CC
  sil.return %t : !CC
}

sil.func ossa @mixed : !sil.function<thin (guaranteed !C, guaranteed !C) -> ()> {
^entry(%a: !C, %b: !C):
  %t = sil.tuple %a, %b : !C, !C -> !CC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @mixed_wrong : !sil.function<thin (guaranteed !C, owned !C) -> ()> {
// expected-note @below {{this value is guaranteed}}
// expected-note @below {{this value is owned}}
^entry(%a: !C, %b: !C):
  // expected-error @below {{guaranteed and owned values cannot be combined into one}}
  %t = sil.tuple %a, %b : !C, !C -> !CC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @parts : !sil.function<thin (owned !S) -> ()> {
^entry(%s: !S):
  %a, %b, %n = sil.destructure_struct %s : !S -> !C, !C, i64
  sil.destroy_value %a : !C
  sil.destroy_value %b : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @parts_wrong : !sil.function<thin (owned !S) -> ()> {
^entry(%s: !S):
  // expected-error @below {{the value is never consumed}}
  %a, %b, %n = sil.destructure_struct %s : !S -> !C, !C, i64
  sil.destroy_value %a : !C
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func ossa @extract : !sil.function<thin (guaranteed !S) -> ()> {
^entry(%s: !S):
  %n = sil.struct_extract %s {field = "count"} : !S -> i64
  sil.unreachable
}

sil.func ossa @extract_wrong : !sil.function<thin (owned !S) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%s: !S):
  // expected-error @below {{the value is owned, and must be borrowed for this use}}
  %n = sil.struct_extract %s {field = "count"} : !S -> i64
  sil.unreachable
}

sil.func ossa @part_outlives : !sil.function<thin (owned !S) -> ()> {
^entry(%s: !S):
  %b = sil.begin_borrow %s : !S -> !S
  %a = sil.struct_extract %b {field = "first"} : !S -> !C
  sil.fix_lifetime %a : !C
  sil.end_borrow %b : !S
  sil.destroy_value %s : !S
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @part_outlives_wrong : !sil.function<thin (owned !S) -> ()> {
^entry(%s: !S):
  // expected-note @below {{it begins here}}
  %b = sil.begin_borrow %s : !S -> !S
  // expected-note @below {{this depends on it}}
  %a = sil.struct_extract %b {field = "first"} : !S -> !C
  // expected-note @below {{it is ended here}}
  sil.end_borrow %b : !S
  // expected-error @below {{the borrow is used after it was ended, through a value that depends on it}}
  sil.fix_lifetime %a : !C
  sil.destroy_value %s : !S
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @interior : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %b = sil.begin_borrow %o : !C -> !C
  %p = sil.ref_element_addr %b {field = "count"} : !C -> !PI
  %a = sil.begin_access [read] [dynamic] %p : !PI -> !PI
  sil.end_access %a : !PI
  sil.end_borrow %b : !C
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @interior_wrong : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  // expected-note @below {{it begins here}}
  %b = sil.begin_borrow %o : !C -> !C
  %p = sil.ref_element_addr %b {field = "count"} : !C -> !PI
  // expected-note @below {{this depends on it}}
  %a = sil.begin_access [read] [dynamic] %p : !PI -> !PI
  // expected-note @below {{it is ended here}}
  sil.end_borrow %b : !C
  // expected-error @below {{the borrow is used after it was ended, through a value that depends on it}}
  sil.end_access %a : !PI
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @interior_of : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%o: !C):
  %p = sil.ref_element_addr %o {field = "count"} : !C -> !PI
  sil.unreachable
}

sil.func ossa @interior_of_wrong : !sil.function<thin (owned !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%o: !C):
  // expected-error @below {{the value is owned, and must be borrowed for this use}}
  %p = sil.ref_element_addr %o {field = "count"} : !C -> !PI
  sil.unreachable
}

sil.func ossa @box : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  %x = sil.alloc_box -> !Box
  %b = sil.begin_borrow %x : !Box -> !Box
  %p = sil.project_box %x : !Box -> !PI
  sil.end_borrow %b : !Box
  sil.store [trivial] %n, %p : i64, !PI
  sil.destroy_value %x : !Box
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @box_wrong : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  %x = sil.alloc_box -> !Box
  // expected-note @below {{it begins here}}
  %b = sil.begin_borrow %x : !Box -> !Box
  // expected-note @below {{this depends on it}}
  %p = sil.project_box %b : !Box -> !PI
  // expected-note @below {{it is ended here}}
  sil.end_borrow %b : !Box
  // expected-error @below {{the borrow is used after it was ended, through a value that depends on it}}
  sil.store [trivial] %n, %p : i64, !PI
  sil.destroy_value %x : !Box
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @empty_case : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %e = sil.enum  {case = "none"} -> !O
  sil.destroy_value %e : !O
  sil.destroy_value %e : !O
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @empty_case_wrong : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  // expected-note @below {{it is defined here}}
  %e = sil.enum %o {case = "some"} : !C -> !O
  // expected-note @below {{it is consumed here}}
  sil.destroy_value %e : !O
  // expected-error @below {{the value is consumed twice}}
  sil.destroy_value %e : !O
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @payload : !sil.function<thin (owned !O) -> ()> {
^entry(%e: !O):
  sil.switch_enum %e, ^some, ^none {cases = ["some", "none"]} : !O
^some(%c: !C):
  sil.destroy_value %c : !C
  sil.br ^end
^none:
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @payload_wrong : !sil.function<thin (owned !O) -> ()> {
^entry(%e: !O):
  sil.switch_enum %e, ^some, ^none {cases = ["some", "none"]} : !O
// expected-error @below {{the value is never consumed}}
// expected-note @below {{from here, by the path}}
^some(%c: !C):
  sil.br ^end
^none:
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func ossa @payload_mark : !sil.function<thin (guaranteed !O) -> ()> {
^entry(%e: !O):
  sil.switch_enum %e, ^some, ^none {cases = ["some", "none"]} : !O
^some(%c: !C):
  sil.argument [guaranteed] %c : !C
  sil.unreachable
^none:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @payload_mark_wrong : !sil.function<thin (guaranteed !O) -> ()> {
^entry(%e: !O):
  // expected-error @below {{the value is guaranteed, but goes to an argument that is owned}}
  sil.switch_enum %e, ^some, ^none {cases = ["some", "none"]} : !O
// expected-note @below {{the argument}}
^some(%c: !C):
  sil.argument [owned] %c : !C
  sil.unreachable
^none:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @phi : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %c = sil.copy_value %g : !C -> !C
  sil.br ^next(%c : !C)
^next(%x: !C):
  sil.destroy_value %x : !C
  sil.unreachable
}

sil.func ossa @phi_wrong : !sil.function<thin (guaranteed !C) -> ()> {
// expected-note @below {{the value is defined here}}
^entry(%g: !C):
  %c = sil.copy_value %g : !C -> !C
  // expected-error @below {{the value is guaranteed, but goes to an argument that is owned}}
  sil.br ^next(%g : !C)
// expected-note @below {{the argument}}
^next(%x: !C):
  sil.destroy_value %x : !C
  sil.unreachable
}

sil.func ossa @reborrow : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %b = sil.begin_borrow %o : !C -> !C
  sil.br ^next(%b : !C)
^next(%r: !C):
  sil.argument [guaranteed] %r : !C
  sil.end_borrow %r : !C
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @reborrow_wrong : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %b = sil.begin_borrow %o : !C -> !C
  sil.br ^next(%b : !C)
// expected-error @below {{the borrow is never ended}}
^next(%r: !C):
  sil.argument [guaranteed] %r : !C
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func ossa @ended_phi : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %e = sil.enum  {case = "none"} -> !O
  sil.br ^next(%e : !O)
^next(%r: !O):
  sil.argument [guaranteed] %r : !O
  sil.end_borrow %r : !O
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @ended_phi_wrong : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %e = sil.enum %g {case = "some"} : !C -> !O
  sil.br ^next(%e : !O)
// expected-note @below {{it is defined here}}
^next(%r: !O):
  sil.argument [guaranteed] %r : !O
  // expected-error @below {{the value is guaranteed and begins no borrow, so there is none to end}}
  sil.end_borrow %r : !O
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @noncopyable : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  %f = sil.struct %n : i64 -> !File
  sil.destroy_value %f : !File
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @noncopyable_wrong : !sil.function<thin (i64) -> ()> {
^entry(%n: i64):
  // expected-note @below {{it is defined here}}
  %f = sil.struct %n : i64 -> !File
  // expected-note @below {{it is consumed here}}
  sil.destroy_value %f : !File
  // expected-error @below {{the value is consumed twice}}
  sil.destroy_value %f : !File
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @unowned : !sil.function<thin (!C) -> ()> {
^entry(%w: !C):
  %c = sil.copy_value %w : !C -> !C
  %b = sil.begin_borrow %c : !C -> !C
  sil.unreachable
}

sil.func ossa @unowned_wrong : !sil.function<thin (!C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%w: !C):
  %c = sil.copy_value %w : !C -> !C
  // expected-error @below {{the value is unowned, and must be copied for this use}}
  %b = sil.begin_borrow %w : !C -> !C
  sil.unreachable
}

sil.func ossa @call : !sil.function<thin (!Two, owned !C, guaranteed !C) -> ()> {
^entry(%f: !Two, %o: !C, %g: !C):
  %r = sil.apply %f, %o, %g : !Two, !C, !C -> !U
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @call_wrong : !sil.function<thin (!Two, owned !C, guaranteed !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%f: !Two, %o: !C, %g: !C):
  // expected-error @below {{the value is consumed by an operation that still needs it}}
  %r = sil.apply %f, %o, %o : !Two, !C, !C -> !U
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @callee : !sil.function<thin (owned !Once) -> ()> {
^entry(%f: !Once):
  %r = sil.apply %f : !Once -> !U
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @callee_wrong : !sil.function<thin (owned !Once) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%f: !Once):
  // expected-note @below {{it is consumed here}}
  %r = sil.apply %f : !Once -> !U
  // expected-error @below {{the value is consumed twice}}
  %again = sil.apply %f : !Once -> !U
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @error : !sil.function<thin (!Try) -> ()> {
^entry(%f: !Try):
  sil.try_apply %f, ^normal, ^error : !Try
^normal(%r: !C):
  sil.destroy_value %r : !C
  sil.br ^end
^error(%e: !C):
  sil.destroy_value %e : !C
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @error_wrong : !sil.function<thin (!Try) -> ()> {
^entry(%f: !Try):
  sil.try_apply %f, ^normal, ^error : !Try
^normal(%r: !C):
  sil.destroy_value %r : !C
  sil.br ^end
// expected-error @below {{the value is never consumed}}
// expected-note @below {{from here, by the path}}
^error(%e: !C):
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func ossa @capture : !sil.function<thin (!Lend, owned !C) -> ()> {
^entry(%f: !Lend, %o: !C):
  %c = sil.partial_apply [callee_guaranteed] %f, %o : !Lend, !C -> !Heap
  sil.destroy_value %c : !Heap
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @capture_wrong : !sil.function<thin (!Lend, guaranteed !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%f: !Lend, %o: !C):
  // expected-error @below {{the value is guaranteed, so it cannot be consumed}}
  %c = sil.partial_apply [callee_guaranteed] %f, %o : !Lend, !C -> !Heap
  sil.destroy_value %c : !Heap
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @on_stack : !sil.function<thin (!Lend, owned !C) -> ()> {
^entry(%f: !Lend, %o: !C):
  %c = sil.partial_apply [callee_guaranteed] [on_stack] %f, %o : !Lend, !C -> !OnStack
  sil.destroy_value %c : !OnStack
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @on_stack_wrong : !sil.function<thin (!Lend, owned !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%f: !Lend, %o: !C):
  // expected-note @below {{this depends on it}}
  %c = sil.partial_apply [callee_guaranteed] [on_stack] %f, %o : !Lend, !C -> !OnStack
  // expected-note @below {{it is consumed here}}
  sil.destroy_value %o : !C
  // expected-error @below {{the value is used after it was consumed, through a value that depends on it}}
  sil.destroy_value %c : !OnStack
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @dependence : !sil.function<thin (owned !C, owned !C) -> ()> {
^entry(%o: !C, %base: !C):
  %m = sil.mark_dependence  %o, %base : !C, !C -> !C
  sil.destroy_value %base : !C
  sil.destroy_value %m : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @dependence_wrong : !sil.function<thin (owned !C, owned !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%o: !C, %base: !C):
  // expected-note @below {{this depends on it}}
  %m = sil.mark_dependence [nonescaping] %o, %base : !C, !C -> !C
  // expected-note @below {{it is consumed here}}
  sil.destroy_value %base : !C
  // expected-error @below {{the value is used after it was consumed, through a value that depends on it}}
  sil.destroy_value %m : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @coroutine : !sil.function<thin (!Co, owned !C) -> ()> {
^entry(%f: !Co, %o: !C):
  %y, %t = sil.begin_apply %f, %o : !Co, !C -> !C, !Token
  sil.end_apply %t : !Token
  sil.destroy_value %o : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @coroutine_wrong : !sil.function<thin (!Co, owned !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%f: !Co, %o: !C):
  // expected-note @below {{this depends on it}}
  %y, %t = sil.begin_apply %f, %o : !Co, !C -> !C, !Token
  // expected-note @below {{it is consumed here}}
  sil.destroy_value %o : !C
  // expected-error @below {{the value is used after it was consumed, through a value that depends on it}}
  sil.end_apply %t : !Token
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @unmodelled : !sil.function<thin (owned !C, owned !Imported) -> ()> {
^entry(%o: !C, %i: !Imported):
  %r = sil.unmodelled %o {text = "new"} : !C -> !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}
}
