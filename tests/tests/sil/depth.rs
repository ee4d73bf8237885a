//! Declarations that nest deeply or in a cycle, and functions with many errors: no check gives up in silence.

use isogloss::NESTING_LIMIT;

use super::{check_twins, read};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn function(body: &str) -> String {
    format!(
        "sil [ossa] @f : $@convention(thin) () -> () {{\nbb0:\n{}\n%end = tuple ()\nreturn %end\n}}",
        body.replace("; ", "\n")
    )
}

#[test]
fn an_upcast_is_checked_through_any_number_of_superclasses() {
    let plain = lines(300, |at| format!("class C{} : C{at} {{}}", at + 1));
    let generic = lines(100, |at| format!("class G{}<T> : G{at}<T> {{}}", at + 1));
    let module =
        |cast: &str| format!("class Other {{}}\nclass C0 {{}}\nclass G0<T> {{}}\n{plain}{generic}{}", function(cast));
    let doubling = lines(40, |at| format!("class D{}<T> : D{at}<(T, T)> {{}}", at + 1));
    check_twins([
        (module("upcast undef : $C300 to ${{C0|Other}}"), "no superclass"),
        (module("upcast undef : $C200 to ${{C199|C201}}"), "no superclass"),
        (module("upcast undef : $G100<C0> to $G0<{{C0|Other}}>"), "no superclass"),
        (
            format!("class A {{{{|: B}}}} {{}}\nclass B : A {{}}\n{}", function("upcast undef : $B to $A")),
            "form a cycle",
        ),
        (
            format!("class D0<T> {{}}\n{doubling}{}", function("upcast undef : $D{{1|40}}<()> to $D0<((), ())>")),
            "cannot be checked",
        ),
    ]);
}

#[test]
fn a_quality_is_found_at_any_depth() {
    // The outermost comes first, so that none is summed up before the one that holds it.
    let depth = NESTING_LIMIT + 2;
    let chain = |innermost: &str| {
        let structs = lines(depth, |at| format!("struct S{at} {{ var inner: S{} }}", at + 1));
        format!("{structs}struct S{depth} {{ {innermost} }}\n")
    };
    let protocols = lines(depth, |at| format!("protocol P{at} : P{} {{}}", at + 1));
    let read_of_fresh_slot = function("%0 = alloc_stack $S0; %1 = load [trivial] %0; dealloc_stack %0");
    check_twins([
        (chain("var x: Builtin.{{Word|NativeObject}}") + &function("load [trivial] undef : $*S0"), "that is trivial"),
        (chain("{{|var x: Builtin.Word}}") + &read_of_fresh_slot, "is not initialised"),
        (
            format!(
                "{protocols}protocol P{depth} {{{{: AnyObject|}}}} {{}}\n{}",
                function("load_borrow undef : $*any P0; unreachable; bb1:")
            ),
            "exists only in memory",
        ),
    ]);
}

#[test]
fn a_struct_that_grows_without_end_does_not_hang() {
    let declarations = "struct W<T> { var x: T }\nstruct S<T> {\nvar a: S<W<T>>\nvar b: S<(T, T)>\n}\n";
    let text = format!("{declarations}{}", function("%0 = alloc_stack $S<()>; dealloc_stack %0"));
    assert_eq!(read(&text).err(), None);
}

#[test]
fn a_field_whose_type_is_too_large_to_make_is_an_error() {
    let declaration = format!("struct Wide<T> {{ var x: ({}T) }}\n", "T, ".repeat(600));
    let argument = format!("({{{{|{}}}}}Builtin.Word, Builtin.Word)", "Builtin.Word, ".repeat(600));
    check_twins([(
        declaration + &function(&format!("struct_element_addr undef : $*Wide<{argument}>, #Wide.x")),
        "cannot be checked",
    )]);
}

#[test]
fn each_of_many_errors_is_reported_as_what_it_is() {
    let count = 200;
    let new = |at: usize| format!("%{at} = copy_value undef : $Builtin.NativeObject");
    let swapped = |at: usize| {
        format!(
            "cond_br undef, bad{at}, good{at}; bad{at}:; %a{at} = alloc_stack $(); %b{at} = alloc_stack $(); \
             dealloc_stack %a{at}; unreachable; good{at}:"
        )
    };
    let cases = [
        (lines(count, new), "error: the value is never consumed"),
        (lines(count, |at| format!("{}; destroy_value %{at}; destroy_value %{at}", new(at))), "is consumed twice"),
        (lines(count, swapped), "error: the stack allocation is freed"),
    ];
    for (body, message) in cases {
        assert_eq!(read(&function(&body)).unwrap_err().matches(message).count(), count, "{message}");
    }
}

#[test]
fn a_check_of_nested_loops_that_stops_early_says_so() {
    let nest = |depth: usize| {
        let values = lines(depth, |at| format!("%{at} = copy_value undef : $Builtin.NativeObject"));
        let headers = lines(depth, |at| format!("br head{at}; head{at}:"));
        let latch = |at: usize| {
            format!("cond_br undef, back{at}, on{at}; back{at}:; destroy_value %{at}; br head{at}; on{at}:")
        };
        read(&function(&format!("{values}{headers}{}", lines(depth, |at| latch(depth - 1 - at))))).unwrap_err()
    };
    assert!(!nest(2).contains("stopped early") && nest(100).contains("stopped early"));
}
