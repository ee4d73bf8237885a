// RUN: --split-input-file --verify-diagnostics
func.func @f(%i: index, %n: i32) {
  index.casts %i : index to i32
  // expected-error @below {{must have 'index' on just one side}}
  index.casts %i : index to index
  // expected-error @below {{must have 'index' on just one side}}
  index.castu %n : i32 to i64
  // expected-error @below {{index}}
  "index.add"(%i, %n) : (index, i32) -> index
  "index.constant"() <{value = 1 : index}> : () -> index
  // expected-error @below {{an integer of type index}}
  "index.constant"() <{value = 1 : i64}> : () -> index
  return
}
