// Each feature of the language, with assertions that state the results. llvm-tblgen accepts this file too.

#ifndef LANGUAGE_TD
#define LANGUAGE_TD
#ifdef NEVER_DEFINED
  this is not TableGen
  #ifdef LANGUAGE_TD
  #else
  #endif
#else /* a /* nested */ comment */
defvar in_else = 1;
#endif

// Compares the spellings, since `!eq` takes no lists or dags.
class Same<string found, string wanted> {
  assert !eq(found, wanted), "wanted " # wanted # ", found " # found;
}

// Numbers and bits.
def : Same<!repr([!add(1, 2, 3), !sub(1, 3), !mul(2, -3, 4), !div(-7, 2), !logtwo(9)]), "[6, -2, -24, -3, 3]">;
def : Same<!repr([!and(12, 10), !or(12, 10), !xor(12, 10), !not(5), !shl(1, 4), !sra(-8, 1), !srl(-1, 60)]),
           "[8, 14, 6, 0, 16, -4, 15]">;
def : Same<!repr([!lt(1, 2), !le("b", "a"), !gt(0b11, 2), !ge(2, 2), !ne(true, 1)]), "[1, 0, 1, 1, 0]">;
def : Same<!repr([0x10, -0, +7, 0xFFFFFFFFFFFFFFFF, in_else]), "[16, 0, 7, -1, 1]">;

class Encoding<bits<4> opcode> {
  bits<2> register;
  bits<8> word;
  let word{7-4} = opcode;
  let word{3...2} = register;
  let word{0, 1} = 0b01;
  int low = word{1-0};
}
def Known : Encoding<0xA> { let register = 1; }
let register<1> = 1 in
def Open : Encoding<{1, 0b00, 1}>;
def : Same<!repr(Known.word) # !repr(Known.low), "{ 1, 0, 1, 0, 0, 1, 1, 0 }2">;

// Strings.
def : Same<"a" "b" # 1 # unquoted # [{"c"}], "ab1unquoted\"c\"">;
def : Same<!strconcat(!toupper("a"), !tolower("B"), !substr("hello", 1, 3), !substr("hello", 4)), "Abello">;
def : Same<!subst("na", "NA", "banana") # !find("banana", "na", 3) # !find("a", "b") # !size("abc"), "baNANA4-13">;
def : Same<!interleave([1, 2], "-") # !interleave([]<string>, ",") # !empty("") # !match("a12", "^a[0-9]+$"), "1-211">;

// Lists.
deftype Numbers = list<int>;
defvar tens = [10, 20, 30, 40];
def : Same<!repr([tens[1], !head(tens), !size(tens)] # tens[3...2, 0] # tens[0,] # !tail(tens)[1-2]),
           "[20, 10, 4, 40, 30, 10, 10, 30, 40]">;
def : Same<!repr(!listconcat(!range(2), !range(5, 0, -2), !range(["a"]), !listsplat(7, 2))), "[0, 1, 5, 3, 1, 0, 7, 7]">;
def : Same<!repr(!listremove(!listflatten([[1, 2], []<int>, [3, 1]]), [1])), "[2, 3]">;
def : Same<!repr(!foreach(x, !filter(y, tens, !gt(y, 20)), !foldl(x, tens, sum, z, !add(sum, z)))), "[130, 140]">;

// Dags.
def op;
def other;
defvar call = (op:$whole 1:$a, "b", $c, (op 2));
def : Same<!repr(!con(call, (? 3:$d))), [{(op:$whole 1:$a, "b", ?:$c, (op 2), 3:$d)}]>;
def : Same<!repr(!dag(op, [1, 2], ["x", ?])) # !size(call) # !empty((op)), "(op 1:$x, 2)41">;
def : Same<!getdagname(call, 2) # !getdagopname(call) # !getdagarg<int>(call, "a") # !getdagop(call), "cwhole1op">;
def : Same<!repr(!setdagname(!setdagarg(!setdagop((op 1:$a, 2), other), "a", 5), 1, "b")), "(other 5:$a, 2:$b)">;
def : Same<!repr(!setdagopname((op 1), "n")), "(op:$n 1)">;
def : Same<!repr(!foreach(x, (op op, (op other)), !subst(op, other, x))), "(other other, (other other))">;

// Classes: defaults, named arguments, late binding of fields, and recursion.
class Shape;
class Box<int width, int height = width, string unit = "cm"> : Shape {
  defvar twice = !mul(width, 2);
  int side = twice;
  int area = !mul(side, height);
  string label = NAME # "/" # unit;
  Numbers sizes = [];
  field int later = ?;
  bit has_unit = !initialized(unit);
}
class Red { string colour = "red"; }
def Small : Box<2>;
def Tall : Box<1, unit = "m", height = 9>, Red { let side = 3; Shape itself = Tall; }
def : Same<!repr((op Small.label, Small.area, Tall.label, Tall.area, Tall.itself, Tall.has_unit)),
           [{(op "Small/cm", 8, "Tall/m", 27, Tall, 1)}]>;

class Factorial<int n> { int value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.value)); }
class Sign<int n> { string value = !cond(!lt(n, 0): "-", !eq(n, 0): "0", true: "+"); }
def : Same<Factorial<5>.value # Sign<-3>.value # Sign<0>.value, "120-0">;
def : Same<!repr([!isa<Red>(Tall), !isa<Red>(Small), !exists<Box>("Small"), !exists<Red>("Small")]), "[1, 0, 1, 0]">;
def : Same<!cast<Box>("Sm" # "all").side # !repr(!instances<Box>("^[ST]")), "4[Small, Tall]">;
def : Same<!repr(Known), "Known {\t// Encoding\n  bits<2> register = { 0, 1 };\n  bits<8> word = { 1, 0, 1, 0, 0, 1, 1, 0 };\n"
                          "  int low = 2;\n}\n">;

// Loops, conditions, multiclasses and sets.
class Item<int n> { int number = n; string origin = ""; }
multiclass Pair<int n> {
  def _low : Item<n>;
  if !gt(n, 1) then
    def high_ # NAME : Item<!add(n, 100)>;
  else {
    defvar negated = !sub(0, n);
    def _negative : Item<negated>;
  }
}
multiclass Many<list<int> numbers> : Pair<0> {
  foreach n = numbers in
    defm _ # n : Pair<n>;
  assert !not(!empty(numbers)), "there must be numbers";
}
defset list<Item> items = {
  let origin = "let" in
  defm A : Many<[1, 2]>, Red;
  foreach i = {0, 2-3} in
    foreach j = 5...4 in
      if !eq(i, 2) then def B # i # j : Item<!mul(i, j)>;
}
def : Same<!repr(items), "[A_low, A_negative, A_1_low, A_1_negative, A_2_low, high_A_2, B25, B24]">;
def : Same<!repr(!foreach(item, items, item.number)) # !strconcat(high_A_2.colour, A_low.origin),
           "[0, 0, 1, -1, 2, 102, 10, 8]redlet">;
foreach i = [1, 2] in def : Item<i>;
defm : Pair<7>;
if !exists<Item>("Absent") then def NotMade;

#endif // LANGUAGE_TD
