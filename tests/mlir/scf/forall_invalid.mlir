// RUN: --scf-forall-to-for --verify-diagnostics
func.func @shared(%x: tensor<4xi8>) {
  // expected-error @below {{cannot become another loop while it writes shared tensors}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %x) -> tensor<4xi8> {}
  return
}
