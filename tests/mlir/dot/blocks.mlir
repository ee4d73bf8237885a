// RUN: --allow-unregistered-dialect --emit=dot
func.func private @not_drawn()

func.func @collatz(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  cf.br ^loop(%start, %c0 : i32, i32)
^loop(%n: i32, %steps: i32):
  %done = arith.cmpi eq, %n, %c1 : i32
  cf.cond_br %done, ^end, ^step
^step:
  %next = arith.addi %steps, %c1 : i32
  %bit = arith.andi %n, %c1 : i32
  cf.switch %bit : i32, [default: ^odd, 0: ^even]
^even:
  %half = arith.shrui %n, %c1 : i32
  cf.br ^loop(%half, %next : i32, i32)
^odd:
  %more = scf.execute_region -> i32 {
    %0 = "t.triple_and_add"(%n) : (i32) -> i32
    scf.yield %0 : i32
  }
  cf.br ^loop(%more, %next : i32, i32)
^end:
  return %steps : i32
}

module @inner {
  func.func @"a \"name\" & \\N"() {
    "t.branch"()[^next, ^next] {text = "<b>&lt;{|}\\l\"\n"} : () -> ()
  ^unreachable:
    cf.br ^next
  ^next:
    return
  }
}
