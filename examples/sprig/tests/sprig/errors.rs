//! Each error has its line and column.

use isogloss::Source;
use sprig::{HeapOptions, Program};

use crate::{first_line, outcome_with, tool};

const PRELUDE: &str = "record N(id: int, next: N); fn nothing() {} fn id(n: int) -> int { return n; } fn main() {\n";

/// The text without its `@`, and the error that is to stand there.
fn marked(text: &str, message: &str) -> (String, String) {
    let before = &text[..text.find('@').unwrap()];
    let (line, column) = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().len() + 1);
    (text.replace('@', ""), format!("t:{line}:{column}: error: {message}"))
}

#[track_caller]
fn file_is_refused(text: &str, message: &str) {
    let (text, wanted) = marked(text, message);
    assert_eq!(Program::new(&Source::new("t", text), true).err().as_ref().map(first_line), Some(wanted));
}

#[track_caller]
fn is_refused(body: &str, message: &str) {
    file_is_refused(&format!("{PRELUDE}{body}}}"), message);
}

#[track_caller]
fn stops(body: &str, message: &str) {
    let (text, wanted) = marked(&format!("{PRELUDE}print(1); {body}}}"), message);
    let heap = HeapOptions { limit: 1 << 20, ..HeapOptions::default() };
    assert_eq!(outcome_with(&text, true, heap), format!("1 {wanted}"));
}

#[test]
fn syntax() {
    is_refused("print(1 @# 2);", "unexpected character '#'");
    is_refused("print(1)@", "expected ';', but found '}'");
    is_refused("print(@,);", "expected an expression, but found ','");
    is_refused("var @if = 1;", "expected a name, but found 'if'");
    is_refused("var a: @1 = 1;", "expected a type, but found '1'");
    is_refused("print(@9223372036854775808);", "'9223372036854775808' is no integer of 64 bits");
    file_is_refused("@var a = 1;", "expected 'record' or 'fn', but found 'var'");
    file_is_refused("fn main() {@", "expected '}', but found the end of the file");
    let errors = Program::new(&Source::new("t", b"fn \xff".to_vec()), true).err().unwrap();
    assert_eq!(first_line(&errors), "t:1:4: error: this is not UTF-8");
}

#[test]
fn declarations() {
    file_is_refused("@", "the program has no function 'main'");
    file_is_refused("fn @main(n: int) {}", "'main' must take and return nothing");
    file_is_refused("record A(); fn @A() {}", "'A' is already defined");
    file_is_refused("record @int();", "'int' is already defined");
    file_is_refused("record A(x: int, @x: bool);", "'x' is already defined");
    file_is_refused("record A(x: [@B]);", "there is no type 'B'");
    is_refused("if true { var a = 1; } print(@a);", "there is no variable or function 'a'");
    is_refused("@a = 1;", "there is no variable 'a'");
    is_refused("@f();", "there is no function or record 'f'");
}

#[test]
fn types() {
    is_refused("print(@true);", "expected int, but this is bool");
    is_refused("var a: fn([N]) = @id;", "expected fn([N]), but this is fn(int) -> int");
    is_refused("var a = [1, @nil];", "expected int, but this is nil");
    is_refused("var a = @nil;", "the type of this nil is not known");
    is_refused("var a = @[];", "the type of this empty slice is not known");
    is_refused("print(@[]);", "expected int, but this is an empty slice");
    is_refused("print(len(@1));", "expected a slice, but this is int");
    is_refused("print(N(1, nil).@size);", "N has no field 'size'");
    is_refused("var a = 1; @a();", "expected a function, but this is int");
    is_refused("var a = @N(1);", "expected 2 arguments, but found 1");
    is_refused("print(@nothing());", "this call gives no value");
    is_refused("if [1] @== [1] {}", "slices cannot be compared");
    is_refused("if id @== id {}", "a function can be compared only with nil");
}

#[test]
fn statements() {
    is_refused("@1 + 2;", "only a call or an assignment can stand by itself");
    is_refused("@id(1) = 2;", "only a variable, a field or an element can be assigned");
    is_refused("while true { var f = fn() { @break; }; }", "'break' is not in a loop");
    is_refused("return; @print(1);", "this is never reached");
    is_refused("return @1;", "the function returns nothing");
    is_refused("var f = fn() -> int { if true { return 1; } @};", "the function must return int here");
}

#[test]
fn nesting_is_limited() {
    let shapes: [fn(usize) -> String; 5] = [
        |depth| format!("print({}1{});", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("print(1{});", " + 1".repeat(depth)),
        |depth| format!("{}{}", "if true {".repeat(depth), "}".repeat(depth)),
        |depth| format!("{}{}", "var f = fn() {".repeat(depth / 2), "};".repeat(depth / 2)),
        |depth| format!("var a = 1; {}", "var a = [a];".repeat(depth)),
    ];
    for shape in shapes {
        let error_at = |depth| Program::new(&Source::new("t", format!("{PRELUDE}{}}}", shape(depth))), true).err();
        assert!(error_at(96).is_none(), "{}", shape(2));
        assert!(first_line(&error_at(10_000).unwrap()).contains("past the limit of 100"), "{}", shape(2));
    }
}

#[test]
fn checks_of_references_and_bounds() {
    stops("print(N(1, nil).next.@id);", "the value is nil");
    stops("var f: fn() = nil; @f();", "the value is nil");
    stops("[1, 2, 3][1..3]@[2] = 0;", "the index 2 is out of bounds for a length of 2");
    stops("print([1]@[-1]);", "the index -1 is out of bounds for a length of 1");
    stops("print(len([1, 2]@[2..1]));", "the range 2..1 is out of bounds for a length of 2");
    stops("print(len([1, 2]@[0..3]));", "the range 0..3 is out of bounds for a length of 2");
    stops("var a = @[0; -1];", "an array has from 0 to 268435456 elements, and not -1");
}

#[test]
fn checks_of_division() {
    stops("print(1 @% id(0));", "division by zero");
    stops("print((-9223372036854775807 - 1) @/ id(-1));", "the quotient does not fit in 64 bits");
}

#[test]
fn running_out_of_memory() {
    stops(
        "var a: N = nil; while true { a = @N(0, a); if a.id == 1 { break; } } print(a.id);",
        "the heap has no room for this object",
    );
    stops("var f: fn() = nil; f = @fn() { f(); print(0); }; f();", "the stack is full, because calls nest too deeply");
}

#[test]
fn the_command_line() {
    for wrong in [&["run"][..], &["fly", "a"], &["run", "a", "--fast"], &["run", "a", "--heap-limit=much"]] {
        assert_eq!(tool(wrong).status.code(), Some(2), "{wrong:?}");
    }
    let missing = tool(&["run", "missing.sprig"]);
    assert!(missing.status.code() == Some(1) && missing.stderr.starts_with(b"error: cannot read missing.sprig"));
    assert!(tool(&["--help"]).stdout.starts_with(b"usage: sprig"));
    let written = tool(&["llvm", "examples/sprig/programs/tour.sprig"]);
    assert!(String::from_utf8(written.stdout).unwrap().contains("define void @sprig.start("));
}
