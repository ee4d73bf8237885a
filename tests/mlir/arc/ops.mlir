// RUN: --allow-unregistered-dialect
module {
  arc.global @cache 2
  arc.global @hidden 0 {sym_visibility = "private"}
  func.func private @destroy(!arc.ref)
  func.func @counting(%arg0: !arc.ref, %arg1: !t.pointer, %arg2: i64) {
    arc.retain %arg0 : !arc.ref
    %0 = arc.retain %arg0 by 3 : !arc.ref -> !arc.ref
    arc.retain objc %arg1 : !t.pointer
    %1 = arc.retain bridge nonatomic %arg1 by 2 : !t.pointer -> !t.pointer
    arc.retain nonatomic %arg0 : !arc.ref
    arc.release %arg0 : !arc.ref
    arc.release unknown nonatomic %arg1 by 2 {lowering = {callee = @other}} : !t.pointer
    %2:3 = arc.retain_and_return_three %arg0, %arg2, %arg1, %arg0 : !arc.ref, i64, !t.pointer, !arc.ref
    %3 = arc.is_unique %arg0 : !arc.ref
    %4 = arc.is_unique bridge non_null %arg1 : !t.pointer
    %5 = arc.is_unique non_null %arg0 : !arc.ref
    arc.fix_lifetime %arg0 : !arc.ref
    %6 = arc.alloc_object %arg1, %arg2, %arg2 : !t.pointer, i64
    return
  }
  func.func @memory(%arg0: f64) {
    %0 = arc.alloc 0
    %1 = arc.alloc 2 destructor @destroy
    %2 = arc.slot 3
    %3 = arc.address_of @cache
    %4 = arc.field %1[1] : !arc.ref
    %5 = arc.field %2[0] : !arc.address
    arc.store %arg0, %4 : f64
    %6 = arc.load %3 : !arc.ref
    %7 = arc.load %5 : (i64) -> ()
    %8 = arc.null
    %9 = arc.same %6, %8
    return
  }
}
