// RUN: modint-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{needs a value from 0 to 6, not 7}}
%too_large = modint.constant 7 : !modint.int<7>
%largest = modint.constant 6 : !modint.int<7>

// -----

func.func @powers(%x: !modint.int<7>) {
  // expected-error @+1 {{needs a positive exponent}}
  %zeroth = modint.pow %x to 0 : !modint.int<7>
  %first = modint.pow %x to 1 : !modint.int<7>
  return
}

// -----

// expected-error @+1 {{the modulus must be at least 2}}
func.func private @trivial(!modint.int<1>)
