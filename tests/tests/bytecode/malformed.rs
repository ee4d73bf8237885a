//! Files that are damaged, or that ask for too much.

use isogloss::bytecode::LATEST_VERSION;
use isogloss_tests::context;

use crate::{by_mlir, try_decode};

/// Encodes numbers below 2^21.
fn numbers(values: &[usize]) -> Vec<u8> {
    let encode = |&value: &usize| {
        let length = 1 + usize::from(value >= 1 << 7) + usize::from(value >= 1 << 14);
        ((value << 1 | 1) << (length - 1)).to_le_bytes().into_iter().take(length)
    };
    values.iter().flat_map(encode).collect()
}

/// A file of version 1 whose one kind of op is `t.op`. The attribute 0 is the unknown location, and `attributes` follow it.
fn file(attributes: &[Vec<u8>], op: &[u8]) -> Vec<u8> {
    let unknown_location = numbers(&[15]);
    let attributes: Vec<&[u8]> = [&unknown_location].into_iter().chain(attributes).map(Vec::as_slice).collect();
    let mut sizes = vec![attributes.len(), 0, 0, attributes.len()];
    sizes.extend(attributes.iter().map(|attribute| attribute.len() << 1 | 1));
    let sections = [
        [&numbers(&[3, 3, 2, 8])[..], b"builtin\0t\0op\0"].concat(),
        numbers(&[2, 0, 1 << 1, 1, 1, 2]),
        attributes.concat(),
        numbers(&sizes),
        [&numbers(&[1 << 1])[..], op].concat(),
    ];
    let mut bytes = b"ML\xEFR\x03test\0".to_vec();
    for (id, section) in sections.iter().enumerate() {
        bytes.push(id as u8);
        bytes.extend(numbers(&[section.len()]));
        bytes.extend(section);
    }
    bytes
}

/// A `t.op` with these `parts`, which `rest` spells.
fn op(parts: u8, rest: &[usize]) -> Vec<u8> {
    [&numbers(&[0])[..], &[parts], &numbers(&[0]), &numbers(rest)].concat()
}

const OPERANDS: u8 = 4;
const SUCCESSORS: u8 = 8;
const REGIONS: u8 = 16;

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = try_decode(&context(), bytes).unwrap_err();
    assert!(error.starts_with("in.mlirbc:0:0: error: ") && error.contains(cause), "{error}");
}

#[test]
fn the_smallest_file_is_read() {
    assert!(try_decode(&context(), &file(&[], &op(0, &[]))).unwrap().to_string().contains(r#""t.op"() : () -> ()"#));
}

#[test]
fn each_start_of_a_file_is_refused() {
    let (context, bytes) = (context(), by_mlir("sample", 4));
    for length in 0..bytes.len() {
        assert!(try_decode(&context, &bytes[..length]).is_err_and(|error| error.contains("cannot read")), "{length}");
    }
}

#[test]
fn a_later_version_is_refused() {
    let mut bytes = by_mlir("sample", LATEST_VERSION);
    bytes[4] += 2;
    assert_refused(&bytes, "its version is 7");
}

#[test]
fn no_count_or_index_is_trusted() {
    assert_refused(&file(&[], &op(OPERANDS, &[1 << 20])), "1048576 items cannot fit");
    assert_refused(&file(&[], &op(REGIONS, &[1 << 1, 1, 1 << 20, 0])), "1048576 items cannot fit");
    assert_refused(&file(&[numbers(&[0, 1 << 20])], &op(0, &[])), "1048576 items cannot fit");
    assert_refused(&file(&[], &op(OPERANDS, &[1, 0])), "there is no value #0");
    assert_refused(&file(&[], &op(SUCCESSORS, &[1, 0])), "there is no block #0");
    assert_refused(&file(&[numbers(&[0, 1, 9])], &op(0, &[])), "there is no attribute #9");
    assert_refused(&file(&[], &op(REGIONS, &[1 << 1, 1, 1, 0])), "fewer values than it announces");
    assert_refused(&file(&[numbers(&[99])], &op(0, &[])), "no encoding with the number 99");
}

#[test]
fn an_attribute_that_holds_itself_is_refused() {
    assert_refused(&file(&[numbers(&[0, 1, 1])], &op(0, &[])), "it holds itself");
}

#[test]
fn attributes_that_double_meet_the_limit_on_expansion() {
    let doubling = |levels| (0..levels).map(|below| numbers(&[0, 2, below, below])).collect::<Vec<_>>();
    assert!(try_decode(&context(), &file(&doubling(10), &op(0, &[]))).is_ok());
    assert_refused(&file(&doubling(60), &op(0, &[])), "expands past the limit");
}

#[test]
fn regions_meet_the_nesting_limit() {
    let nested = |depth| [op(REGIONS, &[1 << 1, 1, 0, 1 << 1]).repeat(depth), op(0, &[])].concat();
    assert!(try_decode(&context(), &file(&[], &nested(isogloss::NESTING_LIMIT))).is_ok());
    assert_refused(&file(&[], &nested(isogloss::NESTING_LIMIT + 1)), "nesting goes past the limit");
}
