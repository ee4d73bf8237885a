// x^6 + 3 * 4, modulo 11
func.func @poly(%n: i64) -> i64 {
  %x = modint.reduce %n : !modint.int<11>
  %square = modint.pow %x to 2 : !modint.int<11>
  %sixth = modint.pow %square to 3 : !modint.int<11>
  %three = modint.constant 3 : !modint.int<11>
  %four = modint.constant 4 : !modint.int<11>
  %twelve = modint.mul %three, %four : !modint.int<11>
  %sum = modint.add %twelve, %sixth : !modint.int<11>
  %result = modint.lift %sum : !modint.int<11>
  return %result : i64
}
