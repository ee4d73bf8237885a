// RUN: --arc-optimize --split-input-file --allow-unregistered-dialect
// Nothing here may change.

// The second object may be the first, or may own it: its destructor would then end the first too early.
module {
  func.func @other_release(%arg0: !arc.ref, %arg1: !arc.ref) {
    arc.retain %arg0 : !arc.ref
    arc.release %arg1 : !arc.ref
    arc.release %arg0 : !arc.ref
    return
  }
}

// -----

// Families do not pair.
module {
  func.func @families(%arg0: !arc.ref) {
    arc.retain %arg0 : !arc.ref
    arc.release unknown %arg0 : !arc.ref
    return
  }
}

// -----

// Code that cannot be seen, and an op that says nothing of itself, may release.
module {
  func.func private @unknown()
  func.func @unseen(%arg0: !arc.ref, %arg1: i1) {
    arc.retain %arg0 : !arc.ref
    scf.if %arg1 {
      func.call @unknown() : () -> ()
    }
    arc.release %arg0 : !arc.ref
    "t.op"() : () -> ()
    arc.retain %arg0 : !arc.ref
    "t.op"() : () -> ()
    arc.release %arg0 : !arc.ref
    return
  }
}

// -----

// A check in a callee sees the pair.
module {
  func.func @check(%arg0: !arc.ref) -> i1 {
    %0 = arc.is_unique %arg0 : !arc.ref
    return %0 : i1
  }
  func.func @checked() {
    %0 = arc.alloc 0
    arc.retain %0 : !arc.ref
    %1 = call @check(%0) : (!arc.ref) -> i1
    arc.release %0 by 2 : !arc.ref
    return
  }
}

// -----

// So does one in a destructor, which any release may run.
module {
  func.func @destroy(%arg0: !arc.ref) {
    %0 = arc.field %arg0[0] : !arc.ref
    %1 = arc.load %0 : !arc.ref
    %2 = arc.is_unique %1 : !arc.ref
    return
  }
  func.func @checked(%arg0: !arc.ref, %arg1: !arc.ref) -> !arc.ref {
    %0 = arc.alloc 1 destructor @destroy
    arc.release %arg0 : !arc.ref
    arc.release %arg1 : !arc.ref
    arc.release %arg0 : !arc.ref
    return %0 : !arc.ref
  }
}

// -----

// The outer reference went into memory, or to a callee, which may give it up.
module {
  func.func private @unknown()
  func.func private @take(!arc.ref)
  func.func @stored(%arg0: !arc.ref, %arg1: !arc.address) {
    arc.retain %arg0 by 2 : !arc.ref
    arc.store %arg0, %arg1 : !arc.ref
    call @unknown() : () -> ()
    arc.release %arg0 : !arc.ref
    call @unknown() : () -> ()
    arc.fix_lifetime %arg0 : !arc.ref
    call @take(%arg0) : (!arc.ref) -> ()
    return
  }
  func.func @passed() {
    %0 = arc.alloc 0
    arc.retain %0 : !arc.ref
    call @take(%0) : (!arc.ref) -> ()
    arc.release %0 : !arc.ref
    return
  }
}

// -----

// It may also go under another name.
module {
  func.func @renamed(%arg0: !arc.ref, %arg1: !arc.ref) {
    arc.retain %arg0 by 2 : !arc.ref
    arc.release %arg1 by 2 : !arc.ref
    arc.fix_lifetime %arg0 : !arc.ref
    arc.release %arg0 : !arc.ref
    return
  }
}

// -----

// The second release may be of a reference that the call hands back.
module {
  func.func private @revive(!arc.ref)
  func.func @handed_back(%arg0: !arc.ref) {
    arc.retain %arg0 : !arc.ref
    call @revive(%arg0) : (!arc.ref) -> ()
    arc.release %arg0 by 2 : !arc.ref
    return
  }
}

// -----

// A loop may run any number of times.
module {
  func.func @uneven(%arg0: !arc.ref, %arg1: i1) {
    arc.retain %arg0 : !arc.ref
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    arc.release %arg0 : !arc.ref
    cf.cond_br %arg1, ^bb1, ^bb2
  ^bb2:  // pred: ^bb1
    return
  }
}

// -----

// A word may be written through another address, or by a destructor.
module {
  func.func @overwritten(%arg0: !arc.address, %arg1: !arc.address, %arg2: !arc.ref) {
    %0 = arc.null
    arc.store %0, %arg0 : !arc.ref
    arc.store %arg2, %arg1 : !arc.ref
    %1 = arc.load %arg0 : !arc.ref
    arc.store %0, %arg0 : !arc.ref
    arc.release %1 : !arc.ref
    %2 = arc.load %arg0 : !arc.ref
    arc.release %2 : !arc.ref
    return
  }
}

// -----

// These objects are merged with another, marked, read by their destructor, or have one that does not return.
module {
  func.func @reads(%arg0: !arc.ref) {
    %0 = arc.field %arg0[0] : !arc.ref
    %1 = arc.load %0 : !arc.ref
    arc.release %1 : !arc.ref
    return
  }
  func.func @spins(%arg0: !arc.ref) {
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    cf.br ^bb1
  }
  func.func @live_objects(%arg0: !arc.ref, %arg1: i1) {
    %0 = arc.alloc 1
    %1 = arith.select %arg1, %0, %arg0 : !arc.ref
    %2 = arc.field %1[0] : !arc.ref
    arc.store %arg1, %2 : i1
    arc.release %0 : !arc.ref
    %3 = arc.alloc 0
    arc.fix_lifetime %3 : !arc.ref
    arc.release %3 : !arc.ref
    %4 = arc.alloc 1 destructor @reads
    %5 = arc.field %4[0] : !arc.ref
    arc.store %arg0, %5 : !arc.ref
    arc.release %4 : !arc.ref
    %6 = arc.alloc 0 destructor @spins
    arc.release %6 : !arc.ref
    return
  }
}

// -----

// Objective-C has no counted form.
module {
  func.func @objc(%arg0: !arc.ref) {
    arc.retain objc %arg0 : !arc.ref
    arc.retain objc %arg0 : !arc.ref
    return
  }
}

// -----

// A release anywhere in a cycle of calls counts for all of it.
module {
  func.func @first(%arg0: !arc.ref) {
    call @second(%arg0) : (!arc.ref) -> ()
    return
  }
  func.func @second(%arg0: !arc.ref) {
    call @third(%arg0) : (!arc.ref) -> ()
    return
  }
  func.func @third(%arg0: !arc.ref) {
    call @first(%arg0) : (!arc.ref) -> ()
    arc.release %arg0 : !arc.ref
    return
  }
  func.func @caller(%arg0: !arc.ref, %arg1: !arc.ref) {
    arc.retain %arg0 : !arc.ref
    call @first(%arg1) : (!arc.ref) -> ()
    arc.release %arg0 : !arc.ref
    return
  }
}

// -----

// A callee may give up more references than it was given, and another get them back. The count must stay this high.
module {
  func.func private @give_up_two(%arg0: !arc.ref) {
    arc.release %arg0 by 2 : !arc.ref
    return
  }
  func.func private @take_two(%arg0: !arc.ref) {
    arc.retain %arg0 by 2 : !arc.ref
    return
  }
  func.func @dip() {
    %0 = arc.alloc 1
    arc.retain %0 by 2 : !arc.ref
    call @give_up_two(%0) : (!arc.ref) -> ()
    call @take_two(%0) : (!arc.ref) -> ()
    arc.release %0 by 3 : !arc.ref
    return
  }
}

// -----

// A pair is neither folded into the outer one nor moved out of its loop if a check would see the higher count.
module {
  func.func private @unknown()
  func.func @checked_in_loop(%arg0: !arc.ref) {
    arc.retain %arg0 : !arc.ref
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    %0 = arc.is_unique %arg0 : !arc.ref
    arc.retain %arg0 : !arc.ref
    call @unknown() : () -> ()
    arc.release %arg0 : !arc.ref
    cf.cond_br %0, ^bb1, ^bb2
  ^bb2:  // pred: ^bb1
    arc.release %arg0 : !arc.ref
    return
  }
}

// -----

// In the last turn the release may run a destructor, which must not see the store.
module {
  func.func private @unknown()
  func.func @store_after_release(%arg0: !arc.ref, %arg1: i1, %arg2: !arc.address) {
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    arc.retain %arg0 : !arc.ref
    call @unknown() : () -> ()
    arc.release %arg0 : !arc.ref
    arc.store %arg1, %arg2 : i1
    cf.cond_br %arg1, ^bb1, ^bb2
  ^bb2:  // pred: ^bb1
    return
  }
}

// -----

// The first release may be the last, if the program then stops. Its destructor must run before that.
module {
  func.func @may_stop(%arg0: !arc.ref, %arg1: i1) {
    arc.release %arg0 : !arc.ref
    cf.assert %arg1, "the object died"
    arc.retain %arg0 : !arc.ref
    return
  }
}

// -----

// The first call may give up the outer reference and never return, so the count must not be higher during it.
module {
  func.func private @unknown()
  func.func @call_in_a_gap(%arg0: !arc.ref) {
    arc.retain %arg0 : !arc.ref
    call @unknown() : () -> ()
    arc.retain %arg0 : !arc.ref
    call @unknown() : () -> ()
    arc.release %arg0 by 2 : !arc.ref
    return
  }
}
