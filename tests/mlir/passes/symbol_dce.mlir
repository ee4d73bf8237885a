// RUN: --symbol-dce --allow-unregistered-dialect

module attributes {t.entry = @named_by_module} {
  func.func @public() {
    call @called() : () -> ()
    "t.unknown"() {deep = [{callee = @in_attribute}], far = @outer::@reached} : () -> ()
    "t.region"() ({
      "t.unknown"() <{callee = @in_unknown_region}> : () -> ()
    }) : () -> ()
    return
  }
  func.func private @called()
  func.func private @in_attribute()
  func.func private @in_unknown_region()
  func.func private @named_by_module()
  "t.global"() {sym_name = "unknown_symbol", sym_visibility = "private"} : () -> ()

  func.func private @dead_declaration()
  func.func nested @dead_nested()
  func.func private @dead_ping() {
    call @dead_pong() : () -> ()
    return
  }
  func.func private @dead_pong() {
    call @dead_ping() : () -> ()
    return
  }

  module @outer attributes {sym_visibility = "private"} {
    func.func nested @reached()
    func.func private @called()
  }
  module @dead_module attributes {sym_visibility = "private"} {
    func.func @inside() {
      return
    }
  }
}
