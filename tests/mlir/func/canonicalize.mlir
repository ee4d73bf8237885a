// RUN: --canonicalize
func.func private @callee(i32) -> i32

func.func @known_function(%x: i32, %unknown: (i32) -> i32) -> i32 {
  %known = constant @callee : (i32) -> i32
  %a = call_indirect %known(%x) {arg_attrs = [{t.hint}]} : (i32) -> i32
  %b = call_indirect %unknown(%a) : (i32) -> i32
  return %b : i32
}
