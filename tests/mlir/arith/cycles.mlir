// RUN: --allow-unregistered-dialect --canonicalize=test-convergence=true
// In a graph region ops may use each other. No rule follows such a cycle for ever.
%one = arith.constant 1 : i8
%a = arith.addi %b, %one : i8
%b = arith.addi %a, %one : i8
%c = arith.addi %b, %one : i8
%self = arith.select %bit, %self, %one : i8
%bit = arith.xori %bit, %true : i1
%true = arith.constant true
"t.use"(%c, %self) : (i8, i8) -> ()
