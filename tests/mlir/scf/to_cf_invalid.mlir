// RUN: --convert-scf-to-cf --split-input-file --verify-diagnostics --allow-unregistered-dialect
func.func @shared(%x: tensor<4xi8>) {
  // expected-error @below {{cannot become blocks while it writes shared tensors}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %x) -> tensor<4xi8> {}
  return
}

// -----

%c = "t.flag"() : () -> i1
// expected-error @below {{cannot become blocks in 'builtin.module', which allows only one}}
scf.if %c {}

// -----

func.func @without_terminator(%c: i1) {
  "t.holder"() ({
    // expected-error @below {{cannot become blocks in 't.holder', whose region is a graph}}
    scf.if %c {}
  }) : () -> ()
  return
}

// -----

func.func @with_terminator(%c: i1) {
  "t.holder"() ({
    scf.if %c {}
    "t.end"() : () -> ()
  }) : () -> ()
  return
}

// -----

func.func @use_above_definition(%c: i1) {
  "t.holder"() ({
    "t.use"(%late) : (i32) -> ()
    // expected-error @below {{cannot become blocks in 't.holder', whose region is a graph}}
    scf.if %c {}
    %late = "t.make"() : () -> i32
    "t.end"() : () -> ()
  }) : () -> ()
  return
}

// -----

func.func @unknown_exit(%c: i1) {
  // expected-error @below {{while the unknown 't.leave' may leave it}}
  scf.execute_region {
    cf.cond_br %c, ^known, ^unknown
  ^known:
    scf.yield
  ^unknown:
    "t.leave"() : () -> ()
  }
  return
}
