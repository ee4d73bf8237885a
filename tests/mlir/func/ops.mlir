// Each op of the func dialect, with each optional part.
// RUN: --allow-unregistered-dialect
module {
  func.func private @declared(i32 {t.in}, f32) -> (i1 {t.out}) attributes {t.flag}
  func.func nested @"odd name"() -> (() -> ())
  func.func @calls(%arg0: i32 {t.hint = 1 : i64}, %arg1: f32) -> (i1, i1) attributes {no_inline} {
    %0 = call @declared(%arg0, %arg1) {no_inline} : (i32, f32) -> i1
    %f = constant @declared : (i32, f32) -> i1
    %f_0 = constant {t.second} @declared : (i32, f32) -> i1
    %1 = call_indirect %f(%arg0, %arg1) : (i32, f32) -> i1
    "t.regions"() ({
      func.call @nothing() : () -> ()
    }, {
    }) : () -> ()
    return %0, %1 : i1, i1
  }
  func.func @nothing() {
    return {t.last}
  }
}

