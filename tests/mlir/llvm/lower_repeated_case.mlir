// RUN: --convert-to-llvm --emit=llvm

func.func @first_case_wins(%x: i8, %y: i8) -> i8 {
  cf.switch %x : i8, [default: ^other, 3: ^done(%x : i8), 4: ^done(%y : i8), 3: ^other]
^other:
  return %y : i8
^done(%z: i8):
  return %z : i8
}
