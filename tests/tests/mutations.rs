//! A short, seeded run of the fuzzer on each reader.

use isogloss_tests::fuzz::Fuzzer;

const INPUTS: usize = 600;

fn survives_mutations(reader: &str) {
    let mut fuzzer = Fuzzer::new(reader, 1).expect("the reader is linked");
    let mut valid = 0;
    for _ in 0..INPUTS {
        let input = fuzzer.next_input();
        let shown = || format!("{:?}\n{}", input.passes, String::from_utf8_lossy(&input.text));
        valid += usize::from(fuzzer.run(&input).unwrap_or_else(|fault| panic!("{fault:#?}\n{}", shown())));
    }
    assert!(0 < valid && valid < INPUTS, "{valid} of {INPUTS} inputs were valid, so one side went untested");
}

#[test]
fn mlir() {
    survives_mutations("mlir");
}

#[test]
fn llvm() {
    survives_mutations("llvm");
}

#[test]
fn ptx() {
    survives_mutations("ptx");
}

#[test]
fn sil() {
    survives_mutations("sil");
}

#[test]
fn bytecode() {
    survives_mutations("bytecode");
}

#[test]
fn tablegen() {
    survives_mutations("tablegen");
}
