// RUN: --arc-expand=return-three
func.func private @unknown()

func.func @one_way(%x: !arc.ref, %c: i1) -> !arc.ref {
  cf.cond_br %c, ^take, ^end
^take:
  arc.retain %x : !arc.ref
  arc.retain %x by 2 : !arc.ref
  cf.br ^end
^end:
  scf.if %c {
    arc.retain %x : !arc.ref
    arc.fix_lifetime %x : !arc.ref
  }
  return %x : !arc.ref
}

func.func @three(%x: !arc.ref, %p: !arc.address) -> (i64, i64, !arc.ref) {
  arc.retain %x : !arc.ref
  %n = arc.load %p : i64
  return %n, %n, %x : i64, i64, !arc.ref
}

func.func @call_after_the_retain(%x: !arc.ref, %n: i64) -> (i64, i64, !arc.ref) {
  arc.retain %x : !arc.ref
  func.call @unknown() : () -> ()
  return %n, %n, %x : i64, i64, !arc.ref
}

func.func @not_three_words(%x: !arc.ref, %n: f64) -> (f64, f64, !arc.ref) {
  arc.retain %x : !arc.ref
  return %n, %n, %x : f64, f64, !arc.ref
}
