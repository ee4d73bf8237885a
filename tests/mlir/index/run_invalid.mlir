// RUN: --split-input-file --verify-diagnostics --run=main
func.func @main() {
  %zero = index.constant 0
  // expected-error @below {{divides by zero}}
  index.remu %zero, %zero
  return
}

// -----

func.func @main() {
  %least = index.constant -9223372036854775808
  %minus_one = index.constant -1
  // expected-error @below {{divides the least integer by -1}}
  index.floordivs %least, %minus_one
  return
}
