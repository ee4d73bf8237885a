// RUN: --split-input-file --verify-diagnostics
// What only IR can get wrong. The rules of PTX itself are tested in `tests/ptx_dialect`.

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{names 1 source, but has fewer operands}}
    %0 = "ptx.mov"() <{modifiers = #ptx.modifiers<b32>, arguments = #ptx.arguments<*, ?>}> : () -> i32
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{names 1 destination}}
    "ptx.mov"(%x) <{modifiers = #ptx.modifiers<b32>, arguments = #ptx.arguments<*, ?>}> : (i32) -> ()
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{needs a predicate as its guard}}
    %0 = "ptx.mov"(%x, %x) <{modifiers = #ptx.modifiers<b32>, arguments = #ptx.arguments<*, 1>, guard = true}> : (i32, i32) -> i32
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{must keep an old value for each result}}
    %0 = "ptx.mov"(%p, %p) <{modifiers = #ptx.modifiers<b32>, arguments = #ptx.arguments<*, 1>, guard = true}> : (i1, i1) -> i32
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    %a:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    // expected-error @below {{no register and no variable}}
    %0 = ptx.mov<b32>(%a#1) : (!ptx.carry) -> i32
    // expected-error @below {{must keep the old values}}
    %1 = ptx.mov<b32>(1) if %p : () -> i32
    // expected-error @below {{cannot keep the old values}}
    %2 = ptx.mov<b32>(1) else(%x) : () -> i32
    // expected-error @below {{must read a carry}}
    %3 = ptx.addc<u32>(%x, 1) : (i32) -> i32
    // expected-error @below {{must give a carry}}
    %4 = ptx.add<cc.u32>(%x, 1) : (i32) -> i32
    // expected-error @below {{a destination, but needs a source}}
    %5:2 = ptx.mov<b32>(*, *) : () -> (i32, i32)
    // expected-error @below {{refers to @nothing}}
    %6 = ptx.mov<b64>(@nothing) : () -> i64
    // expected-error @below {{a `.u32`, as 'i64'}}
    %7 = ptx.special laneid : i64
    // expected-error @below {{needs an array of strings}}
    %8 = ptx.undef {ptx.names = 1} : i32
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    %a:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    // expected-note @below {{this one replaces it}}
    %b:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    // expected-error @below {{the flag no longer holds}}
    %c = ptx.addc<u32>(%x, 1) carry(%a#1) : (i32) -> i32
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    %a:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    ptx.cond_bra %p, ^other, ^join
    ^other:
    // expected-note @below {{this one replaces it}}
    %b:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    ptx.bra ^join
    ^join:
    // expected-error @below {{the flag no longer holds}}
    %c = ptx.addc<u32>(%x, 1) carry(%a#1) : (i32) -> i32
    ptx.ret
  }
}

// -----

// A carry may cross blocks, and pass as an argument.
ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    %a:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    ptx.bra ^next
    ^next:
    %c = ptx.addc<u32>(%x, 1) carry(%a#1) : (i32) -> i32
    ptx.cond_bra %p, ^other, ^join(%a#1 : !ptx.carry)
    ^other:
    %b:2 = ptx.add<cc.u32>(%x, 1) : (i32) -> (i32, !ptx.carry)
    ptx.bra ^join(%b#1 : !ptx.carry)
    ^join(%k: !ptx.carry):
    %d = ptx.addc<u32>(%x, 1) carry(%k) : (i32) -> i32
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{needs either a callee or a pointer}}
    ptx.call()
    // expected-error @below {{needs one prototype}}
    ptx.call %x : i32()
    // expected-error @below {{names its callee}}
    ptx.call @f() {table = @f}
    // expected-error @below {{needs symbols as its targets}}
    ptx.call %x : i32() {targets = [1]}
    // expected-error @below {{both variables and registers}}
    %0 = ptx.call @f() into(%v) -> i32
    // expected-error @below {{must keep an old value}}
    %1 = ptx.call @f() if %p -> i32
    // expected-error @below {{no guard to negate}}
    ptx.call @f() {negated}
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{not a name that PTX can spell}}
    ptx.label "a b"
    // expected-error @below {{not a string that PTX can spell}}
    ptx.pragma ["a\22"]
    // expected-error @below {{which is no string}}
    ptx.pragma [1]
    // expected-error @below {{negative number}}
    ptx.loc 1 -2 3
    // expected-error @below {{together}}
    ptx.loc 1 2 3 {function_name = "f"}
    // expected-error @below {{cannot declare a register}}
    %0 = ptx.variable <reg b32 "r">
    // expected-error @below {{returns (i32)}}
    ptx.ret %x : i32
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{needs a target}}
    ptx.brx %x : i32 []
  }
}

// -----

ptx.module <"8.8", sm_80> {
  ptx.func @f <(reg b32 "x", reg pred "p", param b32 "v")> {
  ^bb0(%x: i32, %p: i1, %v: !ptx.variable):
    // expected-error @below {{nests past the limit}}
    ptx.trap([[[[[[[1]]]]]]])
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  // expected-error @below {{must have the name of its declaration}}
  ptx.global @a <global b32 "b">
  // expected-error @below {{not a name that PTX can spell}}
  ptx.func @"a.b" <()>
  // expected-error @below {{needs a timestamp}}
  ptx.file 1 "a" {size = 1}
  // expected-error @below {{not a name that PTX can spell}}
  ptx.section "a b" <>
  // expected-error @below {{has the entry arguments ()}}
  ptx.func @f <(reg b32 "x")> {
    ptx.ret
  }
}

// -----

ptx.module <"8.8", sm_80> {
  // expected-error @below {{which no register holds}}
  ptx.func @f <()> {
    ptx.ret
  ^dead(%v: !ptx.variable):
    ptx.ret
  }
}

// -----

ptx.module <"9.4", sm_80> {
  ptx.intermediate_source "TileIR" 0 "a .source_end"
  // expected-error @+1 {{cannot hold a line with just `.source_end`}}
  ptx.intermediate_source "TileIR" 0 "a\n .source_end"
  // expected-error @+1 {{cannot have a negative number}}
  ptx.intermediate_source "TileIR" -1 ""
  ptx.func @f <()> {
    ptx.loc_intermediate 0 0 0
    // expected-error @+1 {{cannot have a negative number}}
    ptx.loc_intermediate 0 -1 0
    ptx.ret
  }
}
