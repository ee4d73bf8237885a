// RUN: --emit=ptx --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @+1 {{holds no 'ptx.module'}}
module {}

// -----

// expected-error @+1 {{is not in a 'ptx.module'}}
"t.other"() : () -> ()

// -----

ptx.module <"8.0", sm_80> {}
// expected-error @+1 {{a file of PTX is just one}}
ptx.module <"8.0", sm_80> {}

// -----

ptx.module <"8.0", sm_80> {
  // expected-error @+1 {{cannot be written as PTX}}
  "t.other"() : () -> ()
}

// -----

ptx.module <"8.0", sm_80> {
  ptx.func @f <()> {
    // expected-error @+1 {{cannot be written as PTX}}
    "t.other"() : () -> ()
    ptx.ret
  }
}

// -----

ptx.module <"8.0", sm_80, address_size 64> {
  // expected-error @+1 {{name each other in their initial values}}
  ptx.global @a <global u64 "a"> = <@b>
  ptx.global @b <global u64 "b"> = <@a>
}
