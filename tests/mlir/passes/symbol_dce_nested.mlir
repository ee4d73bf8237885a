// RUN: --pass-pipeline=builtin.module(builtin.module(symbol-dce)) --allow-unregistered-dialect

// The pass cannot see who refers to a nested symbol from outside its module.
"t.user"() {callee = @inner::@seen_from_outside} : () -> ()
module @inner {
  func.func nested @seen_from_outside()
  func.func private @dead()
}
func.func private @outside_the_pass()
