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

// -----
"builtin.module"() ({
  "arc.global"() <{sym_name = "cache", words = 2 : i32}> : () -> ()
  "arc.global"() <{sym_name = "hidden", sym_visibility = "private", words = 0 : i32}> : () -> ()
  "func.func"() <{function_type = (!arc.ref) -> (), sym_name = "destroy", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (!arc.ref, !t.pointer, i64) -> (), sym_name = "counting"}> ({
  ^bb0(%arg1: !arc.ref, %arg2: !t.pointer, %arg3: i64):
    "arc.retain"(%arg1) <{count = 1 : i32, family = 0 : i32}> : (!arc.ref) -> ()
    %10 = "arc.retain"(%arg1) <{count = 3 : i32, family = 0 : i32}> : (!arc.ref) -> !arc.ref
    "arc.retain"(%arg2) <{count = 1 : i32, family = 1 : i32}> : (!t.pointer) -> ()
    %11 = "arc.retain"(%arg2) <{count = 2 : i32, family = 2 : i32, nonatomic}> : (!t.pointer) -> !t.pointer
    "arc.retain"(%arg1) <{count = 1 : i32, family = 0 : i32, nonatomic}> : (!arc.ref) -> ()
    "arc.release"(%arg1) <{count = 1 : i32, family = 0 : i32}> : (!arc.ref) -> ()
    "arc.release"(%arg2) <{count = 2 : i32, family = 3 : i32, lowering = {callee = @other}, nonatomic}> : (!t.pointer) -> ()
    %12:3 = "arc.retain_and_return_three"(%arg1, %arg3, %arg2, %arg1) : (!arc.ref, i64, !t.pointer, !arc.ref) -> (i64, !t.pointer, !arc.ref)
    %13 = "arc.is_unique"(%arg1) <{family = 0 : i32}> : (!arc.ref) -> i1
    %14 = "arc.is_unique"(%arg2) <{family = 2 : i32, non_null}> : (!t.pointer) -> i1
    %15 = "arc.is_unique"(%arg1) <{family = 0 : i32, non_null}> : (!arc.ref) -> i1
    "arc.fix_lifetime"(%arg1) : (!arc.ref) -> ()
    %16 = "arc.alloc_object"(%arg2, %arg3, %arg3) : (!t.pointer, i64, i64) -> !t.pointer
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f64) -> (), sym_name = "memory"}> ({
  ^bb0(%arg0: f64):
    %0 = "arc.alloc"() <{words = 0 : i32}> : () -> !arc.ref
    %1 = "arc.alloc"() <{destructor = @destroy, words = 2 : i32}> : () -> !arc.ref
    %2 = "arc.slot"() <{words = 3 : i32}> : () -> !arc.address
    %3 = "arc.address_of"() <{global = @cache}> : () -> !arc.address
    %4 = "arc.field"(%1) <{index = 1 : i32}> : (!arc.ref) -> !arc.address
    %5 = "arc.field"(%2) <{index = 0 : i32}> : (!arc.address) -> !arc.address
    "arc.store"(%arg0, %4) : (f64, !arc.address) -> ()
    %6 = "arc.load"(%3) : (!arc.address) -> !arc.ref
    %7 = "arc.load"(%5) : (!arc.address) -> ((i64) -> ())
    %8 = "arc.null"() : () -> !arc.ref
    %9 = "arc.same"(%6, %8) : (!arc.ref, !arc.ref) -> i1
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

