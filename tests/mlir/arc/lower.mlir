// RUN: --convert-arc-to-llvm --convert-to-llvm --emit=llvm
func.func private @rt_print(i64)
arc.global @deaths 1 {sym_visibility = "private"}

func.func private @destroy(%self: !arc.ref) {
  %id_address = arc.field %self[0] : !arc.ref
  %id = arc.load %id_address : i64
  call @rt_print(%id) : (i64) -> ()
  %deaths = arc.address_of @deaths
  arc.store %id, %deaths : i64
  return
}

func.func private @drop(%object: !arc.ref) {
  arc.release %object by 2 : !arc.ref
  return
}

func.func private @choose(%first: i1, %object: !arc.ref) -> (!arc.ref, i64, !arc.ref) {
  %null = arc.null
  %chosen = arith.select %first, %object, %null : !arc.ref
  %seven = arith.constant 7 : i64
  %all:3 = arc.retain_and_return_three %chosen, %chosen, %seven, %null : !arc.ref, !arc.ref, i64, !arc.ref
  return %all#0, %all#1, %all#2 : !arc.ref, i64, !arc.ref
}

func.func @main() -> i32 {
  %object = arc.alloc 1 destructor @destroy
  %unique = arc.is_unique non_null %object : !arc.ref
  %found:3 = call @choose(%unique, %object) : (i1, !arc.ref) -> (!arc.ref, i64, !arc.ref)
  cf.br ^next(%found#0 : !arc.ref)
^next(%same: !arc.ref):
  %id_address = arc.field %same[0] : !arc.ref
  arc.store %found#1, %id_address : i64
  %slot = arc.slot 2
  %second = arc.field %slot[1] : !arc.address
  %size = arith.constant 3 : index
  arc.store %size, %slot : index
  %drop = constant @drop : (!arc.ref) -> ()
  arc.store %drop, %second : (!arc.ref) -> ()
  %action = arc.load %second : (!arc.ref) -> ()
  %is_null = arc.same %same, %found#2
  arc.fix_lifetime %object : !arc.ref
  call_indirect %action(%same) : (!arc.ref) -> ()
  %status = arith.extui %is_null : i1 to i32
  return %status : i32
}
