//! Each named op computes what it does in MLIR, before and after a pass.

use std::fmt::Write;

use isogloss::linalg::ops::NamedKind;
use isogloss::separated;
use isogloss_tests::random::Random;

use crate::program::{Operand, PIPELINES, Program, clause, result_of};

/// For each op, what MLIR 22's `mlir-runner` returns for its [`program`].
const RESULTS: &str = include_str!("named_results.txt");

/// The element types of the inputs and of the output.
fn element_types(kind: NamedKind) -> (&'static str, &'static str) {
    use NamedKind::*;
    match kind {
        Abs | Ceil | Erf | Exp | Floor | Log | NegF | Reciprocal | Round | Rsqrt | Sqrt | Square | Tanh | PowF
        | FillRng2d => ("f64", "f64"),
        Add | Sub | Mul | Div | DivUnsigned | Max | Min | Select | Fill => ("i32", "i32"),
        _ => ("i8", "i32"),
    }
}

/// The sizes of each operand, for loops of 2 or 3 iterations and a window whose steps are at most 2.
fn operand_sizes(kind: NamedKind, random: &mut Random) -> Vec<Vec<i64>> {
    let Some(maps) = kind.default_maps() else { return vec![vec![3, 4]; kind.input_count() + 1] };
    let loops = maps[0].dimension_count();
    // One loop is longer than the others, which keeps deep nests small.
    let longest = random.below(loops);
    let last: Vec<i64> = (0..loops).map(|counter| if counter == longest { 2 } else { 1 }).collect();
    let mut sizes = Vec::new();
    for map in &maps {
        let reached = map.evaluate(&last).unwrap().into_iter().zip(map.results());
        sizes.push(
            reached
                .map(|(index, result)| if result.as_dimension().is_some() { index + 1 } else { 2 * index + 1 })
                .collect(),
        );
    }
    sizes
}

fn program(kind: NamedKind) -> String {
    let name = kind.op_name().as_str();
    let mut random = Random::new(name.bytes().map(u64::from).sum());
    let mut program = Program::default();
    let (input_element, output_element) = element_types(kind);
    let mut sizes = operand_sizes(kind, &mut random);
    let output_sizes = sizes.pop().unwrap();
    let mut inputs: Vec<Operand> = Vec::new();
    for (position, sizes) in sizes.iter().enumerate() {
        inputs.push(match (kind, position) {
            (NamedKind::FillRng2d, 0) => program.constant("-2.0", "f64"),
            (NamedKind::FillRng2d, 1) => program.constant("5.0", "f64"),
            (NamedKind::Select, 0) => program.buffer(sizes, "i1", false),
            _ if sizes.is_empty() || kind == NamedKind::Fill => program.constant(&(position + 3).to_string(), "i32"),
            _ => program.buffer(sizes, input_element, random.one_in(3)),
        });
    }
    let output = program.buffer(&output_sizes, output_element, random.one_in(3));

    let mut properties = String::new();
    if kind.axis_count() > 0 {
        let axes = kind.axis_count();
        // Neighbouring axes differ, and so do the stride and the dilation of one axis.
        let entries = |first: usize| separated((first..first + axes).map(|axis| 1 + axis % 2), ", ").to_string();
        let ty = format!("tensor<{axes}xi64>");
        properties =
            format!("{{strides = dense<[{}]> : {ty}, dilations = dense<[{}]> : {ty}}}", entries(1), entries(0));
    } else if kind.op_name().property_slot("cast").is_some() {
        properties = "{cast = #linalg.type_fn<cast_unsigned>}".to_owned();
    }
    _ = writeln!(program.main, "{name} {properties} {} {}", clause("ins", &inputs), clause("outs", &[output]));
    program.finish()
}

#[test]
fn each_named_op_gives_the_result_of_mlir() {
    // The passes do not tell the kinds apart, so they take turns.
    for (&kind, pipeline) in NamedKind::ALL.iter().zip(PIPELINES.iter().cycle()) {
        for flags in [&[], *pipeline] {
            let line = format!("{} {}", kind.op_name(), result_of(&program(kind), flags));
            assert!(RESULTS.lines().any(|wanted| wanted == line), "{line} after {flags:?}");
        }
    }
}
