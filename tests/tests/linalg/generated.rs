//! Random programs of structured ops on square matrices, whose operands may be one buffer.

use std::fmt::Write;

use isogloss_tests::programs::seeds;
use isogloss_tests::random::Random;

use crate::program::{Operand, Program, check_passes, clause};

const SIDE: i64 = 3;

/// The parameters of a function that takes one step: three matrices and a vector.
struct Arrays {
    matrices: [Operand; 3],
    vector: Operand,
}

fn map(indices: &str) -> String {
    format!("affine_map<(i, j) -> ({indices})>")
}

/// A generic op whose body may also read and write the matrices itself.
fn generic(random: &mut Random, arrays: &Arrays) -> String {
    let [a, b, c] = &arrays.matrices;
    let reads = ["i, j", "j, i", "(i + j) mod 3, j", "0, i floordiv 2", "2 - i, j"];
    let (output, written, kinds) = match random.below(3) {
        0 => (c, "i, j", r#""parallel", "parallel""#),
        1 => (&arrays.vector, "i", r#""parallel", "reduction""#),
        _ => (&arrays.vector, "j", r#""reduction", "parallel""#),
    };
    let (first, second) = (map(reads[random.below(2)]), map(reads[random.below(reads.len())]));
    let store =
        if random.one_in(3) { format!("memref.store %sum, {}[%zero, %one] : {}", b.name, b.ty) } else { String::new() };
    let peeked = random.pick(&arrays.matrices);
    format!(
        "memref.store %three, {}[%zero, %one] : {}
         linalg.generic {{indexing_maps = [{first}, {second}, {}], iterator_types = [{kinds}]}} {} {} {{
         ^bb0(%x: i32, %y: i32, %old: i32):
           %counter = linalg.index {} : index
           %position = arith.index_cast %counter : index to i32
           %peeked = memref.load {0}[%zero, %one] : {1}
           %product = arith.muli %x, {} : i32
           %sum = arith.addi %product, {} : i32
           {store}
           %new = arith.xori %sum, {} : i32
           linalg.yield %new : i32
         }}",
        peeked.name,
        peeked.ty,
        map(written),
        clause("ins", &[a.clone(), b.clone()]),
        clause("outs", std::slice::from_ref(output)),
        random.below(2),
        random.pick(&["%y", "%three", "%position"]),
        random.pick(&["%peeked", "%position", "%y"]),
        random.pick(&["%old", "%three"]),
    )
}

fn step(random: &mut Random, arrays: &Arrays) -> String {
    let [a, _, c] = arrays.matrices.clone().map(|matrix| [matrix]);
    let (both, vector) = (clause("ins", &arrays.matrices[..2]), [arrays.vector.clone()]);
    let (from_a, into_c, dimension) = (clause("ins", &a), clause("outs", &c), random.below(2));
    match random.below(12) {
        0 => format!("linalg.matmul {both} {into_c}"),
        1 => format!("linalg.transpose {from_a} {into_c} permutation = [{dimension}, {}]", 1 - dimension),
        2 => format!("linalg.broadcast {} {into_c} dimensions = [{dimension}]", clause("ins", &vector)),
        3 => format!("linalg.reduce {{ arith.subi }} {from_a} {} dimensions = [{dimension}]", clause("outs", &vector)),
        4 => format!("linalg.map {{ arith.subi }} {both} {into_c}"),
        5 => format!("linalg.copy {from_a} {into_c}"),
        6 => format!("linalg.fill ins(%three : i32) {into_c}"),
        7 => {
            let maps = ["j, i", "i, j", "i, j"].map(map).join(", ");
            format!(
                "linalg.elementwise kind=#linalg.elementwise_kind<max_signed> indexing_maps = [{maps}] {both} {into_c}"
            )
        }
        8 => {
            let maps =
                ["k, m", "n, k", "n, m"].map(|indices| format!("affine_map<(m, n, k) -> ({indices})>")).join(", ");
            format!("linalg.contract indexing_maps = [{maps}] {both} {into_c}")
        }
        _ => generic(random, arrays),
    }
}

/// A function that repeats a step, with a load and a store around it that no pass may move across it.
fn step_function(random: &mut Random, number: usize, matrix: &str, vector: &str) -> String {
    let operand = |name: &str, ty: &str| Operand { name: name.to_owned(), ty: ty.to_owned() };
    let arrays =
        Arrays { matrices: ["%a", "%b", "%c"].map(|name| operand(name, matrix)), vector: operand("%v", vector) };
    format!(
        "func.func private @step{number}(%a: {matrix}, %b: {matrix}, %c: {matrix}, %v: {vector}) {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %two = arith.constant 2 : index
           %three = arith.constant 3 : i32
           scf.for %round = %zero to %two step %one {{
             %before = memref.load %c[%one, %one] : {matrix}
             memref.store %before, %a[%two, %zero] : {matrix}
             {}
             %after = memref.load %c[%one, %one] : {matrix}
             memref.store %after, %a[%two, %zero] : {matrix}
           }}
           return
         }}\n",
        step(random, &arrays)
    )
}

fn program(seed: u64) -> String {
    let (mut random, mut program) = (Random::new(seed), Program::default());
    let is_dynamic = random.one_in(2);
    let matrices = [(); 3].map(|()| program.buffer(&[SIDE, SIDE], "i32", is_dynamic));
    let vector = program.buffer(&[SIDE], "i32", is_dynamic);
    let (matrix_type, Operand { name: v, ty: vector_type }) = (&matrices[0].ty, vector);
    for number in 0..4 {
        program.functions += &step_function(&mut random, number, matrix_type, &vector_type);
        let [a, b, c] = [(); 3].map(|()| &random.pick(&matrices).name);
        let types = format!("{matrix_type}, {matrix_type}, {matrix_type}, {vector_type}");
        _ = writeln!(program.main, "call @step{number}({a}, {b}, {c}, {v}) : ({types}) -> ()");
    }
    program.finish()
}

#[test]
fn passes_keep_the_result() {
    for seed in seeds(16) {
        check_passes(&program(seed));
    }
}

#[test]
fn passes_keep_the_result_of_softmax() {
    for dimension in 0..3 {
        let mut program = Program::default();
        let input = [program.buffer(&[2, 3, 4], "f64", dimension == 1)];
        let output = if dimension == 2 { input.clone() } else { [program.buffer(&[2, 3, 4], "f64", false)] };
        let (input, output) = (clause("ins", &input), clause("outs", &output));
        _ = writeln!(program.main, "linalg.softmax dimension({dimension}) {input} {output}");
        check_passes(&program.finish());
    }
}
