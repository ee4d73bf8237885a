func.func @cube(%x: !modint.int<7>) -> !modint.int<7> {
  %cube = modint.pow %x to 3 : !modint.int<7>
  return %cube : !modint.int<7>
}
