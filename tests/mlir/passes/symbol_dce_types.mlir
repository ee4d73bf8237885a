// RUN: --symbol-dce --allow-unregistered-dialect
#named = @by_alias

func.func private @in_signature()
func.func private @in_result()
func.func private @in_argument()
func.func private @in_type_attribute()
func.func private @in_unknown_type()
func.func private @"in unknown\0Aattribute"()
func.func private @by_alias()
func.func private @only_in_a_string()
func.func private @only_in_a_dead_signature()
func.func private @dead(tensor<1xi1, @only_in_a_dead_signature>)
module @outer attributes {sym_visibility = "private"} {
  func.func nested @inner()
  func.func nested @unused()
}

func.func @user(%unused: tuple<tensor<1xi1, @in_signature>>) {
  %0 = "t.make"() : () -> tensor<1xi1, [@in_result]>
  "t.scope"() ({
  ^entry(%x: tensor<1xi1, {key = @in_argument}>):
    "t.end"() : () -> ()
  }) {type = tensor<1xi1, @in_type_attribute>} : () -> ()
  %1 = "t.make"() : () -> !t.object<@in_unknown_type, "@only_in_a_string", #named>
  "t.use"() {key = #t.names<@"in unknown\0Aattribute", @outer::@inner>} : () -> ()
  return
}
