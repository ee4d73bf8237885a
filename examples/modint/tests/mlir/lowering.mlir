// RUN: modint-opt %S/../../programs/poly.mlir --verify-roundtrip --modint-expand-pow --convert-modint-to-arith --cse
