// RUN: --canonicalize=test-convergence=true --allow-unregistered-dialect
// Each step opens the next, and there are more steps than the driver has rounds.
func.func @nest(%m: index, %n: index, %a0: i32) -> i32 {
  %r0 = scf.for %i0 = %m to %n step %m iter_args(%a1 = %a0) -> i32 {
  %r1 = scf.for %i1 = %m to %n step %m iter_args(%a2 = %a1) -> i32 {
  %r2 = scf.for %i2 = %m to %n step %m iter_args(%a3 = %a2) -> i32 {
  %r3 = scf.for %i3 = %m to %n step %m iter_args(%a4 = %a3) -> i32 {
  %r4 = scf.for %i4 = %m to %n step %m iter_args(%a5 = %a4) -> i32 {
  %r5 = scf.for %i5 = %m to %n step %m iter_args(%a6 = %a5) -> i32 {
  %r6 = scf.for %i6 = %m to %n step %m iter_args(%a7 = %a6) -> i32 {
  %r7 = scf.for %i7 = %m to %n step %m iter_args(%a8 = %a7) -> i32 {
  %r8 = scf.for %i8 = %m to %n step %m iter_args(%a9 = %a8) -> i32 {
  %r9 = scf.for %i9 = %m to %n step %m iter_args(%a10 = %a9) -> i32 {
  %r10 = scf.for %i10 = %m to %n step %m iter_args(%a11 = %a10) -> i32 {
  %r11 = scf.for %i11 = %m to %n step %m iter_args(%a12 = %a11) -> i32 {
  %zero = arith.constant 0 : i32
  %r12 = arith.addi %a12, %zero : i32
  scf.yield %r12 : i32 }
  scf.yield %r11 : i32 }
  scf.yield %r10 : i32 }
  scf.yield %r9 : i32 }
  scf.yield %r8 : i32 }
  scf.yield %r7 : i32 }
  scf.yield %r6 : i32 }
  scf.yield %r5 : i32 }
  scf.yield %r4 : i32 }
  scf.yield %r3 : i32 }
  scf.yield %r2 : i32 }
  scf.yield %r1 : i32 }
  return %r0 : i32
}

func.func @diamonds(%c: i1) -> i1 {
  %true = arith.constant true
  cf.br ^b0(%true : i1)
^b0(%p0: i1): cf.cond_br %p0, ^b1(%true : i1), ^no0
^no0: "t.never"() : () -> () cf.br ^b1(%c : i1)
^b1(%p1: i1): cf.cond_br %p1, ^b2(%true : i1), ^no1
^no1: "t.never"() : () -> () cf.br ^b2(%c : i1)
^b2(%p2: i1): cf.cond_br %p2, ^b3(%true : i1), ^no2
^no2: "t.never"() : () -> () cf.br ^b3(%c : i1)
^b3(%p3: i1): cf.cond_br %p3, ^b4(%true : i1), ^no3
^no3: "t.never"() : () -> () cf.br ^b4(%c : i1)
^b4(%p4: i1): cf.cond_br %p4, ^b5(%true : i1), ^no4
^no4: "t.never"() : () -> () cf.br ^b5(%c : i1)
^b5(%p5: i1): cf.cond_br %p5, ^b6(%true : i1), ^no5
^no5: "t.never"() : () -> () cf.br ^b6(%c : i1)
^b6(%p6: i1): cf.cond_br %p6, ^b7(%true : i1), ^no6
^no6: "t.never"() : () -> () cf.br ^b7(%c : i1)
^b7(%p7: i1): cf.cond_br %p7, ^b8(%true : i1), ^no7
^no7: "t.never"() : () -> () cf.br ^b8(%c : i1)
^b8(%p8: i1): cf.cond_br %p8, ^b9(%true : i1), ^no8
^no8: "t.never"() : () -> () cf.br ^b9(%c : i1)
^b9(%p9: i1): cf.cond_br %p9, ^b10(%true : i1), ^no9
^no9: "t.never"() : () -> () cf.br ^b10(%c : i1)
^b10(%p10: i1): cf.cond_br %p10, ^b11(%true : i1), ^no10
^no10: "t.never"() : () -> () cf.br ^b11(%c : i1)
^b11(%p11: i1): cf.cond_br %p11, ^b12(%true : i1), ^no11
^no11: "t.never"() : () -> () cf.br ^b12(%c : i1)
^b12(%last: i1):
  return %last : i1
}

func.func @many_uses(%c: i1) {
  scf.if %c { "t.inner"(%c) : (i1) -> () }
  "t.outer"(%c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c, %c)
    : (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) -> ()
  return
}
