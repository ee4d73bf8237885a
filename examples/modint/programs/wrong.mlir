%nine = modint.constant 9 : !modint.int<7>
