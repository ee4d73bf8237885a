// RUN: --split-input-file --verify-diagnostics
// Memory, accesses and the stack. Each `_wrong` function differs a little from the valid one before it.

!C = !sil.named<C>
!S = !sil.named<S>
!O = !sil.optional<!C>
!U = !sil.tuple<>
!Token = !sil.builtin<SILToken>
!Lend = !sil.function<thin (guaranteed !C) -> ()>
!Fill = !sil.function<thin (in !C) -> (out !C) throws owned !C>
!Co = !sil.function<thin yield_once (guaranteed !C) -> () yields (guaranteed !C)>
!Edit = !sil.function<thin yield_once () -> () yields (inout !C)>
!E = !sil.named<E>
!PE = !sil.address<!E>
!OnStack = !sil.function<callee_guaranteed noescape () -> ()>
!PC = !sil.address<!C>
!PS = !sil.address<!S>
!PO = !sil.address<!O>
!PU = !sil.address<!U>
!PI = !sil.address<i64>
module attributes {sil.current_rules} {
sil.declare class C members [next: !sil.named<C>, count: i64]
sil.declare struct S members [first: !C, second: !C, count: i64]
sil.declare enum E members [one: !C, many: !S]

sil.func ossa @read : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %s = sil.alloc_stack -> !PC
  sil.store [init] %o, %s : !C, !PC
  %l = sil.load [take] %s : !PC -> !C
  sil.unreachable
}

sil.func ossa @read_wrong : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  // expected-note @below {{it is defined here}}
  %s = sil.alloc_stack -> !PC
  // expected-error @below {{the memory must hold a value here, but is not initialised}}
  %l = sil.load [take] %s : !PC -> !C
  sil.unreachable
}

sil.func ossa @destroy : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %s = sil.alloc_stack -> !PC
  sil.store [init] %o, %s : !C, !PC
  sil.destroy_addr %s : !PC
  sil.dealloc_stack %s : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @destroy_wrong : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  // expected-note @below {{it is defined here}}
  %s = sil.alloc_stack -> !PC
  // expected-note @below {{it gets that value here}}
  sil.store [init] %o, %s : !C, !PC
  // expected-error @below {{the memory still holds a value here, which is not destroyed}}
  sil.dealloc_stack %s : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @dynamic : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  %s = sil.alloc_stack [dynamic_lifetime] -> !PC
  sil.destroy_addr %s : !PC
  sil.unreachable
}

sil.func ossa @dynamic_wrong : !sil.function<thin (owned !C) -> ()> {
^entry(%o: !C):
  // expected-note @below {{it is defined here}}
  %s = sil.alloc_stack -> !PC
  // expected-error @below {{the memory must hold a value here, but is not initialised}}
  sil.destroy_addr %s : !PC
  sil.unreachable
}

sil.func ossa @overwrite : !sil.function<thin (owned !C, inout !C) -> ()> {
^entry(%o: !C, %p: !PC):
  sil.store [assign] %o, %p : !C, !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @overwrite_wrong : !sil.function<thin (owned !C, inout !C) -> ()> {
// expected-note @below {{it gets that value here}}
// expected-note @below {{it is defined here}}
^entry(%o: !C, %p: !PC):
  // expected-error @below {{the memory is initialised while it still holds a value}}
  sil.store [init] %o, %p : !C, !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @taken : !sil.function<thin (in !C) -> ()> {
^entry(%p: !PC):
  sil.destroy_addr %p : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @taken_wrong : !sil.function<thin (in_guaranteed !C) -> ()> {
// expected-note @below {{it is defined here}}
^entry(%p: !PC):
  // expected-note @below {{the value goes here}}
  sil.destroy_addr %p : !PC
  %u = sil.tuple -> !U
  // expected-error @below {{the memory must hold a value here, but no longer does}}
  sil.return %u : !U
}

sil.func ossa @result : !sil.function<thin (in !C) -> (out !C)> {
^entry(%r: !PC, %p: !PC):
  sil.copy_addr [take] [init] %p, %r : !PC, !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @result_wrong : !sil.function<thin (in !C) -> (out !C)> {
// expected-note @below {{it is defined here}}
^entry(%r: !PC, %p: !PC):
  sil.destroy_addr %p : !PC
  %u = sil.tuple -> !U
  // expected-error @below {{the memory must hold a value here, but is not initialised}}
  sil.return %u : !U
}

sil.func ossa @thrown : !sil.function<thin (in_guaranteed !C, owned !C) -> (out !C) throws owned !C> {
^entry(%r: !PC, %p: !PC, %e: !C):
  sil.throw %e : !C
}

sil.func ossa @thrown_wrong : !sil.function<thin (in_guaranteed !C, owned !C) -> (out !C) throws owned !C> {
// expected-note @below {{it is defined here}}
^entry(%r: !PC, %p: !PC, %e: !C):
  // expected-note @below {{it gets that value here}}
  sil.copy_addr [init] %p, %r : !PC, !PC
  // expected-error @below {{the memory still holds a value here, which is not destroyed}}
  sil.throw %e : !C
}

sil.func ossa @fields : !sil.function<thin (in !S) -> ()> {
^entry(%p: !PS):
  %a = sil.struct_element_addr %p {field = "first"} : !PS -> !PC
  sil.destroy_addr %a : !PC
  %b = sil.struct_element_addr %p {field = "second"} : !PS -> !PC
  sil.destroy_addr %b : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @fields_wrong : !sil.function<thin (in !S) -> ()> {
// expected-note @below {{it gets that value here}}
// expected-note @below {{it is defined here}}
^entry(%p: !PS):
  %a = sil.struct_element_addr %p {field = "first"} : !PS -> !PC
  sil.destroy_addr %a : !PC
  %u = sil.tuple -> !U
  // expected-error @below {{the memory still holds a value here, which is not destroyed}}
  sil.return %u : !U
}

sil.func ossa @cases : !sil.function<thin (in !O) -> ()> {
^entry(%p: !PO):
  sil.switch_enum_addr %p, ^some, ^other {cases = ["some"]} : !PO
^some:
  %c = sil.unchecked_take_enum_data_addr %p {case = "some"} : !PO -> !PC
  sil.destroy_addr %c : !PC
  sil.br ^end
^other:
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @cases_wrong : !sil.function<thin (in !O) -> ()> {
// expected-note @below {{it gets that value here}}
// expected-note @below {{from here, by the path}}
// expected-note @below {{it is defined here}}
^entry(%p: !PO):
  sil.switch_enum_addr %p, ^some, ^other {cases = ["some"]} : !PO
^some:
  %c = sil.unchecked_take_enum_data_addr %p {case = "some"} : !PO -> !PC
  sil.br ^end
^other:
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  // expected-error @below {{the memory still holds a value here, which is not destroyed}}
  sil.return %u : !U
}

sil.func ossa @yielded : !sil.function<thin (!Edit) -> ()> {
^entry(%f: !Edit):
  %y, %t = sil.begin_apply %f : !Edit -> !PC, !Token
  sil.fix_lifetime %y : !PC
  sil.end_apply %t : !Token
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @yielded_wrong : !sil.function<thin (!Edit) -> ()> {
^entry(%f: !Edit):
  // expected-note @below {{it is defined here}}
  %y, %t = sil.begin_apply %f : !Edit -> !PC, !Token
  // expected-note @below {{it is consumed here}}
  sil.end_apply %t : !Token
  // expected-error @below {{the memory is used after its value was consumed}}
  sil.fix_lifetime %y : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @two_payloads : !sil.function<thin (i1, in !E) -> ()> {
^entry(%c: i1, %p: !PE):
  sil.cond_br %c, ^one, ^many
^one:
  %a = sil.unchecked_take_enum_data_addr %p {case = "one"} : !PE -> !PC
  sil.destroy_addr %a : !PC
  sil.br ^end
^many:
  %b = sil.unchecked_take_enum_data_addr %p {case = "many"} : !PE -> !PS
  sil.destroy_addr %b : !PS
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @inject : !sil.function<thin () -> (out !O)> {
^entry(%r: !PO):
  sil.inject_enum_addr %r {case = "none"} : !PO
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @inject_wrong : !sil.function<thin () -> (out !O)> {
// expected-note @below {{it is defined here}}
^entry(%r: !PO):
  sil.inject_enum_addr %r {case = "some"} : !PO
  %u = sil.tuple -> !U
  // expected-error @below {{the memory must hold a value here, but is not initialised}}
  sil.return %u : !U
}

sil.func ossa @empty : !sil.function<thin () -> (out !U)> {
^entry(%r: !PU):
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @call : !sil.function<thin (!Fill, in !C) -> ()> {
^entry(%f: !Fill, %p: !PC):
  %s = sil.alloc_stack -> !PC
  sil.try_apply %f, %s, %p, ^normal, ^error : !Fill, !PC, !PC
^normal(%r: !U):
  sil.destroy_addr %s : !PC
  sil.br ^end
^error(%e: !C):
  sil.destroy_value %e : !C
  sil.br ^end
^end:
  sil.dealloc_stack %s : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @call_wrong : !sil.function<thin (!Fill, in !C) -> ()> {
^entry(%f: !Fill, %p: !PC):
  // expected-note @below {{from here, by the path}}
  // expected-note @below {{it is defined here}}
  %s = sil.alloc_stack -> !PC
  sil.try_apply %f, %s, %p, ^normal, ^error : !Fill, !PC, !PC
^normal(%r: !U):
  sil.destroy_addr %s : !PC
  sil.br ^end
^error(%e: !C):
  sil.destroy_value %e : !C
  // expected-error @below {{the memory must hold a value here, but is not initialised}}
  sil.destroy_addr %s : !PC
  sil.br ^end
^end:
  sil.dealloc_stack %s : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @borrowed : !sil.function<thin (owned !C, inout !C) -> ()> {
^entry(%o: !C, %p: !PC):
  %b = sil.load_borrow %p : !PC -> !C
  sil.end_borrow %b : !C
  sil.store [assign] %o, %p : !C, !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @borrowed_wrong : !sil.function<thin (owned !C, inout !C) -> ()> {
^entry(%o: !C, %p: !PC):
  // expected-note @below {{it is borrowed here}}
  %b = sil.load_borrow %p : !PC -> !C
  // expected-note @below {{it is changed here}}
  sil.store [assign] %o, %p : !C, !PC
  // expected-error @below {{the memory is still borrowed here, after it was changed}}
  sil.end_borrow %b : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @lent : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %s = sil.alloc_stack -> !PC
  %b = sil.store_borrow %g, %s : !C, !PC -> !PC
  sil.end_borrow %b : !PC
  sil.dealloc_stack %s : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @lent_wrong : !sil.function<thin (guaranteed !C) -> ()> {
^entry(%g: !C):
  %s = sil.alloc_stack -> !PC
  // expected-error @below {{the borrow is never ended}}
  %b = sil.store_borrow %g, %s : !C, !PC -> !PC
  sil.dealloc_stack %s : !PC
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func @access : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  %a = sil.begin_access [read] [static] %p : !PC -> !PC
  sil.end_access %a : !PC
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @access_wrong : !sil.function<thin (inout !C) -> ()> {
^entry(%p: !PC):
  // expected-error @below {{the access is never ended}}
  %a = sil.begin_access [read] [static] %p : !PC -> !PC
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here while it is alive}}
  sil.return %u : !U
}

sil.func ossa @coroutine : !sil.function<thin (!Co, guaranteed !C) -> ()> {
^entry(%f: !Co, %g: !C):
  %y, %t = sil.begin_apply %f, %g : !Co, !C -> !C, !Token
  sil.abort_apply %t : !Token
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func ossa @coroutine_wrong : !sil.function<thin (!Co, guaranteed !C) -> ()> {
^entry(%f: !Co, %g: !C):
  // expected-note @below {{it begins here}}
  %y, %t = sil.begin_apply %f, %g : !Co, !C -> !C, !Token
  // expected-note @below {{it is ended here}}
  sil.abort_apply %t : !Token
  // expected-error @below {{the coroutine is ended twice}}
  sil.end_apply %t : !Token
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @order : !sil.function<thin () -> ()> {
  %a = sil.alloc_stack -> !PI
  %b = sil.alloc_ref [stack] -> !C
  sil.dealloc_stack_ref %b : !C
  sil.dealloc_stack %a : !PI
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @order_wrong : !sil.function<thin () -> ()> {
  // expected-note @below {{it is allocated here}}
  %a = sil.alloc_stack -> !PI
  // expected-note @below {{this one is later, and must be freed first}}
  %b = sil.alloc_ref [stack] -> !C
  // expected-error @below {{the stack allocation is freed before a later allocation}}
  sil.dealloc_stack %a : !PI
  sil.dealloc_stack_ref %b : !C
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @closure : !sil.function<thin (!Lend, guaranteed !C) -> ()> {
^entry(%f: !Lend, %g: !C):
  %c = sil.partial_apply [callee_guaranteed] [on_stack] %f, %g : !Lend, !C -> !OnStack
  sil.dealloc_stack %c : !OnStack
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @closure_wrong : !sil.function<thin (!Lend, guaranteed !C) -> ()> {
^entry(%f: !Lend, %g: !C):
  // expected-error @below {{the stack allocation is not freed on every path}}
  %c = sil.partial_apply [callee_guaranteed] [on_stack] %f, %g : !Lend, !C -> !OnStack
  %u = sil.tuple -> !U
  // expected-note @below {{the function is left here}}
  sil.return %u : !U
}

sil.func @arms : !sil.function<thin (i1) -> ()> {
^entry(%c: i1):
  %a = sil.alloc_stack -> !PI
  sil.cond_br %c, ^left, ^right
^left:
  sil.dealloc_stack %a : !PI
  sil.br ^end
^right:
  sil.unreachable
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @arms_wrong : !sil.function<thin (i1) -> ()> {
^entry(%c: i1):
  // expected-error @below {{the stack allocation is not freed on every path}}
  // expected-note @below {{from here, by the path}}
  %a = sil.alloc_stack -> !PI
  sil.cond_br %c, ^left, ^right
^left:
  sil.dealloc_stack %a : !PI
  sil.br ^end
^right:
  // expected-note @below {{it is still allocated here, where the path joins one on which it is not}}
  sil.br ^end
^end:
  %u = sil.tuple -> !U
  sil.return %u : !U
}

sil.func @freed : !sil.function<thin () -> ()> {
  %a = sil.alloc_stack -> !PI
  sil.dealloc_stack %a : !PI
  %n = sil.load %a : !PI -> i64
  %u = sil.tuple -> !U
  sil.return %u : !U
}
}
