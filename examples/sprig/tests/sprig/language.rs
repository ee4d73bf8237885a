//! What programs mean. Each runs with a collection at every allocation, with and without the optimiser.

use crate::{outcome, sample};

#[test]
fn the_samples() {
    assert_eq!(outcome(&sample("tour")), "150 50");

    let distance = |i: i64| (i * 17 % 41 - 20).pow(2) + (i * 29 % 43 - 20).pow(2);
    let mut distances: Vec<i64> = (0..40).map(distance).collect();
    distances.sort_unstable();
    assert_eq!(outcome(&sample("sort")), isogloss::separated(&distances[..5], " ").to_string());
}

#[test]
fn operators_and_their_order() {
    let text = "
        fn say(n: int) -> bool { print(n); return n > 0; }
        fn main() {
            print(1 + 2 * 3 - 8 / 2 / 2); print(-7 / 2); print(-7 % 2); print(9223372036854775807 + 1);
            if say(0) && say(1) || say(2) || say(3) { print(4); }
            if !(1 <= 0) == (2 >= 2) { print(5); }
        }";
    assert_eq!(outcome(text), "5 -3 -1 -9223372036854775808 0 2 4 5");
}

#[test]
fn branches_and_loops() {
    let text = "
        fn sign(n: int) -> int { if n < 0 { return -1; } else if n == 0 { return 0; } else { return 1; } }
        fn main() {
            for i in -1..9 { if i == 2 { continue; } if i == 4 { break; } print(sign(i) * 10 + i); }
            for i in 3..3 { print(99); }
            var n = 0;
            while true { n = n + 1; if n < 3 { var n = 50; continue; } break; }
            print(n);
        }";
    assert_eq!(outcome(text), "-11 0 11 13 3");
}

#[test]
fn records_keep_their_fields_and_their_identity() {
    let text = "
        record Empty();
        record Mixed(flag: bool, items: [int], number: int, other: Mixed, act: fn() -> int, empty: Empty);
        fn seven() -> int { return 7; }
        fn main() {
            var inner = Mixed(false, [], 1, nil, nil, Empty());
            var outer = Mixed(true, [2, 3], 4, inner, seven, Empty());
            inner.items = [5; 3];
            if outer.flag && !inner.flag && outer.other == inner && outer.empty != inner.empty && nil == inner.act {
                print(outer.items[1] + outer.number + outer.act() + outer.other.items[2]);
            }
        }";
    assert_eq!(outcome(text), "19");
}

#[test]
fn slices_share_their_array() {
    let text = "
        fn middle(items: [int]) -> [int] { return items[1..len(items) - 1]; }
        fn main() {
            var all = [0, 1, 2, 3, 4, 5];
            var rows: [[int]] = [all, middle(all), middle(middle(all)), [], all[6..6]];
            rows[2][1] = 30;
            for i in 0..len(rows) { print(len(rows[i])); }
            print(all[3] + rows[1][2] + len(rows[3][0..0]));
            var flags = [false; 40];
            flags[20..40][19] = true;
            if flags[39] && !flags[38] { print(1); }
        }";
    assert_eq!(outcome(text), "6 4 2 0 0 60 1");
}

#[test]
fn closures_share_the_variables_that_are_assigned() {
    let text = "
        fn twice(f: fn([int]) -> [int]) -> fn([int]) -> [int] { return fn(x: [int]) -> [int] { return f(f(x)); }; }
        fn rest(items: [int]) -> [int] { return items[1..len(items)]; }
        fn main() {
            print(twice(twice(rest))([1, 2, 3, 4, 5])[0]);
            var items = [0];
            var setters: [fn()] = [nil; 3];
            for i in 0..3 { setters[i] = fn() { var set = fn() { items = [items[0] * 10 + i]; }; set(); }; }
            setters[2](); setters[1](); setters[0]();
            print(items[0]);
            var factorial: fn(int) -> int = nil;
            factorial = fn(n: int) -> int { if n == 0 { return 1; } return n * factorial(n - 1); };
            print(factorial(5));
        }";
    assert_eq!(outcome(text), "5 210 120");
}

#[test]
fn names_do_not_clash_with_the_runtime() {
    let text =
        "\u{feff}fn memset() { print(1); }\r\nfn _setjmp()\t{ memset(); } // a comment\r\nfn main() { _setjmp(); }";
    assert_eq!(outcome(text), "1");
}
