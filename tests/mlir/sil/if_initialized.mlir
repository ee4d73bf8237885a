// RUN: --split-input-file --verify-diagnostics
!C = !sil.named<C>
!PC = !sil.address<!C>
module attributes {sil.current_rules} {
sil.declare class C

sil.func ossa @maybe_moved : !sil.function<thin (owned !C, i1) -> (i1)> {
^entry(%o: !C, %c: i1):
  %s = sil.alloc_stack -> !PC
  sil.destroy_addr [if_initialized] %s : !PC
  sil.store [init] %o, %s : !C, !PC
  sil.cond_br %c, ^move, ^keep
^move:
  sil.destroy_addr %s : !PC
  sil.br ^end
^keep:
  sil.br ^end
^end:
  sil.destroy_addr [if_initialized] %s : !PC
  sil.dealloc_stack %s : !PC
  sil.return %c : i1
}

sil.func ossa @used_afterwards : !sil.function<thin (owned !C) -> (owned !C)> {
^entry(%o: !C):
  %s = sil.alloc_stack -> !PC // expected-note {{it is defined here}}
  sil.store [init] %o, %s : !C, !PC
  sil.destroy_addr [if_initialized] %s : !PC // expected-note {{it is consumed here}}
  %l = sil.load [take] %s : !PC -> !C // expected-error {{the memory is used after its value was consumed}}
  sil.dealloc_stack %s : !PC
  sil.return %l : !C
}

sil.func ossa @no_slot : !sil.function<thin (in !C) -> ()> {
^entry(%p: !PC):
  sil.destroy_addr [if_initialized] %p : !PC // expected-error {{needs its operand to be the result of an `alloc_stack`}}
  sil.unreachable
}

sil.func @no_ownership : !sil.function<thin () -> ()> {
  %s = sil.alloc_stack -> !PC
  sil.destroy_addr [if_initialized] %s : !PC // expected-error {{only in a function with ownership}}
  sil.unreachable
}
}
