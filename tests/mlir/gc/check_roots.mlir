// RUN: --gc-check-roots --split-input-file --verify-diagnostics

func.func @rooted_on_one_path(%c: i1, %size: i64) -> i64 {
  %frame = gc.frame 1
  gc.frame_push %frame
  // expected-note @below {{the pointer is defined here}}
  %object = gc.alloc %size : i64
  // expected-note @below {{goes to its successor #1}}
  cf.cond_br %c, ^root, ^join
^root:
  gc.root %object, %frame[0] : !gc.ptr<tracked>
  cf.br ^join
^join:
  // expected-note @below {{the collector may run here}}
  gc.safepoint
  // expected-note @below {{goes to its successor #0}}
  cf.br ^use
^use:
  // expected-error @below {{whose object may have been freed}}
  %number = gc.load %object : !gc.ptr<tracked> -> i64
  gc.frame_pop %frame
  return %number : i64
}

// -----

func.func @not_popped() {
  %frame = gc.frame 1
  gc.frame_push %frame
  // expected-error @below {{leaves the function while its frame is on the list}}
  return
}

// -----

// expected-note @below {{it does not on the path from here}}
func.func @wrong_slot(%a: !gc.ptr<tracked>, %b: !gc.ptr<tracked>) attributes {gc.roots = "moving"} {
  %frame = gc.frame 1
  gc.frame_push %frame
  gc.root %a, %frame[0] : !gc.ptr<tracked>
  gc.safepoint
  %same = gc.reload %frame[0] for %a : !gc.ptr<tracked> -> !gc.ptr<tracked>
  // expected-error @below {{reads a slot that may not hold the object which it is for}}
  %other = gc.reload %frame[0] for %b : !gc.ptr<tracked> -> !gc.ptr<tracked>
  gc.frame_pop %frame
  return
}
