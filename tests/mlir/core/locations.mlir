// Each kind of location. Those of block arguments are defined first, and those of ops last.
// RUN: --allow-unregistered-dialect --mlir-print-debuginfo
#loc2 = loc("a.c":1:2)
#loc6 = loc("b.c":7:7)
#loc8 = loc("name"(#loc2))
module {
  "t.a"() ({
  ^bb0(%arg0: i1 loc("name"(#loc2))):
    "t.range"() : () -> () loc(#loc3)
    "t.line"() : () -> () loc(#loc4)
    "t.call"() : () -> () loc(#loc9)
    "t.fused"() {at = #loc6} : () -> () loc(#loc10)
  }) : () -> () loc(#loc1)
} loc(#loc)
#loc = loc("a.c":0:0)
#loc1 = loc(unknown)
#loc3 = loc("a.c":3:4 to 5:6)
#loc4 = loc("a.c":3:4 to :9)
#loc5 = loc("callee")
#loc7 = loc("other")
#loc9 = loc(callsite(#loc5 at #loc2))
#loc10 = loc(fused<"why">[#loc6, #loc7])
