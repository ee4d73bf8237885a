//! What programs print.

use crate::{lowered, outcome, sample};

/// The outcome of `body` as that of `main`, on line 2.
pub(crate) fn in_main(body: &str) -> String {
    outcome(&format!(
        "class N(id: int, next: N) deinit {{ print(id); }} fn eat(n: N) {{ print(0); }} fn main() {{\n{body}\n}}"
    ))
}

#[test]
fn the_samples_run() {
    assert_eq!(outcome(&sample("list")), "14 13 -9 -4 -1");
    assert_eq!(outcome(&sample("tree")), "1 2 3 4 5 6 -1 -3 -2 0 -4 -5 -6");
}

#[test]
fn the_optimiser_saves_retains() {
    for name in ["list", "tree"] {
        let [before, after] = [false, true].map(|it| tally::retains(&lowered(&sample(name), it).unwrap()));
        assert!(after < before, "{name}: {before} retains, and then {after}");
    }
}

#[test]
fn operators_bind_and_round_as_in_c() {
    assert_eq!(
        in_main("print(1 + 2 * 3); print(10 - 3 - 2); print(-7 / 2); print(-7 % 2); print(-(1 - 3));"),
        "7 5 -3 -1 2"
    );
    assert_eq!(in_main("if true || false && false { print(1); } if !(1 >= 2) == (2 <= 2) { print(2); }"), "1 2");
    assert_eq!(
        in_main("var n: N = nil; if n != nil && n.id > 0 { print(1); } if nil == n || n.id > 0 { print(2); }"),
        "2"
    );
}

#[test]
fn an_object_dies_with_its_last_reference() {
    for (body, printed) in [
        ("var a = N(1, nil); var b = N(2, nil);", "2 1"),
        ("N(1, N(2, nil)); print(3);", "1 2 3"),
        ("var a = N(1, nil); eat(a); print(2);", "0 2 1"),
        ("var a = N(1, nil); eat(move a); print(2);", "0 1 2"),
        ("var a = N(1, nil); a = N(2, nil); print(3);", "1 3 2"),
        ("var a = N(1, nil); a = a; a = move a; print(2);", "2 1"),
        ("var a = N(1, N(2, nil)); a.next = nil; print(3);", "2 3 1"),
        ("var a = N(1, N(2, nil)); a = a.next; print(3);", "1 3 2"),
        ("var a = N(1, nil); if true { var a = N(2, nil); } print(a.id + 2);", "2 3 1"),
        ("var a = N(1, nil); while true { var b = N(2, nil); return; }", "2 1"),
        ("var a = N(1, nil); if a.id == 1 { eat(move a); } print(2);", "0 1 2"),
        ("var a = N(1, nil); if a.id == 2 { eat(move a); } print(2);", "2 1"),
    ] {
        assert_eq!(in_main(body), printed, "{body}");
    }
}

#[test]
fn a_deinit_owns_the_fields() {
    let text = "class Box(first: Item, second: Item) deinit { drop(move first); print(0); }
                class Item(id: int) deinit { print(id); }
                fn main() { Box(Item(1), Item(2)); }
                fn drop(item: Item) {}";
    assert_eq!(outcome(text), "1 0 2");
}

#[test]
fn a_cycle_is_a_warning() {
    let found = in_main("var a = N(1, nil); a.next = a; print(2);");
    assert!(found.starts_with("2 t:1:7: warning: ") && found.ends_with("a leak"), "{found}");
}

#[test]
fn marks_line_ends_and_tabs_change_nothing() {
    for name in ["list", "tree", "overflow", "moved"] {
        let text = sample(name);
        let other = format!("\u{feff}{}", text.replace('\n', "\r\n").replace(' ', "\t"));
        assert_eq!(outcome(&other), outcome(&text));
    }
}
