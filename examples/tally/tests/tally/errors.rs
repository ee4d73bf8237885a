//! Each error has its line and column.

use isogloss::Source;

use crate::language::in_main;
use crate::{outcome, sample, scratch, tool};

/// Checks that the error of `body` stands where its `@` does.
#[track_caller]
fn fails(body: &str, message: &str) {
    let column = body.find('@').unwrap() + 1;
    assert_eq!(in_main(&body.replace('@', "")), format!("t:2:{column}: error: {message}"));
}

#[test]
fn a_use_after_a_move() {
    let message = "'a' is used after its value was consumed";
    fails("var a = N(1, nil); eat(move a); eat(@a);", message);
    fails("var a = N(1, nil); eat(move a); eat(@move a);", message);
    fails("var a = N(1, nil); var b = N(2, move a); @a.id = 3;", message);
    fails("var a = N(1, nil); if false { eat(move a); } print(@a.id);", message);
    fails("var a = N(1, nil); while false { eat(@move a); }", message);
    fails("var a = N(1, nil); while @a.id > 0 { if false { eat(move a); } }", message);
    fails("var a = N(1, nil); if true || (move a).id > 0 { eat(@a); }", message);
    assert_eq!(in_main("var a = N(1, nil); if false { eat(move a); return; } print(a.id);"), "1 1");
    assert_eq!(in_main("var a = N(1, nil); while a != nil { eat(move a); a = nil; }"), "0 1");
}

#[test]
fn a_move_in_a_loop_meets_itself() {
    let text = "class C(); fn main() { var c = C(); while true { var d = move c; } }";
    let errors = tally::compile(&Source::new("t", text)).unwrap_err().to_string();
    assert!(errors.contains("t:1:58: note: it is consumed here, in an earlier round of the loop"), "{errors}");
}

#[test]
fn syntax() {
    fails("print(1) @print(2);", "expected ';', but found 'print'");
    fails("var @if = 1;", "expected a name, but found 'if'");
    fails("print(1 + @);", "expected an expression, but found ')'");
    fails("print(@é);", "unexpected character 'é'");
    fails("print(@9223372036854775808);", "'9223372036854775808' is no integer of 64 bits");
    assert_eq!(outcome("fn main() {"), "t:1:12: error: expected '}', but found the end of the file");
    assert_eq!(outcome("var x = 1;"), "t:1:1: error: expected 'class' or 'fn', but found 'var'");
}

#[test]
fn names() {
    fails("if true { var x = 1; } print(@x);", "there is no variable 'x'");
    fails("@f();", "there is no function or class 'f'");
    fails("var x: @M = nil;", "there is no type 'M'");
    fails("print(N(1, nil).@size);", "there is no field 'size' in 'N'");
    assert_eq!(outcome(""), "t:1:1: error: the program has no function 'main'");
    assert_eq!(outcome("fn main(x: int) {}"), "t:1:4: error: 'main' must take and return nothing");
    assert_eq!(outcome("class print();"), "t:1:7: error: 'print' is already defined");
    assert_eq!(outcome("class C(x: int, x: int);"), "t:1:17: error: 'x' is already defined");
}

#[test]
fn types() {
    fails("if @1 {}", "expected 'bool', but found 'int'");
    fails("print(@nil);", "expected 'int', but found nil");
    fails("var x = @nil;", "the class of this nil is not known");
    fails("var x = @main();", "this gives no value");
    fails("@eat();", "'eat' takes 1 argument, but is given 0");
    fails("var x = 1; print(move @x);", "only a reference can be moved, and 'x' is 'int'");
    fails("var a = N(1, nil); if a @== a {}", "only integers, booleans, or a reference and nil can be compared");
    fails("@1 = 2;", "only a variable or a field can be assigned");
    fails("return @1;", "expected no value, but found 'int'");
    fails("if true { return; } else { return; } @print(1);", "this is never reached");
    assert_eq!(outcome("fn f() -> int {} fn main() {}"), "t:1:16: error: the function must return 'int' here");
}

#[test]
fn checks_at_run_time() {
    fails("print(1 @/ 0);", "division by zero");
    fails("var zero = 0; print(1 @% zero);", "division by zero");
    fails("print(9223372036854775807 @+ 1);", "integer overflow");
    fails("print(-9223372036854775807 @- 2);", "integer overflow");
    fails("print((-9223372036854775807 - 1) @/ -1);", "integer overflow");
    fails("print(@-(-9223372036854775807 - 1));", "integer overflow");
    fails("var a = N(1, nil); a.next.@id = 2;", "this reference is nil");
    assert_eq!(outcome(&sample("overflow")), "2432902008176640000 t:5:14: error: integer overflow");
    let endless = outcome("fn main() { main(); }");
    assert!(endless.starts_with("t:1:13: error: ") && endless.contains("limit"), "{endless}");
}

#[test]
fn nesting_has_a_limit() {
    for (before, middle, after, end) in [
        ("(", "1", ")", ";"),
        ("-", "1", "", ";"),
        ("1 + ", "1", "", ";"),
        ("true || ", "true", "", ";"),
        ("f(", "1", ")", ";"),
        ("if true {", "", "}", ""),
        ("if false {} else ", "{}", "", ""),
    ] {
        for (depth, status) in [(190, 0), (10_000, 1)] {
            let body = [&before.repeat(depth), middle, &after.repeat(depth), end].concat();
            let path = scratch("deep.tally", format!("fn f(x: int) -> int {{ return x; }} fn main() {{ {body} }}"));
            let run = tool(&["run", &path]);
            assert_eq!(run.status.code(), Some(status), "{depth} times {before}");
            assert_eq!(String::from_utf8_lossy(&run.stderr).contains("limit"), status == 1);
        }
    }
}

#[test]
fn the_command_line() {
    assert_eq!(tool(&["run"]).status.code(), Some(2));
    assert_eq!(tool(&["run", "no such file"]).status.code(), Some(1));
    let run = tool(&["run", &scratch("bytes.tally", b"\n \xff")]);
    assert!(String::from_utf8_lossy(&run.stderr).contains("bytes.tally:2:2: error: this is not UTF-8"));
}
