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

// -----
"builtin.module"() ({
  "func.func"() <{arg_attrs = [{t.in}, {}], function_type = (i32, f32) -> i1, res_attrs = [{t.out}], sym_name = "declared", sym_visibility = "private"}> ({
  }) {t.flag} : () -> ()
  "func.func"() <{function_type = () -> (() -> ()), sym_name = "odd name", sym_visibility = "nested"}> ({
  }) : () -> ()
  "func.func"() <{arg_attrs = [{t.hint = 1 : i64}, {}], function_type = (i32, f32) -> (i1, i1), no_inline, sym_name = "calls"}> ({
  ^bb0(%arg0: i32, %arg1: f32):
    %0 = "func.call"(%arg0, %arg1) <{callee = @declared, no_inline}> : (i32, f32) -> i1
    %1 = "func.constant"() <{value = @declared}> : () -> ((i32, f32) -> i1)
    %2 = "func.constant"() <{value = @declared}> {t.second} : () -> ((i32, f32) -> i1)
    %3 = "func.call_indirect"(%1, %arg0, %arg1) : ((i32, f32) -> i1, i32, f32) -> i1
    "t.regions"() ({
      "func.call"() <{callee = @nothing}> : () -> ()
    }, {
    }) : () -> ()
    "func.return"(%0, %3) : (i1, i1) -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "nothing"}> ({
    "func.return"() {t.last} : () -> ()
  }) : () -> ()
}) : () -> ()

