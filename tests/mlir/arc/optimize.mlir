// RUN: --arc-optimize
func.func private @unknown()

func.func @canonical(%x: !arc.ref, %n: i64) -> (!arc.ref, i64) {
  %null = arc.null
  arc.retain %null : !arc.ref
  arc.release %null by 2 : !arc.ref
  %same = arc.retain %x : !arc.ref -> !arc.ref
  func.call @unknown() : () -> ()
  %all:3 = arc.retain_and_return_three %same, %n, %same, %n : !arc.ref, i64, !arc.ref, i64
  return %all#1, %all#2 : !arc.ref, i64
}

// Each release stands only in the way of the other pair.
func.func @overlapping(%x: !arc.ref, %y: !arc.ref, %p: !arc.address) {
  arc.retain %x : !arc.ref
  arc.retain %y : !arc.ref
  arc.store %x, %p : !arc.ref
  arc.release %x : !arc.ref
  arc.fix_lifetime %y : !arc.ref
  arc.release %y : !arc.ref
  return
}

func.func @counts(%x: !arc.ref, %y: !arc.ref) {
  arc.retain %x by 1000 : !arc.ref
  arc.release %x by 998 : !arc.ref
  func.call @unknown() : () -> ()
  arc.release %x : !arc.ref
  arc.release %y : !arc.ref
  arc.release %x : !arc.ref
  arc.retain %y : !arc.ref
  return
}

func.func @list_walk(%first: !arc.ref) {
  %null = arc.null
  arc.retain %first : !arc.ref
  cf.br ^loop(%first : !arc.ref)
^loop(%at: !arc.ref):
  %done = arc.same %at, %null
  cf.cond_br %done, ^end, ^step
^step:
  %address = arc.field %at[0] : !arc.ref
  %next = arc.load %address : !arc.ref
  arc.retain %next : !arc.ref
  arc.release %at : !arc.ref
  cf.br ^loop(%next : !arc.ref)
^end:
  return
}

func.func @covered(%x: !arc.ref, %again: i1) {
  arc.retain %x : !arc.ref
  cf.br ^loop
^loop:
  arc.retain %x : !arc.ref
  func.call @unknown() : () -> ()
  arc.release %x : !arc.ref
  cf.cond_br %again, ^loop, ^end
^end:
  arc.release %x : !arc.ref
  return
}

// The outer pair takes over the reference of the inner one.
func.func @covered_in_one_arm(%x: !arc.ref, %c: i1) {
  arc.retain %x : !arc.ref
  cf.cond_br %c, ^arm, ^end
^arm:
  arc.retain %x : !arc.ref
  func.call @unknown() : () -> ()
  arc.release %x : !arc.ref
  cf.br ^end
^end:
  arc.release %x : !arc.ref
  return
}

func.func @same_in_both_arms(%x: !arc.ref, %y: !arc.ref, %z: !arc.ref, %c: i1) {
  cf.cond_br %c, ^first, ^second
^first:
  arc.retain %x : !arc.ref
  func.call @unknown() : () -> ()
  arc.release %y : !arc.ref
  cf.br ^end(%y : !arc.ref)
^second:
  arc.retain %x : !arc.ref
  arc.release %z : !arc.ref
  cf.br ^end(%z : !arc.ref)
^end(%either: !arc.ref):
  return
}

func.func @pair_leaves_a_loop(%x: !arc.ref, %again: i1) {
  cf.br ^loop
^loop:
  arc.retain %x : !arc.ref
  func.call @unknown() : () -> ()
  arc.release %x : !arc.ref
  cf.cond_br %again, ^loop, ^end
^end:
  return
}

// The retain shows that the release was not the last.
func.func @release_then_retain(%x: !arc.ref) {
  arc.release %x : !arc.ref
  arc.fix_lifetime %x : !arc.ref
  arc.retain %x : !arc.ref
  return
}

func.func @recursive(%x: !arc.ref, %deeper: i1) {
  arc.retain %x : !arc.ref
  scf.if %deeper {
    func.call @recursive(%x, %deeper) : (!arc.ref, i1) -> ()
  }
  arc.release %x : !arc.ref
  return
}

func.func @retain_sinks(%x: !arc.ref, %c: i1) {
  arc.retain %x : !arc.ref
  cf.cond_br %c, ^quick, ^slow
^quick:
  arc.release %x : !arc.ref
  return
^slow:
  func.call @unknown() : () -> ()
  arc.release %x : !arc.ref
  return
}

func.func @release_rises(%x: !arc.ref, %c: i1) {
  cf.cond_br %c, ^take, ^have
^take:
  arc.retain %x : !arc.ref
  cf.br ^end
^have:
  cf.br ^end
^end:
  arc.release %x : !arc.ref
  return
}

func.func @old_value_is_null(%x: !arc.ref) -> !arc.ref {
  %null = arc.null
  %object = arc.alloc 2
  %first = arc.field %object[0] : !arc.ref
  %second = arc.field %object[1] : !arc.ref
  arc.store %null, %first : !arc.ref
  arc.store %x, %second : !arc.ref
  %old = arc.load %first : !arc.ref
  arc.release %old : !arc.ref
  return %object : !arc.ref
}

func.func @dead_objects(%n: i64) {
  %unused = arc.alloc 1 destructor @scrub
  arc.release %unused : !arc.ref
  %inner = arc.alloc 0
  %outer = arc.alloc 1
  %word = arc.field %outer[0] : !arc.ref
  arc.store %inner, %word : !arc.ref
  func.call @unknown() : () -> ()
  arc.release %outer : !arc.ref
  arc.release %inner : !arc.ref
  // This one stays for what its destructor does, but its store goes.
  %loud = arc.alloc 1 destructor @announce
  %number = arc.field %loud[0] : !arc.ref
  arc.store %n, %number : i64
  arc.release %loud : !arc.ref
  return
}

func.func private @scrub(%self: !arc.ref) {
  %word = arc.field %self[0] : !arc.ref
  call @wipe(%word) : (!arc.address) -> ()
  return
}

func.func private @wipe(%word: !arc.address) {
  %zero = arith.constant 0 : i64
  arc.store %zero, %word : i64
  return
}

func.func private @announce(%self: !arc.ref) {
  func.call @unknown() : () -> ()
  return
}
