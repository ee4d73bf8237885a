func.func @main() -> i64 {
  %two = modint.constant 2 : !modint.int<101>
  %power = modint.pow %two to 10 : !modint.int<101>
  %result = modint.lift %power : !modint.int<101>
  return %result : i64
}
