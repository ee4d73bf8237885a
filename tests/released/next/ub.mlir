module {
  func.func @f() {
    %0 = ub.poison : i32
    %1 = ub.poison {t.note} : vector<4xf32>
    ub.unreachable
  }
}

// -----
"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "f"}> ({
    %0 = "ub.poison"() <{value = #ub.poison}> : () -> i32
    %1 = "ub.poison"() <{value = #ub.poison}> {t.note} : () -> vector<4xf32>
    "ub.unreachable"() : () -> ()
  }) : () -> ()
}) : () -> ()
