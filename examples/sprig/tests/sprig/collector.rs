//! Programs that fill the heap. Compiled code allocates by itself here, which it does not under stress.

use isogloss::Source;
use sprig::{HeapOptions, Program, Statistics};

use crate::{outcome, sample};

fn run(text: &str, heap: HeapOptions) -> (Vec<i64>, Statistics) {
    let mut output = Vec::new();
    let statistics = Program::new(&Source::new("t", text), true).unwrap().run(heap, &mut output).unwrap();
    (String::from_utf8(output).unwrap().lines().map(|line| line.parse().unwrap()).collect(), statistics)
}

#[test]
fn binary_trees() {
    let nodes = |depth: i64| (2 << depth) - 1;
    let mut wanted = vec![nodes(14)];
    wanted.extend((4..=13).step_by(2).map(|depth| (16 << (13 - depth)) * nodes(depth)));
    wanted.push(nodes(13));
    let (printed, statistics) = run(&sample("binary-trees").replace("= 18", "= 13"), HeapOptions::default());
    assert_eq!(printed, wanted);
    assert!(statistics.minor + statistics.major > 1, "{statistics:?}");
}

#[test]
fn garbage_does_not_count_against_the_limit() {
    // Each array outlives a collection or is large, so the old space fills up again and again.
    let text = "
        fn main() {
            var kept = [[0; 1]; 2];
            var total = 0;
            for i in 0..60 { kept[i % 2] = [i; 200000]; total = total + kept[0][0]; }
            print(total);
        }";
    let (printed, statistics) = run(text, HeapOptions { limit: 8 << 20, ..HeapOptions::default() });
    assert_eq!(printed, [(0..60).map(|i| i - i % 2).sum::<i64>()]);
    assert!(statistics.minor > 1 && statistics.major > 1, "{statistics:?}");
}

/// Young objects that only old ones point to: from a record, a large array, a slice of slices and a captured variable.
fn old_to_young(rounds: usize, length: usize) -> String {
    format!(
        "record Box(value: int, next: Box);
        fn main() {{
            var holder = Box(0, Box(0, nil));
            var large = [Box(0, nil); {length}];
            var rows = [[0]; 4];
            var captured = Box(0, nil);
            var bump = fn() {{ captured = Box(captured.value + 1, nil); }};
            for i in 0..{rounds} {{
                holder.next = Box(holder.next.value + 1, nil);
                large[i % len(large)] = Box(large[i % len(large)].value + 1, nil);
                rows[2..4][1] = [0, rows[3][0] + 1][1..2];
                bump();
            }}
            var total = 0;
            for i in 0..len(large) {{ total = total + large[i].value; }}
            print(holder.next.value); print(total); print(rows[3][0]); print(captured.value);
        }}"
    )
}

#[test]
fn barriers_keep_young_objects_alive() {
    assert_eq!(outcome(&old_to_young(50, 20)), "50 50 50 50");
    let (printed, statistics) = run(&old_to_young(400_000, 140_000), HeapOptions::default());
    assert_eq!(printed, [400_000; 4]);
    assert!(statistics.minor > 2, "{statistics:?}");
}

#[test]
fn a_deep_stack_keeps_its_objects() {
    let text = "
        fn sum(depth: int) -> int {
            if depth == 0 { return 0; }
            var mine = [depth; 20];
            return sum(depth - 1) + mine[depth % 20];
        }
        fn main() { print(sum(100000)); }";
    let (printed, statistics) = run(text, HeapOptions::default());
    assert_eq!(printed, [5_000_050_000]);
    assert!(statistics.minor + statistics.major > 1, "{statistics:?}");
}

#[test]
fn a_program_can_run_again() {
    let mut program = Program::new(&Source::new("t", sample("tour")), true).unwrap();
    for heap in [crate::stress(), HeapOptions::default()] {
        let mut output = Vec::new();
        program.run(heap, &mut output).unwrap();
        assert_eq!(output, b"150\n50\n");
    }
}
